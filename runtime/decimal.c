/* Decimal digits of floating-point numbers.
 *
 * The C library does the exact arithmetic. Only digits are taken from what it prints, and what it reads has no decimal
 * point, so the locale has no say. */
#include "runtime/decimal.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "runtime/half.h"

enum { MOST_PLACES = 1074, MOST_WHOLE_DIGITS = DBL_MAX_10_EXP + 1, ROOM_FOR_MARKS = 32 };

static void trim(Decimal *decimal) {
    while (decimal->count > 0 && decimal->digits[decimal->count - 1] == '0') decimal->count--;
    if (decimal->count == 0) decimal->point = 1;
}

/* Reads what %e or %f printed, keeping trailing zeros. */
static void read_printed(Decimal *decimal, const char *text) {
    decimal->count = 0;
    decimal->point = (int)strspn(text, "0123456789");
    for (; *text && *text != 'e'; text++) {
        if (*text == '0' && decimal->count == 0)
            decimal->point--;
        else if (is_digit(*text) && decimal->count < MOST_SIGNIFICANT_DIGITS)
            decimal->digits[decimal->count++] = *text;
    }
    if (*text) decimal->point += (int)strtol(text + 1, NULL, 10);
}

static void print_significant(Decimal *decimal, double value, int digits) {
    char text[MOST_SIGNIFICANT_DIGITS + ROOM_FOR_MARKS];
    snprintf(text, sizeof text, "%.*e", digits - 1, fabs(value));
    read_printed(decimal, text);
}

void akc_decimal_significant(Decimal *decimal, double value, int64_t digits) {
    print_significant(decimal, value, (int)min64(digits, MOST_SIGNIFICANT_DIGITS));
    trim(decimal);
}

void akc_decimal_fixed(Decimal *decimal, double value, int64_t places) {
    char text[MOST_WHOLE_DIGITS + MOST_PLACES + ROOM_FOR_MARKS];
    snprintf(text, sizeof text, "%.*f", (int)min64(places, MOST_PLACES), fabs(value));
    read_printed(decimal, text);
    trim(decimal);
}

static double value_of(const Decimal *decimal, int bytes) {
    char text[MOST_SIGNIFICANT_DIGITS + ROOM_FOR_MARKS];
    snprintf(text, sizeof text, "0%.*se%d", decimal->count, decimal->digits, decimal->point - decimal->count);
    if (bytes == 2) return half_to_double(half_from_double(strtod(text, NULL)));
    return bytes == 4 ? strtof(text, NULL) : strtod(text, NULL);
}

static void increment_last_digit(Decimal *decimal) {
    while (decimal->count > 0 && decimal->digits[decimal->count - 1] == '9') decimal->count--;
    if (decimal->count > 0) {
        decimal->digits[decimal->count - 1]++;
    } else {
        decimal->digits[decimal->count++] = '1';
        decimal->point++;
    }
}

static bool identifies(Decimal *decimal, double magnitude, int bytes) {
    if (value_of(decimal, bytes) == magnitude) return true;
    /* The gap above a power of two is twice the gap below, so a farther decimal above may still fall inside it. */
    int exponent;
    if (frexp(magnitude, &exponent) != 0.5) return false;
    increment_last_digit(decimal);
    return value_of(decimal, bytes) == magnitude;
}

/* A normal number with a form of up to DBL_DIG digits prints as that form and zeros, so the search starts there. */
void akc_decimal_shortest(Decimal *decimal, double value, int bytes) {
    double magnitude = fabs(value);
    bool is_normal = magnitude >= (bytes == 4 ? FLT_MIN : DBL_MIN);
    int digits = !is_normal || bytes == 2 ? 1 : bytes == 4 ? FLT_DIG : DBL_DIG;
    int enough = bytes == 4 ? FLT_DECIMAL_DIG : DBL_DECIMAL_DIG;
    do print_significant(decimal, magnitude, digits);
    while (digits++ < enough && !identifies(decimal, magnitude, bytes));
    trim(decimal);
}

/* Writes the digits [begin, end), which are zeros outside the stored ones. */
static void write_digits(Writer *out, const Decimal *decimal, int64_t begin, int64_t end) {
    int64_t first = max64(begin, 0), last = min64(end, decimal->count);
    akc_write_repeated(out, '0', min64(end, 0) - begin);
    if (first < last) akc_write(out, decimal->digits + first, last - first);
    akc_write_repeated(out, '0', end - max64(begin, decimal->count));
}

static void write_around_point(Writer *out, const Decimal *decimal, int point, int64_t places, bool with_point) {
    write_digits(out, decimal, min64(0, point - 1), point);
    if (with_point || places > 0) akc_write_char(out, '.');
    write_digits(out, decimal, point, point + places);
}

void akc_write_positional(Writer *out, const Decimal *decimal, int64_t places, bool with_point) {
    write_around_point(out, decimal, decimal->point, places, with_point);
}

void akc_write_scientific(Writer *out, const Decimal *decimal, int64_t places, bool with_point, int exponent_digits) {
    write_around_point(out, decimal, 1, places, with_point);
    akc_write_printf(out, "e%+0*d", exponent_digits + 1, decimal->point - 1);
}

/* Rounds to a multiple of 10 to the power `zeros`, half to even. */
static void round_whole(Decimal *decimal, double value, int zeros) {
    akc_decimal_significant(decimal, value, MOST_SIGNIFICANT_DIGITS);
    int kept = decimal->point - zeros;
    if (kept >= decimal->count) return;
    char next = kept >= 0 ? decimal->digits[kept] : '0';
    bool is_odd = kept > 0 && (decimal->digits[kept - 1] - '0') % 2;
    bool goes_up = next > '5' || (next == '5' && (decimal->count > kept + 1 || is_odd));
    decimal->count = (int)max64(kept, 0);
    if (goes_up) increment_last_digit(decimal);
}

/* With an exact scale, the product's rounding error settles what only looks like a tie. */
static double round_scaled(double magnitude, double scale) {
    double scaled = magnitude * scale, whole = rint(scaled);
    if (fabs(scaled - whole) == 0.5) {
        double error = fma(magnitude, scale, -scaled);
        if (error != 0) whole = scaled + copysign(0.5, error);
    }
    return whole / scale;
}

double akc_rt_round_decimal(double value, int64_t places) {
    static const double scales[] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                    1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    if (!isfinite(value)) return value;
    if (places >= 0 && places < (int64_t)COUNT_OF(scales) && fabs(value) * scales[places] < 0x1p51)
        return copysign(round_scaled(fabs(value), scales[places]), value);
    Decimal decimal;
    if (places >= 0)
        akc_decimal_fixed(&decimal, value, places);
    else
        round_whole(&decimal, value, (int)-max64(places, -2 * MOST_WHOLE_DIGITS));
    return copysign(value_of(&decimal, sizeof value), value);
}
