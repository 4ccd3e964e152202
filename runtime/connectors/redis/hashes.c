#include "connectors/redis/hashes.h"

#include "connectors/redis/client.h"
#include <stdio.h>

enum { MOST_PAGES = 200, ENTRIES_AT_ONCE = 1000, CURSOR_SIZE = 24 };

static bool take_page(const redisReply *page, char cursor[CURSOR_SIZE], Options *names) {
    if (page->type != REDIS_REPLY_ARRAY || page->elements != 2) return false;
    const redisReply *next = page->element[0], *keys = page->element[1];
    if (next->type != REDIS_REPLY_STRING || keys->type != REDIS_REPLY_ARRAY) return false;
    snprintf(cursor, CURSOR_SIZE, "%s", next->str);
    for (size_t i = 0; i < keys->elements; i++)
        if (keys->element[i]->type == REDIS_REPLY_STRING)
            options_add(names, keys->element[i]->str, "", 0);
    return true;
}

static Status scan(RedisClient *client, const char *glob, int most, Options *names, bool *is_whole,
                   Error *error) {
    char cursor[CURSOR_SIZE] = "0";
    *is_whole = false;
    for (int pages = 0; pages < MOST_PAGES && names->count <= most && !*is_whole; pages++) {
        const char *words[] = {"SCAN", cursor, "MATCH", glob, "COUNT",
                               "2000", "TYPE", "hash",  NULL};
        redisReply *page;
        TRY(redis_client_ask(client, words, &page, error));
        bool is_page = take_page(page, cursor, names);
        freeReplyObject(page);
        if (!is_page) return FAIL(error, "%s: the answer is not that of Redis", client->label);
        *is_whole = strcmp(cursor, "0") == 0;
    }
    return OK;
}

Status redis_list_hashes(const Options *options, const char *glob, int most, Options *names,
                         bool *is_whole, Error *error) {
    RedisClient client;
    TRY(redis_client_open(&client, options, error));
    Status status = scan(&client, glob, most, names, is_whole, error);
    redis_client_close(&client);
    return status;
}

/* The answer to EXEC holds one for each command, any of which may be an error. */
static Status order(RedisClient *client, const char **words, Error *error) {
    redisReply *reply;
    TRY(redis_client_ask(client, words, &reply, error));
    Status status = OK;
    for (size_t i = 0; reply->type == REDIS_REPLY_ARRAY && i < reply->elements; i++)
        if (reply->element[i]->type == REDIS_REPLY_ERROR)
            status = FAIL(error, "%s: %s", client->label, reply->element[i]->str);
    freeReplyObject(reply);
    return status;
}

static Status replace(RedisClient *client, const char *hash, const Options *entries, Error *error) {
    TRY(order(client, (const char *[]){"MULTI", NULL}, error));
    TRY(order(client, (const char *[]){"DEL", hash, NULL}, error));
    for (int first = 0; first < entries->count; first += ENTRIES_AT_ONCE) {
        const char *words[2 * ENTRIES_AT_ONCE + 3] = {"HSET", hash}, **next = words + 2;
        for (int i = first; i < MIN(first + ENTRIES_AT_ONCE, entries->count); i++) {
            *next++ = entries->items[i].key;
            *next++ = entries->items[i].value.bytes;
        }
        TRY(order(client, words, error));
    }
    return order(client, (const char *[]){"EXEC", NULL}, error);
}

Status redis_replace_hash(const Options *options, const char *hash, const Options *entries,
                          Error *error) {
    RedisClient client;
    TRY(redis_client_open(&client, options, error));
    Status status = replace(&client, hash, entries, error);
    redis_client_close(&client);
    return status;
}
