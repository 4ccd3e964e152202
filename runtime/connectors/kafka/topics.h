/* The topics of a cluster, for the console. */
#pragma once

#include "core/options.h"

/* Adds the name of each as a key. The options are those of a kafka:// endpoint. */
API Status kafka_list_topics(const Options *options, Options *names, Error *error);
