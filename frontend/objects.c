/* Instances of a program's own classes.
 *
 * An instance is a value with an origin, as a dict is: see containers.c. Its items are its attributes, in the order of
 * its class's list, and NULL where it has none. So its numbers stay in registers, its constants stay known, and it can
 * go into a kernel.
 *
 * Where a change cannot be followed at compile time, as for an object in a list, the program starts again with that
 * attribute in a box, which all copies of the value share. `is` needs a box too, to have something to compare. */
#include "frontend/classes.h"

static int attribute_position(const Class *class, Name name) {
    EACH (i, class->own->attributes)
        if (class->own->attributes.items[i]->name == name) return i;
    return -1;
}

static int add_attribute(Specialiser *s, const Class *class, Name name) {
    if (attribute_position(class, name) < 0)
        PUSH(s->arena, class->own->attributes, arena_copy(s->arena, &(Attribute){name, false}, sizeof(Attribute)));
    return attribute_position(class, name);
}

static Term *stored_at(const Term *object, int position) {
    return position >= 0 && position < object->items.count ? item(object, position) : NULL;
}

static void store_at(Specialiser *s, Term *object, int position, Term *value) {
    while (object->items.count <= position) PUSH(s->arena, object->items, NULL);
    object->items.items[position] = value;
}

static Value *is_set(Specialiser *s, Term *stored) {
    if (is_box(stored)) return truth(s, make_int(s, list_length(s, stored)));
    return stored && stored->kind == TERM_MAYBE ? leaf(stored, 0) : build_bool(&s->b, stored != NULL);
}

static Term *contents(Specialiser *s, void *data) {
    Term *stored = data;
    if (is_box(stored)) return list_load(s, stored, build_i64(&s->b, 0));
    return stored->kind == TERM_MAYBE ? item(stored, 0) : stored;
}

typedef struct {
    Term *object;
    Name name;
} Lookup;

static Term *look_in_class(Specialiser *s, void *data) {
    const Lookup *lookup = data;
    Term *member = bound_member(s, lookup->object->class, lookup->object, lookup->name);
    if (member) return member;
    raise_error(s, "AttributeError",
                make_string(s, arena_printf(s->arena, "'%s' object has no attribute '%s'", lookup->object->class->name,
                                            lookup->name)));
}

Term *object_attribute(Specialiser *s, Term *object, Name name) {
    Term *stored = stored_at(object, attribute_position(object->class, name));
    return stored ? branch(s, is_set(s, stored), contents, stored, look_in_class, &(Lookup){object, name}) : NULL;
}

static bool holds_instance(const Term *term, const Class *class) {
    if (!term) return false;
    EACH (i, term->items)
        if (holds_instance(item(term, i), class)) return true;
    return is_object(term) && term->class == class;
}

/* A function that is stored outlives the method that made it, so it takes its variables along now. */
static Term *closed_for_storing(Specialiser *s, Term *value) {
    Frame *frame = s->at.frame;
    while (frame->scope->home && frame->caller) frame = frame->caller;
    return frame->scope->owner ? close_over(s, value, frame) : value;
}

void set_object_attribute(Specialiser *s, Term *object, Name name, Term *value) {
    object = refreshed(s, object);
    int position = add_attribute(s, object->class, name);
    value = closed_for_storing(s, thaw(s, name, value));
    if (is_box(stored_at(object, position))) {
        fill_box(s, item(object, position), value);
        return;
    }
    const char *obstacle = obstacle_to_change(s, object->origin);
    if (obstacle) {
        offer_remedy(s, &object->class->own->attributes.items[position]->is_boxed);
        unsupported(s, arena_printf(s->arena, "changing %s %s", describe(s, object), obstacle),
                    "change a copy, and use or return that");
    }
    if (holds_instance(value, object->class))
        unsupported(s, arena_printf(s->arena, "%s that holds itself or another of its class", describe(s, object)),
                    value->kind == TERM_FUNCTION || value->kind == TERM_METHOD || holds_kind(value, TERM_FUNCTION)
                        ? "write the function as a method, or have it use local variables and not `self`"
                        : "keep the nodes in a list, and link them by their positions, with -1 for none");
    Term *changed = term_copy(s, object);
    store_at(s, changed, position, value);
    change_container(s, object, changed);
}

Value *is_same_object(Specialiser *s, Term *a, Term *b) {
    if (a->class != b->class) return build_bool(&s->b, false);
    int position = add_attribute(s, a->class, intern(s->cx, "<identity>"));
    Term *first = stored_at(a, position), *second = stored_at(b, position);
    if (first && second) return build2(&s->b, OP_EQ, leaf(first, 0), leaf(second, 0));
    offer_remedy(s, &a->class->own->attributes.items[position]->is_boxed);
    unsupported(s, arena_printf(s->arena, "comparing %s by identity here", describe(s, a)), "compare its attributes");
}

INTRINSIC(new_object) {
    Term *object = term_new(s, TERM_RECORD, args[0]->class);
    object->origin = origin_new(s, NULL);
    EACH (i, object->class->own->attributes) {
        const Attribute *attribute = object->class->own->attributes.items[i];
        if (!attribute->is_boxed) continue;
        const char *role = arena_printf(s->arena, "the attribute '%s' of %s", attribute->name, describe(s, object));
        store_at(s, object, i, make_box(s, attribute, role));
    }
    return object;
}

/* store_attribute(object or class, name, value), past any __setattr__. */
INTRINSIC(store_attribute) {
    Name name = intern(s->cx, string_text(s, args[1]));
    if (args[0]->kind == TERM_CLASS)
        set_member(s, args[0]->class, name, args[2]);
    else
        set_object_attribute(s, args[0], name, args[2]);
    return s->none;
}

INTRINSIC(attribute_names) {
    Term *names = make_tuple(s, (TermList){0});
    EACH (i, args[0]->items) {
        Name name = args[0]->class->own->attributes.items[i]->name;
        if (item(args[0], i) && name[0] != '<') PUSH(s->arena, names->items, make_string(s, name));
    }
    return names;
}

INTRINSIC(attribute_of) {
    return get_attribute(s, args[0], intern(s->cx, string_text(s, args[1])));
}

static Term *get_named(Specialiser *s, void *lookup) {
    return usable_or_none(s, get_attribute(s, ((Lookup *)lookup)->object, ((Lookup *)lookup)->name), NULL);
}

INTRINSIC(has_attribute) {
    Lookup lookup = {args[0], intern(s->cx, string_text(s, args[1]))};
    Term *stored = is_object(args[0]) ? stored_at(args[0], attribute_position(args[0]->class, lookup.name)) : NULL;
    if (stored && !class_member(s, args[0]->class, lookup.name)) return make_bool(s, is_set(s, stored));
    Checkpoint start = checkpoint(s);
    Term *unused;
    bool is_found = try_action(s, get_named, &lookup, &unused);
    roll_back(s, &start);
    if (!is_found && !(s->cx->diag.kind && streq(s->cx->diag.kind, "AttributeError"))) diag_raise(s->cx);
    return make_constant_bool(s, is_found);
}

const Intrinsic object_intrinsics[] = {
    {"new_object", new_object, 0},           {"store_attribute", store_attribute, TAKES_OPTIONALS},
    {"attribute_names", attribute_names, 0}, {"attribute_of", attribute_of, 0},
    {"has_attribute", has_attribute, 0},     {NULL, NULL, 0},
};
