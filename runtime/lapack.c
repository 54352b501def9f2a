/* Calling LAPACK, and the decompositions that only it can do. They use the same routines as NumPy's. */
#include <limits.h>
#include <math.h>

#include "runtime/dense.h"
#include "runtime/openblas.h"

enum {
    MOST_ARGUMENTS = 18,
    LARGEST_ORDER = 20000, /* beyond it, the sizes of some workspaces overflow LAPACK's integers */
};

#define WORK akc_lapack_work
const char akc_lapack_work[] = "";

/* ---- Calling */

typedef const void *Word;
typedef void Fortran(Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word,
                     Word, Word);

/* After the arguments come INFO and the length of each string, which is 1. Further arguments do no harm. */
static int invoke(Fortran *routine, const void *const *args, size_t count, double *work, int work_size) {
    Word w[MOST_ARGUMENTS];
    int used = 0, info = 0;
    for (size_t i = 0; i < count; i++) {
        if (args[i]) w[used++] = args[i] == WORK ? work : args[i];
        if (args[i] == WORK) w[used++] = &work_size;
    }
    w[used++] = &info;
    while (used < MOST_ARGUMENTS) w[used++] = (Word)1;
    routine(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10], w[11], w[12], w[13], w[14], w[15], w[16],
            w[17]);
    return info;
}

int akc_lapack(DenseCall *call, const char *name, const void *const *args, size_t count) {
    Fortran *routine = (Fortran *)akc_openblas_find(call->is_complex ? 'z' : 'd', name);
    if (!routine) akc_dense_fail(call, "the installed LAPACK lacks a routine that this needs");
    bool has_work = false;
    for (size_t i = 0; i < count; i++) has_work |= args[i] == WORK;
    double wanted[2] = {0};
    int info = invoke(routine, args, count, wanted, -1);
    if (!has_work || info) return info;
    if (!(wanted[0] >= 0 && wanted[0] < INT_MAX)) akc_dense_too_large(call);
    int size = (int)max64((int64_t)wanted[0], 1);
    /* As with a matrix, there is room to read a little too far. */
    int64_t spare = max64(dense_array(call, 0).rows, dense_array(call, 0).columns);
    return invoke(routine, args, count, akc_dense_memory(call, (size + spare) << call->is_complex), size);
}

/* ---- Matrices */

static bool is_finite(const Dense *a) {
    for (const double *at = a->data; at < dense_at(a, 0, a->columns); at++)
        if (!isfinite(*at)) return false;
    return true;
}

static void fill(const Dense *a, double value) {
    for (double *at = a->data; at < dense_at(a, 0, a->columns); at++) *at = value;
}

/* Given anything else, LAPACK may print complaints or never finish. */
static void require_finite(DenseCall *call, const Dense *a, const char *message) {
    if (min64(a->rows, a->columns) > LARGEST_ORDER) akc_dense_too_large(call);
    if (!is_finite(a)) akc_dense_fail(call, message);
}

static Dense like_output(DenseCall *call, int array, bool is_complex) {
    Matrix shape = dense_array(call, array);
    return akc_dense_new(call, shape.rows, shape.columns, is_complex);
}

static void set_diagonal(const Dense *matrix) {
    for (int i = 0; i < min64(matrix->rows, matrix->columns); i++) dense_set(matrix, i, i, 1);
}

/* The real workspace, which only the complex routines take. */
static double *real_work(DenseCall *call, int64_t size) {
    return call->is_complex ? akc_dense_memory(call, size) : NULL;
}

/* ---- The decompositions */

void akc_dense_qr(DenseCall *call) {
    Dense a = akc_dense_load(call, 0, 0), q = like_output(call, 1, call->is_complex);
    int order = (int)min64(a.rows, a.columns);
    Dense tau = akc_dense_new(call, order, 1, call->is_complex);
    if (order) LAPACK(call, "geqrf", &a.rows, &a.columns, a.data, &a.rows, tau.data, WORK);
    if (order && q.columns) {
        memcpy(q.data, a.data, (size_t)a.rows * order * sizeof(double) << a.is_complex);
        LAPACK(call, call->is_complex ? "ungqr" : "orgqr", &q.rows, &q.columns, &order, q.data, &q.rows, tau.data,
               WORK);
    } else {
        set_diagonal(&q);
    }
    for (int column = 0; column < order; column++)
        for (int row = column + 1; row < a.rows; row++) dense_set(&a, row, column, 0);
    akc_dense_store(call, 1, &q);
    akc_dense_store(call, 2, &a);
}

void akc_dense_svd(DenseCall *call) {
    static const char failure[] = "SVD did not converge";
    bool has_vectors = call->option != 0;
    Dense a = akc_dense_load(call, 0, 0), s = like_output(call, 1, false);
    Dense u = has_vectors ? like_output(call, 2, a.is_complex) : akc_dense_new(call, 1, 1, a.is_complex);
    Dense vh = has_vectors ? like_output(call, 3, a.is_complex) : u;
    require_finite(call, &a, failure);
    int64_t order = s.rows, longer = max64(a.rows, a.columns);
    const char *job = !has_vectors ? "N" : u.columns == order && vh.rows == order ? "S" : "A";
    if (order == 0) {
        set_diagonal(&u);
        set_diagonal(&vh);
    } else {
        double *reals = real_work(call, order * (7 + (has_vectors ? 5 * order + 2 * longer : 0)));
        int *integers = akc_dense_memory(call, 4 * order);
        if (LAPACK(call, "gesdd", job, &a.rows, &a.columns, a.data, &a.rows, s.data, u.data, &u.rows, vh.data, &vh.rows,
                   WORK, reals, integers))
            akc_dense_fail(call, failure);
    }
    akc_dense_store(call, 1, &s);
    if (has_vectors) akc_dense_store(call, 2, &u);
    if (has_vectors) akc_dense_store(call, 3, &vh);
}

void akc_dense_eigh(DenseCall *call) {
    static const char failure[] = "Eigenvalues did not converge";
    bool has_vectors = (int)call->option & 1, is_upper = (int)call->option & 2;
    Dense a = akc_dense_load(call, 0, 0), w = like_output(call, 1, false);
    int n = a.rows;
    if (n == 0) return;
    for (int column = 0; column < n; column++)
        for (int row = is_upper ? column + 1 : 0; row < (is_upper ? n : column); row++) dense_set(&a, row, column, 0);
    require_finite(call, &a, failure);
    int real_count = 1 + n * (5 + (has_vectors ? 2 * n : 0)), integer_count = 3 + 5 * n;
    double *reals = real_work(call, real_count);
    int *integers = akc_dense_memory(call, integer_count);
    if (LAPACK(call, a.is_complex ? "heevd" : "syevd", has_vectors ? "V" : "N", is_upper ? "U" : "L", &n, a.data, &n,
               w.data, WORK, reals, reals ? &real_count : NULL, integers, &integer_count))
        akc_dense_fail(call, failure);
    akc_dense_store(call, 1, &w);
    if (has_vectors) akc_dense_store(call, 2, &a);
}

/* For a real matrix, two columns hold the parts of the first of each pair of conjugate eigenvectors. */
static Dense pair_up(DenseCall *call, const Dense *parts, const double *imaginary) {
    Dense vectors = akc_dense_new(call, parts->rows, parts->columns, true);
    for (int column = 0; column < parts->columns; column++)
        for (int row = 0; row < parts->rows; row++) {
            double *to = dense_at(&vectors, row, column), sign = imaginary[column];
            to[0] = *dense_at(parts, row, column - (sign < 0));
            to[1] = sign > 0 ? *dense_at(parts, row, column + 1) : sign < 0 ? -*dense_at(parts, row, column) : 0;
        }
    return vectors;
}

void akc_dense_eig(DenseCall *call) {
    bool has_vectors = call->option != 0;
    Dense a = akc_dense_load(call, 0, 0), w = like_output(call, 1, true);
    int n = a.rows;
    if (n == 0) return;
    require_finite(call, &a, "Array must not contain infs or NaNs");
    Dense v = akc_dense_new(call, n, has_vectors ? n : 1, a.is_complex);
    double *real = a.is_complex ? w.data : akc_dense_memory(call, 2 * n), *imaginary = a.is_complex ? NULL : real + n;
    double *reals = real_work(call, 2 * n);
    if (LAPACK(call, "geev", "N", has_vectors ? "V" : "N", &n, a.data, &n, real, imaginary, v.data, &n, v.data, &n,
               WORK, reals))
        akc_dense_fail(call, "Eigenvalues did not converge");
    for (int i = 0; imaginary && i < n; i++) dense_set(&w, i, 0, __builtin_complex(real[i], imaginary[i]));
    akc_dense_store(call, 1, &w);
    if (has_vectors && imaginary) v = pair_up(call, &v, imaginary);
    if (has_vectors) akc_dense_store(call, 2, &v);
}

static void store_residuals(DenseCall *call, const Dense *b, int unknowns) {
    Dense residuals = like_output(call, 3, false);
    for (int column = 0; column < residuals.rows; column++)
        for (const double *at = dense_at(b, unknowns, column); at < dense_at(b, b->rows, column); at++)
            residuals.data[column] += *at * *at;
    akc_dense_store(call, 3, &residuals);
}

void akc_dense_lstsq(DenseCall *call) {
    static const char failure[] = "SVD did not converge in Linear Least Squares";
    enum { LEVELS = 32, LEAF = 26 }; /* bounds on the tree of the divide-and-conquer method */
    Dense a = akc_dense_load(call, 0, 0), b = akc_dense_load(call, 1, a.columns), s = like_output(call, 5, false);
    require_finite(call, &a, failure);
    bool has_solution = is_finite(&b);
    if (!has_solution) fill(&b, 0);
    int rank = 0, sides = (int)max64(b.columns, 1); /* LAPACK wants at least one, and there is a spare column */
    if (s.rows) {
        double *reals = real_work(call, (int64_t)s.rows * (10 + 2 * LEAF + 8 * LEVELS) + LEAF * LEAF +
                                            (b.rows + 3 * LEAF + 2) * (sides + INT64_C(1)));
        int *integers = akc_dense_memory(call, (int64_t)s.rows * (3 * LEVELS + 11));
        if (LAPACK(call, "gelsd", &a.rows, &a.columns, &sides, a.data, &a.rows, b.data, &b.rows, s.data, &call->option,
                   &rank, WORK, reals, integers))
            akc_dense_fail(call, failure);
    }
    if (!has_solution) fill(&b, NAN);
    akc_dense_store(call, 2, &b);
    store_residuals(call, &b, a.columns);
    akc_dense_store(call, 4, &(Dense){(double[]){rank}, 1, 1, false});
    akc_dense_store(call, 5, &s);
}
