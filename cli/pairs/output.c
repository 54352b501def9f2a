/* The stream of records. A file only ever grows by whole lines, unless the process is killed in the middle of one.
 *
 * With --resume nothing in the file is changed until all that it holds has been recognised. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/pairs/pairs.h"

_Noreturn static void refuse_file(const Output *output, const char *verb, int code) {
    const char *hint =
        output->length && output->is_regular ? "the records so far are whole; --resume adds the rest" : NULL;
    if (!output->path) refuse(output->cx, STATUS_ERROR, NULL, "cannot write to standard output: %s", strerror(code));
    refuse(output->cx, STATUS_ERROR, hint, "cannot %s '%s': %s", verb, output->path, strerror(code));
}

/* ---- What the file held before */

static void read_old_line(Output *output) {
    output->old_length = getline(&output->old_line, &output->old_capacity, output->old);
    if (output->old_length < 0 && !feof(output->old)) refuse_file(output, "read", errno);
    output->old_number++;
}

const char *output_old_record(const Output *output) {
    bool is_whole = output->old && output->old_length > 0 && output->old_line[output->old_length - 1] == '\n';
    return is_whole ? output->old_line : NULL;
}

void output_keep_old_record(Output *output) {
    output->length += output->old_length;
    read_old_line(output);
}

void output_refuse_resume(const Output *output) {
    refuse(output->cx, STATUS_USAGE,
           "--resume needs the version of akc and the options that made the file, though --jobs may differ and --count "
           "may be larger. The file is unchanged",
           "cannot resume '%s': line %" PRIu64 " is not what these options give", output->path, output->old_number);
}

static void cut_to_whole_records(Output *output) {
    if (output->is_regular && ftruncate(output->descriptor, output->length)) refuse_file(output, "write", errno);
}

/* `next` is the record that belongs where the old lines end, or NULL. */
static void drop_torn_line(Output *output, const char *next) {
    if (!output->old || output->old_length < 0) return;
    if (output_old_record(output) || !next || !starts_record(output->old_line, next)) output_refuse_resume(output);
    cut_to_whole_records(output);
    output->old_length = -1;
}

/* ---- Writing */

/* This kind of lock is not handed down to the workers, so it goes the moment that the command is killed. */
static void lock(const Output *output) {
    struct flock whole = {.l_type = F_WRLCK};
    if (fcntl(output->descriptor, F_SETLK, &whole) && (errno == EACCES || errno == EAGAIN))
        refuse(output->cx, STATUS_USAGE, "give each shard a file of its own", "another run is writing '%s'",
               output->path);
}

void output_open(Output *output, Context *cx, const Settings *settings) {
    *output = (Output){.cx = cx, .path = settings->output, .descriptor = STDOUT_FILENO};
    if (!output->path) return;
    struct stat facts;
    if (settings->resumes && stat(output->path, &facts) == 0 && !S_ISREG(facts.st_mode))
        refuse(cx, STATUS_USAGE, NULL, "cannot resume '%s': it is not a regular file", output->path);
    output->descriptor = open(output->path, (settings->resumes ? O_RDWR : O_WRONLY) | O_CREAT | O_APPEND, DEFFILEMODE);
    if (output->descriptor < 0 || fstat(output->descriptor, &facts)) refuse_file(output, "write", errno);
    output->is_regular = S_ISREG(facts.st_mode);
    if (output->is_regular) lock(output);
    if (!settings->resumes) {
        cut_to_whole_records(output);
        return;
    }
    output->old = fdopen(output->descriptor, "rb");
    if (!output->old) refuse_file(output, "read", errno);
    read_old_line(output);
}

/* Returns 0 or an errno. A reader that has stalled must not keep Ctrl-C waiting. */
static int write_record(const Output *output, const char *bytes, size_t length) {
    while (length > 0) {
        ssize_t written = write(output->descriptor, bytes, length);
        if (written < 0 && errno != EAGAIN && errno != EINTR) return errno;
        if (written < 0 && errno == EAGAIN) poll(&(struct pollfd){output->descriptor, .events = POLLOUT}, 1, -1);
        bytes += written < 0 ? 0 : written;
        length -= written < 0 ? 0 : (size_t)written;
        if (length && is_interrupted) return EINTR;
    }
    return 0;
}

bool output_append(Output *output, const char *record) {
    drop_torn_line(output, record);
    size_t length = strlen(record);
    int code = write_record(output, record, length);
    if (!code) {
        output->length += (off_t)length;
        return true;
    }
    cut_to_whole_records(output);
    if (code != EPIPE && code != EINTR) refuse_file(output, "write", code);
    return false;
}

/* A network file system may report a full disk only at the close. */
void output_finish(Output *output) {
    drop_torn_line(output, NULL);
    if (output->path && close(dup(output->descriptor)) && errno != EBADF) refuse_file(output, "write", errno);
}

void output_close(Output *output) {
    if (output->old)
        fclose(output->old);
    else if (output->path && output->descriptor >= 0)
        close(output->descriptor);
    free(output->old_line);
}
