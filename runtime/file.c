/* Writing files. A regular file is written beside its place and then renamed, so that nobody sees half of it. */
#include "runtime/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static int write_until_done(int descriptor, const char *bytes, size_t length) {
    while (length > 0) {
        ssize_t written = write(descriptor, bytes, length);
        if (written >= 0) {
            bytes += written;
            length -= written;
        } else if (errno == EAGAIN) {
            poll(&(struct pollfd){.fd = descriptor, .events = POLLOUT}, 1, -1);
        } else if (errno != EINTR) {
            return errno;
        }
    }
    return 0;
}

/* The handlers belong to the host program, so the signals are held back on this thread alone, and then discarded. */
int akc_write_all(int descriptor, const void *bytes, size_t length) {
    sigset_t held, previous;
    sigemptyset(&held);
    sigaddset(&held, SIGPIPE);
    sigaddset(&held, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &held, &previous);
    int code = write_until_done(descriptor, bytes, length);
    if (code == EPIPE || code == EFBIG) sigtimedwait(&held, NULL, &(struct timespec){0});
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    return code;
}

bool akc_refuse_file(AkcReason *why, const char *verb, const char *path, int code) {
    char text[128];
    return akc_refuse(why, "cannot %s '%.300s': %s", verb, path, strerror_r(code, text, sizeof text));
}

static int write_each(int descriptor, const Bytes *pieces, int count) {
    int code = 0;
    for (int i = 0; i < count && !code; i++) code = akc_write_all(descriptor, pieces[i].bytes, pieces[i].length);
    return code;
}

static int write_and_close(int descriptor, const Bytes *pieces, int count) {
    if (descriptor < 0) return errno;
    int code = write_each(descriptor, pieces, count);
    return close(descriptor) && !code ? errno : code;
}

/* Opens a new file in the folder of `path`, and names it in `temporary`. */
static int open_beside(const char *path, char temporary[PATH_MAX]) {
    static atomic_uint count;
    const char *slash = strrchr(path, '/');
    int folder_length = slash ? (int)(slash + 1 - path) : 0, descriptor;
    do {
        if (snprintf(temporary, PATH_MAX, "%.*s.akc-%d-%u", folder_length, path, getpid(), count++) >= PATH_MAX) {
            errno = ENAMETOOLONG;
            return -1;
        }
        descriptor = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    } while (descriptor < 0 && errno == EEXIST);
    return descriptor;
}

static int replace(const char *path, const struct stat *old, const Bytes *pieces, int count) {
    char temporary[PATH_MAX];
    int descriptor = open_beside(path, temporary);
    if (descriptor < 0) return errno;
    if (old) fchmod(descriptor, old->st_mode & ACCESSPERMS);
    int code = write_and_close(descriptor, pieces, count);
    if (!code && rename(temporary, path)) code = errno;
    if (code) unlink(temporary);
    return code;
}

static bool is_open_as(const struct stat *file, int descriptor) {
    struct stat opened;
    return fstat(descriptor, &opened) == 0 && opened.st_dev == file->st_dev && opened.st_ino == file->st_ino;
}

static int write_to_path(const char *path, const Bytes *pieces, int count) {
    struct stat old;
    if (stat(path, &old)) return errno == ENOENT ? replace(path, NULL, pieces, count) : errno;
    /* /dev/stdout is a regular file when it is redirected to one, which may already hold output. */
    for (int descriptor = STDOUT_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (is_open_as(&old, descriptor)) return write_each(descriptor, pieces, count);
    if (!S_ISREG(old.st_mode)) return write_and_close(open(path, O_WRONLY | O_CLOEXEC), pieces, count);
    char target[PATH_MAX];
    if (access(path, W_OK) || !realpath(path, target)) return errno;
    return replace(target, &old, pieces, count);
}

bool akc_write_pieces(const char *path, const Bytes *pieces, int count, AkcReason *why) {
    int code = write_to_path(path, pieces, count);
    return !code || akc_refuse_file(why, "write", path, code);
}

bool akc_write_file(const char *path, const void *bytes, size_t length, AkcReason *why) {
    return akc_write_pieces(path, &(Bytes){bytes, length}, 1, why);
}
