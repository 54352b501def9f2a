#include "bench/ceilings/ceiling.h"

enum { COUNT = 4096 };

static double position[3][COUNT], acceleration[3][COUNT], mass[COUNT];

static void accelerate(int repeat) {
    double softening = 0.01 * (repeat + 1);
#pragma omp parallel for schedule(static)
    for (int i = 0; i < COUNT; i += LANES) {
        Doubles x = load(&position[0][i]), y = load(&position[1][i]), z = load(&position[2][i]);
        Doubles ax = {0}, ay = {0}, az = {0};
        for (int j = 0; j < COUNT; j++) {
            Doubles dx = position[0][j] - x, dy = position[1][j] - y, dz = position[2][j] - z;
            Doubles r2 = dx * dx + dy * dy + dz * dz + softening, pull = mass[j] / (r2 * square_roots(r2));
            ax += pull * dx;
            ay += pull * dy;
            az += pull * dz;
        }
        store(&acceleration[0][i], ax);
        store(&acceleration[1][i], ay);
        store(&acceleration[2][i], az);
    }
}

static double check(void) {
    double total = 0;
    for (int axis = 0; axis < 3; axis++)
        for (int i = 0; i < COUNT; i++) total += fabs(acceleration[axis][i]);
    return total;
}

int main(void) {
    for (int i = 0; i < COUNT; i++) {
        for (int axis = 0; axis < 3; axis++) position[axis][i] = sin((3 * i + axis) * 1.7);
        mass[i] = 1 + i % 7 * 0.1;
    }
    measure(accelerate, check);
}
