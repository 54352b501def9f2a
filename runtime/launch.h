/* One launch of a parallel region, on either device. */
#ifndef AKC_RUNTIME_LAUNCH_H
#define AKC_RUNTIME_LAUNCH_H

#include "runtime/thread.h"

enum { GRID_CAPTURES = 0, BLOCK_CAPTURES = 3 }; /* where a CUDA launch's dimensions start */

typedef struct {
    int64_t site;
    const AkcRegion *region;
    int64_t count; /* at least 1 */
    AkcChunkFn chunk;
    AkcCombineFn combine;
    const uint64_t *captures;
    uint64_t *results;
} Launch;

static inline int64_t threads_per_block(const Launch *launch) {
    const uint64_t *block = launch->captures + BLOCK_CAPTURES;
    return (int64_t)(block[0] * block[1] * block[2]);
}

int32_t akc_launch_on_cpu(AkcThread *thread, const Launch *launch);
int32_t akc_launch_on_gpu(AkcThread *thread, const Launch *launch);

#endif
