/* A stack for compiling on. The specialiser recurses as deeply as the program's calls nest, which the caller's own
 * stack may not allow. Pages that are never touched cost nothing. */
#include <locale.h>
#include <pthread.h>
#include <sys/mman.h>
#include <ucontext.h>

#include "api/compilation.h"

enum { STACK_BYTES = 256 << 20, GUARD_BYTES = 1 << 20, MOST_BYTES_IN_USE = 4 << 20 };

static _Thread_local uintptr_t outermost_frame; /* on this thread's large stack, or 0 */

typedef struct {
    void (*work)(void *);
    void *data;
} Job;

#ifdef __SANITIZE_ADDRESS__

/* The sanitiser can follow a thread, but not a change of stack. */
static void *run_job(void *data) {
    const Job *job = data;
    job->work(job->data);
    return NULL;
}

static bool run_on(char *stack, size_t size, Job *job) {
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstack(&attributes, stack, size);
    bool has_started = pthread_create(&thread, &attributes, run_job, job) == 0;
    if (has_started) pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
    return has_started;
}

#else

/* A new thread would be simpler, but on a busy machine it can wait milliseconds for its first turn. On x86-64, glibc's
 * makecontext passes a pointer whole. */
static bool run_on(char *stack, size_t size, Job *job) {
    ucontext_t caller, callee;
    if (getcontext(&callee)) return false;
    callee.uc_stack = (stack_t){.ss_sp = stack, .ss_size = size};
    callee.uc_link = &caller;
    makecontext(&callee, (void (*)(void))job->work, 1, job->data);
    return swapcontext(&caller, &callee) == 0;
}

#endif

/* Whatever locale the host program has set, stages print their numbers with a point and messages are in English. */
static void run_in_plain_locale(void *data) {
    const Job *job = data;
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL), hosts = uselocale(plain);
    job->work(job->data);
    uselocale(hosts);
    if (plain) freelocale(plain);
}

static void run_as_outermost(void *job) {
    uintptr_t outer = outermost_frame;
    outermost_frame = (uintptr_t)__builtin_frame_address(0);
    run_in_plain_locale(job);
    outermost_frame = outer;
}

/* A caller that makes many requests can come here once for all of them, and spare each the faults of a fresh stack. */
void run_on_large_stack(void (*work)(void *), void *data) {
    if (outermost_frame - (uintptr_t)__builtin_frame_address(0) < MOST_BYTES_IN_USE) {
        work(data);
        return;
    }
    Job job = {work, data};
    char *stack =
        mmap(NULL, STACK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    /* A huge page would be zeroed whole for the sake of its first few frames. */
    if (stack != MAP_FAILED) madvise(stack, STACK_BYTES, MADV_NOHUGEPAGE);
    bool has_run = stack != MAP_FAILED && mprotect(stack, GUARD_BYTES, PROT_NONE) == 0 &&
                   run_on(stack + GUARD_BYTES, STACK_BYTES - GUARD_BYTES, &(Job){run_as_outermost, &job});
    if (stack != MAP_FAILED) munmap(stack, STACK_BYTES);
    if (!has_run) run_in_plain_locale(&job);
}
