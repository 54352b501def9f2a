/* What a kernel prints on a GPU. */
#ifndef AKC_RUNTIME_GPU_PRINT_H
#define AKC_RUNTIME_GPU_PRINT_H

#include "runtime/gpu.h"

typedef struct {
    DeviceBlock *block;
    char *records; /* the host's copy */
    uint64_t bytes;
} PrintLog;

/* Makes an empty log on the device, once no earlier kernel can fail. */
int32_t akc_print_log_open(const GpuAccess *access, PrintLog *log);
/* Fetches the log, and then raises the kernel's error if it has one. */
int32_t akc_print_log_fetch(const GpuAccess *access, PrintLog *log);
/* Prints what was fetched, and frees it. Call it without the GPU's lock. */
int32_t akc_print_log_write(AkcThread *thread, int64_t site, PrintLog *log);

#endif
