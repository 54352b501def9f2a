/* JSON that every reader takes, and from which it gets back the exact values. */
#include <inttypes.h>
#include <stdlib.h>

#include "cli/pairs/pairs.h"
#include "runtime/half.h"

/* A reader that keeps numbers as doubles is exact up to here. */
static const uint64_t LARGEST_PLAIN_INTEGER = (UINT64_C(1) << 53) - 1;

/* ---- Strings */

/* The bytes of the well-formed character at `at`, which is not ASCII; or 0. */
static int character_length(const unsigned char *at) {
    static const uint32_t least[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    int length = *at >= 0xf8 ? 0 : *at >= 0xf0 ? 4 : *at >= 0xe0 ? 3 : *at >= 0xc0 ? 2 : 0;
    uint32_t code = *at & (0x7fU >> length);
    for (int i = 1; i < length; i++) {
        if ((at[i] & 0xc0) != 0x80) return 0;
        code = code << 6 | (at[i] & 0x3f);
    }
    return code >= least[length] && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff) ? length : 0;
}

/* Returns the bytes that it has dealt with. Some readers split lines at U+0085, U+2028 and U+2029 too. */
static int add_character(Text *out, const unsigned char *at) {
    int length = *at < 0x80 ? 1 : character_length(at);
    if (!length)
        text_puts(out, "\\ufffd");
    else if (*at == '\n' || *at == '\t' || *at == '"' || *at == '\\')
        text_append(out, (char[]){'\\', (char)(*at == '\n' ? 'n' : *at == '\t' ? 't' : *at)}, 2);
    else if (length == 1 || (at[0] == 0xc2 && at[1] == 0x85))
        text_printf(out, "\\u%04x", at[length - 1]);
    else if (at[0] == 0xe2 && at[1] == 0x80 && (at[2] | 1) == 0xa9)
        text_printf(out, "\\u202%x", at[2] & 0xf);
    else
        text_append(out, (const char *)at, (size_t)length);
    return length ? length : 1;
}

void json_string(Text *out, const char *text) {
    text_puts(out, text ? "\"" : "null");
    if (!text) return;
    for (const unsigned char *at = (const unsigned char *)text; *at;) {
        const unsigned char *start = at;
        while (*at >= ' ' && *at < 0x7f && *at != '"' && *at != '\\') at++;
        text_append(out, (const char *)start, (size_t)(at - start));
        if (*at) at += add_character(out, at);
    }
    text_puts(out, "\"");
}

/* ---- Numbers */

static const struct {
    const char *name;
    size_t size;
} dtypes[] = {
    [AKC_B8] = {"bool", 1},       [AKC_I8] = {"int8", 1},          [AKC_I16] = {"int16", 2},
    [AKC_I32] = {"int32", 4},     [AKC_I64] = {"int64", 8},        [AKC_U8] = {"uint8", 1},
    [AKC_U16] = {"uint16", 2},    [AKC_U32] = {"uint32", 4},       [AKC_U64] = {"uint64", 8},
    [AKC_F16] = {"float16", 2},   [AKC_F32] = {"float32", 4},      [AKC_F64] = {"float64", 8},
    [AKC_C64] = {"complex64", 8}, [AKC_C128] = {"complex128", 16},
};

const char *dtype_name(akc_dtype dtype) {
    return dtypes[dtype].name;
}

size_t dtype_size(akc_dtype dtype) {
    return dtypes[dtype].size;
}

void json_integers(Text *out, const int64_t *numbers, int count) {
    text_puts(out, "[");
    for (int i = 0; i < count; i++) {
        if (i) text_puts(out, ",");
        numbers[i] < 0 ? text_puts(out, "null") : text_printf(out, "%" PRId64, numbers[i]);
    }
    text_puts(out, "]");
}

/* A point keeps a reader from taking -0.0 for the integer 0. */
static void json_real(Text *out, double value) {
    if (!isfinite(value)) {
        json_string(out, isnan(value) ? "NaN" : value < 0 ? "-Infinity" : "Infinity");
        return;
    }
    char digits[32];
    for (int count = 15; count <= 17; count++) {
        snprintf(digits, sizeof digits, "%.*g", count, value);
        if (strtod(digits, NULL) == value) break;
    }
    text_puts(out, digits);
    if (!strpbrk(digits, ".e")) text_puts(out, ".0");
}

static void json_number(Text *out, const akc_value *number) {
    if (number->dtype == AKC_B8) {
        text_puts(out, number->as.integer ? "true" : "false");
    } else if (number->dtype < AKC_F16) {
        bool is_negative = number->dtype < AKC_U8 && number->as.integer < 0;
        uint64_t size = is_negative ? -(uint64_t)number->as.integer : (uint64_t)number->as.integer;
        const char *quote = size > LARGEST_PLAIN_INTEGER ? "\"" : "";
        text_printf(out, "%s%s%" PRIu64 "%s", quote, is_negative ? "-" : "", size, quote);
    } else if (number->dtype < AKC_C64) {
        json_real(out, number->as.number.real);
    } else {
        text_puts(out, "[");
        json_real(out, number->as.number.real);
        text_puts(out, ",");
        json_real(out, number->as.number.imag);
        text_puts(out, "]");
    }
}

static akc_value element_at(const void *at, akc_dtype dtype) {
    akc_value number = {AKC_NUMBER, .dtype = dtype};
    switch (dtype) {
    case AKC_I8: number.as.integer = *(const int8_t *)at; break; /* NOLINT(bugprone-signed-char-misuse) */
    case AKC_I16: number.as.integer = *(const int16_t *)at; break;
    case AKC_I32: number.as.integer = *(const int32_t *)at; break;
    case AKC_F16: number.as.number.real = half_to_double(*(const uint16_t *)at); break;
    case AKC_C64: number.as.number.imag = ((const float *)at)[1]; /* fall through */
    case AKC_F32: number.as.number.real = *(const float *)at; break;
    default: memcpy(&number.as, at, dtype_size(dtype)); /* little-endian */
    }
    return number;
}

static void json_elements(Text *out, const akc_value *array) {
    const int64_t *shape = array->as.array.shape, *strides = array->as.array.strides;
    int64_t count = 1;
    for (int axis = 0; axis < array->rank; axis++) count *= shape[axis];
    for (int64_t i = 0; i < count; i++) {
        int64_t offset = strides ? 0 : i * (int64_t)dtype_size(array->dtype), rest = i;
        for (int axis = array->rank - 1; strides && axis >= 0; rest /= shape[axis--])
            offset += rest % shape[axis] * strides[axis];
        akc_value number = element_at((const char *)array->as.array.data + offset, array->dtype);
        if (i) text_puts(out, ",");
        json_number(out, &number);
    }
}

void json_tensor(Text *out, const akc_value *value) {
    bool is_array = value->kind == AKC_ARRAY;
    text_printf(out, "\"dtype\":\"%s\",\"shape\":", dtype_name(value->dtype));
    json_integers(out, is_array ? value->as.array.shape : NULL, is_array ? value->rank : 0);
    text_puts(out, ",\"data\":[");
    (is_array ? json_elements : json_number)(out, value);
    text_puts(out, "]");
}
