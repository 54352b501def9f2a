/* The clocks that akc_rt_clock reads. */
#ifndef AKC_RUNTIME_CLOCK_H
#define AKC_RUNTIME_CLOCK_H

enum { WALL_CLOCK, MONOTONIC_CLOCK, PROCESS_CLOCK };

#endif
