/* Making bits in bulk. The twister works on several words at once. PCG64 can jump ahead, so threads share its work. */
#include "runtime/random_stream.h"

#include <stdatomic.h>

#include "runtime/pool.h"

_Thread_local Stream akc_thread_streams[2 * HOME_SCRATCH - 1];

/* ---- MT19937 */

enum { LAG = 397, LANES = 4 };

typedef uint32_t Words __attribute__((vector_size(LANES * sizeof(uint32_t)), aligned(sizeof(uint32_t)), may_alias));

#define TWIST(word, next, far)                                                                                         \
    ((far) ^ (((word) & 0x80000000U) | ((next) & 0x7fffffffU)) >> 1 ^ (-((next) & 1) & 0x9908b0dfU))

static void twist_range(uint32_t *key, int i, int end, int distance) {
    for (; i + LANES <= end; i += LANES)
        *(Words *)&key[i] = TWIST(*(Words *)&key[i], *(Words *)&key[i + 1], *(Words *)&key[i + distance]);
    for (; i < end; i++) key[i] = TWIST(key[i], key[i + 1], key[i + distance]);
}

void akc_twister_temper(Stream *stream) {
    for (int i = 0; i < TWISTER_WORDS; i += LANES) {
        Words words = *(Words *)&stream->key[i];
        words ^= words >> 11;
        words ^= words << 7 & 0x9d2c5680U;
        words ^= words << 15 & 0xefc60000U;
        *(Words *)&stream->output[i] = words ^ words >> 18;
    }
}

void akc_twister_refill(Stream *stream) {
    enum { LAST = TWISTER_WORDS - 1 };
    if (!stream->is_seeded) akc_stream_seed_from_system(stream);
    uint32_t *key = stream->key;
    twist_range(key, 0, TWISTER_WORDS - LAG, LAG);
    twist_range(key, TWISTER_WORDS - LAG, LAST, LAG - TWISTER_WORDS);
    key[LAST] = TWIST(key[LAST], key[0], key[LAG - 1]);
    akc_twister_temper(stream);
}

static void fill_from_twister(Stream *stream, double *out, int64_t count) {
    for (const double *end = out + count; out < end;) {
        *out++ = next_uniform(stream);
        uint32_t unread = __atomic_load_n(&stream->unread, __ATOMIC_RELAXED);
        int64_t ready = min64(unread / 2, end - out);
        const uint32_t *words = stream->output + TWISTER_WORDS - unread;
        for (int64_t i = 0; i < ready; i++)
            out[i] = fraction_of_word((uint64_t)(words[2 * i] >> 5) << 37 | (uint64_t)words[2 * i + 1] << 5);
        stream->unread = unread - 2 * (uint32_t)ready;
        out += ready;
    }
}

/* ---- PCG64 */

/* Squares the affine step again and again, as in Brown, "Random number generation with arbitrary strides". */
static Uint128 pcg_jump(Uint128 state, Uint128 increment, uint64_t steps) {
    for (Uint128 multiplier = PCG_MULTIPLIER; steps; steps >>= 1) {
        if (steps & 1) state = state * multiplier + increment;
        increment *= multiplier + 1;
        multiplier *= multiplier;
    }
    return state;
}

static Uint128 fill_from_pcg(Uint128 state, Uint128 increment, double *out, int64_t count) {
    for (int64_t i = 0; i < count; i++) out[i] = fraction_of_word(pcg_output(state = pcg_step(state, increment)));
    return state;
}

enum { PIECE = 1 << 15 };

typedef struct {
    Uint128 state, increment;
    double *out;
    int64_t count;
    _Atomic int64_t taken;
} SharedFill;

static void fill_pieces(void *argument, int index) {
    (void)index;
    SharedFill *fill = argument;
    for (int64_t first; (first = atomic_fetch_add(&fill->taken, PIECE)) < fill->count;)
        fill_from_pcg(pcg_jump(fill->state, fill->increment, first), fill->increment, fill->out + first,
                      min64(PIECE, fill->count - first));
}

void akc_stream_fill_uniform(AkcThread *thread, Stream *stream, double *out, int64_t count) {
    if (!stream->is_pcg) {
        fill_from_twister(stream, out, count);
    } else if (count < 2 * PIECE || thread->in_region) {
        stream->state = fill_from_pcg(stream->state, stream->increment, out, count);
    } else {
        SharedFill fill = {stream->state, stream->increment, out, count, 0};
        akc_pool_run((int)min64(akc_rt_thread_count(thread), count / PIECE), fill_pieces, &fill);
        stream->state = pcg_jump(fill.state, fill.increment, count);
    }
}

void akc_stream_fill_uniform32(Stream *stream, float *out, int64_t count) {
    int64_t i = 0;
    if (stream->has_half && count) out[i++] = next_uniform32(stream);
    Uint128 state = stream->state, increment = stream->increment;
    for (; stream->is_pcg && i + 2 <= count; i += 2) {
        uint64_t word = pcg_output(state = pcg_step(state, increment));
        out[i] = fraction_of_half((uint32_t)word);
        out[i + 1] = fraction_of_half((uint32_t)(word >> 32));
    }
    stream->state = state;
    for (; i < count; i++) out[i] = next_uniform32(stream);
}

int64_t akc_rt_random_bits(AkcObject *object, int64_t which) {
    return (int64_t)next64(akc_stream(object, which));
}

double akc_rt_random_uniform(AkcObject *object, int64_t which) {
    return next_uniform(akc_stream(object, which));
}

/* ir/passes/draws.c answers for the places where it is true. */
int64_t akc_rt_random_is_counted(void) {
    return false;
}
