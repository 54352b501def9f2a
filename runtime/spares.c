#include "runtime/spares.h"

#include <pthread.h>
#include <stdlib.h>

/* There are two sizes for each power of two, so that at most a third of a block is wasted. */
enum { SIZES = 40 };

#ifdef __SANITIZE_ADDRESS__
enum { KEPT = 0 }; /* so that a use after free is seen */
#else
enum { KEPT = 8 };
#endif

typedef struct Spare {
    struct Spare *next;
    int64_t depth;
} Spare;

static _Thread_local struct {
    Spare *stacks[SIZES];
    bool is_registered;
} spares;

static pthread_key_t exit_key;
static bool has_exit_key;

static void free_spares(void *unused) {
    (void)unused;
    for (int i = 0; i < SIZES; i++)
        for (Spare *spare; (spare = spares.stacks[i]); free(spare)) spares.stacks[i] = spare->next;
    spares.is_registered = false;
}

static void make_exit_key(void) {
    has_exit_key = pthread_key_create(&exit_key, free_spares) == 0;
}

static bool register_thread(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_exit_key);
    return spares.is_registered = has_exit_key && pthread_setspecific(exit_key, &spares) == 0;
}

static int size_class(int64_t size) {
    int top = 63 - __builtin_clzll((uint64_t)size - 1);
    return 2 * top + (int)((size - 1) >> (top - 1) & 1);
}

void *akc_spare_take(int64_t size) {
    int class = size_class(size);
    Spare *spare = spares.stacks[class];
    if (!spare) return malloc(KEPT ? (size_t)(3 + class % 2) << (class / 2 - 1) : (size_t)size);
    spares.stacks[class] = spare->next;
    return spare;
}

void akc_spare_give(void *block, int64_t size) {
    Spare **stack = &spares.stacks[size_class(size)];
    int64_t depth = *stack ? (*stack)->depth + 1 : 1;
    if (depth > KEPT || !(spares.is_registered || register_thread())) {
        free(block);
        return;
    }
    *(Spare *)block = (Spare){*stack, depth};
    *stack = block;
}
