/* Fourier transforms of any length, in double precision. Only the forward transform of complex numbers is planned: the
 * inverse swaps the real and imaginary parts, and fft.c builds the real transforms on it. */
#ifndef AKC_RUNTIME_FFT_H
#define AKC_RUNTIME_FFT_H

#include "runtime/common.h"

enum { FFT_LANES = 4, LARGEST_RADIX = 127 };

typedef struct {
    double re, im;
} Complex;

static inline Complex complex_times(Complex x, Complex y) {
    return (Complex){x.re * y.re - x.im * y.im, x.re * y.im + x.im * y.re};
}

/* The powers of exp(-2 pi i / n). A long table is kept as two short ones, whose entries are multiplied. */
typedef struct {
    int shift;
    Complex *fine, *coarse;
} Roots;

static inline Complex root_of(const Roots *roots, int64_t power) {
    Complex fine = roots->fine[power & ((INT64_C(1) << roots->shift) - 1)];
    return power >> roots->shift ? complex_times(roots->coarse[power >> roots->shift], fine) : fine;
}

/* ---- fft_kernel.c: short transforms, side by side in the lanes of vectors. */

/* A length with no prime factor above LARGEST_RADIX, and all the powers of its root. */
typedef struct {
    int64_t length;
    Complex *roots;
} FftKernel;

/* Where the elements of up to FFT_LANES lines are. */
typedef struct {
    Complex *first;
    int64_t step, gap; /* between elements, and between lines */
} FftLines;

typedef struct {
    FftLines from, to;
    int count;
    /* If not NULL, element k of line j is then multiplied by the root to the power k * (first_line + j). */
    const Roots *twist;
    const Complex *lane_twists; /* for each k and j, the root to the power k * j */
    int64_t first_line;
} FftBatch;

/* `room` holds 2 * FFT_LANES lines. */
void akc_fft_run_kernel(const FftKernel *kernel, const FftBatch *batch, Complex *room);

/* ---- fft_plan.c */

typedef struct FftPlan FftPlan;

/* Returns NULL if memory is short. A real plan is one for half the length, with the roots of the whole. */
const FftPlan *akc_fft_plan(int64_t length, bool is_real);
void akc_fft_release(const FftPlan *plan);
const Roots *akc_fft_real_roots(const FftPlan *plan);
/* How many complex numbers of working memory `count` lines need. */
int64_t akc_fft_room(const FftPlan *plan, int count, int threads);
/* Transforms up to FFT_LANES lines in place. They start `gap` apart. */
void akc_fft_run(const FftPlan *plan, Complex *lines, int64_t gap, int count, Complex *room, int threads);

#endif
