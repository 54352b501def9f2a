/* Integers in a range. A Generator multiplies and keeps the high half, by Lemire's method; RandomState masks the low
 * bits and tries again if they are too many; Python does so with the high bits. */
#include "runtime/dtype.h"
#include "runtime/random_samplers.h"

/* NumPy cuts a 32-bit word into pieces for the narrow types, and drops what is left at the end of a call. */
typedef struct {
    Stream *stream;
    uint32_t word;
    int bits_left;
} Pieces;

#define SPECIALISED static inline __attribute__((always_inline))

SPECIALISED uint64_t next_piece(Pieces *pieces, int bits) {
    if (bits >= 32) return bits == 32 ? next32(pieces->stream) : next64(pieces->stream);
    if (!pieces->bits_left) {
        pieces->word = next32(pieces->stream);
        pieces->bits_left = 32;
    }
    uint32_t piece = pieces->word & ((1U << bits) - 1);
    pieces->word >>= bits;
    pieces->bits_left -= bits;
    return piece;
}

SPECIALISED uint64_t by_masking(Pieces *pieces, int bits, uint64_t most) {
    uint64_t mask = UINT64_MAX >> __builtin_clzll(most), x;
    do x = next_piece(pieces, bits) & mask;
    while (x > most);
    return x;
}

SPECIALISED uint64_t by_multiplying(Pieces *pieces, int bits, uint64_t most) {
    uint64_t full = UINT64_MAX >> (64 - bits);
    if (most == full) return next_piece(pieces, bits);
    for (;;) {
        uint64_t piece = next_piece(pieces, bits), low = piece * (most + 1) & full;
        if (low > most || low >= (full - most) % (most + 1))
            return bits == 64 ? (uint64_t)((Uint128)piece * (most + 1) >> 64) : piece * (most + 1) >> bits % 64;
    }
}

SPECIALISED uint64_t bounded(Pieces *pieces, int bits, uint64_t most, bool masks) {
    if (most == 0) return 0;
    if (bits == 64 && most <= UINT32_MAX)
        return masks ? by_masking(pieces, 32, most) : by_multiplying(pieces, 32, most);
    return masks ? by_masking(pieces, bits, most) : by_multiplying(pieces, bits, most);
}

static uint64_t high_bits(Stream *stream, int count) {
    if (count <= 32) return count ? next32(stream) >> (32 - count) : 0;
    uint64_t low = next32(stream);
    return (uint64_t)(next32(stream) >> (64 - count)) << 32 | low;
}

static uint64_t as_python_does(Stream *stream, uint64_t most) {
    int count = most == UINT64_MAX ? 64 : 64 - __builtin_clzll(most + 1);
    uint64_t x;
    do x = high_bits(stream, count);
    while (x > most);
    return x;
}

uint64_t akc_sample_bounded(Stream *stream, uint64_t most) {
    if (stream->style == STYLE_PYTHON) return as_python_does(stream, most);
    return bounded(&(Pieces){.stream = stream}, 64, most, is_legacy(stream));
}

uint64_t akc_sample_position(Stream *stream, uint64_t most) {
    if (stream->style == STYLE_PYTHON) return as_python_does(stream, most);
    return bounded(&(Pieces){.stream = stream}, 64, most, true);
}

int64_t akc_rt_random_high_bits(AkcObject *object, int64_t which, int64_t count) {
    return (int64_t)high_bits(akc_stream(object, which), (int)count);
}

int64_t akc_rt_random_position(AkcObject *object, int64_t which, int64_t most) {
    return (int64_t)akc_sample_position(akc_stream(object, which), most);
}

/* Element i goes from `low` up by at most `mosts[i * step]`. */
SPECIALISED void fill_width(Stream *stream, int bits, char *out, int64_t count, uint64_t low, const uint64_t *mosts,
                            int step) {
    Pieces pieces = {.stream = stream};
    int size = (bits + 7) / 8;
    bool masks = is_legacy(stream);
    for (int64_t i = 0; i < count; i++)
        memcpy(out + i * size, &(uint64_t){low + bounded(&pieces, bits, mosts[i * step], masks)}, size);
}

static void fill(Stream *stream, AkcDtype dtype, void *out, int64_t count, uint64_t low, const uint64_t *mosts,
                 int step) {
    switch (dtype == AKC_BOOL ? 0 : dtype_info(dtype)->size) {
    case 0: fill_width(stream, 1, out, count, low, mosts, step); break;
    case 1: fill_width(stream, 8, out, count, low, mosts, step); break;
    case 2: fill_width(stream, 16, out, count, low, mosts, step); break;
    case 4: fill_width(stream, 32, out, count, low, mosts, step); break;
    default: fill_width(stream, 64, out, count, low, mosts, step);
    }
}

/* Whether a masked word is rejected cannot be predicted, so each is stored, and kept only if it is in range. */
static void fill_by_masking(Stream *stream, uint64_t *out, int64_t count, uint64_t low, uint32_t most) {
    uint32_t mask = UINT32_MAX >> __builtin_clz(most);
    for (int64_t i = 0; i < count;) {
        uint32_t x = next32(stream) & mask;
        out[i] = low + x;
        i += x <= most;
    }
}

int64_t akc_rt_random_integer(AkcObject *object, int64_t which, int64_t dtype, int64_t most) {
    Stream *stream = akc_stream(object, which);
    if (dtype == AKC_INT64) return (int64_t)akc_sample_bounded(stream, most);
    int64_t drawn = 0;
    fill(stream, (AkcDtype)dtype, &drawn, 1, 0, &(uint64_t){most}, 0);
    return drawn;
}

int32_t akc_rt_random_fill_integers(AkcThread *thread, int64_t site, AkcObject *object, int64_t which, int64_t dtype,
                                    int64_t low, int64_t most, AkcObject *mosts, AkcObject *out, int64_t count) {
    if (bring_to_host(thread, site, mosts, AKC_ACCESS_READ) || bring_to_host(thread, site, out, ACCESS_ALL))
        return FAILED;
    Stream *stream = akc_stream(object, which);
    if (optional_data(mosts))
        fill(stream, (AkcDtype)dtype, out->data, count, low, optional_data(mosts), 1);
    else if (dtype == AKC_INT64 && is_legacy(stream) && most > 0 && most <= UINT32_MAX)
        fill_by_masking(stream, (uint64_t *)out->data, count, low, (uint32_t)most);
    else
        fill(stream, (AkcDtype)dtype, out->data, count, low, &(uint64_t){most}, 0);
    return OK;
}
