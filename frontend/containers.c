/* Dicts, and lists whose length is known at compile time.
 *
 * Both are values, as tuples are, so that their items may differ in type and stay in registers. Changing one puts its
 * new value in every variable that holds it. To find those, each has an origin. Where paths meet the origins add up,
 * and a change is refused if some variable only might hold the object.
 *
 * A list is static if it has arrays of several types, or is a tree of a JAX program, whose short displays and
 * comprehensions are static from the start. Its place in the text remembers that over a restart. If a static list then
 * cannot be changed, or is named in the error that ends the compilation, the program starts again with a real list. */
#include "frontend/specialiser.h"

typedef VEC(Origin *) OriginList;

struct Origin {
    OriginList objects; /* those that it may be. The other fields describe an origin that is its own only object */
    const Unit *unit;
    const Op *enclosure, *loop;
    ListType *site;   /* that made a list */
    ListType *holder; /* a real list that has a copy of it */
    bool was_changed;
};

/* The innermost op whose region cannot change the variables around it. */
static const Op *enclosure_of(const Region *region) {
    const Op *op = region->owner;
    while (op && (op->code == OP_IF || op->code == OP_BLOCK || op->code == OP_FOR || op->code == OP_LOOP ||
                  op->code == OP_TRY))
        op = op->parent->owner;
    return op;
}

Origin *origin_new(Specialiser *s, ListType *site) {
    Origin *origin = NEW(s->arena, Origin);
    *origin = (Origin){
        .unit = s->at.unit, .enclosure = enclosure_of(s->b.region), .loop = enclosing_loop(s->b.region), .site = site};
    PUSH(s->arena, origin->objects, origin);
    return origin;
}

static bool may_be(const Origin *origin, const Origin *object) {
    EACH (i, origin->objects)
        if (origin->objects.items[i] == object) return true;
    return false;
}

Origin *join_origins(Specialiser *s, Origin *a, Origin *b) {
    if (a == b || !a || !b) return a ? a : b;
    Origin *both = NEW(s->arena, Origin);
    EACH (i, a->objects) PUSH(s->arena, both->objects, a->objects.items[i]);
    EACH (i, b->objects)
        if (!may_be(a, b->objects.items[i])) PUSH(s->arena, both->objects, b->objects.items[i]);
    return both;
}

/* ---- Dicts */

enum { DICT_KEYS, DICT_VALUES };

bool is_dict(const Term *term) {
    return term->kind == TERM_RECORD && !term->class->own && streq(term->class->name, "dict");
}

Term *dict_ordered_as(Specialiser *s, Term *dict, const Term *model) {
    Term *keys = item(dict, DICT_KEYS), *wanted = item(model, DICT_KEYS);
    if (same_term(keys, wanted)) return dict;
    if (!is_constant(keys) || !is_constant(wanted)) return keys->items.count == wanted->items.count ? dict : NULL;
    Term *values = make_tuple(s, (TermList){0});
    EACH (i, wanted->items)
        EACH (k, keys->items)
            if (same_term(item(wanted, i), item(keys, k)))
                PUSH(s->arena, values->items, item(item(dict, DICT_VALUES), k));
    if (values->items.count != keys->items.count || values->items.count != wanted->items.count) return NULL;
    Term *ordered = term_copy(s, dict);
    ordered->items.items[DICT_KEYS] = wanted;
    ordered->items.items[DICT_VALUES] = values;
    return ordered;
}

/* ---- Which lists are static */

bool imports_jax(const Specialiser *s) {
    bool has_module =
        map_get(&s->modules, "jax", strlen("jax")) || map_get(&s->modules, "jax.numpy", strlen("jax.numpy"));
    return has_module && s->at.user_rules.scalars->has_weak_scalars;
}

bool holds_kind(const Term *term, TermKind kind) {
    if (!term) return false;
    EACH (i, term->items)
        if (holds_kind(item(term, i), kind)) return true;
    return term->kind == kind;
}

static bool is_wanted_static(const ListType *site) {
    while (site && !site->wants_static) site = site->merged_into;
    return site != NULL;
}

Term *static_list(Specialiser *s, ListType *site, TermList items, bool by_choice) {
    enum { LONGEST_BY_CHOICE = 32 };
    /* A list of slices is a subscript in the making, and is about to get entries of other types. */
    by_choice |= items.count && is_instance_of(s, items.items[0], "slice");
    by_choice &= items.count > 0 && items.count <= LONGEST_BY_CHOICE;
    if (site->must_be_dynamic || !(by_choice || is_wanted_static(site))) return NULL;
    Term *list = make_tuple(s, items);
    list->flags = TUPLE_IS_LIST;
    list->origin = origin_new(s, site);
    return list;
}

bool retry_as_static(Specialiser *s, ListType *type) {
    if (type->is_numbas || type->must_be_dynamic || (is_wanted_static(type) && !s->must_restart)) return false;
    return type->wants_static = s->must_restart = true;
}

/* Returns whether that is news. */
static bool make_dynamic(Specialiser *s, const Origin *origin) {
    bool is_news = false;
    EACH (i, origin->objects) {
        ListType *site = origin->objects.items[i]->site;
        if (!site || site->must_be_dynamic) continue;
        is_news = site->must_be_dynamic = s->must_restart = true;
    }
    return is_news;
}

void retry_blamed_lists(Specialiser *s) {
    TermList lists = s->described_lists.count ? s->described_lists : s->blamed_lists;
    if (s->must_restart) return;
    EACH (i, lists)
        if (make_dynamic(s, lists.items[i]->origin) && !s->static_failure.message) s->static_failure = s->cx->diag;
}

void offer_dynamic(Specialiser *s, const Origin *origin) {
    for (int i = 0; origin && i < origin->objects.count; i++)
        if (origin->objects.items[i]->site) offer_remedy(s, &origin->objects.items[i]->site->must_be_dynamic);
}

Term *with_own_origins(Specialiser *s, Term *term) {
    if (!term || (!term->items.count && !term->origin)) return term;
    Term *copy = term_copy(s, term);
    EACH (i, term->items) copy->items.items[i] = with_own_origins(s, item(term, i));
    if (!term->origin || !term->origin->objects.items[0]->loop) return copy;
    copy->origin = arena_copy(s->arena, &(Origin){.objects = term->origin->objects}, sizeof(Origin));
    return copy;
}

void note_stored(const Term *term, ListType *holder) {
    if (!term) return;
    for (int i = 0; term->origin && i < term->origin->objects.count; i++)
        term->origin->objects.items[i]->holder = holder;
    EACH (i, term->items) note_stored(item(term, i), holder);
}

static Term *unroll_generator(Specialiser *s, void *generator) {
    enum { LONGEST_UNROLLED = 8 };
    Term *items = usable(s, call_library(s, "_sequences", "_unroll", ARGS(generator)), NULL);
    if (items->items.count > LONGEST_UNROLLED) fail(s, NULL, NULL, "this comprehension is too long to unroll");
    return items;
}

Term *collect_list(Specialiser *s, const Expr *site, Term *generator) {
    Term *items;
    if (imports_jax(s) && !in_library(s) && try_action(s, unroll_generator, generator, &items))
        return make_list(s, site, items->items);
    return call_library(s, "builtins", "list", ARGS(generator));
}

/* ---- The results of a function that is compiled on its own, whose origins are those of its first call */

typedef struct {
    const Unit *unit;
    OriginList inner, outer;
} Translation;

static void pair_origins(Specialiser *s, Translation *t, const Term *pattern, const Term *given) {
    if (!pattern || !given || pattern->items.count != given->items.count) return;
    if (pattern->origin) {
        PUSH(s->arena, t->inner, pattern->origin);
        PUSH(s->arena, t->outer, given->origin);
    }
    EACH (i, pattern->items) pair_origins(s, t, item(pattern, i), item(given, i));
}

static Origin *translate_object(Specialiser *s, Translation *t, Origin *object) {
    Origin *outer = NULL;
    EACH (i, t->inner)
        if (may_be(t->inner.items[i], object)) outer = join_origins(s, outer, t->outer.items[i]);
    if (outer || object->unit != t->unit) return outer ? outer : object;
    outer = origin_new(s, object->site);
    outer->holder = object->holder;
    PUSH(s->arena, t->inner, object);
    PUSH(s->arena, t->outer, outer);
    return outer;
}

static Term *translate(Specialiser *s, Translation *t, Term *term) {
    if (!term || (!term->items.count && !term->origin)) return term;
    Term *copy = term_copy(s, term);
    EACH (i, term->items) copy->items.items[i] = translate(s, t, item(term, i));
    copy->origin = NULL;
    for (int i = 0; term->origin && i < term->origin->objects.count; i++)
        copy->origin = join_origins(s, copy->origin, translate_object(s, t, term->origin->objects.items[i]));
    return copy;
}

Term *with_callers_origins(Specialiser *s, const Unit *unit, Term *result, TermList given) {
    if (!result->items.count && !result->origin) return result;
    Translation t = {.unit = unit};
    EACH (i, given) {
        int capture = i - unit->patterns.count;
        pair_origins(s, &t, capture < 0 ? unit->patterns.items[i] : unit->captures.items[capture].pattern,
                     given.items[i]);
    }
    return translate(s, &t, result);
}

/* ---- Changes */

/* Whether a term holds what may be an object. If `counts_itself` is false, what is sure to be it does not count. */
static bool may_hold(const Term *term, const Origin *origin, bool counts_itself) {
    if (!term || (term->origin == origin && !counts_itself)) return false;
    for (int i = 0; term->origin && i < origin->objects.count; i++)
        if (may_be(term->origin, origin->objects.items[i])) return true;
    EACH (i, term->items)
        if (may_hold(item(term, i), origin, counts_itself)) return true;
    return false;
}

static bool is_in_use(const Unit *unit, int slot) {
    return !unit->owners.items[slot]->has_ended;
}

const char *obstacle_to_change(Specialiser *s, const Origin *origin) {
    const Unit *unit = s->at.unit;
    const Op *enclosure = enclosure_of(s->b.region);
    EACH (i, origin->objects) {
        const Origin *object = origin->objects.items[i];
        if (object->holder) return "that is in a list of varying length";
        bool is_inside = !enclosure || object->enclosure == enclosure ||
                         (object->enclosure && op_is_inside(object->enclosure, enclosure));
        if (object->unit != unit || !is_inside) return "from outside this function";
    }
    for (const Frame *frame = s->at.frame; frame; frame = frame->caller)
        if (frame->function && may_hold(item(frame->function, FUNCTION_CAPTURED), origin, true))
            return "that a returned function holds";
    EACH (slot, unit->slots)
        if (is_in_use(unit, slot) && may_hold(slot_term(s, slot), origin, false))
            return "that another variable holds on some paths only";
    return NULL;
}

static Term *replaced_in(Specialiser *s, Term *term, Term *changed) {
    if (!may_hold(term, changed->origin, true)) return term;
    if (term->origin == changed->origin) return changed;
    Term *copy = term_copy(s, term);
    EACH (i, term->items) copy->items.items[i] = replaced_in(s, item(term, i), changed);
    return copy;
}

/* Unless it is known to be a tree, such a list is not worth unrolling the loop for. */
static bool grows_in_loop(const Specialiser *s, const Term *old, const Term *value) {
    const Origin *object = old->origin->objects.items[0];
    return object->site && !is_wanted_static(object->site) && old->items.count != value->items.count &&
           enclosing_loop(s->b.region) != object->loop;
}

void change_container(Specialiser *s, Term *old, const Term *value) {
    if (!old->origin) fail(s, "TypeError", "make a new one", "%s cannot change", describe(s, old));
    if (old->kind == TERM_TUPLE && grows_in_loop(s, old, value) && make_dynamic(s, old->origin)) return;
    ListType *holder = old->origin->objects.items[0]->holder;
    if (holder && is_dict(old) && retry_as_static(s, holder)) return;
    const char *obstacle = obstacle_to_change(s, old->origin);
    if (!obstacle && may_hold(make_tuple(s, value->items), old->origin, true)) obstacle = "so that it holds itself";
    if (obstacle && is_dict(old)) offer_dynamic(s, old->origin);
    if (obstacle)
        unsupported(s, arena_printf(s->arena, "changing %s %s", describe(s, old), obstacle),
                    "change a copy, and use or return that");
    Term *changed = term_copy(s, old);
    changed->items = value->items;
    old->origin->was_changed = s->has_changed_container = true;
    Unit *unit = s->at.unit;
    EACH (slot, unit->slots)
        if (is_in_use(unit, slot) && may_hold(slot_term(s, slot), old->origin, true))
            write_slot(s, slot, replaced_in(s, slot_term(s, slot), changed));
}

/* Looks for an object's value. One that is like the known one is the best, since it shows that nothing has changed. */
static void find_current(Term *term, const Term *known, Term **found) {
    if (!term) return;
    if (term->origin == known->origin && (!*found || same_term(term, known))) *found = term;
    EACH (i, term->items) find_current(item(term, i), known, found);
}

static bool may_be_stale(const Specialiser *s, const Origin *origin) {
    const Origin *object = origin->objects.items[0];
    return origin->was_changed && object->unit == s->at.unit && !object->holder;
}

Term *refreshed(Specialiser *s, Term *term) {
    if (!term || term->kind == TERM_FUNCTION) return term;
    const Unit *unit = s->at.unit;
    Term *current = NULL;
    for (int slot = 0; term->origin && may_be_stale(s, term->origin) && slot < unit->slots.count; slot++)
        if (is_in_use(unit, slot)) find_current(slot_term(s, slot), term, &current);
    if (current) return current;
    current = term;
    EACH (i, term->items) {
        Term *part = refreshed(s, item(term, i));
        if (part != item(term, i) && current == term) current = term_copy(s, term);
        current->items.items[i] = part;
    }
    return current;
}

INTRINSIC(become) {
    change_container(s, args[0], args[1]);
    return s->none;
}

INTRINSIC(new_dict) {
    return make_dict(s, args[0]->items, args[1]->items);
}

static Term *call_plainly(Specialiser *s, void *function) {
    return usable(s, call(s, function, (Args){0}), NULL);
}

/* The error of a function, which makes or changes a dict, offers to make that a hash table. */
static Term *call_for_dict(Specialiser *s, Term *function, const Origin *origin) {
    Term *value;
    if (try_action(s, call_plainly, function, &value)) return value;
    s->offered = s->remedies;
    offer_dynamic(s, origin);
    attach_remedies(s);
    diag_raise(s->cx);
}

/* dict_here(static, dynamic): each is a function that makes it. */
INTRINSIC(dict_here) {
    Origin *origin = origin_new(s, list_site(s, &s->none));
    if (origin->site->must_be_dynamic) return call(s, args[1], (Args){0});
    Term *dict = term_copy(s, call_for_dict(s, args[0], origin));
    dict->origin = origin;
    return dict;
}

/* changing_dict(dict, function) */
INTRINSIC(changing_dict) {
    return call_for_dict(s, args[1], args[0]->origin);
}

/* new_storage(role) */
INTRINSIC(new_storage) {
    return make_storage(s, &s->none, string_text(s, args[0]));
}

/* All these lists have one type, so that the functions which take them are compiled once. */
INTRINSIC(integer_storage) {
    uint64_t path = s->at.path;
    s->at.path = 0;
    Term *list = make_storage(s, s, "an integer");
    s->at.path = path;
    if (!list->list->item) list->list->item = generalise(s, make_constant_int(s, 0), true);
    list->list->is_fixed = true;
    return list;
}

INTRINSIC(list_of) {
    Term *list = static_list(s, list_site(s, &s->none), args[0]->items, imports_jax(s));
    return list ? list : make_list(s, &s->none, args[0]->items);
}

INTRINSIC(prefer_static) {
    if (imports_jax(s)) retry_as_static(s, list_type(args[0]));
    return s->none;
}

INTRINSIC(test_static) {
    return make_constant_bool(s, args[0]->origin != NULL);
}

static bool comes_before(Specialiser *s, const Term *a, const Term *b) {
    if (a->kind == TERM_STRING && b->kind == TERM_STRING) return strcmp(a->text, b->text) < 0;
    return is_int(truth(s, operate(s, OPR_LT, (Term *)a, (Term *)b)), 1);
}

INTRINSIC(sorted_constants) {
    Term *sorted = make_tuple(s, args[0]->items);
    EACH (i, sorted->items) {
        Term *key = item(sorted, i);
        int place = i;
        for (; place && comes_before(s, key, item(sorted, place - 1)); place--)
            sorted->items.items[place] = item(sorted, place - 1);
        sorted->items.items[place] = key;
    }
    return sorted;
}

const Intrinsic container_intrinsics[] = {
    {"become", become, 0},
    {"new_dict", new_dict, 0},
    {"dict_here", dict_here, 0},
    {"changing_dict", changing_dict, 0},
    {"new_storage", new_storage, 0},
    {"integer_storage", integer_storage, 0},
    {"list_of", list_of, 0},
    {"prefer_static", prefer_static, 0},
    {"is_static_list", test_static, 0},
    {"sorted_constants", sorted_constants, 0},
    {NULL, NULL, 0},
};
