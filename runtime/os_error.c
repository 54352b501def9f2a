/* Python's errors for files. */
#include "runtime/os_error.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "runtime/file.h"
#include "runtime/format.h"
#include "runtime/thread.h"

static const char *class_for(int code) {
    switch (code) {
    case ENOENT: return "FileNotFoundError";
    case EEXIST: return "FileExistsError";
    case EISDIR: return "IsADirectoryError";
    case ENOTDIR: return "NotADirectoryError";
    case EACCES:
    case EPERM: return "PermissionError";
    case EPIPE: return "BrokenPipeError";
    default: return "OSError";
    }
}

int32_t akc_fail_on_file(AkcThread *thread, int64_t site, int code, const char *path) {
    if (code == ENOMEM) return akc_fail_no_memory(thread, site);
    Writer quoted = {0};
    akc_write_quoted(&quoted, &(AkcObject){.data = (char *)path, .length = (int64_t)strlen(path)});
    akc_fail(thread, site, class_for(code), "[Errno %d] %s: %s", code, akc_describe_errno(code),
             quoted.failed ? "..." : quoted.data);
    free(quoted.data);
    return FAILED;
}

int32_t akc_check_path(AkcThread *thread, int64_t site, const AkcObject *path) {
    return memchr(path->data, '\0', path->length) ? akc_fail(thread, site, "ValueError", "embedded null byte") : OK;
}

FILE *akc_open_to_read(AkcThread *thread, int64_t site, const AkcObject *path) {
    if (akc_check_path(thread, site, path)) return NULL;
    FILE *file = fopen(path->data, "rbe");
    if (!file) akc_fail_on_file(thread, site, errno, path->data);
    return file;
}

FILE *akc_open_if_regular(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISREG(facts.st_mode) ? fopen(path, "rbe") : NULL;
}
