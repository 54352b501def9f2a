/* The order of the CPU's passes. */
#include "backend_cpu/cpu.h"
#include "backend_cpu/host.h"
#include "backend_cpu/split.h"

const Pass cpu_passes[] = {
    {"outline", outline_regions},     {"races", check_races},
    {"workload", measure_workload},   {"chunks", build_chunks},
    {"effort", choose_effort},        {"split", split_long_functions},
    {"vectorise", optimise_loops},    {"residency", track_residency},
    {"references", count_references}, {NULL, NULL},
};
