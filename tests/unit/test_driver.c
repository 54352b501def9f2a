/* Driver failures, injected by the PTX simulator. The driver starts once in a process, so each case has its own. */
#include <stdio.h>
#include <stdlib.h>

#include "tests/unit/harness.h"

typedef struct {
    const char *variable, *value;
    int status;
    const char *message;
} Case;

static const Case cases[] = {
    {"PTXSIM_FAIL", "cuInit:34", 3, "stub library, not a driver (cuInit returned"},
    {"PTXSIM_DEVICES", "0", 3, "akc: error: the GPU cannot be used: the driver finds no device"},
    {"PTXSIM_DEVICES", "0", 3, "\nhint: run on the CPU with --device=cpu\n"},
    {"PTXSIM_DRIVER_VERSION", "10000", 3, "too old for this PTX version (cuModuleLoadDataEx returned CUDA_ERROR_UNS"},
    {"PTXSIM_DRIVER_VERSION", "10000", 3, "7.0"}, /* from the JIT's log */
    {"PTXSIM_MEMORY", "1M", 1,
     "a.py:4:1: error: MemoryError: Unable to allocate 2.00 MiB for an array: the GPU is out"},
    {"PTXSIM_FAIL", "cuLaunchKernel:701", 1, "registers a thread, so a block can have at most 1024 threads"},
    {"PTXSIM_FAIL", "cuCtxSynchronize:700", 1, "a.py:4:1: error: RuntimeError: this launch or an earlier one failed"},
};

static const char *const checked_calls[] = {
    "cuInit",           "cuDeviceGetCount", "cuDeviceGet",        "cuDevicePrimaryCtxRetain",
    "cuCtxPushCurrent", "cuCtxPopCurrent",  "cuModuleLoadDataEx", "cuModuleGetFunction",
    "cuMemAlloc",       "cuMemsetD8",       "cuMemcpyHtoD",       "cuOccupancyMaxPotentialBlockSize",
    "cuLaunchKernel",   "cuMemcpyDtoD",     "cuCtxSynchronize",   "cuMemcpyDtoH",
    "cuMemFree",        "cuModuleUnload",
};

static Case current;

ENTRY(use_every_call) {
    AkcObject *slots[2] = {akc_buffer_create(2 * MIB)};
    int32_t status = launch_add(thread, REGION_ADD, slots[0], slots[0]) ||
                     akc_rt_buffer_clone(thread, SITE_RUNTIME, slots[0], 0, 8, &slots[1]) ||
                     akc_rt_buffer_to_host(thread, SITE_RUNTIME, slots[1], AKC_ACCESS_READ);
    akc_rt_release_slots(slots, 2);
    return status;
}

static void check_current(void) {
    setenv(current.variable, current.value, true);
    assert_outcome_mentions(run_on_gpu(use_every_call, NULL), current.status, current.message);
}

TEST(failures_name_their_cause) {
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        current = cases[i];
        in_child(check_current);
    }
}

TEST(every_result_is_checked) {
    for (size_t i = 0; i < COUNT_OF(checked_calls); i++) {
        char setting[80], message[80];
        snprintf(setting, sizeof setting, "%s:999", checked_calls[i]);
        snprintf(message, sizeof message, "%s returned", checked_calls[i]);
        current = (Case){"PTXSIM_FAIL", setting, 3, message};
        in_child(check_current);
    }
}

ENTRY(try_to_catch) {
    assert_int_equal(use_every_call(thread, NULL), FAILED);
    AkcObject *error = akc_rt_error_take(thread);
    assert_false(akc_rt_error_matches(error, STRING("BaseException")));
    akc_rt_release(error);
    return OK;
}

static void check_uncatchable(void) {
    setenv("PTXSIM_FAIL", "cuLaunchKernel:999", true);
    assert_outcome(run_on_gpu(try_to_catch, NULL), 0, NULL);
}

TEST(an_unusable_gpu_matches_no_class) {
    in_child(check_uncatchable);
}

/* No size is used twice, so the pool alone would fill the device. */
ENTRY(allocate_growing_buffers) {
    for (int64_t count = 10000; count < 100000; count += count / 4) {
        AkcObject *buffer = new_numbers(thread, count, true);
        assert_ok(launch_add(thread, REGION_ADD, buffer, buffer));
        akc_rt_release(buffer);
    }
    return OK;
}

static void check_retry(void) {
    setenv("PTXSIM_MEMORY", "1M", true);
    assert_outcome(run_on_gpu(allocate_growing_buffers, NULL), 0, NULL);
}

TEST(the_pool_is_emptied_when_memory_runs_out) {
    in_child(check_retry);
}

static void check_description(void) {
    setenv("PTXSIM_DEVICES", "2", true);
    setenv("PTXSIM_CC", "8.6", true);
    setenv("PTXSIM_MEMORY", "5G", true);
    setenv("PTXSIM_DRIVER_VERSION", "12040", true);
    int count;
    AkcGpuInfo info;
    AkcReason why;
    assert_true(akc_gpu_count(&count, &why) && count == 2);
    assert_true(akc_gpu_describe(1, &info, &why));
    assert_string_equal(info.name, "PTX simulator");
    assert_true(info.major == 8 && info.minor == 6 && info.driver_version == 12040 && info.memory == (size_t)5 << 30);
    assert_false(akc_gpu_describe(2, &info, &why));
}

TEST(devices_are_described) {
    in_child(check_description);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(failures_name_their_cause),
        cmocka_unit_test(every_result_is_checked),
        cmocka_unit_test(an_unusable_gpu_matches_no_class),
        cmocka_unit_test(the_pool_is_emptied_when_memory_runs_out),
        cmocka_unit_test(devices_are_described),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
