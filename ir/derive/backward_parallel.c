/* The reverse of a parallel region is a parallel region, in which each iteration runs forwards again and then
 * backwards. So the forward region keeps no tape. The adjoints of the floats that it captures are sums. Those of
 * elements are added in place if each iteration has its own. */
#include "ir/derive/derive.h"

/* ---- Elements that iterations share. On a CPU an atomic addition costs as much as many plain ones, and keeps its loop
 * scalar. So each iteration only notes its change, and one thread then adds them all. */

enum { MOST_DEFERRED = 12 };

typedef struct {
    const Activity *activity;
    const Op *load;
} Dependence;

static bool may_feed(const Op *op, void *data) {
    const Dependence *dependence = data;
    return target_of(op) && op->id < dependence->load->id &&
           may_be_same(dependence->activity, target_of(op), arg(dependence->load, 0));
}

static bool can_defer(const Deriver *d, const Op *load) {
    const Op *op = load->parent->owner;
    while (op->code == OP_IF) op = op->parent->owner;
    return !d->rw.b.module->targets_gpu && op == d->concurrent && d->deferred.count < MOST_DEFERRED &&
           !value_is_inside(arg(load, 0), op) &&
           !region_find(op->regions[0], may_feed, &(Dependence){&d->activity, load});
}

static Value *iterations_of(Builder *b, const Op *region) {
    return iteration_count(b, values_slice(region->args, 0, region->number));
}

/* Positions are kept plus one, so that zero says that the load did not run. */
void add_concurrently(Deriver *d, const Op *load, Value *change) {
    Builder *b = &d->rw.b;
    Value *shadow = shadow_of(d, arg(load, 0)), *position = primal_of(d, arg(load, 1));
    if (!can_defer(d, load)) {
        add_to_element(b, shadow, position, change, true);
        return;
    }
    Op *region = d->reversed;
    Builder ahead = {.module = b->module, .region = region->parent, .before = region, .loc = region->loc};
    Value *count = iterations_of(&ahead, region), *iteration = build_i64(b, 0);
    Deferred deferred = {shadow,
                         build_private(&ahead, build_size(&ahead, count, build_i64(b, 8)),
                                       load->parent->owner == d->concurrent ? 0 : MARK_ZEROED),
                         build_private(&ahead, build_size(&ahead, count, build_i64(b, type_bytes(change->type))), 0),
                         change->type};
    for (int axis = 0; axis < region->number; axis++)
        iteration = build2(b, OP_ADD, build2(b, OP_MUL, iteration, arg(region, axis)), param(region->regions[0], axis));
    build_store(b, deferred.positions, iteration, build2(b, OP_ADD, position, build_i64(b, 1)));
    build_store(b, deferred.changes, iteration, change);
    PUSH(b->module->arena, d->deferred, deferred);
}

static void add_deferred(Deriver *d) {
    Builder *b = &d->rw.b;
    if (!d->deferred.count) return;
    build_for(b, build_i64(b, 0), iterations_of(b, d->reversed), build_i64(b, 1), (ValueList){0})->marks = MARK_HOT;
    Value *iteration = param(b->region, 0);
    EACH (i, d->deferred) {
        const Deferred *one = &d->deferred.items[i];
        Value *mark = build_load(b, TY_I64, one->positions, iteration);
        bool is_optional = one->positions->op->marks & MARK_ZEROED;
        Op *has_run = is_optional ? build_if(b, build2(b, OP_NE, mark, build_i64(b, 0))) : NULL;
        add_to_element(b, one->shadow, build2(b, OP_SUB, mark, build_i64(b, 1)),
                       build_load(b, one->type, one->changes, iteration), false);
        if (has_run) build_close_alone(b, has_run);
    }
    build_close(b, (ValueList){0});
    d->deferred.count = 0;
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
    d->reversed = nest.outermost;
    reverse_iteration(d, op, &nest, captures);
    d->concurrent = NULL;
    for (int i = 0; i < captures.count && !region_ended(b->region); i++)
        PUSH(b->module->arena, sums, add_changes(b, nest.carried.items[i], d->adjoints[captures.items[i]->id]));
    sums = close_nest(b, &nest, sums);
    if (!takes_turns && zeros.count) add_sum_combiner(b, nest.outermost, zeros);
    add_deferred(d);
    EACH (i, captures) d->adjoints[captures.items[i]->id] = add_changes(b, before.items[i], sums.items[i]);
    EACH (i, op->results) add_adjoint(d, arg(op, op->number + i), d->adjoints[op->results.items[i]->id]);
}
