/* The distributions of counts. */
#include "runtime/random_samplers.h"

/* ---- Poisson */

/* NumPy sums its own series. The last bits differ, but they are only ever compared with a random number. */
static double log_gamma(double x) {
    int sign;
    return lgamma_r(x, &sign);
}

/* What depends on the rate alone, which is seldom new. */
typedef struct {
    double lam, chance_of_none, a, b, squeeze;
} Rate;

static Rate rate_for(double lam) {
    if (lam < 10) return (Rate){.lam = lam, .chance_of_none = exp(-lam)};
    double b = 0.931 + 2.53 * sqrt(lam);
    return (Rate){.lam = lam, .a = -0.059 + 0.02483 * b, .b = b, .squeeze = 0.9277 - 3.6224 / (b - 2)};
}

/* Hörmann's transformed rejection with squeeze, PTRS. */
static double poisson_by_rejection(Stream *stream, const Rate *r) {
    for (;;) {
        double u = next_uniform(stream) - 0.5, v = next_uniform(stream), edge = 0.5 - fabs(u);
        double k = floor((2 * r->a / edge + r->b) * u + r->lam + 0.43);
        if (edge >= 0.07 && v <= r->squeeze) return k;
        if (k < 0 || (edge < 0.013 && v > edge)) continue;
        double hat = log(v) + log(1.1239 + 1.1328 / (r->b - 3.4)) - log(r->a / (edge * edge) + r->b);
        if (hat <= -r->lam + k * log(r->lam) - log_gamma(k + 1)) return k;
    }
}

double akc_sample_poisson(Stream *stream, double lam) {
    static _Thread_local Rate last;
    if (lam == 0 || !isfinite(lam)) return lam;
    if (last.lam != lam) last = rate_for(lam);
    if (lam >= 10) return poisson_by_rejection(stream, &last);
    int count = 0;
    double product = 1;
    while ((product *= next_uniform(stream)) > last.chance_of_none) count++;
    return count;
}

double akc_sample_negative_binomial(Stream *stream, double n, double p) {
    return akc_sample_poisson(stream, akc_sample_gamma(stream, n, (1 - p) / p));
}

/* ---- Binomial, for p up to a half */

static double binomial_by_inversion(Stream *stream, double n, double p) {
    static _Thread_local struct {
        double n, p, chance_of_none, bound;
        bool is_legacy;
    } last = {.n = -1};
    double q = 1 - p;
    if (last.n != n || last.p != p || last.is_legacy != is_legacy(stream)) {
        last.n = n;
        last.p = p;
        last.is_legacy = is_legacy(stream);
        last.chance_of_none = exp(n * (is_legacy(stream) ? log(q) : log1p(-p)));
        last.bound = floor(fmin(n, n * p + 10 * sqrt(n * p * q + 1)));
    }
    for (;;) {
        double u = next_uniform(stream), chance = last.chance_of_none;
        for (int count = 0; count <= last.bound; count++) {
            if (u <= chance) return count;
            u -= chance;
            chance = (n - count) * p * chance / ((count + 1) * q);
        }
    }
}

/* Kachitvichyanukul and Schmeiser's BTPE covers the distribution with a triangle, two parallelograms and two
 * exponential tails. `areas` is their running total. */
typedef struct {
    double n, p, q, mode, centre, left, right, height, left_rate, right_rate, areas[4];
} Cover;

static double tail_rate(double slope) {
    return slope * (1 + slope / 2);
}

static Cover cover_for(double n, double p) {
    double q = 1 - p, peak = n * p + p, radius = floor(2.195 * sqrt(n * p * q) - 4.6 * q) + 0.5;
    Cover c = {.n = n, .p = p, .q = q, .mode = floor(peak), .centre = floor(peak) + 0.5};
    c.left = c.centre - radius;
    c.right = c.centre + radius;
    c.height = 0.134 + 20.5 / (15.3 + c.mode);
    c.left_rate = tail_rate((peak - c.left) / (peak - c.left * p));
    c.right_rate = tail_rate((c.right - peak) / (c.right * q));
    c.areas[0] = radius;
    c.areas[1] = radius * (1 + 2 * c.height);
    c.areas[2] = c.areas[1] + c.height / c.left_rate;
    c.areas[3] = c.areas[2] + c.height / c.right_rate;
    return c;
}

static double ratio_to_mode(const Cover *c, double y) {
    double odds = c->p / c->q, scaled = odds * (c->n + 1), ratio = 1;
    for (int64_t i = (int64_t)c->mode + 1; i <= (int64_t)y; i++) ratio *= scaled / (double)i - odds;
    for (int64_t i = (int64_t)y + 1; i <= (int64_t)c->mode; i++) ratio /= scaled / (double)i - odds;
    return ratio;
}

static double stirling_error(double x, double leading) {
    return (leading - (462 - (132 - (99 - 140 / (x * x)) / (x * x)) / (x * x)) / (x * x)) / x / 166320;
}

/* RandomState keeps a misprinted coefficient and two wrong signs, so that its numbers stay the same. */
static double log_ratio_to_mode(const Cover *c, double y, bool legacy) {
    double m = c->mode, below = y + 1, above = c->n - y + 1, mode_above = c->n + 1 - m;
    double leading = legacy ? 13680 : 13860, sign = legacy ? 1 : -1;
    return c->centre * log((m + 1) / below) + (c->n - m + 0.5) * log(mode_above / above) +
           (y - m) * log(above * c->p / (below * c->q)) + stirling_error(m + 1, leading) +
           stirling_error(mode_above, leading) + sign * stirling_error(below, leading) +
           sign * stirling_error(above, leading);
}

static bool is_under_binomial(const Cover *c, double y, double v, bool legacy) {
    double distance = fabs(y - c->mode), variance = c->n * c->p * c->q;
    if (distance <= 20 || distance >= variance / 2 - 1) return v <= ratio_to_mode(c, y);
    double margin = distance / variance * ((distance * (distance / 3 + 0.625) + 1.0 / 6) / variance + 0.5);
    double estimate = -distance * distance / (2 * variance), level = log(v);
    return level < estimate - margin || !(level > estimate + margin || level > log_ratio_to_mode(c, y, legacy));
}

static double binomial_by_rejection(Stream *stream, double n, double p) {
    static _Thread_local Cover last;
    if (last.n != n || last.p != p) last = cover_for(n, p);
    for (const Cover *c = &last;;) {
        double u = next_uniform(stream) * c->areas[3], v = next_uniform(stream), y;
        if (u <= c->areas[0]) return floor(c->centre - c->areas[0] * v + u);
        if (u <= c->areas[1]) {
            double x = c->left + (u - c->areas[0]) / c->height;
            v = v * c->height + 1 - fabs(c->mode - x + 0.5) / c->areas[0];
            if (v > 1) continue;
            y = floor(x);
        } else if (u <= c->areas[2]) {
            y = floor(c->left + log(v) / c->left_rate);
            v = v * (u - c->areas[1]) * c->left_rate;
        } else {
            y = floor(c->right - log(v) / c->right_rate);
            v = v * (u - c->areas[2]) * c->right_rate;
        }
        if (y >= 0 && y <= n && is_under_binomial(c, y, v, is_legacy(stream))) return y;
    }
}

double akc_sample_binomial(Stream *stream, double n, double p) {
    if ((!is_legacy(stream) || is_numbas(stream)) && (n == 0 || p == 0)) return 0;
    double rarer = p <= 0.5 ? p : 1 - p;
    double count = rarer * n <= 30 ? binomial_by_inversion(stream, n, rarer) : binomial_by_rejection(stream, n, rarer);
    return p <= 0.5 ? count : n - count;
}

/* ---- Others */

double akc_sample_geometric(Stream *stream, double p) {
    if (p < 1.0 / 3 && is_legacy(stream)) return ceil(log1p(-next_uniform(stream)) / log(1 - p));
    if (p < 1.0 / 3) return ceil(-akc_sample_standard_exponential(stream) / log1p(-p));
    int count = 1;
    for (double u = next_uniform(stream), chance = p, total = p; u > total && chance > 0; count++)
        total += chance *= 1 - p;
    return count;
}

/* Devroye's rejection method. A Generator skips the uniform variates that would give too large a count. */
double akc_sample_zipf(Stream *stream, double a) {
    if (a >= 1025) return 1;
    double b = pow(2, a - 1), least = is_legacy(stream) ? 0 : pow(0x1p63, 1 - a);
    for (;;) {
        double u = next_uniform(stream), v = next_uniform(stream), x = floor(pow(u * least + (1 - u), -1 / (a - 1)));
        if (x > 0x1p63 || x < 1) continue;
        double t = pow(1 + 1 / x, a - 1);
        if (v * x * (t - 1) / (b - 1) <= t / b) return x;
    }
}
