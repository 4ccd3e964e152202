#include "console/wake.h"

#include <poll.h>
#include <pthread.h>
#include <sys/eventfd.h>

static int event = -1; /* if it cannot be made, every wait runs its time */

static void make_event(void) { event = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK); }

int wake_descriptor(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_event);
    return event;
}

void wake_up(void) { eventfd_write(wake_descriptor(), 1); }

void wake_wait(int milliseconds) {
    eventfd_t count;
    struct pollfd watched = {.fd = wake_descriptor(), .events = POLLIN};
    if (poll(&watched, 1, milliseconds) > 0) eventfd_read(watched.fd, &count);
}
