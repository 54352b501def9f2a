/* Class statements.
 *
 * The members of a class are variables of the scope that holds the statement, under names that no program can spell.
 * So they are captured, joined and rebound as any variable is. What Python's `object` does, and what dataclasses and
 * enums add, is in the library: see _classes.py. */
#include "frontend/classes.h"

static Class *library_class(Specialiser *s, const char *name) {
    return library_name(s, "_classes", name)->class;
}

/* Generic[T], Protocol and ABC change nothing at run time. */
static bool is_mere_hint(const Term *base) {
    return base->kind == TERM_RECORD && streq(base->class->name, "_Hint") && !base->class->own;
}

static Class *find_base(Specialiser *s, const Stmt *stmt, bool *has_str) {
    Class *root = library_class(s, "object"), *found = root;
    EACH (i, stmt->class_def.bases) {
        Term *base = eval(s, stmt->class_def.bases.items[i]);
        if (is_mere_hint(base) || (base->kind == TERM_CLASS && base->class == root)) continue;
        bool can_derive = base->kind == TERM_CLASS &&
                          (class_member(s, base->class, "_construct") || class_derives(base->class, exception_root(s)));
        if (found != root && can_derive)
            unsupported(s, "a class with several bases", "derive from one, and keep the other as an attribute");
        if (can_derive)
            found = base->class;
        else if (same_term(base, library_name(s, "builtins", "str")) && stmt->class_def.bases.count > 1)
            *has_str = true;
        else
            unsupported(s, arena_printf(s->arena, "deriving from %s", describe(s, base)),
                        "keep one as an attribute instead");
    }
    return found;
}

static Class *class_for(Specialiser *s, const Stmt *stmt, Class *base) {
    Class **known = (Class **)map_slot(&s->classes, (const void *)&stmt, sizeof(Stmt *)), *class = *known;
    if (!class) {
        class = *known = NEW(s->arena, Class);
        *class = (Class){.name = stmt->class_def.name, .own = NEW(s->arena, OwnClass)};
        *class->own = (OwnClass){.stmt = stmt, .members = members_of_class(s, stmt)};
        if (class_derives(base, exception_root(s))) PUSH(s->arena, s->user_exceptions, class);
    }
    if (class_derives(base, class))
        unsupported(s, "a class that derives from itself", "give the new class another name");
    class->base = base;
    class->own->frame = s->at.frame;
    class->own->mixins.count = 0;
    if (!base->own && class_derives(base, exception_root(s)))
        PUSH(s->arena, class->own->mixins, library_class(s, "OwnException"));
    return class;
}

static Term *run_class_statement(Specialiser *s, void *data) {
    const Stmt *stmt = data;
    Term *term = declare_record(s, stmt);
    if (term) return term;
    Frame *frame = s->at.frame;
    bool has_str = false;
    Class *class = class_for(s, stmt, find_base(s, stmt, &has_str)), *outer = frame->defining;
    class->own->derives_from_str = has_str;
    frame->defining = class;
    exec_block(s, stmt->class_def.body);
    frame->defining = outer;
    locate(s, stmt->span);
    term = term_new(s, TERM_CLASS, class);
    Term *hook = class_member(s, class, "_subclassed");
    if (hook) call(s, hook, ARGS(term));
    for (int i = stmt->class_def.decorators.count - 1; i >= 0; i--) {
        Term *decorator = eval(s, stmt->class_def.decorators.items[i]);
        locate(s, stmt->class_def.decorators.items[i]->span);
        term = call(s, decorator, ARGS(term));
    }
    return term;
}

Term *define_class(Specialiser *s, const Stmt *stmt) {
    return deferring_errors(s, run_class_statement, (void *)stmt);
}

Class *own_class_of(Specialiser *s, const Term *term) {
    if (term->kind == TERM_NUMBER || is_object(term)) return term->class;
    if (term->kind != TERM_TUPLE || !term->text) return NULL;
    return map_get(&s->classes, (const void *)&term->text, sizeof(Name));
}

static Term *read_member(Specialiser *s, const Class *class, Name name) {
    Frame *frame = class->own->frame;
    if (frame->has_ended)
        unsupported(s, arena_printf(s->arena, "using the class '%s' after the call that defined it", class->name),
                    "define it at the top level");
    int slot = scope_slot(frame->scope, member_variable(s, class->own->stmt, name));
    Term *member = read_slot(s, s->at.unit, frame, slot);
    return member ? require_bound(s, member, name, true) : NULL;
}

/* The compiler's hooks start with one underscore, as a program's private names do. */
Term *own_member(Specialiser *s, const Class *class, Name name, bool sees_private) {
    bool is_visible = sees_private || name[0] != '_' || name[1] == '_';
    Term *member = is_visible && names_contain(class->own->members, name) ? read_member(s, class, name) : NULL;
    for (int i = class->own->mixins.count - 1; i >= 0 && !member; i--)
        member = class_member(s, class->own->mixins.items[i], name);
    return member;
}

static Term *unbound_member(Specialiser *s, const Class *class, Name name) {
    for (; class->own; class = class->base) {
        Term *member = own_member(s, class, name, true);
        if (member) return member;
    }
    return class_member(s, class, name);
}

static Term *bind(Specialiser *s, Term *member, Term *object, Class *class) {
    if (!member) return NULL;
    bool is_record = member->kind == TERM_RECORD;
    if (is_record && class_member(s, member->class, "__get__"))
        return try_method(s, member, "__get__", ARGS(object ? object : s->none, term_new(s, TERM_CLASS, class)));
    bool is_function = member->kind == TERM_FUNCTION || (is_record && class_member(s, member->class, "_wrapped"));
    return is_function && object ? make_method(s, member, object) : member;
}

Term *bound_member(Specialiser *s, Class *class, Term *object, Name name) {
    return bind(s, unbound_member(s, class, name), object, class);
}

void set_member(Specialiser *s, const Class *class, Name name, Term *value) {
    if (!names_contain(class->own->members, name))
        unsupported(s, arena_printf(s->arena, "adding '%s' to the class '%s'", name, class->name),
                    "give it a first value in the body of the class");
    write_variable(s, class->own->frame, member_variable(s, class->own->stmt, name), value);
}

static Name name_in(Specialiser *s, const Term *string) {
    return intern(s->cx, string_text(s, string));
}

INTRINSIC(test_own_class) {
    return make_constant_bool(s, args[0]->kind == TERM_CLASS && args[0]->class->own);
}

INTRINSIC(test_str_base) {
    return make_constant_bool(s, args[0]->class->own->derives_from_str);
}

INTRINSIC(own_class) {
    Class *class = own_class_of(s, args[0]);
    return class ? term_new(s, TERM_CLASS, class) : s->none;
}

INTRINSIC(base_class) {
    return args[0]->class->base ? term_new(s, TERM_CLASS, args[0]->class->base) : s->none;
}

INTRINSIC(mix_in) {
    PUSH(s->arena, args[0]->class->own->mixins, args[1]->class);
    return args[0];
}

INTRINSIC(member_names) {
    const Class *class = args[0]->class;
    Term *names = make_tuple(s, (TermList){0});
    EACH (i, class->own->members)
        if (read_member(s, class, class->own->members.items[i]))
            PUSH(s->arena, names->items, make_string(s, class->own->members.items[i]));
    return names;
}

/* Pairs of a name and its annotation as it is written. */
INTRINSIC(annotated_names) {
    StmtList body = args[0]->class->own->stmt->class_def.body;
    Term *pairs = make_tuple(s, (TermList){0});
    EACH (i, body) {
        const Stmt *stmt = body.items[i];
        if (stmt->kind != STMT_ANN_ASSIGN || stmt->ann_assign.target->kind != EXPR_NAME) continue;
        Span span = stmt->ann_assign.annotation->span;
        const char *text = arena_string(s->arena, span.source->text + span.start, span.end - span.start);
        PUSH(s->arena, pairs->items,
             make_tuple(s, TERMS(make_string(s, stmt->ann_assign.target->name), make_string(s, text))));
    }
    return pairs;
}

/* raw_member(class, name, default) */
INTRINSIC(raw_member) {
    Term *member = unbound_member(s, args[0]->class, name_in(s, args[1]));
    return member ? member : args[2];
}

/* inherited(class, object, name) */
INTRINSIC(inherited) {
    Class *base = args[0]->class->base;
    bool is_class = args[1]->kind == TERM_CLASS;
    if (!base->own && class_derives(base, exception_root(s))) base = library_class(s, "OwnException");
    Term *member = bind(s, unbound_member(s, base, name_in(s, args[2])), is_class ? NULL : args[1],
                        is_class ? args[1]->class : class_of(s, args[1]));
    if (!member)
        fail(s, "AttributeError", NULL, "no base of '%s' has the attribute '%s'", args[0]->class->name, args[2]->text);
    return member;
}

/* The class and the first argument of the method that called super(). */
INTRINSIC(enclosing_method) {
    Frame *frame = s->at.frame;
    while (frame->scope->home) frame = frame->caller;
    while (frame && !frame->scope->owner) frame = frame->parent;
    if (!frame || !frame->scope->def->params.count)
        fail(s, "RuntimeError", NULL, "super() needs to be called from a method");
    return make_tuple(s, TERMS(term_new(s, TERM_CLASS, frame->scope->owner), read_slot(s, s->at.unit, frame, 0)));
}

/* with_class(value, class): a number or a named tuple that has the class's methods. */
INTRINSIC(with_class) {
    Term *term = term_copy(s, args[0]);
    if (term->kind == TERM_NUMBER)
        term->class = args[1]->class;
    else
        *map_slot(&s->classes, (const void *)&term->text, sizeof(Name)) = args[1]->class;
    return term;
}

const Intrinsic class_intrinsics[] = {
    {"is_own_class", test_own_class, 0},
    {"derives_from_str", test_str_base, 0},
    {"own_class", own_class, 0},
    {"base_class", base_class, 0},
    {"mix_in", mix_in, 0},
    {"member_names", member_names, 0},
    {"annotated_names", annotated_names, 0},
    {"raw_member", raw_member, 0},
    {"inherited", inherited, 0},
    {"enclosing_method", enclosing_method, 0},
    {"with_class", with_class, 0},
    {NULL, NULL, 0},
};
