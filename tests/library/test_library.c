/* akc.h as a C program uses it, and the faults that such a program must outlive. */
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <sys/time.h>

#include <cmocka.h>

#include "api/akc.h"
#include "api/pipeline.h"

static const char program[] = "import numpy as np\n"
                              "from numba import cuda, njit, prange\n"
                              "@njit\n"
                              "def pick(a, i):\n"
                              "    return a[i]\n"
                              "def parts(a):\n"
                              "    return a[1:], a * 2, ['x', 'y' + str(len(a))]\n"
                              "def shift(a, b):\n"
                              "    a[:] = b + 1\n"
                              "@cuda.jit\n"
                              "def fill(a):\n"
                              "    a[cuda.grid(1)] = cuda.blockIdx.x\n"
                              "def grow(items):\n"
                              "    items.append(0.5)\n"
                              "def total(a, axis):\n"
                              "    return a.sum(axis=axis)\n"
                              "@njit\n"
                              "def juggle(flags):\n"
                              "    a, b, names = np.ones(3), np.ones(50_000), [str(flags[1])]\n"
                              "    flags[0] = 1\n"
                              "    while a[0] + b[0] + len(names):\n"
                              "        a, b = b, a\n"
                              "@njit(parallel=True)\n"
                              "def juggle_on_threads(flags):\n"
                              "    kept = np.ones(9)\n"
                              "    for i in prange(8):\n"
                              "        juggle(flags)\n"
                              "    return kept\n"
                              "@njit\n"
                              "def descend(a):\n"
                              "    return descend(a + 1)[::-1] if a[0] >= 0 else a[::1]\n"
                              "print('top level')\n";

static akc_module *module;

static akc_function *function(const char *name) {
    akc_function *found = NULL;
    assert_int_equal(akc_lookup(module, name, &found), AKC_OK);
    return found;
}

static akc_value integer(int64_t n) {
    return (akc_value){AKC_NUMBER, AKC_I64, AKC_WEAK, .as.integer = n};
}

static akc_value vector(double *data, const int64_t *length) {
    return (akc_value){AKC_ARRAY, AKC_F64, .rank = 1, .owner = data, .as.array = {data, length, NULL, NULL}};
}

static void errors_have_a_kind_and_a_place(void **state) {
    (void)state;
    double data[] = {1, 2, 3};
    akc_value arguments[] = {vector(data, (int64_t[]){3}), integer(-1)}, result;
    assert_int_equal(akc_call(function("pick"), arguments, 2, NULL, &result), AKC_OK);
    assert_true(result.kind == AKC_NUMBER && result.as.number.real == 3);
    arguments[1] = integer(3);
    assert_int_equal(akc_call(function("pick"), arguments, 2, NULL, &result), AKC_RAISED);
    assert_string_equal(akc_last_error()->kind, "IndexError");
    assert_non_null(strstr(akc_last_error()->report, "program.py:5:12: error: IndexError"));
    assert_int_equal(akc_call(function("pick"), arguments, 1, NULL, &result), AKC_COMPILE_ERROR);
    assert_int_equal(akc_call(function("pock"), arguments, 2, NULL, &result), AKC_USAGE_ERROR);
    assert_non_null(strstr(akc_last_error()->report, "did you mean 'pick'?"));
    arguments[0].as.array.data = (char *)data + 1;
    assert_int_equal(akc_call(function("pick"), arguments, 2, NULL, &result), AKC_USAGE_ERROR);
    assert_int_equal(akc_call(function("pick"), NULL, 0, &(akc_call_options){.threads = 1}, NULL), AKC_USAGE_ERROR);
}

static void results_are_views_or_new(void **state) {
    (void)state;
    double data[] = {1, 2, 3};
    akc_value argument = vector(data, (int64_t[]){3}), result;
    assert_int_equal(akc_call(function("parts"), &argument, 1, NULL, &result), AKC_OK);
    const akc_value *items = result.as.group.items;
    assert_true(items[0].owner == data && items[0].as.array.data == data + 1 && !items[0].as.array.memory);
    assert_true(items[1].as.array.memory && ((double *)items[1].as.array.data)[2] == 6);
    assert_string_equal(items[2].as.group.items[1].as.string.text, "y3");
    akc_release(&result);
}

static void arrays_may_overlap_or_be_read_only(void **state) {
    (void)state;
    double data[] = {1, 10, 100, 1000};
    akc_value arguments[] = {vector(data + 1, (int64_t[]){3}), vector(data, (int64_t[]){3})};
    assert_int_equal(akc_call(function("shift"), arguments, 2, NULL, NULL), AKC_OK);
    assert_memory_equal(data, ((double[]){1, 2, 11, 101}), sizeof data);
    static const double constants[] = {7, 7, 7};
    arguments[0].as.array.data = (void *)constants;
    arguments[0].flags = AKC_READ_ONLY;
    assert_int_equal(akc_call(function("shift"), arguments, 2, NULL, NULL), AKC_RAISED);
    assert_string_equal(akc_last_error()->message, "assignment destination is read-only");
}

static void kernels_are_launched(void **state) {
    (void)state;
    double data[4] = {0};
    akc_value argument = vector(data, (int64_t[]){4});
    akc_call_options options = {sizeof options, .launches = 1, .grid = {2, 1, 1}, .block = {2, 1, 1}};
    assert_int_equal(akc_call(function("fill"), &argument, 1, &options, NULL), AKC_OK);
    assert_memory_equal(data, ((double[]){0, 0, 1, 1}), sizeof data);
}

static void changed_lists_come_back(void **state) {
    (void)state;
    akc_value one = integer(1), changed, list = {AKC_LIST, .owner = &one, .as.group = {&one, 1, NULL, NULL}};
    akc_call_options options = {sizeof options, .changed_lists = &changed};
    assert_int_equal(akc_call(function("grow"), &list, 1, &options, NULL), AKC_OK);
    const akc_value *after = changed.as.group.items;
    assert_true(changed.as.group.count == 1 && after->owner == &one && after->as.group.count == 2);
    assert_true(after->as.group.items[0].as.number.real == 1 && after->as.group.items[1].as.number.real == 0.5);
    akc_release(&changed);
}

static int keep_text(void *context, int stream, const char *text, size_t length) {
    strncat(context, text, stream == 1 && length < 32 ? length : 0);
    return 0;
}

static void the_top_level_runs_and_stages_print(void **state) {
    (void)state;
    char printed[64] = "";
    akc_call_options options = {sizeof options, .write = keep_text, .context = printed};
    assert_int_equal(akc_call(function(NULL), NULL, 0, &options, NULL), AKC_OK);
    assert_string_equal(printed, "top level\n");
    akc_value text, argument = vector((double[]){0}, (int64_t[]){1});
    assert_int_equal(akc_emit(function("pick"), "ptx", "f32[:], i64", &text), AKC_OK);
    assert_non_null(strstr(text.as.string.text, ".func"));
    akc_release(&text);
    assert_int_equal(akc_emit_call(function("fill"), "ptx", &argument, 1, NULL, &text), AKC_OK);
    assert_non_null(strstr(text.as.string.text, ".entry"));
    akc_release(&text);
    assert_int_equal(akc_emit(function("pick"), "lvm", NULL, &text), AKC_USAGE_ERROR);
}

/* Gives the first element of the sum along an axis, or -1. */
static void *sum_along(void *axis) {
    double data[] = {1, 2, 3, 4};
    akc_value arguments[] = {vector(data, (int64_t[]){2, 2}), integer(*(int64_t *)axis)}, result;
    akc_function *total;
    arguments[0].rank = 2;
    bool has_failed = akc_lookup(module, "total", &total) || akc_call(total, arguments, 2, NULL, &result);
    *(int64_t *)axis = has_failed ? -1 : (int64_t)*(double *)result.as.array.data;
    if (!has_failed) akc_release(&result);
    return NULL;
}

static void threads_compile_at_once(void **state) {
    (void)state;
    int64_t axes[] = {0, 1, 0, 1};
    pthread_t threads[4];
    for (int i = 0; i < 4; i++) assert_int_equal(pthread_create(&threads[i], NULL, sum_along, &axes[i]), 0);
    for (int i = 0; i < 4; i++) pthread_join(threads[i], NULL);
    assert_memory_equal(axes, ((int64_t[]){4, 3, 4, 3}), sizeof axes);
}

/* ---- Faults. The sanitised build also finds what they leak. */

static volatile double flags[2];

static void interrupt_once_running(int number) {
    (void)number;
    if (flags[0]) akc_interrupt();
}

static void an_interrupt_releases_what_the_call_owned(void **state) {
    (void)state;
    akc_value argument = vector((double *)flags, (int64_t[]){2});
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = interrupt_once_running, .sa_flags = SA_RESTART}, NULL);
    for (int round = 0; round < 10; round++) {
        flags[0] = 0;
        setitimer(ITIMER_REAL, &(struct itimerval){{0, 2000}, {0, 2000}}, NULL);
        assert_int_equal(akc_call(function(round % 2 ? "juggle" : "juggle_on_threads"), &argument, 1, NULL, NULL),
                         AKC_RAISED);
        setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
        assert_string_equal(akc_last_error()->kind, "KeyboardInterrupt");
    }
}

static void *descend(void *has_raised) {
    akc_value argument = vector((double[]){0}, (int64_t[]){1});
    akc_function *endless;
    *(bool *)has_raised = !akc_lookup(module, "descend", &endless) &&
                          akc_call(endless, &argument, 1, NULL, NULL) == AKC_RAISED &&
                          strcmp(akc_last_error()->kind, "RecursionError") == 0;
    return NULL;
}

static void a_small_stack_runs_out_cleanly(void **state) {
    (void)state;
    bool has_raised = false;
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 64 << 10);
    assert_int_equal(pthread_create(&thread, &attributes, descend, &has_raised), 0);
    pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
    assert_true(has_raised);
}

void report_fatal_error(const char *reason, bool crashes) __asm__("_ZN4llvm18report_fatal_errorEPKcb");

static void fail_as_llvm_does(const char *dump) {
    (void)dump;
    report_fatal_error("Cannot select", true);
}

/* No program is known to cause one, so it is raised from a call that the pipeline makes. */
static void a_fatal_error_in_llvm_is_a_status(void **state) {
    akc_source source = {"print(1)", strlen("print(1)"), "program.py", NULL};
    Compilation *compilation =
        compilation_new(&(CompileOptions){.frontend = {.goal = GOAL_SCRIPT, .sources = &source, .source_count = 1},
                                          .print_after = "simplify",
                                          .print = fail_as_llvm_does});
    assert_int_equal(compilation_read(compilation, NULL), STATUS_OK);
    assert_int_equal(compilation_build(compilation, &(Executable){0}), 70);
    const char *message = compilation_error(compilation)->message;
    assert_true(strstr(message, "LLVM ") && strstr(message, akc_version()) && strstr(message, "Cannot select"));
    compilation_free(compilation);
    kernels_are_launched(state);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fatal_error_in_llvm_is_a_status),
        cmocka_unit_test(errors_have_a_kind_and_a_place),
        cmocka_unit_test(results_are_views_or_new),
        cmocka_unit_test(arrays_may_overlap_or_be_read_only),
        cmocka_unit_test(kernels_are_launched),
        cmocka_unit_test(changed_lists_come_back),
        cmocka_unit_test(the_top_level_runs_and_stages_print),
        cmocka_unit_test(threads_compile_at_once),
        cmocka_unit_test(an_interrupt_releases_what_the_call_owned),
        cmocka_unit_test(a_small_stack_runs_out_cleanly),
    };
    if (akc_compile(&(akc_source){program, .path = "program.py"}, 1, NULL, &module)) return 1;
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    akc_module_free(module);
    return failures;
}
