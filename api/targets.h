/* What this build can generate code for. */
#ifndef AKC_API_TARGETS_H
#define AKC_API_TARGETS_H

#include "runtime/runtime.h"

/* An architecture is a number: 90 for sm_90. */
enum { DEFAULT_ARCH = 75, ARCH_LIMIT = 1000 };

const char *target_llvm_version(void);
bool target_has_arch(int arch);
/* The architecture to compile for, or 0 if the GPU is too old. */
int target_arch_of(const AkcGpuInfo *gpu);
/* The same for the GPU that programs run on. It starts the driver, which is slow; 0 comes with a reason. */
int target_present_arch(AkcReason *why);

#endif
