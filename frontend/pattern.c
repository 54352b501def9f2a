/* Terms as types: joining them where paths meet, and passing their leaves through the IR. */
#include "frontend/classes.h"

static Value *hole(Specialiser *s, Type type) {
    if (!s->holes[type]) {
        s->holes[type] = NEW(s->arena, Value);
        s->holes[type]->type = type;
    }
    return s->holes[type];
}

static const void *identity_of(const Term *term) {
    return term->kind == TERM_LIST ? list_type(term) : term->kind == TERM_PROBLEM ? NULL : term->identity;
}

static bool same_outline(const Term *a, const Term *b) {
    return a->kind == b->kind && a->dtype == b->dtype && a->dialect == b->dialect && a->flags == b->flags &&
           a->rank == b->rank && identity_of(a) == identity_of(b) && a->frame == b->frame &&
           a->leaves.count == b->leaves.count && a->items.count == b->items.count;
}

/* The strides of a contiguous array follow from its shape, so they are never passed. */
static int passed_leaves(const Term *term) {
    return term->kind == TERM_ARRAY && (term->flags & ARRAY_CONTIGUOUS) ? 2 + term->rank : term->leaves.count;
}

static bool compare(const Term *a, const Term *b, bool holes_match) {
    if (a == b) return true;
    if (!a || !b || !same_outline(a, b) || (!holes_match && a->origin != b->origin)) return false;
    for (int i = 0; i < passed_leaves(a); i++) {
        const Value *x = leaf(a, i), *y = leaf(b, i);
        if (x != y && !(holes_match && !x->is_constant && !y->is_constant && x->type == y->type)) return false;
    }
    EACH (i, a->items)
        if (!compare(item(a, i), item(b, i), holes_match)) return false;
    return true;
}

bool same_pattern(const Term *a, const Term *b) {
    return compare(a, b, true);
}

bool same_term(const Term *a, const Term *b) {
    return compare(a, b, false);
}

uint64_t pattern_hash(uint64_t seed, const Term *term) {
    if (!term) return seed;
    seed = hash_mix(seed, term->kind | term->dtype << 8 | (uint64_t)term->rank << 16 | (uint64_t)term->flags << 32);
    if (term->kind == TERM_FUNCTION) return hash_mix(seed, (uintptr_t)term->scope);
    EACH (i, term->items) seed = pattern_hash(seed, item(term, i));
    return seed;
}

bool has_problem(const Term *term) {
    if (!term) return false;
    EACH (i, term->items)
        if (has_problem(item(term, i))) return true;
    return term->kind == TERM_PROBLEM;
}

static Term *conflict(Specialiser *s, const Term *a, const Term *b) {
    Problem problem = {.kind = "TypeError", .left = a, .right = b};
    return term_new(s, TERM_PROBLEM, arena_copy(s->arena, &problem, sizeof problem));
}

static Term *number_pattern(Specialiser *s, NumberType type) {
    Value *part = hole(s, dtype_info[type.dtype].type);
    Term *pattern = make_number(s, type, part);
    if (dtype_info[type.dtype].parts == 2) PUSH(s->arena, pattern->leaves, part);
    return pattern;
}

/* A weak scalar takes the other side's type only where that is known to lose nothing. */
static NumberType type_at_join(const Term *term, const Term *other) {
    NumberType type = number_type(term);
    bool gives_way = is_constant(term) && (!dtype_is_integral(other->dtype) || constant_fits(term, other->dtype));
    if (type.dialect == DIALECT_PYTHON && !gives_way && !(other->dtype == AKC_UINT64 && !is_constant(term)))
        type.dialect = other->dialect;
    return type;
}

static Term *join_numbers(Specialiser *s, const Term *a, const Term *b) {
    if (is_jax(a) || is_jax(b)) return number_pattern(s, promote_jax(s, number_type(a), number_type(b)));
    const ScalarRules *rules = s->at.rules.scalars;
    if (rules->narrows_literals) return number_pattern(s, promote_scalars(rules, number_type(a), number_type(b)));
    NumberType type = promote_scalars(rules, type_at_join(a, b), type_at_join(b, a));
    /* Numba adds a signed and an unsigned integer as int64, but a variable that starts at 0 can stay unsigned. */
    for (int side = 0; side < 2; side++) {
        const Term *literal = side ? a : b, *other = side ? b : a;
        if (other->dtype == AKC_UINT64 && constant_fits(literal, AKC_UINT64)) type.dtype = AKC_UINT64;
    }
    return number_pattern(s, type);
}

static Term *join_parts(Specialiser *s, const Term *a, const Term *b) {
    Term *joined = term_copy(s, a);
    EACH (i, a->leaves)
        if (leaf(a, i) != leaf(b, i)) joined->leaves.items[i] = hole(s, leaf(a, i)->type);
    EACH (i, a->items) joined->items.items[i] = join(s, item(a, i), item(b, i));
    joined->origin = join_origins(s, a->origin, b->origin);
    return joined;
}

static Term *maybe(Specialiser *s, Term *value) {
    if (value->kind == TERM_PROBLEM) return value;
    Term *term = term_with_leaves(s, (Term){.kind = TERM_MAYBE}, VALUES(hole(s, TY_BOOL)));
    PUSH(s->arena, term->items, value);
    return term;
}

static Term *join_optionals(Specialiser *s, Term *a, Term *b) {
    if (a->kind == TERM_NONE && b->kind == TERM_NONE) return a;
    a = present_part(a);
    b = present_part(b);
    Term *value = a->kind == TERM_NONE ? b : b->kind == TERM_NONE ? a : join(s, a, b), *optional = maybe(s, value);
    if (optional != value) optional->kind = TERM_OPTIONAL;
    return optional;
}

static bool may_be_none(const Term *term) {
    return term->kind == TERM_NONE || term->kind == TERM_OPTIONAL;
}

/* An object with NULL for each attribute that only another has. */
static const Term *padded(Specialiser *s, const Term *object, const Term *other) {
    Term *copy = term_copy(s, object);
    while (copy->items.count < other->items.count) PUSH(s->arena, copy->items, NULL);
    return copy;
}

static Term *bound_part(Term *term) {
    return term && term->kind == TERM_MAYBE ? item(term, 0) : term;
}

static bool is_unbound(const Term *term) {
    return !term || (term->kind == TERM_PROBLEM && term->flags == PROBLEM_IS_UNBOUND);
}

bool is_long_tuple(const Term *term) {
    return term->kind == TERM_RECORD && !term->class->own && streq(term->class->name, "LongTuple");
}

/* A tuple of known length becomes one of varying length where it meets one. */
static bool lengthens(Specialiser *s, const Term *tuple, const Term *other) {
    return tuple->kind == TERM_TUPLE && !tuple->flags && !tuple->text && is_long_tuple(other) &&
           list_admits(s, item(other, 0), tuple->items);
}

/* Arithmetic on one gives a number, so the two often meet. */
static bool is_scalar_array(const Term *term) {
    return term->kind == TERM_ARRAY && term->rank == 0 && term->dialect == DIALECT_NUMPY;
}

Term *join(Specialiser *s, Term *a, Term *b) {
    if (a == b) return a;
    if (is_unbound(a) && !is_unbound(b)) a = NULL;
    if (is_unbound(b) && !is_unbound(a)) b = NULL;
    if (!a || !b) return maybe(s, bound_part(a ? a : b));
    if (a->kind == TERM_PROBLEM || b->kind == TERM_PROBLEM) return a->kind == TERM_PROBLEM ? a : b;
    if (a->kind == TERM_MAYBE || b->kind == TERM_MAYBE) return maybe(s, join(s, bound_part(a), bound_part(b)));
    if (s->allows_optionals && (may_be_none(a) || may_be_none(b))) return join_optionals(s, a, b);
    if (lengthens(s, a, b) || lengthens(s, b, a)) return generalise(s, is_long_tuple(a) ? a : b, false);
    if (a->kind == TERM_NUMBER && is_scalar_array(b)) return join(s, a, number_pattern(s, number_type(b)));
    if (b->kind == TERM_NUMBER && is_scalar_array(a)) return join(s, number_pattern(s, number_type(a)), b);
    if (a->kind != b->kind) return conflict(s, a, b);
    if (is_object(a) && a->class == b->class) return join_parts(s, padded(s, a, b), padded(s, b, a));
    if (a->kind == TERM_LIST && !merge_list_types(s, list_type(a), list_type(b))) return conflict(s, a, b);
    if (is_dict(a) && is_dict(b)) {
        const Term *ordered = dict_ordered_as(s, a, b);
        return ordered ? join_parts(s, ordered, b) : conflict(s, a, b);
    }
    if (same_outline(a, b)) return join_parts(s, a, b);
    if (a->kind == TERM_NUMBER) return join_numbers(s, a, b);
    if (a->kind == TERM_STRING) return make_runtime_string(s, hole(s, TY_OBJECT));
    if (a->kind != TERM_ARRAY || a->dtype != b->dtype || a->rank != b->rank) return conflict(s, a, b);
    Term *array = join_parts(s, a, b);
    array->flags &= b->flags;
    if (a->dialect != b->dialect) array->dialect = is_jax(a) || is_jax(b) ? DIALECT_JAX : DIALECT_CUDA;
    return array;
}

Term *join_slot(Specialiser *s, int slot, Term *a, Term *b) {
    const ScalarRules *current = s->at.rules.scalars;
    s->at.rules.scalars = s->at.unit->owners.items[slot]->scalars;
    Term *joined = join(s, a, b);
    s->at.rules.scalars = current;
    return joined;
}

Term *generalise(Specialiser *s, Term *term, bool strings_too) {
    if (!term || term->kind == TERM_FUNCTION) return term;
    if (term->kind == TERM_STRING)
        return strings_too || !is_constant(term) ? make_runtime_string(s, hole(s, TY_OBJECT)) : term;
    Term *pattern = term_copy(s, term);
    EACH (i, term->leaves) {
        bool is_unit_stride =
            term->kind == TERM_ARRAY && i >= 2 + term->rank && is_int(leaf(term, i), dtype_info[term->dtype].parts);
        if (!is_unit_stride) pattern->leaves.items[i] = hole(s, leaf(term, i)->type);
    }
    for (int i = is_dict(term); i < term->items.count; i++) /* a dict's keys are part of its type */
        pattern->items.items[i] = generalise(s, item(term, i), strings_too);
    return pattern;
}

void list_holes(Specialiser *s, Term *pattern, ValueList *holes) {
    if (!pattern) return;
    for (int i = 0; i < passed_leaves(pattern); i++)
        if (!leaf(pattern, i)->is_constant) PUSH(s->arena, *holes, const_blank(s->b.module, leaf(pattern, i)->type));
    limit_passed_values(s, holes->count);
    EACH (i, pattern->items) list_holes(s, item(pattern, i), holes);
}

void fill_holes(Specialiser *s, Term *pattern, Term *term, ValueList *values) {
    if (!pattern || pattern->kind == TERM_PROBLEM) return;
    if (is_unbound(term) || (pattern->kind == TERM_OPTIONAL && term->kind == TERM_NONE)) {
        list_holes(s, pattern, values);
        return;
    }
    if ((pattern->kind == TERM_MAYBE || pattern->kind == TERM_OPTIONAL) && term->kind != pattern->kind) {
        PUSH(s->arena, *values, build_bool(&s->b, true));
        fill_holes(s, item(pattern, 0), term, values);
        return;
    }
    if (is_long_tuple(pattern) && term->kind == TERM_TUPLE) {
        fill_holes(s, item(pattern, 0), list_like(s, item(pattern, 0), term->items), values);
        return;
    }
    if (is_dict(pattern)) term = dict_ordered_as(s, term, pattern);
    if (pattern->kind == TERM_NUMBER && is_scalar_array(term)) term = load_element(s, term, leaf(term, 1));
    if (pattern->kind == TERM_NUMBER) term = cast(s, term, number_type(pattern));
    if (pattern->kind == TERM_STRING && pattern->text != term->text)
        term = make_runtime_string(s, string_object(s, term));
    for (int i = 0; i < passed_leaves(pattern); i++)
        if (!leaf(pattern, i)->is_constant) PUSH(s->arena, *values, leaf(term, i));
    limit_passed_values(s, values->count);
    EACH (i, pattern->items) fill_holes(s, item(pattern, i), i < term->items.count ? item(term, i) : NULL, values);
}

static int bits_known_of(const Term *term, int index) {
    enum { THREAD_BITS = 11, BLOCK_BITS = 31 };
    if (term->kind == TERM_THREAD) return index / 3 % 2 ? BLOCK_BITS : THREAD_BITS;
    return term->kind == TERM_ARRAY && index >= 2 && index < 2 + term->rank ? EXTENT_BITS : 0;
}

Term *rebuild(Specialiser *s, Term *pattern, ValueList *values) {
    if (!pattern || (!pattern->leaves.count && !pattern->items.count)) return pattern;
    Term *term = term_copy(s, pattern);
    for (int i = 0; i < passed_leaves(pattern); i++) {
        if (leaf(pattern, i)->is_constant) continue;
        Value *value = term->leaves.items[i] = values->items[0];
        *values = values_from(*values, 1);
        bool is_opaque = !value->is_constant && !(value->op && (op_info[value->op->code].flags & SPECULATES));
        if (is_opaque && bits_known_of(term, i)) value->known_bits = (uint8_t)bits_known_of(term, i);
    }
    EACH (i, pattern->items) term->items.items[i] = rebuild(s, item(pattern, i), values);
    if (passed_leaves(term) == term->leaves.count) return term;
    return make_array(s, number_type(term), leaf(term, 0), leaf(term, 1), array_shape(term), NULL);
}

Term *rebuild_from_params(Specialiser *s, Term *pattern, Region *region) {
    ValueList params = {0};
    list_holes(s, pattern, &params);
    EACH (i, params) params.items[i] = region_add_param(s->b.module, region, params.items[i]->type);
    return rebuild(s, pattern, &params);
}
