/* The pipeline: specialise, run the shared passes, run a target's passes, and hand the module to a back end. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "api/compilation.h"
#include "api/targets.h"
#include "frontend/parse.h"

const char *stage_name(Stage stage) {
    static const char *const names[STAGE_COUNT] = {
        [STAGE_TOKENS] = "tokens",     [STAGE_AST] = "ast",   [STAGE_SSA] = "ssa",
        [STAGE_OPT] = "opt",           [STAGE_LLVM] = "llvm", [STAGE_ASM] = "asm",
        [STAGE_LLVM_GPU] = "llvm-gpu", [STAGE_PTX] = "ptx",   [STAGE_STABLEHLO] = "stablehlo",
    };
    return names[stage];
}

static const char front_end[] = "specialise";

const char *pass_name(int index) {
    if (index-- == 0) return front_end;
    const Pass *const pipelines[] = {shared_passes, gpu_passes, cpu_passes};
    for (int i = 0; i < COUNT_OF(pipelines); i++)
        for (const Pass *pass = pipelines[i]; pass->name; pass++)
            if (index-- == 0) return pass->name;
    return NULL;
}

/* ---- Moving the module along */

static void dump(Compilation *c, Module *module, const char *pass) {
    Text text = {.arena = &c->cx.arena};
    text_printf(&text, "==> after %s <==\n", pass);
    module_print(module, &text);
    c->options.print(text_string(&text));
    end_step(c, "print");
}

/* The dump comes first, since it is most wanted when the module is broken. */
static void after_pass(PassObserver *observer, Module *module, const char *pass) {
    Compilation *c = (Compilation *)observer;
    const char *wanted = c->options.print_after;
    end_step(c, pass);
    if (wanted && (streq(wanted, "all") || streq(wanted, pass))) dump(c, module, pass);
    if (!c->options.verifies) return;
    module_verify(module, pass);
    end_step(c, "verify");
}

static void drop_backend(Compilation *c) {
    if (c->backend) backend_free(c->backend);
    c->backend = NULL;
}

Module *built_module(Compilation *c) {
    if (c->phase == PHASE_BUILT) return c->program.module;
    drop_backend(c);
    Text notes = c->cx.notes;
    bool is_repeat = c->phase != PHASE_NONE;
    if (is_repeat) c->cx.notes = (Text){.arena = &c->cx.arena};
    c->program = specialise(&c->cx, c->source, &c->options.frontend);
    if (is_repeat) c->cx.notes = notes;
    c->program.module->cpu_level = c->options.cpu_level;
    c->program.module->guards_writes = c->options.guards_writes;
    c->phase = PHASE_BUILT;
    after_pass(&c->observer, c->program.module, front_end);
    return c->program.module;
}

static Module *optimised_module(Compilation *c, bool for_gpu) {
    if (c->phase == PHASE_OPTIMISED && c->program.module->targets_gpu == for_gpu) return c->program.module;
    Module *module = built_module(c);
    module->targets_gpu = for_gpu;
    c->phase = PHASE_LOWERED; /* fit for nothing, should a pass fail */
    run_passes(module, shared_passes, &c->observer);
    c->phase = PHASE_OPTIMISED;
    return module;
}

static Backend *lower(Compilation *c, bool for_gpu, bool for_host) {
    Module *module = optimised_module(c, for_gpu);
    c->phase = PHASE_LOWERED;
    if (for_gpu) run_passes(module, gpu_passes, &c->observer);
    if (for_host) run_passes(module, cpu_passes, &c->observer);
    return c->backend = backend_new(module);
}

/* With a choice of device, the shared passes shape the code for the CPU: then a run that never starts the GPU loses
 * nothing by having had the choice. */
static bool is_shaped_for_gpu(const Compilation *c) {
    return c->options.placement == AKC_ON_GPU || c->options.placement == AKC_ON_BOTH;
}

/* Outlining this early also keeps the GPU's passes from reshaping regions that the CPU may run. */
static bool might_repay_gpu(Compilation *c, Module *module) {
    static const double MOST_SECONDS_PER_OP = 3e-9;
    run_passes(module, (const Pass[]){{"outline", outline_regions}, {NULL, NULL}}, NULL);
    if (c->options.is_ahead_of_time) return true;
    if (!module->launches.count) return false;
    if (most_parallel_ops(module) * MOST_SECONDS_PER_OP >= c->options.least_saving) return akc_gpu_driver_exists();
    if (module->report && akc_gpu_driver_exists())
        text_puts(module->report, "auto: the GPU is left out, since the program has little parallel work\n");
    return false;
}

/* Gives each region that can have one a kernel beside its body. */
static void add_kernels(Compilation *c, Module *module) {
    if (c->options.placement == AKC_AUTOMATIC && !might_repay_gpu(c, module)) return;
    module->keeps_cpu_code = module->targets_gpu = true;
    run_passes(module, gpu_passes, &c->observer);
    EACH (i, module->launches) PUSH(&c->cx.arena, c->bodies, module->launches.items[i]->body);
}

Backend *lower_to_run(Compilation *c) {
    AkcPlacement placement = c->options.placement;
    if (placement == AKC_ON_CPU || placement == AKC_ON_GPU) return lower(c, placement == AKC_ON_GPU, true);
    Module *module = optimised_module(c, is_shaped_for_gpu(c));
    c->phase = PHASE_LOWERED;
    add_kernels(c, module);
    run_passes(module, cpu_passes, &c->observer);
    return c->backend = backend_new(module);
}

/* ---- Requests. Each runs under `attempt`, which turns a raised error into a status. */

typedef struct {
    Compilation *c;
    const char *path;
    Stage stage;
    const char **text;
    Executable *executable;
    AkcProgram *program;
    int arch;
    const RegionFacts **facts;
    void (*work)(void *request);
    Status status;
} Request;

static void serve(void *data) {
    Request *request = data;
    Context *cx = &request->c->cx;
    request->status = backend_try(cx, &request->c->backend, request->work, request) ? STATUS_OK : cx->diag.status;
}

static Status attempt(void (*work)(void *), Request request) {
    request.c->step_start = monotonic_seconds();
    request.work = work;
    run_on_large_stack(serve, &request);
    return request.status;
}

static void read_source(void *data) {
    Request *request = data;
    Compilation *c = request->c;
    const akc_source *given = c->options.frontend.sources;
    c->source = given ? source_given(&c->cx, given) : source_read(&c->cx, request->path);
    char buffer[128];
    if (!c->source)
        diag_fail(&c->cx, STATUS_USAGE, "cannot read '%s': %s", request->path ? request->path : "<stdin>",
                  strerror_r(errno, buffer, sizeof buffer));
    end_step(c, "read");
}

static const char *stage_text(Compilation *c, Stage stage) {
    Text out = {.arena = &c->cx.arena};
    switch (stage) {
    case STAGE_TOKENS: tokens_print(&c->cx, &out, c->source); break;
    case STAGE_AST: ast_print(&out, parse_module(&c->cx, c->source)); break;
    case STAGE_SSA: module_print(built_module(c), &out); break;
    case STAGE_OPT: module_print(optimised_module(c, is_shaped_for_gpu(c)), &out); break;
    case STAGE_LLVM:
    case STAGE_ASM: text_puts(&out, cpu_emit(lower(c, is_shaped_for_gpu(c), true), stage == STAGE_LLVM)); break;
    case STAGE_LLVM_GPU:
    case STAGE_PTX: text_puts(&out, gpu_emit(lower(c, true, false), c->options.arch, stage == STAGE_LLVM_GPU)); break;
    case STAGE_STABLEHLO: print_stablehlo(c, &out); break;
    default: ICE(&c->cx, "there is no stage %d", stage);
    }
    return text_string(&out);
}

static void emit(void *data) {
    Request *request = data;
    *request->text = stage_text(request->c, request->stage);
    end_step(request->c, stage_name(request->stage));
}

static void generate_ptx(Compilation *c, int arch) {
    if (arch == c->ptx_arch || !c->program.module->launches.count) return;
    c->ptx = gpu_emit(c->backend, arch, false);
    c->ptx_arch = arch;
    end_step(c, backend_step_name(c->backend, "ptx"));
}

static void refresh_kernels(void *data) {
    Request *request = data;
    generate_ptx(request->c, request->arch);
    AkcProgram fresh = backend_program(request->c->backend, request->c->ptx);
    fresh.regions = request->program->regions;
    *request->program = fresh;
}

static bool generate_for_run(void *self, const AkcGpuInfo *gpu, AkcProgram *program, AkcReason *why) {
    Compilation *c = self;
    int arch = target_usable_arch(gpu, why);
    if (!arch) return false;
    if (c->options.arch && c->options.arch < arch) arch = c->options.arch;
    if (attempt(refresh_kernels, (Request){c, .program = program, .arch = arch}) == STATUS_OK) return true;
    snprintf(why->text, sizeof why->text, "its code could not be generated: %s", c->cx.diag.message);
    return false;
}

static double estimate_for_run(void *self, int region, const uint64_t *captures) {
    const Compilation *c = self;
    return estimate_iteration(c->program.module->launches.items[region], c->bodies.items[region], captures);
}

static void build(void *data) {
    Request *request = data;
    Compilation *c = request->c;
    Backend *backend = lower_to_run(c);
    if (!c->options.skips_cache) backend_use_cache(backend);
    if (is_shaped_for_gpu(c)) generate_ptx(c, c->options.arch);
    AkcEntryFn entry = cpu_compile(backend, c->program.entry);
    *request->executable = (Executable){backend_program(backend, c->ptx),
                                        entry,
                                        c->program.results.items,
                                        c->program.results.count,
                                        {c, generate_for_run, estimate_for_run}};
    end_step(c, backend_step_name(backend, "x86"));
}

static void describe_regions(void *data) {
    Request *request = data;
    Compilation *c = request->c;
    RegionFacts *facts = c->bodies.count ? NEW_ARRAY(&c->cx.arena, RegionFacts, c->bodies.count) : NULL;
    EACH (i, c->bodies)
        facts[i] = describe_region(&c->cx.arena, c->program.module->launches.items[i], c->bodies.items[i]);
    *request->facts = facts;
}

static void order_report(void *data) {
    Request *request = data;
    *request->text = sort_report(&request->c->cx.arena, text_string(&request->c->report));
}

/* ---- The interface */

Compilation *compilation_new(const CompileOptions *options) {
    Compilation *c = calloc(1, sizeof *c);
    if (!c) return NULL;
    context_init(&c->cx);
    if (options->lender) context_borrow(&c->cx, options->lender);
    c->observer.after = after_pass;
    c->report.arena = &c->cx.arena;
    c->options = *options;
    c->options.frontend.report = options->keeps_report ? &c->report : NULL;
    return c;
}

void compilation_free(Compilation *compilation) {
    if (!compilation) return;
    drop_backend(compilation);
    context_free(&compilation->cx);
    free(compilation);
}

Status compilation_read(Compilation *compilation, const char *path) {
    return attempt(read_source, (Request){compilation, .path = path});
}

Status compilation_emit(Compilation *compilation, Stage stage, const char **text) {
    return attempt(emit, (Request){compilation, .stage = stage, .text = text});
}

Status compilation_build(Compilation *compilation, Executable *executable) {
    return attempt(build, (Request){compilation, .executable = executable});
}

Status compilation_report(Compilation *compilation, const char **text) {
    return attempt(order_report, (Request){compilation, .text = text});
}

Status compilation_describe_regions(Compilation *compilation, const RegionFacts **facts) {
    return attempt(describe_regions, (Request){compilation, .facts = facts});
}

const Diag *compilation_error(const Compilation *compilation) {
    return &compilation->cx.diag;
}

const char *compilation_take_notes(Compilation *compilation) {
    Context *cx = &compilation->cx;
    const char *notes = text_string(&cx->notes);
    cx->notes = (Text){.arena = &cx->arena};
    return notes;
}
