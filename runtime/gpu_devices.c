/* What a program can ask about its devices, and its choice of one. With no GPU to use, the CPU is device 0. */
#include <stdlib.h>
#include <unistd.h>

#include "runtime/gpu.h"
#include "runtime/str.h"

/* 0 if the CPU stands in. */
static int gpu_count(const Run *run) {
    int count = 0;
    AkcReason why;
    return run->options.placement != AKC_ON_CPU && akc_gpu_count(&count, &why) ? count : 0;
}

int64_t akc_rt_device_count(AkcThread *thread) {
    return max64(gpu_count(thread->run), 1);
}

int64_t akc_rt_device_current(AkcThread *thread) {
    return thread->run->ordinal;
}

/* There is always a device 0, so naming it does not start the driver. */
int32_t akc_rt_device_find(AkcThread *thread, int64_t site, int64_t number, int64_t *ordinal) {
    int64_t count = number ? akc_rt_device_count(thread) : 1;
    *ordinal = number < 0 ? number + count : number;
    if (*ordinal >= 0 && *ordinal < count) return OK;
    return akc_fail(thread, site, "IndexError", "there is no CUDA device %lld: %s", (long long)number,
                    !gpu_count(thread->run) ? "no GPU is in use, and the CPU is device 0"
                    : count == 1            ? "there is one GPU, device 0"
                                            : "`akc --devices` lists those that there are");
}

/* Arrays come home first, so they follow the program from one GPU to the next. */
int32_t akc_rt_device_select(AkcThread *thread, int64_t site, int64_t ordinal) {
    Run *run = thread->run;
    if (ordinal == run->ordinal) return OK;
    if (thread->in_region) return akc_fail(thread, site, "RuntimeError", "a parallel region cannot select a device");
    if (akc_rt_synchronize(thread, site)) return FAILED;
    bool has_failed = run->gpu && akc_gpu_finish(thread, site, true);
    run->ordinal = (int)ordinal;
    has_failed = has_failed || (run->options.placement != AKC_AUTOMATIC && akc_gpu_start(thread, site));
    /* The program is left between GPUs, so it must not catch the error and go on. */
    if (has_failed) thread->error.is_unusable_gpu = true;
    return has_failed ? FAILED : OK;
}

int32_t akc_rt_device_attribute(AkcThread *thread, int64_t site, int64_t ordinal, int64_t attribute, int64_t on_cpu,
                                int64_t *result) {
    int value = (int)on_cpu;
    AkcReason why;
    if (gpu_count(thread->run) && !akc_driver_attribute((int)ordinal, (CUdevice_attribute)attribute, &value, &why))
        return akc_fail(thread, site, "RuntimeError", "%s", why.text);
    *result = value;
    return OK;
}

int32_t akc_rt_device_name(AkcThread *thread, int64_t site, int64_t ordinal, AkcObject **result) {
    AkcGpuInfo info = {.name = "CPU"};
    AkcReason why;
    if (gpu_count(thread->run) && !akc_gpu_describe((int)ordinal, &info, &why))
        return akc_fail(thread, site, "RuntimeError", "%s", why.text);
    *result = akc_string_new(info.name, (int64_t)strlen(info.name));
    return *result ? OK : akc_fail_no_memory(thread, site);
}

/* Pooled blocks count as free. A GPU that is not in use yet is not started for this, and counts as empty. */
int32_t akc_rt_device_memory(AkcThread *thread, int64_t site, int64_t wants_total, int64_t *result) {
    Run *run = thread->run;
    AkcGpuInfo info;
    AkcReason why;
    if (!run->gpu) {
        bool has_gpu = gpu_count(run) && akc_gpu_describe(run->ordinal, &info, &why);
        *result = has_gpu ? (int64_t)info.memory
                          : sysconf(wants_total ? _SC_PHYS_PAGES : _SC_AVPHYS_PAGES) * sysconf(_SC_PAGESIZE);
        return OK;
    }
    GpuAccess access = {run->gpu, thread, site};
    size_t available = 0, total = 0;
    if (akc_gpu_enter(&access)) return FAILED;
    int32_t status = GPU_CALL(&access, cuMemGetInfo, &available, &total);
    *result = wants_total ? (int64_t)total : (int64_t)available + run->gpu->pooled_bytes;
    return akc_gpu_leave(&access, status);
}
