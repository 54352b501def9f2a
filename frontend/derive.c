/* Differentiation: the intrinsics, and the library's rules for its primitives. */
#include "frontend/specialiser.h"

typedef struct {
    Term *function;
    Op *op;
    Term *pattern;
} Derivation;

/* The function gives a tuple. In reverse mode, its first item is the float to differentiate. */
static Term *run_derived(Specialiser *s, void *data) {
    Derivation *derivation = data;
    s->at.attempt = NULL;
    s->at.is_derived |= derivation->op->number != DERIVE_ADJOINT;
    Term *value = usable(s, call(s, derivation->function, (Args){0}), NULL);
    ValueList results = {0};
    if (derivation->op->number == DERIVE_REVERSE) PUSH(s->arena, results, leaf(item(value, 0), 0));
    derivation->pattern = value;
    fill_holes(s, value, value, &results);
    build_op(&s->b, OP_YIELD, results);
    EACH (i, results) op_add_result(s->b.module, derivation->op, results.items[i]->type);
    return value;
}

INTRINSIC(derive_region) {
    Derivation derivation = {args[0], build_op(&s->b, OP_DERIVE, (ValueList){0}), NULL};
    derivation.op->number = variant;
    build_enter(&s->b, derivation.op);
    bool returns = run_path(s, run_derived, &derivation) != NULL;
    s->b.region = derivation.op->parent;
    s->b.module->derives = true;
    if (!returns) end_unreachable(s);
    ValueList results = values_from(derivation.op->results, variant == DERIVE_REVERSE);
    return rebuild(s, derivation.pattern, &results);
}

/* tie(array, shadow): the two have one layout. */
INTRINSIC(tie) {
    Term *array = term_copy(s, args[0]);
    Op *op = build_op(&s->b, OP_TIE, VALUES(leaf(args[0], 0), leaf(args[1], 0)));
    array->leaves.items[0] = op_add_result(s->b.module, op, TY_BUFFER);
    return array;
}

/* seed(x, tangent), tangent_of(x) and with_derivative(x, carrier), on floats or complex numbers. */
INTRINSIC(mark_number) {
    Term *number = term_copy(s, args[0]);
    const Term *other = count > 1 ? cast(s, args[1], number_type(number)) : NULL;
    EACH (part, number->leaves) {
        Op *op = build_op(&s->b, (Opcode)variant, VALUES(leaf(args[0], part)));
        if (other) PUSH(s->arena, op->args, leaf(other, part));
        number->leaves.items[part] = op_add_result(s->b.module, op, arg(op, 0)->type);
    }
    s->b.module->derives = true;
    return number;
}

const Intrinsic derive_intrinsics[] = {
    {"derive_forward", derive_region, DERIVE_FORWARD},
    {"derive_reverse", derive_region, DERIVE_REVERSE},
    {"derive_adjoint", derive_region, DERIVE_ADJOINT},
    {"tie", tie, 0},
    {"seed", mark_number, OP_SEED},
    {"tangent_of", mark_number, OP_TANGENT},
    {"with_derivative", mark_number, OP_WITH_DERIVATIVE},
    {NULL, NULL, 0},
};

/* ---- Rules. That of the primitive `f` in the package or module `_p` is `f` in `_derivatives._p`. */

static Term *rule_for(Specialiser *s, const Unit *unit) {
    const Scope *scope = unit->patterns.items[0]->scope;
    Name home = scope->home->name;
    Namespace *rules = library_module(s, arena_printf(s->arena, "_derivatives.%.*s", (int)strcspn(home, "."), home));
    return rules ? namespace_find(s, rules, scope->def->name) : NULL;
}

/* An entry that is not a constant has the position of the rule's result that it is. */
static void list_entries(Specialiser *s, const Term *term, ValueList *entries, int *results) {
    EACH (i, term->leaves) {
        Value *entry = leaf(term, i);
        if (!entry->is_constant) {
            entry = NEW(s->arena, Value);
            entry->position = (*results)++;
        }
        PUSH(s->arena, *entries, entry);
    }
    EACH (i, term->items) list_entries(s, item(term, i), entries, results);
}

typedef struct {
    Specialiser *s;
    bool replays; /* the program runs a tape backwards */
} Attacher;

static void attach_rules_in(const Attacher *a, const Region *region, bool is_derived);

static void attach_rule(const Attacher *a, Func *primitive) {
    Specialiser *s = a->s;
    const Unit *unit = NULL;
    EACH (i, s->units)
        if (s->units.items[i]->func == primitive) unit = s->units.items[i];
    Term *rule = unit && unit->result ? rule_for(s, unit) : NULL;
    if (!rule) return;
    TermList args = {0};
    for (int i = 1; i < unit->patterns.count; i++) PUSH(s->arena, args, unit->patterns.items[i]);
    PUSH(s->arena, args, unit->result);
    const Unit *built = unit_for(s, rule, args);
    built->func->is_rule = built->func->is_root = true;
    primitive->derivative = NEW(s->arena, Derivative);
    primitive->derivative->rule = built->func;
    list_entries(s, built->result, &primitive->derivative->entries, &(int){0});
    attach_rules_in(a, built->func->body, true);
}

static void attach_rules_in(const Attacher *a, const Region *region, bool is_derived) {
    EACH_OP (op, region) {
        bool derives = op->code == OP_DERIVE && (op->number != DERIVE_ADJOINT || a->replays);
        EACH_REGION (inner, op) attach_rules_in(a, inner, is_derived || derives);
        if (op->code != OP_CALL || !is_derived || op->callee->is_derived) continue;
        op->callee->is_derived = true;
        if (op->callee->is_primitive)
            attach_rule(a, op->callee);
        else
            attach_rules_in(a, op->callee->body, true);
    }
}

static bool steps_back(const Op *op, void *unused) {
    (void)unused;
    return op->code == OP_RUNTIME && op->runtime.call == RT_tape_step;
}

void attach_derivatives_in(Specialiser *s, const Func *fn) {
    Position outer = s->at;
    s->at.rules = s->at.user_rules = (Rules){&python_rules, 0};
    attach_rules_in(&(Attacher){s, false}, fn->body, false);
    s->at = outer;
}

void attach_derivatives(Specialiser *s) {
    const Module *module = s->b.module;
    if (!module->derives) return;
    Attacher a = {s, false};
    EACH (i, module->funcs) a.replays |= region_find(module->funcs.items[i]->body, steps_back, NULL) != NULL;
    for (int i = 0, count = module->funcs.count; i < count; i++)
        attach_rules_in(&a, module->funcs.items[i]->body, false);
}
