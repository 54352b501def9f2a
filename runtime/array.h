/* The layout of an AkcArray: its size, and copies of it in C or Fortran order. */
#ifndef AKC_RUNTIME_ARRAY_H
#define AKC_RUNTIME_ARRAY_H

#include "runtime/dtype.h"

/* False if no array can be so large, even with the empty axes left out. */
bool akc_array_bytes(const AkcArray *array, int64_t *bytes);
void akc_array_set_dense_strides(AkcArray *array, bool is_fortran);
/* An empty array is in both orders. */
bool akc_array_is_in_order(const AkcArray *array, bool is_fortran);
/* Gives `dense` a reference to the elements in that order, copying them only if it must. False without memory. */
bool akc_array_in_order(const AkcArray *array, bool is_fortran, AkcArray *dense);

#endif
