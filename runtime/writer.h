/* Text that grows on the heap. Running out of memory is remembered, so that callers check once, at the end. */
#ifndef AKC_RUNTIME_WRITER_H
#define AKC_RUNTIME_WRITER_H

#include <stdarg.h>

#include "runtime/common.h"

/* Start one as `Writer out = {0}`, and free its data. Once there is data, a NUL follows it. */
typedef struct {
    char *data;
    size_t length, capacity;
    bool failed;
} Writer;

/* Adds room for the caller to fill, or returns NULL. */
char *akc_write_space(Writer *out, size_t length);
void akc_write(Writer *out, const char *bytes, size_t length);
void akc_write_text(Writer *out, const char *text);
void akc_write_char(Writer *out, char c);
/* Writes nothing for a count below 1. */
void akc_write_repeated(Writer *out, char c, int64_t count);
void akc_write_printf(Writer *out, const char *format, ...) PRINTF_LIKE(2);
void akc_write_vprintf(Writer *out, const char *format, va_list args) __attribute__((format(printf, 2, 0)));
/* Moves all of `piece` to the end of `out`, and frees it. */
void akc_write_and_free(Writer *out, Writer *piece);

#endif
