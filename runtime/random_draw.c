/* Drawing from a distribution that is given by its number: checking the parameters, and filling arrays. */
#include "runtime/random_samplers.h"

enum { MOST_PARAMETERS = 3 };

typedef enum {
    ANY,
    NOT_NEGATIVE, /* NumPy lets a NaN through this rule and the next */
    POSITIVE,
    POSITIVE_NUMBER,
    ABOVE_ONE,
    PROBABILITY,
    POSITIVE_PROBABILITY,
    RATE,
    TRIALS,
    RANGE,
    RIGHT_CORNER,
} Rule;

typedef struct {
    AkcDtype dtype;
    int arity;
    union {
        Sampler0 *take0;
        Sampler1 *take1;
        Sampler2 *take2;
        Sampler3 *take3;
    };
    struct {
        const char *name;
        Rule rule;
    } parameters[MOST_PARAMETERS];
} Distribution;

static const Distribution distributions[] = {
#define DISTRIBUTION(name, type, arity, ...) {AKC_##type, arity, {.take##arity = akc_sample_##name}, {__VA_ARGS__}},
#include "runtime/distributions.def"
#undef DISTRIBUTION
};

/* What NumPy says after the name of a parameter that breaks its rule; NULL if it keeps it. */
static const char *complaint(const Stream *stream, Rule rule, double x) {
    switch (rule) {
    case NOT_NEGATIVE: return signbit(x) && !isnan(x) ? "< 0" : NULL;
    case POSITIVE: return x <= 0 ? "<= 0" : NULL;
    case POSITIVE_NUMBER: return x <= 0 ? "<= 0" : isnan(x) ? "must not be NaN" : NULL;
    case ABOVE_ONE: return x > 1 ? NULL : "<= 1 or a is NaN";
    case PROBABILITY: return x >= 0 && x <= 1 ? NULL : "< 0, p > 1 or p is NaN";
    case POSITIVE_PROBABILITY: return x > 0 && x <= 1 ? NULL : "<= 0, p > 1 or p contains NaNs";
    case RATE: return !(x >= 0) ? "< 0 or lam is NaN" : x > 9.223372006484771e18 ? "value too large" : NULL;
    case TRIALS: return x < 0 ? "< 0" : x <= 0x1p53 ? NULL : "> 2**53, which is not supported";
    case RANGE: return !isfinite(x) ? "range exceeds valid bounds" : x < 0 && !is_legacy(stream) ? "< 0" : NULL;
    default: return NULL;
    }
}

static int32_t check_corners(AkcThread *thread, int64_t site, double left, double mode, double right) {
    const char *fault = left > mode     ? "left > mode"
                        : mode > right  ? "mode > right"
                        : left == right ? "left == right"
                                        : NULL;
    return fault ? akc_fail(thread, site, "ValueError", "%s", fault) : OK;
}

static inline int32_t check(AkcThread *thread, int64_t site, const Stream *stream, const Distribution *d,
                            const double *values) {
    for (int i = 0; i < d->arity; i++) {
        Rule rule = d->parameters[i].rule;
        if (rule == RIGHT_CORNER) return check_corners(thread, site, values[0], values[1], values[2]);
        const char *fault = complaint(stream, rule, values[i]);
        if (fault)
            return akc_fail(thread, site, rule == RANGE && !isfinite(values[i]) ? "OverflowError" : "ValueError",
                            "%s %s", d->parameters[i].name, fault);
    }
    return OK;
}

static inline double sample(Stream *stream, const Distribution *d, const double *values) {
    switch (d->arity) {
    case 0: return d->take0(stream);
    case 1: return d->take1(stream, values[0]);
    case 2: return d->take2(stream, values[0], values[1]);
    default: return d->take3(stream, values[0], values[1], values[2]);
    }
}

static inline void put(void *out, AkcDtype dtype, int64_t position, double x) {
    if (dtype == AKC_FLOAT64)
        ((double *)out)[position] = x;
    else if (dtype == AKC_FLOAT32)
        ((float *)out)[position] = (float)x;
    else
        ((int64_t *)out)[position] = fabs(x) < 0x1p63 ? (int64_t)x : INT64_MAX;
}

/* The commonest distributions are a standard one that is made in bulk, and then shifted and scaled. */
static bool fill_in_bulk(AkcThread *thread, Stream *stream, const Distribution *d, void *out, int64_t count) {
    if (d->take0 == akc_sample_random || d->take2 == akc_sample_uniform)
        akc_stream_fill_uniform(thread, stream, out, count);
    else if (d->take0 == akc_sample_standard_normal || d->take2 == akc_sample_normal)
        akc_fill_standard_normal(stream, out, count);
    else if (d->take0 == akc_sample_standard_exponential || d->take1 == akc_sample_exponential)
        akc_fill_standard_exponential(stream, out, count);
    else if (d->take0 == akc_sample_random32)
        akc_stream_fill_uniform32(stream, out, count);
    else
        return false;
    return true;
}

/* Each element's parameters are `step` after those of the one before. */
static void fill(AkcThread *thread, Stream *stream, const Distribution *d, void *out, int64_t count,
                 const double *values, int step) {
    double *standard = out;
    if (!fill_in_bulk(thread, stream, d, out, count))
        for (int64_t i = 0; i < count; i++) put(out, d->dtype, i, sample(stream, d, values + i * step));
    else if (d->arity == 1)
        for (int64_t i = 0; i < count; i++) standard[i] *= values[i * step];
    else if (d->arity == 2)
        for (int64_t i = 0; i < count; i++) standard[i] = values[i * step] + values[i * step + 1] * standard[i];
}

int32_t akc_rt_random_draw(AkcThread *thread, int64_t site, AkcObject *object, int64_t which, int64_t number, double a,
                           double b, double c, int64_t *bits) {
    Stream *stream = akc_stream(object, which);
    const Distribution *d = &distributions[number];
    const double values[] = {a, b, c};
    if (check(thread, site, stream, d, values)) return FAILED;
    union {
        double real;
        int64_t count;
    } drawn;
    put(&drawn, d->dtype == AKC_INT64 ? AKC_INT64 : AKC_FLOAT64, 0, sample(stream, d, values));
    memcpy(bits, &drawn, sizeof drawn);
    return OK;
}

int32_t akc_rt_random_fill(AkcThread *thread, int64_t site, AkcObject *object, int64_t which, int64_t number, double a,
                           double b, double c, AkcObject *out, int64_t count) {
    Stream *stream = akc_stream(object, which);
    const double values[] = {a, b, c};
    if (check(thread, site, stream, &distributions[number], values) || bring_to_host(thread, site, out, ACCESS_ALL))
        return FAILED;
    fill(thread, stream, &distributions[number], out->data, count, values, 0);
    return OK;
}

int32_t akc_rt_random_fill_each(AkcThread *thread, int64_t site, AkcObject *object, int64_t which, int64_t number,
                                AkcObject *parameters, AkcObject *out, int64_t count) {
    Stream *stream = akc_stream(object, which);
    const Distribution *d = &distributions[number];
    const double *values = (const double *)parameters->data;
    if (bring_to_host(thread, site, parameters, AKC_ACCESS_READ) || bring_to_host(thread, site, out, ACCESS_ALL))
        return FAILED;
    for (int64_t i = 0; i < count; i++)
        if (check(thread, site, stream, d, values + i * d->arity)) return FAILED;
    fill(thread, stream, d, out->data, count, values, d->arity);
    return OK;
}
