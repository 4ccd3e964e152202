/* Places that only Spark reaches. lua/djlua/spark opens them. */
#include "connectors/connector.h"

#include "formats/stack.h"

const Connector hdfs_connector = {
    .scheme = "hdfs",
    .has_formats = true,
    .read_options = "exclude partitions " READ_STACK_OPTIONS,
    .write_options = WRITE_STACK_OPTIONS,
};

const Connector hive_connector = {
    .scheme = "hive",
    .read_options = "",
    .write_options = "mode partition zone staging",
};
