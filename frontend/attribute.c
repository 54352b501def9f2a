/* Classes, records and attributes.
 *
 * The library's classes are immutable records: the annotated names of the class body are their fields. The methods of
 * numbers, strings, arrays and the other built-in kinds come from library classes too. */
#include "frontend/classes.h"

Class *class_new(Specialiser *s, const Stmt *stmt, Namespace *module) {
    Class *class = NEW(s->arena, Class);
    class->name = stmt->class_def.name;
    class->members = NEW(s->arena, Namespace);
    *class->members = (Namespace){
        .name = class->name, .definitions = definitions_of_class(module->definitions, stmt), .parent = module};
    if (stmt->class_def.bases.count) {
        class->base = eval(s, stmt->class_def.bases.items[0])->class;
        EACH (i, class->base->fields) PUSH(s->arena, class->fields, class->base->fields.items[i]);
    }
    StmtList fields = definitions_fields(class->members->definitions);
    EACH (i, fields) PUSH(s->arena, class->fields, fields.items[i]);
    return class;
}

Class *class_of(Specialiser *s, const Term *term) {
    static const char *const array_classes[][2] = {
        [DIALECT_NUMPY] = {"numpy._ndarray", "Array"},
        [DIALECT_CUDA] = {"numba.cuda._memory", "DeviceArray"},
    };
    if (dialect_is_jax(term->dialect))
        return library_name(s, "jax._array", term->kind == TERM_DTYPE ? "ScalarType" : "Array")->class;
    Class *own = own_class_of(s, term);
    if (own) return own;
    switch (term->kind) {
    case TERM_CLASS: return term->class->own ? class_member(s, term->class, "_metaclass")->class : NULL;
    case TERM_RECORD: return term->class;
    case TERM_ARRAY: return library_name(s, array_classes[term->dialect][0], array_classes[term->dialect][1])->class;
    case TERM_NUMBER: return library_name(s, "_types", "Number")->class;
    case TERM_DTYPE: return library_name(s, "_types", "Dtype")->class;
    case TERM_FUNCTION: return library_name(s, "_types", "Function")->class;
    case TERM_STRING: return library_name(s, "_strings", "String")->class;
    case TERM_TUPLE: return library_name(s, "_sequences", term->origin ? "StaticList" : "Tuple")->class;
    case TERM_LIST: return library_name(s, "_sequences", "List")->class;
    default: return NULL;
    }
}

bool class_derives(const Class *class, const Class *base) {
    while (class && class != base) class = class->base;
    return class != NULL;
}

bool is_instance_of(Specialiser *s, const Term *term, const char *builtin_class) {
    return term->kind == TERM_RECORD && class_derives(term->class, library_name(s, "builtins", builtin_class)->class);
}

Term *class_member(Specialiser *s, const Class *class, const char *name) {
    Name key = intern(s->cx, name);
    for (; class; class = class->base) {
        Term *member = class->own       ? own_member(s, class, key, false)
                       : class->members ? namespace_find(s, class->members, key)
                                        : NULL;
        if (member) return member;
    }
    return NULL;
}

Term *make_method(Specialiser *s, Term *function, Term *receiver) {
    if (function->flags & OPTION_PROPERTY) return call(s, function, ARGS(receiver));
    Term *method = term_new(s, TERM_METHOD, NULL);
    method->items = make_tuple(s, TERMS(function, receiver))->items;
    return method;
}

Term *construct(Specialiser *s, Class *class, Args args) {
    Term *record = term_new(s, TERM_RECORD, class);
    Term *constructor = class_member(s, class, class->own ? "_construct" : "__new__");
    if (constructor) return call(s, make_method(s, constructor, term_new(s, TERM_CLASS, class)), args);
    if (args.keyword.count || args.positional.count != class->fields.count)
        fail(s, "TypeError", NULL, "%s() takes %d positional arguments", class->name, class->fields.count);
    record->items = make_tuple(s, args.positional)->items;
    return record;
}

static Term *find_attribute(Specialiser *s, Term *object, Name name) {
    Class *class = class_of(s, object);
    if (class && class->own) {
        Term *attribute = is_object(object) ? object_attribute(s, object, name) : NULL;
        return attribute ? attribute : bound_member(s, class, object, name);
    }
    if (class && object->kind == TERM_RECORD)
        EACH (i, class->fields)
            if (class->fields.items[i]->ann_assign.target->name == name) return item(object, i);
    Term *member = class_member(s, class, name);
    return member && member->kind == TERM_FUNCTION ? make_method(s, member, object) : member;
}

/* A named tuple's label is its name and then its fields, with spaces or commas between. */
static bool has_field(const char *label, Name name) {
    for (const char *at = label; (at = strstr(at + 1, name));)
        if (strchr(" ,", at[-1]) && strchr(" ,", at[strlen(name)])) return true;
    return false;
}

static Term *find_in_class(Specialiser *s, Term *class, Name name) {
    if (streq(name, "__name__") || streq(name, "__qualname__")) return make_string(s, class->class->name);
    if (!class->class->own) return class_member(s, class->class, name);
    Term *attribute = find_attribute(s, class, name);
    return attribute ? attribute : bound_member(s, class->class, NULL, name);
}

static void suggest_attributes(Specialiser *s, Suggestion *suggestion, const Term *object) {
    const Class *class = object->kind == TERM_CLASS ? object->class : class_of(s, object);
    for (; class; class = class->base) {
        if (class->members) suggest_names(s, suggestion, class->members);
        if (!class->own) continue;
        EACH (i, class->own->members) suggest(suggestion, class->own->members.items[i]);
        EACH (i, class->own->attributes)
            if (class->own->attributes.items[i]->name != suggestion->word)
                suggest(suggestion, class->own->attributes.items[i]->name);
    }
}

_Noreturn static void refuse_attribute(Specialiser *s, const Term *object, Name name) {
    Suggestion suggestion = {.word = name};
    suggest_attributes(s, &suggestion, object);
    bool is_users =
        own_class_of(s, object) || object->kind == TERM_NONE || (object->kind == TERM_CLASS && object->class->own);
    const char *hint =
        object->kind == TERM_NONE ? "a function with no `return`, or one that works in place, gives None" : NULL;
    fail(s, "AttributeError", suggestion.best ? arena_printf(s->arena, "did you mean '%s'?", suggestion.best) : hint,
         "%s has no attribute '%s'%s", describe(s, object), name, is_users ? "" : " that akc supports");
}

/* The library's private members trust their arguments. A named tuple's start with an underscore too. */
void require_public(Specialiser *s, Term *object, Name name) {
    bool is_public = name[strlen(name) - 1] == '_' || strstr("_asdict _field_defaults _fields _make _replace", name);
    const Class *class = object->kind == TERM_CLASS ? object->class : class_of(s, object);
    if (!is_public && class && !class->own && class_member(s, class, name)) refuse_attribute(s, object, name);
}

Term *get_attribute(Specialiser *s, Term *object, Name name) {
    if (object->kind == TERM_MODULE) {
        Term *term = module_attribute(s, object->module, name);
        return term->kind == TERM_FUNCTION && (term->flags & OPTION_PROPERTY) ? call(s, term, (Args){0}) : term;
    }
    Term *attribute = object->kind == TERM_CLASS ? find_in_class(s, object, name) : NULL;
    if (object->kind == TERM_TUPLE && object->text && has_field(object->text, name))
        return call_library(s, "collections", "_field", ARGS(object, make_string(s, name)));
    if (object->kind != TERM_CLASS) attribute = find_attribute(s, object, name);
    if (!attribute && object->kind == TERM_TUPLE && object->text)
        attribute = call_library(s, "collections", "_field", ARGS(object, make_string(s, name)));
    if (!attribute && object->kind == TERM_RECORD)
        attribute = try_method(s, object, "__getattr__", ARGS(make_string(s, name)));
    if (!attribute && object->kind == TERM_FUNCTION && object->scope == library_name(s, "builtins", "str")->scope)
        attribute = class_member(s, library_name(s, "_strings", "String")->class, name);
    if (!attribute) refuse_attribute(s, object, name);
    return attribute;
}

/* An array is a value here, not an object, so a new shape goes to each variable that is known to hold this one. For an
 * argument or a global that must include the caller's, and the error has the function expanded in place. */
static void set_shape(Specialiser *s, const Expr *holder, Term *array, Term *shape) {
    Unit *unit = s->at.unit;
    if (holder->kind != EXPR_NAME ||
        (unit->caller && leaf(array, 0)->region == unit->func->body && !leaf(array, 0)->op))
        unsupported(s, "assigning to the shape of this array", "write a = a.reshape(shape)");
    Term *reshaped = try_method(s, array, "_with_shape", ARGS(shape));
    EACH (slot, unit->slots)
        if (slot_term(s, slot) == array && !unit->owners.items[slot]->has_ended) write_slot(s, slot, reshaped);
    write_name(s, holder->name, reshaped);
}

void set_attribute(Specialiser *s, const Expr *target, Term *object, Term *value) {
    if (object->kind == TERM_ARRAY && !is_jax(object) && streq(target->attribute.name, "shape"))
        set_shape(s, target->attribute.object, object, value);
    else if (object->kind == TERM_CLASS && object->class->own)
        set_member(s, object->class, target->attribute.name, value);
    else if (!try_method(s, object, "__setattr__", ARGS(make_string(s, target->attribute.name), value)))
        unsupported(s, arena_printf(s->arena, "assigning to an attribute of %s", describe(s, object)),
                    "use a variable or an array element");
}

Term *try_method(Specialiser *s, Term *object, const char *name, Args args) {
    Term *method = find_attribute(s, object, intern(s->cx, name));
    return method ? call(s, method, args) : NULL;
}
