/* A thread's start, and the thread counts that a program can ask about. */
#include "runtime/thread.h"

#include "runtime/pool.h"
#include "runtime/stack.h"

void akc_thread_start(AkcThread *thread, Run *run) {
    thread->header = (AkcThreadHeader){.stack_limit = akc_stack_limit(run->program->frame_bytes)};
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
