/* Fourier transforms of any length, in double precision. Only the forward transform of complex numbers is planned: the
 * inverse swaps the real and imaginary parts, and fft.c builds the real transforms on it. */
#ifndef AKC_RUNTIME_FFT_H
#define AKC_RUNTIME_FFT_H

#include "runtime/common.h"

enum { FFT_LANES = 4, LARGEST_RADIX = 127, LONGEST_WHOLE = 512 };

typedef double Complex __attribute__((vector_size(2 * sizeof(double)), aligned(sizeof(double)), may_alias));

enum { RE, IM };

static inline Complex swapped(Complex x) {
    return (Complex){x[IM], x[RE]};
}

static inline Complex conjugate(Complex x) {
    return x * (Complex){1, -1};
}

static inline Complex complex_times(Complex x, Complex y) {
    return x * y[RE] + swapped(x) * (Complex){-1, 1} * y[IM];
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

/* Where the elements of up to FFT_LANES lines are. */
typedef struct {
    Complex *starts[FFT_LANES];
    int64_t step;
    bool is_swapped;
} FftLines;

/* Some lines, and where their transforms go, which may be the same place. */
typedef struct {
    FftLines from, to;
    int count;
    double scale;
} FftBatch;

static inline FftLines spaced_lines(Complex *first, int64_t gap, int count, int64_t step, bool is_swapped) {
    FftLines lines = {.step = step, .is_swapped = is_swapped};
    for (int i = 0; i < count; i++) lines.starts[i] = first + i * gap;
    return lines;
}

/* ---- fft_kernel.c: short transforms, side by side in the lanes of vectors. */

/* A length with no prime factor above LARGEST_RADIX, and all the powers of its root. */
typedef struct {
    int64_t length;
    Complex *roots;
} FftKernel;

/* Multiplies element k of the transform of line j by a root to the power k * (first_line + j). */
typedef struct {
    const Roots *roots;
    const double *by_lane; /* for each k, the real and then the imaginary parts of the powers k * j */
    int64_t first_line;
} FftTwist;

/* A twist, unless it is NULL, takes the place of the batch's scale. `room` holds 2 * FFT_LANES lines. */
void akc_fft_run_kernel(const FftKernel *kernel, const FftBatch *batch, const FftTwist *twist, Complex *room);

/* ---- fft_plan.c */

typedef struct FftPlan FftPlan;

/* Returns NULL if memory is short. A real plan is one for half the length, with the roots of the whole. */
const FftPlan *akc_fft_plan(int64_t length, bool is_real);
void akc_fft_release(const FftPlan *plan);
const Roots *akc_fft_real_roots(const FftPlan *plan);
/* How many complex numbers of working memory `count` lines need. */
int64_t akc_fft_room(const FftPlan *plan, int count, int threads);
void akc_fft_run(const FftPlan *plan, const FftBatch *batch, Complex *room, int threads);

#endif
