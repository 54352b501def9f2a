/* Text files, for open(). Each call opens the file and closes it, so there is no handle to lose. */
#include <errno.h>
#include <stdlib.h>

#include "runtime/os_error.h"
#include "runtime/str.h"
#include "runtime/thread.h"
#include "runtime/utf8.h"

int32_t akc_rt_text_load(AkcThread *thread, int64_t site, AkcObject *path, AkcObject **result) {
    FILE *file = akc_open_to_read(thread, site, path);
    if (!file) return FAILED;
    Writer text = {0};
    char block[BUFSIZ];
    for (size_t length; !text.failed && (length = fread(block, 1, sizeof block, file));)
        akc_write(&text, block, length);
    int code = ferror(file) ? errno : 0;
    fclose(file);
    if (akc_string_from_writer(thread, site, &text, result)) return FAILED;
    int64_t good = akc_utf8_well_formed((*result)->data, (*result)->length);
    if (!code && good == (*result)->length) return OK;
    free(*result);
    *result = NULL;
    if (code) return akc_fail_on_file(thread, site, code, path->data);
    return akc_fail(thread, site, "ValueError", "the file is not UTF-8 text: byte %lld cannot be decoded",
                    (long long)good);
}

int32_t akc_rt_text_save(AkcThread *thread, int64_t site, AkcObject *path, AkcObject *text, int64_t appends) {
    if (akc_check_path(thread, site, path)) return FAILED;
    FILE *file = fopen(path->data, appends ? "ae" : "we");
    if (!file) return akc_fail_on_file(thread, site, errno, path->data);
    int code = fwrite(text->data, 1, (size_t)text->length, file) == (size_t)text->length ? 0 : errno;
    if (fclose(file) && !code) code = errno;
    return code ? akc_fail_on_file(thread, site, code, path->data) : OK;
}
