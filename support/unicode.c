#include "support/unicode.h"

#include <utf8proc.h>

Character character_at(const char *text) {
    int32_t code;
    int bytes = (int)utf8proc_iterate((const uint8_t *)text, -1, &code);
    if (bytes < 1) return (Character){(unsigned char)*text, 1, 1, false};
    utf8proc_category_t category = utf8proc_category(code);
    bool is_visible = category < UTF8PROC_CATEGORY_ZS || category > UTF8PROC_CATEGORY_CF;
    return (Character){(uint32_t)code, bytes, utf8proc_charwidth(code), is_visible};
}

static bool is_ascii(const char *text, size_t length) {
    for (size_t i = 0; i < length; i++)
        if (text[i] & 0x80) return false;
    return true;
}

Name intern_identifier(Context *cx, const char *text, size_t length) {
    /* Normalising is quadratic in a run of accents, and no real name is so long. */
    enum { LONGEST = 1024, NFKC = UTF8PROC_STABLE | UTF8PROC_COMPOSE | UTF8PROC_COMPAT };
    const uint8_t *bytes = (const uint8_t *)text;
    if (length > LONGEST || is_ascii(text, length)) return intern_bytes(cx, text, length);
    utf8proc_ssize_t count = utf8proc_decompose(bytes, (utf8proc_ssize_t)length, NULL, 0, (utf8proc_option_t)NFKC);
    if (count < 0) return intern_bytes(cx, text, length);
    int32_t *codes = NEW_ARRAY(&cx->arena, int32_t, count + 1);
    utf8proc_decompose(bytes, (utf8proc_ssize_t)length, codes, count, (utf8proc_option_t)NFKC);
    return intern_bytes(cx, (const char *)codes, (size_t)utf8proc_reencode(codes, count, (utf8proc_option_t)NFKC));
}
