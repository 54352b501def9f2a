/* Vectorises the part of a serial loop that does not wait for earlier iterations.
 *
 * An ordered sum, a histogram or a recurrence must take its elements one by one, but most of the work is often in
 * making them. So the loop runs in strips: vector code goes *ahead* through a strip and leaves its values on the stack,
 * and scalar code follows with the rest of each iteration, in the program's order.
 *
 * What goes ahead cannot fail. It stores only if nothing that follows touches memory or can fail; otherwise it only
 * loads, from where the loop does not store. */
#include "backend_cpu/safe_range.h"

enum { MOST_STORES = 16 };

typedef struct {
    SafeRange *range;
    const Shapes *shapes;
    Strips *strips;
    Arena *arena;
    bool stores_ahead;
    bool can_fail;   /* the loop has a check left */
    bool may_load;   /* no check or exit so far can be what makes a load safe */
    bool *is_needed; /* by value: the scalar code uses it */
} Division;

static bool is_unchecked(const Division *d, const Op *op) {
    return (op_flags(op) & FAILS) && !d->range->is_covered[op->id];
}

static bool survey(const Op *op, void *data) {
    Division *d = data;
    d->can_fail |= is_unchecked(d, op);
    if (op->code != OP_STORE) return (op_flags(op) & WRITES) != 0;
    PUSH(d->arena, d->strips->stores, (Op *)op);
    return d->strips->stores.count > MOST_STORES || value_is_inside(arg(op, 0), d->range->loop);
}

typedef struct {
    const Division *d;
    const Op *whole;
} Candidate;

static bool comes_early(const Candidate *c, const Value *value) {
    const Op *loop = c->d->range->loop;
    if (!value_is_inside(value, loop) || value == param(loop->regions[0], 0)) return true;
    return value_is_inside(value, c->whole) || (value->op && c->d->strips->is_ahead[value->op->id]);
}

static bool can_load_early(const Division *d, const Op *load) {
    for (int i = 0; !d->stores_ahead && i < d->strips->stores.count; i++)
        if (!can_keep_apart(d->range, load, d->strips->stores.items[i])) return false;
    return d->may_load;
}

static bool must_wait(const Op *op, void *data) {
    const Candidate *c = data;
    const Division *d = c->d;
    EACH (i, op->args)
        if (!comes_early(c, arg(op, i))) return true;
    switch (op->code) {
    case OP_LOAD: return !can_load_early(d, op);
    case OP_TABLE: return !d->may_load;
    case OP_STORE: return !d->stores_ahead;
    case OP_FOR:
    case OP_LOOP: return d->can_fail; /* it might never end, in an iteration that the program does not reach */
    case OP_ALLOC:
    case OP_SCRATCH:
    case OP_LOCAL: return true;
    default: return is_unchecked(d, op);
    }
}

static bool can_go_ahead(const Division *d, const Op *op) {
    Candidate candidate = {d, op};
    if ((op_info[op->code].flags & TERMINATES) || op_has_escape(op) || must_wait(op, &candidate)) return false;
    EACH_REGION (inner, op)
        if (region_find(inner, must_wait, &candidate)) return false;
    return true;
}

/* Range analysis learns from checks on integers, and may have removed a later load's check for that reason. */
static bool protects_loads(const Op *op, void *data) {
    bool tests_floats = op->code == OP_CHECK && defined_by(arg(op, 0), OP_FNE);
    return is_unchecked(data, op) && !tests_floats;
}

static bool has_effects(const Op *op, void *data) {
    return op->code == OP_LOAD || op->code == OP_STORE || is_unchecked(data, op);
}

static bool holds(const Op *op, bool (*test)(const Op *op, void *data), void *data) {
    bool is_found = test(op, data);
    EACH_REGION (inner, op) is_found = is_found || region_find(inner, test, data);
    return is_found;
}

/* Returns false if stores were to go ahead, and cannot. */
static bool divide(Division *d) {
    d->may_load = true;
    EACH_OP (op, d->range->loop->regions[0]) {
        bool is_ahead = d->strips->is_ahead[op->id] = can_go_ahead(d, op);
        if (!is_ahead && d->stores_ahead && holds(op, has_effects, d)) return false;
        if (!is_ahead && holds(op, protects_loads, d)) d->may_load = false;
    }
    return true;
}

static bool need_operands(const Op *op, void *is_needed) {
    EACH (i, op->args)
        if (!arg(op, i)->is_constant) ((bool *)is_needed)[arg(op, i)->id] = true;
    return false;
}

/* Whether doing an op again costs no more than handing its result over. */
static bool is_repeated(const Division *d, const Op *op) {
    if (op->regions[0] || op->results.count != 1) return false;
    if (op->code == OP_LOAD) return !d->stores_ahead && shape_of(d->shapes, arg(op, 1)).variation != VARYING;
    return shape_of(d->shapes, result(op)).variation != VARYING && op_info[op->code].cost <= 1;
}

static void find_handed_values(Division *d) {
    Strips *strips = d->strips;
    for (const Op *op = d->range->loop->regions[0]->last; op; op = op->prev) {
        bool is_wanted = false;
        EACH (i, op->results) is_wanted |= d->is_needed[op->results.items[i]->id];
        strips->is_behind[op->id] = !strips->is_ahead[op->id] || (is_wanted && is_repeated(d, op));
        if (strips->is_behind[op->id]) holds(op, need_operands, d->is_needed);
        for (int i = 0; !strips->is_behind[op->id] && i < op->results.count; i++)
            if (d->is_needed[op->results.items[i]->id]) PUSH(d->arena, strips->handed, op->results.items[i]);
    }
}

Strips *plan_strips(Arena *arena, const Func *fn, SafeRange *range, const Shapes *shapes) {
    Strips *strips = NEW(arena, Strips);
    *strips = (Strips){NEW_ARRAY(arena, bool, fn->size), NEW_ARRAY(arena, bool, fn->size), {0}, {0}, false};
    Division d = {range, shapes, strips, arena, .is_needed = NEW_ARRAY(arena, bool, fn->value_count)};
    if (!region_yield(range->loop->regions[0]) || region_find(range->loop->regions[0], survey, &d)) return NULL;
    d.stores_ahead = strips->stores.count && !range->obstacle;
    if (!divide(&d)) {
        d.stores_ahead = false;
        divide(&d);
    }
    strips->stores_ahead = d.stores_ahead;
    find_handed_values(&d);
    return strips->handed.count ? strips : NULL;
}

typedef struct {
    SafeRange *range;
    const Strips *strips;
} Separation;

static bool separate_load(const Op *op, void *data) {
    const Separation *s = data;
    for (int i = 0; op->code == OP_LOAD && i < s->strips->stores.count; i++)
        can_keep_apart(s->range, op, s->strips->stores.items[i]);
    return false;
}

void separate_strips(SafeRange *range, const Strips *strips) {
    if (strips->stores_ahead) {
        if (!(range->loop->marks & MARK_INDEPENDENT)) separate_accesses(range);
        return;
    }
    EACH_OP (op, range->loop->regions[0])
        if (strips->is_ahead[op->id]) holds(op, separate_load, &(Separation){range, strips});
}
