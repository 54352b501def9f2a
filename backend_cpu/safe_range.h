/* What the parts of the safe range's analysis share: safe_range.c, edges.c, conflicts.c and strips.c. */
#ifndef AKC_BACKEND_CPU_SAFE_RANGE_H
#define AKC_BACKEND_CPU_SAFE_RANGE_H

#include "backend_cpu/cpu.h"

/* The least or the greatest that a value is in iteration i: base + slope * i. */
typedef struct {
    Linear base;
    int64_t slope;
    bool is_exact; /* no inner loop moves it */
} Bound;

bool find_bounds(SafeRange *range, Value *value, Bound *low, Bound *high);
/* An inner loop's limits must be modest, or an index could wrap round between two extremes that are both in range. */
bool require_modest(SafeRange *range, Value *limit);

/* These build, so they need `range->rw`. */
Value *at_iteration(const SafeRange *range, const Bound *bound, Value *index);
/* Whether tests that the loop does not change keep it from ever reaching an op. What that op needs may well fail every
 * time, so it must not narrow the range. */
Value *build_bypass(const SafeRange *range, const Op *op);
/* Empties the range unless a condition holds. */
void require_that(SafeRange *range, Value *condition);
/* Narrows the range to where low + gap <= high. Both must have bounds. */
void require_order(SafeRange *range, Value *low, int64_t gap, Value *high);

/* Settles an op's results if they are simpler away from the edges. Called in program order, to analyse and to build. */
void settle(SafeRange *range, const Op *op);
void mark_addresses(SafeRange *range);

/* Finds what keeps a serial loop's iterations from running side by side, or builds the test that nothing does. */
void separate_accesses(SafeRange *range);

#endif
