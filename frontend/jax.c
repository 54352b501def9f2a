/* JAX's types. What they do is in the library's jax/ package.
 *
 * Whether types are 64 bits wide is settled at compile time, in the order of the program's text, and a function has a
 * version for each setting. It also has one for use under differentiation, where the library adds its rules. */
#include "frontend/specialiser.h"

static NumberType canonical(const Specialiser *s, NumberType type) {
    static const Dtype narrower[DTYPE_COUNT] = {[AKC_INT64] = AKC_INT32,
                                                [AKC_UINT64] = AKC_UINT32,
                                                [AKC_FLOAT64] = AKC_FLOAT32,
                                                [AKC_COMPLEX128] = AKC_COMPLEX64};
    bool is_weak = (type.dialect == DIALECT_PYTHON || type.dialect == DIALECT_JAX_WEAK) && type.dtype != AKC_BOOL;
    return (NumberType){!s->is_x64 && narrower[type.dtype] ? narrower[type.dtype] : type.dtype,
                        is_weak ? DIALECT_JAX_WEAK : DIALECT_JAX};
}

/* bool, integer, float, complex */
static int category(Dtype dtype) {
    return (dtype > AKC_BOOL) + (dtype > AKC_UINT64) + (dtype > AKC_FLOAT64);
}

/* `low` is of no richer a category than `high`. Unlike NumPy's, a float holds every integer. */
static NumberType least_bound(NumberType low, NumberType high) {
    static const Dtype widest[] = {AKC_BOOL, AKC_INT64, AKC_FLOAT64, AKC_COMPLEX128};
    bool is_richer = category(high.dtype) > category(low.dtype);
    if (low.dialect == high.dialect) {
        if (is_richer && dtype_is_integral(low.dtype)) return high;
        Dtype both = promote_dtypes(low.dtype, high.dtype);
        return (NumberType){both, category(both) > category(high.dtype) ? DIALECT_JAX_WEAK : high.dialect};
    }
    if (high.dialect == DIALECT_JAX) return high;
    if (!is_richer) return low;
    if (dtype_is_integral(low.dtype)) return (NumberType){widest[category(high.dtype)], DIALECT_JAX_WEAK};
    return (NumberType){promote_dtypes(low.dtype, AKC_COMPLEX64), DIALECT_JAX};
}

NumberType promote_jax(const Specialiser *s, NumberType a, NumberType b) {
    a = canonical(s, a);
    b = canonical(s, b);
    return canonical(s, category(a.dtype) > category(b.dtype) ? least_bound(b, a) : least_bound(a, b));
}

static Term *in_dialect(Specialiser *s, const Term *term, Dialect dialect) {
    Term *copy = term_copy(s, term);
    copy->dialect = dialect;
    return copy;
}

static Term *without_jax(Specialiser *s, Term *term) {
    if (is_jax(term)) return in_dialect(s, term, DIALECT_NUMPY);
    if (term->kind != TERM_TUPLE) return term;
    Term *tuple = term;
    EACH (i, term->items) {
        Term *plain = without_jax(s, item(term, i));
        if (plain != item(term, i) && tuple == term) tuple = term_copy(s, term);
        tuple->items.items[i] = plain;
    }
    return tuple;
}

TermList arguments_for_library(Specialiser *s, const Namespace *home, TermList args) {
    static const char *const packages[] = {"numpy", "math", "cmath", "_arithmetic", "_complex", "_elementary"};
    size_t length = strcspn(home->name, ".");
    for (int i = 0; i < COUNT_OF(packages); i++)
        if (!strncmp(home->name, packages[i], length) && !packages[i][length])
            return without_jax(s, make_tuple(s, args))->items;
    return args;
}

INTRINSIC(test_jax) {
    return make_constant_bool(s, variant ? args[0]->dialect == DIALECT_JAX_WEAK : is_jax(args[0]));
}

INTRINSIC(as_jax) {
    s->uses_jax = true;
    bool is_weak = is_int(truth(s, args[1]), 1) && args[0]->dtype != AKC_BOOL;
    return in_dialect(s, args[0], is_weak ? DIALECT_JAX_WEAK : DIALECT_JAX);
}

INTRINSIC(promote) {
    s->uses_jax = true;
    NumberType type = promote_jax(s, number_type(args[0]), number_type(args[1]));
    return make_dtype(s, type.dtype, type.dialect);
}

INTRINSIC(test_x64) {
    return make_constant_bool(s, s->is_x64);
}

INTRINSIC(test_derived) {
    return make_constant_bool(s, s->at.is_derived);
}

INTRINSIC(set_x64) {
    s->is_x64 = is_int(truth(s, args[0]), 1);
    return s->none;
}

const Intrinsic jax_intrinsics[] = {
    {"is_jax", test_jax, false},     {"is_jax_weak", test_jax, true},
    {"as_jax", as_jax, 0},           {"promote_jax", promote, 0},
    {"is_x64", test_x64, 0},         {"set_x64", set_x64, 0},
    {"is_derived", test_derived, 0}, {NULL, NULL, 0},
};
