/* Steps that reduce: along axes, to normalise, and cumulatively. */
#include "cli/generator/array_writer.h"

typedef struct {
    const char *text; /* the arguments that name the axes */
    int count;        /* of the elements that make each result */
    Dims dims;        /* of the result */
} Axes;

static Axes all_axes(Tensor x) {
    return (Axes){"", dims_size(x.dims), {0}};
}

static Axes one_axis(ArrayWriter *writer, Tensor x, int axis, bool keeps) {
    if (x.dims.rank == 1 && !keeps) return all_axes(x);
    Axes axes = {axis_text(writer, x, axis), x.dims.lengths[axis], without_axis(x.dims, axis)};
    if (!keeps) return axes;
    axes.text = SPELL(writer, "%s, keepdims=True", axes.text);
    axes.dims = with_axis(writer, axes.dims, axis, 1);
    return axes;
}

static Axes any_axes(ArrayWriter *writer, Tensor x, bool keeps) {
    int first = any_axis(writer, x), second = any_axis(writer, x);
    if (x.dims.rank == 1 || CHANCE(writer, 10)) return all_axes(x);
    if (x.dims.rank == 2 || first >= second || CHANCE(writer, 30)) return one_axis(writer, x, first, keeps);
    Axes axes = {SPELL(writer, "axis=(%d, %d)%s", first, second, keeps ? ", keepdims=True" : ""),
                 x.dims.lengths[first] * x.dims.lengths[second], x.dims};
    axes.dims.lengths[first] = axes.dims.lengths[second] = 1;
    if (!keeps) axes.dims = without_axis(without_axis(axes.dims, second), first);
    return axes;
}

static Tensor reduce(ArrayWriter *writer, const char *name, Tensor x, Axes axes, const char *nouns) {
    require(writer, x.dims.rank > 0 && (!x.weak || holds_floats(x)));
    bool is_method = !strchr(name, '.') && !strstr("median ptp count_nonzero", name);
    Tensor result = (is_method ? call_method : call_function)(writer, name, x, axes.text);
    result.dims = axes.dims;
    result.nouns = nouns;
    return result;
}

/* Sums of bytes are unsigned and of full width, a type that the writer does not follow. */
static akc_dtype sum_dtype(ArrayWriter *writer, Tensor x) {
    require(writer, x.dtype != AKC_U8);
    return holds_floats(x) ? x.dtype : usual_integer(writer);
}

static Tensor sum(ArrayWriter *writer, Tensor x, Axes axes) {
    Tensor result = reduce(writer, "sum", x, axes, x.dtype == AKC_B8 ? "count hits votes" : "total sums mass summed");
    result.dtype = sum_dtype(writer, x);
    result.spread = spread_total(x.spread, axes.count);
    return checked(writer, result);
}

static Tensor mean(ArrayWriter *writer, Tensor x, Axes axes) {
    Tensor result = reduce(writer, "mean", x, axes, "mean average mu centre pooled");
    if (!holds_floats(x)) result.dtype = usual_float(writer);
    result.spread.grain = ROUNDED;
    return checked(writer, result);
}

static Tensor peak(ArrayWriter *writer, Tensor x, Axes axes) {
    return reduce(writer, "max", x, axes, "peak top highest best");
}

static Tensor extreme(ArrayWriter *writer, Tensor x, Axes axes) {
    allow_kink(writer, x);
    return CHANCE(writer, 65) ? peak(writer, x, axes) : reduce(writer, "min", x, axes, "lowest bottom least");
}

static Tensor variance(ArrayWriter *writer, Tensor x, Axes axes) {
    require(writer, axes.count > 1);
    x = as_floats(writer, x);
    Tensor result = reduce(writer, "var", x, axes, "variance var scatter");
    double radius = (x.spread.high - x.spread.low) / 2;
    result.spread = (Spread){0, radius * radius, ROUNDED};
    return checked(writer, result);
}

/* Roots of sums that may be 0, where their slope is infinite. */
static Tensor deviation(ArrayWriter *writer, Tensor x, Axes axes) {
    require(writer, axes.count > 1 && !writer->differentiated);
    x = as_floats(writer, x);
    bool is_norm = !strchr(axes.text, '(') && CHANCE(writer, 50);
    Tensor result =
        reduce(writer, is_norm ? "linalg.norm" : "std", x, axes, is_norm ? "norm length" : "std sigma spread");
    int root = 1;
    while (is_norm && root * root < axes.count) root++;
    result.spread = (Spread){0, root * spread_reach(x.spread), ROUNDED};
    return checked(writer, result);
}

static Spread product_spread(ArrayWriter *writer, Tensor x, int count) {
    Spread spread = x.spread;
    if (!require(writer, count <= 8)) return spread;
    for (int i = 1; i < count; i++) spread = spread_hull(spread, spread_product(spread, x.spread));
    return spread;
}

static Tensor product(ArrayWriter *writer, Tensor x, Axes axes) {
    Tensor result = reduce(writer, "prod", x, axes, "product volume joint");
    result.dtype = sum_dtype(writer, x);
    result.spread = product_spread(writer, x, axes.count);
    return checked(writer, result);
}

static Tensor sum_of_squares(ArrayWriter *writer, Tensor x, Axes axes) {
    x = squared(writer, x);
    return CHANCE(writer, 50) ? sum(writer, x, axes) : mean(writer, x, axes);
}

static Tensor log_sum_exp(ArrayWriter *writer, Tensor x, Axes axes) {
    Tensor result = reduce(writer, "jax.nn.logsumexp", confined(writer, x, 32), axes, "log_z normaliser lse");
    result.spread = spread_sum(result.spread, (Spread){0, 8, ROUNDED});
    return result;
}

static Tensor median(ArrayWriter *writer, Tensor x, Axes axes) {
    require(writer, !writer->jax);
    Tensor result = reduce(writer, "median", as_floats(writer, x), axes, "median middle");
    result.spread.grain = ROUNDED;
    return result;
}

static Tensor any_reduction(ArrayWriter *writer, Tensor x, Axes axes) {
    static Tensor (*const reductions[])(ArrayWriter *, Tensor, Axes) = {
        sum,     sum,      sum,       sum,     mean,           mean,           mean,        extreme, extreme,
        extreme, variance, deviation, product, sum_of_squares, sum_of_squares, log_sum_exp, median,
    };
    return DRAW_FROM(writer->draft, reductions)(writer, x, axes);
}

Tensor scalar_summary(ArrayWriter *writer, Tensor x) {
    if (x.dims.rank == 0) return x;
    Axes axes = all_axes(x);
    if (spread_reach(x.spread) * axes.count > 500) return mean(writer, x, axes);
    return CHANCE(writer, 50) ? sum(writer, x, axes) : any_reduction(writer, x, axes);
}

Tensor reduced_along(ArrayWriter *writer, Tensor x, int axis) {
    return any_reduction(writer, x, one_axis(writer, x, axis, false));
}

static Tensor reduced(ArrayWriter *writer, Tensor x) {
    return any_reduction(writer, x, any_axes(writer, x, CHANCE(writer, 20)));
}

static Tensor counted(ArrayWriter *writer, Tensor x) {
    x = named(writer, x);
    Axes axes = any_axes(writer, x, true);
    Tensor condition = find_condition(writer, x, x.dims);
    if (CHANCE(writer, 40))
        return infix(writer, x, TIMES, reduce(writer, any_word(writer, "any all"), condition, axes, "found"));
    Tensor count = named(writer, sum(writer, condition, axes));
    return infix(writer, x, OVER, made_positive(writer, count));
}

static Tensor position_of_extreme(ArrayWriter *writer, Tensor x) {
    require(writer, holds_exact(x) && !writer->differentiated);
    Axes axes = one_axis(writer, x, any_axis(writer, x), false);
    Tensor result = reduce(writer, any_word(writer, "argmax argmin"), x, axes, "winner best_index choice");
    result.dtype = usual_integer(writer);
    result.weak = false;
    result.spread = (Spread){0, axes.count - 1, 0};
    return result;
}

static Tensor weighted_mean(ArrayWriter *writer, Tensor x) {
    Axes axes = any_axes(writer, x, false);
    Tensor weights = named(writer, find_operand(writer, ROLE_POSITIVE, x.dims, x.text));
    Tensor total = brief(writer, sum(writer, infix(writer, weights, TIMES, x), axes));
    return infix(writer, total, OVER, sum(writer, weights, axes));
}

Step *const reduction_steps[] = {
    reduced, reduced, reduced, reduced, reduced, reduced, reduced, counted, position_of_extreme, weighted_mean, NULL,
};

static Tensor against_own_reduction(ArrayWriter *writer, Tensor x) {
    x = named(writer, x);
    Tensor summary = any_reduction(writer, x, any_axes(writer, x, true));
    if (CHANCE(writer, 40)) summary = named(writer, summary);
    if (CHANCE(writer, 30)) return infix(writer, x, OVER, made_positive(writer, summary));
    Tensor result = infix(writer, x, MINUS, summary);
    result.nouns = "centred shifted deviation relative";
    return result;
}

static Tensor standardised(ArrayWriter *writer, Tensor x) {
    x = named(writer, confined(writer, x, 16));
    Axes axes = any_axes(writer, x, true);
    bool centres = CHANCE(writer, 60);
    Tensor centred = centres ? infix(writer, x, MINUS, named(writer, mean(writer, x, axes))) : x;
    Tensor power = named(writer, centres ? variance(writer, x, axes) : mean(writer, squared(writer, x), axes));
    Tensor margin = float_literal(writer, ONE_OF(writer, 0.01, 0.05, 0.1));
    Tensor root = call_function(writer, "sqrt", infix(writer, power, PLUS, margin), "");
    root.spread = (Spread){1, 1, ROUNDED}; /* not so, but the quotient is bounded by the root of the count */
    Tensor result = infix(writer, centred, OVER, root);
    int reach = 1;
    while (reach * reach < axes.count) reach++;
    result.spread = (Spread){-reach, reach, ROUNDED};
    result.nouns = "normed normalised z_scores unit";
    return result;
}

static Tensor softmax(ArrayWriter *writer, Tensor x) {
    x = confined(writer, x, 32);
    int axis = any_axis(writer, x);
    require(writer, x.dims.lengths[axis] > 1);
    Tensor result;
    if (writer->jax && CHANCE(writer, 75)) {
        bool logs = CHANCE(writer, 30);
        result = call_function(writer, logs ? "jax.nn.log_softmax" : "jax.nn.softmax", x, axis_text(writer, x, axis));
        result.spread = logs ? (Spread){x.spread.low - x.spread.high - 8, 0, ROUNDED} : (Spread){0, 1, ROUNDED};
        result.nouns = logs ? "log_probs logp" : "probs attention shares";
        return result;
    }
    x = named(writer, x);
    Axes axes = one_axis(writer, x, axis, x.dims.rank > 1);
    Tensor powers = call_function(writer, "exp", infix(writer, x, MINUS, peak(writer, x, axes)), "");
    powers.spread = (Spread){0, 1, ROUNDED};
    powers.nouns = "exps e unnormalised";
    powers = named(writer, powers);
    Tensor total = sum(writer, powers, axes);
    total.spread.low = 1;
    result = infix(writer, powers, OVER, total);
    result.nouns = "probs attention shares";
    return result;
}

Step *const normalising_steps[] = {against_own_reduction, against_own_reduction, standardised, softmax, NULL};

static const char *running_axis_text(ArrayWriter *writer, Tensor x, int axis) {
    return x.dims.rank == 1 ? "" : axis_text(writer, x, axis);
}

/* JAX and NumPy differ in how they widen narrow integers here. */
static void require_wide(ArrayWriter *writer, Tensor x) {
    require(writer, holds_floats(x) || (x.dtype == usual_integer(writer) && !x.weak) || !writer->jax);
}

static Tensor running_sum(ArrayWriter *writer, Tensor x) {
    int axis = any_axis(writer, x);
    require_wide(writer, x);
    Tensor result = call_method(writer, "cumsum", x, running_axis_text(writer, x, axis));
    result.dtype = sum_dtype(writer, x);
    result.spread = spread_hull(x.spread, spread_total(x.spread, x.dims.lengths[axis]));
    result.nouns = "running prefix cumulative integral path";
    return result;
}

static Tensor running_product(ArrayWriter *writer, Tensor x) {
    int axis = any_axis(writer, x);
    require_wide(writer, x);
    Tensor result = call_method(writer, "cumprod", x, running_axis_text(writer, x, axis));
    result.dtype = sum_dtype(writer, x);
    result.spread = product_spread(writer, x, x.dims.lengths[axis]);
    result.nouns = "compounded survival discount";
    return result;
}

static Tensor running_extreme(ArrayWriter *writer, Tensor x) {
    int axis = any_axis(writer, x);
    require(writer, x.dtype != AKC_B8 && !writer->differentiated);
    const char *name =
        any_word(writer, writer->jax ? "lax.cummax lax.cummin" : "maximum.accumulate minimum.accumulate");
    Tensor result = call_function(writer, name, x, x.dims.rank == 1 ? "" : SPELL(writer, "axis=%d", axis));
    result.nouns = "record envelope so_far";
    return result;
}

static Tensor differences(ArrayWriter *writer, Tensor x) {
    int axis = any_axis(writer, x);
    require(writer, x.dims.lengths[axis] > 1 && x.dtype != AKC_B8);
    Tensor result = call_function(writer, "diff", x, running_axis_text(writer, x, axis));
    result.dims.lengths[axis]--;
    result.spread = (Spread){x.spread.low - x.spread.high, x.spread.high - x.spread.low, x.spread.grain};
    result.nouns = "steps increments slopes returns";
    return result;
}

Step *const running_steps[] = {running_sum,     running_sum, running_sum, running_product,
                               running_extreme, differences, NULL};
