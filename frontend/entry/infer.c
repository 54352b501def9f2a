/* Finds argument types for a function that is compiled without being called.
 *
 * They come from --sig or the decorator's signatures, if there are any. Otherwise each parameter takes the first of:
 * its annotation, what a call in the file passes, its default, and a guess from how it is used. */
#include "frontend/entry/entry.h"

const int jax_ranks[JAX_RANK_COUNT] = {1, 0, 2};

static TermList one_version(Specialiser *s, TermList samples) {
    return make_tuple(s, TERMS(make_tuple(s, samples)))->items;
}

/* ---- --sig and the decorator */

typedef struct {
    Term *function;
    TermList given;
} Binding;

static Term *bind_given(Specialiser *s, void *data) {
    const Binding *binding = data;
    return make_tuple(s, bind_arguments(s, binding->function, (Args){.positional = binding->given}));
}

static TermList versions_from_option(Specialiser *s, Term *function, const char *signature) {
    const FunctionDef *def = function->scope->def;
    TermList given;
    if (!parse_signature(s, signature, &given)) diag_raise(s->cx);
    bool is_bracketed = given.count == 1 && given.items[0]->kind == TERM_TUPLE && def->params.count != 1;
    if (is_bracketed) given = given.items[0]->items;
    if (imports_jax(s) && !(function->flags & OPTION_JIT)) given = as_jax_sample(s, make_tuple(s, given))->items;
    Term *bound;
    if (!try_action(s, bind_given, &(Binding){function, given}, &bound))
        fail_usage(s, "give one type for each parameter, in order", "--sig has %d type%s, which does not fit %s",
                   given.count, given.count == 1 ? "" : "s", def_outline(s, def));
    return one_version(s, bound->items);
}

static TermList versions_from_decorator(Specialiser *s, Term *function) {
    enum { SIGNATURE_PARAMETERS = 1 };
    const Term *signatures = item(function, FUNCTION_SIGNATURES);
    TermList versions = {0};
    EACH (i, signatures->items) {
        Term *given = sample_of_type(s, item(item(signatures, i), SIGNATURE_PARAMETERS));
        if (!given)
            fail(s, "TypeError", "give the types with --sig",
                 "this function's signature has a type that is not supported");
        PUSH(s->arena, versions, bind_given(s, &(Binding){function, given->items}));
    }
    return versions;
}

/* ---- Annotations */

static Term *evaluate(Specialiser *s, void *expr) {
    return eval(s, expr);
}

static Term *evaluate_on_own_path(Specialiser *s, void *expr) {
    Term *term = run_path(s, evaluate, expr);
    return term ? term : s->none;
}

/* Returns NULL for anything but a type that akc knows. No code is left behind. */
static Term *sample_of_expression(Specialiser *s, const Expr *expr) {
    Checkpoint before = checkpoint(s);
    Term *type;
    if (!try_action(s, evaluate_on_own_path, (void *)expr, &type)) return NULL;
    roll_back(s, &before);
    return sample_of_type(s, type);
}

/* np.ndarray and NDArray[np.float32] do not give the rank. */
static Term *sample_of_ndarray(Specialiser *s, const Expr *annotation, Usage usage) {
    const Expr *name = annotation->kind == EXPR_SUBSCRIPT ? annotation->subscript.object : annotation;
    if (!is_one_of(last_name(name), "ndarray NDArray DeviceNDArray")) return NULL;
    const Term *element = name == annotation ? NULL : sample_of_expression(s, annotation->subscript.index);
    Dtype dtype = element && element->kind == TERM_NUMBER ? element->dtype : usage.is_integer ? AKC_INT64 : AKC_FLOAT64;
    return sample_array(s, dtype, usage.rank ? usage.rank : 1, LAYOUT_C);
}

static Term *sample_of_annotation(Specialiser *s, const Expr *annotation) {
    TermList samples;
    if (annotation->kind != EXPR_STRING) return sample_of_expression(s, annotation);
    return parse_signature(s, annotation->string.bytes, &samples) && samples.count == 1 ? samples.items[0] : NULL;
}

/* The slice leaves out an alias such as `Vector = float64[:]` that only annotations use. */
static const Expr *annotation_of(Specialiser *s, const Param *parameter) {
    const Expr *annotation = parameter->annotation, *aliased = NULL;
    if (annotation && annotation->kind == EXPR_NAME) aliased = find_assigned(top_level_statements(s), annotation->name);
    return aliased ? aliased : annotation;
}

/* ---- Calls in the file */

typedef struct {
    AstVisitor visitor;
    Name name;
    bool is_found;
} MentionFinder;

static void find_in_expr(AstVisitor *visitor, const Expr *expr) {
    MentionFinder *finder = (MentionFinder *)visitor;
    if (expr->kind == EXPR_NAME && expr->name == finder->name) finder->is_found = true;
    visit_expr_children(visitor, expr);
}

static void find_in_stmt(AstVisitor *visitor, const Stmt *stmt) {
    if (stmt->kind != STMT_DEF || stmt->def->name != ((MentionFinder *)visitor)->name)
        visit_stmt_children(visitor, stmt);
}

static bool may_be_called(Specialiser *s, Name name) {
    MentionFinder finder = {.visitor = {find_in_expr, find_in_stmt}, .name = name, .is_found = name[0] == '<'};
    StmtList body = main_module(s)->body;
    EACH (i, body) find_in_stmt(&finder.visitor, body.items[i]);
    return finder.is_found;
}

/* The script may well fail, having shown some calls on the way. */
static Specialiser *specialise_script(Specialiser *s) {
    static const FrontendOptions options = {.goal = GOAL_SCRIPT, .remembers_calls = true};
    Specialiser *script = specialiser_new(s->cx, main_module(s)->source, main_module(s)->body, &options);
    Text notes = s->cx->notes;
    s->cx->notes = (Text){.arena = s->arena};
    Program program;
    specialiser_run(script, &program);
    s->cx->notes = notes;
    return script;
}

Specialiser *script_of(Inference *inference, Name name) {
    if (!may_be_called(inference->s, name)) return NULL;
    if (!inference->script) inference->script = specialise_script(inference->s);
    return inference->script;
}

static const Term *first_call(const Specialiser *s, const FunctionDef *def) {
    return map_get(&s->seen_arguments, (const void *)&def, sizeof(FunctionDef *));
}

/* A caller that is being compiled goes before the script, so that the two functions agree. */
const Term *passed_arguments(Inference *inference, const FunctionDef *def) {
    Specialiser *s = inference->s;
    if (inference->ignores_calls) return NULL;
    const Term *passed = first_call(s, def);
    const Specialiser *script = passed ? NULL : script_of(inference, def->name);
    return script ? first_call(script, def) : passed;
}

/* ---- One parameter at a time */

typedef struct {
    Inference *inference;
    Term *function;
    const Usage *usages;
    bool has_guessed;
} Choice;

static Term *guess_for_jax(Inference *inference, Usage usage) {
    Specialiser *s = inference->s;
    NumberType type = {usage.is_integer ? AKC_INT64 : AKC_FLOAT64, DIALECT_NUMPY};
    type = promote_jax(s, type, type);
    bool is_open = !usage.rank && !usage.is_integer;
    inference->has_used_jax_rank |= is_open;
    int rank = is_open ? inference->jax_rank : usage.rank;
    Term *sample = rank ? sample_array(s, type.dtype, rank, LAYOUT_C) : sample_number(s, type);
    sample->dialect = type.dialect;
    return sample;
}

static Term *guess(Choice *choice, int index) {
    Specialiser *s = choice->inference->s;
    const Param *parameter = &choice->function->scope->def->params.items[index];
    Usage usage = choice->usages[index];
    if (usage.is_called || parameter->kind == PARAM_VARARGS || parameter->kind == PARAM_KWARGS) return NULL;
    choice->has_guessed = true;
    const Expr *annotation = annotation_of(s, parameter);
    Term *array = annotation ? sample_of_ndarray(s, annotation, usage) : NULL;
    if (array) return array;
    if (imports_jax(s) && !(choice->function->flags & OPTION_JIT)) return guess_for_jax(choice->inference, usage);
    Dtype dtype = usage.is_integer ? AKC_INT64 : AKC_FLOAT64;
    return usage.rank ? sample_array(s, dtype, usage.rank, LAYOUT_C)
                      : sample_number(s, (NumberType){dtype, DIALECT_PYTHON});
}

static Term *choose_sample(Choice *choice, int index) {
    Specialiser *s = choice->inference->s;
    const FunctionDef *def = choice->function->scope->def;
    const Expr *annotation = annotation_of(s, &def->params.items[index]);
    Term *annotated = annotation ? sample_of_annotation(s, annotation) : NULL;
    if (annotated) return annotated;
    const Term *passed = passed_arguments(choice->inference, def);
    Term *sample = passed ? sample_of_value(s, item(passed, index)) : NULL;
    if (sample) return sample;
    Term *fallback = item(item(choice->function, FUNCTION_DEFAULTS), index);
    return fallback || passed ? fallback : guess(choice, index);
}

static void note_guess(Inference *inference, const FunctionDef *def, TermList samples) {
    Text *notes = &inference->notes;
    span_print_position(notes, def->span);
    text_printf(notes, ": note: assuming %s(", def->name);
    EACH (i, samples)
        text_printf(notes, "%s%s: %s", i ? ", " : "", def->params.items[i].name,
                    signature_text(inference->s, samples.items[i]));
    text_puts(notes, ") from how the parameters are used; --sig gives other types\n");
}

static TermList version_by_parameter(Inference *inference, Term *function) {
    Specialiser *s = inference->s;
    const FunctionDef *def = function->scope->def;
    Choice choice = {inference, function, guess_parameters(s, def), false};
    TermList samples = {0};
    EACH (i, def->params) {
        const Param *parameter = &def->params.items[i];
        PUSH(s->arena, samples, choose_sample(&choice, i));
        if (samples.items[i]) continue;
        diag_error(s->cx, (Loc){parameter->span, NULL}, NULL, "%s() cannot be compiled on its own: %s '%s'", def->name,
                   choice.usages[i].is_called ? "it takes a function as" : "only a call can give the type of",
                   parameter->name);
        diag_hint(s->cx, "emit a function that calls it");
        return (TermList){0};
    }
    if (choice.has_guessed) note_guess(inference, def, samples);
    return one_version(s, samples);
}

TermList infer_arguments(Inference *inference, Term *function, const char *signature) {
    Specialiser *s = inference->s;
    const Scope *scope = function->scope;
    if (scope->def->is_async || (scope->first_yield && !(function->flags & OPTION_KERNEL))) {
        diag_error(s->cx, (Loc){scope->def->span, NULL}, NULL, "%s() cannot be compiled on its own: it is %s",
                   scope->def->name, scope->def->is_async ? "an `async def`" : "a generator");
        return (TermList){0};
    }
    if (signature) return versions_from_option(s, function, signature);
    if (item(function, FUNCTION_SIGNATURES)->kind != TERM_NONE) return versions_from_decorator(s, function);
    return version_by_parameter(inference, function);
}
