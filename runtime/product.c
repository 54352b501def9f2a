/* The product of two stacks of matrices on the host.
 *
 * A large product is cut into tiles, which the pool's threads hand to a single-threaded OpenBLAS. The cuts depend on
 * the shape and layout alone, so the bits do not depend on the number of threads. */
#include "runtime/product.h"

#include <stdlib.h>

#include "runtime/openblas.h"
#include "runtime/pool.h"
#include "runtime/thread.h"

enum {
    MOST_TILES = 256,
    MOST_LAYERS = 32,
    AREA_PER_TILE = 8192, /* each tile packs its operands again, so the more there are, the larger they must be */
    LEAST_MATRIX_WORK = 1 << 19, /* multiply-adds in a tile */
    LEAST_VECTOR_WORK = 1 << 15,
    LEAST_VECTOR_SIDE = 16,
    TILE_MULTIPLE = 8,
};

/* How many pieces each axis is cut into. A cut of the shared axis makes layers, which are summed afterwards. */
typedef struct {
    int64_t rows, columns, layers;
} Cuts;

typedef struct {
    const Strided *a, *b;
    Product first;
    int64_t count; /* of products */
    Cuts cuts;
    char *layers; /* all but the first, which is the result */
    bool uses_blas, is_symmetric;
} Job;

/* ---- Planning */

static bool is_own_transpose(const Job *job) {
    const Matrix *a = &job->first.a, *b = &job->first.b;
    return job->count == 1 && a->data == b->data && a->rows == b->columns && a->row_stride == b->column_stride &&
           a->column_stride == b->row_stride && is_moderate(job->first.scales.a) && is_moderate(job->first.scales.b);
}

static double work_of(const Product *product) {
    return (double)product->c.rows * (double)product->c.columns * (double)product->a.columns;
}

/* Memory sets the pace here, so each tile gets whole lines of the matrix. */
static Cuts cut_vector_product(const Job *job) {
    const Product *product = &job->first;
    Matrix matrix = product->c.columns == 1 ? product->a : transposed(&product->b);
    bool cuts_sum = llabs(matrix.column_stride) > llabs(matrix.row_stride) || matrix.rows < 2 * LEAST_VECTOR_SIDE;
    int64_t side = cuts_sum ? matrix.columns : matrix.rows, pieces = 1;
    while (pieces * job->count < MOST_LAYERS && work_of(product) >= 2.0 * (double)pieces * LEAST_VECTOR_WORK &&
           side >= 2 * pieces * LEAST_VECTOR_SIDE)
        pieces *= 2;
    if (cuts_sum && job->uses_blas && job->count == 1 && pieces > 1) return (Cuts){1, 1, pieces};
    return product->c.columns == 1 ? (Cuts){pieces, 1, 1} : (Cuts){1, pieces, 1};
}

static Cuts cut_matrix_product(const Job *job) {
    const Product *product = &job->first;
    for (Cuts cuts = {1, 1, 1};;) {
        int64_t pieces = cuts.rows * cuts.columns * cuts.layers, tiles = pieces * job->count;
        if (tiles >= MOST_TILES || work_of(product) < 2.0 * (double)pieces * LEAST_MATRIX_WORK) return cuts;
        int64_t rows = product->c.rows / cuts.rows, columns = product->c.columns / cuts.columns;
        int64_t side = max64(rows, columns), depth = product->a.columns / cuts.layers;
        if (job->uses_blas && job->count == 1 && tiles < MOST_LAYERS && depth >= 8 * side) {
            cuts.layers *= 2;
        } else if ((double)side * (double)side < (double)tiles * AREA_PER_TILE) {
            return cuts;
        } else {
            if (job->is_symmetric || rows >= columns) cuts.rows *= 2;
            if (job->is_symmetric || rows < columns) cuts.columns *= 2;
        }
    }
}

/* ---- Running */

typedef struct {
    int64_t first, count;
} Piece;

static Piece piece_of(int64_t length, int64_t pieces, int64_t which) {
    if (pieces == 1) return (Piece){0, length};
    int64_t size = round_up(divide_up(length, pieces), TILE_MULTIPLE), first = min64(which * size, length);
    return (Piece){first, min64(length - first, size)};
}

static int64_t result_bytes(const Job *job) {
    return job->first.c.rows * job->first.c.row_stride;
}

static void run_tile(void *argument, int64_t tile, int thread) {
    (void)thread;
    const Job *job = argument;
    const Cuts *cuts = &job->cuts;
    int64_t j = tile % cuts->columns, i = tile / cuts->columns % cuts->rows;
    int64_t layer = tile / (cuts->columns * cuts->rows) % cuts->layers;
    int64_t position = tile / (cuts->columns * cuts->rows * cuts->layers);
    Product part = job->first;
    Piece rows = piece_of(part.c.rows, cuts->rows, i), columns = piece_of(part.c.columns, cuts->columns, j);
    Piece depth = piece_of(part.a.columns, cuts->layers, layer);
    if (!rows.count || !columns.count || !depth.count || (job->is_symmetric && j > i)) return;
    part.a.data = stacked_matrix(job->a, position).data;
    part.b.data = stacked_matrix(job->b, position).data;
    part.c.data = layer ? job->layers + (layer - 1) * result_bytes(job) : part.c.data + position * result_bytes(job);
    Matrix mirror = submatrix(&part.c, columns.first, rows.first, columns.count, rows.count);
    part.a = submatrix(&part.a, rows.first, depth.first, rows.count, depth.count);
    part.b = submatrix(&part.b, depth.first, columns.first, depth.count, columns.count);
    part.c = submatrix(&part.c, rows.first, columns.first, rows.count, columns.count);
    if (!job->uses_blas || !akc_multiply_with_blas(&part, job->is_symmetric && i == j)) akc_multiply_plainly(&part);
    if (!job->is_symmetric || i == j) return;
    part.c = transposed(&part.c);
    akc_copy_matrix(&mirror, &part.c, part.dtype, 1);
}

static void add_layers(const Job *job) {
    int64_t bytes = result_bytes(job);
    int unit = dtype_info(job->first.dtype)->scalar_size;
    bool is_double = unit == sizeof(double);
    char *total = job->first.c.data;
    for (int64_t layer = 1; layer < job->cuts.layers; layer++) {
        const char *part = job->layers + (layer - 1) * bytes;
        for (int64_t at = 0; at < bytes; at += unit)
            set_real(is_double, total + at, get_real(is_double, total + at) + get_real(is_double, part + at));
    }
}

static int plan(AkcThread *thread, Job *job) {
    const Product *first = &job->first;
    bool has_vector = first->c.rows == 1 || first->c.columns == 1;
    job->uses_blas = needs_library(first->c.rows, first->c.columns, first->a.columns) && akc_openblas_load();
    job->is_symmetric = job->uses_blas && !has_vector && is_own_transpose(job);
    if (job->uses_blas && akc_openblas_has_threads()) return 1;
    job->cuts = has_vector ? cut_vector_product(job) : cut_matrix_product(job);
    if (job->cuts.layers > 1 && is_moderate(first->scales.c))
        job->layers = calloc(job->cuts.layers - 1, result_bytes(job));
    if (!job->layers) job->cuts.layers = 1;
    double cycles = (double)job->count * (100 + work_of(first) / (has_vector ? 1 : 4));
    return (int)min64(akc_useful_threads(thread, cycles), job->uses_blas ? MOST_BLAS_CALLERS : MOST_THREADS);
}

static void multiply_stacks(AkcThread *thread, const Strided *a, const Strided *b, const Product *first) {
    Job job = {a, b, *first, stack_size(a, a->rank - 2), {1, 1, 1}, NULL, false, false};
    int threads = plan(thread, &job);
    bool has_pool = job.uses_blas && akc_openblas_enter(1);
    akc_pool_share(threads, job.count * job.cuts.rows * job.cuts.columns * job.cuts.layers, run_tile, &job);
    if (job.uses_blas) akc_openblas_leave(has_pool);
    add_layers(&job);
    free(job.layers);
}

typedef struct {
    const Strided *a, *b;
    char *results;
    int64_t result_bytes;
} TinyJob;

static void run_tiny(void *argument, int64_t position, int thread) {
    (void)thread;
    const TinyJob *job = argument;
    akc_multiply_tiny(job->a, job->b, position, job->results + position * job->result_bytes);
}

static void multiply_tiny(AkcThread *thread, const Strided *a, const Strided *b, AkcObject *result) {
    enum { CYCLES = 60 };
    int64_t count = stack_size(a, a->rank - 2);
    if (count == 1)
        akc_multiply_tiny(a, b, 0, result->data);
    else
        akc_pool_share(akc_useful_threads(thread, (double)count * CYCLES), count, run_tiny,
                       &(TinyJob){a, b, result->data, result->length / count});
}

static void multiply_on_host(AkcThread *thread, const Strided *a, const Strided *b, Scales scales, AkcObject *result) {
    int size = dtype_info(a->dtype)->size;
    Product first = {a->dtype, scales, stacked_matrix(a, 0), stacked_matrix(b, 0), {0}};
    first.c = (Matrix){result->data, first.a.rows, first.b.columns, first.b.columns * size, size};
    if (first.a.columns == 0) {
        first.c.rows *= stack_size(a, a->rank - 2);
        memset(result->data, 0, result->length);
        if (scales.c != 1) akc_copy_matrix(&first.c, &first.c, a->dtype, scales.c);
    } else if (a->rank == 2 && !needs_library(first.c.rows, first.c.columns, first.a.columns)) {
        akc_multiply_plainly(&first);
    } else {
        multiply_stacks(thread, a, b, &first);
    }
}

int32_t akc_multiply_on_cpu(AkcThread *thread, int64_t site, const Strided *a, const Strided *b, Scales scales,
                            AkcObject *c) {
    if (thread->run->gpu && (akc_rt_buffer_to_host(thread, site, a->buffer, AKC_ACCESS_READ) ||
                             akc_rt_buffer_to_host(thread, site, b->buffer, AKC_ACCESS_READ) ||
                             akc_rt_buffer_to_host(thread, site, c, AKC_ACCESS_WRITE)))
        return FAILED;
    if (c->length == 0) return OK;
    if (akc_is_tiny(a, b, scales))
        multiply_tiny(thread, a, b, c);
    else
        multiply_on_host(thread, a, b, scales, c);
    return OK;
}

/* ---- The call */

/* A stack of matrices whose rows are evenly spaced, times one matrix, is one tall product. */
static void merge_rows(Factors *f) {
    Strided *a = &f->a, *b = &f->b;
    int last = a->rank - 1;
    int64_t rows = 1, stride = 0;
    for (int axis = last - 1; axis >= 0; rows *= a->shape[axis--]) {
        if (a->shape[axis] == 1) continue;
        if (rows == 1) stride = a->strides[axis];
        if (a->strides[axis] != rows * stride || (axis < last - 1 && b->strides[axis] != 0)) return;
    }
    memcpy(f->merged, (int64_t[]){rows, a->shape[last], stride, a->strides[last]}, sizeof f->merged);
    *a = (Strided){a->buffer, a->dtype, 2, a->offset, f->merged, f->merged + 2};
    *b = (Strided){b->buffer, b->dtype, 2, b->offset, b->shape + last - 1, b->strides + last - 1};
}

void akc_take_factors(Factors *f, const uint64_t *words) {
    f->a = take_strided(&words);
    f->b = take_strided(&words);
    if (f->a.rank > 2) merge_rows(f);
}

int32_t akc_rt_product(AkcThread *thread, int64_t site, double scale_a, double scale_b, double scale_c,
                       const uint64_t *words, AkcObject **result) {
    Factors f;
    akc_take_factors(&f, words);
    int64_t bytes = stack_size(&f.a, f.a.rank - 1) * f.b.shape[f.b.rank - 1] * dtype_info(f.a.dtype)->size;
    AkcObject *c;
    if (akc_rt_buffer_new(thread, site, bytes, false, &c)) return FAILED;
    int32_t status = akc_multiply(thread, site, &f.a, &f.b, (Scales){scale_a, scale_b, scale_c}, c);
    if (status) akc_rt_release(c);
    *result = status ? NULL : c;
    return status;
}
