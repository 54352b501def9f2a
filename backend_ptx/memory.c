/* Shared and local arrays, read-only loads and atomics.
 *
 * A buffer is a generic address, since one variable may hold a global array on one path and a shared one on another.
 * Each starts as a cast from its own address space, from which LLVM infers the space of nearly every access. */
#include "backend_ptx/nvptx.h"
#include "ir/kernel.h"

static LLVMValueRef add_shared(Lowering *l, const char *name, int bytes) {
    LLVMValueRef global =
        LLVMAddGlobalInAddressSpace(l->part->module, LLVMArrayType2(l->i8, (uint64_t)bytes), name, SHARED_SPACE);
    LLVMSetAlignment(global, STORAGE_ALIGNMENT);
    return global;
}

static LLVMValueRef dynamic_memory(Lowering *l, int offset) {
    static const char name[] = "dynamic_shared";
    LLVMValueRef global = LLVMGetNamedGlobal(l->part->module, name);
    return byte_address(l, global ? global : add_shared(l, name, 0), (size_t)offset);
}

/* Arrays that are too large to declare lie at the start of the dynamic memory, as runtime/abi.h says. */
static LLVMValueRef shared_array(Lowering *l, const Op *op) {
    int undeclared = akc_undeclared_shared_bytes(launch_of(l)->shared_bytes);
    if (op->code == OP_DYNAMIC_SHARED) return dynamic_memory(l, undeclared);
    if (undeclared || !op->storage.bytes) return dynamic_memory(l, op->storage.offset);
    LLVMValueRef global =
        add_shared(l, arena_printf(l->backend->module->arena, "%s_shared%d", l->fn->name, op->id), op->storage.bytes);
    LLVMSetLinkage(global, LLVMInternalLinkage);
    LLVMSetInitializer(global, LLVMGetUndef(LLVMGlobalGetValueType(global)));
    return global;
}

static LLVMValueRef local_array(Lowering *l, const Op *op) {
    LLVMValueRef slot = stack_slot(l, LLVMArrayType2(l->i8, (uint64_t)op->storage.bytes));
    LLVMSetAlignment(slot, STORAGE_ALIGNMENT);
    return slot;
}

static bool may_be_local(const Value *buffer) {
    if (buffer->op) return !defined_by(buffer, OP_SHARED) && !defined_by(buffer, OP_DYNAMIC_SHARED);
    return buffer->is_constant || buffer->region->owner;
}

static LLVMValueRef address_of(Lowering *l, const Op *op) {
    return element_address(l, data_of(l, arg(op, 0)), arg(op, 1), result(op)->type);
}

/* LLVM chooses the non-coherent cache for what is loaded through such a parameter. */
static void declare_read_only(Lowering *l, const Value *buffer) {
    static const char *const attributes[] = {"noalias", "readonly"};
    for (int i = 0; i < COUNT_OF(attributes); i++) {
        unsigned kind = LLVMGetEnumAttributeKindForName(attributes[i], strlen(attributes[i]));
        LLVMAddAttributeAtIndex(l->function, 2 + (unsigned)buffer->position /* after the result and the fault record */,
                                LLVMCreateEnumAttribute(l->part->context, kind, 0));
    }
}

/* An element that was never written has some value. To LLVM it would be undefined, and so would a check of it. */
static LLVMValueRef load_frozen(Lowering *l, const Op *op) {
    Type type = result(op)->type;
    LLVMValueRef element = LLVMBuildLoad2(l->b, memory_type(l, type), address_of(l, op), "");
    return from_memory(l, LLVMBuildFreeze(l->b, element, ""), type);
}

static LLVMValueRef update_atomically(Lowering *l, const Op *op, LLVMValueRef address) {
    if (result(op)->type != TY_I32 || (op->number != ATOMIC_INC && op->number != ATOMIC_DEC))
        return lower_atomic(l, op, address);
    return LLVMBuildAtomicRMW(l->b, op->number == ATOMIC_INC ? LLVMAtomicRMWBinOpUIncWrap : LLVMAtomicRMWBinOpUDecWrap,
                              address, value_of(l, arg(op, 2)), LLVMAtomicOrderingMonotonic, false);
}

static LLVMValueRef update_privately(Lowering *l, const Op *op, LLVMValueRef address) {
    LLVMValueRef old = load_frozen(l, op);
    LLVMBuildStore(l->b, atomic_outcome(l, op, old), address);
    return old;
}

/* Local memory has no atomic instructions, and needs none. */
static LLVMValueRef update(Lowering *l, const Op *op) {
    LLVMValueRef address = address_of(l, op), olds[2];
    if (!may_be_local(arg(op, 0))) return update_atomically(l, op, address);
    if (defined_by(arg(op, 0), OP_LOCAL)) return update_privately(l, op, address);
    LLVMBasicBlockRef arms[2] = {new_block(l, "private"), new_block(l, "atomic")}, end = new_block(l, "updated");
    LLVMBuildCondBr(l->b, NVVM(l, "isspacep.local", address), arms[0], arms[1]);
    for (int arm = 0; arm < 2; arm++) {
        move_to(l, arms[arm]);
        olds[arm] = arm ? update_atomically(l, op, address) : update_privately(l, op, address);
        arms[arm] = LLVMGetInsertBlock(l->b);
        LLVMBuildBr(l->b, end);
    }
    move_to(l, end);
    LLVMValueRef old = LLVMBuildPhi(l->b, LLVMTypeOf(olds[0]), "");
    LLVMAddIncoming(old, olds, arms, 2);
    return old;
}

bool lower_memory_op(Lowering *l, const Op *op) {
    switch (op->code) {
    case OP_SHARED:
    case OP_DYNAMIC_SHARED:
        define(l, result(op), LLVMBuildAddrSpaceCast(l->b, shared_array(l, op), l->pointer, ""));
        return true;
    case OP_LOCAL: define(l, result(op), local_array(l, op)); return true;
    case OP_ATOMIC: define(l, result(op), update(l, op)); return true;
    case OP_LOAD:
        if (op->marks & MARK_READ_ONLY) declare_read_only(l, arg(op, 0));
        if (!may_be_local(arg(op, 0))) return false;
        define(l, result(op), load_frozen(l, op));
        return true;
    default: return false;
    }
}
