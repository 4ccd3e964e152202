/* How a request tells the main thread that there is work for it. Thread-safe. */
#pragma once

#include "core/base.h"

API void wake_up(void);
/* Until a wake-up that it has not yet seen, a signal, or the time has passed. */
API void wake_wait(int milliseconds);
/* Readable while there is such a wake-up. */
API int wake_descriptor(void);
