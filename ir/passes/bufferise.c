/* From the array stage to the loop stage.
 *
 * Each op that needs a tensor's elements (buffer, assign, reduce) becomes a parallel loop that computes one element
 * from the leaves of the tensor's expression. Inside a region that is parallel already, such a loop, like a nested
 * prange, is serial.
 *
 * An assignment is made in place unless its target may overlap something that it reads. That is tested at run time, and
 * the elements then go through a temporary. */
#include "ir/passes/passes.h"
#include "ir/walk.h"

enum { MOST_SERIAL_ELEMENTS = 16 };

/* An element's place: an index for each axis, or, if `is_flat`, just its position in C order. */
typedef struct {
    Value *index[MAX_RANK];
    bool is_flat;
} Place;

typedef struct {
    Value *buffer, *offset;
    ValueList shape, strides;
    int parts;
} View;

static ValueList shape_of(Rewriter *rw, const Value *tensor) {
    return mapped_list(rw, values_slice(tensor->op->args, 0, tensor->op->tensor.type.rank));
}

static ValueList operands_of(const Op *op) {
    return op->code == OP_MAP || op->code == OP_BROADCAST ? values_from(op->args, op->tensor.type.rank)
                                                          : (ValueList){0};
}

/* A repeated operand is visited once, or a chain of squares would take twice as long at each step. */
static bool is_repeated(ValueList operands, int i) {
    return i > 0 && operands.items[i] == operands.items[i - 1];
}

static View view_of_read(Rewriter *rw, const Op *read) {
    int rank = read->tensor.type.rank;
    return (View){mapped(rw, arg(read, 2 * rank)), mapped(rw, arg(read, 2 * rank + 1)), shape_of(rw, result(read)),
                  mapped_list(rw, values_slice(read->args, rank, rank)), read->tensor.type.parts};
}

static View contiguous_view(Rewriter *rw, Value *buffer, const Value *tensor) {
    View view = {buffer, build_i64(&rw->b, 0), shape_of(rw, tensor), shape_of(rw, tensor),
                 tensor->op->tensor.type.parts};
    Value *stride = build_i64(&rw->b, view.parts);
    for (int axis = view.shape.count - 1; axis >= 0; axis--) {
        view.strides.items[axis] = stride;
        stride = build2(&rw->b, OP_MUL, stride, view.shape.items[axis]);
    }
    return view;
}

static Value *product(Builder *b, ValueList factors, int64_t scale) {
    Value *total = build_i64(b, scale);
    EACH (i, factors) total = build2(b, OP_MUL, total, factors.items[i]);
    return total;
}

static Value *position_in(Builder *b, const View *view, const Place *place, int part) {
    Value *position = build2(b, OP_ADD, view->offset, build_i64(b, part));
    if (place->is_flat)
        return build2(b, OP_ADD, position, build2(b, OP_MUL, place->index[0], build_i64(b, view->parts)));
    EACH (axis, view->strides)
        position = build2(b, OP_ADD, position, build2(b, OP_MUL, place->index[axis], view->strides.items[axis]));
    return position;
}

static bool can_be_flat(const Value *tensor) {
    const Op *op = tensor->op;
    if (op->code == OP_READ) return op->marks & MARK_CONTIGUOUS;
    if (op->code == OP_IOTA) return op->tensor.axis < 0;
    ValueList operands = operands_of(op);
    EACH (i, operands)
        if (!is_repeated(operands, i) && !can_be_flat(operands.items[i])) return false;
    return op->code == OP_MAP;
}

static Place place_in_source(Rewriter *rw, const Op *broadcast, const Place *place) {
    ValueList to = shape_of(rw, result(broadcast)), from = shape_of(rw, operands_of(broadcast).items[0]);
    Place source = {0};
    EACH (axis, from) {
        int outer = axis + to.count - from.count;
        Value *moves = from.items[axis] == to.items[outer]
                           ? build_bool(&rw->b, true)
                           : build2(&rw->b, OP_NE, from.items[axis], build_i64(&rw->b, 1));
        source.index[axis] = build_select(&rw->b, moves, place->index[outer], build_i64(&rw->b, 0));
    }
    return source;
}

static void append_element(Rewriter *rw, const Value *tensor, const Place *place, ValueList *parts);

static void append_operands(Rewriter *rw, ValueList operands, const Place *place, ValueList *parts) {
    ValueList element = {0};
    EACH (i, operands) {
        if (!is_repeated(operands, i)) {
            element.count = 0;
            append_element(rw, operands.items[i], place, &element);
        }
        EACH (k, element) PUSH(rw->b.module->arena, *parts, element.items[k]);
    }
}

static void append_element(Rewriter *rw, const Value *tensor, const Place *place, ValueList *parts) {
    Builder *b = &rw->b;
    Arena *arena = b->module->arena;
    const Op *op = tensor->op;
    ValueList operands = operands_of(op), values = {0};
    if (op->code == OP_READ) {
        View view = view_of_read(rw, op);
        for (int part = 0; part < view.parts; part++)
            PUSH(arena, values,
                 build_load(b, op->tensor.type.element, view.buffer, position_in(b, &view, place, part)));
    } else if (op->code == OP_IOTA) {
        View view = contiguous_view(rw, NULL, tensor);
        PUSH(arena, values, op->tensor.axis < 0 ? position_in(b, &view, place, 0) : place->index[op->tensor.axis]);
    } else if (op->code == OP_BROADCAST) {
        Place source = place_in_source(rw, op, place);
        append_element(rw, operands.items[0], &source, &values);
    } else {
        append_operands(rw, operands, place, &values);
        values = region_ended(b->region) ? (ValueList){0} : copy_inline(rw, op->regions[0], values);
    }
    EACH (i, values) PUSH(arena, *parts, values.items[i]);
}

/* A loop over a shape: one parallel op, or a nest of serial ones. */
typedef struct {
    Op *outermost;
    Place place;
    ValueList carried;
} Nest;

static Nest open_serial(Builder *b, ValueList shape, ValueList carried, unsigned marks) {
    Nest nest = {.carried = carried};
    EACH (axis, shape) {
        Op *loop = build_for(b, build_i64(b, 0), shape.items[axis], build_i64(b, 1), nest.carried);
        loop->marks = MARK_HOT | marks | (carried.count || axis + 1 < shape.count ? 0 : MARK_INDEPENDENT);
        if (!axis) nest.outermost = loop;
        nest.place.index[axis] = param(b->region, 0);
        nest.carried = values_from(b->region->params, 1);
    }
    return nest;
}

static Nest open_nest(Builder *b, ValueList shape, bool is_flat, ValueList identities, unsigned marks) {
    Value *count = product(b, shape, 1);
    is_flat |= shape.count == 0;
    if (is_flat) shape = (ValueList){&count, 1, 0};
    bool is_tiny = count->is_constant && count->integer <= MOST_SERIAL_ELEMENTS && !identities.count;
    Nest nest = {0};
    if (is_tiny || in_parallel_region(b->region)) {
        nest = open_serial(b, shape, identities, marks | MARK_ARRAY_OP);
    } else {
        Op *op = nest.outermost = build_op(b, OP_PARALLEL, shape);
        op->number = shape.count;
        op->marks = marks | MARK_ARRAY_OP;
        build_enter(b, op);
        EACH (axis, shape) nest.place.index[axis] = region_add_param(b->module, b->region, TY_I64);
        for (int i = 0; i < 2 * identities.count; i++)
            PUSH(b->module->arena, op->args, identities.items[i % identities.count]);
        EACH (i, identities) {
            region_add_param(b->module, b->region, identities.items[i]->type);
            op_add_result(b->module, op, identities.items[i]->type);
        }
        nest.carried = values_from(b->region->params, shape.count);
    }
    nest.place.is_flat = is_flat;
    return nest;
}

static ValueList close_nest(Builder *b, const Nest *nest, ValueList values) {
    for (;;) {
        const Op *loop = b->region->owner;
        build_close(b, values);
        values = loop->results;
        if (loop == nest->outermost) return values;
    }
}

static void fill(Rewriter *rw, const View *target, bool is_contiguous, const Value *tensor) {
    Builder *b = &rw->b;
    Nest nest = open_nest(b, target->shape, is_contiguous && can_be_flat(tensor), (ValueList){0}, 0);
    ValueList parts = {0};
    append_element(rw, tensor, &nest.place, &parts);
    EACH (i, parts) build_store(b, target->buffer, position_in(b, target, &nest.place, i), parts.items[i]);
    close_nest(b, &nest, (ValueList){0});
}

static Value *allocate(Rewriter *rw, const Value *tensor, unsigned marks) {
    TensorType type = tensor->op->tensor.type;
    Op *op = build_op(&rw->b, OP_ALLOC,
                      VALUES(product(&rw->b, shape_of(rw, tensor), (int64_t)type.parts * type_bytes(type.element))));
    op->marks = marks;
    return op_add_result(rw->b.module, op, TY_BUFFER);
}

/* The lowest or the highest position that a view touches, if it is not empty. */
static Value *edge_of(Builder *b, const View *view, Opcode extreme) {
    Value *edge = build2(b, OP_ADD, view->offset, build_i64(b, extreme == OP_SMAX ? view->parts - 1 : 0));
    EACH (axis, view->shape) {
        Value *reach =
            build2(b, OP_MUL, build2(b, OP_SUB, view->shape.items[axis], build_i64(b, 1)), view->strides.items[axis]);
        edge = build2(b, OP_ADD, edge, build2(b, extreme, reach, build_i64(b, 0)));
    }
    return edge;
}

static Value *views_clash(Builder *b, const View *target, const View *source) {
    Value *clash = build2(b, OP_EQ, target->buffer, source->buffer);
    if (is_int(clash, 0)) return clash;
    Value *identical = build2(b, OP_AND, build_bool(b, target->shape.count == source->shape.count),
                              build2(b, OP_EQ, target->offset, source->offset));
    for (int axis = 0; axis < target->shape.count && !is_int(identical, 0); axis++) {
        identical =
            build2(b, OP_AND, identical, build2(b, OP_EQ, target->shape.items[axis], source->shape.items[axis]));
        identical =
            build2(b, OP_AND, identical, build2(b, OP_EQ, target->strides.items[axis], source->strides.items[axis]));
    }
    clash = build2(b, OP_AND, clash, build_not(b, identical));
    clash = build2(b, OP_AND, clash, build2(b, OP_SLE, edge_of(b, target, OP_SMIN), edge_of(b, source, OP_SMAX)));
    return build2(b, OP_AND, clash, build2(b, OP_SLE, edge_of(b, source, OP_SMIN), edge_of(b, target, OP_SMAX)));
}

static Value *may_overlap(Rewriter *rw, const View *target, const Value *tensor) {
    if (defined_by(tensor, OP_READ)) {
        View source = view_of_read(rw, tensor->op);
        return views_clash(&rw->b, target, &source);
    }
    Value *overlaps = build_bool(&rw->b, false);
    ValueList operands = operands_of(tensor->op);
    EACH (i, operands)
        if (!is_repeated(operands, i))
            overlaps = build2(&rw->b, OP_OR, overlaps, may_overlap(rw, target, operands.items[i]));
    return overlaps;
}

/* One loop serves both cases: it writes to a view that is either the target or the temporary. */
static void assign_with_care(Rewriter *rw, const View *target, bool is_contiguous, const Value *tensor,
                             Value *overlaps) {
    Builder *b = &rw->b;
    Op *choice = build_if(b, overlaps);
    build_close(b, VALUES(allocate(rw, tensor, MARK_RARE)));
    build_enter(b, choice);
    build_close(b, VALUES(target->buffer));
    View temporary = contiguous_view(rw, result(choice), tensor), either = contiguous_view(rw, result(choice), tensor);
    either.offset = build_select(b, overlaps, temporary.offset, target->offset);
    EACH (axis, either.strides)
        either.strides.items[axis] =
            build_select(b, overlaps, temporary.strides.items[axis], target->strides.items[axis]);
    fill(rw, &either, is_contiguous, tensor);
    Op *copy_back = build_if(b, overlaps);
    Nest nest = open_nest(b, target->shape, is_contiguous, (ValueList){0}, MARK_RARE);
    for (int part = 0; part < target->parts; part++)
        build_store(b, target->buffer, position_in(b, target, &nest.place, part),
                    build_load(b, tensor->op->tensor.type.element, temporary.buffer,
                               position_in(b, &temporary, &nest.place, part)));
    close_nest(b, &nest, (ValueList){0});
    build_close(b, (ValueList){0});
    build_enter(b, copy_back);
    build_close(b, (ValueList){0});
}

static void lower_assign(Rewriter *rw, const Op *op) {
    int rank = op->args.count - 3;
    const Value *tensor = arg(op, rank + 2);
    View target = {mapped(rw, arg(op, rank)), mapped(rw, arg(op, rank + 1)), shape_of(rw, tensor),
                   mapped_list(rw, values_slice(op->args, 0, rank)), tensor->op->tensor.type.parts};
    Value *overlaps = may_overlap(rw, &target, tensor);
    if (is_int(overlaps, 0))
        fill(rw, &target, op->marks & MARK_CONTIGUOUS, tensor);
    else
        assign_with_care(rw, &target, op->marks & MARK_CONTIGUOUS, tensor, overlaps);
}

typedef struct {
    Rewriter *rw;
    const Op *op;
    ValueList tensors, shape, identities;
    bool is_flat;
} Reduction;

static ValueList accumulate(const Reduction *r, const Place *place, ValueList accumulators) {
    ValueList operands = {0};
    EACH (i, accumulators) PUSH(r->rw->b.module->arena, operands, accumulators.items[i]);
    EACH (i, r->tensors) append_element(r->rw, r->tensors.items[i], place, &operands);
    return copy_inline(r->rw, r->op->regions[0], operands);
}

static ValueList reduce_in_loop(const Reduction *r) {
    Nest nest = open_nest(&r->rw->b, r->shape, r->is_flat, r->identities, 0);
    ValueList results = close_nest(&r->rw->b, &nest, accumulate(r, &nest.place, nest.carried));
    if (nest.outermost->code == OP_PARALLEL) copy_region(r->rw, r->op->regions[0], nest.outermost);
    return results;
}

static ValueList accumulate_at(const Walk *walk, Value *const *indices, ValueList accumulators) {
    const Reduction *r = walk->data;
    Place place = {.is_flat = r->is_flat};
    EACH (axis, walk->extents) place.index[axis] = indices[axis];
    return accumulate(r, &place, accumulators);
}

static ValueList combine(const Walk *walk, ValueList pair) {
    const Reduction *r = walk->data;
    return copy_inline(r->rw, r->op->regions[0], pair);
}

/* Floats are summed in the same tree inside a region as outside one. Up to three, that is the order of a plain loop. */
static ValueList reduce_in_tree(const Reduction *r) {
    Builder *b = &r->rw->b;
    Value *count = product(b, r->shape, 1), *is_short = build2(b, OP_SLE, count, build_i64(b, 3));
    if (is_int(is_short, 1)) return reduce_in_loop(r);
    Op *choice = build_if(b, is_short);
    build_close(b, reduce_in_loop(r));
    build_enter(b, choice);
    Walk walk = {b,
                 r->is_flat ? VALUES(count) : r->shape,
                 r->identities,
                 MARK_ARRAY_OP | MARK_HOT,
                 choice->loc,
                 accumulate_at,
                 combine,
                 r};
    build_close(b, walk_array(&walk, count));
    return choice->results;
}

static void lower_reduce(Rewriter *rw, const Op *op) {
    ValueList tensors = values_slice(op->args, 0, op->args.count - op->results.count);
    Reduction r = {rw,  op, tensors, shape_of(rw, arg(op, 0)), mapped_list(rw, values_from(op->args, tensors.count)),
                   true};
    EACH (i, tensors) r.is_flat &= can_be_flat(tensors.items[i]);
    bool order_matters = in_parallel_region(rw->b.region);
    EACH (i, op->results) order_matters &= type_is_float(op->results.items[i]->type);
    map_values(rw, op->results, order_matters ? reduce_in_tree(&r) : reduce_in_loop(&r));
}

static void serialise(Rewriter *rw, const Op *op) {
    ValueList args = mapped_list(rw, op->args), inputs = {0};
    Nest nest =
        open_serial(&rw->b, values_slice(args, 0, op->number), values_slice(args, op->number, op->results.count), 0);
    for (int axis = 0; axis < op->number; axis++) PUSH(rw->b.module->arena, inputs, nest.place.index[axis]);
    EACH (i, nest.carried) PUSH(rw->b.module->arena, inputs, nest.carried.items[i]);
    map_values(rw, op->results, close_nest(&rw->b, &nest, copy_inline(rw, op->regions[0], inputs)));
}

static bool intercept(Rewriter *rw, Op *op) {
    switch (op->code) {
    case OP_READ:
    case OP_IOTA:
    case OP_BROADCAST:
    case OP_MAP: return true;
    case OP_ASSIGN: lower_assign(rw, op); return true;
    case OP_REDUCE: lower_reduce(rw, op); return true;
    case OP_BUFFER: {
        View view = contiguous_view(rw, allocate(rw, arg(op, 0), 0), arg(op, 0));
        fill(rw, &view, true, arg(op, 0));
        map_value(rw, result(op), view.buffer);
        return true;
    }
    case OP_PARALLEL:
        if (!in_parallel_region(rw->b.region)) return false;
        serialise(rw, op);
        return true;
    default: return false;
    }
}

void bufferise(Module *module) {
    EACH (i, module->funcs) {
        Func *fn = module->funcs.items[i];
        if (!(fn->effects & LAUNCHES)) continue;
        rewrite_func(module, fn, intercept, NULL);
        remove_dead(module, fn);
    }
}
