/* Runs a parallel region on the CPU.
 *
 * Each thread starts with an equal share of the range, the same at every launch, so that its part of a stencil stays in
 * its cache. It works from the front in shrinking chunks, and then steals the back half of another thread's share.
 *
 * After a failure, only the chunks before it are still handed out. The error is therefore the one that a single thread
 * would have met first. */
#include <stdatomic.h>
#include <stdlib.h>

#include "runtime/interrupt.h"
#include "runtime/plan.h"
#include "runtime/pool.h"
#include "runtime/stack.h"
#include "runtime/tree.h"

enum { CHUNKS_PER_SHARE = 16, FRACTION_TAKEN = 4 };

/* Grains. Both ends change in one atomic operation. */
typedef struct {
    _Alignas(8) int32_t begin;
    int32_t end;
} Range;

typedef struct {
    _Alignas(CACHE_LINE) _Atomic Range range;
} Share;

typedef struct {
    Launch launch;
    Plan plan;
    AkcThread *caller;
    Run *run;
    int thread_count; /* the caller's setting */
    Share *shares;
    uint64_t *partials; /* a subtree's result for each grain */
    atomic_int first_failed_grain;
    pthread_mutex_t error_lock;
    Error error;
} Job;

/* ---- Running iterations */

static int32_t reduce_range(AkcThread *thread, const Launch *launch, int64_t block, int64_t begin, int64_t end,
                            uint64_t *result) {
    int width = launch->region->reduction_count;
    uint64_t stack[TREE_LEVELS * width];
    Tree tree = {launch->combine, width, stack, 0};
    for (int64_t next; begin < end; begin = next) {
        next = begin + min64(block, end - begin);
        if (launch->chunk(thread, launch->captures, begin, next, akc_tree_next_leaf(&tree))) return FAILED;
        akc_tree_add(&tree);
    }
    memcpy(result, akc_tree_root(&tree), width * sizeof *result);
    return OK;
}

static int32_t run_alone(AkcThread *thread, const Launch *launch, const Plan *plan) {
    int width = launch->region->reduction_count;
    if (width == 0) return launch->chunk(thread, launch->captures, 0, launch->count, NULL);
    uint64_t total[width];
    bool is_one_block = launch->count <= plan->unit;
    if (is_one_block ? launch->chunk(thread, launch->captures, 0, launch->count, total)
                     : reduce_range(thread, launch, plan->unit, 0, launch->count, total))
        return FAILED;
    launch->combine(launch->results, total);
    return OK;
}

static int64_t first_iteration(const Job *job, int grain) {
    return grain < job->plan.grain_count ? grain * job->plan.grain : job->launch.count;
}

static int32_t run_grains(AkcThread *thread, const Job *job, Range range) {
    const Launch *launch = &job->launch;
    int width = launch->region->reduction_count;
    if (width == 0)
        return launch->chunk(thread, launch->captures, first_iteration(job, range.begin),
                             first_iteration(job, range.end), NULL);
    for (int grain = range.begin; grain < range.end; grain++)
        if (reduce_range(thread, launch, job->plan.unit, first_iteration(job, grain), first_iteration(job, grain + 1),
                         job->partials + grain * width))
            return FAILED;
    return OK;
}

/* ---- Sharing them out */

static int grains_wanted(Job *job, Range range) {
    bool is_wanted = range.begin < atomic_load_explicit(&job->first_failed_grain, memory_order_relaxed);
    return is_wanted ? range.end - range.begin : 0;
}

static bool take_front(Job *job, Share *share, Range *taken) {
    bool is_even = job->launch.region->cost > 0; /* no iteration has a loop of unknown length */
    int64_t largest = divide_up(job->plan.grain_count, job->plan.threads * (is_even ? 1 : CHUNKS_PER_SHARE));
    Range left = share->range;
    do {
        int available = grains_wanted(job, left);
        if (available == 0) return false;
        *taken =
            (Range){left.begin, left.begin + (int)min64(largest, divide_up(available, is_even ? 2 : FRACTION_TAKEN))};
    } while (!atomic_compare_exchange_weak(&share->range, &left, ((Range){taken->end, left.end})));
    return true;
}

static bool steal_back(Job *job, Share *victim, Share *thief) {
    Range left = victim->range;
    int middle;
    do {
        int available = grains_wanted(job, left);
        if (available == 0) return false;
        middle = left.begin + available / 2;
    } while (!atomic_compare_exchange_weak(&victim->range, &left, ((Range){left.begin, middle})));
    thief->range = (Range){middle, left.end};
    return true;
}

static bool next_chunk(Job *job, int index, Range *chunk) {
    int threads = job->plan.threads;
    Share *own = &job->shares[index];
    for (int distance = 1; !take_front(job, own, chunk);) {
        while (distance < threads && !steal_back(job, &job->shares[(index + distance) % threads], own)) distance++;
        if (distance == threads) return false;
    }
    return true;
}

static void record_failure(AkcThread *thread, Job *job, int grain) {
    pthread_mutex_lock(&job->error_lock);
    if (grain < job->first_failed_grain) {
        job->first_failed_grain = grain;
        akc_error_move(&job->error, &thread->error);
    }
    pthread_mutex_unlock(&job->error_lock);
    akc_error_clear(&thread->error);
}

static int32_t take_chunks(AkcThread *thread, void *job) {
    for (Range chunk; next_chunk(job, thread->index, &chunk);)
        if (run_grains(thread, job, chunk)) record_failure(thread, job, chunk.begin);
    return OK;
}

static int32_t run_chunks(AkcThread *thread, void *job) {
    if (akc_interruptibly(thread, take_chunks, job)) record_failure(thread, job, 0);
    return OK;
}

static void take_part(void *argument, int index) {
    Job *job = argument;
    if (index == 0) {
        run_chunks(job->caller, job);
        return;
    }
    AkcThread worker;
    akc_thread_start(&worker, job->run);
    worker.index = index;
    worker.thread_count = job->thread_count;
    worker.in_region = true;
    /* A worker that cannot have a stack leaves its share to the others. */
    if (akc_with_stack(&worker, run_chunks, job)) akc_error_clear(&worker.error);
}

static int32_t run_together(AkcThread *thread, const Launch *launch, const Plan *plan, uint64_t *partials) {
    int threads = plan->threads, grains = (int)plan->grain_count;
    Share shares[threads];
    for (int i = 0; i < threads; i++)
        atomic_init(&shares[i].range, ((Range){i * grains / threads, (i + 1) * grains / threads}));
    Job job = {*launch,
               *plan,
               thread,
               thread->run,
               thread->thread_count,
               shares,
               partials,
               grains,
               .error_lock = PTHREAD_MUTEX_INITIALIZER};
    akc_pool_run(threads, take_part, &job);
    if (job.first_failed_grain < grains) {
        akc_error_move(&thread->error, &job.error);
        return FAILED;
    }
    if (partials) akc_tree_reduce(launch->combine, launch->region->reduction_count, partials, grains, launch->results);
    return OK;
}

static int32_t run_plan(AkcThread *thread, const Launch *launch, const Plan *plan) {
    int width = launch->region->reduction_count;
    if (plan->threads == 1) return run_alone(thread, launch, plan);
    if (width == 0) return run_together(thread, launch, plan, NULL);
    uint64_t *partials = malloc(plan->grain_count * width * sizeof *partials);
    int32_t status = partials ? run_together(thread, launch, plan, partials) : run_alone(thread, launch, plan);
    free(partials);
    return status;
}

int32_t akc_launch_on_cpu(AkcThread *thread, const Launch *launch) {
    Plan plan = akc_plan(thread, launch);
    bool was_in_region = thread->in_region;
    thread->in_region = true;
    int32_t status = run_plan(thread, launch, &plan);
    thread->in_region = was_in_region;
    return status;
}
