/* Counts of the replies that this process has sent, for /metrics. Thread-safe. */
#pragma once

#include "core/base.h"

enum { TRAFFIC_BUCKETS = 7 };

typedef struct {
    char route[64];
    int status;
    double count, seconds;
    double within[TRAFFIC_BUCKETS]; /* how many took no longer than each bound */
} Traffic;

void traffic_note(const char *route, int status, uint64_t nanoseconds);
/* Copies the counts of one route and status. False past the last. */
API bool traffic_read(int index, Traffic *traffic);
/* In seconds. */
API double traffic_bound(int bucket);
