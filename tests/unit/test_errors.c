/* Raising, catching and reporting errors, and output that cannot be written. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tests/unit/harness.h"

static AkcOutcome run(AkcEntryFn entry, uint64_t word) {
    return run_on_cpu(entry, &word, (AkcRegion){0}, 4);
}

ENTRY(fail_in_kernel) {
    akc_rt_raise(thread, SITE_INDEX, -7, 0, 0, 0);
    akc_rt_blame_thread(thread, 1, 2, 3, 4, 5, 6);
    akc_rt_trace(thread, SITE_CALL);
    AkcObject *caught = akc_rt_error_take(thread);
    akc_rt_raise(thread, SITE_INDEX, 0, 0, 0, 0);
    assert_int_equal(akc_rt_error_rethrow(thread, SITE_RUNTIME, caught), FAILED);
    akc_rt_release(caught);
    akc_rt_trace(thread, SITE_OTHER_CALL);
    return FAILED;
}

TEST(the_report_has_every_part_even_after_a_rethrow) {
    assert_outcome(run(fail_in_kernel, 0), 1,
                   "a.py:2:5: error: IndexError: index -7 (block (1, 2, 3), thread (4, 5, 6))\n<line 2>\n"
                   "called from a.py:4\ncalled from a.py:5\nhint: check it\n");
}

ENTRY(raise_borrowed_text) {
    AkcObject *text;
    assert_ok(akc_rt_string_repeat(thread, SITE_RUNTIME, STRING("no"), (int64_t)words[0], &text));
    akc_rt_raise(thread, SITE_TEXT, (int64_t)WORD(text), 0, 0, 0);
    akc_rt_release(text);
    return FAILED;
}

TEST(a_message_is_made_at_once_and_may_be_empty) {
    assert_outcome(run(raise_borrowed_text, 2), 1, "a.py:3:1: error: ValueError: nono\n<line 3>\n");
    assert_outcome(run(raise_borrowed_text, 0), 1, "a.py:3:1: error: ValueError\n<line 3>\n");
}

ENTRY(unwind_deeply) {
    akc_rt_raise(thread, SITE_INDEX, 0, 0, 0, 0);
    for (uint64_t i = 0; i < 1000; i++) akc_rt_trace(thread, SITE_CALL + (int)(i % words[0]));
    akc_rt_trace(thread, SITE_RUNTIME);
    return FAILED;
}

TEST(long_traces_are_collapsed) {
    assert_outcome_mentions(run(unwind_deeply, 1), 1,
                            "<line 2>\ncalled from a.py:4\n[repeated 999 more times]\ncalled from a.py:1\nhint");
    assert_outcome_mentions(run(unwind_deeply, 2), 1, "called from a.py:5\n[985 more calls]\ncalled from a.py:5\n");
    assert_outcome_mentions(run(unwind_deeply, 2), 1, "called from a.py:5\ncalled from a.py:1\nhint");
}

/* Like generated code, it calls the runtime from the deepest frame. */
static int32_t recurse(AkcThread *thread) {
    volatile char frame[KIB] = "";
    if ((uintptr_t)__builtin_frame_address(0) < ((AkcThreadHeader *)thread)->stack_limit) {
        akc_rt_raise(thread, SITE_INDEX, 0, 0, 0, 0);
        return FAILED;
    }
    int32_t status = recurse(thread);
    akc_rt_trace(thread, SITE_CALL + frame[0]);
    return status;
}

CHUNK(recurse_in_chunk) {
    return begin < end ? recurse(thread) : OK;
}

ENTRY(recurse_everywhere) {
    return akc_rt_launch(thread, SITE_RUNTIME, 0, 4, recurse_in_chunk, NULL, NULL, NULL);
}

TEST(the_stack_limit_comes_before_the_end_of_the_stack) {
    assert_outcome_mentions(run(recurse_everywhere, 0), 1, "[repeated ");
}

ENTRY(inspect_caught) {
    akc_rt_raise(thread, SITE_INDEX, 3, 0, 0, 0);
    AkcObject *error = akc_rt_error_take(thread), *kind = akc_rt_error_kind(error), *text = akc_rt_error_message(error);
    assert_string_equal(kind->data, "IndexError");
    assert_string_equal(text->data, "index 3");
    assert_true(akc_rt_error_matches(error, kind) && akc_rt_error_matches(error, STRING("LookupError")));
    assert_true(akc_rt_error_matches(error, STRING("Exception")) &&
                akc_rt_error_matches(error, STRING("BaseException")));
    assert_false(akc_rt_error_matches(error, STRING("KeyError")) || akc_rt_error_matches(error, STRING("Index")));
    akc_rt_exit(thread, SITE_RUNTIME, 2);
    AkcObject *leaving = akc_rt_error_take(thread);
    assert_true(akc_rt_error_matches(leaving, STRING("BaseException")));
    assert_false(akc_rt_error_matches(leaving, STRING("Exception")));
    akc_rt_release_slots((AkcObject *[]){error, kind, text, leaving}, 4);
    return OK;
}

TEST(caught_errors_follow_the_class_hierarchy) {
    assert_outcome(run(inspect_caught, 0), 0, NULL);
}

ENTRY(leave) {
    return akc_rt_exit(thread, SITE_RUNTIME, (int64_t)words[0]);
}

TEST(exit_gives_its_status_silently) {
    assert_outcome(run(leave, 0), 0, NULL);
    assert_outcome(run(leave, 42), 42, NULL);
    assert_outcome(run(leave, -1), 255, NULL);
}

/* ---- Output. Each case runs in a child, whose standard output it may replace. */

ENTRY(print_lines) {
    for (uint64_t i = 0; i < words[0]; i++)
        if (akc_rt_print(thread, SITE_RUNTIME, 1, "{i}\n", &i)) return FAILED;
    return OK;
}

static void print_to_closed_pipe(void) {
    int ends[2];
    assert_ok(pipe(ends) || close(ends[0]) || dup2(ends[1], STDOUT_FILENO) < 0);
    assert_outcome(run(print_lines, 100000), 1, "a.py:1:1: error: BrokenPipeError: [Errno 32] Broken pipe\n<line 1>\n");
}

static void print_to_full_disk(void) {
    int full = open("/dev/full", O_WRONLY);
    assert_true(full >= 0 && dup2(full, STDOUT_FILENO) >= 0);
    assert_outcome(run(print_lines, 1), 1, "akc: error: OSError: [Errno 28] No space left on device\n");
}

TEST(lost_output_is_an_error) {
    in_child(print_to_closed_pipe);
    in_child(print_to_full_disk);
}

CHUNK(print_pairs) {
    for (int64_t i = begin; i < end; i++)
        if (akc_rt_print(thread, SITE_RUNTIME, 1, "{i:05} {i:05}\n", (uint64_t[]){i, i})) return FAILED;
    return OK;
}

ENTRY(print_in_parallel) {
    return akc_rt_launch(thread, SITE_CALL, 0, (int64_t)words[0], print_pairs, NULL, NULL, NULL);
}

static void check_parallel_lines(void) {
    int file = memfd_create("output", 0), lines = 0;
    assert_true(file >= 0 && dup2(file, STDOUT_FILENO) >= 0);
    assert_outcome(run(print_in_parallel, 20000), 0, NULL);
    for (char line[12]; pread(file, line, sizeof line, lines * (off_t)sizeof line) == sizeof line; lines++)
        assert_memory_equal(line, line + 6, 5);
    assert_int_equal(lines, 20000);
}

TEST(a_print_is_atomic) {
    in_child(check_parallel_lines);
}

ENTRY(print_and_read_back) {
    char seen[2];
    assert_ok(akc_rt_print(thread, SITE_RUNTIME, 1, "a\n", NULL));
    assert_int_equal(read((int)words[0], seen, 1), 1);
    assert_int_equal(seen[0], 'a');
    return OK;
}

static void print_to_terminal(void) {
    int terminal = posix_openpt(O_RDWR | O_NOCTTY);
    assert_true(terminal >= 0 && unlockpt(terminal) == 0);
    int screen = open(ptsname(terminal), O_WRONLY | O_NOCTTY);
    assert_true(screen >= 0 && dup2(screen, STDOUT_FILENO) >= 0);
    assert_outcome(run(print_and_read_back, terminal), 0, NULL);
}

TEST(a_terminal_gets_each_line_at_once) {
    in_child(print_to_terminal);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_report_has_every_part_even_after_a_rethrow),
        cmocka_unit_test(a_message_is_made_at_once_and_may_be_empty),
        cmocka_unit_test(long_traces_are_collapsed),
        cmocka_unit_test(the_stack_limit_comes_before_the_end_of_the_stack),
        cmocka_unit_test(caught_errors_follow_the_class_hierarchy),
        cmocka_unit_test(exit_gives_its_status_silently),
        cmocka_unit_test(lost_output_is_an_error),
        cmocka_unit_test(a_print_is_atomic),
        cmocka_unit_test(a_terminal_gets_each_line_at_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
