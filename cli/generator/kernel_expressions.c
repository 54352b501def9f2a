/* Random expressions, grown from the idioms of numerical code. */
#include <math.h>
#include <stdlib.h>

#include "cli/generator/kernel.h"

enum { LONGEST_OPERAND = 36, LONGEST_REPEATED = 12, LONGEST_CLOSING = 60 };
enum { ONLY_PYTHON = 1 << 8, ONLY_WARP = 1 << 9 };

/* A formula is in prefix notation. Besides operators, functions, numbers and `?` for a select, it holds:
 *   x, p   a real or an integer expression          t      a test
 *   u, v   a real that may be used again            m      an integer that may be used again
 *   e      an exact real that may be used again     c, f   a positive coefficient; one below 1
 *   h      a power of two, as a real                k, d   a small positive integer; a divisor of either sign
 *   s      the count of a shift                     w      a mask of low bits */
typedef struct {
    const char *formula, *names;
    unsigned needs;
} Idiom;

static const Idiom real_idioms[] = {
    {"+ x x", "total combined both", 0},
    {"- x x", "diff delta error residual gap", 0},
    {"* x x", "product weighted term", 0},
    {"/ x x", "ratio quotient share", 0},
    {"+ * c x x", "update mixed shifted", 0},
    {"- x * c x", "corrected rest damped", 0},
    {"* c x", "scaled boosted", 0},
    {"+ x c", "biased raised", 0},
    {"/ - x f c", "z normalised score", 0},
    {"* c - x x", "flux slope pull", 0},
    {"* u u", "sq power energy", 0},
    {"+ * u u * v v", "r2 norm2 energy", 0},
    {"+ u * f - x u", "blend mixed eased", 0},
    {"* 0.5 + x x", "mid average centre", 0},
    {"abs - x x", "distance gap spread", 0},
    {"+ * + * c u f u c", "poly fit curve", 0},
    {"* u - 1.0 u", "growth logistic", 0},
    {"* neg u x", "drag restoring", 0},
    {"min x x", "lower least nearest", 0},
    {"max x x", "upper greatest", 0},
    {"/ u + 1.0 abs u", "soft squashed", 0},
    {"** x 2.0", "sq squared", 0},
    {"* f p", "amount position", 0},
    {"% e h", "phase wrapped", 0},
    {"// e h", "band tier", 0},
    {"- e floor e", "fraction frac", WITH_MATH},
    {"/ ceil * e 4.0 4.0", "snapped quantised", WITH_MATH},
    {"sqrt + * u u * v v", "radius norm dist", WITH_MATH},
    {"sqrt x", "root spread", WITH_MATH},
    {"/ x sqrt + * u u f", "unit scaled", WITH_MATH},
    {"exp x", "growth factor", WITH_MATH},
    {"exp * neg f * u u", "gauss bell weight", WITH_MATH},
    {"* x exp neg abs x", "decayed faded", WITH_MATH},
    {"/ 1.0 + 1.0 exp neg x", "gate prob sigmoid", WITH_MATH},
    {"log + 1.0 exp x", "softplus smooth", WITH_MATH},
    {"log x", "logged info", WITH_MATH},
    {"* u log2 u", "entropy bits", WITH_MATH},
    {"* 10.0 log10 x", "decibels loudness", WITH_MATH},
    {"sin x", "wave sine", WITH_MATH},
    {"cos x", "wave cosine", WITH_MATH},
    {"* x sin * c x", "ripple carrier", WITH_MATH},
    {"- * x cos u * x sin u", "rotated projected", WITH_MATH},
    {"tanh x", "activation squashed", WITH_MATH},
    {"tan x", "slope tangent", WITH_MATH},
    {"atan x", "angle theta", WITH_MATH},
    {"atan2 x x", "angle heading phi", WITH_MATH},
    {"asin x", "angle pitch", WITH_MATH},
    {"acos x", "angle arc", WITH_MATH},
    {"sinh x", "stretch", WITH_MATH},
    {"/ x cosh x", "pulse soliton", WITH_MATH},
    {"* 0.5 + 1.0 erf x", "cdf prob", WITH_MATH},
    {"** x f", "curve response", WITH_MATH},
    {"hypot x x", "radius dist", WITH_MATH | ONLY_PYTHON},
    {"log1p x", "logged compressed", WITH_MATH | ONLY_PYTHON},
    {"expm1 x", "excess interest", WITH_MATH | ONLY_PYTHON},
    {"? t x x", "chosen picked", WITH_CHOICE},
    {"? t x 0.0", "masked kept", WITH_CHOICE},
    {"? t u * f u", "leaky damped", WITH_CHOICE},
    {"? t u neg u", "signed flipped", WITH_CHOICE},
    {"max - x x 0.0", "payoff excess relu", WITH_CHOICE},
    {"min max x neg f f", "clipped limited", WITH_CHOICE},
};

static const Idiom integer_idioms[] = {
    {"+ p p", "total combined", 0},
    {"- p p", "diff delta gap", 0},
    {"* p p", "product area", 0},
    {"+ * p k p", "flat packed address", 0},
    {"- p k", "lowered rest", 0},
    {"* k p", "scaled", 0},
    {"// p d", "quotient group", 0},
    {"% p d", "rem residue phase", 0},
    {"// p p", "quotient ratio", 0},
    {"% p p", "rem residue", 0},
    {"// + p p 2", "mid average", 0},
    {"// * m + m 1 2", "triangle pairs", 0},
    {"- m % m k", "aligned rounded", 0},
    {"abs - p p", "distance gap", 0},
    {"- neg m p", "opposite deficit", 0},
    {"min p p", "lower least", 0},
    {"max p p", "upper greatest", 0},
    {"/ p d", "quotient group", ONLY_WARP},
    {"int * e 8.0", "level quantised", 0},
    {"int floor * e h", "cell tier", WITH_MATH},
    {"& p w", "low nibble", WITH_BITS},
    {"& p p", "common overlap", WITH_BITS},
    {"| p p", "merged either", WITH_BITS},
    {"^ p p", "mixed changed", WITH_BITS},
    {"^ m >> m s", "gray folded", WITH_BITS},
    {"& >> p s w", "digit chunk", WITH_BITS},
    {"| << p s & p w", "packed joined", WITH_BITS},
    {"& m - m 1", "cleared", WITH_BITS},
    {"& m neg m", "lowest", WITH_BITS},
    {"& p ~ p", "without cleared", WITH_BITS},
    {"<< 1 p", "bit", WITH_BITS},
    {"<< p p", "raised shifted", WITH_BITS},
    {">> p p", "lowered shifted", WITH_BITS},
    {"? t p p", "chosen picked", WITH_CHOICE},
    {"? t p 0", "masked kept", WITH_CHOICE},
    {"+ p int t", "bumped tally", WITH_CHOICE},
};

Sort draw_sort(Script *script) {
    return CHANCE(script, script->recipe->integer_percent) ? SORT_INTEGER : SORT_REAL;
}

static bool has_sort(Phrase phrase, Sort sort) {
    if (sort != SORT_EXACT) return phrase.sort == sort;
    return phrase.sort == SORT_REAL && phrase.places <= INPUT_PLACES && phrase_magnitude(phrase) <= 4;
}

static Variable *draw_variable(Script *script, Sort sort) {
    Variable *chosen = NULL;
    int count = 0;
    for (int i = script->routine->variables.count; i-- > 0;) {
        Variable *variable = script->routine->variables.items[i];
        if (variable->hidden || !has_sort(variable->value, sort) || variable->value.text == script->last_leaf) continue;
        if (!variable->used && CHANCE(script, 90)) return variable;
        if ((variable->axis == NO_AXIS || CHANCE(script, 25)) && draw_below(script->draft, ++count) == 0)
            chosen = variable;
    }
    return CHANCE(script, 45) ? chosen : NULL;
}

/* The bounds that a helper assumes of a parameter, so that other calls can meet them. One on vectors has one call. */
static Phrase parameter_bounds(Sort sort) {
    double limit = sort == SORT_INTEGER ? 1024 : sort == SORT_EXACT ? 4 : 8;
    Phrase bounds = phrase_atom(NULL, sort == SORT_EXACT ? SORT_REAL : sort, -limit, limit);
    if (sort == SORT_EXACT) bounds.places = INPUT_PLACES;
    return bounds;
}

Phrase draw_argument(Script *script, Sort sort) {
    Phrase bounds = parameter_bounds(sort), value = draw_leaf(script, sort);
    if (sort > SORT_INTEGER) return value;
    return phrase_widen(script, phrase_confine(script, value, bounds.low, bounds.high));
}

/* A helper gains a parameter when it wants one, and the caller supplies it. */
static Phrase read_parameter(Script *script, Sort sort) {
    Routine *helper = script->routine;
    EACH (i, helper->parameters) {
        Phrase formal = helper->parameters.items[i].formal;
        if (has_sort(formal, sort) && formal.text != script->last_leaf && CHANCE(script, i < 2 ? 65 : 100)) {
            script->last_leaf = formal.text;
            return formal;
        }
    }
    script->routine = helper->caller;
    script->last_leaf = helper->last_argument;
    HelperParameter parameter = {parameter_bounds(sort), draw_argument(script, sort), sort};
    if (sort >= SORT_VECTOR) parameter.formal = phrase_union(parameter.actual, parameter.actual);
    helper->last_argument = script->last_leaf;
    script->routine = helper;
    const char *words = sort == SORT_INTEGER ? "number arg operand seed"
                        : sort == SORT_TRUTH ? "flag on"
                                             : "lhs rhs val amp inp";
    script->last_leaf = parameter.formal.text = claim_name(script, words);
    PUSH(script->arena, helper->parameters, parameter);
    return parameter.formal;
}

Phrase draw_leaf(Script *script, Sort sort) {
    Variable *variable = has_unused_cursor(script) ? NULL : draw_variable(script, sort);
    if (!variable) return script->routine->caller ? read_parameter(script, sort) : read_input(script, sort);
    script->last_leaf = variable->value.text;
    return use_variable(variable);
}

Phrase draw_coefficient(Script *script) {
    static const double values[] = {0.5, 2, 2, 1.5, 3, 0.25, 4, 0.75, 1.2, 0.3, 2.5, 0.7};
    if (!script->routine->caller && CHANCE(script, 30)) return read_setting(script, SORT_REAL);
    Phrase literal = phrase_literal(script, SORT_REAL, ONE_OF(script, values));
    if (CHANCE(script, 8)) {
        literal.text = define_constant(script, "SCALE GAIN DAMPING STIFFNESS RATE OMEGA", literal.text);
        literal.literal = false;
    }
    return literal;
}

static Phrase named_if_longer(Script *script, Phrase phrase, size_t length) {
    if (strlen(phrase.text) <= length) return phrase;
    phrase = use_variable(assign_variable(script, NULL, phrase));
    script->last_leaf = phrase.text;
    return phrase;
}

typedef struct {
    const char *rest;
    int depth, operand_count;
    Phrase repeated['z' - 'a' + 1];
} Expansion;

static Phrase expand_operand(Script *script, Expansion *expansion, Sort sort) {
    int depth = expansion->operand_count++ ? draw_below(script->draft, expansion->depth) : expansion->depth - 1;
    return named_if_longer(script, draw_phrase(script, sort, depth), LONGEST_OPERAND);
}

static Phrase expand_repeated(Script *script, Expansion *expansion, char letter) {
    Phrase *known = &expansion->repeated[letter - 'a'];
    if (known->text) return *known;
    Phrase value = letter == 'e' ? draw_leaf(script, SORT_EXACT)
                                 : expand_operand(script, expansion, letter == 'm' ? SORT_INTEGER : SORT_REAL);
    if (value.sort == SORT_REAL) value = phrase_confine(script, value, -16, 16);
    return *known = named_if_longer(script, value, value.binding == BINDS_ATOM ? LONGEST_REPEATED : 0);
}

static Phrase expand_letter(Script *script, Expansion *expansion, char letter) {
    static const double fractions[] = {0.5, 0.25, 0.1, 0.9, 0.75, 0.2, 0.05, 0.8}, powers[] = {0.25, 0.5, 2};
    static const int divisors[] = {2, 3, 4, 5, 7, 8, 10, 16, -2, -3};
    switch (letter) {
    case 'x': return expand_operand(script, expansion, SORT_REAL);
    case 'p': return expand_operand(script, expansion, SORT_INTEGER);
    case 't': return named_if_longer(script, draw_phrase(script, SORT_TRUTH, 0), LONGEST_OPERAND);
    case 'c': return draw_coefficient(script);
    case 'f': return phrase_literal(script, SORT_REAL, ONE_OF(script, fractions));
    case 'h': return phrase_literal(script, SORT_REAL, ONE_OF(script, powers));
    case 's': return phrase_literal(script, SORT_INTEGER, BETWEEN(script, 1, 5));
    case 'w': return phrase_literal(script, SORT_INTEGER, (1 << BETWEEN(script, 1, 8)) - 1);
    case 'k':
    case 'd':
        if (!script->routine->caller && CHANCE(script, 20)) return read_setting(script, SORT_INTEGER);
        return phrase_literal(script, SORT_INTEGER, letter == 'k' ? BETWEEN(script, 2, 9) : ONE_OF(script, divisors));
    default: return expand_repeated(script, expansion, letter);
    }
}

static Phrase expand(Script *script, Expansion *expansion) {
    size_t length = strcspn(expansion->rest, " ");
    const char *token = arena_string(script->arena, expansion->rest, length);
    expansion->rest += length + (expansion->rest[length] == ' ');
    if (token[0] >= '0' && token[0] <= '9')
        return phrase_literal(script, strchr(token, '.') ? SORT_REAL : SORT_INTEGER, strtod(token, NULL));
    if (length == 1 && token[0] >= 'a' && token[0] <= 'z') return expand_letter(script, expansion, token[0]);
    Phrase first = expand(script, expansion);
    if (token[0] != '?' && !phrase_joins(token)) return phrase_apply(script, token, first);
    Phrase second = expand(script, expansion);
    if (token[0] != '?') return phrase_join(script, first, token, second);
    return phrase_select(script, first, second, expand(script, expansion));
}

static const Idiom *draw_idiom(Script *script, Sort sort) {
    unsigned allowed = script->recipe->features | (is_warp(script) ? ONLY_WARP : ONLY_PYTHON);
    /* A category with one feature is about it; any other uses the elementary functions sparingly. */
    unsigned features = script->recipe->features;
    if (features != WITH_MATH && CHANCE(script, 55)) allowed &= ~(unsigned)WITH_MATH;
    for (;;) {
        const Idiom *idiom = sort == SORT_REAL ? &ONE_OF(script, real_idioms) : &ONE_OF(script, integer_idioms);
        if (!(idiom->needs & ~allowed)) return idiom;
    }
}

/* Rounding differs between libraries, so a rounded value meets only a threshold that it is most unlikely to equal. */
static Phrase draw_threshold(Script *script, Phrase value) {
    double reach = value.sort == SORT_INTEGER ? 30 : 1.5;
    double low = fmax(value.low, fmin(value.high, 0) - reach), high = fmin(value.high, fmax(value.low, 0) + reach);
    double point = low + (high - low) * BETWEEN(script, 25, 75) / 100;
    if (value.sort == SORT_INTEGER) return phrase_literal(script, SORT_INTEGER, floor(point));
    if (value.places != ROUNDED) return phrase_literal(script, SORT_REAL, floor(point * 4 + 0.5) / 4);
    return phrase_literal(script, SORT_REAL, (floor(point * 100) * 10 + 3) / 1000);
}

Phrase draw_test_of(Script *script, Phrase value) {
    static const char *const symbols[] = {"<", ">", "<", ">", "<=", ">=", "==", "!="};
    if (value.sort == SORT_TRUTH) return value;
    if (value.sort == SORT_INTEGER && value.high - value.low > 4 && CHANCE(script, 40)) {
        bool bit = script->recipe->features & WITH_BITS && CHANCE(script, 50);
        value = phrase_join_number(script, value, bit ? "&" : "%",
                                   bit ? 1 << BETWEEN(script, 0, 2) : BETWEEN(script, 2, 5));
        return phrase_join_number(script, value, CHANCE(script, 60) ? "==" : "!=", 0);
    }
    const char *symbol = symbols[BETWEEN(script, 0, value.sort == SORT_INTEGER && value.high - value.low < 20 ? 7 : 5)];
    if (value.places != ROUNDED && CHANCE(script, 30)) {
        Phrase other = draw_leaf(script, value.sort == SORT_REAL ? SORT_EXACT : SORT_INTEGER);
        if (!streq(other.text, value.text)) return phrase_join(script, value, symbol, other);
    }
    return phrase_join(script, value, symbol, draw_threshold(script, value));
}

static Phrase draw_test(Script *script, int depth) {
    if (depth > 0 && CHANCE(script, 30)) {
        Phrase first = draw_test(script, depth - 1);
        Phrase second = draw_test(script, 0);
        return phrase_join(script, first, CHANCE(script, 60) ? "and" : "or", second);
    }
    if (CHANCE(script, 10)) {
        Phrase flag = draw_leaf(script, SORT_TRUTH);
        return CHANCE(script, 30) ? phrase_apply(script, "not", flag) : flag;
    }
    Sort sort = draw_sort(script);
    Phrase value = draw_phrase(script, sort, depth > 0 && CHANCE(script, 40));
    return draw_test_of(script, named_if_longer(script, value, LONGEST_OPERAND));
}

Phrase draw_phrase(Script *script, Sort sort, int depth) {
    if (sort == SORT_TRUTH) return draw_test(script, depth);
    if (depth == 0) return draw_leaf(script, sort);
    bool geometric = script->recipe->features & WITH_GEOMETRY && sort == SORT_REAL && CHANCE(script, 50);
    if (geometric || sort >= SORT_VECTOR) return draw_geometry(script, sort, depth);
    const Idiom *idiom = draw_idiom(script, sort);
    Phrase result = expand(script, &(Expansion){.rest = idiom->formula, .depth = depth});
    result.names = idiom->names;
    return result;
}

Phrase draw_full_phrase(Script *script, Sort sort) {
    bool nested = script->routine->nesting > 0;
    return draw_phrase(script, sort, 1 + CHANCE(script, nested ? 10 * (int)script->size : 40 + 10 * (int)script->size));
}

static Phrase absorb(Script *script, Phrase value, Phrase extra) {
    static const char *const symbols[] = {"+", "+", "+", "-", "-", "*", "max"};
    if (value.sort >= SORT_VECTOR || extra.sort >= SORT_VECTOR) return absorb_geometry(script, value, extra);
    if (value.sort == SORT_TRUTH) {
        Phrase test = draw_test_of(script, extra);
        return phrase_join(script, value, CHANCE(script, 50) ? "and" : "or", test);
    }
    if (extra.sort == SORT_TRUTH || (value.sort == SORT_INTEGER && extra.sort == SORT_REAL))
        return phrase_select(script, draw_test_of(script, extra), value, phrase_literal(script, value.sort, 0));
    return phrase_join(script, value, ONE_OF(script, symbols), extra);
}

Phrase absorb_unused(Script *script, Phrase value, Scope scope) {
    for (int i = scope.variable_count; i < script->routine->variables.count; i++) {
        Variable *variable = script->routine->variables.items[i];
        if (variable->used || variable->hidden) continue;
        value = named_if_longer(script, value, value.binding == BINDS_SELECT ? 0 : LONGEST_CLOSING);
        value = absorb(script, value, use_variable(variable));
    }
    return value;
}

Phrase draw_closing_phrase(Script *script, Sort sort, Scope scope) {
    return absorb_unused(script, draw_full_phrase(script, sort), scope);
}
