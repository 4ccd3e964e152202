#include "console/clerks.h"

#include "core/memory.h"
#include <pthread.h>

enum { MOST_CLERKS = 8 };

/* A password's hash takes 64 MB, so that lane's size is what bounds a flood of logins. */
static const struct {
    int clerks, waiting;
} MOST[LANE_COUNT] = {
    [LANE_DOOR] = {2, 400},
    [LANE_QUICK] = {4, 200},
    [LANE_SLOW] = {MOST_CLERKS, 32},
    [LANE_PASSWORD] = {2, 32},
};

typedef struct {
    Clerk *idle[MOST_CLERKS];
    int idle_count, busy, waiting;
    pthread_cond_t freed;
} Bench;

struct Clerks {
    pthread_mutex_t lock;
    Bench lanes[LANE_COUNT];
    bool is_closed;
};

static Clerk *(*make_clerk)(void);

void clerk_set_maker(Clerk *(*make)(void)) { make_clerk = make; }

Clerks *clerks_new(void) {
    Clerks *self = NEW(Clerks);
    pthread_mutex_init(&self->lock, NULL);
    for (int i = 0; i < LANE_COUNT; i++) pthread_cond_init(&self->lanes[i].freed, NULL);
    return self;
}

static Clerk *borrow(Clerks *self, ConsoleLane lane) {
    Bench *bench = &self->lanes[lane];
    pthread_mutex_lock(&self->lock);
    bool has_room = bench->waiting < MOST[lane].waiting;
    bench->waiting++;
    while (has_room && !self->is_closed && bench->busy == MOST[lane].clerks)
        pthread_cond_wait(&bench->freed, &self->lock);
    bench->waiting--;
    bool is_served = has_room && !self->is_closed;
    Clerk *clerk = is_served && bench->idle_count ? bench->idle[--bench->idle_count] : NULL;
    bench->busy += is_served;
    pthread_mutex_unlock(&self->lock);
    return is_served && !clerk ? make_clerk() : clerk;
}

static void give_back(Clerks *self, ConsoleLane lane, Clerk *clerk) {
    Bench *bench = &self->lanes[lane];
    pthread_mutex_lock(&self->lock);
    if (clerk) bench->idle[bench->idle_count++] = clerk;
    bench->busy--;
    pthread_cond_signal(&bench->freed);
    pthread_mutex_unlock(&self->lock);
}

void clerks_serve(Clerks *self, ConsoleLane lane, const char *verb, Exchange *exchange) {
    Clerk *clerk = borrow(self, lane);
    if (!clerk) {
        exchange_refuse(exchange, 503, "busy", "The console is busy. Try again in a moment.");
        options_set(&exchange->reply_headers, "Retry-After", "1");
        return;
    }
    if (!clerk->serve(clerk, verb, exchange)) {
        exchange_refuse(exchange, 500, "internal", "The console failed. Its log says why.");
        clerk->dismiss(clerk); /* its state is in doubt */
        clerk = NULL;
    }
    give_back(self, lane, clerk);
}

void clerks_close(Clerks *self) {
    pthread_mutex_lock(&self->lock);
    self->is_closed = true;
    for (int i = 0; i < LANE_COUNT; i++) pthread_cond_broadcast(&self->lanes[i].freed);
    pthread_mutex_unlock(&self->lock);
}

void clerks_free(Clerks *self) {
    for (Bench *bench = self->lanes; bench < self->lanes + LANE_COUNT; bench++) {
        for (int i = 0; i < bench->idle_count; i++) bench->idle[i]->dismiss(bench->idle[i]);
        pthread_cond_destroy(&bench->freed);
    }
    pthread_mutex_destroy(&self->lock);
    memory_free(self);
}
