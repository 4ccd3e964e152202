#include "connectors/kafka/topics.h"

#include "connectors/kafka/client.h"

Status kafka_list_topics(const Options *options, Options *names, Error *error) {
    Client client;
    Status status = client_open(&client, NULL, options, ROLE_SURVEY, NULL, error);
    if (status == OK) status = client_list_topics(&client, names, error);
    client_close(&client);
    return status;
}
