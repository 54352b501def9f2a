/* Finding a region's kernel, and fitting it to a launch. */
#include "runtime/gpu.h"

enum {
    LARGEST_FLAT_BLOCK = 256, /* larger blocks are no faster, and spread a short region over fewer multiprocessors */
    LARGEST_BLOCK = 1024,
    LEAN_REGISTERS = 64,           /* every GPU has 64 K registers for a block */
    PLAIN_SHARED_BYTES = 48 * KIB, /* a block has more only if its kernel opts in */
};

static int32_t find_kernel(const GpuAccess *access, const AkcRegion *region, CUmodule module, Kernel *kept) {
    Kernel kernel = {0};
    if (GPU_CALL(access, cuModuleGetFunction, &kernel.function, module, region->kernel)) return FAILED;
    int32_t status = region->is_grid ? GPU_CALL(access, cuFuncGetAttribute, &kernel.most_threads,
                                                CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, kernel.function)
                                     : GPU_CALL(access, cuOccupancyMaxPotentialBlockSize, &kernel.resident_blocks,
                                                &kernel.block, kernel.function, NULL, 0, LARGEST_FLAT_BLOCK);
    if (status == OK) *kept = kernel;
    return status;
}

/* The driver gives a kernel as many registers as it likes, which may be too many for a block that the CPU accepts. */
static int32_t fit_registers(const GpuAccess *access, const Launch *launch, Kernel *kernel) {
    Gpu *gpu = access->gpu;
    if (threads_per_block(launch) <= kernel->most_threads || threads_per_block(launch) > LARGEST_BLOCK) return OK;
    if (!gpu->lean_module && akc_gpu_load(access, LEAN_REGISTERS, &gpu->lean_module)) return FAILED;
    return find_kernel(access, launch->region, gpu->lean_module, kernel);
}

int64_t akc_gpu_dynamic_bytes(const Launch *launch) {
    const AkcRegion *region = launch->region;
    if (!region->is_grid) return 0;
    return (int64_t)launch->captures[SHARED_BYTES_CAPTURE] + akc_undeclared_shared_bytes(region->shared_bytes);
}

static int32_t fit_shared_memory(const GpuAccess *access, const Launch *launch, Kernel *kernel) {
    int64_t dynamic = akc_gpu_dynamic_bytes(launch);
    int64_t total = launch->region->shared_bytes + (int64_t)launch->captures[SHARED_BYTES_CAPTURE];
    if (total <= PLAIN_SHARED_BYTES || dynamic <= kernel->dynamic_bytes) return OK;
    int limit;
    AkcReason why;
    if (!akc_driver_attribute(access->thread->run->ordinal, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN,
                              &limit, &why))
        return akc_fail_unusable_gpu(access->thread, access->site, why.text);
    if (total > limit) {
        access->gpu->refusal = REFUSED_LAUNCH;
        return akc_fail(access->thread, access->site, "ValueError",
                        "too much shared memory: a block needs %lld bytes, and this GPU's limit is %d",
                        (long long)total, limit);
    }
    if (GPU_CALL(access, cuFuncSetAttribute, kernel->function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                 (int)dynamic))
        return FAILED;
    kernel->dynamic_bytes = dynamic;
    return OK;
}

int32_t akc_gpu_prepare_kernel(const GpuAccess *access, const Launch *launch) {
    Kernel *kernel = &access->gpu->kernels[launch->index];
    if (!kernel->function && find_kernel(access, launch->region, access->gpu->module, kernel)) return FAILED;
    if (!launch->region->is_grid) return OK;
    return fit_registers(access, launch, kernel) ? FAILED : fit_shared_memory(access, launch, kernel);
}
