/* What the runtime needs to know of each element type. */
#ifndef AKC_RUNTIME_DTYPE_H
#define AKC_RUNTIME_DTYPE_H

#include "runtime/common.h"

enum { DTYPE_COUNT = AKC_COMPLEX128 + 1 };

typedef struct {
    const char *name;
    char kind;       /* NumPy's letter: b, i, u, f or c */
    int size;        /* bytes of an element */
    int scalar_size; /* bytes of the unit that offsets and strides count */
} DtypeInfo;

static inline const DtypeInfo *dtype_info(AkcDtype dtype) {
    static const DtypeInfo table[DTYPE_COUNT] = {
        [AKC_BOOL] = {"bool", 'b', 1, 1},           [AKC_INT8] = {"int8", 'i', 1, 1},
        [AKC_INT16] = {"int16", 'i', 2, 2},         [AKC_INT32] = {"int32", 'i', 4, 4},
        [AKC_INT64] = {"int64", 'i', 8, 8},         [AKC_UINT8] = {"uint8", 'u', 1, 1},
        [AKC_UINT16] = {"uint16", 'u', 2, 2},       [AKC_UINT32] = {"uint32", 'u', 4, 4},
        [AKC_UINT64] = {"uint64", 'u', 8, 8},       [AKC_FLOAT16] = {"float16", 'f', 2, 2},
        [AKC_FLOAT32] = {"float32", 'f', 4, 4},     [AKC_FLOAT64] = {"float64", 'f', 8, 8},
        [AKC_COMPLEX64] = {"complex64", 'c', 8, 4}, [AKC_COMPLEX128] = {"complex128", 'c', 16, 8},
    };
    return &table[dtype];
}

#endif
