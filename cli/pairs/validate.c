/* --validate: calls a function through akc.h, and notes what went in and what came out. */
#include <inttypes.h>

#include "cli/pairs/pairs.h"
#include "runtime/half.h"

static const char WARP_LAUNCHER[] = "__launch__";

typedef struct {
    Arena *arena;
    const Sample *sample;
    akc_value *arguments;
} Trial;

/* ---- Inputs */

static void store_element(void *data, akc_dtype dtype, int64_t index, double value) {
    int64_t whole = value < 0x1p63 ? (int64_t)value : (int64_t)(value - 0x1p64);
    switch (dtype) {
    case AKC_F16: ((uint16_t *)data)[index] = half_from_double(value); break;
    case AKC_F32: ((float *)data)[index] = (float)value; break;
    case AKC_F64: ((double *)data)[index] = value; break;
    case AKC_C64: ((float *)data)[2 * index] = (float)value; break;
    case AKC_C128: ((double *)data)[2 * index] = value; break;
    default: memcpy((char *)data + (size_t)index * dtype_size(dtype), &whole, dtype_size(dtype)); /* little-endian */
    }
}

static akc_value value_of(Arena *arena, const Sample *sample, const SampleArgument *argument) {
    akc_value value = {argument->rank ? AKC_ARRAY : AKC_NUMBER, argument->dtype,
                       sample->dialect == SAMPLE_JAX ? AKC_JAX : 0, .rank = argument->rank};
    if (!argument->rank) {
        if (argument->dtype >= AKC_F16)
            value.as.number.real = argument->values[0];
        else
            store_element(&value.as.integer, AKC_I64, 0, argument->values[0]);
        return value;
    }
    int64_t count = sample_element_count(argument);
    value.as.array.shape = argument->shape;
    value.as.array.data = arena_alloc(arena, (size_t)count * dtype_size(argument->dtype));
    for (int64_t i = 0; i < count; i++) store_element(value.as.array.data, argument->dtype, i, argument->values[i]);
    return value;
}

/* ---- Lists of values, as JSON without the brackets */

static void list_tensor(Text *list, const char *name, const akc_value *value) {
    text_puts(list, list->length ? ",{" : "{");
    if (name) {
        text_puts(list, "\"name\":");
        json_string(list, name);
        text_puts(list, ",");
    }
    json_tensor(list, value);
    text_puts(list, "}");
}

/* Trees are flattened, as JAX's are. Their strings and Nones are no data. */
static void list_results(Text *list, const akc_value *result) {
    if (result->kind == AKC_NUMBER || result->kind == AKC_ARRAY) list_tensor(list, NULL, result);
    if (result->kind != AKC_TUPLE && result->kind != AKC_LIST && result->kind != AKC_DICT) return;
    for (size_t i = 0; i < result->as.group.count; i++)
        if (result->kind != AKC_DICT || i % 2) list_results(list, &result->as.group.items[i]);
}

static bool has_changed(const Trial *trial, int index) {
    const SampleArgument *argument = &trial->sample->arguments.items[index];
    akc_value before = value_of(trial->arena, trial->sample, argument);
    size_t bytes = (size_t)sample_element_count(argument) * dtype_size(argument->dtype);
    return memcmp(before.as.array.data, trial->arguments[index].as.array.data, bytes) != 0;
}

static void note_results(const Trial *trial, const akc_value *result, Findings *findings) {
    Text outputs = {.arena = trial->arena}, changed = outputs;
    list_results(&outputs, result);
    EACH (i, trial->sample->arguments) {
        const SampleArgument *argument = &trial->sample->arguments.items[i];
        if (!argument->rank) continue;
        if (result->kind == AKC_NONE)
            list_tensor(&outputs, argument->name, &trial->arguments[i]);
        else if (has_changed(trial, i))
            list_tensor(&changed, argument->name, &trial->arguments[i]);
    }
    findings->outputs = text_string(&outputs);
    findings->changed = changed.data;
}

/* ---- The call */

static bool is_warp_kernel(const Sample *sample) {
    return sample->dialect == SAMPLE_WARP && sample->grid[0];
}

/* akc.h launches only Numba's kernels itself. */
static const char *warp_launcher(Arena *arena, const Sample *sample) {
    Text names = {.arena = arena}, dim = names;
    EACH (i, sample->arguments) text_printf(&names, "__%d__, ", i);
    for (int axis = 0; axis < 3 && sample->grid[axis]; axis++) text_printf(&dim, "%" PRId64 ", ", sample->grid[axis]);
    return arena_printf(arena, "import warp as __warp__\ndef %s(%s):\n    __warp__.launch(%s, (%s), (%s))\n",
                        WARP_LAUNCHER, text_string(&names), sample->entry, text_string(&dim), text_string(&names));
}

static int drop_output(void *context, int stream, const char *text, size_t length) {
    (void)context, (void)stream, (void)text, (void)length;
    return 0;
}

static akc_call_options launch_of(const Sample *sample) {
    akc_call_options how = {.size = sizeof how, .write = drop_output};
    how.launches = sample->grid[0] && !is_warp_kernel(sample);
    for (int axis = 0; axis < 3 && how.launches; axis++) {
        how.grid[axis] = sample->grid[axis] ? sample->grid[axis] : 1;
        how.block[axis] = sample->block[axis] ? sample->block[axis] : 1;
    }
    return how;
}

/* One thread, so that atomics happen in one order. The cache would only fill with code that is never wanted again. */
static void run_trial(const Trial *trial, const Settings *settings, const Pair *pair, Findings *findings) {
    const Sample *sample = trial->sample;
    akc_options options = {sizeof options, settings->device == DEVICE_GPU ? AKC_GPU : AKC_CPU, AKC_NO_CACHE,
                           .threads = 1};
    bool needs_launcher = is_warp_kernel(sample);
    SourceList sources = pair_sources(trial->arena, pair);
    if (needs_launcher)
        PUSH(trial->arena, sources, (akc_source){warp_launcher(trial->arena, sample), .path = "<launch>"});
    akc_call_options how = launch_of(sample);
    akc_module *module = NULL;
    akc_function *function = NULL;
    akc_value result = {.kind = AKC_NONE};
    akc_status status = akc_compile(sources.items, (size_t)sources.count, &options, &module);
    if (!status) status = akc_lookup(module, needs_launcher ? WARP_LAUNCHER : sample->entry, &function);
    if (!status) status = akc_call(function, trial->arguments, (size_t)sample->arguments.count, &how, &result);
    if (status)
        findings->error = arena_printf(trial->arena, "%s", akc_last_error()->report);
    else
        note_results(trial, &result, findings);
    akc_release(&result);
    akc_module_free(module);
}

void validate(Context *cx, const Settings *settings, const Pair *pair, Findings *findings) {
    Sample copy = pair->sample, *sample = &copy;
    if (pair->path && findings->error) return;
    const char *obstacle = pair->path ? make_up_inputs(&cx->arena, pair, sample) : NULL;
    if (obstacle) {
        findings->error = arena_printf(&cx->arena, "akc: error: %s\n", obstacle);
        return;
    }
    Trial trial = {&cx->arena, sample, NEW_ARRAY(&cx->arena, akc_value, sample->arguments.count)};
    Text inputs = {.arena = &cx->arena};
    EACH (i, sample->arguments) {
        trial.arguments[i] = value_of(&cx->arena, sample, &sample->arguments.items[i]);
        if (pair->path && pair->interface.parameters.items[i].is_weak) trial.arguments[i].flags = AKC_WEAK;
        list_tensor(&inputs, sample->arguments.items[i].name, &trial.arguments[i]);
    }
    findings->inputs = text_string(&inputs);
    if (!findings->error) run_trial(&trial, settings, pair, findings);
}
