/* Computes one element of a tensor from the leaves of its expression. */
#include "ir/arrays/arrays.h"
#include "ir/races.h"

Value *build_product(Builder *b, ValueList factors) {
    Value *total = build_i64(b, 1);
    EACH (i, factors) total = build2(b, OP_MUL, total, factors.items[i]);
    return total;
}

Value *build_size(Builder *b, Value *count, Value *each) {
    Value *largest = build_i64(b, INT64_MAX);
    Value *fits = build2(b, OP_EQ, build2(b, OP_MULHI, count, each), build_i64(b, 0));
    return build_select(b, fits, build2(b, OP_UMIN, build2(b, OP_MUL, count, each), largest), largest);
}

void build_shape_check(Builder *b, ValueList shape) {
    enum { WIDEST_ELEMENT_BITS = 4 };
    static const Failure too_big = {
        "ValueError", "array is too big; `arr.size * arr.dtype.itemsize` is larger than the maximum possible size.",
        NULL};
    Value *one = build_i64(b, 1), *size = build2(b, OP_SMAX, shape.items[0], one);
    for (int axis = 1; axis < shape.count; axis++)
        size = build_size(b, size, build2(b, OP_SMAX, shape.items[axis], one));
    Value *most = build_i64(b, INT64_C(1) << (EXTENT_BITS - WIDEST_ELEMENT_BITS));
    build_check(b, build2(b, OP_SLT, size, most), &too_big, (ValueList){0});
}

ValueList mapped_shape(Rewriter *rw, const Value *tensor) {
    return mapped_list(rw, tensor_shape(tensor));
}

View contiguous_view(Builder *b, Value *buffer, ValueList shape, TensorType type) {
    ValueList strides = {NEW_ARRAY(b->module->arena, Value *, shape.count), shape.count, shape.count};
    Value *stride = build_i64(b, type.parts);
    for (int axis = shape.count - 1; axis >= 0; axis--) {
        strides.items[axis] = stride;
        if (axis) stride = build2(b, OP_MUL, stride, shape.items[axis]);
    }
    return (View){buffer, build_i64(b, 0), shape, strides, type, true};
}

View new_view(Builder *b, ValueList shape, TensorType type, unsigned marks) {
    Value *size = build_i64(b, (int64_t)type.parts * type_bytes(type.element));
    Op *op = build_op(b, OP_ALLOC, VALUES(build2(b, OP_MUL, build_product(b, shape), size)));
    op->marks = marks;
    return contiguous_view(b, op_add_result(b->module, op, TY_BUFFER), shape, type);
}

bool find_view(Rewriter *rw, const Op *op, View *view) {
    Value *stored = mapped(rw, result(op));
    int rank = op->tensor.type.rank;
    if (stored != result(op))
        *view = contiguous_view(&rw->b, stored, mapped_shape(rw, result(op)), op->tensor.type);
    else if (op->code == OP_READ)
        *view = (View){mapped(rw, read_buffer(op)),
                       mapped(rw, arg(op, 2 * rank + 1)),
                       mapped_shape(rw, result(op)),
                       mapped_list(rw, values_slice(op->args, rank, rank)),
                       op->tensor.type,
                       op->marks & MARK_CONTIGUOUS};
    return stored != result(op) || op->code == OP_READ;
}

static Value *position_in(Builder *b, const View *view, const Place *place, int part) {
    Value *position = build2(b, OP_ADD, view->offset, build_i64(b, part));
    if (place->is_flat)
        return build2(b, OP_ADD, position, build2(b, OP_MUL, place->index[0], build_i64(b, view->type.parts)));
    EACH (axis, view->strides)
        position = build2(b, OP_ADD, position, build2(b, OP_MUL, place->index[axis], view->strides.items[axis]));
    return position;
}

void append_loaded(Builder *b, const View *view, const Place *place, ValueList *parts) {
    for (int part = 0; part < view->type.parts; part++) {
        PUSH(b->module->arena, *parts,
             build_load(b, view->type.element, view->buffer, position_in(b, view, place, part)));
        note_layout(b, view->offset, view->shape, view->strides, true);
    }
}

void store_parts(Builder *b, const View *view, const Place *place, ValueList parts) {
    if (region_ended(b->region)) return;
    EACH (i, parts) {
        build_store(b, view->buffer, position_in(b, view, place, i), parts.items[i]);
        note_layout(b, view->offset, view->shape, view->strides, true);
    }
}

/* One element of an expression. A tensor with several users in it is computed once. */
typedef struct {
    Rewriter *rw;
    const Place *place;
    ValueList shape;
    Map known;
} Evaluation;

/* However many broadcasts lie between, a leaf's axis either runs along the expression's or has length 1. */
static Place place_in_leaf(const Evaluation *e, const Op *leaf) {
    if (e->place->is_flat) return *e->place;
    Builder *b = &e->rw->b;
    ValueList shape = mapped_shape(e->rw, result(leaf));
    Place place = {0};
    EACH (axis, shape) {
        int outer = axis + e->shape.count - shape.count;
        Value *extent = shape.items[axis], *whole = e->shape.items[outer];
        Value *moves = extent != whole && extent->is_constant ? build_bool(b, extent->integer != 1)
                                                              : build2(b, OP_EQ, extent, whole);
        place.index[axis] = build_select(b, moves, e->place->index[outer], build_i64(b, 0));
    }
    return place;
}

static ValueList leaf_element(const Evaluation *e, const Op *op) {
    Builder *b = &e->rw->b;
    Place place = place_in_leaf(e, op);
    ValueList parts = {0};
    View view;
    if (find_view(e->rw, op, &view)) {
        append_loaded(b, &view, &place, &parts);
    } else if (op->code == OP_IOTA) {
        view = contiguous_view(b, NULL, mapped_shape(e->rw, result(op)), op->tensor.type);
        PUSH(b->module->arena, parts,
             op->tensor.axis < 0 ? position_in(b, &view, &place, 0) : place.index[op->tensor.axis]);
    } else {
        parts = reduced_element(e->rw, op, &place);
    }
    return parts;
}

static void append_all(Evaluation *e, ValueList tensors, ValueList *parts);

static ValueList element_of(Evaluation *e, const Op *op) {
    if (op->code != OP_MAP && op->code != OP_BROADCAST) return leaf_element(e, op);
    ValueList parts = {0};
    append_all(e, tensor_operands(op), &parts);
    return op->code == OP_MAP ? copy_inline(e->rw, op->regions[0], parts) : parts;
}

static void append_all(Evaluation *e, ValueList tensors, ValueList *parts) {
    Arena *arena = e->known.arena;
    for (int i = 0; i < tensors.count && !region_ended(e->rw->b.region); i++) {
        const Op *op = tensors.items[i]->op;
        ValueList *element = map_get(&e->known, (const void *)&op, sizeof(Op *));
        if (!element) {
            element = NEW(arena, ValueList);
            *element = element_of(e, op);
            *map_slot(&e->known, (const void *)&op, sizeof(Op *)) = element;
        }
        EACH (k, *element) PUSH(arena, *parts, element->items[k]);
    }
}

void append_elements(Rewriter *rw, ValueList tensors, const Place *place, ValueList *parts) {
    Evaluation e = {rw, place, mapped_shape(rw, tensors.items[0]), {.arena = rw->b.module->arena}};
    append_all(&e, tensors, parts);
}
