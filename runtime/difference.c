/* Measures how far the two devices' results are apart. */
#include <float.h>
#include <math.h>

#include "runtime/common.h"

static uint64_t bits_at(const AkcOutput *output, const void *scalars, int64_t index) {
    uint64_t bits = 0;
    memcpy(&bits, (const char *)scalars + index * output->bytes, output->bytes);
    return bits;
}

int64_t akc_output_integer(const AkcOutput *output, uint64_t bits) {
    int unused = 64 - 8 * output->bytes;
    return (int64_t)(bits << unused) >> unused;
}

double akc_output_real(const AkcOutput *output, uint64_t bits) {
    if (!output->is_float) return (double)akc_output_integer(output, bits);
    float narrow;
    double wide;
    memcpy(&narrow, &bits, sizeof narrow);
    memcpy(&wide, &bits, sizeof wide);
    return output->bytes == sizeof narrow ? narrow : wide;
}

double akc_sum_tolerance(const AkcOutput *output) {
    return sqrt(output->bytes == sizeof(float) ? FLT_EPSILON : DBL_EPSILON);
}

/* Numbers the floats in order, with -0.0 just below 0.0. */
static int64_t rank_of(const AkcOutput *output, uint64_t bits) {
    int64_t rank = akc_output_integer(output, bits);
    return rank < 0 ? rank ^ (INT64_MAX >> (64 - 8 * output->bytes)) : rank;
}

/* Integers may be signed or not, so theirs is the shorter way round. */
static uint64_t steps_between(const AkcOutput *output, uint64_t a, uint64_t b) {
    int64_t from = output->is_float ? rank_of(output, a) : 0;
    int64_t to = output->is_float ? rank_of(output, b) : akc_output_integer(output, b - a);
    return from < to ? (uint64_t)to - (uint64_t)from : (uint64_t)from - (uint64_t)to;
}

double akc_largest_magnitude(const AkcOutput *output, const void *scalars, int64_t count) {
    double largest = 0;
    for (int64_t i = 0; i < count; i++) {
        double magnitude = fabs(akc_output_real(output, bits_at(output, scalars, i)));
        if (isfinite(magnitude)) largest = fmax(largest, magnitude);
    }
    return largest;
}

static AkcAgreement measure(AkcComparison *c, const AkcDifference *difference, double rounding) {
    const AkcOutput *output = difference->output;
    double on_cpu = akc_output_real(output, difference->on_cpu), on_gpu = akc_output_real(output, difference->on_gpu);
    if (isnan(on_cpu) && isnan(on_gpu)) return AKC_IDENTICAL;
    bool has_nan = isnan(on_cpu) || isnan(on_gpu);
    uint64_t ulps = has_nan ? UINT64_MAX : steps_between(output, difference->on_cpu, difference->on_gpu);
    double absolute = has_nan ? INFINITY : output->is_float ? fabs(on_cpu - on_gpu) : (double)ulps;
    c->absolute = fmax(c->absolute, absolute);
    c->relative = fmax(c->relative, isinf(absolute) ? INFINITY : absolute / fabs(on_cpu));
    if (ulps > c->ulps) c->ulps = ulps;
    bool is_tolerant = output->is_float && (output->is_unordered_sum || c->rtol > 0 || c->atol > 0);
    bool is_close = is_tolerant && isfinite(absolute) && absolute <= rounding + c->atol + c->rtol * fabs(on_cpu);
    return is_close ? AKC_CLOSE : AKC_MISMATCHED;
}

AkcAgreement akc_compare_scalars(AkcComparison *c, const AkcOutput *output, const void *on_cpu, const void *on_gpu,
                                 int64_t count) {
    AkcAgreement worst = AKC_IDENTICAL;
    if (count == 0 || memcmp(on_cpu, on_gpu, count * output->bytes) == 0) return worst;
    bool has_own_tolerance = output->is_unordered_sum && c->rtol == 0 && c->atol == 0;
    double rounding = has_own_tolerance ? akc_sum_tolerance(output) *
                                              fmax(akc_largest_magnitude(output, on_cpu, count), c->largest_input)
                                        : 0;
    for (int64_t i = 0; i < count; i++) {
        AkcDifference difference = {output, c->runs, i, bits_at(output, on_cpu, i), bits_at(output, on_gpu, i)};
        AkcAgreement agreement =
            difference.on_cpu == difference.on_gpu ? AKC_IDENTICAL : measure(c, &difference, rounding);
        if (agreement > worst) worst = agreement;
        if (agreement <= c->first_agreement) continue;
        c->first = difference;
        c->first_agreement = agreement;
    }
    return worst;
}
