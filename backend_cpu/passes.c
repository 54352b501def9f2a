/* The order of the CPU's passes. */
#include "backend_cpu/cpu.h"
#include "backend_llvm/backend.h"

const Pass cpu_passes[] = {
    {"outline", outline_regions},
    {"chunks", build_chunks},
    {"effort", choose_effort},
    {"vectorise", optimise_loops},
    {"residency", track_residency},
    {"references", count_references},
    {NULL, NULL},
};
