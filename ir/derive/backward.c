/* The backward sweep: visits the ops from last to first, and passes the adjoints of their results to their operands.
 * The adjoint of a float is an SSA value, or NULL for zero. That of an element is in its buffer's shadow. */
#include "ir/derive/derive.h"

Value *adjoint_or_zero(Deriver *d, const Value *old) {
    Value *adjoint = old->is_constant ? NULL : d->adjoints[old->id];
    return adjoint ? adjoint : const_blank(d->rw.b.module, old->type);
}

void add_adjoint(Deriver *d, const Value *old, Value *change) {
    if (!change || !is_active(&d->activity, old) || (change->is_constant && change->real == 0)) return;
    d->adjoints[old->id] = add_changes(&d->rw.b, d->adjoints[old->id], change);
}

static bool has_adjoint(const Deriver *d, const Value *old) {
    return type_is_float(old->type) && is_active(&d->activity, old);
}

static ValueList active_floats(Deriver *d, ValueList values) {
    ValueList floats = {0};
    EACH (i, values)
        if (has_adjoint(d, values.items[i])) PUSH(d->rw.b.module->arena, floats, values.items[i]);
    return floats;
}

ValueList active_captures(Deriver *d, const Op *op) {
    ValueList captures = {0};
    op_collect_captures(d->rw.b.module, op, &captures);
    return active_floats(d, captures);
}

static void append_adjoints(Deriver *d, ValueList old, ValueList *adjoints) {
    EACH (i, old) PUSH(d->rw.b.module->arena, *adjoints, adjoint_or_zero(d, old.items[i]));
}

/* Returns the values that are left over. */
static ValueList set_adjoints(Deriver *d, ValueList old, ValueList adjoints) {
    EACH (i, old) {
        Value *adjoint = adjoints.items[i];
        d->adjoints[old.items[i]->id] = adjoint->is_constant && adjoint->real == 0 ? NULL : adjoint;
    }
    return values_from(adjoints, old.count);
}

static ValueList seeds_of(Deriver *d, ValueList results) {
    ValueList seeds = {0};
    EACH (i, results) PUSH(d->rw.b.module->arena, seeds, d->adjoints[results.items[i]->id]);
    return seeds;
}

/* ---- Running code again */

static bool clear_adjoints(const Op *op, void *data) {
    Deriver *d = data;
    EACH (i, op->results) d->adjoints[op->results.items[i]->id] = NULL;
    EACH_REGION (inner, op)
        EACH (i, inner->params) d->adjoints[param(inner, i)->id] = NULL;
    return false;
}

/* What the forward sweep knew of the values that an op takes from outside. */
typedef struct {
    ValueList old, primals, duals;
    const Op *replayed;
    int loop_depth;
} Surroundings;

/* Lets the forward sweep copy an op into the backward code. */
static Surroundings enter_replay(Deriver *d, const Op *op, ValueList operands) {
    Arena *arena = d->rw.b.module->arena;
    Surroundings s = {.replayed = d->replayed, .loop_depth = d->loop_depth};
    EACH (i, operands)
        if (!operands.items[i]->is_constant) PUSH(arena, s.old, operands.items[i]);
    op_collect_captures(d->rw.b.module, op, &s.old);
    ValueList primals = primals_of(d, s.old), duals = {0};
    EACH (i, s.old) {
        Value *old = s.old.items[i];
        PUSH(arena, duals, has_dual(d, old) && d->duals[old->id] ? shadow_of(d, old) : NULL);
        PUSH(arena, s.duals, d->duals[old->id]);
    }
    s.primals = mapped_list(&d->rw, s.old);
    map_values(&d->rw, s.old, primals);
    EACH (i, s.old) d->duals[s.old.items[i]->id] = duals.items[i];
    d->replayed = op;
    d->loop_depth = 0;
    return s;
}

static void leave_replay(Deriver *d, const Surroundings *s) {
    map_values(&d->rw, s->old, s->primals);
    EACH (i, s->old) d->duals[s->old.items[i]->id] = s->duals.items[i];
    d->replayed = s->replayed;
    d->loop_depth = s->loop_depth;
}

void replay_body(Deriver *d, const Op *op, ValueList params) {
    const Region *body = op->regions[0];
    EACH (i, body->params) d->adjoints[param(body, i)->id] = NULL;
    region_find(body, clear_adjoints, d);
    Surroundings surroundings = enter_replay(d, op, (ValueList){0});
    copy_inline(&d->rw, body, params);
    leave_replay(d, &surroundings);
    enter_scope(d, body, NULL, NULL, NULL);
}

static void replay_control(Deriver *d, Op *op) {
    ValueList results = mapped_list(&d->rw, op->results);
    Surroundings surroundings = enter_replay(d, op, op->args);
    sweep_forward(&d->rw, op);
    leave_replay(d, &surroundings);
    map_values(&d->rw, op->results, results);
}

/* ---- Control. The adjoints of what a region takes from outside are carried through its reverse. */

static void reverse_if(Deriver *d, const Op *op) {
    Builder *b = &d->rw.b;
    const Record *record = &d->records[op->id];
    ValueList captures = active_captures(d, op), before = {0}, seeds = seeds_of(d, op->results);
    append_adjoints(d, captures, &before);
    Op *choice = build_op(b, OP_IF, VALUES(primal_of(d, arg(op, 0))));
    for (int side = 0; side < 2; side++) {
        build_enter(b, choice);
        set_adjoints(d, captures, before);
        enter_scope(d, op->regions[side], record, record->copy->regions[side], NULL);
        if (region_yield(record->copy->regions[side])) sweep_backward(d, op->regions[side], seeds);
        leave_scope(d);
        ValueList after = {0};
        append_adjoints(d, captures, &after);
        build_close(b, after);
    }
    set_adjoints(d, captures, choice->results);
}

static void reverse_loop(Deriver *d, const Op *op) {
    Builder *b = &d->rw.b;
    const Record *record = &d->records[op->id];
    const Region *body = op->regions[0];
    if (!record->end) return; /* no trip comes to its end */
    bool is_for = op->code == OP_FOR;
    ValueList results = active_floats(d, op->results), carried = active_floats(d, values_from(body->params, is_for));
    ValueList captures = active_captures(d, op), state = {0},
              bounds = primals_of(d, values_slice(op->args, 0, 3 * is_for));
    append_adjoints(d, results, &state);
    append_adjoints(d, captures, &state);
    Value *trips =
        is_for ? build_trip_count(b, bounds.items[0], bounds.items[1], bounds.items[2]) : saved_value(d, record->trips);
    Op *loop = build_for(b, build_i64(b, 0), trips, build_i64(b, 1), state);
    loop->marks = op->marks & MARK_HOT;
    Value *trip = build2(b, OP_SUB, build2(b, OP_SUB, trips, build_i64(b, 1)), param(b->region, 0));
    enter_scope(d, body, record, record->body, trip);
    Value *counter = param(body, !is_for);
    *map_slot(&d->scope->primals, (const void *)&counter, sizeof(Value *)) =
        is_for ? build2(b, OP_ADD, bounds.items[0], build2(b, OP_MUL, trip, bounds.items[2])) : trip;
    set_adjoints(d, captures, set_adjoints(d, results, values_from(b->region->params, 1)));
    sweep_backward(d, body, seeds_of(d, op->results));
    leave_scope(d);
    state = (ValueList){0};
    append_adjoints(d, carried, &state);
    append_adjoints(d, captures, &state);
    build_close(b, state);
    set_adjoints(d, captures, values_from(loop->results, results.count));
    EACH (i, results) add_adjoint(d, arg(op, 3 * is_for + results.items[i]->position), loop->results.items[i]);
}

static bool has_any_adjoint(const Deriver *d, ValueList values) {
    EACH (i, values)
        if (d->adjoints[values.items[i]->id]) return true;
    return false;
}

static void reverse_control(Deriver *d, Op *op) {
    bool is_pure = !(op_effects(op) & (WRITES | HOST | LAUNCHES));
    EACH (i, op->results) is_pure &= !type_is_reference(op->results.items[i]->type);
    if (!takes_part(&d->activity, op) || (is_pure && !has_any_adjoint(d, op->results))) return;
    if (!d->records[op->id].copy) replay_control(d, op);
    if (op->code == OP_IF)
        reverse_if(d, op);
    else
        reverse_loop(d, op);
}

/* ---- Memory */

void add_to_element(Builder *b, Value *shadow, Value *position, Value *change, bool is_atomic) {
    if (!is_atomic) {
        build_store(b, shadow, position, build2(b, OP_FADD, build_load(b, change->type, shadow, position), change));
        return;
    }
    Op *add = build_op(b, OP_ATOMIC, VALUES(shadow, position, change));
    add->number = ATOMIC_ADD;
    op_add_result(b->module, add, change->type);
}

static void reverse_load(Deriver *d, const Op *op) {
    Value *change = d->adjoints[result(op)->id];
    if (change && d->concurrent && !is_own_element(d, op))
        add_concurrently(d, op, change);
    else if (change)
        add_to_element(&d->rw.b, shadow_of(d, arg(op, 0)), primal_of(d, arg(op, 1)), change, false);
}

/* What is overwritten has no further effect, so a store also clears its element's adjoint. */
static void reverse_store(Deriver *d, const Op *op) {
    Builder *b = &d->rw.b;
    Type type = arg(op, 2)->type;
    if (is_active(&d->activity, arg(op, 0)) && type_is_float(type)) {
        Value *shadow = shadow_of(d, arg(op, 0)), *position = primal_of(d, arg(op, 1));
        add_adjoint(d, arg(op, 2), build_load(b, type, shadow, position));
        if (op->code == OP_STORE) build_store(b, shadow, position, const_blank(b->module, type));
    }
    undo_write(d, op);
}

static void reverse_list_op(Deriver *d, const Op *op) {
    Builder *b = &d->rw.b;
    ValueList cells = d->records[op->id].saved, item = item_stored_by(op);
    if (op->code == OP_LIST_LOAD && d->adjoints[result(op)->id])
        add_to_element(b, saved_value(d, cells.items[0]), build_i64(b, 0), d->adjoints[result(op)->id],
                       d->concurrent != NULL);
    EACH (i, item)
        if (has_adjoint(d, item.items[i]))
            add_adjoint(d, item.items[i],
                        build_load(b, item.items[i]->type, saved_value(d, cells.items[i]), build_i64(b, 0)));
}

static void reverse_by_rule(Deriver *d, const Op *op) {
    EACH (i, op->results) {
        Value *change = d->adjoints[op->results.items[i]->id];
        for (int k = 0; change && k < op->args.count; k++)
            if (has_adjoint(d, arg(op, k)))
                add_adjoint(d, arg(op, k), chain_rule(d, op, i, k, change, arg(op, k)->type, primal_of));
    }
}

static void run_custom_rule(Deriver *d, const Op *op) {
    if (!any_active(&d->activity, op->args)) return;
    ValueList shadows = {0};
    EACH (i, op->args) PUSH(d->rw.b.module->arena, shadows, shadow_of(d, arg(op, i)));
    replay_body(d, op, shadows);
    sweep_backward(d, op->regions[0], VALUES(const_real(d->rw.b.module, TY_F64, 1)));
    leave_scope(d);
}

static void reverse_op(Deriver *d, Op *op) {
    switch (op->code) {
    case OP_IF:
    case OP_FOR:
    case OP_REPEAT: reverse_control(d, op); break;
    case OP_PARALLEL: reverse_region(d, op); break;
    case OP_BACKWARD: run_custom_rule(d, op); break;
    case OP_BUFFER:
    case OP_ASSIGN:
    case OP_REDUCE: reverse_array_op(d, op); break;
    case OP_STORE:
    case OP_ATOMIC: reverse_store(d, op); break;
    case OP_LOAD: reverse_load(d, op); break;
    case OP_LIST_LOAD:
    case OP_RUNTIME: reverse_list_op(d, op); break;
    default:
        if (has_rule(op)) reverse_by_rule(d, op);
    }
}

void sweep_backward(Deriver *d, const Region *old, ValueList seeds) {
    if (!region_yield(old) || region_ended(d->rw.b.region)) return;
    EACH (i, seeds) add_adjoint(d, arg(old->last, i), seeds.items[i]);
    for (Op *op = old->last->prev; op; op = op->prev) {
        d->rw.b.loc = op->loc;
        d->rw.b.marks = op->marks & MARK_FAST_MATH;
        reverse_op(d, op);
    }
}
