/* From a module to x86 code in memory.
 *
 * The functions are dealt into parts, some optimised and some not. The parts are compiled side by side, and ORC links
 * them with each other and with the runtime. */
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "backend_cpu/cpu.h"
#include "backend_cpu/host.h"
#include "runtime/runtime.h"

enum { MOST_PARTS = 8, OPS_WORTH_A_PART = 60, UNOPTIMISED_OPS_WORTH_A_PART = 400 };

static const char TRIPLE[] = "x86_64-unknown-linux-gnu";

/* Our own passes have inlined, folded, hoisted and vectorised, so little of LLVM's O2 is left to do. */
static const char PIPELINE[] =
    "function(sroa,early-cse,simplifycfg,instcombine<no-verify-fixpoint>,loop-mssa(loop-rotate,licm),gvn,simplifycfg)";

Part *host_part(Backend *backend, bool optimises) {
    Part *part = part_new(backend, optimises ? "optimised" : "run_once", TRIPLE, "x86-64",
                          host_features(backend->module, optimises), optimises);
    part->lacks_half = !target_has(backend->module, AKC_FEATURE_F16C);
    part->pipeline = optimises ? PIPELINE : NULL;
    part->after_pipeline = keep_stores_whole;
    return part;
}

typedef struct {
    Backend *backend;
    LLVMTargetRef x86;
    Part *items[2 * MOST_PARTS];
    int count;
    atomic_int next;
    LLVMErrorRef jit_error;
} Parts;

static int usable_cpus(void) {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

/* With the optimised first, their sites keep their numbers when the rest is edited, so the cache still has them. */
static int by_cost(const void *a, const void *b) {
    const Func *x = *(Func *const *)a, *y = *(Func *const *)b;
    if (x->is_optimised != y->is_optimised) return y->is_optimised - x->is_optimised;
    return x->size != y->size ? y->size - x->size : strcmp(x->name, y->name);
}

typedef struct {
    Part *part;
    int load;
} Pile;

static Pile *lightest(Pile *piles, int count, int ops_worth_a_part) {
    Pile *best = piles;
    for (Pile *pile = piles + 1; pile < piles + count; pile++)
        if ((pile->part ? pile->load : ops_worth_a_part) < best->load) best = pile;
    return best;
}

/* Each function goes to the part of its kind that has the least so far, largest first. */
static void lower_parts(Backend *backend, Parts *parts, int most_of_a_kind, bool names_values) {
    const Module *module = backend->module;
    Func **funcs =
        arena_copy(module->arena, (const void *)module->funcs.items, (size_t)module->funcs.count * sizeof(Func *));
    if (!names_values) qsort((void *)funcs, (size_t)module->funcs.count, sizeof(Func *), by_cost);
    Pile optimised[MOST_PARTS] = {0}, run_once[MOST_PARTS] = {0};
    EACH (i, module->funcs) {
        Func *fn = funcs[i];
        if (fn->kind == FUNC_KERNEL) continue;
        Pile *pile = fn->is_optimised ? lightest(optimised, most_of_a_kind, OPS_WORTH_A_PART)
                                      : lightest(run_once, most_of_a_kind, UNOPTIMISED_OPS_WORTH_A_PART);
        pile->load += fn->size;
        if (!pile->part) pile->part = parts->items[parts->count++] = host_part(backend, fn->is_optimised);
        Lowering l = lowering_new(backend, pile->part, &host_target);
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

/* ORC only links, so it is given a bare target. Left to itself, it would digest all the host's features twice. */
static LLVMErrorRef start_jit(Backend *backend, LLVMTargetRef x86) {
    LLVMTargetMachineRef machine =
        LLVMCreateTargetMachine(x86, TRIPLE, "x86-64", "", LLVMCodeGenLevelNone, LLVMRelocPIC, LLVMCodeModelSmall);
    LLVMOrcLLJITBuilderRef builder = LLVMOrcCreateLLJITBuilder();
    LLVMOrcLLJITBuilderSetJITTargetMachineBuilder(builder,
                                                  LLVMOrcJITTargetMachineBuilderCreateFromTargetMachine(machine));
    return LLVMOrcCreateLLJIT(&backend->jit, builder);
}

/* The first thread to run out of parts starts the JIT. */
static void *compile_parts(void *data) {
    Parts *parts = data;
    int i = 0;
    while ((i = atomic_fetch_add(&parts->next, 1)) < parts->count) part_compile(parts->items[i], LLVMObjectFile);
    if (i == parts->count) parts->jit_error = start_jit(parts->backend, parts->x86);
    return NULL;
}

static void require(Backend *backend, LLVMErrorRef error) {
    if (!error) return;
    char *message = LLVMGetErrorMessage(error);
    const char *copy = arena_string(backend->module->arena, message, strlen(message));
    LLVMDisposeErrorMessage(message);
    ICE(backend->module->cx, "ORC: %s", copy);
}

static bool is_called(const Parts *parts, const char *symbol) {
    for (int i = 0; i < parts->count; i++)
        if (LLVMGetNamedFunction(parts->items[i]->module, symbol)) return true;
    return false;
}

static void define_runtime(Backend *backend, const Parts *parts) {
    static const char *const names[RT_COUNT] = {
#define CALL(name, result, parameters, effects) "akc_rt_" #name,
#include "runtime/calls.def"
#undef CALL
    };
    LLVMJITSymbolFlags flags = {LLVMJITSymbolGenericFlagsExported | LLVMJITSymbolGenericFlagsCallable, 0};
    LLVMOrcCSymbolMapPair symbols[RT_COUNT];
    size_t count = 0;
    for (int i = 0; i < RT_COUNT; i++)
        if (is_called(parts, names[i]))
            symbols[count++] = (LLVMOrcCSymbolMapPair){LLVMOrcLLJITMangleAndIntern(backend->jit, names[i]),
                                                       {(uintptr_t)akc_runtime_symbol(names[i]), flags}};
    require(backend,
            LLVMOrcJITDylibDefine(LLVMOrcLLJITGetMainJITDylib(backend->jit), LLVMOrcAbsoluteSymbols(symbols, count)));
}

AkcEntryFn cpu_compile(Backend *backend, const Func *entry) {
    int cpus = usable_cpus() < MOST_PARTS ? usable_cpus() : MOST_PARTS, started = 0;
    Parts parts = {.backend = backend};
    lower_parts(backend, &parts, cpus, false);
    parts.x86 = LLVMGetTargetMachineTarget(parts.items[0]->machine);
    pthread_t helpers[MOST_PARTS];
    while (started + 1 < cpus && started + 1 < parts.count &&
           pthread_create(&helpers[started], NULL, compile_parts, &parts) == 0)
        started++;
    compile_parts(&parts);
    while (started) pthread_join(helpers[--started], NULL);
    require(backend, parts.jit_error);
    define_runtime(backend, &parts);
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
