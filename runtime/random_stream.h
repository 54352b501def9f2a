/* Streams of random bits: NumPy's MT19937 and PCG64.
 *
 * Threads may race on a stream. Its numbers are then unspecified, but no access leaves it. */
#ifndef AKC_RUNTIME_RANDOM_STREAM_H
#define AKC_RUNTIME_RANDOM_STREAM_H

#include "runtime/buffer.h"

typedef unsigned __int128 Uint128;

enum { TWISTER_WORDS = 624, SEED_POOL_WORDS = 4 };

/* Whose algorithms turn the bits into numbers: np.random.Generator's, RandomState's or those of Python's `random`. */
typedef enum { STYLE_GENERATOR, STYLE_LEGACY, STYLE_PYTHON, STYLE_COUNT } Style;

/* Each thread has these streams. Numba keeps its own apart from the interpreter's. */
typedef enum { HOME_OBJECT, HOME_INTERPRETER, HOME_NUMBA, HOME_SCRATCH } Home;

/* What a SeedSequence has made of the words that it has absorbed. */
typedef struct {
    uint32_t words[SEED_POOL_WORDS], multiplier, children;
} SeedPool;

/* All zeros is a twister that will seed itself from the system. */
typedef struct {
    Uint128 state, increment; /* of PCG64 */
    Style style;
    bool is_pcg, is_seeded;
    bool has_half, has_spare;
    uint32_t half;   /* PCG64 gives its 32-bit words in pairs */
    uint32_t unread; /* at the end of `output` */
    double spare;    /* the older algorithms make normals in pairs */
    SeedPool pool;
    uint32_t key[TWISTER_WORDS], output[TWISTER_WORDS];
} Stream;

extern _Thread_local Stream akc_thread_streams[2 * HOME_SCRATCH - 1];

/* Generated code names a stream by an object, which only HOME_OBJECT needs, and `home * STYLE_COUNT + style`. */
static inline Stream *akc_stream(AkcObject *object, int64_t which) {
    unsigned home = (unsigned)which / STYLE_COUNT, style = (unsigned)which % STYLE_COUNT;
    Stream *stream =
        home == HOME_OBJECT ? (Stream *)object->data : &akc_thread_streams[2 * (home - 1) + (style == STYLE_PYTHON)];
    stream->style = (Style)style;
    return stream;
}

static inline bool is_numbas(const Stream *stream) {
    return stream == &akc_thread_streams[2 * (HOME_NUMBA - 1) + (stream->style == STYLE_PYTHON)];
}

/* ---- random_seed.c */
void akc_stream_seed_from_system(Stream *stream);

/* ---- random_stream.c */
void akc_twister_refill(Stream *stream);
void akc_twister_temper(Stream *stream);
void akc_stream_fill_uniform(AkcThread *thread, Stream *stream, double *out, int64_t count);
void akc_stream_fill_uniform32(Stream *stream, float *out, int64_t count);

#define PCG_MULTIPLIER ((Uint128)2549297995355413924U << 64 | 4865540595714422341U)

static inline Uint128 pcg_step(Uint128 state, Uint128 increment) {
    return state * PCG_MULTIPLIER + increment;
}

static inline uint64_t pcg_output(Uint128 state) {
    uint64_t folded = (uint64_t)(state >> 64) ^ (uint64_t)state;
    unsigned turn = (unsigned)(state >> 122);
    return folded >> turn | folded << (-turn & 63);
}

static inline uint32_t twister_next(Stream *stream) {
    uint32_t unread = __atomic_load_n(&stream->unread, __ATOMIC_RELAXED);
    if (__builtin_expect(unread == 0, false)) {
        akc_twister_refill(stream);
        unread = TWISTER_WORDS;
    }
    stream->unread = unread - 1;
    return stream->output[TWISTER_WORDS - unread];
}

static inline uint64_t next64(Stream *stream) {
    if (stream->is_pcg) return pcg_output(stream->state = pcg_step(stream->state, stream->increment));
    uint64_t high = twister_next(stream);
    return high << 32 | twister_next(stream);
}

static inline uint32_t next32(Stream *stream) {
    if (!stream->is_pcg) return twister_next(stream);
    stream->has_half = !stream->has_half;
    if (!stream->has_half) return stream->half;
    uint64_t word = next64(stream);
    stream->half = (uint32_t)(word >> 32);
    return (uint32_t)word;
}

static inline double fraction_of_word(uint64_t word) {
    return (double)(int64_t)(word >> 11) * 0x1p-53;
}

static inline double fraction_of_halves(uint32_t high, uint32_t low) {
    return ((double)(int32_t)(high >> 5) * 0x1p26 + (double)(int32_t)(low >> 6)) * 0x1p-53;
}

static inline float fraction_of_half(uint32_t half) {
    return (float)(int32_t)(half >> 8) * 0x1p-24F;
}

/* In [0, 1). */
static inline double next_uniform(Stream *stream) {
    if (stream->is_pcg) return fraction_of_word(next64(stream));
    uint32_t high = twister_next(stream);
    return fraction_of_halves(high, twister_next(stream));
}

static inline float next_uniform32(Stream *stream) {
    return fraction_of_half(next32(stream));
}

/* An array argument that may be None. Gives NULL for that. */
static inline void *optional_data(const AkcObject *buffer) {
    return buffer->kind == AKC_OBJECT_BUFFER ? buffer->data : NULL;
}

static inline int32_t bring_to_host(AkcThread *thread, int64_t site, AkcObject *buffer, int64_t access) {
    return optional_data(buffer) ? akc_rt_buffer_to_host(thread, site, buffer, access) : OK;
}

#endif
