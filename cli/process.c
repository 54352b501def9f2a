/* The process itself: its heap and its signals. */
#include <malloc.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "cli/cli.h"

enum { HEAP_STEP_BYTES = 16 << 20, HUGE_PAGE_BYTES = 2 << 20 };

/* LLVM's many small objects would otherwise grow the heap by as many system calls, and fault it in page by page. */
static void prepare_heap(void) {
    mallopt(M_TOP_PAD, HEAP_STEP_BYTES);
    mallopt(M_MMAP_THRESHOLD, HEAP_STEP_BYTES / 2);
    mallopt(M_TRIM_THRESHOLD, 4 * HEAP_STEP_BYTES);
    char *block = malloc(HUGE_PAGE_BYTES);
    if (!block) return;
    /* malloc has written just past the block, and a huge page can only go where nothing is written yet. */
    size_t to_boundary = HUGE_PAGE_BYTES + -(uintptr_t)block % HUGE_PAGE_BYTES;
    madvise(block + to_boundary, HEAP_STEP_BYTES - HUGE_PAGE_BYTES, MADV_HUGEPAGE);
    /* What lies below the first huge page stays allocated, so that nothing else goes there. */
    static void *volatile below_boundary;
    below_boundary = realloc(block, to_boundary + 1);
    (void)below_boundary;
}

void prepare_process(void) {
    akc_take_over_signals();
    prepare_heap();
}
