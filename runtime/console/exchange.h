/* One request and its reply, as Lua sees them (lua/djlua/console/http.lua).
 *
 * A clerk at the door sees the head alone. It either replies, or says where the body goes and which
 * lane answers. So no byte of a body is kept until its sender and its length have been judged. */
#pragma once

#include "core/buffer.h"
#include "core/options.h"

/* Each has its own clerks, so that a crowd in one holds up no other. */
typedef enum { LANE_DOOR, LANE_QUICK, LANE_SLOW, LANE_PASSWORD, LANE_COUNT } ConsoleLane;

typedef struct {
    const char *briefing;        /* the server's settings, for Lua */
    const char *method, *target; /* as they were sent, with the query and its escapes */
    const char *address;
    Options headers;
    Buffer body;
    uint64_t length; /* that the head declares */

    /* Set at the door. */
    int lane;
    char route[64];    /* under which it is counted */
    char upload[4096]; /* if set, the body goes to this new file, which is removed at the end */

    /* The reply, once `status` is set. */
    int status;
    Options reply_headers;
    Buffer reply;
    int file; /* sent in place of `reply`, or -1 */
} Exchange;

API void exchange_write(Exchange *exchange, const char *bytes, size_t length);
/* Opens it now, so it can be removed at once. */
API Status exchange_send_file(Exchange *exchange, const char *path, Error *error);

/* A reply of the glue's own, in the API's form. The words need no escapes. */
void exchange_refuse(Exchange *exchange, int status, const char *code, const char *message);
/* Frees what it holds, and readies it for another request. A new one has `file` -1. */
void exchange_clear(Exchange *exchange);
