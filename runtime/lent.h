/* Buffers over memory that belongs to the run's caller, on the host or on the GPU. */
#ifndef AKC_RUNTIME_LENT_H
#define AKC_RUNTIME_LENT_H

#include "runtime/gpu.h"

typedef struct {
    Buffer buffer;
    DeviceBlock block;
    char *start; /* of the caller's memory */
    bool is_on_gpu;
} LentBuffer;

/* The buffer is never freed, so nothing may refer to it once the caller has let it go. */
void akc_lent_start(LentBuffer *lent, char *start, int64_t bytes, bool is_read_only, bool is_on_gpu);
/* For memory on the GPU, at the start and at the end of a run that has one. The second undoes even a failed first. */
int32_t akc_lent_attach(AkcThread *thread, LentBuffer *lent);
int32_t akc_lent_detach(AkcThread *thread, LentBuffer *lent);

#endif
