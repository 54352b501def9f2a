#include "frontend/dialect.h"

const DtypeInfo dtype_info[DTYPE_COUNT] = {
    [AKC_BOOL] = {"bool", "b1", 'b', TY_BOOL, 1},           [AKC_INT8] = {"int8", "i8", 'i', TY_I8, 1},
    [AKC_INT16] = {"int16", "i16", 'i', TY_I16, 1},         [AKC_INT32] = {"int32", "i32", 'i', TY_I32, 1},
    [AKC_INT64] = {"int64", "i64", 'i', TY_I64, 1},         [AKC_UINT8] = {"uint8", "u8", 'u', TY_I8, 1},
    [AKC_UINT16] = {"uint16", "u16", 'u', TY_I16, 1},       [AKC_UINT32] = {"uint32", "u32", 'u', TY_I32, 1},
    [AKC_UINT64] = {"uint64", "u64", 'u', TY_I64, 1},       [AKC_FLOAT16] = {"float16", "f16", 'f', TY_F16, 1},
    [AKC_FLOAT32] = {"float32", "f32", 'f', TY_F32, 1},     [AKC_FLOAT64] = {"float64", "f64", 'f', TY_F64, 1},
    [AKC_COMPLEX64] = {"complex64", "c64", 'c', TY_F32, 2}, [AKC_COMPLEX128] = {"complex128", "c128", 'c', TY_F64, 2},
};

const ScalarRules python_rules = {.has_weak_scalars = true, .weak_division_raises = true, .is_strict = true};
const ScalarRules numba_rules = {.widens_integers = true, .weak_division_raises = true, .typed_division_raises = true};
const ScalarRules library_rules = {.has_weak_scalars = true};
const ScalarRules warp_rules = {.has_weak_scalars = true,
                                .weak_division_raises = true,
                                .typed_division_raises = true,
                                .narrows_literals = true,
                                .divides_as_c = true};

Dtype dtype_real(Dtype dtype) {
    return dtype == AKC_COMPLEX64 ? AKC_FLOAT32 : dtype == AKC_COMPLEX128 ? AKC_FLOAT64 : dtype;
}

/* bool, integer, float, complex */
static int category(Dtype dtype) {
    return (dtype > AKC_BOOL) + (dtype > AKC_UINT64) + (dtype > AKC_FLOAT64);
}

/* The size of the narrowest float that NumPy lets hold a type, or its parts. */
static int float_bytes_for(Dtype dtype) {
    return dtype_is_integral(dtype) ? 2 * dtype_bytes(dtype) : dtype_bytes(dtype_real(dtype));
}

Dtype promote_dtypes(Dtype a, Dtype b) {
    Dtype low = a < b ? a : b, high = a < b ? b : a;
    if (low == AKC_BOOL || dtype_kind(low) == dtype_kind(high)) return high;
    if (dtype_kind(high) == 'u') {
        if (dtype_bytes(low) > dtype_bytes(high)) return low;
        return high == AKC_UINT64 ? AKC_FLOAT64 : (Dtype)(high - AKC_UINT8 + AKC_INT16);
    }
    int bytes = float_bytes_for(low) > float_bytes_for(high) ? float_bytes_for(low) : float_bytes_for(high);
    if (dtype_kind(high) == 'c') return bytes > 4 ? AKC_COMPLEX128 : AKC_COMPLEX64;
    return bytes > 4 ? AKC_FLOAT64 : bytes > 2 ? AKC_FLOAT32 : AKC_FLOAT16;
}

static Dtype promote_weak(Dtype weak, Dtype typed) {
    if (category(weak) <= category(typed)) return typed;
    return dtype_kind(typed) == 'f' ? promote_dtypes(typed, AKC_COMPLEX64) : weak;
}

NumberType narrowed_type(NumberType type) {
    if (type.dialect != DIALECT_PYTHON) return type;
    Dtype dtype = type.dtype == AKC_INT64 ? AKC_INT32 : type.dtype == AKC_FLOAT64 ? AKC_FLOAT32 : type.dtype;
    return (NumberType){dtype, DIALECT_NUMPY};
}

/* Warp refuses most mixtures. Here an integer takes the type of a float, and integers stay integers. */
static NumberType promote_narrowly(NumberType a, NumberType b) {
    if (category(a.dtype) != category(b.dtype)) return narrowed_type(a.dtype > b.dtype ? a : b);
    if ((a.dialect == DIALECT_PYTHON) != (b.dialect == DIALECT_PYTHON)) return a.dialect == DIALECT_PYTHON ? b : a;
    a = narrowed_type(a), b = narrowed_type(b);
    if (dtype_bytes(a.dtype) != dtype_bytes(b.dtype)) return dtype_bytes(a.dtype) > dtype_bytes(b.dtype) ? a : b;
    return a.dtype > b.dtype ? a : b;
}

NumberType promote_scalars(const ScalarRules *rules, NumberType a, NumberType b) {
    if (rules->narrows_literals) return promote_narrowly(a, b);
    bool a_weak = a.dialect == DIALECT_PYTHON, b_weak = b.dialect == DIALECT_PYTHON;
    NumberType joined = {promote_dtypes(a.dtype, b.dtype), a_weak ? b.dialect : a.dialect};
    bool lost_integers = dtype_is_integral(a.dtype) && dtype_is_integral(b.dtype) && !dtype_is_integral(joined.dtype);
    if (a_weak && b_weak && rules->has_weak_scalars)
        joined.dtype = a.dtype > b.dtype ? a.dtype : b.dtype;
    else if (rules->has_weak_scalars && (a_weak || b_weak))
        joined.dtype = a_weak ? promote_weak(a.dtype, b.dtype) : promote_weak(b.dtype, a.dtype);
    else if (lost_integers && rules->widens_integers)
        joined.dtype = AKC_INT64;
    return joined;
}

NumberType promote_arithmetic(const ScalarRules *rules, NumberType a, NumberType b) {
    NumberType type = promote_scalars(rules, a, b);
    if (rules->widens_integers && dtype_is_integral(type.dtype))
        type.dtype = dtype_kind(type.dtype) == 'u' ? AKC_UINT64 : AKC_INT64;
    else if (type.dtype == AKC_BOOL && type.dialect == DIALECT_PYTHON)
        type.dtype = AKC_INT64;
    return type;
}

Dtype promote_elements(const ScalarRules *rules, NumberType a, NumberType b) {
    if (rules->has_weak_scalars) return promote_scalars(rules, a, b).dtype;
    if (dtype_is_integral(a.dtype) != dtype_is_integral(b.dtype)) return a.dtype > b.dtype ? a.dtype : b.dtype;
    return promote_dtypes(a.dtype, b.dtype);
}
