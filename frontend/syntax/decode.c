/* From the bytes of a file to UTF-8 text with "\n" line ends, as PEP 263 and PEP 3120 describe. */
#include <iconv.h>

#include "frontend/parse.h"
#include "frontend/syntax/refuse.h"

enum { LONGEST_SOURCE_MIB = 64, LONGEST_CODING = 40 };

#define SAVE_AS_UTF8 "save the file as UTF-8"

/* Returns the length of the UTF-8 character at `at`, or 0 if there is none. A NUL counts as none. */
static int character_length(const char *at) {
    unsigned char lead = (unsigned char)at[0];
    if (lead < 0x80) return lead != 0;
    if (lead < 0xc2 || lead > 0xf4) return 0;
    /* The second byte's range rules out overlong forms, surrogates and codes past U+10FFFF. */
    unsigned char second = (unsigned char)at[1];
    if (second < (lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80)) return 0;
    if (second > (lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf)) return 0;
    int length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
    for (int i = 2; i < length; i++)
        if ((at[i] & 0xc0) != 0x80) return 0;
    return length;
}

/* A place in a file that is being refused. Its text is a copy with '?' for each byte that cannot be shown. */
static Span place_of(Context *cx, const Source *source, size_t offset) {
    char *text = arena_string(&cx->arena, source->text, source->length);
    uint32_t line = 1;
    for (size_t at = 0; at < source->length; at += (size_t)character_length(text + at)) {
        if (!character_length(text + at)) text[at] = '?';
        line += at < offset && text[at] == '\n';
    }
    Source *shown = NEW(&cx->arena, Source);
    *shown = (Source){.path = source->path, .text = text, .length = source->length};
    return (Span){shown, (uint32_t)offset, (uint32_t)offset, line};
}

static bool starts_with(const char *bytes, size_t length, const char *prefix) {
    return length >= strlen(prefix) && memcmp(bytes, prefix, strlen(prefix)) == 0;
}

/* Without a byte-order mark, UTF-16 shows as a zero in every other byte. */
static bool is_utf16(const char *bytes, size_t length) {
    if (starts_with(bytes, length, "\xff\xfe") || starts_with(bytes, length, "\xfe\xff")) return true;
    return length >= 4 && !bytes[0] == !bytes[2] && !bytes[1] == !bytes[3] && !bytes[0] != !bytes[1];
}

/* A script is never a JSON object that has both of these keys. */
static bool is_notebook(const char *bytes, size_t length) {
    size_t start = 0;
    while (start < length && bytes[start] && strchr(" \t\r\n", bytes[start])) start++;
    return starts_with(bytes + start, length - start, "{") && memmem(bytes, length, "\"nbformat\"", 10) &&
           memmem(bytes, length, "\"cells\"", 7);
}

/* Names the files that are often given in place of a script. */
static void refuse_other_formats(Context *cx, Span start, const char *bytes, size_t length) {
    if (length >= 4 && (memcmp(bytes, "\xff\xfe\0\0", 4) == 0 || memcmp(bytes, "\0\0\xfe\xff", 4) == 0))
        REFUSE_WITH_HINT(cx, start, SAVE_AS_UTF8, "the file is encoded in UTF-32");
    if (is_utf16(bytes, length)) REFUSE_WITH_HINT(cx, start, SAVE_AS_UTF8, "the file is encoded in UTF-16");
    if (starts_with(bytes, length, "\x93NUMPY"))
        REFUSE_WITH_HINT(cx, start, "pass it to a function with --arg, or read it with np.load",
                         "this is a .npy file, not Python code");
    if (starts_with(bytes, length, "{\\rtf") || starts_with(bytes, length, "PK\3\4"))
        REFUSE_WITH_HINT(cx, start, "save the code as plain text", "this is %s, not Python code",
                         bytes[0] == '{' ? "a rich-text document" : "a zip archive or a document");
    if (is_notebook(bytes, length))
        REFUSE_WITH_HINT(cx, start, "export it as a script, with `jupyter nbconvert --to script`",
                         "this is a Jupyter notebook, not Python code");
}

static void copy_with_unix_line_ends(Context *cx, Source *source, const char *bytes, size_t length) {
    char *text = arena_string(&cx->arena, bytes, length), *out = memchr(text, '\r', length);
    source->text = text;
    source->length = length;
    if (!out) return;
    for (const char *at = out; at < text + length; at++) {
        if (at[0] == '\r' && at[1] == '\n') continue;
        *out++ = *at == '\r' ? '\n' : *at;
    }
    *out = '\0';
    source->length = (size_t)(out - text);
}

/* Returns where the name starts in a comment such as "# -*- coding: latin-1 -*-", or NULL. */
static const char *coding_in(const char *comment, const char *end) {
    for (const char *at = comment; (at = memmem(at, (size_t)(end - at), "coding", 6)); at += 6) {
        if (at[6] != ':' && at[6] != '=') continue;
        const char *name = at + 7 + strspn(at + 7, " \t");
        if ((*name >= '0' && *name <= '9') || ((*name | 0x20) >= 'a' && (*name | 0x20) <= 'z')) return name;
    }
    return NULL;
}

/* The coding line is the first line, or the second if the first holds no code. */
static const char *find_coding(const char *at) {
    for (int line = 0; line < 2; line++) {
        at += strspn(at, " \t\f");
        const char *end = strchrnul(at, '\n'), *name = *at == '#' ? coding_in(at, end) : NULL;
        if (name || !*end || (*at != '#' && at != end)) return name;
        at = end + 1;
    }
    return NULL;
}

/* Returns a coding's name in lower case, with hyphens for underscores. */
static const char *read_coding(Context *cx, const char *at) {
    size_t length = strspn(at, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.");
    char *name = arena_string(&cx->arena, at, length < LONGEST_CODING ? length : LONGEST_CODING);
    for (char *c = name; *c; c++) *c = *c == '_' ? '-' : *c | 0x20;
    return name;
}

/* Returns iconv's name for a coding. Python ignores a suffix such as the one in Emacs's "utf-8-unix". */
static const char *iconv_name(const char *coding) {
    /* iconv's own Shift JIS would turn each backslash into a yen sign. */
    static const char *const aliases[][2] = {
        {"utf-8", "utf-8"},
        {"utf8", "utf-8"},
        {"latin-1", "latin1"},
        {"iso-8859-1", "latin1"},
        {"iso-latin-1", "latin1"},
        {"mac-roman", "macintosh"},
        {"shift-jis", "cp932"},
        {"sjis", "cp932"},
        {"shiftjis", "cp932"},
        {"ms932", "cp932"},
        {"latin", "latin1"},
        {"utf", "utf-8"},
        {"u8", "utf-8"},
        {"cp65001", "utf-8"},
        {"macroman", "macintosh"},
        {"mac-latin2", "mac-centraleurope"},
        {"mac-iceland", "mac-is"},
        {"latin-2", "latin2"},
        {"latin9", "latin-9"},
        {"iso2022-jp", "iso-2022-jp"},
        {"iso2022-kr", "iso-2022-kr"},
    };
    for (int i = 0; i < COUNT_OF(aliases); i++) {
        size_t length = strlen(aliases[i][0]);
        if (strncmp(coding, aliases[i][0], length) != 0) continue;
        if (!coding[length] || (coding[length] == '-' && coding[length + 1] > '9')) return aliases[i][1];
    }
    return coding;
}

/* Nothing may raise while the converter is open, so the output is allocated first. */
static void convert_to_utf8(Context *cx, Source *source, const char *coding, size_t coding_offset) {
    size_t in_left = source->length, out_left = 4 * source->length;
    char *in = (char *)source->text, *text = arena_alloc(&cx->arena, out_left + 1), *out = text;
    iconv_t converter = iconv_open("UTF-8", iconv_name(coding));
    if (converter == (iconv_t)-1)
        REFUSE_WITH_HINT(cx, place_of(cx, source, coding_offset), SAVE_AS_UTF8 ", and remove the coding line",
                         "unknown encoding: %s", coding);
    iconv(converter, &in, &in_left, &out, &out_left);
    iconv(converter, NULL, NULL, &out, &out_left);
    iconv_close(converter);
    if (in_left)
        REFUSE_WITH_HINT(cx, place_of(cx, source, source->length - in_left), "correct the coding line",
                         "'%s' codec can't decode byte 0x%02x", coding, (unsigned char)*in);
    source->text = text;
    source->length = (size_t)(out - text);
}

static void apply_coding_line(Context *cx, Source *source, bool has_byte_order_mark) {
    const char *written = find_coding(source->text);
    if (!written) return;
    const char *coding = read_coding(cx, written);
    size_t offset = (size_t)(written - source->text);
    if (streq(iconv_name(coding), "utf-8")) return;
    if (has_byte_order_mark)
        REFUSE_WITH_HINT(cx, place_of(cx, source, offset), "remove the coding line",
                         "the coding line says %s, but the file starts with UTF-8's byte-order mark", coding);
    convert_to_utf8(cx, source, coding, offset);
}

/* Returns how many bytes come before the first NUL or invalid character. */
static size_t valid_length(const char *text) {
    for (const char *at = text;;) {
        while ((signed char)*at > 0) at++;
        int length = character_length(at);
        if (!length) return (size_t)(at - text);
        at += length;
    }
}

static void check_characters(Context *cx, const Source *source) {
    size_t at = valid_length(source->text);
    if (at == source->length) return;
    unsigned char byte = (unsigned char)source->text[at];
    Span place = place_of(cx, source, at);
    if (!byte) REFUSE_WITH_HINT(cx, place, "is this a binary file?", "source code cannot contain null bytes");
    REFUSE_WITH_HINT(cx, place, SAVE_AS_UTF8 ", or name its encoding on the first line: # coding: latin-1",
                     "invalid UTF-8: cannot decode byte 0x%02x", byte);
}

Source *source_decode(Context *cx, const char *path, const char *bytes, size_t length) {
    Source *source = NEW(&cx->arena, Source);
    *source = (Source){.path = arena_string(&cx->arena, path, strlen(path)), .text = ""};
    Span start = {.source = source, .line = 1};
    if (length > (size_t)LONGEST_SOURCE_MIB << 20)
        REFUSE_WITH_HINT(cx, start, "keep data in .npy files", "the source is too large (the limit is %d MiB)",
                         LONGEST_SOURCE_MIB);
    bool has_byte_order_mark = starts_with(bytes, length, "\xef\xbb\xbf");
    if (has_byte_order_mark) bytes += 3, length -= 3;
    refuse_other_formats(cx, start, bytes, length);
    copy_with_unix_line_ends(cx, source, bytes, length);
    apply_coding_line(cx, source, has_byte_order_mark);
    check_characters(cx, source);
    return source;
}
