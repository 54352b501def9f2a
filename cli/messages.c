/* Writing to standard output and standard error. Nothing is buffered, so the two stay in order with the program's own
 * output, and the process can end at any time. */
#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/cli.h"

void refuse(Context *cx, Status status, const char *hint, const char *format, ...) {
    Text message = {.arena = &cx->arena};
    va_list args;
    va_start(args, format);
    text_vprintf(&message, format, args);
    va_end(args);
    cx->diag = (Diag){.status = status, .message = text_string(&message), .hint = hint};
    diag_raise(cx);
}

/* Safe in a signal handler. */
static bool write_all(int descriptor, const char *bytes, size_t length) {
    while (length > 0) {
        ssize_t written = write(descriptor, bytes, length);
        if (written >= 0) {
            bytes += written;
            length -= (size_t)written;
        } else if (errno == EAGAIN) {
            poll(&(struct pollfd){.fd = descriptor, .events = POLLOUT}, 1, -1);
        } else if (errno != EINTR) {
            return false;
        }
    }
    return true;
}

/* A reader that has seen enough, as `head` has, is no error. */
void write_output(Context *cx, const char *path, const char *text) {
    AkcReason why;
    if (path && !streq(path, "-")) {
        if (!akc_write_file(path, text, strlen(text), &why)) refuse(cx, STATUS_ERROR, NULL, "%s", why.text);
    } else if (!write_all(STDOUT_FILENO, text, strlen(text)) && errno != EPIPE) {
        refuse(cx, STATUS_ERROR, NULL, "cannot write to standard output: %s", strerror(errno));
    }
}

void print_plain(const char *text) {
    write_all(STDERR_FILENO, text, strlen(text));
}

/* ---- Colour */

#define BOLD "\033[1m"
#define RED "\033[1;31m"
#define CYAN "\033[1;36m"

static bool wants_colour(void) {
    const char *refusal = getenv("NO_COLOR"), *terminal = getenv("TERM");
    return isatty(STDERR_FILENO) && !(refusal && *refusal) && !(terminal && streq(terminal, "dumb"));
}

/* Returns `end`. The style may be NULL. */
static const char *paint(const char *style, const char *start, const char *end) {
    if (start == end) return end;
    if (style) print_plain(style);
    write_all(STDERR_FILENO, start, (size_t)(end - start));
    if (style) print_plain("\033[0m");
    return end;
}

/* Paints "PLACE: LABEL", and returns the rest of the line. */
static const char *paint_headline(const char *line, const char *end) {
    static const struct {
        const char *text, *style;
    } labels[] = {{": error:", RED}, {": internal error:", RED}, {": note:", CYAN}};
    for (int i = 0; i < COUNT_OF(labels); i++) {
        size_t length = strlen(labels[i].text);
        const char *found = memmem(line, (size_t)(end - line), labels[i].text, length);
        if (found) return paint(labels[i].style, paint(BOLD, line, found + 2), found + length);
    }
    return line;
}

static void paint_line(const char *line, const char *end) {
    const char *after_number = line + strspn(line, " 0123456789");
    if (strncmp(line, "hint:", strlen("hint:")) == 0)
        line = paint(CYAN, line, line + strlen("hint:"));
    else if (*after_number != '|')
        line = paint_headline(line, end);
    else if (after_number == line + strspn(line, " "))
        line = paint(RED, paint(NULL, line, after_number + 1), end);
    paint(NULL, line, end);
}

void print_message(const char *text) {
    if (!*text) return;
    if (!wants_colour()) {
        print_plain(text);
        return;
    }
    while (*text) {
        const char *end = text + strcspn(text, "\n");
        paint_line(text, end);
        text = paint(NULL, end, end + (*end == '\n'));
    }
}
