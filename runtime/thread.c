/* A thread's stack limit, and the thread counts that a program can ask about. */
#include "runtime/thread.h"

#include <pthread.h>

#include "runtime/pool.h"

enum {
    STACK_MARGIN = 256 * KIB,   /* for the frames and the runtime calls below the last check */
    LARGEST_STACK = 1024 * MIB, /* under `ulimit -s unlimited`, endless recursion must still end before memory does */
    ASSUMED_STACK = 1 * MIB,
};

static uintptr_t find_stack_limit(void) {
    pthread_attr_t attributes;
    if (pthread_getattr_np(pthread_self(), &attributes)) return (uintptr_t)__builtin_frame_address(0) - ASSUMED_STACK;
    void *bottom;
    size_t size;
    pthread_attr_getstack(&attributes, &bottom, &size);
    pthread_attr_destroy(&attributes);
    int64_t usable = min64((int64_t)size, LARGEST_STACK);
    return (uintptr_t)bottom + size - usable + min64(STACK_MARGIN, usable / 2);
}

void akc_thread_start(AkcThread *thread, Run *run) {
    static _Thread_local uintptr_t stack_limit;
    if (!stack_limit) stack_limit = find_stack_limit();
    thread->header.stack_limit = stack_limit;
    thread->run = run;
    thread->index = thread->thread_count = 0;
    thread->in_region = false;
    akc_error_init(&thread->error);
}

/* The run's first thread asks before it involves any other, so there is no race. */
int64_t akc_rt_thread_limit(AkcThread *thread) {
    Run *run = thread->run;
    if (run->thread_limit <= 0) run->thread_limit = akc_default_thread_count();
    return min64(run->thread_limit, MOST_THREADS);
}

int64_t akc_rt_thread_count(AkcThread *thread) {
    return thread->thread_count ? thread->thread_count : akc_rt_thread_limit(thread);
}

void akc_rt_set_thread_count(AkcThread *thread, int64_t count) {
    thread->thread_count = (int)max64(1, min64(count, akc_rt_thread_limit(thread)));
}

int64_t akc_rt_thread_index(AkcThread *thread) {
    return thread->index;
}
