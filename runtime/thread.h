/* The state of a run, and of each thread that works for it. Runs share only the thread pool and the driver. */
#ifndef AKC_RUNTIME_THREAD_H
#define AKC_RUNTIME_THREAD_H

#include "runtime/error.h"
#include "runtime/output.h"
#include "runtime/print_options.h"

typedef struct Gpu Gpu;
typedef struct Placer Placer;
typedef struct Races Races;

typedef struct {
    AkcProgram *program; /* the run's own copy, which may get its kernels late */
    AkcRunOptions options;
    Gpu *gpu;    /* NULL while none is in use */
    int ordinal; /* of the GPU to use */
    AkcGpuTraffic traffic;
    Placer *placer; /* NULL until automatic placement has a choice to make */
    Output output;
    Races *races; /* only with --check-races */
    PrintOptions print_options;
    AkcObject *tape;  /* the one that is told of launches, or NULL */
    int thread_limit; /* 0 until it is needed */
    _Atomic bool is_interrupted;
} Run;

struct AkcThread {
    AkcThreadHeader header;
    Run *run;
    int index;        /* among the threads of the region */
    int thread_count; /* for the regions that it launches; 0 for the run's limit */
    bool in_region;
    Error error;
};

/* Call it on the thread that the state is for. */
void akc_thread_start(AkcThread *thread, Run *run);

#endif
