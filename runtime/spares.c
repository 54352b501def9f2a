#include "runtime/spares.h"

#include <pthread.h>
#include <stdlib.h>

/* There are two sizes for each power of two, so that at most a third of a block is wasted. */
enum { SIZES = 40 };

#ifdef __SANITIZE_ADDRESS__
enum { KEPT_BYTES = 0 }; /* so that a use after free is seen */
#else
enum { KEPT_BYTES = 64 << 20 }; /* a gradient's tape frees thousands of blocks, and the next one wants them back */
#endif

typedef struct Spare {
    struct Spare *next;
} Spare;

static _Thread_local struct {
    Spare *stacks[SIZES];
    int64_t bytes;
    bool is_registered;
} spares;

static pthread_key_t exit_key;
static bool has_exit_key;

static void free_all(void) {
    for (int i = 0; i < SIZES; i++)
        for (Spare *spare; (spare = spares.stacks[i]); free(spare)) spares.stacks[i] = spare->next;
    spares.bytes = 0;
}

static void free_spares(void *unused) {
    (void)unused;
    free_all();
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

static int64_t class_bytes(int class) {
    return (int64_t)(3 + class % 2) << (class / 2 - 1);
}

void *akc_spare_take(int64_t size) {
    int class = size_class(size);
    Spare *spare = spares.stacks[class];
    if (!spare) return malloc((size_t)(KEPT_BYTES ? class_bytes(class) : size));
    spares.stacks[class] = spare->next;
    spares.bytes -= class_bytes(class);
    return spare;
}

void akc_spare_give(void *block, int64_t size) {
    int class = size_class(size);
    if (spares.bytes + class_bytes(class) > KEPT_BYTES) free_all();
    if (!KEPT_BYTES || !(spares.is_registered || register_thread())) {
        free(block);
        return;
    }
    *(Spare *)block = (Spare){spares.stacks[class]};
    spares.stacks[class] = block;
    spares.bytes += class_bytes(class);
}
