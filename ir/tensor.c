#include "ir/tensor.h"

ValueList tensor_operands(const Op *op) {
    int first = 0, count = 0;
    while (first < op->args.count && arg(op, first)->type != TY_TENSOR) first++;
    while (first + count < op->args.count && arg(op, first + count)->type == TY_TENSOR) count++;
    return values_slice(op->args, first, count);
}

static void add_ops(Arena *arena, ValueList tensors, OpList *ops) {
    EACH (i, tensors) {
        bool is_new = true;
        EACH (k, *ops) is_new &= ops->items[k] != tensors.items[i]->op;
        if (is_new) PUSH(arena, *ops, tensors.items[i]->op);
    }
}

OpList tensor_ops(Arena *arena, ValueList tensors) {
    OpList ops = {0};
    add_ops(arena, tensors, &ops);
    for (int i = 0; i < ops.count; i++)
        if (!is_staged(ops.items[i])) add_ops(arena, tensor_operands(ops.items[i]), &ops);
    return ops;
}

unsigned tensor_effects(Arena *arena, ValueList tensors) {
    OpList ops = tensor_ops(arena, tensors);
    unsigned effects = 0;
    EACH (i, ops)
        if (!is_staged(ops.items[i])) effects |= op_effects(ops.items[i]);
    return effects;
}

bool broadcast_stretches(const Op *broadcast) {
    ValueList to = tensor_shape(result(broadcast)), from = tensor_shape(tensor_operands(broadcast).items[0]);
    bool grows = from.count != to.count;
    for (int axis = 0; !grows && axis < from.count; axis++)
        grows = is_int(from.items[axis], 1) && !is_int(to.items[axis], 1);
    return grows;
}

bool is_staged(const Op *op) {
    if (op->code != OP_REDUCE_AXES || in_parallel_region(op->parent)) return false;
    ValueList shape = tensor_shape(tensor_operands(op).items[0]);
    double terms = 1;
    EACH (axis, shape)
        if (reduces_axis(op, axis)) terms *= shape.items[axis]->is_constant ? (double)shape.items[axis]->integer : 1e9;
    return terms > SHORT_LINE;
}
