#include "bench/ceilings/ceiling.h"

/* Each step waits for the one before, so several vectors are under way at once. */
enum { ROWS = 768, COLUMNS = 1024, VECTORS = 2 };

static int32_t image[ROWS][COLUMNS];

static void escape(int32_t *pixels, const double *real_parts, double ci, int limit) {
    Doubles cr[VECTORS], zr[VECTORS] = {0}, zi[VECTORS] = {0};
    Words steps[VECTORS] = {0};
    for (int v = 0; v < VECTORS; v++) cr[v] = load(real_parts + v * LANES);
    for (int step = 0; step < limit; step++) {
        Words any = {0};
        for (int v = 0; v < VECTORS; v++) {
            /* A point that has left the circle never comes back. */
            Words is_inside = zr[v] * zr[v] + zi[v] * zi[v] <= 4;
            Doubles next = zr[v] * zr[v] - zi[v] * zi[v] + cr[v];
            zi[v] = 2 * zr[v] * zi[v] + ci;
            zr[v] = next;
            steps[v] -= is_inside;
            any |= is_inside;
        }
        if (!any_lane(any)) break;
    }
    for (int v = 0; v < VECTORS; v++)
        for (int lane = 0; lane < LANES; lane++) pixels[v * LANES + lane] = (int32_t)steps[v][lane];
}

static void render(int repeat) {
    double real_parts[COLUMNS];
    for (int c = 0; c < COLUMNS; c++) real_parts[c] = -2 + 2.6 * c / COLUMNS;
#pragma omp parallel for schedule(dynamic, 4)
    for (int r = 0; r < ROWS; r++)
        for (int c = 0; c < COLUMNS; c += VECTORS * LANES)
            escape(&image[r][c], real_parts + c, -1.2 + 2.4 * r / ROWS, 250 + repeat);
}

static double check(void) {
    int64_t total = 0;
    for (int r = 0; r < ROWS; r++)
        for (int c = 0; c < COLUMNS; c++) total += image[r][c];
    return (double)total;
}

int main(void) {
    measure(render, check);
}
