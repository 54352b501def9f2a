/* Brings values of the forward sweep to the backward one.
 *
 * What is cheap is computed again. The rest is exported on demand, one region at a time: from an arm as another result
 * of its `if`, and from a loop on a tape. A tape is an array if the number of trips is known beforehand, and a list if
 * it is not or if the values are references. */
#include "ir/derive/derive.h"

enum { CHEAP = 9 };

void enter_scope(Deriver *d, const Region *old, const Record *record, Region *forward, Value *trip) {
    Arena *arena = d->rw.b.module->arena;
    Map empty = {.arena = arena};
    Scope *scope = NEW(arena, Scope);
    *scope = (Scope){d->scope, old, record, forward, d->rw.b.region, trip, empty, empty, empty};
    d->scope = scope;
}

void leave_scope(Deriver *d) {
    d->scope = d->scope->parent;
}

static const Region *home_of(const Value *value) {
    return value->op ? value->op->parent : value->region;
}

/* A builder for what all the rest of a scope's backward code can see. */
static Builder at_scope(const Deriver *d, const Scope *scope) {
    bool is_current = d->rw.b.region == scope->backward;
    return (Builder){.module = d->rw.b.module,
                     .region = scope->backward,
                     .before = is_current ? NULL : scope->backward->last,
                     .loc = d->rw.b.loc};
}

static Value *cached(const Map *map, const Value *key) {
    return map_get(map, (const void *)&key, sizeof(Value *));
}

static Value *remember(Map *map, const Value *key, Value *value) {
    return *map_slot(map, (const void *)&key, sizeof(Value *)) = value;
}

static Value *export_from_arm(Deriver *d, const Scope *scope, Value *value) {
    Module *module = d->rw.b.module;
    Op *choice = scope->record->copy;
    EACH_REGION (arm, choice)
        if (region_yield(arm))
            PUSH(module->arena, arm->last->args, arm == scope->forward ? value : const_blank(module, value->type));
    return saved_value(d, op_add_result(module, choice, value->type));
}

static Value *export_from_loop(Deriver *d, const Scope *scope, Value *value) {
    const Record *record = scope->record;
    Module *module = d->rw.b.module;
    Builder ahead = {
        .module = module, .region = record->copy->parent, .before = record->copy, .loc = record->copy->loc};
    Builder inside = {.module = module, .region = record->body, .before = record->end, .loc = record->copy->loc};
    bool is_array = record->trip && !type_is_reference(value->type);
    Value *tape;
    if (is_array) {
        tape = build_private(&ahead, build_size(&ahead, record->trips, build_i64(&ahead, type_bytes(value->type))), 0);
        build_store(&inside, tape, record->trip, value);
    } else {
        tape = build_runtime(&ahead, RT_list_new, NULL, (ValueList){0});
        tape->op->marks = MARK_PRIVATE;
        build_runtime(&inside, RT_list_insert, NULL,
                      VALUES(tape, build_i64(&inside, 1), build_i64(&inside, type_is_reference(value->type)),
                             build_i64(&inside, -1), value));
    }
    tape = saved_value(d, tape);
    Builder b = at_scope(d, scope);
    return op_add_result(module, build_op(&b, is_array ? OP_LOAD : OP_LIST_LOAD, VALUES(tape, scope->trip)),
                         value->type);
}

Value *saved_value(Deriver *d, Value *forward) {
    Scope *scope = forward->is_constant ? NULL : d->scope;
    while (scope && (!scope->record || scope->forward != home_of(forward))) scope = scope->parent;
    if (!scope) return forward;
    Value *value = cached(&scope->exported, forward);
    if (value) return value;
    value = scope->record->body ? export_from_loop(d, scope, forward) : export_from_arm(d, scope, forward);
    value->known_bits = forward->known_bits;
    return remember(&scope->exported, forward, value);
}

static Scope *scope_of(const Deriver *d, const Value *old) {
    Scope *scope = d->scope;
    while (scope && scope->old != home_of(old)) scope = scope->parent;
    if (!scope) ICE(d->rw.b.module->cx, "the backward sweep wants a value from a region that it is not in");
    return scope;
}

static bool is_recomputed(const Deriver *d, const Op *op) {
    if (op->code == OP_LOAD) return !arg(op, 0)->is_constant && !class_of_buffer(&d->activity, arg(op, 0))->is_written;
    bool is_cheap = (op_info[op->code].flags & SPECULATES) && op_info[op->code].cost <= CHEAP;
    return op->code == OP_INDEX || (is_cheap && !type_is_reference(result(op)->type));
}

static Value *recompute(Deriver *d, const Scope *scope, const Op *op) {
    ValueList args = primals_of(d, op->args);
    Builder b = at_scope(d, scope);
    if (op->code == OP_INDEX) return build_wrap(&b, args.items[0], args.items[1]);
    if (op->code == OP_LOAD) return build_load(&b, result(op)->type, args.items[0], args.items[1]);
    return build_pure(&b, op->code, result(op)->type, args);
}

Value *primal_of(Deriver *d, Value *old) {
    if (old->is_constant) return old;
    Scope *scope = scope_of(d, old);
    Value *value = cached(&scope->primals, old);
    if (value) return value;
    Value *forward = as_mapped(d, old);
    bool is_stored = scope->record && !forward->is_constant && home_of(forward) == scope->forward;
    value = is_stored && old->op && is_recomputed(d, old->op) ? recompute(d, scope, old->op) : saved_value(d, forward);
    return remember(&scope->primals, old, value);
}

ValueList primals_of(Deriver *d, ValueList old) {
    ValueList values = {0};
    EACH (i, old) PUSH(d->rw.b.module->arena, values, primal_of(d, old.items[i]));
    return values;
}

static bool needs_tape(const Deriver *d, const Value *old, int depth) {
    enum { DEEPEST = 6 };
    if (old->is_constant || home_of(old) != d->scope->old || cached(&d->scope->primals, old)) return false;
    if (!old->op || !is_recomputed(d, old->op)) return true;
    for (int i = 0; i < old->op->args.count && depth < DEEPEST; i++)
        if (needs_tape(d, arg(old->op, i), depth + 1)) return true;
    return false;
}

Op *call_with_taped_operands(Deriver *d, const Op *call) {
    const Scope *scope = d->scope;
    if (!scope->record || !scope->record->body || scope->old != call->parent) return NULL;
    Op *copy = as_mapped(d, result(call))->op;
    if (!copy || copy->code != OP_CALL || copy->callee != call->callee || copy->parent != scope->forward) return NULL;
    EACH (i, call->args)
        if (needs_tape(d, arg(call, i), 0)) return copy;
    return NULL;
}

static Value *new_shadow(Deriver *d, const Scope *scope, const Op *op) {
    const Value *tensor = op->code == OP_BUFFER ? arg(op, 0) : NULL;
    ValueList factors = primals_of(d, tensor ? tensor_shape(tensor) : op->args);
    Builder b = at_scope(d, scope);
    TensorType type = tensor ? tensor->op->tensor.type : (TensorType){TY_I8, 0, 1};
    PUSH(b.module->arena, factors, build_i64(&b, (int64_t)type.parts * type_bytes(type.element)));
    return build_private(&b, build_product(&b, factors), MARK_ZEROED);
}

Value **replaceable_shadow(Deriver *d, Value *old) {
    Scope *scope = scope_of(d, old);
    if (!defined_by(old, OP_BUFFER) || !is_private(d, old) || scope->backward != d->rw.b.region) return NULL;
    Value **shadow = (Value **)map_slot(&scope->shadows, (const void *)&old, sizeof(Value *));
    return !*shadow || defined_by(*shadow, OP_BUFFER) ? shadow : NULL;
}

Value *shadow_of(Deriver *d, Value *old) {
    Scope *scope = scope_of(d, old);
    Value *value = cached(&scope->shadows, old);
    if (value) return value;
    value = is_private(d, old) ? new_shadow(d, scope, old->op) : saved_value(d, d->duals[old->id]);
    return remember(&scope->shadows, old, value);
}
