/* Stacks.
 *
 * Only a recursive call tests the stack. So a thread's limit leaves room below it for the frames of all the program's
 * functions and for the runtime's calls, and a thread that starts without that room moves to a stack of ours. */
#include "runtime/stack.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/thread.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

enum {
    RUNTIME_BYTES = 1 * MIB,         /* LAPACK keeps large tables on the stack */
    LEAST_RECURSION_BYTES = 1 * MIB, /* thousands of calls, which is more than CPython allows */
    OWN_STACK_BYTES = 16 * MIB,
    LARGEST_STACK = 1024 * MIB, /* under `ulimit -s unlimited`, endless recursion must still end before memory does */
    GUARD_BYTES = 64 * KIB,
};

/* ---- The thread's own stack */

typedef struct {
    uintptr_t bottom, top;
} Span;

/* The main thread's stack is mapped as it grows, and a growth that exceeds `ulimit -v` is a crash. */
static int64_t dependable_bytes(int64_t size) {
    struct rlimit space;
    if (getrlimit(RLIMIT_AS, &space) || space.rlim_cur == RLIM_INFINITY || syscall(SYS_gettid) != getpid()) return size;
    size = min64(size, (int64_t)(space.rlim_cur / 8));
    return size > 4 * OWN_STACK_BYTES ? size : 0;
}

static Span find_stack(void) {
    pthread_attr_t attributes;
    if (pthread_getattr_np(pthread_self(), &attributes)) return (Span){1, 1};
    void *bottom;
    size_t size;
    pthread_attr_getstack(&attributes, &bottom, &size);
    pthread_attr_destroy(&attributes);
    uintptr_t top = (uintptr_t)bottom + size;
    return (Span){top - dependable_bytes(min64((int64_t)size, LARGEST_STACK)), top};
}

/* A caller that is not on its thread's stack is a coroutine, with a stack of unknown size. */
uintptr_t akc_stack_limit(int64_t frame_bytes) {
    static _Thread_local Span stack;
    if (!stack.top) stack = find_stack();
    uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    return here > stack.bottom && here < stack.top ? stack.bottom + RUNTIME_BYTES + frame_bytes : here;
}

/* ---- A stack of ours. The last one of the usual size is kept. */

static char *_Atomic spare;

static char *take_stack(int64_t size) {
    char *stack = size == OWN_STACK_BYTES ? atomic_exchange(&spare, NULL) : NULL;
    if (stack) return stack;
    stack = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (stack == MAP_FAILED) return NULL;
    madvise(stack, size, MADV_NOHUGEPAGE);
    mprotect(stack, GUARD_BYTES, PROT_NONE);
    return stack;
}

static void give_stack_back(char *stack, int64_t size) {
    if (size == OWN_STACK_BYTES) stack = atomic_exchange(&spare, stack);
    if (stack) munmap(stack, size);
}

typedef struct {
    AkcThread *thread;
    int32_t (*work)(AkcThread *, void *);
    void *data;
    int32_t status;
} Job;

/* Unlike swapcontext, it makes no system calls. */
__attribute__((visibility("hidden"))) void akc_call_on_stack(Job *job, void (*function)(Job *), char *top);
__asm__(".pushsection .text.akc_call_on_stack, \"ax\", @progbits\n"
        ".globl akc_call_on_stack\n"
        ".hidden akc_call_on_stack\n"
        ".type akc_call_on_stack, @function\n"
        "akc_call_on_stack:\n"
        "    .cfi_startproc\n"
        "    push %rbp\n"
        "    .cfi_def_cfa_offset 16\n"
        "    .cfi_offset %rbp, -16\n"
        "    mov %rsp, %rbp\n"
        "    .cfi_def_cfa_register %rbp\n"
        "    mov %rdx, %rsp\n"
        "    call *%rsi\n"
        "    leave\n"
        "    .cfi_def_cfa %rsp, 8\n"
        "    ret\n"
        "    .cfi_endproc\n"
        ".popsection");

#ifdef __SANITIZE_ADDRESS__

static void run_job(Job *job) {
    const void *caller_bottom;
    size_t caller_size;
    __sanitizer_finish_switch_fiber(NULL, &caller_bottom, &caller_size);
    job->status = job->work(job->thread, job->data);
    __sanitizer_start_switch_fiber(&(void *){NULL}, caller_bottom, caller_size);
}

static void run_on(char *stack, int64_t size, Job *job) {
    void *own_frames;
    __sanitizer_start_switch_fiber(&own_frames, stack, size);
    akc_call_on_stack(job, run_job, stack + size);
    __sanitizer_finish_switch_fiber(own_frames, NULL, NULL);
}

#else

static void run_job(Job *job) {
    job->status = job->work(job->thread, job->data);
}

static void run_on(char *stack, int64_t size, Job *job) {
    akc_call_on_stack(job, run_job, stack + size);
}

#endif

int32_t akc_with_stack(AkcThread *thread, int32_t (*work)(AkcThread *, void *), void *data) {
    uintptr_t limit = thread->header.stack_limit;
    if ((uintptr_t)__builtin_frame_address(0) > limit + LEAST_RECURSION_BYTES) return work(thread, data);
    int64_t kept = RUNTIME_BYTES + thread->run->program->frame_bytes;
    int64_t size = round_up(kept + OWN_STACK_BYTES / 2, OWN_STACK_BYTES);
    char *stack = take_stack(size);
    if (!stack) return akc_fail(thread, NO_SITE, "MemoryError", "there is no memory for a stack to run on");
    Job job = {thread, work, data, FAILED};
    thread->header.stack_limit = (uintptr_t)stack + kept;
    run_on(stack, size, &job);
    thread->header.stack_limit = limit;
    give_stack_back(stack, size);
    return job.status;
}
