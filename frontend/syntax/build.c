/* Constructors for expressions and statements. */
#include "frontend/syntax/build.h"

#include "frontend/syntax/refuse.h"

Expr *new_expr(Parser *p, const Expr *fields) {
    return arena_copy(p->arena, fields, sizeof *fields);
}

Stmt *new_stmt(Parser *p, const Stmt *fields) {
    return arena_copy(p->arena, fields, sizeof *fields);
}

/* Most lists stay short, so they start with room for two. */
ExprList one_expr(Parser *p, Expr *expr) {
    ExprList list = {NEW_ARRAY(p->arena, Expr *, 2), 1, 2};
    list.items[0] = expr;
    return list;
}

StmtList one_stmt(Parser *p, Stmt *stmt) {
    StmtList list = {NEW_ARRAY(p->arena, Stmt *, 2), 1, 2};
    list.items[0] = stmt;
    return list;
}

bool repeats_in(Parser *p, const void *group, Name name) {
    void **last_group = map_slot(&p->groups, &name, sizeof name);
    bool repeats = *last_group == group;
    *last_group = (void *)group;
    return repeats;
}

Expr *add_dict_item(Parser *p, Expr *dict, Expr *key, Expr *value) {
    PUSH(p->arena, dict->dict.keys, key);
    PUSH(p->arena, dict->dict.values, value);
    return dict;
}

void add_condition(Parser *p, Expr *comp, Expr *condition) {
    Generator *last = &comp->comp.generators.items[comp->comp.generators.count - 1];
    PUSH(p->arena, last->conditions, condition);
}

Expr *finish_comp(Parser *p, Expr *comp, ExprKind kind, Span span, Expr *element) {
    if (element->kind == EXPR_STARRED)
        REFUSE(p->cx, element->span, "iterable unpacking cannot be used in comprehension");
    comp->kind = kind;
    comp->span = span;
    comp->comp.element = element;
    return comp;
}

void extend_assignment(Parser *p, Stmt *assignment, Span span, Expr *value) {
    check_target(p, assignment->assign.value);
    PUSH(p->arena, assignment->assign.targets, assignment->assign.value);
    assignment->assign.value = value;
    assignment->span = span;
}

/* An import stands outside brackets, so only spaces and line continuations can come between its names and dots. */
Name join_dotted_name(Parser *p, Span span) {
    char *joined = arena_alloc(p->arena, span.end - span.start);
    size_t length = 0;
    for (uint32_t at = span.start; at < span.end; at++)
        if (!strchr(" \t\f\\\n", p->source->text[at])) joined[length++] = p->source->text[at];
    return intern_bytes(p->cx, joined, length);
}

ImportName *new_import_name(Parser *p, Span span, Name name, Name alias) {
    return arena_copy(p->arena, &(ImportName){name, alias, span}, sizeof(ImportName));
}

Stmt *import_from(Stmt *import, Span span, int level, Name module) {
    import->span = span;
    import->import.level = level;
    import->import.module = module;
    return import;
}

Handler *new_handler(Parser *p, Span colon, Expr *type, Name name, StmtList body) {
    return arena_copy(p->arena, &(Handler){colon, type, name, body}, sizeof(Handler));
}

void add_handler(Parser *p, Stmt *attempt, Span keyword, bool is_star, Handler *handler) {
    handler->span = span_through(keyword, handler->span);
    if (is_star && !handler->type) REFUSE(p->cx, handler->span, "expected one or more exception types");
    if (attempt->attempt.handlers.count) {
        const Handler *previous = &attempt->attempt.handlers.items[attempt->attempt.handlers.count - 1];
        if (is_star != attempt->attempt.is_star)
            REFUSE(p->cx, keyword, "cannot have both 'except' and 'except*' on the same 'try'");
        if (!previous->type) REFUSE(p->cx, previous->span, "default 'except:' must be last");
    }
    attempt->attempt.is_star = is_star;
    PUSH(p->arena, attempt->attempt.handlers, *handler);
}
