#include "support/text.h"

#include <stdio.h>

static char *reserve(Text *text, size_t extra) {
    if (text->length + extra >= text->capacity) {
        text->capacity = 2 * (text->length + extra) + 32;
        char *grown = arena_alloc(text->arena, text->capacity);
        if (text->length) memcpy(grown, text->data, text->length);
        text->data = grown;
    }
    return text->data + text->length;
}

void text_append(Text *text, const char *bytes, size_t length) {
    char *end = reserve(text, length);
    if (length) memcpy(end, bytes, length);
    end[length] = '\0';
    text->length += length;
}

void text_puts(Text *text, const char *string) {
    text_append(text, string, strlen(string));
}

void text_vprintf(Text *text, const char *format, va_list args) {
    va_list again;
    va_copy(again, args);
    size_t length = (size_t)vsnprintf(NULL, 0, format, again);
    va_end(again);
    vsnprintf(reserve(text, length), length + 1, format, args);
    text->length += length;
}

void text_printf(Text *text, const char *format, ...) {
    va_list args;
    va_start(args, format);
    text_vprintf(text, format, args);
    va_end(args);
}

void text_quote(Text *text, const char *bytes, size_t length) {
    text_puts(text, "\"");
    for (size_t i = 0; i < length; i++) {
        unsigned char c = (unsigned char)bytes[i];
        if (c == '"' || c == '\\')
            text_printf(text, "\\%c", c);
        else if (c == '\n')
            text_puts(text, "\\n");
        else if (c < ' ' || c == 0x7f)
            text_printf(text, "\\x%02x", c);
        else
            text_append(text, bytes + i, 1);
    }
    text_puts(text, "\"");
}

const char *text_string(const Text *text) {
    return text->data ? text->data : "";
}

enum { LONGEST_WORD = 40 };

static int least(int a, int b) {
    return a < b ? a : b;
}

static char lower(char c) {
    return c >= 'A' && c <= 'Z' ? (char)(c | 0x20) : c;
}

/* Edit distance, where case costs nothing and swapping two neighbours counts as one edit. */
static int edit_distance(const char *a, int m, const char *b, int n) {
    int cost[LONGEST_WORD + 1][LONGEST_WORD + 1] = {{0}};
    for (int i = 0; i <= m; i++) cost[i][0] = i;
    for (int j = 0; j <= n; j++) cost[0][j] = j;
    for (int i = 1; i <= m; i++) {
        for (int j = 1; j <= n; j++) {
            int best = least(least(cost[i - 1][j], cost[i][j - 1]) + 1,
                             cost[i - 1][j - 1] + (lower(a[i - 1]) != lower(b[j - 1])));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = least(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return cost[m][n];
}

/* Of equally near ones it takes that with the longest start in common. An option may also be cut short or drawn out. */
void suggest(Suggestion *suggestion, const char *candidate) {
    enum { MOST_EDITS = 2, SHORTEST_OPTION = sizeof "--out" - 1 };
    const char *word = suggestion->word;
    size_t m = strlen(word), n = strlen(candidate);
    if (m > LONGEST_WORD || n > LONGEST_WORD || streq(word, candidate)) return;
    int shared = 0, edits = edit_distance(word, (int)m, candidate, (int)n);
    while (word[shared] && word[shared] == candidate[shared]) shared++;
    bool is_same_option = word[0] == '-' && shared >= SHORTEST_OPTION && shared == least((int)m, (int)n);
    if (edits > least(MOST_EDITS, (int)m / 3) && !is_same_option) return;
    int distance = (edits + 1) * LONGEST_WORD - shared;
    if (suggestion->best && distance >= suggestion->distance) return;
    suggestion->best = candidate;
    suggestion->distance = distance;
}
