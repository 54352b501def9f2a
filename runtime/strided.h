/* An array as generated code hands it to a numerical routine, and the stacks of matrices or rows in it. */
#ifndef AKC_RUNTIME_STRIDED_H
#define AKC_RUNTIME_STRIDED_H

#include "runtime/dtype.h"

/* The offset and strides count scalars: a complex element is two. */
typedef struct {
    AkcObject *buffer;
    AkcDtype dtype;
    int rank;
    int64_t offset;
    const int64_t *shape, *strides;
} Strided;

/* The strides are in bytes. */
typedef struct {
    char *data;
    int64_t rows, columns, row_stride, column_stride;
} Matrix;

/* Reads the words of one array, which are the fields in order, and moves past them. */
static inline Strided take_strided(const uint64_t **words) {
    const int64_t *at = (const int64_t *)*words;
    int rank = (int)at[2];
    *words += 4 + 2 * rank;
    return (Strided){word_as_object(at[0]), (AkcDtype)at[1], rank, at[3], at + 4, at + 4 + rank};
}

/* How many items the first `axes` axes hold. */
static inline int64_t stack_size(const Strided *array, int axes) {
    int64_t size = 1;
    for (int axis = 0; axis < axes; axis++) size *= array->shape[axis];
    return size;
}

/* The distance in bytes from the start of the buffer to one of those items, counted in C order. */
static inline int64_t stack_offset(const Strided *array, int axes, int64_t position) {
    int64_t offset = array->offset;
    for (int axis = axes - 1; axis > 0; axis--) {
        offset += position % array->shape[axis] * array->strides[axis];
        position /= array->shape[axis];
    }
    if (axes) offset += position * array->strides[0];
    return offset * dtype_info(array->dtype)->scalar_size;
}

/* One of the matrices in the last two axes. */
static inline Matrix stacked_matrix(const Strided *array, int64_t position) {
    int first = array->rank - 2, unit = dtype_info(array->dtype)->scalar_size;
    return (Matrix){array->buffer->data + stack_offset(array, first, position), array->shape[first],
                    array->shape[first + 1], array->strides[first] * unit, array->strides[first + 1] * unit};
}

static inline char *matrix_at(const Matrix *matrix, int64_t row, int64_t column) {
    return matrix->data + row * matrix->row_stride + column * matrix->column_stride;
}

static inline Matrix submatrix(const Matrix *matrix, int64_t row, int64_t column, int64_t rows, int64_t columns) {
    return (Matrix){matrix_at(matrix, row, column), rows, columns, matrix->row_stride, matrix->column_stride};
}

static inline Matrix transposed(const Matrix *matrix) {
    return (Matrix){matrix->data, matrix->columns, matrix->rows, matrix->column_stride, matrix->row_stride};
}

/* A float32 or, if `is_double`, a float64. */
static inline double get_real(bool is_double, const char *at) {
    return is_double ? *(const double *)at : *(const float *)at;
}

static inline void set_real(bool is_double, char *at, double value) {
    if (is_double)
        *(double *)at = value;
    else
        *(float *)at = (float)value;
}

/* Copies a matrix of floats or complex numbers, times a factor, into another of the same shape. */
void akc_copy_matrix(const Matrix *to, const Matrix *from, AkcDtype dtype, double scale);

/* How many threads a routine should use for work of so many cycles. Inside a parallel region, one. */
int akc_useful_threads(AkcThread *thread, double cycles);

#endif
