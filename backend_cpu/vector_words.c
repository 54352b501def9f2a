/* Division and conversion of 64-bit integers in vector code. x86 has no instructions for them, but integers below 2**50
 * are exact as doubles, and so are their remainder and the floor of their quotient. Larger ones take a slower way. */
#include "backend_cpu/vector.h"

enum { EXACT_BITS = 50 };

bool divides_small_numbers(const Op *op) {
    bool divides = op->code == OP_SDIV || op->code == OP_SMOD || op->code == OP_UDIV || op->code == OP_UMOD;
    return divides && result(op)->type == TY_I64 && magnitude_of(arg(op, 0)) <= EXACT_BITS;
}

/* Adding this to a small integer leaves it in the low bits of a double. */
static LLVMValueRef bias(Vectoriser *v) {
    return splat(v, LLVMConstReal(lower_type(v->l, TY_F64), 0x1.8p52));
}

static LLVMValueRef to_double(Vectoriser *v, LLVMValueRef x) {
    LLVMValueRef biased = LLVMBuildAdd(v->b, x, LLVMBuildBitCast(v->b, bias(v), LLVMTypeOf(x), ""), "");
    return LLVMBuildFSub(v->b, LLVMBuildBitCast(v->b, biased, LLVMTypeOf(bias(v)), ""), bias(v), "");
}

static LLVMValueRef to_integer(Vectoriser *v, LLVMValueRef x, LLVMTypeRef type) {
    LLVMValueRef biased = LLVMBuildBitCast(v->b, LLVMBuildFAdd(v->b, x, bias(v), ""), type, "");
    return LLVMBuildSub(v->b, biased, LLVMBuildBitCast(v->b, bias(v), type, ""), "");
}

/* The lanes in which the dividend is too large, or the divisor is too large or not positive. */
static LLVMValueRef misfits(Vectoriser *v, const Op *op, LLVMValueRef x, LLVMValueRef y) {
    int64_t limit = INT64_C(1) << EXACT_BITS;
    if (op->code == OP_SDIV || op->code == OP_SMOD) x = LLVMBuildAdd(v->b, x, int_like(x, limit / 2), "");
    LLVMValueRef bits = LLVMBuildOr(v->b, x, LLVMBuildSub(v->b, y, int_like(y, 1), ""), "");
    LLVMValueRef beyond = LLVMBuildIsNotNull(v->b, LLVMBuildAnd(v->b, bits, int_like(bits, -limit), ""), "");
    return both_masks(v, v->mask, widen_mask(v, beyond));
}

static LLVMValueRef divide_as_doubles(Vectoriser *v, const Op *op, LLVMValueRef x, LLVMValueRef y) {
    LLVMValueRef dividend = to_double(v, x), divisor = to_double(v, y);
    LLVMValueRef answer = LLVMBuildFDiv(v->b, dividend, divisor, "");
    answer = call_intrinsic(v->l, "llvm.floor", (LLVMTypeRef[]){LLVMTypeOf(answer)}, 1, &answer, 1);
    if (op->code == OP_SMOD || op->code == OP_UMOD)
        answer = LLVMBuildFSub(v->b, dividend, LLVMBuildFMul(v->b, answer, divisor, ""), "");
    return to_integer(v, answer, LLVMTypeOf(x));
}

void vectorise_division(Vectoriser *v, const Op *op) {
    Lowering *l = v->l;
    LLVMValueRef x = vector_of(v, arg(op, 0)), y = vector_of(v, arg(op, 1));
    Fork fork = fork_rarely(l, any_lane(v, misfits(v, op, x, y)));
    take_rare_side(l, &fork, divide_as_doubles(v, op, x, y));
    run_lanes(v, op, v->mask);
    define(l, result(op), join_fork(l, &fork, value_of(l, result(op))));
}

bool truncates_to_word(const Op *op) {
    return op->code == OP_FTOS && result(op)->type == TY_I64 && arg(op, 0)->type != TY_F16;
}

void vectorise_truncation(Vectoriser *v, const Op *op) {
    Lowering *l = v->l;
    LLVMValueRef given = vector_of(v, arg(op, 0));
    LLVMValueRef x = LLVMBuildFPCast(v->b, given, LLVMTypeOf(bias(v)), "");
    LLVMValueRef limit = splat(v, LLVMConstReal(lower_type(l, TY_F64), (double)(INT64_C(1) << EXACT_BITS)));
    LLVMValueRef beyond = LLVMBuildFCmp(v->b, LLVMRealUGE, lower_opcode(l, OP_FABS, TY_F64, &x, 1), limit, "");
    Fork fork = fork_rarely(l, any_lane(v, both_masks(v, v->mask, widen_mask(v, beyond))));
    take_rare_side(l, &fork, to_integer(v, lower_opcode(l, OP_TRUNC, TY_F64, &x, 1), type_like(l->i64, x)));
    define(l, result(op), join_fork(l, &fork, lower_arithmetic(l, op, &given)));
}
