/* Starts a draft, hands it to its category's writer, and supplies the random draws. */
#include "cli/generator/draft.h"

static const struct {
    const char *name;
    const Category *categories;
} dialects[SAMPLE_DIALECT_COUNT] = {
    [SAMPLE_NUMBA] = {"numba", numba_categories}, [SAMPLE_CUDA] = {"cuda", cuda_categories},
    [SAMPLE_NUMPY] = {"numpy", numpy_categories}, [SAMPLE_WARP] = {"warp", warp_categories},
    [SAMPLE_JAX] = {"jax", jax_categories},
};

const char *sample_dialect_name(SampleDialect dialect) {
    return dialects[dialect].name;
}

const char *sample_size_name(SampleSize size) {
    static const char *const names[SAMPLE_SIZE_COUNT] = {"any", "small", "medium", "large"};
    return names[size];
}

const char *sample_category(SampleDialect dialect, int index) {
    return dialects[dialect].categories[index].name;
}

int64_t sample_element_count(const SampleArgument *argument) {
    int64_t count = 1;
    for (int axis = 0; axis < argument->rank; axis++) count *= argument->shape[axis];
    return count;
}

/* SplitMix64, by Steele, Lea and Flood. */
static uint64_t draw_bits(Draft *draft) {
    uint64_t bits = draft->state += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
}

int draw_below(Draft *draft, int count) {
    return (int)((draw_bits(draft) >> 32) * (uint64_t)count >> 32);
}

int draw_between(Draft *draft, int low, int high) {
    return low + draw_below(draft, high - low + 1);
}

bool draw_chance(Draft *draft, int percent) {
    return draw_below(draft, 100) < percent;
}

void note_op(Draft *draft, const char *name) {
    EACH (i, draft->sample.ops)
        if (streq(draft->sample.ops.items[i], name)) return;
    PUSH(draft->arena, draft->sample.ops, name);
}

void add_argument(Draft *draft, SampleArgument argument, int low, int high) {
    int steps = argument.dtype >= AKC_F16 ? 64 : 1;
    int64_t count = sample_element_count(&argument);
    double *values = NEW_ARRAY(draft->arena, double, count);
    for (int64_t i = 0; i < count; i++) values[i] = (double)draw_between(draft, low * steps, high * steps) / steps;
    argument.values = values;
    PUSH(draft->arena, draft->sample.arguments, argument);
}

static const Category *choose_category(Draft *draft, const SampleRequest *request) {
    const Category *categories = dialects[request->dialect].categories;
    int count = 0;
    for (; categories[count].name; count++)
        if (request->category && streq(request->category, categories[count].name)) return &categories[count];
    return &categories[draw_below(draft, count)];
}

Sample generate_sample(Arena *arena, const SampleRequest *request, uint64_t index) {
    static const SampleSize usual_sizes[] = {SAMPLE_SMALL, SAMPLE_SMALL, SAMPLE_MEDIUM, SAMPLE_MEDIUM, SAMPLE_LARGE};
    Draft draft = {.arena = arena, .state = request->seed};
    draft.state = draw_bits(&draft) ^ index;
    draft.state = draw_bits(&draft) ^ request->dialect;
    const Category *category = choose_category(&draft, request);
    draft.sample.dialect = request->dialect;
    draft.sample.category = category->name;
    draft.sample.size = request->size ? request->size : DRAW_FROM(&draft, usual_sizes);
    category->write(&draft);
    return draft.sample;
}
