/* The samplers. Each takes the same bits, and does the same arithmetic, as the library that the stream's style names.
 * They all give a double, which holds a float32 or a count exactly, and assume that their parameters are valid. */
#ifndef AKC_RUNTIME_RANDOM_SAMPLERS_H
#define AKC_RUNTIME_RANDOM_SAMPLERS_H

#include <math.h>

#include "runtime/random_stream.h"

typedef double Sampler0(Stream *stream);
typedef double Sampler1(Stream *stream, double);
typedef double Sampler2(Stream *stream, double, double);
typedef double Sampler3(Stream *stream, double, double, double);

#define DISTRIBUTION(name, type, arity, ...) Sampler##arity akc_sample_##name;
#include "runtime/distributions.def"
#undef DISTRIBUTION

static inline bool is_legacy(const Stream *stream) {
    return stream->style != STYLE_GENERATOR;
}

/* ---- random_normal.c */
void akc_fill_standard_normal(Stream *stream, double *out, int64_t count);
void akc_fill_standard_exponential(Stream *stream, double *out, int64_t count);

/* ---- random_integers.c. Each gives an integer from 0 to `most`. */
uint64_t akc_sample_bounded(Stream *stream, uint64_t most);
uint64_t akc_sample_position(Stream *stream, uint64_t most); /* as a shuffle does */

#endif
