/* Values where paths meet: giving them one form, and choosing between them element by element. */
#include "ir/stablehlo/translate.h"

bool widen_mould(Translator *t, Mould *mould, const Lifted *x) {
    Mould old = *mould;
    mould->is_stale |= x == &t->stale;
    if (!x || x == &t->stale) return mould->is_stale != old.is_stale;
    if (!mould->is_set) mould->element = element_of(x);
    if (type_bytes(x->type) != type_bytes(mould->element.type))
        hlo_refuse(&t->g, "a view of an array with elements of another size", "convert it with astype()");
    mould->is_set = true;
    mould->axes |= x->axes;
    Dims inner = inner_shape(x);
    int64_t count = mould->bytes / type_bytes(x->type);
    if (mould->bytes && (!mould->has_shape || dims_product(&mould->inner) != count)) {
        mould->has_shape = x->node->kind != HLO_SPLAT && dims_product(&inner) == count;
        mould->inner = mould->has_shape ? inner : DIMS(count);
    }
    return !old.is_set || mould->axes != old.axes || !dims_equal(&mould->inner, &old.inner);
}

static Dims shape_with(const Translator *t, Axes axes, const Dims *inner) {
    Dims shape = extents_of_axes(t, axes);
    EACH (i, *inner) dims_push(&t->g, &shape, inner->at[i]);
    return shape;
}

Dims mould_shape(const Translator *t, const Mould *mould) {
    return shape_with(t, mould->axes, &mould->inner);
}

/* The contents of a smaller buffer come first, and then zeros. */
Node *moulded(Translator *t, const Lifted *x, const Mould *mould) {
    Graph *g = &t->g;
    Dims shape = mould_shape(t, mould);
    if (!x) return hlo_zeros(g, mould->element, &shape);
    Node *node = spread(t, x, mould->axes, mould->element);
    Dims inner = inner_shape(x);
    if (dims_product(&inner) != dims_product(&mould->inner)) {
        Dims part = shape_with(t, mould->axes, &DIMS(dims_product(&inner)));
        Dims whole = shape_with(t, mould->axes, &DIMS(dims_product(&mould->inner)));
        Dims starts = dims_filled(whole.count, 0), steps = dims_filled(whole.count, 1);
        Node *zeros = hlo_zeros(g, mould->element, &whole);
        node = hlo_replace(g, zeros, hlo_reshape(g, node, &part), &starts, &steps);
    }
    return hlo_reshape(g, node, &shape);
}

Lifted *from_mould(Translator *t, Node *node, const Mould *mould) {
    return mould->is_stale ? &t->stale : node ? lift_as_it_is(t, node, mould->axes) : NULL;
}

bool can_be_carried(const Lifted *x) {
    if (x->type <= TY_F64) return !x->origin;
    return is_placeholder(x) || (x->room && (x->type == TY_BUFFER || x->room->sample));
}

int64_t larger_size(const Lifted *a, const Lifted *b) {
    int64_t first = a->room ? a->room->bytes : 0, second = b->room ? b->room->bytes : 0;
    return first > second ? first : second;
}

Lifted *reference_like(Translator *t, const Lifted *a, const Lifted *b, Lifted *contents) {
    Lifted *reference = new_buffer(t, larger_size(a, b), contents);
    reference->type = a->type;
    reference->room->sample = a->room ? a->room->sample : b->room ? b->room->sample : NULL;
    return reference;
}

Lifted *add_result(Translator *t, Node *choice, int64_t bytes, Lifted *const values[2]) {
    Mould mould = {.bytes = bytes};
    for (int side = 0; side < 2; side++) widen_mould(t, &mould, values[side]);
    if (!needs_node(&mould)) return from_mould(t, NULL, &mould);
    for (int side = 0; side < 2; side++) {
        hlo_enter(&t->g, choice->blocks[side]);
        PUSH(t->g.arena, t->g.block->yields, moulded(t, values[side], &mould));
        hlo_leave(&t->g);
    }
    Dims shape = mould_shape(t, &mould);
    return from_mould(t, hlo_add_result(&t->g, choice, mould.element, &shape), &mould);
}

Lifted *choose_contents(Translator *t, Lifted *condition, Lifted *then, Lifted *otherwise, int64_t bytes) {
    Mould mould = {.bytes = bytes, .axes = condition->axes};
    widen_mould(t, &mould, then);
    widen_mould(t, &mould, otherwise);
    Node *node = NULL;
    if (needs_node(&mould)) {
        Node *test = spread(t, condition, condition->axes ? mould.axes : 0, element_of(condition));
        Dims shape = mould_shape(t, &mould), places = test->shape;
        EACH (i, places) places.at[i] = i;
        if (condition->axes) test = hlo_broadcast(&t->g, test, &shape, &places);
        Node *one = moulded(t, then, &mould), *other = moulded(t, otherwise, &mould);
        node = hlo_select(&t->g, test, one, other);
    }
    return from_mould(t, node, &mould);
}

static Lifted *choose_reference(Translator *t, Lifted *condition, Lifted *then, Lifted *otherwise) {
    if (is_placeholder(then) || is_placeholder(otherwise)) return is_placeholder(then) ? otherwise : then;
    Lifted *first = contents_of(t, then), *second = contents_of(t, otherwise);
    return reference_like(t, then, otherwise,
                          choose_contents(t, condition, first, second, larger_size(then, otherwise)));
}

static Lifted *choose(Translator *t, const Op *op, Lifted *condition, Lifted *then, Lifted *otherwise) {
    if (condition->constant || same_lifted(then, otherwise)) return is_known(condition, 0) ? otherwise : then;
    bool has_placeholder = is_placeholder(then) || is_placeholder(otherwise);
    if (!has_placeholder && !(can_be_carried(then) && can_be_carried(otherwise))) return lift_opaque(t, op, then->type);
    return then->type <= TY_F64 ? compute_select(t, condition, then, otherwise)
                                : choose_reference(t, condition, then, otherwise);
}

static bool is_merged(LiftedList results, const Meeting *meeting, int i) {
    const Lifted *result = results.items[i];
    return result->buffer && result != meeting->sources[0].items[i] && result != meeting->sources[1].items[i];
}

/* Links a result to a buffer that stands for `others[side]` on each path. */
static void link_result(Translator *t, const Meeting *meeting, int i, Buffer *pair[2], Buffer *const others[2]) {
    if (may_alias(pair[0], pair[1])) return;
    Lifted *when[2];
    for (int side = 0; side < 2; side++)
        when[side] = aliasing_of(t, meeting->sources[side].items[i]->buffer, others[side]);
    if (!when[0] || !when[1] || (pair[0]->axes != pair[1]->axes && !(is_known(when[0], 0) && is_known(when[1], 0))))
        link_buffers(t, pair[0], pair[1], NULL);
    else if (!is_known(when[0], 0) || !is_known(when[1], 0))
        link_buffers(t, pair[0], pair[1],
                     meeting->choice ? add_result(t, meeting->choice, 0, when)
                                     : compute_select(t, meeting->condition, when[0], when[1]));
}

static bool is_among(LiftedList results, const Meeting *meeting, const Buffer *buffer) {
    EACH (i, results)
        if (results.items[i]->buffer == buffer && is_merged(results, meeting, i)) return true;
    return false;
}

/* Nothing can name a buffer once the block that made it has ended. */
static void link_to_source(Translator *t, const Meeting *meeting, LiftedList results, int i, Buffer *source) {
    Buffer *merged = results.items[i]->buffer;
    merged->has_shared_items |= source->has_shared_items;
    for (int k = -1, count = source->aliases.count; k < count; k++) {
        Buffer *other = k < 0 ? source : source->aliases.items[k].buffer;
        if (other->block->is_open && !is_among(results, meeting, other))
            link_result(t, meeting, i, (Buffer *[]){merged, other}, (Buffer *[]){other, other});
    }
}

void link_results(Translator *t, LiftedList results, const Meeting *meeting) {
    const LiftedList *sources = meeting->sources;
    EACH (i, results)
        for (int k = 0; k < i && is_merged(results, meeting, i); k++)
            if (is_merged(results, meeting, k))
                link_result(t, meeting, i, (Buffer *[]){results.items[i]->buffer, results.items[k]->buffer},
                            (Buffer *[]){sources[0].items[k]->buffer, sources[1].items[k]->buffer});
    EACH (i, results)
        for (int side = 0; side < 2 && is_merged(results, meeting, i); side++)
            if (sources[side].items[i]->buffer) link_to_source(t, meeting, results, i, sources[side].items[i]->buffer);
}

LiftedList choose_between(Translator *t, const Op *op, Lifted *condition, LiftedList then, LiftedList otherwise) {
    LiftedList results = {0};
    EACH (i, then) PUSH(t->g.arena, results, choose(t, op, condition, then.items[i], otherwise.items[i]));
    link_results(t, results, &(Meeting){NULL, condition, {then, otherwise}});
    return results;
}
