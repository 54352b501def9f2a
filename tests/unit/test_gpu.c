/* Lazy transfers, launches and kernel faults, on whichever libcuda.so.1 the loader finds. */
#include "tests/unit/harness.h"

enum { LONG = 100000, NO_THREAD = 5000 };

static int64_t *numbers(AkcObject *buffer) {
    return (int64_t *)buffer->data;
}

static int64_t peek(AkcThread *thread, AkcObject *buffer, int64_t index) {
    assert_ok(akc_rt_buffer_peek(thread, SITE_RUNTIME, buffer, 8 * index, 8));
    return numbers(buffer)[index];
}

static AkcGpuTraffic check(AkcEntryFn entry, uint64_t *words, int uploads, int downloads) {
    AkcOutcome outcome = run_on_gpu(entry, words);
    assert_outcome(outcome, 0, NULL);
    assert_int_equal(outcome.traffic.uploads, uploads);
    assert_int_equal(outcome.traffic.downloads, downloads);
    return outcome.traffic;
}

ENTRY(stay_on_device) {
    AkcObject *current = new_numbers(thread, LONG, true);
    for (int step = 0; step < 5; step++) {
        AkcObject *next = new_numbers(thread, LONG, false);
        assert_ok(launch_add(thread, REGION_ADD, current, next));
        akc_rt_release(current);
        current = next;
    }
    assert_ok(launch_add(thread, REGION_ADD, current, current));
    words[0] = WORD(current);
    return OK;
}

TEST(new_buffers_are_never_uploaded_and_results_come_home) {
    uint64_t result;
    assert_int_equal(check(stay_on_device, &result, 0, 1).launches, 6);
    AkcObject *buffer = word_as_object(result);
    for (int i = 0; i < LONG; i++) assert_int_equal(numbers(buffer)[i], 6);
    assert_int_equal(((AkcBufferHeader *)buffer)->host_access, AKC_ACCESS_READ | AKC_ACCESS_WRITE);
    akc_rt_release(buffer);
}

ENTRY(change_input_between_launches) {
    AkcObject *in = word_as_object(words[0]), *out = new_numbers(thread, 4, false);
    assert_ok(launch_add(thread, REGION_ADD, in, out) || launch_add(thread, REGION_ADD, in, out));
    assert_int_equal(((AkcBufferHeader *)in)->host_access, AKC_ACCESS_READ);
    assert_ok(akc_rt_buffer_to_host(thread, SITE_RUNTIME, in, AKC_ACCESS_WRITE));
    numbers(in)[3] = 20;
    assert_int_equal(peek(thread, out, 3), 11);
    assert_ok(launch_add(thread, REGION_ADD, in, out));
    assert_int_equal(peek(thread, out, 3), 21);
    akc_rt_release(out);
    return OK;
}

TEST(an_argument_is_uploaded_once_for_each_change) {
    AkcObject *in = akc_buffer_create(32);
    numbers(in)[3] = 10;
    check(change_input_between_launches, (uint64_t[]){WORD(in)}, 2, 2);
    akc_rt_release(in);
}

ENTRY(peek_at_results) {
    AkcObject *buffer = new_numbers(thread, LONG, true);
    assert_ok(launch_add(thread, REGION_ADD, buffer, buffer));
    for (uint64_t i = 0; i < words[0]; i++) assert_int_equal(peek(thread, buffer, LONG - 1 - i), 1);
    akc_rt_release(buffer);
    return OK;
}

TEST(peeks_copy_little_until_there_are_many) {
    assert_int_equal(check(peek_at_results, (uint64_t[]){3}, 0, 3).downloaded_bytes, 24);
    assert_int_equal(check(peek_at_results, (uint64_t[]){LONG}, 0, 9).downloaded_bytes, 64 + 8 * LONG);
}

ENTRY(clone_on_each_side) {
    AkcObject *source = new_numbers(thread, 4, true), *zeros, *on_host, *on_device;
    assert_ok(akc_rt_buffer_clone(thread, SITE_RUNTIME, source, 0, 32, &zeros));
    assert_ok(akc_rt_buffer_to_host(thread, SITE_RUNTIME, source, AKC_ACCESS_WRITE));
    numbers(source)[2] = 7;
    assert_ok(akc_rt_buffer_clone(thread, SITE_RUNTIME, source, 16, 8, &on_host));
    assert_ok(launch_add(thread, REGION_ADD, source, source));
    assert_ok(akc_rt_buffer_clone(thread, SITE_RUNTIME, source, 16, 8, &on_device));
    assert_ok(launch_add(thread, REGION_ADD, zeros, source));
    assert_true(peek(thread, on_host, 0) == 7 && peek(thread, on_device, 0) == 8 && peek(thread, source, 2) == 1);
    akc_rt_release_slots((AkcObject *[]){source, zeros, on_host, on_device}, 4);
    return OK;
}

TEST(a_clone_is_made_where_the_data_is) {
    check(clone_on_each_side, NULL, 1, 2);
}

ENTRY(alternate_devices) {
    AkcObject *buffer = new_numbers(thread, LONG, true);
    assert_ok(launch_add(thread, REGION_ADD, buffer, buffer) || launch_add(thread, REGION_ADD_ON_HOST, buffer, buffer));
    assert_ok(launch_add(thread, REGION_ADD, buffer, buffer));
    assert_int_equal(peek(thread, buffer, LONG - 1), 3);
    akc_rt_release(buffer);
    return OK;
}

TEST(a_region_without_a_kernel_fetches_its_buffers) {
    check(alternate_devices, NULL, 1, 2);
}

ENTRY(use_empty_buffer) {
    AkcObject *empty = new_numbers(thread, 0, true);
    assert_ok(launch_add(thread, REGION_ADD, empty, empty));
    uint64_t captures[] = {1, 1, 1, 1, 1, 1, 0, NO_THREAD, WORD(empty)};
    assert_ok(akc_rt_launch(thread, SITE_CALL, REGION_CHECK, 1, NULL, NULL, captures, NULL));
    assert_int_equal(((AkcBufferHeader *)empty)->host_access, 0);
    assert_ok(akc_rt_buffer_to_host(thread, SITE_RUNTIME, empty, AKC_ACCESS_WRITE));
    akc_rt_release(empty);
    return OK;
}

TEST(empty_buffers_and_ranges_move_nothing) {
    assert_int_equal(check(use_empty_buffer, NULL, 0, 0).launches, 1);
}

CHUNK(block_id) {
    *partial = begin / captures[0] + 1;
    return begin >= end;
}

ENTRY(reduce) {
    uint64_t block = akc_reduction_block((int64_t)words[0]);
    return akc_rt_launch(thread, SITE_CALL, REGION_BLOCK_IDS, (int64_t)words[0], block_id, combine_in_order, &block,
                         &words[1]);
}

TEST(reductions_match_the_cpu) {
    for (uint64_t count = 1; count < 100000000; count = count * 7 + 3) {
        uint64_t on_gpu[] = {count, 42}, on_cpu[] = {count, 42};
        check(reduce, on_gpu, 0, 1);
        assert_outcome(akc_run(&gpu_program, reduce, on_cpu, (AkcRunOptions){.threads = 1}), 0, NULL);
        assert_int_equal(on_gpu[1], on_cpu[1]);
    }
}

static const char FAULT_REPORT[] = "a.py:2:5: error: IndexError: index 9 (block (0, 0, 0), thread (9, 0, 0))\n"
                                   "<line 2>\ncalled from a.py:4\nhint: check it\n";

/* Launches from alternating sites cannot share a fault record. */
ENTRY(fail_among_launches) {
    for (uint64_t i = 0; i < words[0]; i++) assert_ok(launch_check(thread, SITE_CALL + (int)(i % 2), 1, NO_THREAD));
    assert_ok(launch_check(thread, SITE_CALL, 32, 9) || launch_check(thread, SITE_OTHER_CALL, 32, 4));
    return OK;
}

TEST(the_first_fault_is_reported_with_its_launch) {
    assert_outcome(run_on_gpu(fail_among_launches, (uint64_t[]){0}), 1, FAULT_REPORT);
    assert_outcome(run_on_gpu(fail_among_launches, (uint64_t[]){1500}), 1, FAULT_REPORT);
}

ENTRY(print_after_fault) {
    assert_ok(launch_check(thread, SITE_CALL, 32, 9));
    assert_int_equal(akc_rt_print(thread, SITE_RUNTIME, 1, "too late\n", NULL), FAILED);
    akc_rt_trace(thread, SITE_OTHER_CALL);
    return FAILED;
}

ENTRY(exit_after_fault) {
    assert_ok(launch_check(thread, SITE_CALL, 32, 9));
    return akc_rt_exit(thread, SITE_RUNTIME, 0);
}

TEST(a_fault_comes_before_what_the_host_did_next) {
    assert_outcome(run_on_gpu(print_after_fault, NULL), 1, FAULT_REPORT);
    assert_outcome(run_on_gpu(exit_after_fault, NULL), 1, FAULT_REPORT);
}

ENTRY(catch_fault) {
    assert_ok(launch_check(thread, SITE_CALL, 32, 9));
    assert_int_equal(akc_rt_synchronize(thread, SITE_RUNTIME), FAILED);
    akc_rt_release(akc_rt_error_take(thread));
    return launch_check(thread, SITE_CALL, 32, NO_THREAD);
}

TEST(a_caught_fault_is_forgotten) {
    check(catch_fault, NULL, 0, 0);
}

ENTRY(launch_huge_block) {
    return launch_check(thread, SITE_CALL, 2048, NO_THREAD);
}

TEST(a_refused_launch_gives_its_sizes) {
    assert_outcome_mentions(run_on_gpu(launch_huge_block, NULL), 1, "blocks of (2048, 1, 1) threads");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(new_buffers_are_never_uploaded_and_results_come_home),
        cmocka_unit_test(an_argument_is_uploaded_once_for_each_change),
        cmocka_unit_test(peeks_copy_little_until_there_are_many),
        cmocka_unit_test(a_clone_is_made_where_the_data_is),
        cmocka_unit_test(a_region_without_a_kernel_fetches_its_buffers),
        cmocka_unit_test(empty_buffers_and_ranges_move_nothing),
        cmocka_unit_test(reductions_match_the_cpu),
        cmocka_unit_test(the_first_fault_is_reported_with_its_launch),
        cmocka_unit_test(a_fault_comes_before_what_the_host_did_next),
        cmocka_unit_test(a_caught_fault_is_forgotten),
        cmocka_unit_test(a_refused_launch_gives_its_sizes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
