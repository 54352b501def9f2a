/* Which names a function or a module binds, by Python's rules. */
#include "frontend/classes.h"

typedef struct {
    AstVisitor visitor;
    Specialiser *s;
    Scope *scope;
    int nesting; /* inside a nested function or a comprehension, whose bindings are its own */
    Map later_mentions;
} Binder;

bool names_contain(NameList names, Name name) {
    EACH (i, names)
        if (names.items[i] == name) return true;
    return false;
}

/* A scope with no more variables than this has no map of them. */
enum { MOST_SEARCHED = 12 };

int scope_slot(const Scope *scope, Name name) {
    if (scope->locals.count <= MOST_SEARCHED) {
        EACH (i, scope->locals)
            if (scope->locals.items[i] == name) return i;
        return -1;
    }
    const int *slot = map_get(&scope->slots, (const void *)&name, sizeof name);
    return slot ? *slot : -1;
}

void scope_add(Scope *scope, Name name) {
    if (scope_slot(scope, name) >= 0) return;
    Arena *arena = scope->slots.arena;
    PUSH(arena, scope->locals, name);
    for (int i = (int)scope->slots.count; scope->locals.count > MOST_SEARCHED && i < scope->locals.count; i++)
        *map_slot(&scope->slots, (const void *)&scope->locals.items[i], sizeof name) = arena_copy(arena, &i, sizeof i);
}

static void bind(Binder *binder, Name name) {
    Scope *scope = binder->scope;
    if (name && !binder->nesting && !names_contain(scope->globals, name) && !names_contain(scope->nonlocals, name))
        scope_add(scope, name);
}

static void bind_target(Binder *binder, const Expr *target) {
    if (!target) return;
    if (target->kind == EXPR_NAME) bind(binder, target->name);
    if (target->kind == EXPR_STARRED) bind_target(binder, target->operand);
    if (target->kind == EXPR_TUPLE || target->kind == EXPR_LIST)
        EACH (i, target->items) bind_target(binder, target->items.items[i]);
}

static void mention(Binder *binder, Name name) {
    enum { MOST_SEARCHED_MENTIONS = 64 };
    Scope *scope = binder->scope;
    NameList first = scope->mentioned;
    if (first.count > MOST_SEARCHED_MENTIONS) first.count = MOST_SEARCHED_MENTIONS;
    if (names_contain(first, name)) return;
    size_t known = binder->later_mentions.count;
    if (first.count == MOST_SEARCHED_MENTIONS) map_slot(&binder->later_mentions, (const void *)&name, sizeof name);
    if (first.count < MOST_SEARCHED_MENTIONS || binder->later_mentions.count > known)
        PUSH(scope->slots.arena, scope->mentioned, name);
}

static void visit_expr(AstVisitor *visitor, const Expr *expr) {
    Binder *binder = (Binder *)visitor;
    Scope *scope = binder->scope;
    if (expr->kind == EXPR_NAME && scope->def) mention(binder, expr->name);
    /* A walrus in a comprehension binds in the scope around it. */
    if (expr->kind == EXPR_NAMED && !(scope->def && streq(scope->def->name, "<genexpr>")))
        bind_target(binder, expr->named.target);
    if ((expr->kind == EXPR_YIELD || expr->kind == EXPR_YIELD_FROM) && !binder->nesting && !scope->first_yield)
        scope->first_yield = expr;
    binder->nesting += expr->kind == EXPR_LAMBDA;
    visit_expr_children(visitor, expr);
    binder->nesting -= expr->kind == EXPR_LAMBDA;
}

static void declare(Binder *binder, const Stmt *stmt) {
    Scope *scope = binder->scope;
    NameList *declared = stmt->kind == STMT_GLOBAL ? &scope->globals : &scope->nonlocals;
    EACH (i, stmt->names) {
        if (!scope->def && stmt->kind == STMT_GLOBAL) scope_add(scope, stmt->names.items[i]);
        if (scope->def && !binder->nesting) PUSH(scope->slots.arena, *declared, stmt->names.items[i]);
    }
}

static void bind_captures(Binder *binder, const Pattern *pattern) {
    bind(binder, pattern->name);
    EACH (i, pattern->parts) bind_captures(binder, pattern->parts.items[i]);
}

/* The variables of a class within a class have their final names already. */
Name member_variable(Specialiser *s, const Stmt *stmt, Name member) {
    if (strchr(member, '.')) return member;
    return intern(s->cx, arena_printf(s->arena, "%s.%s.%u", stmt->class_def.name, member, (unsigned)stmt->span.start));
}

static void bind_class(Binder *binder, const Stmt *stmt) {
    bind(binder, stmt->class_def.name);
    NameList members = binder->nesting ? (NameList){0} : members_of_class(binder->s, stmt);
    EACH (i, members) bind(binder, member_variable(binder->s, stmt, members.items[i]));
}

static void visit_stmt(AstVisitor *visitor, const Stmt *stmt) {
    Binder *binder = (Binder *)visitor;
    switch (stmt->kind) {
    case STMT_ASSIGN:
        EACH (i, stmt->assign.targets) bind_target(binder, stmt->assign.targets.items[i]);
        break;
    case STMT_DELETE:
        EACH (i, stmt->targets) bind_target(binder, stmt->targets.items[i]);
        break;
    case STMT_AUG_ASSIGN: bind_target(binder, stmt->aug_assign.target); break;
    case STMT_ANN_ASSIGN: bind_target(binder, stmt->ann_assign.target); break;
    case STMT_FOR: bind_target(binder, stmt->loop.target); break;
    case STMT_WITH:
        EACH (i, stmt->with.items) bind_target(binder, stmt->with.items.items[i].target);
        break;
    case STMT_TRY:
        EACH (i, stmt->attempt.handlers) bind(binder, stmt->attempt.handlers.items[i].name);
        break;
    case STMT_DEF: bind(binder, stmt->def->name); break;
    case STMT_CLASS: bind_class(binder, stmt); break;
    case STMT_MATCH:
        EACH (i, stmt->match.cases) bind_captures(binder, stmt->match.cases.items[i].pattern);
        break;
    case STMT_IMPORT:
    case STMT_IMPORT_FROM:
        EACH (i, stmt->import.names) bind(binder, import_binding(binder->s->cx, &stmt->import.names.items[i]));
        break;
    case STMT_GLOBAL:
    case STMT_NONLOCAL: declare(binder, stmt); break;
    default: break;
    }
    bool nests = stmt->kind == STMT_DEF || stmt->kind == STMT_CLASS;
    binder->nesting += nests;
    visit_stmt_children(visitor, stmt);
    binder->nesting -= nests;
}

static void analyse(Specialiser *s, Scope *scope, StmtList body) {
    Binder binder = {{visit_expr, visit_stmt}, s, scope, 0, {.arena = s->arena}};
    EACH (i, body) visit_stmt(&binder.visitor, body.items[i]);
}

/* A decorator may keep its arguments in `__options__`. */
NameList members_of_class(Specialiser *s, const Stmt *stmt) {
    Scope scope = {.slots = {.arena = s->arena}};
    scope_add(&scope, intern(s->cx, "__options__"));
    analyse(s, &scope, stmt->class_def.body);
    return scope.locals;
}

/* A library function's variables are found once for all the compilations that share its syntax tree. */
static const Scope *variables_of(Specialiser *s, const FunctionDef *def) {
    bool is_shared = def->span.source->is_library && !streq(def->name, "<genexpr>"); /* which is made on the spot */
    Context *cx = is_shared ? s->cx->lasting : s->cx;
    Scope *scope = map_get(&cx->scopes, (const void *)&def, sizeof(FunctionDef *));
    if (scope) return scope;
    scope = NEW(&cx->arena, Scope);
    *scope = (Scope){.def = def, .slots = {.arena = &cx->arena}};
    EACH (i, def->params) scope_add(scope, def->params.items[i].name);
    analyse(s, scope, def->body);
    return *map_slot(&cx->scopes, (const void *)&def, sizeof(FunctionDef *)) = scope;
}

Scope *scope_of_function(Specialiser *s, const FunctionDef *def, Namespace *home) {
    Scope **known = (Scope **)map_slot(&s->scopes, (const void *)&def, sizeof(FunctionDef *));
    if (*known) return *known;
    Scope *scope = *known = arena_copy(s->arena, variables_of(s, def), sizeof(Scope));
    scope->home = home;
    return scope;
}

Scope *scope_of_module(Specialiser *s, StmtList body) {
    Scope *scope = NEW(s->arena, Scope);
    scope->slots.arena = s->arena;
    scope_add(scope, intern(s->cx, "__name__"));
    scope_add(scope, intern(s->cx, "__file__"));
    scope_add(scope, intern(s->cx, "__doc__"));
    scope_add(scope, intern(s->cx, "__state__"));
    analyse(s, scope, body);
    return scope;
}
