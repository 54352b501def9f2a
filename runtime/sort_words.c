/* Sorts unsigned words by splitting them into ever shorter runs.
 *
 * One thread splits a run in two about a pivot. Several threads split it by radix, on the leading bits of each word's
 * distance from the run's smallest. So does one thread after a poor pivot: a radix split uses up at least seven bits,
 * which bounds the work on any input. A run that holds no wanted place is left alone, so the sort also selects. */
#include <stdlib.h>

#include "runtime/pieces.h"
#include "runtime/sort.h"

enum { MOST_DIGIT_BITS = 11, BITS_OF_BUCKET_SIZE = 4, GROUP_SIZE = 128, LEAST_FAIR_SHARE = 8, THREADS_TO_SELECT = 8 };

/* Each split moves its words to the other of the two arrays. */
typedef struct {
    int64_t begin, end;
    bool in_spare;
} Span;

typedef struct {
    const Words *words;
    Span span;
    int pieces;
    Bounds *bounds; /* of each piece */
    uint64_t low;
    int shift, buckets;
    int64_t *places; /* for each piece and bucket: first its count, and then where its next word goes */
    int64_t *ends;   /* of the groups of buckets */
} Split;

static char *address(const Words *words, bool in_spare, int64_t place) {
    return (in_spare ? words->spare : words->words) + place * word_bytes(words->is_wide);
}

static Span piece_of(const Split *split, int64_t piece) {
    Span span = split->span;
    return (Span){span.begin + piece_start(span.end - span.begin, split->pieces, piece),
                  span.begin + piece_start(span.end - span.begin, split->pieces, piece + 1), span.in_spare};
}

/* ---- The passes over a piece */

SPECIALISED Bounds survey_words(const Split *split, Span piece, bool is_wide) {
    const char *from = address(split->words, piece.in_spare, 0);
    Bounds bounds = NO_BOUNDS;
    for (int64_t i = piece.begin; i < piece.end; i++) bounds = widened(bounds, word_at(from, i, is_wide));
    return bounds;
}

static void survey_piece(void *job, int64_t piece, int worker) {
    (void)worker;
    Split *split = job;
    split->bounds[piece] = FOR_WIDTH(split->words->is_wide, survey_words, split, piece_of(split, piece));
}

SPECIALISED void count_words(const Split *split, Span piece, int64_t *counts, bool is_wide) {
    const char *from = address(split->words, piece.in_spare, 0);
    uint64_t low = split->low;
    int shift = split->shift;
    memset(counts, 0, split->buckets * sizeof *counts);
    for (int64_t i = piece.begin; i < piece.end; i++) counts[(word_at(from, i, is_wide) - low) >> shift]++;
}

static void count_piece(void *job, int64_t piece, int worker) {
    (void)worker;
    const Split *split = job;
    int64_t *counts = split->places + piece * split->buckets;
    FOR_WIDTH(split->words->is_wide, count_words, split, piece_of(split, piece), counts);
}

SPECIALISED void move_words(const Split *split, Span piece, int64_t *places, bool is_wide) {
    const char *from = address(split->words, piece.in_spare, 0);
    char *to = address(split->words, !piece.in_spare, 0);
    uint64_t low = split->low;
    int shift = split->shift;
    for (int64_t i = piece.begin; i < piece.end; i++) {
        uint64_t word = word_at(from, i, is_wide);
        set_word(to, places[(word - low) >> shift]++, word, is_wide);
    }
}

static void move_piece(void *job, int64_t piece, int worker) {
    (void)worker;
    const Split *split = job;
    int64_t *places = split->places + piece * split->buckets;
    FOR_WIDTH(split->words->is_wide, move_words, split, piece_of(split, piece), places);
}

/* ---- Splitting a run */

static void sort_span(const Words *words, Span span, int threads);

/* For words that need no more sorting. */
static void settle(const Words *words, Span span) {
    if (span.in_spare)
        memcpy(address(words, false, span.begin), address(words, true, span.begin),
               (span.end - span.begin) * word_bytes(words->is_wide));
}

static Bounds survey_span(Split *split) {
    Bounds bounds[split->pieces], whole = NO_BOUNDS;
    split->bounds = bounds;
    akc_run_pieces(split->pieces, split->pieces, survey_piece, split);
    split->bounds = NULL;
    for (int i = 0; i < split->pieces; i++) whole = join_bounds(whole, bounds[i]);
    return whole;
}

static void counts_to_places(const Split *split) {
    int64_t place = split->span.begin;
    for (int bucket = 0; bucket < split->buckets; bucket++)
        for (int piece = 0; piece < split->pieces; piece++) {
            int64_t *entry = &split->places[piece * split->buckets + bucket], count = *entry;
            *entry = place;
            place += count;
        }
}

/* Small neighbours are sorted as one, which fills the network's vectors. Returns the number of groups. */
static int group_buckets(Split *split) {
    int64_t *ends = split->ends = split->places + (split->pieces - 1) * split->buckets, begin = split->span.begin;
    int groups = 0;
    for (int bucket = 0; bucket < split->buckets; bucket++) {
        bool is_last = bucket + 1 == split->buckets;
        if (ends[bucket] > begin && (is_last || ends[bucket + 1] - begin > GROUP_SIZE))
            begin = ends[groups++] = ends[bucket];
    }
    return groups;
}

static Span group_span(const Split *split, int64_t group) {
    return (Span){group ? split->ends[group - 1] : split->span.begin, split->ends[group], !split->span.in_spare};
}

/* A group that would keep one thread busy long after the others is shared out in its turn. */
static bool needs_all_threads(const Split *split, Span group) {
    int64_t size = group.end - group.begin;
    return split->pieces > 1 && size >= 2 * WORDS_PER_THREAD &&
           size > (split->span.end - split->span.begin) / (2 * split->pieces);
}

static void sort_group(void *job, int64_t group, int worker) {
    (void)worker;
    const Split *split = job;
    Span span = group_span(split, group);
    if (!needs_all_threads(split, span)) sort_span(split->words, span, 1);
}

static void split_and_sort(Split *split) {
    akc_run_pieces(split->pieces, split->pieces, count_piece, split);
    counts_to_places(split);
    akc_run_pieces(split->pieces, split->pieces, move_piece, split);
    if (split->shift == 0) {
        settle(split->words, (Span){split->span.begin, split->span.end, !split->span.in_spare});
        return;
    }
    int groups = group_buckets(split);
    akc_run_pieces(split->pieces, groups, sort_group, split);
    for (int group = 0; group < groups; group++)
        if (needs_all_threads(split, group_span(split, group)))
            sort_span(split->words, group_span(split, group), split->pieces);
}

static void sort_by_radix(const Words *words, Span span, int threads) {
    int64_t size = span.end - span.begin;
    Split split = {words, span, .pieces = (int)max64(min64(threads, size / WORDS_PER_THREAD), 1)};
    Bounds bounds = survey_span(&split);
    uint64_t range = bounds.high - bounds.low;
    split.low = bounds.low;
    split.shift = (int)max64(bit_length(range) - min64(bit_length(size) - BITS_OF_BUCKET_SIZE, MOST_DIGIT_BITS), 0);
    split.buckets = (int)(range >> split.shift) + 1;
    int64_t own[split.buckets], *shared = split.pieces > 1 ? malloc(split.pieces * sizeof own) : NULL;
    split.places = shared ? shared : own;
    split.pieces = shared ? split.pieces : 1;
    split_and_sort(&split);
    free(shared);
}

SPECIALISED bool is_in_order(const Words *words, Span span, bool is_wide) {
    const char *from = address(words, span.in_spare, 0);
    for (int64_t i = span.begin + 1; i < span.end; i++)
        if (word_at(from, i - 1, is_wide) > word_at(from, i, is_wide)) return false;
    return true;
}

static bool is_wanted(const Words *words, Span span) {
    return span.end > words->first && span.begin <= words->last;
}

static void sort_without_pivot(const Words *words, Span span, int threads) {
    if (span.end - span.begin > NETWORK_LIMIT)
        sort_by_radix(words, span, threads);
    else
        akc_sort_short(address(words, span.in_spare, span.begin), address(words, false, span.begin),
                       (int)(span.end - span.begin), words->is_wide);
}

static void sort_by_pivot(const Words *words, Span span) {
    int64_t size = span.end - span.begin;
    int64_t middle = span.begin + akc_partition_words(address(words, span.in_spare, span.begin),
                                                      address(words, !span.in_spare, span.begin), size, words->is_wide);
    Span sides[] = {{span.begin, middle, !span.in_spare}, {middle, span.end, !span.in_spare}};
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        bool is_unfair = sides[i].end - sides[i].begin > size - size / LEAST_FAIR_SHARE;
        (is_unfair && is_wanted(words, sides[i]) ? sort_without_pivot : sort_span)(words, sides[i], 1);
    }
}

/* Whether one radix split is likely to finish the run, to judge by three of its words. */
static bool looks_dense(const Words *words, Span span) {
    Bounds bounds = NO_BOUNDS;
    for (int i = 0; i < 3; i++) {
        int64_t place = span.begin + (span.end - 1 - span.begin) / 2 * i;
        bounds = widened(bounds, word_at(address(words, span.in_spare, place), 0, words->is_wide));
    }
    return bit_length(bounds.high - bounds.low) < MOST_DIGIT_BITS;
}

/* Selection by pivots touches so few words that it takes many threads to beat it. */
static bool suits_pivots(const Words *words, Span span, int threads) {
    int64_t size = span.end - span.begin;
    bool selects = words->last - words->first < size / LEAST_FAIR_SHARE;
    if (!has_avx2() || size <= (selects ? NEVER_SPLIT : NETWORK_LIMIT)) return false;
    if (selects) return min64(threads, size / WORDS_PER_THREAD) < THREADS_TO_SELECT;
    return min64(threads, size / WORDS_PER_THREAD) < 2 && !looks_dense(words, span);
}

static void sort_span(const Words *words, Span span, int threads) {
    bool is_long = span.end - span.begin > NEVER_SPLIT;
    if (!is_wanted(words, span) || (is_long && FOR_WIDTH(words->is_wide, is_in_order, words, span)))
        settle(words, span);
    else if (suits_pivots(words, span, threads))
        sort_by_pivot(words, span);
    else
        sort_without_pivot(words, span, threads);
}

void akc_sort_words(const Words *words, int threads) {
    sort_span(words, (Span){0, words->count, false}, threads);
}
