/* Source files and places in them. */
#ifndef AKC_SUPPORT_SOURCE_H
#define AKC_SUPPORT_SOURCE_H

#include "support/text.h"

typedef struct {
    const char *path;
    const char *text; /* UTF-8 with "\n" line ends, followed by a NUL */
    size_t length;
    bool is_library; /* embedded in akc: never shown in a message */
} Source;

typedef struct {
    const Source *source;
    uint32_t start, end; /* byte offsets */
    uint32_t line;       /* of `start`, from 1 */
} Span;

/* A place, with the calls that led there, innermost first. */
typedef struct Loc {
    Span span;
    const struct Loc *caller;
} Loc;

/* The column of a span's start, in characters, from 1. */
int span_column(Span span);
/* Appends "FILE:LINE:COL". */
void span_print_position(Text *out, Span span);
/* Appends the numbered source line, and a caret under the span. */
void span_print_excerpt(Text *out, Span span);
/* Appends one "called from" entry for each place in a chain. */
void loc_print_calls(Text *out, const Loc *calls);

#endif
