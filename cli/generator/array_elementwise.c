/* Steps that work element by element: arithmetic, elementary functions, choices and integer operators. */
#include "cli/generator/array_writer.h"

static Tensor in_either_order(ArrayWriter *writer, Tensor x, Infix symbol, Tensor other) {
    /* People put a factor first, and an addend or a long operand last. */
    int swaps = other.literal ? (symbol == TIMES ? 85 : 20) : 30;
    if (symbol != MINUS && x.binds != other.binds && !other.literal) swaps = x.binds > other.binds ? 70 : 10;
    return CHANCE(writer, swaps) ? infix(writer, other, symbol, x) : infix(writer, x, symbol, other);
}

static Infix any_ring_operator(ArrayWriter *writer) {
    return (Infix)BETWEEN(writer, PLUS, TIMES);
}

static Tensor with_partner(ArrayWriter *writer, Tensor x) {
    Tensor other = partner(writer, x);
    return in_either_order(writer, x, any_ring_operator(writer), other);
}

static Tensor divided(ArrayWriter *writer, Tensor x) {
    Tensor divisor = CHANCE(writer, 50) ? companion(writer, ROLE_POSITIVE, x) : partner(writer, x);
    return infix(writer, x, OVER, divisor.literal ? divisor : made_positive(writer, divisor));
}

static Tensor multiply_add(ArrayWriter *writer, Tensor x) {
    Tensor factor = CHANCE(writer, 50) ? literal_for(writer, x) : companion(writer, ROLE_WEIGHT, x);
    Tensor other = partner(writer, x);
    Infix sign = (Infix)BETWEEN(writer, PLUS, MINUS);
    if (other.literal || CHANCE(writer, 50)) return infix(writer, infix(writer, factor, TIMES, x), sign, other);
    return infix(writer, x, sign, infix(writer, factor, TIMES, other));
}

static Tensor negated(ArrayWriter *writer, Tensor x) {
    require(writer, x.text[0] != '-' && x.dtype != AKC_B8 && x.dtype != AKC_U8);
    Tensor result = result_like(writer, x, "negative", SPELL(writer, "-%s", bound_text(writer, x, BINDS_AS_POWER)));
    result.binds = BINDS_AS_SIGN;
    result.spread = (Spread){-x.spread.high, -x.spread.low, x.spread.grain};
    return result;
}

static Tensor raised(ArrayWriter *writer, Tensor x) {
    require(writer, x.dtype != AKC_B8);
    if (CHANCE(writer, 70)) return squared(writer, x);
    Spread spread = spread_product(x.spread, spread_product(x.spread, x.spread));
    const char *exponent = "3";
    if (holds_floats(x) && x.spread.low >= 0.25) {
        exponent = any_word(writer, "0.5 1.5 -1 -0.5 0.25 1.2");
        spread = (Spread){x.spread.high > 8 ? 0 : 0.125, 4 + x.spread.high * x.spread.high, ROUNDED};
    }
    /* Neither library promises that pow is exact. */
    if (holds_floats(x)) spread.grain = ROUNDED;
    const char *base = bound_text(writer, x, BINDS_AS_CALL);
    Tensor result = result_like(writer, x, "power", SPELL(writer, "%s ** %s", base, exponent));
    result.binds = BINDS_AS_POWER;
    result.spread = spread;
    return result;
}

static Tensor interpolated(ArrayWriter *writer, Tensor x) {
    Tensor other = companion(writer, ROLE_REAL, x);
    double share = ONE_OF(writer, 0.25, 0.5, 0.1, 0.75, 0.2);
    if (CHANCE(writer, 50)) {
        x = named(writer, x);
        Tensor gap = infix(writer, other, MINUS, x);
        return infix(writer, x, PLUS, infix(writer, float_literal(writer, share), TIMES, gap));
    }
    Tensor kept = infix(writer, float_literal(writer, 1 - share), TIMES, x);
    return infix(writer, kept, PLUS, infix(writer, float_literal(writer, share), TIMES, other));
}

static Tensor polynomial(ArrayWriter *writer, Tensor x) {
    x = named(writer, confined(writer, x, 3));
    Tensor sum = literal_for(writer, x);
    for (int degree = BETWEEN(writer, 2, 3); degree > 0; degree--) {
        sum = infix(writer, sum, TIMES, x);
        Infix sign = (Infix)BETWEEN(writer, PLUS, MINUS);
        sum = infix(writer, sum, sign, literal_for(writer, x));
    }
    sum.nouns = "poly curve approx fit";
    return sum;
}

/* Uses the value twice, as a residual connection or a gate does. */
static Tensor with_own_function(ArrayWriter *writer, Tensor x) {
    x = named(writer, as_floats(writer, x));
    Tensor branch = vary(writer, x, body_length(writer));
    return in_either_order(writer, x, any_ring_operator(writer), branch);
}

static Tensor with_other_precision(ArrayWriter *writer, Tensor x) {
    require(writer, !writer->jax || !holds_floats(x));
    akc_dtype dtype = x.dtype == AKC_F32 ? AKC_F64 : holds_floats(x) ? AKC_F32 : writer->real;
    return converted(writer, x, dtype);
}

Step *const arithmetic_steps[] = {
    with_partner, with_partner, with_partner, with_partner,      with_partner,      with_partner,
    with_partner, divided,      divided,      multiply_add,      multiply_add,      multiply_add,
    negated,      raised,       raised,       interpolated,      interpolated,      polynomial,
    with_partner, multiply_add, divided,      with_own_function, with_own_function, with_other_precision,
    NULL,
};

typedef struct {
    const char *name, *nouns;
    double least, most; /* the domain that keeps it well conditioned */
    double low, high;   /* holds the results on that domain */
    bool has_kink;
} Elementary;

static const Elementary elementaries[] = {
    {"sin", "wave phase osc", -32, 32, -1, 1, false},
    {"cos", "wave carrier osc", -32, 32, -1, 1, false},
    {"tanh", "act h hidden squashed", -200, 200, -1, 1, false},
    {"exp", "growth boost factor", -2, 2, 0.13, 7.4, false},
    {"exp", "growth intensity factor", -100, 3, 0, 20.1, false},
    {"sqrt", "root radius spread", 0.25, 16, 0.5, 4, false},
    {"sqrt", "root radius spread", 0.25, 1000, 0.5, 32, false},
    {"log", "logs level score", 0.25, 1000, -1.4, 7, false},
    {"log1p", "compressed damped", 0, 1000, 0, 7, false},
    {"log2", "octaves depth", 0.25, 1000, -2, 10, false},
    {"log10", "decades level", 0.25, 1000, -0.7, 3, false},
    {"expm1", "excess growth", -100, 2, -1, 6.4, false},
    {"exp2", "gain factor", -2, 2, 0.25, 4, false},
    {"arctan", "angle theta slope", -200, 200, -1.6, 1.6, false},
    {"arcsinh", "stretched compressed", -200, 200, -6, 6, false},
    {"sinh", "stretch flow", -2, 2, -3.7, 3.7, false},
    {"cosh", "arch stretch", -2, 2, 1, 3.8, false},
    {"tan", "slope tangent", -1, 1, -1.6, 1.6, false},
    {"arcsin", "angle elevation", -0.9, 0.9, -1.2, 1.2, false},
    {"arccos", "angle theta", -0.9, 0.9, 0.4, 2.7, false},
    {"arctanh", "rapidity z", -0.9, 0.9, -1.5, 1.5, false},
    {"cbrt", "side root", 0.25, 1000, 0.6, 10, false},
    {"reciprocal", "inverse recip", 0.25, 1000, 0, 4, false},
    {"lax.rsqrt", "inv_norm inverse", 0.25, 1000, 0, 2, false},
    {"lax.erf", "cdf smooth", -200, 200, -1, 1, false},
};

/* The results of those with no stated interval lie between -2 and the argument's upper bound plus 1. */
static const Elementary activations[] = {
    {"jax.nn.sigmoid", "gate probs", -200, 200, 0, 1, false},
    {"jax.nn.sigmoid", "gate probs", -200, 200, 0, 1, false},
    {"jax.nn.soft_sign", "act h", -200, 200, -1, 1, true},
    {"jax.nn.hard_tanh", "act h", -200, 200, -1, 1, true},
    {"jax.nn.log_sigmoid", "log_probs", -16, 16, -17, 0, false},
    {"jax.nn.relu6", "act h hidden", -200, 200, 0, 6, true},
    {"jax.nn.relu", "act h hidden", -200, 200, 0, 0, true},
    {"jax.nn.relu", "act h hidden", -200, 200, 0, 0, true},
    {"jax.nn.leaky_relu", "act h hidden", -200, 200, 0, 0, true},
    {"jax.nn.elu", "act h hidden", -60, 60, 0, 0, true},
    {"jax.nn.gelu", "act h hidden", -60, 60, 0, 0, false},
    {"jax.nn.silu", "act h hidden", -60, 60, 0, 0, false},
    {"jax.nn.softplus", "act rate positive", -60, 60, 0, 0, false},
};

static Tensor into_domain(ArrayWriter *writer, Tensor x, const Elementary *function) {
    x = as_floats(writer, x);
    if (x.spread.low >= function->least && x.spread.high <= function->most) return x;
    if (function->least >= 0) return function->least > 0 ? made_positive(writer, x) : absolute(writer, x);
    if (function->most < 1) return infix(writer, float_literal(writer, 0.5), TIMES, confined(writer, x, 1));
    require(writer, function->most <= 3 && CHANCE(writer, 40));
    return confined(writer, x, function->most);
}

static Tensor call_elementary(ArrayWriter *writer, Tensor x, const Elementary *function) {
    x = into_domain(writer, x, function);
    require(writer, x.spread.low >= function->least && x.spread.high <= function->most);
    if (function->has_kink) allow_kink(writer, x);
    Tensor result = call_function(writer, function->name, x, "");
    result.spread = (Spread){function->low, function->high, ROUNDED};
    if (function->low == function->high)
        result.spread = spread_hull((Spread){-2, 0, 0}, (Spread){0, x.spread.high + 1, ROUNDED});
    if (streq(function->name, "jax.nn.relu")) result.spread = (Spread){0, spread_reach(x.spread), x.spread.grain};
    result.nouns = function->nouns;
    return result;
}

static Tensor activated(ArrayWriter *writer, Tensor x) {
    return call_elementary(writer, x, &DRAW_FROM(writer->draft, activations));
}

static Tensor elementary(ArrayWriter *writer, Tensor x) {
    enum { COMMON_COUNT = 9 };
    int count = CHANCE(writer, 50) ? COMMON_COUNT : COUNT_OF(elementaries);
    return call_elementary(writer, x, &elementaries[draw_below(writer->draft, count)]);
}

static Tensor exponential_decay(ArrayWriter *writer, Tensor x) {
    x = as_floats(writer, x);
    Tensor size = CHANCE(writer, 60) ? squared(writer, x) : absolute(writer, x);
    Tensor exponent = negated(writer, size);
    if (CHANCE(writer, 60)) exponent = divided(writer, exponent);
    Tensor result = call_function(writer, "exp", exponent, "");
    result.spread = (Spread){0, 1, ROUNDED};
    result.nouns = "kernel falloff bell affinity decay";
    return result;
}

static Tensor logistic(ArrayWriter *writer, Tensor x) {
    x = confined(writer, x, 16);
    Tensor decay = call_function(writer, "exp", negated(writer, x), "");
    decay.spread = (Spread){0, 1, ROUNDED}; /* too narrow, but the quotient's is set below */
    Tensor result = infix(writer, float_literal(writer, 1), OVER, infix(writer, float_literal(writer, 1), PLUS, decay));
    result.spread.low = 0;
    result.nouns = "probs gate sigmoid";
    return result;
}

static Tensor function_of_two(ArrayWriter *writer, Tensor x) {
    const char *name = any_word(writer, "hypot arctan2 logaddexp");
    x = as_floats(writer, x);
    Tensor other = companion(writer, streq(name, "logaddexp") ? ROLE_REAL : ROLE_POSITIVE, x);
    Tensor result = call_function(writer, name, either(writer, x, other), other.text);
    double reach = spread_reach(x.spread) + spread_reach(other.spread);
    result.spread = (Spread){other.spread.low, reach + 1, ROUNDED};
    if (streq(name, "arctan2")) result.spread = (Spread){-1.6, 1.6, ROUNDED};
    result.nouns = streq(name, "arctan2") ? "angle heading theta" : "joint combined r";
    return result;
}

Step *const maths_steps[] = {
    elementary, elementary,        elementary, elementary,      elementary, elementary, activated,
    activated,  exponential_decay, logistic,   function_of_two, activated,  NULL,
};

static Tensor extreme_of_two(ArrayWriter *writer, Tensor x) {
    require(writer, x.dtype != AKC_B8);
    Tensor zero = holds_floats(x) && CHANCE(writer, 60) ? float_literal(writer, 0) : integer_literal(writer, 0);
    Tensor other = CHANCE(writer, 35) ? zero : partner(writer, x);
    Spread a = x.spread, b = other.spread;
    require(writer, a.low < b.high && b.low < a.high);
    allow_kink(writer, x);
    allow_kink(writer, other);
    bool greatest = CHANCE(writer, 60);
    Tensor result = call_function(writer, greatest ? "maximum" : "minimum", either(writer, x, other), other.text);
    if (greatest) result.spread.low = a.low > b.low ? a.low : b.low;
    if (!greatest) result.spread.high = a.high < b.high ? a.high : b.high;
    result.nouns = greatest ? "upper rectified floored best" : "lower capped nearest";
    return result;
}

static Tensor clipped(ArrayWriter *writer, Tensor x) {
    bool floats = holds_floats(x);
    double high = floats ? ONE_OF(writer, 1, 1, 0.5, 2, 1.5) : ONE_OF(writer, 2, 3, 7, 15);
    double low = x.dtype == AKC_U8 || CHANCE(writer, 40) ? 0 : -high;
    require(writer, x.spread.high > high && x.spread.low < high);
    allow_kink(writer, x);
    Tensor least = floats ? float_literal(writer, low) : integer_literal(writer, (int)low);
    Tensor most = floats ? float_literal(writer, high) : integer_literal(writer, (int)high);
    Tensor result = call_method(writer, "clip", x, SPELL(writer, "%s, %s", least.text, most.text));
    result.spread = spread_hull(least.spread, most.spread);
    result.spread.grain = spread_hull(result.spread, x.spread).grain;
    result.nouns = "clipped bounded clamped limited";
    return result;
}

static Tensor where(ArrayWriter *writer, Tensor x) {
    if (CHANCE(writer, 70)) x = named(writer, x);
    Tensor condition = find_condition(writer, x, CHANCE(writer, 80) ? x.dims : narrower_dims(writer, x.dims));
    bool varies = x.binds == BINDS_AS_NAME && CHANCE(writer, 45);
    Tensor zero = holds_floats(x) ? float_literal(writer, 0) : integer_literal(writer, 0);
    Tensor other = varies ? vary(writer, x, 1) : CHANCE(writer, 35) ? zero : partner(writer, x);
    bool swaps = CHANCE(writer, 30);
    const char *text =
        SPELL(writer, "$.where(%s, %s, %s)", condition.text, swaps ? other.text : x.text, swaps ? x.text : other.text);
    Tensor result = result_like(writer, either(writer, x, other), "where", text);
    result.nouns = "selected filled chosen piecewise cleaned out";
    return result;
}

static Tensor masked(ArrayWriter *writer, Tensor x) {
    if (CHANCE(writer, 60)) x = named(writer, x);
    Tensor condition = find_condition(writer, x, narrower_dims(writer, x.dims));
    if (CHANCE(writer, 70)) return infix(writer, x, TIMES, condition);
    /* With two literals, JAX's result is weakly typed. */
    Tensor high = literal_for(writer, x),
           low = holds_floats(high) ? float_literal(writer, -1) : integer_literal(writer, 1);
    Tensor signs = either(writer, high, low);
    signs.dims = condition.dims;
    signs =
        result_like(writer, signs, "where", SPELL(writer, "$.where(%s, %s, %s)", condition.text, high.text, low.text));
    return infix(writer, x, any_ring_operator(writer), signs);
}

static Tensor magnitude(ArrayWriter *writer, Tensor x) {
    require(writer, x.spread.low < 0);
    return absolute(writer, x);
}

static Tensor rounded(ArrayWriter *writer, Tensor x) {
    require(writer, holds_exact(x) && x.spread.grain > 0 && x.spread.high - x.spread.low >= 2);
    if (CHANCE(writer, 25)) return infix(writer, x, MODULO, float_literal(writer, ONE_OF(writer, 1, 0.5, 2)));
    Tensor whole = call_function(writer, any_word(writer, "floor ceil round trunc sign"), x = named(writer, x), "");
    whole.spread = spread_hull((Spread){x.spread.low - 1, x.spread.high + 1, 0}, (Spread){-1, 1, 0});
    whole.nouns = "whole level quantised steps";
    /* Alone, it would leave no gradient. */
    bool alone = !writer->differentiated && CHANCE(writer, 50);
    return alone ? whole : infix(writer, x, (Infix)BETWEEN(writer, MINUS, TIMES), whole);
}

Step *const choice_steps[] = {
    where, where, where, where, extreme_of_two, extreme_of_two, clipped, masked, masked, magnitude, rounded, NULL,
};

static Tensor as_integers(ArrayWriter *writer, Tensor x) {
    if (holds_integers(x)) return x;
    if (holds_floats(x) && spread_reach(x.spread) < 8) x = infix(writer, x, TIMES, integer_literal(writer, 8));
    Tensor result = converted(writer, x, CHANCE(writer, 40) ? AKC_I32 : usual_integer(writer));
    result.nouns = "bins levels cells codes";
    return result;
}

static Tensor integer_ring(ArrayWriter *writer, Tensor x) {
    return with_partner(writer, as_integers(writer, x));
}

static Tensor integer_division(ArrayWriter *writer, Tensor x) {
    x = as_integers(writer, x);
    Tensor divisor =
        CHANCE(writer, 60) ? literal_for(writer, x) : made_positive(writer, companion(writer, ROLE_INTEGER, x));
    require(writer, spread_reach(x.spread) > divisor.spread.low);
    return infix(writer, x, (Infix)BETWEEN(writer, FLOOR_OVER, MODULO), divisor);
}

static Tensor bitwise(ArrayWriter *writer, Tensor x) {
    x = as_integers(writer, x);
    Tensor other = CHANCE(writer, 40) ? integer_literal(writer, (int)ONE_OF(writer, 1, 3, 7, 15, 5, 12))
                                      : companion(writer, ROLE_INTEGER, x);
    return infix(writer, x, (Infix)BETWEEN(writer, BIT_AND, BIT_XOR), other);
}

static Tensor shifted(ArrayWriter *writer, Tensor x) {
    x = as_integers(writer, x);
    bool mixes = CHANCE(writer, 50);
    if (mixes) x = named(writer, x);
    Tensor count = integer_literal(writer, BETWEEN(writer, 1, 3));
    Tensor moved = infix(writer, x, (Infix)BETWEEN(writer, SHIFT_UP, SHIFT_DOWN), count);
    return mixes ? infix(writer, x, (Infix)BETWEEN(writer, BIT_OR, BIT_XOR), moved) : moved;
}

static Tensor with_other_width(ArrayWriter *writer, Tensor x) {
    akc_dtype dtype = (akc_dtype)ONE_OF(writer, AKC_I16, AKC_I32, AKC_U8, AKC_I8, usual_integer(writer));
    require(writer, dtype != x.dtype && !holds_floats(x));
    return converted(writer, x, dtype);
}

static Tensor tested(ArrayWriter *writer, Tensor x) {
    x = named(writer, x);
    Tensor condition = find_condition(writer, x, x.dims);
    return infix(writer, x, any_ring_operator(writer), condition);
}

Step *const integer_steps[] = {
    integer_ring, integer_ring, integer_ring, integer_division, integer_division, bitwise,        bitwise,
    shifted,      tested,       clipped,      magnitude,        with_other_width, extreme_of_two, NULL,
};
