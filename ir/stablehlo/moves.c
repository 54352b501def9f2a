/* The ops that only move elements. Each looks through the one before it, so that views and stores leave no trace where
 * they cancel, and stores that fill an array between them become a concatenation. */
#include "ir/stablehlo/graph.h"

static Node *add_move(Graph *g, NodeKind kind, NodeList operands, const Dims *shape, const Dims *attributes,
                      int count) {
    return hlo_add(g, &(Node){kind, NULL, operands.items[0]->element, *shape, operands, .attributes = attributes,
                              .attribute_count = count});
}

static bool is_identity(const Dims *dims) {
    EACH (i, *dims)
        if (dims->at[i] != i) return false;
    return true;
}

static bool is_filled(const Dims *dims, int64_t value) {
    EACH (i, *dims)
        if (dims->at[i] != value) return false;
    return true;
}

static bool is_ascending(const Dims *dims) {
    for (int i = 1; i < dims->count; i++)
        if (dims->at[i] < dims->at[i - 1]) return false;
    return true;
}

static Dims without_units(const Dims *shape) {
    Dims kept = {0};
    EACH (i, *shape)
        if (shape->at[i] != 1) kept.at[kept.count++] = shape->at[i];
    return kept;
}

static bool differ_in_units(const Dims *a, const Dims *b) {
    Dims left = without_units(a), right = without_units(b);
    return dims_equal(&left, &right);
}

/* The axis of `to` that an axis of `from` is, where the two differ only in axes of length 1 and this is not one. */
static int64_t matching_axis(const Dims *from, int64_t axis, const Dims *to) {
    int before = 0, found = 0;
    for (int i = 0; i < axis; i++) before += from->at[i] != 1;
    while (to->at[found] == 1 || before-- > 0) found++;
    return found;
}

static bool has_units(const Node *x) {
    return dims_find(&x->shape, 1) >= 0;
}

/* The result, if all of x's elements are alike; else NULL. */
static Node *as_uniform(Graph *g, Node *x, const Dims *shape) {
    if (x->kind == HLO_SPLAT) return hlo_splat(g, x->constant, x->element, shape);
    if (x->kind != HLO_BROADCAST || x->attributes[0].count) return NULL;
    return hlo_broadcast(g, operand_of(x, 0), shape, &x->attributes[0]);
}

Node *hlo_broadcast(Graph *g, Node *x, const Dims *shape, const Dims *places) {
    if (x->kind == HLO_SPLAT) return as_uniform(g, x, shape);
    if (x->kind == HLO_IOTA) return hlo_iota(g, x->element, shape, (int)places->at[x->attributes[0].at[0]]);
    if (x->kind == HLO_BROADCAST) {
        Dims composed = x->attributes[0];
        EACH (i, composed) composed.at[i] = places->at[composed.at[i]];
        return hlo_broadcast(g, operand_of(x, 0), shape, &composed);
    }
    if (dims_product(shape) == dims_product(&x->shape) && is_ascending(places)) return hlo_reshape(g, x, shape);
    return add_move(g, HLO_BROADCAST, NODES(x), shape, places, 1);
}

Node *hlo_reshape(Graph *g, Node *x, const Dims *shape) {
    if (x->kind == HLO_RESHAPE) x = operand_of(x, 0);
    if (dims_equal(&x->shape, shape)) return x;
    Node *uniform = as_uniform(g, x, shape);
    if (uniform) return uniform;
    if (x->kind == HLO_TABLE) return hlo_table(g, x->entries, x->element, shape);
    if (x->kind == HLO_BROADCAST && !has_units(operand_of(x, 0)) && differ_in_units(&x->shape, shape)) {
        Dims places = x->attributes[0];
        EACH (i, places) places.at[i] = matching_axis(&x->shape, places.at[i], shape);
        return hlo_broadcast(g, operand_of(x, 0), shape, &places);
    }
    return add_move(g, HLO_RESHAPE, NODES(x), shape, NULL, 0);
}

Node *hlo_transpose(Graph *g, Node *x, const Dims *sources) {
    if (is_identity(sources)) return x;
    Dims shape = *sources, composed = *sources;
    EACH (i, shape) shape.at[i] = x->shape.at[sources->at[i]];
    if (x->kind == HLO_SPLAT) return as_uniform(g, x, &shape);
    if (x->kind == HLO_IOTA) return hlo_iota(g, x->element, &shape, dims_find(sources, x->attributes[0].at[0]));
    if (x->kind == HLO_TRANSPOSE) {
        EACH (i, composed) composed.at[i] = x->attributes[0].at[sources->at[i]];
        return hlo_transpose(g, operand_of(x, 0), &composed);
    }
    if (x->kind == HLO_BROADCAST) {
        composed = x->attributes[0];
        EACH (i, composed) composed.at[i] = dims_find(sources, composed.at[i]);
        if (is_ascending(&composed)) return hlo_broadcast(g, operand_of(x, 0), &shape, &composed);
    }
    return add_move(g, HLO_TRANSPOSE, NODES(x), &shape, sources, 1);
}

Node *hlo_reverse(Graph *g, Node *x, const Dims *axes) {
    if (!axes->count || x->kind == HLO_SPLAT) return x;
    if (x->kind == HLO_REVERSE && dims_equal(&x->attributes[0], axes)) return operand_of(x, 0);
    return add_move(g, HLO_REVERSE, NODES(x), &x->shape, axes, 1);
}

/* ---- Slices */

/* A part that was put at constant starts and unit steps into a whole, which may be a scalar that fills the rest. */
typedef struct {
    Node *whole, *part;
    Dims starts;
} Patch;

static bool find_patch(const Node *x, Patch *patch) {
    if (x->kind == HLO_PAD && is_filled(&x->attributes[1], 1)) {
        *patch = (Patch){operand_of(x, 1), operand_of(x, 0), x->attributes[0]};
        return true;
    }
    if (x->kind != HLO_UPDATE_SLICE) return false;
    *patch = (Patch){operand_of(x, 0), operand_of(x, 1), {.count = x->shape.count}};
    EACH (i, x->shape) {
        const Node *start = operand_of(x, 2 + i);
        if (start->kind != HLO_SPLAT) return false;
        patch->starts.at[i] = start->constant->integer;
    }
    return true;
}

typedef struct {
    Dims starts, steps, shape;
} Slice;

static int64_t last_of(const Slice *slice, int axis) {
    return slice->starts.at[axis] + (slice->shape.at[axis] - 1) * slice->steps.at[axis];
}

/* The node that holds all of a slice, with the slice moved to match; NULL if it straddles the patch's edge. */
static Node *side_of_patch(const Patch *patch, Slice *slice) {
    bool is_inside = true;
    EACH (i, slice->shape) {
        int64_t first = patch->starts.at[i], end = first + patch->part->shape.at[i];
        if (last_of(slice, i) < first || slice->starts.at[i] >= end) return patch->whole;
        is_inside &= slice->starts.at[i] >= first && last_of(slice, i) < end;
    }
    if (!is_inside) return NULL;
    EACH (i, slice->shape) slice->starts.at[i] -= patch->starts.at[i];
    return patch->part;
}

static Node *side_of_concatenation(const Node *x, Slice *slice) {
    int axis = (int)x->attributes[0].at[0];
    int64_t first = 0;
    EACH (i, x->operands) {
        int64_t end = first + operand_of(x, i)->shape.at[axis];
        if (slice->starts.at[axis] >= first && last_of(slice, axis) < end) {
            slice->starts.at[axis] -= first;
            return operand_of(x, i);
        }
        first = end;
    }
    return NULL;
}

static Node *source_of_slice(const Node *x, Slice *slice) {
    Patch patch;
    if (x->kind == HLO_CONCATENATE) return side_of_concatenation(x, slice);
    if (x->kind != HLO_SLICE) return find_patch(x, &patch) ? side_of_patch(&patch, slice) : NULL;
    EACH (i, slice->shape) {
        slice->starts.at[i] = x->attributes[0].at[i] + slice->starts.at[i] * x->attributes[1].at[i];
        slice->steps.at[i] *= x->attributes[1].at[i];
    }
    return operand_of(x, 0);
}

static Node *slice_of_broadcast(Graph *g, const Node *x, const Slice *slice) {
    const Dims *places = &x->attributes[0];
    Slice inner = {*places, *places, *places};
    EACH (i, *places) {
        inner.starts.at[i] = slice->starts.at[places->at[i]];
        inner.steps.at[i] = slice->steps.at[places->at[i]];
        inner.shape.at[i] = slice->shape.at[places->at[i]];
    }
    return hlo_broadcast(g, hlo_slice(g, operand_of(x, 0), &inner.starts, &inner.steps, &inner.shape), &slice->shape,
                         places);
}

Node *hlo_slice(Graph *g, Node *x, const Dims *starts, const Dims *steps, const Dims *shape) {
    Slice slice = {*starts, *steps, *shape};
    for (Node *source;; x = source) {
        if (dims_equal(&x->shape, shape)) return x;
        if (x->kind == HLO_SPLAT) return as_uniform(g, x, shape);
        if (!(source = source_of_slice(x, &slice))) break;
    }
    if (x->kind == HLO_BROADCAST) return slice_of_broadcast(g, x, &slice);
    if (x->kind == HLO_TABLE && dims_product(shape) == 1) {
        int64_t position = 0;
        EACH (i, *shape) position = position * x->shape.at[i] + slice.starts.at[i];
        return hlo_splat(g, x->entries.items[position], x->element, shape);
    }
    return add_move(g, HLO_SLICE, NODES(x), shape, (Dims[]){slice.starts, slice.steps}, 2);
}

/* ---- Joining */

static Node *joined_constants(Graph *g, NodeList parts, int axis, const Dims *shape) {
    enum { MOST_REPEATS = 16 };
    int64_t rows = 1;
    for (int i = 0; i < axis; i++) rows *= shape->at[i];
    EACH (i, parts) {
        const Node *part = parts.items[i];
        if (part->kind != HLO_TABLE && (part->kind != HLO_SPLAT || dims_product(&part->shape) > MOST_REPEATS))
            return NULL;
    }
    ValueList entries = {0};
    for (int64_t row = 0; row < rows; row++)
        EACH (i, parts) {
            const Node *part = parts.items[i];
            int64_t length = dims_product(&part->shape) / rows;
            for (int64_t k = 0; k < length; k++)
                PUSH(g->arena, entries, part->constant ? part->constant : part->entries.items[row * length + k]);
        }
    return hlo_table(g, entries, parts.items[0]->element, shape);
}

Node *hlo_concatenate(Graph *g, NodeList parts, int axis) {
    if (parts.count == 1) return parts.items[0];
    Dims shape = parts.items[0]->shape;
    for (int i = 1; i < parts.count; i++) shape.at[axis] += parts.items[i]->shape.at[axis];
    Node *constant = joined_constants(g, parts, axis, &shape);
    return constant ? constant : add_move(g, HLO_CONCATENATE, parts, &shape, &DIMS(axis), 1);
}

/* The one axis along which a part is shorter than the whole, or -1. */
static int cut_axis(const Dims *part, const Dims *whole) {
    int axis = -1;
    EACH (i, *whole) {
        if (part->at[i] == whole->at[i]) continue;
        if (axis >= 0) return -1;
        axis = i;
    }
    return axis;
}

/* The concatenation, if this patch ends a run of them that covers the whole from its start; else NULL. */
static Node *as_concatenation(Graph *g, Patch patch) {
    Dims shape = patch.whole->shape;
    int axis = cut_axis(&patch.part->shape, &shape);
    NodeList parts = {0};
    for (int64_t end = axis < 0 ? 0 : shape.at[axis]; end > 0; end = patch.starts.at[axis]) {
        if (parts.count && !find_patch(patch.whole, &patch)) return NULL;
        if (cut_axis(&patch.part->shape, &shape) != axis || patch.starts.at[axis] + patch.part->shape.at[axis] != end)
            return NULL;
        PUSH(g->arena, parts, patch.part);
    }
    for (int i = 0, k = parts.count - 1; i < k; i++, k--) {
        Node *first = parts.items[i];
        parts.items[i] = parts.items[k];
        parts.items[k] = first;
    }
    return parts.count ? hlo_concatenate(g, parts, axis) : NULL;
}

static Node *padded(Graph *g, Node *part, Value *filler, const Slice *place) {
    Node *scalar = hlo_splat(g, filler, part->element, &(Dims){0});
    return add_move(g, HLO_PAD, NODES(part, scalar), &place->shape, (Dims[]){place->starts, place->steps}, 2);
}

Node *hlo_replace(Graph *g, Node *whole, Node *part, const Dims *starts, const Dims *steps) {
    if (dims_equal(&whole->shape, &part->shape)) return part;
    Slice place = {*starts, *steps, whole->shape};
    bool is_dense = is_filled(steps, 1);
    Node *joined = is_dense ? as_concatenation(g, (Patch){whole, part, *starts}) : NULL;
    if (joined) return joined;
    if (whole->kind == HLO_SPLAT) return padded(g, part, whole->constant, &place);
    if (!is_dense) {
        Node *ones = hlo_splat(g, const_int(g->module, TY_BOOL, 1), (Element){.type = TY_BOOL}, &part->shape);
        Node *mask = padded(g, ones, const_blank(g->module, TY_BOOL), &place);
        return hlo_select(g, mask, padded(g, part, const_blank(g->module, part->element.type), &place), whole);
    }
    NodeList operands = {0};
    PUSH(g->arena, operands, whole);
    PUSH(g->arena, operands, part);
    Element index = {.type = dims_product(&whole->shape) > INT32_MAX ? TY_I64 : TY_I32};
    EACH (i, *starts)
        PUSH(g->arena, operands, hlo_splat(g, const_int(g->module, index.type, starts->at[i]), index, &(Dims){0}));
    return add_move(g, HLO_UPDATE_SLICE, operands, &whole->shape, NULL, 0);
}
