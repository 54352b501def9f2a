/* Buffers, lists and reference counts, without a GPU. */
#include "tests/unit/harness.h"

static void check(AkcEntryFn entry) {
    assert_outcome(run_on_cpu(entry, NULL, (AkcRegion){0}, 4), 0, NULL);
}

ENTRY(reuse_buffers) {
    const int64_t counts[] = {0, 1, 1000, 20000, 600000};
    for (size_t c = 0; c < COUNT_OF(counts); c++)
        for (int round = 0; round < 10; round++) {
            AkcObject *buffer = new_numbers(thread, counts[c], true);
            assert_int_equal(WORD(buffer->data) % 64, 0);
            assert_int_equal(((AkcBufferHeader *)buffer)->host_access, AKC_ACCESS_READ | AKC_ACCESS_WRITE);
            assert_null(memchr(buffer->data, 'x', buffer->length));
            memset(buffer->data, 'x', buffer->length);
            akc_rt_release(buffer);
        }
    return OK;
}

TEST(zeroed_buffers_are_zero_when_their_memory_is_used_again) {
    check(reuse_buffers);
}

ENTRY(clone_part) {
    AkcObject *slots[2] = {new_numbers(thread, 2, false)};
    memcpy(slots[0]->data, "one two three..", 16);
    assert_ok(akc_rt_buffer_clone(thread, SITE_RUNTIME, slots[0], 4, 3, &slots[1]));
    assert_int_equal(slots[1]->length, 3);
    assert_memory_equal(slots[1]->data, "two", 3);
    akc_rt_release_slots(slots, 2);
    assert_true(!slots[0] && !slots[1]);
    return OK;
}

TEST(a_clone_holds_the_bytes_asked_for) {
    check(clone_part);
}

ENTRY(edit_list) {
    AkcObject *list, *item = new_numbers(thread, 1, true), *other = new_numbers(thread, 1, true);
    assert_ok(akc_rt_list_new(thread, SITE_RUNTIME, &list));
    for (uint64_t i = 0; i < 100; i++)
        assert_ok(akc_rt_list_insert(thread, SITE_RUNTIME, list, 2, 2, i == 99 ? 1 : -1, (uint64_t[]){i, WORD(item)}));
    assert_int_equal(item->references, 101);
    akc_rt_list_remove(list, 3, 99);
    akc_rt_list_replace(list, 2, (uint64_t[]){7, WORD(other)});
    const uint64_t expected[] = {0, WORD(item), 99, WORD(item), 7, WORD(other), 98, WORD(item)};
    assert_int_equal(list->length, 4);
    assert_memory_equal(list->data, expected, sizeof expected);
    assert_true(item->references == 4 && other->references == 2);
    akc_rt_release(list);
    assert_true(item->references == 1 && other->references == 1);
    akc_rt_release_slots((AkcObject *[]){item, other}, 2);
    return OK;
}

TEST(a_list_owns_its_references) {
    check(edit_list);
}

/* Each thread also reads without the lock, as generated code does. */
CHUNK(append) {
    AkcObject *list = word_as_object(captures[0]);
    for (int64_t i = begin; i < end; i++) {
        if (akc_rt_list_insert(thread, SITE_RUNTIME, list, 2, 2, -1, (uint64_t[]){i, captures[1]})) return FAILED;
        int64_t length = __atomic_load_n(&list->length, __ATOMIC_ACQUIRE);
        if (((uint64_t *)__atomic_load_n(&list->data, __ATOMIC_ACQUIRE))[2 * length - 1] != captures[1]) return FAILED;
    }
    return OK;
}

ENTRY(append_in_parallel) {
    const int64_t count = 200000;
    AkcObject *list, *item = new_numbers(thread, 1, true);
    assert_ok(akc_rt_list_new(thread, SITE_RUNTIME, &list));
    assert_ok(akc_rt_launch(thread, SITE_CALL, 0, count, append, NULL, (uint64_t[]){WORD(list), WORD(item)}, NULL));
    int64_t sum = 0;
    for (int64_t i = 0; i < list->length; i++) sum += ((int64_t *)list->data)[2 * i];
    assert_int_equal(sum, count * (count - 1) / 2);
    assert_int_equal(item->references, count + 1);
    akc_rt_release_slots((AkcObject *[]){list, item}, 2);
    return OK;
}

TEST(racing_appends_lose_nothing) {
    check(append_in_parallel);
}

ENTRY(join_literals) {
    AkcObject *list, *joined, *literal = STRING("ab");
    assert_ok(akc_rt_list_new(thread, SITE_RUNTIME, &list));
    for (int i = 0; i < 3; i++)
        assert_ok(akc_rt_list_insert(thread, SITE_RUNTIME, list, 1, 1, -1, (uint64_t[]){WORD(literal)}));
    assert_ok(akc_rt_string_join(thread, SITE_RUNTIME, STRING(", "), list, &joined));
    assert_string_equal(joined->data, "ab, ab, ab");
    assert_int_equal(literal->references, AKC_IMMORTAL);
    akc_rt_release_slots((AkcObject *[]){list, joined, literal, NULL}, 4);
    return OK;
}

TEST(immortal_strings_are_not_counted) {
    check(join_literals);
}

TEST(symbols_are_found_by_name) {
    assert_ptr_equal(akc_runtime_symbol("launch"), akc_rt_launch);
    assert_ptr_equal(akc_runtime_symbol("akc_rt_sleep"), akc_rt_sleep);
    assert_null(akc_runtime_symbol("memcpy"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(zeroed_buffers_are_zero_when_their_memory_is_used_again),
        cmocka_unit_test(a_clone_holds_the_bytes_asked_for),
        cmocka_unit_test(a_list_owns_its_references),
        cmocka_unit_test(racing_appends_lose_nothing),
        cmocka_unit_test(immortal_strings_are_not_counted),
        cmocka_unit_test(symbols_are_found_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
