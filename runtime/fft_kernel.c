/* Stockham's self-sorting transform, by decimation in frequency, on four lines at once.
 *
 * Each lane of a vector belongs to another line, so every pass is scalar code with no shuffles. There are no fused
 * multiply-adds, so every processor gives the same bits. */
#include "runtime/fft.h"

#define SPECIALISED static inline __attribute__((always_inline))

typedef double Lanes __attribute__((vector_size(FFT_LANES * sizeof(double)), aligned(16), may_alias));

typedef struct {
    Lanes re, im;
} Quad;

SPECIALISED Quad plus(Quad x, Quad y) {
    return (Quad){x.re + y.re, x.im + y.im};
}

SPECIALISED Quad minus(Quad x, Quad y) {
    return (Quad){x.re - y.re, x.im - y.im};
}

SPECIALISED Quad plus_i(Quad x, Quad y) {
    return (Quad){x.re - y.im, x.im + y.re};
}

SPECIALISED Quad minus_i(Quad x, Quad y) {
    return (Quad){x.re + y.im, x.im - y.re};
}

SPECIALISED Quad times(Quad x, Complex w) {
    return (Quad){x.re * w.re - x.im * w.im, x.re * w.im + x.im * w.re};
}

SPECIALISED Quad plus_scaled(Quad x, Quad y, double factor) {
    return (Quad){x.re + y.re * factor, x.im + y.im * factor};
}

/* ---- Butterflies. One takes its inputs `span` apart, and puts its outputs `stride` apart. */

typedef struct {
    const Complex *roots;
    int64_t span, stride;
} Pass;

SPECIALISED void put(const Pass *pass, Quad *y, int k, int64_t power, Quad value) {
    y[k * pass->stride] = power ? times(value, pass->roots[k * power]) : value;
}

SPECIALISED void butterfly_2(const Pass *pass, const Quad *x, Quad *y, int64_t power) {
    Quad first = x[0], second = x[pass->span];
    y[0] = plus(first, second);
    put(pass, y, 1, power, minus(first, second));
}

SPECIALISED void butterfly_4(const Pass *pass, const Quad *x, Quad *y, int64_t power) {
    int64_t span = pass->span;
    Quad even_sum = plus(x[0], x[2 * span]), even_gap = minus(x[0], x[2 * span]);
    Quad odd_sum = plus(x[span], x[3 * span]), odd_gap = minus(x[span], x[3 * span]);
    y[0] = plus(even_sum, odd_sum);
    put(pass, y, 1, power, minus_i(even_gap, odd_gap));
    put(pass, y, 2, power, minus(even_sum, odd_sum));
    put(pass, y, 3, power, plus_i(even_gap, odd_gap));
}

/* Inputs j and radix - j meet conjugate roots, so their sum takes the cosine and their difference the sine. */
SPECIALISED void butterfly_odd(const Pass *pass, const Quad *x, Quad *y, int64_t power, int radix, Quad *sums,
                               Quad *gaps) {
    Quad first = x[0], total = first;
#pragma GCC unroll 3
    for (int j = 1; j <= radix / 2; j++) {
        sums[j - 1] = plus(x[j * pass->span], x[(radix - j) * pass->span]);
        gaps[j - 1] = minus(x[j * pass->span], x[(radix - j) * pass->span]);
        total = plus(total, sums[j - 1]);
    }
    y[0] = total;
#pragma GCC unroll 3
    for (int k = 1; k <= radix / 2; k++) {
        Quad even = first, odd = {{0}, {0}};
#pragma GCC unroll 3
        for (int j = 0, turn = k; j < radix / 2; j++, turn += turn + k < radix ? k : k - radix) {
            Complex root = pass->roots[turn * pass->span];
            even = plus_scaled(even, sums[j], root.re);
            odd = plus_scaled(odd, gaps[j], root.im);
        }
        put(pass, y, k, power, plus_i(even, odd));
        put(pass, y, radix - k, power, minus_i(even, odd));
    }
}

SPECIALISED void run_pass(Pass pass, const Quad *x, Quad *y, int radix, Quad *sums, Quad *gaps) {
    for (int64_t power = 0; power < pass.span; power += pass.stride)
        for (int64_t q = 0; q < pass.stride; q++) {
            const Quad *from = x + power + q;
            Quad *to = y + radix * power + q;
            if (radix == 2) butterfly_2(&pass, from, to, power);
            if (radix == 4) butterfly_4(&pass, from, to, power);
            if (radix % 2) butterfly_odd(&pass, from, to, power, radix, sums, gaps);
        }
}

static int next_radix(int64_t length) {
    int radix = length % 4 == 0 ? 4 : 2;
    while (length % radix) radix++;
    return radix;
}

/* Returns whichever of the two arrays holds the result. */
SPECIALISED Quad *run_passes(const FftKernel *kernel, Quad *x, Quad *y) {
    for (int64_t stride = 1; stride < kernel->length;) {
        int radix = next_radix(kernel->length / stride);
        Pass pass = {kernel->roots, kernel->length / radix, stride};
        Quad sums[2], gaps[2], more_sums[LARGEST_RADIX / 2], more_gaps[LARGEST_RADIX / 2];
        switch (radix) {
        case 2: run_pass(pass, x, y, 2, NULL, NULL); break;
        case 3: run_pass(pass, x, y, 3, sums, gaps); break;
        case 4: run_pass(pass, x, y, 4, NULL, NULL); break;
        case 5: run_pass(pass, x, y, 5, sums, gaps); break;
        default: run_pass(pass, x, y, radix | 1, more_sums, more_gaps);
        }
        Quad *read = x;
        x = y;
        y = read;
        stride *= radix;
    }
    return x;
}

/* ---- In and out of the lanes. Spare lanes repeat the last line. */

SPECIALISED Quad gather(const Complex *a, const Complex *b, const Complex *c, const Complex *d) {
    return (Quad){{a->re, b->re, c->re, d->re}, {a->im, b->im, c->im, d->im}};
}

SPECIALISED Quad twisted(const FftBatch *batch, int64_t k, Quad x) {
    const Complex *lane = batch->lane_twists + k * FFT_LANES;
    Quad w = times(gather(lane, lane + 1, lane + 2, lane + 3), root_of(batch->twist, k * batch->first_line));
    return (Quad){x.re * w.re - x.im * w.im, x.re * w.im + x.im * w.re};
}

SPECIALISED void run_batch(const FftKernel *kernel, const FftBatch *given, Complex *room) {
    FftBatch batch = *given;
    Quad *x = (Quad *)room;
    int64_t length = kernel->length, gaps[FFT_LANES];
    for (int lane = 0; lane < FFT_LANES; lane++) gaps[lane] = min64(lane, batch.count - 1) * batch.from.gap;
    const Complex *from = batch.from.first;
    for (int64_t j = 0; j < length; j++, from += batch.from.step)
        x[j] = gather(from, from + gaps[1], from + gaps[2], from + gaps[3]);
    x = run_passes(kernel, x, x + length);
    for (int64_t k = 0; k < length; k++) {
        Quad value = batch.twist ? twisted(&batch, k, x[k]) : x[k];
#pragma GCC unroll 4
        for (int lane = 0; lane < FFT_LANES; lane++)
            if (lane < batch.count)
                batch.to.first[k * batch.to.step + lane * batch.to.gap] = (Complex){value.re[lane], value.im[lane]};
    }
}

__attribute__((target("avx2"))) static void run_in_wide_vectors(const FftKernel *kernel, const FftBatch *batch,
                                                                Complex *room) {
    run_batch(kernel, batch, room);
}

void akc_fft_run_kernel(const FftKernel *kernel, const FftBatch *batch, Complex *room) {
    if (__builtin_cpu_supports("avx2"))
        run_in_wide_vectors(kernel, batch, room);
    else
        run_batch(kernel, batch, room);
}
