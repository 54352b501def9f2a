/* Prints this machine's memory bandwidth in GB/s, counting the bytes that the program reads and writes, and its float64
 * rate in GFLOP/s. Each is the best of several runs on all cores. */
#include "bench/ceilings/ceiling.h"

/* The arrays are far larger than the caches, and there are enough chains of operations to fill the pipelines. */
enum { COUNT = 1 << 26, CHAINS = 12, STEPS = 100000, JOBS = 256 };

static double *source, *target;
static volatile double sink, nearly_one = 0.999999;

static void copy(void) {
#pragma omp parallel for schedule(static)
    for (int i = 0; i < COUNT; i += LANES) store(target + i, load(source + i));
}

static void sum(void) {
    enum { RUN = 1 << 16 };
#pragma omp parallel for schedule(static)
    for (int first = 0; first < COUNT; first += RUN) {
        Doubles totals[4] = {0};
        for (int i = first; i < first + RUN; i += 4 * LANES)
            for (int k = 0; k < 4; k++) totals[k] += load(source + i + k * LANES);
        sink = (totals[0] + totals[1] + totals[2] + totals[3])[0];
    }
}

static inline Doubles fused(Doubles x, Doubles y, Doubles z) {
#if defined(__AVX512F__)
    return _mm512_fmadd_pd(x, y, z);
#elif defined(__FMA__)
    return _mm256_fmadd_pd(x, y, z);
#else
    return x * y + z;
#endif
}

static inline __attribute__((always_inline)) void run_chains(bool fuses) {
    Doubles chains[CHAINS], factor = (Doubles){0} + nearly_one;
    for (int k = 0; k < CHAINS; k++) chains[k] = factor + (double)k;
    for (int step = 0; step < STEPS; step++)
        for (int k = 0; k < CHAINS; k++)
            chains[k] = fuses ? fused(chains[k], factor, factor) : chains[k] * factor + factor;
    for (int k = 0; k < CHAINS; k++)
        for (int lane = 0; lane < LANES; lane++) sink = chains[k][lane];
}

static void compute_separately(void) {
#pragma omp parallel for schedule(static)
    for (int job = 0; job < JOBS; job++) run_chains(false);
}

static void compute_fused(void) {
#pragma omp parallel for schedule(static)
    for (int job = 0; job < JOBS; job++) run_chains(true);
}

static void print_rate(const char *name, void (*work)(void), double amount) {
    double best = INFINITY;
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        double start = now();
        work();
        best = fmin(best, now() - start);
    }
    printf("%s %.3f\n", name, amount / best / 1e9);
}

int main(void) {
    const double bytes = (double)COUNT * sizeof(double), operations = 2.0 * JOBS * STEPS * CHAINS * LANES;
    source = new_array(COUNT);
    target = new_array(COUNT);
    print_rate("copy", copy, 2 * bytes);
    print_rate("read", sum, bytes);
    print_rate("separate", compute_separately, operations);
    print_rate("fused", compute_fused, operations);
}
