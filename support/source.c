#include "support/source.h"

enum { LONGEST_EXCERPT = 400, MOST_CALLS_SHOWN = 12 };

static bool starts_character(char byte) {
    return ((unsigned char)byte & 0xc0) != 0x80;
}

static uint32_t line_start(Span span) {
    uint32_t at = span.start;
    while (at > 0 && span.source->text[at - 1] != '\n') at--;
    return at;
}

static uint32_t line_end(Span span) {
    uint32_t at = span.start;
    while (at < span.source->length && span.source->text[at] != '\n') at++;
    return at;
}

int span_column(Span span) {
    int column = 1;
    for (uint32_t at = line_start(span); at < span.start; at++) column += starts_character(span.source->text[at]);
    return column;
}

void span_print_position(Text *out, Span span) {
    text_printf(out, "%s:%u:%d", span.source->path, span.line, span_column(span));
}

void span_print_excerpt(Text *out, Span span) {
    const char *text = span.source->text;
    uint32_t start = line_start(span), end = line_end(span);
    if (span.start - start > LONGEST_EXCERPT / 2) start = span.start - LONGEST_EXCERPT / 2;
    if (end - start > LONGEST_EXCERPT) end = start + LONGEST_EXCERPT;
    while (start < span.start && !starts_character(text[start])) start++;
    while (end > span.start && !starts_character(text[end])) end--;
    text_printf(out, "%5u | %.*s\n      | ", span.line, (int)(end - start), text + start);
    for (uint32_t at = start; at < span.start; at++)
        if (starts_character(text[at])) text_puts(out, text[at] == '\t' ? "\t" : " ");
    text_puts(out, "^");
    for (uint32_t at = span.start + 1; at < span.end && at < end; at++)
        if (starts_character(text[at])) text_puts(out, "~");
    text_puts(out, "\n");
}

void loc_print_calls(Text *out, const Loc *calls) {
    for (int shown = 0; calls && shown < MOST_CALLS_SHOWN; calls = calls->caller, shown++) {
        const char *text = calls->span.source->text;
        uint32_t start = line_start(calls->span), end = line_end(calls->span);
        while (start < end && (text[start] == ' ' || text[start] == '\t')) start++;
        if (end - start > LONGEST_EXCERPT) end = start;
        text_puts(out, "called from ");
        span_print_position(out, calls->span);
        text_printf(out, ": %.*s\n", (int)(end - start), text + start);
    }
}
