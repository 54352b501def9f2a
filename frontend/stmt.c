/* Statements, other than loops, imports and exception handling. */
#include "frontend/classes.h"

static void assign_each(Specialiser *s, const Expr *display, Term *value) {
    ExprList targets = display->items;
    int star = -1;
    EACH (i, targets)
        if (targets.items[i]->kind == EXPR_STARRED) star = i;
    uint64_t path = s->at.path;
    s->at.path = hash_mix(path, (uintptr_t)display);
    if (star >= 0)
        value = call_library(s, "_sequences", "unpack_around",
                             ARGS(value, make_constant_int(s, star), make_constant_int(s, targets.count - star - 1)));
    TermList parts = make_tuple(s, unpack(s, value, targets.count))->items;
    EACH (i, parts) parts.items[i] = as_assigned(s, parts.items[i]);
    s->at.path = path;
    EACH (i, targets) assign(s, i == star ? targets.items[i]->operand : targets.items[i], parts.items[i]);
}

static void assign_part(Specialiser *s, const Place *place, Term *value) {
    if (is_in_record(s, place))
        update_record(s, place, NULL, usable(s, value, NULL));
    else if (place->expr->kind == EXPR_ATTRIBUTE)
        set_attribute(s, place->expr, place->holder->value, value);
    else
        set_item(s, place->holder->value, place->key, value);
}

void assign(Specialiser *s, const Expr *target, Term *value) {
    if (s->has_changed_container && !in_library(s)) value = refreshed(s, value);
    switch (target->kind) {
    case EXPR_NAME: write_name(s, target->name, in_library(s) ? value : as_assigned(s, thaw(s, target, value))); break;
    case EXPR_ATTRIBUTE:
    case EXPR_SUBSCRIPT: assign_part(s, eval_place(s, target), usable_or_none(s, value, NULL)); break;
    default: assign_each(s, target, usable(s, value, NULL));
    }
}

/* Returns NULL if the target was changed in place. */
static Term *update(Specialiser *s, const Stmt *stmt, Term *old) {
    Term *operand = eval(s, stmt->aug_assign.value);
    locate(s, stmt->span);
    Operator op = stmt->aug_assign.op;
    old = require_present(s, old, NULL);
    if (is_object(old))
        return call_library(s, "_classes", "in_place", ARGS(make_string(s, operator_symbol(op)), old, operand));
    if (old->origin || (old->kind == TERM_RECORD && class_member(s, old->class, "_changes_in_place"))) {
        try_method(s, old, "__operate_in_place__", ARGS(make_string(s, operator_symbol(op)), operand));
        return NULL;
    }
    if (old->kind == TERM_TUPLE && old->flags == TUPLE_IS_LIST)
        fail(s, "TypeError", "use a tuple", "%s cannot change, since its items have no common type", describe(s, old));
    if ((old->kind != TERM_ARRAY && old->kind != TERM_LIST) || is_jax(old) ||
        (old->kind == TERM_ARRAY && is_jax(operand)))
        return operate(s, op, old, operand);
    try_method(s, old, "__operate_in_place__", ARGS(make_string(s, operator_symbol(op)), operand));
    return NULL;
}

static void exec_augmented(Specialiser *s, const Stmt *stmt) {
    const Expr *target = stmt->aug_assign.target;
    const Place *place = eval_place(s, target);
    if (is_in_record(s, place)) {
        Term *operand = eval(s, stmt->aug_assign.value);
        locate(s, stmt->span);
        update_record(s, place, operator_symbol(stmt->aug_assign.op), operand);
        return;
    }
    if (target->kind == EXPR_SUBSCRIPT) {
        Term *object = place->holder->value, *index = place->key;
        if (update_under_mask(s, stmt, object, index)) return;
        Term *old = get_item(s, object, index), *updated = update(s, stmt, old);
        if (updated)
            set_item(s, object, index, updated);
        else
            write_back(s, object, index, old);
        return;
    }
    Term *old =
        place->holder ? usable(s, get_attribute(s, place->holder->value, target->attribute.name), NULL) : place->value;
    if (s->at.prange && target->kind == EXPR_NAME) prange_note_update(s, target->name, stmt->aug_assign.op, old);
    Term *updated = update(s, stmt, old);
    if (updated && place->holder)
        assign_part(s, place, usable(s, updated, NULL));
    else if (updated)
        assign(s, target, updated);
}

static Term *fail_assertion(Specialiser *s, void *data) {
    const Stmt *stmt = data;
    Term *message =
        stmt->assertion.message ? format_term(s, eval(s, stmt->assertion.message), NULL, 's') : make_string(s, "");
    locate(s, stmt->span);
    raise_error(s, "AssertionError", message);
}

static void exec_delete(Specialiser *s, const Expr *target) {
    if (target->kind == EXPR_NAME) {
        if (!peek_name(s, target->name)) eval(s, target);
        write_name(s, target->name, NULL);
    } else if (target->kind == EXPR_TUPLE || target->kind == EXPR_LIST) {
        EACH (i, target->items) exec_delete(s, target->items.items[i]);
    } else {
        Term *object = target->kind == EXPR_SUBSCRIPT ? eval(s, target->subscript.object) : s->none;
        if (!class_member(s, class_of(s, object), "__delitem__"))
            unsupported(s, "`del` of anything but a variable or an item of a list or a dict",
                        "make a new value without that part");
        try_method(s, object, "__delitem__", ARGS(eval(s, target->subscript.index)));
    }
}

/* The value is dropped, so the arms of a choice need no common type. */
static void exec_expression(Specialiser *s, const Stmt *stmt) {
    switch (stmt->value->kind) {
    case EXPR_YIELD:
    case EXPR_YIELD_FROM: exec_yield(s, stmt); break;
    case EXPR_CALL:
    case EXPR_LOGICAL:
    case EXPR_CONDITIONAL: eval_loosely(s, stmt->value); break;
    case EXPR_STRING: break;
    default: eval(s, stmt->value);
    }
}

static void exec_if(Specialiser *s, const Stmt *stmt) {
    if (s->at.prange && exec_as_extreme(s, stmt)) return;
    branch(s, eval_condition(s, stmt->branch.test), exec_action, (void *)&stmt->branch.body, exec_action,
           (void *)&stmt->branch.orelse);
}

_Noreturn static void exec_return(Specialiser *s, const Stmt *stmt) {
    Term *value = stmt->value ? close_over(s, eval_loosely(s, stmt->value), s->at.frame) : s->none;
    locate(s, stmt->span);
    jump(s, s->at.frame->on_return, value);
}

static void exec_assignment(Specialiser *s, ExprList targets, const Expr *source) {
    if (targets.count == 1 && assign_under_mask(s, targets.items[0], source)) return;
    bool is_unpacked =
        targets.count == 1 && (targets.items[0]->kind == EXPR_TUPLE || targets.items[0]->kind == EXPR_LIST);
    Term *value = is_unpacked ? eval_frozen(s, source) : eval_loosely(s, source);
    EACH (i, targets) assign(s, targets.items[i], value);
}

static void exec_stmt(Specialiser *s, const Stmt *stmt) {
    Frame *frame = s->at.frame;
    frame->statement = stmt;
    locate(s, stmt->span);
    switch (stmt->kind) {
    case STMT_EXPR: exec_expression(s, stmt); break;
    case STMT_ASSIGN: exec_assignment(s, stmt->assign.targets, stmt->assign.value); break;
    case STMT_AUG_ASSIGN: exec_augmented(s, stmt); break;
    case STMT_ANN_ASSIGN:
        if (stmt->ann_assign.value) assign(s, stmt->ann_assign.target, eval_or_none(s, stmt->ann_assign.value));
        break;
    case STMT_RETURN: exec_return(s, stmt);
    case STMT_BREAK: jump(s, frame->on_break, s->none);
    case STMT_CONTINUE: jump(s, frame->on_continue, s->none);
    case STMT_IF: exec_if(s, stmt); break;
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
    case STMT_MATCH: exec_match(s, stmt); break;
    case STMT_GLOBAL:
    case STMT_NONLOCAL: exec_declaration(s, stmt); break;
    case STMT_PASS:
    case STMT_TYPE_ALIAS: break;
    }
}

void exec_block(Specialiser *s, StmtList body) {
    bool is_sliced = s->skipped.count && !s->at.frame->scope->def;
    uint64_t path = s->at.path;
    descend(s);
    EACH (i, body) {
        if (is_sliced && map_get(&s->skipped, (const void *)&body.items[i], sizeof(Stmt *))) continue;
        s->at.path = hash_mix(path, (uintptr_t)body.items[i]);
        exec_stmt(s, body.items[i]);
    }
    s->at.depth--;
    s->at.path = path;
}

Term *exec_action(Specialiser *s, void *body) {
    exec_block(s, *(const StmtList *)body);
    return s->none;
}
