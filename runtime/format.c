/* Templates, the one way in which generated code turns values into text. abi.h describes them. */
#include "runtime/format.h"

#include <stdlib.h>

#include "runtime/half.h"
#include "runtime/str.h"
#include "runtime/thread.h"
#include "runtime/utf8.h"

/* ---- Strings */

/* Controls, separators, marks that direct layout, surrogates and private use. Unassigned characters pass as visible. */
static bool is_visible(uint32_t code) {
    static const uint32_t hidden[][2] = {
        {0x0000, 0x001f},   {0x007f, 0x00a0},           {0x00ad, 0x00ad}, {0x0600, 0x0605}, {0x061c, 0x061c},
        {0x1680, 0x1680},   {0x180e, 0x180e},           {0x2000, 0x200f}, {0x2028, 0x202f}, {0x205f, 0x206f},
        {0x3000, 0x3000},   {0xd800, 0xf8ff},           {0xfeff, 0xfeff}, {0xfff0, 0xfffb}, {0xfffe, 0xffff},
        {0xe0000, 0xe00ff}, {0xe01f0, LAST_CODE_POINT},
    };
    for (size_t i = 0; i < COUNT_OF(hidden) && code >= hidden[i][0]; i++)
        if (code <= hidden[i][1]) return false;
    return true;
}

static void write_escaped(Writer *out, uint32_t code, char quote) {
    if (code == '\\' || code == (uint32_t)quote)
        akc_write_printf(out, "\\%c", code);
    else if (code == '\n' || code == '\r' || code == '\t')
        akc_write_text(out, code == '\n' ? "\\n" : code == '\r' ? "\\r" : "\\t");
    else if (is_visible(code))
        akc_write_code_point(out, code);
    else
        akc_write_printf(out, code <= 0xff ? "\\x%02x" : code <= 0xffff ? "\\u%04x" : "\\U%08x", code);
}

void akc_write_quoted(Writer *out, const AkcObject *string) {
    const char *at = string->data, *end = at + string->length;
    char quote = memchr(at, '\'', string->length) && !memchr(at, '"', string->length) ? '"' : '\'';
    akc_write_char(out, quote);
    while (at < end) write_escaped(out, akc_utf8_next(&at), quote);
    akc_write_char(out, quote);
}

static void write_string(Writer *out, const AkcObject *string, bool quoted, const FormatSpec *spec) {
    Writer body = {0};
    if (quoted)
        akc_write_quoted(&body, string);
    else
        akc_write(&body, string->data, string->length);
    if (spec->precision >= 0) body.length = akc_utf8_offset(body.data, (int64_t)body.length, spec->precision);
    akc_write_aligned(out, &body, spec);
}

/* ---- Fields */

typedef struct {
    char kind;
    const uint64_t *value;
    const char *spec; /* NULL for str() */
    size_t spec_length;
} Field;

static double word_as_double(uint64_t word) {
    double value;
    memcpy(&value, &word, sizeof value);
    return value;
}

static float word_as_float(uint64_t word) {
    uint32_t bits = (uint32_t)word;
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static FormatClass class_of(char kind) {
    switch (kind) {
    case 'b': return FORMAT_BOOL;
    case 'i':
    case 'u': return FORMAT_INT;
    case 'd':
    case 'f':
    case 'h': return FORMAT_FLOAT;
    case 'z':
    case 'c': return FORMAT_COMPLEX;
    default: return FORMAT_STRING;
    }
}

static void write_narrow(Writer *out, double value, int bytes, const FormatSpec *spec) {
    if (spec)
        akc_write_float(out, value, spec);
    else
        akc_write_narrow_float(out, value, bytes);
}

/* format() takes a bool as an integer, unless the specification is empty, and always widens NumPy's narrow scalars. */
static void write_value(Writer *out, const Field *field, const FormatSpec *spec) {
    const uint64_t *value = field->value;
    switch (field->kind) {
    case 'b':
        if (field->spec_length)
            akc_write_integer(out, *value != 0, false, spec);
        else
            akc_write_text(out, *value ? "True" : "False");
        break;
    case 'i': akc_write_integer(out, (int64_t)*value < 0 ? -*value : *value, (int64_t)*value < 0, spec); break;
    case 'u': akc_write_integer(out, *value, false, spec); break;
    case 'd': akc_write_float(out, word_as_double(*value), spec); break;
    case 'z': akc_write_complex(out, word_as_double(value[0]), word_as_double(value[1]), spec); break;
    case 'f': write_narrow(out, word_as_float(*value), 4, field->spec ? spec : NULL); break;
    case 'h': write_narrow(out, half_to_double((uint16_t)*value), 2, field->spec ? spec : NULL); break;
    case 'c':
        if (field->spec)
            akc_write_complex(out, word_as_float(value[0]), word_as_float(value[1]), spec);
        else
            akc_write_complex64(out, word_as_float(value[0]), word_as_float(value[1]));
        break;
    default: write_string(out, word_as_object(*value), field->kind == 'r', spec);
    }
}

static int32_t write_field(AkcThread *thread, int64_t site, Writer *out, const Field *field) {
    FormatSpec spec = akc_plain_spec();
    AkcReason why;
    if (field->spec_length && !akc_parse_spec(field->spec, field->spec_length, class_of(field->kind), &spec, &why))
        return akc_fail(thread, site, "ValueError", "%s", why.text);
    if (spec.type == 'c' && *field->value > LAST_CODE_POINT)
        return akc_fail(thread, site, "OverflowError", "%%c arg not in range(0x110000)");
    write_value(out, field, &spec);
    return OK;
}

/* Reads the field that starts at a brace, and moves past it and its words. */
static Field read_field(const char **template, const uint64_t **words) {
    const char *start = *template, *end = strchr(start, '}');
    Field field = {.kind = start[1], .value = *words};
    *words += class_of(field.kind) == FORMAT_COMPLEX ? 2 : 1;
    *template = end + 1;
    if (start[2] != ':') return field;
    field.spec = start + 3;
    field.spec_length = end - field.spec;
    if (field.spec_length == 1 && *field.spec == '*') {
        const AkcObject *spec = word_as_object(*(*words)++);
        field.spec = spec->data;
        field.spec_length = spec->length;
    }
    return field;
}

static int32_t write_pieces(AkcThread *thread, int64_t site, Writer *out, const char *at, const uint64_t *words) {
    while (*at) {
        if (*at == '{' && at[1] != '{') {
            Field field = read_field(&at, &words);
            if (write_field(thread, site, out, &field)) return FAILED;
            continue;
        }
        if (is_one_of(*at, "{}") && at[1] == *at) at++;
        size_t length = 1 + strcspn(at + 1, "{}");
        akc_write(out, at, length);
        at += length;
    }
    return out->failed ? akc_fail_no_memory(thread, site) : OK;
}

int32_t akc_write_template(AkcThread *thread, int64_t site, Writer *out, const char *template, const uint64_t *words) {
    if (write_pieces(thread, site, out, template, words) == OK) return OK;
    free(out->data);
    *out = (Writer){0};
    return FAILED;
}

int32_t akc_rt_format(AkcThread *thread, int64_t site, const char *template, const uint64_t *words,
                      AkcObject **result) {
    Writer text = {0};
    if (akc_write_template(thread, site, &text, template, words)) return FAILED;
    return akc_string_from_writer(thread, site, &text, result);
}
