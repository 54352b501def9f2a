/* What the hand-vectorised programs share. Each does the job of its namesake in bench/programs, with OpenMP, no checks
 * and no contraction, and prints the same two lines. */
#ifndef AKC_BENCH_CEILINGS_CEILING_H
#define AKC_BENCH_CEILINGS_CEILING_H

#include <immintrin.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

#if defined(__AVX512F__)
#define VECTOR_BYTES 64
#define square_roots _mm512_sqrt_pd
#define any_lane(mask) _mm512_test_epi64_mask((__m512i)(mask), (__m512i)(mask))
#elif defined(__AVX__)
#define VECTOR_BYTES 32
#define square_roots _mm256_sqrt_pd
#define any_lane(mask) _mm256_movemask_pd((__m256d)(mask))
#else
#define VECTOR_BYTES 16
#define square_roots _mm_sqrt_pd
#define any_lane(mask) _mm_movemask_pd((__m128d)(mask))
#endif

enum { LANES = VECTOR_BYTES / sizeof(double), REPEATS = 5 };

typedef double Doubles __attribute__((vector_size(VECTOR_BYTES)));
typedef int64_t Words __attribute__((vector_size(VECTOR_BYTES)));

static inline Doubles load(const double *from) {
    Doubles vector;
    memcpy(&vector, from, sizeof vector);
    return vector;
}

static inline void store(double *to, Doubles vector) {
    memcpy(to, &vector, sizeof vector);
}

/* Zeros, in huge pages as NumPy asks for. Each array starts at another place in its page, so that they do not compete
 * for the same cache sets. */
static inline double *new_array(int64_t count) {
    enum { HUGE_PAGE = 2 << 20, STAGGER = 4096 + 512 };
    static size_t made;
    size_t offset = made++ * STAGGER,
           bytes = ((size_t)count * sizeof(double) + offset + HUGE_PAGE) / HUGE_PAGE * HUGE_PAGE;
    char *memory = aligned_alloc(HUGE_PAGE, bytes);
    if (!memory) abort();
    madvise(memory, bytes, MADV_HUGEPAGE);
    return (double *)((char *)memset(memory, 0, bytes) + offset);
}

static inline double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static inline double sum_of(const double *values, int64_t count, int64_t step) {
    long double total = 0;
    for (int64_t i = 0; i < count; i += step) total += values[i];
    return (double)total;
}

/* Times each repeat of a kernel, and adds up what `check` gives after each. */
static inline void measure(void (*kernel)(int repeat), double (*check)(void)) {
    double best = INFINITY, total = 0;
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        double start = now();
        kernel(repeat);
        best = fmin(best, now() - start);
        total += check();
    }
    printf("checksum %.10e\nseconds %.6f\n", total, best);
}

#endif
