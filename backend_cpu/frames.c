/* A host function's frame: how large it is, and the references that it owns.
 *
 * Frames with references are chained from their thread, so that an interrupt, which takes the thread out of its code at
 * any instruction, can release them. A reference that is on its way into a slot would be missed, so hot code says when
 * one is, and the interrupt waits. */
#include <stddef.h>

#include "backend_cpu/host.h"

static LLVMValueRef field(Lowering *l, LLVMValueRef record, size_t offset) {
    return word_address(l, record, (int)(offset / sizeof(uint64_t)));
}

/* A signal handler reads what these store, so they must all happen, and in order. */
static void publish(Lowering *l, LLVMValueRef value, LLVMValueRef address) {
    LLVMSetVolatile(LLVMBuildStore(l->b, value, address), true);
}

void open_frame(Lowering *l) {
    int count = l->fn->slot_count;
    if (!count) return;
    l->frame = stack_slot(l, LLVMArrayType2(l->pointer, sizeof(AkcFrame) / sizeof(void *) + (uint64_t)count));
    l->slots = field(l, l->frame, offsetof(AkcFrame, slots));
    LLVMBuildMemSet(l->b, l->slots, LLVMConstNull(l->i8), const_i64(l, count * (int64_t)sizeof(void *)),
                    sizeof(void *));
    LLVMValueRef innermost = field(l, l->thread, offsetof(AkcThreadHeader, frame));
    publish(l, LLVMBuildLoad2(l->b, l->pointer, innermost, ""), field(l, l->frame, offsetof(AkcFrame, outer)));
    publish(l, const_i64(l, count), field(l, l->frame, offsetof(AkcFrame, slot_count)));
    if (l->fn->is_optimised) LLVMBuildFence(l->b, LLVMAtomicOrderingRelease, true, "");
    publish(l, l->frame, innermost);
}

void close_frame(Lowering *l) {
    if (!l->frame) return;
    publish(l, LLVMBuildLoad2(l->b, l->pointer, field(l, l->frame, offsetof(AkcFrame, outer)), ""),
            field(l, l->thread, offsetof(AkcThreadHeader, frame)));
}

static void set_in_transit(Lowering *l, bool is_in_transit) {
    publish(l, const_i64(l, is_in_transit), field(l, l->thread, offsetof(AkcThreadHeader, has_reference_in_transit)));
}

void expect_reference(Lowering *l) {
    if (l->fn->is_optimised) set_in_transit(l, true);
}

void hold_reference(Lowering *l, const Op *op) {
    publish(l, value_of(l, arg(op, 0)), word_address(l, l->slots, op->slots.first));
    bool is_last = op->next->code != OP_HOLD;
    if (is_last && (l->fn->is_optimised || defined_by(arg(op, 0), OP_CALL))) set_in_transit(l, false);
}

/* The stack arrays are all in the first block. At worst every value is spilled too, and may be several vectors. */
static int64_t frame_bytes(const Lowering *l, const Func *fn, LLVMValueRef function) {
    enum { BYTES_PER_VALUE = 16, BYTES_PER_OPTIMISED_VALUE = 128, PADDING = 64 };
    int64_t bytes = (int64_t)fn->value_count * (fn->is_optimised ? BYTES_PER_OPTIMISED_VALUE : BYTES_PER_VALUE);
    LLVMTargetDataRef layout = LLVMGetModuleDataLayout(l->part->module);
    LLVMValueRef slot = LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function));
    for (; LLVMIsAAllocaInst(slot); slot = LLVMGetNextInstruction(slot))
        bytes += (int64_t)LLVMABISizeOfType(layout, LLVMGetAllocatedType(slot)) + PADDING;
    return bytes;
}

/* Between two tests of the stack, each plain function is entered once at most. Regions nest only through a recursive
 * function, so two of them are. */
void lower_host_function(Lowering *l, Func *fn) {
    lower_function(l, fn);
    Backend *backend = l->backend;
    int64_t bytes = frame_bytes(l, fn, declare_function(l, fn));
    if (fn->kind != FUNC_CHUNK) {
        backend->frame_bytes += bytes;
    } else if (bytes > backend->largest_chunk_bytes) {
        backend->frame_bytes += 2 * (bytes - backend->largest_chunk_bytes);
        backend->largest_chunk_bytes = bytes;
    }
}
