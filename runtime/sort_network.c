/* Sorts a short run of words without branching on them: Batcher's bitonic network, eight 32-bit lanes at a time.
 *
 * A 64-bit word is stood in for by its leading bits and its position, packed into 32. The few words that this leaves
 * tied are sorted again, on the bits that tell them apart. */
#include <immintrin.h>

#include "runtime/sort.h"

enum { MOST_INSERTED = 4 };

/* ---- The network. Every comparison puts the smaller word first, so vectors past the end can be left out. */

/* Orders each lane against the same lane of `partners`. The lanes in the mask take the larger word. */
#define EXCHANGE(v, partners, mask)                                                                                    \
    _mm256_blend_epi32(_mm256_min_epu32(v, partners), _mm256_max_epu32(v, partners), mask)

AVX2 SPECIALISED __m256i reversed(__m256i v) {
    return _mm256_permutevar8x32_epi32(v, _mm256_setr_epi32(7, 6, 5, 4, 3, 2, 1, 0));
}

AVX2 SPECIALISED __m256i order_pairs(__m256i v) {
    return EXCHANGE(v, _mm256_shuffle_epi32(v, _MM_SHUFFLE(2, 3, 0, 1)), 0xAA);
}

AVX2 SPECIALISED __m256i finish_fours(__m256i v) {
    return order_pairs(EXCHANGE(v, _mm256_shuffle_epi32(v, _MM_SHUFFLE(1, 0, 3, 2)), 0xCC));
}

/* Sorts a vector whose lanes rise and then fall, or are a rotation of that. */
AVX2 SPECIALISED __m256i finish_vector(__m256i v) {
    return finish_fours(EXCHANGE(v, _mm256_permute2x128_si256(v, v, 1), 0xF0));
}

AVX2 SPECIALISED __m256i sort_vector(__m256i v) {
    v = order_pairs(v);
    v = order_pairs(EXCHANGE(v, _mm256_shuffle_epi32(v, _MM_SHUFFLE(0, 1, 2, 3)), 0xCC));
    return finish_fours(EXCHANGE(v, reversed(v), 0xF0));
}

AVX2 SPECIALISED void order_vectors(__m256i *left, __m256i *right, __m256i partner) {
    __m256i own = *left;
    *left = _mm256_min_epu32(own, partner);
    *right = _mm256_max_epu32(own, partner);
}

/* Merges `half` sorted vectors with the sorted ones after them. */
AVX2 SPECIALISED void merge_halves(__m256i *vectors, int half, int count) {
    for (int i = half; i < count; i++) order_vectors(&vectors[2 * half - 1 - i], &vectors[i], reversed(vectors[i]));
    for (int gap = half / 2; gap > 0; gap /= 2)
        for (int i = gap; i < count; i = (i + 1) | gap) order_vectors(&vectors[i - gap], &vectors[i], vectors[i]);
    for (int i = 0; i < count; i++) vectors[i] = finish_vector(vectors[i]);
}

AVX2 static void run_network(__m256i *vectors, int count) {
    for (int i = 0; i < count; i++) vectors[i] = sort_vector(vectors[i]);
    for (int half = 1; half < count; half *= 2)
        for (int first = 0; first + half < count; first += 2 * half)
            merge_halves(vectors + first, half, (int)min64(2 * half, count - first));
}

/* ---- Words */

SPECIALISED void insert_with_gap(void *words, int count, int gap, bool is_wide) {
    for (int i = gap; i < count; i++) {
        uint64_t word = word_at(words, i, is_wide);
        int place = i;
        for (; place >= gap && word_at(words, place - gap, is_wide) > word; place -= gap)
            set_word(words, place, word_at(words, place - gap, is_wide), is_wide);
        set_word(words, place, word, is_wide);
    }
}

typedef union {
    __m256i vectors[NETWORK_LIMIT / NETWORK_LANES + 1];
    uint32_t words[NETWORK_LIMIT + NETWORK_LANES];
} Lanes;

/* A processor without AVX2 gets Shell's sort. */
static void sort_lanes(Lanes *lanes, int count) {
    if (has_avx2()) {
        memset(lanes->words + count, 0xFF, sizeof(__m256i));
        run_network(lanes->vectors, (int)divide_up(count, NETWORK_LANES));
        return;
    }
    static const int gaps[] = {301, 132, 57, 23, 10, 4, 1};
    for (size_t i = 0; i < COUNT_OF(gaps); i++) insert_with_gap(lanes->words, count, gaps[i], false);
}

static void sort_narrow(const uint32_t *from, uint32_t *to, int count) {
    Lanes lanes;
    memcpy(lanes.words, from, count * sizeof *from);
    sort_lanes(&lanes, count);
    memcpy(to, lanes.words, count * sizeof *to);
}

static void sort_ties(const Lanes *lanes, int position_bits, uint64_t *words, int count) {
    for (int i = 1; i < count; i++) {
        if (words[i - 1] <= words[i]) continue;
        uint32_t leading = lanes->words[i] >> position_bits;
        int begin = i - 1;
        while (begin > 0 && lanes->words[begin - 1] >> position_bits == leading) begin--;
        while (i + 1 < count && lanes->words[i + 1] >> position_bits == leading) i++;
        akc_sort_short(words + begin, words + begin, i + 1 - begin, true);
    }
}

static void sort_wide(const uint64_t *from, uint64_t *to, int count) {
    uint64_t originals[NETWORK_LIMIT];
    Bounds bounds = NO_BOUNDS;
    for (int i = 0; i < count; i++) {
        originals[i] = from[i];
        bounds = widened(bounds, from[i]);
    }
    int position_bits = bit_length(count - 1);
    int shift = (int)max64(bit_length(bounds.high - bounds.low) + position_bits - 32, 0);
    uint32_t positions = (1U << position_bits) - 1;
    Lanes lanes;
    for (int i = 0; i < count; i++)
        lanes.words[i] = (uint32_t)((originals[i] - bounds.low) >> shift) << position_bits | i;
    sort_lanes(&lanes, count);
    for (int i = 0; i < count; i++) to[i] = originals[lanes.words[i] & positions];
    if (shift > 0) sort_ties(&lanes, position_bits, to, count);
}

/* Insertion that passes every earlier word, and so needs no branch. */
SPECIALISED void sort_few(const void *from, void *to, int count, bool is_wide) {
    for (int i = 0; i < count; i++) {
        uint64_t largest = word_at(from, i, is_wide);
        for (int place = 0; place < i; place++) {
            uint64_t other = word_at(to, place, is_wide);
            Bounds pair = widened((Bounds){other, other}, largest);
            set_word(to, place, pair.low, is_wide);
            largest = pair.high;
        }
        set_word(to, i, largest, is_wide);
    }
}

void akc_sort_short(const void *from, void *to, int count, bool is_wide) {
    if (count <= MOST_INSERTED)
        FOR_WIDTH(is_wide, sort_few, from, to, count);
    else if (is_wide)
        sort_wide(from, to, count);
    else
        sort_narrow(from, to, count);
}
