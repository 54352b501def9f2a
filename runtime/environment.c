/* os.environ. */
#include <errno.h>
#include <stdlib.h>

#include "runtime/str.h"
#include "runtime/thread.h"
#include "runtime/utf8.h"

int64_t akc_rt_environment_has(AkcObject *name) {
    return getenv(name->data) != NULL;
}

int32_t akc_rt_environment_get(AkcThread *thread, int64_t site, AkcObject *name, AkcObject **result) {
    const char *value = getenv(name->data);
    int64_t length = value ? (int64_t)strlen(value) : 0;
    if (length && akc_utf8_well_formed(value, length) != length)
        return akc_fail(thread, site, "ValueError", "the value of this environment variable is not UTF-8");
    *result = akc_string_new(value, length);
    return *result ? OK : akc_fail_no_memory(thread, site);
}

int32_t akc_rt_environment_set(AkcThread *thread, int64_t site, AkcObject *name, AkcObject *value) {
    if (!setenv(name->data, value->data, true)) return OK;
    if (errno == ENOMEM) return akc_fail_no_memory(thread, site);
    return akc_fail(thread, site, "ValueError", "illegal environment variable name");
}
