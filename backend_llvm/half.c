/* float16. To LLVM it is a 16-bit integer, so only its conversions concern a target. An op widens its operands, works
 * in float32 and rounds the result, which for + - * / and sqrt is the correctly rounded one. */
#include "backend_llvm/lower.h"

static LLVMValueRef reinterpret(Lowering *l, LLVMValueRef x, Type type) {
    return LLVMBuildBitCast(l->b, x, type_like(lower_type(l, type), x), "");
}

static LLVMValueRef with_constant(Lowering *l, LLVMOpcode code, LLVMValueRef x, int64_t constant) {
    return LLVMBuildBinOp(l->b, code, x, int_like(x, constant), "");
}

static LLVMValueRef if_below(Lowering *l, LLVMValueRef x, int64_t limit, LLVMValueRef then, LLVMValueRef otherwise) {
    return LLVMBuildSelect(l->b, LLVMBuildICmp(l->b, LLVMIntSLT, x, int_like(x, limit), ""), then, otherwise, "");
}

/* ---- For an x86 without F16C. The constants are the bits of float32 numbers. */

enum {
    SHIFT = 13,                /* between the two fractions */
    REBIAS = (127 - 15) << 23, /* between the two exponents */
    SMALLEST_NORMAL = REBIAS + (1 << 23),
    ONE_HALF = 126 << 23, /* its last place is the smallest float16 */
    TOO_LARGE = (127 + 16) << 23,
    INFINITE = 255 << 23,
};

static LLVMValueRef add_as_floats(Lowering *l, LLVMOpcode code, LLVMValueRef x, int64_t bits) {
    LLVMValueRef sum =
        LLVMBuildBinOp(l->b, code, reinterpret(l, x, TY_F32), reinterpret(l, int_like(x, bits), TY_F32), "");
    return reinterpret(l, sum, TY_I32);
}

static LLVMValueRef widen_by_bits(Lowering *l, LLVMValueRef half) {
    LLVMValueRef x = LLVMBuildZExt(l->b, half, type_like(l->i32, half), ""),
                 size = with_constant(l, LLVMAnd, x, 0x7fff);
    LLVMValueRef shifted = with_constant(l, LLVMShl, size, SHIFT);
    LLVMValueRef subnormal = add_as_floats(l, LLVMFSub, with_constant(l, LLVMOr, size, ONE_HALF), ONE_HALF);
    LLVMValueRef finite = if_below(l, size, 0x400, subnormal, with_constant(l, LLVMAdd, shifted, REBIAS));
    LLVMValueRef wide = if_below(l, size, 0x7c00, finite, with_constant(l, LLVMOr, shifted, INFINITE));
    LLVMValueRef sign = with_constant(l, LLVMShl, with_constant(l, LLVMAnd, x, 0x8000), 16);
    return reinterpret(l, LLVMBuildOr(l->b, wide, sign, ""), TY_F32);
}

static LLVMValueRef narrow_by_bits(Lowering *l, LLVMValueRef single) {
    LLVMValueRef x = reinterpret(l, single, TY_I32), size = with_constant(l, LLVMAnd, x, INT32_MAX);
    LLVMValueRef is_odd = with_constant(l, LLVMAnd, with_constant(l, LLVMLShr, size, SHIFT), 1);
    LLVMValueRef nudged =
        with_constant(l, LLVMAdd, LLVMBuildAdd(l->b, size, is_odd, ""), (1 << (SHIFT - 1)) - 1 - REBIAS);
    LLVMValueRef subnormal = with_constant(l, LLVMSub, add_as_floats(l, LLVMFAdd, size, ONE_HALF), ONE_HALF);
    LLVMValueRef finite = if_below(l, size, SMALLEST_NORMAL, subnormal, with_constant(l, LLVMLShr, nudged, SHIFT));
    LLVMValueRef special = if_below(l, size, INFINITE + 1, int_like(x, 0x7c00), int_like(x, 0x7e00));
    LLVMValueRef sign = with_constant(l, LLVMAnd, with_constant(l, LLVMLShr, x, 16), 0x8000);
    return LLVMBuildTrunc(l->b, LLVMBuildOr(l->b, if_below(l, size, TOO_LARGE, finite, special), sign, ""),
                          type_like(lower_type(l, TY_F16), x), "");
}

/* ---- For any target */

static LLVMTypeRef half_like(const Lowering *l, LLVMValueRef model) {
    return type_like(LLVMHalfTypeInContext(l->part->context), model);
}

LLVMValueRef widen_half(Lowering *l, LLVMValueRef x) {
    if (l->part->lacks_half) return widen_by_bits(l, x);
    return LLVMBuildFPExt(l->b, LLVMBuildBitCast(l->b, x, half_like(l, x), ""), type_like(lower_type(l, TY_F32), x),
                          "");
}

/* Cuts a double to a float, and sets the last bit if anything was lost, so that a second rounding sees no false tie. */
static LLVMValueRef round_to_odd(Lowering *l, LLVMValueRef x) {
    enum { LOST = (1 << 29) - 1 };
    LLVMValueRef bits = reinterpret(l, x, TY_I64);
    LLVMValueRef sticky = with_constant(l, LLVMAdd, with_constant(l, LLVMAnd, bits, LOST), LOST);
    bits = with_constant(l, LLVMAnd, LLVMBuildOr(l->b, bits, sticky, ""), ~(int64_t)LOST);
    return LLVMBuildFPTrunc(l->b, reinterpret(l, bits, TY_F64), type_like(lower_type(l, TY_F32), x), "");
}

LLVMValueRef narrow_to_half(Lowering *l, LLVMValueRef x, Type from) {
    if (from == TY_F64) x = round_to_odd(l, x);
    if (l->part->lacks_half) return narrow_by_bits(l, x);
    return reinterpret(l, LLVMBuildFPTrunc(l->b, x, half_like(l, x), ""), TY_F16);
}

bool computes_in_half(const Op *op) {
    bool only_moves = op->code == OP_SELECT || op->code == OP_BITCAST || op->code == OP_EQ || op->code == OP_NE;
    return !only_moves && (result(op)->type == TY_F16 || arg(op, 0)->type == TY_F16);
}

/* A fused multiply-add takes float64, in which its product and nearly always its sum are exact. */
LLVMValueRef lower_half_arithmetic(Lowering *l, const Op *op, LLVMValueRef *args) {
    if (op->code == OP_FCONV && result(op)->type == TY_F16) return narrow_to_half(l, args[0], arg(op, 0)->type);
    Type working = op->code == OP_FMA ? TY_F64 : TY_F32;
    LLVMValueRef wide[3] = {args[0]};
    for (int i = 0; i < op->args.count && arg(op, i)->type == TY_F16; i++)
        wide[i] = LLVMBuildFPCast(l->b, widen_half(l, args[i]), type_like(lower_type(l, working), args[i]), "");
    if (result(op)->type != TY_F16) return lower_opcode(l, op->code, result(op)->type, wide, op->args.count);
    return narrow_to_half(l, lower_opcode(l, op->code, working, wide, op->args.count), working);
}
