/* Runs a routine of numpy.linalg on each matrix of a stack, on the host.
 *
 * The matrices of a stack are shared out over the pool. For a single large one, OpenBLAS gets threads of its own while
 * ours have nothing to do. */
#include "runtime/dense.h"

#include <limits.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "runtime/error.h"
#include "runtime/openblas.h"
#include "runtime/pool.h"

enum {
    LARGEST_WITHOUT_LAPACK = 24,
    WORK_FOR_OWN_THREADS = 300 * 300 * 300, /* starting and stopping them takes a fraction of a millisecond */
    BLOCK_HEADER = CACHE_LINE,
};

typedef struct {
    const char *name;
    void (*run)(DenseCall *call);
    int inputs;
    bool needs_lapack;
} Routine;

static const Routine routines[] = {
    {"solve", akc_dense_solve, 2, false},       {"inv", akc_dense_inv, 1, false}, {"det", akc_dense_det, 1, false},
    {"cholesky", akc_dense_cholesky, 1, false}, {"qr", akc_dense_qr, 1, true},    {"svd", akc_dense_svd, 1, true},
    {"eigh", akc_dense_eigh, 1, true},          {"eig", akc_dense_eig, 1, true},  {"lstsq", akc_dense_lstsq, 2, true},
};

/* ---- What a routine has to work with */

static _Noreturn void give_up(DenseCall *call, const char *kind, const char *message) {
    call->failure = (DenseFailure){kind, message};
    longjmp(call->exit, 1);
}

void akc_dense_fail(DenseCall *call, const char *message) {
    give_up(call, "LinAlgError", message);
}

void akc_dense_too_large(DenseCall *call) {
    give_up(call, "MemoryError", "this matrix is too large to factorise");
}

/* Everything is aligned alike, since the order of OpenBLAS's sums can depend on the alignment. */
void *akc_dense_memory(DenseCall *call, int64_t doubles) {
    doubles = round_up(doubles + 1, CACHE_LINE / sizeof(double));
    if (call->room_used + doubles <= DENSE_ROOM) return call->room + (call->room_used += doubles) - doubles;
    bool is_countable = doubles < INT64_MAX / CACHE_LINE;
    char *block = is_countable ? aligned_alloc(CACHE_LINE, BLOCK_HEADER + doubles * sizeof(double)) : NULL;
    if (!block) akc_dense_too_large(call);
    *(void **)block = call->blocks;
    call->blocks = block;
    return block + BLOCK_HEADER;
}

/* It has a spare column, since some of OpenBLAS's kernels read one step beyond a strided vector. */
Dense akc_dense_new(DenseCall *call, int64_t rows, int64_t columns, bool is_complex) {
    if (rows >= INT_MAX / 2 || columns >= INT_MAX / 2) akc_dense_too_large(call);
    int64_t doubles = rows * (columns + call->uses_lapack) << is_complex;
    Dense matrix = {akc_dense_memory(call, doubles), (int)rows, (int)columns, is_complex};
    memset(matrix.data, 0, doubles * sizeof(double));
    return matrix;
}

static void convert(const Matrix *to, AkcDtype to_type, const Matrix *from, AkcDtype from_type) {
    if (to_type == from_type) {
        akc_copy_matrix(to, from, to_type, 1);
        return;
    }
    const DtypeInfo *target = dtype_info(to_type), *source = dtype_info(from_type);
    for (int64_t column = 0; column < to->columns; column++)
        for (int64_t row = 0; row < to->rows; row++)
            for (int part = 0; part <= (target->kind == 'c'); part++) {
                const char *at = matrix_at(from, row, column) + part * source->scalar_size;
                set_real(target->scalar_size == sizeof(double), matrix_at(to, row, column) + part * target->scalar_size,
                         part && source->kind != 'c' ? 0 : get_real(source->scalar_size == sizeof(double), at));
            }
}

static AkcDtype type_of(const Dense *matrix) {
    return matrix->is_complex ? AKC_COMPLEX128 : AKC_FLOAT64;
}

static Matrix corner(const Dense *matrix, const Matrix *like) {
    int64_t size = dtype_info(type_of(matrix))->size;
    return (Matrix){(char *)matrix->data, like->rows, like->columns, size, size * matrix->rows};
}

Dense akc_dense_load(DenseCall *call, int array, int64_t least_rows) {
    Matrix from = dense_array(call, array);
    Dense matrix = akc_dense_new(call, max64(from.rows, least_rows), from.columns, call->is_complex);
    Matrix to = corner(&matrix, &from);
    convert(&to, type_of(&matrix), &from, call->arrays[array].dtype);
    return matrix;
}

void akc_dense_store(DenseCall *call, int array, const Dense *matrix) {
    Matrix to = dense_array(call, array), from = corner(matrix, &to);
    convert(&to, call->arrays[array].dtype, &from, type_of(matrix));
}

/* ---- Running it */

typedef struct {
    const Routine *routine;
    Strided arrays[MOST_DENSE_ARRAYS];
    double option;
    bool is_complex, uses_lapack;
    atomic_bool has_failed;
    DenseFailure failure;
} Job;

static bool succeeds(const Routine *routine, DenseCall *call) {
    if (setjmp(call->exit)) return false;
    routine->run(call);
    return true;
}

static void run_one(void *argument, int64_t position, int thread) {
    (void)thread;
    Job *job = argument;
    DenseCall call; /* too large to clear */
    call.arrays = job->arrays;
    call.position = position;
    call.option = job->option;
    call.is_complex = job->is_complex;
    call.uses_lapack = job->uses_lapack;
    call.blocks = NULL;
    call.room_used = 0;
    if (!succeeds(job->routine, &call) && !atomic_exchange(&job->has_failed, true)) job->failure = call.failure;
    for (void *block = call.blocks, *next; block; block = next) {
        next = *(void **)block;
        free(block);
    }
}

static void run_stack(AkcThread *thread, Job *job) {
    const Strided *a = &job->arrays[0];
    int64_t count = stack_size(a, a->rank - 2), rows = a->shape[a->rank - 2], columns = a->shape[a->rank - 1];
    double work = (double)rows * (double)columns * (double)min64(rows, columns);
    int threads = akc_useful_threads(thread, (double)count * (500 + work) * (job->routine->needs_lapack ? 10 : 1));
    if (!job->uses_lapack) {
        akc_pool_share(threads, count, run_one, job);
        return;
    }
    threads = akc_openblas_has_threads() ? 1 : (int)min64(threads, MOST_BLAS_CALLERS);
    bool has_pool = akc_openblas_enter(count == 1 && work >= WORK_FOR_OWN_THREADS ? threads : 1);
    akc_pool_share(threads, count, run_one, job);
    akc_openblas_leave(has_pool);
}

int32_t akc_rt_linalg(AkcThread *thread, int64_t site, AkcObject *name, double option, int64_t array_count,
                      const uint64_t *words) {
    Job job = {routines, .option = option};
    while (strcmp(job.routine->name, name->data) != 0) job.routine++;
    job.arrays[0] = take_strided(&words);
    for (int i = 0; i < array_count; i++) {
        bool is_input = i < job.routine->inputs;
        if (i > 0) job.arrays[i] = take_strided(&words);
        job.is_complex |= is_input && dtype_info(job.arrays[i].dtype)->kind == 'c';
        if (akc_rt_buffer_to_host(thread, site, job.arrays[i].buffer, is_input ? AKC_ACCESS_READ : AKC_ACCESS_WRITE))
            return FAILED;
    }
    bool is_large = job.arrays[0].shape[job.arrays[0].rank - 1] > LARGEST_WITHOUT_LAPACK;
    job.uses_lapack = (is_large || job.routine->needs_lapack) && akc_openblas_has_lapack();
    if (job.routine->needs_lapack && !job.uses_lapack)
        return akc_fail(thread, site, "RuntimeError",
                        "this needs LAPACK's %s, but no libopenblas.so.0 with LAPACK is installed; on Debian and "
                        "Ubuntu it is in the package libopenblas0-pthread",
                        name->data);
    run_stack(thread, &job);
    return job.has_failed ? akc_fail(thread, site, job.failure.kind, "%s", job.failure.message) : OK;
}
