/* Shared and local memory, their atomics, and fences, on x86. One CPU thread runs a whole block, so that memory is on
 * its stack and its atomics need no lock. */
#include <stddef.h>

#include "backend_cpu/cpu.h"
#include "backend_cpu/host.h"
#include "ir/kernel.h"

enum { CACHE_LINE = 64 };
_Static_assert(sizeof(AkcBufferHeader) <= HEADER_BYTES, "a local array's header has room");

static LLVMValueRef stack_bytes(Lowering *l, int bytes) {
    LLVMValueRef slot = stack_slot(l, LLVMArrayType2(l->i8, (uint64_t)bytes));
    LLVMSetAlignment(slot, CACHE_LINE / 2);
    return slot;
}

static LLVMValueRef byte_address(Lowering *l, LLVMValueRef base, LLVMValueRef offset) {
    return LLVMBuildGEP2(l->b, l->i8, base, &offset, 1, "");
}

static void set_field(Lowering *l, LLVMValueRef header, size_t offset, LLVMValueRef value) {
    LLVMBuildStore(l->b, value, byte_address(l, header, const_i64(l, (int64_t)offset)));
}

/* The header is for a buffer that flows through a branch or a loop; LLVM drops it otherwise. The memory is cleared, so
 * that what a kernel reads too early does not depend on which block ran before it. */
static void lower_storage(Lowering *l, const Op *op) {
    bool is_dynamic = op->code == OP_DYNAMIC_SHARED, is_placed = op->code == OP_LOCAL && op->args.count;
    LLVMValueRef header =
        is_placed ? byte_address(l, data_of(l, arg(op, 0)), value_of(l, arg(op, 1))) : stack_bytes(l, HEADER_BYTES);
    LLVMValueRef data = is_placed ? byte_address(l, header, const_i64(l, HEADER_BYTES))
                                  : stack_bytes(l, is_dynamic ? MOST_SHARED_BYTES : op->storage.bytes);
    set_field(l, header, offsetof(AkcObject, references), const_i64(l, AKC_IMMORTAL));
    set_field(l, header, offsetof(AkcObject, kind), const_i64(l, AKC_OBJECT_BUFFER));
    set_field(l, header, offsetof(AkcObject, data), data);
    set_field(l, header, offsetof(AkcBufferHeader, host_access), const_i64(l, AKC_ACCESS_READ | AKC_ACCESS_WRITE));
    LLVMValueRef bytes = is_dynamic && op->args.count ? value_of(l, arg(op, 0)) : const_i64(l, op->storage.bytes);
    set_field(l, header, offsetof(AkcObject, length), bytes);
    LLVMBuildMemSet(l->b, data, LLVMConstNull(l->i8), bytes, STORAGE_ALIGNMENT);
    l->values[result(op)->id] = header;
    l->data[result(op)->id] = data;
}

static void lower_unshared_atomic(Lowering *l, const Op *op) {
    Type type = result(op)->type;
    LLVMValueRef address = element_address(l, data_of(l, arg(op, 0)), arg(op, 1), type);
    LLVMValueRef old = LLVMBuildLoad2(l->b, lower_type(l, type), address, "");
    LLVMBuildStore(l->b, atomic_outcome(l, op, old), address);
    define(l, result(op), old);
}

/* A device function that is compiled on its own has no block, so it is taken for a block's only thread. */
static void lower_lone_collective(Lowering *l, const Op *op) {
    if (op->code == OP_SHUFFLE)
        define(l, result(op), value_of(l, arg(op, 1)));
    else if (op->code == OP_BARRIER_COUNT || op->code == OP_BALLOT)
        define(l, result(op), to_word(l, value_of(l, arg(op, op->args.count - 1))));
    else if (op->results.count)
        define(l, result(op), const_i64(l, 1));
}

bool lower_kernel_op(Lowering *l, const Op *op) {
    if (op_is_storage(op))
        lower_storage(l, op);
    else if (op->code == OP_ATOMIC && (op_is_storage(arg(op, 0)->op) || defined_by(arg(op, 0), OP_SCRATCH)))
        lower_unshared_atomic(l, op);
    else if (op_info[op->code].flags & CONVERGENT)
        lower_lone_collective(l, op);
    else if (op->code == OP_FENCE)
        LLVMBuildFence(l->b, LLVMAtomicOrderingSequentiallyConsistent, op->number == FENCE_BLOCK, "");
    else
        return false;
    return true;
}
