/* The continuous distributions, which are built on uniform, normal and exponential variates. */
#include "runtime/random_samplers.h"

double akc_sample_random(Stream *stream) {
    return next_uniform(stream);
}

double akc_sample_random32(Stream *stream) {
    return next_uniform32(stream);
}

double akc_sample_uniform(Stream *stream, double low, double range) {
    return low + range * next_uniform(stream);
}

double akc_sample_normal(Stream *stream, double loc, double scale) {
    return loc + scale * akc_sample_standard_normal(stream);
}

double akc_sample_exponential(Stream *stream, double scale) {
    return scale * akc_sample_standard_exponential(stream);
}

/* ---- The gamma family: Ahrens and Dieter's method below a shape of one, and Marsaglia and Tsang's above. */

#define DEFINE_GAMMA(name, Real, uniform, normal, exponential, math)                                                   \
    static Real name##_below_one(Stream *stream, Real shape) {                                                         \
        for (;;) {                                                                                                     \
            Real u = uniform(stream), e = (Real)exponential(stream);                                                   \
            Real y = u <= 1 - shape ? 0 : -log##math((1 - u) / shape);                                                 \
            Real x = pow##math(u <= 1 - shape ? u : 1 - shape + shape * y, 1 / shape);                                 \
            if (!(x > e + y)) return x;                                                                                \
        }                                                                                                              \
    }                                                                                                                  \
    static Real name(Stream *stream, Real shape) {                                                                     \
        if (shape == 1) return (Real)exponential(stream);                                                              \
        if (shape < 1) return shape == 0 ? 0 : name##_below_one(stream, shape);                                        \
        Real centre = shape - (Real)1 / 3, spread = 1 / sqrt##math(9 * centre);                                        \
        for (;;) {                                                                                                     \
            Real x = (Real)normal(stream), root = 1 + spread * x, v = root * root * root;                              \
            if (root <= 0) continue;                                                                                   \
            Real u = uniform(stream);                                                                                  \
            if (u < 1 - (Real)0.0331 * (x * x) * (x * x) ||                                                            \
                log##math(u) < (Real)0.5 * x * x + centre * (1 - v + log##math(v)))                                    \
                return centre * v;                                                                                     \
        }                                                                                                              \
    }

DEFINE_GAMMA(gamma64, double, next_uniform, akc_sample_standard_normal, akc_sample_standard_exponential, )
DEFINE_GAMMA(gamma32, float, next_uniform32, akc_sample_standard_normal32, akc_sample_standard_exponential32, f)

/* Numba takes Python's algorithm for both modules. */
double akc_sample_standard_gamma(Stream *stream, double shape) {
    return is_numbas(stream) && shape > 0 ? akc_sample_gammavariate(stream, shape) : gamma64(stream, shape);
}

double akc_sample_standard_gamma32(Stream *stream, double shape) {
    return gamma32(stream, (float)shape);
}

double akc_sample_gamma(Stream *stream, double shape, double scale) {
    return scale * akc_sample_standard_gamma(stream, shape);
}

/* x / (x + y), where the terms have underflowed. */
static double share_from_logs(const Stream *stream, double log_x, double log_y) {
    if (is_legacy(stream)) {
        double larger = fmax(log_x, log_y);
        return exp(log_x - larger - log(exp(log_x - larger) + exp(log_y - larger)));
    }
    double gap = log_x - log_y;
    return gap > 0 ? exp(-log1p(exp(-gap))) : exp(gap - log1p(exp(gap)));
}

/* Jöhnk's method. */
static double beta_below_one(Stream *stream, double a, double b) {
    if (!is_legacy(stream) && a < 3e-103 && b < 3e-103) return (a + b) * next_uniform(stream) < a;
    for (;;) {
        double u = next_uniform(stream), v = next_uniform(stream), x = pow(u, 1 / a), y = pow(v, 1 / b);
        if (x + y > 1 || u + v == 0) continue;
        bool is_accurate = is_legacy(stream) ? x + y > 0 : x > 0 && y > 0;
        return is_accurate ? x / (x + y) : share_from_logs(stream, log(u) / a, log(v) / b);
    }
}

double akc_sample_beta(Stream *stream, double a, double b) {
    if (a <= 1 && b <= 1 && !is_numbas(stream)) return beta_below_one(stream, a, b);
    double x = akc_sample_standard_gamma(stream, a);
    return x == 0 && is_numbas(stream) ? 0 : x / (x + akc_sample_standard_gamma(stream, b));
}

double akc_sample_chisquare(Stream *stream, double df) {
    return 2 * akc_sample_standard_gamma(stream, df / 2);
}

double akc_sample_noncentral_chisquare(Stream *stream, double df, double nonc) {
    if (isnan(nonc)) return NAN;
    if (nonc == 0) return akc_sample_chisquare(stream, df);
    if (!(df > 1)) return akc_sample_chisquare(stream, df + 2 * akc_sample_poisson(stream, nonc / 2));
    double central = akc_sample_chisquare(stream, df - 1), shifted = akc_sample_standard_normal(stream) + sqrt(nonc);
    return central + shifted * shifted;
}

double akc_sample_f(Stream *stream, double dfnum, double dfden) {
    double above = akc_sample_chisquare(stream, dfnum) * dfden;
    return above / (akc_sample_chisquare(stream, dfden) * dfnum);
}

double akc_sample_standard_t(Stream *stream, double df) {
    double above = sqrt(df / 2) * akc_sample_standard_normal(stream);
    return above / sqrt(akc_sample_standard_gamma(stream, df / 2));
}

/* ---- Transformations */

double akc_sample_standard_cauchy(Stream *stream) {
    double above = akc_sample_standard_normal(stream);
    return above / akc_sample_standard_normal(stream);
}

double akc_sample_lognormal(Stream *stream, double mean, double sigma) {
    return exp(akc_sample_normal(stream, mean, sigma));
}

static double positive_uniform(Stream *stream) {
    double u = next_uniform(stream);
    while (u == 0) u = next_uniform(stream);
    return u;
}

double akc_sample_laplace(Stream *stream, double loc, double scale) {
    double u = positive_uniform(stream);
    return u >= 0.5 ? loc - scale * log(2 - u - u) : loc + scale * log(u + u);
}

double akc_sample_gumbel(Stream *stream, double loc, double scale) {
    return loc - scale * log(-log(1 - positive_uniform(stream)));
}

double akc_sample_logistic(Stream *stream, double loc, double scale) {
    double u = positive_uniform(stream);
    return loc + scale * log(u / (1 - u));
}

double akc_sample_pareto(Stream *stream, double a) {
    double x = akc_sample_standard_exponential(stream) / a;
    return is_legacy(stream) ? exp(x) - 1 : expm1(x);
}

double akc_sample_weibull(Stream *stream, double a) {
    return a == 0 ? 0 : pow(akc_sample_standard_exponential(stream), 1 / a);
}

double akc_sample_power(Stream *stream, double a) {
    double x = -akc_sample_standard_exponential(stream);
    return pow(is_legacy(stream) ? 1 - exp(x) : -expm1(x), 1 / a);
}

double akc_sample_rayleigh(Stream *stream, double scale) {
    return scale *
           sqrt(2 * (is_legacy(stream) ? -log1p(-next_uniform(stream)) : akc_sample_standard_exponential(stream)));
}

/* Michael, Schucany and Haas: one of the two roots of a quadratic. */
double akc_sample_wald(Stream *stream, double mean, double scale) {
    double z = akc_sample_standard_normal(stream), y = mean * z * z;
    double root = is_legacy(stream) ? mean + mean / (2 * scale) * (y - sqrt(4 * scale * y + y * y))
                                    : mean * (1 - 2 / (1 + sqrt(1 + 4 * scale / y)));
    return next_uniform(stream) <= mean / (mean + root) ? root : mean * mean / root;
}

double akc_sample_triangular(Stream *stream, double left, double mode, double right) {
    double base = right - left, u = next_uniform(stream);
    if (u <= (mode - left) / base) return left + sqrt(u * ((mode - left) * base));
    return right - sqrt((1 - u) * ((right - mode) * base));
}

/* Best and Fisher's rejection from a wrapped Cauchy distribution. */
static double vonmises_angle(Stream *stream, double kappa) {
    double r = 1 + sqrt(1 + 4 * kappa * kappa), rho = (r - sqrt(2 * r)) / (2 * kappa);
    double s = kappa < 1e-5 ? 1 / kappa + kappa : (1 + rho * rho) / (2 * rho);
    for (;;) {
        double z = cos(M_PI * next_uniform(stream)), cosine = (1 + s * z) / (s + z), y = kappa * (s - cosine);
        double v = next_uniform(stream);
        if (y * (2 - y) - v >= 0 || log(y / v) + 1 - y >= 0)
            return next_uniform(stream) < 0.5 ? -acos(cosine) : acos(cosine);
    }
}

double akc_sample_vonmises(Stream *stream, double mu, double kappa) {
    if (isnan(kappa)) return NAN;
    if (kappa < 1e-8) return M_PI * (2 * next_uniform(stream) - 1);
    /* RandomState keeps to rejection for longer, but that would never end once it has no digits left. */
    if (kappa > (is_legacy(stream) ? 1e15 : 1e6)) {
        double angle = akc_sample_normal(stream, mu, sqrt(1 / kappa));
        return angle < -M_PI ? angle + 2 * M_PI : angle > M_PI ? angle - 2 * M_PI : angle;
    }
    double angle = vonmises_angle(stream, kappa) + mu, wrapped = fmod(fabs(angle) + M_PI, 2 * M_PI) - M_PI;
    return angle < 0 ? -wrapped : wrapped;
}

/* ---- Python's own */

/* Box and Muller. */
double akc_sample_gauss(Stream *stream) {
    if (stream->has_spare) {
        stream->has_spare = false;
        return stream->spare;
    }
    double angle = next_uniform(stream) * (2 * M_PI), radius = sqrt(-2 * log(1 - next_uniform(stream)));
    stream->has_spare = true;
    stream->spare = sin(angle) * radius;
    return cos(angle) * radius;
}

/* Kinderman and Monahan's ratio of uniforms. */
double akc_sample_normalvariate(Stream *stream) {
    for (;;) {
        double u = next_uniform(stream), v = 1 - next_uniform(stream), z = 4 * exp(-0.5) / sqrt(2) * (u - 0.5) / v;
        if (z * z / 4 <= -log(v)) return z;
    }
}

double akc_sample_lognormvariate(Stream *stream, double mu, double sigma) {
    return exp(mu + akc_sample_normalvariate(stream) * sigma);
}

double akc_sample_paretovariate(Stream *stream, double alpha) {
    double u = 1 - next_uniform(stream);
    return is_numbas(stream) ? 1 / pow(u, 1 / alpha) : pow(u, -1 / alpha);
}

/* Cheng's method. */
static double gammavariate_above_one(Stream *stream, double alpha) {
    double root = sqrt(2 * alpha - 1);
    for (;;) {
        double u = next_uniform(stream);
        if (!(1e-7 < u && u < 0.9999999)) continue;
        double z = u * u * (1 - next_uniform(stream)), v = log(u / (1 - u)) / root, x = alpha * exp(v);
        double r = alpha - log(4) + (alpha + root) * v - x;
        if (r + (1 + log(4.5)) - 4.5 * z >= 0 || !(r < log(z))) return x;
    }
}

/* Below one, Ahrens and Dieter's method GS. */
double akc_sample_gammavariate(Stream *stream, double alpha) {
    if (alpha == 1) return -log(1 - next_uniform(stream));
    if (!(alpha < 1)) return gammavariate_above_one(stream, alpha);
    for (double b = (M_E + alpha) / M_E;;) {
        double p = b * next_uniform(stream), x = p <= 1 ? pow(p, 1 / alpha) : -log((b - p) / alpha);
        if (next_uniform(stream) <= (p > 1 ? pow(x, alpha - 1) : exp(-x))) return x;
    }
}
