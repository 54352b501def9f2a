/* NumPy's .npy format: a magic string, a version, the length of a header, the header as a Python dict, and the data. */
#ifndef AKC_RUNTIME_NPY_H
#define AKC_RUNTIME_NPY_H

#include <stdio.h>

#include "runtime/array.h"

#define NPY_MAGIC "\x93NUMPY"

enum { NPY_MAGIC_BYTES = sizeof NPY_MAGIC - 1 };

typedef struct {
    AkcArray array; /* with the file's strides, and no buffer until the data is read */
    bool is_big_endian, is_fortran;
    int error;           /* after a failure: an errno, or 0 if the contents are at fault */
    bool is_unsupported; /* after a failure: the file is sound, but holds what akc has no type for */
    AkcReason why;       /* after a failure that has no errno: a phrase about "it" */
} NpyFile;

/* Fills in the array's dtype, rank and shape, and the layout. */
bool akc_npy_parse_header(const char *text, NpyFile *npy);
bool akc_npy_read_header(FILE *file, NpyFile *npy);
/* Reads the header and the data, and gives an array in the order that is asked for. */
bool akc_npy_read(FILE *file, bool is_fortran, NpyFile *npy, AkcArray *array);
/* akc_npy_save_all, but it returns 0 or an errno, and the position of the file that failed. */
int akc_npy_write(const char *const *paths, const AkcArray *arrays, int count, int *failed);

#endif
