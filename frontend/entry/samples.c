/* Samples: terms that stand for their types. unit_for turns their values into holes. */
#include "frontend/entry/entry.h"

Term *sample_number(Specialiser *s, NumberType type) {
    Value *part = const_blank(s->b.module, dtype_info[type.dtype].type);
    Term *number = make_number(s, type, part);
    if (dtype_info[type.dtype].parts == 2) PUSH(s->arena, number->leaves, part);
    return number;
}

/* A stride of one element is part of the type, and any other is a hole. */
Term *sample_array(Specialiser *s, Dtype dtype, int rank, Layout layout) {
    Value *zero = build_i64(&s->b, 0);
    ValueList shape = {0}, strides = {0};
    for (int axis = 0; axis < rank; axis++) {
        PUSH(s->arena, shape, zero);
        PUSH(s->arena, strides,
             layout == LAYOUT_FORTRAN && axis == 0 ? build_i64(&s->b, dtype_info[dtype].parts) : zero);
    }
    return make_array(s, (NumberType){dtype, DIALECT_NUMPY}, const_blank(s->b.module, TY_BUFFER), zero, shape,
                      layout == LAYOUT_C ? NULL : &strides);
}

Term *sample_with_shape(Specialiser *s, NumberType type, ValueList shape) {
    Term *array = sample_array(s, type.dtype, shape.count, LAYOUT_C);
    array->dialect = type.dialect;
    for (int axis = 0; s->options->trace && axis < shape.count; axis++)
        if (shape.items[axis]->is_constant)
            array->leaves.items[2 + axis] = build_i64(&s->b, shape.items[axis]->integer);
    return array;
}

static Term *sample_tuple(Specialiser *s, const Term *tuple, Term *(*sample_of)(Specialiser *, const Term *)) {
    Term *samples = term_copy(s, tuple);
    samples->origin = NULL;
    EACH (i, tuple->items)
        if (!(samples->items.items[i] = sample_of(s, item(tuple, i)))) return NULL;
    return samples;
}

bool is_python_constant(const Term *term) {
    return term->kind == TERM_NUMBER && term->dialect == DIALECT_PYTHON && is_constant(term);
}

Term *own_constant(Specialiser *s, const Term *constant) {
    if (constant->kind == TERM_TUPLE) return sample_tuple(s, constant, own_constant);
    if (constant->kind != TERM_NUMBER) return sample_of_value(s, constant);
    Term *copy = term_copy(s, constant);
    EACH (i, constant->leaves) {
        const Value *part = leaf(constant, i);
        copy->leaves.items[i] = type_is_float(part->type) ? const_real(s->b.module, part->type, part->real)
                                                          : const_int(s->b.module, part->type, part->integer);
    }
    return copy;
}

/* The classes are those of numba/_signatures.py and numba/_stencil.py. */
static bool is_record(const Term *term, const char *class_name) {
    if (term->kind != TERM_RECORD || !streq(term->class->name, class_name)) return false;
    const Namespace *members = term->class->members;
    return members && members->parent && strncmp(members->parent->name, "numba.", strlen("numba.")) == 0;
}

Term *sample_of_type(Specialiser *s, const Term *type) {
    if (type->kind == TERM_DTYPE) return sample_number(s, number_type(type));
    if (type->kind == TERM_TUPLE) return sample_tuple(s, type, sample_of_type);
    if (is_record(type, "TupleType")) return sample_of_type(s, item(type, 0));
    if (!is_record(type, "ArrayType")) return NULL;
    enum { DTYPE, NDIM, IS_CONTIGUOUS };
    if (item(type, DTYPE)->kind != TERM_DTYPE || !is_constant(type) || !is_integer(item(type, NDIM))) return NULL;
    int64_t rank = leaf(item(type, NDIM), 0)->integer;
    if (rank < 0 || rank > MAX_RANK) return NULL;
    return sample_array(s, item(type, DTYPE)->dtype, (int)rank,
                        leaf(item(type, IS_CONTIGUOUS), 0)->integer ? LAYOUT_C : LAYOUT_ANY);
}

static Term *sample_of_list(Specialiser *s, const Term *list) {
    const Term *known = list_type(list)->item;
    Term *element = known ? sample_of_value(s, known) : NULL;
    if (!element) return NULL;
    /* What is learnt about the items must outlive a restart. */
    uint64_t hash = pattern_hash(0, element);
    ListType **type = (ListType **)map_slot(&s->list_types, &hash, sizeof hash);
    if (!*type) *type = arena_copy(s->arena, &(ListType){.item = generalise(s, element, true)}, sizeof(ListType));
    return term_with_leaves(s, (Term){.kind = TERM_LIST, .list = *type}, VALUES(const_blank(s->b.module, TY_OBJECT)));
}

static Term *sample_dict(Specialiser *s, const Term *dict) {
    Term *keys = sample_of_value(s, item(dict, 0)), *values = sample_of_value(s, item(dict, 1));
    return keys && values && !holds_kind(keys, TERM_NUMBER) ? make_dict(s, keys->items, values->items) : NULL;
}

Term *sample_of_value(Specialiser *s, const Term *value) {
    switch (value->kind) {
    case TERM_NONE: return s->none;
    case TERM_NUMBER: return sample_number(s, number_type(value));
    case TERM_DTYPE: return make_dtype(s, value->dtype, value->dialect);
    case TERM_TUPLE: return sample_tuple(s, value, sample_of_value);
    case TERM_LIST: return sample_of_list(s, value);
    case TERM_RECORD:
        if (is_dict(value)) return sample_dict(s, value);
        return is_record(value, "_Neighbours") ? sample_of_value(s, item(value, 0)) : NULL;
    case TERM_STRING:
        return is_constant(value) ? make_string(s, string_text(s, value))
                                  : make_runtime_string(s, const_blank(s->b.module, TY_OBJECT));
    case TERM_ARRAY: {
        if (s->options->trace) return sample_with_shape(s, number_type(value), array_shape(value));
        Term *array =
            sample_array(s, value->dtype, value->rank, value->flags & ARRAY_CONTIGUOUS ? LAYOUT_C : LAYOUT_ANY);
        array->dialect = value->dialect;
        return array;
    }
    default: return NULL;
    }
}

Term *as_jax_sample(Specialiser *s, Term *sample) {
    Term *copy = term_copy(s, sample);
    if (sample->kind == TERM_ARRAY) {
        NumberType type = promote_jax(s, number_type(sample), number_type(sample));
        if (type.dtype == sample->dtype) copy->dialect = type.dialect;
    }
    EACH (i, sample->items) copy->items.items[i] = as_jax_sample(s, item(sample, i));
    return copy;
}
