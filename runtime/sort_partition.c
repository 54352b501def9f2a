/* One step of quicksort, from one array into another, a vector at a time. Each vector is shuffled so that its small
 * words come first, and is then stored at both ends of the room that is left. */
#include <immintrin.h>
#include <pthread.h>

#include "runtime/sort.h"

enum { SAMPLES = 15, MASKS = 1 << NETWORK_LANES };

/* For each mask of the lanes that are large, the small lanes and then the large ones. */
static uint8_t shuffles[MASKS][NETWORK_LANES];

static void list_shuffles(void) {
    for (int mask = 0; mask < MASKS; mask++)
        for (int is_large = 0, place = 0; is_large < 2; is_large++)
            for (int lane = 0; lane < NETWORK_LANES; lane++)
                if ((mask >> lane & 1) == is_large) shuffles[mask][place++] = (uint8_t)lane;
}

static uint64_t median_of_samples(const void *words, int64_t count, bool is_wide) {
    uint64_t samples[SAMPLES];
    for (int i = 0; i < SAMPLES; i++) samples[i] = word_at(words, count / SAMPLES * i, is_wide);
    akc_sort_short(samples, samples, SAMPLES, true);
    return samples[SAMPLES / 2];
}

/* AVX2 compares signed numbers, so the top bits are flipped first. A wide word sets two bits of the mask. */
AVX2 SPECIALISED int large_lanes(__m256i words, uint64_t pivot, bool is_wide) {
    __m256i top = is_wide ? _mm256_set1_epi64x(INT64_MIN) : _mm256_set1_epi32(INT32_MIN);
    __m256i limit = _mm256_xor_si256(is_wide ? _mm256_set1_epi64x((int64_t)pivot) : _mm256_set1_epi32((int)pivot), top);
    words = _mm256_xor_si256(words, top);
    return _mm256_movemask_ps(
        _mm256_castsi256_ps(is_wide ? _mm256_cmpgt_epi64(words, limit) : _mm256_cmpgt_epi32(words, limit)));
}

AVX2 SPECIALISED int64_t partition(const char *from, char *to, int64_t count, uint64_t pivot, bool is_wide) {
    enum { VECTOR = sizeof(__m256i), LANE = sizeof(uint32_t) };
    int64_t size = word_bytes(is_wide);
    char *left = to, *right = to + count * size;
    for (; right - left >= 2 * VECTOR; from += VECTOR) {
        __m256i words = _mm256_loadu_si256((const __m256i *)from);
        int mask = large_lanes(words, pivot, is_wide), large_bytes = LANE * __builtin_popcount(mask);
        words = _mm256_permutevar8x32_epi32(words, _mm256_cvtepu8_epi32(_mm_loadu_si64(shuffles[mask])));
        _mm256_storeu_si256((__m256i *)left, words);
        _mm256_storeu_si256((__m256i *)(right - VECTOR), words);
        left += VECTOR - large_bytes;
        right -= large_bytes;
    }
    for (; left < right; from += size) {
        uint64_t word = word_at(from, 0, is_wide);
        set_word(left, 0, word, is_wide);
        set_word(right, -1, word, is_wide);
        left += word > pivot ? 0 : size;
        right -= word > pivot ? size : 0;
    }
    return (left - to) / size;
}

AVX2 int64_t akc_partition_words(const void *from, void *to, int64_t count, bool is_wide) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, list_shuffles);
    uint64_t pivot = median_of_samples(from, count, is_wide);
    return FOR_WIDTH(is_wide, partition, from, to, count, pivot);
}
