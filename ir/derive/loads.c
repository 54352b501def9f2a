/* Fewer loads, since each costs the backward sweep an addition to memory and often a tape.
 *
 * A load that repeats another is dropped. One of a fixed element moves out of its parallel region, so that its adjoint
 * is a sum, and not an atomic that all the iterations contend for. */
#include "ir/derive/derive.h"
#include "ir/passes/passes.h"

enum { MOST_MOVED = 24, LONGEST_SEARCH = 400 };

static bool may_change(const Op *op, void *data) {
    const Aliasing *query = data;
    if (!(op_flags(op) & WRITES)) return false;
    return !target_of(op) || may_be_same(query->activity, target_of(op), query->buffer);
}

static bool may_change_within(const Op *op, Aliasing *query) {
    EACH_REGION (inner, op)
        if (region_find(inner, may_change, query)) return true;
    return may_change(op, query);
}

static const Op *earlier_load(const Activity *a, const Op *load) {
    Aliasing query = {a, arg(load, 0)};
    const Op *op = load;
    for (int steps = 0; steps < LONGEST_SEARCH; steps++) {
        while (!op->prev && op->parent->owner && op->parent->owner->code == OP_IF) op = op->parent->owner;
        op = op->prev;
        if (!op || may_change_within(op, &query)) return NULL;
        if (op->code == OP_LOAD && arg(op, 0) == arg(load, 0) && arg(op, 1) == arg(load, 1) &&
            result(op)->type == result(load)->type)
            return op;
    }
    return NULL;
}

/* ---- Fixed elements */

typedef struct {
    Activity activity;
    Rewriter *rw;
    const Op *region;
    Value **moved; /* by op */
    Map by_element;
} Mover;

static Value *compute_ahead(Mover *m, Value *value) {
    Builder *b = &m->rw->b;
    if (!value_is_inside(value, m->region)) return mapped(m->rw, value);
    if (value->op->code == OP_INDEX) {
        Value *index = compute_ahead(m, arg(value->op, 0));
        return build_wrap(b, index, compute_ahead(m, arg(value->op, 1)));
    }
    ValueList args = {0};
    EACH (i, value->op->args) PUSH(b->module->arena, args, compute_ahead(m, arg(value->op, i)));
    return build_pure(b, value->op->code, value->type, args);
}

/* The region may never get to the load, so the element need not exist. */
static bool move_if_fixed(const Op *op, void *data) {
    Mover *m = data;
    if (op->code != OP_LOAD || !is_active(&m->activity, result(op)) || value_is_inside(arg(op, 0), m->region) ||
        !is_invariant(arg(op, 1), m->region) || may_change_within(m->region, &(Aliasing){&m->activity, arg(op, 0)}))
        return false;
    Value *key[] = {mapped(m->rw, arg(op, 0)), compute_ahead(m, arg(op, 1))};
    Value **element = (Value **)map_slot(&m->by_element, (const void *)key, sizeof key);
    Builder *b = &m->rw->b;
    if (!*element) *element = build_load_or_zero(b, result(op)->type, key[0], build_bytes_if_any(b, key[0]), key[1]);
    m->moved[op->id] = *element;
    return m->by_element.count == MOST_MOVED;
}

static bool intercept(Rewriter *rw, Op *op) {
    Mover *m = rw->data;
    if (op->code == OP_PARALLEL) {
        m->rw = rw;
        m->region = op;
        m->by_element = (Map){.arena = rw->b.module->arena};
        region_find(op->regions[0], move_if_fixed, m);
    }
    if (op->code != OP_LOAD || arg(op, 0)->is_constant) return false;
    const Op *earlier = m->moved[op->id] ? NULL : earlier_load(&m->activity, op);
    if (m->moved[op->id] || earlier)
        map_value(rw, result(op), earlier ? mapped(rw, result(earlier)) : m->moved[op->id]);
    return m->moved[op->id] || earlier;
}

void reduce_loads(Module *module, Func *fn) {
    Mover m = {.activity = analyse_activity(module, fn)};
    m.moved = NEW_ARRAY(module->arena, Value *, fn->size);
    rewrite_func(module, fn, intercept, &m);
    remove_dead(module, fn);
}
