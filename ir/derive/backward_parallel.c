/* The reverse of a parallel region is a parallel region, in which each iteration runs forwards again and then
 * backwards. So the forward region keeps no tape. The adjoints of the floats that it captures are sums. Those of
 * elements are added atomically, unless each iteration has its own. */
#include "ir/derive/derive.h"
#include "ir/linear.h"

/* ---- Whose element */

/* A position as a constant plus multiples of the region's indices and of values from outside it. */
typedef struct {
    const Op *region;
    Linear rest;
    Value *strides[MAX_RANK]; /* of each index, or NULL */
    int64_t scales[MAX_RANK];
} Position;

static int axis_of(const Op *region, const Value *value) {
    if (defined_by(value, OP_INDEX)) value = arg(value->op, 0);
    return !value->op && value->region == region->regions[0] && value->position < region->number ? value->position : -1;
}

static bool is_invariant(const Value *value, const Op *region) {
    if (!value_is_inside(value, region)) return true;
    if (!value->op || !(op_flags(value->op) & STABLE) || value->op->code == OP_CALL) return false;
    EACH (i, value->op->args)
        if (!is_invariant(arg(value->op, i), region)) return false;
    return true;
}

static bool add_index(Position *p, int axis, Value *stride, int64_t scale) {
    if (p->scales[axis]) return false;
    p->strides[axis] = stride;
    p->scales[axis] = scale;
    return true;
}

static bool decompose(Position *p, Value *value, int64_t scale) {
    enum { LARGEST_SCALE = 1 << 20 };
    int64_t scales[2];
    if (!scale || scale > LARGEST_SCALE || scale < -LARGEST_SCALE) return !scale;
    if (axis_of(p->region, value) >= 0) return add_index(p, axis_of(p->region, value), NULL, scale);
    const Op *op = value->op;
    if (op && linear_scales(op, scales) && scales[0] < LARGEST_SCALE && scales[0] > -LARGEST_SCALE)
        return decompose(p, arg(op, 0), scale * scales[0]) && decompose(p, arg(op, 1), scale * scales[1]);
    for (int side = 0; op && op->code == OP_MUL && side < 2; side++)
        if (axis_of(p->region, arg(op, side)) >= 0 && is_invariant(arg(op, !side), p->region))
            return add_index(p, axis_of(p->region, arg(op, side)), arg(op, !side), scale);
    Linear atom = linear_of(value);
    return is_invariant(value, p->region) && linear_add(&p->rest, &atom, scale);
}

/* A stride that is known only at run time might be zero, as a broadcast view's is. So the last index must have a
 * constant one, and any other a stride of its own, which is then that of a row. */
static bool find_position(const Op *region, const Op *access, Position *p) {
    *p = (Position){.region = region};
    if (!decompose(p, arg(access, 1), 1)) return false;
    int last = region->number - 1;
    for (int axis = 0; axis <= last; axis++) {
        bool is_row = p->strides[axis] && p->strides[axis]->known_bits;
        if (!p->scales[axis] || (axis == last ? p->strides[axis] && !is_row : !is_row)) return false;
        for (int other = 0; other < axis; other++)
            if (p->strides[other] == p->strides[axis]) return false;
    }
    return true;
}

typedef struct {
    const Deriver *d;
    const Value *buffer;
    Position own;
} Rivalry;

/* Two accesses of one form, whose constants differ by less than a step, are the parts of one element. */
static bool is_rival(const Op *op, void *data) {
    const Rivalry *r = data;
    const Value *buffer = source_of(op) ? source_of(op) : target_of(op);
    if (!buffer || !is_active(&r->d->activity, buffer) ||
        class_of_buffer(&r->d->activity, buffer) != class_of_buffer(&r->d->activity, r->buffer))
        return false;
    Position other;
    int last = r->own.region->number - 1;
    if (buffer != r->buffer || op->code == OP_READ || op->code == OP_ASSIGN ||
        !find_position(r->own.region, op, &other) || !linear_add(&other.rest, &r->own.rest, -1) || other.rest.count)
        return true;
    for (int axis = 0; axis <= last; axis++)
        if (other.strides[axis] != r->own.strides[axis] || other.scales[axis] != r->own.scales[axis]) return true;
    int64_t gap = other.rest.constant < 0 ? -other.rest.constant : other.rest.constant;
    return gap && (other.strides[last] || gap >= other.scales[last]);
}

bool is_own_element(const Deriver *d, const Op *load) {
    const Value *buffer = arg(load, 0);
    if (value_is_inside(buffer, d->concurrent)) return defined_by(buffer, OP_ALLOC) || defined_by(buffer, OP_BUFFER);
    Rivalry rivalry = {d, buffer, {0}};
    return find_position(d->concurrent, load, &rivalry.own) &&
           !region_find(d->concurrent->regions[0], is_rival, &rivalry);
}

/* ---- The region */

typedef struct {
    const Deriver *d;
    const Op *region;
} Sharing;

/* Adding whole arrays to a shared shadow in turn is far faster than an atomic for each element. And an atomic update
 * that must be run again can be undone exactly only if no other iteration is running. */
static bool needs_turns(const Op *op, void *data) {
    const Sharing *s = data;
    const Activity *a = &s->d->activity;
    if (op->code == OP_ATOMIC) return !value_is_inside(arg(op, 0), s->region) && is_read_back(s->d, op, s->region);
    if (op->code != OP_READ || !is_active(a, result(op))) return false;
    return !value_is_inside(read_buffer(op), s->region) || class_of_buffer(a, read_buffer(op))->is_shared;
}

static bool is_active_op(const Op *op, void *activity) {
    return any_active(activity, op->args);
}

static void reverse_iteration(Deriver *d, const Op *op, const Nest *nest, ValueList captures) {
    Arena *arena = d->rw.b.module->arena;
    ValueList params = {0}, seeds = {0};
    for (int axis = 0; axis < op->number; axis++) PUSH(arena, params, nest->place.index[axis]);
    EACH (i, op->results) {
        PUSH(arena, params, primal_of(d, arg(op, op->number + op->results.count + i)));
        PUSH(arena, seeds, d->adjoints[op->results.items[i]->id]);
    }
    EACH (i, captures) d->adjoints[captures.items[i]->id] = NULL;
    replay_body(d, op, params);
    sweep_backward(d, op->regions[0], seeds);
    leave_scope(d);
}

void reverse_region(Deriver *d, const Op *op) {
    Builder *b = &d->rw.b;
    undo_region(d, op);
    if (!region_find(op->regions[0], is_active_op, &d->activity)) return;
    ValueList captures = active_captures(d, op), before = {0}, zeros = {0}, sums = {0};
    EACH (i, captures) {
        PUSH(b->module->arena, before, d->adjoints[captures.items[i]->id]);
        PUSH(b->module->arena, zeros, const_blank(b->module, captures.items[i]->type));
    }
    ValueList extents = primals_of(d, values_slice(op->args, 0, op->number));
    bool takes_turns = region_find(op->regions[0], needs_turns, &(Sharing){d, op});
    Nest nest = takes_turns ? open_serial(b, extents, zeros, 0) : open_parallel(b, extents, zeros, 0);
    b->region->owner->marks = takes_turns ? MARK_HOT : op->marks & MARK_ARRAY_OP;
    d->concurrent = takes_turns ? NULL : op;
    reverse_iteration(d, op, &nest, captures);
    d->concurrent = NULL;
    for (int i = 0; i < captures.count && !region_ended(b->region); i++)
        PUSH(b->module->arena, sums, add_changes(b, nest.carried.items[i], d->adjoints[captures.items[i]->id]));
    sums = close_nest(b, &nest, sums);
    if (!takes_turns && zeros.count) add_sum_combiner(b, nest.outermost, zeros);
    EACH (i, captures) d->adjoints[captures.items[i]->id] = add_changes(b, before.items[i], sums.items[i]);
    EACH (i, op->results) add_adjoint(d, arg(op, op->number + i), d->adjoints[op->results.items[i]->id]);
}
