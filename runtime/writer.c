/* Text that grows on the heap. */
#include "runtime/writer.h"

#include <stdio.h>
#include <stdlib.h>

static bool reserve(Writer *out, size_t length) {
    if (length > PTRDIFF_MAX / 2 - out->length) return false;
    size_t needed = out->length + length + 1;
    if (needed <= out->capacity) return true;
    size_t capacity = max64(max64(needed, 2 * out->capacity), 120);
    char *data = realloc(out->data, capacity);
    if (!data) return false;
    out->data = data;
    out->capacity = capacity;
    return true;
}

char *akc_write_space(Writer *out, size_t length) {
    out->failed = out->failed || !reserve(out, length);
    if (out->failed) return NULL;
    char *space = out->data + out->length;
    out->length += length;
    space[length] = '\0';
    return space;
}

void akc_write(Writer *out, const char *bytes, size_t length) {
    char *space = akc_write_space(out, length);
    if (space && length) memcpy(space, bytes, length);
}

void akc_write_text(Writer *out, const char *text) {
    akc_write(out, text, strlen(text));
}

void akc_write_char(Writer *out, char c) {
    akc_write(out, &c, 1);
}

void akc_write_repeated(Writer *out, char c, int64_t count) {
    char *space = count > 0 ? akc_write_space(out, count) : NULL;
    if (space) memset(space, c, count);
}

void akc_write_vprintf(Writer *out, const char *format, va_list args) {
    va_list measured;
    va_copy(measured, args);
    size_t length = vsnprintf(NULL, 0, format, measured);
    va_end(measured);
    char *space = akc_write_space(out, length);
    if (space) vsnprintf(space, length + 1, format, args);
}

void akc_write_printf(Writer *out, const char *format, ...) {
    va_list args;
    va_start(args, format);
    akc_write_vprintf(out, format, args);
    va_end(args);
}

void akc_write_and_free(Writer *out, Writer *piece) {
    out->failed |= piece->failed;
    akc_write(out, piece->data, piece->length);
    free(piece->data);
    *piece = (Writer){0};
}

bool akc_refuse(AkcReason *why, const char *format, ...) {
    va_list args;
    va_start(args, format);
    vsnprintf(why->text, sizeof why->text, format, args);
    va_end(args);
    return false;
}
