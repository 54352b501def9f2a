/* Visiting the children of a node, in the order in which they are written. */
#include "frontend/ast.h"

static void visit(AstVisitor *visitor, const Expr *expr) {
    if (expr) visitor->expr(visitor, expr);
}

static void visit_two(AstVisitor *visitor, const Expr *first, const Expr *second) {
    visit(visitor, first);
    visit(visitor, second);
}

static void visit_all(AstVisitor *visitor, ExprList exprs) {
    EACH (i, exprs) visit(visitor, exprs.items[i]);
}

static void visit_block(AstVisitor *visitor, StmtList block) {
    EACH (i, block) visitor->stmt(visitor, block.items[i]);
}

static void visit_function(AstVisitor *visitor, const FunctionDef *def) {
    visit_all(visitor, def->decorators);
    EACH (i, def->params) visit_two(visitor, def->params.items[i].annotation, def->params.items[i].default_value);
    visit(visitor, def->returns);
    visit_block(visitor, def->body);
}

/* A starred argument may follow a keyword, so the two lists are merged. */
static void visit_arguments(AstVisitor *visitor, ExprList positional, KeywordList keywords) {
    int next = 0;
    EACH (i, positional) {
        while (next < keywords.count && keywords.items[next].span.start < positional.items[i]->span.start)
            visit(visitor, keywords.items[next++].value);
        visit(visitor, positional.items[i]);
    }
    while (next < keywords.count) visit(visitor, keywords.items[next++].value);
}

static void visit_comprehension(AstVisitor *visitor, const Expr *expr) {
    visit_two(visitor, expr->comp.key, expr->comp.element);
    EACH (i, expr->comp.generators) {
        const Generator *generator = &expr->comp.generators.items[i];
        visit_two(visitor, generator->target, generator->iterable);
        visit_all(visitor, generator->conditions);
    }
}

void visit_expr_children(AstVisitor *visitor, const Expr *expr) {
    switch (expr->kind) {
    case EXPR_NAME:
    case EXPR_NONE:
    case EXPR_ELLIPSIS:
    case EXPR_BOOL:
    case EXPR_INT:
    case EXPR_FLOAT:
    case EXPR_IMAGINARY:
    case EXPR_STRING:
    case EXPR_BYTES: break;
    case EXPR_FSTRING:
    case EXPR_TUPLE:
    case EXPR_LIST:
    case EXPR_SET: visit_all(visitor, expr->items); break;
    case EXPR_FORMATTED: visit_two(visitor, expr->formatted.value, expr->formatted.spec); break;
    case EXPR_DICT:
        EACH (i, expr->dict.keys) visit_two(visitor, expr->dict.keys.items[i], expr->dict.values.items[i]);
        break;
    case EXPR_LIST_COMP:
    case EXPR_SET_COMP:
    case EXPR_DICT_COMP:
    case EXPR_GENERATOR: visit_comprehension(visitor, expr); break;
    case EXPR_UNARY: visit(visitor, expr->unary.operand); break;
    case EXPR_BINARY:
    case EXPR_LOGICAL: visit_two(visitor, expr->binary.left, expr->binary.right); break;
    case EXPR_COMPARE: visit_all(visitor, expr->compare.operands); break;
    case EXPR_CONDITIONAL:
        visit(visitor, expr->conditional.then);
        visit_two(visitor, expr->conditional.test, expr->conditional.otherwise);
        break;
    case EXPR_NAMED: visit_two(visitor, expr->named.target, expr->named.value); break;
    case EXPR_LAMBDA: visit_function(visitor, expr->lambda); break;
    case EXPR_CALL:
        visit(visitor, expr->call.callee);
        visit_arguments(visitor, expr->call.args, expr->call.keywords);
        break;
    case EXPR_ATTRIBUTE: visit(visitor, expr->attribute.object); break;
    case EXPR_SUBSCRIPT: visit_two(visitor, expr->subscript.object, expr->subscript.index); break;
    case EXPR_SLICE:
        visit(visitor, expr->slice.start);
        visit_two(visitor, expr->slice.stop, expr->slice.step);
        break;
    case EXPR_STARRED:
    case EXPR_AWAIT:
    case EXPR_YIELD:
    case EXPR_YIELD_FROM: visit(visitor, expr->operand); break;
    }
}

static void visit_pattern(AstVisitor *visitor, const Pattern *pattern) {
    visit(visitor, pattern->value);
    EACH (i, pattern->parts) {
        if (pattern->kind == PATTERN_MAPPING) visit(visitor, pattern->keys.items[i]);
        visit_pattern(visitor, pattern->parts.items[i]);
    }
}

static void visit_match(AstVisitor *visitor, const Stmt *stmt) {
    visit(visitor, stmt->match.subject);
    EACH (i, stmt->match.cases) {
        const MatchCase *arm = &stmt->match.cases.items[i];
        visit_pattern(visitor, arm->pattern);
        visit(visitor, arm->guard);
        visit_block(visitor, arm->body);
    }
}

static void visit_try(AstVisitor *visitor, const Stmt *stmt) {
    visit_block(visitor, stmt->attempt.body);
    EACH (i, stmt->attempt.handlers) {
        visit(visitor, stmt->attempt.handlers.items[i].type);
        visit_block(visitor, stmt->attempt.handlers.items[i].body);
    }
    visit_block(visitor, stmt->attempt.orelse);
    visit_block(visitor, stmt->attempt.finally);
}

void visit_stmt_children(AstVisitor *visitor, const Stmt *stmt) {
    switch (stmt->kind) {
    case STMT_PASS:
    case STMT_BREAK:
    case STMT_CONTINUE:
    case STMT_IMPORT:
    case STMT_IMPORT_FROM:
    case STMT_GLOBAL:
    case STMT_NONLOCAL: break;
    case STMT_EXPR:
    case STMT_RETURN: visit(visitor, stmt->value); break;
    case STMT_ASSIGN:
        visit_all(visitor, stmt->assign.targets);
        visit(visitor, stmt->assign.value);
        break;
    case STMT_AUG_ASSIGN: visit_two(visitor, stmt->aug_assign.target, stmt->aug_assign.value); break;
    case STMT_ANN_ASSIGN:
        visit(visitor, stmt->ann_assign.target);
        visit_two(visitor, stmt->ann_assign.annotation, stmt->ann_assign.value);
        break;
    case STMT_IF:
    case STMT_WHILE:
        visit(visitor, stmt->branch.test);
        visit_block(visitor, stmt->branch.body);
        visit_block(visitor, stmt->branch.orelse);
        break;
    case STMT_FOR:
        visit_two(visitor, stmt->loop.target, stmt->loop.iterable);
        visit_block(visitor, stmt->loop.body);
        visit_block(visitor, stmt->loop.orelse);
        break;
    case STMT_DEF: visit_function(visitor, stmt->def); break;
    case STMT_CLASS:
        visit_all(visitor, stmt->class_def.decorators);
        visit_arguments(visitor, stmt->class_def.bases, stmt->class_def.keywords);
        visit_block(visitor, stmt->class_def.body);
        break;
    case STMT_ASSERT: visit_two(visitor, stmt->assertion.test, stmt->assertion.message); break;
    case STMT_RAISE: visit_two(visitor, stmt->raise.exception, stmt->raise.cause); break;
    case STMT_TRY: visit_try(visitor, stmt); break;
    case STMT_WITH:
        EACH (i, stmt->with.items)
            visit_two(visitor, stmt->with.items.items[i].manager, stmt->with.items.items[i].target);
        visit_block(visitor, stmt->with.body);
        break;
    case STMT_DELETE: visit_all(visitor, stmt->targets); break;
    case STMT_MATCH: visit_match(visitor, stmt); break;
    case STMT_TYPE_ALIAS: visit(visitor, stmt->alias.value); break;
    }
}
