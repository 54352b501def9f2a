/* Products of matrices of floats or complex numbers. product.c shares the work out, and these do it. */
#ifndef AKC_RUNTIME_PRODUCT_H
#define AKC_RUNTIME_PRODUCT_H

#include <math.h>

#include "runtime/strided.h"

/* Only real matrices are scaled. */
typedef struct {
    double a, b, c;
} Scales;

/* Two stacks with the same leading axes. */
typedef struct {
    Strided a, b;
    int64_t merged[4]; /* the shape and strides of `a`, if it has been made one matrix */
} Factors;

/* c = scales.c * ((scales.a * a) @ (scales.b * b)). No extent is zero, and the elements of a row of c are adjacent. */
typedef struct {
    AkcDtype dtype;
    Scales scales;
    Matrix a, b, c;
} Product;

/* Whether the product of two matrices repays loading and calling a library. It depends on the shape alone. */
static inline bool needs_library(int64_t rows, int64_t columns, int64_t depth) {
    enum { MOST_FOR_VECTOR = 128 * 128, MOST_FOR_MATRIX = 64 * 64 * 64 };
    return (double)rows * (double)columns * (double)depth >
           (rows == 1 || columns == 1 ? MOST_FOR_VECTOR : MOST_FOR_MATRIX);
}

/* Whether the factor can wait until after the sum. A zero or an infinity makes NaNs that depend on where it is applied,
 * and a factor far from 1 may be there to prevent an overflow. */
static inline bool is_moderate(double scale) {
    return fabs(scale) >= 0x1p-24 && fabs(scale) <= 0x1p24;
}

/* How BLAS would address a matrix: by rows that are `leading` elements apart, or, if it is transposed, by columns. */
typedef struct {
    bool is_usable, is_transposed;
    int leading;
} BlasLayout;

/* ---- product.c, product_placement.c */

void akc_take_factors(Factors *f, const uint64_t *words);
/* Each fills `c`. The second chooses the device. */
int32_t akc_multiply_on_cpu(AkcThread *thread, int64_t site, const Strided *a, const Strided *b, Scales scales,
                            AkcObject *c);
int32_t akc_multiply(AkcThread *thread, int64_t site, const Strided *a, const Strided *b, Scales scales, AkcObject *c);

/* ---- product_blas.c */

BlasLayout akc_blas_layout(const Matrix *matrix, AkcDtype dtype);
/* OpenBLAS must be loaded. A symmetric product is a matrix by its own transpose. Returns false, having done nothing, if
 * memory is short or an extent is too large. */
bool akc_multiply_with_blas(const Product *product, bool is_symmetric);

/* ---- product_kernel.c */

/* Each element is a chain of fused multiply-adds in the order of the shared axis, as in generated code. */
void akc_multiply_plainly(const Product *product);
/* A short cut to the same bits, for one product of a stack. */
bool akc_is_tiny(const Strided *a, const Strided *b, Scales scales);
void akc_multiply_tiny(const Strided *a, const Strided *b, int64_t position, char *c);

/* ---- product_gpu.c */

int32_t akc_cublas_accepts(AkcThread *thread, int64_t site, const Strided *a, const Strided *b, Scales scales,
                           bool *accepts);
/* Under automatic placement: whether cuBLAS would repay its transfers. If so, this has started the GPU. */
int32_t akc_cublas_repays(AkcThread *thread, int64_t site, const Strided *a, const Strided *b, Scales scales,
                          const AkcObject *c, bool *repays);
/* For a product that cuBLAS accepts. */
int32_t akc_multiply_on_gpu(AkcThread *thread, int64_t site, const Strided *a, const Strided *b, Scales scales,
                            AkcObject *c);

#endif
