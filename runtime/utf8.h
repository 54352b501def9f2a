/* Counting, decoding and encoding UTF-8. All text in the runtime is well formed. */
#ifndef AKC_RUNTIME_UTF8_H
#define AKC_RUNTIME_UTF8_H

#include "runtime/writer.h"

enum { LAST_CODE_POINT = 0x10ffff };

/* The characters in `bytes` bytes. */
int64_t akc_utf8_count(const char *text, int64_t bytes);
/* The bytes that the first `characters` characters take; all of them if there are fewer. */
int64_t akc_utf8_offset(const char *text, int64_t bytes, int64_t characters);
/* Reads a character and moves past it. */
uint32_t akc_utf8_next(const char **text);
/* How many of the bytes, which a NUL follows, come before the first fault. */
int64_t akc_utf8_well_formed(const char *text, int64_t bytes);
void akc_write_code_point(Writer *out, uint32_t code);

static inline bool is_continuation_byte(char byte) {
    return ((unsigned char)byte & 0xc0) == 0x80;
}

#endif
