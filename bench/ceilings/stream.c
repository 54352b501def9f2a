#include "bench/ceilings/ceiling.h"

enum { COUNT = 16000000 };

static double *out, *x, *y, *z;

static double *evenly_spaced(double first, double last) {
    double *values = new_array(COUNT);
    for (int i = 0; i < COUNT; i++) values[i] = first + i * ((last - first) / (COUNT - 1));
    return values;
}

static void apply(int repeat) {
    double shift = 0.5 * repeat;
#pragma omp parallel for schedule(static)
    for (int i = 0; i < COUNT; i += LANES)
        store(out + i, 4 * load(z + i) * (2 * (load(x + i) + shift) - 2 * load(y + i) * M_PI));
}

static double check(void) {
    return sum_of(out, COUNT, 1001);
}

int main(void) {
    x = evenly_spaced(0, 1);
    y = evenly_spaced(1, 3);
    z = evenly_spaced(-2, 5);
    out = new_array(COUNT);
    measure(apply, check);
}
