/* What the threads of a CUDA block do together on the CPU: counting who is active, and the operations of a warp. */
#include <emmintrin.h>

#include "runtime/common.h"

enum { WARP = 32, CENSUS_BITS = 16 };
enum { TAG_RETURNED, TAG_ACTIVE };
enum { FROM_LANE, FROM_BELOW, FROM_ABOVE, FROM_XOR };

#define EACH_WARP(first, threads) for (int64_t first = 0; first < (threads); first += WARP)

/* A bit for each of a warp's bytes that equals `byte`. */
static inline uint32_t lanes_with(const void *bytes, int64_t first, int64_t byte) {
    const __m128i *halves = (const __m128i *)((const char *)bytes + first), wanted = _mm_set1_epi8((char)byte);
    return (uint32_t)_mm_movemask_epi8(_mm_cmpeq_epi8(_mm_loadu_si128(halves), wanted)) |
           (uint32_t)_mm_movemask_epi8(_mm_cmpeq_epi8(_mm_loadu_si128(halves + 1), wanted)) << WARP / 2;
}

static inline uint32_t active_lanes(const void *tags, int64_t first) {
    return lanes_with(tags, first, TAG_ACTIVE);
}

static uint32_t waiting_lanes(const void *tags, int64_t first) {
    return ~(active_lanes(tags, first) | lanes_with(tags, first, TAG_RETURNED));
}

static uint32_t votes_of(const void *tags, const void *votes, int64_t first) {
    return active_lanes(tags, first) & ~lanes_with(votes, first, 0);
}

static uint32_t word_of(const void *words, int64_t step, int64_t thread) {
    return (uint32_t)((const int64_t *)words)[step * thread];
}

void akc_rt_block_start(void *tags, int64_t threads) {
    memset((char *)tags + round_up(threads, WARP) - WARP, TAG_RETURNED, WARP);
    memset(tags, TAG_ACTIVE, (size_t)threads);
}

static void wake(uint8_t *tags, uint8_t tag) {
    for (int lane = 0; lane < WARP; lane++) tags[lane] = tags[lane] == tag ? TAG_ACTIVE : tags[lane];
}

int64_t akc_rt_block_census(void *tags, int64_t threads, int64_t woken) {
    int64_t begin = 0, end = 0, waiter = 0;
    EACH_WARP(first, threads) {
        if (woken != TAG_ACTIVE) wake((uint8_t *)tags + first, (uint8_t)woken);
        uint32_t active = active_lanes(tags, first), waiting = waiting_lanes(tags, first);
        if (active && !end) begin = first + __builtin_ctz(active);
        if (active) end = first + WARP - __builtin_clz(active);
        if (waiting && !waiter) waiter = first + __builtin_ctz(waiting) + 1;
    }
    return begin | end << CENSUS_BITS | waiter << 2 * CENSUS_BITS;
}

int64_t akc_rt_block_count(void *tags, int64_t threads, void *votes) {
    int64_t count = 0;
    EACH_WARP(first, threads) count += __builtin_popcount(votes_of(tags, votes, first));
    return count;
}

int64_t akc_rt_warp_find_unnamed(void *tags, int64_t threads, void *masks, int64_t step) {
    EACH_WARP(first, threads) {
        uint32_t named = step ? 0 : word_of(masks, 0, 0);
        for (int lane = 0; step && lane < WARP; lane++) named |= word_of(masks, step, first + lane) & 1U << lane;
        uint32_t unnamed = active_lanes(tags, first) & ~named;
        if (unnamed) return first + __builtin_ctz(unnamed) + 1;
    }
    return 0;
}

int64_t akc_rt_warp_find_absent(void *tags, int64_t threads, void *masks, int64_t step) {
    EACH_WARP(first, threads) {
        uint32_t waiting = waiting_lanes(tags, first);
        for (uint32_t left = waiting ? active_lanes(tags, first) : 0; left; left &= left - 1) {
            uint32_t absent = waiting & word_of(masks, step, first + __builtin_ctz(left));
            if (absent) return first + __builtin_ctz(absent) + 1;
        }
    }
    return 0;
}

void akc_rt_warp_ballot(void *tags, int64_t threads, void *masks, int64_t step, void *votes, void *results) {
    EACH_WARP(first, threads) {
        uint32_t ayes = votes_of(tags, votes, first), common = ayes & word_of(masks, 0, 0);
        int64_t *ballots = (int64_t *)results + first;
        for (int lane = 0; lane < WARP; lane++) ballots[lane] = common;
        for (int lane = 0; step && lane < WARP; lane++) ballots[lane] = ayes & word_of(masks, step, first + lane);
    }
}

static uint64_t value_at(const void *values, int64_t bytes, int64_t thread) {
    return bytes == 4 ? ((const uint32_t *)values)[thread] : ((const uint64_t *)values)[thread];
}

void akc_rt_warp_match(void *tags, int64_t threads, void *masks, int64_t step, void *values, int64_t bytes,
                       void *results) {
    EACH_WARP(first, threads) {
        for (uint32_t left = active_lanes(tags, first), peers; left; left &= ~peers) {
            uint64_t value = value_at(values, bytes, first + __builtin_ctz(left));
            peers = 0;
            for (uint32_t rest = left; rest; rest &= rest - 1)
                if (value_at(values, bytes, first + __builtin_ctz(rest)) == value) peers |= rest & -rest;
            for (uint32_t rest = peers; rest; rest &= rest - 1) {
                int64_t thread = first + __builtin_ctz(rest);
                ((int64_t *)results)[thread] = peers & word_of(masks, step, thread);
            }
        }
    }
}

static size_t source_of(int64_t mode, size_t lane, size_t operand) {
    size_t source = mode == FROM_LANE    ? operand
                    : mode == FROM_BELOW ? lane - operand
                    : mode == FROM_ABOVE ? lane + operand
                                         : lane ^ operand;
    return source < WARP ? source : lane;
}

/* Whole warps with one operand. Where that is a multiple of `group`, so many lanes move as one. */
static inline void shuffle_groups(const uint8_t *sources, size_t group, size_t bytes, const char *from, char *to) {
#pragma GCC unroll 32
    for (size_t lane = 0; lane < WARP; lane += group)
        memcpy(to + lane * bytes, from + sources[lane] * bytes, group * bytes);
}

static inline void shuffle_alike(const uint8_t *sources, size_t group, size_t bytes, const char *from, char *to) {
    if (group == 4)
        shuffle_groups(sources, 4, bytes, from, to);
    else if (group == 2)
        shuffle_groups(sources, 2, bytes, from, to);
    else
        shuffle_groups(sources, 1, bytes, from, to);
}

void akc_rt_warp_shuffle(void *tags, int64_t threads, int64_t mode, void *operands, int64_t step, void *values,
                         int64_t bytes, void *results) {
    size_t operand = step ? 0 : word_of(operands, 0, 0) % WARP;
    size_t group = mode == FROM_LANE || operand % 2 ? 1 : operand % 4 ? 2 : 4;
    uint8_t sources[WARP];
    for (size_t lane = 0; lane < WARP; lane += group) sources[lane] = (uint8_t)source_of(mode, lane, operand);
    EACH_WARP(first, threads) {
        uint32_t active = active_lanes(tags, first);
        const char *from = (const char *)values + first * bytes;
        char *to = (char *)results + first * bytes;
        if (active == UINT32_MAX && !step) {
            bytes == 4 ? shuffle_alike(sources, group, 4, from, to) : shuffle_alike(sources, group, 8, from, to);
            continue;
        }
        for (uint32_t left = active; left; left &= left - 1) {
            int lane = __builtin_ctz(left);
            size_t source = source_of(mode, (size_t)lane, word_of(operands, step, first + lane) % WARP);
            uint64_t value = active >> source & 1 ? value_at(from, bytes, (int64_t)source) : 0;
            bytes == 4 ? memcpy(to + lane * bytes, &value, 4) : memcpy(to + lane * bytes, &value, 8);
        }
    }
}
