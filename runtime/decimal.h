/* The decimal digits of finite floating-point numbers, correctly rounded. The sign is ignored. */
#ifndef AKC_RUNTIME_DECIMAL_H
#define AKC_RUNTIME_DECIMAL_H

#include "runtime/writer.h"

enum { MOST_SIGNIFICANT_DIGITS = 767 }; /* of any double */

/* 0.DIGITS times 10 to the power `point`, with no trailing zeros. Zero has no digits, and a point of 1. */
typedef struct {
    int count, point;
    char digits[MOST_SIGNIFICANT_DIGITS + 1];
} Decimal;

/* The fewest digits that read back as the same float of this many bytes. */
void akc_decimal_shortest(Decimal *decimal, double value, int bytes);
void akc_decimal_significant(Decimal *decimal, double value, int64_t digits);
/* Rounds to a number of places after the point. */
void akc_decimal_fixed(Decimal *decimal, double value, int64_t places);

/* The digits before the point, at least one, then the point if asked for, then exactly `places` digits. */
void akc_write_positional(Writer *out, const Decimal *decimal, int64_t places, bool with_point);
/* The same with one digit before the point, then an exponent of at least `exponent_digits` digits. */
void akc_write_scientific(Writer *out, const Decimal *decimal, int64_t places, bool with_point, int exponent_digits);

/* From this size on, NumPy gives an exponent to a float of so many bytes, where CPython would wait for 1e16. */
static inline double positional_limit(int bytes, double for_double) {
    return bytes == 2 ? 1e3 : bytes == 4 ? 1e6 : for_double;
}

static inline int64_t places_needed(const Decimal *decimal, bool scientific) {
    return max64(0, decimal->count - (scientific ? 1 : decimal->point));
}

#endif
