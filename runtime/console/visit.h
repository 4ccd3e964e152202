/* A connection, and the request that is under way on it. Only its own thread touches it, but for
 * what is atomic. */
#pragma once

#include "console/clerks.h"
#include "console/microhttpd.h"
#include <netinet/in.h>
#include <stdatomic.h>

typedef struct Visit Visit;
struct Visit {
    Visit *next;
    Clerks *clerks;
    const char *briefing;
    int socket;
    char address[INET6_ADDRSTRLEN];
    uint64_t patience;         /* nanoseconds */
    _Atomic uint64_t deadline; /* by which the client must be done; 0 while it is our turn */
    Exchange exchange;
    _Atomic uint64_t started; /* 0 until the head has come */
    int upload;
};

/* Drops the last request, if any, and waits for the next. */
void visit_await(Visit *visit);
/* Takes what libmicrohttpd has: first the head, then each part of the body, then nothing. */
enum MHD_Result visit_receive(Visit *visit, struct MHD_Connection *connection, const char *method,
                              const char *bytes, size_t *length);
