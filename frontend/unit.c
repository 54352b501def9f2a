/* Functions that are compiled on their own, once for each set of argument types.
 *
 * A recursive call needs a result type before there is one. It starts as "never returns", and the body is built again
 * until the result that it assumed is the result that it gives. */
#include "frontend/specialiser.h"

/* Numba does not tell Python's numbers from NumPy's, so neither do its versions. */
static Term *argument_pattern(Specialiser *s, Term *term, Rules rules) {
    Term *pattern = generalise(s, term, false);
    if (pattern->kind == TERM_NUMBER && !pattern->class && !rules.scalars->has_weak_scalars)
        pattern->dialect = DIALECT_NUMPY;
    return pattern;
}

/* As in JAX, a jitted function has a version for each shape that is known at compile time. */
static void keep_shapes(Term *pattern, const Term *term) {
    if (!term || pattern == term) return;
    for (int axis = 0; is_jax(term) && axis < term->rank; axis++)
        if (leaf(term, 2 + axis)->is_constant) pattern->leaves.items[2 + axis] = leaf(term, 2 + axis);
    EACH (i, pattern->items) keep_shapes(item(pattern, i), item(term, i));
}

Term *capture_now(Specialiser *s, const Capture *capture) {
    return capture->frame ? read_slot(s, s->at.unit, capture->frame, capture->slot) : read_thread(s);
}

static bool holds_list(const Term *term) {
    if (!term) return false;
    EACH (i, term->items)
        if (holds_list(item(term, i))) return true;
    return term->kind == TERM_LIST;
}

static bool unit_fits(Specialiser *s, const Unit *unit, const Unit *wanted) {
    if (unit->hash != wanted->hash || unit->rules.scalars != wanted->rules.scalars ||
        unit->rules.options != wanted->rules.options || unit->starts_x64 != s->is_x64)
        return false;
    if (s->uses_jax && unit->is_derived != wanted->is_derived) return false;
    EACH (i, wanted->patterns)
        if (!same_pattern(unit->patterns.items[i], wanted->patterns.items[i])) return false;
    EACH (i, unit->captures) {
        const Capture *capture = &unit->captures.items[i];
        if (capture->frame && !same_pattern(capture->pattern, capture_now(s, capture))) return false;
    }
    return true;
}

/* A recursive call on a new list or a new string would need a new version, which would make a newer one. */
static void settle_arguments(Specialiser *s, const Unit *running, Unit *wanted) {
    for (int i = 1; i < wanted->patterns.count; i++) {
        Term *joined = join(s, running->patterns.items[i], wanted->patterns.items[i]);
        if (joined->kind == TERM_STRING) wanted->patterns.items[i] = joined;
    }
}

static Func *make_func(Specialiser *s, const Unit *unit) {
    const Term *function = unit->patterns.items[0], *first = unit->patterns.items[unit->patterns.count > 1];
    /* The library's launcher is named after its kernel. */
    const Term *namesake = function->scope->home && first->kind == TERM_FUNCTION ? first : function;
    const FunctionDef *def = namesake->scope->def;
    Loc *loc = namesake->scope->home ? NULL : arena_copy(s->arena, &(Loc){def->span, NULL}, sizeof(Loc));
    Func *fn =
        func_new(s->b.module, namesake == function ? def->name : arena_printf(s->arena, "launch_%s", def->name), loc);
    fn->is_decorated =
        (!unit->rules.scalars->is_strict || (unit->rules.options & OPTION_OPTIMISED)) && namesake == function;
    fn->is_primitive = function->flags & OPTION_PRIMITIVE;
    fn->is_cold = (function->flags & OPTION_COLD) || namesake != function;
    fn->source_name = def->name;
    return fn;
}

static Term *run_unit_body(Specialiser *s, void *data) {
    Unit *unit = data;
    Region *body = unit->func->body;
    Term *function = rebuild_from_params(s, unit->patterns.items[0], body);
    TermList args = {0};
    for (int i = 1; i < unit->patterns.count; i++) {
        int first = body->params.count;
        PUSH(s->arena, args, rebuild_from_params(s, unit->patterns.items[i], body));
        if (body->params.count > first) param(body, first)->name = function->scope->locals.items[i - 1];
    }
    EACH (i, unit->captures) bind_capture(s, unit, &unit->captures.items[i]);
    Term *value = expand(s, function, args, NULL);
    Rules outer = s->at.rules;
    s->at.rules = unit->rules;
    unit->returned = unit->result ? join(s, unit->result, value) : value;
    s->at.rules = outer;
    ValueList results = {0};
    fill_holes(s, unit->returned, value, &results);
    build_op(&s->b, OP_YIELD, results);
    return value;
}

/* Returns whether the recursive calls in the body were built on what turned out to be true. */
static bool build_body(Specialiser *s, Unit *unit) {
    Func *fn = unit->func;
    fn->body = region_new(s->b.module, NULL);
    unit->prologue = region_new(s->b.module, NULL);
    unit->loop_patterns = (Map){.arena = s->arena};
    unit->slots.count = 0;
    unit->returned = unit->result;
    unit->fewest_captures_passed = -1;
    s->b = (Builder){.module = s->b.module, .region = fn->body, .loc = fn->loc};
    s->at = (Position){.unit = unit,
                       .frame = s->at.frame,
                       .rules = s->at.rules,
                       .user_rules = s->at.user_rules,
                       .path = unit->path,
                       .depth = s->at.depth,
                       .user_calls = s->at.user_calls,
                       .is_derived = s->at.is_derived};
    run_path(s, run_unit_body, unit);
    Op *first = fn->body->first;
    EACH_OP (op, unit->prologue) op_insert(op, fn->body, first);
    bool holds = unit->fewest_captures_passed < 0 ||
                 (same_pattern(unit->result, unit->returned) && unit->fewest_captures_passed == unit->captures.count);
    unit->result = unit->returned;
    ValueList holes = {0};
    list_holes(s, unit->result, &holes);
    fn->result_types.count = 0;
    EACH (i, holes) PUSH(s->arena, fn->result_types, holes.items[i]->type);
    return holds;
}

static void build_unit(Specialiser *s, Unit *unit) {
    Position caller = s->at;
    Builder b = s->b;
    int unit_count = s->units.count;
    for (int round = 0; !build_body(s, unit); round++) {
        if (round == MOST_RESULT_ROUNDS)
            fail(s, "TypeError", "return one type on every path",
                 "the result type of this recursive function keeps changing");
        s->units.count = unit_count; /* they may have relied on the wrong result */
    }
    unit->is_finished = true;
    unit->ends_x64 = s->is_x64;
    if (unit->fewest_captures_passed < 0) unit->func->effects = region_effects(unit->func->body);
    s->at = caller;
    s->b = b;
}

/* A rollback drops the newest units. */
static bool is_dropped(const Specialiser *s, const Unit *unit) {
    return unit->position >= s->units.count || s->units.items[unit->position] != unit;
}

/* A caller may go on to widen the type of a list that it gets, which must not touch those of other callers. */
static void keep_for_its_path(Specialiser *s, Scope *scope, Unit *unit) {
    int i = scope->versions.count - 1;
    while (scope->versions.items[i] != unit) i--;
    for (scope->versions.count--; i < scope->versions.count; i++)
        scope->versions.items[i] = scope->versions.items[i + 1];
    *map_slot(&s->list_makers, &unit->path, sizeof unit->path) = unit;
}

Unit *unit_for(Specialiser *s, Term *function, TermList args) {
    Unit *unit = NEW(s->arena, Unit);
    unit->rules = callee_rules(s, function);
    if (function->flags & OPTION_PRIMITIVE) unit->rules.options = 0;
    unit->caller = s->at.unit;
    unit->is_derived = s->at.is_derived;
    unit->starts_x64 = unit->ends_x64 = s->is_x64;
    PUSH(s->arena, unit->patterns, function);
    EACH (i, args) PUSH(s->arena, unit->patterns, argument_pattern(s, args.items[i], unit->rules));
    bool is_traced = (s->at.user_rules.options & OPTION_OPTIMISED) && !(function->flags & OPTION_COMPILED);
    if (is_traced && !is_running(s, function->scope))
        EACH (i, args) keep_shapes(unit->patterns.items[i + 1], args.items[i]);
    EACH (i, unit->patterns) unit->hash = pattern_hash(unit->hash, unit->patterns.items[i]);
    unit->path = hash_mix(unit->hash, s->at.path);
    int nested = 0;
    Scope *scope = function->scope;
    Unit *maker = map_get(&s->list_makers, &unit->path, sizeof unit->path);
    if (maker && !is_dropped(s, maker) && unit_fits(s, maker, unit)) return maker;
    while (scope->versions.count && is_dropped(s, scope->versions.items[scope->versions.count - 1]))
        scope->versions.count--;
    EACH (i, scope->versions) {
        Unit *other = scope->versions.items[i];
        if (!other->is_finished && other->hash == unit->hash) settle_arguments(s, other, unit);
        if (unit_fits(s, other, unit)) return other;
        nested += !other->is_finished;
    }
    if (nested >= MOST_NESTED_VERSIONS)
        fail(s, "TypeError", "pass the same types in every recursive call",
             "%s() calls itself with new argument types without end", function->scope->def->name);
    unit->func = make_func(s, unit);
    unit->position = s->units.count;
    PUSH(s->arena, s->units, unit);
    PUSH(s->arena, scope->versions, unit);
    build_unit(s, unit);
    if (holds_list(unit->result)) keep_for_its_path(s, scope, unit);
    return unit;
}

const Loc *call_site(const Specialiser *s) {
    return s->b.loc == s->at.unit->func->loc ? NULL : s->b.loc;
}

Term *call_unit(Specialiser *s, Term *function, TermList args) {
    Unit *unit = unit_for(s, function, args);
    s->is_x64 = unit->ends_x64;
    ValueList values = {0};
    TermList given = {0};
    EACH (i, unit->patterns) {
        PUSH(s->arena, given, i ? args.items[i - 1] : function);
        fill_holes(s, unit->patterns.items[i], given.items[i], &values);
    }
    EACH (i, unit->captures) {
        PUSH(s->arena, given, capture_now(s, &unit->captures.items[i]));
        fill_holes(s, unit->captures.items[i].pattern, given.items[given.count - 1], &values);
    }
    if (!unit->is_finished && unit->fewest_captures_passed < 0) unit->fewest_captures_passed = unit->captures.count;
    Op *op = build_call(&s->b, unit->func, values);
    op->loc = call_site(s);
    ValueList results = op->results;
    if (!unit->result) end_unreachable(s);
    return with_callers_origins(s, unit, rebuild(s, unit->result, &results), given);
}
