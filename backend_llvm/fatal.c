/* LLVM's fatal errors and failed allocations, either of which would end the process.
 *
 * LLVM is built without exceptions, so the handlers leave it by a jump. What it was working on may then be half
 * changed, and is never touched again, not even to be freed. The handlers are the process's, so outside a guard they do
 * what would have happened without them.
 *
 * A jump out of one of LLVM's one-time initialisations would leave its lock held for ever. They come early and take
 * little, so work that would start short of memory is not started. */
#include <errno.h>
#include <llvm-c/ErrorHandling.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "backend_llvm/lower.h"

/* These have no C interface. */
typedef void (*NewHandler)(void);
NewHandler set_new_handler(NewHandler handler) __asm__("_ZSt15set_new_handlerPFvvE");
_Noreturn void throw_bad_alloc(void) __asm__("_ZSt17__throw_bad_allocv");
void install_bad_alloc_handler(void (*handler)(void *, const char *, bool),
                               void *data) __asm__("_ZN4llvm31install_bad_alloc_error_handlerEPFvPvPKcbES0_");

typedef struct {
    jmp_buf way_out;
    Breakdown *breakdown;
} Guard;

static _Thread_local Guard *innermost;
static NewHandler hosts_new_handler;

static void leave_llvm(const char *message, bool is_out_of_memory) {
    if (!innermost) return;
    *innermost->breakdown = (Breakdown){.has_happened = true, .is_out_of_memory = is_out_of_memory};
    snprintf(innermost->breakdown->message, sizeof innermost->breakdown->message, "%s", message);
    longjmp(innermost->way_out, 1);
}

/* The linker reports a mapping that fails as it does any other fatal error. */
static void on_fatal_error(const char *message) {
    leave_llvm(message, errno == ENOMEM);
    fprintf(stderr, "LLVM ERROR: %s\n", message);
}

static void on_failed_malloc(void *unused, const char *message, bool wants_crash_report) {
    (void)unused, (void)wants_crash_report;
    leave_llvm(message, true);
    fputs("LLVM ERROR: out of memory\n", stderr);
    abort();
}

static void on_failed_new(void) {
    leave_llvm("", true);
    hosts_new_handler ? hosts_new_handler() : throw_bad_alloc();
}

static void install_handlers(void) {
    LLVMInstallFatalErrorHandler(on_fatal_error);
    install_bad_alloc_handler(on_failed_malloc, NULL);
    hosts_new_handler = set_new_handler(on_failed_new);
}

bool guard_llvm(void (*work)(void *), void *data, Breakdown *breakdown) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, install_handlers);
    Guard guard = {.breakdown = breakdown}, *outer = innermost;
    if (setjmp(guard.way_out)) {
        innermost = outer;
        return false;
    }
    innermost = &guard;
    errno = 0;
    work(data);
    innermost = outer;
    return true;
}

bool has_room_for_llvm(size_t other_bytes) {
    enum { ROOM_BYTES = 32 << 20 };
    size_t bytes = ROOM_BYTES + other_bytes;
    void *room = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return room != MAP_FAILED && munmap(room, bytes) == 0;
}

bool start_llvm(void (*work)(void *), void *data, Breakdown *breakdown) {
    if (has_room_for_llvm(0)) return guard_llvm(work, data, breakdown);
    *breakdown = (Breakdown){.has_happened = true, .is_out_of_memory = true};
    return false;
}

void raise_breakdown(Context *cx, const Breakdown *breakdown) {
    if (breakdown->is_out_of_memory) cx->arena.on_exhausted(cx);
    ICE(cx, "LLVM %s failed in akc %s: %s", backend_llvm_version(), AKC_VERSION, breakdown->message);
}

typedef struct {
    Context *cx;
    void (*work)(void *);
    void *data;
    bool has_succeeded;
    Breakdown breakdown;
} Attempt;

static void try_work(void *data) {
    Attempt *attempt = data;
    attempt->has_succeeded = context_try(attempt->cx, attempt->work, attempt->data);
}

static void report_breakdown(void *data) {
    const Attempt *attempt = data;
    raise_breakdown(attempt->cx, &attempt->breakdown);
}

bool backend_try(Context *cx, Backend *const *backend, void (*work)(void *), void *data) {
    jmp_buf *on_error = cx->on_error;
    Attempt attempt = {.cx = cx, .work = work, .data = data};
    if (start_llvm(try_work, &attempt, &attempt.breakdown)) return attempt.has_succeeded;
    cx->on_error = on_error;
    if (*backend) (*backend)->breakdown = attempt.breakdown;
    return context_try(cx, report_breakdown, &attempt);
}
