/* Pairs from existing code: a function with the statements that it needs, typed as the whole file would type it. */
#include <errno.h>
#include <sys/stat.h>

#include "cli/generator/draft.h"
#include "cli/pairs/pairs.h"
#include "frontend/excerpt.h"

enum { MOST_TOKENS_OF_SMALL = 100, MOST_TOKENS_OF_MEDIUM = 300, TRIAL_EXTENT = 8, MOST_TRIAL_ELEMENTS = 1 << 20 };

/* ---- Cutting it out */

typedef struct {
    Context *cx;
    Pair *pair;
} Cutting;

static bool has_word(NameList words, const char *word) {
    EACH (i, words)
        if (streq(words.items[i], word)) return true;
    return false;
}

static SampleDialect dialect_of(NameList packages) {
    if (has_word(packages, "warp")) return SAMPLE_WARP;
    if (has_word(packages, "jax")) return SAMPLE_JAX;
    if (!has_word(packages, "numba") && !has_word(packages, "akc")) return SAMPLE_NUMPY;
    return has_word(packages, "cuda") ? SAMPLE_CUDA : SAMPLE_NUMBA;
}

/* Opening a pipe that is named like a Python file would wait for ever. */
static const Source *read_regular_file(Context *cx, const char *path) {
    struct stat facts;
    if (stat(path, &facts) == 0 && !S_ISREG(facts.st_mode) && !S_ISDIR(facts.st_mode))
        diag_fail(cx, STATUS_ERROR, "it is not a regular file");
    const Source *source = source_read(cx, path);
    if (!source) diag_fail(cx, STATUS_ERROR, "it cannot be read: %s", strerror(errno));
    return source;
}

static void cut_out(void *data) {
    Context *cx = ((Cutting *)data)->cx;
    Pair *pair = ((Cutting *)data)->pair;
    Sample *sample = &pair->sample;
    Excerpt excerpt;
    const Source *file = read_regular_file(cx, pair->path);
    pair->file_text = file->text;
    pair->function_count = excerpt_function(cx, file, (int)pair->task.index, &excerpt);
    if (pair->task.index >= (uint64_t)pair->function_count) diag_fail(cx, STATUS_ERROR, "it defines no function");
    pair->line = excerpt.line;
    *sample = (Sample){dialect_of(excerpt.packages), .category = "existing", excerpt.text, excerpt.name};
    if (!excerpt.text) diag_fail(cx, STATUS_ERROR, "it is a method");
    akc_source given = pair_source(pair);
    const Source *source = source_given(cx, &given);
    pair->fingerprint = fingerprint_of(cx, source, sample->dialect);
    int tokens = pair->fingerprint.token_count;
    sample->size = SAMPLE_SMALL + (tokens > MOST_TOKENS_OF_SMALL) + (tokens > MOST_TOKENS_OF_MEDIUM);
    NameList operations = operations_in(cx, source);
    EACH (i, operations) PUSH(&cx->arena, sample->ops, operations.items[i]);
}

const char *skip_remark(Arena *arena, const Pair *pair, const char *reason) {
    if (!pair->sample.entry) return arena_printf(arena, "%s: note: skipped the file: %s\n", pair->path, reason);
    return arena_printf(arena, "%s:%u: note: skipped %s: %s\n", pair->path, pair->line, pair->sample.entry, reason);
}

/* An excerpt's own line numbers would mean nothing to the user. */
const char *reason_of(Arena *arena, const Diag *diag) {
    Text reason = {.arena = arena};
    if (diag->kind) text_printf(&reason, "%s: ", diag->kind);
    text_puts(&reason, diag->message);
    if (diag->loc.span.source && !streq(diag->loc.span.source->path, PAIR_PATH)) {
        text_puts(&reason, " (at ");
        span_print_position(&reason, diag->loc.span);
        text_puts(&reason, ")");
    }
    return text_string(&reason);
}

Pair existing_pair(Context *cx, const Settings *settings, Task task) {
    Pair pair = {task, .path = settings->files.items[task.file]};
    if (!context_try(cx, cut_out, &(Cutting){cx, &pair})) pair.excuse = reason_of(&cx->arena, &cx->diag);
    cx->diag = (Diag){0};
    return pair;
}

/* ---- Compiling it */

static void take_interface(Arena *arena, Pair *pair) {
    const Interface *interface = &pair->interface;
    Sample *sample = &pair->sample;
    EACH (i, interface->parameters) {
        const Parameter *parameter = &interface->parameters.items[i];
        SampleArgument argument = {parameter->name, parameter->dtype, .element = parameter->element};
        if (parameter->rank > SAMPLE_MOST_AXES) pair->excuse = "an argument has too many axes";
        for (; argument.rank < parameter->rank && !pair->excuse; argument.rank++)
            argument.shape[argument.rank] = parameter->shape[argument.rank];
        PUSH(arena, sample->arguments, argument);
    }
    for (int axis = 0; axis < interface->launch_axes && axis < COUNT_OF(sample->grid); axis++) {
        sample->grid[axis] = interface->is_warp ? TRIAL_EXTENT : 1;
        sample->block[axis] = interface->is_warp ? 0 : TRIAL_EXTENT;
    }
}

static bool lacks_gpu_code(const Findings *findings) {
    const char *ptx = findings->ir[STAGE_PTX], *llvm = findings->ir[STAGE_LLVM_GPU];
    return (ptx && !strstr(ptx, ".entry") && !strstr(ptx, ".func")) || (llvm && !strstr(llvm, "\ndefine "));
}

/* The calls that give it its types are not in the excerpt, so the whole file goes first. If --sig cannot carry the
 * types over, the excerpt may do with those that its own text suggests; failing that, the source is the whole file. */
void compile_existing(Context *cx, const Settings *settings, Pair *pair, Findings *findings) {
    Stage typing = emits(settings, STAGE_STABLEHLO) ? STAGE_STABLEHLO : STAGE_SSA;
    Settings only_typing = *settings;
    only_typing.stages = (StageList){&typing, 1, 0};
    pair->interface.arena = &cx->arena;
    Findings of_file = compile_pair(cx, &only_typing, pair, pair->path);
    pair->signature = of_file.error ? NULL : pair->interface.signature;
    *findings = compile_pair(cx, settings, pair, NULL);
    if (findings->error && !findings->ir[typing] && !of_file.error) {
        pair->signature = NULL;
        pair->sample.source = pair->file_text;
        *findings = compile_pair(cx, settings, pair, NULL);
    }
    if (findings->error && !findings->is_bug)
        pair->excuse = of_file.error ? of_file.reason : findings->reason;
    else if (lacks_gpu_code(findings))
        pair->excuse = "it has no parallel region, and a GPU cannot run it as a whole";
    else if (!findings->error)
        take_interface(&cx->arena, pair);
}

/* ---- Inputs. Integers can index the arrays, and floats suit roots and logarithms. */

const char *make_up_inputs(Arena *arena, const Pair *pair, Sample *sample) {
    Draft draft = {arena, pair->fingerprint.meaning[0], *sample};
    draft.sample.arguments = (__typeof__(sample->arguments)){0};
    EACH (i, sample->arguments) {
        SampleArgument argument = sample->arguments.items[i];
        const char *type = pair->interface.parameters.items[i].type;
        if (type)
            return arena_printf(arena, "--validate makes only numbers and arrays, and '%s' is %s", argument.name, type);
        for (int axis = 0; axis < argument.rank; axis++)
            if (argument.shape[axis] < 0) argument.shape[axis] = TRIAL_EXTENT;
        if (sample_element_count(&argument) > MOST_TRIAL_ELEMENTS)
            return arena_printf(arena, "'%s' has too many elements for --validate to store", argument.name);
        int high = argument.dtype == AKC_B8 ? 1 : argument.dtype < AKC_F16 ? TRIAL_EXTENT - 1 : 2;
        add_argument(&draft, argument, argument.dtype != AKC_B8, high);
    }
    *sample = draft.sample;
    return NULL;
}
