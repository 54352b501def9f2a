/* Finding a function's version for a call, or compiling one.
 *
 * No lock is held while compiling, so a forked child never waits for a thread that it lacks. Two threads that miss at
 * once both compile, and both versions are kept. */
#include <stdatomic.h>
#include <stdlib.h>

#include "api/compilation.h"
#include "api/compiling.h"
#include "api/targets.h"

/* A kernel is faster for knowing the size of its block, but a program that tries many should not wait for each. */
enum { MOST_VERSIONS_WITH_FIXED_BLOCKS = 6 };

CompileOptions compile_options(const akc_function *function, Goal goal, AkcPlacement placement) {
    const akc_module *module = function->module;
    const char *verify = getenv("AKC_VERIFY");
    uint32_t flags = module->options.flags;
    return (CompileOptions){.frontend = {.goal = goal,
                                         .entry = function->name,
                                         .sources = module->sources,
                                         .source_count = module->source_count,
                                         .fast_math = flags & AKC_FAST_MATH,
                                         .unchecked = flags & AKC_UNCHECKED,
                                         .checks_races = flags & AKC_CHECK_RACES},
                            .placement = placement,
                            .least_saving = module->least_saving,
                            .arch = module->options.arch,
                            .skips_cache = flags & AKC_NO_CACHE,
                            .verifies = verify && streq(verify, "1")};
}

void pass_on_notes(const akc_module *module, Compilation *compilation) {
    const char *notes = compilation && module->options.note ? compilation_take_notes(compilation) : "";
    if (*notes) module->options.note(module->options.context, notes);
}

static bool has_driver(void) {
    static atomic_int answer; /* 1 more than it, once it is known */
    if (!answer) answer = 1 + akc_gpu_driver_exists();
    return answer > 1;
}

static AkcPlacement placement_for(const Call *call) {
    akc_device device = call->function->module->options.device;
    if (device == AKC_GPU || call->array_flags & AKC_GPU_MEMORY) return AKC_ON_GPU;
    /* A script is compiled as a whole, and looks for the driver only if it has enough work for one. */
    return device == AKC_AUTO && (!call->function->name || has_driver()) ? AKC_AUTOMATIC : AKC_ON_CPU;
}

static bool fits(const Version *version, const Call *call) {
    const Boundary *boundary = &version->boundary;
    if (version->compilation->options.guards_writes != ((call->array_flags & AKC_READ_ONLY) != 0)) return false;
    if (version->placement != placement_for(call) || (size_t)boundary->keyword_count != call->options.keyword_count)
        return false;
    for (int i = 0; i < boundary->keyword_count; i++)
        if (!streq(boundary->keywords[i], call->options.keywords[i])) return false;
    return form_admits(&boundary->given, &call->form) && (!boundary->files || files_are_unchanged(boundary));
}

static bool may_take_long(const Op *op, void *unused) {
    (void)unused;
    if (op->code == OP_RUNTIME) return op->runtime.call != RT_buffer_peek && op->runtime.call != RT_buffer_poke;
    return op_is_loop(op) || op->code == OP_VECTOR_FOR || op->code == OP_ALLOC || (op_effects(op) & LAUNCHES);
}

static bool is_brief(const Version *version) {
    const Module *module = version->compilation->program.module;
    EACH (i, module->funcs) {
        const Func *fn = module->funcs.items[i];
        if (fn->is_recursive || (!fn->is_primitive && region_find(fn->body, may_take_long, NULL))) return false;
    }
    return version->placement != AKC_ON_GPU;
}

static akc_status choose_arch(CompileOptions *options) {
    AkcReason why;
    int present = target_present_arch(&why);
    if (!present) return record_no_gpu(why.text);
    if (options->arch > present) return record_no_gpu("it is older than the architecture that was asked for");
    if (!options->arch) options->arch = present;
    return AKC_OK;
}

static bool keep_boundary(Version *version, const Call *call) {
    size_t count = call->options.keyword_count;
    const char **keywords = pile_take(&version->pile, count * sizeof(char *));
    for (size_t i = 0; keywords && i < count; i++) {
        keywords[i] = pile_string(&version->pile, call->options.keywords[i], strlen(call->options.keywords[i]));
        if (!keywords[i]) return false;
    }
    version->boundary = (Boundary){.keywords = keywords, .keyword_count = (int)count};
    return keywords && copy_form(&version->pile, &version->boundary.given, &call->form);
}

static void fix_block(Version *version, const akc_function *function) {
    int count = 0;
    for (const Version *other = function->versions; other; other = other->next) count++;
    Form *launch = &version->boundary.given.items[PART_LAUNCH];
    for (int i = LAUNCH_BLOCK; i < launch->count && count < MOST_VERSIONS_WITH_FIXED_BLOCKS; i++)
        launch->items[i].is_constant = true;
}

static bool mentions(const Diag *diag, const char *words) {
    return strstr(diag->message, words) || (diag->hint && strstr(diag->hint, words));
}

/* Constants hide other errors too, by making a branch dead; but that would cost a version for every integer. */
static bool asks_for_constant(const Diag *diag) {
    return mentions(diag, "constant") || mentions(diag, "compile time");
}

static akc_status build_version(Version *version, const Call *call) {
    CompileOptions options =
        compile_options(call->function, call->function->name ? GOAL_CALL : GOAL_SCRIPT, version->placement);
    options.frontend.boundary = &version->boundary;
    options.guards_writes = call->array_flags & AKC_READ_ONLY;
    akc_status status = version->placement == AKC_ON_GPU ? choose_arch(&options) : AKC_OK;
    if (status) return status;
    for (Fixing level = FIX_NOTHING; level < FIX_LEVELS; level++) {
        if (level == FIX_INTEGERS && !asks_for_constant(compilation_error(version->compilation))) break;
        if (!fix_constants(&version->boundary.given, level) && level != FIX_NOTHING) continue;
        compilation_free(version->compilation);
        version->boundary.files = NULL;
        Compilation *c = version->compilation = compilation_new(&options);
        if (!c) return record_no_memory();
        Executable built;
        if (compilation_read(c, NULL) == STATUS_OK && compilation_build(c, &built) == STATUS_OK) {
            version->program = built.program;
            version->entry = built.entry;
            version->compiler = built.compiler;
            return AKC_OK;
        }
        if (compilation_error(c)->status != STATUS_ERROR) break;
    }
    return record_diag(compilation_error(version->compilation));
}

static akc_status add_version(const Call *call, Version **added) {
    Version *version = calloc(1, sizeof *version);
    if (!version) return record_no_memory();
    pthread_mutex_init(&version->lock, NULL);
    version->placement = placement_for(call);
    bool is_kept = keep_boundary(version, call);
    if (is_kept) fix_block(version, call->function);
    akc_status status = is_kept ? build_version(version, call) : record_no_memory();
    pass_on_notes(call->function->module, version->compilation);
    if (status) {
        version_free(version);
        return status;
    }
    int taken = form_words(&version->boundary.taken), returned = form_words(&version->boundary.result);
    version->word_count = taken > returned ? taken : returned;
    version->is_brief = is_brief(version);
    version->is_scalar = takes_short_cut(version);
    while (!atomic_compare_exchange_strong(&call->function->versions, &version->next, version)) continue;
    *added = version;
    return AKC_OK;
}

akc_status find_version(Call *call, Version **version) {
    for (*version = call->function->versions; *version; *version = (*version)->next)
        if (fits(*version, call)) return AKC_OK;
    if (call->array_flags & AKC_GPU_MEMORY && call->function->module->options.device == AKC_CPU)
        return record_usage("an array is in the GPU's memory, but the device is the CPU");
    if (call->options.notify && call->options.notify(call->options.context, AKC_WILL_COMPILE))
        return record_interrupt();
    return add_version(call, version);
}

void version_free(Version *version) {
    if (version->gpu_module) akc_gpu_unload(version->gpu_module);
    compilation_free(version->compilation);
    pthread_mutex_destroy(&version->lock);
    pile_free(&version->pile);
    free(version);
}
