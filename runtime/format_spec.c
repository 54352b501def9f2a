/* Python's format specification: reading it, checking it against the value's class, and padding by it. */
#include "runtime/format.h"
#include "runtime/utf8.h"

static const struct {
    const char *name, *types;
} classes[] = {
    [FORMAT_BOOL] = {"bool", "bcdnoxXeEfFgG%"},
    [FORMAT_INT] = {"int", "bcdnoxXeEfFgG%"},
    [FORMAT_FLOAT] = {"float", "eEfFgGn%"},
    [FORMAT_COMPLEX] = {"complex", "eEfFgGn"},
    [FORMAT_STRING] = {"str", "s"},
};

typedef struct {
    const char *at, *end;
    AkcReason *why;
} Reader;

FormatSpec akc_plain_spec(void) {
    return (FormatSpec){.fill = ' ', .align = '>', .precision = -1};
}

/* Returns the next character if it is in the set, else 0. */
static char accept(Reader *reader, const char *set) {
    return reader->at < reader->end && is_one_of(*reader->at, set) ? *reader->at++ : 0;
}

static bool read_number(Reader *reader, int64_t *number) {
    *number = 0;
    for (char digit; (digit = accept(reader, "0123456789"));)
        if (__builtin_mul_overflow(*number, 10, number) || __builtin_add_overflow(*number, digit - '0', number))
            return akc_refuse(reader->why, "Too many decimal digits in format string");
    return true;
}

/* Everything up to the width. */
static void read_flags(Reader *reader, FormatClass class, FormatSpec *spec) {
    static const char alignments[] = "<>=^";
    Reader after_fill = *reader;
    uint32_t fill = reader->at < reader->end ? akc_utf8_next(&after_fill.at) : 0;
    spec->align = accept(&after_fill, alignments);
    bool has_fill = spec->align;
    if (has_fill) {
        spec->fill = fill;
        *reader = after_fill;
    } else {
        spec->align = accept(reader, alignments);
    }
    spec->sign = accept(reader, "+- ");
    spec->no_negative_zero = accept(reader, "z");
    spec->alternate = accept(reader, "#");
    bool pads_with_zeros = !has_fill && accept(reader, "0");
    if (pads_with_zeros) spec->fill = '0';
    if (!spec->align) spec->align = class == FORMAT_STRING ? '<' : pads_with_zeros ? '=' : '>';
}

static bool read_grouping(Reader *reader, FormatSpec *spec) {
    spec->grouping = accept(reader, ",_");
    if (spec->grouping && accept(reader, spec->grouping == ',' ? "_" : ","))
        return akc_refuse(reader->why, "Cannot specify both ',' and '_'.");
    return true;
}

static bool read_precision(Reader *reader, FormatSpec *spec) {
    if (!accept(reader, ".")) return true;
    const char *start = reader->at;
    if (!read_number(reader, &spec->precision)) return false;
    return reader->at > start || akc_refuse(reader->why, "Format specifier missing precision");
}

static bool check_type(uint32_t code, FormatClass class, FormatSpec *spec, AkcReason *why) {
    bool is_visible = code > ' ' && code < 0x80;
    spec->type = is_visible ? (char)code : '?';
    if (spec->grouping && !is_one_of(spec->type, spec->grouping == '_' ? "deEfFgG%boxX" : "deEfFgG%"))
        return akc_refuse(why, is_visible ? "Cannot specify '%c' with '%c'." : "Cannot specify '%c' with '\\x%x'.",
                          spec->grouping, code);
    if (is_one_of(spec->type, classes[class].types)) return true;
    return akc_refuse(why,
                      is_visible ? "Unknown format code '%c' for object of type '%s'"
                                 : "Unknown format code '\\x%x' for object of type '%s'",
                      code, classes[class].name);
}

static const char *integer_objection(const FormatSpec *spec) {
    if (spec->precision >= 0) return "Precision not allowed in integer format specifier";
    if (spec->no_negative_zero) return "Negative zero coercion (z) not allowed in integer format specifier";
    if (spec->type == 'c' && spec->sign) return "Sign not allowed with integer format specifier 'c'";
    if (spec->type == 'c' && spec->alternate) return "Alternate form (#) not allowed with integer format specifier 'c'";
    return NULL;
}

static const char *string_objection(const FormatSpec *spec) {
    if (spec->sign == ' ') return "Space not allowed in string format specifier";
    if (spec->sign) return "Sign not allowed in string format specifier";
    if (spec->no_negative_zero) return "Negative zero coercion (z) not allowed in string format specifier";
    if (spec->alternate) return "Alternate form (#) not allowed in string format specifier";
    if (spec->align == '=') return "'=' alignment not allowed in string format specifier";
    return NULL;
}

static const char *objection(FormatClass class, const FormatSpec *spec) {
    if (class == FORMAT_STRING) return string_objection(spec);
    if ((class == FORMAT_BOOL || class == FORMAT_INT) && !is_one_of(spec->type, "eEfFgG%"))
        return integer_objection(spec);
    if (spec->precision > INT32_MAX) return "precision too big";
    if (class != FORMAT_COMPLEX) return NULL;
    if (spec->fill == '0') return "Zero padding is not allowed in complex format specifier";
    return spec->align == '=' ? "'=' alignment flag is not allowed in complex format specifier" : NULL;
}

bool akc_parse_spec(const char *text, size_t length, FormatClass class, FormatSpec *spec, AkcReason *why) {
    Reader reader = {text, text + length, why};
    *spec = akc_plain_spec();
    read_flags(&reader, class, spec);
    if (!read_number(&reader, &spec->width) || !read_grouping(&reader, spec) || !read_precision(&reader, spec))
        return false;
    bool has_type = reader.at < reader.end;
    uint32_t type = has_type ? akc_utf8_next(&reader.at) : 's';
    if (reader.at < reader.end)
        return akc_refuse(why, "Invalid format specifier '%.*s' for object of type '%s'",
                          (int)akc_utf8_offset(text, (int64_t)length, 100), text, classes[class].name);
    if ((has_type || class == FORMAT_STRING) && !check_type(type, class, spec, why)) return false;
    const char *problem = objection(class, spec);
    return !problem || akc_refuse(why, "%s", problem);
}

void akc_write_fill(Writer *out, uint32_t fill, int64_t count) {
    if (fill < 0x80) {
        akc_write_repeated(out, (char)fill, count);
        return;
    }
    for (int64_t i = 0; i < count && !out->failed; i++) akc_write_code_point(out, fill);
}

void akc_write_aligned(Writer *out, Writer *body, const FormatSpec *spec) {
    int64_t padding = max64(0, spec->width - akc_utf8_count(body->data, (int64_t)body->length));
    int64_t before = spec->align == '<' ? 0 : spec->align == '^' ? padding / 2 : padding;
    akc_write_fill(out, spec->fill, before);
    akc_write_and_free(out, body);
    akc_write_fill(out, spec->fill, padding - before);
}
