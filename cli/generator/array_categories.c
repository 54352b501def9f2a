/* The categories of NumPy and JAX samples, and the file that is written around a chain of steps. */
#include "cli/generator/array_writer.h"

typedef struct {
    Role role; /* of the first parameter */
    int least_rank;
    int weight;                /* how many plain steps one of its own counts for */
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

static Step *const *any_filler(ArrayWriter *writer, Tensor x) {
    static Step *const *const elementwise[] = {arithmetic_steps, arithmetic_steps, maths_steps, choice_steps};
    static Step *const *const others[] = {reduction_steps, normalising_steps, layout_steps, broadcasting_steps};
    if (holds_integers(x) && CHANCE(writer, 70)) return integer_steps;
    return CHANCE(writer, 85) ? DRAW_FROM(writer->draft, elementwise) : DRAW_FROM(writer->draft, others);
}

static Step *const *any_family(ArrayWriter *writer, const Theme *theme) {
    int count = 0;
    while (count < COUNT_OF(theme->families) && theme->families[count]) count++;
    return theme->families[draw_below(writer->draft, count)];
}

static Tensor write_chain(ArrayWriter *writer, const Theme *theme) {
    SampleSize size = writer->draft->sample.size;
    Role role = theme->role == ROLE_REAL && theme->weight == 1 && CHANCE(writer, 8) ? ROLE_INTEGER : theme->role;
    Tensor x = new_input(writer, role, first_dims(writer, theme->least_rank));
    int left = BETWEEN(writer, plans[size].least_steps, plans[size].most_steps);
    /* The category's own step comes first, or after one or two others. */
    int until_marked = CHANCE(writer, 50) ? 0 : BETWEEN(writer, 1, size == SAMPLE_SMALL ? 1 : 2);
    for (int tries = 3 * left; (left > 0 || until_marked >= 0) && require(writer, tries > 0); tries--) {
        bool is_themed = until_marked == 0 || (left >= theme->weight && CHANCE(writer, 50));
        Step *const *family = is_themed ? any_family(writer, theme) : any_filler(writer, x);
        if (!try_steps(writer, &x, until_marked == 0 ? theme->families[0] : family)) continue;
        left -= is_themed ? theme->weight : 1;
        if (--until_marked < 0 && left <= 0) break;
        if (holds_floats(x) && spread_reach(x.spread) > 100 && CHANCE(writer, 50)) x = confined(writer, x, 4);
        if (CHANCE(writer, 45)) x = named(writer, x);
    }
    return x;
}

static void write_return(ArrayWriter *writer, Tensor x) {
    const Definition *definition = &writer->definition;
    const char *results = x.text;
    EACH (i, definition->extra_results) results = SPELL(writer, "%s, %s", results, definition->extra_results.items[i]);
    if (results == x.text && definition->local_count && CHANCE(writer, 20)) {
        const char *extra = definition->locals[draw_below(writer->draft, definition->local_count)].text;
        if (!streq(extra, x.text)) results = SPELL(writer, "%s, %s", results, extra);
    }
    write_statement(writer, "return %s", results);
}

static void add_arguments(ArrayWriter *writer) {
    for (int i = 0; i < writer->definition.parameter_count; i++) {
        const Tensor *parameter = &writer->definition.parameters[i];
        Spread spread = writer->definition.inputs[i];
        SampleArgument argument = {.name = parameter->text, .dtype = parameter->dtype, .rank = parameter->dims.rank};
        for (int axis = 0; axis < argument.rank; axis++) argument.shape[axis] = parameter->dims.lengths[axis];
        add_argument(writer->draft, argument, (int)spread.low, (int)spread.high);
    }
}

static void write_file(ArrayWriter *writer, const Theme *theme) {
    Sample *sample = &writer->draft->sample;
    const char *verb = any_word(writer, theme->verbs);
    sample->entry = unused_name(writer, SPELL(writer, "%s_%s", verb, any_word(writer, theme->nouns)));
    Text body = {.arena = writer->draft->arena}, file = body;
    EACH (i, writer->helpers) text_printf(&body, "\n\n%s", writer->helpers.items[i]);
    text_printf(&body, "\n\n%s", writer->jax && CHANCE(writer, 40) ? "@jax.jit\n" : "");
    text_puts(&body, definition_text(writer, &writer->definition, sample->entry));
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

THEME(arithmetic, ROLE_REAL, 0, 1, "blend scale adjust combine mix update", "signal values inputs terms levels prices",
      {arithmetic_steps})
THEME(maths, ROLE_REAL, 0, 1, "warp shape evaluate compress modulate", "wave curve response potential signal",
      {maths_steps})
THEME(conditional, ROLE_REAL, 0, 1, "clamp select gate threshold clean", "outliers scores values readings signal",
      {choice_steps})
THEME(integer, ROLE_INTEGER, 0, 1, "hash pack bucket encode tally", "codes ids counts cells keys",
      {integer_steps, integer_steps, integer_steps, reduction_steps})
THEME(broadcasting, ROLE_REAL, 1, 1, "compare spread align offset expand", "pairs points rows channels grid",
      {broadcasting_steps, broadcasting_steps, normalising_steps})
THEME(reduction, ROLE_REAL, 1, 1, "pool summarise normalise score measure", "features rows batch errors samples",
      {reduction_steps, reduction_steps, normalising_steps, running_steps})
THEME(product, ROLE_REAL, 1, 1, "project mix attend embed rotate", "features tokens points states inputs",
      {product_steps})
THEME(layout, ROLE_REAL, 1, 1, "crop rearrange fold stitch resample", "image blocks frames patches grid",
      {layout_steps})
THEME(indexing, ROLE_REAL, 1, 1, "gather lookup pick route sample", "rows entries neighbours tokens scores",
      {indexing_steps})
THEME(in_place, ROLE_REAL, 1, 1, "update shift patch advance apply", "buffer boundary field grid cells",
      {in_place_steps, in_place_steps, in_place_steps, mask_steps})
THEME(mask, ROLE_REAL, 1, 1, "filter replace censor repair suppress", "outliers gaps pixels readings noise",
      {mask_steps, mask_steps, choice_steps})
THEME(branch, ROLE_REAL, 0, 2, "choose adapt guard rescale regulate", "mode gain response signal step", {branch_steps})
THEME(loop, ROLE_REAL, 0, 2, "simulate integrate smooth relax accumulate", "system series rows field path",
      {loop_steps, loop_steps, branch_steps, in_place_steps})
THEME(update, ROLE_REAL, 1, 1, "update scatter patch deposit apply", "buffer boundary field grid cells",
      {at_steps, at_steps, indexing_steps})
THEME(cond, ROLE_REAL, 0, 2, "choose adapt guard rescale regulate", "mode gain response signal step", {cond_steps})
THEME(lax_loop, ROLE_REAL, 0, 2, "simulate integrate refine relax accumulate", "system series rows field path",
      {lax_loop_steps, lax_loop_steps, cond_steps})
THEME(scan, ROLE_REAL, 0, 2, "unroll filter track smooth run", "sequence series cell states path", {scan_steps})
THEME(grad, ROLE_REAL, 0, 4, "train fit differentiate probe descend", "step model weights energy params",
      {gradient_steps})
THEME(vmap, ROLE_REAL, 1, 4, "batch map apply evaluate score", "examples rows model points inputs", {vmap_steps})
THEME(grad_vmap, ROLE_REAL, 1, 4, "batch explain probe trace attribute", "gradients examples forces slopes saliency",
      {chain_steps, chain_steps, gradient_steps, vmap_steps})

const Category numpy_categories[] = {
    {"arithmetic", write_arithmetic},
    {"maths", write_maths},
    {"conditional", write_conditional},
    {"integer", write_integer},
    {"broadcasting", write_broadcasting},
    {"reduction", write_reduction},
    {"product", write_product},
    {"layout", write_layout},
    {"indexing", write_indexing},
    {"in_place", write_in_place},
    {"mask", write_mask},
    {"branch", write_branch},
    {"loop", write_loop},
    {NULL, NULL},
};

const Category jax_categories[] = {
    {"arithmetic", write_arithmetic},
    {"maths", write_maths},
    {"conditional", write_conditional},
    {"integer", write_integer},
    {"broadcasting", write_broadcasting},
    {"reduction", write_reduction},
    {"product", write_product},
    {"layout", write_layout},
    {"indexing", write_indexing},
    {"update", write_update},
    {"cond", write_cond},
    {"loop", write_lax_loop},
    {"scan", write_scan},
    {"grad", write_grad},
    {"vmap", write_vmap},
    {"grad_vmap", write_grad_vmap},
    {NULL, NULL},
};
