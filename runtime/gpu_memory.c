/* Device memory. Freeing it makes the driver wait for the GPU, so blocks are kept by size and used again. */
#include <stdlib.h>

#include "runtime/transfer.h"

/* There are eight sizes to each doubling, so at most an eighth of a large block is wasted. */
enum { STEP_BITS = 3, SMALLEST_BLOCK = 512 };

/* Returns the class, and rounds the size up to it. */
static int size_class_of(int64_t *bytes) {
    uint64_t last_byte = max64(*bytes, SMALLEST_BLOCK) - 1;
    int shift = 63 - __builtin_clzll(last_byte) - STEP_BITS;
    int steps = (int)(last_byte >> shift);
    *bytes = (int64_t)(steps + 1) << shift;
    return (shift << STEP_BITS) + steps;
}

void akc_gpu_recycle(Gpu *gpu, DeviceBlock *block) {
    if (!block || block->is_lent) return;
    block->next_free = gpu->free_blocks[block->size_class];
    gpu->free_blocks[block->size_class] = block;
    gpu->pooled_bytes += block->size;
    block->has_stayed = NULL;
}

static DeviceBlock *reuse(Gpu *gpu, int size_class) {
    DeviceBlock *block = gpu->free_blocks[size_class];
    if (!block) return NULL;
    gpu->free_blocks[size_class] = block->next_free;
    gpu->pooled_bytes -= block->size;
    return block;
}

CUresult akc_gpu_empty_pool(Gpu *gpu) {
    CUresult first = CUDA_SUCCESS;
    for (int size_class = 0; size_class < SIZE_CLASSES; size_class++)
        for (DeviceBlock *block; (block = reuse(gpu, size_class)); free(block)) {
            CUresult result = gpu->driver->cuMemFree(block->address);
            if (first == CUDA_SUCCESS) first = result;
        }
    return first;
}

/* Pending work may still use the pool's blocks. Its faults keep until the next wait. */
static int32_t return_pool(const GpuAccess *access) {
    if (akc_gpu_check(access, access->gpu->driver->cuCtxSynchronize(), "cuCtxSynchronize")) return FAILED;
    return akc_gpu_check(access, akc_gpu_empty_pool(access->gpu), "cuMemFree");
}

/* When memory runs out the pool goes back to the driver, and the block loses its slack. If there is no CPU code to fall
 * back on, the arrays that this operation does not use then go home. */
static int32_t allocate_from_driver(const GpuAccess *access, int64_t bytes, DeviceBlock *block) {
    Gpu *gpu = access->gpu;
    CUresult result = gpu->driver->cuMemAlloc(&block->address, block->size);
    if (result == CUDA_ERROR_OUT_OF_MEMORY) {
        if (bytes > SMALLEST_BLOCK && bytes < block->size)
            *block = (DeviceBlock){.size = bytes, .size_class = block->size_class - 1};
        if (return_pool(access)) return FAILED;
        result = gpu->driver->cuMemAlloc(&block->address, block->size);
    }
    if (result == CUDA_ERROR_OUT_OF_MEMORY && access->thread->run->options.placement == AKC_ON_GPU) {
        if (akc_transfer_evict_unused(access) || return_pool(access)) return FAILED;
        result = gpu->driver->cuMemAlloc(&block->address, block->size);
    }
    if (result != CUDA_ERROR_OUT_OF_MEMORY) return akc_gpu_check(access, result, "cuMemAlloc");
    gpu->refusal = REFUSED_MEMORY;
    return akc_fail_to_allocate(access->thread, access->site, bytes, ": the GPU is out of memory (cuMemAlloc)");
}

int32_t akc_gpu_allocate(const GpuAccess *access, int64_t bytes, DeviceBlock **block) {
    int64_t rounded = bytes;
    int size_class = size_class_of(&rounded);
    *block = reuse(access->gpu, size_class);
    if (*block) return OK;
    DeviceBlock *fresh = malloc(sizeof *fresh);
    if (!fresh) return akc_fail_no_memory(access->thread, access->site);
    *fresh = (DeviceBlock){.size = rounded, .size_class = size_class};
    if (allocate_from_driver(access, bytes, fresh)) {
        free(fresh);
        return FAILED;
    }
    *block = fresh;
    return OK;
}
