/* os.path's functions of the text of a path. */
#include "runtime/paths.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "runtime/format.h"
#include "runtime/os_error.h"
#include "runtime/str.h"
#include "runtime/thread.h"

static const char *name_in(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* A name's leading dots start no extension. */
static const char *extension_in(const char *path) {
    const char *name = name_in(path), *dot = strrchr(name + strspn(name, "."), '.');
    return dot ? dot : name + strlen(name);
}

static size_t folder_length(const char *path) {
    size_t length = name_in(path) - path, root = strspn(path, "/");
    while (length > root && path[length - 1] == '/') length--;
    return length;
}

static void write_joined(Writer *out, const char *path, const char *other) {
    if (other[0] != '/') akc_write_text(out, path);
    if (other[0] != '/' && *name_in(path)) akc_write_char(out, '/');
    akc_write_text(out, other);
}

/* Takes the last name off, unless there is none or it is "..". */
static bool go_up(Writer *out, size_t root) {
    if (out->failed || out->length == root || strcmp(name_in(out->data), "..") == 0) return false;
    out->data[out->length = folder_length(out->data)] = '\0';
    return true;
}

/* POSIX lets two leading slashes, but no more, mean something of their own. */
static void write_normal(Writer *out, const char *path, bool resolves_dots) {
    size_t root = strspn(path, "/") == 2 ? 2 : path[0] == '/';
    akc_write(out, path, root);
    for (size_t length; *(path += strspn(path, "/")); path += length) {
        length = strcspn(path, "/");
        if (length == 1 && path[0] == '.') continue;
        if (resolves_dots && length == 2 && memcmp(path, "..", 2) == 0 && (go_up(out, root) || root)) continue;
        if (out->length > root) akc_write_char(out, '/');
        akc_write(out, path, length);
    }
    if (!out->length) akc_write_char(out, '.');
}

static void write_absolute(Writer *out, const char *path) {
    char here[PATH_MAX];
    write_joined(out, path[0] != '/' && getcwd(here, sizeof here) ? here : "", path);
}

static void write_from_home(Writer *out, const char *path) {
    const char *home = getenv("HOME");
    if (!home || path[0] != '~' || (path[1] && path[1] != '/')) {
        akc_write_text(out, path);
        return;
    }
    size_t length = strlen(home);
    while (length && home[length - 1] == '/') length--;
    akc_write(out, home, length);
    akc_write_text(out, length || path[1] ? path + 1 : "/");
}

/* Follows the links of as much of the path as exists. */
static void write_real(Writer *out, const char *path) {
    Writer start = {0}, whole = {0};
    char real[PATH_MAX] = "";
    write_absolute(&start, path);
    size_t length = start.failed ? 0 : start.length;
    for (bool is_found = false; length && !is_found;) {
        char after = start.data[length];
        start.data[length] = '\0';
        is_found = realpath(start.data, real);
        size_t shorter = folder_length(start.data);
        start.data[length] = after;
        if (!is_found) length = shorter < length ? shorter : 0;
    }
    const char *rest = start.data ? start.data + length : "";
    write_joined(&whole, length ? real : "", length ? rest + strspn(rest, "/") : rest);
    out->failed = start.failed || whole.failed;
    if (!out->failed) write_normal(out, whole.data ? whole.data : "", true);
    free(start.data);
    free(whole.data);
}

static void write_escaped(Writer *out, const char *path) {
    for (; *path; path++) akc_write_printf(out, is_one_of(*path, "*?[") ? "[%c]" : "%c", *path);
}

static void write_result(Writer *out, AkcPathFunction function, const char *path, const char *other) {
    size_t length = strlen(path), folder = folder_length(path);
    switch (function) {
    case AKC_PATH_JOIN: write_joined(out, path, other); break;
    case AKC_PATH_FOLDER: akc_write(out, path, folder); break;
    case AKC_PATH_NAME: akc_write_text(out, name_in(path)); break;
    case AKC_PATH_STEM: akc_write(out, path, extension_in(path) - path); break;
    case AKC_PATH_EXTENSION: akc_write_text(out, extension_in(path)); break;
    case AKC_PATH_NORMAL:
    case AKC_PATH_TIDY: write_normal(out, path, function == AKC_PATH_NORMAL); break;
    case AKC_PATH_PARENT: akc_write(out, folder ? path : ".", folder ? folder : 1); break;
    case AKC_PATH_NPY:
        akc_write_printf(out, length >= 4 && strcmp(path + length - 4, ".npy") == 0 ? "%s" : "%s.npy", path);
        break;
    case AKC_PATH_ESCAPED: write_escaped(out, path); break;
    case AKC_PATH_ABSOLUTE: write_absolute(out, path); break;
    case AKC_PATH_HOME: write_from_home(out, path); break;
    case AKC_PATH_REAL: write_real(out, path); break;
    }
}

static char *finish(Writer *out) {
    akc_write_char(out, '\0');
    if (!out->failed) return out->data;
    free(out->data);
    return NULL;
}

char *akc_path_function(AkcPathFunction function, const char *path, const char *other) {
    Writer out = {0};
    write_result(&out, function, path, other);
    return finish(&out);
}

bool akc_path_is_settled(AkcPathFunction function, const char *path) {
    return function < AKC_PATH_ABSOLUTE || (function == AKC_PATH_ABSOLUTE && path[0] == '/') ||
           (function == AKC_PATH_HOME && path[0] != '~');
}

char *akc_format_number(const char *template, uint64_t word) {
    AkcThread scratch = {0}; /* only its error is touched */
    Writer out = {0};
    int32_t status = akc_write_template(&scratch, NO_SITE, &out, template, &word);
    akc_error_clear(&scratch.error);
    return status == OK ? finish(&out) : NULL;
}

int32_t akc_rt_path(AkcThread *thread, int64_t site, int64_t function, AkcObject *path, AkcObject *other,
                    AkcObject **result) {
    if (akc_check_path(thread, site, path) || akc_check_path(thread, site, other)) return FAILED;
    Writer out = {0};
    write_result(&out, function, path->data, other->data);
    return akc_string_from_writer(thread, site, &out, result);
}
