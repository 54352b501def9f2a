/* From a module to x86 code in memory.
 *
 * The functions are dealt into parts, some optimised and some not. The parts are compiled side by side, and ORC links
 * them with each other and with the runtime. */
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "backend_cpu/cpu.h"
#include "backend_cpu/host.h"
#include "runtime/runtime.h"

enum { MOST_PARTS = 8, OPS_WORTH_A_PART = 60, UNOPTIMISED_OPS_WORTH_A_PART = 400, HELPER_STACK_BYTES = 16 << 20 };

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
        lower_host_function(&l, fn);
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
static void start_jit(void *data) {
    Parts *parts = data;
    LLVMTargetMachineRef machine = LLVMCreateTargetMachine(parts->x86, TRIPLE, "x86-64", "", LLVMCodeGenLevelNone,
                                                           LLVMRelocPIC, LLVMCodeModelSmall);
    LLVMOrcLLJITBuilderRef builder = LLVMOrcCreateLLJITBuilder();
    LLVMOrcLLJITBuilderSetJITTargetMachineBuilder(builder,
                                                  LLVMOrcJITTargetMachineBuilderCreateFromTargetMachine(machine));
    parts->jit_error = LLVMOrcCreateLLJIT(&parts->backend->jit, builder);
}

static void compile_to_object(void *part) {
    part_compile(part, LLVMObjectFile);
}

/* The first thread to run out of parts starts the JIT. */
static void *compile_parts(void *data) {
    Parts *parts = data;
    int i = 0;
    while ((i = atomic_fetch_add(&parts->next, 1)) < parts->count)
        start_llvm(compile_to_object, parts->items[i], &parts->items[i]->breakdown);
    if (i == parts->count) start_llvm(start_jit, parts, &parts->backend->breakdown);
    return NULL;
}

/* A thread's default stack follows `ulimit -s`, which may be too small for LLVM. */
static void compile_side_by_side(Parts *parts, int threads) {
    pthread_t helpers[MOST_PARTS];
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, HELPER_STACK_BYTES);
    int started = 0;
    while (started + 1 < threads && has_room_for_llvm(HELPER_STACK_BYTES) &&
           pthread_create(&helpers[started], &attributes, compile_parts, parts) == 0)
        started++;
    pthread_attr_destroy(&attributes);
    compile_parts(parts);
    while (started) pthread_join(helpers[--started], NULL);
}

static void require(Backend *backend, LLVMErrorRef error) {
    if (!error) return;
    Breakdown failure = {.is_out_of_memory = errno == ENOMEM};
    char *message = LLVMGetErrorMessage(error);
    snprintf(failure.message, sizeof failure.message, "%s", message);
    LLVMDisposeErrorMessage(message);
    raise_breakdown(backend->module->cx, &failure);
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
    int cpus = usable_cpus() < MOST_PARTS ? usable_cpus() : MOST_PARTS;
    Parts parts = {.backend = backend};
    lower_parts(backend, &parts, cpus, false);
    parts.x86 = LLVMGetTargetMachineTarget(parts.items[0]->machine);
    compile_side_by_side(&parts, cpus < parts.count ? cpus : parts.count);
    if (backend->breakdown.has_happened) raise_breakdown(backend->module->cx, &backend->breakdown);
    require(backend, parts.jit_error);
    for (int i = 0; i < parts.count; i++) part_check(backend, parts.items[i]);
    define_runtime(backend, &parts);
    for (int i = 0; i < parts.count; i++) {
        LLVMMemoryBufferRef object = parts.items[i]->output;
        parts.items[i]->output = NULL;
        require(backend, LLVMOrcLLJITAddObjectFile(backend->jit, LLVMOrcLLJITGetMainJITDylib(backend->jit), object));
    }
    LLVMOrcExecutorAddress address = 0;
    require(backend, LLVMOrcLLJITLookup(backend->jit, &address, symbol_of(backend, entry)));
    return (AkcEntryFn)address;
}
