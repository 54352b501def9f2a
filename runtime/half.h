/* IEEE 754 binary16, which C11 lacks. The compiler folds constants with these, and the runtime prints with them. */
#ifndef AKC_RUNTIME_HALF_H
#define AKC_RUNTIME_HALF_H

#include <math.h>
#include <stdint.h>

enum { HALF_SIGN = 0x8000, HALF_INFINITY = 0x7c00, HALF_NAN = 0x7e00, HALF_FRACTION_BITS = 10, HALF_LEAST_POWER = -24 };

static inline double half_to_double(uint16_t bits) {
    int size = bits & ~HALF_SIGN, doublings = size >> HALF_FRACTION_BITS ? (size >> HALF_FRACTION_BITS) - 1 : 0;
    double finite = ldexp(size - (doublings << HALF_FRACTION_BITS), HALF_LEAST_POWER + doublings);
    return copysign(size < HALF_INFINITY ? finite : size == HALF_INFINITY ? INFINITY : NAN, bits & HALF_SIGN ? -1 : 1);
}

/* Rounds once, to the nearest and to even. */
static inline uint16_t half_from_double(double value) {
    int sign = signbit(value) ? HALF_SIGN : 0;
    double size = fabs(value);
    if (!(size < 0x1p16)) return (uint16_t)(sign | (isnan(value) ? HALF_NAN : HALF_INFINITY));
    int doublings = size < 0x1p-14 ? 0 : ilogb(size) + 14;
    return (uint16_t)(sign |
                      ((doublings << HALF_FRACTION_BITS) + (int)rint(ldexp(size, -HALF_LEAST_POWER - doublings))));
}

#endif
