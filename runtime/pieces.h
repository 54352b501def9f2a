/* Spreads the runtime's own work over the thread pool. */
#ifndef AKC_RUNTIME_PIECES_H
#define AKC_RUNTIME_PIECES_H

#include "runtime/thread.h"

/* `worker` is below the number of threads, and no two calls that overlap in time have the same one. */
typedef void (*PieceTask)(void *job, int64_t piece, int worker);

/* Calls the task once for each piece below `count`, in any order. */
void akc_run_pieces(int threads, int64_t count, PieceTask task, void *job);

/* How many threads to use, if each should have at least `least` of the items. */
int akc_threads_for(AkcThread *thread, int64_t items, int64_t least);

/* Where a piece starts, when the items are cut into `count` nearly equal pieces. */
static inline int64_t piece_start(int64_t items, int64_t count, int64_t piece) {
    return count == 1 ? piece * items : piece * (items / count) + min64(piece, items % count);
}

#endif
