/* Subscripts. Single elements of arrays, tuples and lists are handled here, and everything else by the library. */
#include "frontend/specialiser.h"
#include "ir/races.h"

static Value *check_index(Specialiser *s, Value *index, Value *length, const char *message) {
    if (s->at.user_rules.options & OPTION_UNCHECKED) return build_wrap(&s->b, index, length);
    return build_index(&s->b, index, length, new_failure(s, "IndexError", message));
}

Value *checked_index(Specialiser *s, Term *index, Value *length, int axis) {
    if (!is_integer(index))
        fail(s, "IndexError", "use // to divide integers, or convert with int()",
             "an index must be an integer or a slice, not %s", describe(s, index));
    Value *position = s->at.user_rules.scalars->narrows_literals ? widened_index(s, index) : as_index(s, index);
    return check_index(s, position, length,
                       arena_printf(s->arena, "index {i} is out of bounds for axis %d with size {i}", axis));
}

Value *element_position(Specialiser *s, Term *array, TermList indices, bool is_checked) {
    Value *position = leaf(array, 1);
    EACH (axis, indices) {
        Value *index = is_checked ? checked_index(s, indices.items[axis], array_shape(array).items[axis], axis)
                                  : as_index(s, indices.items[axis]);
        position = build2(&s->b, OP_ADD, position, build2(&s->b, OP_MUL, index, array_strides(array).items[axis]));
    }
    return position;
}

void note_array(Specialiser *s, Term *array) {
    if (s->b.module->checks_races) note_layout(&s->b, leaf(array, 1), array_shape(array), array_strides(array), false);
}

Term *load_element(Specialiser *s, Term *array, Value *position) {
    Term *element = term_new(s, TERM_NUMBER, NULL);
    element->dtype = array->dtype;
    element->dialect = DIALECT_NUMPY;
    for (int part = 0; part < dtype_info[array->dtype].parts; part++) {
        PUSH(s->arena, element->leaves,
             build_load(&s->b, dtype_info[array->dtype].type, leaf(array, 0),
                        build2(&s->b, OP_ADD, position, build_i64(&s->b, part))));
        note_array(s, array);
    }
    return element;
}

void store_element(Specialiser *s, Term *array, Value *position, Term *value) {
    if (value->leaves.count > dtype_info[array->dtype].parts)
        fail(s, "TypeError", "store its .real or its abs()", "cannot store a complex number in %s", describe(s, array));
    if (is_integer(value) && s->at.rules.scalars->is_strict) value = as_python_scalars(s, value);
    value = cast_checked(s, value, (NumberType){array->dtype, DIALECT_NUMPY});
    EACH (part, value->leaves) {
        build_store(&s->b, leaf(array, 0), build2(&s->b, OP_ADD, position, build_i64(&s->b, part)), leaf(value, part));
        note_array(s, array);
    }
}

static TermList entries_of(Term *const *index) {
    return (*index)->kind == TERM_TUPLE && !(*index)->flags ? (*index)->items : (TermList){(Term **)index, 1, 0};
}

/* Whether the subscript of an array holds an index array or a mask. To NumPy, though not to Numba, a bool is a mask. */
static bool is_advanced(Specialiser *s, const Term *object, Term *index) {
    TermList entries = object->kind == TERM_ARRAY ? entries_of(&index) : (TermList){0};
    EACH (i, entries) {
        const Term *entry = entries.items[i];
        if (entry->kind == TERM_ARRAY || entry->kind == TERM_LIST || entry->kind == TERM_TUPLE ||
            is_instance_of(s, entry, "range"))
            return true;
        if (entry->kind == TERM_NUMBER && entry->dtype == AKC_BOOL && s->at.user_rules.scalars->has_weak_scalars)
            return true;
    }
    return false;
}

/* The indices, if there is one number for each axis; else an empty list with no items. */
static TermList scalar_indices(Term *const *index, int rank) {
    TermList indices = entries_of(index);
    EACH (i, indices)
        if (indices.items[i]->kind != TERM_NUMBER) return (TermList){0};
    return indices.count == rank ? indices : (TermList){0};
}

static Value *choose_value(Specialiser *s, ValueList options, Value *index) {
    bool is_table = options.count > 2 && !type_is_reference(options.items[0]->type);
    EACH (i, options) is_table &= options.items[i]->is_constant;
    if (is_table)
        return build_table(&s->b, arena_copy(s->arena, &(Table){options.count, options.items}, sizeof(Table)), index);
    if (options.count == 2)
        return build_select(&s->b, build2(&s->b, OP_NE, index, build_i64(&s->b, 0)), options.items[1],
                            options.items[0]);
    Value *chosen = options.items[0];
    for (int i = 1; i < options.count; i++)
        chosen = build_select(&s->b, build2(&s->b, OP_EQ, index, build_i64(&s->b, i)), options.items[i], chosen);
    return chosen;
}

Term *choose(Specialiser *s, TermList choices, Value *index) {
    if (index->is_constant) return choices.items[index->integer];
    Term *pattern = choices.items[0];
    EACH (i, choices) pattern = join(s, pattern, choices.items[i]);
    ValueList all = {0}, chosen = {0};
    EACH (i, choices) fill_holes(s, pattern, choices.items[i], &all);
    int width = all.count / choices.count;
    for (int hole = 0; hole < width; hole++) {
        ValueList options = {0};
        EACH (i, choices) PUSH(s->arena, options, all.items[i * width + hole]);
        PUSH(s->arena, chosen, choose_value(s, options, index));
    }
    /* Where the choices agree the value is an old one, and `rebuild` must not claim for it what only holds from here
     * on. */
    uint8_t *known_bits = NEW_ARRAY(s->arena, uint8_t, chosen.count);
    EACH (i, chosen) known_bits[i] = chosen.items[i]->known_bits;
    Term *term = rebuild(s, pattern, &(ValueList){chosen.items, chosen.count, 0});
    EACH (i, chosen) chosen.items[i]->known_bits = known_bits[i];
    return term;
}

static Term *tuple_item(Specialiser *s, Term *tuple, Term *index) {
    Value *position = as_index(s, index), *length = build_i64(&s->b, tuple->items.count);
    if (position->is_constant && position->integer >= -length->integer && position->integer < length->integer)
        return item(tuple, (int)(position->integer + (position->integer < 0 ? length->integer : 0)));
    if (position->is_constant || !tuple->items.count) {
        check(s, build2(&s->b, OP_ULT, build_wrap(&s->b, position, length), length), "IndexError",
              "tuple index {i} is out of range for length {i}", VALUES(position, length));
        if (!tuple->items.count) end_unreachable(s);
    }
    if (!in_library(s) || position->is_constant)
        position = check_index(s, position, length, "tuple index {i} is out of range for length {i}");
    Term *chosen = choose(s, tuple->items, position);
    if (!position->is_constant) offer_for_problems(s, chosen);
    if (has_problem(chosen) && !position->is_constant)
        fail(s, "TypeError", "use a constant index, or loop over it with `for`",
             "the items of %s have no common type, so its index must be known at compile time", describe(s, tuple));
    return chosen;
}

static bool is_known_int(const Term *term) {
    return term->kind == TERM_NUMBER && term->dtype == AKC_INT64 && leaf(term, 0)->is_constant;
}

/* The position that a bound of a forward slice stands for, or -1 if it is not a plain constant. */
static int known_bound(const Term *bound, int length, int fallback) {
    if (!is_known_int(bound)) return bound->kind == TERM_NONE ? fallback : -1;
    int64_t position = leaf(bound, 0)->integer;
    return position < -length ? 0 : position > length ? length : (int)(position < 0 ? position + length : position);
}

/* The library cuts shapes all the time, so that does not go through the general rules. */
static Term *tuple_slice(Specialiser *s, Term *tuple, Term *slice) {
    int length = tuple->items.count;
    int start = known_bound(item(slice, 0), length, 0), stop = known_bound(item(slice, 1), length, length);
    if (start >= 0 && stop >= 0 && item(slice, 2)->kind == TERM_NONE) {
        Term *run =
            make_tuple(s, start < stop ? (TermList){tuple->items.items + start, stop - start, 0} : (TermList){0});
        run->flags = tuple->flags;
        return run;
    }
    Term *bounds = try_method(s, slice, "span", ARGS(make_constant_int(s, tuple->items.count)));
    if (!is_constant(bounds))
        fail(s, "TypeError", "make it a list or an array first", "a slice of %s must be known at compile time",
             tuple->origin ? describe(s, tuple) : "a tuple");
    Term *part = make_tuple(s, (TermList){0});
    part->flags = tuple->flags;
    int64_t first = leaf(item(bounds, 0), 0)->integer, count = leaf(item(bounds, 1), 0)->integer,
            step = leaf(item(bounds, 2), 0)->integer;
    for (int64_t i = 0; i < count; i++) PUSH(s->arena, part->items, item(tuple, (int)(first + i * step)));
    return part;
}

/* A list's memory moves as it grows, so its indices are checked even where those of arrays are not. */
static Value *list_position(Specialiser *s, Term *list, Term *index) {
    return build_index(&s->b, as_index(s, index), list_length(s, list),
                       new_failure(s, "IndexError", "list index {i} is out of range for length {i}"));
}

Term *eval_index(Specialiser *s, const Term *object, const Expr *index) {
    if (object->kind != TERM_ARRAY) return eval(s, index);
    if (index->kind != EXPR_TUPLE) return eval_frozen(s, index);
    EACH (i, index->items)
        if (index->items.items[i]->kind == EXPR_STARRED) return eval(s, index);
    Term *entries = make_tuple(s, (TermList){0});
    EACH (i, index->items) PUSH(s->arena, entries->items, eval_frozen(s, index->items.items[i]));
    return entries;
}

/* As in `a[tuple(position)]`, which is taken to name one element. */
static Term *with_known_length(Specialiser *s, const Term *object, Term *index) {
    return object->kind == TERM_ARRAY && is_long_tuple(index) ? make_tuple(s, unpack(s, index, object->rank)) : index;
}

Term *get_item(Specialiser *s, Term *object, Term *index) {
    index = with_known_length(s, object, index);
    if (is_jax(object)) return try_method(s, object, "__getitem__", ARGS(index));
    if (object->kind == TERM_TUPLE)
        return is_instance_of(s, index, "slice") ? tuple_slice(s, object, index) : tuple_item(s, object, index);
    if (object->kind == TERM_LIST && index->kind == TERM_NUMBER)
        return list_load(s, object, list_position(s, object, index));
    if (is_advanced(s, object, index)) return call_library(s, "numpy._indexing", "get_items", ARGS(object, index));
    TermList indices = object->kind == TERM_ARRAY ? scalar_indices(&index, object->rank) : (TermList){0};
    if (indices.count) return load_element(s, object, element_position(s, object, indices, true));
    Term *found = try_method(s, object, "__getitem__", ARGS(index));
    if (!found) fail(s, "TypeError", NULL, "%s is not subscriptable", describe(s, object));
    return found;
}

void set_item(Specialiser *s, Term *object, Term *index, Term *value) {
    index = with_known_length(s, object, index);
    if (is_jax(object))
        fail(s, "TypeError", "write x = x.at[index].set(y), or use .add(), .multiply() and the like",
             "JAX arrays are immutable and do not support in-place item assignment");
    TermList indices = object->kind == TERM_ARRAY ? scalar_indices(&index, object->rank) : (TermList){0};
    if (object->kind == TERM_ARRAY) value = usable(s, value, NULL);
    if (object->kind == TERM_LIST && index->kind == TERM_NUMBER)
        list_store(s, object, list_position(s, object, index), value, false);
    else if (is_advanced(s, object, index))
        call_library(s, "numpy._indexing", "set_items", ARGS(object, index, value));
    else if (indices.count && value->kind == TERM_NUMBER)
        store_element(s, object, element_position(s, object, indices, true), value);
    else if (!try_method(s, object, "__setitem__", ARGS(index, value)))
        fail(s, "TypeError",
             object->kind == TERM_TUPLE && object->flags ? "a list whose items have no common type cannot change"
                                                         : NULL,
             "%s does not support item assignment", describe(s, object));
}

void write_back(Specialiser *s, Term *object, Term *index, Term *changed) {
    if (is_advanced(s, object, index))
        call_library(s, "numpy._indexing", "put_back", ARGS(object, index, changed));
    else if (object->kind == TERM_RECORD && streq(object->class->name, "Flat"))
        set_item(s, object, index, changed);
}
