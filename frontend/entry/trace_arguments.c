/* The arguments that a function is traced with: those of --sig; else those of its first call in the file; else the
 * types that other stages infer, with an assumed length for each axis that has none. */
#include "frontend/entry/trace.h"

enum { ASSUMED_EXTENT = 4 };

typedef struct {
    Term *callee;
    Args args;
} Call;

void remember_call(Specialiser *s, const Expr *call, Term *callee, Args args) {
    if (call->call.callee->kind != EXPR_NAME || in_library(s)) return;
    void **seen = map_slot(&s->seen_arguments, (const void *)&call->call.callee->name, sizeof(Name));
    if (!*seen) *seen = arena_copy(s->arena, &(Call){callee, args}, sizeof(Call));
}

typedef struct {
    Inference *inference;
    Chosen chosen;
    Name name;
    Args args;
    bool has_assumed;
} Tracer;

static bool is_for_jax(const Tracer *t) {
    return imports_jax(t->inference->s) && !(t->chosen.function->flags & OPTION_JIT);
}

/* JAX takes a Python number for a weak one of its own. */
static Term *as_argument(const Tracer *t, Term *sample) {
    Specialiser *s = t->inference->s;
    Term *copy = term_copy(s, sample);
    for (int i = is_dict(sample); i < sample->items.count && sample->kind != TERM_FUNCTION; i++)
        copy->items.items[i] = as_argument(t, item(sample, i));
    if (sample->kind != TERM_NUMBER && sample->kind != TERM_ARRAY) return copy;
    NumberType type = is_for_jax(t) ? promote_jax(s, number_type(sample), number_type(sample)) : number_type(sample);
    if (type.dtype != sample->dtype && sample->dialect != DIALECT_PYTHON) type = number_type(sample);
    copy->dialect = type.dialect;
    return sample->kind == TERM_ARRAY ? copy : generalise(s, sample_number(s, type), false);
}

/* A sample's extent of 0 means nothing. */
static void assume_extents(Tracer *t, Term *sample) {
    Specialiser *s = t->inference->s;
    for (int axis = 0; sample->kind == TERM_ARRAY && axis < sample->rank; axis++) {
        if (leaf(sample, 2 + axis)->is_constant && leaf(sample, 2 + axis)->integer) continue;
        sample->leaves.items[2 + axis] = build_i64(&s->b, ASSUMED_EXTENT);
        t->has_assumed = true;
    }
    for (int i = 0; i < sample->items.count && sample->kind != TERM_FUNCTION; i++) assume_extents(t, item(sample, i));
}

static void take_signature(Tracer *t, const char *signature) {
    Specialiser *s = t->inference->s;
    TermList given;
    if (!parse_signature(s, signature, &given)) diag_raise(s->cx);
    if (given.count == 1 && given.items[0]->kind == TERM_TUPLE && t->chosen.function->scope->def->params.count != 1)
        given = given.items[0]->items;
    if (!t->chosen.wrapper) infer_arguments(t->inference, t->chosen.function, signature); /* to check their number */
    EACH (i, given) PUSH(s->arena, t->args.positional, as_argument(t, given.items[i]));
}

/* ---- A call in the file */

static bool is_same_function(const Tracer *t, const Term *callee) {
    if (t->chosen.wrapper)
        return callee->kind == TERM_RECORD && streq(callee->class->name, t->chosen.wrapper->class->name);
    return callee->kind == TERM_FUNCTION && callee->scope->def == t->chosen.function->scope->def;
}

static Term *passed_argument(Tracer *t, const Term *value, bool is_static) {
    Specialiser *s = t->inference->s;
    Trace *trace = s->options->trace;
    bool is_fixable = is_python_constant(value) && is_integer(value);
    trace->has_integers |= is_fixable;
    if (is_static ? is_constant(value) : is_fixable && trace->fixes_integers) return own_constant(s, value);
    Term *sample = sample_of_value(s, value);
    if (!sample) return NULL;
    sample = as_argument(t, sample);
    assume_extents(t, sample);
    return sample;
}

static bool is_static(const Tracer *t, Term *key, int count) {
    Specialiser *s = t->inference->s;
    Term *wrapper = t->chosen.wrapper;
    if (!wrapper || !class_member(s, wrapper->class, "lower")) return false;
    Term *test = get_attribute(s, wrapper, intern(s->cx, "_is_static"));
    return is_int(truth(s, call(s, test, ARGS(key, make_constant_int(s, count)))), 1);
}

static bool take_call(Tracer *t) {
    Specialiser *s = t->inference->s, *script = script_of(t->inference, t->name);
    const Call *seen = script ? map_get(&script->seen_arguments, (const void *)&t->name, sizeof(Name)) : NULL;
    if (!seen || !is_same_function(t, seen->callee)) return false;
    Args args = {.names = seen->args.names};
    int count = seen->args.positional.count;
    for (int i = 0; i < count + args.names.count; i++) {
        Term *key = i < count ? make_constant_int(s, i) : make_string(s, args.names.items[i - count]);
        const Term *value = i < count ? seen->args.positional.items[i] : seen->args.keyword.items[i - count];
        Term *argument = passed_argument(t, value, is_static(t, key, count));
        if (!argument) return false;
        PUSH(s->arena, *(i < count ? &args.positional : &args.keyword), argument);
    }
    t->args = args;
    return true;
}

/* ---- Inferred types */

static void take_inferred(Tracer *t) {
    Specialiser *s = t->inference->s;
    Term *function = t->chosen.function;
    bool is_whole = is_transformed(s, t->chosen.wrapper);
    TermList versions =
        is_whole ? transformed_versions(t->inference, t->chosen, NULL) : infer_arguments(t->inference, function, NULL);
    if (!versions.count) diag_raise(s->cx);
    t->args = (Args){0};
    bool has_skipped = false;
    EACH (i, versions.items[0]->items) {
        Term *sample = item(versions.items[0], i);
        const Param *parameter = is_whole ? NULL : &function->scope->def->params.items[i];
        bool is_default = parameter && sample == item(item(function, FUNCTION_DEFAULTS), i);
        has_skipped |= is_default || (parameter && parameter->kind > PARAM_PLAIN);
        if (is_default || (parameter && (parameter->kind == PARAM_VARARGS || parameter->kind == PARAM_KWARGS)))
            continue;
        if (!is_whole || !is_python_constant(sample)) assume_extents(t, sample = as_argument(t, sample));
        if (has_skipped) PUSH(s->arena, t->args.names, parameter->name);
        PUSH(s->arena, *(has_skipped ? &t->args.keyword : &t->args.positional), sample);
    }
}

static void note_assumption(const Tracer *t) {
    if (!t->has_assumed) return;
    span_print_position(&t->inference->notes, t->chosen.function->scope->def->span);
    text_printf(
        &t->inference->notes,
        ": note: assuming a length of %d for each axis of %s()'s arguments that has none; --sig gives other shapes\n",
        ASSUMED_EXTENT, t->name);
}

static Term *trace(Specialiser *s, void *data) {
    const Tracer *t = data;
    Traced *traced = &s->options->trace->traced;
    traced->name = t->name;
    locate(s, t->chosen.function->scope->def->span);
    describe_interface(s, s->options->interface, t->chosen.function, t->args);
    trace_call(s, t->chosen.wrapper ? t->chosen.wrapper : t->chosen.function, t->args, traced);
    return s->none;
}

/* Tries the ranks that other stages try, and reports the first one's error. */
static void trace_inferred(Tracer *t) {
    Inference *inference = t->inference;
    Specialiser *s = inference->s;
    Diag first = {0};
    Text first_notes = {0};
    for (int i = 0; i < JAX_RANK_COUNT && !s->must_restart && (i == 0 || inference->has_used_jax_rank); i++) {
        inference->jax_rank = jax_ranks[i];
        inference->notes = (Text){.arena = s->arena};
        t->has_assumed = false;
        take_inferred(t);
        note_assumption(t);
        Term *ignored;
        if (try_action(s, trace, t, &ignored)) return;
        if (i > 0) continue;
        first = s->cx->diag;
        first_notes = inference->notes;
    }
    if (first.message) {
        s->cx->diag = first;
        inference->notes = first_notes;
    }
    diag_raise(s->cx);
}

void trace_chosen(Inference *inference, Chosen chosen, Name name) {
    Specialiser *s = inference->s;
    Tracer t = {.inference = inference, .chosen = chosen, .name = name};
    locate(s, chosen.function->scope->def->span);
    if (chosen.function->flags & OPTION_KERNEL) {
        trace(s, &t); /* which refuses it */
    } else if (s->options->signature) {
        take_signature(&t, s->options->signature);
    } else if (!take_call(&t)) {
        trace_inferred(&t);
        return;
    }
    note_assumption(&t);
    trace(s, &t);
}
