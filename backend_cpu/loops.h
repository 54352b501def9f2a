/* What loops.c, which makes a loop's copies, shares with adapt.c, which reshapes the vector one. */
#ifndef AKC_BACKEND_CPU_LOOPS_H
#define AKC_BACKEND_CPU_LOOPS_H

#include "backend_cpu/cpu.h"

/* The rewriter's data. */
typedef struct {
    Func *fn;
    const Plan *plans;
    const SafeRange *fast; /* the range whose copy is being made */
    bool is_vector, is_checked_copy;
    const Accumulators *accumulators; /* of the inner loop that is being copied, or NULL */
    StagedList staged;
    const bool *is_kept; /* by op of the loop's body: which half of a strip is being copied; or NULL */
    int lanes;
} Splitter;

StagedList staged_in(const SafeRange *range);
/* The test of what the vector copy takes for granted, beyond its safe range. */
Value *build_assumptions(Rewriter *rw, const Op *loop);
/* Returns false for an op that is copied as it is. */
bool adapt_to_vectors(Rewriter *rw, Op *op);

#endif
