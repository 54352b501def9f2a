/* The floating-point instructions that lanes.def leaves out, and every cvt.
 *
 * A double holds any PTX float exactly. Narrower results are computed in double, rounded to odd so that a second
 * rounding is harmless, and then rounded by `encode`. The .approx instructions come out more exact than on a GPU. */
#include "floats.h"

#include <fenv.h>
#include <math.h>

#include "machine.h"

static int exponent_bias(const Type *type) {
    return (int)low_bits(type->bits - type->fraction_bits - 2);
}

static uint64_t sign_bit(const Type *type) {
    return UINT64_C(1) << (type->bits - 1);
}

static uint64_t infinity_bits(const Type *type) {
    return sign_bit(type) - 1 - low_bits(type->fraction_bits);
}

static uint64_t flush_subnormal(const Type *type, uint64_t bits) {
    return bits & infinity_bits(type) ? bits : bits & sign_bit(type);
}

static double decode(const Type *type, uint64_t bits, bool flush) {
    if (flush) bits = flush_subnormal(type, bits);
    if (type->bits == 64) return f64(bits);
    if (type->bits == 32) return f32(bits);
    uint64_t fraction = bits & low_bits(type->fraction_bits), exponent = bits & infinity_bits(type);
    int scale = (exponent ? exponent >> type->fraction_bits : 1) - exponent_bias(type) - type->fraction_bits;
    double magnitude = ldexp(fraction + (exponent ? 1 << type->fraction_bits : 0), scale);
    if (exponent == infinity_bits(type)) magnitude = fraction ? NAN : INFINITY;
    return bits & sign_bit(type) ? -magnitude : magnitude;
}

static bool rounds_outward(Rounding rounding, bool negative) {
    return rounding == (negative ? ROUND_DOWN : ROUND_UP);
}

/* Drops the low `count` bits of a magnitude, and at least one. */
static uint64_t round_off(uint64_t magnitude, int count, Rounding rounding, bool negative) {
    if (count > 64) return rounds_outward(rounding, negative);
    uint64_t kept = magnitude >> (count - 1) >> 1, dropped = magnitude & low_bits(count);
    uint64_t half = UINT64_C(1) << (count - 1);
    if (rounding == ROUND_NEAREST) return kept + (dropped > half || (dropped == half && kept & 1));
    return kept + (dropped && rounds_outward(rounding, negative));
}

/* Rounds magnitude * 2^scale to a float. */
static uint64_t encode_scaled(const Type *type, bool negative, uint64_t magnitude, int scale, Rounding rounding) {
    uint64_t sign = negative ? sign_bit(type) : 0;
    if (!magnitude) return sign;
    int leading_zeros = __builtin_clzll(magnitude);
    int exponent = scale + 63 - leading_zeros + exponent_bias(type);
    int subnormal_shift = exponent < 1 ? 1 - exponent : 0;
    int dropped = 63 - type->fraction_bits + subnormal_shift;
    /* The implicit one, and any carry out of the rounding, add themselves to the exponent. */
    uint64_t bits = ((uint64_t)(exponent + subnormal_shift - 1) << type->fraction_bits) +
                    round_off(magnitude << leading_zeros, dropped, rounding, negative);
    if (bits < infinity_bits(type)) return sign | bits;
    bool overflows = rounding == ROUND_NEAREST || rounds_outward(rounding, negative);
    return sign | (infinity_bits(type) - !overflows);
}

static uint64_t encode(const Type *type, double value, Rounding rounding) {
    if (type->bits == 64) return f64_bits(value);
    if (isnan(value)) return sign_bit(type) - 1;
    if (isinf(value)) return (value < 0 ? sign_bit(type) : 0) | infinity_bits(type);
    int exponent;
    uint64_t magnitude = frexp(fabs(value), &exponent) * 0x1p53;
    return encode_scaled(type, signbit(value), magnitude, exponent - 53, rounding);
}

static double saturate(double value) {
    return value > 1 ? 1 : value > 0 ? value : 0;
}

static double extremum(bool is_max, const double *x, unsigned flags) {
    if (isnan(x[0]) || isnan(x[1])) return flags & FLAG_PROPAGATE_NAN ? NAN : x[isnan(x[0]) ? 1 : 0];
    bool first_is_less = x[0] == x[1] ? signbit(x[0]) != 0 : x[0] < x[1];
    return x[first_is_less == is_max];
}

/* Not inlined, so that the arithmetic stays between the changes of rounding mode. */
__attribute__((noinline)) static double evaluate(const Instr *instr, const double *x) {
    switch ((FloatOperation)instr->operation) {
    case FLOAT_FMA: return fma(x[0], x[1], x[2]);
    case FLOAT_ADD: return x[0] + x[1];
    case FLOAT_SUB: return x[0] - x[1];
    case FLOAT_MUL: return x[0] * x[1];
    case FLOAT_DIV: return x[0] / x[1];
    case FLOAT_MIN: return extremum(false, x, instr->flags);
    case FLOAT_MAX: return extremum(true, x, instr->flags);
    case FLOAT_ABS: return fabs(x[0]);
    case FLOAT_NEG: return -x[0];
    case FLOAT_RCP: return 1 / x[0];
    case FLOAT_SQRT: return sqrt(x[0]);
    case FLOAT_RSQRT: return 1 / sqrt(x[0]);
    case FLOAT_SIN: return sin(x[0]);
    case FLOAT_COS: return cos(x[0]);
    case FLOAT_LG2: return log2(x[0]);
    case FLOAT_EX2: return exp2(x[0]);
    case FLOAT_TANH: return tanh(x[0]);
    }
    return NAN;
}

static double evaluate_rounded(const Instr *instr, const double *x, Rounding rounding) {
    static const int modes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
    fesetround(modes[rounding]);
    volatile double result = evaluate(instr, x);
    fesetround(FE_TONEAREST);
    return result;
}

static double evaluate_for(const Type *type, const Instr *instr, const double *x) {
    /* Rounding to nearest twice is harmless in a format over twice as wide, except for a fused multiply-add. */
    if (instr->rounding == ROUND_NEAREST && instr->operation != FLOAT_FMA) return evaluate(instr, x);
    if (type->bits == 64) return evaluate_rounded(instr, x, instr->rounding);
    double below = evaluate_rounded(instr, x, ROUND_DOWN), above = evaluate_rounded(instr, x, ROUND_UP);
    if (below == above) return instr->rounding == ROUND_DOWN ? below : above; /* zeros may differ in sign */
    return f64_bits(below) & 1 ? below : above;
}

static uint64_t compute(const Type *type, const Instr *instr, uint64_t a, uint64_t b, uint64_t c) {
    bool flush = instr->flags & FLAG_FLUSH;
    double x[] = {decode(type, a, flush), decode(type, b, flush), decode(type, c, flush)};
    double result = evaluate_for(type, instr, x);
    uint64_t bits = encode(type, instr->flags & FLAG_SATURATE ? saturate(result) : result, instr->rounding);
    return flush ? flush_subnormal(type, bits) : bits;
}

static uint64_t compute_packed(const Instr *instr, uint64_t a, uint64_t b, uint64_t c) {
    const Type *element = instr->type->element;
    if (!element) return compute(instr->type, instr, a, b, c);
    unsigned half = element->bits;
    return compute(element, instr, a, b, c) | compute(element, instr, a >> half, b >> half, c >> half) << half;
}

uint64_t float_add(const Type *type, uint64_t a, uint64_t b, bool flush) {
    if (type->bits == 64) return f64_bits(f64(a) + f64(b));
    return compute_packed(&(Instr){.type = type, .operation = FLOAT_ADD, .flags = flush ? FLAG_FLUSH : 0}, a, b, 0);
}

void step_float(Frame *frame, const Instr *instr, Mask active) {
    uint64_t *result = operand(frame, instr, 0);
    const uint64_t *a = operand(frame, instr, 1), *b = operand(frame, instr, 2), *c = operand(frame, instr, 3);
    EACH_LANE(lane, active) {
        result[lane] = compute_packed(instr, a[lane], b[lane], c[lane]);
    }
}

static __int128_t integer_value(const Type *type, uint64_t bits) {
    if (type->kind == TYPE_SIGNED) return sign_extend(bits, type->bits);
    return bits & low_bits(type->bits);
}

static uint64_t clamp_integer(const Type *type, __int128_t value) {
    __int128_t max = low_bits(type->bits - (type->kind == TYPE_SIGNED)), min = type->kind == TYPE_SIGNED ? ~max : 0;
    return value < min ? min : value > max ? max : value;
}

static uint64_t convert_integer(const Instr *instr, uint64_t bits) {
    __int128_t value = integer_value(instr->source_type, bits);
    bool saturates = instr->flags & FLAG_SATURATE;
    if (instr->type->kind != TYPE_FLOAT)
        return saturates ? clamp_integer(instr->type, value) : (uint64_t)integer_value(instr->type, value);
    if (saturates) value = value > 0;
    return encode_scaled(instr->type, value < 0, value < 0 ? -value : value, 0, instr->rounding);
}

static uint64_t float_to_integer(const Instr *instr, double value) {
    const Type *type = instr->type;
    if (!isnan(value)) return clamp_integer(type, fmin(fmax(value, -0x1p64), 0x1p64));
    return type->bits == 64 || instr->source_type->bits == 64 ? integer_value(type, sign_bit(type)) : 0;
}

static uint64_t convert_float(const Instr *instr, uint64_t bits) {
    static double (*const to_integral[])(double) = {nearbyint, trunc, floor, ceil};
    bool flush = instr->flags & FLAG_FLUSH; /* in a cvt, .ftz touches single precision only */
    double value = decode(instr->source_type, bits, flush && instr->source_type->bits == 32);
    if (instr->flags & FLAG_INTEGRAL) value = to_integral[instr->rounding](value);
    if (instr->type->kind != TYPE_FLOAT) return float_to_integer(instr, value);
    uint64_t result = encode(instr->type, instr->flags & FLAG_SATURATE ? saturate(value) : value, instr->rounding);
    return flush && instr->type->bits == 32 ? flush_subnormal(instr->type, result) : result;
}

void step_convert(Frame *frame, const Instr *instr, Mask active) {
    uint64_t *result = operand(frame, instr, 0);
    const uint64_t *source = operand(frame, instr, 1);
    bool from_float = instr->source_type->kind == TYPE_FLOAT;
    EACH_LANE(lane, active) {
        result[lane] = from_float ? convert_float(instr, source[lane]) : convert_integer(instr, source[lane]);
    }
}
