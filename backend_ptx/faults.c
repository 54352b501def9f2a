/* Failures on the GPU.
 *
 * A failing thread fills in the fault record and exits. Barriers and shuffles do not wait for a thread that has exited,
 * but a loop may: for a lock that the thread held, or a flag that it would have set. So each loop whose end depends on
 * other threads looks at the record now and then. */
#include <stddef.h>

#include "backend_ptx/nvptx.h"

enum { TRIPS_BETWEEN_LOOKS = 1024 };

static void exit_thread(Lowering *l) {
    call_intrinsic(l, "llvm.nvvm.exit", NULL, 0, NULL, 0);
    LLVMBuildUnreachable(l->b);
}

static LLVMValueRef fault_field(Lowering *l, size_t offset) {
    return byte_address(l, l->thread, offset);
}

void raise_on_device(Lowering *l, LLVMValueRef *site_and_words) {
    LLVMBasicBlockRef record = new_block(l, "record"), leave = new_block(l, "leave");
    LLVMValueRef claimed =
        LLVMBuildAtomicRMW(l->b, LLVMAtomicRMWBinOpXchg, fault_field(l, offsetof(AkcKernelFault, claimed)),
                           const_i32(l, 1), LLVMAtomicOrderingMonotonic, false);
    LLVMBuildCondBr(l->b, LLVMBuildIsNull(l->b, claimed, ""), record, leave);
    move_to(l, record);
    LLVMBuildStore(l->b, LLVMBuildTrunc(l->b, site_and_words[0], l->i32, ""),
                   fault_field(l, offsetof(AkcKernelFault, site)));
    for (int i = 0; i < AKC_ERROR_WORDS; i++)
        LLVMBuildStore(l->b, site_and_words[1 + i],
                       word_address(l, fault_field(l, offsetof(AkcKernelFault, words)), i));
    for (int axis = 0; axis < 3; axis++) {
        size_t offset = (size_t)axis * sizeof(uint32_t);
        LLVMBuildStore(l->b, read_register(l, REGISTER_BLOCK, axis),
                       fault_field(l, offsetof(AkcKernelFault, block) + offset));
        LLVMBuildStore(l->b, read_register(l, REGISTER_THREAD, axis),
                       fault_field(l, offsetof(AkcKernelFault, thread) + offset));
    }
    LLVMBuildBr(l->b, leave);
    move_to(l, leave);
    exit_thread(l);
}

LLVMValueRef new_counter(Lowering *l, LLVMTypeRef type) {
    LLVMBasicBlockRef here = LLVMGetInsertBlock(l->b);
    LLVMValueRef counter = stack_slot(l, type);
    LLVMPositionBuilder(l->b, LLVMGetInstructionParent(counter), LLVMGetNextInstruction(counter));
    LLVMBuildStore(l->b, LLVMConstNull(type), counter);
    LLVMPositionBuilderAtEnd(l->b, here);
    return counter;
}

static LLVMValueRef count_trip(Lowering *l) {
    LLVMValueRef counter = new_counter(l, l->i32);
    LLVMValueRef count = LLVMBuildAdd(l->b, LLVMBuildLoad2(l->b, l->i32, counter, ""), const_i32(l, 1), "");
    LLVMBuildStore(l->b, count, counter);
    return count;
}

void leave_after_fault(Lowering *l) {
    LLVMBasicBlockRef look = new_block(l, "look"), leave = new_block(l, "leave");
    LLVMValueRef trip = LLVMBuildAnd(l->b, count_trip(l), const_i32(l, TRIPS_BETWEEN_LOOKS - 1), "");
    branch_rarely(l, LLVMBuildIsNull(l->b, trip, ""), look);
    LLVMBasicBlockRef next = LLVMGetInsertBlock(l->b);
    LLVMPositionBuilderAtEnd(l->b, look);
    LLVMValueRef claimed = LLVMBuildLoad2(l->b, l->i32, fault_field(l, offsetof(AkcKernelFault, claimed)), "");
    LLVMSetVolatile(claimed, true);
    LLVMBuildCondBr(l->b, LLVMBuildIsNull(l->b, claimed, ""), next, leave);
    LLVMPositionBuilderAtEnd(l->b, leave);
    exit_thread(l);
    LLVMPositionBuilderAtEnd(l->b, next);
}
