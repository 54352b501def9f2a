/* The x86 target. */
#ifndef AKC_BACKEND_CPU_HOST_H
#define AKC_BACKEND_CPU_HOST_H

#include "backend_llvm/lower.h"

extern const Target host_target;

void measure_workload(Module *module);
/* Returns false for an op that is not of the kernel model, or that the shared code lowers. */
bool lower_kernel_op(Lowering *l, const Op *op);
void lower_vector_loop(Lowering *l, const Op *op);
void keep_stores_whole(LLVMModuleRef module);

#endif
