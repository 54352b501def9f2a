/* Puts the report, which is written pass by pass, into the order of the source. */
#include <stdlib.h>

#include "api/compilation.h"

typedef struct {
    const char *start;
    size_t length, path_length;
    long number;
} Line;

/* A path may hold colons of its own, so look for the first ":NUMBER: ". */
static Line read_line(const char *start) {
    Line line = {.start = start, .length = strcspn(start, "\n")};
    for (; line.path_length < line.length; line.path_length++) {
        const char *colon = start + line.path_length;
        size_t digits = *colon == ':' ? strspn(colon + 1, "0123456789") : 0;
        if (digits == 0 || strncmp(colon + 1 + digits, ": ", 2) != 0) continue;
        line.number = strtol(colon + 1, NULL, 10);
        break;
    }
    return line;
}

static int compare_lines(const void *left, const void *right) {
    const Line *a = left, *b = right;
    int order = memcmp(a->start, b->start, a->path_length < b->path_length ? a->path_length : b->path_length);
    if (order) return order;
    if (a->path_length != b->path_length) return a->path_length < b->path_length ? -1 : 1;
    if (a->number != b->number) return a->number < b->number ? -1 : 1;
    return (a->start > b->start) - (a->start < b->start);
}

const char *sort_report(Arena *arena, const char *report) {
    VEC(Line) lines = {0};
    while (*report) {
        Line line = read_line(report);
        PUSH(arena, lines, line);
        report += line.length + (report[line.length] == '\n');
    }
    if (lines.count) qsort(lines.items, (size_t)lines.count, sizeof(Line), compare_lines);
    Text sorted = {.arena = arena};
    EACH (i, lines) text_printf(&sorted, "%.*s\n", (int)lines.items[i].length, lines.items[i].start);
    return text_string(&sorted);
}
