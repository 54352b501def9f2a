/* Interrupts, at no cost to the loops that they stop.
 *
 * Generated code holds no lock, so a thread can be taken out of it at any instruction. Once a run is interrupted, a
 * timer signals its threads every millisecond, and each jumps to its landing when a signal finds it in such code.
 * It first releases what the functions that it is leaving own. */
#include "runtime/interrupt.h"

#include <dlfcn.h>
#include <errno.h>
#include <setjmp.h>
#include <sys/syscall.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#include "runtime/pool.h"

enum { TICK_NANOSECONDS = 1000 * 1000, NO_TIMER = -1, MOST_TICKS_IN_TRANSIT = 500 };

typedef struct Landing {
    jmp_buf place;
    struct Landing *outer;
    Run *run;
    AkcThread *thread;
    AkcFrame *frame;      /* the thread's, when it came here */
    int ticks_in_transit; /* that it has let pass */
    volatile int timer;   /* the kernel's number for it */
} Landing;

static _Thread_local Landing *volatile innermost;

/* Generated code is the only kind that belongs to no loaded file. */
static bool is_in_generated_code(const ucontext_t *context) {
    Dl_info file;
    return !dladdr((void *)context->uc_mcontext.gregs[REG_RIP], &file);
}

static _Noreturn void leave_for(Landing *landing) {
    AkcThreadHeader *header = &landing->thread->header;
    for (; header->frame != landing->frame; header->frame = header->frame->outer)
        akc_rt_release_slots(header->frame->slots, header->frame->slot_count);
    _longjmp(landing->place, 1);
}

/* To lose a reference is better than never to stop. */
static bool should_wait(Landing *landing) {
    return landing->thread->header.has_reference_in_transit && ++landing->ticks_in_transit < MOST_TICKS_IN_TRANSIT;
}

static void on_tick(int number, siginfo_t *cause, void *context) {
    (void)number;
    Landing *landing = innermost;
    if (!landing || !landing->run->is_interrupted) return;
    int code = errno;
    if (cause->si_code == SI_TIMER) akc_pool_signal();
    if (is_in_generated_code(context) && !should_wait(landing)) leave_for(landing);
    errno = code;
}

/* The C library's timer_create is not safe in a signal handler, but the system call is. */
static int start_ticks(void) {
    sigaction(POOL_SIGNAL, &(struct sigaction){.sa_sigaction = on_tick, .sa_flags = SA_SIGINFO | SA_RESTART}, NULL);
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = POOL_SIGNAL};
    event._sigev_un._tid = (pid_t)syscall(SYS_gettid);
    int timer;
    if (syscall(SYS_timer_create, CLOCK_MONOTONIC, &event, &timer)) return NO_TIMER;
    struct itimerspec period = {{0, TICK_NANOSECONDS}, {0, TICK_NANOSECONDS}};
    syscall(SYS_timer_settime, timer, 0, &period, NULL);
    return timer;
}

void akc_interrupt_run(void) {
    Landing *landing = innermost;
    if (!landing || landing->run->is_interrupted) return;
    while (landing->outer && landing->outer->run == landing->run) landing = landing->outer;
    int code = errno;
    landing->run->is_interrupted = true;
    landing->timer = start_ticks();
    errno = code;
}

void akc_leave_if_interrupted(void) {
    Landing *landing = innermost;
    if (landing && landing->run->is_interrupted) leave_for(landing);
}

/* The handler was left by a jump, so its signal is still blocked. */
static int32_t land(AkcThread *thread) {
    sigset_t tick;
    sigemptyset(&tick);
    sigaddset(&tick, POOL_SIGNAL);
    pthread_sigmask(SIG_UNBLOCK, &tick, NULL);
    return akc_check_interrupt(thread, NO_SITE);
}

int32_t akc_interruptibly(AkcThread *thread, int32_t (*work)(AkcThread *, void *), void *data) {
    Landing landing;
    landing.outer = innermost;
    landing.run = thread->run;
    landing.thread = thread;
    landing.frame = thread->header.frame;
    landing.ticks_in_transit = 0;
    landing.timer = NO_TIMER;
    int32_t status;
    if (_setjmp(landing.place)) {
        status = land(thread);
    } else {
        innermost = &landing;
        status = work(thread, data);
    }
    innermost = landing.outer;
    if (landing.timer != NO_TIMER) syscall(SYS_timer_delete, landing.timer);
    return status;
}

int akc_write_outside(const Run *run, int descriptor, const Writer *text) {
    Landing *landing = innermost;
    innermost = NULL;
    int code = text->length ? run->options.write(run->options.context, descriptor, text->data, text->length) : 0;
    innermost = landing;
    return code;
}
