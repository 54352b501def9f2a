/* The estimates by which plan.c chooses. */
#ifndef AKC_BACKEND_CPU_COSTS_H
#define AKC_BACKEND_CPU_COSTS_H

#include "backend_cpu/cpu.h"

/* What is known of a loop that might be vectorised. */
typedef struct {
    Shapes shapes;
    const SafeRange *range;
    int lanes;
    StagedList staged;
    Accumulators accumulators;
} Estimate;

double trips_of(const Op *op);
/* For all the lanes. The first is for an op with all that is in it. */
double whole_vector_cost(const Estimate *e, const Op *op, bool is_masked);
double vector_cost(const Estimate *e, const Region *region, bool is_masked);
/* `inside` is the cost of one pass through the op's regions. */
double whole_scalar_cost(const Op *op, double inside);
/* What each trip of a scalar loop waits for, beyond its ops. */
double stall_in(const Op *op);

#endif
