/* What the run says on standard error: its progress, and at the end its counts. */
#include <inttypes.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "cli/pairs/pairs.h"

enum { BAR_WIDTH = 24, LINE_WIDTH = 100, LABEL_WIDTH = 13 };
static const double SECONDS_BETWEEN_BARS = 0.1;
static const char ERASE_LINE[] = "\r\033[K";

/* Records that go to the terminal would run through the bar. */
Summary summary_new(Arena *arena, const Settings *settings) {
    Tallies none = {.by_name.arena = arena};
    const char *terminal = getenv("TERM");
    bool has_terminal =
        isatty(STDERR_FILENO) && (settings->output || !isatty(STDOUT_FILENO)) && !(terminal && streq(terminal, "dumb"));
    return (Summary){arena, none, none, none, .start = monotonic_seconds(), .has_terminal = has_terminal};
}

/* ---- Counting. It goes by the records' text, so that those of an earlier run count too. */

/* Counts the quoted word at `at`, if there is one, and returns what follows it. */
static const char *count_word(Tallies *tallies, const char *at) {
    const char *end = at && *at == '"' ? strchr(at + 1, '"') : NULL;
    if (!end) return NULL;
    Arena *arena = tallies->by_name.arena;
    size_t length = (size_t)(end - ++at);
    Tally **tally = (Tally **)map_slot(&tallies->by_name, at, length);
    if (!*tally) {
        *tally = arena_copy(arena, &(Tally){arena_string(arena, at, length), 0}, sizeof(Tally));
        PUSH(arena, tallies->all, *tally);
    }
    (*tally)->count++;
    return end + 1;
}

void count_record(Summary *summary, const char *record) {
    summary->records++;
    summary->failed += record_field(record, "error") != NULL;
    count_word(&summary->categories, record_field(record, "category"));
    count_word(&summary->sizes, record_field(record, "size"));
    const char *at = record_field(record, "ops");
    while (at && (*at == '[' || *at == ',')) at = count_word(&summary->ops, at + 1);
}

/* ---- Showing */

void show_progress(Summary *summary, double fraction) {
    double now = summary->has_terminal ? monotonic_seconds() : 0, seconds = now - summary->start;
    if (!summary->has_terminal || now - summary->last_drawn < SECONDS_BETWEEN_BARS) return;
    char bar[BAR_WIDTH + 1] = "", left[32] = "", line[LINE_WIDTH];
    for (int i = 0; i < BAR_WIDTH; i++) bar[i] = i < fraction * BAR_WIDTH - 0.5 ? '#' : '-';
    double made = (double)(summary->records - summary->resumed);
    if (made > 0 && fraction > 0)
        snprintf(left, sizeof left, ", %.0f/s, %.0f s left", made / seconds,
                 (double)summary->records * (1 - fraction) / fraction * seconds / made);
    snprintf(line, sizeof line, "[%s] %3d%%  %" PRIu64 " pairs%s", bar, (int)(100 * fraction), summary->records, left);
    struct winsize window;
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col && window.ws_col <= LINE_WIDTH)
        line[window.ws_col - 1] = '\0';
    akc_print_plain(ERASE_LINE);
    akc_print_plain(line);
    summary->last_drawn = now;
    summary->is_bar_shown = true;
}

void show_remark(Summary *summary, const char *remark) {
    if (summary->is_bar_shown) akc_print_plain(ERASE_LINE);
    summary->is_bar_shown = false;
    akc_print_message(remark);
}

static int by_count(const void *a, const void *b) {
    const Tally *x = *(Tally *const *)a, *y = *(Tally *const *)b;
    return x->count != y->count ? (x->count < y->count ? 1 : -1) : strcmp(x->name, y->name);
}

static void list_tallies(Text *out, const char *label, Tallies *tallies) {
    if (!tallies->all.count) return;
    qsort((void *)tallies->all.items, (size_t)tallies->all.count, sizeof(Tally *), by_count);
    size_t line_start = out->length;
    text_printf(out, "%-*s", LABEL_WIDTH - 1, label);
    EACH (i, tallies->all) {
        const Tally *tally = tallies->all.items[i];
        const char *entry = arena_printf(out->arena, " %s %" PRIu64 "%s", tally->name, tally->count,
                                         i + 1 < tallies->all.count ? "," : "\n");
        if (i && out->length - line_start + strlen(entry) > LINE_WIDTH) {
            line_start = out->length + 1;
            text_printf(out, "\n%*s", LABEL_WIDTH - 1, "");
        }
        text_puts(out, entry);
    }
}

void print_summary(Summary *summary, const Settings *settings) {
    Text out = {.arena = summary->arena};
    double seconds = monotonic_seconds() - summary->start;
    print_count(&out, (int64_t)summary->records, "pair", "pairs");
    if (summary->resumed) text_printf(&out, " (%" PRIu64 " kept from before)", summary->resumed);
    text_printf(&out, " in %.2f s, %.0f a second", seconds, (double)(summary->records - summary->resumed) / seconds);
    if (settings->validates) text_printf(&out, "; %" PRIu64 " validated", summary->records - summary->failed);
    if (settings->validates || summary->failed) text_printf(&out, "; %" PRIu64 " failed", summary->failed);
    if (!settings->generates) text_printf(&out, "; %" PRIu64 " skipped", summary->skipped);
    text_puts(&out, "\n");
    list_tallies(&out, "by category:", &summary->categories);
    list_tallies(&out, "by size:", &summary->sizes);
    list_tallies(&out, "by op:", &summary->ops);
    show_remark(summary, text_string(&out));
}
