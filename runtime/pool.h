/* The process's threads. They start at first need, and again in a forked child. */
#ifndef AKC_RUNTIME_POOL_H
#define AKC_RUNTIME_POOL_H

#include <signal.h>

#include "runtime/common.h"

enum { MOST_THREADS = 512, POOL_SIGNAL = SIGURG };

typedef void (*PoolTask)(void *argument, int index);

/* Calls the task on this thread with index 0, and offers the indices from 1 to count - 1 to one worker each. An offer
 * that is still open when the caller's own call returns is withdrawn, and none is made while the pool serves another
 * caller, so index 0 must be ready to do everything. Returns when every call that began has returned. */
void akc_pool_run(int count, PoolTask task, void *argument);

/* Does each of the items from 0 to count - 1 once, on at most so many threads. `index` is the thread's, as above. */
void akc_pool_share(int threads, int64_t count, void (*task)(void *argument, int64_t item, int index), void *argument);

/* Sends each worker POOL_SIGNAL. Safe in a signal handler. */
void akc_pool_signal(void);

/* If not, no other thread is working for the caller. */
bool akc_pool_is_busy(void);

#endif
