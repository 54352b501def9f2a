/* Statements, other than loops, imports and exception handling. */
#include "frontend/specialiser.h"

static void assign_each(Specialiser *s, ExprList targets, Term *value) {
    int star = -1;
    EACH (i, targets)
        if (targets.items[i]->kind == EXPR_STARRED) star = i;
    TermList parts = unpack(s, value, star < 0 ? targets.count : -1);
    int spare = parts.count - targets.count;
    if (spare < -1)
        fail(s, "ValueError", NULL, "not enough values to unpack (expected at least %d, got %d)", targets.count - 1,
             parts.count);
    EACH (i, targets) {
        if (i == star)
            assign(s, targets.items[i]->operand,
                   make_list(s, targets.items[i], (TermList){parts.items + i, spare + 1, 0}));
        else
            assign(s, targets.items[i], parts.items[star >= 0 && i > star ? i + spare : i]);
    }
}

static void set_attribute(Specialiser *s, const Expr *target, Term *value) {
    Term *object = eval(s, target->attribute.object);
    locate(s, target->span);
    if (!try_method(s, object, "__setattr__", ARGS(make_string(s, target->attribute.name), value)))
        unsupported(s, arena_printf(s->arena, "assigning to an attribute of %s", describe(s, object)),
                    "use a variable or an array element");
}

void assign(Specialiser *s, const Expr *target, Term *value) {
    switch (target->kind) {
    case EXPR_NAME: write_name(s, target->name, value); break;
    case EXPR_ATTRIBUTE: set_attribute(s, target, usable(s, value, NULL)); break;
    case EXPR_SUBSCRIPT: {
        Term *object = eval(s, target->subscript.object), *index = eval(s, target->subscript.index);
        locate(s, target->span);
        set_item(s, object, index, usable(s, value, NULL));
        break;
    }
    default: assign_each(s, target->items, usable(s, value, NULL));
    }
}

/* Returns NULL if the target was changed in place. */
static Term *update(Specialiser *s, const Stmt *stmt, Term *old) {
    Term *operand = eval(s, stmt->aug_assign.value);
    locate(s, stmt->span);
    Operator op = stmt->aug_assign.op;
    if (old->kind != TERM_ARRAY && old->kind != TERM_LIST) return operate(s, op, old, operand);
    try_method(s, old, "__operate_in_place__", ARGS(make_string(s, operator_symbol(op)), operand));
    return NULL;
}

static bool is_shared_by_region(Specialiser *s, Name name) {
    int slot = scope_slot(s->at.frame->scope, name);
    if (!s->at.must_be_serial || slot < 0) return false;
    const Op *loop = s->b.region->owner;
    const Term *array = peek_name(s, name);
    while (loop && loop->parent != s->at.region_parent) loop = loop->parent->owner;
    return loop && !value_is_inside(leaf(array, 1), loop) && !value_is_inside(leaf(array, 0), loop);
}

static void exec_augmented(Specialiser *s, const Stmt *stmt) {
    const Expr *target = stmt->aug_assign.target;
    if (target->kind == EXPR_SUBSCRIPT) {
        Term *object = eval(s, target->subscript.object), *index = eval(s, target->subscript.index);
        locate(s, target->span);
        Term *updated = update(s, stmt, get_item(s, object, index));
        if (updated) set_item(s, object, index, updated);
        return;
    }
    Term *old = eval(s, target);
    if (old->kind == TERM_ARRAY && target->kind == EXPR_NAME && is_shared_by_region(s, target->name))
        require_serial(s, "every iteration updates the same array");
    Term *updated = update(s, stmt, old);
    if (updated) assign(s, target, updated);
}

static Term *fail_assertion(Specialiser *s, void *data) {
    const Stmt *stmt = data;
    Term *message =
        stmt->assertion.message ? format_term(s, eval(s, stmt->assertion.message), NULL, 0) : make_string(s, "");
    locate(s, stmt->span);
    raise_error(s, "AssertionError", message);
}

static void exec_delete(Specialiser *s, const Expr *target) {
    if (target->kind == EXPR_NAME) {
        write_name(s, target->name, NULL);
    } else if (target->kind == EXPR_TUPLE || target->kind == EXPR_LIST) {
        EACH (i, target->items) exec_delete(s, target->items.items[i]);
    } else {
        Term *object = target->kind == EXPR_SUBSCRIPT ? eval(s, target->subscript.object) : s->none;
        if (object->kind != TERM_LIST) unsupported(s, "`del` of anything but a variable or a list item", NULL);
        try_method(s, object, "__delitem__", ARGS(eval(s, target->subscript.index)));
    }
}

static bool has_empty_body(const Stmt *stmt) {
    EACH (i, stmt->class_def.body) {
        const Stmt *inner = stmt->class_def.body.items[i];
        bool is_filler =
            inner->kind == STMT_EXPR && (inner->value->kind == EXPR_STRING || inner->value->kind == EXPR_ELLIPSIS);
        if (inner->kind != STMT_PASS && !is_filler) return false;
    }
    return true;
}

/* The only classes that a user can define are plain kinds of exception. Any other is an error where it is used. */
static Term *define_class(Specialiser *s, const Stmt *stmt) {
    ExprList bases = stmt->class_def.bases;
    Term *base = bases.count == 1 && bases.items[0]->kind == EXPR_NAME ? peek_name(s, bases.items[0]->name) : NULL;
    if (!base || base->kind != TERM_CLASS || !has_empty_body(stmt) ||
        !class_derives(base->class, library_name(s, "builtins", "BaseException")->class))
        return make_problem(
            s, NULL,
            arena_printf(s->arena, "class '%s' cannot be used: classes are not supported", stmt->class_def.name),
            "keep its fields in variables, tuples or arrays, and write its methods as functions");
    Class **known = (Class **)map_slot(&s->classes, (const void *)&stmt, sizeof(Stmt *));
    if (!*known) {
        *known = NEW(s->arena, Class);
        **known = (Class){.name = stmt->class_def.name, .base = base->class, .fields = base->class->fields};
        PUSH(s->arena, s->user_exceptions, *known);
    }
    return term_new(s, TERM_CLASS, *known);
}

static void exec_expression(Specialiser *s, const Expr *expr) {
    if (expr->kind == EXPR_YIELD)
        exec_yield(s, expr);
    else if (expr->kind == EXPR_CALL)
        eval_loosely(s, expr);
    else if (expr->kind != EXPR_STRING)
        eval(s, expr);
}

static void exec_assignment(Specialiser *s, ExprList targets, const Expr *source) {
    bool is_unpacked =
        targets.count == 1 && targets.items[0]->kind != EXPR_NAME && targets.items[0]->kind != EXPR_SUBSCRIPT;
    Term *value = is_unpacked ? eval_frozen(s, source) : eval_loosely(s, source);
    EACH (i, targets) assign(s, targets.items[i], value);
}

static void exec_stmt(Specialiser *s, const Stmt *stmt) {
    Frame *frame = s->at.frame;
    locate(s, stmt->span);
    switch (stmt->kind) {
    case STMT_EXPR: exec_expression(s, stmt->value); break;
    case STMT_ASSIGN: exec_assignment(s, stmt->assign.targets, stmt->assign.value); break;
    case STMT_AUG_ASSIGN: exec_augmented(s, stmt); break;
    case STMT_ANN_ASSIGN:
        if (stmt->ann_assign.value) assign(s, stmt->ann_assign.target, eval(s, stmt->ann_assign.value));
        break;
    case STMT_RETURN:
        jump(s, frame->on_return, stmt->value ? close_over(s, eval_loosely(s, stmt->value), frame) : s->none);
    case STMT_BREAK: jump(s, frame->on_break, s->none);
    case STMT_CONTINUE: jump(s, frame->on_continue, s->none);
    case STMT_IF:
        branch(s, eval_condition(s, stmt->branch.test), exec_action, (void *)&stmt->branch.body, exec_action,
               (void *)&stmt->branch.orelse);
        break;
    case STMT_WHILE: exec_while(s, stmt); break;
    case STMT_FOR: exec_for(s, stmt); break;
    case STMT_DEF: write_name(s, stmt->def->name, make_function(s, stmt->def)); break;
    case STMT_CLASS: write_name(s, stmt->class_def.name, define_class(s, stmt)); break;
    case STMT_IMPORT:
    case STMT_IMPORT_FROM: exec_import(s, stmt); break;
    case STMT_ASSERT:
        branch(s, eval_condition(s, stmt->assertion.test), just, NULL, fail_assertion, (void *)stmt);
        break;
    case STMT_RAISE: exec_raise(s, stmt);
    case STMT_TRY: exec_try(s, stmt); break;
    case STMT_WITH: exec_with(s, stmt); break;
    case STMT_DELETE:
        EACH (i, stmt->targets) exec_delete(s, stmt->targets.items[i]);
        break;
    case STMT_MATCH: unsupported(s, "`match`", "write it with if and elif");
    case STMT_PASS:
    case STMT_GLOBAL:
    case STMT_NONLOCAL:
    case STMT_TYPE_ALIAS: break;
    }
}

void exec_block(Specialiser *s, StmtList body) {
    bool is_sliced = s->skipped.count && !s->at.frame->scope->def;
    EACH (i, body)
        if (!is_sliced || !map_get(&s->skipped, (const void *)&body.items[i], sizeof(Stmt *)))
            exec_stmt(s, body.items[i]);
}

Term *exec_action(Specialiser *s, void *body) {
    exec_block(s, *(const StmtList *)body);
    return s->none;
}
