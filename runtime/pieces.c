/* Threads take numbered pieces of work from one counter. */
#include "runtime/pieces.h"

#include <stdatomic.h>

#include "runtime/pool.h"

typedef struct {
    PieceTask task;
    void *job;
    int64_t count;
    _Atomic int64_t next;
} Queue;

static void take_pieces(void *argument, int worker) {
    Queue *queue = argument;
    for (int64_t piece; (piece = atomic_fetch_add_explicit(&queue->next, 1, memory_order_relaxed)) < queue->count;)
        queue->task(queue->job, piece, worker);
}

void akc_run_pieces(int threads, int64_t count, PieceTask task, void *job) {
    if (threads > 1 && count > 1)
        akc_pool_run((int)min64(threads, count), take_pieces, &(Queue){task, job, count, 0});
    else
        for (int64_t piece = 0; piece < count; piece++) task(job, piece, 0);
}

int akc_threads_for(AkcThread *thread, int64_t items, int64_t least) {
    return thread->in_region || items < 2 * least ? 1 : (int)min64(items / least, akc_rt_thread_count(thread));
}
