/* Each thread's last error. */
#include <stdio.h>
#include <stdlib.h>

#include "api/compiling.h"

static const akc_error no_error = {AKC_OK, 0, "", "", ""};
static const akc_error no_memory = {AKC_OUT_OF_MEMORY, STATUS_ERROR, "MemoryError", "out of memory",
                                    "akc: error: MemoryError: out of memory\n"};

static _Thread_local const akc_error *last = &no_error;
static pthread_key_t owned; /* frees a thread's error when the thread ends */

static void make_key(void) {
    pthread_key_create(&owned, free);
}

const akc_error *akc_last_error(void) {
    return last;
}

akc_status record_no_memory(void) {
    last = &no_memory;
    return last->status;
}

static const char *append(char **end, const char *text) {
    const char *start = *end;
    *end = stpcpy(*end, text ? text : "") + 1;
    return start;
}

akc_status record_error(akc_error error) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_key);
    const char **texts[] = {&error.kind, &error.message, &error.report};
    size_t size = sizeof error;
    for (int i = 0; i < COUNT_OF(texts); i++) size += (*texts[i] ? strlen(*texts[i]) : 0) + 1;
    akc_error *copy = malloc(size);
    if (!copy) return record_no_memory();
    char *end = (char *)(copy + 1);
    for (int i = 0; i < COUNT_OF(texts); i++) *texts[i] = append(&end, *texts[i]);
    *copy = error;
    free(pthread_getspecific(owned));
    pthread_setspecific(owned, copy);
    last = copy;
    return error.status;
}

static void print_and_record(void *data) {
    Context *cx = data;
    const Diag diag = cx->diag;
    Text report = {.arena = &cx->arena};
    diag_print(&report, &diag);
    akc_status status = diag.status == STATUS_USAGE       ? AKC_USAGE_ERROR
                        : diag.status == STATUS_NO_DEVICE ? AKC_DEVICE_ERROR
                        : diag.status == STATUS_BUG       ? AKC_INTERNAL_ERROR
                                                          : AKC_COMPILE_ERROR;
    record_error((akc_error){status, diag.status, diag.kind, diag.message, text_string(&report)});
}

akc_status record_diag(const Diag *diag) {
    Context cx;
    context_init(&cx);
    cx.diag = *diag;
    if (!context_try(&cx, print_and_record, &cx)) record_no_memory();
    context_free(&cx);
    return last->status;
}

akc_status record_usage(const char *format, ...) {
    char message[512];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    return record_diag(&(Diag){.status = STATUS_USAGE, .message = message});
}

akc_status record_no_gpu(const char *why) {
    char message[sizeof(AkcReason) + 64];
    snprintf(message, sizeof message, "the GPU cannot be used: %s", why);
    return record_diag(&(Diag){.status = STATUS_NO_DEVICE, .message = message, .hint = "run on the CPU"});
}

akc_status record_interrupt(void) {
    return record_error(
        (akc_error){AKC_RAISED, STATUS_ERROR, "KeyboardInterrupt", "", "akc: error: KeyboardInterrupt\n"});
}
