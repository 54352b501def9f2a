/* Operators on phrases: how each is spelt, what it needs of its operands, and the bounds of its result.
 *
 * Bounds use only correctly rounded arithmetic, so that every machine makes the same choices. */
#include <math.h>

#include "cli/generator/kernel.h"

enum { REAL_FACTOR_LIMIT = 16, INTEGER_FACTOR_LIMIT = 1 << 12, EXACT_LIMIT = 1 << 24 };

double phrase_magnitude(Phrase phrase) {
    return fmax(fabs(phrase.low), fabs(phrase.high));
}

Phrase phrase_atom(const char *text, Sort sort, double low, double high) {
    int places = sort == SORT_INTEGER ? 0 : ROUNDED;
    return (Phrase){.text = text, .sort = sort, .binding = BINDS_ATOM, .low = low, .high = high, .places = places};
}

static Phrase bounded(Sort sort, double low, double high, int places) {
    Phrase result = phrase_atom(NULL, sort, low, high);
    if (sort == SORT_REAL && places < ROUNDED && ldexp(phrase_magnitude(result), places) <= EXACT_LIMIT)
        result.places = places;
    return result;
}

static int most_places(Phrase a, Phrase b) {
    return a.places > b.places ? a.places : b.places;
}

Phrase phrase_union(Phrase a, Phrase b) {
    Phrase result = bounded(a.sort, fmin(a.low, b.low), fmax(a.high, b.high), most_places(a, b));
    result.text = a.text;
    return result;
}

Phrase phrase_repeated(Phrase term, double count) {
    return bounded(term.sort, fmin(term.low, 0) * count, fmax(term.high, 0) * count, term.places);
}

const char *phrase_operand(Script *script, Phrase phrase, Binding loosest) {
    return phrase.binding < loosest ? FORMAT(script, "(%s)", phrase.text) : phrase.text;
}

Phrase phrase_literal(Script *script, Sort sort, double value) {
    int places = 0;
    while (places <= INPUT_PLACES && ldexp(value, places) != floor(ldexp(value, places))) places++;
    Phrase result = bounded(sort, value, value, places <= INPUT_PLACES ? places : ROUNDED);
    result.literal = true;
    result.text = FORMAT(script, sort == SORT_REAL && places == 0 ? "%.1f" : "%.10g", value + 0.0);
    if (sort == SORT_REAL && is_warp(script) && script->real == AKC_F64)
        result.text = FORMAT(script, "wp.float64(%s)", result.text);
    else if (value < 0)
        result.binding = BINDS_UNARY;
    return result;
}

static Phrase called(Script *script, Phrase result, const char *function, const char *arguments) {
    result.text = FORMAT(script, "%s(%s)", function, arguments);
    result.binding = BINDS_ATOM;
    result.literal = false;
    return result;
}

Phrase phrase_widen(Script *script, Phrase phrase) {
    if (!phrase.special) return phrase;
    note_op(script->draft, "cast");
    phrase.special = 0;
    return called(script, phrase, is_warp(script) ? "int" : "np.int64", phrase.text);
}

static const char *library_name(Script *script, const char *function, bool built_in) {
    return FORMAT(script, "%s%s", is_warp(script) ? "wp." : built_in ? "" : "math.", function);
}

static double power_of_two_above(double value) {
    double power = 1;
    while (power <= value) power *= 2;
    return power;
}

static Phrase clamp(Script *script, Phrase phrase, double low, double high) {
    if (phrase.low < low && phrase.high > high && is_warp(script)) {
        note_op(script->draft, "clamp");
        Phrase from = phrase_literal(script, phrase.sort, low), to = phrase_literal(script, phrase.sort, high);
        const char *arguments = FORMAT(script, "%s, %s, %s", phrase_widen(script, phrase).text, from.text, to.text);
        int places = most_places(phrase, phrase_union(from, to));
        return called(script, bounded(phrase.sort, low, high, places), "wp.clamp", arguments);
    }
    if (phrase.low < low) phrase = phrase_join_number(script, phrase, "max", low);
    return phrase.high > high ? phrase_join_number(script, phrase, "min", high) : phrase;
}

static Phrase confine_integer(Script *script, Phrase phrase, double low, double high) {
    if (low > 0) return phrase_join_number(script, phrase_confine(script, phrase, 0, high - low), "+", low);
    double modulus = power_of_two_above(high + 1) / 2;
    if (phrase_magnitude(phrase) <= high && CHANCE(script, high > 1000 ? 100 : 70))
        return phrase_apply(script, "abs", phrase);
    if (CHANCE(script, 25)) return clamp(script, phrase, low < 0 ? fmax(low, -modulus) : 0, fmin(high, modulus));
    if (CHANCE(script, 50)) return phrase_join_number(script, phrase, "&", modulus - 1);
    if (modulus > 100) modulus = modulus > 1000 ? 1000 : 100;
    if (is_warp(script) && low > -modulus) phrase = phrase_apply(script, "abs", phrase);
    return phrase_join_number(script, phrase, "%", modulus);
}

static Phrase confine_real(Script *script, Phrase phrase, double low, double high) {
    if (low >= 0 && phrase.low < 0)
        phrase =
            CHANCE(script, 75) ? phrase_apply(script, "abs", phrase) : phrase_join_number(script, phrase, "max", 0);
    if (low > 0 && phrase.low < low) phrase = phrase_join_number(script, phrase, "+", 1);
    if (phrase.low >= low && phrase.high <= high) return phrase;
    if (low > 0 || CHANCE(script, 20)) return clamp(script, phrase, low, high);
    if (script->recipe->features & WITH_MATH && high >= 1 && CHANCE(script, 25) && (low <= -1 || phrase.low >= 0))
        return phrase_apply(script, "tanh", phrase);
    double excess = fmax(phrase.high / high, low < 0 ? phrase.low / low : 0);
    return phrase_join_number(script, phrase, "/", power_of_two_above(excess));
}

Phrase phrase_confine(Script *script, Phrase phrase, double low, double high) {
    if (phrase.low >= low && phrase.high <= high) return phrase;
    Phrase result = (phrase.sort == SORT_INTEGER ? confine_integer : confine_real)(script, phrase, low, high);
    result.names = phrase.names;
    return result;
}

/* Each of these mends the operands if it must, and gives the result's bounds. */
typedef Phrase Rule(Script *script, Phrase *a, Phrase *b);

static Phrase rule_add(Script *script, Phrase *a, Phrase *b) {
    if (a->sort == SORT_INTEGER && phrase_magnitude(*a) + phrase_magnitude(*b) > 16.0 * INTEGER_LIMIT) {
        *a = phrase_confine(script, *a, -INTEGER_LIMIT, INTEGER_LIMIT);
        *b = phrase_confine(script, *b, -INTEGER_LIMIT, INTEGER_LIMIT);
    }
    return bounded(a->sort, a->low + b->low, a->high + b->high, most_places(*a, *b));
}

static Phrase rule_subtract(Script *script, Phrase *a, Phrase *b) {
    rule_add(script, a, b);
    return bounded(a->sort, a->low - b->high, a->high - b->low, most_places(*a, *b));
}

static Phrase product_bounds(Phrase a, double low, double high, int places) {
    double corners[] = {a.low * low, a.low * high, a.high * low, a.high * high};
    return bounded(a.sort, fmin(fmin(corners[0], corners[1]), fmin(corners[2], corners[3])),
                   fmax(fmax(corners[0], corners[1]), fmax(corners[2], corners[3])), places);
}

static Phrase rule_multiply(Script *script, Phrase *a, Phrase *b) {
    double limit = a->sort == SORT_INTEGER ? INTEGER_FACTOR_LIMIT : REAL_FACTOR_LIMIT;
    Phrase *factors[] = {a, b};
    for (int i = 0; i < 2; i++)
        if (phrase_magnitude(*a) * phrase_magnitude(*b) > limit * limit && !factors[1 - i]->literal)
            *factors[i] = phrase_confine(script, *factors[i], -limit, limit);
    if (a->sort == SORT_INTEGER && phrase_magnitude(*a) * phrase_magnitude(*b) > INTEGER_LIMIT)
        *(a->literal ? b : a) = phrase_confine(script, a->literal ? *b : *a, -limit, limit);
    Phrase result = product_bounds(*a, b->low, b->high, a->places + b->places);
    if (streq(a->text, b->text)) result.low = fmax(result.low, 0);
    return result;
}

static Phrase rule_floor_divide(Script *script, Phrase *a, Phrase *b) {
    if (b->low <= 0 && b->high >= 0) {
        bool odd = CHANCE(script, 40);
        *b = odd ? phrase_join_number(script, *b, "|", 1) : phrase_confine(script, *b, 1, INTEGER_LIMIT);
    }
    if (b->low <= 0) return bounded(a->sort, -phrase_magnitude(*a), phrase_magnitude(*a), 0);
    Phrase result = product_bounds(*a, 1 / b->high, 1 / b->low, 0);
    return bounded(a->sort, result.low > 0 ? 0 : floor(result.low) - (result.low < 0), ceil(result.high), 0);
}

static Phrase rule_divide(Script *script, Phrase *a, Phrase *b) {
    if (a->sort == SORT_INTEGER) return rule_floor_divide(script, a, b);
    if (b->low < 0.25) *b = phrase_confine(script, *b, 0.25, INFINITY);
    int exponent;
    bool shifts = b->literal && frexp(b->low, &exponent) == 0.5;
    return product_bounds(*a, 1 / b->high, 1 / b->low, shifts ? a->places + (exponent > 0 ? exponent : 0) : ROUNDED);
}

static Phrase rule_remainder(Script *script, Phrase *a, Phrase *b) {
    rule_floor_divide(script, a, b);
    double most = phrase_magnitude(*b) - (a->sort == SORT_INTEGER);
    bool negative = is_warp(script) ? a->low < 0 : b->low < 0;
    return bounded(a->sort, negative ? -most : 0, most, most_places(*a, *b));
}

static Phrase rule_bits(Script *script, Phrase *a, Phrase *b) {
    (void)script;
    double power = power_of_two_above(fmax(phrase_magnitude(*a), phrase_magnitude(*b)));
    return bounded(SORT_INTEGER, a->low < 0 || b->low < 0 ? -power : 0, power - 1, 0);
}

static Phrase rule_bit_and(Script *script, Phrase *a, Phrase *b) {
    if (a->low < 0 && b->low < 0) return rule_bits(script, a, b);
    return bounded(SORT_INTEGER, 0, fmin(a->low < 0 ? INFINITY : a->high, b->low < 0 ? INFINITY : b->high), 0);
}

static Phrase rule_shift_left(Script *script, Phrase *a, Phrase *b) {
    *b = phrase_confine(script, *b, 0, 8);
    *a = phrase_confine(script, *a, -(INTEGER_LIMIT >> 8), INTEGER_LIMIT >> 8);
    return product_bounds(*a, ldexp(1, (int)b->low), ldexp(1, (int)b->high), 0);
}

static Phrase rule_shift_right(Script *script, Phrase *a, Phrase *b) {
    *b = phrase_confine(script, *b, 0, 7);
    Phrase result = product_bounds(*a, ldexp(1, -(int)b->high), ldexp(1, -(int)b->low), 0);
    return bounded(SORT_INTEGER, floor(result.low), floor(result.high), 0);
}

static Phrase rule_power(Script *script, Phrase *a, Phrase *b) {
    bool square = b->low == 2;
    *a = phrase_confine(script, *a, square ? -REAL_FACTOR_LIMIT : 0.5, square ? REAL_FACTOR_LIMIT : 8);
    if (square && !is_warp(script)) *b = phrase_literal(script, SORT_INTEGER, 2);
    double most = fmax(phrase_magnitude(*a), 1);
    return bounded(SORT_REAL, 0, most * most, ROUNDED);
}

static Phrase rule_min(Script *script, Phrase *a, Phrase *b) {
    *a = phrase_widen(script, *a);
    *b = phrase_widen(script, *b);
    return bounded(a->sort, fmin(a->low, b->low), fmin(a->high, b->high), most_places(*a, *b));
}

static Phrase rule_max(Script *script, Phrase *a, Phrase *b) {
    rule_min(script, a, b);
    return bounded(a->sort, fmax(a->low, b->low), fmax(a->high, b->high), most_places(*a, *b));
}

/* A positive second operand keeps it off the cut. */
static Phrase rule_atan2(Script *script, Phrase *a, Phrase *b) {
    *b = phrase_confine(script, *b, 0.5, INFINITY);
    return bounded(SORT_REAL, a->low < 0 ? -1.6 : 0, 1.6, ROUNDED);
}

static Phrase rule_hypot(Script *script, Phrase *a, Phrase *b) {
    (void)script;
    return bounded(SORT_REAL, 0, phrase_magnitude(*a) + phrase_magnitude(*b), ROUNDED);
}

static Phrase rule_truth(Script *script, Phrase *a, Phrase *b) {
    (void)script, (void)a, (void)b;
    return phrase_atom(NULL, SORT_TRUTH, 0, 1);
}

typedef struct {
    const char *symbol, *op;
    Binding binding; /* BINDS_ATOM for a function */
    Rule *rule;
} Joiner;

static const Joiner joiners[] = {
    {"+", "add", BINDS_SUM, rule_add},
    {"-", "subtract", BINDS_SUM, rule_subtract},
    {"*", "multiply", BINDS_PRODUCT, rule_multiply},
    {"/", "divide", BINDS_PRODUCT, rule_divide},
    {"//", "floor_divide", BINDS_PRODUCT, rule_floor_divide},
    {"%", "remainder", BINDS_PRODUCT, rule_remainder},
    {"**", "power", BINDS_POWER, rule_power},
    {"&", "bitwise_and", BINDS_BITS, rule_bit_and},
    {"|", "bitwise_or", BINDS_BITS, rule_bits},
    {"^", "bitwise_xor", BINDS_BITS, rule_bits},
    {"<<", "left_shift", BINDS_BITS, rule_shift_left},
    {">>", "right_shift", BINDS_BITS, rule_shift_right},
    {"<", "compare", BINDS_COMPARISON, rule_truth},
    {"<=", "compare", BINDS_COMPARISON, rule_truth},
    {">", "compare", BINDS_COMPARISON, rule_truth},
    {">=", "compare", BINDS_COMPARISON, rule_truth},
    {"==", "compare", BINDS_COMPARISON, rule_truth},
    {"!=", "compare", BINDS_COMPARISON, rule_truth},
    {"and", "logical_and", BINDS_AND, rule_truth},
    {"or", "logical_or", BINDS_OR, rule_truth},
    {"min", "minimum", BINDS_ATOM, rule_min},
    {"max", "maximum", BINDS_ATOM, rule_max},
    {"atan2", "atan2", BINDS_ATOM, rule_atan2},
    {"hypot", "hypot", BINDS_ATOM, rule_hypot},
};

static const Joiner *find_joiner(const char *symbol) {
    for (int i = 0; i < COUNT_OF(joiners); i++)
        if (streq(joiners[i].symbol, symbol)) return &joiners[i];
    return NULL;
}

bool phrase_joins(const char *symbol) {
    return find_joiner(symbol) != NULL;
}

/* A special type is kept if the other operand is a literal or the same, and all three values fit it. */
static akc_dtype reconcile_integers(Script *script, Phrase *a, Phrase *b, Phrase result) {
    akc_dtype dtype = a->special ? a->special : b->special;
    if (!dtype) return 0;
    double low, high;
    dtype_bounds(dtype, &low, &high);
    Phrase all = phrase_union(phrase_union(*a, *b), result);
    if ((a->literal || a->special == dtype) && (b->literal || b->special == dtype) && all.low >= low &&
        all.high <= high) {
        Phrase *literal = a->literal ? a : b;
        if (is_warp(script) && literal->literal)
            *literal = called(script, *literal, spell_dtype(script, dtype), literal->text);
        return result.sort == SORT_INTEGER ? dtype : 0;
    }
    *a = phrase_widen(script, *a);
    *b = phrase_widen(script, *b);
    return 0;
}

Phrase phrase_join(Script *script, Phrase a, const char *symbol, Phrase b) {
    const Joiner *joiner = find_joiner(symbol);
    if (a.sort == SORT_INTEGER && b.sort == SORT_REAL) a = phrase_apply(script, "float", a);
    if (a.sort == SORT_REAL && b.sort == SORT_INTEGER) b = phrase_apply(script, "float", b);
    Phrase result = joiner->rule(script, &a, &b);
    result.special = reconcile_integers(script, &a, &b, result);
    note_op(script->draft, joiner->op);
    Binding binding = joiner->binding;
    if (binding == BINDS_ATOM) {
        const char *function = library_name(script, symbol, joiner->rule == rule_min || joiner->rule == rule_max);
        return called(script, result, function, FORMAT(script, "%s, %s", a.text, b.text));
    }
    if (a.unconverted && binding != BINDS_POWER)
        a.text = a.unconverted;
    else if (b.unconverted)
        b.text = b.unconverted;
    /* People put brackets around the operands of a bit operator, whatever Python's precedence. */
    Binding left = binding == BINDS_BITS ? BINDS_UNARY : binding == BINDS_POWER ? BINDS_ATOM : binding;
    if (binding == BINDS_COMPARISON) left = BINDS_SUM;
    Binding right = left == binding && binding > BINDS_AND ? binding + 1 : left;
    result.text = FORMAT(script, "%s %s %s", phrase_operand(script, a, left), symbol, phrase_operand(script, b, right));
    result.binding = binding;
    return result;
}

Phrase phrase_join_number(Script *script, Phrase a, const char *symbol, double number) {
    return phrase_join(script, a, symbol, phrase_literal(script, a.sort, number));
}

static Phrase apply_elementary(Script *script, const char *name, Phrase a) {
    static const struct {
        const char *name;
        double from, to, low, high;
        bool keeps_sign;
    } functions[] = {
        {"sin", -32, 32, -1, 1, false},         {"cos", -32, 32, -1, 1, false},
        {"tan", -1, 1, -1.6, 1.6, true},        {"asin", -0.75, 0.75, -0.9, 0.9, true},
        {"acos", -0.75, 0.75, 0.7, 2.5, false}, {"atan", -INFINITY, INFINITY, -1.6, 1.6, true},
        {"sinh", -2, 2, -3.7, 3.7, true},       {"cosh", -2, 2, 0.99, 3.8, false},
        {"erf", -64, 64, -1, 1, true},          {"tanh", -INFINITY, INFINITY, -1, 1, true},
        {"exp", -64, 2, 0, 7.4, false},         {"expm1", -64, 2, -1, 6.4, true},
        {"log", 0.25, 1024, -1.4, 7, false},    {"log2", 0.25, 1024, -2, 10, false},
        {"log10", 0.25, 1024, -0.7, 4, false},  {"log1p", 0, 1024, 0, 7, false},
        {"sqrt", 0, INFINITY, 0, 0, false},
    };
    int i = 0;
    while (!streq(functions[i].name, name)) i++;
    /* Near 0 a square root magnifies rounding errors. */
    bool root = streq(name, "sqrt");
    a = phrase_confine(script, a, root && a.places == ROUNDED ? 0.01 : functions[i].from, functions[i].to);
    Phrase result = bounded(SORT_REAL, functions[i].low, functions[i].high, ROUNDED);
    if (functions[i].keeps_sign && a.low >= 0) result.low = 0;
    if (root) result = bounded(SORT_REAL, sqrt(a.low), sqrt(a.high), ROUNDED);
    if (streq(name, "exp") && a.high <= 0) result.high = 1;
    note_op(script->draft, functions[i].name);
    return called(script, result, library_name(script, name, false), a.text);
}

static Phrase prefixed(Script *script, Phrase result, const char *prefix, Phrase a, Binding binding) {
    result.text = FORMAT(script, "%s%s", prefix, phrase_operand(script, a, binding + 1));
    result.binding = binding;
    return result;
}

static Phrase convert_to_real(Script *script, Phrase a) {
    if (a.literal) return phrase_literal(script, SORT_REAL, a.low);
    a = phrase_confine(script, a, -256, 256);
    note_op(script->draft, "cast");
    const char *type = is_warp(script) ? spell_sort(script, SORT_REAL) : "float";
    Phrase result = called(script, bounded(SORT_REAL, a.low, a.high, 0), type, a.text);
    if (!is_warp(script)) result.unconverted = phrase_operand(script, a, BINDS_ATOM);
    return result;
}

Phrase phrase_apply(Script *script, const char *function, Phrase a) {
    if (streq(function, "float")) return convert_to_real(script, a);
    if (streq(function, "abs") && a.low >= 0) return a;
    a = phrase_widen(script, a);
    if (streq(function, "neg")) {
        if (a.literal) return phrase_literal(script, a.sort, -a.low);
        note_op(script->draft, "negative");
        return prefixed(script, bounded(a.sort, -a.high, -a.low, a.places), "-", a, BINDS_UNARY);
    }
    if (streq(function, "~")) {
        note_op(script->draft, "invert");
        return prefixed(script, bounded(a.sort, -a.high - 1, -a.low - 1, 0), "~", a, BINDS_UNARY);
    }
    if (streq(function, "not")) {
        note_op(script->draft, "logical_not");
        return prefixed(script, phrase_atom(NULL, SORT_TRUTH, 0, 1), "not ", a, BINDS_NOT);
    }
    if (streq(function, "abs")) {
        note_op(script->draft, "abs");
        Phrase result = bounded(a.sort, 0, phrase_magnitude(a), a.places);
        return called(script, result, library_name(script, "abs", true), a.text);
    }
    if (streq(function, "int")) {
        note_op(script->draft, "cast");
        return called(script, bounded(SORT_INTEGER, trunc(a.low), trunc(a.high), 0), "int", a.text);
    }
    if (streq(function, "floor") || streq(function, "ceil")) {
        note_op(script->draft, function[0] == 'f' ? "floor" : "ceil");
        Phrase result = bounded(SORT_REAL, floor(a.low), ceil(a.high), 0);
        return called(script, result, library_name(script, function, false), a.text);
    }
    return apply_elementary(script, function, a);
}

Phrase phrase_select(Script *script, Phrase test, Phrase a, Phrase b) {
    a = phrase_widen(script, a);
    b = phrase_widen(script, b);
    note_op(script->draft, "select");
    Phrase result = phrase_union(a, b);
    if (is_warp(script) && CHANCE(script, 70))
        return called(script, result, "wp.where", FORMAT(script, "%s, %s, %s", test.text, a.text, b.text));
    result.text = FORMAT(script, "%s if %s else %s", phrase_operand(script, a, BINDS_OR), test.text, b.text);
    result.binding = BINDS_SELECT;
    return result;
}
