/* The command's own errors, and its output. */
#include <errno.h>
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

/* A reader that has seen enough, as `head` has, is no error. */
void write_bytes(Context *cx, const char *path, Bytes bytes) {
    AkcReason why;
    if (path && !streq(path, "-")) {
        if (!akc_write_file(path, bytes.bytes, bytes.length, &why)) refuse(cx, STATUS_ERROR, NULL, "%s", why.text);
    } else if (!akc_write_unbuffered(STDOUT_FILENO, bytes.bytes, bytes.length) && errno != EPIPE) {
        refuse(cx, STATUS_ERROR, NULL, "cannot write to standard output: %s", strerror(errno));
    }
}

void write_output(Context *cx, const char *path, const char *text) {
    write_bytes(cx, path, (Bytes){text, strlen(text)});
}
