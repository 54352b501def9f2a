/* The categories of NumPy and JAX samples, and the file that is written around a chain of steps. */
#include "cli/generator/array_writer.h"

typedef struct {
    Role role; /* of the first parameter */
    int least_rank;
    const char *verbs, *nouns; /* for the entry's name */
    Step *const *families[4];  /* of the steps that mark the category; the first is always taken */
} Theme;

static const struct {
    int least_steps, most_steps, longest;
} plans[SAMPLE_SIZE_COUNT] = {[SAMPLE_SMALL] = {2, 3, 4}, [SAMPLE_MEDIUM] = {4, 6, 7}, [SAMPLE_LARGE] = {7, 11, 5}};

static Dims first_dims(ArrayWriter *writer, int least_rank) {
    int rank = (int)ONE_OF(writer, 0, 1, 1, 1, 1, 2, 2, 2, 2, 2, 2, 3, 3, 3, 4);
    bool large = writer->draft->sample.size == SAMPLE_LARGE;
    if (rank < least_rank || (large && rank == 0)) rank = least_rank + BETWEEN(writer, large && !least_rank, 1);
    Dims dims = any_dims(writer, rank);
    int kept = -1;
    if (large) dims.lengths[kept = BETWEEN(writer, 0, rank - 1)] = BETWEEN(writer, LONG_AXIS, rank < 3 ? 200 : 70);
    while (dims_size(dims) > (large ? 600 : 150)) {
        int axis = BETWEEN(writer, 0, rank - 1);
        if (axis != kept && dims.lengths[axis] > 1) dims.lengths[axis]--;
    }
    return dims;
}

static Step *const *any_family(ArrayWriter *writer, const Theme *theme) {
    static Step *const *const fillers[] = {
        arithmetic_steps, arithmetic_steps, arithmetic_steps, maths_steps, maths_steps, choice_steps,
    };
    int count = 0;
    while (count < COUNT_OF(theme->families) && theme->families[count]) count++;
    if (theme->role != ROLE_INTEGER && CHANCE(writer, 45)) return DRAW_FROM(writer->draft, fillers);
    return theme->families[draw_below(writer->draft, count)];
}

static Tensor write_chain(ArrayWriter *writer, const Theme *theme) {
    SampleSize size = writer->draft->sample.size;
    Tensor x = new_input(writer, theme->role, first_dims(writer, theme->least_rank));
    int count = BETWEEN(writer, plans[size].least_steps, plans[size].most_steps);
    int marked = BETWEEN(writer, 0, count > 3 ? 2 : count - 1);
    for (int taken = 0, tries = 0; taken < count && require(writer, tries < 3 * count); tries++) {
        if (!try_steps(writer, &x, taken == marked ? theme->families[0] : any_family(writer, theme))) continue;
        if (++taken == count) break;
        if (holds_floats(x) && spread_reach(x.spread) > 100 && CHANCE(writer, 50)) x = confined(writer, x, 4);
        if (CHANCE(writer, 45)) x = named(writer, x);
    }
    return x;
}

static void write_return(ArrayWriter *writer, Tensor x) {
    const Definition *definition = &writer->definition;
    const char *results = x.text;
    for (int i = definition->local_count - 1, extra = CHANCE(writer, 25) ? 2 : 0; i >= 0 && extra > 0; i--) {
        if (streq(definition->locals[i].text, x.text) || CHANCE(writer, 50)) continue;
        results = SPELL(writer, "%s, %s", results, definition->locals[i].text);
        extra -= BETWEEN(writer, 1, 2);
    }
    write_statement(writer, "return %s", results);
}

static void add_arguments(ArrayWriter *writer) {
    for (int i = 0; i < writer->definition.parameter_count; i++) {
        const Tensor *parameter = &writer->definition.parameters[i];
        SampleArgument argument = {.name = parameter->text, .dtype = parameter->dtype, .rank = parameter->dims.rank};
        for (int axis = 0; axis < argument.rank; axis++) argument.shape[axis] = parameter->dims.lengths[axis];
        add_argument(writer->draft, argument, (int)parameter->spread.low, (int)parameter->spread.high);
    }
}

static void write_file(ArrayWriter *writer, const Theme *theme) {
    Sample *sample = &writer->draft->sample;
    const char *verb = any_word(writer, theme->verbs);
    sample->entry = unused_name(writer, SPELL(writer, "%s_%s", verb, any_word(writer, theme->nouns)));
    Text body = {.arena = writer->draft->arena}, file = body;
    EACH (i, writer->helpers) text_printf(&body, "\n\n%s", writer->helpers.items[i]);
    text_printf(&body, "\n\n%s", writer->jax && CHANCE(writer, 40) ? "@jax.jit\n" : "");
    text_puts(&body, definition_text(writer, sample->entry));
    const char *code = text_string(&body);
    if (strstr(code, "jax.")) text_puts(&file, "import jax\n");
    text_puts(&file, writer->jax ? "import jax.numpy as jnp\n" : "import numpy as np\n");
    if (strstr(code, "lax.")) text_puts(&file, "from jax import lax\n");
    text_puts(&file, code);
    sample->source = text_string(&file);
}

static void write_sample(Draft *draft, const Theme *theme) {
    ArrayWriter writer;
    do {
        draft->sample.ops.count = 0;
        writer = (ArrayWriter){.draft = draft, .jax = draft->sample.dialect == SAMPLE_JAX};
        writer.real = draw_chance(draft, 35) ? AKC_F32 : usual_float(&writer);
        for (int i = 0; i < COUNT_OF(writer.usual_lengths); i++)
            writer.usual_lengths[i] = draw_between(draft, 2, plans[draft->sample.size].longest + i);
        write_return(&writer, write_chain(&writer, theme));
    } while (writer.failed);
    write_file(&writer, theme);
    add_arguments(&writer);
}

#define THEME(name, ...)                                                                                               \
    static void write_##name(Draft *draft) {                                                                           \
        static const Theme theme = {__VA_ARGS__};                                                                      \
        write_sample(draft, &theme);                                                                                   \
    }

THEME(arithmetic, ROLE_REAL, 0, "blend scale adjust combine mix update", "signal values inputs terms levels prices",
      {arithmetic_steps})
THEME(maths, ROLE_REAL, 0, "warp shape evaluate compress modulate", "wave curve response potential signal",
      {maths_steps})
THEME(conditional, ROLE_REAL, 0, "clamp select gate threshold clean", "outliers scores values readings signal",
      {choice_steps})
THEME(integer, ROLE_INTEGER, 0, "hash pack bucket encode tally", "codes ids counts cells keys",
      {integer_steps, integer_steps, integer_steps, reduction_steps})
THEME(reduction, ROLE_REAL, 1, "pool summarise normalise score measure", "features rows batch errors samples",
      {reduction_steps, normalising_steps, running_steps})

const Category numpy_categories[] = {
    {"arithmetic", write_arithmetic}, {"maths", write_maths},         {"conditional", write_conditional},
    {"integer", write_integer},       {"reduction", write_reduction}, {NULL, NULL},
};

const Category jax_categories[] = {
    {"arithmetic", write_arithmetic}, {"maths", write_maths},         {"conditional", write_conditional},
    {"integer", write_integer},       {"reduction", write_reduction}, {NULL, NULL},
};
