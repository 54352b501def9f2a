/* OpenBLAS and the LAPACK in it, loaded at first need and kept for the life of the process.
 *
 * It is kept to one thread, with no pool of its own, and akc's threads call it side by side. */
#ifndef AKC_RUNTIME_OPENBLAS_H
#define AKC_RUNTIME_OPENBLAS_H

#include "runtime/common.h"

/* OpenBLAS has working memory for only so many callers at once. */
enum { MOST_BLAS_CALLERS = 64 };

/* Fortran takes every argument by address, and then the length of each string. */
typedef void Gemm(const char *, const char *, const int *m, const int *n, const int *k, const void *alpha,
                  const void *a, const int *, const void *b, const int *, const void *beta, void *c, const int *,
                  size_t, size_t);
typedef void Gemv(const char *, const int *m, const int *n, const void *alpha, const void *a, const int *,
                  const void *x, const int *, const void *beta, void *y, const int *, size_t);
typedef void Syrk(const char *, const char *, const int *n, const int *k, const void *alpha, const void *a, const int *,
                  const void *beta, void *c, const int *, size_t, size_t);

typedef struct {
    Gemm *gemm;
    Gemv *gemv;
    Syrk *syrk;
} Blas;

/* Returns false if it is not installed. */
bool akc_openblas_load(void);
/* The routines for one type of float or complex number. */
const Blas *akc_blas(AkcDtype dtype);
/* Loads it too. */
bool akc_openblas_has_lapack(void);
/* A routine by its type's letter and the rest of its name, which is a literal; or NULL. */
void *akc_openblas_find(char letter, const char *name);

/* Whether the host program loaded it first, and lets it use threads. That is left as it is, so it wants one caller. */
bool akc_openblas_has_threads(void);

/* Every use lies between these. With more than one thread, OpenBLAS gets a pool of that size for the duration, unless
 * another thread is using it. The result of the first is the argument of the second. */
bool akc_openblas_enter(int threads);
void akc_openblas_leave(bool has_pool);

#endif
