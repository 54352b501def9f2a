/* The x86 target. */
#ifndef AKC_BACKEND_CPU_HOST_H
#define AKC_BACKEND_CPU_HOST_H

#include "backend_llvm/lower.h"
#include "runtime/features.h"

extern const Target host_target;

void measure_workload(Module *module);
/* Returns false for an op that is not of the kernel model, or that the shared code lowers. */
bool lower_kernel_op(Lowering *l, const Op *op);
/* The bytes of a buffer, or the items of a list. */
LLVMValueRef object_length(Lowering *l, LLVMValueRef object);
void lower_vector_loop(Lowering *l, const Op *op);
void keep_stores_whole(LLVMModuleRef module);
Part *host_part(Backend *backend, bool optimises);

/* ---- frames.c */
void lower_host_function(Lowering *l, Func *fn);
void open_frame(Lowering *l);
/* Ahead of each return. */
void close_frame(Lowering *l);
/* Ahead of whatever gives the function a reference. */
void expect_reference(Lowering *l);
void hold_reference(Lowering *l, const Op *op);

/* ---- target.c */
unsigned target_features(const Module *module);
bool target_has(const Module *module, AkcFeature feature);
/* As LLVM lists them. */
const char *host_features(const Module *module, bool optimises);
/* Gives a function an attribute that has a value. */
void add_setting(Lowering *l, LLVMValueRef function, const char *name, const char *value);
void tune_for_host(Lowering *l, const Func *fn);

#endif
