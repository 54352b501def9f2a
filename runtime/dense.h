/* The routines of numpy.linalg. Each works on one matrix of a stack, in double precision as NumPy does, on copies in
 * Fortran's order. dense.c runs them. */
#ifndef AKC_RUNTIME_DENSE_H
#define AKC_RUNTIME_DENSE_H

#include <complex.h>
#include <setjmp.h>

#include "runtime/strided.h"

enum { MOST_DENSE_ARRAYS = 6, DENSE_ROOM = 1024 };

/* Its columns lie end to end. */
typedef struct {
    double *data;
    int rows, columns;
    bool is_complex;
} Dense;

typedef struct {
    const char *kind, *message;
} DenseFailure;

/* One run of a routine. Its memory is freed afterwards, and it fails by a jump. */
typedef struct {
    const Strided *arrays; /* the inputs, then the outputs. A vector is a matrix of one column */
    int64_t position;      /* in the stack */
    double option;
    bool is_complex, uses_lapack;
    DenseFailure failure;
    jmp_buf exit;
    void *blocks; /* each starts with a pointer to the next */
    size_t room_used;
    _Alignas(CACHE_LINE) double room[DENSE_ROOM];
} DenseCall;

/* ---- dense.c */

/* A LinAlgError. */
_Noreturn void akc_dense_fail(DenseCall *call, const char *message);
_Noreturn void akc_dense_too_large(DenseCall *call);
void *akc_dense_memory(DenseCall *call, int64_t doubles);
/* It is filled with zeros. */
Dense akc_dense_new(DenseCall *call, int64_t rows, int64_t columns, bool is_complex);
/* A copy of an input, with rows of zeros below it if it has fewer than `least_rows`. */
Dense akc_dense_load(DenseCall *call, int array, int64_t least_rows);
/* Fills an output from the top left corner of a matrix. */
void akc_dense_store(DenseCall *call, int array, const Dense *matrix);

static inline Matrix dense_array(const DenseCall *call, int array) {
    return stacked_matrix(&call->arrays[array], call->position);
}

static inline double *dense_at(const Dense *matrix, int64_t row, int64_t column) {
    return matrix->data + ((column * matrix->rows + row) << matrix->is_complex);
}

static inline double complex dense_get(const Dense *matrix, int64_t row, int64_t column) {
    const double *at = dense_at(matrix, row, column);
    return __builtin_complex(at[0], matrix->is_complex ? at[1] : 0.0);
}

static inline void dense_set(const Dense *matrix, int64_t row, int64_t column, double complex value) {
    double *at = dense_at(matrix, row, column);
    at[0] = creal(value);
    if (matrix->is_complex) at[1] = cimag(value);
}

/* ---- lapack.c */

/* An argument that stands for WORK and LWORK, whose size the routine is asked for first. */
extern const char akc_lapack_work[];

/* Calls the routine of this name, after its letter d or z, and gives INFO. Arguments that are NULL are left out. */
int akc_lapack(DenseCall *call, const char *name, const void *const *args, size_t count);
#define LAPACK(call, name, ...)                                                                                        \
    akc_lapack(call, name, (const void *[]){__VA_ARGS__}, COUNT_OF(((const void *[]){__VA_ARGS__})))

void akc_dense_qr(DenseCall *call);    /* a; q, r */
void akc_dense_svd(DenseCall *call);   /* a; s, then u and vh if the option is not 0 */
void akc_dense_eigh(DenseCall *call);  /* a; w, then v if the option is odd. Options from 2 read the upper triangle */
void akc_dense_eig(DenseCall *call);   /* a; w, then v if the option is not 0 */
void akc_dense_lstsq(DenseCall *call); /* a, b; x, residuals, rank, s. The option is rcond */

/* ---- elimination.c. These do without LAPACK if they must. */

void akc_dense_solve(DenseCall *call);    /* a, b; x */
void akc_dense_inv(DenseCall *call);      /* a; its inverse. With the option, NaNs stand for a failure */
void akc_dense_det(DenseCall *call);      /* a; its determinant, or with the option its sign and its logarithm */
void akc_dense_cholesky(DenseCall *call); /* a, of which the lower triangle counts; l */

#endif
