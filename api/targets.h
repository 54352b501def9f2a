/* What this build can generate code for. */
#ifndef AKC_API_TARGETS_H
#define AKC_API_TARGETS_H

#include "runtime/runtime.h"

/* An architecture is a number: 90 for sm_90. */
enum { DEFAULT_ARCH = 75, ARCH_LIMIT = 1000 };

const char *target_llvm_version(void);
bool target_has_arch(int arch);
int target_newest_arch(void);
/* The architecture to compile for, or 0 if the GPU is too old. */
int target_arch_of(const AkcGpuInfo *gpu);
/* The same, with a reason for 0. */
int target_usable_arch(const AkcGpuInfo *gpu, AkcReason *why);
/* The same for the first GPU. It starts the driver, which is slow. */
int target_present_arch(AkcReason *why);

#endif
