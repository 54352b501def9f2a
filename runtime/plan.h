/* How a region is cut up for the CPU. */
#ifndef AKC_RUNTIME_PLAN_H
#define AKC_RUNTIME_PLAN_H

#include "runtime/launch.h"

typedef struct {
    int threads;
    int64_t unit;  /* iterations that are never parted: a reduction's block, a CUDA block, or a vector's worth */
    int64_t grain; /* iterations in the least that a thread takes; with reductions, a power of two of units */
    int64_t grain_count;
} Plan;

Plan akc_plan(AkcThread *thread, const Launch *launch);

#endif
