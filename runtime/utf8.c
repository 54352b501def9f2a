/* UTF-8. Only an ASCII string knows its number of characters, so counting goes eight bytes at a time. */
#include "runtime/utf8.h"

static int characters_in_eight_bytes(const char *text) {
    const uint64_t ones = 0x0101010101010101;
    uint64_t word;
    memcpy(&word, text, sizeof word);
    uint64_t continuations = (word >> 7) & ~(word >> 6) & ones;
    return 8 - (int)(continuations * ones >> 56);
}

int64_t akc_utf8_count(const char *text, int64_t bytes) {
    int64_t count = 0, at = 0;
    for (; at + 8 <= bytes; at += 8) count += characters_in_eight_bytes(text + at);
    for (; at < bytes; at++) count += !is_continuation_byte(text[at]);
    return count;
}

int64_t akc_utf8_offset(const char *text, int64_t bytes, int64_t characters) {
    int64_t at = 0;
    for (; at + 8 <= bytes && characters >= 8; at += 8) characters -= characters_in_eight_bytes(text + at);
    for (; at < bytes; at++)
        if (!is_continuation_byte(text[at]) && characters-- == 0) break;
    return at;
}

uint32_t akc_utf8_next(const char **text) {
    uint32_t code = (unsigned char)*(*text)++;
    if (code < 0x80) return code;
    code &= code >= 0xf0 ? 0x07 : code >= 0xe0 ? 0x0f : 0x1f;
    while (is_continuation_byte(**text)) code = code << 6 | (*(*text)++ & 0x3f);
    return code;
}

void akc_write_code_point(Writer *out, uint32_t code) {
    static const unsigned char leads[] = {0x00, 0xc0, 0xe0, 0xf0};
    int extra = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    akc_write_char(out, (char)(leads[extra] | code >> 6 * extra));
    while (extra--) akc_write_char(out, (char)(0x80 | (code >> 6 * extra & 0x3f)));
}

int64_t akc_utf8_well_formed(const char *text, int64_t bytes) {
    static const uint32_t lowest[] = {0, 0x80, 0x800, 0x10000};
    const char *at = text;
    for (const char *next = at; at < text + bytes; at = next) {
        unsigned char lead = (unsigned char)*at;
        int extra = (lead >= 0xc0) + (lead >= 0xe0) + (lead >= 0xf0);
        uint32_t code = akc_utf8_next(&next);
        bool is_scalar = code >= lowest[extra] && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff);
        if (is_continuation_byte(*at) || lead > 0xf4 || next - at != 1 + extra || !is_scalar) break;
    }
    return at - text;
}
