/* One compilation, from a source file to the text of a stage or to code that can be run.
 *
 * Nothing here exits or prints. A function that returns any status but STATUS_OK has left the reason in
 * compilation_error. Whatever a compilation hands out lives until it is freed. */
#ifndef AKC_API_PIPELINE_H
#define AKC_API_PIPELINE_H

#include "frontend/frontend.h"
#include "runtime/runtime.h"

typedef enum {
    STAGE_TOKENS,
    STAGE_AST,
    STAGE_SSA,
    STAGE_OPT,
    STAGE_LLVM,
    STAGE_ASM,
    STAGE_LLVM_GPU,
    STAGE_PTX,
    STAGE_STABLEHLO,
    STAGE_COUNT,
} Stage;

const char *stage_name(Stage stage);

static inline bool stage_is_for_gpu(Stage stage) {
    return stage == STAGE_LLVM_GPU || stage == STAGE_PTX;
}

/* The front end, then the passes of every pipeline; a name may come more than once. NULL after the last. */
const char *pass_name(int index);

typedef struct {
    FrontendOptions frontend; /* its report is set by the compilation */
    AkcPlacement placement;   /* of the regions that the host's code launches */
    double least_saving;      /* AKC_AUTOMATIC: a program that cannot save so many seconds gets no kernels */
    int arch;                 /* of GPU code: 90 for sm_90. With 0, it is generated when a run starts its GPU */
    int cpu_level;            /* 3 for x86-64-v3; 0 for this machine */
    bool is_ahead_of_time;    /* it may run on a machine with other devices */
    bool verifies;            /* check the IR after the front end and after each pass */
    bool guards_writes;       /* some argument is a read-only array */
    Context *lender;          /* see context_borrow; or NULL */
    bool keeps_report;
    bool skips_cache;        /* neither read nor write the disk cache */
    const char *print_after; /* a pass, "all" or NULL */
    /* Given each dump as it is made, so that a crash in a later pass cannot lose it. */
    void (*print)(const char *text);
} CompileOptions;

/* What is known of a region that has code for both devices. */
typedef struct {
    const char *path; /* NULL inside a library function that is compiled on its own */
    unsigned line;
    const char *kind;         /* "kernel", "parallel loop", "array expression" or "reduction" */
    bool depends_on_order;    /* the order of its atomics decides its results */
    const AkcOutput *outputs; /* as in AkcComparison */
} RegionFacts;

typedef struct {
    AkcProgram program;
    AkcEntryFn entry;
    const EntryResult *results;
    int result_count;
    AkcCompiler compiler;
} Executable;

typedef struct Compilation Compilation;

/* Returns NULL if there is no memory. What the options point to must outlive the compilation. */
Compilation *compilation_new(const CompileOptions *options);
void compilation_free(Compilation *compilation);

/* Comes first. A NULL path is standard input, unless the options give the sources. */
Status compilation_read(Compilation *compilation, const char *path);
/* Stages may be asked for in any order. */
Status compilation_emit(Compilation *compilation, Stage stage, const char **text);
/* Comes last. */
Status compilation_build(Compilation *compilation, Executable *executable);
/* After building, for AKC_AUTOMATIC and AKC_ON_BOTH: one for each of the program's regions, or NULL if none has a
 * kernel. */
Status compilation_describe_regions(Compilation *compilation, const RegionFacts **facts);

const Diag *compilation_error(const Compilation *compilation);
/* The remarks made since the last call, as whole lines. */
const char *compilation_take_notes(Compilation *compilation);
/* What the passes decided, as lines that start "FILE:LINE: ", in the order of the source. */
Status compilation_report(Compilation *compilation, const char **text);

typedef struct {
    const char *step;
    double seconds;
} Timing;
typedef VEC(Timing) TimingList;

/* The time spent so far, by step, in the order of their first runs. */
TimingList compilation_timings(const Compilation *compilation);
/* The clock that they are measured on. */
double monotonic_seconds(void);

#endif
