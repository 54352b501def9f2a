/* Lists, and learning the type of their items.
 *
 * `[]` has no item type until something is added. If code was built on a type that later has to widen, the whole
 * program is specialised again; each list's type is kept under the place that made it, so the next run starts out
 * right.
 *
 * In a script, a short display such as `[0, 0.5]` keeps its integers by staying frozen. If an error then names a
 * frozen list, as when the program changes one, it is specialised again with all such lists widened to floats. */
#include "frontend/classes.h"

enum { MOST_ITEM_WORDS = 63, DEEPEST_NESTING = 8, LONGEST_MIXED = 16, SHORTEST_TABLE = 8 };

ListType *list_type(const Term *list) {
    ListType *type = list->list;
    while (type->merged_into) type = type->merged_into;
    return type;
}

static bool is_storable(const Term *term, const ListType *owner, int depth) {
    if (depth > DEEPEST_NESTING) return false;
    if (term->kind == TERM_LIST)
        return list_type(term) != owner &&
               (!list_type(term)->item || is_storable(list_type(term)->item, owner, depth + 1));
    EACH (i, term->items)
        if (item(term, i) ? !is_storable(item(term, i), owner, depth) : !is_object(term)) return false;
    return term->kind != TERM_FUNCTION && term->kind != TERM_PROBLEM && term->kind != TERM_MODULE;
}

/* Numba hands a list back with Python's numbers in it, and does not tell them from NumPy's itself. */
static Term *item_pattern(Specialiser *s, Term *term) {
    Term *pattern = generalise(s, term, true);
    if (s->at.user_rules.scalars->has_weak_scalars) return pattern;
    if (pattern->kind == TERM_NUMBER && (dtype_bytes(dtype_real(pattern->dtype)) == 8 || pattern->dtype == AKC_BOOL))
        pattern->dialect = DIALECT_PYTHON;
    if (pattern->kind == TERM_TUPLE)
        EACH (i, pattern->items) pattern->items.items[i] = item_pattern(s, item(pattern, i));
    return pattern;
}

/* Whether only the types of their numbers differ. */
static bool converts_to(const Term *term, const Term *pattern) {
    if (term->kind != pattern->kind || term->items.count != pattern->items.count) return false;
    EACH (i, term->items)
        if (!converts_to(item(term, i), item(pattern, i))) return false;
    return term->kind == TERM_NUMBER ? term->leaves.count <= pattern->leaves.count : term->kind == TERM_TUPLE;
}

/* Returns false if the list cannot hold such an item. */
static bool admit(Specialiser *s, ListType *type, Term *pattern) {
    Term *joined = type->item ? join(s, type->item, pattern) : pattern;
    if (!is_storable(joined, type, 0)) return false;
    s->must_restart |= type->item ? !same_pattern(joined, type->item) : type->was_read_blind;
    type->item = joined;
    return true;
}

bool merge_list_types(Specialiser *s, ListType *a, ListType *b) {
    if (a == b) return true;
    if ((b->item && !admit(s, a, b->item)) || (a->item && !admit(s, b, a->item))) return false;
    a->was_read_blind |= b->was_read_blind;
    a->is_numbas |= b->is_numbas;
    if (a->likely_length != b->likely_length) a->likely_length = -1;
    a->is_typed |= b->is_typed;
    a->is_fixed |= b->is_fixed;
    a->is_threads_own &= b->is_threads_own;
    a->is_read_by_threads |= b->is_read_by_threads;
    s->must_restart |= a->is_read_by_threads && a->is_changed_by_threads != b->is_changed_by_threads;
    a->is_changed_by_threads |= b->is_changed_by_threads;
    b->merged_into = a;
    return true;
}

static bool loses_integer(const Term *term, const Term *pattern) {
    if (term->kind == TERM_NUMBER) return pattern->kind == TERM_NUMBER && is_integer(term) && !is_integer(pattern);
    for (int i = 0; term->kind == TERM_TUPLE && pattern->kind == TERM_TUPLE && i < term->items.count; i++)
        if (loses_integer(item(term, i), item(pattern, i))) return true;
    return false;
}

static bool stays_mixed(Specialiser *s, TermList items, const Term *pattern) {
    if (s->mixed_lists == MIXED_WIDENED || items.count > LONGEST_MIXED || !s->at.user_rules.scalars->is_strict ||
        s->options->goal != GOAL_SCRIPT)
        return false;
    bool is_mixed = false;
    EACH (i, items) is_mixed |= loses_integer(items.items[i], pattern);
    if (is_mixed && s->mixed_lists == MIXED_NONE) s->mixed_lists = MIXED_FROZEN;
    return is_mixed;
}

void retry_mixed_lists(Specialiser *s) {
    if (s->mixed_lists != MIXED_BLAMED || s->must_restart) return;
    s->mixed_lists = MIXED_WIDENED;
    s->must_restart = true;
}

static bool is_plain_data(const Term *term) {
    EACH (i, term->items)
        if (term->kind != TERM_TUPLE || !is_plain_data(item(term, i))) return false;
    return term->kind == TERM_TUPLE ? !term->origin : term->kind == TERM_NUMBER && is_constant(term);
}

/* A long run of constants is copied from a table, since a call for each is slow to compile. */
static void append_all(Specialiser *s, Term *list, TermList items) {
    Value *at_end = build_i64(&s->b, -1);
    bool is_table = items.count >= SHORTEST_TABLE;
    EACH (i, items) is_table &= is_plain_data(items.items[i]);
    if (!is_table) {
        EACH (i, items) list_store(s, list, at_end, items.items[i], true);
        return;
    }
    build_for(&s->b, build_i64(&s->b, 0), build_i64(&s->b, items.count), build_i64(&s->b, 1), (ValueList){0});
    list_store(s, list, at_end, choose(s, items, param(s->b.region, 0)), true);
    build_close(&s->b, (ValueList){0});
    s->b.before = NULL;
}

ListType *list_site(Specialiser *s, const void *site) {
    uint64_t key = hash_mix(s->at.path, (uintptr_t)site);
    ListType **type = (ListType **)map_slot(&s->list_types, &key, sizeof key);
    if (*type) return *type;
    *type = NEW(s->arena, ListType);
    PUSH(s->arena, s->all_list_types, *type);
    return *type;
}

Term *make_list(Specialiser *s, const void *site, TermList items) {
    ListType *type = list_site(s, site);
    type->is_numbas = !s->at.user_rules.scalars->has_weak_scalars;
    type->constants.count = 0;
    if (!type->item) type->is_threads_own = s->at.user_rules.options & OPTION_IN_REGION;
    Term *list = static_list(s, type, items, imports_jax(s) && !in_library(s)), *pattern = NULL;
    if (list) return list;
    list = term_new(s, TERM_LIST, type);
    EACH (i, items) pattern = i ? join(s, pattern, items.items[i]) : items.items[i];
    if (pattern && (stays_mixed(s, items, pattern) || !admit(s, list_type(list), item_pattern(s, pattern)))) {
        Term *frozen = make_tuple(s, items);
        frozen->flags = TUPLE_IS_LIST;
        list = static_list(s, type, items,
                           !type->is_numbas && (holds_kind(frozen, TERM_ARRAY) || is_object(items.items[0]) ||
                                                holds_kind(frozen, TERM_FUNCTION)));
        return list ? list : frozen;
    }
    PUSH(s->arena, list->leaves, build_runtime(&s->b, RT_list_new, NULL, (ValueList){0}));
    append_all(s, list, items);
    list_type(list)->made_in = s->b.region;
    list_type(list)->likely_length = items.count;
    return list;
}

bool list_admits(Specialiser *s, const Term *list, TermList items) {
    EACH (i, items)
        if (!admit(s, list_type(list), item_pattern(s, items.items[i]))) return false;
    return true;
}

Term *list_like(Specialiser *s, const Term *model, TermList items) {
    Term *list = term_new(s, TERM_LIST, list_type(model));
    PUSH(s->arena, list->leaves, build_runtime(&s->b, RT_list_new, NULL, (ValueList){0}));
    append_all(s, list, items);
    return list;
}

Term *make_storage(Specialiser *s, const void *site, const char *role) {
    ListType *type = list_site(s, site);
    type->must_be_dynamic = true;
    type->role = role;
    return make_list(s, site, (TermList){0});
}

Value *list_length(Specialiser *s, Term *list) {
    Value *length = op_add_result(s->b.module, build_op(&s->b, OP_LIST_LENGTH, list->leaves), TY_I64);
    length->known_bits = EXTENT_BITS;
    return length;
}

static int item_width(ValueList words) {
    return words.count ? words.count : 1;
}

Term *list_item_as_seen(Specialiser *s, const Term *list, Term *item) {
    return list_type(list)->is_numbas && s->at.user_rules.scalars->has_weak_scalars ? as_python_scalars(s, item) : item;
}

static bool is_shared_by_threads(const Specialiser *s, const ListType *type) {
    return (s->at.user_rules.options & OPTION_IN_REGION) && !type->is_threads_own;
}

void note_item_change(Specialiser *s, ListType *type) {
    if (!is_shared_by_threads(s, type) || type->is_changed_by_threads) return;
    type->is_changed_by_threads = true;
    s->must_restart |= type->is_read_by_threads;
}

/* A race could otherwise give one array's memory with another's shape, or memory that has been freed. */
static bool must_copy_item(const Specialiser *s, ListType *type, ValueList words) {
    bool has_reference = false;
    EACH (i, words) has_reference |= type_is_reference(words.items[i]->type);
    if (!has_reference || !is_shared_by_threads(s, type)) return false;
    type->is_read_by_threads = true;
    return type->is_changed_by_threads;
}

Term *list_load(Specialiser *s, Term *list, Value *position) {
    ListType *type = list_type(list);
    if (!type->item) {
        type->was_read_blind = true;
        end_unreachable(s); /* nothing is ever added, so the check of the position has failed */
    }
    ValueList words = {0};
    list_holes(s, type->item, &words);
    Value *source = leaf(list, 0);
    if (must_copy_item(s, type, words)) {
        source = build_runtime(&s->b, RT_list_copy_item, NULL, VALUES(source, position));
        position = build_i64(&s->b, 0);
    }
    Value *first = build2(&s->b, OP_MUL, position, build_i64(&s->b, item_width(words)));
    EACH (i, words) {
        Op *load = build_op(&s->b, OP_LIST_LOAD, VALUES(source, build2(&s->b, OP_ADD, first, build_i64(&s->b, i))));
        words.items[i] = op_add_result(s->b.module, load, words.items[i]->type);
    }
    return list_item_as_seen(s, list, rebuild(s, type->item, &words));
}

_Noreturn static void refuse_in_storage(Specialiser *s, const char *role, const Term *joined, const Term *value) {
    if (joined->kind == TERM_PROBLEM && joined->problem->left)
        fail(s, "TypeError", "this is kept in memory, where it needs one type", "%s cannot be both %s and %s", role,
             describe(s, joined->problem->left), describe(s, value));
    fail(s, "TypeError", "this is kept in memory, where it needs one type, which holds no function and not itself",
         "%s cannot be %s", role, describe(s, value));
}

static void refuse_item(Specialiser *s, Term *list, Term *value) {
    ListType *type = list_type(list);
    Term *pattern = item_pattern(s, value), *joined = type->item ? join(s, type->item, pattern) : pattern;
    if (list->list->role) {
        offer_for_problems(s, joined);
        refuse_in_storage(s, list->list->role, joined, value);
    }
    bool is_tree = holds_kind(value, TERM_ARRAY) || holds_kind(type->item, TERM_ARRAY) || imports_jax(s) ||
                   holds_kind(value, TERM_FUNCTION) || (is_object(value) && joined->kind == TERM_PROBLEM);
    if (is_tree && !list->flags && retry_as_static(s, type)) return;
    offer_for_problems(s, joined);
    if (list->list->must_be_dynamic && s->static_failure.message) {
        attach_remedies(s);
        s->cx->diag = s->static_failure;
        diag_raise(s->cx);
    }
    const char *hint = type->item && is_instance_of(s, type->item, "slice")
                           ? "make the list as `[slice(None)] * a.ndim`, and set its items at constant positions"
                           : "a list's items must have one type; use a tuple, or two lists";
    fail(s, "TypeError", hint, "%s cannot hold %s", describe(s, list), describe(s, value));
}

void list_store(Specialiser *s, Term *list, Value *position, Term *value, bool inserts) {
    ListType *type = list_type(list);
    value = thaw(s, s, value);
    bool fits = type->item && value->kind == TERM_NUMBER && is_constant(value) &&
                same_pattern(join(s, type->item, value), type->item);
    PUSH(s->arena, type->constants, inserts && is_constant(value) ? value : s->none);
    fits |= type->is_fixed && converts_to(value, type->item);
    if (!fits && !admit(s, type, item_pattern(s, value))) {
        refuse_item(s, list, value);
        return;
    }
    note_stored(value, type);
    ValueList words = {0}, args = {0};
    fill_holes(s, list_type(list)->item, value, &words);
    if (words.count > MOST_ITEM_WORDS) unsupported(s, "a list with items this large", "use a 2-D array");
    int64_t references = 0;
    EACH (i, words) references |= (int64_t)type_is_reference(words.items[i]->type) << i;
    PUSH(s->arena, args, leaf(list, 0));
    if (inserts) {
        type = list_type(list);
        type->likely_length = type->likely_length >= 0 && type->made_in == s->b.region ? type->likely_length + 1 : -1;
        PUSH(s->arena, args, build_i64(&s->b, item_width(words)));
        PUSH(s->arena, args, build_i64(&s->b, references));
    }
    if (!inserts || !is_int(position, -1)) note_item_change(s, list_type(list));
    PUSH(s->arena, args, position);
    for (int i = 0; i < item_width(words); i++) PUSH(s->arena, args, words.count ? words.items[i] : position);
    build_runtime(&s->b, inserts ? RT_list_insert : RT_list_replace, NULL, args);
}
