/* The reverse of an array expression is an array expression, so it fuses, and its products reach BLAS.
 *
 * Adjoints keep the shape of the whole expression on their way down, and are summed over stretched axes only at the
 * leaves. Each node's value and adjoint go through a buffer, and fusion decides which of those to keep. */
#include "ir/derive/expression.h"

static Value **entry(Map *map, const Op *op) {
    return (Value **)map_slot(map, (const void *)&op, sizeof(Op *));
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
    bool takes_result = region_yield(body) && region_has(body, OP_CALL);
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

/* A column times a row needs no sums, and as a map it can fuse. */
static Value *build_matrix_product(Builder *b, ValueList shape, TensorType type, ValueList operands) {
    ValueList left = tensor_shape(operands.items[0]);
    if (type.parts != 1 || !is_int(left.items[left.count - 1], 1))
        return build_tensor(b, OP_DOT, shape, type, operands);
    Value *column = build_stretched(b, operands.items[0], shape), *row = build_stretched(b, operands.items[1], shape);
    Op *map = open_map(b, shape, VALUES(column, row));
    return close_map(b, map, type.element, VALUES(build2(b, OP_FMUL, param(b->region, 0), param(b->region, 1))));
}

static void reverse_product(Deriver *d, const Op *op, const View *shadow) {
    Builder *b = &d->rw.b;
    ValueList operands = tensor_operands(op);
    EACH (side, operands) {
        if (!is_active(&d->activity, operands.items[side])) continue;
        Value *other = transposed(d, operands.items[!side]), *adjoint = build_read(b, shadow);
        Expression e = expression_new(d, primals_of(d, tensor_shape(operands.items[side])));
        Value *product =
            build_matrix_product(b, e.shape, op->tensor.type, side ? VALUES(other, adjoint) : VALUES(adjoint, other));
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
