/* A matrix product whose operands are in memory, and the loops that compute it. */
#ifndef AKC_IR_ARRAYS_PRODUCT_H
#define AKC_IR_ARRAYS_PRODUCT_H

#include "ir/arrays/arrays.h"

/* A stack of matrices in memory, each of whose elements is to be multiplied by `scale`, unless that is NULL. */
typedef struct {
    Value *buffer, *offset;
    ValueList shape, strides;
    Value *scale;
} Factor;

typedef struct {
    TensorType type;
    ValueList shape;
    Factor left, right;
    Value *scale; /* of the result, or NULL */
} Contraction;

static inline Value *contraction_depth(const Contraction *c) {
    return c->left.shape.items[c->type.rank - 1];
}

/* A tensor, each of whose elements is a loop. It can fuse into its reader, and needs no memory. */
Value *build_product_map(Builder *b, const Contraction *c);
/* A new buffer, filled by a parallel region whose iterations each keep a tile of sums in registers. */
Value *build_product_tiles(Builder *b, const Contraction *c);

#endif
