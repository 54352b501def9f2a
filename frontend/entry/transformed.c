/* --emit for what jit, vmap, grad and their kin return.
 *
 * Types are inferred for the user's function at the heart of it, and each vmap around that then adds its axis. */
#include "frontend/entry/entry.h"

bool is_transformed(Specialiser *s, const Term *wrapper) {
    return wrapper && class_member(s, wrapper->class, "_as_root");
}

/* A trace keeps the extents that are known. */
static void restore_extents(Term *term, const Term *sample) {
    for (int axis = 0; term->kind == TERM_ARRAY && axis < term->rank; axis++)
        if (leaf(sample, 2 + axis)->is_constant && leaf(sample, 2 + axis)->integer)
            term->leaves.items[2 + axis] = leaf(sample, 2 + axis);
    for (int i = 0; term != sample && i < term->items.count; i++) restore_extents(item(term, i), item(sample, i));
}

/* The library computes with samples, so their values must not look like constants. */
static Term *unknown(Specialiser *s, Term *sample) {
    Term *term = rebuild_from_params(s, generalise(s, sample, false), region_new(s->b.module, NULL));
    if (s->options->trace) restore_extents(term, sample);
    return term;
}

static TermList given_arguments(Specialiser *s, const char *signature) {
    TermList given;
    if (!parse_signature(s, signature, &given)) diag_raise(s->cx);
    EACH (i, given) given.items[i] = unknown(s, imports_jax(s) ? as_jax_sample(s, given.items[i]) : given.items[i]);
    return given;
}

/* A constant that reaches the function is a static argument. Defaults at the end are left to the function. */
static TermList inner_arguments(Inference *inference, Term *function, const Term *samples) {
    Specialiser *s = inference->s;
    const FunctionDef *def = function->scope->def;
    const Term *passed = passed_arguments(inference, def);
    TermList arguments = {0};
    int needed = 0;
    for (int i = 0; i < def->params.count && def->params.items[i].kind <= PARAM_PLAIN; i++) {
        Term *fallback = item(item(function, FUNCTION_DEFAULTS), i), *sample = item(samples, i);
        if (passed && is_python_constant(item(passed, i)))
            sample = own_constant(s, item(passed, i));
        else if (sample != fallback)
            sample = unknown(s, sample);
        PUSH(s->arena, arguments, sample);
        if (!same_term(sample, fallback)) needed = i + 1;
    }
    arguments.count = needed;
    return arguments;
}

TermList transformed_versions(Inference *inference, Chosen chosen, const char *signature) {
    Specialiser *s = inference->s;
    if (signature) return make_tuple(s, TERMS(make_tuple(s, given_arguments(s, signature))))->items;
    TermList versions = infer_arguments(inference, chosen.function, NULL);
    EACH (i, versions) {
        Term *inner = make_tuple(s, inner_arguments(inference, chosen.function, versions.items[i]));
        Checkpoint before = checkpoint(s);
        Term *whole = term_copy(s, try_method(s, chosen.wrapper, "_whole_samples", ARGS(inner)));
        roll_back(s, &before);
        EACH (k, whole->items)
            if (!is_python_constant(item(whole, k))) whole->items.items[k] = unknown(s, item(whole, k));
        versions.items[i] = whole;
    }
    return versions;
}

static void name_parameters(Specialiser *s, const Unit *unit, const FunctionDef *def) {
    const Term *arguments = unit->patterns.items[1];
    ValueList holes = {0};
    list_holes(s, unit->patterns.items[0], &holes);
    for (int i = 0; i < arguments->items.count && i < def->params.count; i++) {
        int first = holes.count;
        list_holes(s, item(arguments, i), &holes);
        if (holes.count > first) param(unit->func->body, first)->name = def->params.items[i].name;
    }
}

static bool place_at(const Op *op, void *loc) {
    if (!op->loc) ((Op *)op)->loc = loc;
    return false;
}

/* The unit is the library's, so it is given the name and the place of the user's function. */
Func *transformed_root(Specialiser *s, Chosen chosen, Term *arguments, Name name) {
    Checkpoint before = checkpoint(s);
    const Term *call = try_method(s, chosen.wrapper, "_as_root", ARGS(arguments));
    s->at.user_rules.options |= OPTION_OPTIMISED;
    const Unit *unit = unit_for(s, item(call, 0), TERMS(item(call, 1)));
    roll_back(s, &before);
    name_parameters(s, unit, chosen.function->scope->def);
    Func *root = func_new(s->b.module, name, s->b.loc);
    Name symbol = root->name;
    root->name = unit->func->name;
    unit->func->name = symbol;
    unit->func->source_name = name;
    unit->func->loc = root->loc;
    region_find(unit->func->body, place_at, (void *)root->loc);
    return unit->func;
}
