/* Automatic placement: each launch goes to the device that is expected to finish it sooner. */
#ifndef AKC_RUNTIME_PLACEMENT_H
#define AKC_RUNTIME_PLACEMENT_H

#include "runtime/launch.h"

int32_t akc_launch_where_faster(AkcThread *thread, const Launch *launch);

/* Work that a library can do on either device. */
typedef struct {
    double cpu_seconds, gpu_seconds; /* the first on one thread */
    const Buffer *inputs[2];
    double result_bytes;
} LibraryWork;

bool akc_library_prefers_gpu(AkcThread *thread, const LibraryWork *work);
/* Leaves the run without a GPU if there is none, or it does not start. */
int32_t akc_try_to_start_gpu(AkcThread *thread, int64_t site);

/* Call it after a GPU operation has failed, without the lock. If placement is automatic and the GPU only lacked the
 * memory, this brings everything home, turns the error into a warning and returns OK: the host is to do the work. */
int32_t akc_fall_back_if_full(AkcThread *thread, int64_t site);

#endif
