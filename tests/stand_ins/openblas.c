/* A stand-in libopenblas.so.0 with no LAPACK. It computes nothing, and logs to standard error how it was loaded and
 * called. Like an OpenBLAS that is older than the processor, it picks the Prescott kernels unless it is told otherwise.
 */
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

__attribute__((constructor)) static void note_loading(void) {
    cpu_set_t allowed;
    sched_getaffinity(0, sizeof allowed, &allowed);
    fprintf(stderr, "openblas load cpus=%d\n", CPU_COUNT(&allowed));
}

const char *openblas_get_corename(void) {
    return "Prescott";
}

void gotoblas_dynamic_quit(void) {}

void gotoblas_dynamic_init(void) {
    fprintf(stderr, "openblas core %s\n", getenv("OPENBLAS_CORETYPE"));
}

int openblas_get_num_threads(void) {
    return 1;
}

void openblas_set_num_threads(int count) {
    fprintf(stderr, "openblas threads %d\n", count);
}

/* Each takes only as many of its arguments as it logs. */
#define ROUTINES(letter, T)                                                                                            \
    void letter##gemm_(const char *turns_a, const char *turns_b, const int *m, const int *n, const int *k,             \
                       const T *alpha, const T *a, const int *lda, const T *b, const int *ldb) {                       \
        fprintf(stderr, "openblas %sgemm %c%c m=%d n=%d k=%d alpha=%g a=%g lda=%d b=%g ldb=%d\n", #letter, *turns_a,   \
                *turns_b, *m, *n, *k, *alpha, *a, *lda, *b, *ldb);                                                     \
    }                                                                                                                  \
    void letter##gemv_(const char *turns, const int *m, const int *n, const T *alpha, const T *a, const int *lda,      \
                       const T *x, const int *step) {                                                                  \
        fprintf(stderr, "openblas %sgemv %c m=%d n=%d alpha=%g a=%g lda=%d x=%g step=%d\n", #letter, *turns, *m, *n,   \
                *alpha, *a, *lda, *x, *step);                                                                          \
    }                                                                                                                  \
    void letter##syrk_(const char *triangle, const char *turns, const int *n, const int *k) {                          \
        fprintf(stderr, "openblas %ssyrk %c%c n=%d k=%d\n", #letter, *triangle, *turns, *n, *k);                       \
    }

ROUTINES(s, float)
ROUTINES(d, double)
ROUTINES(c, float)
ROUTINES(z, double)
