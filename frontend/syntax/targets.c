/* Which expressions may be assigned to or deleted. Recursion here follows brackets, whose depth the lexer bounds. */
#include "frontend/syntax/explain.h"
#include "frontend/syntax/refuse.h"

static const char *describe(const Expr *expr) {
    switch (expr->kind) {
    case EXPR_NAME: return "name";
    case EXPR_NONE: return "None";
    case EXPR_ELLIPSIS: return "ellipsis";
    case EXPR_BOOL: return expr->truth ? "True" : "False";
    case EXPR_INT:
    case EXPR_FLOAT:
    case EXPR_IMAGINARY:
    case EXPR_STRING:
    case EXPR_BYTES: return "literal";
    case EXPR_FSTRING: return "f-string expression";
    case EXPR_TUPLE: return "tuple";
    case EXPR_LIST: return "list";
    case EXPR_SET: return "set display";
    case EXPR_DICT: return "dict literal";
    case EXPR_LIST_COMP: return "list comprehension";
    case EXPR_SET_COMP: return "set comprehension";
    case EXPR_DICT_COMP: return "dict comprehension";
    case EXPR_GENERATOR: return "generator expression";
    case EXPR_COMPARE: return "comparison";
    case EXPR_CONDITIONAL: return "conditional expression";
    case EXPR_NAMED: return "named expression";
    case EXPR_LAMBDA: return "lambda";
    case EXPR_CALL: return "function call";
    case EXPR_ATTRIBUTE: return "attribute";
    case EXPR_SUBSCRIPT: return "subscript";
    case EXPR_STARRED: return "starred";
    case EXPR_AWAIT: return "await expression";
    case EXPR_YIELD:
    case EXPR_YIELD_FROM: return "yield expression";
    default: return "expression";
    }
}

static bool is_single_target(const Expr *expr) {
    return expr->kind == EXPR_NAME || expr->kind == EXPR_ATTRIBUTE || expr->kind == EXPR_SUBSCRIPT;
}

static bool is_sequence(const Expr *expr) {
    return expr->kind == EXPR_TUPLE || expr->kind == EXPR_LIST;
}

static _Noreturn void refuse_starred_target(Parser *p, const Expr *starred) {
    REFUSE_WITH_HINT(p->cx, starred->span, "add a comma after it",
                     "starred assignment target must be in a list or tuple");
}

static void check_unpacking(Parser *p, ExprList targets) {
    int stars = 0;
    EACH (i, targets) {
        const Expr *target = targets.items[i];
        if (target->kind == EXPR_STARRED && ++stars > 1)
            REFUSE(p->cx, target->span, "multiple starred expressions in assignment");
        check_target(p, target->kind == EXPR_STARRED ? target->operand : target);
    }
}

void check_target(Parser *p, const Expr *target) {
    if (is_sequence(target))
        check_unpacking(p, target->items);
    else if (target->kind == EXPR_STARRED)
        refuse_starred_target(p, target);
    else if (target->kind == EXPR_CALL)
        REFUSE_WITH_HINT(p->cx, target->span, "index with square brackets, or compare with '=='",
                         "cannot assign to function call");
    else if (!is_single_target(target))
        REFUSE(p->cx, target->span, "cannot assign to %s", describe(target));
}

void check_augmented_target(Parser *p, const Expr *target) {
    if (!is_single_target(target))
        REFUSE(p->cx, target->span, "'%s' is an illegal expression for augmented assignment", describe(target));
}

void check_annotated_target(Parser *p, const Expr *target) {
    if (is_sequence(target))
        REFUSE(p->cx, target->span, "only single target (not %s) can be annotated", describe(target));
    if (!is_single_target(target)) REFUSE(p->cx, target->span, "illegal target for annotation");
}

void check_named_target(Parser *p, const Expr *target, Span written) {
    if (target->kind != EXPR_NAME)
        REFUSE(p->cx, target->span, "cannot use assignment expressions with %s", describe(target));
    if (target->span.start != written.start)
        REFUSE(p->cx, written, "cannot use assignment expressions with a name in parentheses");
}

void check_deleted(Parser *p, ExprList targets) {
    EACH (i, targets) {
        const Expr *target = targets.items[i];
        if (is_sequence(target))
            check_deleted(p, target->items);
        else if (!is_single_target(target))
            REFUSE(p->cx, target->span, "cannot delete %s", describe(target));
    }
}

void refuse_lone_star(Parser *p, const Expr *starred) {
    if (last_token_kind(p) == '=') refuse_starred_target(p, starred);
    REFUSE(p->cx, starred->span, "cannot use starred expression here");
}
