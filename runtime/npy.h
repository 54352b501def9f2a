/* NumPy's .npy format: a magic string, a version, the length of a header, the header as a Python dict, and the data. */
#ifndef AKC_RUNTIME_NPY_H
#define AKC_RUNTIME_NPY_H

#include "runtime/dtype.h"

#define NPY_MAGIC "\x93NUMPY"

enum { NPY_MAGIC_BYTES = sizeof NPY_MAGIC - 1 };

typedef struct {
    bool is_big_endian, is_fortran;
} NpyLayout;

/* Fills in the array's dtype, rank and shape. The reason is a phrase about "it". */
bool akc_npy_parse_header(const char *text, AkcArray *array, NpyLayout *layout, AkcReason *why);

#endif
