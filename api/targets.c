/* Matches the GPU that is present to the architectures that LLVM knows. */
#include "api/targets.h"

#include <stdio.h>

#include "backend_llvm/backend.h"

const char *target_llvm_version(void) {
    return backend_llvm_version();
}

bool target_has_arch(int arch) {
    return arch > 0 && gpu_best_arch(arch) == arch;
}

int target_newest_arch(void) {
    return gpu_best_arch(ARCH_LIMIT);
}

int target_arch_of(const AkcGpuInfo *gpu) {
    return gpu_best_arch(10 * gpu->major + gpu->minor);
}

int target_usable_arch(const AkcGpuInfo *gpu, AkcReason *why) {
    int arch = target_arch_of(gpu);
    if (!arch)
        snprintf(why->text, sizeof why->text, "%s is too old: its compute capability is %d.%d", gpu->name, gpu->major,
                 gpu->minor);
    return arch;
}

int target_present_arch(AkcReason *why) {
    AkcGpuInfo gpu;
    return akc_gpu_describe(0, &gpu, why) ? target_usable_arch(&gpu, why) : 0;
}
