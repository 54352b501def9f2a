/* The elements of a printed array. */
#include "runtime/format_element.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "runtime/decimal.h"
#include "runtime/format.h"
#include "runtime/half.h"

enum { ALL_PLACES = 1 << 20, INTEGER_TEXT = 24 };

/* ---- Integers and bools */

static int print_integer(char text[INTEGER_TEXT], const ElementFormat *format, const char *element) {
    const DtypeInfo *dtype = format->dtype;
    const char sign[] = {format->sign, 0};
    unsigned long long bits = 0;
    memcpy(&bits, element, dtype->size);
    if (dtype->kind == 'b') return snprintf(text, INTEGER_TEXT, "%s", bits ? "True" : "False");
    int unused_bits = 64 - 8 * dtype->size;
    long long extended = (long long)(bits << unused_bits) >> unused_bits;
    if (dtype->kind == 'i' && extended < 0) return snprintf(text, INTEGER_TEXT, "%lld", extended);
    return snprintf(text, INTEGER_TEXT, "%s%llu", sign, bits);
}

static void write_integer(Writer *out, const ElementFormat *format, const char *element) {
    char text[INTEGER_TEXT];
    akc_write_repeated(out, ' ', format->width - print_integer(text, format, element));
    akc_write_text(out, text);
}

/* A space stands for the sign only if no element has a real one. */
static void choose_integer_format(ElementFormat *format, const char *const *elements, int64_t count, char sign) {
    char text[INTEGER_TEXT];
    for (int64_t i = 0; i < count && sign == ' '; i++)
        if (print_integer(text, format, elements[i]) && text[0] == '-') sign = '-';
    format->sign = sign == '-' ? 0 : sign;
    for (int64_t i = 0; i < count; i++)
        format->width = (int)max64(format->width, print_integer(text, format, elements[i]));
}

/* ---- Floats */

static double load_part(const DtypeInfo *dtype, const char *element, int part) {
    if (dtype->scalar_size == 2) return half_to_double(*(const uint16_t *)element);
    return dtype->scalar_size == sizeof(float) ? ((const float *)element)[part] : ((const double *)element)[part];
}

static double round_to_size(double value, int bytes) {
    return bytes == 2 ? half_to_double(half_from_double(value)) : bytes == 4 ? (float)value : value;
}

/* The comparisons are made in the array's own precision. */
static bool needs_exponents(double smallest, double largest, int bytes, bool suppresses) {
    if (largest >= positional_limit(bytes, 1e8)) return true;
    return !suppresses && (smallest < round_to_size(1e-4, bytes) || round_to_size(largest / smallest, bytes) > 1000);
}

static void round_to_places(Decimal *decimal, double value, const FloatLayout *layout, int places) {
    if (layout->scientific)
        akc_decimal_significant(decimal, value, places + 1);
    else
        akc_decimal_fixed(decimal, value, places);
}

/* A short number is filled out with its true digits, not with zeros. */
static void choose_digits(Decimal *decimal, double value, const FloatLayout *layout) {
    akc_decimal_shortest(decimal, value, layout->bytes);
    int64_t places = places_needed(decimal, layout->scientific);
    if (places > layout->most_places)
        round_to_places(decimal, value, layout, layout->most_places);
    else if (layout->fills_places && places < layout->places)
        round_to_places(decimal, value, layout, layout->places);
}

static const char *sign_of(double value, const FloatLayout *layout) {
    return signbit(value) && !isnan(value) ? "-" : layout->shows_plus ? "+" : "";
}

static int whole_width_of(const Decimal *decimal, double value, const FloatLayout *layout) {
    return (int)strlen(sign_of(value, layout)) + (layout->scientific ? 1 : (int)max64(decimal->point, 1));
}

/* The point, and all that follows it. */
static int fraction_width(const FloatLayout *layout) {
    return 1 + layout->places + (layout->scientific ? 2 + layout->exponent_digits : 0);
}

static void widen_for(FloatLayout *layout, double value) {
    Decimal decimal;
    choose_digits(&decimal, value, layout);
    layout->whole_width = (int)max64(layout->whole_width, whole_width_of(&decimal, value, layout));
    layout->places = (int)max64(layout->places, places_needed(&decimal, layout->scientific));
    if (abs(decimal.point - 1) >= 100) layout->exponent_digits = 3;
}

static bool is_scientific(const DtypeInfo *dtype, const char *const *elements, int64_t count, int part,
                          bool suppresses) {
    double smallest = INFINITY, largest = 0;
    for (int64_t i = 0; i < count; i++) {
        double size = fabs(load_part(dtype, elements[i], part));
        if (!isfinite(size) || size == 0) continue;
        smallest = fmin(smallest, size);
        largest = fmax(largest, size);
    }
    return largest > 0 && needs_exponents(smallest, largest, dtype->scalar_size, suppresses);
}

static FloatLayout choose_layout(const DtypeInfo *dtype, const char *const *elements, int64_t count, int part,
                                 const PrintOptions *options) {
    char sign = part == 1 ? '+' : (char)options->sign;
    FloatLayout layout = {
        .bytes = dtype->scalar_size,
        .shows_plus = sign == '+',
        .scientific = is_scientific(dtype, elements, count, part, options->suppress),
        .fills_places = options->float_mode == FLOATS_FIXED,
        .most_places = (int)(options->float_mode == FLOATS_UNIQUE ? ALL_PLACES : min64(options->precision, ALL_PLACES)),
        .exponent_digits = 2};
    bool has_minus = false;
    int64_t widest_word = 0;
    for (int64_t i = 0; i < count; i++) {
        double value = load_part(dtype, elements[i], part);
        if (isfinite(value)) {
            if (options->float_mode == FLOATS_FIXED) layout.places = layout.most_places;
            widen_for(&layout, value);
            has_minus |= signbit(value) != 0;
        } else {
            widest_word = max64(widest_word, (int64_t)strlen(sign != '-' || value < 0 ? "-inf" : "inf"));
        }
    }
    layout.fills_places |= layout.scientific || options->float_mode == FLOATS_EQUAL;
    layout.whole_width =
        (int)max64(layout.whole_width + (sign == ' ' && !has_minus), widest_word - fraction_width(&layout));
    return layout;
}

/* The suffix comes before any padding on the right. */
static void write_part(Writer *out, double value, const FloatLayout *layout, const char *suffix) {
    const char *sign = sign_of(value, layout);
    if (!isfinite(value)) {
        akc_write_repeated(out, ' ', layout->whole_width + fraction_width(layout) - (int)strlen(sign) - 3);
        akc_write_printf(out, "%s%s%s", sign, isnan(value) ? "nan" : "inf", suffix);
        return;
    }
    Decimal decimal;
    choose_digits(&decimal, value, layout);
    int64_t places = layout->fills_places ? layout->places : places_needed(&decimal, false);
    akc_write_repeated(out, ' ', layout->whole_width - whole_width_of(&decimal, value, layout));
    akc_write_text(out, sign);
    if (layout->scientific)
        akc_write_scientific(out, &decimal, places, true, layout->exponent_digits);
    else
        akc_write_positional(out, &decimal, places, true);
    akc_write_text(out, suffix);
    akc_write_repeated(out, ' ', layout->places - places);
}

/* ---- Any dtype */

ElementFormat akc_choose_element_format(const DtypeInfo *dtype, const char *const *elements, int64_t count,
                                        const PrintOptions *options) {
    ElementFormat format = {.dtype = dtype};
    if (is_one_of(dtype->kind, "fc"))
        format.parts[0] = choose_layout(dtype, elements, count, 0, options);
    else
        choose_integer_format(&format, elements, count, (char)options->sign);
    if (dtype->kind == 'c') format.parts[1] = choose_layout(dtype, elements, count, 1, options);
    return format;
}

void akc_write_element(Writer *out, const ElementFormat *format, const char *element) {
    const DtypeInfo *dtype = format->dtype;
    if (!is_one_of(dtype->kind, "fc")) {
        write_integer(out, format, element);
        return;
    }
    write_part(out, load_part(dtype, element, 0), &format->parts[0], "");
    if (dtype->kind == 'c') write_part(out, load_part(dtype, element, 1), &format->parts[1], "j");
}

void akc_write_lone_element(Writer *out, const DtypeInfo *dtype, const char *element) {
    bool is_narrow = dtype->scalar_size < (int)sizeof(double);
    FormatSpec plain = akc_plain_spec();
    if (dtype->kind == 'f' && is_narrow)
        akc_write_narrow_float(out, load_part(dtype, element, 0), dtype->size);
    else if (dtype->kind == 'f')
        akc_write_float(out, load_part(dtype, element, 0), &plain);
    else if (dtype->kind == 'c' && is_narrow)
        akc_write_complex64(out, (float)load_part(dtype, element, 0), (float)load_part(dtype, element, 1));
    else if (dtype->kind == 'c')
        akc_write_complex(out, load_part(dtype, element, 0), load_part(dtype, element, 1), &plain);
    else
        write_integer(out, &(ElementFormat){.dtype = dtype}, element);
}
