/* Solving, inverting, determinants and Cholesky factors: by LAPACK for large matrices, and otherwise here.
 *
 * A column's updates are summed before they are subtracted, with fused multiply-adds, as in OpenBLAS's own code for
 * small matrices. So the two mostly agree on which matrices are exactly singular. */
#include <float.h>
#include <math.h>

#include "runtime/dense.h"

/* ---- Columns */

static inline __attribute__((always_inline)) void add_terms(double *restrict y, const double *restrict x, int64_t count,
                                                            double re, double im, bool is_complex) {
    for (int64_t i = 0; !is_complex && i < count; i++) y[i] = fma(x[i], re, y[i]);
    for (int64_t i = 0; is_complex && i < 2 * count; i += 2) {
        y[i] = fma(-x[i + 1], im, fma(x[i], re, y[i]));
        y[i + 1] = fma(x[i + 1], re, fma(x[i], im, y[i + 1]));
    }
}

__attribute__((target("fma"))) static void add_terms_quickly(double *y, const double *x, int64_t count, double re,
                                                             double im, bool is_complex) {
    add_terms(y, x, count, re, im, is_complex);
}

/* Adds a multiple of a column of `from` to a column of `to`, in the rows [first, end). */
static void add_multiple(const Dense *to, int target, const Dense *from, int source, int first, int end,
                         double complex factor) {
    double *y = dense_at(to, first, target), *x = dense_at(from, first, source);
    if (__builtin_cpu_supports("fma"))
        add_terms_quickly(y, x, end - first, creal(factor), cimag(factor), to->is_complex);
    else
        add_terms(y, x, end - first, creal(factor), cimag(factor), to->is_complex);
}

static double size_of(double complex x) {
    return fabs(creal(x)) + fabs(cimag(x));
}

/* It multiplies by the reciprocal, unless that would overflow. */
static void divide(const Dense *matrix, int column, int first, int end, double complex divisor) {
    bool is_tiny = size_of(divisor) < DBL_MIN;
    if (matrix->is_complex) {
        double complex *x = (double complex *)dense_at(matrix, 0, column), reciprocal = 1 / divisor;
        for (int row = first; row < end; row++) x[row] = is_tiny ? x[row] / divisor : x[row] * reciprocal;
    } else {
        double *x = dense_at(matrix, 0, column), reciprocal = 1 / creal(divisor);
        for (int row = first; row < end; row++) x[row] = is_tiny ? x[row] / creal(divisor) : x[row] * reciprocal;
    }
}

static void swap_rows(const Dense *matrix, int first, int second) {
    for (int column = 0; first != second && column < matrix->columns; column++) {
        double complex kept = dense_get(matrix, first, column);
        dense_set(matrix, first, column, dense_get(matrix, second, column));
        dense_set(matrix, second, column, kept);
    }
}

static void subtract_sum(const Dense *matrix, int row, int column, const Dense *sums) {
    dense_set(matrix, row, column, dense_get(matrix, row, column) - dense_get(sums, row, 0));
    dense_set(sums, row, 0, 0);
}

/* ---- LU */

typedef struct {
    Dense factors; /* L below the diagonal, and U on and above it */
    int *pivots;   /* the row that each was swapped with, counted from 1 */
    bool is_singular;
} Lu;

static void eliminate_column(Lu *lu, int column, const Dense *sums) {
    const Dense *a = &lu->factors;
    int best = column;
    for (int row = 0; row < a->rows; row++) {
        subtract_sum(a, row, column, sums);
        double complex entry = dense_get(a, row, column);
        if (row < column) add_multiple(sums, 0, a, row, row + 1, a->rows, entry);
        if (row > column && size_of(entry) > size_of(dense_get(a, best, column))) best = row;
    }
    lu->pivots[column] = best + 1;
    swap_rows(a, column, best);
    double complex pivot = dense_get(a, column, column);
    lu->is_singular |= pivot == 0;
    if (pivot != 0) divide(a, column, column + 1, a->rows, pivot);
}

static Lu factorise(DenseCall *call) {
    Lu lu = {akc_dense_load(call, 0, 0), NULL, false};
    int n = lu.factors.rows;
    lu.pivots = akc_dense_memory(call, n);
    if (call->uses_lapack) {
        lu.is_singular = LAPACK(call, "getrf", &n, &n, lu.factors.data, &n, lu.pivots) != 0;
        return lu;
    }
    Dense sums = akc_dense_new(call, n, 1, call->is_complex);
    for (int column = 0; column < n; column++) eliminate_column(&lu, column, &sums);
    return lu;
}

static void substitute(DenseCall *call, const Lu *lu, const Dense *b) {
    const Dense *a = &lu->factors;
    int n = a->rows;
    if (lu->is_singular) akc_dense_fail(call, "Singular matrix");
    if (call->uses_lapack) {
        LAPACK(call, "getrs", "N", &n, &b->columns, a->data, &n, lu->pivots, b->data, &n);
        return;
    }
    for (int row = 0; row < n; row++) swap_rows(b, row, lu->pivots[row] - 1);
    for (int column = 0; column < b->columns; column++) {
        for (int k = 0; k + 1 < n; k++) add_multiple(b, column, a, k, k + 1, n, -dense_get(b, k, column));
        for (int k = n - 1; k >= 0; k--) {
            double complex pivot = dense_get(a, k, k), x = dense_get(b, k, column);
            x = a->is_complex ? x / pivot : creal(x) / creal(pivot);
            dense_set(b, k, column, x);
            if (k) add_multiple(b, column, a, k, 0, k, -x);
        }
    }
}

void akc_dense_solve(DenseCall *call) {
    Lu lu = factorise(call);
    Dense b = akc_dense_load(call, 1, 0);
    substitute(call, &lu, &b);
    akc_dense_store(call, 2, &b);
}

void akc_dense_inv(DenseCall *call) {
    Lu lu = factorise(call);
    int n = lu.factors.rows;
    bool gives_nans = lu.is_singular && call->option != 0;
    Dense inverse = akc_dense_new(call, n, n, call->is_complex);
    for (int i = 0; i < n; i++) dense_set(&inverse, i, i, gives_nans ? NAN : 1);
    if (!gives_nans) substitute(call, &lu, &inverse);
    akc_dense_store(call, 1, &inverse);
}

static void store_number(DenseCall *call, int array, double complex value) {
    akc_dense_store(call, array, &(Dense){(double[]){creal(value), cimag(value)}, 1, 1, call->is_complex});
}

/* As in NumPy, the determinant comes from its logarithm, so the running product cannot overflow. */
void akc_dense_det(DenseCall *call) {
    Lu lu = factorise(call);
    double complex sign = !lu.is_singular;
    double logarithm = lu.is_singular ? -INFINITY : 0;
    for (int i = 0; !lu.is_singular && i < lu.factors.rows; i++) {
        double complex pivot = dense_get(&lu.factors, i, i);
        double size = call->is_complex ? cabs(pivot) : fabs(creal(pivot));
        if (call->is_complex) sign *= pivot / size;
        if ((lu.pivots[i] != i + 1) != (!call->is_complex && creal(pivot) < 0)) sign = -sign;
        logarithm += log(size);
    }
    store_number(call, 1, call->option != 0 ? sign : sign * exp(logarithm));
    if (call->option != 0) store_number(call, 2, logarithm);
}

/* ---- Cholesky */

static bool take_root(DenseCall *call, const Dense *a) {
    int n = a->rows;
    Dense sums = akc_dense_new(call, n, 1, a->is_complex);
    for (int column = 0; column < n; column++) {
        for (int k = 0; k < column; k++) add_multiple(&sums, 0, a, k, column, n, conj(dense_get(a, column, k)));
        for (int row = column; row < n; row++) subtract_sum(a, row, column, &sums);
        double square = creal(dense_get(a, column, column));
        if (square <= 0) return false;
        dense_set(a, column, column, sqrt(square));
        divide(a, column, column + 1, n, sqrt(square));
    }
    return true;
}

void akc_dense_cholesky(DenseCall *call) {
    Dense a = akc_dense_load(call, 0, 0);
    bool is_definite = call->uses_lapack ? !LAPACK(call, "potrf", "L", &a.rows, a.data, &a.rows) : take_root(call, &a);
    if (!is_definite) akc_dense_fail(call, "Matrix is not positive definite");
    for (int column = 1; column < a.columns; column++)
        memset(dense_at(&a, 0, column), 0, column * sizeof(double) << a.is_complex);
    akc_dense_store(call, 1, &a);
}
