/* The elements of a printed array, under NumPy's default print options. */
#include "runtime/format_element.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "runtime/decimal.h"
#include "runtime/format.h"

enum { MOST_PLACES_SHOWN = 8, INTEGER_TEXT = 24 };

/* ---- Integers and bools */

static int print_integer(char text[INTEGER_TEXT], const DtypeInfo *dtype, const char *element) {
    unsigned long long bits = 0;
    memcpy(&bits, element, dtype->size);
    if (dtype->kind == 'b') return snprintf(text, INTEGER_TEXT, "%s", bits ? "True" : "False");
    if (dtype->kind == 'u') return snprintf(text, INTEGER_TEXT, "%llu", bits);
    int unused_bits = 64 - 8 * dtype->size;
    return snprintf(text, INTEGER_TEXT, "%lld", (long long)(bits << unused_bits) >> unused_bits);
}

static void write_integer(Writer *out, const DtypeInfo *dtype, const char *element, int width) {
    char text[INTEGER_TEXT];
    akc_write_repeated(out, ' ', width - print_integer(text, dtype, element));
    akc_write_text(out, text);
}

/* ---- Floats */

static double load_part(const DtypeInfo *dtype, const char *element, int part) {
    return dtype->scalar_size == sizeof(float) ? ((const float *)element)[part] : ((const double *)element)[part];
}

/* The comparisons are made in the array's own precision. */
static bool needs_exponents(double smallest, double largest, bool single) {
    if (single) return largest >= 1e6 || smallest < 1e-4f || (float)(largest / smallest) > 1000;
    return largest >= 1e8 || smallest < 1e-4 || largest / smallest > 1000;
}

static void choose_digits(Decimal *decimal, double value, const FloatLayout *layout) {
    akc_decimal_shortest(decimal, value, layout->single);
    if (places_needed(decimal, layout->scientific) <= MOST_PLACES_SHOWN) return;
    if (layout->scientific)
        akc_decimal_significant(decimal, value, MOST_PLACES_SHOWN + 1);
    else
        akc_decimal_fixed(decimal, value, MOST_PLACES_SHOWN);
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

static FloatLayout choose_layout(const DtypeInfo *dtype, const char *const *elements, int64_t count, int part) {
    FloatLayout layout = {.single = dtype->scalar_size == sizeof(float), .shows_plus = part == 1, .exponent_digits = 2};
    double smallest = INFINITY, largest = 0;
    for (int64_t i = 0; i < count; i++) {
        double size = fabs(load_part(dtype, elements[i], part));
        if (!isfinite(size) || size == 0) continue;
        smallest = fmin(smallest, size);
        largest = fmax(largest, size);
    }
    layout.scientific = largest > 0 && needs_exponents(smallest, largest, layout.single);
    int64_t widest_word = 0;
    for (int64_t i = 0; i < count; i++) {
        double value = load_part(dtype, elements[i], part);
        if (isfinite(value))
            widen_for(&layout, value);
        else
            widest_word = max64(widest_word, (int64_t)(strlen(sign_of(value, &layout)) + strlen("inf")));
    }
    layout.whole_width = (int)max64(layout.whole_width, widest_word - fraction_width(&layout));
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
    int64_t places = places_needed(&decimal, layout->scientific);
    akc_write_repeated(out, ' ', layout->whole_width - whole_width_of(&decimal, value, layout));
    akc_write_text(out, sign);
    if (layout->scientific) {
        /* A short number is filled out with its true digits, not with zeros. */
        if (places < layout->places) akc_decimal_significant(&decimal, value, layout->places + 1);
        akc_write_scientific(out, &decimal, layout->places, true, layout->exponent_digits);
    } else {
        akc_write_positional(out, &decimal, places, true);
    }
    akc_write_text(out, suffix);
    if (!layout->scientific) akc_write_repeated(out, ' ', layout->places - places);
}

/* ---- Any dtype */

ElementFormat akc_choose_element_format(const DtypeInfo *dtype, const char *const *elements, int64_t count) {
    ElementFormat format = {.dtype = dtype};
    if (is_one_of(dtype->kind, "fc")) {
        format.parts[0] = choose_layout(dtype, elements, count, 0);
        if (dtype->kind == 'c') format.parts[1] = choose_layout(dtype, elements, count, 1);
        return format;
    }
    char text[INTEGER_TEXT];
    for (int64_t i = 0; i < count; i++)
        format.width = (int)max64(format.width, print_integer(text, dtype, elements[i]));
    return format;
}

void akc_write_element(Writer *out, const ElementFormat *format, const char *element) {
    const DtypeInfo *dtype = format->dtype;
    if (!is_one_of(dtype->kind, "fc")) {
        write_integer(out, dtype, element, format->width);
        return;
    }
    write_part(out, load_part(dtype, element, 0), &format->parts[0], "");
    if (dtype->kind == 'c') write_part(out, load_part(dtype, element, 1), &format->parts[1], "j");
}

void akc_write_lone_element(Writer *out, const DtypeInfo *dtype, const char *element) {
    const float *singles = (const float *)element;
    const double *doubles = (const double *)element;
    bool single = dtype->scalar_size == sizeof(float);
    FormatSpec plain = akc_plain_spec();
    if (dtype->kind == 'f' && single)
        akc_write_float32(out, *singles);
    else if (dtype->kind == 'f')
        akc_write_float(out, *doubles, &plain);
    else if (dtype->kind == 'c' && single)
        akc_write_complex64(out, singles[0], singles[1]);
    else if (dtype->kind == 'c')
        akc_write_complex(out, doubles[0], doubles[1], &plain);
    else
        write_integer(out, dtype, element, 0);
}
