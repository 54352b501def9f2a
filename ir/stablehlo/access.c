/* Loads and stores at affine positions, as slices, gathers and scatters.
 *
 * A position is split into one for each axis of the contents, in their own shape if it can be, and else in the shape
 * that its strides suggest. Along each axis it is then a start, plus a *window* of open axes at a constant step.
 * Constant starts make a slice, others that no open axis changes a dynamic slice, and the rest a gather. An open axis
 * that cannot be part of a window is *loose*: its index is added to a start. */
#include <stdlib.h>

#include "ir/stablehlo/translate.h"

typedef struct {
    Dims shape, lengths, steps, reversed;
    Affine starts[MOST_DIMS]; /* of the lowest element */
    Dims order;               /* the open axes of the windows, as they lie in memory */
    Axes loose, clashing;
    Axes index_axes, window_axes;
    bool is_dynamic;
} Access;

static int64_t floor_modulo(int64_t x, int64_t y) {
    return (x % y + y) % y;
}

static Affine constant_form(int64_t constant) {
    Affine form;
    form.count = 0;
    form.constant = constant;
    return form;
}

/* The axis of the shape whose stride is the largest that divides a scale. */
static int axis_for(const Dims *strides, int64_t scale) {
    int axis = 0;
    while (scale % strides->at[axis]) axis++;
    return axis;
}

/* Takes the terms that belong to an axis of the shape, which come in order of falling scale. */
static void take_terms(Access *a, const Affine *position, const Dims *strides, int axis) {
    Affine *start = &a->starts[axis];
    Axes window = 0;
    int64_t length = 1, step = 1;
    *start = constant_form(0);
    for (int i = 0; i < position->count; i++) {
        Lifted *atom = position->terms[i].atom;
        if (axis_for(strides, position->terms[i].scale) != axis) continue;
        int64_t scale = position->terms[i].scale / strides->at[axis];
        if (!atom->is_axis || (atom->axes & a->loose)) {
            affine_add(start, atom, scale);
            continue;
        }
        if (window && step != scale * (atom->high + 1)) a->clashing |= window;
        a->order.at[a->order.count++] = __builtin_ctz(atom->axes);
        window |= atom->axes;
        length *= atom->high + 1;
        step = scale;
    }
    if (start->count && step != 1) a->clashing |= window;
    if (step < 0) a->reversed.at[a->reversed.count++] = axis;
    start->constant = step < 0 ? step * (length - 1) : 0;
    a->lengths.at[axis] = length;
    a->steps.at[axis] = llabs(step);
    a->window_axes |= window;
}

/* The first axis needs no proof, since a position that is used is in the buffer. But where a predicate leaves out some
 * of a window, that part need not be. */
static void place_first_axis(const Translator *t, Access *a, int64_t constant) {
    Affine *start = &a->starts[0];
    int64_t low, high, last = a->shape.at[0] - 1 - (a->lengths.at[0] - 1) * a->steps.at[0];
    start->constant += constant;
    if (affine_bounds(start, &low, &high) && low >= 0 && high <= last) return;
    if (a->lengths.at[0] == 1 && !start->count) start->constant = 0;
    if (start->count && last >= 0 && !(t->predicate && t->predicate->axes)) return;
    int64_t length = 1;
    for (int i = 0; length < a->lengths.at[0]; i++) {
        a->clashing |= axis_bit(a->order.at[i]);
        length *= t->extents.at[a->order.at[i]];
    }
}

/* Returns false unless each axis but the first is sure to stay within its length. */
static bool split_position(const Translator *t, Access *a, const Affine *position) {
    int rank = a->shape.count;
    Dims strides = dims_filled(rank, 1);
    for (int axis = rank - 1; axis > 0; axis--) strides.at[axis - 1] = strides.at[axis] * a->shape.at[axis];
    a->lengths = a->steps = strides;
    a->order.count = a->reversed.count = 0;
    a->clashing = a->window_axes = 0;
    for (int axis = 0; axis < rank; axis++) take_terms(a, position, &strides, axis);
    int64_t constant = position->constant;
    for (int axis = rank - 1; axis > 0; axis--) {
        int64_t low, high, size = a->shape.at[axis];
        if (!affine_bounds(&a->starts[axis], &low, &high) || low < -(INT64_C(1) << EXTENT_BITS)) return false;
        int64_t share = floor_modulo(constant + low, size) - low;
        if (!a->clashing && high >= size - share - (a->lengths.at[axis] - 1) * a->steps.at[axis]) return false;
        a->starts[axis].constant += share;
        constant = (constant - share) / size;
    }
    place_first_axis(t, a, constant);
    return true;
}

static bool fit_shape(const Translator *t, Access *a, const Affine *position, const Dims *shape, Axes loose,
                      bool may_loosen) {
    if (!shape->count) return false;
    a->shape = *shape;
    for (a->loose = loose; split_position(t, a, position); a->loose |= a->clashing)
        if (!a->clashing || !may_loosen) return !a->clashing;
    return false;
}

static Dims shape_from_strides(const Affine *position, int64_t size) {
    Dims shape = {0};
    for (int i = 0; i < position->count && shape.count + 1 < MOST_DIMS; i++) {
        int64_t stride = llabs(position->terms[i].scale);
        if (stride == 1 || stride >= size || size % stride) continue;
        shape.at[shape.count++] = size / stride;
        size = stride;
    }
    shape.at[shape.count++] = size;
    return shape;
}

/* By falling scale, without the terms that could only leave the buffer. */
static Affine tidied(const Affine *position, int64_t size) {
    Affine sorted =
        constant_form(size == 1 || position->constant >> EXTENT_BITS > 0 || position->constant >> EXTENT_BITS < -1
                          ? 0
                          : position->constant);
    for (int i = 0; size > 1 && i < position->count; i++) {
        if (position->terms[i].scale == INT64_MIN) continue;
        int at = sorted.count++;
        for (; at > 0 && llabs(sorted.terms[at - 1].scale) < llabs(position->terms[i].scale); at--)
            sorted.terms[at] = sorted.terms[at - 1];
        sorted.terms[at] = position->terms[i];
    }
    return sorted;
}

static void insert_first(const Graph *g, Dims *dims, int64_t value) {
    dims_push(g, dims, 0);
    memmove(dims->at + 1, dims->at, (size_t)(dims->count - 1) * sizeof value);
    dims->at[0] = value;
}

/* Each place along this open axis has its own copy of the buffer. */
static void add_private_axis(const Translator *t, Access *a, int64_t axis) {
    bool is_loose = a->loose & axis_bit(axis);
    insert_first(&t->g, &a->shape, t->extents.at[axis]);
    insert_first(&t->g, &a->lengths, is_loose ? 1 : t->extents.at[axis]);
    insert_first(&t->g, &a->steps, 1);
    EACH (i, a->reversed) a->reversed.at[i]++;
    memmove(a->starts + 1, a->starts, (size_t)(a->shape.count - 1) * sizeof a->starts[0]);
    a->starts[0] = is_loose ? affine_of(t->indices[axis]) : constant_form(0);
    if (is_loose) return;
    insert_first(&t->g, &a->order, axis);
    a->window_axes |= axis_bit(axis);
}

static void locate(const Translator *t, Access *a, const Lifted *contents, const Affine *given, Axes loose) {
    Dims own = inner_shape(contents), flat = DIMS(dims_product(&own));
    Affine position = tidied(given, flat.at[0]);
    Dims suggested = shape_from_strides(&position, flat.at[0]);
    if (contents->node->kind == HLO_SPLAT) own.count = 0;
    for (int i = 0; i < position.count; i++) {
        const Lifted *atom = position.terms[i].atom;
        loose |= atom->is_axis ? atom->axes & contents->axes : atom->axes;
    }
    const Dims *shapes[] = {&own, &suggested, &own, &suggested, &flat};
    for (int i = 0; !fit_shape(t, a, &position, shapes[i], loose, i >= 2);) i++;
    Dims privates = list_axes(contents->axes);
    for (int i = privates.count - 1; i >= 0; i--) add_private_axis(t, a, privates.at[i]);
    a->index_axes = 0;
    a->is_dynamic = false;
    EACH (axis, a->shape) {
        a->index_axes |= affine_axes(&a->starts[axis]);
        a->is_dynamic |= a->starts[axis].count > 0;
    }
}

/* ---- Starts */

static Element index_element(const Access *a) {
    Element element = {.type = dims_product(&a->shape) > INT32_MAX ? TY_I64 : TY_I32};
    EACH (axis, a->shape)
        for (int i = 0; i < a->starts[axis].count; i++) {
            const Lifted *atom = a->starts[axis].terms[i].atom;
            if (atom->type == TY_I64 && !atom->is_axis) element.type = TY_I64;
        }
    return element;
}

static Dims constant_starts(const Access *a) {
    Dims starts = a->shape;
    EACH (axis, starts) starts.at[axis] = a->starts[axis].count ? 0 : a->starts[axis].constant;
    return starts;
}

static void push_starts(Translator *t, const Access *a, NodeList *operands) {
    Element element = index_element(a);
    EACH (axis, a->shape)
        PUSH(t->g.arena, *operands, spread(t, affine_value(t, &a->starts[axis], element.type), 0, element));
}

/* The indices of a gather or a scatter, and the axes that they are for. Where the predicate fails, they are out of
 * range. */
static Node *index_vectors(Translator *t, const Access *a, Axes axes, Lifted *predicate, Dims *indexed) {
    Element element = index_element(a);
    EACH (axis, a->shape)
        if (a->starts[axis].count || a->starts[axis].constant) indexed->at[indexed->count++] = axis;
    if (!indexed->count) *indexed = DIMS(0);
    Dims shape = extents_of_axes(t, axes);
    if (indexed->count > 1) dims_push(&t->g, &shape, 1);
    NodeList columns = {0};
    EACH (i, *indexed) {
        Lifted *start = affine_value(t, &a->starts[indexed->at[i]], element.type);
        if (predicate && i == 0)
            start = compute_select(t, predicate, start, lift_int(t, element.type, a->shape.at[indexed->at[i]]));
        PUSH(t->g.arena, columns, hlo_reshape(&t->g, spread(t, start, axes, element), &shape));
    }
    return hlo_concatenate(&t->g, columns, shape.count - 1);
}

/* The open axes of what a gather or a scatter moves; and its shape, in which a window is one axis. */
static Dims moved_order(const Translator *t, const Access *a, Axes axes, Dims *shape) {
    Dims order = list_axes(axes);
    *shape = extents_along(t, &order);
    EACH (i, a->order) order.at[order.count++] = a->order.at[i];
    EACH (axis, a->lengths)
        if (a->lengths.at[axis] != 1) shape->at[shape->count++] = a->lengths.at[axis];
    return order;
}

/* ---- Loading */

/* Cuts the axes whose starts are constants down to their windows. */
static Node *take_fixed_windows(Translator *t, Access *a, Node *node) {
    Dims starts = constant_starts(a);
    node = hlo_reshape(&t->g, node, &a->shape);
    EACH (axis, a->shape) {
        if (a->starts[axis].count) continue;
        a->shape.at[axis] = a->lengths.at[axis];
        a->starts[axis].constant = 0;
    }
    return hlo_reverse(&t->g, hlo_slice(&t->g, node, &starts, &a->steps, &a->shape), &a->reversed);
}

Lifted *load_from(Translator *t, const Lifted *contents, const Affine *position) {
    Graph *g = &t->g;
    Access a;
    locate(t, &a, contents, position, 0);
    Node *node = take_fixed_windows(t, &a, contents->node);
    Dims shape, order = moved_order(t, &a, a.index_axes, &shape), extents = extents_along(t, &order);
    NodeList operands = {0};
    PUSH(g->arena, operands, node);
    if (a.index_axes) {
        Dims attributes[] = {{0}, a.lengths};
        PUSH(g->arena, operands, index_vectors(t, &a, a.index_axes, NULL, &attributes[0]));
        node = hlo_add(g, &(Node){HLO_GATHER, NULL, node->element, shape, operands, .attributes = attributes,
                                  .attribute_count = 2});
    } else if (a.is_dynamic) {
        push_starts(t, &a, &operands);
        node = hlo_add(g, &(Node){HLO_DYNAMIC_SLICE, NULL, node->element, a.lengths, .operands = operands});
    }
    Lifted *value = lift_in_order(t, hlo_reshape(g, node, &extents), &order);
    if (!value->constant && !value->affine) {
        value->low = contents->low;
        value->high = contents->high;
    }
    return value;
}

/* ---- Storing */

static Node *scatter(Translator *t, const Access *a, Node *whole, const Store *store) {
    Graph *g = &t->g;
    Axes axes = store->axes & ~a->window_axes;
    Dims shape, order = moved_order(t, a, axes, &shape), attributes[] = {{0}, a->lengths};
    Node *indices = index_vectors(t, a, axes, store->predicate, &attributes[0]);
    Node *updates = hlo_reshape(g, spread_in_order(t, store->value, &order, whole->element), &shape);
    Node *op =
        hlo_add(g, &(Node){HLO_SCATTER, .operands = NODES(whole, indices, updates), .attributes = attributes,
                           .attribute_count = 2, .blocks = {combiner_block(t, store->combiner, whole->element)}});
    return hlo_add_result(g, op, whole->element, &whole->shape);
}

static Node *update(Translator *t, const Access *a, Node *whole, const Lifted *value) {
    Graph *g = &t->g;
    Node *part = hlo_reshape(g, spread_in_order(t, value, &a->order, whole->element), &a->lengths);
    part = hlo_reverse(g, part, &a->reversed);
    if (!a->is_dynamic) {
        Dims starts = constant_starts(a);
        return hlo_replace(g, whole, part, &starts, &a->steps);
    }
    NodeList operands = {0};
    PUSH(g->arena, operands, whole);
    PUSH(g->arena, operands, part);
    push_starts(t, a, &operands);
    return hlo_add(g, &(Node){HLO_UPDATE_SLICE, NULL, whole->element, whole->shape, .operands = operands});
}

static bool has_unit_steps(const Access *a) {
    return dims_product(&a->steps) == 1;
}

/* Serial loops may store twice in one place. That is left to a scatter only where the indices are data. */
static void check_sweep(Translator *t, const Store *store) {
    for (int i = 0; i < store->position->count; i++) {
        const Lifted *atom = store->position->terms[i].atom;
        if (!atom->is_axis && (atom->axes & t->sweep->axes)) return;
    }
    if (store->combiner == OP_STORE) give_up_sweep(t);
}

Lifted *store_into(Translator *t, const Lifted *contents, const Store *store) {
    Access a;
    locate(t, &a, contents, store->position, 0);
    bool scatters = (store->axes & ~a.window_axes) || (a.is_dynamic && !has_unit_steps(&a));
    if (scatters &&
        (!has_unit_steps(&a) || a.reversed.count || (store->predicate && (store->predicate->axes & a.window_axes))))
        locate(t, &a, contents, store->position, store->axes);
    Node *whole = hlo_reshape(&t->g, contents->node, &a.shape);
    if (scatters && t->sweep) check_sweep(t, store);
    if (scatters) return lift_as_it_is(t, scatter(t, &a, whole, store), contents->axes);
    Lifted *value = store->value;
    if (store->combiner != OP_STORE || store->predicate) {
        Lifted *old = load_from(t, contents, store->position);
        if (store->combiner != OP_STORE) value = compute2(t, store->combiner, old, value);
        if (store->predicate) value = compute_select(t, store->predicate, value, old);
    }
    return lift_as_it_is(t, update(t, &a, whole, value), contents->axes);
}
