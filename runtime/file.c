/* Writing files. A regular file is written beside its place and then renamed, so that nobody sees half of it. */
#include "runtime/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <locale.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define OPEN_FILES "/proc/self/fd"

enum { WRITING = O_WRONLY | O_CLOEXEC };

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

const char *akc_describe_errno(int code) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    const char *text = plain ? strerror_l(code, plain) : "Unknown error";
    if (plain) freelocale(plain);
    return text;
}

bool akc_refuse_file(AkcReason *why, const char *verb, const char *path, int code) {
    return akc_refuse(why, "cannot %s '%.300s': %s", verb, path, akc_describe_errno(code));
}

/* ---- One file */

/* A file on its way. Where the system allows, a draft has no name until it is whole, so a signal leaves no litter. */
typedef struct {
    int descriptor;           /* -1 when nothing is open */
    bool is_direct;           /* the bytes go straight to the target, which cannot be replaced */
    char target[PATH_MAX];    /* with its links followed */
    char temporary[PATH_MAX]; /* empty while it has no name */
} Draft;

static int folder_length(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash + 1 - path) : 0;
}

static int path_beside(char result[PATH_MAX], const char *path, const char *name) {
    return snprintf(result, PATH_MAX, "%.*s%s", folder_length(path), path, name) < PATH_MAX ? 0 : ENAMETOOLONG;
}

/* Unlike realpath, it also follows a link to a file that does not exist yet. */
static int follow_links(const char *path, char target[PATH_MAX]) {
    enum { MOST_LINKS = 40 };
    char link[PATH_MAX], next[PATH_MAX];
    if (path_beside(target, "", path)) return ENAMETOOLONG;
    for (int followed = 0; followed < MOST_LINKS; followed++) {
        ssize_t length = readlink(target, link, sizeof link - 1);
        if (length < 0) return 0;
        link[length] = '\0';
        if (path_beside(next, link[0] == '/' ? "" : target, link)) return ENAMETOOLONG;
        memcpy(target, next, sizeof next);
    }
    return ELOOP;
}

/* Gives the draft a name beside its target. If it is not open yet, this creates it. */
static int name_draft(Draft *draft) {
    static atomic_uint count;
    char name[64], opened[64];
    snprintf(opened, sizeof opened, OPEN_FILES "/%d", draft->descriptor);
    int code;
    do {
        snprintf(name, sizeof name, ".akc-%d-%u", getpid(), count++);
        if ((code = path_beside(draft->temporary, draft->target, name))) break;
        bool is_named = draft->descriptor >= 0
                            ? linkat(AT_FDCWD, opened, AT_FDCWD, draft->temporary, AT_SYMLINK_FOLLOW) == 0
                            : (draft->descriptor = open(draft->temporary, WRITING | O_CREAT | O_EXCL, 0666)) >= 0;
        code = is_named ? 0 : errno;
    } while (code == EEXIST);
    if (code) draft->temporary[0] = '\0';
    return code;
}

static int open_beside(Draft *draft) {
    char folder[PATH_MAX];
    if (!path_beside(folder, draft->target, ".") && access(OPEN_FILES, X_OK) == 0)
        draft->descriptor = open(folder, WRITING | O_TMPFILE, 0666);
    return draft->descriptor >= 0 ? 0 : name_draft(draft);
}

/* It is opened only when its turn comes, since the reader of several pipes may take them one at a time. */
static int plan_to_write_directly(Draft *draft, const char *path, const struct stat *old) {
    draft->is_direct = true;
    return S_ISDIR(old->st_mode) ? EISDIR : access(path, W_OK) ? errno : 0;
}

static bool is_same_file(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* A file that is mounted on its own, or is known only by a descriptor, cannot be renamed over. */
static bool is_replaceable(const char *target, const struct stat *old) {
    struct stat named;
    struct statx facts;
    if (!S_ISREG(old->st_mode) || stat(target, &named) || !is_same_file(old, &named)) return false;
    return statx(AT_FDCWD, target, 0, 0, &facts) || !(facts.stx_attributes & STATX_ATTR_MOUNT_ROOT);
}

static int open_over(Draft *draft, const char *path, const struct stat *old) {
    /* /dev/stdout is a regular file when it is redirected to one, which may already hold output. */
    for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO; stream++) {
        struct stat opened;
        draft->is_direct = fstat(stream, &opened) == 0 && is_same_file(old, &opened);
        if (draft->is_direct) return (draft->descriptor = fcntl(stream, F_DUPFD_CLOEXEC, 0)) < 0 ? errno : 0;
    }
    if (!is_replaceable(draft->target, old)) return plan_to_write_directly(draft, path, old);
    if (access(path, W_OK)) return errno;
    int code = open_beside(draft);
    if (code == EACCES)
        return plan_to_write_directly(draft, path, old); /* the file is ours to write, but its folder is not */
    if (code) return code;
    /* Only root may keep the owner, and only a member the group. */
    if (fchown(draft->descriptor, old->st_uid, old->st_gid)) (void)!fchown(draft->descriptor, -1, old->st_gid);
    fchmod(draft->descriptor, old->st_mode & ACCESSPERMS);
    return 0;
}

static int open_draft(Draft *draft, const char *path) {
    struct stat old;
    int code = *path ? follow_links(path, draft->target) : ENOENT;
    if (code) return code;
    if (stat(path, &old) == 0) return open_over(draft, path, &old);
    return errno == ENOENT ? open_beside(draft) : errno;
}

static int fill_draft(Draft *draft, const FileContents *file) {
    int code = 0;
    for (size_t i = 0; i < COUNT_OF(file->pieces) && !code; i++)
        code = akc_write_all(draft->descriptor, file->pieces[i].bytes, file->pieces[i].length);
    return code;
}

/* ---- Several files. Each step is taken for all of them before the next, so those that cannot be undone come last. */

typedef enum { STEP_OPEN, STEP_FILL, STEP_WRITE_DIRECTLY, STEP_CLOSE, STEP_RENAME, STEP_COUNT } Step;

static int close_draft(Draft *draft) {
    int code = draft->is_direct || draft->temporary[0] ? 0 : name_draft(draft);
    if (close(draft->descriptor) && !code) code = errno;
    draft->descriptor = -1;
    return code;
}

static int write_directly(Draft *draft, const FileContents *file) {
    if (draft->descriptor < 0 && (draft->descriptor = open(file->path, WRITING | O_TRUNC)) < 0) return errno;
    int code = fill_draft(draft, file);
    return code ? code : close_draft(draft);
}

static int take_step(Step step, Draft *draft, const FileContents *file) {
    switch (step) {
    case STEP_OPEN: return open_draft(draft, file->path);
    case STEP_FILL: return draft->is_direct ? 0 : fill_draft(draft, file);
    case STEP_WRITE_DIRECTLY: return draft->is_direct ? write_directly(draft, file) : 0;
    case STEP_CLOSE: return draft->is_direct ? 0 : close_draft(draft);
    default:
        if (!draft->is_direct && rename(draft->temporary, draft->target)) return errno;
        draft->temporary[0] = '\0';
        return 0;
    }
}

int akc_write_files(const FileContents *files, int count, int *failed) {
    Draft *drafts = calloc(count + 1, sizeof *drafts);
    *failed = 0;
    if (!drafts) return ENOMEM;
    for (int i = 0; i < count; i++) drafts[i].descriptor = -1;
    int code = 0;
    for (Step step = 0; step < STEP_COUNT && !code; step++)
        for (int i = 0; i < count && !code; i++) code = take_step(step, &drafts[ *failed = i], &files[i]);
    for (int i = 0; i < count; i++) {
        if (drafts[i].descriptor >= 0) close(drafts[i].descriptor);
        if (drafts[i].temporary[0]) unlink(drafts[i].temporary);
    }
    free(drafts);
    return code;
}

bool akc_write_file(const char *path, const void *bytes, size_t length, AkcReason *why) {
    int failed, code = akc_write_files(&(FileContents){path, {{bytes, length}}}, 1, &failed);
    return !code || akc_refuse_file(why, "write", path, code);
}
