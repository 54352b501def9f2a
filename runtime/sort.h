/* The layers under sorting. sort.c turns elements into unsigned words, sort_words.c splits those into short runs, by
 * their leading bits or with sort_partition.c, and sort_network.c sorts a short run. */
#ifndef AKC_RUNTIME_SORT_H
#define AKC_RUNTIME_SORT_H

#include "runtime/common.h"

enum {
    NETWORK_BITS = 10,
    NETWORK_LIMIT = 1 << NETWORK_BITS,
    NETWORK_LANES = 8,
    NEVER_SPLIT = 96,
    WORDS_PER_THREAD = 16 * KIB
};

#define AVX2 __attribute__((target("avx2,popcnt")))

static inline bool has_avx2(void) {
    return __builtin_cpu_supports("avx2");
}

/* A loop over words is written once, and compiled for each width by passing `is_wide` as a constant. */
#define SPECIALISED static inline __attribute__((always_inline))
#define FOR_WIDTH(is_wide, function, ...) ((is_wide) ? function(__VA_ARGS__, true) : function(__VA_ARGS__, false))

SPECIALISED uint64_t word_at(const void *words, int64_t i, bool is_wide) {
    return is_wide ? ((const uint64_t *)words)[i] : ((const uint32_t *)words)[i];
}

SPECIALISED void set_word(void *words, int64_t i, uint64_t word, bool is_wide) {
    if (is_wide)
        ((uint64_t *)words)[i] = word;
    else
        ((uint32_t *)words)[i] = (uint32_t)word;
}

static inline int word_bytes(bool is_wide) {
    return is_wide ? sizeof(uint64_t) : sizeof(uint32_t);
}

static inline int bit_length(uint64_t x) {
    return x ? 64 - __builtin_clzll(x) : 0;
}

typedef struct {
    uint64_t low, high;
} Bounds;

#define NO_BOUNDS ((Bounds){UINT64_MAX, 0})

static inline Bounds join_bounds(Bounds a, Bounds b) {
    return (Bounds){a.low < b.low ? a.low : b.low, a.high > b.high ? a.high : b.high};
}

static inline Bounds widened(Bounds bounds, uint64_t word) {
    return join_bounds(bounds, (Bounds){word, word});
}

typedef struct {
    char *words;
    char *spare; /* room for as many again; unused up to NEVER_SPLIT words */
    int64_t count;
    bool is_wide; /* words have 64 bits, not 32 */
    /* These places, inclusive, get the words that a full sort would give them. The rest go to the proper side. */
    int64_t first, last;
} Words;

void akc_sort_words(const Words *words, int threads);

/* Copies more than NEVER_SPLIT words, with those up to an estimate of their median first. Returns how many those are.
 * Needs AVX2. */
int64_t akc_partition_words(const void *from, void *to, int64_t count, bool is_wide);

/* Sorts up to NETWORK_LIMIT words. `from` may be `to`. */
void akc_sort_short(const void *from, void *to, int count, bool is_wide);

#endif
