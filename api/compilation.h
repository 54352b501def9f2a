/* The inside of a compilation, for the files of this folder. */
#ifndef AKC_API_COMPILATION_H
#define AKC_API_COMPILATION_H

#include "api/pipeline.h"
#include "backend_llvm/backend.h"

/* How far the module has come. Passes change it in place, so there is no way back but to specialise again. */
typedef enum { PHASE_NONE, PHASE_BUILT, PHASE_OPTIMISED, PHASE_LOWERED } Phase;

struct Compilation {
    PassObserver observer; /* first, so that a pointer to it is one to the compilation */
    Context cx;
    CompileOptions options;
    const Source *source;
    Program program;
    Phase phase;
    Backend *backend;
    FuncList bodies; /* by region, as they were before the CPU's passes; empty unless the runtime places regions */
    const char *ptx; /* the last that was generated for a run */
    int ptx_arch;
    Text report;
    TimingList timings;
    double step_start;
};

/* Charges the time since the last step ended to this one. */
void end_step(Compilation *compilation, const char *step);

/* The module as the front end gives it. */
Module *built_module(Compilation *c);
/* Runs the passes for code that is to run under the options' placement. */
Backend *lower_to_run(Compilation *c);

void print_stablehlo(Compilation *c, Text *out);

/* `work` must return, not raise. It runs on the caller's stack if there is no memory for another. */
void run_on_large_stack(void (*work)(void *), void *data);

/* Rough cycles for a typical iteration of a launch with these captures. It raises nothing. */
double estimate_iteration(const Launch *launch, const Func *body, const uint64_t *captures);

RegionFacts describe_region(Arena *arena, const Launch *launch, const Func *body);

/* Orders a report's lines by file and line number, and otherwise leaves them as they came. */
const char *sort_report(Arena *arena, const char *report);

#endif
