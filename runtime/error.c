/* Raising, tracing, catching and raising again. */
#include "runtime/error.h"

#include <errno.h>
#include <stdlib.h>

#include "runtime/file.h"
#include "runtime/format.h"
#include "runtime/object.h"
#include "runtime/str.h"
#include "runtime/thread.h"

enum { STATUS_ERROR = 1, STATUS_NO_DEVICE = 3 };

void akc_error_init(Error *error) {
    error->kind = NULL;
    error->message = NULL;
}

void akc_error_clear(Error *error) {
    akc_rt_release(error->message);
    akc_error_init(error);
}

void akc_error_move(Error *to, Error *from) {
    akc_error_clear(to);
    *to = *from;
    akc_error_init(from);
}

/* ---- Raising */

/* Frees the message. If memory ran out, the error goes without one. */
static int32_t set_error(AkcThread *thread, int64_t site, const char *kind, Writer *message) {
    akc_error_clear(&thread->error);
    thread->error = (Error){.kind = kind, .site = site, .exit_status = STATUS_ERROR};
    if (message->length && !message->failed)
        thread->error.message = akc_string_new(message->data, (int64_t)message->length);
    free(message->data);
    return FAILED;
}

int32_t akc_fail(AkcThread *thread, int64_t site, const char *kind, const char *format, ...) {
    Writer message = {0};
    va_list args;
    va_start(args, format);
    akc_write_vprintf(&message, format, args);
    va_end(args);
    return set_error(thread, site, kind, &message);
}

int32_t akc_fail_no_memory(AkcThread *thread, int64_t site) {
    return set_error(thread, site, "MemoryError", &(Writer){0});
}

int32_t akc_fail_in_system(AkcThread *thread, int64_t site, int code) {
    const char *kind = code == EPIPE ? "BrokenPipeError" : code == ECONNRESET ? "ConnectionResetError" : "OSError";
    return akc_fail(thread, site, kind, "[Errno %d] %s", code, akc_describe_errno(code));
}

int32_t akc_fail_unusable_gpu(AkcThread *thread, int64_t site, const char *why) {
    akc_fail(thread, site, "the GPU cannot be used", "%s", why);
    thread->error.is_unusable_gpu = true;
    thread->error.exit_status = STATUS_NO_DEVICE;
    return FAILED;
}

void akc_rt_raise(AkcThread *thread, int64_t site, int64_t first, int64_t second, int64_t third, int64_t fourth) {
    const AkcSite *place = &thread->run->program->sites[site];
    const uint64_t words[AKC_ERROR_WORDS] = {first, second, third, fourth};
    Writer message = {0};
    if (place->message && akc_write_template(thread, site, &message, place->message, words)) return;
    set_error(thread, site, place->kind ? place->kind : "RuntimeError", &message);
    if (strcmp(thread->error.kind, "SystemExit") == 0 && !thread->error.message) thread->error.exit_status = 0;
}

int32_t akc_rt_exit(AkcThread *thread, int64_t site, int64_t status) {
    akc_fail(thread, site, "SystemExit", "%lld", (long long)status);
    thread->error.is_exit_code = true;
    thread->error.exit_status = (int)(status & 0xff);
    return FAILED;
}

/* Keeps the innermost and the outermost calls, and counts the rest. */
void akc_rt_trace(AkcThread *thread, int64_t site) {
    Error *error = &thread->error;
    if (!error->kind || error->is_trace_closed) return;
    if (error->call_count > 0 && error->calls[error->call_count - 1].site == site) {
        error->calls[error->call_count - 1].times++;
        return;
    }
    if (error->call_count == COUNT_OF(error->calls)) {
        TracedCall *outer = &error->calls[INNER_CALLS_KEPT];
        error->calls_left_out += outer->times;
        memmove(outer, outer + 1, (OUTER_CALLS_KEPT - 1) * sizeof *outer);
        error->call_count--;
    }
    error->calls[error->call_count++] = (TracedCall){site, 1};
}

void akc_rt_blame_thread(AkcThread *thread, int64_t block_x, int64_t block_y, int64_t block_z, int64_t thread_x,
                         int64_t thread_y, int64_t thread_z) {
    Error *error = &thread->error;
    error->has_gpu_thread = true;
    memcpy(error->block, (int64_t[]){block_x, block_y, block_z}, sizeof error->block);
    memcpy(error->thread, (int64_t[]){thread_x, thread_y, thread_z}, sizeof error->thread);
}

/* ---- Caught errors */

typedef struct {
    AkcObject object;
    Error error;
} CaughtError;

/* What is caught, or read from it, when there is no memory for the real thing. */
static const CaughtError no_memory = {{.references = AKC_IMMORTAL, .kind = AKC_OBJECT_ERROR},
                                      {.kind = "MemoryError", .site = NO_SITE, .exit_status = STATUS_ERROR}};
static const AkcObject empty_string = {AKC_IMMORTAL, AKC_OBJECT_STRING, "", 0};

static Error *error_in(AkcObject *object) {
    return &((CaughtError *)object)->error;
}

AkcObject *akc_rt_error_take(AkcThread *thread) {
    if (!thread->error.kind) return NULL;
    CaughtError *caught = malloc(sizeof *caught);
    if (!caught) {
        akc_error_clear(&thread->error);
        return (AkcObject *)&no_memory.object;
    }
    *caught = (CaughtError){{.references = 1, .kind = AKC_OBJECT_ERROR}, thread->error};
    akc_error_init(&thread->error);
    return &caught->object;
}

void akc_error_free(AkcObject *object) {
    akc_error_clear(error_in(object));
    free(object);
}

int32_t akc_rt_error_rethrow(AkcThread *thread, int64_t site, AkcObject *object) {
    if (!object) return akc_fail(thread, site, "RuntimeError", "No active exception to reraise");
    akc_error_clear(&thread->error);
    thread->error = *error_in(object);
    akc_rt_retain(thread->error.message);
    return FAILED;
}

AkcObject *akc_rt_error_message(AkcObject *object) {
    AkcObject *message = object ? error_in(object)->message : NULL;
    akc_rt_retain(message);
    return message ? message : (AkcObject *)&empty_string;
}

AkcObject *akc_rt_error_kind(AkcObject *object) {
    const char *kind = object ? error_in(object)->kind : "";
    AkcObject *name = akc_string_new(kind, (int64_t)strlen(kind));
    return name ? name : (AkcObject *)&empty_string;
}

/* ---- Python's built-in classes */

/* Any class that is not listed derives from Exception. */
static const struct {
    const char *base, *derived;
} hierarchy[] = {
    {NULL, "BaseException"},
    {"BaseException", "Exception GeneratorExit KeyboardInterrupt SystemExit BaseExceptionGroup"},
    {"ArithmeticError", "FloatingPointError OverflowError ZeroDivisionError"},
    {"ImportError", "ModuleNotFoundError"},
    {"LookupError", "IndexError KeyError"},
    {"NameError", "UnboundLocalError"},
    {"OSError", "BlockingIOError ChildProcessError ConnectionError FileExistsError FileNotFoundError InterruptedError "
                "IsADirectoryError NotADirectoryError PermissionError ProcessLookupError TimeoutError"},
    {"ConnectionError", "BrokenPipeError ConnectionAbortedError ConnectionRefusedError ConnectionResetError"},
    {"RuntimeError", "NotImplementedError RecursionError"},
    {"SyntaxError", "IndentationError"},
    {"IndentationError", "TabError"},
    {"ValueError", "LinAlgError UnicodeError"},
    {"UnicodeError", "UnicodeDecodeError UnicodeEncodeError UnicodeTranslateError"},
    {"Warning", "BytesWarning DeprecationWarning EncodingWarning FutureWarning ImportWarning PendingDeprecationWarning "
                "ResourceWarning RuntimeWarning SyntaxWarning UnicodeWarning UserWarning"},
};

static bool has_word(const char *words, const char *word) {
    size_t length = strlen(word);
    for (const char *at = words; *at; at += strspn(at, " ")) {
        size_t found = strcspn(at, " ");
        if (found == length && memcmp(at, word, length) == 0) return true;
        at += found;
    }
    return false;
}

static const char *base_of(const char *kind) {
    for (size_t i = 0; i < COUNT_OF(hierarchy); i++)
        if (has_word(hierarchy[i].derived, kind)) return hierarchy[i].base;
    return "Exception";
}

static const char *without_alias(const char *kind) {
    return has_word("IOError EnvironmentError", kind) ? "OSError" : kind;
}

int64_t akc_rt_error_matches(AkcObject *object, AkcObject *class_name) {
    if (!object || error_in(object)->is_unusable_gpu) return false;
    const char *wanted = without_alias(class_name->data);
    for (const char *kind = without_alias(error_in(object)->kind); kind; kind = base_of(kind))
        if (strcmp(kind, wanted) == 0) return true;
    return false;
}
