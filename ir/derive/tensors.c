/* Making the ops of the array stage. */
#include "ir/derive/derive.h"

static void push_all(Builder *b, ValueList *list, ValueList more) {
    EACH (i, more) PUSH(b->module->arena, *list, more.items[i]);
}

Value *build_tensor(Builder *b, Opcode code, ValueList shape, TensorType type, ValueList operands) {
    Op *op = build_op(b, code, shape);
    push_all(b, &op->args, operands);
    op->tensor.type = (TensorType){type.element, shape.count, type.parts};
    return op_add_result(b->module, op, TY_TENSOR);
}

Value *build_read(Builder *b, const View *view) {
    Value *tensor = build_tensor(b, OP_READ, view->shape, view->type, view->strides);
    push_all(b, &tensor->op->args, VALUES(view->buffer, view->offset));
    tensor->op->marks = view->is_contiguous ? MARK_CONTIGUOUS : 0;
    return tensor;
}

Value *build_buffer(Builder *b, Value *tensor) {
    return op_add_result(b->module, build_op(b, OP_BUFFER, VALUES(tensor)), TY_BUFFER);
}

Value *build_shared(Builder *b, Value *tensor) {
    if (defined_by(tensor, OP_READ)) return tensor;
    View view = contiguous_view(b, build_buffer(b, tensor), tensor_shape(tensor), tensor->op->tensor.type);
    return build_read(b, &view);
}

Value *build_stretched(Builder *b, Value *tensor, ValueList shape) {
    ValueList own = tensor_shape(tensor);
    bool is_same = own.count == shape.count;
    for (int axis = 0; is_same && axis < shape.count; axis++) is_same = own.items[axis] == shape.items[axis];
    return is_same ? tensor : build_tensor(b, OP_BROADCAST, shape, tensor->op->tensor.type, VALUES(tensor));
}

Op *open_map(Builder *b, ValueList shape, ValueList operands) {
    Op *op = build_tensor(b, OP_MAP, shape, (TensorType){0}, operands)->op;
    Region *body = build_enter(b, op);
    EACH (i, operands) {
        TensorType type = operands.items[i]->op->tensor.type;
        for (int part = 0; part < type.parts; part++) region_add_param(b->module, body, type.element);
    }
    return op;
}

Value *close_map(Builder *b, Op *map, Type element, ValueList parts) {
    map->tensor.type.element = element;
    map->tensor.type.parts = parts.count;
    build_close(b, parts);
    return result(map);
}

ValueList zeros_of(Builder *b, TensorType type) {
    ValueList zeros = {0};
    for (int part = 0; part < type.parts; part++) PUSH(b->module->arena, zeros, const_blank(b->module, type.element));
    return zeros;
}

Value *build_filled(Builder *b, ValueList shape, TensorType type, ValueList parts) {
    return close_map(b, open_map(b, shape, (ValueList){0}), type.element, parts.count ? parts : zeros_of(b, type));
}

Value *build_tensor_sum(Builder *b, Value *x, Value *y) {
    if (!x) return y;
    TensorType type = x->op->tensor.type;
    Op *map = open_map(b, tensor_shape(x), VALUES(x, y));
    ValueList sums = {0};
    for (int part = 0; part < type.parts; part++)
        PUSH(b->module->arena, sums, build2(b, OP_FADD, param(b->region, part), param(b->region, type.parts + part)));
    return close_map(b, map, type.element, sums);
}

Op *build_assign(Builder *b, const View *view, Value *tensor) {
    Op *op = build_op(b, OP_ASSIGN, view->strides);
    push_all(b, &op->args, VALUES(view->buffer, view->offset, tensor));
    op->marks = view->is_contiguous ? MARK_CONTIGUOUS : 0;
    return op;
}

void add_sum_combiner(Builder *b, Op *op, ValueList zeros) {
    Region *body = build_enter(b, op);
    for (int i = 0; i < 2 * zeros.count; i++) region_add_param(b->module, body, zeros.items[i % zeros.count]->type);
    ValueList sums = {0};
    EACH (i, zeros) PUSH(b->module->arena, sums, build2(b, OP_FADD, param(body, i), param(body, zeros.count + i)));
    build_close(b, sums);
}

Value *build_private(Builder *b, Value *bytes, unsigned marks) {
    Op *op = build_op(b, OP_ALLOC, VALUES(bytes));
    op->marks = MARK_PRIVATE | marks;
    return op_add_result(b->module, op, TY_BUFFER);
}

Value *bytes_in(Builder *b, Value *buffer) {
    if (defined_by(buffer, OP_ALLOC)) return arg(buffer->op, 0);
    if (!defined_by(buffer, OP_BUFFER)) return op_add_result(b->module, build_op(b, OP_BYTES, VALUES(buffer)), TY_I64);
    const Value *tensor = arg(buffer->op, 0);
    TensorType type = tensor->op->tensor.type;
    return build2(b, OP_MUL, build_product(b, tensor_shape(tensor)),
                  build_i64(b, (int64_t)type.parts * type_bytes(type.element)));
}
