/* Radix sort of unsigned words, most significant digit first.
 *
 * A run is split on the leading bits of each word's distance from the run's smallest, so bits that all its words share
 * cost nothing. Every split uses up at least seven bits, which bounds the depth on any input. A run that holds no
 * wanted place is left as it is, and that makes the sort a selection. */
#include <stdlib.h>

#include "runtime/pieces.h"
#include "runtime/sort.h"

enum { MOST_DIGIT_BITS = 11, BITS_OF_BUCKET_SIZE = 4, GROUP_SIZE = 128 };

/* Each split moves its words to the other of the two arrays. */
typedef struct {
    int64_t begin, end;
    bool in_spare;
} Span;

typedef struct {
    Bounds bounds;
    bool is_unsorted;
} Survey;

typedef struct {
    const Words *words;
    Span span;
    int pieces;
    Survey *surveys; /* of each piece */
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

SPECIALISED Survey survey_words(const Split *split, Span piece, bool is_wide) {
    const char *from = address(split->words, piece.in_spare, 0);
    int64_t i = max64(piece.begin, split->span.begin + 1);
    while (i < piece.end && word_at(from, i - 1, is_wide) <= word_at(from, i, is_wide)) i++;
    uint64_t first = word_at(from, piece.begin, is_wide), last = word_at(from, i - 1, is_wide);
    Survey survey = {join_bounds((Bounds){first, first}, (Bounds){last, last}), i < piece.end};
    for (; i < piece.end; i++) {
        uint64_t word = word_at(from, i, is_wide);
        survey.bounds = join_bounds(survey.bounds, (Bounds){word, word});
    }
    return survey;
}

static void survey_piece(void *job, int64_t piece, int worker) {
    (void)worker;
    Split *split = job;
    split->surveys[piece] = FOR_WIDTH(split->words->is_wide, survey_words, split, piece_of(split, piece));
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

static Survey survey_span(Split *split) {
    Survey surveys[split->pieces], whole = {NO_BOUNDS, false};
    split->surveys = surveys;
    akc_run_pieces(split->pieces, split->pieces, survey_piece, split);
    split->surveys = NULL;
    for (int i = 0; i < split->pieces; i++)
        whole = (Survey){join_bounds(whole.bounds, surveys[i].bounds), whole.is_unsorted || surveys[i].is_unsorted};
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

static void sort_long_span(const Words *words, Span span, int threads) {
    int64_t size = span.end - span.begin;
    Split split = {words, span, .pieces = (int)max64(min64(threads, size / WORDS_PER_THREAD), 1)};
    Survey survey = survey_span(&split);
    if (!survey.is_unsorted) {
        settle(words, span);
        return;
    }
    uint64_t range = survey.bounds.high - survey.bounds.low;
    split.low = survey.bounds.low;
    split.shift = (int)max64(bit_length(range) - min64(bit_length(size) - BITS_OF_BUCKET_SIZE, MOST_DIGIT_BITS), 0);
    split.buckets = (int)(range >> split.shift) + 1;
    int64_t own[split.buckets], *shared = split.pieces > 1 ? malloc(split.pieces * sizeof own) : NULL;
    split.places = shared ? shared : own;
    split.pieces = shared ? split.pieces : 1;
    split_and_sort(&split);
    free(shared);
}

static void sort_span(const Words *words, Span span, int threads) {
    if (span.end <= words->first || span.begin > words->last)
        settle(words, span);
    else if (span.end - span.begin > NETWORK_LIMIT)
        sort_long_span(words, span, threads);
    else
        akc_sort_short(address(words, span.in_spare, span.begin), address(words, false, span.begin),
                       (int)(span.end - span.begin), words->is_wide);
}

void akc_sort_words(const Words *words, int threads) {
    sort_span(words, (Span){0, words->count, false}, threads);
}
