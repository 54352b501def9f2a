/* A stand-in libcublas.so.13 for the PTX simulator. It multiplies on the host, through the driver's
 * copies, so the simulator checks every address. It logs each call to standard error, and rejects the arguments that
 * cuBLAS documents as invalid. With STAND_IN_FAILS set to "create" or "gemm", that call fails. */
#include <complex.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SUCCESS = 0, NOT_INITIALIZED = 1, INVALID_VALUE = 7, EXECUTION_FAILED = 13 };

unsigned cuCtxGetCurrent(void **context);
unsigned cuMemcpyDtoH_v2(void *to, const void *from, size_t size);
unsigned cuMemcpyHtoD_v2(void *to, const void *from, size_t size);

static bool is_told_to_fail(const char *call) {
    const char *setting = getenv("STAND_IN_FAILS");
    return setting && strcmp(setting, call) == 0;
}

static bool has_context(void) {
    void *context = NULL;
    return cuCtxGetCurrent(&context) == 0 && context;
}

unsigned cublasCreate_v2(void **handle) {
    static char state;
    fputs("cublas create\n", stderr);
    *handle = &state;
    return has_context() && !is_told_to_fail("create") ? SUCCESS : NOT_INITIALIZED;
}

/* A matrix in Fortran's order. */
static void *download(const void *matrix, size_t rows, size_t columns, size_t leading, size_t size) {
    size_t bytes = ((columns - 1) * leading + rows) * size;
    void *copy = malloc(bytes);
    if (!copy || cuMemcpyDtoH_v2(copy, matrix, bytes)) abort();
    return copy;
}

#define GEMM(letter, T)                                                                                                \
    unsigned cublas##letter##gemmStridedBatched(void *handle, unsigned turns_a, unsigned turns_b, int m, int n, int k, \
                                                const T *alpha, const T *a, int lda, long long step_a, const T *b,     \
                                                int ldb, long long step_b, const T *beta, T *c, int ldc,               \
                                                long long step_c, int count) {                                         \
        fprintf(stderr, "cublas %sgemm %c%c m=%d n=%d k=%d alpha=%g count=%d\n", #letter, "NT"[turns_a],               \
                "NT"[turns_b], m, n, k, creal(*alpha), count);                                                         \
        if (!handle || !has_context() || is_told_to_fail("gemm")) return EXECUTION_FAILED;                             \
        if (lda < (turns_a ? k : m) || ldb < (turns_b ? n : k) || ldc < m) return INVALID_VALUE;                       \
        for (int at = 0; at < count; at++) {                                                                           \
            T *x = download(a + at * step_a, turns_a ? k : m, turns_a ? m : k, lda, sizeof(T));                        \
            T *y = download(b + at * step_b, turns_b ? n : k, turns_b ? k : n, ldb, sizeof(T));                        \
            T *z = download(c + at * step_c, m, n, ldc, sizeof(T));                                                    \
            for (int i = 0; i < m; i++)                                                                                \
                for (int j = 0; j < n; j++) {                                                                          \
                    T sum = 0;                                                                                         \
                    for (int p = 0; p < k; p++)                                                                        \
                        sum += x[turns_a ? p + i * lda : i + p * lda] * y[turns_b ? j + p * ldb : p + j * ldb];        \
                    z[i + j * ldc] = *alpha * sum + (*beta == 0 ? 0 : *beta * z[i + j * ldc]);                         \
                }                                                                                                      \
            if (cuMemcpyHtoD_v2(c + at * step_c, z, ((size_t)(n - 1) * ldc + m) * sizeof(T))) abort();                 \
            free(x);                                                                                                   \
            free(y);                                                                                                   \
            free(z);                                                                                                   \
        }                                                                                                              \
        return SUCCESS;                                                                                                \
    }

GEMM(S, float)
GEMM(D, double)
GEMM(C, float complex)
GEMM(Z, double complex)
