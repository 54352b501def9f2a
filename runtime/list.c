/* Lists.
 *
 * Generated code reads a list without a lock. So that appends from a parallel loop stay memory-safe, changes made
 * while the pool is at work take a lock, publish the items before the length, and keep outgrown storage alive. An
 * item with references cannot be read like that while it may be replaced, so the compiler then reads a copy of it. */
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "runtime/object.h"
#include "runtime/pool.h"
#include "runtime/thread.h"

typedef struct Storage {
    struct Storage *outgrown;
    uint64_t words[];
} Storage;

typedef struct {
    AkcObject object;
    Storage *storage;
    int64_t capacity, width;
    uint64_t reference_mask;
    atomic_bool locked;
} List;

/* Returns whether other threads may be using the list. */
static bool lock(List *list) {
    if (!akc_pool_is_busy()) return false;
    while (atomic_exchange_explicit(&list->locked, true, memory_order_acquire)) sched_yield();
    return true;
}

static void unlock(List *list) {
    atomic_store_explicit(&list->locked, false, memory_order_release);
}

static uint64_t *item_at(const List *list, int64_t position) {
    return list->storage->words + position * list->width;
}

static size_t bytes_of(const List *list, int64_t items) {
    return items * list->width * sizeof(uint64_t);
}

static void for_each_reference(const List *list, const uint64_t *item, void (*action)(AkcObject *)) {
    for (uint64_t mask = list->reference_mask; mask; mask &= mask - 1)
        action(word_as_object(item[__builtin_ctzll(mask)]));
}

static void release_items(const List *list, int64_t begin, int64_t end) {
    if (!list->reference_mask) return;
    for (int64_t i = begin; i < end; i++) for_each_reference(list, item_at(list, i), akc_rt_release);
}

AkcObject *akc_list_create(void) {
    List *list = malloc(sizeof *list);
    if (list) *list = (List){.object = {.references = 1, .kind = AKC_OBJECT_LIST}};
    return (AkcObject *)list;
}

int32_t akc_rt_list_new(AkcThread *thread, int64_t site, AkcObject **result) {
    *result = akc_list_create();
    return *result ? OK : akc_fail_no_memory(thread, site);
}

void akc_list_free(AkcObject *object) {
    List *list = (List *)object;
    release_items(list, 0, object->length);
    for (Storage *storage = list->storage, *next; storage; storage = next) {
        next = storage->outgrown;
        free(storage);
    }
    free(list);
}

static bool grow(List *list, bool shared) {
    int64_t capacity = max64(4, 2 * list->capacity);
    bool moves = list->storage && !shared;
    Storage *storage = realloc(moves ? list->storage : NULL, sizeof *storage + bytes_of(list, capacity));
    if (!storage) return false;
    if (!moves) {
        storage->outgrown = list->storage;
        if (list->storage) memcpy(storage->words, list->storage->words, bytes_of(list, list->object.length));
    }
    list->storage = storage;
    list->capacity = capacity;
    __atomic_store_n(&list->object.data, (char *)storage->words, __ATOMIC_RELEASE);
    return true;
}

static void insert(List *list, int64_t position, const uint64_t *item) {
    int64_t length = list->object.length;
    if (position < 0 || position > length) position = length;
    uint64_t *slot = item_at(list, position);
    if (position < length) memmove(slot + list->width, slot, bytes_of(list, length - position));
    for (int64_t i = 0; i < list->width; i++) slot[i] = item[i];
    for_each_reference(list, item, akc_rt_retain);
    __atomic_store_n(&list->object.length, length + 1, __ATOMIC_RELEASE);
}

int32_t akc_rt_list_insert(AkcThread *thread, int64_t site, AkcObject *object, int64_t width, int64_t reference_mask,
                           int64_t position, const uint64_t *item) {
    List *list = (List *)object;
    bool shared = lock(list);
    list->width = width;
    list->reference_mask = reference_mask;
    bool has_room = object->length < list->capacity || grow(list, shared);
    if (has_room) insert(list, position, item);
    unlock(list);
    return has_room ? OK : akc_fail_no_memory(thread, site);
}

/* Positions are checked again here and below, since another thread may have shortened the list. */
void akc_rt_list_replace(AkcObject *object, int64_t position, const uint64_t *item) {
    List *list = (List *)object;
    lock(list);
    if (position < object->length) {
        for_each_reference(list, item, akc_rt_retain);
        release_items(list, position, position + 1);
        uint64_t *slot = item_at(list, position);
        for (int64_t i = 0; i < list->width; i++) slot[i] = item[i];
    }
    unlock(list);
}

int32_t akc_rt_list_copy_item(AkcThread *thread, int64_t site, AkcObject *object, int64_t position,
                              AkcObject **result) {
    List *list = (List *)object;
    AkcObject *copy = NULL;
    if (akc_rt_list_new(thread, site, &copy)) return FAILED;
    lock(list);
    int32_t status = position < object->length
                         ? akc_rt_list_insert(thread, site, copy, list->width, (int64_t)list->reference_mask, 0,
                                              item_at(list, position))
                         : akc_fail(thread, site, "IndexError", "another thread has shortened the list");
    unlock(list);
    if (status) akc_rt_release(copy);
    *result = status ? NULL : copy;
    return status;
}

void akc_rt_list_remove(AkcObject *object, int64_t begin, int64_t end) {
    List *list = (List *)object;
    lock(list);
    int64_t length = object->length;
    end = min64(end, length);
    if (begin >= 0 && begin < end) {
        release_items(list, begin, end);
        memmove(item_at(list, begin), item_at(list, end), bytes_of(list, length - end));
        __atomic_store_n(&object->length, length - (end - begin), __ATOMIC_RELEASE);
    }
    unlock(list);
}
