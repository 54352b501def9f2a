/* Standard normal and exponential variates: by Marsaglia and Tsang's ziggurat for a Generator, and else by the polar
 * method and by inversion.
 *
 * A ziggurat covers the density with layers of equal area. One word picks a layer and a point along it, which nearly
 * always lies under the layer above and is accepted at once. Layer 0 includes the tail. */
#include "runtime/random_samplers.h"

enum { LAYERS = 256 };

typedef struct {
    uint64_t limit[LAYERS]; /* smaller magnitudes are accepted at once */
    double width[LAYERS];   /* of one unit of magnitude */
    double height[LAYERS];
} Ziggurat;

typedef struct {
    uint32_t limit[LAYERS];
    float width[LAYERS], height[LAYERS];
} Ziggurat32;

#include "runtime/random_ziggurat.def"

static const double NORMAL_TAIL = 3.6541528853610087963519472518, INVERSE_NORMAL_TAIL = 0.27366123732975827203338247596,
                    EXPONENTIAL_TAIL = 7.6971174701310497140446280481;

static double height_in(Stream *stream, const Ziggurat *layers, unsigned layer) {
    return (layers->height[layer - 1] - layers->height[layer]) * next_uniform(stream) + layers->height[layer];
}

static float height_in32(Stream *stream, const Ziggurat32 *layers, unsigned layer) {
    return (layers->height[layer - 1] - layers->height[layer]) * next_uniform32(stream) + layers->height[layer];
}

/* ---- Normal */

/* The sign is a coin toss, which no branch could predict. */
static inline bool try_normal(uint64_t word, double *x) {
    uint64_t magnitude = word << 3 >> 12, bits;
    memcpy(&bits, &(double){(double)(int64_t)magnitude * normal_layers.width[word % LAYERS]}, sizeof bits);
    bits |= word >> 8 << 63;
    memcpy(x, &bits, sizeof bits);
    return magnitude < normal_layers.limit[word % LAYERS];
}

static double normal_tail(Stream *stream) {
    for (;;) {
        double x = -INVERSE_NORMAL_TAIL * log1p(-next_uniform(stream)), y = -log1p(-next_uniform(stream));
        if (y + y > x * x) return NORMAL_TAIL + x;
    }
}

static double normal_from(Stream *stream, uint64_t word) {
    double x;
    for (; !try_normal(word, &x); word = next64(stream)) {
        if (word % LAYERS == 0) return word >> 17 & 1 ? -normal_tail(stream) : normal_tail(stream);
        if (height_in(stream, &normal_layers, word % LAYERS) < exp(-0.5 * x * x)) break;
    }
    return x;
}

static float normal_tail32(Stream *stream) {
    for (;;) {
        float x = -(float)INVERSE_NORMAL_TAIL * log1pf(-next_uniform32(stream)), y = -log1pf(-next_uniform32(stream));
        if (y + y > x * x) return (float)NORMAL_TAIL + x;
    }
}

double akc_sample_standard_normal32(Stream *stream) {
    static const float signs[] = {1, -1};
    for (;;) {
        uint32_t word = next32(stream), layer = word % LAYERS, magnitude = word >> 9;
        float x = (float)magnitude * normal_layers32.width[layer] * signs[word >> 8 & 1];
        if (magnitude < normal_layers32.limit[layer]) return x;
        if (layer == 0) return word >> 17 & 1 ? -normal_tail32(stream) : normal_tail32(stream);
        if (height_in32(stream, &normal_layers32, layer) < exp(-0.5 * x * x)) return x;
    }
}

/* Draws points until so many lie in the unit disc, and then scales them. Neither loop waits on a branch or a logarithm,
 * which makes this twice as fast as a pair at a time. */
static void fill_polar_pairs(Stream *stream, double *out, int64_t pairs) {
    for (int64_t found = 0; found < pairs;) {
        double x = out[2 * found + 1] = 2 * next_uniform(stream) - 1, y = out[2 * found] = 2 * next_uniform(stream) - 1;
        double square = x * x + y * y;
        found += (square < 1) & (square > 0);
    }
    for (double *pair = out; pair < out + 2 * pairs; pair += 2) {
        double square = pair[1] * pair[1] + pair[0] * pair[0], scale = sqrt(-2 * log(square) / square);
        pair[0] *= scale;
        pair[1] *= scale;
    }
}

static double polar_normal(Stream *stream) {
    stream->has_spare = !stream->has_spare;
    if (!stream->has_spare) return stream->spare;
    double pair[2];
    fill_polar_pairs(stream, pair, 1);
    stream->has_spare = true; /* a stream that seeded itself just now has cleared it */
    stream->spare = pair[1];
    return pair[0];
}

double akc_sample_standard_normal(Stream *stream) {
    return is_legacy(stream) ? polar_normal(stream) : normal_from(stream, next64(stream));
}

double akc_rt_random_normal(AkcObject *object, int64_t which) {
    return akc_sample_standard_normal(akc_stream(object, which));
}

/* ---- Exponential */

static inline bool try_exponential(uint64_t word, double *x) {
    *x = (double)(int64_t)(word >> 11) * exponential_layers.width[(word >> 3) % LAYERS];
    return word >> 11 < exponential_layers.limit[(word >> 3) % LAYERS];
}

static double exponential_from(Stream *stream, uint64_t word) {
    double x;
    for (; !try_exponential(word, &x); word = next64(stream)) {
        unsigned layer = (word >> 3) % LAYERS;
        if (layer == 0) return EXPONENTIAL_TAIL - log1p(-next_uniform(stream));
        if (height_in(stream, &exponential_layers, layer) < exp(-x)) break;
    }
    return x;
}

double akc_sample_standard_exponential32(Stream *stream) {
    for (;;) {
        uint32_t word = next32(stream), layer = (word >> 1) % LAYERS, magnitude = word >> 9;
        float x = (float)magnitude * exponential_layers32.width[layer];
        if (magnitude < exponential_layers32.limit[layer]) return x;
        if (layer == 0) return (float)EXPONENTIAL_TAIL - log1pf(-next_uniform32(stream));
        if (height_in32(stream, &exponential_layers32, layer) < expf(-x)) return x;
    }
}

double akc_sample_standard_exponential(Stream *stream) {
    return is_legacy(stream) ? -log(1 - next_uniform(stream)) : exponential_from(stream, next64(stream));
}

double akc_rt_random_exponential(AkcObject *object, int64_t which) {
    return akc_sample_standard_exponential(akc_stream(object, which));
}

/* ---- In bulk */

/* Keeps the state of PCG64 in registers for as long as points are accepted at once. */
static inline __attribute__((always_inline)) void fill_ziggurat(Stream *stream, double *out, int64_t count,
                                                                bool (*try_word)(uint64_t word, double *x),
                                                                double (*finish)(Stream *stream, uint64_t word)) {
    Uint128 state = stream->state, increment = stream->increment;
    for (int64_t i = 0; i < count; i++) {
        uint64_t word = pcg_output(state = pcg_step(state, increment));
        if (__builtin_expect(try_word(word, &out[i]), true)) continue;
        stream->state = state;
        out[i] = finish(stream, word);
        state = stream->state;
    }
    stream->state = state;
}

void akc_fill_standard_normal(Stream *stream, double *out, int64_t count) {
    enum { BATCH = 256 };
    if (!is_legacy(stream) && stream->is_pcg) {
        fill_ziggurat(stream, out, count, try_normal, normal_from);
        return;
    }
    for (int64_t i = 0; i < count;) {
        int64_t pairs = is_legacy(stream) && !stream->has_spare ? min64((count - i) / 2, BATCH) : 0;
        fill_polar_pairs(stream, out + i, pairs);
        i += 2 * pairs;
        if (!pairs) out[i++] = akc_sample_standard_normal(stream);
    }
}

void akc_fill_standard_exponential(Stream *stream, double *out, int64_t count) {
    if (!is_legacy(stream) && stream->is_pcg)
        fill_ziggurat(stream, out, count, try_exponential, exponential_from);
    else
        for (int64_t i = 0; i < count; i++) out[i] = akc_sample_standard_exponential(stream);
}
