/* Reductions that give one element: of a whole array, or of one line where that is done by the line's consumer.
 *
 * A short one is a plain loop. A longer one follows the tree of runtime/abi.h, in a parallel region or outside one. */
#include "ir/arrays/arrays.h"
#include "ir/walk.h"

typedef struct {
    Rewriter *rw;
    const Op *op;
    Space space; /* of the axes that are reduced */
    Place kept;  /* the others' indices, and NULL for those */
    ValueList identities;
} Reduction;

ValueList reduction_identities(Rewriter *rw, const Op *op) {
    int count = op->regions[0]->params.count / 2;
    return mapped_list(rw, values_from(op->args, op->args.count - count));
}

ValueList accumulate(Rewriter *rw, const Op *op, const Place *place, ValueList accumulators) {
    ValueList operands = {0};
    EACH (i, accumulators) PUSH(rw->b.module->arena, operands, accumulators.items[i]);
    append_elements(rw, tensor_operands(op), place, &operands);
    return copy_inline(rw, op->regions[0], operands);
}

static ValueList accumulate_at(const Reduction *r, Value *const *indices, ValueList accumulators) {
    Place place = r->kept;
    place.is_flat = r->space.is_flat;
    for (int axis = 0, used = 0; used < r->space.extents.count; axis++)
        if (!place.index[axis]) place.index[axis] = indices[used++];
    return accumulate(r->rw, r->op, &place, accumulators);
}

static ValueList reduce_in_order(void *data) {
    const Reduction *r = data;
    Nest nest = open_serial(&r->rw->b, r->space.extents, r->identities, MARK_ARRAY_OP);
    return close_nest(&r->rw->b, &nest, accumulate_at(r, nest.place.index, nest.carried));
}

static ValueList reduce_in_parallel(void *data) {
    const Reduction *r = data;
    Nest nest = open_parallel(&r->rw->b, r->space.extents, r->identities, 0);
    ValueList results = close_nest(&r->rw->b, &nest, accumulate_at(r, nest.place.index, nest.carried));
    copy_region(r->rw, r->op->regions[0], nest.outermost);
    return results;
}

static ValueList walk_body(const Walk *walk, Value *const *indices, ValueList accumulators) {
    return accumulate_at(walk->data, indices, accumulators);
}

static ValueList walk_combine(const Walk *walk, ValueList pair) {
    const Reduction *r = walk->data;
    return copy_inline(r->rw, r->op->regions[0], pair);
}

static ValueList reduce_in_tree(void *data) {
    const Reduction *r = data;
    Builder *b = &r->rw->b;
    Walk walk = {b, r->space.extents, r->identities, MARK_ARRAY_OP | MARK_HOT, b->loc, walk_body, walk_combine, r};
    return walk_array(&walk, r->space.count);
}

static ValueList reduce_floats_in_line(void *data) {
    const Reduction *r = data;
    Value *is_short = build2(&r->rw->b, OP_SLE, r->space.count, build_i64(&r->rw->b, SHORT_ARRAY));
    return build_either(&r->rw->b, is_short, reduce_in_order, reduce_in_tree, data);
}

bool has_floats(ValueList values) {
    EACH (i, values)
        if (type_is_float(values.items[i]->type)) return true;
    return false;
}

static ValueList reduce(Reduction *r) {
    Builder *b = &r->rw->b;
    Value *in_line = build_stays_in_line(b, &r->space);
    if (!has_floats(r->identities)) return build_either(b, in_line, reduce_in_order, reduce_in_parallel, r);
    if (r->space.count->is_constant && r->space.count->integer <= SHORT_ARRAY) return reduce_in_order(r);
    /* On the CPU, the launch of one block costs little beside its tree. */
    if (!b->module->targets_gpu && !in_parallel_region(b->region)) return reduce_in_parallel(r);
    return build_either(b, in_line, reduce_floats_in_line, reduce_in_parallel, r);
}

void lower_reduce(Rewriter *rw, const Op *op) {
    Reduction r = {rw, op, space_of(rw, tensor_operands(op), NULL), .identities = reduction_identities(rw, op)};
    map_values(rw, op->results, reduce(&r));
}

ValueList reduced_element(Rewriter *rw, const Op *op, const Place *place) {
    Reduction r = {rw, op, .identities = reduction_identities(rw, op)};
    ValueList shape = mapped_shape(rw, tensor_operands(op).items[0]);
    bool keeps_axes = shape.count == op->tensor.type.rank;
    for (int axis = 0, kept = 0; axis < shape.count; axis++) {
        if (reduces_axis(op, axis))
            PUSH(rw->b.module->arena, r.space.extents, shape.items[axis]);
        else
            r.kept.index[axis] = place->index[keeps_axes ? axis : kept++];
    }
    r.space.count = build_product(&rw->b, r.space.extents);
    /* Along a leading axis the plain order is NumPy's, and it is the consumer's loop that vectorises. */
    bool is_row = in_parallel_region(op->parent) && reduces_axis(op, shape.count - 1);
    ValueList totals = is_row ? reduce(&r) : reduce_in_order(&r);
    return values_from(totals, totals.count - op->tensor.type.parts);
}
