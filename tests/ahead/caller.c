/* Calls kernels.py, once as itself and once with the prefix "other_". It is both C and C++. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kernels.h"
#include "other.h"

#define CHECK(condition) ((condition) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), exit(1)))

enum { USAGE_ERROR = 2, RAISED = 4, THREADS = 4, LONG = 20000 };

static akc_f64_1d vector(double *data, int64_t length, int64_t step) {
    akc_f64_1d array = {data, {length}, {step * (int64_t)sizeof(double)}, NULL, NULL};
    return array;
}

static void check_error(int status, int expected, char **error, const char *text) {
    CHECK(status == expected && *error);
    if (!strstr(*error, text)) fputs(*error, stderr);
    CHECK(strstr(*error, text));
    free(*error);
}

static void *sum_often(void *data) {
    akc_f64_1d ones = vector((double *)data, LONG, 1);
    for (int i = 0; i < 5; i++) {
        double sum = 0;
        char *error;
        CHECK((i % 2 ? total : other_total)(&ones, &sum, NULL) == 0 && sum == 4.0 * LONG);
        check_error(square(8 + i, &sum, &error), RAISED, &error, "IndexError");
    }
    return NULL;
}

static void check_threads(void) {
    static double ones[LONG];
    for (int i = 0; i < LONG; i++) ones[i] = 1;
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) CHECK(pthread_create(&threads[i], NULL, sum_often, ones) == 0);
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
}

static void check_numbers(void) {
    double real, imag;
    float narrow;
    int8_t first;
    int64_t sum;
    bool is_positive;
    char unset, *error = &unset;
    CHECK(square(-1, &real, &error) == 0 && real == 49 && !error);
    CHECK(square(3, NULL, NULL) == 0);
    CHECK(times_1(1.5F, 4, &narrow, NULL) == 0 && narrow == 6);
    CHECK(times_2(1, 2, 3, 4, &real, &imag, NULL) == 0 && real == -5 && imag == 10);
    CHECK(many(-1, 65535, true, -20, 300, 255, -4000, 0.5F, -7, &first, &sum, &is_positive, NULL) == 0);
    CHECK(first == -1 && sum == -1 + 65535 + 1 - 20 + 300 + 255 - 4000 - 7 && is_positive);
}

static void check_array_results(void) {
    double cells[2][3] = {{1, 2, 3}, {4, 5, 6}};
    akc_f64_2d matrix = {cells[0], {2, 3}, {0, 0}, NULL, NULL}, view;
    akc_f64_1d sums, squares, row = vector(cells[0], 3, 1);
    CHECK(summary(&matrix, &sums, &view, &squares, NULL) == 0);
    CHECK(sums.shape[0] == 3 && sums.strides[0] == 8 && sums.data[0] == 5 && sums.data[2] == 9 && sums.memory);
    CHECK(view.data == &cells[1][2] && view.shape[0] == 1 && view.strides[1] == -8 && !view.memory);
    CHECK(squares.shape[0] == 6 && squares.data[1] == 9);
    sums.release(sums.memory);
    view.release(view.memory);
    squares.release(squares.memory);
    CHECK(summary(&matrix, NULL, NULL, NULL, NULL) == 0);
    akc_f64_1d zeros = vector(cells[1], 3, 1);
    memset(cells[1], 0, sizeof cells[1]);
    CHECK(diagonal(&row, &zeros, &sums, NULL) == 0 && memcmp(sums.data, cells[0], sizeof cells[0]) == 0);
    sums.release(sums.memory);
    CHECK(exp_(1, 2, &sums, NULL) == 0 && sums.shape[0] == 2 && sums.data[1] == 2);
    sums.release(sums.memory);
}

static void check_layouts(void) {
    double x[6] = {1, 2, 3, 4, 5, 6}, sum;
    akc_f64_1d backwards = vector(x + 5, 3, -2), empty = vector(NULL, 0, 1);
    CHECK(total(&backwards, &sum, NULL) == 0 && sum == 4 * (6 + 4 + 2));
    CHECK(total(&empty, &sum, NULL) == 0 && sum == 0);
    akc_f64_1d early = vector(x, 5, 1), late = vector(x + 1, 5, 1);
    CHECK(assign(&late, &early, NULL) == 0 && x[0] == 1 && x[1] == 101 && x[5] == 105);
}

static void check_kernel(void) {
    float x[40], y[40];
    for (int i = 0; i < 40; i++) x[i] = y[i] = (float)i;
    akc_f32_1d in = {x, {40}, {0}, NULL, NULL}, out = {y, {40}, {0}, NULL, NULL};
    akc_launch launch = {{2, 0, 0}, {32, 0, 0}, 0};
    CHECK(saxpy(&launch, 2, &in, &out, NULL) == 0 && y[1] == 3 && y[39] == 117);
    char *error;
    out.shape[0] = 39;
    check_error(saxpy(&launch, 2, &in, &out, &error), RAISED, &error, "(block (1, 0, 0), thread (7, 0, 0))");
    launch.block[0] = 2000;
    check_error(saxpy(&launch, 2, &in, &out, &error), RAISED, &error, "ValueError: a block of (2000, 1, 1) threads");
}

static void check_errors(void) {
    double x[6] = {0}, untouched = 7;
    char *error;
    check_error(square(8, &untouched, &error), RAISED, &error, "return SQUARES[i]  # the line of the IndexError");
    CHECK(untouched == 7);
    check_error(leave(0, NULL, &error), RAISED, &error, "SystemExit: 0");
    check_error(leave(3, NULL, &error), RAISED, &error, "SystemExit: 3");
    check_error(total(NULL, NULL, &error), USAGE_ERROR, &error, "argument 'x' of total() is NULL");
    const struct {
        akc_f64_1d array;
        const char *problem;
    } wrong[] = {{vector(x, -1, 1), "negative length"},
                 {vector(NULL, 2, 1), "has no data"},
                 {vector((double *)((char *)x + 4), 2, 1), "not aligned"},
                 {vector(x, INT64_MAX, 1), "too large"},
                 {vector(x, 1000, INT64_MAX / 8), "too large"},
                 {{x, {2}, {1}, NULL, NULL}, "strides count bytes"}};
    for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++)
        check_error(total(&wrong[i].array, NULL, &error), USAGE_ERROR, &error, wrong[i].problem);
    akc_f64_2d transposed = {x, {2, 3}, {8, 16}, NULL, NULL};
    check_error(summary(&transposed, NULL, NULL, NULL, &error), USAGE_ERROR, &error, "must be contiguous, in C order");
}

int main(void) {
    check_threads();
    check_numbers();
    check_array_results();
    check_layouts();
    check_kernel();
    check_errors();
    puts("done");
    return 0;
}
