/* The parts of the NVPTX target. */
#ifndef AKC_BACKEND_PTX_NVPTX_H
#define AKC_BACKEND_PTX_NVPTX_H

#include "backend_llvm/lower.h"
#include "backend_ptx/ptx.h"

enum { GLOBAL_SPACE = 1, SHARED_SPACE = 3 };

static inline LLVMValueRef const_i32(const Lowering *l, int integer) {
    return LLVMConstInt(l->i32, (uint64_t)integer, true);
}

static inline LLVMValueRef byte_address(Lowering *l, LLVMValueRef base, size_t offset) {
    return LLVMBuildGEP2(l->b, l->i8, base, (LLVMValueRef[]){const_i64(l, (int64_t)offset)}, 1, "");
}

/* Calls llvm.nvvm.NAME. */
#define NVVM(l, name, ...)                                                                                             \
    call_intrinsic(l, "llvm.nvvm." name, NULL, 0, (LLVMValueRef[]){__VA_ARGS__},                                       \
                   sizeof((LLVMValueRef[]){__VA_ARGS__}) / sizeof(LLVMValueRef))

/* ---- nvptx.c */
/* The launch whose kernel is being lowered. A device function on its own gets an empty one. */
const Launch *launch_of(const Lowering *l);

/* ---- threads.c */
/* An i32. */
LLVMValueRef read_register(Lowering *l, GridRegister which, int axis);
/* Each of these returns false for an op that is not its own. */
bool lower_thread_op(Lowering *l, const Op *op);

/* ---- memory.c */
bool lower_memory_op(Lowering *l, const Op *op);

/* ---- print.c */
bool lower_print_op(Lowering *l, const Op *op);

/* ---- faults.c */
void raise_on_device(Lowering *l, LLVMValueRef *site_and_words);
/* The address of a private integer that starts at 0. */
LLVMValueRef new_counter(Lowering *l, LLVMTypeRef type);
/* Called at the end of each trip of a loop that has MARK_MAY_WAIT. */
void leave_after_fault(Lowering *l);

#endif
