/* Expressions. */
#include "frontend/specialiser.h"

enum { DEEPEST_EXPRESSION = 1500 };

Value *truth(Specialiser *s, Term *term) {
    switch (term->kind) {
    case TERM_NONE: return build_bool(&s->b, false);
    case TERM_NUMBER: return leaf(cast(s, term, (NumberType){AKC_BOOL, DIALECT_PYTHON}), 0);
    case TERM_TUPLE: return build_bool(&s->b, term->items.count > 0);
    default: break;
    }
    Term *answer = try_method(s, usable(s, term, NULL), "__bool__", (Args){0});
    if (!answer) answer = try_method(s, term, "__len__", (Args){0});
    return answer ? truth(s, answer) : build_bool(&s->b, true);
}

static Term *eval_action(Specialiser *s, void *expr) {
    return eval(s, expr);
}

static Term *condition_action(Specialiser *s, void *expr) {
    return make_bool(s, eval_condition(s, expr));
}

/* Only the truth of `a and b` matters here, so its two sides need no common type. */
Value *eval_condition(Specialiser *s, const Expr *expr) {
    if (expr->kind != EXPR_LOGICAL) return truth(s, eval(s, expr));
    Value *left = eval_condition(s, expr->binary.left);
    Term *decided = make_constant_bool(s, expr->binary.op == OPR_OR);
    if (expr->binary.op == OPR_OR) return leaf(branch(s, left, just, decided, condition_action, expr->binary.right), 0);
    return leaf(branch(s, left, condition_action, expr->binary.right, just, decided), 0);
}

static Term *eval_logical(Specialiser *s, const Expr *expr) {
    Term *left = eval(s, expr->binary.left);
    if (expr->binary.op == OPR_OR) return branch(s, truth(s, left), just, left, eval_action, expr->binary.right);
    return branch(s, truth(s, left), eval_action, expr->binary.right, just, left);
}

static Value *is_identical(Specialiser *s, const Term *a, const Term *b) {
    if (a->kind != b->kind) return build_bool(&s->b, false);
    if (a->kind == TERM_DTYPE) return build_bool(&s->b, a->dtype == b->dtype && a->dialect == b->dialect);
    if (a->kind == TERM_NUMBER && (a->dtype != b->dtype || !dtype_is_integral(a->dtype)))
        return build_bool(&s->b, same_term(a, b));
    if (a->kind != TERM_NUMBER && a->kind != TERM_LIST && a->kind != TERM_ARRAY)
        return build_bool(&s->b, same_term(a, b));
    Value *same = build_bool(&s->b, a->dtype == b->dtype && a->rank == b->rank);
    for (int i = 0; i < a->leaves.count && !is_int(same, 0); i++)
        same = build2(&s->b, OP_AND, same, build2(&s->b, OP_EQ, leaf(a, i), leaf(b, i)));
    return same;
}

/* Static values are compared here. The library's own tests are full of these, so they must be quick and give constants.
 */
static Term *compare_static(Specialiser *s, Operator op, const Term *left, const Term *right) {
    if (op != OPR_EQ && op != OPR_NE) return NULL;
    if (left->kind == TERM_DTYPE && right->kind == TERM_DTYPE)
        return make_constant_bool(s, (left->dtype == right->dtype) == (op == OPR_EQ));
    if (left->kind != TERM_STRING || right->kind != TERM_STRING || !is_constant(left) || !is_constant(right))
        return NULL;
    return make_constant_bool(s, (left->text == right->text) == (op == OPR_EQ));
}

static Term *contains(Specialiser *s, Term *container, Term *member) {
    if (container->kind == TERM_TUPLE) {
        Value *found = build_bool(&s->b, false);
        EACH (i, container->items)
            found = build2(&s->b, OP_OR, found, truth(s, operate(s, OPR_EQ, member, item(container, i))));
        return make_bool(s, found);
    }
    if (container->kind == TERM_STRING && member->kind == TERM_STRING && is_constant(container) && is_constant(member))
        return make_constant_bool(s, strstr(string_text(s, container), string_text(s, member)) != NULL);
    Term *found = try_method(s, container, "__contains__", ARGS(member));
    return found ? found : call_library(s, "builtins", "_contains", ARGS(container, member));
}

static Term *operate_by_class(Specialiser *s, Operator op, Term *left, Term *right) {
    Term *sides[2] = {left, right};
    for (int i = 0; i < 2; i++) {
        Term *owner = sides[i ^ (right->kind == TERM_ARRAY)];
        Term *method = class_member(s, class_of(s, owner), "__operate__");
        Term *answer = method ? call(s, method, ARGS(make_string(s, operator_symbol(op)), left, right)) : s->none;
        if (answer->kind != TERM_NONE) return answer;
    }
    if (op == OPR_EQ || op == OPR_NE) return operate(s, op == OPR_EQ ? OPR_IS : OPR_IS_NOT, left, right);
    fail(s, "TypeError", NULL, "unsupported operand types for %s: %s and %s", operator_symbol(op), describe(s, left),
         describe(s, right));
}

Term *operate(Specialiser *s, Operator op, Term *left, Term *right) {
    if (op == OPR_IS) return make_bool(s, is_identical(s, left, right));
    if (op == OPR_IN) return contains(s, right, left);
    if (op == OPR_IS_NOT || op == OPR_NOT_IN)
        return operate_unary(s, OPR_NOT, operate(s, op == OPR_IS_NOT ? OPR_IS : OPR_IN, left, right));
    if (left->kind == TERM_NUMBER && right->kind == TERM_NUMBER && op != OPR_MATMUL)
        return scalar_binary(s, op, left, right);
    if (left->kind == TERM_STRING && right->kind == TERM_STRING && op == OPR_ADD) return string_concat(s, left, right);
    if (left->kind == TERM_TUPLE && right->kind == TERM_TUPLE && op == OPR_ADD) {
        Term *both = term_copy(s, left);
        EACH (i, right->items) PUSH(s->arena, both->items, item(right, i));
        return both;
    }
    Term *answer = compare_static(s, op, left, right);
    return answer ? answer : operate_by_class(s, op, usable(s, left, NULL), usable(s, right, NULL));
}

Term *operate_unary(Specialiser *s, Operator op, Term *operand) {
    if (op == OPR_NOT) return make_bool(s, build_not(&s->b, truth(s, operand)));
    if (operand->kind == TERM_NUMBER) return scalar_unary(s, op, operand);
    Term *answer = try_method(s, operand,
                              op == OPR_NEG   ? "__neg__"
                              : op == OPR_POS ? "__pos__"
                                              : "__invert__",
                              (Args){0});
    if (!answer)
        fail(s, "TypeError", NULL, "bad operand type for unary %s: %s", operator_symbol(op), describe(s, operand));
    return answer;
}

typedef struct {
    const Expr *expr;
    int link;
    Term *left;
} Chain;

static Term *compare_chain(Specialiser *s, void *data) {
    const Chain *chain = data;
    const Expr *expr = chain->expr, *operand = expr->compare.operands.items[chain->link + 1];
    Operator op = expr->compare.ops.items[chain->link];
    Term *right = op == OPR_IN || op == OPR_NOT_IN ? eval_frozen(s, operand) : eval(s, operand);
    locate(s, expr->span);
    Term *holds = operate(s, op, chain->left, right);
    if (chain->link + 1 == expr->compare.ops.count) return holds;
    return branch(s, truth(s, holds), compare_chain, &(Chain){expr, chain->link + 1, right}, just, holds);
}

TermList unpack(Specialiser *s, Term *term, int count) {
    if (term->kind != TERM_TUPLE)
        term = call_library(s, "builtins", "_unpack", ARGS(term, count < 0 ? s->none : make_constant_int(s, count)));
    if (count >= 0 && term->items.count > count)
        fail(s, "ValueError", NULL, "too many values to unpack (expected %d, got %d)", count, term->items.count);
    if (term->items.count < count)
        fail(s, "ValueError", NULL, "not enough values to unpack (expected %d, got %d)", count, term->items.count);
    return term->items;
}

static TermList eval_items(Specialiser *s, ExprList exprs, Term *(*eval_item)(Specialiser *, const Expr *)) {
    TermList terms = {0};
    EACH (i, exprs) {
        if (exprs.items[i]->kind != EXPR_STARRED) {
            PUSH(s->arena, terms, eval_item(s, exprs.items[i]));
            continue;
        }
        TermList parts = unpack(s, eval_frozen(s, exprs.items[i]->operand), -1);
        EACH (k, parts) PUSH(s->arena, terms, parts.items[k]);
    }
    return terms;
}

Term *eval_frozen(Specialiser *s, const Expr *expr) {
    if (expr->kind != EXPR_LIST && expr->kind != EXPR_SET) return eval(s, expr);
    if (expr->kind == EXPR_SET) unsupported(s, "a set", "use a tuple, a list or a boolean array");
    Term *tuple = make_tuple(s, eval_items(s, expr->items, eval_frozen));
    tuple->flags = TUPLE_IS_LIST;
    return tuple;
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
    new_stmt(s, STMT_EXPR, expr->span, block)->value =
        new_expr(s, (Expr){EXPR_YIELD, expr->span, .operand = expr->comp.element});
    return def;
}

static Term *eval_generator(Specialiser *s, const Expr *expr) {
    Term *iterable = eval_frozen(s, expr->comp.generators.items[0].iterable);
    return call(s, make_function(s, generator_function(s, expr)), ARGS(iterable));
}

static Term *eval_formatted(Specialiser *s, const Expr *expr) {
    Term *value = eval_frozen(s, expr->formatted.value),
         *spec = expr->formatted.spec ? eval(s, expr->formatted.spec) : NULL;
    locate(s, expr->span);
    return format_term(s, value, spec, expr->formatted.conversion);
}

static Term *eval_fstring(Specialiser *s, const Expr *expr) {
    Term *text = make_string(s, "");
    EACH (i, expr->items) text = string_concat(s, text, eval(s, expr->items.items[i]));
    return text;
}

static Term *eval_call(Specialiser *s, const Expr *expr) {
    Term *callee = eval(s, expr->call.callee);
    /* A library function only reads its arguments, so it can take a list display as it stands. */
    bool only_reads = callee->kind == TERM_FUNCTION && callee->scope->home;
    Args args = {.positional = eval_items(s, expr->call.args, only_reads ? eval_frozen : eval)};
    EACH (i, expr->call.keywords) {
        const Keyword *keyword = &expr->call.keywords.items[i];
        locate(s, keyword->span);
        if (!keyword->name) unsupported(s, "`**` in a call", "pass each keyword argument by name");
        PUSH(s->arena, args.names, keyword->name);
        PUSH(s->arena, args.keyword, only_reads ? eval_frozen(s, keyword->value) : eval(s, keyword->value));
    }
    locate(s, expr->span);
    return call(s, callee, args);
}

static Term *eval_slice(Specialiser *s, const Expr *expr) {
    const Expr *bounds[] = {expr->slice.start, expr->slice.stop, expr->slice.step};
    Term *slice = term_new(s, TERM_RECORD, library_name(s, "builtins", "slice")->class);
    for (int i = 0; i < COUNT_OF(bounds); i++) PUSH(s->arena, slice->items, bounds[i] ? eval(s, bounds[i]) : s->none);
    return slice;
}

static Term *eval_integer(Specialiser *s, const Expr *expr) {
    if (expr->integer.too_large) {
        locate(s, expr->span);
        fail(s, "OverflowError", "integers have at most 64 bits; write it as a float", "this integer is too large");
    }
    Term *number = make_constant_int(s, (int64_t)expr->integer.value);
    if (expr->integer.value > INT64_MAX) number->dtype = AKC_UINT64;
    return number;
}

static Term *eval_real(Specialiser *s, const Expr *expr) {
    Value *real = const_real(s->b.module, TY_F64, expr->real);
    if (expr->kind == EXPR_FLOAT) return make_number(s, (NumberType){AKC_FLOAT64, DIALECT_PYTHON}, real);
    return term_with_leaves(s, (Term){.kind = TERM_NUMBER, .dtype = AKC_COMPLEX128},
                            VALUES(const_blank(s->b.module, TY_F64), real));
}

static Term *eval_operation(Specialiser *s, const Expr *expr) {
    switch (expr->kind) {
    case EXPR_UNARY: {
        if (expr->unary.op == OPR_NOT) return make_bool(s, build_not(&s->b, eval_condition(s, expr->unary.operand)));
        Term *operand = eval(s, expr->unary.operand);
        locate(s, expr->span);
        return operate_unary(s, expr->unary.op, operand);
    }
    case EXPR_BINARY: {
        Term *left = eval(s, expr->binary.left), *right = eval(s, expr->binary.right);
        locate(s, expr->span);
        return operate(s, expr->binary.op, left, right);
    }
    case EXPR_ATTRIBUTE: {
        Term *object = eval(s, expr->attribute.object);
        locate(s, expr->span);
        return get_attribute(s, object, expr->attribute.name);
    }
    default: {
        Term *object = eval_frozen(s, expr->subscript.object), *index = eval(s, expr->subscript.index);
        locate(s, expr->span);
        if (expr->subscript.object->kind == EXPR_LIST && index->kind != TERM_NUMBER)
            object = make_list(s, expr, object->items);
        return get_item(s, object, index);
    }
    }
}

_Noreturn static void refuse_expression(Specialiser *s, const Expr *expr) {
    locate(s, expr->span);
    switch (expr->kind) {
    case EXPR_BYTES: unsupported(s, "a bytes literal", "use a uint8 array");
    case EXPR_SET:
    case EXPR_SET_COMP: unsupported(s, "a set", "use a tuple, a list or a boolean array");
    case EXPR_DICT:
    case EXPR_DICT_COMP: unsupported(s, "a dict", "use an array indexed by the key, or a list of tuples");
    case EXPR_AWAIT: unsupported(s, "`await`", "call the function directly");
    case EXPR_YIELD: unsupported(s, "using the value of `yield`", "write `yield` as a statement");
    case EXPR_YIELD_FROM: unsupported(s, "`yield from`", "write `for item in iterable: yield item`");
    default: fail(s, "SyntaxError", NULL, "cannot use a starred expression here");
    }
}

static Term *eval_any(Specialiser *s, const Expr *expr) {
    switch (expr->kind) {
    case EXPR_NAME: locate(s, expr->span); return read_name(s, expr->name);
    case EXPR_NONE: return s->none;
    case EXPR_ELLIPSIS: return term_new(s, TERM_ELLIPSIS, NULL);
    case EXPR_BOOL: return make_constant_bool(s, expr->truth);
    case EXPR_INT: return eval_integer(s, expr);
    case EXPR_FLOAT:
    case EXPR_IMAGINARY: return eval_real(s, expr);
    case EXPR_STRING:
        if (strlen(expr->string.bytes) != expr->string.length)
            unsupported(s, "a NUL character in a string", "use chr(0)");
        return make_string(s, expr->string.bytes);
    case EXPR_FSTRING: return eval_fstring(s, expr);
    case EXPR_FORMATTED: return eval_formatted(s, expr);
    case EXPR_TUPLE: return make_tuple(s, eval_items(s, expr->items, eval));
    case EXPR_LIST: return make_list(s, expr, eval_items(s, expr->items, eval));
    case EXPR_GENERATOR: return eval_generator(s, expr);
    case EXPR_LIST_COMP: {
        Term *generator = eval_generator(s, expr);
        locate(s, expr->span);
        return call_library(s, "builtins", "list", ARGS(generator));
    }
    case EXPR_UNARY:
    case EXPR_BINARY:
    case EXPR_ATTRIBUTE:
    case EXPR_SUBSCRIPT: return eval_operation(s, expr);
    case EXPR_LOGICAL: return eval_logical(s, expr);
    case EXPR_COMPARE: return compare_chain(s, &(Chain){expr, 0, eval(s, expr->compare.operands.items[0])});
    case EXPR_CONDITIONAL:
        return branch(s, eval_condition(s, expr->conditional.test), eval_action, expr->conditional.then, eval_action,
                      expr->conditional.otherwise);
    case EXPR_NAMED: {
        Term *value = eval(s, expr->named.value);
        assign(s, expr->named.target, value);
        return value;
    }
    case EXPR_LAMBDA: return make_function(s, expr->lambda);
    case EXPR_CALL: return eval_call(s, expr);
    case EXPR_SLICE: return eval_slice(s, expr);
    default: refuse_expression(s, expr);
    }
}

Term *eval_loosely(Specialiser *s, const Expr *expr) {
    if (--s->fuel < 0)
        fail(s, NULL, "make it smaller, or turn repeated calls into loops",
             "this program takes too much work to compile");
    if (s->at.depth > DEEPEST_EXPRESSION)
        fail(s, "RecursionError",
             "split it into several statements, or keep a recursive function's argument types fixed",
             "expressions and calls are nested too deeply to compile");
    uint64_t path = s->at.path;
    s->at.depth++;
    s->at.path = hash_mix(path, (uintptr_t)expr);
    Term *term = eval_any(s, expr);
    s->at.depth--;
    s->at.path = path;
    return term;
}

Term *eval(Specialiser *s, const Expr *expr) {
    Term *term = eval_loosely(s, expr);
    if (term->kind == TERM_PROBLEM) locate(s, expr->span);
    return usable(s, term, NULL);
}
