/* One product by OpenBLAS. It counts in columns, so it is asked for the transpose: c.T = b.T @ a.T. */
#include <limits.h>
#include <stdlib.h>

#include "runtime/openblas.h"
#include "runtime/product.h"

static BlasLayout layout_by_rows(Matrix matrix, int size, bool is_transposed) {
    int64_t stride = matrix.rows == 1 ? matrix.columns * size : matrix.row_stride, leading = stride / size;
    bool is_usable = (matrix.columns == 1 || matrix.column_stride == size) && stride % size == 0 &&
                     leading >= matrix.columns && leading <= INT_MAX && matrix.rows <= INT_MAX;
    return (BlasLayout){is_usable, is_transposed, (int)leading};
}

BlasLayout akc_blas_layout(const Matrix *matrix, AkcDtype dtype) {
    BlasLayout layout = layout_by_rows(*matrix, dtype_info(dtype)->size, false);
    return layout.is_usable ? layout : layout_by_rows(transposed(matrix), dtype_info(dtype)->size, true);
}

typedef struct {
    Matrix matrix;
    BlasLayout layout;
    double scale; /* what is still to be applied */
    void *copy;   /* or NULL */
} Operand;

static Operand prepare(const Matrix *matrix, AkcDtype dtype, double scale) {
    Operand operand = {*matrix, akc_blas_layout(matrix, dtype), scale, NULL};
    if (operand.layout.is_usable && is_moderate(scale)) return operand;
    int size = dtype_info(dtype)->size;
    void *room = malloc(matrix->rows * matrix->columns * size);
    if (!room) return (Operand){0};
    Matrix copy = {room, matrix->rows, matrix->columns, matrix->columns * size, size};
    akc_copy_matrix(&copy, matrix, dtype, scale);
    return (Operand){copy, akc_blas_layout(&copy, dtype), 1, room};
}

static const double ZERO[2], WIDE_ONE[2] = {1};
static const float NARROW_ONE[2] = {1};

/* y = matrix @ vector, or, if `is_from_left`, vector @ matrix. */
static void multiply_vector(const Blas *blas, const void *alpha, const Operand *matrix, const Operand *vector,
                            bool is_from_left, void *y, int y_step) {
    bool by_columns = matrix->layout.is_transposed;
    int inner = (int)(by_columns ? matrix->matrix.rows : matrix->matrix.columns);
    int outer = (int)(by_columns ? matrix->matrix.columns : matrix->matrix.rows);
    int x_step = vector->layout.is_transposed == is_from_left ? vector->layout.leading : 1;
    blas->gemv(by_columns == is_from_left ? "T" : "N", &inner, &outer, alpha, matrix->matrix.data,
               &matrix->layout.leading, vector->matrix.data, &x_step, ZERO, y, &y_step, 1);
}

static void copy_lower_triangle_up(const Matrix *c, AkcDtype dtype) {
    for (int64_t row = 1; row < c->rows; row++) {
        Matrix left = submatrix(c, row, 0, 1, row), above = submatrix(c, 0, row, row, 1);
        above = transposed(&above);
        akc_copy_matrix(&above, &left, dtype, 1);
    }
}

static void clear(const Matrix *c) {
    int64_t row_bytes = c->columns * c->column_stride;
    int64_t runs = c->row_stride == row_bytes ? 1 : c->rows;
    for (int64_t run = 0; run < runs; run++) memset(matrix_at(c, run, 0), 0, row_bytes * (c->rows / runs));
}

static void multiply(const Product *product, const Operand *a, const Operand *b, int leading, bool is_symmetric) {
    const Blas *blas = akc_blas(product->dtype);
    const Matrix *c = &product->c;
    bool scales_now = is_moderate(product->scales.c);
    double scale = a->scale * b->scale * (scales_now ? product->scales.c : 1);
    double wide[2] = {scale};
    float narrow[2] = {(float)scale};
    const void *alpha = dtype_info(product->dtype)->scalar_size == sizeof(double) ? (void *)wide : (void *)narrow;
    int rows = (int)c->rows, columns = (int)c->columns, depth = (int)a->matrix.columns;
    if (rows == 1 || columns == 1) {
        /* Some versions multiply what y held by zero, which keeps its NaNs. */
        clear(c);
        if (columns == 1)
            multiply_vector(blas, alpha, a, b, false, c->data, leading);
        else
            multiply_vector(blas, alpha, b, a, true, c->data, 1);
    } else if (is_symmetric && !a->copy && !b->copy) {
        blas->syrk("U", a->layout.is_transposed ? "N" : "T", &rows, &depth, alpha, a->matrix.data, &a->layout.leading,
                   ZERO, c->data, &leading, 1, 1);
        copy_lower_triangle_up(c, product->dtype);
    } else {
        /* OpenBLAS's own loop for clearing the result is several times slower than memset. */
        clear(c);
        const void *one = alpha == wide ? (const void *)WIDE_ONE : (const void *)NARROW_ONE;
        blas->gemm(b->layout.is_transposed ? "T" : "N", a->layout.is_transposed ? "T" : "N", &columns, &rows, &depth,
                   alpha, b->matrix.data, &b->layout.leading, a->matrix.data, &a->layout.leading, one, c->data,
                   &leading, 1, 1);
    }
    if (!scales_now) akc_copy_matrix(c, c, product->dtype, product->scales.c);
}

bool akc_multiply_with_blas(const Product *product, bool is_symmetric) {
    Operand a = prepare(&product->a, product->dtype, product->scales.a);
    Operand b = prepare(&product->b, product->dtype, product->scales.b);
    BlasLayout c = layout_by_rows(product->c, dtype_info(product->dtype)->size, false);
    bool is_possible = a.layout.is_usable && b.layout.is_usable && c.is_usable;
    if (is_possible) multiply(product, &a, &b, c.leading, is_symmetric);
    free(a.copy);
    free(b.copy);
    return is_possible;
}
