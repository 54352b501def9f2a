/* LLVM's objects and their lifetimes, and the tables that generated code refers to. */
#include <llvm-c/Analysis.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <llvm/Config/llvm-config.h>
#include <pthread.h>
#include <stdlib.h>

#include "backend_llvm/lower.h"

static void initialise_targets(void) {
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86Target();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86AsmPrinter();
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    LLVMInitializeNVPTXAsmPrinter();
}

const char *backend_llvm_version(void) {
    return LLVM_VERSION_STRING;
}

Backend *backend_new(Module *module) {
    Backend *backend = NEW(module->arena, Backend);
    backend->module = module;
    return backend;
}

static void dispose(void *data) {
    const Backend *backend = data;
    if (backend->jit) LLVMConsumeError(LLVMOrcDisposeLLJIT(backend->jit));
    EACH (i, backend->parts) {
        Part *part = backend->parts.items[i];
        if (part->breakdown.has_happened) continue;
        if (part->output) LLVMDisposeMemoryBuffer(part->output);
        free(part->error);
        LLVMDisposeBuilder(part->builder);
        LLVMDisposeModule(part->module);
        LLVMContextDispose(part->context);
        LLVMDisposeTargetMachine(part->machine);
    }
}

void backend_free(Backend *backend) {
    if (!backend) return;
    if (!backend->breakdown.has_happened) guard_llvm(dispose, backend, &backend->breakdown);
    *backend = (Backend){0};
}

static void set_error(Part *part, const char *message) {
    if (!part->error) part->error = strdup(message);
    if (!part->error) part->breakdown = (Breakdown){.has_happened = true, .is_out_of_memory = true};
}

static void keep_error(Part *part, char *message) {
    if (message && *message) set_error(part, message);
    if (message) LLVMDisposeMessage(message);
}

/* Without a handler, LLVM exits at the first error. */
static void on_diagnostic(LLVMDiagnosticInfoRef info, void *part) {
    if (LLVMGetDiagInfoSeverity(info) == LLVMDSError) keep_error(part, LLVMGetDiagInfoDescription(info));
}

Part *part_new(Backend *backend, const char *name, const char *triple, const char *cpu, const char *features,
               bool optimises) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, initialise_targets);
    LLVMTargetRef target = NULL;
    if (LLVMGetTargetFromTriple(triple, &target, NULL)) ICE(backend->module->cx, "LLVM has no target for %s", triple);
    Part *part = NEW(backend->module->arena, Part);
    part->globals.arena = backend->module->arena;
    part->cache = backend->cache;
    part->optimises = optimises;
    part->machine = LLVMCreateTargetMachine(target, triple, cpu, features,
                                            optimises ? LLVMCodeGenLevelDefault : LLVMCodeGenLevelNone, LLVMRelocPIC,
                                            LLVMCodeModelSmall);
    part->context = LLVMContextCreate();
    LLVMContextSetDiagnosticHandler(part->context, on_diagnostic, part);
    part->module = LLVMModuleCreateWithNameInContext(name, part->context);
    part->builder = LLVMCreateBuilderInContext(part->context);
    PUSH(backend->module->arena, backend->parts, part);
    LLVMSetTarget(part->module, triple);
    LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(part->machine);
    LLVMSetModuleDataLayout(part->module, layout);
    LLVMDisposeTargetData(layout);
    return part;
}

void part_optimise(Part *part) {
    char *message = NULL;
    if (getenv("AKC_VERIFY")) LLVMVerifyModule(part->module, LLVMReturnStatusAction, &message);
    keep_error(part, message);
    if (part->error || !part->pipeline) return;
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMErrorRef error = LLVMRunPasses(part->module, part->pipeline, part->machine, options);
    LLVMDisposePassBuilderOptions(options);
    if (part->after_pipeline) part->after_pipeline(part->module);
    if (!error) return;
    message = LLVMGetErrorMessage(error);
    set_error(part, message);
    LLVMDisposeErrorMessage(message);
}

void part_generate(Part *part, LLVMCodeGenFileType type) {
    char *message = NULL;
    if (!part->error) LLVMTargetMachineEmitToMemoryBuffer(part->machine, part->module, type, &message, &part->output);
    keep_error(part, message);
}

void part_check(Backend *backend, const Part *part) {
    if (part->breakdown.has_happened) raise_breakdown(backend->module->cx, &part->breakdown);
    if (part->error) ICE(backend->module->cx, "LLVM: %s", part->error);
}

const char *part_text(Backend *backend, Part *part, bool as_llvm) {
    Arena *arena = backend->module->arena;
    as_llvm ? part_optimise(part) : part_compile(part, LLVMAssemblyFile);
    part_check(backend, part);
    if (!as_llvm) return arena_string(arena, LLVMGetBufferStart(part->output), LLVMGetBufferSize(part->output));
    char *printed = LLVMPrintModuleToString(part->module);
    const char *text = arena_string(arena, printed, strlen(printed));
    LLVMDisposeMessage(printed);
    return text;
}

int add_site(Backend *backend, const Failure *failure, const Loc *loc) {
    Arena *arena = backend->module->arena;
    Text position = {.arena = arena}, excerpt = {.arena = arena}, as_call = {.arena = arena};
    if (loc) {
        span_print_position(&position, loc->span);
        span_print_excerpt(&excerpt, loc->span);
        loc_print_calls(&excerpt, loc->caller);
        loc_print_calls(&as_call, loc);
    }
    AkcSite site = {
        .position = loc ? position.data : "akc", .excerpt = text_string(&excerpt), .as_call = text_string(&as_call)};
    if (failure) {
        site.kind = failure->kind;
        site.message = failure->message;
        site.hint = failure->hint;
    }
    PUSH(arena, backend->sites, site);
    return backend->sites.count - 1;
}

AkcProgram backend_program(Backend *backend, const char *ptx) {
    const Module *module = backend->module;
    AkcRegion *regions = NEW_ARRAY(module->arena, AkcRegion, module->launches.count);
    bool has_kernels = false;
    EACH (i, module->launches) {
        const Launch *launch = module->launches.items[i];
        const Func *code = launch->kernel ? launch->kernel : launch->chunk;
        regions[i] = (AkcRegion){.kernel = launch->kernel ? code->name : NULL,
                                 .access = launch->access,
                                 .capture_count = launch->capture_count,
                                 .reduction_count = launch->identities.count,
                                 .lanes = launch->lanes,
                                 .is_grid = launch->is_grid,
                                 .shared_bytes = launch->shared_bytes,
                                 .takes = launch->takes,
                                 .offsets = launch->offsets,
                                 .spread_capture = launch->spread_capture,
                                 .prints = launch->prints,
                                 .cost = launch->lanes > 1 ? (launch->cost + 3) / 4 : launch->cost,
                                 .can_fail = (code->effects & FAILS) != 0,
                                 .is_serial = launch->is_serial,
                                 .is_array_op = launch->is_array_op,
                                 .is_exact = launch->is_exact};
        has_kernels |= launch->kernel != NULL;
    }
    return (AkcProgram){backend->sites.items,     regions,
                        backend->sites.count,     module->launches.count,
                        has_kernels ? ptx : NULL, backend->frame_bytes};
}
