/* Compiles a Python function while a C program runs, and calls it on the program's own array.
 *
 *     cc embed.c $(pkg-config --cflags --libs akc) */
#include <akc.h>
#include <stdio.h>

static const char source[] = "from numba import njit, prange\n"
                             "\n"
                             "@njit(parallel=True)\n"
                             "def squares(x, count):\n"
                             "    total = 0.0\n"
                             "    for i in prange(count):\n"
                             "        total += x[i] ** 2\n"
                             "    return total\n";

static void show_squares(akc_function *squares, int64_t count) {
    double x[] = {1, 2, 3, 4};
    const int64_t shape[] = {4};
    akc_value arguments[] = {{.kind = AKC_ARRAY, .dtype = AKC_F64, .rank = 1, .as.array = {.data = x, .shape = shape}},
                             {.kind = AKC_NUMBER, .dtype = AKC_I64, .as.integer = count}};
    akc_value result;
    if (akc_call(squares, arguments, 2, NULL, &result) == AKC_OK)
        printf("%g\n", result.as.number.real);
    else
        fputs(akc_last_error()->report, stdout);
    akc_release(&result);
}

int main(void) {
    akc_module *module;
    akc_function *squares;
    if (akc_compile(&(akc_source){.text = source, .path = "squares.py"}, 1, NULL, &module) != AKC_OK ||
        akc_lookup(module, "squares", &squares) != AKC_OK) {
        fputs(akc_last_error()->report, stderr);
        return 1;
    }
    show_squares(squares, 4);
    show_squares(squares, 5); /* one too many: an IndexError, at the line of x[i] */
    akc_module_free(module);
    return 0;
}
