/* The Lua states that answer requests. Each lane has a few, made when first needed, and a
 * connection's thread borrows one for as long as Lua works. */
#pragma once

#include "console/exchange.h"

typedef struct Clerk Clerk;
struct Clerk {
    /* False if it left no sound reply or verdict. */
    bool (*serve)(Clerk *clerk, const char *verb, Exchange *exchange);
    void (*dismiss)(Clerk *clerk);
};

/* host/ has the Lua, and says at the start how a clerk is made. */
void clerk_set_maker(Clerk *(*make)(void));

typedef struct Clerks Clerks;

Clerks *clerks_new(void);
/* Waits for a clerk of the lane. If too many wait already, the reply says so. Thread-safe. */
void clerks_serve(Clerks *clerks, ConsoleLane lane, const char *verb, Exchange *exchange);
/* Turns away those that wait, and any that come. */
void clerks_close(Clerks *clerks);
/* None may be at work. */
void clerks_free(Clerks *clerks);
