/* A run's use of the GPU.
 *
 * All work goes to the default stream, in order. That is what makes it safe to hand a freed block to the next buffer
 * while kernels that use it are still pending. */
#ifndef AKC_RUNTIME_GPU_H
#define AKC_RUNTIME_GPU_H

#include "runtime/driver.h"
#include "runtime/launch.h"

enum { SIZE_CLASSES = 512, FAULT_SLOTS = 1024 };

struct DeviceBlock {
    CUdeviceptr address;
    int64_t size;
    int size_class;
    int64_t last_use; /* the operation that last asked for it */
    DeviceBlock *next_free;
    bool is_lent;     /* it is the caller's memory, and is never recycled */
    bool *has_stayed; /* if not NULL, it is cleared when the whole block is downloaded */
};

typedef struct {
    CUfunction function;        /* NULL until its first launch */
    int block, resident_blocks; /* of a flat kernel: the best size, and how many of them fill the GPU */
    int most_threads;           /* of a CUDA kernel: in a block, given its registers */
    int64_t dynamic_bytes;      /* of a CUDA kernel: the shared memory that it has opted in to */
} Kernel;

/* Why work did not start, when the GPU is still sound. */
typedef enum { REFUSED_NOTHING, REFUSED_MEMORY, REFUSED_LAUNCH } Refusal;

/* A launch that may have failed. */
typedef struct {
    int64_t site;
    bool is_grid;
} Suspect;

struct Gpu {
    pthread_mutex_t lock; /* pool threads may release or fetch buffers */
    const Driver *driver;
    CUcontext context;
    CUmodule module;
    bool keeps_module;    /* for later runs */
    CUmodule lean_module; /* the same kernels in few enough registers for any block; NULL until one needs that */
    Kernel *kernels;      /* by region */
    Buffer *buffers;
    DeviceBlock *free_blocks[SIZE_CLASSES];
    int64_t pooled_bytes;
    AkcGpuTraffic *traffic; /* the run's */

    /* Each launch that can fail has its own AkcKernelFault, so that the earliest failure and its launch are known. */
    DeviceBlock *faults;
    Suspect suspects[FAULT_SLOTS];
    int suspect_count;
    bool has_pending_work;
    int64_t last_launch_site;
    int64_t operations; /* how often the GPU has been entered */
    Refusal refusal;    /* in the last of them */
};

/* The right to use the GPU, and where to report failures: the lock is held, and the context is current. */
typedef struct {
    Gpu *gpu;
    AkcThread *thread;
    int64_t site;
} GpuAccess;

/* ---- gpu.c */

/* Gives the thread's run a GPU, with the program's kernels loaded. */
int32_t akc_gpu_start(AkcThread *thread, int64_t site);
/* Waits, brings the live buffers home and frees the rest. A kernel's error replaces the thread's, which came later.
 * The context is slow to make, so it is kept for later runs unless the program is leaving this GPU for another. */
int32_t akc_gpu_finish(AkcThread *thread, int64_t site, bool is_leaving);
/* Waits only if a pending kernel can fail. */
int32_t akc_gpu_raise_pending_fault(AkcThread *thread, int64_t site);

int32_t akc_gpu_enter(const GpuAccess *access);
/* Returns `status`, unless leaving fails. */
int32_t akc_gpu_leave(const GpuAccess *access, int32_t status);

/* Raises the error that a driver call's result stands for. */
int32_t akc_gpu_check(const GpuAccess *access, CUresult result, const char *call);
#define GPU_CALL(access, call, ...) akc_gpu_check(access, (access)->gpu->driver->call(__VA_ARGS__), #call)

/* Has the driver compile the program's PTX, with at most so many registers a thread, or 0 for any number. */
int32_t akc_gpu_load(const GpuAccess *access, int registers, CUmodule *module);

/* Waits for pending work, and raises a kernel's error. */
int32_t akc_gpu_wait(const GpuAccess *access);
/* The address of the AkcKernelFault for the next launch. */
int32_t akc_gpu_fault_address(const GpuAccess *access, const AkcRegion *region, CUdeviceptr *address);

/* ---- gpu_kernel.c */

/* Makes the region's Kernel ready for this launch, or says why the GPU cannot take it. */
int32_t akc_gpu_prepare_kernel(const GpuAccess *access, const Launch *launch);
/* The dynamic shared memory that a launch asks the driver for. */
int64_t akc_gpu_dynamic_bytes(const Launch *launch);

/* ---- gpu_memory.c */

int32_t akc_gpu_allocate(const GpuAccess *access, int64_t bytes, DeviceBlock **block);
/* Needs only the lock. NULL is allowed. */
void akc_gpu_recycle(Gpu *gpu, DeviceBlock *block);
/* Returns every recycled block to the driver, and gives the first failure. No work may be pending. */
CUresult akc_gpu_empty_pool(Gpu *gpu);

#endif
