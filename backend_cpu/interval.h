/* Intervals that hold an i64 or a bool, for running a program in the abstract. */
#ifndef AKC_BACKEND_CPU_INTERVAL_H
#define AKC_BACKEND_CPU_INTERVAL_H

#include <math.h>

#include "ir/ir.h"

typedef struct {
    double low, high;
} Interval;

#define ANYTHING ((Interval){-INFINITY, INFINITY})
#define NOTHING ((Interval){INFINITY, -INFINITY})

/* `known` has an interval for each value of the function. */
Interval interval_of(const Interval *known, const Value *value);
/* What an op with one result and no region may give. */
Interval interval_of_op(const Interval *known, const Op *op);

static inline Interval hull(Interval x, Interval y) {
    return (Interval){fmin(x.low, y.low), fmax(x.high, y.high)};
}

static inline bool is_within(Interval x, Interval y) {
    return x.low >= y.low && x.high <= y.high;
}

#endif
