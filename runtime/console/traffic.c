#include "console/traffic.h"

#include "core/memory.h"
#include <pthread.h>
#include <stdio.h>

static const double BOUNDS[TRAFFIC_BUCKETS] = {0.01, 0.03, 0.1, 0.3, 1, 3, 10};

/* Routes and statuses are the program's own, so a client cannot make the list long. */
static Traffic *rows;
static int row_count;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static Traffic *row_of(const char *route, int status) {
    for (int i = 0; i < row_count; i++)
        if (rows[i].status == status && strcmp(rows[i].route, route) == 0) return &rows[i];
    rows = memory_resize(rows, (size_t)(row_count + 1) * sizeof *rows);
    Traffic *row = &rows[row_count++];
    *row = (Traffic){.status = status};
    snprintf(row->route, sizeof row->route, "%s", route);
    return row;
}

void traffic_note(const char *route, int status, uint64_t nanoseconds) {
    double seconds = (double)nanoseconds / 1e9;
    pthread_mutex_lock(&lock);
    Traffic *row = row_of(*route ? route : "none", status);
    row->count++;
    row->seconds += seconds;
    for (int i = 0; i < TRAFFIC_BUCKETS; i++) row->within[i] += seconds <= BOUNDS[i];
    pthread_mutex_unlock(&lock);
}

bool traffic_read(int index, Traffic *traffic) {
    pthread_mutex_lock(&lock);
    bool is_there = index < row_count;
    if (is_there) *traffic = rows[index];
    pthread_mutex_unlock(&lock);
    return is_there;
}

double traffic_bound(int bucket) { return BOUNDS[bucket]; }
