/* Records that a program can declare and change, as Warp's structs and vectors.
 *
 * A record is still a value, so `s.v[0] = x` makes a new `s`. The outermost record of the target gets the whole path,
 * in `_updated(path, symbol, value)`, and answers with its new value, or with None if it stands for memory. */
#include "frontend/specialiser.h"

static Place *eval_place_in(Specialiser *s, const Expr *expr, bool reads) {
    Place *place = NEW(s->arena, Place);
    place->expr = expr;
    bool is_attribute = expr->kind == EXPR_ATTRIBUTE;
    if (!is_attribute && expr->kind != EXPR_SUBSCRIPT) {
        place->value = eval(s, expr);
        return place;
    }
    place->holder = eval_place_in(s, is_attribute ? expr->attribute.object : expr->subscript.object, true);
    Term *object = place->holder->value;
    place->key = is_attribute ? make_string(s, expr->attribute.name) : eval_index(s, object, expr->subscript.index);
    locate(s, expr->span);
    if (!reads) return place;
    Term *value = is_attribute ? get_attribute(s, object, expr->attribute.name) : get_item(s, object, place->key);
    place->value = usable(s, value, NULL);
    return place;
}

Place *eval_place(Specialiser *s, const Expr *target) {
    return eval_place_in(s, target, false);
}

bool is_in_record(Specialiser *s, const Place *place) {
    const Term *object = place->holder ? place->holder->value : s->none;
    return object->kind == TERM_RECORD && class_member(s, object->class, "_updated");
}

static bool is_parameter(const Scope *scope, Name name) {
    return scope->def && scope_slot(scope, name) >= 0 && scope_slot(scope, name) < scope->def->params.count;
}

void update_record(Specialiser *s, const Place *place, const char *symbol, Term *value) {
    Term *path = make_tuple(s, (TermList){0});
    for (; is_in_record(s, place); place = place->holder)
        path = operate(s, OPR_ADD, make_tuple(s, TERMS(place->key)), path);
    Term *record =
        try_method(s, place->value, "_updated", ARGS(path, symbol ? make_string(s, symbol) : s->none, value));
    if (record->kind == TERM_NONE) return;
    const Expr *expr = place->expr;
    if (expr->kind == EXPR_NAME && s->at.rules.scalars->is_strict && is_parameter(s->at.frame->scope, expr->name))
        unsupported(s, arena_printf(s->arena, "changing the argument '%s' in place", expr->name),
                    "change a copy under another name, and return it");
    if (expr->kind == EXPR_NAME)
        write_name(s, expr->name, record);
    else if (expr->kind == EXPR_SUBSCRIPT)
        set_item(s, place->holder->value, place->key, record);
    else
        unsupported(s, arena_printf(s->arena, "changing %s here", describe(s, record)), "put it in a variable first");
}

Term *as_assigned(Specialiser *s, Term *value) {
    bool has_hook = value->kind == TERM_RECORD && !in_library(s) && class_member(s, value->class, "_assigned");
    return has_hook ? try_method(s, value, "_assigned", (Args){0}) : value;
}

TermList records_as_arrays(Specialiser *s, const Namespace *home, TermList args) {
    if (in_library(s) || strncmp(home->name, "numpy", strlen("numpy")) != 0) return args;
    args = make_tuple(s, args)->items;
    EACH (i, args)
        if (args.items[i]->kind == TERM_RECORD && class_member(s, args.items[i]->class, "_as_numpy"))
            args.items[i] = try_method(s, args.items[i], "_as_numpy", (Args){0});
    return args;
}

Term *store_outputs(Specialiser *s, const Expr *call, Term *result) {
    if (result->kind != TERM_RECORD || !streq(result->class->name, "WithOutputs") || in_library(s)) return result;
    EACH (i, item(result, 1)->items) {
        const Expr *argument = i < call->call.args.count ? call->call.args.items[i] : NULL;
        Term *output = item(item(result, 1), i);
        if (output->kind == TERM_NONE) continue;
        if (!argument || argument->kind == EXPR_STARRED)
            unsupported(s, "passing an argument that the function changes in this way", "pass it by position");
        if (argument->kind == EXPR_NAME || argument->kind == EXPR_ATTRIBUTE || argument->kind == EXPR_SUBSCRIPT)
            assign(s, argument, output);
    }
    return item(result, 0);
}

static Term *eval_decorator(Specialiser *s, void *stmt) {
    return eval(s, ((const Stmt *)stmt)->class_def.decorators.items[0]);
}

static Class *declared_class(Specialiser *s, const Stmt *stmt, Class *base) {
    Class **known = (Class **)map_slot(&s->classes, (const void *)&stmt, sizeof(Stmt *));
    if (*known) return *known;
    Class *class = arena_copy(s->arena, &(Class){.name = stmt->class_def.name, .base = base}, sizeof(Class));
    EACH (i, stmt->class_def.body) {
        const Stmt *inner = stmt->class_def.body.items[i];
        locate(s, inner->span);
        if (inner->kind == STMT_ANN_ASSIGN && inner->ann_assign.target->kind == EXPR_NAME)
            PUSH(s->arena, class->fields, inner);
        else if (inner->kind != STMT_PASS && inner->kind != STMT_EXPR)
            unsupported(s, "anything but annotated fields in this class", "write its methods as functions");
    }
    return *known = class;
}

static Term *eval_base(Specialiser *s, void *stmt) {
    return eval(s, ((const Stmt *)stmt)->class_def.bases.items[0]);
}

/* Returns NULL unless the class derives from typing.NamedTuple and has nothing but fields. */
static Term *declare_named_tuple(Specialiser *s, const Stmt *stmt) {
    Term *base, *fields = make_tuple(s, (TermList){0}), *defaults = make_tuple(s, (TermList){0});
    if (stmt->class_def.bases.count != 1 || !try_action(s, eval_base, (void *)stmt, &base) ||
        base->kind != TERM_CLASS || !streq(base->class->name, "NamedTuple"))
        return NULL;
    EACH (i, stmt->class_def.body) {
        const Stmt *inner = stmt->class_def.body.items[i];
        if (inner->kind == STMT_PASS || inner->kind == STMT_EXPR) continue;
        if (inner->kind != STMT_ANN_ASSIGN || inner->ann_assign.target->kind != EXPR_NAME) return NULL;
        if (defaults->items.count && !inner->ann_assign.value)
            fail(s, "TypeError", NULL, "Non-default namedtuple field %s cannot follow default field",
                 inner->ann_assign.target->name);
        PUSH(s->arena, fields->items, make_string(s, inner->ann_assign.target->name));
        if (inner->ann_assign.value) PUSH(s->arena, defaults->items, eval(s, inner->ann_assign.value));
    }
    Args args = ARGS(make_string(s, stmt->class_def.name), fields);
    PUSH(s->arena, args.names, intern(s->cx, "defaults"));
    PUSH(s->arena, args.keyword, defaults);
    return call_library(s, "collections", "namedtuple", args);
}

Term *declare_record(Specialiser *s, const Stmt *stmt) {
    if (!stmt->class_def.decorators.count) return declare_named_tuple(s, stmt);
    Term *decorator;
    if (stmt->class_def.decorators.count != 1 || !try_action(s, eval_decorator, (void *)stmt, &decorator)) return NULL;
    Term *base = decorator->kind == TERM_CLASS ? class_member(s, decorator->class, "_record_base") : NULL;
    if (!base) return NULL;
    Term *annotations = term_new(s, TERM_RECORD, declared_class(s, stmt, base->class));
    EACH (i, annotations->class->fields)
        PUSH(s->arena, annotations->items, eval(s, annotations->class->fields.items[i]->ann_assign.annotation));
    locate(s, stmt->span);
    return call(s, decorator, ARGS(annotations));
}

INTRINSIC(fields_of) {
    return make_tuple(s, args[0]->items);
}

INTRINSIC(field_names) {
    Term *names = make_tuple(s, (TermList){0});
    EACH (i, args[0]->class->fields)
        PUSH(s->arena, names->items, make_string(s, args[0]->class->fields.items[i]->ann_assign.target->name));
    return names;
}

INTRINSIC(class_of_record) {
    return term_new(s, TERM_CLASS, args[0]->class);
}

const Intrinsic record_intrinsics[] = {
    {"fields_of", fields_of, 0},
    {"field_names", field_names, 0},
    {"class_of", class_of_record, 0},
    {NULL, NULL, 0},
};
