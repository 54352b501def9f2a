#include "support/source.h"

#include "support/unicode.h"

enum { LONGEST_EXCERPT = 400, MOST_CALLS_SHOWN = 12, TAB_STOP = 8 };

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

/* A character that would move the cursor or reorder the line, as a form feed or an escape would, shows as a space. */
static void print_harmlessly(Text *out, const char *text, const char *end) {
    while (text < end) {
        Character character = character_at(text);
        if (character.is_visible || *text == '\t')
            text_append(out, text, (size_t)character.bytes);
        else
            text_puts(out, " ");
        text += character.bytes;
    }
}

/* Tabs before the span are copied, so that they match however wide they are shown. */
static void print_caret(Text *out, Span span, uint32_t start, uint32_t end, int column) {
    const char *text = span.source->text;
    bool has_caret = false;
    for (uint32_t at = start; at < end && (at < span.end || !has_caret);) {
        Character character = character_at(text + at);
        int width = text[at] == '\t' ? TAB_STOP - column % TAB_STOP : character.is_visible ? character.columns : 1;
        if (at < span.start) text_printf(out, "%*s", text[at] == '\t' ? 0 : width, text[at] == '\t' ? "\t" : "");
        for (int i = 0; at >= span.start && i < width; i++, has_caret = true) text_puts(out, has_caret ? "~" : "^");
        column += width;
        at += (uint32_t)character.bytes;
    }
    text_puts(out, has_caret ? "\n" : "^\n");
}

void span_print_excerpt(Text *out, Span span) {
    const char *text = span.source->text;
    uint32_t start = line_start(span), end = line_end(span);
    if (span.start - start > LONGEST_EXCERPT / 2) start = span.start - LONGEST_EXCERPT / 2;
    if (end - start > LONGEST_EXCERPT) end = start + LONGEST_EXCERPT;
    while (start < span.start && !starts_character(text[start])) start++;
    while (end > span.start && !starts_character(text[end])) end--;
    size_t before = out->length;
    text_printf(out, "%5u | ", span.line);
    int margin = (int)(out->length - before);
    print_harmlessly(out, text + start, text + end);
    text_printf(out, "\n%*s", margin, "| ");
    print_caret(out, span, start, end, margin);
}

void loc_print_calls(Text *out, const Loc *calls) {
    for (int shown = 0; calls && shown < MOST_CALLS_SHOWN; calls = calls->caller, shown++) {
        const char *text = calls->span.source->text;
        uint32_t start = line_start(calls->span), end = line_end(calls->span);
        while (start < end && (text[start] == ' ' || text[start] == '\t')) start++;
        if (end - start > LONGEST_EXCERPT) end = start;
        text_puts(out, "called from ");
        span_print_position(out, calls->span);
        text_puts(out, ": ");
        print_harmlessly(out, text + start, text + end);
        text_puts(out, "\n");
    }
}
