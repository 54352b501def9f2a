/* Parallel regions on the CPU: coverage, the shape of reductions, failures, nesting, forks and concurrent callers. */
#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/cpus.h"
#include "runtime/pool.h"
#include "tests/unit/harness.h"

static const int thread_counts[] = {1, 2, 3, 7};
static const int64_t counts[] = {0, 1, 2, 5, 31, 32, 33, 100, 1000, 16383, 16384, 70001, 1100003};

/* The words are the count, the chunk function, a reduction's result, and then the captures. */
enum { COUNT, CHUNK_FUNCTION, RESULT, CAPTURES };

ENTRY(launch) {
    return akc_rt_launch(thread, SITE_CALL, 0, (int64_t)words[COUNT], (void *)words[CHUNK_FUNCTION], combine_in_order,
                         words + CAPTURES, words + RESULT);
}

/* ---- Coverage. Captures 3 to 5 are a CUDA block's size, whose product chunks must start at multiples of. */

CHUNK(visit) {
    unsigned char *visits = (unsigned char *)captures[0];
    for (int64_t i = begin; i < end; i++) visits[i]++;
    return begin % (int64_t)(captures[3] * captures[4] * captures[5]) != 0;
}

static bool visits_each_once(int64_t count, AkcRegion region, int threads, uint64_t multiple) {
    unsigned char *visits = calloc(count + 1, 1);
    uint64_t words[] = {count, WORD(visit), 0, WORD(visits), 0, 0, 1, multiple, 1};
    bool right = run_on_cpu(launch, words, region, threads).status == 0;
    for (int64_t i = 0; i <= count; i++) right &= visits[i] == (i < count);
    free(visits);
    return right;
}

TEST(every_iteration_runs_once) {
    for (size_t t = 0; t < COUNT_OF(thread_counts); t++)
        for (size_t c = 0; c < COUNT_OF(counts); c++)
            for (int cost = 0; cost < 100; cost += 33) {
                int threads = thread_counts[t];
                uint64_t multiple = counts[c] >= 8 * threads ? 8 : 1;
                assert_true(visits_each_once(counts[c], (AkcRegion){.lanes = 8, .cost = cost}, threads, multiple));
            }
}

TEST(cuda_blocks_stay_whole) {
    for (int64_t blocks = 1; blocks < 3000; blocks *= 3)
        assert_true(visits_each_once(blocks * 37, (AkcRegion){.lanes = 8, .is_grid = true}, 7, 37));
}

/* Ends only if every iteration is running at the same time. */
CHUNK(meet) {
    atomic_uint *indices = (atomic_uint *)captures[0];
    *indices |= 1u << akc_rt_thread_index(thread);
    while (*indices != captures[1]) sched_yield();
    uintptr_t here = (uintptr_t)__builtin_frame_address(0), limit = ((AkcThreadHeader *)thread)->stack_limit;
    return end - begin != 1 || limit == 0 || here < limit + 4 * MIB;
}

static void meet_on_five_threads(void) {
    for (int width = 0; width < 2; width++) {
        atomic_uint indices = 0;
        uint64_t words[] = {5, WORD(meet), 0, WORD(&indices), 0x1f};
        assert_outcome(run_on_cpu(launch, words, (AkcRegion){.lanes = 8, .reduction_count = width}, 5), 0, NULL);
        usleep(5000); /* so that the next launch finds the workers asleep */
    }
}

TEST(a_few_long_iterations_get_a_thread_each) {
    meet_on_five_threads();
}

TEST(the_pool_survives_fork) {
    meet_on_five_threads();
    in_child(meet_on_five_threads);
    meet_on_five_threads();
}

CHUNK(require_whole_range) {
    return begin != 0 || end != (int64_t)captures[0];
}

TEST(small_regions_stay_on_the_caller) {
    uint64_t words[] = {100, WORD(require_whole_range), 0, 100};
    assert_outcome(run_on_cpu(launch, words, (AkcRegion){.cost = 10}, 4), 0, NULL);
}

CHUNK(launch_nested) {
    uint64_t words[] = {5000, WORD(require_whole_range), 0, 5000};
    for (int64_t i = begin; i < end; i++)
        if (launch(thread, words)) return FAILED;
    return OK;
}

TEST(nested_launches_stay_on_their_thread) {
    assert_outcome(run_on_cpu(launch, (uint64_t[]){500, WORD(launch_nested), 0, 0}, (AkcRegion){0}, 4), 0, NULL);
}

static void *launch_often(void *right) {
    for (int i = 0; i < 500; i++) *(bool *)right &= visits_each_once(3000 + i, (AkcRegion){0}, 2 + i % 3, 1);
    return NULL;
}

TEST(callers_may_be_concurrent) {
    pthread_t callers[3];
    bool right[3] = {true, true, true};
    for (int i = 0; i < 3; i++) assert_ok(pthread_create(&callers[i], NULL, launch_often, &right[i]));
    for (int i = 0; i < 3; i++) pthread_join(callers[i], NULL);
    assert_true(right[0] && right[1] && right[2]);
}

static void count_item(void *counts, int64_t item, int index) {
    (void)index;
    ((int *)counts)[item]++;
}

TEST(shared_items_are_done_once_by_workers_that_sleep_and_wake) {
    enum { ROUNDS = 40, ITEMS = 300 };
    int counts[ITEMS] = {0};
    for (int round = 0; round < ROUNDS; round++) {
        akc_pool_share(2 + round % 4, ITEMS, count_item, counts);
        usleep(400 + 10 * round); /* about when a worker falls asleep */
    }
    for (int i = 0; i < ITEMS; i++) assert_int_equal(counts[i], ROUNDS);
}

/* ---- Objects. Each thread frees buffers that others have made. */

static int32_t swap_buffer(AkcThread *thread, AkcObject *list, int64_t size) {
    AkcObject *own[2] = {0};
    int32_t status = akc_rt_buffer_new(thread, SITE_RUNTIME, size, false, &own[0]) ||
                     akc_rt_list_insert(thread, SITE_RUNTIME, list, 2, 1, -1, (uint64_t[]){WORD(own[0]), size}) ||
                     akc_rt_list_copy_item(thread, SITE_RUNTIME, list, 0, &own[1]);
    if (!status) {
        const uint64_t *item = (const uint64_t *)own[1]->data;
        status = word_as_object(item[0])->length != (int64_t)item[1];
        akc_rt_list_replace(list, 0, item);
        akc_rt_list_remove(list, 0, 1);
    }
    akc_rt_release_slots(own, 2);
    return status;
}

CHUNK(swap_buffers) {
    for (int64_t i = begin; i < end; i++)
        if (swap_buffer(thread, word_as_object(captures[0]), i % 16 ? i : 200 * KIB)) return FAILED;
    return OK;
}

ENTRY(share_a_list) {
    AkcObject *list;
    assert_ok(akc_rt_list_new(thread, SITE_RUNTIME, &list));
    int32_t status = launch(thread, (uint64_t[]){3000, WORD(swap_buffers), 0, WORD(list)});
    assert_int_equal(list->length, 0);
    akc_rt_release(list);
    return status;
}

TEST(threads_may_share_a_list_of_buffers) {
    assert_outcome(run_on_cpu(share_a_list, NULL, (AkcRegion){0}, 4), 0, NULL);
}

/* ---- Reductions */

/* The definition in abi.h, level by level. */
static uint64_t combine_pairwise(uint64_t *values, int64_t count) {
    for (; count > 1; count = (count + 1) / 2)
        for (int64_t i = 0; i < count; i += 2) {
            if (i + 1 < count) combine_in_order(&values[i], &values[i + 1]);
            values[i / 2] = values[i];
        }
    return values[0];
}

CHUNK(reduce_block) {
    uint64_t lanes[AKC_REDUCTION_LANES] = {0};
    for (int64_t i = begin; i < end; i++)
        combine_in_order(&lanes[(i - begin) % AKC_REDUCTION_LANES], &(uint64_t){i + 1});
    *partial = combine_pairwise(lanes, min64(end - begin, AKC_REDUCTION_LANES));
    return OK;
}

static uint64_t defined_reduction(int64_t count, uint64_t start) {
    if (count == 0) return start;
    int64_t block = akc_reduction_block(count), blocks = divide_up(count, block);
    uint64_t *partials = calloc(blocks, sizeof *partials);
    for (int64_t b = 0; b < blocks; b++)
        reduce_block(NULL, NULL, b * block, min64(count, (b + 1) * block), &partials[b]);
    combine_in_order(&start, &(uint64_t){combine_pairwise(partials, blocks)});
    free(partials);
    return start;
}

TEST(reductions_have_one_shape) {
    for (size_t c = 0; c < COUNT_OF(counts); c++) {
        uint64_t expected = defined_reduction(counts[c], 42);
        for (size_t t = 0; t < COUNT_OF(thread_counts); t++)
            for (int cost = 0; cost < 3; cost++) {
                uint64_t words[] = {counts[c], WORD(reduce_block), 42, 0};
                AkcRegion region = {.reduction_count = 1, .lanes = 4, .cost = cost};
                assert_outcome(run_on_cpu(launch, words, region, thread_counts[t]), 0, NULL);
                assert_int_equal(words[RESULT], expected);
            }
    }
}

/* ---- Failures */

CHUNK(fail_from) {
    if (end <= (int64_t)captures[0]) return OK;
    ++*(atomic_int *)captures[1];
    akc_rt_raise(thread, SITE_INDEX, max64(begin, (int64_t)captures[0]), 0, 0, 0);
    return FAILED;
}

TEST(the_first_failure_is_reported_and_ends_the_region) {
    for (int round = 0; round < 200; round++) {
        atomic_int failures = 0;
        int threads = thread_counts[round % COUNT_OF(thread_counts)];
        uint64_t words[] = {100000, WORD(fail_from), 0, 4321, WORD(&failures)};
        assert_outcome(run_on_cpu(launch, words, (AkcRegion){0}, threads), 1,
                       "a.py:2:5: error: IndexError: index 4321\n<line 2>\nhint: check it\n");
        assert_in_range(failures, 1, 4 * threads * threads);
    }
}

TEST(a_cuda_launch_is_traced) {
    atomic_int failures = 0;
    uint64_t words[] = {64, WORD(fail_from), 0, 9, WORD(&failures), 1, 8, 1, 1};
    assert_outcome_mentions(run_on_cpu(launch, words, (AkcRegion){.is_grid = true}, 2), 1, "called from a.py:4\n");
}

/* ---- Thread counts */

ENTRY(change_thread_count) {
    assert_int_equal(akc_rt_thread_count(thread), 6);
    akc_rt_set_thread_count(thread, 1);
    assert_int_equal(akc_rt_thread_count(thread), 1);
    assert_int_equal(akc_rt_thread_limit(thread), 6);
    return launch(thread, (uint64_t[]){5000, WORD(require_whole_range), 0, 5000});
}

TEST(a_program_can_use_fewer_threads) {
    assert_outcome(run_on_cpu(change_thread_count, NULL, (AkcRegion){0}, 6), 0, NULL);
}

static void check_default_thread_count(void) {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    assert_ok(sched_setaffinity(0, sizeof one, &one));
    setenv("AKC_NUM_THREADS", "3 or so", true);
    assert_int_equal(akc_default_thread_count(), 1);
    setenv("AKC_NUM_THREADS", "3", true);
    assert_int_equal(akc_default_thread_count(), 3);
}

TEST(the_default_follows_the_environment_and_the_affinity) {
    in_child(check_default_thread_count);
}

static void put(const char *path, const char *text) {
    AkcReason why;
    assert_true(akc_write_file(path, text, strlen(text), &why));
}

static void check_cgroups(void) {
    char root[] = "/tmp/akc-cgroup-XXXXXX";
    assert_non_null(mkdtemp(root));
    assert_ok(chdir(root) || mkdir("a", 0700) || mkdir("a/b", 0700) || mkdir("cpu", 0700));
    put("member", "0::/a/b\n");
    put("a/b/cpu.max", "max 100000\n");
    assert_int_equal(akc_cgroup_cpu_limit("member", root), INT_MAX);
    put("a/cpu.max", "250000 100000\n");
    assert_int_equal(akc_cgroup_cpu_limit("member", root), 3);
    put("member", "3:cpuset:/a\n2:cpu,cpuacct:/elsewhere\n");
    put("cpu/cpu.cfs_quota_us", "100000\n");
    put("cpu/cpu.cfs_period_us", "50000\n");
    assert_int_equal(akc_cgroup_cpu_limit("member", root), 2);
    const char *made[] = {
        "member", "a/b/cpu.max", "a/b", "a/cpu.max", "a", "cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us", "cpu", root};
    for (size_t i = 0; i < COUNT_OF(made); i++) assert_ok(remove(made[i]));
}

TEST(cgroup_quotas_are_read) {
    in_child(check_cgroups);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_iteration_runs_once),
        cmocka_unit_test(cuda_blocks_stay_whole),
        cmocka_unit_test(a_few_long_iterations_get_a_thread_each),
        cmocka_unit_test(the_pool_survives_fork),
        cmocka_unit_test(small_regions_stay_on_the_caller),
        cmocka_unit_test(nested_launches_stay_on_their_thread),
        cmocka_unit_test(callers_may_be_concurrent),
        cmocka_unit_test(shared_items_are_done_once_by_workers_that_sleep_and_wake),
        cmocka_unit_test(threads_may_share_a_list_of_buffers),
        cmocka_unit_test(reductions_have_one_shape),
        cmocka_unit_test(the_first_failure_is_reported_and_ends_the_region),
        cmocka_unit_test(a_cuda_launch_is_traced),
        cmocka_unit_test(a_program_can_use_fewer_threads),
        cmocka_unit_test(the_default_follows_the_environment_and_the_affinity),
        cmocka_unit_test(cgroup_quotas_are_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
