/* A string that grows in an arena. */
#ifndef AKC_SUPPORT_TEXT_H
#define AKC_SUPPORT_TEXT_H

#include <stdarg.h>
#include <string.h>

#include "support/arena.h"

/* Start one as `Text text = {.arena = arena}`. */
typedef struct {
    Arena *arena;
    char *data;
    size_t length, capacity;
} Text;

void text_append(Text *text, const char *bytes, size_t length);
void text_puts(Text *text, const char *string);
void text_printf(Text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));
void text_vprintf(Text *text, const char *format, va_list args) __attribute__((format(printf, 2, 0)));
/* Appends bytes between double quotes, with quotes, backslashes and control characters escaped. */
void text_quote(Text *text, const char *bytes, size_t length);
/* The text so far, NUL-terminated. */
const char *text_string(const Text *text);

static inline bool streq(const char *a, const char *b) {
    return a == b || (a[0] == b[0] && strcmp(a, b) == 0);
}

/* Keeps the candidate that is nearest to a misspelt word, if any is near enough to suggest. */
typedef struct {
    const char *word, *best;
    int distance;
} Suggestion;

void suggest(Suggestion *suggestion, const char *candidate);

#endif
