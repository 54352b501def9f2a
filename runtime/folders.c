/* What a numerical script asks of the file system, apart from reading and writing its arrays. */
#include <errno.h>
#include <glob.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/os_error.h"
#include "runtime/str.h"

static bool is_folder(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISDIR(facts.st_mode);
}

int64_t akc_rt_file_kind(AkcObject *path) {
    enum { NOTHING, REGULAR, FOLDER, OTHER };
    struct stat facts;
    if (memchr(path->data, '\0', path->length) || stat(path->data, &facts)) return NOTHING;
    return S_ISREG(facts.st_mode) ? REGULAR : S_ISDIR(facts.st_mode) ? FOLDER : OTHER;
}

int32_t akc_rt_file_size(AkcThread *thread, int64_t site, AkcObject *path, int64_t *result) {
    struct stat facts;
    if (akc_check_path(thread, site, path)) return FAILED;
    if (stat(path->data, &facts)) return akc_fail_on_file(thread, site, errno, path->data);
    *result = facts.st_size;
    return OK;
}

int32_t akc_rt_file_remove(AkcThread *thread, int64_t site, AkcObject *path, int64_t is_for_folder) {
    if (akc_check_path(thread, site, path)) return FAILED;
    return (is_for_folder ? rmdir : unlink)(path->data) ? akc_fail_on_file(thread, site, errno, path->data) : OK;
}

/* Whatever goes wrong here shows again when the last folder is made. */
static void make_parents(const char *path) {
    char *copy = strdup(path);
    for (char *slash = copy; slash && *slash && (slash = strchr(slash + 1, '/')) && slash[strspn(slash, "/")];) {
        *slash = '\0';
        mkdir(copy, ACCESSPERMS);
        *slash = '/';
    }
    free(copy);
}

int32_t akc_rt_folder_new(AkcThread *thread, int64_t site, AkcObject *path, int64_t mode, int64_t with_parents,
                          int64_t may_exist) {
    if (akc_check_path(thread, site, path)) return FAILED;
    if (with_parents) make_parents(path->data);
    int code = mkdir(path->data, (mode_t)mode) ? errno : 0;
    return !code || (may_exist && is_folder(path->data)) ? OK : akc_fail_on_file(thread, site, code, path->data);
}

static int compare_names(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* glob would sort by the locale, and lists "." and ".." where Python does not. */
int32_t akc_rt_find_files(AkcThread *thread, int64_t site, AkcObject *pattern, int64_t with_hidden,
                          AkcObject **result) {
    if (akc_check_path(thread, site, pattern)) return FAILED;
    glob_t found = {0};
    int status = glob(pattern->data, GLOB_NOSORT | GLOB_NOESCAPE | (with_hidden ? GLOB_PERIOD : 0), NULL, &found);
    Writer names = {.failed = status == GLOB_NOSPACE};
    if (status == 0) qsort((void *)found.gl_pathv, found.gl_pathc, sizeof(char *), compare_names);
    for (size_t i = 0; status == 0 && i < found.gl_pathc; i++) {
        const char *path = found.gl_pathv[i], *name = basename(path);
        bool is_own_folder = strcmp(name, ".") == 0 || strcmp(name, "..") == 0;
        if (!is_own_folder || strcmp(name, basename(pattern->data)) == 0) akc_write(&names, path, strlen(path) + 1);
    }
    globfree(&found);
    return akc_string_from_writer(thread, site, &names, result);
}
