/* The array stage's expressions. An op that consumes one opens its axes, and asks for the element there. */
#include "ir/stablehlo/translate.h"
#include "ir/tensor.h"

bool open_shape(Translator *t, ValueList shape, LiftedList *indices) {
    bool has_elements = true;
    EACH (axis, shape) has_elements &= known_extent(t, lifted_of(t, shape.items[axis])) > 0;
    for (int axis = 0; has_elements && axis < shape.count; axis++)
        PUSH(t->g.arena, *indices, open_axis(t, lifted_of(t, shape.items[axis])->low));
    return has_elements;
}

Affine view_position(Translator *t, Lifted *offset, LiftedList strides, LiftedList indices) {
    Affine position = affine_of(offset);
    EACH (axis, indices) {
        Lifted *stride = strides.items[axis], *index = indices.items[axis];
        if (!(stride->constant ? affine_add(&position, index, stride->low)
                               : affine_add(&position, compute2(t, OP_MUL, index, stride), 1)))
            hlo_refuse(&t->g, "an index with this many terms", NULL);
    }
    return position;
}

LiftedList load_parts(Translator *t, const Lifted *reference, TensorType type, Affine position) {
    LiftedList parts = {0};
    for (int part = 0; part < type.parts; part++, position.constant++)
        PUSH(t->g.arena, parts, load_scalar(t, reference, type.element, &position));
    return parts;
}

static LiftedList read_at(Translator *t, const Op *op, LiftedList indices) {
    int rank = op->tensor.type.rank;
    LiftedList strides = all_lifted(t, values_slice(op->args, rank, rank));
    Affine position = view_position(t, lifted_of(t, arg(op, 2 * rank + 1)), strides, indices);
    return load_parts(t, lifted_of(t, read_buffer(op)), op->tensor.type, position);
}

static Lifted *iota_at(Translator *t, const Op *op, LiftedList indices) {
    if (op->tensor.axis >= 0) return indices.items[op->tensor.axis];
    Lifted *position = lift_int(t, TY_I64, 0);
    EACH (axis, indices)
        position = compute2(t, OP_ADD, compute2(t, OP_MUL, position, lifted_of(t, arg(op, axis))), indices.items[axis]);
    return position;
}

static LiftedList stretched_at(Translator *t, const Value *tensor, LiftedList indices) {
    ValueList shape = tensor_shape(tensor);
    LiftedList own = {0};
    EACH (axis, shape) {
        bool is_stretched = known_extent(t, lifted_of(t, shape.items[axis])) == 1;
        PUSH(t->g.arena, own,
             is_stretched ? lift_int(t, TY_I64, 0) : indices.items[indices.count - shape.count + axis]);
    }
    return element_at(t, tensor, own);
}

LiftedList elements_at(Translator *t, ValueList tensors, LiftedList indices) {
    LiftedList all = {0};
    EACH (i, tensors) {
        LiftedList parts = element_at(t, tensors.items[i], indices);
        EACH (k, parts) PUSH(t->g.arena, all, parts.items[k]);
    }
    return all;
}

static LiftedList compute_element(Translator *t, const Op *op, LiftedList indices) {
    LiftedList parts = {0};
    switch (op->code) {
    case OP_READ: return read_at(t, op, indices);
    case OP_BROADCAST: return stretched_at(t, tensor_operands(op).items[0], indices);
    case OP_MAP: return run_region(t, op->regions[0], elements_at(t, tensor_operands(op), indices));
    case OP_REDUCE_AXES: return reduce_along(t, op, indices);
    case OP_DOT: return product_at(t, op, indices);
    default: PUSH(t->g.arena, parts, iota_at(t, op, indices)); return parts;
    }
}

/* After a failure any element will do. */
LiftedList element_at(Translator *t, const Value *tensor, LiftedList indices) {
    TensorType type = tensor->op->tensor.type;
    LiftedList parts = t->failure ? (LiftedList){0} : compute_element(t, tensor->op, indices);
    while (parts.count < type.parts) PUSH(t->g.arena, parts, lift_constant(t, const_blank(t->g.module, type.element)));
    return parts;
}

Lifted *buffer_of(Translator *t, LiftedList parts, int first) {
    Graph *g = &t->g;
    Axes own = open_axes(t) & ~(axis_bit(first) - 1), outer = 0;
    EACH (i, parts) outer |= parts.items[i]->axes & ~own;
    Dims shape = extents_of_axes(t, own | outer), extents = extents_of_axes(t, own);
    if (parts.count > 1) dims_push(g, &shape, 1);
    NodeList nodes = {0};
    EACH (i, parts)
        PUSH(g->arena, nodes,
             hlo_reshape(g, spread(t, parts.items[i], own | outer, element_of(parts.items[0])), &shape));
    Lifted *contents = lift_as_it_is(t, hlo_concatenate(g, nodes, shape.count - 1), outer);
    if (parts.count == 1) {
        contents->low = parts.items[0]->low;
        contents->high = parts.items[0]->high;
    }
    t->extents.count = first;
    return new_buffer(t, dims_product(&extents) * parts.count * type_bytes(contents->type), contents);
}

void run_buffer(Translator *t, const Op *op) {
    int first = t->extents.count;
    LiftedList indices = {0};
    bool has_elements = open_shape(t, tensor_shape(arg(op, 0)), &indices);
    t->values[result(op)->id] =
        has_elements ? buffer_of(t, element_at(t, arg(op, 0), indices), first) : new_buffer(t, 0, NULL);
}

void run_assign(Translator *t, const Op *op) {
    int first = t->extents.count, rank = op->args.count - 3;
    LiftedList indices = {0};
    if (!open_shape(t, tensor_shape(arg(op, rank + 2)), &indices)) return;
    LiftedList parts = element_at(t, arg(op, rank + 2), indices),
               strides = all_lifted(t, values_slice(op->args, 0, rank));
    Affine position = view_position(t, lifted_of(t, arg(op, rank + 1)), strides, indices);
    for (int part = 0; part < parts.count && !t->failure; part++, position.constant++)
        store_scalar(t, lifted_of(t, arg(op, rank)), &position, parts.items[part], OP_STORE);
    t->extents.count = first;
}
