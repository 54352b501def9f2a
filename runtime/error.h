/* Errors. A thread holds at most one, by value, so that raising one needs no memory but its message's. */
#ifndef AKC_RUNTIME_ERROR_H
#define AKC_RUNTIME_ERROR_H

#include "runtime/writer.h"

enum { NO_SITE = -1, INNER_CALLS_KEPT = 10, OUTER_CALLS_KEPT = 6 };

/* The error passed through the call at this site, so many times in a row. */
typedef struct {
    int64_t site, times;
} TracedCall;

typedef struct {
    const char *kind;   /* NULL when there is no error */
    AkcObject *message; /* a string, or NULL */
    int64_t site;
    int exit_status;      /* if nothing catches it */
    bool is_exit_code;    /* a SystemExit whose message is only its status */
    bool is_unusable_gpu; /* which nothing catches */
    bool is_trace_closed; /* it was found after the calls that led to it had returned */
    bool has_gpu_thread;
    int64_t block[3], thread[3];
    int call_count;
    int64_t calls_left_out; /* between the inner and the outer ones */
    TracedCall calls[INNER_CALLS_KEPT + OUTER_CALLS_KEPT];
} Error;

void akc_error_init(Error *error);
void akc_error_clear(Error *error);
/* Replaces `to`, and leaves `from` with no error. */
void akc_error_move(Error *to, Error *from);

/* These give the thread an error, and return FAILED. The kind must outlive the run. */
int32_t akc_fail(AkcThread *thread, int64_t site, const char *kind, const char *format, ...) PRINTF_LIKE(4);
int32_t akc_fail_no_memory(AkcThread *thread, int64_t site);
/* The OSError for an errno. */
int32_t akc_fail_in_system(AkcThread *thread, int64_t site, int code);
int32_t akc_fail_unusable_gpu(AkcThread *thread, int64_t site, const char *why);

/* report.c: the lines for an uncaught error, or NULL if it says nothing. The caller frees them. */
char *akc_error_report(const Error *error, const AkcProgram *program);

#endif
