#include "bench/ceilings/ceiling.h"

enum { COUNT = 2000000 };

/* These let the loop call libmvec's vector versions. */
#pragma omp declare simd notinbranch
double exp(double x) __attribute__((const));
#pragma omp declare simd notinbranch
double log(double x) __attribute__((const));
#pragma omp declare simd notinbranch
double erf(double x) __attribute__((const));

static double *out, *spot, *strike, *years;

static inline double normal_cdf(double d) {
    return 0.5 + 0.5 * erf(d / M_SQRT2);
}

static void price(int repeat) {
    const double rate = 0.02 + 0.001 * repeat, vol = 0.3;
#pragma omp parallel for simd schedule(static) simdlen(LANES)
    for (int i = 0; i < COUNT; i++) {
        double spread = vol * sqrt(years[i]);
        double d = (log(spot[i] / strike[i]) + (rate + 0.5 * vol * vol) * years[i]) / spread;
        out[i] = spot[i] * normal_cdf(d) - strike[i] * exp(-rate * years[i]) * normal_cdf(d - spread);
    }
}

static double check(void) {
    return sum_of(out, COUNT, 1);
}

int main(void) {
    out = new_array(COUNT);
    spot = new_array(COUNT);
    strike = new_array(COUNT);
    years = new_array(COUNT);
    for (int64_t k = 0; k < COUNT; k++) {
        spot[k] = 60 + (double)(k * 7919 % 1000) * 0.08;
        strike[k] = 70 + (double)(k * 104729 % 997) * 0.06;
        years[k] = 0.25 + (double)(k * 31 % 101) * 0.04;
    }
    measure(price, check);
}
