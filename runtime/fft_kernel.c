/* Stockham's self-sorting transform, by decimation in frequency, on four lines at once.
 *
 * Each lane of a vector belongs to another line, so every pass is scalar code with no shuffles. There are no fused
 * multiply-adds, so every processor gives the same bits. */
#include "runtime/fft.h"

#define SPECIALISED static inline __attribute__((always_inline))

typedef double Lanes __attribute__((vector_size(FFT_LANES * sizeof(double)), aligned(sizeof(double)), may_alias));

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
    return (Quad){x.re * w[RE] - x.im * w[IM], x.re * w[IM] + x.im * w[RE]};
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
            even = plus_scaled(even, sums[j], root[RE]);
            odd = plus_scaled(odd, gaps[j], root[IM]);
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
        Quad sums[3], gaps[3], more_sums[LARGEST_RADIX / 2], more_gaps[LARGEST_RADIX / 2];
        switch (radix) {
        case 2: run_pass(pass, x, y, 2, NULL, NULL); break;
        case 3: run_pass(pass, x, y, 3, sums, gaps); break;
        case 4: run_pass(pass, x, y, 4, NULL, NULL); break;
        case 5: run_pass(pass, x, y, 5, sums, gaps); break;
        case 7: run_pass(pass, x, y, 7, sums, gaps); break;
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

SPECIALISED void gather(Quad *x, int64_t length, const FftLines *lines, int count) {
    const Complex *a = lines->starts[0], *b = lines->starts[min64(1, count - 1)];
    const Complex *c = lines->starts[min64(2, count - 1)], *d = lines->starts[count - 1];
    Lanes *re = lines->is_swapped ? &x->im : &x->re, *im = lines->is_swapped ? &x->re : &x->im;
    for (int64_t j = 0, at = 0, step = lines->step; j < length; j++, at += step) {
        Lanes even = __builtin_shufflevector(a[at], c[at], 0, 1, 2, 3);
        Lanes odd = __builtin_shufflevector(b[at], d[at], 0, 1, 2, 3);
        re[2 * j] = __builtin_shufflevector(even, odd, 0, 4, 2, 6);
        im[2 * j] = __builtin_shufflevector(even, odd, 1, 5, 3, 7);
    }
}

SPECIALISED Quad twisted(const FftTwist *twist, const Roots *roots, int64_t k, Quad x) {
    Quad w = times(((const Quad *)twist->by_lane)[k], root_of(roots, k * twist->first_line));
    return (Quad){x.re * w.re - x.im * w.im, x.re * w.im + x.im * w.re};
}

/* The last line's own lane is stored last. */
SPECIALISED void scatter(const Quad *x, int64_t length, const FftBatch *batch, const FftTwist *twist) {
    FftLines lines = batch->to;
    Complex *a = lines.starts[0], *b = lines.starts[min64(1, batch->count - 1)];
    Complex *c = lines.starts[min64(2, batch->count - 1)], *d = lines.starts[batch->count - 1];
    const Lanes *re = lines.is_swapped ? &x->im : &x->re, *im = lines.is_swapped ? &x->re : &x->im;
    Roots roots = twist ? *twist->roots : (Roots){0};
    double scale = batch->scale;
    for (int64_t k = 0, at = 0; k < length; k++, at += lines.step) {
        Quad value = twist ? twisted(twist, &roots, k, x[k]) : (Quad){re[2 * k] * scale, im[2 * k] * scale};
        Lanes even = __builtin_shufflevector(value.re, value.im, 0, 4, 2, 6);
        Lanes odd = __builtin_shufflevector(value.re, value.im, 1, 5, 3, 7);
        d[at] = __builtin_shufflevector(odd, odd, 2, 3);
        c[at] = __builtin_shufflevector(even, even, 2, 3);
        b[at] = __builtin_shufflevector(odd, odd, 0, 1);
        a[at] = __builtin_shufflevector(even, even, 0, 1);
    }
}

SPECIALISED void run_batch(const FftKernel *kernel, const FftBatch *batch, const FftTwist *twist, Quad *x) {
    gather(x, kernel->length, &batch->from, batch->count);
    x = run_passes(kernel, x, x + kernel->length);
    if (twist)
        scatter(x, kernel->length, batch, twist);
    else
        scatter(x, kernel->length, batch, NULL);
}

__attribute__((target("avx2"))) static void run_in_wide_vectors(const FftKernel *kernel, const FftBatch *batch,
                                                                const FftTwist *twist, Quad *x) {
    run_batch(kernel, batch, twist, x);
}

void akc_fft_run_kernel(const FftKernel *kernel, const FftBatch *batch, const FftTwist *twist, Complex *room) {
    if (__builtin_cpu_supports("avx2"))
        run_in_wide_vectors(kernel, batch, twist, (Quad *)room);
    else
        run_batch(kernel, batch, twist, (Quad *)room);
}
