/* jit(f).lower(x).as_text(): the StableHLO of a call, as a constant string.
 *
 * The function is compiled as any call would compile it, and a new function, which takes the ports, calls that. What it
 * reads from around it and is known only at run time becomes further inputs, after its own arguments. */
#include "frontend/entry/trace.h"

typedef struct {
    Specialiser *s;
    const Unit *unit;
    TermList given;   /* for the unit's patterns, then for its captures */
    FuncList program; /* all of its functions */
    Traced traced;
    Text text;
} Lowering;

static bool has_holes(Specialiser *s, Term *pattern) {
    ValueList holes = {0};
    list_holes(s, pattern, &holes);
    return holes.count > 0;
}

static Term *new_input(Lowering *job, Term *pattern, Term *term) {
    Specialiser *s = job->s;
    Region *body = job->traced.fn->body;
    if (term->kind == TERM_ARRAY) {
        require_static_shape(s, term);
        Value *buffer = region_add_param(s->b.module, body, TY_BUFFER);
        term = make_array(s, number_type(term), buffer, build_i64(&s->b, 0), array_shape(term), NULL);
    } else {
        term = rebuild_from_params(s, pattern, body);
    }
    PUSH(s->arena, job->traced.inputs, port_for(term));
    return term;
}

static int position_among(TermList terms, const Term *term) {
    int position = 0;
    while (terms.items[position] != term) position++;
    return position;
}

/* Puts an input in the place of each number or array that the unit takes at run time. */
static Term *with_inputs(Lowering *job, Term *pattern, Term *term) {
    Specialiser *s = job->s;
    if (!term || !has_holes(s, pattern)) return term;
    if (pattern->kind == TERM_NUMBER || pattern->kind == TERM_ARRAY) return new_input(job, pattern, term);
    if (pattern->kind != term->kind || pattern->leaves.count)
        fail(s, "TypeError", "pass arrays and numbers, alone or in tuples and dicts",
             "a StableHLO function cannot use %s that is made at run time", describe(s, term));
    Term *copy = term_copy(s, is_dict(term) ? dict_ordered_as(s, term, pattern) : term);
    if (is_dict(term)) copy->items.items[1] = term_copy(s, item(copy, 1));
    TermList children = is_dict(term) ? item(copy, 1)->items : copy->items;
    TermList patterns = is_dict(term) ? item(pattern, 1)->items : pattern->items;
    EACH (i, children)
        if (children.items[i]) children.items[i] = term_copy(s, children.items[i]); /* to tell equal ones apart */
    TermList in_order = is_dict(term) ? children_of(s, copy) : children;
    EACH (i, in_order) {
        int position = is_dict(term) ? position_among(children, in_order.items[i]) : i;
        children.items[position] = with_inputs(job, patterns.items[position], children.items[position]);
    }
    return copy;
}

static void build_caller(Lowering *job) {
    Specialiser *s = job->s;
    const Unit *unit = job->unit;
    TermList patterns = {0};
    EACH (i, unit->patterns) PUSH(s->arena, patterns, unit->patterns.items[i]);
    EACH (i, unit->captures) PUSH(s->arena, patterns, unit->captures.items[i].pattern);
    for (int i = 1; i <= patterns.count; i++) { /* the function's own closure goes last */
        int position = i % patterns.count;
        job->given.items[position] = with_inputs(job, patterns.items[position], job->given.items[position]);
    }
    ValueList values = {0}, words = {0};
    EACH (i, patterns) fill_holes(s, patterns.items[i], job->given.items[i], &values);
    ValueList results = build_call(&s->b, unit->func, values)->results;
    if (unit->result) add_outputs(s, rebuild(s, unit->result, &results), &job->traced.outputs, &words);
    EACH (i, words) PUSH(s->arena, job->traced.fn->result_types, words.items[i]->type);
    build_op(&s->b, OP_YIELD, words);
}

static bool list_callee(const Op *op, void *data) {
    Specialiser *s = data;
    FuncList *funcs = &s->b.module->funcs;
    if (op->code != OP_CALL) return false;
    EACH (i, *funcs)
        if (funcs->items[i] == op->callee) return false;
    if (!region_ended(op->callee->body))
        fail(s, "RecursionError", NULL, "a function cannot be lowered while it is running");
    PUSH(s->arena, *funcs, op->callee);
    return false;
}

static void list_callees(Specialiser *s) {
    FuncList *funcs = &s->b.module->funcs;
    EACH (i, *funcs) {
        const Derivative *derivative = funcs->items[i]->derivative;
        region_find(funcs->items[i]->body, list_callee, s);
        if (derivative) list_callee(&(Op){.code = OP_CALL, .callee = derivative->rule}, s);
    }
}

/* The rules are functions of the whole program, and stay in it. */
static void attach_rules(Lowering *job) {
    Module *module = job->s->b.module;
    FuncList listed = module->funcs;
    module->funcs = job->program;
    EACH (i, listed) attach_derivatives_in(job->s, listed.items[i]);
    job->program = module->funcs;
    module->funcs = listed;
}

/* The passes take the module for theirs, so for now it holds only the new function and its callees. */
static void lower_call(void *data) {
    Lowering *job = data;
    Specialiser *s = job->s;
    Module *module = s->b.module;
    Func *fn = job->traced.fn = func_new(module, "lowered", s->b.loc);
    fn->is_root = true;
    s->b = (Builder){.module = module, .region = fn->body, .loc = fn->loc};
    build_caller(job);
    list_callees(s);
    attach_rules(job);
    list_callees(s);
    module_order(module);
    stablehlo_print(module, &job->traced, NULL, &job->text);
}

/* stablehlo_text(name, function, *args), for a library function. */
INTRINSIC(stablehlo_text) {
    Lowering job = {s, .traced = {args[0]->text, .loc = s->b.loc}, .text = {.arena = s->arena}};
    unsigned outer_options = s->at.user_rules.options;
    s->at.user_rules.options |= OPTION_OPTIMISED;
    job.unit = unit_for(s, args[1], (TermList){args + 2, count - 2, 0});
    s->at.user_rules.options = outer_options;
    for (int i = 1; i < count; i++) PUSH(s->arena, job.given, args[i]);
    EACH (i, job.unit->captures) PUSH(s->arena, job.given, capture_now(s, &job.unit->captures.items[i]));

    Builder outer = s->b;
    job.program = outer.module->funcs;
    outer.module->funcs = (FuncList){0};
    bool has_text = context_try(s->cx, lower_call, &job);
    outer.module->funcs = job.program;
    s->b = outer;
    if (!has_text) diag_raise(s->cx);
    return make_string(s, text_string(&job.text));
}

const Intrinsic lowering_intrinsics[] = {{"stablehlo_text", stablehlo_text, 0}, {NULL, NULL, 0}};
