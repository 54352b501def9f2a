/* Helper functions, and chains of grad, value_and_grad, jvp and vmap over them. */
#include "cli/generator/array_writer.h"

enum { MOST_RESULTS = 3, MOST_BATCH_AXES = 2 };

/* Intervals do not pass through a derivative. This one is a guess that is seldom too narrow. */
static const Spread slope_spread = {-30, 30, ROUNDED};

/* A function, as an expression. Its first parameter takes the value so far. */
typedef struct {
    const char *text;
    int parameter_count, result_count;
    Tensor parameters[MOST_PARAMETERS], results[MOST_RESULTS];
    bool has_value; /* its results are value_and_grad's, so all but the first are one tuple */
} Callable;

typedef enum { UNDIFFERENTIATED, FORWARDS, BACKWARDS } Mode;

static Tensor write_helper_body(ArrayWriter *writer, Tensor x, Mode mode) {
    static Step *const *const features[] = {
        product_steps, product_steps,  broadcasting_steps, indexing_steps, layout_steps, at_steps,
        cond_steps,    lax_loop_steps, scan_steps,         gradient_steps, vmap_steps,
    };
    int count = body_length(writer) + (writer->draft->sample.size != SAMPLE_SMALL),
        featured = BETWEEN(writer, 0, count);
    for (int i = 0; i < count; i++) {
        bool took = i == featured && writer->depth == 1 && try_steps(writer, &x, DRAW_FROM(writer->draft, features));
        if (!took) x = wander(writer, x, 1);
        if (i + 1 < count && CHANCE(writer, 40)) x = named(writer, x);
    }
    if (mode != BACKWARDS) return as_floats(writer, x);
    /* The gradient of a plain sum would be the same everywhere. */
    if (CHANCE(writer, 50)) try_steps(writer, &x, maths_steps);
    return as_floats(writer, scalar_summary(writer, brief(writer, as_floats(writer, x))));
}

static Callable write_helper(ArrayWriter *writer, Tensor like, Mode mode) {
    Definition caller = writer->definition;
    bool differentiated = writer->differentiated, reverses = writer->reverses;
    writer->definition = (Definition){0};
    writer->differentiated |= mode != UNDIFFERENTIATED;
    writer->reverses |= mode == BACKWARDS;
    writer->depth++;
    like.nouns = "y z h";
    Tensor result =
        write_helper_body(writer, new_parameter(writer, like, like.dims.rank ? "x x v q theta" : "x t s"), mode);
    write_statement(writer, "return %s", result.text);
    writer->depth--;
    writer->differentiated = differentiated;
    writer->reverses = reverses;

    Definition helper = writer->definition;
    writer->definition = caller;
    const char *name = unused_name(writer, mode == BACKWARDS ? "loss objective potential cost log_density misfit"
                                                             : "model transform forward encode predict project");
    PUSH(writer->draft->arena, writer->helper_names, name);
    PUSH(writer->draft->arena, writer->helpers, definition_text(writer, &helper, name));
    Callable callable = {
        .text = name, .parameter_count = helper.parameter_count, .result_count = 1, .results = {result}};
    memcpy(callable.parameters, helper.parameters, sizeof helper.parameters);
    return callable;
}

static Tensor slope_of(Tensor parameter) {
    parameter.spread = slope_spread;
    parameter.nouns = "grads g gradient slope force";
    return parameter;
}

static void apply_grad(ArrayWriter *writer, Callable *callable, bool may_give_tuple) {
    int other = draw_below(writer->draft, callable->parameter_count);
    if (!holds_floats(callable->parameters[other]) || CHANCE(writer, 40)) other = 0;
    bool both = other && may_give_tuple && CHANCE(writer, 40);
    callable->has_value = may_give_tuple && CHANCE(writer, 35);
    callable->results[0].nouns = "value total error";
    callable->result_count = callable->has_value;
    if (both) callable->results[callable->result_count++] = slope_of(callable->parameters[0]);
    callable->results[callable->result_count++] = slope_of(callable->parameters[other]);
    const char *name = callable->has_value ? "value_and_grad" : "grad";
    const char *argnums = other ? SPELL(writer, both ? ", argnums=(0, %d)" : ", argnums=%d", other) : "";
    callable->text = SPELL(writer, "jax.%s(%s%s)", name, callable->text, argnums);
    note_op(writer->draft, name);
}

/* Maps over an axis of the first parameter, and of some of the others. */
static void apply_vmap(ArrayWriter *writer, Callable *callable, int first_axis, int length) {
    Text axes = {.arena = writer->draft->arena};
    bool all_lead = true;
    for (int i = 0; i < callable->parameter_count; i++) {
        Dims *dims = &callable->parameters[i].dims;
        int axis = CHANCE(writer, 85) ? 0 : BETWEEN(writer, 0, dims->rank);
        if (i == 0) axis = first_axis;
        bool maps = i == 0 || (dims->rank < 3 && dims_size(*dims) * length <= 400 && CHANCE(writer, 45));
        if (maps) *dims = with_axis(writer, *dims, axis, length);
        text_printf(&axes, "%s%s", i ? ", " : "", maps ? SPELL(writer, "%d", axis) : "None");
        all_lead &= maps && axis == 0;
    }
    int out_axis = callable->result_count == 1 && CHANCE(writer, 15) ? callable->results[0].dims.rank : 0;
    for (int i = 0; i < callable->result_count; i++)
        callable->results[i].dims = with_axis(writer, callable->results[i].dims, out_axis, length);
    const char *in_axes =
        SPELL(writer, callable->parameter_count > 1 ? ", in_axes=(%s)" : ", in_axes=%s", text_string(&axes));
    const char *out_axes = out_axis ? SPELL(writer, ", out_axes=%d", out_axis) : "";
    callable->text = SPELL(writer, "jax.vmap(%s%s%s)", callable->text, all_lead ? "" : in_axes, out_axes);
    note_op(writer->draft, "vmap");
}

static void shorten(ArrayWriter *writer, Callable *callable) {
    if (strlen(callable->text) < 42) return;
    const char *name = unused_name(writer, "batched mapped per_example fn");
    write_statement(writer, "%s = %s", name, callable->text);
    callable->text = name;
}

/* The arguments after the first, each with a comma before it. */
static const char *other_arguments(ArrayWriter *writer, const Callable *callable) {
    Text text = {.arena = writer->draft->arena};
    for (int i = 1; i < callable->parameter_count; i++)
        text_printf(&text, ", %s", argument_for(writer, callable->parameters[i]).text);
    return text_string(&text);
}

static Tensor unpacked(ArrayWriter *writer, Callable *callable, const char *call) {
    Tensor *results = callable->results;
    int last = callable->result_count - 1;
    if (last == 0) return checked(writer, result_like(writer, results[0], "call", call));
    for (int i = 0; i <= last; i++)
        results[i] = offer(writer, checked(writer, placeholder(writer, results[i], results[i].nouns)));
    if (last == 1) write_statement(writer, "%s, %s = %s", results[0].text, results[1].text, call);
    if (last == 2)
        write_statement(writer, "%s, (%s, %s) = %s", results[0].text, results[1].text, results[2].text, call);
    Tensor x = results[last];
    while (last-- > 0) x = absorbed(writer, x, results[last]);
    return x;
}

static Tensor called(ArrayWriter *writer, Callable *callable, Tensor x) {
    shorten(writer, callable);
    return unpacked(writer, callable,
                    SPELL(writer, "%s(%s%s)", callable->text, x.text, other_arguments(writer, callable)));
}

static Tensor called_with_tangent(ArrayWriter *writer, Callable *callable, Tensor x) {
    shorten(writer, callable);
    const char *function = callable->text, *others = other_arguments(writer, callable);
    if (*others) {
        const char *point = unused_name(writer, "p u z");
        function = SPELL(writer, "lambda %s: %s(%s%s)", point, function, point, others);
    }
    Tensor tangent = find_operand(writer, ROLE_WEIGHT, x.dims, x.text);
    const char *call = SPELL(writer, "jax.jvp(%s, (%s,), (%s,))", function, x.text, tangent.text);
    note_op(writer->draft, "jvp");
    callable->results[1] = slope_of(callable->results[0]);
    callable->results[0].nouns = "primal value y";
    callable->results[1].nouns = "tangent change dy sensitivity";
    callable->result_count = 2;
    return unpacked(writer, callable, call);
}

static Tensor transformed(ArrayWriter *writer, Tensor x, Mode mode, int batch_count, bool with_tangent) {
    if (!require(writer, x.dims.rank >= batch_count && writer->depth < 2)) return x;
    x = named(writer, as_floats(writer, x));
    Tensor example = x;
    int axes[MOST_BATCH_AXES], lengths[MOST_BATCH_AXES], taken = 0;
    for (; taken < batch_count; taken++) {
        axes[taken] = CHANCE(writer, 75) ? 0 : any_axis(writer, example);
        lengths[taken] = example.dims.lengths[axes[taken]];
        example.dims = without_axis(example.dims, axes[taken]);
    }
    Callable callable = write_helper(writer, example, mode);
    if (writer->failed) return x;
    if (mode == BACKWARDS) {
        bool twice = example.dims.rank == 0 && !with_tangent && CHANCE(writer, 30);
        apply_grad(writer, &callable, !twice && !with_tangent);
        if (twice && callable.results[0].dims.rank == 0) apply_grad(writer, &callable, true);
    }
    while (taken--) apply_vmap(writer, &callable, axes[taken], lengths[taken]);
    return with_tangent ? called_with_tangent(writer, &callable, x) : called(writer, &callable, x);
}

static Tensor gradient(ArrayWriter *writer, Tensor x) {
    return transformed(writer, x, BACKWARDS, 0, false);
}

static Tensor descent_step(ArrayWriter *writer, Tensor x) {
    x = named(writer, as_floats(writer, x));
    Tensor slope = named(writer, gradient(writer, x));
    Tensor step = infix(writer, float_literal(writer, ONE_OF(writer, 0.1, 0.01, 0.05)), TIMES, slope);
    require(writer, same_dims(slope.dims, x.dims));
    return infix(writer, x, MINUS, step);
}

static Tensor directional_derivative(ArrayWriter *writer, Tensor x) {
    return transformed(writer, x, FORWARDS, CHANCE(writer, 20) ? 1 : 0, true);
}

static Tensor hessian_times_vector(ArrayWriter *writer, Tensor x) {
    return transformed(writer, x, BACKWARDS, 0, true);
}

Step *const gradient_steps[] = {
    gradient,
    gradient,
    gradient,
    gradient,
    descent_step,
    directional_derivative,
    directional_derivative,
    hessian_times_vector,
    NULL,
};

static int any_batch_count(ArrayWriter *writer, Tensor x) {
    return x.dims.rank > 1 && CHANCE(writer, 35) ? 2 : 1;
}

static Tensor batched(ArrayWriter *writer, Tensor x) {
    return transformed(writer, x, UNDIFFERENTIATED, any_batch_count(writer, x), false);
}

Step *const vmap_steps[] = {batched, NULL};

static Tensor gradient_of_each(ArrayWriter *writer, Tensor x) {
    int batch_count = any_batch_count(writer, x);
    return transformed(writer, x, BACKWARDS, batch_count, CHANCE(writer, 10));
}

Step *const chain_steps[] = {gradient_of_each, NULL};
