/* The intrinsics for tuples, lists and strings. */
#include "frontend/specialiser.h"

INTRINSIC(tuple_length) {
    return make_constant_int(s, args[0]->items.count);
}

/* The first to extend a tuple takes the spare room after its items, so that building one takes linear time. */
INTRINSIC(appended) {
    Term *longer = term_new(s, TERM_TUPLE, NULL);
    longer->items = args[0]->items;
    if (longer->items.count < longer->items.capacity && longer->items.items[longer->items.count])
        longer->items.capacity = 0;
    PUSH(s->arena, longer->items, args[1]);
    limit_size(s, args[0]);
    limit_size(s, args[1]);
    if (args[0]->parts + args[1]->parts <= MOST_TERM_PARTS) longer->parts = args[0]->parts + args[1]->parts;
    return longer;
}

INTRINSIC(zip_tuples) {
    const Term *tuples = args[0];
    Term *rows = make_tuple(s, (TermList){0});
    for (int i = 0; tuples->items.count; i++) {
        Term *row = make_tuple(s, (TermList){0});
        EACH (k, tuples->items) {
            if (i == item(tuples, k)->items.count) return rows;
            PUSH(s->arena, row->items, item(item(tuples, k), i));
        }
        PUSH(s->arena, rows->items, row);
    }
    return rows;
}

INTRINSIC(has_spread) {
    return make_constant_bool(s, find_spread(args[0]->items) >= 0);
}

INTRINSIC(plain_tuple) {
    return make_tuple(s, args[0]->items);
}

INTRINSIC(named_tuple) {
    Term *tuple = make_tuple(s, args[0]->items);
    tuple->text = args[1]->text;
    return tuple;
}

INTRINSIC(tuple_names) {
    return args[0]->text ? term_new(s, TERM_STRING, args[0]->text) : s->none;
}

INTRINSIC(unrolled) {
    if (!is_constant(args[0]) || leaf(args[0], 0)->integer > LONGEST_UNROLLED_TUPLE)
        fail(s, "TypeError", "use a list or an array",
             "the length of a tuple must be known at compile time, and at most %d", LONGEST_UNROLLED_TUPLE);
    Term *tuple = make_tuple(s, (TermList){0});
    for (int i = 0; i < leaf(args[0], 0)->integer; i++) PUSH(s->arena, tuple->items, make_constant_int(s, i));
    return tuple;
}

INTRINSIC(format_value) {
    return format_term(s, args[0], count > 1 ? args[1] : NULL, (char)variant);
}

INTRINSIC(character_count) {
    int64_t length = 0;
    for (const char *c = string_text(s, args[0]); *c; c++) length += ((unsigned char)*c & 0xc0) != 0x80;
    return make_constant_int(s, length);
}

INTRINSIC(static_characters) {
    Term *tuple = make_tuple(s, (TermList){0});
    for (const char *c = string_text(s, args[0]), *end; *c; c = end) {
        for (end = c + 1; ((unsigned char)*end & 0xc0) == 0x80; end++) continue;
        PUSH(s->arena, tuple->items, make_string(s, arena_string(s->arena, c, (size_t)(end - c))));
    }
    return tuple;
}

INTRINSIC(static_words) {
    Term *tuple = make_tuple(s, (TermList){0});
    for (const char *c = string_text(s, args[0]); *(c += strspn(c, " ,")); c += strcspn(c, " ,"))
        PUSH(s->arena, tuple->items, make_string(s, arena_string(s->arena, c, strcspn(c, " ,"))));
    return tuple;
}

INTRINSIC(write_text) {
    ValueList words = {0};
    PUSH(s->arena, words, leaf(args[0], 0));
    EACH (i, args[1]->leaves) PUSH(s->arena, words, leaf(args[1], i));
    build_runtime(&s->b, RT_print, args[1]->text, words);
    return s->none;
}

/* The error makes a static list a real one. */
static Term *real_list(Specialiser *s, Term *list) {
    if (list->kind != TERM_LIST) fail(s, "TypeError", NULL, "%s cannot be used in this way", describe(s, list));
    return list;
}

INTRINSIC(length_of_list) {
    return make_int(s, list_length(s, real_list(s, args[0])));
}

INTRINSIC(item_of_list) {
    return list_load(s, real_list(s, args[0]), leaf(args[1], 0));
}

INTRINSIC(insert_in_list) {
    if (args[0]->origin && is_int(leaf(args[1], 0), -1))
        change_container(s, args[0], operate(s, OPR_ADD, args[0], make_tuple(s, TERMS(thaw(s, s, args[2])))));
    else
        list_store(s, real_list(s, args[0]), leaf(args[1], 0), args[2], true);
    return s->none;
}

INTRINSIC(sample_of_list) {
    ListType *type = list_type(real_list(s, args[0]));
    type->was_read_blind |= !type->item;
    ValueList blanks = {0};
    list_holes(s, type->item, &blanks);
    return type->item ? list_item_as_seen(s, args[0], rebuild(s, type->item, &blanks)) : s->none;
}

/* likely_length(list[, length]) gives the guess or None, or sets it. */
INTRINSIC(likely_length) {
    if (args[0]->kind == TERM_TUPLE) return make_constant_int(s, args[0]->items.count);
    ListType *type = list_type(args[0]);
    if (count > 1) {
        bool is_known = args[1]->kind == TERM_NUMBER && is_constant(args[1]) && leaf(args[1], 0)->integer <= MAX_RANK;
        type->likely_length = is_known && leaf(args[1], 0)->integer >= 0 ? (int)leaf(args[1], 0)->integer : -1;
    }
    return type->likely_length < 0 ? s->none : make_constant_int(s, type->likely_length);
}

/* make_typed(list, is_fixed) */
INTRINSIC(make_typed) {
    ListType *type = list_type(real_list(s, args[0]));
    type->is_typed = type->is_numbas = true;
    type->is_fixed |= is_int(truth(s, args[1]), 1);
    return args[0];
}

INTRINSIC(test_typed) {
    return make_constant_bool(s, list_type(real_list(s, args[0]))->is_typed);
}

INTRINSIC(list_constants) {
    return make_tuple(s, list_type(real_list(s, args[0]))->constants);
}

const Intrinsic sequence_intrinsics[] = {
    {"list_constants", list_constants, 0},
    {"make_typed", make_typed, 0},
    {"is_typed_list", test_typed, 0},
    {"tuple_length", tuple_length, 0},
    {"appended", appended, TAKES_OPTIONALS},
    {"character_count", character_count, 0},
    {"zip_tuples", zip_tuples, 0},
    {"has_spread", has_spread, 0},
    {"plain_tuple", plain_tuple, 0},
    {"named_tuple", named_tuple, 0},
    {"tuple_names", tuple_names, 0},
    {"unrolled", unrolled, 0},
    {"list_length", length_of_list, 0},
    {"list_item", item_of_list, 0},
    {"list_insert", insert_in_list, TAKES_OPTIONALS},
    {"list_sample", sample_of_list, 0},
    {"format_value", format_value, TAKES_OPTIONALS},
    {"text_of", format_value, 's' | TAKES_OPTIONALS},
    {"words", static_words, 0},
    {"characters", static_characters, 0},
    {"write", write_text, 0},
    {"likely_length", likely_length, 0},
    {NULL, NULL, 0},
};
