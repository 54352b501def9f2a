/* Calls: binding arguments, choosing the callee's rules, and expanding a body in place. */
#include "frontend/specialiser.h"

static Term *decorate(Specialiser *s, const FunctionDef *def, Term *function) {
    for (int i = def->decorators.count - 1; i >= 0; i--) {
        Term *decorator = eval(s, def->decorators.items[i]);
        locate(s, def->decorators.items[i]->span);
        function = call(s, decorator, ARGS(function));
    }
    return function;
}

static Term *define(Specialiser *s, void *data) {
    const FunctionDef *def = data;
    Frame *frame = s->at.frame;
    Term *function = term_new(s, TERM_FUNCTION, scope_of_function(s, def, frame->scope->home));
    function->scope->enclosing = frame->scope;
    function->scope->owner = def->name[0] == '<' ? NULL : frame->defining;
    if (frame->scope->def || !frame->scope->home) function->frame = frame;
    Term *defaults = make_tuple(s, (TermList){0});
    /* A library's defaults are constants, so they can wait until they are needed. */
    EACH (i, def->params) {
        const Expr *value = def->params.items[i].default_value;
        if (!frame->scope->home) PUSH(s->arena, defaults->items, value ? eval_or_none(s, value) : NULL);
    }
    function->items = make_tuple(s, TERMS(defaults, make_tuple(s, (TermList){0}), s->none))->items;
    return decorate(s, def, function);
}

/* A def whose decorator or defaults are beyond akc is an error only if it is used. */
Term *make_function(Specialiser *s, const FunctionDef *def) {
    bool is_plain = !def->decorators.count;
    EACH (i, def->params) is_plain &= !def->params.items[i].default_value;
    return is_plain || in_library(s) ? define(s, (void *)def) : deferring_errors(s, define, (void *)def);
}

static int find_param(const FunctionDef *def, Name name) {
    EACH (i, def->params) {
        ParamKind kind = def->params.items[i].kind;
        if (def->params.items[i].name == name && (kind == PARAM_PLAIN || kind == PARAM_KEYWORD_ONLY)) return i;
    }
    return -1;
}

_Noreturn static void refuse_keyword(Specialiser *s, const Term *function, Name name) {
    const FunctionDef *def = function->scope->def;
    Suggestion suggestion = {.word = name};
    EACH (i, def->params) suggest(&suggestion, def->params.items[i].name);
    const char *hint = suggestion.best ? arena_printf(s->arena, "did you mean '%s'?", suggestion.best) : NULL;
    if (function->scope->home && !hint)
        fail(s, "TypeError", "leave it out", "the argument '%s' of %s() is not supported", name, def->name);
    fail(s, "TypeError", hint, "%s() got an unexpected keyword argument '%s'", def->name, name);
}

static void bind_positional(Specialiser *s, const FunctionDef *def, TermList given, TermList bound) {
    int used = 0;
    EACH (i, def->params) {
        ParamKind kind = def->params.items[i].kind;
        if (kind <= PARAM_PLAIN && used < given.count) bound.items[i] = given.items[used++];
        if (kind != PARAM_VARARGS) continue;
        bound.items[i] =
            make_tuple(s, used < given.count ? (TermList){given.items + used, given.count - used, 0} : (TermList){0});
        used = given.count;
    }
    if (used < given.count)
        fail(s, "TypeError", NULL, "%s() takes %d positional argument%s but %d %s given", def->name, used,
             used == 1 ? "" : "s", given.count, given.count == 1 ? "was" : "were");
}

static void bind_keywords(Specialiser *s, const Term *function, Args args, TermList bound) {
    const FunctionDef *def = function->scope->def;
    bool takes_others = bound.count && def->params.items[bound.count - 1].kind == PARAM_KWARGS;
    TermList other_names = {0}, others = {0};
    EACH (i, args.keyword) {
        Name name = args.names.items[i];
        int position = find_param(def, name);
        if (position < 0 && !takes_others) refuse_keyword(s, function, name);
        if (position < 0 ? names_contain((NameList){args.names.items, i, 0}, name) : bound.items[position] != NULL)
            fail(s, "TypeError", NULL, "%s() got multiple values for argument '%s'", def->name, name);
        if (position >= 0) {
            bound.items[position] = args.keyword.items[i];
        } else {
            PUSH(s->arena, other_names, make_string(s, name));
            PUSH(s->arena, others, args.keyword.items[i]);
        }
    }
    if (takes_others) bound.items[bound.count - 1] = make_dict(s, other_names, others);
}

TermList bind_arguments(Specialiser *s, Term *function, Args args) {
    const FunctionDef *def = function->scope->def;
    TermList bound = {NEW_ARRAY(s->arena, Term *, def->params.count), def->params.count, def->params.count};
    bind_positional(s, def, args.positional, bound);
    bind_keywords(s, function, args, bound);
    EACH (i, bound) {
        const Param *parameter = &def->params.items[i];
        if (bound.items[i]) continue;
        if (!parameter->default_value)
            fail(s, "TypeError", NULL, "%s() missing required argument '%s'", def->name, parameter->name);
        bound.items[i] = function->scope->home ? eval_in(s, function->scope->home, parameter->default_value)
                                               : item(item(function, FUNCTION_DEFAULTS), i);
    }
    return bound;
}

Rules callee_rules(const Specialiser *s, const Term *function) {
    Rules caller = s->at.user_rules;
    if (function->scope->home && !(function->flags & OPTION_CALLERS_RULES))
        return (Rules){&library_rules, caller.options & OPTION_IN_REGION};
    if (!(function->flags & OPTION_JIT)) return caller;
    unsigned everywhere =
        (s->options->fast_math ? OPTION_FAST_MATH : 0) | (s->options->unchecked ? OPTION_UNCHECKED : 0);
    return (Rules){function->flags & OPTION_WARP ? &warp_rules : &numba_rules,
                   (function->flags & (OPTION_JIT - 1)) | (caller.options & OPTION_IN_REGION) | everywhere};
}

/* The calls that lead to a function that is about to be expanded. Only those that the user wrote count. */
static const Loc *calls_to(const Specialiser *s, const Term *function) {
    const Frame *caller = s->at.frame;
    if (function->scope->home) return caller->calls;
    if (caller->unit != s->at.unit) return NULL;
    return function->scope->def->name[0] == '<' ? caller->calls : call_site(s);
}

Term *expand(Specialiser *s, Term *function, TermList args, Consumer *consumer) {
    Position caller = s->at;
    const Loc *loc = s->b.loc;
    Label *end = label_open(s);
    if (!function->scope->home) descend_into_call(s);
    s->at.rules = callee_rules(s, function);
    if (!function->scope->home) s->at.user_rules = s->at.rules;
    Frame *frame = frame_push(s, function->scope, function);
    EACH (i, args) set_slot_term(s, frame->base + i, args.items[i]);
    frame->on_return = end;
    frame->consumer = consumer;
    frame->calls = calls_to(s, function);
    s->at.frame = frame;
    box_variables(s);
    if (run_path(s, exec_action, (void *)&function->scope->def->body)) add_edge(s, end, s->none);
    frame->has_ended = true;
    Term *value = label_close(s, end);
    s->at = caller;
    s->b.loc = loc;
    return value;
}

bool is_running(const Specialiser *s, const Scope *scope) {
    for (const Frame *frame = s->at.frame; frame; frame = frame->caller)
        if (frame->scope == scope) return true;
    return false;
}

typedef struct {
    Term *function;
    TermList args;
} Call;

static Term *call_unit_action(Specialiser *s, void *data) {
    const Call *call = data;
    Term *value = call_unit(s, call->function, call->args);
    if (callee_rules(s, call->function).scalars->is_strict && has_problem(value))
        fail(s, "TypeError", NULL, "the type of the result depends on the values of the arguments");
    return value;
}

/* Numba, too, treats a default as a constant. */
static bool uses_default(const Term *function, TermList args) {
    EACH (i, args)
        if (args.items[i] == item(item(function, FUNCTION_DEFAULTS), i)) return true;
    return false;
}

static const Loc *with_outermost(Specialiser *s, const Loc *calls, const Loc *outermost) {
    if (!calls) return outermost;
    return arena_copy(s->arena, &(Loc){calls->span, with_outermost(s, calls->caller, outermost)}, sizeof(Loc));
}

/* Whether an error in a unit will have its function expanded in place. */
static bool is_on_trial(const Unit *unit) {
    const Scope *scope = unit->caller ? unit->patterns.items[0]->scope : NULL;
    return scope && !scope->home && !scope->must_expand;
}

/* A user's function is compiled once for each set of types. That fails if it needs an argument as a constant or rebinds
 * its caller's variables. It is then expanded in place, which either works or gives the error with all its calls. */
static Term *call_user_function(Specialiser *s, Term *function, TermList args) {
    enum { DEEPEST_RETRY = 32 };
    Scope *scope = function->scope;
    if (is_running(s, scope)) return call_unit(s, function, args);
    if (scope->def->name[0] == '<' || scope->must_expand) return expand(s, function, args, NULL);
    Term *value;
    if (try_action(s, call_unit_action, &(Call){function, args}, &value)) return value;
    if (s->error_is_final && !uses_default(function, args)) {
        s->cx->diag.loc.caller = with_outermost(s, s->cx->diag.loc.caller, call_site(s));
        diag_raise(s->cx);
    }
    scope->must_expand = true;
    /* Were each call of a long chain to try again, an error at its end would take quadratic time. */
    if (s->at.user_calls > DEEPEST_RETRY && is_on_trial(s->at.unit)) diag_raise(s->cx);
    return expand(s, function, args, NULL);
}

static Term *call_warp_function(Specialiser *s, Term *function, TermList args) {
    args = call_library(s, "warp._functions", "arguments_for", ARGS(function, make_tuple(s, args)))->items;
    /* In place, the function's indices can be traced to the launch's. */
    bool takes_array = false;
    EACH (i, args)
        takes_array |= args.items[i]->kind == TERM_RECORD && class_member(s, args.items[i]->class, "_checked");
    Term *value = takes_array && !is_running(s, function->scope) ? expand(s, function, args, NULL)
                                                                 : call_user_function(s, function, args);
    value = usable(s, value, NULL);
    return call_library(s, "warp._functions", "result_of", ARGS(function, value));
}

void remember_arguments(Specialiser *s, const Term *function, TermList args) {
    void **seen = map_slot(&s->seen_arguments, (const void *)&function->scope->def, sizeof(FunctionDef *));
    if (!*seen) *seen = make_tuple(s, args);
}

/* Python's own functions and containers pass None on. A numerical library would take it for an option left out. */
static bool is_numerical(const Namespace *home) {
    static const char *const packages[] = {"numpy", "numba", "warp", "jax", "math", "cmath"};
    for (int i = 0; i < COUNT_OF(packages); i++)
        if (strncmp(home->name, packages[i], strlen(packages[i])) == 0) return true;
    return false;
}

Term *call_bound(Specialiser *s, Term *function, TermList args) {
    const Scope *scope = function->scope;
    if (s->has_changed_container && !in_library(s)) args = refreshed(s, make_tuple(s, args))->items;
    if (s->allows_optionals && scope->home && is_numerical(scope->home)) args = all_present(s, args);
    if (scope->home) args = records_as_arrays(s, scope->home, args);
    if (scope->home && s->uses_jax) args = arguments_for_library(s, scope->home, args);
    if (scope->def->is_async) unsupported(s, "calling an `async def`", "make it a plain `def`");
    if (scope->first_yield && (function->flags & OPTION_KERNEL)) {
        locate(s, scope->first_yield->span);
        fail(s, "TypeError", "store the values in an output array",
             "a kernel cannot be a generator: `yield` is not allowed here");
    }
    if (scope->first_yield) {
        if (!scope->home && scope->def->name[0] != '<' && is_running(s, scope))
            unsupported(s, "a recursive generator", "collect the values in a list");
        Term *generator = term_new(s, TERM_GENERATOR, NULL);
        PUSH(s->arena, generator->items, function);
        EACH (i, args) PUSH(s->arena, generator->items, args.items[i]);
        return generator;
    }
    if (scope->home)
        return function->flags & OPTION_COMPILED ? call_unit(s, function, args) : expand(s, function, args, NULL);
    Term *signatures = item(function, FUNCTION_SIGNATURES), *result_type = s->none;
    if (function->flags & OPTION_WARP) return call_warp_function(s, function, args);
    if (signatures->kind != TERM_NONE) {
        Term *match = call_library(s, "numba._signatures", "match",
                                   ARGS(make_string(s, scope->def->name), signatures, make_tuple(s, args)));
        args = item(match, 0)->items;
        result_type = item(match, 1);
    }
    remember_arguments(s, function, args);
    Term *value = call_user_function(s, function, args);
    if (result_type->kind != TERM_NONE)
        value = call_library(s, "numba._signatures", "convert_result", ARGS(usable(s, value, NULL), result_type));
    return (function->flags & OPTION_JIT) && s->at.user_rules.scalars->has_weak_scalars ? as_python_scalars(s, value)
                                                                                        : value;
}

static Args with_receiver(Specialiser *s, Term *receiver, Args args) {
    TermList all = {0};
    PUSH(s->arena, all, receiver);
    EACH (i, args.positional) PUSH(s->arena, all, args.positional.items[i]);
    args.positional = all;
    return args;
}

static Term *call_dtype(Specialiser *s, Term *dtype, Args args) {
    if (dtype->dtype != AKC_BOOL) args.positional = all_present(s, args.positional);
    if (dialect_is_jax(dtype->dialect)) return try_method(s, dtype, "_convert", args);
    Term *only = args.positional.count == 1 && !args.keyword.count ? args.positional.items[0] : s->none;
    bool is_plain = only->kind == TERM_NUMBER && dtype_info[only->dtype].parts == 1;
    if (is_plain && s->at.rules.scalars->narrows_literals) return cast(s, only, narrowed_type(number_type(dtype)));
    if (is_plain && (dtype->dialect != DIALECT_PYTHON || in_library(s)))
        return cast_checked(s, only, number_type(dtype));
    return call_library(s, "_types", "convert", with_receiver(s, dtype, args));
}

static Term *call_intrinsic(Specialiser *s, const Intrinsic *intrinsic, TermList args) {
    if (!(intrinsic->variant & TAKES_OPTIONALS)) args = all_present(s, args);
    if ((intrinsic->variant & TAKES_FUNCTION) && args.items[0]->kind != TERM_FUNCTION)
        fail(s, "TypeError", NULL, "expected a function, not %s", describe(s, args.items[0]));
    return intrinsic->run(s, args.items, args.count, intrinsic->variant & ~(TAKES_OPTIONALS | TAKES_FUNCTION));
}

Term *call(Specialiser *s, Term *callee, Args args) {
    switch (callee->kind) {
    case TERM_FUNCTION:
        if (callee->flags & OPTION_KERNEL)
            fail(s, "ValueError",
                 callee->flags & OPTION_WARP
                     ? "launch it with wp.launch, or mark a helper with @wp.func"
                     : "launch it as kernel[blocks, threads](...), or mark a helper with device=True",
                 "the kernel '%s' is called without a launch configuration", callee->scope->def->name);
        return call_bound(s, callee, bind_arguments(s, callee, args));
    case TERM_METHOD: return call(s, item(callee, 0), with_receiver(s, item(callee, 1), args));
    case TERM_INTRINSIC: return call_intrinsic(s, callee->intrinsic, args.positional);
    case TERM_CLASS: return construct(s, callee->class, args);
    case TERM_DTYPE: return call_dtype(s, callee, args);
    default: break;
    }
    Term *value = try_method(s, usable(s, callee, NULL), "__call__", args);
    if (!value) fail(s, "TypeError", NULL, "%s is not callable", describe(s, callee));
    return value;
}
