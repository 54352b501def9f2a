/* Serial code for the iterations of a parallel loop, with reductions in the order that runtime/abi.h fixes.
 *
 * A range is walked in segments: runs along the innermost axis, which with reductions also stop at each multiple of 32.
 * A segment is then a plain independent loop, in which a reduction's lanes are just a small array. */
#ifndef AKC_IR_WALK_H
#define AKC_IR_WALK_H

#include "ir/builder.h"

typedef struct Walk {
    Builder *b;
    ValueList extents, identities;
    unsigned marks; /* for each segment's loop */
    const Loc *loc;
    /* Each returns the new accumulators. */
    ValueList (*body)(const struct Walk *walk, Value *const *indices, ValueList accumulators);
    ValueList (*combine)(const struct Walk *walk, ValueList left_then_right);
    const void *data;
} Walk;

/* Gives the index on each axis of the nth iteration. */
void split_iteration(Builder *b, ValueList extents, Value *iteration, Value **indices);
/* Runs iterations [begin, end), of which there is at least one. With reductions they are one block, and this gives its
 * totals. */
ValueList walk_range(const Walk *walk, Value *begin, Value *end);
/* Runs a whole reduction of an array, whose start values are its identities. */
ValueList walk_array(const Walk *walk, Value *count);

#endif
