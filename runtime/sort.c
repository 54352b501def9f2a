/* np.sort and np.argsort of the rows of a contiguous array, whose elements are integers or floats of 32 or 64 bits.
 *
 * Each element becomes a key: an unsigned word with the same order, and NaN last. argsort packs the leading bits of the
 * key and the position into one word, so that it is stable and has nothing else to move. */
#include "runtime/sort.h"

#include <stdatomic.h>

#include "runtime/dtype.h"
#include "runtime/pieces.h"

/* ---- Keys */

typedef struct {
    bool is_wide, is_float;
    uint64_t flip;          /* of every element */
    uint64_t negative_flip; /* floats: also of the negative ones */
    uint64_t rotation;      /* floats: how many NaNs have the sign bit. Subtracting it wraps them to the top */
    uint64_t negative_zero, infinity; /* floats: their keys */
} Coding;

static Coding coding_of(AkcDtype dtype) {
    const DtypeInfo *info = dtype_info(dtype);
    bool is_wide = info->size == sizeof(uint64_t);
    uint64_t sign = UINT64_C(1) << (8 * info->size - 1), mantissa = (UINT64_C(1) << (is_wide ? 52 : 23)) - 1;
    if (info->kind != 'f') return (Coding){is_wide, .flip = info->kind == 'i' ? sign : 0};
    return (Coding){is_wide, true, sign, sign - 1, mantissa, sign - 1 - mantissa, 2 * (sign - mantissa) - 1};
}

SPECIALISED uint64_t flip_if_negative(const Coding *coding, uint64_t bits, bool is_wide) {
    return bits ^ (-(bits >> (is_wide ? 63 : 31)) & coding->negative_flip);
}

SPECIALISED uint64_t key_of(const Coding *coding, uint64_t bits, bool is_wide) {
    uint64_t key = (flip_if_negative(coding, bits, is_wide) ^ coding->flip) - coding->rotation;
    return is_wide ? key : (uint32_t)key;
}

SPECIALISED uint64_t bits_of(const Coding *coding, uint64_t key, bool is_wide) {
    uint64_t bits = (key + coding->rotation) ^ coding->flip;
    return flip_if_negative(coding, is_wide ? bits : (uint32_t)bits, is_wide);
}

/* Gives the two zeros one key, and every NaN another. */
SPECIALISED uint64_t rank_of(const Coding *coding, uint64_t bits, bool is_wide) {
    uint64_t key = key_of(coding, bits, is_wide);
    if (!coding->is_float) return key;
    return key > coding->infinity ? coding->infinity + 1 : key + (key == coding->negative_zero);
}

typedef struct {
    Coding coding;
    const char *elements;
    Words words;
    int threads;
} Row;

/* ---- Values */

enum { HAS_NEGATIVE_ZERO = 1, HAS_NAN = 2 };

typedef struct {
    const Row *row;
    atomic_int oddities;
} Conversion;

SPECIALISED int encode(const Row *row, int64_t begin, int64_t end, bool is_wide) {
    Coding coding = row->coding;
    const char *from = row->elements;
    char *to = row->words.words;
    bool has_negative_zero = false, has_nan = false;
    for (int64_t i = begin; i < end; i++) {
        uint64_t key = key_of(&coding, word_at(from, i, is_wide), is_wide);
        has_negative_zero |= key == coding.negative_zero;
        has_nan |= key > coding.infinity;
        set_word(to, i, key, is_wide);
    }
    return coding.is_float ? has_negative_zero * HAS_NEGATIVE_ZERO | has_nan * HAS_NAN : 0;
}

SPECIALISED void decode(const Row *row, int64_t begin, int64_t end, bool is_wide) {
    Coding coding = row->coding;
    char *words = row->words.words;
    for (int64_t i = begin; i < end; i++)
        set_word(words, i, bits_of(&coding, word_at(words, i, is_wide), is_wide), is_wide);
}

static int64_t start_of(const Row *row, int64_t piece) {
    return piece_start(row->words.count, row->threads, piece);
}

static void encode_piece(void *job, int64_t piece, int worker) {
    (void)worker;
    Conversion *conversion = job;
    const Row *row = conversion->row;
    int oddities = FOR_WIDTH(row->coding.is_wide, encode, row, start_of(row, piece), start_of(row, piece + 1));
    if (oddities) conversion->oddities |= oddities;
}

static void decode_piece(void *job, int64_t piece, int worker) {
    (void)worker;
    const Row *row = ((Conversion *)job)->row;
    FOR_WIDTH(row->coding.is_wide, decode, row, start_of(row, piece), start_of(row, piece + 1));
}

/* The two zeros are equal, so a stable sort leaves them in their first order. */
static void restore_zeros(const Row *row) {
    bool is_wide = row->coding.is_wide;
    int64_t place = 0;
    while (place < row->words.count && word_at(row->words.words, place, is_wide) < row->coding.negative_zero) place++;
    for (int64_t i = 0; i < row->words.count && place < row->words.count; i++) {
        uint64_t key = key_of(&row->coding, word_at(row->elements, i, is_wide), is_wide);
        if (key - row->coding.negative_zero <= 1) set_word(row->words.words, place++, key, is_wide);
    }
}

static void sort_values(const Row *row) {
    Conversion conversion = {row, 0};
    akc_run_pieces(row->threads, row->threads, encode_piece, &conversion);
    Words words = row->words;
    bool is_whole = (words.first == 0 && words.last == words.count - 1) || conversion.oddities & HAS_NAN;
    if (is_whole) {
        words.first = 0;
        words.last = words.count - 1;
    }
    akc_sort_words(&words, row->threads);
    if (is_whole && conversion.oddities & HAS_NEGATIVE_ZERO) restore_zeros(row);
    akc_run_pieces(row->threads, row->threads, decode_piece, &conversion);
}

/* ---- Positions */

/* Some of a row's words. Their low bits hold positions, unless this is the whole row at the start. */
typedef struct {
    const Row *row;
    int64_t begin, count;
    bool is_fresh;
    int pieces, position_bits, shift;
    Bounds *bounds; /* of each piece */
    uint64_t low;
} Packing;

/* Finds the bounds of a piece's keys, and once those are known packs its words. */
SPECIALISED void pack(const Packing *packing, int64_t piece, bool is_survey, bool is_wide) {
    Packing p = *packing;
    Coding coding = p.row->coding;
    const char *elements = p.row->elements;
    uint64_t *words = (uint64_t *)p.row->words.words, positions = (UINT64_C(1) << p.position_bits) - 1;
    Bounds bounds = NO_BOUNDS;
    int64_t end = p.begin + piece_start(p.count, p.pieces, piece + 1);
    for (int64_t i = p.begin + piece_start(p.count, p.pieces, piece); i < end; i++) {
        int64_t position = p.is_fresh ? i : (int64_t)(words[i] & positions);
        uint64_t key = rank_of(&coding, word_at(elements, position, is_wide), is_wide);
        if (is_survey)
            bounds = widened(bounds, key);
        else
            words[i] = (key - p.low) >> p.shift << p.position_bits | position;
    }
    if (is_survey) p.bounds[piece] = bounds;
}

static void survey_piece(void *job, int64_t piece, int worker) {
    (void)worker;
    const Packing *packing = job;
    FOR_WIDTH(packing->row->coding.is_wide, pack, packing, piece, true);
}

static void pack_piece(void *job, int64_t piece, int worker) {
    (void)worker;
    const Packing *packing = job;
    FOR_WIDTH(packing->row->coding.is_wide, pack, packing, piece, false);
}

/* A selection may leave words that tie with an end of the wanted range anywhere beyond it. This moves them next to it,
 * and returns the new end. `step` leads outwards, and `stop` is the first place that is too far. */
static int64_t gather_ties(uint64_t *words, int position_bits, int64_t end, int64_t stop, int step) {
    for (int64_t i = end + step; i != stop; i += step) {
        uint64_t word = words[i];
        if ((word ^ words[end]) >> position_bits) continue;
        end += step;
        words[i] = words[end];
        words[end] = word;
    }
    return end;
}

static void order_positions(const Row *row, int64_t begin, int64_t count, bool is_fresh);

/* Words whose keys lost their last bits may tie although their elements differ. */
static void order_ties(const Packing *packing, const Words *sorted) {
    uint64_t *words = (uint64_t *)sorted->words;
    int bits = packing->position_bits;
    int64_t first = gather_ties(words, bits, max64(sorted->first, 0), -1, -1);
    int64_t last = gather_ties(words, bits, min64(sorted->last, sorted->count - 1), sorted->count, 1);
    for (int64_t next; first < last; first = next) {
        for (next = first + 1; next <= last && (words[next] ^ words[first]) >> bits == 0;) next++;
        if (next - first > 1) order_positions(packing->row, packing->begin + first, next - first, false);
    }
}

static void order_positions(const Row *row, int64_t begin, int64_t count, bool is_fresh) {
    int pieces = (int)max64(min64(row->threads, count / WORDS_PER_THREAD), 1);
    Bounds bounds[pieces], whole = NO_BOUNDS;
    Packing packing = {row, begin, count, is_fresh, pieces, bit_length(row->words.count - 1), .bounds = bounds};
    akc_run_pieces(pieces, pieces, survey_piece, &packing);
    for (int i = 0; i < pieces; i++) whole = join_bounds(whole, bounds[i]);
    packing.low = whole.low;
    packing.shift = (int)max64(bit_length(whole.high - whole.low) + packing.position_bits - 64, 0);
    akc_run_pieces(pieces, pieces, pack_piece, &packing);
    Words part = row->words;
    part.words += begin * sizeof(uint64_t);
    part.count = count;
    part.first -= begin;
    part.last -= begin;
    akc_sort_words(&part, pieces);
    if (packing.shift > 0 && part.first < count && part.last >= 0) order_ties(&packing, &part);
}

static void sort_positions(const Row *row) {
    order_positions(row, 0, row->words.count, true);
    uint64_t *words = (uint64_t *)row->words.words, positions = (UINT64_C(1) << bit_length(row->words.count - 1)) - 1;
    for (int64_t i = 0, count = row->words.count; i < count; i++) words[i] &= positions;
}

/* ---- Rows */

typedef struct {
    Row first_row;
    int64_t count, per_piece;
    void (*sort_row)(const Row *row);
} Rows;

static int64_t bytes_of(const Words *words) {
    return words->count * word_bytes(words->is_wide);
}

static void sort_some_rows(void *job, int64_t piece, int worker) {
    const Rows *rows = job;
    Row row = rows->first_row;
    if (row.words.spare) row.words.spare += worker * bytes_of(&row.words);
    for (int64_t i = piece * rows->per_piece; i < min64((piece + 1) * rows->per_piece, rows->count); i++) {
        row.elements = rows->first_row.elements + i * row.words.count * word_bytes(row.coding.is_wide);
        row.words.words = rows->first_row.words.words + i * bytes_of(&row.words);
        rows->sort_row(&row);
    }
}

/* Threads take whole rows if there are enough of them, and otherwise share each row. */
static int32_t sort_rows(AkcThread *thread, int64_t site, Rows *rows) {
    Row *row = &rows->first_row;
    int threads = akc_threads_for(thread, rows->count * row->words.count, WORDS_PER_THREAD / 4);
    bool shares_rows = rows->count < 2 * threads && row->words.count >= threads * WORDS_PER_THREAD / 2;
    row->threads = shares_rows || rows->count == 1 ? akc_threads_for(thread, row->words.count, WORDS_PER_THREAD) : 1;
    threads = row->threads > 1 ? 1 : (int)min64(threads, rows->count);
    rows->per_piece = divide_up(NETWORK_LIMIT, row->words.count);
    AkcObject *spare = NULL;
    if (row->words.count > NEVER_SPLIT &&
        akc_rt_buffer_new(thread, site, threads * bytes_of(&row->words), false, &spare))
        return FAILED;
    row->words.spare = spare ? spare->data : NULL;
    akc_run_pieces(threads, divide_up(rows->count, rows->per_piece), sort_some_rows, rows);
    akc_rt_release(spare);
    return OK;
}

static int32_t sort_into_new(AkcThread *thread, int64_t site, AkcObject *source, int64_t offset, Rows *rows,
                             AkcObject **result) {
    Row *row = &rows->first_row;
    int64_t bytes = rows->count * bytes_of(&row->words);
    AkcObject *sorted = NULL;
    if (akc_rt_buffer_new(thread, site, bytes, false, &sorted)) return FAILED;
    row->elements = source->data + offset * word_bytes(row->coding.is_wide);
    row->words.words = sorted->data;
    if (bytes > 0 && (akc_rt_buffer_to_host(thread, site, source, AKC_ACCESS_READ) ||
                      akc_rt_buffer_to_host(thread, site, sorted, AKC_ACCESS_WRITE) || sort_rows(thread, site, rows))) {
        akc_rt_release(sorted);
        return FAILED;
    }
    *result = sorted;
    return OK;
}

int32_t akc_rt_sort(AkcThread *thread, int64_t site, AkcObject *source, int64_t dtype, int64_t offset, int64_t count,
                    int64_t length, int64_t first, int64_t last, AkcObject **result) {
    Coding coding = coding_of(dtype);
    Rows rows = {{coding, .words = {NULL, NULL, length, coding.is_wide, first, last}}, count, .sort_row = sort_values};
    return sort_into_new(thread, site, source, offset, &rows, result);
}

int32_t akc_rt_argsort(AkcThread *thread, int64_t site, AkcObject *source, int64_t dtype, int64_t offset, int64_t count,
                       int64_t length, int64_t first, int64_t last, AkcObject **result) {
    Rows rows = {
        {coding_of(dtype), .words = {NULL, NULL, length, true, first, last}}, count, .sort_row = sort_positions};
    return sort_into_new(thread, site, source, offset, &rows, result);
}
