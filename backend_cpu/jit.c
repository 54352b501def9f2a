/* From a module to x86 code in memory.
 *
 * The functions are dealt into parts: one that is compiled without optimisation, and a few that are optimised. The
 * parts are compiled side by side, and ORC links them with each other and with the runtime. */
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "backend_cpu/cpu.h"
#include "backend_cpu/host.h"
#include "runtime/runtime.h"

enum { MOST_PARTS = 8, OPS_WORTH_A_PART = 60 };

/* Our own passes have inlined, folded, hoisted and vectorised, so little of LLVM's O2 is left to do. */
static const char PIPELINE[] =
    "function(sroa,early-cse,simplifycfg,instcombine<no-verify-fixpoint>,loop-mssa(loop-rotate,licm),gvn,simplifycfg)";

Part *host_part(Backend *backend, bool optimises) {
    Part *part = part_new(backend, optimises ? "optimised" : "run_once", "x86_64-unknown-linux-gnu", "x86-64",
                          host_features(backend->module, optimises), optimises);
    part->lacks_half = !target_has(backend->module, AKC_FEATURE_F16C);
    part->pipeline = optimises ? PIPELINE : NULL;
    part->after_pipeline = keep_stores_whole;
    return part;
}

typedef struct {
    Part *items[MOST_PARTS + 1];
    int count;
    atomic_int next;
} Parts;

static int usable_cpus(void) {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

static int by_size(const void *a, const void *b) {
    const Func *x = *(Func *const *)a, *y = *(Func *const *)b;
    return x->size != y->size ? y->size - x->size : strcmp(x->name, y->name);
}

/* Each optimised function goes to the part that has the least so far, largest first. */
static void lower_parts(Backend *backend, Parts *parts, int most_optimised, bool names_values) {
    const Module *module = backend->module;
    Func **funcs =
        arena_copy(module->arena, (const void *)module->funcs.items, (size_t)module->funcs.count * sizeof(Func *));
    if (most_optimised > 1) qsort((void *)funcs, (size_t)module->funcs.count, sizeof(Func *), by_size);
    Part *optimised[MOST_PARTS] = {0}, *run_once = NULL;
    int loads[MOST_PARTS] = {0};
    EACH (i, module->funcs) {
        Func *fn = funcs[i];
        if (fn->kind == FUNC_KERNEL) continue;
        int lightest = 0;
        for (int k = 1; k < most_optimised; k++)
            if (loads[k] + (loads[k] ? 0 : OPS_WORTH_A_PART) < loads[lightest]) lightest = k;
        loads[lightest] += fn->is_optimised ? fn->size : 0;
        Part **part = fn->is_optimised ? &optimised[lightest] : &run_once;
        if (!*part) *part = parts->items[parts->count++] = host_part(backend, fn->is_optimised);
        Lowering l = lowering_new(backend, *part, &host_target);
        l.names_values = names_values;
        if (fn->is_optimised) tune_for_host(&l, fn);
        lower_function(&l, fn);
    }
}

const char *cpu_emit(Backend *backend, bool as_llvm) {
    Parts parts = {0};
    lower_parts(backend, &parts, 1, true);
    Text text = {.arena = backend->module->arena};
    for (int i = 0; i < parts.count; i++) text_puts(&text, part_text(backend, parts.items[i], as_llvm));
    return text_string(&text);
}

static void *compile_parts(void *data) {
    Parts *parts = data;
    for (int i = atomic_fetch_add(&parts->next, 1); i < parts->count; i = atomic_fetch_add(&parts->next, 1))
        part_compile(parts->items[i], LLVMObjectFile);
    return NULL;
}

static void require(Backend *backend, LLVMErrorRef error) {
    if (!error) return;
    char *message = LLVMGetErrorMessage(error);
    const char *copy = arena_string(backend->module->arena, message, strlen(message));
    LLVMDisposeErrorMessage(message);
    ICE(backend->module->cx, "ORC: %s", copy);
}

static void start_jit(Backend *backend) {
    require(backend, LLVMOrcCreateLLJIT(&backend->jit, NULL));
    LLVMOrcCSymbolMapPair symbols[RT_COUNT];
    for (int i = 0; i < RT_COUNT; i++) {
        const char *name = arena_printf(backend->module->arena, "akc_rt_%s", runtime_info[i].name);
        LLVMJITSymbolFlags flags = {LLVMJITSymbolGenericFlagsExported | LLVMJITSymbolGenericFlagsCallable, 0};
        symbols[i] = (LLVMOrcCSymbolMapPair){LLVMOrcLLJITMangleAndIntern(backend->jit, name),
                                             {(uintptr_t)akc_runtime_symbol(name), flags}};
    }
    require(backend, LLVMOrcJITDylibDefine(LLVMOrcLLJITGetMainJITDylib(backend->jit),
                                           LLVMOrcAbsoluteSymbols(symbols, RT_COUNT)));
}

AkcEntryFn cpu_compile(Backend *backend, const Func *entry) {
    int cpus = usable_cpus() < MOST_PARTS ? usable_cpus() : MOST_PARTS, started = 0;
    Parts parts = {0};
    lower_parts(backend, &parts, cpus, false);
    pthread_t helpers[MOST_PARTS];
    while (started + 1 < cpus && started + 1 < parts.count &&
           pthread_create(&helpers[started], NULL, compile_parts, &parts) == 0)
        started++;
    compile_parts(&parts);
    while (started) pthread_join(helpers[--started], NULL);
    start_jit(backend);
    for (int i = 0; i < parts.count; i++) {
        part_check(backend, parts.items[i]);
        LLVMMemoryBufferRef object = parts.items[i]->output;
        parts.items[i]->output = NULL;
        require(backend, LLVMOrcLLJITAddObjectFile(backend->jit, LLVMOrcLLJITGetMainJITDylib(backend->jit), object));
    }
    LLVMOrcExecutorAddress address = 0;
    require(backend, LLVMOrcLLJITLookup(backend->jit, &address, symbol_of(backend, entry)));
    return (AkcEntryFn)address;
}
