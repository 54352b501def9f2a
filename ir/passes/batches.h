/* What the two ways of lowering a `batch` share. */
#ifndef AKC_IR_PASSES_BATCHES_H
#define AKC_IR_PASSES_BATCHES_H

#include "ir/derive/derive.h"

typedef struct {
    Rewriter *rw;
    const Op *op;
    Value *count;             /* of examples, in the new function */
    bool *is_shared;          /* by op: it is the same for every example, and has been copied ahead of the batch */
    bool writes_only_its_own; /* the body changes nothing but arrays that it makes */
    int value_count;
} Batch;

/* Whether a value that the top level of the body can see may differ between examples. */
bool varies(const Batch *batch, const Value *value);
/* Turns the body's array ops into ops on the whole batch, and maps the results. Returns false, having built nothing, if
 * it cannot or should not. */
bool distribute(const Batch *batch);

#endif
