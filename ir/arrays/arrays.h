/* The parts of the bufferise pass. Tensors are those of the function that is being rewritten; all other values belong
 * to its copy. A tensor that has been put in memory is mapped to its buffer. */
#ifndef AKC_IR_ARRAYS_ARRAYS_H
#define AKC_IR_ARRAYS_ARRAYS_H

#include "ir/rewrite.h"
#include "ir/tensor.h"

/* ---- element.c: computing one element. */

/* An element's place: an index for each axis, or, if `is_flat`, just its position in C order. */
typedef struct {
    Value *index[MAX_RANK];
    bool is_flat;
} Place;

typedef struct {
    Value *buffer, *offset;
    ValueList shape, strides;
    TensorType type;
    bool is_contiguous;
} View;

Value *build_product(Builder *b, ValueList factors);
/* The product of two counts, or the largest integer if it overflows: a size that no allocation will have. */
Value *build_size(Builder *b, Value *count, Value *each);
/* Fails if a new shape has so many elements that its size or its strides could overflow. It may end the region. */
void build_shape_check(Builder *b, ValueList shape);
ValueList mapped_shape(Rewriter *rw, const Value *tensor);
View contiguous_view(Builder *b, Value *buffer, ValueList shape, TensorType type);
View new_view(Builder *b, ValueList shape, TensorType type, unsigned marks);
/* Whether an op's elements are in memory, and where. */
bool find_view(Rewriter *rw, const Op *op, View *view);
void append_loaded(Builder *b, const View *view, const Place *place, ValueList *parts);
void store_parts(Builder *b, const View *view, const Place *place, ValueList parts);
/* Appends the scalars of each tensor's element. If computing them always fails, the builder's region has ended. */
void append_elements(Rewriter *rw, ValueList tensors, const Place *place, ValueList *parts);

/* ---- nest.c: loops over a shape. */

/* The iterations that visit the elements of some tensors. */
typedef struct {
    ValueList extents;
    Value *count;
    bool is_flat;
    bool is_moving; /* it is a slice that moves with a serial loop, such as a row */
} Space;

typedef struct {
    Op *outermost;
    Place place;
    ValueList carried;
} Nest;

/* `target` is where the elements go, or NULL. */
Space space_of(Rewriter *rw, ValueList tensors, const View *target);
/* Whether a space's loops are to stay in line, on the calling thread. */
Value *build_stays_in_line(Builder *b, const Space *space);
Nest open_serial(Builder *b, ValueList extents, ValueList carried, unsigned marks);
Nest open_parallel(Builder *b, ValueList extents, ValueList identities, unsigned marks);
ValueList close_nest(Builder *b, const Nest *nest, ValueList values);
/* Copies a parallel op as a nest of serial loops, and gives its results. */
ValueList serialise(Rewriter *rw, const Op *op, unsigned marks);
/* Builds `if condition: then(data) else: otherwise(data)`, or one arm if the condition is constant. */
ValueList build_either(Builder *b, Value *condition, ValueList (*then)(void *), ValueList (*otherwise)(void *),
                       void *data);

/* ---- assign.c */

/* Computes a tensor into a new buffer. */
Value *lower_buffer(Rewriter *rw, Value *tensor);
void lower_assign(Rewriter *rw, const Op *op);

/* ---- reduce.c */

bool has_floats(ValueList values);
void lower_reduce(Rewriter *rw, const Op *op);
ValueList reduction_identities(Rewriter *rw, const Op *op);
/* Combines accumulators with the elements of a reduction's tensors. */
ValueList accumulate(Rewriter *rw, const Op *op, const Place *place, ValueList accumulators);
/* The element of a reduction along axes that is not staged. */
ValueList reduced_element(Rewriter *rw, const Op *op, const Place *place);

/* ---- stages.c */

/* Computes a staged reduction into a new buffer. */
Value *lower_in_stages(Rewriter *rw, const Op *op);

#endif
