/* The product of matrices without a library: for small ones, and for machines that have no OpenBLAS.
 *
 * The work is cut into blocks that fit the cache, and a block into tiles whose sums stay in registers. A complex
 * product is a real one of twice the depth and width, once each element of b is spelled out as the rows (re, im) and
 * (-im, re).
 */
#include <immintrin.h>

#include "runtime/product.h"

#define WITH_AVX2 __attribute__((target("avx2,fma")))
#define SPECIALISED static inline __attribute__((always_inline))

/* The block sizes count scalars. */
enum { VECTOR_BYTES = 32, MOST_ROWS = 8, MOST_VECTORS = 4, BLOCK_ROWS = 64, BLOCK_COLUMNS = 64, BLOCK_DEPTH = 128 };

enum { TINY_WORK = 48 };

/* Real matrices. The elements of a row of b or of c are adjacent. */
typedef struct {
    Matrix a, b, c;
    bool continues; /* c holds the sums of the blocks before this one */
} Block;

static bool has_vectors(void) {
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
}

/* ---- Tiles. A register holds floats or doubles, as `is_double` says. */

SPECIALISED WITH_AVX2 __m256 spread(bool is_double, const char *at) {
    return is_double ? (__m256)_mm256_set1_pd(*(const double *)at) : _mm256_set1_ps(*(const float *)at);
}

SPECIALISED WITH_AVX2 __m256 multiply_add(bool is_double, __m256 x, __m256 y, __m256 sum) {
    return is_double ? (__m256)_mm256_fmadd_pd((__m256d)x, (__m256d)y, (__m256d)sum) : _mm256_fmadd_ps(x, y, sum);
}

SPECIALISED WITH_AVX2 __m256i first_bytes(int64_t bytes) {
    return _mm256_cmpgt_epi32(_mm256_set1_epi32((int)bytes), _mm256_setr_epi32(0, 4, 8, 12, 16, 20, 24, 28));
}

/* A masked store is very slow on some processors. */
SPECIALISED WITH_AVX2 void store_bytes(char *to, __m256 vector, int64_t bytes) {
    if (bytes >= VECTOR_BYTES) {
        _mm256_storeu_ps((float *)to, vector);
        return;
    }
    float lanes[VECTOR_BYTES / sizeof(float)];
    _mm256_storeu_ps(lanes, vector);
#pragma GCC unroll 8
    for (int lane = 0; lane < 7; lane++)
        if (4 * lane < bytes) memcpy(to + 4 * lane, &lanes[lane], 4);
}

/* A tile that hangs over the last row repeats it, and one that hangs over the last column is masked. */
SPECIALISED WITH_AVX2 void multiply_tile(const Block *block, int64_t row, int64_t column, bool is_double, int rows,
                                         int vectors) {
    int64_t last = block->c.rows - 1, bytes = (block->c.columns - column) * block->c.column_stride;
    const char *a[MOST_ROWS], *b = matrix_at(&block->b, 0, column);
    __m256 sums[MOST_ROWS][MOST_VECTORS], terms[MOST_VECTORS];
    __m256i masks[MOST_VECTORS];
#pragma GCC unroll 8
    for (int v = 0; v < vectors; v++) masks[v] = first_bytes(bytes - v * VECTOR_BYTES);
#pragma GCC unroll 8
    for (int r = 0; r < rows; r++) {
        a[r] = matrix_at(&block->a, min64(row + r, last), 0);
        const char *c = matrix_at(&block->c, min64(row + r, last), column);
#pragma GCC unroll 8
        for (int v = 0; v < vectors; v++)
            sums[r][v] = block->continues ? _mm256_maskload_ps((const float *)(c + v * VECTOR_BYTES), masks[v])
                                          : _mm256_setzero_ps();
    }
    for (int64_t left = block->a.columns, along = 0; left > 0; left--) {
#pragma GCC unroll 8
        for (int v = 0; v < vectors; v++)
            terms[v] = _mm256_maskload_ps((const float *)(b + v * VECTOR_BYTES), masks[v]);
#pragma GCC unroll 8
        for (int r = 0; r < rows; r++) {
            __m256 factor = spread(is_double, a[r] + along);
#pragma GCC unroll 8
            for (int v = 0; v < vectors; v++) sums[r][v] = multiply_add(is_double, factor, terms[v], sums[r][v]);
        }
        along += block->a.column_stride;
        b += block->b.row_stride;
    }
#pragma GCC unroll 8
    for (int r = 0; r < rows; r++)
#pragma GCC unroll 8
        for (int v = 0; v < vectors; v++)
            if (row + r <= last && bytes > v * VECTOR_BYTES)
                store_bytes(matrix_at(&block->c, row + r, column) + v * VECTOR_BYTES, sums[r][v],
                            bytes - v * VECTOR_BYTES);
}

SPECIALISED WITH_AVX2 void multiply_tiles(const Block *block, bool is_double, int rows, int vectors) {
    for (int64_t row = 0; row < block->c.rows; row += rows)
        for (int64_t column = 0; column < block->c.columns; column += vectors * VECTOR_BYTES / (is_double ? 8 : 4))
            multiply_tile(block, row, column, is_double, rows, vectors);
}

SPECIALISED WITH_AVX2 void choose_tiles(const Block *block, bool is_double) {
    if (block->c.columns * block->c.column_stride <= VECTOR_BYTES)
        block->c.rows > 4 ? multiply_tiles(block, is_double, MOST_ROWS, 1) : multiply_tiles(block, is_double, 4, 1);
    else if (block->c.rows == 1)
        multiply_tiles(block, is_double, 1, MOST_VECTORS);
    else
        multiply_tiles(block, is_double, 4, 2);
}

static WITH_AVX2 void multiply_in_vectors(const Block *block, bool is_double) {
    is_double ? choose_tiles(block, true) : choose_tiles(block, false);
}

SPECIALISED double add_term(bool is_double, double x, double y, double sum) {
    return is_double ? fma(x, y, sum) : fmaf((float)x, (float)y, (float)sum);
}

static void multiply_in_scalars(const Block *block, bool is_double) {
    for (int64_t i = 0; i < block->c.rows; i++)
        for (int64_t j = 0; j < block->c.columns; j++) {
            double sum = block->continues ? get_real(is_double, matrix_at(&block->c, i, j)) : 0;
            for (int64_t k = 0; k < block->a.columns; k++) {
                double x = get_real(is_double, matrix_at(&block->a, i, k));
                double y = get_real(is_double, matrix_at(&block->b, k, j));
                sum = add_term(is_double, x, y, sum);
            }
            set_real(is_double, matrix_at(&block->c, i, j), sum);
        }
}

/* ---- Tiny products, which take less time than setting up a tile. */

SPECIALISED void multiply_one_by_one(const Strided *left, const Strided *right, int64_t position, char *c,
                                     bool is_double, bool is_complex) {
    Matrix a = stacked_matrix(left, position), b = stacked_matrix(right, position);
    int unit = is_double ? sizeof(double) : sizeof(float);
    for (int64_t i = 0; i < a.rows; i++)
        for (int64_t j = 0; j < b.columns; j++, c += unit << is_complex) {
            const char *x = matrix_at(&a, i, 0), *y = matrix_at(&b, 0, j);
            double re = 0, im = 0;
            for (int64_t k = 0; k < a.columns; k++, x += a.column_stride, y += b.row_stride) {
                re = add_term(is_double, get_real(is_double, x), get_real(is_double, y), re);
                if (!is_complex) continue;
                re = add_term(is_double, get_real(is_double, x + unit), -get_real(is_double, y + unit), re);
                im = add_term(is_double, get_real(is_double, x), get_real(is_double, y + unit), im);
                im = add_term(is_double, get_real(is_double, x + unit), get_real(is_double, y), im);
            }
            set_real(is_double, c, re);
            if (is_complex) set_real(is_double, c + unit, im);
        }
}

bool akc_is_tiny(const Strided *a, const Strided *b, Scales scales) {
    int last = a->rank - 1;
    double work = (double)a->shape[last - 1] * (double)a->shape[last] * (double)b->shape[last];
    return work <= TINY_WORK && scales.a == 1 && scales.b == 1 && scales.c == 1 && has_vectors();
}

WITH_AVX2 void akc_multiply_tiny(const Strided *a, const Strided *b, int64_t position, char *c) {
    switch (a->dtype) {
    case AKC_FLOAT32: multiply_one_by_one(a, b, position, c, false, false); break;
    case AKC_FLOAT64: multiply_one_by_one(a, b, position, c, true, false); break;
    case AKC_COMPLEX64: multiply_one_by_one(a, b, position, c, false, true); break;
    default: multiply_one_by_one(a, b, position, c, true, true);
    }
}

/* ---- Blocks */

/* For a matrix whose rows are contiguous. */
static Matrix as_reals(const Matrix *matrix, const DtypeInfo *type) {
    return (Matrix){matrix->data, matrix->rows, matrix->columns << (type->kind == 'c'), matrix->row_stride,
                    type->scalar_size};
}

static Matrix packed(const Matrix *matrix, AkcDtype dtype, double scale, void *room) {
    const DtypeInfo *type = dtype_info(dtype);
    Matrix copy = {room, matrix->rows, matrix->columns, matrix->columns * type->size, type->size};
    akc_copy_matrix(&copy, matrix, dtype, scale);
    return as_reals(&copy, type);
}

static Matrix spelled_out(const Matrix *b, int unit, void *room) {
    Matrix reals = {room, 2 * b->rows, 2 * b->columns, 2 * b->columns * unit, unit};
    bool is_double = unit == sizeof(double);
    for (int64_t k = 0; k < b->rows; k++)
        for (int64_t j = 0; j < b->columns; j++) {
            double re = get_real(is_double, matrix_at(b, k, j)), im = get_real(is_double, matrix_at(b, k, j) + unit);
            char *upper = matrix_at(&reals, 2 * k, 2 * j), *lower = upper + reals.row_stride;
            set_real(is_double, upper, re);
            set_real(is_double, upper + unit, im);
            set_real(is_double, lower, -im);
            set_real(is_double, lower + unit, re);
        }
    return reals;
}

static Matrix left_block(const Product *product, const Matrix *a, void *room) {
    const DtypeInfo *type = dtype_info(product->dtype);
    if (product->scales.a != 1 || (type->kind == 'c' && a->column_stride != type->size))
        return packed(a, product->dtype, product->scales.a, room);
    return type->kind == 'c' ? as_reals(a, type) : *a;
}

/* Rows that lie far apart compete for the same cache sets, which matters if they are read many times. */
static Matrix right_block(const Product *product, const Matrix *b, void *room) {
    const DtypeInfo *type = dtype_info(product->dtype);
    if (type->kind == 'c') return spelled_out(b, type->scalar_size, room);
    bool is_scattered = b->columns > 1 && b->column_stride != type->size;
    bool is_spread = product->b.columns > BLOCK_COLUMNS && product->a.rows > 2 * MOST_ROWS;
    if (product->scales.b != 1 || is_scattered || is_spread) return packed(b, product->dtype, product->scales.b, room);
    return as_reals(b, type);
}

/* Adds the share of one block of b to the columns of c below it. */
static void multiply_panel(const Product *product, int64_t k, int64_t column, int64_t depth, int64_t columns) {
    const DtypeInfo *type = dtype_info(product->dtype);
    int parts = type->kind == 'c' ? 2 : 1;
    double left_room[min64(product->a.rows, BLOCK_ROWS) * depth * parts], right_room[depth * columns * parts * parts];
    Matrix b = submatrix(&product->b, k, column, depth, columns);
    Block block = {.b = right_block(product, &b, right_room), .continues = k > 0};
    for (int64_t row = 0; row < product->a.rows; row += BLOCK_ROWS) {
        int64_t rows = min64(product->a.rows - row, BLOCK_ROWS);
        Matrix a = submatrix(&product->a, row, k, rows, depth), c = submatrix(&product->c, row, column, rows, columns);
        block.a = left_block(product, &a, left_room);
        block.c = as_reals(&c, type);
        (has_vectors() ? multiply_in_vectors : multiply_in_scalars)(&block, type->scalar_size == sizeof(double));
    }
}

/* A result that is one column fills one lane of each tile. If the columns of a are contiguous, the transposed product
 * adds the same terms in the same order, in whole vectors. */
static bool is_better_transposed(const Product *product) {
    const DtypeInfo *type = dtype_info(product->dtype);
    return product->c.columns == 1 && product->c.rows > 1 && type->kind != 'c' && product->a.row_stride == type->size &&
           product->c.row_stride == type->size;
}

void akc_multiply_plainly(const Product *product) {
    Product flipped = *product;
    if (is_better_transposed(product)) {
        flipped.a = transposed(&product->b);
        flipped.b = transposed(&product->a);
        flipped.c = transposed(&product->c);
        flipped.scales.a = product->scales.b;
        flipped.scales.b = product->scales.a;
        product = &flipped;
    }
    int halving = dtype_info(product->dtype)->kind == 'c';
    int64_t depth = BLOCK_DEPTH >> halving, columns = BLOCK_COLUMNS >> halving;
    for (int64_t k = 0; k < product->b.rows; k += depth)
        for (int64_t column = 0; column < product->b.columns; column += columns)
            multiply_panel(product, k, column, min64(product->b.rows - k, depth),
                           min64(product->b.columns - column, columns));
    if (product->scales.c != 1) akc_copy_matrix(&product->c, &product->c, product->dtype, product->scales.c);
}
