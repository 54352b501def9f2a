/* Host memory for large buffers.
 *
 * Faulting fresh pages in costs more than most loops over them, so the last few mappings are kept for the next
 * temporary of about their size. Nobody waits for the cache: a thread that finds it taken goes to the kernel, which
 * also keeps a forked child from waiting for a thread that it does not have. */
#include "runtime/pages.h"

#include <stdatomic.h>
#include <sys/mman.h>

enum { PAGE = 4 * KIB, HUGE_PAGE = 2 * MIB, MOST_ROUNDED = 16 * MIB, CACHE_SLOTS = 16 };

#ifdef __SANITIZE_ADDRESS__
enum { CACHE_BYTES = 0 }; /* so that a use after free faults */
#else
enum { CACHE_BYTES = 512 * MIB };
#endif

static struct {
    atomic_flag taken;
    int count;
    int64_t bytes;
    Pages slots[CACHE_SLOTS]; /* oldest first */
} cache = {.taken = ATOMIC_FLAG_INIT};

static bool enter_cache(void) {
    return !atomic_flag_test_and_set_explicit(&cache.taken, memory_order_acquire);
}

static void leave_cache(void) {
    atomic_flag_clear_explicit(&cache.taken, memory_order_release);
}

static Pages take_slot(int slot) {
    Pages pages = cache.slots[slot];
    cache.count--;
    cache.bytes -= pages.size;
    memmove(&cache.slots[slot], &cache.slots[slot + 1], (cache.count - slot) * sizeof(Pages));
    return pages;
}

static void unmap(Pages pages) {
    if (pages.size) munmap(pages.start, pages.size);
}

static char *map(int64_t size) {
    void *start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return start == MAP_FAILED ? NULL : start;
}

/* The kernel uses a huge page only for an aligned range, so map extra and trim it. */
static char *map_huge(int64_t size) {
    char *mapped = map(size + HUGE_PAGE);
    if (!mapped) return NULL;
    int64_t head = -(uintptr_t)mapped % HUGE_PAGE;
    unmap((Pages){mapped, head});
    unmap((Pages){mapped + head + size, HUGE_PAGE - head});
    madvise(mapped + head, size, MADV_HUGEPAGE);
    return mapped + head;
}

static Pages try_to_map(int64_t size) {
    return (Pages){size < HUGE_PAGE ? map(size) : map_huge(size), size};
}

/* An array of a few megabytes fits the cache, but small pages would scatter it unevenly over the cache's sets. */
static int64_t mapped_size(int64_t size) {
    return round_up(size, size >= HUGE_PAGE / 2 && size <= MOST_ROUNDED ? HUGE_PAGE : PAGE);
}

Pages akc_pages_map(int64_t size) {
    size = mapped_size(size);
    Pages pages = try_to_map(size);
    if (pages.start || !enter_cache()) return pages;
    while (cache.count) unmap(take_slot(0));
    leave_cache();
    return try_to_map(size);
}

Pages akc_pages_reuse(int64_t size) {
    Pages pages = {0};
    size = mapped_size(size);
    if (!enter_cache()) return pages;
    for (int slot = cache.count - 1; slot >= 0 && !pages.start; slot--) {
        int64_t spare = cache.slots[slot].size - size;
        if (spare >= 0 && spare <= size / 4) pages = take_slot(slot);
    }
    leave_cache();
    return pages;
}

void akc_pages_free(Pages pages) {
    if (pages.size > CACHE_BYTES || !enter_cache()) {
        unmap(pages);
        return;
    }
    while (cache.count == CACHE_SLOTS || cache.bytes + pages.size > CACHE_BYTES) unmap(take_slot(0));
    cache.slots[cache.count++] = pages;
    cache.bytes += pages.size;
    leave_cache();
}
