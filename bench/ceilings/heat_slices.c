#include "bench/ceilings/ceiling.h"

enum { SIDE = 500, STEPS = 50 };

static double *a, *b;

static inline void average(double *to, const double *from) {
    store(to, 0.2 * (load(from) + load(from - SIDE) + load(from + SIDE) + load(from - 1) + load(from + 1)));
}

/* A row's last vector overlaps the one before it. */
static void sweep(double *to, const double *from) {
#pragma omp for schedule(static)
    for (int row = SIDE; row < SIDE * (SIDE - 1); row += SIDE) {
        int last = row + SIDE - 1 - LANES;
        for (int at = row + 1; at < last; at += LANES) average(to + at, from + at);
        average(to + last, from + last);
    }
}

static void diffuse(int repeat) {
    (void)repeat;
#pragma omp parallel
    for (int step = 0; step < STEPS; step++) {
        sweep(b, a);
        sweep(a, b);
    }
}

static double check(void) {
    return sum_of(a, SIDE * SIDE, 1);
}

int main(void) {
    a = new_array(SIDE * SIDE);
    b = new_array(SIDE * SIDE);
    for (int i = 0; i < SIDE * SIDE; i++) a[i] = b[i] = i % 97 * 0.01;
    measure(diffuse, check);
}
