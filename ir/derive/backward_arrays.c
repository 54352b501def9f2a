/* The reverse of an array expression is an array expression, so it fuses, and its products reach BLAS.
 *
 * Adjoints keep the shape of the whole expression on their way down, and are summed over stretched axes only at the
 * leaves. Each node's value and adjoint go through a buffer, and fusion decides which of those to keep. */
#include "ir/derive/derive.h"

/* Where a leaf's adjoint is added. Its shadow serves unless elements of the expression share an element of the leaf. */
typedef struct {
    View shadow, target;
    Value *is_direct;
} Outlet;

typedef struct {
    Deriver *d;
    ValueList shape;
    Map primals, adjoints;
    const Op *root; /* a map whose elements are in `root_view`, or NULL */
    View root_view;
    const Op *updated; /* the read of `a` in `a += t`, whose adjoint is in place already; or NULL */
    VEC(Outlet) outlets;
} Expression;

static Value **entry(Map *map, const Op *op) {
    return (Value **)map_slot(map, (const void *)&op, sizeof(Op *));
}

static View view_of_read(Deriver *d, const Op *read) {
    int rank = read->tensor.type.rank;
    return (View){NULL,
                  primal_of(d, arg(read, 2 * rank + 1)),
                  primals_of(d, tensor_shape(result(read))),
                  primals_of(d, values_slice(read->args, rank, rank)),
                  read->tensor.type,
                  read->marks & MARK_CONTIGUOUS};
}

/* ---- The values again */

static Value *primal_tensor(Expression *e, const Op *op);

static ValueList primal_operands(Expression *e, const Op *op, ValueList shape) {
    ValueList old = tensor_operands(op), operands = {0};
    EACH (i, old)
        PUSH(e->d->rw.b.module->arena, operands,
             build_stretched(&e->d->rw.b, primal_tensor(e, old.items[i]->op), shape));
    return operands;
}

static Value *primal_map(Expression *e, const Op *op) {
    Deriver *d = e->d;
    Builder *b = &d->rw.b;
    ValueList shape = primals_of(d, tensor_shape(result(op))), parts = {0};
    Op *map = open_map(b, shape, primal_operands(e, op, shape));
    replay_body(d, op, b->region->params);
    for (int part = 0; part < op->tensor.type.parts; part++)
        PUSH(b->module->arena, parts, region_ended(b->region) ? NULL : primal_of(d, arg(op->regions[0]->last, part)));
    leave_scope(d);
    return build_shared(b, close_map(b, map, op->tensor.type.element, parts));
}

/* A broadcast is left to the user of the tensor. */
static Value *primal_tensor(Expression *e, const Op *op) {
    Deriver *d = e->d;
    Value *tensor = *entry(&e->primals, op);
    if (tensor) return tensor;
    if (op == e->root) {
        tensor = build_read(&d->rw.b, &e->root_view);
    } else if (op->code == OP_READ) {
        View view = view_of_read(d, op);
        view.buffer = primal_of(d, read_buffer(op));
        tensor = build_read(&d->rw.b, &view);
    } else if (op->code == OP_IOTA) {
        tensor = build_tensor(&d->rw.b, OP_IOTA, primals_of(d, op->args), op->tensor.type, (ValueList){0});
        tensor->op->tensor.axis = op->tensor.axis;
    } else {
        tensor = op->code == OP_MAP ? primal_map(e, op) : primal_tensor(e, tensor_operands(op).items[0]->op);
    }
    return *entry(&e->primals, op) = tensor;
}

/* ---- Maps */

/* The map of the adjoints of some of a map's parameters, or of a float that it captures. A costly map's own result is
 * passed in, so that the rule of exp or tanh does not compute it again. */
static Value *adjoint_map(Expression *e, const Op *op, Value *adjoint, ValueList wanted) {
    Deriver *d = e->d;
    Builder *b = &d->rw.b;
    const Region *body = op->regions[0];
    int parts = op->tensor.type.parts, count = body->params.count;
    ValueList operands = primal_operands(e, op, e->shape), captures = active_captures(d, op), outer = {0},
              changes = {0};
    PUSH(b->module->arena, operands, adjoint);
    bool takes_result = region_yield(body) && region_find(body, is_call, NULL);
    if (takes_result) PUSH(b->module->arena, operands, build_stretched(b, primal_tensor(e, op), e->shape));
    EACH (i, captures) {
        PUSH(b->module->arena, outer, d->adjoints[captures.items[i]->id]);
        d->adjoints[captures.items[i]->id] = NULL;
    }
    Op *map = open_map(b, e->shape, operands);
    ValueList params = b->region->params;
    replay_body(d, op, values_slice(params, 0, count));
    for (int part = 0; part < parts && takes_result; part++) {
        Value *old = arg(body->last, part);
        if (value_is_inside(old, op))
            *map_slot(&d->scope->primals, (const void *)&old, sizeof(Value *)) = params.items[count + parts + part];
    }
    sweep_backward(d, body, values_slice(params, count, parts));
    leave_scope(d);
    EACH (i, wanted) PUSH(b->module->arena, changes, adjoint_or_zero(d, wanted.items[i]));
    EACH (i, captures) d->adjoints[captures.items[i]->id] = outer.items[i];
    return close_map(b, map, wanted.items[0]->type, changes);
}

static ValueList zeros_of(Builder *b, TensorType type) {
    ValueList zeros = {0};
    for (int part = 0; part < type.parts; part++) PUSH(b->module->arena, zeros, const_blank(b->module, type.element));
    return zeros;
}

static Value *total_of(Builder *b, Value *tensor) {
    ValueList zeros = zeros_of(b, tensor->op->tensor.type);
    Op *sum = build_op(b, OP_REDUCE, VALUES(tensor, zeros.items[0]));
    add_sum_combiner(b, sum, zeros);
    return op_add_result(b->module, sum, zeros.items[0]->type);
}

static void pass_down(Expression *e, const Op *op, Value *adjoint) {
    Value *sum = build_tensor_sum(&e->d->rw.b, *entry(&e->adjoints, op), adjoint);
    *entry(&e->adjoints, op) = sum;
}

static void reverse_map(Expression *e, const Op *op, Value *adjoint) {
    Deriver *d = e->d;
    ValueList operands = tensor_operands(op), params = op->regions[0]->params, captures = active_captures(d, op);
    EACH (i, operands) {
        const Op *operand = operands.items[i]->op;
        ValueList own = values_slice(params, 0, operand->tensor.type.parts);
        params = values_from(params, own.count);
        if (is_active(&d->activity, operands.items[i]) && operand != e->updated)
            pass_down(e, operand, adjoint_map(e, op, adjoint, own));
    }
    EACH (i, captures)
        add_adjoint(d, captures.items[i],
                    total_of(&d->rw.b, adjoint_map(e, op, adjoint, values_slice(captures, i, 1))));
}

/* ---- Leaves */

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

static void reverse_read(Expression *e, const Op *op, Value *adjoint) {
    Deriver *d = e->d;
    Builder *b = &d->rw.b;
    View leaf = view_of_read(d, op);
    leaf.buffer = shadow_of(d, read_buffer(op));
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
    divert_if_needed(b, &outlet);
    build_assign(b, &outlet.target, build_tensor_sum(b, build_read(b, &outlet.target), adjoint))->marks |= MARK_PRIVATE;
    if (!is_int(outlet.is_direct, 1)) PUSH(b->module->arena, e->outlets, outlet);
}

static void empty_temporary(Builder *b, const Outlet *outlet) {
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

/* ---- Expressions */

static Expression expression_new(Deriver *d, ValueList shape) {
    Map empty = {.arena = d->rw.b.module->arena};
    return (Expression){d, shape, .primals = empty, .adjoints = empty};
}

static Op *take_latest(OpList *ops) {
    int latest = 0;
    EACH (i, *ops)
        if (ops->items[i]->id > ops->items[latest]->id) latest = i;
    Op *op = ops->items[latest];
    ops->items[latest] = ops->items[--ops->count];
    return op;
}

static void reverse_expression(Expression *e, Value *tensor, Value *adjoint) {
    Builder *b = &e->d->rw.b;
    if (!is_active(&e->d->activity, tensor)) return;
    pass_down(e, tensor->op, adjoint);
    for (OpList ops = tensor_ops(b->module->arena, VALUES(tensor)); ops.count;) {
        const Op *op = take_latest(&ops);
        adjoint = *entry(&e->adjoints, op);
        if (!adjoint) continue;
        b->loc = op->loc;
        if (op->code == OP_READ)
            reverse_read(e, op, adjoint);
        else if (op->code == OP_MAP)
            reverse_map(e, op, build_shared(b, adjoint));
        else
            pass_down(e, tensor_operands(op).items[0]->op, adjoint);
    }
    EACH (i, e->outlets) empty_temporary(b, &e->outlets.items[i]);
}

static void reverse_sum(Deriver *d, Value *terms, Value *adjoint) {
    Expression e = expression_new(d, primals_of(d, tensor_shape(terms)));
    reverse_expression(&e, terms, build_stretched(&d->rw.b, adjoint, e.shape));
}

static void reverse_sum_along_axes(Deriver *d, const Op *op, Value *shadow) {
    Builder *b = &d->rw.b;
    Value *terms = tensor_operands(op).items[0];
    ValueList shape = primals_of(d, tensor_shape(terms));
    EACH (axis, shape)
        if (reduces_axis(op, axis)) shape.items[axis] = build_i64(b, 1);
    View view = contiguous_view(b, shadow, shape, op->tensor.type);
    reverse_sum(d, terms, build_read(b, &view));
}

static void swap_last_two(ValueList values) {
    Value *last = values.items[values.count - 1];
    values.items[values.count - 1] = values.items[values.count - 2];
    values.items[values.count - 2] = last;
}

/* The conjugate transpose of an operand of a product, which is a read or the broadcast of one. */
static Value *transposed(Deriver *d, const Value *operand) {
    Builder *b = &d->rw.b;
    const Op *read = defined_by(operand, OP_READ) ? operand->op : tensor_operands(operand->op).items[0]->op;
    View view = view_of_read(d, read);
    ValueList shape = primals_of(d, tensor_shape(operand));
    view.buffer = primal_of(d, read_buffer(read));
    view.is_contiguous = false;
    swap_last_two(view.shape);
    swap_last_two(view.strides);
    swap_last_two(shape);
    Value *tensor = build_read(b, &view);
    if (view.type.parts == 2) {
        Op *map = open_map(b, view.shape, VALUES(tensor));
        tensor =
            close_map(b, map, view.type.element, VALUES(param(b->region, 0), build1(b, OP_FNEG, param(b->region, 1))));
    }
    return build_stretched(b, tensor, shape);
}

static void reverse_product(Deriver *d, const Op *op, const View *shadow) {
    Builder *b = &d->rw.b;
    ValueList operands = tensor_operands(op);
    EACH (side, operands) {
        if (!is_active(&d->activity, operands.items[side])) continue;
        Value *other = transposed(d, operands.items[!side]), *adjoint = build_read(b, shadow);
        Expression e = expression_new(d, primals_of(d, tensor_shape(operands.items[side])));
        Value *product =
            build_tensor(b, OP_DOT, e.shape, op->tensor.type, side ? VALUES(other, adjoint) : VALUES(adjoint, other));
        reverse_expression(&e, operands.items[side], build_shared(b, product));
    }
}

static void reverse_buffer(Deriver *d, const Op *op) {
    Builder *b = &d->rw.b;
    Value *tensor = arg(op, 0);
    if (!is_active(&d->activity, tensor)) return;
    Expression e = expression_new(d, primals_of(d, tensor_shape(tensor)));
    View shadow = contiguous_view(b, shadow_of(d, result(op)), e.shape, tensor->op->tensor.type);
    if (tensor->op->code == OP_DOT) {
        reverse_product(d, tensor->op, &shadow);
    } else if (tensor->op->code == OP_REDUCE_AXES) {
        reverse_sum_along_axes(d, tensor->op, shadow.buffer);
    } else {
        if (!class_of_buffer(&d->activity, result(op))->is_written) {
            e.root = tensor->op;
            e.root_view = shadow;
            e.root_view.buffer = primal_of(d, result(op));
        }
        reverse_expression(&e, tensor, build_read(b, &shadow));
    }
}

static bool reads_target(const Op *read, const Op *assign) {
    int rank = assign->args.count - 3;
    const Op *tensor = arg(assign, rank + 2)->op;
    if (read->code != OP_READ || read->tensor.type.rank != rank || read->tensor.type.parts != 1) return false;
    for (int i = 0; i < rank + 2; i++)
        if (arg(read, rank + i) != arg(assign, i) || (i < rank && arg(read, i) != arg(tensor, i))) return false;
    return true;
}

/* The read of `a`, if an assignment is `a += t` or `a -= t` and no active part of `t` may be in `a`. */
static const Op *updated_by(const Deriver *d, const Op *assign) {
    Value *tensor = arg(assign, assign->args.count - 1);
    if (!defined_by(tensor, OP_MAP) || tensor_operands(tensor->op).count != 2) return NULL;
    const Region *body = tensor->op->regions[0];
    ValueList operands = tensor_operands(tensor->op);
    const Op *sum = body->first, *read = operands.items[0]->op;
    if ((sum->code != OP_FADD && sum->code != OP_FSUB) || sum->next != region_yield(body) ||
        body->last->args.count != 1 || arg(body->last, 0) != result(sum) || arg(sum, 0) != param(body, 0) ||
        arg(sum, 1) != param(body, 1) || !reads_target(read, assign))
        return NULL;
    OpList rest = tensor_ops(d->rw.b.module->arena, values_from(operands, 1));
    EACH (i, rest)
        if (source_of(rest.items[i]) && may_be_same(&d->activity, source_of(rest.items[i]), target_of(assign)))
            return NULL;
    return read;
}

static void reverse_assign(Deriver *d, const Op *op) {
    Builder *b = &d->rw.b;
    Value *tensor = arg(op, op->args.count - 1);
    undo_write(d, op);
    if (!is_active(&d->activity, target_of(op)) || !type_is_float(tensor->op->tensor.type.element)) return;
    View shadow = target_view(d, op, primal_of);
    shadow.buffer = shadow_of(d, target_of(op));
    Expression e = expression_new(d, shadow.shape);
    e.updated = updated_by(d, op);
    View adjoint = shadow;
    if (!e.updated) {
        adjoint = contiguous_view(b, build_buffer(b, build_read(b, &shadow)), shadow.shape, shadow.type);
        build_assign(b, &shadow, build_filled(b, shadow.shape, shadow.type, (ValueList){0}));
    }
    reverse_expression(&e, tensor, build_read(b, &adjoint));
}

static void reverse_total(Deriver *d, const Op *op) {
    ValueList parts = {0};
    bool is_wanted = false;
    EACH (i, op->results) {
        is_wanted |= d->adjoints[op->results.items[i]->id] != NULL;
        PUSH(d->rw.b.module->arena, parts, adjoint_or_zero(d, op->results.items[i]));
    }
    if (!is_wanted) return;
    ValueList shape = primals_of(d, tensor_shape(arg(op, 0)));
    reverse_sum(d, arg(op, 0), build_filled(&d->rw.b, shape, arg(op, 0)->op->tensor.type, parts));
}

void reverse_array_op(Deriver *d, const Op *op) {
    if (op->code == OP_BUFFER)
        reverse_buffer(d, op);
    else if (op->code == OP_ASSIGN)
        reverse_assign(d, op);
    else
        reverse_total(d, op);
}
