/* Launches a region's kernel. Only a reduction waits for it. */
#include <stdlib.h>

#include "runtime/gpu_print.h"
#include "runtime/launch.h"
#include "runtime/transfer.h"
#include "runtime/tree.h"

enum {
    WARP = 32,
    MOST_WAVES = 32, /* enough refills of the GPU to even out iterations of different lengths */
};

enum { FAULT_PARAMETER, PARTIALS_PARAMETER, COUNT_PARAMETER, FIRST_CAPTURE };

typedef struct {
    unsigned grid[3], block[3];
} Dimensions;

static int64_t partial_count(const Launch *launch) {
    return divide_up(launch->count, akc_region_block(launch->region, launch->count));
}

static Dimensions flat_dimensions(const Launch *launch, const Kernel *kernel) {
    int spread = launch->region->spread_capture;
    int64_t threads = launch->count * (spread ? (int64_t)launch->captures[spread] : 1);
    int64_t warps = launch->region->reduction_count ? partial_count(launch) : divide_up(threads, WARP);
    int64_t warps_per_block = min64(warps, max64(kernel->block / WARP, 1));
    int64_t blocks = min64(divide_up(warps, warps_per_block), max64(kernel->resident_blocks, 1) * MOST_WAVES);
    return (Dimensions){{(unsigned)blocks, 1, 1}, {(unsigned)(warps_per_block * WARP), 1, 1}};
}

/* A size that does not fit stays too large, and is refused. */
static unsigned saturate(uint64_t size) {
    return size > UINT32_MAX ? UINT32_MAX : (unsigned)size;
}

static Dimensions given_dimensions(const Launch *launch) {
    Dimensions dimensions;
    for (int axis = 0; axis < 3; axis++) {
        dimensions.grid[axis] = saturate(launch->captures[GRID_CAPTURES + axis]);
        dimensions.block[axis] = saturate(launch->captures[BLOCK_CAPTURES + axis]);
    }
    return dimensions;
}

static int32_t explain_refusal(const GpuAccess *access, CUresult result, const Kernel *kernel, const Dimensions *size) {
    int registers, most_threads;
    if (GPU_CALL(access, cuFuncGetAttribute, &registers, CU_FUNC_ATTRIBUTE_NUM_REGS, kernel->function) ||
        GPU_CALL(access, cuFuncGetAttribute, &most_threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, kernel->function))
        return FAILED;
    AkcReason why;
    akc_driver_check(result, "cuLaunchKernel", &why);
    access->gpu->refusal = REFUSED_LAUNCH;
    const unsigned *grid = size->grid, *block = size->block;
    if (result == CUDA_ERROR_INVALID_VALUE)
        return akc_fail(access->thread, access->site, "RuntimeError",
                        "the GPU refuses a grid of (%u, %u, %u) blocks of (%u, %u, %u) threads, where a block may have "
                        "%d: %s",
                        grid[0], grid[1], grid[2], block[0], block[1], block[2], most_threads, why.text);
    return akc_fail(access->thread, access->site, "RuntimeError",
                    "this kernel needs %d registers a thread, so a block can have at most %d threads, and this one has "
                    "%u: %s",
                    registers, most_threads, block[0] * block[1] * block[2], why.text);
}

static int32_t place_captures(const GpuAccess *access, const Launch *launch, CUdeviceptr *words) {
    for (int i = 0; i < launch->region->capture_count; i++) {
        Buffer *buffer = captured_buffer(launch, i, ACCESS_ALL);
        if (buffer && akc_transfer_to_device(access, buffer)) return FAILED;
        words[i] = buffer ? buffer->block->address : launch->captures[i];
        const int32_t *offsets = launch->region->offsets;
        if (offsets && offsets[i]) words[i] += launch->captures[offsets[i]];
    }
    return OK;
}

static void note_launch(const GpuAccess *access, const Launch *launch) {
    Gpu *gpu = access->gpu;
    AkcTally *tallies = access->thread->run->options.tallies;
    if (tallies) tallies[launch->index].on_gpu++;
    gpu->traffic->launches++;
    gpu->last_launch_site = launch->site;
    for (int i = 0; i < launch->region->capture_count; i++) {
        Buffer *written = captured_buffer(launch, i, AKC_ACCESS_WRITE);
        if (written) akc_transfer_note_device_write(written);
    }
}

static int32_t start_kernel(const GpuAccess *access, const Launch *launch, CUdeviceptr partials) {
    int parameter_count = FIRST_CAPTURE + launch->region->capture_count;
    CUdeviceptr words[parameter_count];
    void *parameters[parameter_count];
    const bool *takes = launch->region->takes;
    for (int i = 0, taken = 0; i < parameter_count; i++)
        if (i == FAULT_PARAMETER || !takes || takes[i - 1]) parameters[taken++] = &words[i];
    words[PARTIALS_PARAMETER] = partials;
    words[COUNT_PARAMETER] = launch->count;
    const Kernel *kernel = &access->gpu->kernels[launch->index];
    if (akc_gpu_prepare_kernel(access, launch) || place_captures(access, launch, words + FIRST_CAPTURE) ||
        akc_gpu_fault_address(access, launch->region, &words[FAULT_PARAMETER]))
        return FAILED;
    Dimensions size = launch->region->is_grid ? given_dimensions(launch) : flat_dimensions(launch, kernel);
    CUresult result = access->gpu->driver->cuLaunchKernel(
        kernel->function, size.grid[0], size.grid[1], size.grid[2], size.block[0], size.block[1], size.block[2],
        (unsigned)akc_gpu_dynamic_bytes(launch), NULL, parameters, NULL);
    if (result == CUDA_ERROR_INVALID_VALUE || result == CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES)
        return explain_refusal(access, result, kernel, &size);
    if (result == CUDA_SUCCESS) note_launch(access, launch);
    return akc_gpu_check(access, result, "cuLaunchKernel");
}

static int32_t finish_reduction(const GpuAccess *access, const Launch *launch, CUdeviceptr partials, int64_t bytes) {
    if (akc_gpu_wait(access)) return FAILED;
    uint64_t *leaves = malloc(bytes);
    if (!leaves) return akc_fail_no_memory(access->thread, access->site);
    access->gpu->traffic->downloads++;
    access->gpu->traffic->downloaded_bytes += bytes;
    int32_t status = GPU_CALL(access, cuMemcpyDtoH, leaves, partials, bytes);
    if (status == OK)
        akc_tree_reduce(launch->combine, launch->region->reduction_count, leaves, partial_count(launch),
                        launch->results);
    free(leaves);
    return status;
}

static int32_t run_reduction(const GpuAccess *access, const Launch *launch) {
    int64_t bytes = partial_count(launch) * launch->region->reduction_count * (int64_t)sizeof(uint64_t);
    DeviceBlock *partials;
    if (akc_gpu_allocate(access, bytes, &partials)) return FAILED;
    int32_t status = start_kernel(access, launch, partials->address);
    if (status == OK) status = finish_reduction(access, launch, partials->address, bytes);
    akc_gpu_recycle(access->gpu, partials);
    return status;
}

/* Gives up the lock before it prints. */
static int32_t run_printing(const GpuAccess *access, const Launch *launch) {
    PrintLog log = {0};
    bool failed = akc_print_log_open(access, &log) || start_kernel(access, launch, log.block->address) ||
                  akc_print_log_fetch(access, &log);
    akc_gpu_recycle(access->gpu, log.block);
    int32_t status = akc_gpu_leave(access, failed ? FAILED : OK);
    /* In a comparison the CPU has printed the same already. */
    if (access->thread->run->options.placement == AKC_ON_BOTH) log.bytes = 0;
    return akc_print_log_write(access->thread, access->site, &log) ? FAILED : status;
}

int32_t akc_launch_on_gpu(AkcThread *thread, const Launch *launch) {
    GpuAccess access = {thread->run->gpu, thread, launch->site};
    if (akc_gpu_enter(&access)) return FAILED;
    if (launch->region->prints) return run_printing(&access, launch);
    bool reduces = launch->region->reduction_count > 0;
    return akc_gpu_leave(&access, reduces ? run_reduction(&access, launch) : start_kernel(&access, launch, 0));
}
