/* One launch of a parallel region, on either device. */
#ifndef AKC_RUNTIME_LAUNCH_H
#define AKC_RUNTIME_LAUNCH_H

#include "runtime/buffer.h"
#include "runtime/clock.h"

enum { GRID_CAPTURES = 0, BLOCK_CAPTURES = 3, SHARED_BYTES_CAPTURE = 6 }; /* of a CUDA launch */

typedef struct {
    int64_t site;
    const AkcRegion *region;
    int64_t count; /* at least 1 */
    AkcChunkFn chunk;
    AkcCombineFn combine;
    const uint64_t *captures;
    uint64_t *results;
    int index; /* of the region */
} Launch;

static inline int64_t threads_per_block(const Launch *launch) {
    const uint64_t *block = launch->captures + BLOCK_CAPTURES;
    return (int64_t)(block[0] * block[1] * block[2]);
}

/* The buffer that a capture holds, if the region has any of these accesses to it; or NULL. */
static inline Buffer *captured_buffer(const Launch *launch, int capture, int bits) {
    const uint8_t *access = launch->region->access;
    return access && access[capture] & bits ? as_buffer(word_as_object(launch->captures[capture])) : NULL;
}

static inline double akc_seconds(void) {
    return (double)akc_rt_clock(MONOTONIC_CLOCK) * 1e-9;
}

/* The seconds since `*last`, which becomes now. */
static inline double akc_lap(double *last) {
    double start = *last;
    return (*last = akc_seconds()) - start;
}

/* launch.c */
int32_t akc_bring_captures_home(AkcThread *thread, const Launch *launch);
/* Both run it on the CPU. The first takes the host copies of its buffers as they are; the second makes them current. */
int32_t akc_launch_in_place(AkcThread *thread, const Launch *launch);
int32_t akc_launch_on_host(AkcThread *thread, const Launch *launch);

/* cpu_launch.c, gpu_launch.c, compare.c */
int32_t akc_launch_on_cpu(AkcThread *thread, const Launch *launch);
int32_t akc_launch_on_gpu(AkcThread *thread, const Launch *launch);
int32_t akc_launch_on_both(AkcThread *thread, const Launch *launch);

#endif
