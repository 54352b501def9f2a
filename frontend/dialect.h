/* Numeric types, and the tables that say how each library treats them. */
#ifndef AKC_FRONTEND_DIALECT_H
#define AKC_FRONTEND_DIALECT_H

#include "ir/ir.h"
#include "runtime/abi.h"

typedef AkcDtype Dtype;
enum { DTYPE_COUNT = AKC_COMPLEX128 + 1 };

typedef struct {
    const char *name, *short_name;
    char kind; /* NumPy's: b, i, u, f or c */
    Type type; /* of each part */
    int parts;
} DtypeInfo;
extern const DtypeInfo dtype_info[DTYPE_COUNT];

static inline char dtype_kind(Dtype dtype) {
    return dtype_info[dtype].kind;
}
static inline int dtype_bytes(Dtype dtype) {
    return dtype_info[dtype].parts * type_bytes(dtype_info[dtype].type);
}
static inline bool dtype_is_integral(Dtype dtype) {
    return dtype <= AKC_UINT64;
}
/* The type of a complex number's parts; any other type itself. */
Dtype dtype_real(Dtype dtype);

/* The library that a value belongs to, wherever it goes. Python's own numbers are weak. */
typedef enum {
    DIALECT_PYTHON,
    DIALECT_NUMPY,
    DIALECT_CUDA,
    DIALECT_JAX,      /* a number is a 0-D array */
    DIALECT_JAX_WEAK, /* made of Python's numbers alone, so it takes the type of what it meets */
} Dialect;

static inline bool dialect_is_jax(Dialect dialect) {
    return dialect == DIALECT_JAX || dialect == DIALECT_JAX_WEAK;
}

typedef struct {
    Dtype dtype;
    Dialect dialect;
} NumberType;

/* How a function treats its own scalars. */
typedef struct {
    bool has_weak_scalars; /* Python's numbers give way to typed ones */
    bool widens_integers;  /* arithmetic on any integers is 64 bits wide */
    bool weak_division_raises, typed_division_raises;
    bool is_strict;        /* domain errors and overflowing conversions raise, as in CPython */
    bool narrows_literals; /* Python's numbers become int32 and float32 once they are used */
    bool divides_as_c;     /* `%` and an integer `/` round towards zero */
} ScalarRules;
extern const ScalarRules python_rules, numba_rules, library_rules;
extern const ScalarRules warp_rules;

/* Options that decorators set on a function. Those below OPTION_JIT stay in force while it runs. */
typedef enum {
    OPTION_PARALLEL = 1 << 0,
    OPTION_FAST_MATH = 1 << 1,
    OPTION_UNCHECKED = 1 << 2,
    OPTION_NUMPY_ERRORS = 1 << 3,
    OPTION_IN_REGION = 1 << 4, /* inside a parallel region; callees inherit it */
    OPTION_JIT = 1 << 5,
    OPTION_KERNEL = 1 << 6,
    OPTION_COMPILED = 1 << 7, /* a library function that is compiled once, not expanded at each call */
    OPTION_PRIMITIVE = 1 << 8,
    OPTION_COLD = 1 << 9,
    OPTION_CALLERS_RULES = 1 << 10,
    OPTION_PROPERTY = 1 << 11,
    OPTION_TAKES_SPREAD = 1 << 12, /* `*items` of unknown length arrives as one _Spread */
    OPTION_WARP = 1 << 15,         /* with OPTION_JIT: it follows Warp's rules and not Numba's */
    OPTION_OPTIMISED = 1 << 20,    /* under jax.jit or a kindred function; callees inherit it */
    OPTION_DEPTH_ONE = 1 << 21,    /* these three bits count the derivatives that are being taken */
    OPTION_DEPTH_MASK = 7 << 21,
} Option;

typedef struct {
    const ScalarRules *scalars;
    unsigned options;
} Rules;

/* The type that a number has in a Warp kernel. */
NumberType narrowed_type(NumberType type);
/* NumPy's promotion of two typed values. */
Dtype promote_dtypes(Dtype a, Dtype b);
/* The type that holds either of two scalars: the type of max(a, b). */
NumberType promote_scalars(const ScalarRules *rules, NumberType a, NumberType b);
/* The type in which two scalars are added or multiplied. */
NumberType promote_arithmetic(const ScalarRules *rules, NumberType a, NumberType b);
/* The same, where at least one side is an array. */
Dtype promote_elements(const ScalarRules *rules, NumberType a, NumberType b);

#endif
