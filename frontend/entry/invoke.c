/* --entry: makes the program's entry call one function with the arguments of the command line. */
#include "frontend/entry/entry.h"
#include "frontend/parse.h"

/* ---- Expressions from the command line */

typedef struct {
    Context *cx;
    const char *text;
    StmtList body;
} Parsing;

/* As a library source it is never quoted in a message, which names the option instead. */
static void parse_text(void *data) {
    Parsing *job = data;
    const char *text = job->text + strspn(job->text, " \t");
    Source *source = source_decode(job->cx, "<command line>", text, strlen(text));
    source->is_library = true;
    job->body = parse_module(job->cx, source);
}

/* Returns NULL if the text is not one expression. */
static Expr *parse_expression(Specialiser *s, const char *text) {
    Parsing job = {s->cx, text, {0}};
    if (!text || !context_try(s->cx, parse_text, &job) || job.body.count != 1) return NULL;
    return job.body.items[0]->kind == STMT_EXPR ? job.body.items[0]->value : NULL;
}

static void add_names_in(Survey *survey, NameList *names, const char *text) {
    const Expr *expr = parse_expression(survey->s, text);
    if (!expr) return;
    Effects effects = effects_of_expression(survey, expr);
    EACH (i, effects.reads) add_name(survey->s, names, effects.reads.items[i]);
    EACH (i, effects.deferred) add_name(survey->s, names, effects.deferred.items[i]);
}

static void add_names_in_form(Survey *survey, NameList *names, const Form *form) {
    if (form->kind == AKC_EXPRESSION) add_names_in(survey, names, form->text);
    for (int i = 0; i < form->count; i++) add_names_in_form(survey, names, &form->items[i]);
}

void add_argument_names(Survey *survey, NameList *names) {
    const FrontendOptions *options = survey->s->options;
    for (int i = 0; i < options->argument_count; i++) add_names_in(survey, names, options->arguments[i].expression);
    if (options->boundary) add_names_in_form(survey, names, &options->boundary->given);
    add_names_in(survey, names, options->grid);
    add_names_in(survey, names, options->block);
}

/* The expressions see the file's names, and these where the file does not bind them. */
static const struct {
    const char *name, *import;
} conveniences[] = {
    {"np", "import numpy as np\n"},
    {"math", "import math\n"},
    {"inf", "from math import inf\n"},
    {"nan", "from math import nan\n"},
};

static Term *evaluate_text(Specialiser *s, void *text) {
    const Expr *expr = parse_expression(s, text);
    if (!expr) fail(s, NULL, NULL, "it is not a Python expression");
    Namespace *module = main_module(s);
    Text imports = {.arena = s->arena};
    for (int i = 0; i < COUNT_OF(conveniences); i++)
        if (strstr(text, conveniences[i].name) &&
            scope_slot(module->frame->scope, intern(s->cx, conveniences[i].name)) < 0)
            text_puts(&imports, conveniences[i].import);
    Parsing prelude = {s->cx, text_string(&imports), {0}};
    parse_text(&prelude);
    Frame *frame = s->at.frame = frame_push(s, scope_of_module(s, prelude.body), NULL);
    frame->parent = module->frame;
    frame->namespace = module;
    exec_block(s, prelude.body);
    return eval(s, expr);
}

Term *option_value(Specialiser *s, const char *text, const char *what, const char *hint) {
    Term *value;
    if (try_action(s, evaluate_text, (void *)text, &value)) return value;
    const Diag *diag = &s->cx->diag;
    if (s->must_restart || diag->loc.span.source) diag_raise(s->cx);
    fail_usage(s, diag->hint ? diag->hint : hint, "cannot use '%s' for %s: %s", text, what, diag->message);
}

/* ---- Arguments */

static Term *array_argument(Specialiser *s, const EntryArgument *argument, Name name) {
    Term *pattern = generalise(s, sample_array(s, argument->dtype, argument->rank, LAYOUT_C), false);
    pattern->leaves.items[1] = build_i64(&s->b, 0); /* the offset is not passed */
    Term *array = rebuild_from_params(s, pattern, s->at.unit->func->body);
    leaf(array, 0)->name = name;
    /* A scalar is saved as an array with no axes. */
    return array->rank ? array : load_element(s, array, leaf(array, 1));
}

/* A wrapper may supply some of the arguments itself, as a gufunc does its outputs. */
static void check_argument_count(Specialiser *s, const FunctionDef *def, bool is_wrapped) {
    int given = s->options->argument_count, required = 0;
    for (int i = 0; i < def->params.count && !is_wrapped; i++) {
        const Param *parameter = &def->params.items[i];
        if (parameter->kind <= PARAM_PLAIN && !parameter->default_value) required++;
    }
    const char *hint = "give one --arg for each parameter, in order";
    if (given < required)
        fail_usage(s, hint, "%s has no --arg for '%s'", def_outline(s, def), def->params.items[given].name);
    if (given && parameter_for(def, given - 1, NULL) < 0)
        fail_usage(s, hint, "%s cannot take %d argument%s", def_outline(s, def), given, given == 1 ? "" : "s");
}

static TermList build_arguments(Specialiser *s, const FunctionDef *def) {
    TermList arguments = {0};
    for (int i = 0; i < s->options->argument_count; i++) {
        const EntryArgument *argument = &s->options->arguments[i];
        Name name = def->params.items[parameter_for(def, i, NULL)].name;
        const char *what = arena_printf(s->arena, "'%s' of %s", name, def_outline(s, def));
        const char *hint = "an --arg is a file whose name ends in .npy, or a Python expression";
        PUSH(s->arena, arguments,
             argument->expression ? option_value(s, argument->expression, what, hint)
                                  : array_argument(s, argument, name));
    }
    return arguments;
}

static Term *launch_size(Specialiser *s, const char *text, const char *option) {
    const char *hint = "give one to three whole numbers, as in 256 or 16,16";
    Term *size = option_value(s, text, option, hint);
    TermList parts = size->kind == TERM_TUPLE ? size->items : (TermList){&size, 1, 0};
    bool is_valid = parts.count >= 1 && parts.count <= 3;
    EACH (i, parts)
        is_valid &=
            is_integer(parts.items[i]) && !(is_constant(parts.items[i]) && leaf(parts.items[i], 0)->integer < 1);
    if (!is_valid) fail_usage(s, hint, "cannot use '%s' for %s", text, option);
    return size;
}

static Term *configured(Specialiser *s, Term *function) {
    const FrontendOptions *options = s->options;
    bool is_kernel = function->flags & OPTION_KERNEL;
    if (is_kernel && (function->flags & OPTION_WARP)) {
        if (!options->grid)
            fail_usage(s, "add, for example, --grid=1000", "'%s' is a kernel, which needs --grid", options->entry);
        Term *block = options->block ? launch_size(s, options->block, "--block") : s->none;
        return call_library(s, "warp._entry", "launcher",
                            ARGS(function, launch_size(s, options->grid, "--grid"), block));
    }
    if (options->grid && !options->block) fail_usage(s, NULL, "--grid needs --block");
    if (is_kernel && !options->grid)
        fail_usage(s, "add, for example, --grid=4 --block=256", "'%s' is a kernel, which needs --grid and --block",
                   options->entry);
    if (!is_kernel && options->grid)
        fail_usage(s, NULL, "'%s' is not a kernel, so it takes no --grid or --block", options->entry);
    if (!is_kernel) return function;
    Term *grid = launch_size(s, options->grid, "--grid"), *block = launch_size(s, options->block, "--block");
    return get_item(s, function, make_tuple(s, TERMS(grid, block)));
}

/* ---- Results */

static Term *as_array(Specialiser *s, void *value) {
    return ((Term *)value)->kind == TERM_ARRAY ? value : call_library(s, "numpy", "asarray", ARGS(value));
}

static void return_arrays(Specialiser *s, TermList results, Program *program) {
    ValueList words = {0};
    EACH (i, results) {
        Term *array;
        if (!try_action(s, as_array, results.items[i], &array) || array->kind != TERM_ARRAY)
            fail_usage(s, "leave --out out to print it", "--out cannot save %s", describe(s, results.items[i]));
        PUSH(s->arena, program->results, (EntryResult){array->dtype, array->rank});
        EACH (k, array->leaves) PUSH(s->arena, words, leaf(array, k));
    }
    EACH (i, words) PUSH(s->arena, program->entry->result_types, words.items[i]->type);
    build_op(&s->b, OP_YIELD, words);
}

static void deliver_value(Specialiser *s, const FunctionDef *def, Term *value, Program *program) {
    int wanted = s->options->kept_results;
    if (!wanted) {
        call_library(s, "builtins", "print", ARGS(value));
        return;
    }
    TermList results = value->kind == TERM_TUPLE && !value->flags ? value->items : (TermList){&value, 1, 0};
    if (results.count != wanted)
        fail_usage(s, "give one --out for each result, in order", "%s gives %d result%s, but there %s %d --out",
                   def_outline(s, def), results.count, results.count == 1 ? "" : "s", wanted == 1 ? "is" : "are",
                   wanted);
    return_arrays(s, results, program);
}

/* What a function that returns nothing has done is in its arrays. */
static void deliver_arguments(Specialiser *s, const FunctionDef *def, TermList arguments, Program *program) {
    TermList arrays = {0};
    Text names = {.arena = s->arena};
    EACH (i, arguments) {
        if (arguments.items[i]->kind != TERM_ARRAY) continue;
        text_printf(&names, "%s%s", arrays.count ? ", " : "", def->params.items[parameter_for(def, i, NULL)].name);
        PUSH(s->arena, arrays, arguments.items[i]);
    }
    int wanted = s->options->kept_results;
    if (!wanted)
        EACH (i, arrays) call_library(s, "builtins", "print", ARGS(arrays.items[i]));
    else if (!arrays.count)
        fail_usage(s, NULL, "%s returns nothing and takes no array, so --out has nothing to save", def_outline(s, def));
    else if (arrays.count != wanted)
        fail_usage(s, "give one --out for each, in order; --out=/dev/null drops one",
                   "the results of %s are its arrays (%s), but there %s %d --out", def_outline(s, def),
                   text_string(&names), wanted == 1 ? "is" : "are", wanted);
    else
        return_arrays(s, arrays, program);
}

void build_invocation(Specialiser *s, Program *program) {
    Chosen chosen = chosen_function(s, intern(s->cx, s->options->entry));
    const FunctionDef *def = chosen.function->scope->def;
    s->b.loc = NULL;
    check_argument_count(s, def, chosen.wrapper);
    TermList arguments = build_arguments(s, def);
    Term *callee = configured(s, chosen.wrapper ? chosen.wrapper : chosen.function);
    if (chosen.wrapper) locate(s, def->span);
    Term *value = call(s, callee, (Args){.positional = arguments});
    value = s->options->kept_results ? usable(s, value, NULL) : usable_or_none(s, value, NULL);
    if (chosen.function->flags & OPTION_WARP)
        arguments = call_library(s, "warp._entry", "as_results", ARGS(make_tuple(s, arguments)))->items;
    if (value->kind == TERM_NONE || (chosen.wrapper && value->kind == TERM_TUPLE && !value->items.count))
        deliver_arguments(s, def, arguments, program);
    else
        deliver_value(s, def, value, program);
}
