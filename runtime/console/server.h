/* The console's HTTP server. Each connection has a thread, and borrows a Lua state to answer. */
#pragma once

#include "core/error.h"

typedef struct {
    int socket, port;
    bool is_loopback;
} ConsoleListener;

/* Port 0 takes any that is free. */
API Status console_listen(const char *host, int port, ConsoleListener *listener, Error *error);

/* The strings must outlive the server. */
typedef struct {
    const char *briefing;
    const char *certificate, *key; /* PEM text, or NULL */
    int patience;                  /* seconds for a head to come, and of silence */
    bool is_behind_proxy;          /* so one address may hold every connection */
} ConsoleSettings;

typedef struct ConsoleServer ConsoleServer;

/* Takes the socket. */
API Status console_start(int socket, const ConsoleSettings *settings, ConsoleServer **server,
                         Error *error);
/* Hangs up on clients that are overdue. Call it about once a second. */
API void console_sweep(ConsoleServer *server);
/* Turns new requests away, lets those under way end, and frees the server. */
API void console_stop(ConsoleServer *server);
