/* Lifted values: making them, and giving their nodes the axes that an op needs. */
#include "ir/stablehlo/translate.h"

static Lifted *lifted_new(Translator *t, Type type) {
    Lifted *x = NEW(t->g.arena, Lifted);
    x->type = type;
    set_full_bounds(x);
    return x;
}

Lifted *lift_constant(Translator *t, Value *constant) {
    Lifted *x = lifted_new(t, constant->type);
    x->constant = constant;
    if (constant->type <= TY_I64) x->low = x->high = constant->integer;
    return x;
}

Lifted *lift_int(Translator *t, Type type, int64_t integer) {
    return lift_constant(t, const_int(t->g.module, type, integer));
}

Lifted *lift_opaque(Translator *t, const Op *origin, Type type) {
    Lifted *x = lifted_new(t, type);
    x->origin = origin;
    return x;
}

Lifted *lift_as_it_is(Translator *t, Node *node, Axes axes) {
    Lifted *x = lifted_new(t, node->element.type);
    x->node = node;
    x->axes = axes;
    return x;
}

Dims list_axes(Axes axes) {
    Dims list = {0};
    for (; axes; axes &= axes - 1) list.at[list.count++] = __builtin_ctz(axes);
    return list;
}

static Axes axes_in(const Dims *order) {
    Axes axes = 0;
    EACH (i, *order) axes |= axis_bit(order->at[i]);
    return axes;
}

static Lifted *lift_iota(Translator *t, const Node *iota, int64_t axis) {
    Lifted *index = t->indices[axis];
    Lifted *x = lift_as_it_is(t, hlo_iota(&t->g, iota->element, &index->node->shape, 0), index->axes);
    if (!type_is_int(x->type) || index->high > x->high) return x;
    Affine form = affine_of(index);
    x->affine = arena_copy(t->g.arena, &form, sizeof form);
    x->low = 0;
    x->high = index->high;
    return x;
}

Lifted *lift(Translator *t, Node *node, Axes axes) {
    if (node->kind == HLO_SPLAT) return lift_constant(t, node->constant);
    if (node->kind != HLO_IOTA && node->kind != HLO_BROADCAST) return lift_as_it_is(t, node, axes);
    Dims all = list_axes(axes), kept = node->attributes[0];
    EACH (i, kept) kept.at[i] = all.at[kept.at[i]];
    if (node->kind == HLO_IOTA) return lift_iota(t, node, kept.at[0]);
    return lift_in_order(t, operand_of(node, 0), &kept);
}

Lifted *lift_in_order(Translator *t, Node *node, const Dims *order) {
    Axes axes = axes_in(order);
    Dims sources = list_axes(axes);
    EACH (i, sources) sources.at[i] = dims_find(order, sources.at[i]);
    return lift(t, hlo_transpose(&t->g, node, &sources), axes);
}

bool same_lifted(const Lifted *a, const Lifted *b) {
    if (a == b || !a || !b) return a == b;
    if (a->room) return a->room == b->room && a->buffer == b->buffer && same_lifted(a->offset, b->offset);
    return a->constant ? a->constant == b->constant : a->node && a->node == b->node && a->axes == b->axes;
}

Element element_of(const Lifted *x) {
    return x->node ? x->node->element : (Element){.type = x->type};
}

Dims extents_along(const Translator *t, const Dims *order) {
    Dims extents = *order;
    EACH (i, extents) extents.at[i] = t->extents.at[order->at[i]];
    return extents;
}

Dims extents_of_axes(const Translator *t, Axes axes) {
    Dims order = list_axes(axes);
    return extents_along(t, &order);
}

Dims inner_shape(const Lifted *x) {
    Dims inner = {0};
    for (int i = __builtin_popcount(x->axes); x->node && i < x->node->shape.count; i++)
        inner.at[inner.count++] = x->node->shape.at[i];
    return inner;
}

Node *spread(Translator *t, const Lifted *x, Axes axes, Element element) {
    Graph *g = &t->g;
    if (x->origin) refuse_op(t, x->origin);
    if (x->type > TY_F64) hlo_refuse(g, "an operation on strings or lists", NULL);
    Node *node = x->node ? hlo_reinterpret(g, x->node, element) : NULL;
    if (node && x->axes == axes) return node;
    Dims all = list_axes(axes), shape = extents_along(t, &all);
    if (!node) return hlo_splat(g, x->constant, element, &shape);
    Dims places = list_axes(x->axes), inner = inner_shape(x);
    EACH (i, places) places.at[i] = dims_find(&all, places.at[i]);
    EACH (i, inner) {
        dims_push(g, &places, shape.count);
        dims_push(g, &shape, inner.at[i]);
    }
    return hlo_broadcast(g, node, &shape, &places);
}

Node *spread_in_order(Translator *t, const Lifted *x, const Dims *order, Element element) {
    Axes axes = axes_in(order);
    Dims sorted = list_axes(axes), sources = *order;
    EACH (i, sources) sources.at[i] = dims_find(&sorted, order->at[i]);
    return hlo_transpose(&t->g, spread(t, x, axes, element), &sources);
}

Lifted *open_axis(Translator *t, int64_t extent) {
    if (extent == 1) return lift_int(t, TY_I64, 0);
    int64_t size;
    if (__builtin_mul_overflow(dims_product(&t->extents), extent, &size) || size >> EXTENT_BITS)
        hlo_refuse(&t->g, "an operation on this many elements", NULL);
    int axis = t->extents.count;
    dims_push(&t->g, &t->extents, extent);
    Lifted *index = lift_as_it_is(t, hlo_iota(&t->g, (Element){.type = TY_I64}, &DIMS(extent), 0), axis_bit(axis));
    index->is_axis = true;
    index->low = 0;
    index->high = extent - 1;
    return t->indices[axis] = index;
}

int64_t known_extent(Translator *t, const Lifted *x) {
    if (x->origin) refuse_op(t, x->origin);
    if (!x->constant)
        refuse_unless_unrolled(t, "an array whose shape depends on the values of the arguments",
                               "use where() in place of a mask, and constants for the lengths of arrays and slices");
    return x->constant->integer;
}
