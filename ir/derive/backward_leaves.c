/* Adding the adjoint of an array expression to the shadows of the arrays that it reads. */
#include "ir/derive/expression.h"

View view_of_read(Deriver *d, const Op *read) {
    int rank = read->tensor.type.rank;
    return (View){NULL,
                  primal_of(d, arg(read, 2 * rank + 1)),
                  primals_of(d, tensor_shape(result(read))),
                  primals_of(d, values_slice(read->args, rank, rank)),
                  read->tensor.type,
                  read->marks & MARK_CONTIGUOUS};
}

/* The axes of the expression that a leaf lacks, or is sure to be stretched along. */
static uint32_t stretched_axes(const Expression *e, const View *view) {
    uint32_t axes = 0;
    int extra = e->shape.count - view->shape.count;
    EACH (axis, e->shape) {
        bool is_fixed =
            axis < extra || is_int(view->shape.items[axis - extra], 1) || is_int(view->strides.items[axis - extra], 0);
        if (is_fixed && !is_int(e->shape.items[axis], 1)) axes |= UINT32_C(1) << axis;
    }
    return axes;
}

static Value *magnitude(Builder *b, Value *x) {
    return build2(b, OP_SMAX, x, build2(b, OP_SUB, build_i64(b, 0), x));
}

/* Elements are distinct if each stride passes all that the smaller ones reach. A sliding window's do not. */
static Value *has_distinct_elements(Builder *b, const View *view) {
    Value *holds = build_bool(b, true), *zero = build_i64(b, 0), *one = build_i64(b, 1);
    EACH (axis, view->shape) {
        Value *stride = magnitude(b, view->strides.items[axis]), *reach = zero;
        EACH (other, view->shape) {
            if (other == axis) continue;
            Value *step = magnitude(b, view->strides.items[other]);
            Value *span = build2(b, OP_MUL, step, build2(b, OP_SUB, view->shape.items[other], one));
            reach = build2(b, OP_ADD, reach, build_select(b, build2(b, OP_SLE, step, stride), span, zero));
        }
        Value *is_single = build2(b, OP_SLE, view->shape.items[axis], one);
        holds = build2(b, OP_AND, holds, build2(b, OP_OR, is_single, build2(b, OP_SLT, reach, stride)));
    }
    return holds;
}

/* The leaf's shadow, with an axis for each of `shape`. Also gives whether its elements are then all distinct. */
static Outlet shadow_over(Builder *b, const View *leaf, ValueList shape) {
    Outlet outlet = {*leaf, .is_direct = build_bool(b, true)};
    View own = *leaf;
    own.shape = own.strides = outlet.shadow.strides = (ValueList){0};
    outlet.shadow.shape = shape;
    outlet.shadow.type.rank = shape.count;
    EACH (axis, shape) {
        int inner = axis - (shape.count - leaf->shape.count);
        Value *stride = inner < 0 ? build_i64(b, 0) : leaf->strides.items[inner];
        Value *fits = is_int(shape.items[axis], 1) ? build_bool(b, true)
                                                   : build2(b, OP_EQ, leaf->shape.items[inner], shape.items[axis]);
        outlet.is_direct = build2(b, OP_AND, outlet.is_direct, fits);
        PUSH(b->module->arena, outlet.shadow.strides, build_select(b, fits, stride, build_i64(b, 0)));
        PUSH(b->module->arena, own.shape, shape.items[axis]);
        PUSH(b->module->arena, own.strides, stride);
    }
    if (!leaf->is_contiguous) outlet.is_direct = build2(b, OP_AND, outlet.is_direct, has_distinct_elements(b, &own));
    outlet.target = outlet.shadow;
    outlet.target.strides = own.strides;
    return outlet;
}

/* One loop serves both cases: it adds to a view that is either the shadow or a temporary. */
static void divert_if_needed(Builder *b, Outlet *outlet) {
    if (is_int(outlet->is_direct, 1)) return;
    View *target = &outlet->target;
    Op *choice = build_if(b, outlet->is_direct);
    build_close(b, VALUES(target->buffer));
    build_enter(b, choice);
    build_close(b, VALUES(new_view(b, target->shape, target->type, MARK_ZEROED | MARK_RARE).buffer));
    View temporary = contiguous_view(b, result(choice), target->shape, target->type);
    target->buffer = temporary.buffer;
    target->offset = build_select(b, outlet->is_direct, target->offset, temporary.offset);
    EACH (axis, target->strides)
        target->strides.items[axis] =
            target->is_contiguous
                ? temporary.strides.items[axis]
                : build_select(b, outlet->is_direct, target->strides.items[axis], temporary.strides.items[axis]);
}

/* A shadow that only ever takes whole adjoints is their sum: it needs no clearing, and may fuse. Not so for one that is
 * taken from the target of an update, which later additions change. */
static bool add_as_value(Expression *e, const Op *read, const View *leaf, Value *adjoint) {
    Deriver *d = e->d;
    Builder *b = &d->rw.b;
    Value *buffer = read_buffer(read), **shadow = e->updated ? NULL : replaceable_shadow(d, buffer);
    if (!shadow || !leaf->is_contiguous || !is_int(leaf->offset, 0)) return false;
    const Value *whole = arg(buffer->op, 0);
    if (whole->op->tensor.type.parts != leaf->type.parts ||
        build_product(b, primals_of(d, tensor_shape(whole))) != build_product(b, leaf->shape))
        return false;
    View before = contiguous_view(b, *shadow, tensor_shape(adjoint), adjoint->op->tensor.type);
    *shadow = build_buffer(b, build_tensor_sum(b, *shadow ? build_read(b, &before) : NULL, adjoint));
    return true;
}

void reverse_read(Expression *e, const Op *op, Value *adjoint) {
    Deriver *d = e->d;
    Builder *b = &d->rw.b;
    View leaf = view_of_read(d, op);
    uint32_t axes = stretched_axes(e, &leaf);
    ValueList shape = {0};
    EACH (axis, e->shape) PUSH(b->module->arena, shape, axes >> axis & 1 ? build_i64(b, 1) : e->shape.items[axis]);
    if (axes) {
        ValueList zeros = zeros_of(b, leaf.type);
        adjoint = build_tensor(b, OP_REDUCE_AXES, shape, leaf.type, VALUES(adjoint));
        adjoint->op->tensor.axes = axes;
        EACH (i, zeros) PUSH(b->module->arena, adjoint->op->args, zeros.items[i]);
        add_sum_combiner(b, adjoint->op, zeros);
    }
    Outlet outlet = shadow_over(b, &leaf, shape);
    if (is_int(outlet.is_direct, 1) && add_as_value(e, op, &leaf, adjoint)) return;
    outlet.shadow.buffer = outlet.target.buffer = shadow_of(d, read_buffer(op));
    divert_if_needed(b, &outlet);
    build_assign(b, &outlet.target, build_tensor_sum(b, build_read(b, &outlet.target), adjoint))->marks |= MARK_PRIVATE;
    if (!is_int(outlet.is_direct, 1)) PUSH(b->module->arena, e->outlets, outlet);
}

void empty_temporary(Builder *b, const Outlet *outlet) {
    Op *choice = build_if(b, outlet->is_direct);
    build_close(b, (ValueList){0});
    build_enter(b, choice);
    View temporary = contiguous_view(b, outlet->target.buffer, outlet->target.shape, outlet->target.type);
    Nest nest = open_serial(b, temporary.shape, (ValueList){0}, 0);
    for (Op *loop = b->region->owner; loop != choice; loop = loop->parent->owner) loop->marks = MARK_RARE;
    ValueList parts = {0};
    append_loaded(b, &outlet->shadow, &nest.place, &parts);
    append_loaded(b, &temporary, &nest.place, &parts);
    int count = temporary.type.parts;
    for (int part = 0; part < count; part++)
        parts.items[part] = build2(b, OP_FADD, parts.items[part], parts.items[count + part]);
    store_parts(b, &outlet->shadow, &nest.place, values_slice(parts, 0, count));
    close_nest(b, &nest, (ValueList){0});
    build_close(b, (ValueList){0});
}
