/* Finds what a step needs beside the value so far: a variable, a view of one, a constant array or a new parameter. */
#include "cli/generator/array_writer.h"

static const struct {
    const char *scalars, *vectors, *arrays;
} input_nouns[] = {
    [ROLE_REAL] = {"alpha beta gain offset level shift t", "x y v bias signal values samples target u prices",
                   "x y a b data grid features field image batch points"},
    [ROLE_EXACT] = {"threshold cutoff level margin", "scores levels heights readings",
                    "scores depth heights reference"},
    [ROLE_POSITIVE] = {"scale sigma temperature rate tau", "scales mass sigma widths", "variance density area spacing"},
    [ROLE_WEIGHT] = {"weight decay mix", "w weights coeffs taps", "w weights kernel proj basis coupling"},
    [ROLE_INTEGER] = {"n k seed base", "counts ids codes votes ticks", "counts cells table pixels tiles"},
    [ROLE_MASK] = {"flag enabled training", "mask valid active keep", "mask valid visible inside"},
};

static akc_dtype any_input_dtype(ArrayWriter *writer, Role role) {
    static const akc_dtype integers[] = {AKC_I64, AKC_I64, AKC_I64, AKC_I32, AKC_I32, AKC_I16, AKC_U8, AKC_I8};
    if (role == ROLE_MASK) return AKC_B8;
    if (role != ROLE_INTEGER)
        return !writer->jax && CHANCE(writer, 8) ? AKC_F32 + AKC_F64 - writer->real : writer->real;
    akc_dtype dtype = DRAW_FROM(writer->draft, integers);
    return dtype == AKC_I64 ? usual_integer(writer) : dtype;
}

static Spread any_input_spread(ArrayWriter *writer, Role role, akc_dtype dtype) {
    if (role == ROLE_MASK) return (Spread){0, 1, 0};
    if (role == ROLE_POSITIVE) return (Spread){1, BETWEEN(writer, 2, 3), 6};
    if (role == ROLE_WEIGHT) return (Spread){-1, 1, 6};
    double high = role == ROLE_INTEGER ? ONE_OF(writer, 3, 5, 9, 9, 20) : ONE_OF(writer, 1, 2, 2, 3);
    return (Spread){dtype == AKC_U8 || CHANCE(writer, 15) ? 0 : -high, high, role == ROLE_INTEGER ? 0 : 6};
}

Tensor new_input(ArrayWriter *writer, Role role, Dims dims) {
    Tensor like = {.nouns = "y z out result", .dims = dims, .dtype = any_input_dtype(writer, role)};
    like.spread = any_input_spread(writer, role, like.dtype);
    const char *nouns = dims.rank > 1 ? input_nouns[role].arrays : input_nouns[role].vectors;
    return new_parameter(writer, like, dims.rank ? nouns : input_nouns[role].scalars);
}

Tensor new_count(ArrayWriter *writer, int most) {
    Tensor like = {.nouns = "n", .dtype = usual_integer(writer), .spread = {CHANCE(writer, 15) ? 0 : 1, most, 0}};
    return new_parameter(writer, like, "steps n_iter rounds");
}

Tensor argument_for(ArrayWriter *writer, Tensor parameter) {
    for (int i = 1; i < writer->definition.parameter_count; i++) {
        Tensor own = writer->definition.parameters[i];
        if (streq(own.text, parameter.text) && own.dtype == parameter.dtype && same_dims(own.dims, parameter.dims) &&
            spread_within(own.spread, parameter.spread))
            return own;
    }
    return new_parameter(writer, parameter, parameter.text);
}

static Tensor new_array(ArrayWriter *writer, Tensor x, const char *function, const char *arguments) {
    x = result_like(writer, x, function, SPELL(writer, "$.%s(%s)", function, arguments));
    x.weak = false;
    x.spread = (Spread){0};
    x.nouns = "out history trace result";
    return x;
}

Tensor zeros(ArrayWriter *writer, Tensor x, const char *function) {
    const char *dtype = x.dtype == usual_float(writer) ? "" : SPELL(writer, ", dtype=%s", dtype_text(x.dtype));
    return new_array(writer, x, function, SPELL(writer, "%s%s", dims_text(writer, x.dims), dtype));
}

Tensor zeros_like(ArrayWriter *writer, Tensor x, const char *function) {
    return new_array(writer, x, function, x.text);
}

static bool suits_role(Tensor x, Role role) {
    switch (role) {
    case ROLE_EXACT: return holds_exact(x) && x.dtype != AKC_B8;
    case ROLE_POSITIVE: return holds_floats(x) && x.spread.low >= 0.25;
    case ROLE_WEIGHT: return holds_floats(x) && spread_reach(x.spread) <= 3;
    case ROLE_INTEGER: return holds_integers(x);
    case ROLE_MASK: return x.dtype == AKC_B8;
    default: return holds_floats(x);
    }
}

bool cut_view(ArrayWriter *writer, Tensor *x, Dims dims) {
    const char *indices[2 * HIGHEST_RANK];
    int count = 0, axis = 0, wanted = 0;
    while (axis < x->dims.rank || wanted < dims.rank) {
        int spare = (x->dims.rank - axis) - (dims.rank - wanted);
        int length = axis < x->dims.rank ? x->dims.lengths[axis] : 0;
        int needed = wanted < dims.rank ? dims.lengths[wanted] : INT32_MAX;
        if (spare < 0 && needed == 1 && x->dims.rank) {
            indices[count++] = "None";
            wanted++;
        } else if (spare > 0 && (length < needed || CHANCE(writer, 40))) {
            indices[count++] = SPELL(writer, "%d", BETWEEN(writer, -1, length > 2 ? 2 : length - 1));
            axis++;
        } else if (length >= needed) {
            indices[count++] = window_text(writer, length, needed);
            axis++;
            wanted++;
        } else {
            return false;
        }
    }
    if (count) *x = subscripted(writer, *x, subscript_text(writer, indices, count), dims);
    return true;
}

static bool adapt(ArrayWriter *writer, Tensor *x, Dims dims, bool cuts) {
    if (same_dims(x->dims, dims) && (!cuts || CHANCE(writer, 70))) return true;
    if (dims.rank == 2 && same_dims(x->dims, (Dims){2, {dims.lengths[1], dims.lengths[0]}})) {
        *x = transposed(writer, *x);
        return true;
    }
    return cuts && cut_view(writer, x, dims);
}

static bool find_variable(ArrayWriter *writer, Role role, Dims dims, const char *other, bool cuts, Tensor *found) {
    const Definition *definition = &writer->definition;
    int count = definition->parameter_count + definition->local_count, first = draw_below(writer->draft, count);
    for (int i = 0; i < count; i++) {
        int index = (first + i) % count, local = index - definition->parameter_count;
        *found = local < 0 ? definition->parameters[index] : definition->locals[local];
        if (!suits_role(*found, role) || !adapt(writer, found, dims, cuts)) continue;
        if (!other || !streq(found->text, other)) return true;
    }
    return false;
}

static Tensor constant_array(ArrayWriter *writer, Role role, Dims dims) {
    Tensor ramp = {.nouns = "ramp positions steps", .dims = dims, .dtype = usual_integer(writer)};
    int length = dims.lengths[0];
    if (dims.rank == 2) {
        ramp.dtype = usual_float(writer);
        ramp.spread = (Spread){0, 1, 0};
        const char *name = any_word(writer, "eye tri");
        return result_like(writer, ramp, name, SPELL(writer, "$.%s(%s)", name, list_text(writer, dims.lengths, 2)));
    }
    if (role == ROLE_INTEGER || role == ROLE_EXACT) {
        ramp.spread = (Spread){0, length - 1, 0};
        return result_like(writer, ramp, "arange", SPELL(writer, "$.arange(%d)", length));
    }
    int low = role == ROLE_POSITIVE ? 1 : BETWEEN(writer, -1, 0), high = role == ROLE_POSITIVE ? 2 : 1;
    ramp.dtype = usual_float(writer);
    ramp.spread = (Spread){low, high, ROUNDED};
    return result_like(writer, ramp, "linspace", SPELL(writer, "$.linspace(%d.0, %d.0, %d)", low, high, length));
}

Tensor find_operand(ArrayWriter *writer, Role role, Dims dims, const char *other) {
    int room = 2 + (int)writer->draft->sample.size - writer->definition.parameter_count;
    Tensor found;
    if (CHANCE(writer, 100 - 20 * room) && find_variable(writer, role, dims, other, false, &found)) return found;
    if (CHANCE(writer, 85 - 35 * room) && find_variable(writer, role, dims, other, true, &found)) return found;
    bool may_be_constant = dims.rank == 1 ? role != ROLE_MASK : dims.rank == 2 && role == ROLE_WEIGHT;
    if (may_be_constant && CHANCE(writer, room > 0 ? 4 : 30)) return constant_array(writer, role, dims);
    return new_input(writer, role, dims);
}

Tensor companion(ArrayWriter *writer, Role role, Tensor x) {
    return find_operand(writer, role, narrower_dims(writer, x.dims), x.text);
}

Tensor partner(ArrayWriter *writer, Tensor x) {
    if (CHANCE(writer, 15)) return literal_for(writer, x);
    bool integers = CHANCE(writer, holds_integers(x) ? 90 : 4);
    Tensor other = companion(writer, integers ? ROLE_INTEGER : ROLE_REAL, x);
    if (writer->depth < 2 && !integers && CHANCE(writer, 25)) return vary(writer, other, 1);
    return other;
}

Tensor find_indices(ArrayWriter *writer, Dims dims, int length, bool may_be_negative) {
    if (CHANCE(writer, 25) && length > 1) {
        Tensor numbers = find_operand(writer, ROLE_INTEGER, dims, NULL);
        if (!spread_within(numbers.spread, (Spread){0, length - 1, 0}))
            numbers = infix(writer, numbers, MODULO, integer_literal(writer, length));
        require(writer, numbers.dtype == AKC_I32 || numbers.dtype == AKC_I64);
        return numbers;
    }
    Tensor like = {.nouns = "picks slots", .dims = dims, .dtype = CHANCE(writer, 25) ? AKC_I32 : usual_integer(writer)};
    like.spread = (Spread){may_be_negative && CHANCE(writer, 25) ? -length : 0, length - 1, 0};
    return new_parameter(writer, like, dims.rank ? "idx indices ids labels order picks" : "pos index start k");
}

/* A round number that splits the interval. */
static Tensor any_threshold(ArrayWriter *writer, Tensor x) {
    double level = holds_floats(x) ? ONE_OF(writer, 0, 0, 0, 0.5, -0.5, 0.25, 1, 0.3) : ONE_OF(writer, 0, 0, 1, 2, 4);
    if (level <= x.spread.low) level = (int)x.spread.low + 1;
    require(writer, level < x.spread.high);
    bool whole = !holds_floats(x) || (level == 0 && CHANCE(writer, 60));
    return whole ? integer_literal(writer, (int)level) : float_literal(writer, level);
}

static Tensor any_comparison(ArrayWriter *writer, Tensor x) {
    static const struct {
        const char *symbol, *op;
    } relations[] = {{">", "greater"},        {">", "greater"}, {"<", "less"},      {"<=", "less_equal"},
                     {">=", "greater_equal"}, {"==", "equal"},  {"!=", "not_equal"}};
    if (CHANCE(writer, 12)) x = absolute(writer, x);
    if (holds_integers(x) && CHANCE(writer, 25)) x = infix(writer, x, MODULO, literal_for(writer, x));
    Tensor other = CHANCE(writer, 60) ? any_threshold(writer, x) : companion(writer, ROLE_EXACT, x);
    int chosen = draw_below(writer->draft, COUNT_OF(relations) - (holds_floats(x) ? 2 : 0));
    const char *text = SPELL(writer, "%s %s %s", bound_text(writer, x, BINDS_AS_OR), relations[chosen].symbol,
                             bound_text(writer, other, BINDS_AS_OR));
    Tensor result = result_like(writer, either(writer, x, other), relations[chosen].op, text);
    result.binds = BINDS_AS_COMPARISON;
    result.dtype = AKC_B8;
    result.weak = false;
    result.spread = (Spread){0, 1, 0};
    return result;
}

/* A number to branch on is more often a summary of an array than a parameter. */
static Tensor exact_scalar(ArrayWriter *writer, Tensor x) {
    bool summarises = x.binds == BINDS_AS_NAME && x.dims.rank && suits_role(x, ROLE_EXACT) && CHANCE(writer, 60);
    Tensor scalar = summarises ? scalar_summary(writer, x) : find_operand(writer, ROLE_EXACT, (Dims){0}, NULL);
    require(writer, holds_exact(scalar));
    return scalar;
}

static Tensor simple_condition(ArrayWriter *writer, Tensor x, Dims dims) {
    if (x.binds == BINDS_AS_NAME && same_dims(x.dims, dims) && suits_role(x, ROLE_EXACT) && CHANCE(writer, 70))
        return any_comparison(writer, x);
    if (CHANCE(writer, 75))
        return any_comparison(writer,
                              dims.rank ? find_operand(writer, ROLE_EXACT, dims, NULL) : exact_scalar(writer, x));
    Tensor mask = find_operand(writer, ROLE_MASK, dims, NULL);
    if (CHANCE(writer, 75)) return mask;
    mask = result_like(writer, mask, "invert", SPELL(writer, "~%s", mask.text));
    mask.binds = BINDS_AS_SIGN;
    return mask;
}

Tensor find_condition(ArrayWriter *writer, Tensor x, Dims dims) {
    Tensor condition = simple_condition(writer, x, dims);
    if (CHANCE(writer, 18)) {
        Tensor other = simple_condition(writer, x, narrower_dims(writer, dims));
        condition = infix(writer, condition, (Infix)ONE_OF(writer, BIT_AND, BIT_AND, BIT_OR, BIT_OR, BIT_XOR), other);
    }
    condition.nouns = "mask keep selected chosen inside hit active";
    return strlen(condition.text) > 28 ? named(writer, condition) : condition;
}
