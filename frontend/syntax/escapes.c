/* Backslash escapes in string and bytes literals.
 *
 * `\N{NAME}` knows the Greek letters and a few signs that numerical scripts print. The whole table of Unicode names is
 * larger than the compiler's front end, so any other name stays in the string as it was written.
 * A lone surrogate such as `\ud800` is stored as the three bytes that UTF-8's scheme gives it. */
#include <strings.h>

#include "frontend/syntax/literals.h"
#include "frontend/syntax/refuse.h"

/* No escape is shorter than what it stands for, so the output needs no more room than the input. */
typedef struct {
    Context *cx;
    Span token;
    const char *at, *end;
    char *out;
    bool is_bytes;
} Reader;

static const struct {
    const char *name;
    uint32_t code;
} signs[] = {
    {"DEGREE SIGN", 0xb0},   {"PLUS-MINUS SIGN", 0xb1}, {"SUPERSCRIPT TWO", 0xb2},     {"SUPERSCRIPT THREE", 0xb3},
    {"MICRO SIGN", 0xb5},    {"MIDDLE DOT", 0xb7},      {"MULTIPLICATION SIGN", 0xd7}, {"EN DASH", 0x2013},
    {"EM DASH", 0x2014},     {"BULLET", 0x2022},        {"RIGHTWARDS ARROW", 0x2192},  {"MINUS SIGN", 0x2212},
    {"SQUARE ROOT", 0x221a}, {"INFINITY", 0x221e},      {"ALMOST EQUAL TO", 0x2248},   {"CHECK MARK", 0x2713},
};

/* In the order of their codes. */
static const char *const greek[] = {
    "ALPHA", "BETA",  "GAMMA",   "DELTA", "EPSILON", "ZETA",    "ETA",   "THETA", "IOTA",
    "KAPPA", "LAMDA", "MU",      "NU",    "XI",      "OMICRON", "PI",    "RHO",   "FINAL SIGMA",
    "SIGMA", "TAU",   "UPSILON", "PHI",   "CHI",     "PSI",     "OMEGA",
};

/* Whether the name at `at`, which ends at a brace, is the two parts joined. */
static bool is_named(const char *at, const char *first, const char *second) {
    size_t split = strlen(first), rest = strlen(second);
    return strncasecmp(at, first, split) == 0 && strncasecmp(at + split, second, rest) == 0 && at[split + rest] == '}';
}

/* Returns 0 for a name that is not known. */
static uint32_t named_character(const char *name) {
    enum { CAPITAL_ALPHA = 0x391, SMALL_ALPHA = 0x3b1, FINAL_SIGMA = 17 };
    for (int i = 0; i < COUNT_OF(signs); i++)
        if (is_named(name, signs[i].name, "")) return signs[i].code;
    for (int i = 0; i < COUNT_OF(greek); i++) {
        if (is_named(name, "GREEK SMALL LETTER ", greek[i])) return SMALL_ALPHA + i;
        if (is_named(name, "GREEK CAPITAL LETTER ", greek[i]) && i != FINAL_SIGMA) return CAPITAL_ALPHA + i;
    }
    return 0;
}

static void put_code(Reader *reader, uint32_t code) {
    if (reader->is_bytes || code < 0x80) {
        *reader->out++ = (char)code;
        return;
    }
    int more = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    *reader->out++ = (char)(0xff80 >> more | code >> 6 * more);
    while (more--) *reader->out++ = (char)(0x80 | (code >> 6 * more & 0x3f));
}

static _Noreturn void refuse_escape(const Reader *reader, const char *problem) {
    REFUSE_WITH_HINT(reader->cx, reader->token, "for a plain backslash, double it or use a raw string: r\"...\"", "%s",
                     problem);
}

static int hex_digit(char c) {
    if (c >= '0' && c <= '9') return c - '0';
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'f' ? (c | 0x20) - 'a' + 10 : -1;
}

/* Each of the next three starts at the character after the backslash. */
static void read_hex(Reader *reader, int digits, const char *truncated) {
    uint32_t code = 0;
    for (reader->at++; digits--; reader->at++) {
        if (reader->at == reader->end || hex_digit(*reader->at) < 0) refuse_escape(reader, truncated);
        code = 16 * code + (uint32_t)hex_digit(*reader->at);
    }
    if (code > 0x10ffff) refuse_escape(reader, "illegal Unicode character in \\U escape");
    put_code(reader, code);
}

static void read_octal(Reader *reader) {
    uint32_t code = 0;
    for (int i = 0; i < 3 && reader->at < reader->end && *reader->at >= '0' && *reader->at <= '7'; i++)
        code = 8 * code + (uint32_t)(*reader->at++ - '0');
    put_code(reader, code);
}

static void read_named(Reader *reader) {
    const char *open = reader->at + 1, *close = memchr(open, '}', (size_t)(reader->end - open));
    if (!close || *open != '{' || close == open + 1) refuse_escape(reader, "malformed \\N character escape");
    uint32_t code = named_character(open + 1);
    if (code)
        put_code(reader, code);
    else
        reader->out = mempcpy(reader->out, open - 2, (size_t)(close - open) + 3);
    reader->at = close + 1;
}

/* A backslash that starts no escape stands for itself. */
static void read_escape(Reader *reader) {
    static const char letters[] = "\\'\"abfnrtv", meanings[] = "\\'\"\a\b\f\n\r\t\v";
    char c = *reader->at;
    const char *letter = strchr(letters, c);
    if (letter || c == '\n') {
        if (letter) *reader->out++ = meanings[letter - letters];
        reader->at++;
    } else if (c >= '0' && c <= '7') {
        read_octal(reader);
    } else if (c == 'x') {
        read_hex(reader, 2, "truncated \\xXX escape");
    } else if (c == 'u' && !reader->is_bytes) {
        read_hex(reader, 4, "truncated \\uXXXX escape");
    } else if (c == 'U' && !reader->is_bytes) {
        read_hex(reader, 8, "truncated \\UXXXXXXXX escape");
    } else if (c == 'N' && !reader->is_bytes) {
        read_named(reader);
    } else {
        *reader->out++ = '\\';
    }
}

static void read_text(Reader *reader, unsigned flags) {
    while (reader->at < reader->end) {
        char c = *reader->at++;
        if (c == '\\' && !(flags & TEXT_RAW) && reader->at < reader->end) {
            read_escape(reader);
            continue;
        }
        if (reader->is_bytes && (c & 0x80))
            REFUSE(reader->cx, reader->token, "bytes can only contain ASCII literal characters");
        if ((flags & TEXT_DOUBLED_BRACES) && (c == '{' || c == '}')) reader->at++;
        *reader->out++ = c;
    }
}

Expr *unescape(Context *cx, Span token, const char *start, const char *end, unsigned flags) {
    size_t length = (size_t)(end - start);
    char *bytes = arena_string(&cx->arena, start, length);
    if ((flags & ~TEXT_RAW) || memchr(start, '\\', length)) {
        Reader reader = {cx, token, start, end, bytes, flags & TEXT_BYTES};
        read_text(&reader, flags);
        *reader.out = '\0';
        length = (size_t)(reader.out - bytes);
    }
    Expr fields = {
        .kind = flags & TEXT_BYTES ? EXPR_BYTES : EXPR_STRING, .span = token, .string = {bytes, .length = length}};
    return arena_copy(&cx->arena, &fields, sizeof fields);
}
