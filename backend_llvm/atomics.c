/* Atomic updates: one instruction where LLVM has it on both targets, and otherwise a compare-and-swap loop. */
#include "backend_llvm/lower.h"
#include "ir/kernel.h"

static LLVMValueRef take_if(Lowering *l, LLVMValueRef condition, LLVMValueRef x, LLVMValueRef old) {
    return LLVMBuildSelect(l->b, condition, x, old, "");
}

static LLVMValueRef nan_extreme(Lowering *l, LLVMRealPredicate beyond_or_nan, LLVMValueRef old, LLVMValueRef x) {
    LLVMValueRef is_number = LLVMBuildFCmp(l->b, LLVMRealORD, x, x, "");
    return take_if(l, LLVMBuildAnd(l->b, is_number, LLVMBuildFCmp(l->b, beyond_or_nan, x, old, ""), ""), x, old);
}

static LLVMValueRef combine(Lowering *l, const Op *op, LLVMValueRef old, LLVMValueRef x) {
    LLVMBuilderRef b = l->b;
    switch ((AtomicKind)op->number) {
    case ATOMIC_ADD: return LLVMBuildBinOp(b, type_is_float(result(op)->type) ? LLVMFAdd : LLVMAdd, old, x, "");
    case ATOMIC_SMIN: return take_if(l, LLVMBuildICmp(b, LLVMIntSLT, x, old, ""), x, old);
    case ATOMIC_SMAX: return take_if(l, LLVMBuildICmp(b, LLVMIntSGT, x, old, ""), x, old);
    case ATOMIC_UMIN: return take_if(l, LLVMBuildICmp(b, LLVMIntULT, x, old, ""), x, old);
    case ATOMIC_UMAX: return take_if(l, LLVMBuildICmp(b, LLVMIntUGT, x, old, ""), x, old);
    case ATOMIC_FMIN: return take_if(l, LLVMBuildFCmp(b, LLVMRealOLT, x, old, ""), x, old);
    case ATOMIC_FMAX: return take_if(l, LLVMBuildFCmp(b, LLVMRealOGT, x, old, ""), x, old);
    case ATOMIC_NANMIN: return nan_extreme(l, LLVMRealULT, old, x);
    case ATOMIC_NANMAX: return nan_extreme(l, LLVMRealUGT, old, x);
    case ATOMIC_AND: return LLVMBuildAnd(b, old, x, "");
    case ATOMIC_OR: return LLVMBuildOr(b, old, x, "");
    case ATOMIC_XOR: return LLVMBuildXor(b, old, x, "");
    case ATOMIC_INC:
        return take_if(l, LLVMBuildICmp(b, LLVMIntUGE, old, x, ""), int_like(x, 0),
                       LLVMBuildAdd(b, old, int_like(x, 1), ""));
    case ATOMIC_DEC: {
        LLVMValueRef less = LLVMBuildSub(b, old, int_like(x, 1), "");
        return take_if(l, LLVMBuildICmp(b, LLVMIntUGE, less, x, ""), x, less);
    }
    case ATOMIC_CAS: return take_if(l, LLVMBuildICmp(b, LLVMIntEQ, old, value_of(l, arg(op, 3)), ""), x, old);
    default: return x;
    }
}

LLVMValueRef atomic_outcome(Lowering *l, const Op *op, LLVMValueRef old) {
    LLVMValueRef x = value_of(l, arg(op, 2));
    if (result(op)->type != TY_F16) return combine(l, op, old, x);
    return narrow_to_half(l, combine(l, op, widen_half(l, old), widen_half(l, x)), TY_F32);
}

static LLVMValueRef compare_and_swap(Lowering *l, LLVMValueRef address, LLVMValueRef expected, LLVMValueRef x) {
    LLVMValueRef outcome = LLVMBuildAtomicCmpXchg(l->b, address, expected, x, LLVMAtomicOrderingMonotonic,
                                                  LLVMAtomicOrderingMonotonic, false);
    return LLVMBuildExtractValue(l->b, outcome, 0, "");
}

/* An update that changes nothing is only a load, which keeps a running minimum from fighting over its cache line. */
static LLVMValueRef update_in_loop(Lowering *l, const Op *op, LLVMValueRef address) {
    unsigned bytes = (unsigned)type_bytes(result(op)->type);
    LLVMTypeRef bits = LLVMIntTypeInContext(l->part->context, 8 * bytes);
    LLVMValueRef first = LLVMBuildLoad2(l->b, bits, address, "");
    LLVMSetOrdering(first, LLVMAtomicOrderingMonotonic);
    LLVMSetAlignment(first, bytes);
    LLVMBasicBlockRef from[2] = {LLVMGetInsertBlock(l->b), new_block(l, "swap")}, top = new_block(l, "update"),
                      end = new_block(l, "updated");
    LLVMBuildBr(l->b, top);
    move_to(l, top);
    LLVMValueRef seen = LLVMBuildPhi(l->b, bits, "");
    LLVMValueRef old = LLVMBuildBitCast(l->b, seen, lower_type(l, result(op)->type), "");
    LLVMValueRef wanted = LLVMBuildBitCast(l->b, atomic_outcome(l, op, old), bits, "");
    LLVMBuildCondBr(l->b, LLVMBuildICmp(l->b, LLVMIntEQ, wanted, seen, ""), end, from[1]);
    move_to(l, from[1]);
    LLVMValueRef found = compare_and_swap(l, address, seen, wanted);
    LLVMAddIncoming(seen, (LLVMValueRef[]){first, found}, from, 2);
    LLVMBuildCondBr(l->b, LLVMBuildICmp(l->b, LLVMIntEQ, found, seen, ""), end, top);
    move_to(l, end);
    return old;
}

LLVMValueRef lower_atomic(Lowering *l, const Op *op, LLVMValueRef address) {
    LLVMValueRef x = value_of(l, arg(op, 2));
    if (result(op)->type == TY_F16) return update_in_loop(l, op, address);
    LLVMAtomicRMWBinOp kind;
    switch ((AtomicKind)op->number) {
    case ATOMIC_ADD: kind = type_is_float(result(op)->type) ? LLVMAtomicRMWBinOpFAdd : LLVMAtomicRMWBinOpAdd; break;
    case ATOMIC_SMIN: kind = LLVMAtomicRMWBinOpMin; break;
    case ATOMIC_SMAX: kind = LLVMAtomicRMWBinOpMax; break;
    case ATOMIC_UMIN: kind = LLVMAtomicRMWBinOpUMin; break;
    case ATOMIC_UMAX: kind = LLVMAtomicRMWBinOpUMax; break;
    case ATOMIC_AND: kind = LLVMAtomicRMWBinOpAnd; break;
    case ATOMIC_OR: kind = LLVMAtomicRMWBinOpOr; break;
    case ATOMIC_XOR: kind = LLVMAtomicRMWBinOpXor; break;
    case ATOMIC_EXCH: kind = LLVMAtomicRMWBinOpXchg; break;
    case ATOMIC_CAS: return compare_and_swap(l, address, value_of(l, arg(op, 3)), x);
    default: return update_in_loop(l, op, address);
    }
    return LLVMBuildAtomicRMW(l->b, kind, address, x, LLVMAtomicOrderingMonotonic, false);
}
