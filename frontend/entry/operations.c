/* Names what a source's functions use. Operators go by NumPy's names for them. */
#include "frontend/excerpt.h"

#include "frontend/entry/entry.h"
#include "frontend/parse.h"

typedef struct {
    AstVisitor visitor;
    Context *cx;
    NameList own, found; /* the source's own functions are no operations */
} Finder;

static const char *operator_name(Operator op) {
    static const char *const names[OPR_OR + 1] = {
        [OPR_ADD] = "add",
        [OPR_SUB] = "subtract",
        [OPR_MUL] = "multiply",
        [OPR_DIV] = "divide",
        [OPR_FLOORDIV] = "floor_divide",
        [OPR_MOD] = "remainder",
        [OPR_POW] = "power",
        [OPR_MATMUL] = "matmul",
        [OPR_LSHIFT] = "left_shift",
        [OPR_RSHIFT] = "right_shift",
        [OPR_BITAND] = "bitwise_and",
        [OPR_BITOR] = "bitwise_or",
        [OPR_BITXOR] = "bitwise_xor",
        [OPR_NEG] = "negative",
        [OPR_INVERT] = "invert",
        [OPR_NOT] = "not",
        [OPR_AND] = "and",
        [OPR_OR] = "or",
    };
    return names[op];
}

static void note(Finder *finder, const char *word) {
    Name name = word && *word ? intern(finder->cx, word) : NULL;
    if (name && !names_contain(finder->found, name) && !names_contain(finder->own, name))
        PUSH(&finder->cx->arena, finder->found, name);
}

static void find_in_expr(AstVisitor *visitor, const Expr *expr) {
    Finder *finder = (Finder *)visitor;
    switch (expr->kind) {
    case EXPR_UNARY: note(finder, operator_name(expr->unary.op)); break;
    case EXPR_BINARY:
    case EXPR_LOGICAL: note(finder, operator_name(expr->binary.op)); break;
    case EXPR_COMPARE: note(finder, "compare"); break;
    case EXPR_CONDITIONAL: note(finder, "if"); break;
    case EXPR_CALL: note(finder, last_name(expr->call.callee)); break;
    default: break;
    }
    visit_expr_children(visitor, expr);
}

static void find_in_stmt(AstVisitor *visitor, const Stmt *stmt) {
    Finder *finder = (Finder *)visitor;
    switch (stmt->kind) {
    case STMT_AUG_ASSIGN: note(finder, operator_name(stmt->aug_assign.op)); break;
    case STMT_IF: note(finder, "if"); break;
    case STMT_FOR: note(finder, "for"); break;
    case STMT_WHILE: note(finder, "while"); break;
    default: break;
    }
    if (stmt->kind != STMT_DEF)
        visit_stmt_children(visitor, stmt);
    else
        EACH (i, stmt->def->body) find_in_stmt(visitor, stmt->def->body.items[i]);
}

NameList operations_in(Context *cx, const Source *source) {
    Finder finder = {{find_in_expr, find_in_stmt}, .cx = cx};
    StmtList body = parse_module(cx, source);
    EACH (i, body)
        if (body.items[i]->kind == STMT_DEF) PUSH(&cx->arena, finder.own, body.items[i]->def->name);
    EACH (i, body) find_in_stmt(&finder.visitor, body.items[i]);
    return finder.found;
}
