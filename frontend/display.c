/* Displays of tuples, lists and dicts, comprehensions, argument lists, and unpacking.
 *
 * Where `*items` has a length that is known only at run time, it stays one term: a record of the library's _Spread. */
#include "frontend/classes.h"

typedef Term *(*Evaluator)(Specialiser *s, const Expr *expr);

TermList unpack(Specialiser *s, Term *term, int count) {
    term = require_present(s, term, NULL);
    if (term->kind != TERM_TUPLE)
        term = call_library(s, "_sequences", "unpack", ARGS(term, make_constant_int(s, count)));
    if (term->items.count > count)
        fail(s, "ValueError", NULL, "too many values to unpack (expected %d, got %d)", count, term->items.count);
    if (term->items.count < count)
        fail(s, "ValueError", NULL, "not enough values to unpack (expected %d, got %d)", count, term->items.count);
    return term->items;
}

static TermList eval_items(Specialiser *s, ExprList exprs, Evaluator eval_item) {
    TermList terms = {0};
    EACH (i, exprs) {
        if (exprs.items[i]->kind != EXPR_STARRED) {
            PUSH(s->arena, terms, eval_item(s, exprs.items[i]));
            continue;
        }
        Term *parts = eval_frozen(s, exprs.items[i]->operand);
        uint64_t path = s->at.path;
        s->at.path = hash_mix(path, (uintptr_t)exprs.items[i]);
        if (parts->kind != TERM_TUPLE) parts = call_library(s, "_sequences", "spread", ARGS(parts));
        s->at.path = path;
        TermList added = parts->kind == TERM_TUPLE ? parts->items : (TermList){&parts, 1, 0};
        EACH (k, added) PUSH(s->arena, terms, added.items[k]);
    }
    return terms;
}

int find_spread(TermList terms) {
    EACH (i, terms)
        if (terms.items[i]->kind == TERM_RECORD && streq(terms.items[i]->class->name, "_Spread")) return i;
    return -1;
}

static Term *concatenate(Specialiser *s, TermList parts) {
    return call_library(s, "_sequences", "concatenate", ARGS(make_tuple(s, parts)));
}

Term *eval_members(Specialiser *s, const Expr *expr) {
    if (expr->kind == EXPR_DICT && !expr->dict.keys.count) return make_dict(s, (TermList){0}, (TermList){0});
    if (expr->kind != EXPR_LIST && expr->kind != EXPR_SET) return eval_or_none(s, expr);
    /* Rows of different lengths would have no common type as tuples. */
    bool is_ragged = false;
    EACH (i, expr->items) {
        const Expr *row = expr->items.items[i], *first = expr->items.items[0];
        is_ragged |= row->kind == EXPR_LIST && first->kind == EXPR_LIST && row->items.count != first->items.count;
    }
    TermList items = eval_items(s, expr->items, is_ragged ? eval : eval_frozen);
    if (find_spread(items) >= 0) return concatenate(s, items);
    Term *tuple = make_tuple(s, items);
    tuple->flags = TUPLE_IS_LIST;
    return tuple;
}

Term *eval_frozen(Specialiser *s, const Expr *expr) {
    return expr->kind == EXPR_LIST ? eval_members(s, expr) : eval(s, expr);
}

Term *thaw(Specialiser *s, const void *site, Term *term) {
    if (term->kind != TERM_TUPLE || term->flags != TUPLE_IS_LIST || term->origin) return term;
    TermList items = {0};
    EACH (i, term->items) PUSH(s->arena, items, thaw(s, (const char *)site + 1, item(term, i)));
    return make_list(s, site, items);
}

Term *make_dict(Specialiser *s, TermList keys, TermList values) {
    Term *dict = term_new(s, TERM_RECORD, library_name(s, "_dicts", "dict")->class);
    dict->items = make_tuple(s, TERMS(make_tuple(s, keys), make_tuple(s, values)))->items;
    dict->origin = origin_new(s, NULL);
    return dict;
}

/* Whether the keys are all strings or all integers, written out and different. */
static bool has_plain_keys(Specialiser *s, const Expr *expr) {
    Map seen = {.arena = s->arena};
    EACH (i, expr->dict.keys) {
        const Expr *key = expr->dict.keys.items[i];
        if (!key || key->kind != expr->dict.keys.items[0]->kind) return false;
        if (key->kind == EXPR_STRING) map_slot(&seen, key->string.bytes, key->string.length);
        if (key->kind == EXPR_INT) map_slot(&seen, &key->integer.value, sizeof key->integer.value);
    }
    return seen.count && (int)seen.count == expr->dict.keys.count;
}

/* The library merges parts by comparing each key with all the others, so plain keys go to it as one part. */
static Term *eval_dict(Specialiser *s, const Expr *expr) {
    TermList parts = {0};
    if (has_plain_keys(s, expr)) {
        TermList keys = eval_items(s, expr->dict.keys, eval), values = eval_items(s, expr->dict.values, eval_or_none);
        locate(s, expr->span);
        return call_library(s, "_dicts", "merge", ARGS(make_dict(s, keys, values)));
    }
    EACH (i, expr->dict.keys) {
        Term *key = expr->dict.keys.items[i] ? eval(s, expr->dict.keys.items[i]) : NULL;
        Term *value = eval_or_none(s, expr->dict.values.items[i]);
        PUSH(s->arena, parts, key ? make_dict(s, TERMS(key), TERMS(value)) : value);
    }
    locate(s, expr->span);
    return call_library(s, "_dicts", "merge", (Args){.positional = parts});
}

static ExprKind literal_kind(const Expr *expr) {
    return expr->kind == EXPR_UNARY && expr->unary.op == OPR_NEG ? expr->unary.operand->kind : expr->kind;
}

/* Whether it has many lists of one length, which hold only integers or only floats. A loop can make those. */
static bool is_long_table(const Expr *expr) {
    enum { FEWEST_ROWS = 80 }; /* beyond what can be unrolled, where each row could have a type of its own */
    if (expr->kind != EXPR_LIST || expr->items.count < FEWEST_ROWS) return false;
    const Expr *first = expr->items.items[0];
    EACH (i, expr->items) {
        const Expr *row = expr->items.items[i];
        if (row->kind != EXPR_LIST || !row->items.count || row->items.count != first->items.count) return false;
        EACH (k, row->items)
            if (literal_kind(row->items.items[k]) != literal_kind(first->items.items[0])) return false;
    }
    return literal_kind(first->items.items[0]) == EXPR_INT || literal_kind(first->items.items[0]) == EXPR_FLOAT;
}

Term *eval_display(Specialiser *s, const Expr *expr) {
    if (expr->kind == EXPR_DICT) return eval_dict(s, expr);
    if (is_long_table(expr)) return call_library(s, "_sequences", "rows_as_lists", ARGS(eval_members(s, expr)));
    TermList items = eval_items(s, expr->items, eval_or_none);
    if (expr->kind == EXPR_SET)
        return call_library(s, "_sets", "set",
                            ARGS(find_spread(items) < 0 ? make_tuple(s, items) : concatenate(s, items)));
    if (find_spread(items) < 0) return expr->kind == EXPR_LIST ? make_list(s, expr, items) : make_tuple(s, items);
    Term *list = concatenate(s, items);
    return expr->kind == EXPR_LIST ? list : call_library(s, "builtins", "tuple", ARGS(list));
}

static Stmt *new_stmt(Specialiser *s, StmtKind kind, Span span, StmtList *block) {
    Stmt *stmt = NEW(s->arena, Stmt);
    *stmt = (Stmt){.kind = kind, .span = span};
    PUSH(s->arena, *block, stmt);
    return stmt;
}

static Expr *new_expr(Specialiser *s, Expr expr) {
    return arena_copy(s->arena, &expr, sizeof expr);
}

/* As in CPython, a comprehension is a generator function of its first iterable. */
static const FunctionDef *generator_function(Specialiser *s, const Expr *expr) {
    FunctionDef **known = (FunctionDef **)map_slot(&s->generators, (const void *)&expr, sizeof(Expr *));
    if (*known) return *known;
    FunctionDef *def = *known = NEW(s->arena, FunctionDef);
    *def = (FunctionDef){.name = intern(s->cx, "<genexpr>"), .span = expr->span};
    PUSH(s->arena, def->params, (Param){.kind = PARAM_PLAIN, .name = intern(s->cx, "<iterable>")});
    StmtList *block = &def->body;
    EACH (i, expr->comp.generators) {
        const Generator *clause = &expr->comp.generators.items[i];
        Stmt *loop = new_stmt(s, STMT_FOR, expr->span, block);
        loop->loop.target = clause->target;
        loop->loop.iterable =
            i ? clause->iterable
              : new_expr(s, (Expr){EXPR_NAME, clause->iterable->span, .name = def->params.items[0].name});
        block = &loop->loop.body;
        EACH (k, clause->conditions) {
            Stmt *filter = new_stmt(s, STMT_IF, expr->span, block);
            filter->branch.test = clause->conditions.items[k];
            block = &filter->branch.body;
        }
    }
    Expr *element = expr->comp.element;
    if (expr->kind == EXPR_DICT_COMP) {
        element = new_expr(s, (Expr){EXPR_TUPLE, expr->span, .items = {0}});
        PUSH(s->arena, element->items, expr->comp.key);
        PUSH(s->arena, element->items, expr->comp.element);
    }
    new_stmt(s, STMT_EXPR, expr->span, block)->value = new_expr(s, (Expr){EXPR_YIELD, expr->span, .operand = element});
    return def;
}

Term *eval_comprehension(Specialiser *s, const Expr *expr) {
    Term *iterable = eval_frozen(s, expr->comp.generators.items[0].iterable);
    Term *generator = call(s, make_function(s, generator_function(s, expr)), ARGS(iterable));
    locate(s, expr->span);
    if (expr->kind == EXPR_DICT_COMP) return call_library(s, "_dicts", "merge", ARGS(generator));
    if (expr->kind == EXPR_SET_COMP) return call_library(s, "_sets", "set", ARGS(generator));
    return expr->kind == EXPR_GENERATOR ? generator : collect_list(s, expr, generator);
}

static void add_keyword(Specialiser *s, Args *args, Name name, Term *value) {
    PUSH(s->arena, args->names, name);
    PUSH(s->arena, args->keyword, value);
}

static void add_keywords(Specialiser *s, Args *args, Term *dict) {
    if (!is_dict(dict)) fail(s, "TypeError", NULL, "the argument after ** must be a dict, not %s", describe(s, dict));
    EACH (i, item(dict, 0)->items)
        add_keyword(s, args, intern(s->cx, string_text(s, item(item(dict, 0), i))), item(item(dict, 1), i));
}

Args arguments_from(Specialiser *s, const Term *positional, Term *keywords) {
    Args args = {.positional = positional->items};
    if (keywords) add_keywords(s, &args, keywords);
    return args;
}

/* Unpacks a _Spread to as many arguments as the callee still needs. */
static TermList fit_spread(Specialiser *s, const Term *callee, Args args, int position) {
    bool is_fixed = callee->kind == TERM_FUNCTION;
    int count = 1 - args.positional.count - args.keyword.count;
    for (int i = 0; is_fixed && i < callee->scope->def->params.count; i++, count++) {
        const Param *parameter = &callee->scope->def->params.items[i];
        is_fixed = parameter->kind <= PARAM_PLAIN && !parameter->default_value;
    }
    Term *items = item(args.positional.items[position], 0);
    if (!is_fixed || count < 0 ||
        find_spread((TermList){args.positional.items + position + 1, args.positional.count - position - 1, 0}) >= 0)
        fail(s, "TypeError", "pass a tuple, or the items one by one",
             "the number of arguments that `*` gives here is not known at compile time");
    TermList all = {0}, parts = unpack(s, items, count);
    EACH (i, args.positional) {
        if (i != position) PUSH(s->arena, all, args.positional.items[i]);
        for (int k = 0; i == position && k < count; k++) PUSH(s->arena, all, parts.items[k]);
    }
    return all;
}

/* A library function only reads its arguments, so it can take a list display as it stands. */
static bool only_reads_arguments(Specialiser *s, const Term *callee) {
    const Term *object = callee->kind == TERM_METHOD ? item(callee, 1) : callee;
    if (object->kind == TERM_RECORD) return class_member(s, object->class, "_only_reads") != NULL;
    if (callee->kind == TERM_METHOD) return object->kind == TERM_ARRAY || is_jax(object);
    if (callee->kind == TERM_CLASS) return !callee->class->own && !class_member(s, callee->class, "_keeps_arguments");
    return (callee->kind == TERM_FUNCTION && callee->scope->home);
}

static bool has_star(ExprList exprs) {
    EACH (i, exprs)
        if (exprs.items[i]->kind == EXPR_STARRED) return true;
    return false;
}

static bool takes_spread(const Term *callee) {
    return (callee->kind == TERM_METHOD ? item(callee, 0) : callee)->flags & OPTION_TAKES_SPREAD;
}

/* Whether it is a tuple of list displays alone, as in `axes=([1], [0])`. Those are frozen too. */
static bool is_tuple_of_lists(const Expr *expr) {
    if (expr->kind != EXPR_TUPLE) return false;
    EACH (i, expr->items)
        if (expr->items.items[i]->kind != EXPR_LIST || !expr->items.items[i]->items.count) return false;
    return true;
}

static Term *eval_read_only(Specialiser *s, const Expr *expr) {
    if (is_tuple_of_lists(expr)) return make_tuple(s, eval_items(s, expr->items, eval_frozen));
    return expr->kind == EXPR_LIST ? eval_members(s, expr) : eval_or_none(s, expr);
}

Args eval_arguments(Specialiser *s, const Expr *call, const Term *callee) {
    bool only_reads = only_reads_arguments(s, callee);
    Args args = {.positional = eval_items(s, call->call.args, only_reads ? eval_read_only : eval_or_none)};
    EACH (i, call->call.keywords) {
        const Keyword *keyword = &call->call.keywords.items[i];
        if (keyword->name && only_reads && is_tuple_of_lists(keyword->value))
            add_keyword(s, &args, keyword->name, eval_read_only(s, keyword->value));
        else if (keyword->name)
            add_keyword(s, &args, keyword->name, (only_reads ? eval_members : eval_or_none)(s, keyword->value));
        else
            add_keywords(s, &args, eval_members(s, keyword->value));
    }
    locate(s, call->span);
    int spread = has_star(call->call.args) && !takes_spread(callee) ? find_spread(args.positional) : -1;
    if (spread >= 0) args.positional = fit_spread(s, callee, args, spread);
    return args;
}
