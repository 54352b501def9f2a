/* The checks that depend on where a node stands: `break` outside a loop, `yield` outside a function, and so on.
 * This is the first walk over the whole tree, so it also bounds the depth for those that follow.
 *
 * Will not do: the checks that need a symbol table, such as a `nonlocal` name that nothing binds. */
#include "frontend/syntax/build.h"
#include "frontend/syntax/refuse.h"

typedef enum { SCOPE_MODULE, SCOPE_CLASS, SCOPE_FUNCTION, SCOPE_ASYNC_FUNCTION } ScopeKind;

typedef struct {
    ScopeKind scope;
    bool in_loop;
    bool in_star_handler;      /* `return` would leave an `except*` block */
    bool loop_outside_handler; /* so would `break` and `continue` */
    bool in_comprehension;
    bool in_generator; /* a generator expression, which may await wherever it stands */
    bool in_iterable;  /* of a comprehension */
} Place;

typedef struct {
    AstVisitor visitor;
    Context *cx;
    Place place; /* of the expressions being visited */
    int depth;
} Checker;

static void check_block(Checker *c, StmtList block, Place place);

void refuse_depth(Context *cx, Span span) {
    REFUSE_WITH_HINT(cx, span, "split the expression or the chain of 'elif's into several statements",
                     "too deeply nested (the limit is %d levels)", DEEPEST_TREE);
}

static void descend(Checker *c, Span span) {
    if (++c->depth > DEEPEST_TREE) refuse_depth(c->cx, span);
}

static bool in_function(Place place) {
    return place.scope == SCOPE_FUNCTION || place.scope == SCOPE_ASYNC_FUNCTION;
}

static void require_async(Checker *c, Span span, const char *what) {
    if (c->place.scope != SCOPE_ASYNC_FUNCTION && !c->place.in_generator)
        REFUSE(c->cx, span, "%s outside async function", what);
}

static void check_yield(Checker *c, const Expr *expr) {
    if (c->place.in_comprehension) REFUSE(c->cx, expr->span, "'yield' inside comprehension or generator expression");
    if (!in_function(c->place)) REFUSE(c->cx, expr->span, "'yield' outside function");
    if (expr->kind == EXPR_YIELD_FROM && c->place.scope == SCOPE_ASYNC_FUNCTION)
        REFUSE(c->cx, expr->span, "'yield from' inside async function");
}

static void check_at(Checker *c, const Expr *expr, Place place) {
    c->place = place;
    if (expr) c->visitor.expr(&c->visitor, expr);
}

/* The first iterable is evaluated outside the comprehension's own scope. */
static void check_comprehension(Checker *c, const Expr *expr) {
    Place outside = c->place, inside = outside;
    inside.in_comprehension = true;
    inside.in_generator |= expr->kind == EXPR_GENERATOR;
    check_at(c, expr->comp.key, inside);
    check_at(c, expr->comp.element, inside);
    EACH (i, expr->comp.generators) {
        const Generator *generator = &expr->comp.generators.items[i];
        Place iterable = i ? inside : outside;
        iterable.in_iterable = true;
        check_at(c, generator->iterable, iterable);
        check_at(c, generator->target, inside);
        if (generator->is_async) require_async(c, expr->span, "asynchronous comprehension");
        EACH (j, generator->conditions) check_at(c, generator->conditions.items[j], inside);
    }
    c->place = outside;
}

static void check_expr(AstVisitor *visitor, const Expr *expr) {
    Checker *c = (Checker *)visitor;
    descend(c, expr->span);
    if (expr->kind == EXPR_YIELD || expr->kind == EXPR_YIELD_FROM) check_yield(c, expr);
    if (expr->kind == EXPR_AWAIT) require_async(c, expr->span, "'await'");
    if (expr->kind == EXPR_NAMED && c->place.in_iterable)
        REFUSE(c->cx, expr->span, "assignment expression cannot be used in a comprehension iterable expression");
    if (expr->kind >= EXPR_LIST_COMP && expr->kind <= EXPR_GENERATOR)
        check_comprehension(c, expr);
    else
        visit_expr_children(visitor, expr);
    if (expr->kind == EXPR_LAMBDA) check_block(c, expr->lambda->body, (Place){.scope = SCOPE_FUNCTION});
    c->depth--;
}

static void check_jump(Checker *c, const Stmt *stmt) {
    bool is_return = stmt->kind == STMT_RETURN;
    const char *word = is_return ? "return" : stmt->kind == STMT_BREAK ? "break" : "continue";
    if (is_return && !in_function(c->place)) REFUSE(c->cx, stmt->span, "'return' outside function");
    if (!is_return && !c->place.in_loop) REFUSE(c->cx, stmt->span, "'%s' outside loop", word);
    if (is_return ? c->place.in_star_handler : c->place.loop_outside_handler)
        REFUSE(c->cx, stmt->span, "'%s' cannot appear in an except* block", word);
}

static void check_placement(Checker *c, const Stmt *stmt) {
    bool at_module_level = c->place.scope == SCOPE_MODULE;
    if (stmt->kind == STMT_RETURN || stmt->kind == STMT_BREAK || stmt->kind == STMT_CONTINUE) check_jump(c, stmt);
    if (stmt->kind == STMT_FOR && stmt->loop.is_async) require_async(c, stmt->span, "'async for'");
    if (stmt->kind == STMT_WITH && stmt->with.is_async) require_async(c, stmt->span, "'async with'");
    if (stmt->kind == STMT_NONLOCAL && at_module_level)
        REFUSE(c->cx, stmt->span, "nonlocal declaration not allowed at module level");
    if (stmt->kind == STMT_IMPORT_FROM && !at_module_level && streq(stmt->import.names.items[0].name, "*"))
        REFUSE(c->cx, stmt->span, "import * only allowed at module level");
}

static void check_loop(Checker *c, StmtList body, StmtList orelse) {
    Place inside = c->place;
    inside.in_loop = true;
    inside.loop_outside_handler = false;
    check_block(c, body, inside);
    check_block(c, orelse, c->place);
}

static void check_try(Checker *c, const Stmt *stmt) {
    Place handler = c->place;
    if (stmt->attempt.is_star) handler.in_star_handler = handler.loop_outside_handler = true;
    check_block(c, stmt->attempt.body, c->place);
    EACH (i, stmt->attempt.handlers) check_block(c, stmt->attempt.handlers.items[i].body, handler);
    check_block(c, stmt->attempt.orelse, c->place);
    check_block(c, stmt->attempt.finally, c->place);
}

static void check_inner_blocks(Checker *c, const Stmt *stmt) {
    switch (stmt->kind) {
    case STMT_IF:
        check_block(c, stmt->branch.body, c->place);
        check_block(c, stmt->branch.orelse, c->place);
        break;
    case STMT_WHILE: check_loop(c, stmt->branch.body, stmt->branch.orelse); break;
    case STMT_FOR: check_loop(c, stmt->loop.body, stmt->loop.orelse); break;
    case STMT_DEF:
        check_block(c, stmt->def->body, (Place){.scope = stmt->def->is_async ? SCOPE_ASYNC_FUNCTION : SCOPE_FUNCTION});
        break;
    case STMT_CLASS: check_block(c, stmt->class_def.body, (Place){.scope = SCOPE_CLASS}); break;
    case STMT_TRY: check_try(c, stmt); break;
    case STMT_WITH: check_block(c, stmt->with.body, c->place); break;
    case STMT_MATCH:
        EACH (i, stmt->match.cases) check_block(c, stmt->match.cases.items[i].body, c->place);
        break;
    default: break;
    }
}

static void check_block(Checker *c, StmtList block, Place place) {
    Place outside = c->place;
    c->place = place;
    EACH (i, block) {
        const Stmt *stmt = block.items[i];
        descend(c, stmt->span);
        check_placement(c, stmt);
        visit_stmt_children(&c->visitor, stmt);
        check_inner_blocks(c, stmt);
        c->depth--;
    }
    c->place = outside;
}

/* Each block has a place of its own, so blocks are walked by check_inner_blocks and not by the visitor. */
static void skip_stmt(AstVisitor *visitor, const Stmt *stmt) {
    (void)visitor, (void)stmt;
}

void validate_module(Context *cx, StmtList module) {
    Checker checker = {.visitor = {check_expr, skip_stmt}, .cx = cx};
    check_block(&checker, module, (Place){.scope = SCOPE_MODULE});
}
