/* Time. */
#include "runtime/clock.h"

#include <errno.h>
#include <math.h>
#include <time.h>

#include "runtime/interrupt.h"

enum { NANOSECONDS = 1000000000 };

int64_t akc_rt_clock(int64_t which) {
    clockid_t id = which == WALL_CLOCK      ? CLOCK_REALTIME
                   : which == PROCESS_CLOCK ? CLOCK_PROCESS_CPUTIME_ID
                                            : CLOCK_MONOTONIC;
    struct timespec now;
    clock_gettime(id, &now);
    return now.tv_sec * NANOSECONDS + now.tv_nsec;
}

void akc_rt_sleep(double seconds) {
    if (!(seconds > 0)) return;
    int64_t nanoseconds = (int64_t)ceil(fmin(seconds * NANOSECONDS, 0x1p62));
    struct timespec left = {nanoseconds / NANOSECONDS, nanoseconds % NANOSECONDS};
    while (nanosleep(&left, &left) && errno == EINTR) akc_leave_if_interrupted();
}
