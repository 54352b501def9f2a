/* The thread pool.
 *
 * Each worker has one word of state, in a cache line of its own. A launch is a store to it, which a spinning worker
 * sees in well under a microsecond; a worker that has had nothing to do for a while sleeps on a futex. The caller never
 * waits for a worker that has not begun, so a short region is not held up by a slow wake-up or a crowded machine. */
#include "runtime/pool.h"

#include <limits.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/clock.h"

enum {
    WORKER_STACK = 16 * MIB,
    SPINS_BETWEEN_CLOCKS = 32,
    YIELD_AFTER_NANOSECONDS = 10 * 1000,
    SLEEP_AFTER_NANOSECONDS = 500 * 1000,
    NANOSECONDS_BETWEEN_MOVES = 10 * 1000 * 1000,
};

/* The caller moves IDLE or ASLEEP to OFFERED, OFFERED back to IDLE, and RUNNING to AWAITED. The worker does the rest.
 */
enum { IDLE, ASLEEP, OFFERED, RUNNING, AWAITED };

typedef struct {
    _Alignas(2 * CACHE_LINE) atomic_uint state; /* processors fetch lines in pairs */
    PoolTask task;
    void *argument;
    atomic_int callers_cpu;
    pthread_t id;
} Worker;

static struct {
    atomic_bool busy;
    atomic_int started; /* workers; changed only by the caller that made the pool busy */
    atomic_uint alarm;  /* sleeping workers wait on this, so that one system call wakes them all */
    Worker workers[MOST_THREADS - 1];
} pool;

static void futex(atomic_uint *word, int operation, unsigned value) {
    syscall(SYS_futex, word, operation, value, NULL, NULL, 0);
}

static bool change_state(Worker *worker, unsigned from, unsigned to) {
    return atomic_compare_exchange_strong(&worker->state, &from, to);
}

static void relax(void) {
#ifdef __x86_64__
    __builtin_ia32_pause();
#endif
}

/* Returns whether the state changed in time. It soon yields, in case the other side is waiting for this CPU. */
static bool spin_while(Worker *worker, unsigned state) {
    for (int64_t start = 0;;) {
        for (int i = 0; i < SPINS_BETWEEN_CLOCKS; i++) {
            if (atomic_load_explicit(&worker->state, memory_order_acquire) != state) return true;
            relax();
        }
        int64_t now = akc_rt_clock(MONOTONIC_CLOCK);
        if (!start) start = now;
        if (now - start > SLEEP_AFTER_NANOSECONDS) return false;
        if (now - start > YIELD_AFTER_NANOSECONDS) sched_yield();
    }
}

/* ---- The worker's side */

static void sleep_until_offered(Worker *worker) {
    if (!change_state(worker, IDLE, ASLEEP)) return;
    for (;;) {
        unsigned alarm = pool.alarm;
        if (worker->state != ASLEEP) return;
        futex(&pool.alarm, FUTEX_WAIT_PRIVATE, alarm);
    }
}

/* The kernel may start or wake a worker on its caller's CPU, and take many launches to part them. */
static void leave_callers_cpu(const Worker *worker, int64_t *last_move) {
    int cpu = sched_getcpu();
    if (cpu < 0 || cpu != atomic_load_explicit(&worker->callers_cpu, memory_order_relaxed)) return;
    int64_t now = akc_rt_clock(MONOTONIC_CLOCK);
    cpu_set_t allowed;
    if (now - *last_move < NANOSECONDS_BETWEEN_MOVES || sched_getaffinity(0, sizeof allowed, &allowed)) return;
    *last_move = now;
    cpu_set_t others = allowed;
    CPU_CLR(cpu, &others);
    if (sched_setaffinity(0, sizeof others, &others) == 0) sched_setaffinity(0, sizeof allowed, &allowed);
}

static void *work(void *argument) {
    Worker *worker = argument;
    for (int64_t last_move = 0;;) {
        if (!spin_while(worker, IDLE)) sleep_until_offered(worker);
        leave_callers_cpu(worker, &last_move);
        if (!change_state(worker, OFFERED, RUNNING)) continue;
        worker->task(worker->argument, (int)(worker - pool.workers) + 1);
        if (atomic_exchange(&worker->state, IDLE) == AWAITED) futex(&worker->state, FUTEX_WAKE_PRIVATE, 1);
    }
    return NULL;
}

/* ---- The caller's side */

static void forget_workers(void) {
    for (int i = 0; i < pool.started; i++) pool.workers[i].state = IDLE;
    pool.started = 0;
    pool.busy = false;
}

static void watch_for_forks(void) {
    pthread_atfork(NULL, NULL, forget_workers);
}

/* Starts as many as the system allows. They inherit a mask that leaves the host program's signals to its own threads.
 */
static void start_workers(int count) {
    sigset_t blocked, previous;
    sigfillset(&blocked);
    const int own[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, POOL_SIGNAL};
    for (size_t i = 0; i < COUNT_OF(own); i++) sigdelset(&blocked, own[i]);
    pthread_sigmask(SIG_SETMASK, &blocked, &previous);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, WORKER_STACK);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    for (Worker *worker = &pool.workers[pool.started]; pool.started < count; worker++, pool.started++)
        if (pthread_create(&worker->id, &attributes, work, worker)) break;
    pthread_attr_destroy(&attributes);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
}

static void offer(int count, PoolTask task, void *argument) {
    bool any_asleep = false;
    int cpu = sched_getcpu();
    for (Worker *worker = pool.workers; worker < pool.workers + count; worker++) {
        worker->task = task;
        worker->argument = argument;
        atomic_store_explicit(&worker->callers_cpu, cpu, memory_order_relaxed);
        any_asleep |= atomic_exchange(&worker->state, OFFERED) == ASLEEP;
    }
    if (!any_asleep) return;
    pool.alarm++;
    futex(&pool.alarm, FUTEX_WAKE_PRIVATE, INT_MAX);
}

static void withdraw_or_await(Worker *worker) {
    if (change_state(worker, OFFERED, IDLE) || spin_while(worker, RUNNING)) return;
    change_state(worker, RUNNING, AWAITED);
    while (worker->state == AWAITED) futex(&worker->state, FUTEX_WAIT_PRIVATE, AWAITED);
}

void akc_pool_run(int count, PoolTask task, void *argument) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_for_forks);
    if (atomic_exchange(&pool.busy, true)) {
        task(argument, 0);
        return;
    }
    if (pool.started < count - 1) start_workers(count - 1);
    int helpers = (int)min64(pool.started, count - 1);
    offer(helpers, task, argument);
    task(argument, 0);
    for (int i = 0; i < helpers; i++) withdraw_or_await(&pool.workers[i]);
    atomic_store_explicit(&pool.busy, false, memory_order_release);
}

typedef struct {
    void (*task)(void *argument, int64_t item, int index);
    void *argument;
    int64_t count, helping;
    _Atomic int64_t next;
} Queue;

static void take_items(void *argument, int index) {
    Queue *queue = argument;
    for (int64_t first; (first = atomic_fetch_add(&queue->next, queue->helping)) < queue->count;)
        for (int64_t item = first; item < min64(first + queue->helping, queue->count); item++)
            queue->task(queue->argument, item, index);
}

void akc_pool_share(int threads, int64_t count, void (*task)(void *argument, int64_t item, int index), void *argument) {
    enum { HELPINGS_PER_THREAD = 32 };
    if (threads > 1 && count > 1) {
        Queue queue = {task, argument, count, divide_up(count, threads * HELPINGS_PER_THREAD), 0};
        akc_pool_run((int)min64(threads, count), take_items, &queue);
        return;
    }
    for (int64_t item = 0; item < count; item++) task(argument, item, 0);
}

void akc_pool_signal(void) {
    for (int i = 0; i < pool.started; i++) pthread_kill(pool.workers[i].id, POOL_SIGNAL);
}

bool akc_pool_is_busy(void) {
    return atomic_load_explicit(&pool.busy, memory_order_relaxed);
}
