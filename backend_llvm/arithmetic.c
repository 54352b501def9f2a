/* Types and pure ops. LLVM leaves division by zero, large shifts and large conversions undefined, so each is guarded
 * here; the guards fold away for constants. No fast-math or no-wrap flag is ever set. */
#include "backend_llvm/lower.h"

LLVMTypeRef lower_type(const Lowering *l, Type type) {
    LLVMContextRef context = l->part->context;
    if (type == TY_BOOL) return l->i1;
    if (type_is_int(type) || type == TY_F16) return LLVMIntTypeInContext(context, 8 * (unsigned)type_bytes(type));
    if (type_is_float(type)) return type == TY_F32 ? LLVMFloatTypeInContext(context) : LLVMDoubleTypeInContext(context);
    return type == TY_BUFFER ? LLVMPointerTypeInContext(context, l->target->buffer_space) : l->pointer;
}

LLVMTypeRef memory_type(const Lowering *l, Type type) {
    return type == TY_BOOL ? l->i8 : lower_type(l, type);
}

static bool is_vector(LLVMValueRef value) {
    return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMVectorTypeKind;
}

static LLVMTypeRef element_type(LLVMValueRef value) {
    return is_vector(value) ? LLVMGetElementType(LLVMTypeOf(value)) : LLVMTypeOf(value);
}

LLVMTypeRef type_like(LLVMTypeRef scalar, LLVMValueRef model) {
    return is_vector(model) ? LLVMVectorType(scalar, LLVMGetVectorSize(LLVMTypeOf(model))) : scalar;
}

static LLVMValueRef constant_like(LLVMValueRef model, LLVMValueRef scalar) {
    enum { MOST_LANES = 64 };
    if (!is_vector(model)) return scalar;
    LLVMValueRef lanes[MOST_LANES];
    unsigned count = LLVMGetVectorSize(LLVMTypeOf(model));
    for (unsigned i = 0; i < count; i++) lanes[i] = scalar;
    return LLVMConstVector(lanes, count);
}

LLVMValueRef int_like(LLVMValueRef model, int64_t integer) {
    return constant_like(model, LLVMConstInt(element_type(model), (uint64_t)integer, true));
}

LLVMValueRef const_i64(const Lowering *l, int64_t integer) {
    return LLVMConstInt(l->i64, (uint64_t)integer, true);
}

LLVMValueRef to_memory(Lowering *l, LLVMValueRef value) {
    return element_type(value) == l->i1 ? LLVMBuildZExt(l->b, value, type_like(l->i8, value), "") : value;
}

LLVMValueRef from_memory(Lowering *l, LLVMValueRef value, Type type) {
    return type == TY_BOOL ? LLVMBuildICmp(l->b, LLVMIntNE, value, int_like(value, 0), "") : value;
}

LLVMValueRef to_word(Lowering *l, LLVMValueRef value) {
    LLVMTypeKind kind = LLVMGetTypeKind(LLVMTypeOf(value));
    if (kind == LLVMPointerTypeKind) return LLVMBuildPtrToInt(l->b, value, l->i64, "");
    if (kind != LLVMIntegerTypeKind)
        value = LLVMBuildBitCast(l->b, value, kind == LLVMFloatTypeKind ? l->i32 : l->i64, "");
    return LLVMBuildZExtOrBitCast(l->b, value, l->i64, "");
}

LLVMValueRef from_word(Lowering *l, LLVMValueRef word, Type type) {
    if (type_is_reference(type)) return LLVMBuildIntToPtr(l->b, word, lower_type(l, type), "");
    if (type == TY_F32) word = LLVMBuildTrunc(l->b, word, l->i32, "");
    return LLVMBuildTruncOrBitCast(l->b, word, lower_type(l, type), "");
}

LLVMValueRef word_address(Lowering *l, LLVMValueRef words, int index) {
    return index ? LLVMBuildGEP2(l->b, l->i64, words, (LLVMValueRef[]){const_i64(l, index)}, 1, "") : words;
}

LLVMValueRef call_intrinsic(Lowering *l, const char *name, LLVMTypeRef *types, int type_count, LLVMValueRef *args,
                            int count) {
    unsigned id = LLVMLookupIntrinsicID(name, strlen(name));
    if (!id) ICE(l->backend->module->cx, "LLVM has no %s", name);
    LLVMValueRef function = LLVMGetIntrinsicDeclaration(l->part->module, id, types, (size_t)type_count);
    return LLVMBuildCall2(l->b, LLVMGlobalGetValueType(function), function, args, (unsigned)count, "");
}

static LLVMValueRef choose(Lowering *l, LLVMValueRef condition, LLVMValueRef then, LLVMValueRef otherwise) {
    if (LLVMIsConstant(condition) && LLVMIsNull(condition)) return otherwise;
    if (condition == LLVMConstAllOnes(LLVMTypeOf(condition))) return then;
    return LLVMBuildSelect(l->b, condition, then, otherwise, "");
}

static LLVMValueRef equals(Lowering *l, LLVMValueRef x, int64_t integer) {
    return LLVMBuildICmp(l->b, LLVMIntEQ, x, int_like(x, integer), "");
}

static LLVMValueRef lower_floor_division(Lowering *l, bool wants_quotient, LLVMValueRef x, LLVMValueRef y) {
    LLVMBuilderRef b = l->b;
    LLVMValueRef zero = int_like(x, 0), traps = LLVMBuildOr(b, equals(l, y, 0), equals(l, y, -1), "");
    LLVMValueRef divisor = choose(l, traps, int_like(x, 1), y), quotient = LLVMBuildSDiv(b, x, divisor, "");
    LLVMValueRef rest = LLVMBuildSub(b, x, LLVMBuildMul(b, quotient, divisor, ""), "");
    LLVMValueRef overshot =
        choose(l, LLVMBuildICmp(b, LLVMIntSLT, divisor, zero, ""), LLVMBuildICmp(b, LLVMIntSGT, rest, zero, ""),
               LLVMBuildICmp(b, LLVMIntSLT, rest, zero, ""));
    if (!wants_quotient) return LLVMBuildAdd(b, rest, choose(l, overshot, divisor, zero), "");
    return choose(l, traps, LLVMBuildMul(b, x, y, ""),
                  LLVMBuildSub(b, quotient, LLVMBuildZExt(b, overshot, LLVMTypeOf(x), ""), ""));
}

static LLVMValueRef lower_unsigned_division(Lowering *l, LLVMOpcode code, LLVMValueRef x, LLVMValueRef y) {
    LLVMValueRef by_zero = equals(l, y, 0);
    return choose(l, by_zero, int_like(x, 0), LLVMBuildBinOp(l->b, code, x, choose(l, by_zero, int_like(x, 1), y), ""));
}

static LLVMValueRef lower_shift(Lowering *l, LLVMOpcode code, LLVMValueRef x, LLVMValueRef y) {
    LLVMValueRef most = int_like(x, LLVMGetIntTypeWidth(element_type(x)) - 1),
                 fits = LLVMBuildICmp(l->b, LLVMIntULE, y, most, "");
    if (code == LLVMAShr) return LLVMBuildAShr(l->b, x, choose(l, fits, y, most), "");
    return choose(l, fits, LLVMBuildBinOp(l->b, code, x, y, ""), int_like(x, 0));
}

static LLVMValueRef lower_high_product(Lowering *l, LLVMValueRef x, LLVMValueRef y) {
    LLVMTypeRef wide = type_like(LLVMInt128TypeInContext(l->part->context), x);
    LLVMValueRef product = LLVMBuildMul(l->b, LLVMBuildZExt(l->b, x, wide, ""), LLVMBuildZExt(l->b, y, wide, ""), "");
    return LLVMBuildTrunc(l->b, LLVMBuildLShr(l->b, product, int_like(product, 64), ""), LLVMTypeOf(x), "");
}

static LLVMValueRef real_like(LLVMValueRef model, double real) {
    return constant_like(model, LLVMConstReal(element_type(model), real));
}

/* Before AVX-512 no vector instruction converts between int64 and float64. Each 32-bit half can be placed in the
 * significand of a large power of two, though, and adding the halves rounds only once. */
static LLVMValueRef words_to_doubles(Lowering *l, LLVMValueRef x) {
    LLVMBuilderRef b = l->b;
    LLVMTypeRef doubles = type_like(lower_type(l, TY_F64), x);
    LLVMValueRef low =
        LLVMBuildOr(b, LLVMBuildAnd(b, x, int_like(x, UINT32_MAX), ""), int_like(x, 0x4330000000000000), "");
    LLVMValueRef high = LLVMBuildXor(b, LLVMBuildLShr(b, x, int_like(x, 32), ""), int_like(x, 0x4530000080000000), "");
    high = LLVMBuildBitCast(b, high, doubles, "");
    return LLVMBuildFAdd(b, LLVMBuildFSub(b, high, real_like(high, 0x1p84 + 0x1p63 + 0x1p52), ""),
                         LLVMBuildBitCast(b, low, doubles, ""), "");
}

/* The reverse, for values that fit. */
static LLVMValueRef doubles_to_words(Lowering *l, LLVMValueRef x) {
    LLVMBuilderRef b = l->b;
    LLVMTypeRef doubles = LLVMTypeOf(x), words = type_like(l->i64, x);
    LLVMValueRef whole = call_intrinsic(l, "llvm.trunc", &doubles, 1, &x, 1), shifter = real_like(x, 0x1.8p84);
    LLVMValueRef high = LLVMBuildFAdd(b, whole, shifter, "");
    LLVMValueRef low =
        LLVMBuildFAdd(b, LLVMBuildFSub(b, whole, LLVMBuildFSub(b, high, shifter, ""), ""), real_like(x, 0x1.8p52), "");
    high = LLVMBuildBitCast(b, high, words, "");
    low = LLVMBuildSub(b, LLVMBuildBitCast(b, low, words, ""), int_like(high, 0x4338000000000000), "");
    return LLVMBuildAdd(b, LLVMBuildShl(b, high, int_like(high, 32), ""), low, "");
}

static LLVMValueRef lower_to_real(Lowering *l, LLVMValueRef x, Type type) {
    if (is_vector(x) && element_type(x) == l->i64 && type == TY_F64) return words_to_doubles(l, x);
    return LLVMBuildSIToFP(l->b, x, type_like(lower_type(l, type), x), "");
}

static LLVMValueRef lower_to_integer(Lowering *l, LLVMValueRef x, Type type) {
    LLVMValueRef limit = real_like(x, type == TY_I32 ? 0x1p31 : 0x1p63);
    LLVMValueRef size = call_intrinsic(l, "llvm.fabs", (LLVMTypeRef[]){LLVMTypeOf(x)}, 1, &x, 1);
    LLVMValueRef integer = is_vector(x) && type == TY_I64
                               ? doubles_to_words(l, LLVMBuildFPCast(l->b, x, type_like(lower_type(l, TY_F64), x), ""))
                               : LLVMBuildFPToSI(l->b, x, type_like(lower_type(l, type), x), "");
    return choose(l, LLVMBuildFCmp(l->b, LLVMRealOLT, size, limit, ""), integer,
                  int_like(integer, type == TY_I32 ? INT32_MIN : INT64_MIN));
}

typedef struct {
    enum { SPECIAL, BINARY, CAST, INT_COMPARE, REAL_COMPARE, INTRINSIC } form;
    int code;
    const char *name;
} Rule;

static const Rule rules[OPCODE_COUNT] = {
    [OP_ADD] = {BINARY, LLVMAdd, NULL},
    [OP_SUB] = {BINARY, LLVMSub, NULL},
    [OP_MUL] = {BINARY, LLVMMul, NULL},
    [OP_AND] = {BINARY, LLVMAnd, NULL},
    [OP_OR] = {BINARY, LLVMOr, NULL},
    [OP_XOR] = {BINARY, LLVMXor, NULL},
    [OP_FADD] = {BINARY, LLVMFAdd, NULL},
    [OP_FSUB] = {BINARY, LLVMFSub, NULL},
    [OP_FMUL] = {BINARY, LLVMFMul, NULL},
    [OP_FDIV] = {BINARY, LLVMFDiv, NULL},
    [OP_EQ] = {INT_COMPARE, LLVMIntEQ, NULL},
    [OP_NE] = {INT_COMPARE, LLVMIntNE, NULL},
    [OP_SLT] = {INT_COMPARE, LLVMIntSLT, NULL},
    [OP_SLE] = {INT_COMPARE, LLVMIntSLE, NULL},
    [OP_ULT] = {INT_COMPARE, LLVMIntULT, NULL},
    [OP_ULE] = {INT_COMPARE, LLVMIntULE, NULL},
    [OP_FEQ] = {REAL_COMPARE, LLVMRealOEQ, NULL},
    [OP_FNE] = {REAL_COMPARE, LLVMRealUNE, NULL},
    [OP_FLT] = {REAL_COMPARE, LLVMRealOLT, NULL},
    [OP_FLE] = {REAL_COMPARE, LLVMRealOLE, NULL},
    [OP_SEXT] = {CAST, LLVMSExt, NULL},
    [OP_ZEXT] = {CAST, LLVMZExt, NULL},
    [OP_NARROW] = {CAST, LLVMTrunc, NULL},

    [OP_UTOF] = {CAST, LLVMUIToFP, NULL},
    [OP_BITCAST] = {CAST, LLVMBitCast, NULL},
    [OP_SMIN] = {INTRINSIC, 0, "llvm.smin"},
    [OP_SMAX] = {INTRINSIC, 0, "llvm.smax"},
    [OP_UMIN] = {INTRINSIC, 0, "llvm.umin"},
    [OP_UMAX] = {INTRINSIC, 0, "llvm.umax"},
    [OP_FMA] = {INTRINSIC, 0, "llvm.fma"},
    [OP_FABS] = {INTRINSIC, 0, "llvm.fabs"},
    [OP_SQRT] = {INTRINSIC, 0, "llvm.sqrt"},
    [OP_FLOOR] = {INTRINSIC, 0, "llvm.floor"},
    [OP_CEIL] = {INTRINSIC, 0, "llvm.ceil"},
    [OP_TRUNC] = {INTRINSIC, 0, "llvm.trunc"},
    [OP_RINT] = {INTRINSIC, 0, "llvm.rint"},
    [OP_COPYSIGN] = {INTRINSIC, 0, "llvm.copysign"},
};

static LLVMValueRef lower_special(Lowering *l, Opcode code, Type type, LLVMValueRef *args, int count) {
    LLVMValueRef x = args[0], y = args[count > 1];
    switch (code) {
    case OP_SDIV:
    case OP_SMOD: return lower_floor_division(l, code == OP_SDIV, x, y);
    case OP_UDIV:
    case OP_UMOD: return lower_unsigned_division(l, code == OP_UDIV ? LLVMUDiv : LLVMURem, x, y);
    case OP_SHL: return lower_shift(l, LLVMShl, x, y);
    case OP_ASHR: return lower_shift(l, LLVMAShr, x, y);
    case OP_LSHR: return lower_shift(l, LLVMLShr, x, y);
    case OP_MULHI: return lower_high_product(l, x, y);
    case OP_POPCOUNT: return call_intrinsic(l, "llvm.ctpop", (LLVMTypeRef[]){LLVMTypeOf(x)}, 1, &x, 1);
    case OP_BIT_REVERSE: return call_intrinsic(l, "llvm.bitreverse", (LLVMTypeRef[]){LLVMTypeOf(x)}, 1, &x, 1);
    case OP_CLZ:
        return call_intrinsic(l, "llvm.ctlz", (LLVMTypeRef[]){LLVMTypeOf(x)}, 1,
                              (LLVMValueRef[]){x, LLVMConstNull(l->i1)}, 2);
    case OP_FNEG: return LLVMBuildFNeg(l->b, x, "");
    case OP_FMIN:
    case OP_FMAX: return choose(l, LLVMBuildFCmp(l->b, code == OP_FMIN ? LLVMRealOLT : LLVMRealOGT, y, x, ""), y, x);
    case OP_FCONV: return LLVMBuildFPCast(l->b, x, type_like(lower_type(l, type), x), "");
    case OP_STOF: return lower_to_real(l, x, type);
    case OP_FTOS: return lower_to_integer(l, x, type);
    default: return choose(l, x, y, args[count - 1]);
    }
}

LLVMValueRef lower_opcode(Lowering *l, Opcode code, Type type, LLVMValueRef *args, int count) {
    const Rule *rule = &rules[code];
    LLVMValueRef x = args[0], y = args[count > 1];
    switch (rule->form) {
    case BINARY: return LLVMBuildBinOp(l->b, (LLVMOpcode)rule->code, x, y, "");
    case CAST: return LLVMBuildCast(l->b, (LLVMOpcode)rule->code, x, type_like(lower_type(l, type), x), "");
    case INT_COMPARE: return LLVMBuildICmp(l->b, (LLVMIntPredicate)rule->code, x, y, "");
    case REAL_COMPARE: return LLVMBuildFCmp(l->b, (LLVMRealPredicate)rule->code, x, y, "");
    case INTRINSIC: return call_intrinsic(l, rule->name, (LLVMTypeRef[]){LLVMTypeOf(x)}, 1, args, count);
    default: return lower_special(l, code, type, args, count);
    }
}

LLVMValueRef lower_arithmetic(Lowering *l, const Op *op, LLVMValueRef *args) {
    if (computes_in_half(op)) return lower_half_arithmetic(l, op, args);
    return lower_opcode(l, op->code, result(op)->type, args, op->args.count);
}
