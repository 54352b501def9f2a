/* Expressions with what is known of them: promotion in each dialect, interval arithmetic, calls and operators.
 *
 * Intervals use the four operations alone, so that no maths library can change a sample. */
#include "cli/generator/array_writer.h"

enum { MOST_ELEMENTS = 2400, LARGEST_FLOAT = 1000, LARGEST_INTEGER = 1 << 30 };

static const struct {
    const char *name;
    double low, high;
} dtypes[] = {
    [AKC_B8] = {"bool", 0, 1},
    [AKC_I8] = {"$.int8", -127, 127},
    [AKC_U8] = {"$.uint8", 0, 255},
    [AKC_I16] = {"$.int16", -32767, 32767},
    [AKC_I32] = {"$.int32", -LARGEST_INTEGER, LARGEST_INTEGER},
    [AKC_I64] = {"$.int64", -1e15, 1e15},
    [AKC_F32] = {"$.float32", -LARGEST_FLOAT, LARGEST_FLOAT},
    [AKC_F64] = {"$.float64", -LARGEST_FLOAT, LARGEST_FLOAT},
};

static double lesser(double a, double b) {
    return a < b ? a : b;
}

static double greater(double a, double b) {
    return a > b ? a : b;
}

bool holds_floats(Tensor x) {
    return x.dtype >= AKC_F32;
}

bool holds_integers(Tensor x) {
    return x.dtype != AKC_B8 && !holds_floats(x);
}

bool holds_exact(Tensor x) {
    return x.spread.grain < ROUNDED;
}

double spread_reach(Spread spread) {
    return greater(-spread.low, spread.high);
}

Spread spread_hull(Spread a, Spread b) {
    return (Spread){lesser(a.low, b.low), greater(a.high, b.high), a.grain > b.grain ? a.grain : b.grain};
}

Spread spread_sum(Spread a, Spread b) {
    return (Spread){a.low + b.low, a.high + b.high, spread_hull(a, b).grain};
}

Spread spread_product(Spread a, Spread b) {
    double p = a.low * b.low, q = a.low * b.high, r = a.high * b.low, s = a.high * b.high;
    return (Spread){lesser(lesser(p, q), lesser(r, s)), greater(greater(p, q), greater(r, s)), a.grain + b.grain};
}

Spread spread_total(Spread spread, int count) {
    return spread_product(spread, (Spread){count, count, 0});
}

bool spread_within(Spread inner, Spread outer) {
    return inner.low >= outer.low && inner.high <= outer.high && (inner.grain <= outer.grain || outer.grain >= ROUNDED);
}

akc_dtype usual_integer(const ArrayWriter *writer) {
    return writer->jax ? AKC_I32 : AKC_I64;
}

akc_dtype usual_float(const ArrayWriter *writer) {
    return writer->jax ? AKC_F32 : AKC_F64;
}

const char *dtype_text(akc_dtype dtype) {
    return dtypes[dtype].name;
}

static bool fits_dtype(Spread spread, akc_dtype dtype) {
    return spread.low >= dtypes[dtype].low && spread.high <= dtypes[dtype].high;
}

Tensor checked(ArrayWriter *writer, Tensor x) {
    require(writer, fits_dtype(x.spread, x.dtype) && dims_size(x.dims) <= MOST_ELEMENTS);
    int digits = x.dtype == AKC_F32 ? 24 : 53;
    bool rounds = x.spread.grain >= digits || spread_reach(x.spread) > (double)(1LL << (digits - x.spread.grain));
    if (holds_floats(x) && rounds) x.spread.grain = ROUNDED;
    return x;
}

void allow_kink(ArrayWriter *writer, Tensor x) {
    require(writer, !writer->differentiated || holds_exact(x) || x.literal);
}

static Tensor literal(const char *text, akc_dtype dtype, double number, int grain) {
    return (Tensor){.text = text,
                    .nouns = "c k",
                    .binds = number < 0 ? BINDS_AS_SIGN : BINDS_AS_CALL,
                    .dtype = dtype,
                    .weak = true,
                    .literal = true,
                    .spread = {number, number, grain}};
}

Tensor float_literal(ArrayWriter *writer, double number) {
    int grain = 0;
    while (grain < 10 && number * (1 << grain) != (double)(int64_t)(number * (1 << grain))) grain++;
    if (grain == 10) grain = ROUNDED;
    return literal(SPELL(writer, grain ? "%g" : "%.1f", number), usual_float(writer), number, grain);
}

Tensor integer_literal(ArrayWriter *writer, int number) {
    return literal(SPELL(writer, "%d", number), usual_integer(writer), number, 0);
}

Tensor literal_for(ArrayWriter *writer, Tensor x) {
    if (!holds_floats(x) || CHANCE(writer, 20)) return integer_literal(writer, (int)ONE_OF(writer, 2, 2, 3, 4, 5));
    return float_literal(writer, ONE_OF(writer, 0.5, 0.5, 0.25, 0.75, 1.5, 2, 2.5, 3, 0.125, 0.1, 0.3, 0.9));
}

const char *bound_text(ArrayWriter *writer, Tensor x, Binds binds) {
    return x.binds >= binds ? x.text : SPELL(writer, "(%s)", x.text);
}

Tensor result_like(ArrayWriter *writer, Tensor x, const char *op, const char *text) {
    note_op(writer->draft, op);
    x.text = text;
    x.binds = BINDS_AS_CALL;
    x.weak &= writer->jax;
    x.literal = x.dense = false;
    x.storage = 0;
    return x;
}

Tensor call_function(ArrayWriter *writer, const char *name, Tensor x, const char *rest) {
    const char *dot = strrchr(name, '.');
    bool has_module = dot && (strncmp(name, "jax.", 4) == 0 || strncmp(name, "lax.", 4) == 0);
    require(writer, writer->jax || !has_module);
    const char *text = SPELL(writer, "%s%s(%s%s%s)", has_module ? "" : "$.", name, x.text, *rest ? ", " : "", rest);
    return result_like(writer, x, dot ? dot + 1 : name, text);
}

Tensor call_method(ArrayWriter *writer, const char *name, Tensor x, const char *rest) {
    if (x.binds < BINDS_AS_CALL || x.weak || CHANCE(writer, 45)) return call_function(writer, name, x, rest);
    return result_like(writer, x, name, SPELL(writer, "%s.%s(%s)", x.text, name, rest));
}

Tensor subscripted(ArrayWriter *writer, Tensor x, const char *subscript, Dims dims) {
    if (streq(subscript, ":")) return x;
    const char *op = strstr(subscript, "None") ? "expand_dims" : dims.rank == x.dims.rank ? "slice" : "index";
    const char *text = SPELL(writer, "%s[%s]", bound_text(writer, x, BINDS_AS_CALL), subscript);
    Tensor view = result_like(writer, x, op, text);
    view.storage = x.storage;
    view.dims = dims;
    return view;
}

static int kind_order(Tensor x) {
    return holds_floats(x) ? 2 : holds_integers(x);
}

static akc_dtype promoted_dtype(const ArrayWriter *writer, Tensor a, Tensor b) {
    if (kind_order(a) < kind_order(b)) return promoted_dtype(writer, b, a);
    if (b.dtype == AKC_B8 || a.dtype == b.dtype) return a.dtype;
    if (a.weak != b.weak) return a.weak && kind_order(a) == kind_order(b) ? b.dtype : a.dtype;
    if (holds_floats(a)) return b.dtype == AKC_F64 || dtypes[b.dtype].high > 32767 ? usual_float(writer) : a.dtype;
    akc_dtype wider = dtypes[a.dtype].high > dtypes[b.dtype].high ? a.dtype : b.dtype;
    return wider == AKC_U8 ? AKC_I16 : wider;
}

Tensor either(ArrayWriter *writer, Tensor a, Tensor b) {
    Tensor result = a.literal ? b : a;
    result.dtype = promoted_dtype(writer, a, b);
    result.weak = (a.weak && kind_order(a) > kind_order(b)) || (b.weak && kind_order(b) > kind_order(a));
    result.weak |= a.weak && b.weak;
    result.dims = broadcast_dims(writer, a.dims, b.dims);
    result.spread = spread_hull(a.spread, b.spread);
    return checked(writer, result);
}

static const struct {
    const char *symbol, *op, *nouns;
    Binds binds;
} infixes[] = {
    [PLUS] = {"+", "add", "shifted combined blend merged z y h acc", BINDS_AS_SUM},
    [MINUS] = {"-", "subtract", "diff delta residual gap error change d", BINDS_AS_SUM},
    [TIMES] = {"*", "multiply", "scaled weighted product gated term z", BINDS_AS_PRODUCT},
    [OVER] = {"/", "divide", "ratio relative fraction rescaled quotient", BINDS_AS_PRODUCT},
    [FLOOR_OVER] = {"//", "floor_divide", "bucket group coarse block", BINDS_AS_PRODUCT},
    [MODULO] = {"%", "remainder", "wrapped remainder phase slot", BINDS_AS_PRODUCT},
    [BIT_AND] = {"&", "bitwise_and", "common kept masked", BINDS_AS_AND},
    [BIT_OR] = {"|", "bitwise_or", "union marked joined", BINDS_AS_OR},
    [BIT_XOR] = {"^", "bitwise_xor", "toggled changed mixed", BINDS_AS_XOR},
    [SHIFT_UP] = {"<<", "left_shift", "packed raised", BINDS_AS_SHIFT},
    [SHIFT_DOWN] = {">>", "right_shift", "upper halved", BINDS_AS_SHIFT},
};

const char *infix_symbol(Infix infix) {
    return infixes[infix].symbol;
}

static double power_of_two_above(double number) {
    double power = 1;
    while (power <= number && power < 1e18) power *= 2;
    return power;
}

static Spread reciprocal_spread(ArrayWriter *writer, Tensor x) {
    if (!require(writer, x.spread.low >= 0.1)) return x.spread;
    bool halves = x.literal && (x.spread.low == 2 || x.spread.low == 4 || x.spread.low == 8);
    return (Spread){1 / x.spread.high, 1 / x.spread.low, halves ? 3 : ROUNDED};
}

static Spread bits_spread(Spread a, Infix infix, Spread b) {
    if (infix == BIT_AND && b.low >= 0) return (Spread){0, b.high, 0};
    Spread both = spread_hull(a, b);
    double power = power_of_two_above(spread_reach(both));
    return (Spread){both.low < 0 ? -power : 0, power - 1, 0};
}

static Spread infix_spread(ArrayWriter *writer, Tensor left, Infix infix, Tensor right) {
    Spread a = left.spread, b = right.spread;
    if (infix >= FLOOR_OVER) require(writer, holds_exact(left) && holds_exact(right));
    if (infix >= BIT_AND) require(writer, !holds_floats(left) && !holds_floats(right));
    if (infix >= SHIFT_UP && !require(writer, b.low >= 0 && b.high <= 6)) return a;
    Spread quotient = infix == OVER || infix == FLOOR_OVER ? spread_product(a, reciprocal_spread(writer, right)) : a;
    switch (infix) {
    case PLUS: return spread_sum(a, b);
    case MINUS: return spread_sum(a, (Spread){-b.high, -b.low, b.grain});
    case TIMES: return spread_product(a, b);
    case OVER: return quotient;
    case FLOOR_OVER: return (Spread){a.low < 0 ? quotient.low - 1 : 0, greater(quotient.high, 0), 0};
    case MODULO:
        require(writer, b.low > 0);
        return (Spread){0, b.high - (spread_hull(a, b).grain == 0), spread_hull(a, b).grain};
    case SHIFT_UP: return spread_product(a, (Spread){1, 1 << (int)b.high, 0});
    case SHIFT_DOWN: return spread_hull(a, (Spread){0});
    default: return bits_spread(a, infix, b);
    }
}

Tensor infix(ArrayWriter *writer, Tensor a, Infix infix, Tensor b) {
    Binds binds = infixes[infix].binds;
    bool on_booleans = a.dtype == AKC_B8 && b.dtype == AKC_B8;
    require(writer, !(a.literal && b.literal) && (!on_booleans || (infix >= BIT_AND && infix <= BIT_XOR)));
    require(writer, !streq(a.text, b.text) && (b.text[0] != '-' || b.binds < binds));
    const char *left = bound_text(writer, a, binds), *right = bound_text(writer, b, binds + 1);
    const char *text = SPELL(writer, "%s %s %s", left, infixes[infix].symbol, right);
    Tensor result = result_like(writer, either(writer, a, b), infixes[infix].op, text);
    if (infix == OVER && !holds_floats(result)) result.dtype = usual_float(writer);
    result.binds = binds;
    result.nouns = infixes[infix].nouns;
    result.spread = infix_spread(writer, a, infix, b);
    return checked(writer, result);
}

Tensor squared(ArrayWriter *writer, Tensor x) {
    require(writer, x.dtype != AKC_B8);
    Tensor result;
    if (CHANCE(writer, 20)) {
        result = call_function(writer, "square", x, "");
    } else {
        result = result_like(writer, x, "power", SPELL(writer, "%s ** 2", bound_text(writer, x, BINDS_AS_CALL)));
        result.binds = BINDS_AS_POWER;
    }
    result.spread = spread_product(x.spread, x.spread);
    result.spread.low = greater(result.spread.low, 0);
    result.nouns = "squares sq energy power";
    return checked(writer, result);
}

Tensor absolute(ArrayWriter *writer, Tensor x) {
    if (x.spread.low >= 0) return x;
    allow_kink(writer, x);
    Tensor result = call_function(writer, "abs", x, "");
    result.spread = (Spread){0, spread_reach(x.spread), x.spread.grain};
    result.nouns = "magnitude size distance amplitude";
    return result;
}

Tensor converted(ArrayWriter *writer, Tensor x, akc_dtype dtype) {
    if (x.dtype == dtype && !x.weak) return x;
    const char *text = SPELL(writer, "%s.astype(%s)", bound_text(writer, x, BINDS_AS_CALL), dtype_text(dtype));
    require(writer, !x.literal && (writer->jax || !x.weak));
    Tensor result = result_like(writer, x, "astype", text);
    result.dtype = dtype;
    result.weak = false;
    if (holds_floats(x) && !holds_floats(result)) {
        require(writer, holds_exact(x));
        result.spread = (Spread){lesser(x.spread.low, 0), greater(x.spread.high, 0), 0};
    }
    return checked(writer, result);
}

Tensor as_floats(ArrayWriter *writer, Tensor x) {
    return holds_floats(x) ? x : converted(writer, x, writer->real);
}

Tensor confined(ArrayWriter *writer, Tensor x, double limit) {
    x = as_floats(writer, x);
    double reach = spread_reach(x.spread);
    if (reach <= limit) return x;
    if (reach < 8 * limit && CHANCE(writer, 40))
        return infix(writer, x, OVER, float_literal(writer, power_of_two_above(reach / limit)));
    Tensor result;
    if ((!writer->differentiated || holds_exact(x)) && x.spread.low < limit && x.spread.high > -limit &&
        CHANCE(writer, 35)) {
        const char *bound = float_literal(writer, limit).text;
        result = call_function(writer, "clip", x, SPELL(writer, "-%s, %s", bound, bound));
        result.spread = (Spread){greater(x.spread.low, -limit), lesser(x.spread.high, limit), x.spread.grain};
    } else {
        const char *name = reach <= 32 && CHANCE(writer, 40) ? any_word(writer, "sin cos") : "tanh";
        result = call_function(writer, name, x, "");
        result.spread = (Spread){-1, 1, ROUNDED};
    }
    result.nouns = "bounded squashed limited act h";
    return result;
}

Tensor made_positive(ArrayWriter *writer, Tensor x) {
    if (x.spread.low >= 0.25) return x;
    if (x.spread.low < 0)
        x = spread_reach(x.spread) <= 8 && CHANCE(writer, 50) ? squared(writer, x) : absolute(writer, x);
    Tensor margin = holds_floats(x) ? float_literal(writer, ONE_OF(writer, 1, 1, 0.5, 2)) : integer_literal(writer, 1);
    return CHANCE(writer, 50) ? infix(writer, x, PLUS, margin) : infix(writer, margin, PLUS, x);
}
