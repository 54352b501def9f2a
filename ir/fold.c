/* Constant folding and algebraic identities. Nothing here changes a result's bits, NaN payloads aside. */
#include <math.h>

#include "ir/builder.h"
#include "runtime/half.h"

static int64_t floor_divide(int64_t x, int64_t y) {
    if (y == 0) return 0;
    if (y == -1) return (int64_t)(0 - (uint64_t)x);
    return x / y - (x % y != 0 && (x < 0) != (y < 0));
}

static uint64_t reverse_bits(uint64_t bits, uint64_t width) {
    uint64_t reversed = 0;
    for (uint64_t i = 0; i < width; i++) reversed = reversed << 1 | (bits >> i & 1);
    return reversed;
}

/* Evaluates an integer op on signed (x, y) and unsigned (u, v) readings of its operands. */
static uint64_t evaluate_int(Opcode code, const Value *left, const Value *right) {
    int64_t x = left->integer, y = right->integer;
    uint64_t u = const_bits(left), v = const_bits(right), width = 8 * (uint64_t)type_bytes(left->type);
    switch (code) {
    case OP_ADD: return u + v;
    case OP_SUB: return u - v;
    case OP_MUL: return u * v;
    case OP_MULHI: return (uint64_t)(((unsigned __int128)u * v) >> 64);
    case OP_SDIV: return (uint64_t)floor_divide(x, y);
    case OP_SMOD: return y ? (uint64_t)x - (uint64_t)floor_divide(x, y) * (uint64_t)y : 0;
    case OP_UDIV: return v ? u / v : 0;
    case OP_UMOD: return v ? u % v : 0;
    case OP_AND: return u & v;
    case OP_OR: return u | v;
    case OP_XOR: return u ^ v;
    case OP_SHL: return v < width ? u << v : 0;
    case OP_ASHR: return (uint64_t)(x >> (v < width ? v : 63));
    case OP_LSHR: return v < width ? u >> v : 0;
    case OP_SMIN: return x < y ? u : v;
    case OP_SMAX: return x > y ? u : v;
    case OP_UMIN: return u < v ? u : v;
    case OP_UMAX: return u > v ? u : v;
    case OP_CLZ: return u ? (uint64_t)__builtin_clzll(u) - (64 - width) : width;
    case OP_POPCOUNT: return (uint64_t)__builtin_popcountll(u);
    case OP_BIT_REVERSE: return reverse_bits(u, width);
    case OP_EQ: return left == right;
    case OP_NE: return left != right;
    case OP_SLT: return x < y;
    case OP_SLE: return x <= y;
    case OP_ULT: return u < v;
    case OP_ULE: return u <= v;
    case OP_SEXT: return (uint64_t)x;
    default: return u; /* zext, narrow */
    }
}

/* For float32 and float16, rounding the double result of any of these again gives the correctly rounded float. */
static double evaluate_real(Opcode code, double x, double y) {
    switch (code) {
    case OP_FADD: return x + y;
    case OP_FSUB: return x - y;
    case OP_FMUL: return x * y;
    case OP_FDIV: return x / y;
    case OP_FNEG: return -x;
    case OP_FABS: return fabs(x);
    case OP_SQRT: return sqrt(x);
    case OP_FLOOR: return floor(x);
    case OP_CEIL: return ceil(x);
    case OP_TRUNC: return trunc(x);
    case OP_RINT: return rint(x);
    case OP_COPYSIGN: return copysign(x, y);
    case OP_FMIN: return y < x ? y : x;
    case OP_FMAX: return y > x ? y : x;
    case OP_FEQ: return x == y;
    case OP_FNE: return x != y;
    case OP_FLT: return x < y;
    case OP_FLE: return x <= y;
    default: return x; /* fconv */
    }
}

static Value *evaluate_bitcast(Module *module, Type type, const Value *x) {
    union {
        uint64_t bits;
        double real;
        float single;
    } cast = {const_bits(x)};
    if (type_is_int(type)) return const_int(module, type, (int64_t)cast.bits);
    if (type == TY_F16)
        return (cast.bits & ~HALF_SIGN) > HALF_INFINITY ? NULL : const_real(module, type, half_to_double(cast.bits));
    if (type == TY_F32 && isnan(cast.single)) return NULL; /* a trip through double would change its bits */
    return const_real(module, type, type == TY_F32 ? cast.single : cast.real);
}

static Value *evaluate(Module *module, Opcode code, Type type, ValueList args) {
    const Value *x = args.items[0], *y = args.items[args.count > 1], *z = args.items[args.count - 1];
    switch (code) {
    case OP_BITCAST: return evaluate_bitcast(module, type, x);
    case OP_STOF: return const_real(module, type, type == TY_F32 ? (float)x->integer : (double)x->integer);
    case OP_UTOF: return const_real(module, type, type == TY_F32 ? (float)const_bits(x) : (double)const_bits(x));
    case OP_FTOS: {
        double limit = type == TY_I32 ? 0x1p31 : 0x1p63;
        return const_int(module, type, (int64_t)(fabs(x->real) < limit ? x->real : -limit));
    }
    case OP_FMA:
        if (type == TY_F32) return const_real(module, type, fmaf((float)x->real, (float)y->real, (float)z->real));
        return const_real(module, type, fma(x->real, y->real, z->real));
    default: break;
    }
    if (!type_is_float(x->type)) return const_int(module, type, (int64_t)evaluate_int(code, x, y));
    double real = evaluate_real(code, x->real, y->real);
    return type == TY_BOOL ? const_int(module, type, real != 0) : const_real(module, type, real);
}

static int exact_log2(const Value *value) {
    bool is_power = value->is_constant && value->integer > 0 && (value->integer & (value->integer - 1)) == 0;
    return is_power ? __builtin_ctzll((uint64_t)value->integer) : -1;
}

static bool has_constant_operand(const Value *value, Opcode code) {
    return defined_by(value, code) && arg(value->op, 1)->is_constant;
}

static bool is_fresh_buffer(const Value *value) {
    return defined_by(value, OP_ALLOC) || defined_by(value, OP_BUFFER) || defined_by(value, OP_LOCAL);
}

static bool is_func_param(const Value *value) {
    return value->region && !value->region->owner;
}

static bool are_distinct_buffers(const Value *x, const Value *y) {
    return (is_fresh_buffer(x) && (is_fresh_buffer(y) || is_func_param(y))) || (is_fresh_buffer(y) && is_func_param(x));
}

static Value *fold_not(Builder *b, const Value *x) {
    static const Opcode opposites[][2] = {{OP_SLT, OP_SLE}, {OP_ULT, OP_ULE}, {OP_EQ, OP_NE}, {OP_FEQ, OP_FNE}};
    for (int i = 0; i < COUNT_OF(opposites); i++)
        for (int side = 0; side < 2; side++)
            if (defined_by(x, opposites[i][side])) return build2(b, opposites[i][!side], arg(x->op, 1), arg(x->op, 0));
    return NULL;
}

static Value *fold_arithmetic(Builder *b, Opcode code, Value *x, Value *y) {
    Value *zero = const_int(b->module, x->type, 0);
    int shift = exact_log2(y);
    switch (code) {
    case OP_ADD:
    case OP_MUL:
        if (y == zero) return code == OP_ADD ? x : zero;
        if (code == OP_MUL && is_int(y, 1)) return x;
        if (y->is_constant && has_constant_operand(x, code))
            return build2(b, code, arg(x->op, 0), build2(b, code, arg(x->op, 1), y));
        return NULL;
    case OP_SUB:
        if (x == y) return zero;
        if (defined_by(x, OP_ADD) && arg(x->op, 0) == y) return arg(x->op, 1);
        return y->is_constant ? build2(b, OP_ADD, x, build2(b, OP_SUB, zero, y)) : NULL;
    case OP_SDIV:
    case OP_UDIV:
        if (shift < 0) return NULL;
        return build2(b, code == OP_SDIV ? OP_ASHR : OP_LSHR, x, const_int(b->module, x->type, shift));
    default: return shift < 0 ? NULL : build2(b, OP_AND, x, const_int(b->module, x->type, y->integer - 1));
    }
}

static Value *fold_bitwise(Builder *b, Opcode code, Value *x, Value *y) {
    Value *zero = const_int(b->module, x->type, 0), *ones = const_int(b->module, x->type, -1);
    if (x == y) return code == OP_XOR ? zero : x;
    if (y == zero) return code == OP_AND ? zero : x;
    if (y == ones && code != OP_XOR) return code == OP_AND ? x : ones;
    if (y->is_constant && has_constant_operand(x, code))
        return build2(b, code, arg(x->op, 0), build2(b, code, arg(x->op, 1), y));
    return y == ones && x->type == TY_BOOL ? fold_not(b, x) : NULL;
}

static Value *fold_comparison(Builder *b, Opcode code, Value *x, Value *y) {
    if (x == y) return build_bool(b, code == OP_EQ || code == OP_SLE || code == OP_ULE);
    if (code == OP_SLT && x->known_bits && is_int(y, 0)) return build_bool(b, false);
    if (code == OP_SLE && y->known_bits && is_int(x, 0)) return build_bool(b, true);
    if (code != OP_EQ && code != OP_NE) return NULL;
    if (are_distinct_buffers(x, y)) return build_bool(b, code == OP_NE);
    if (defined_by(x, OP_ZEXT) && arg(x->op, 0)->type == TY_BOOL && is_int(y, 0))
        return code == OP_NE ? arg(x->op, 0) : build_not(b, arg(x->op, 0));
    return NULL;
}

/* A float of this type that converts to x, or NULL. */
static Value *before_conversion(Builder *b, Value *x, Type type) {
    if (x->is_constant) return x->real == 0 ? const_real(b->module, type, x->real) : NULL;
    return defined_by(x, OP_FCONV) && arg(x->op, 0)->type == type ? arg(x->op, 0) : NULL;
}

/* The choice goes before the conversion. LLVM would move it there too, and lose the sign of a zero on the way. */
static Value *fold_converted_choice(Builder *b, Value *condition, Value *then, Value *otherwise) {
    const Value *converted = defined_by(then, OP_FCONV) ? then : otherwise;
    if (!defined_by(converted, OP_FCONV)) return NULL;
    Type source = arg(converted->op, 0)->type;
    Value *first = before_conversion(b, then, source), *second = before_conversion(b, otherwise, source);
    return first && second ? build_convert(b, OP_FCONV, then->type, build_select(b, condition, first, second)) : NULL;
}

/* The same for the choice in a minimum or a maximum. */
static Value *fold_widened_extreme(Builder *b, Opcode code, Value *x, Value *y) {
    const Value *widened = defined_by(x, OP_FCONV) ? x : y;
    if (!defined_by(widened, OP_FCONV) || arg(widened->op, 0)->type > x->type) return NULL;
    Type source = arg(widened->op, 0)->type;
    Value *first = before_conversion(b, x, source), *second = before_conversion(b, y, source);
    return first && second ? build_convert(b, OP_FCONV, x->type, build2(b, code, first, second)) : NULL;
}

/* `if x > most: most = x` is a maximum. */
static Value *fold_extreme(Builder *b, const Value *condition, Value *then, Value *otherwise) {
    bool is_real = defined_by(condition, OP_FLT);
    if (!is_real && !defined_by(condition, OP_SLT) && !defined_by(condition, OP_SLE)) return NULL;
    const Value *less = arg(condition->op, 0), *more = arg(condition->op, 1);
    if (then == less && otherwise == more) return build2(b, is_real ? OP_FMIN : OP_SMIN, otherwise, then);
    return then == more && otherwise == less ? build2(b, is_real ? OP_FMAX : OP_SMAX, otherwise, then) : NULL;
}

static Value *fold_select(Builder *b, Value *condition, Value *then, Value *otherwise) {
    if (condition->is_constant) return condition->integer ? then : otherwise;
    if (then == otherwise) return then;
    if (has_constant_operand(condition, OP_XOR)) return build_select(b, arg(condition->op, 0), otherwise, then);
    if (type_is_int(then->type) && is_int(then, 1) && is_int(otherwise, 0))
        return build_convert(b, OP_ZEXT, then->type, condition);
    Value *extreme = fold_extreme(b, condition, then, otherwise);
    if (extreme) return extreme;
    if (then->type != TY_BOOL) return fold_converted_choice(b, condition, then, otherwise);
    if (is_int(otherwise, 0) || otherwise == condition) return build2(b, OP_AND, condition, then);
    if (is_int(then, 1) || then == condition) return build2(b, OP_OR, condition, otherwise);
    if (is_int(then, 0)) return build2(b, OP_AND, build_not(b, condition), otherwise);
    return NULL;
}

static Value *fold_conversion(Builder *b, Opcode code, Type type, Value *x) {
    if (!x->op || x->op->args.count != 1) return NULL;
    Opcode inner = x->op->code;
    Value *source = arg(x->op, 0);
    if (code == inner && code != OP_FCONV) return build_convert(b, code, type, source);
    if (code == OP_NARROW && (inner == OP_SEXT || inner == OP_ZEXT) && source->type > type)
        return build_convert(b, OP_NARROW, type, source);
    if (source->type != type) return NULL;
    if (code == OP_NARROW && (inner == OP_SEXT || inner == OP_ZEXT)) return source;
    if (code == OP_FCONV && inner == OP_FCONV && type < x->type) return source;
    bool fits = source->known_bits && source->known_bits < 8 * type_bytes(x->type);
    return inner == OP_NARROW && fits && (code == OP_SEXT || code == OP_ZEXT) ? source : NULL;
}

/* `x - math.floor(x)` goes through an integer and back, which can be done without leaving the float registers. */
static Value *fold_round_trip(Builder *b, Type type, const Value *integer) {
    if (!defined_by(integer, OP_FTOS) || integer->type != TY_I64 || !type_is_float(type)) return NULL;
    Value *x = arg(integer->op, 0);
    if (x->type > type || x->type == TY_F16) return NULL;
    bool is_whole =
        defined_by(x, OP_FLOOR) || defined_by(x, OP_CEIL) || defined_by(x, OP_RINT) || defined_by(x, OP_TRUNC);
    Value *whole =
        build2(b, OP_FADD, is_whole ? x : build1(b, OP_TRUNC, x), const_real(b->module, x->type, 0)); /* no -0.0 */
    Value *fits = build2(b, OP_FLT, build1(b, OP_FABS, x), const_real(b->module, x->type, 0x1p63));
    return build_convert(b, OP_FCONV, type, build_select(b, fits, whole, const_real(b->module, x->type, -0x1p63)));
}

/* Dividing by a power of two is multiplying by its reciprocal, if that is a normal number too. */
static Value *fold_division(Builder *b, Value *x, const Value *y) {
    int exponent = 0, most = x->type == TY_F16 ? 13 : 100;
    if (!y->is_constant || fabs(frexp(y->real, &exponent)) != 0.5 || exponent < -most || exponent > most) return NULL;
    return build2(b, OP_FMUL, x, const_real(b->module, x->type, 1 / y->real));
}

Value *fold(Builder *b, Opcode code, Type type, ValueList args) {
    Value *x = args.items[0], *y = args.items[args.count > 1];
    if (code == OP_SELECT) return fold_select(b, x, y, args.items[2]);
    bool all_constant = true;
    EACH (i, args) all_constant &= args.items[i]->is_constant;
    if (all_constant) return evaluate(b->module, code, type, args);
    switch (code) {
    case OP_ADD:
    case OP_SUB:
    case OP_MUL:
    case OP_SDIV:
    case OP_UDIV:
    case OP_SMOD:
    case OP_UMOD: return fold_arithmetic(b, code, x, y);
    case OP_AND:
    case OP_OR:
    case OP_XOR: return fold_bitwise(b, code, x, y);
    case OP_SHL:
    case OP_ASHR:
    case OP_LSHR: return is_int(y, 0) ? x : NULL;
    case OP_SMIN:
    case OP_UMIN:
    case OP_UMAX: return x == y ? x : NULL;
    case OP_SMAX: return x == y || (x->known_bits && is_int(y, 0)) ? x : NULL;
    case OP_EQ:
    case OP_NE:
    case OP_SLT:
    case OP_SLE:
    case OP_ULT:
    case OP_ULE: return fold_comparison(b, code, x, y);
    case OP_SEXT:
    case OP_ZEXT:
    case OP_NARROW:
    case OP_FCONV:
    case OP_BITCAST: return fold_conversion(b, code, type, x);
    case OP_STOF: return fold_round_trip(b, type, x);
    case OP_FMUL: return y->is_constant && y->real == 1 ? x : NULL;
    case OP_FMIN:
    case OP_FMAX: return fold_widened_extreme(b, code, x, y);
    case OP_FDIV: return fold_division(b, x, y);
    case OP_FNEG: return defined_by(x, OP_FNEG) ? arg(x->op, 0) : NULL;
    default: return NULL;
    }
}
