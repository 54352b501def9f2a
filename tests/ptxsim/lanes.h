/* The common instructions, as loops over a warp that the C compiler vectorises. */
#ifndef PTXSIM_LANES_H
#define PTXSIM_LANES_H

#include "program.h"

typedef struct {
    const char *patterns, *signature; /* see lanes.def */
    LaneFn *run;
} LaneOp;

typedef struct {
    const LaneOp *ops;
    size_t op_count;
    Mask (*true_lanes)(const Row *predicate);
    void (*blend)(Row *to, const Row *from, Mask mask);
} LaneSet;

extern const LaneSet lanes_portable, lanes_avx2;

#endif
