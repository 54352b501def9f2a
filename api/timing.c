/* Where a compilation's time goes. */
#include <time.h>

#include "api/compilation.h"

double monotonic_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

void end_step(Compilation *compilation, const char *step) {
    TimingList *timings = &compilation->timings;
    int index = 0;
    while (index < timings->count && !streq(timings->items[index].step, step)) index++;
    if (index == timings->count) PUSH(&compilation->cx.arena, *timings, (Timing){step, 0});
    double now = monotonic_seconds();
    timings->items[index].seconds += now - compilation->step_start;
    compilation->step_start = now;
}

TimingList compilation_timings(const Compilation *compilation) {
    return compilation->timings;
}
