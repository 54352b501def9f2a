/* Integers, floats and complex numbers under a format specification that has already been checked. */
#include <math.h>
#include <stdlib.h>

#include "runtime/decimal.h"
#include "runtime/format.h"
#include "runtime/utf8.h"

/* ---- Layout: the sign, a prefix such as 0x, the grouped digits, and the rest, which is never grouped. */

typedef struct {
    bool negative;
    const char *prefix, *text;
    int64_t digit_count, length; /* of `text` */
    int group;
} Number;

static void write_grouped(Writer *out, const Number *number, int64_t least_width, char separator) {
    int64_t count = max64(number->digit_count, least_width - (least_width - 1) / (number->group + 1));
    int64_t length = count + (count - 1) / number->group;
    char *space = akc_write_space(out, length);
    for (int64_t i = 0; space && i < count; i++) {
        if (i > 0 && i % number->group == 0) space[--length] = separator;
        space[--length] = i < number->digit_count ? number->text[number->digit_count - 1 - i] : '0';
    }
}

static void write_unpadded(Writer *out, const Number *number, const FormatSpec *spec) {
    char sign = number->negative ? '-' : spec->sign == '-' ? 0 : spec->sign;
    if (sign) akc_write_char(out, sign);
    akc_write_text(out, number->prefix);
    const char *rest = number->text + number->digit_count;
    int64_t rest_length = number->length - number->digit_count, digits_width = 0;
    if (spec->align == '=')
        digits_width = spec->width - (sign != 0) - (int64_t)strlen(number->prefix) - akc_utf8_count(rest, rest_length);
    if (spec->grouping && number->digit_count > 0) {
        int64_t grouped_width = number->digit_count + (number->digit_count - 1) / number->group;
        if (spec->fill != '0') akc_write_fill(out, spec->fill, digits_width - grouped_width);
        write_grouped(out, number, spec->fill == '0' ? digits_width : 0, spec->grouping);
    } else {
        akc_write_fill(out, spec->fill, digits_width - number->digit_count);
        akc_write(out, number->text, number->digit_count);
    }
    akc_write(out, rest, rest_length);
}

static void write_number(Writer *out, const Number *number, const FormatSpec *spec) {
    if (spec->width == 0) {
        write_unpadded(out, number, spec);
        return;
    }
    Writer body = {0};
    write_unpadded(&body, number, spec);
    akc_write_aligned(out, &body, spec);
}

/* Lays out, and frees, a number whose leading decimal digits are the ones to group. */
static void write_text_as_number(Writer *out, Writer *text, bool negative, bool has_digits, const FormatSpec *spec) {
    if (text->failed) {
        out->failed = true;
    } else {
        int64_t digit_count = has_digits ? (int64_t)strspn(text->data, "0123456789") : 0;
        write_number(out, &(Number){negative, "", text->data, digit_count, (int64_t)text->length, 3}, spec);
    }
    free(text->data);
}

/* ---- Integers */

static void write_in_base(Writer *out, uint64_t magnitude, bool negative, const FormatSpec *spec) {
    unsigned base = spec->type == 'b' ? 2 : spec->type == 'o' ? 8 : is_one_of(spec->type, "xX") ? 16 : 10;
    const char *alphabet = spec->type == 'X' ? "0123456789ABCDEF" : "0123456789abcdef";
    char digits[64], *end = digits + sizeof digits, *first = end;
    do *--first = alphabet[magnitude % base];
    while (magnitude /= base);
    char prefix[] = {spec->alternate && base != 10 ? '0' : '\0', spec->type, '\0'};
    write_number(out, &(Number){negative, prefix, first, end - first, end - first, base == 10 ? 3 : 4}, spec);
}

void akc_write_integer(Writer *out, uint64_t magnitude, bool negative, const FormatSpec *spec) {
    if (is_one_of(spec->type, "eEfFgG%")) {
        akc_write_float(out, negative ? -(double)magnitude : (double)magnitude, spec);
    } else if (spec->type == 'c') {
        Writer character = {0};
        akc_write_code_point(&character, (uint32_t)magnitude);
        write_text_as_number(out, &character, false, false, spec);
    } else {
        write_in_base(out, magnitude, negative, spec);
    }
}

/* ---- Floats */

typedef struct {
    int bytes;       /* a float of fewer than 8 is shown as NumPy's str() does */
    bool shows_zero; /* a whole number ends in ".0" where no type is given */
} Style;

typedef struct {
    Decimal decimal;
    bool scientific;
    int64_t places;
} Digits;

static void choose_shortest(Digits *digits, double value, Style style) {
    akc_decimal_shortest(&digits->decimal, value, style.bytes);
    double size = fabs(value);
    digits->scientific = size != 0 && (size < 1e-4 || size >= positional_limit(style.bytes, 1e16));
    digits->places = places_needed(&digits->decimal, digits->scientific);
}

static void choose_general(Digits *digits, double value, int64_t precision, bool keeps_zeros, bool adds_zero) {
    akc_decimal_significant(&digits->decimal, value, precision);
    int point = digits->decimal.point;
    digits->scientific = point <= -4 || point > precision - adds_zero;
    digits->places = keeps_zeros ? precision - (digits->scientific ? 1 : point)
                                 : places_needed(&digits->decimal, digits->scientific);
}

static void choose_digits(Digits *digits, double value, const FormatSpec *spec, Style style) {
    int64_t precision = spec->precision < 0 ? 6 : spec->precision;
    bool adds_zero = style.shows_zero && !spec->type;
    digits->scientific = is_one_of(spec->type, "eE");
    digits->places = precision;
    if (digits->scientific)
        akc_decimal_significant(&digits->decimal, value, precision + 1);
    else if (is_one_of(spec->type, "fF%"))
        akc_decimal_fixed(&digits->decimal, value, precision);
    else if (spec->type || spec->precision >= 0)
        choose_general(digits, value, max64(precision, 1), spec->alternate, adds_zero);
    else
        choose_shortest(digits, value, style);
    if (adds_zero && !digits->scientific) digits->places = max64(digits->places, 1);
}

/* Returns whether the value was rounded to zero. */
static bool write_magnitude(Writer *out, double value, const FormatSpec *spec, Style style) {
    if (!isfinite(value)) {
        akc_write_text(out, isnan(value) ? "nan" : "inf");
        return false;
    }
    Digits digits;
    choose_digits(&digits, value, spec, style);
    if (digits.scientific)
        akc_write_scientific(out, &digits.decimal, digits.places, spec->alternate, 2);
    else
        akc_write_positional(out, &digits.decimal, digits.places, spec->alternate);
    return digits.decimal.count == 0;
}

static void write_real(Writer *out, double value, const FormatSpec *spec, Style style) {
    Writer text = {0};
    bool is_zero = write_magnitude(&text, spec->type == '%' ? value * 100 : value, spec, style);
    if (spec->type == '%') akc_write_char(&text, '%');
    if (is_one_of(spec->type, "EFG"))
        for (size_t i = 0; i < text.length; i++)
            if (text.data[i] >= 'a') text.data[i] += 'A' - 'a';
    bool negative = signbit(value) && !isnan(value) && !(is_zero && spec->no_negative_zero);
    write_text_as_number(out, &text, negative, true, spec);
}

void akc_write_float(Writer *out, double value, const FormatSpec *spec) {
    write_real(out, value, spec, (Style){.bytes = 8, .shows_zero = true});
}

void akc_write_narrow_float(Writer *out, double value, int bytes) {
    FormatSpec spec = akc_plain_spec();
    write_real(out, value, &spec, (Style){.bytes = bytes, .shows_zero = true});
}

/* ---- Complex numbers */

static void write_pair(Writer *out, double real, double imaginary, const FormatSpec *spec, Style style) {
    bool omits_real = !spec->type && real == 0 && !signbit(real);
    bool has_brackets = !spec->type && !omits_real;
    FormatSpec part = *spec;
    part.width = 0;
    Writer body = {0};
    if (has_brackets) akc_write_char(&body, '(');
    if (!omits_real) {
        write_real(&body, real, &part, style);
        part.sign = '+';
    }
    write_real(&body, imaginary, &part, style);
    akc_write_text(&body, has_brackets ? "j)" : "j");
    akc_write_aligned(out, &body, spec);
}

void akc_write_complex(Writer *out, double real, double imaginary, const FormatSpec *spec) {
    write_pair(out, real, imaginary, spec, (Style){.bytes = 8});
}

void akc_write_complex64(Writer *out, float real, float imaginary) {
    FormatSpec spec = akc_plain_spec();
    write_pair(out, real, imaginary, &spec, (Style){.bytes = 4});
}
