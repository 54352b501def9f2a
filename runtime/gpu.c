/* Starting and finishing a run on the GPU, waiting for it, and raising what went wrong there. */
#include "runtime/gpu.h"

#include <stdlib.h>

#include "runtime/transfer.h"

enum { JIT_LOG_BYTES = 2 * KIB, FAULTS_READ_AT_ONCE = 256 };

/* ---- Driver failures */

static bool is_kernel_crash(CUresult result) {
    switch (result) {
    case CUDA_ERROR_ILLEGAL_ADDRESS:
    case CUDA_ERROR_LAUNCH_TIMEOUT:
    case CUDA_ERROR_ASSERT:
    case CUDA_ERROR_HARDWARE_STACK_ERROR:
    case CUDA_ERROR_ILLEGAL_INSTRUCTION:
    case CUDA_ERROR_MISALIGNED_ADDRESS:
    case CUDA_ERROR_INVALID_ADDRESS_SPACE:
    case CUDA_ERROR_INVALID_PC:
    case CUDA_ERROR_LAUNCH_FAILED: return true;
    default: return false;
    }
}

/* Any call may be the one to report the crash of an earlier kernel. */
int32_t akc_gpu_check(const GpuAccess *access, CUresult result, const char *call) {
    if (result == CUDA_SUCCESS) return OK;
    Gpu *gpu = access->gpu;
    AkcThread *thread = access->thread;
    AkcReason why;
    akc_driver_check(result, call, &why);
    if (result == CUDA_ERROR_OUT_OF_MEMORY) {
        gpu->refusal = REFUSED_MEMORY;
        return akc_fail(thread, access->site, "MemoryError", "%s", why.text);
    }
    gpu->has_pending_work = false;
    gpu->suspect_count = 0;
    if (!is_kernel_crash(result)) return akc_fail_unusable_gpu(thread, access->site, why.text);
    int64_t site = gpu->last_launch_site == NO_SITE ? access->site : gpu->last_launch_site;
    akc_fail(thread, site, "RuntimeError", "this launch or an earlier one failed on the GPU: %s", why.text);
    thread->error.is_trace_closed = site != access->site;
    return FAILED;
}

/* Pushing the context leaves the calling thread's own as it was. */
int32_t akc_gpu_enter(const GpuAccess *access) {
    pthread_mutex_lock(&access->gpu->lock);
    access->gpu->operations++;
    access->gpu->refusal = REFUSED_NOTHING;
    if (GPU_CALL(access, cuCtxPushCurrent, access->gpu->context) == OK) return OK;
    pthread_mutex_unlock(&access->gpu->lock);
    return FAILED;
}

int32_t akc_gpu_leave(const GpuAccess *access, int32_t status) {
    CUcontext popped;
    CUresult result = access->gpu->driver->cuCtxPopCurrent(&popped);
    if (status == OK) status = akc_gpu_check(access, result, "cuCtxPopCurrent");
    pthread_mutex_unlock(&access->gpu->lock);
    return status;
}

/* ---- Kernel faults */

static int32_t raise_fault(const GpuAccess *access, const AkcKernelFault *fault, Suspect launch) {
    AkcThread *thread = access->thread;
    /* An unchecked kernel can write anywhere. */
    if (fault->site >= (uint32_t)thread->run->program->site_count)
        return akc_fail(thread, launch.site, "RuntimeError", "a kernel wrote outside its arrays");
    const int64_t *words = (const int64_t *)fault->words;
    akc_rt_raise(thread, fault->site, words[0], words[1], words[2], words[3]);
    if (launch.is_grid) {
        const uint32_t *block = fault->block, *index = fault->thread;
        akc_rt_blame_thread(thread, block[0], block[1], block[2], index[0], index[1], index[2]);
        akc_rt_trace(thread, launch.site);
    }
    thread->error.is_trace_closed = launch.site != access->site;
    return FAILED;
}

static int32_t clear_faults(const GpuAccess *access, int count) {
    return GPU_CALL(access, cuMemsetD8, access->gpu->faults->address, 0, count * sizeof(AkcKernelFault));
}

static int32_t raise_first_fault(const GpuAccess *access, int count) {
    Gpu *gpu = access->gpu;
    AkcKernelFault faults[FAULTS_READ_AT_ONCE];
    for (int first = 0; first < count; first += FAULTS_READ_AT_ONCE) {
        int64_t batch = min64(count - first, FAULTS_READ_AT_ONCE);
        if (GPU_CALL(access, cuMemcpyDtoH, faults, gpu->faults->address + first * sizeof *faults,
                     batch * sizeof *faults))
            return FAILED;
        for (int i = 0; i < batch; i++)
            if (faults[i].claimed)
                return clear_faults(access, count) ? FAILED : raise_fault(access, &faults[i], gpu->suspects[first + i]);
    }
    return OK;
}

int32_t akc_gpu_wait(const GpuAccess *access) {
    Gpu *gpu = access->gpu;
    if (!gpu->has_pending_work) return OK;
    int suspect_count = gpu->suspect_count;
    gpu->has_pending_work = false;
    gpu->suspect_count = 0;
    if (akc_gpu_check(access, gpu->driver->cuCtxSynchronize(), "cuCtxSynchronize")) return FAILED;
    return raise_first_fault(access, suspect_count);
}

/* Launches in a row from one site share a record, since the first to claim it keeps it. */
int32_t akc_gpu_fault_address(const GpuAccess *access, const AkcRegion *region, CUdeviceptr *address) {
    Gpu *gpu = access->gpu;
    const Suspect *last = gpu->suspect_count ? &gpu->suspects[gpu->suspect_count - 1] : NULL;
    if (region->can_fail && !(last && last->site == access->site && last->is_grid == (bool)region->is_grid)) {
        if (gpu->suspect_count == FAULT_SLOTS && akc_gpu_wait(access)) return FAILED;
        gpu->suspects[gpu->suspect_count++] = (Suspect){access->site, region->is_grid};
    }
    gpu->has_pending_work = true;
    *address = gpu->faults->address + max64(gpu->suspect_count - 1, 0) * sizeof(AkcKernelFault);
    return OK;
}

int32_t akc_rt_synchronize(AkcThread *thread, int64_t site) {
    GpuAccess access = {thread->run->gpu, thread, site};
    if (!access.gpu) return OK;
    return akc_gpu_enter(&access) ? FAILED : akc_gpu_leave(&access, akc_gpu_wait(&access));
}

int32_t akc_gpu_raise_pending_fault(AkcThread *thread, int64_t site) {
    Gpu *gpu = thread->run->gpu;
    pthread_mutex_lock(&gpu->lock);
    bool may_have_failed = gpu->suspect_count > 0;
    pthread_mutex_unlock(&gpu->lock);
    return may_have_failed ? akc_rt_synchronize(thread, site) : OK;
}

/* ---- Starting and finishing */

static void write_versions(Writer *text, const GpuAccess *access) {
    static const char directive[] = ".version ";
    const char *found = strstr(access->thread->run->program->ptx, directive);
    int driver;
    if (!found || access->gpu->driver->cuDriverGetVersion(&driver)) return;
    found += strlen(directive);
    akc_write_printf(
        text, ": the code is PTX %.*s, and the driver is that of CUDA %d.%d; update it, or choose an older --arch",
        (int)strspn(found, "0123456789."), found, driver / 1000, driver % 1000 / 10);
}

static int32_t refuse_module(const GpuAccess *access, CUresult result, const char *log) {
    AkcReason why;
    akc_driver_check(result, "cuModuleLoadDataEx", &why);
    Writer text = {0};
    akc_write_text(&text, why.text);
    if (result == CUDA_ERROR_UNSUPPORTED_PTX_VERSION) write_versions(&text, access);
    akc_write_printf(&text, "\n%s", log);
    while (!text.failed && text.data[text.length - 1] == '\n') text.data[--text.length] = '\0';
    akc_fail_unusable_gpu(access->thread, access->site, text.failed ? why.text : text.data);
    free(text.data);
    return FAILED;
}

int32_t akc_gpu_load(const GpuAccess *access, int registers, CUmodule *module) {
    char log[JIT_LOG_BYTES] = "";
    CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, CU_JIT_MAX_REGISTERS};
    void *values[] = {log, (void *)(sizeof log - 1), (void *)(uintptr_t)registers};
    CUmodule loaded;
    CUresult result = access->gpu->driver->cuModuleLoadDataEx(&loaded, access->thread->run->program->ptx,
                                                              COUNT_OF(options) - !registers, options, values);
    if (result != CUDA_SUCCESS) return refuse_module(access, result, log);
    *module = loaded;
    return OK;
}

/* Of two runs that load a module at once, only one leaves it for the next. */
static int32_t find_module(const GpuAccess *access) {
    Gpu *gpu = access->gpu;
    const Run *run = access->thread->run;
    /* A module dies with its context, so none is kept once a context has been given up. */
    void **kept = run->ordinal == 0 && !akc_driver_closings() ? run->options.kept_module : NULL, *none = NULL;
    gpu->module = kept ? __atomic_load_n(kept, __ATOMIC_ACQUIRE) : NULL;
    gpu->keeps_module = gpu->module != NULL;
    if (gpu->module) return OK;
    if (akc_gpu_load(access, 0, &gpu->module)) return FAILED;
    gpu->keeps_module =
        kept && __atomic_compare_exchange_n(kept, &none, gpu->module, false, __ATOMIC_RELEASE, __ATOMIC_RELAXED);
    return OK;
}

static int32_t load_kernels(const GpuAccess *access) {
    Gpu *gpu = access->gpu;
    if (find_module(access)) return FAILED;
    if (akc_gpu_allocate(access, FAULT_SLOTS * sizeof(AkcKernelFault), &gpu->faults)) return FAILED;
    return clear_faults(access, FAULT_SLOTS);
}

static bool generate_kernels(Run *run, AkcReason *why) {
    const AkcCompiler *compiler = &run->options.compiler;
    AkcGpuInfo info;
    return !compiler->generate ||
           (akc_gpu_describe(run->ordinal, &info, why) && compiler->generate(compiler->self, &info, run->program, why));
}

int32_t akc_gpu_start(AkcThread *thread, int64_t site) {
    const AkcProgram *program = thread->run->program;
    CUcontext context;
    AkcReason why;
    const Driver *driver =
        generate_kernels(thread->run, &why) ? akc_driver_open(thread->run->ordinal, &context, &why) : NULL;
    if (!driver) return akc_fail_unusable_gpu(thread, site, why.text);
    Gpu *gpu = calloc(1, sizeof *gpu + program->region_count * sizeof(Kernel));
    if (!gpu) return akc_fail_no_memory(thread, site);
    pthread_mutex_init(&gpu->lock, NULL);
    gpu->driver = driver;
    gpu->context = context;
    gpu->traffic = &thread->run->traffic;
    gpu->kernels = (Kernel *)(gpu + 1);
    gpu->last_launch_site = NO_SITE;
    thread->run->gpu = gpu;
    if (!program->ptx) return OK;
    GpuAccess access = {gpu, thread, site};
    return akc_gpu_enter(&access) ? FAILED : akc_gpu_leave(&access, load_kernels(&access));
}

/* Forgets everything even if the driver no longer answers. Returns its first complaint. */
static CUresult release_resources(Gpu *gpu, const char **call) {
    akc_transfer_forget_all(gpu);
    akc_gpu_recycle(gpu, gpu->faults);
    CUresult freed = akc_gpu_empty_pool(gpu);
    CUresult unloaded = gpu->module && !gpu->keeps_module ? gpu->driver->cuModuleUnload(gpu->module) : CUDA_SUCCESS;
    if (gpu->lean_module && !unloaded) unloaded = gpu->driver->cuModuleUnload(gpu->lean_module);
    *call = freed ? "cuMemFree" : "cuModuleUnload";
    return freed ? freed : unloaded;
}

static void shut_down(const GpuAccess *access) {
    bool entered = akc_gpu_enter(access) == OK;
    int32_t status = entered ? akc_transfer_download_all(access) : FAILED;
    const char *call;
    CUresult result = release_resources(access->gpu, &call);
    if (entered) akc_gpu_leave(access, status ? status : akc_gpu_check(access, result, call));
}

int32_t akc_gpu_finish(AkcThread *thread, int64_t site, bool is_leaving) {
    Gpu *gpu = thread->run->gpu;
    if (gpu->has_pending_work) akc_rt_synchronize(thread, site);
    /* A crash makes every later call fail too, which is not news. */
    Error earlier = {0};
    if (thread->error.kind) akc_error_move(&earlier, &thread->error);
    shut_down(&(GpuAccess){gpu, thread, site});
    if (earlier.kind) akc_error_move(&thread->error, &earlier);
    if (is_leaving) akc_driver_close(thread->run->ordinal);
    pthread_mutex_destroy(&gpu->lock);
    free(gpu);
    thread->run->gpu = NULL;
    return thread->error.kind ? FAILED : OK;
}
