/* The race checker's state. docs/races.md says what it reports.
 *
 * A checked region runs on one CPU thread, a block or an iteration after another, and a clock ticks at each access. The
 * order in which they happen to run orders nothing: an earlier access is before a later one only if the later thread
 * has learnt of that time, at a barrier, at an operation of its warp, or from an atomic. */
#ifndef AKC_RUNTIME_RACES_H
#define AKC_RUNTIME_RACES_H

#include "runtime/buffer.h"

enum { LANES = 32, BLOCK_THREADS = 1 << AKC_RACE_THREAD_BITS };

typedef struct {
    uint64_t time : 40, site : 24; /* a time of 0 means none */
    int64_t who;                   /* as race_enter names it */
} Access;

/* ---- race_order.c: which accesses are before the current thread's next */

/* A fence covers its thread's accesses before one time, its warp's before another and its block's before a third. */
typedef struct {
    uint64_t own, warp, block;
    bool reaches_other_blocks;
} Fence;

/* An atomic that followed a fence. */
typedef struct {
    uint64_t time;
    int64_t who;
    Fence fence;
} Release;

typedef struct {
    uint64_t writes_seen[LANES], reads_seen[LANES]; /* the time up to which each lane's accesses are before */
    uint64_t acquired;                              /* the same for the releases of all threads */
    uint64_t barriers;
    Fence fence;
    uint32_t awaited; /* the lanes that it is waiting for */
    bool is_fence_new;
} Member;

typedef struct {
    int64_t number;
    uint64_t start, barriers, last_barrier;
    uint64_t acquired, acquired_since; /* by any of its threads: before the last barrier, and so far */
    Fence fence, fence_since;
    Member members[BLOCK_THREADS];
} Block;

struct Races {
    AkcRaceScope scope;
    int nesting; /* of the regions that run inside the checked one */
    uint64_t now, start;
    int64_t who, workers; /* iterations that are equal modulo `workers`, if it is not 0, share a thread */
    int64_t grid[3], block_size[3], shared_bytes;
    bool watches_all;
    Block block;
    Release *releases;
    int64_t release_count, release_capacity;
    Shadow *shared;
    char *report;
};

bool akc_race_is_before(const Races *races, Access access, bool is_read);
/* 0 for one thread, 1 for one warp, 2 for one block, and otherwise 3. */
int akc_race_distance(const Races *races, int64_t a, int64_t b);
/* An atomic on an element that was last released at `*released`. Returns false if there is no memory. */
bool akc_race_synchronise(Races *races, uint64_t *released, bool acquires);

/* ---- race_shadow.c: what has happened to each element */

typedef struct {
    AkcRaceAccess kind;
    Access access;
} Conflict;

/* Makes a shadow if there is none. Returns false if there is no memory. */
bool akc_shadow_watch(Shadow **shadow, int64_t bytes, uint64_t since);
bool akc_shadow_is_watched(const Shadow *shadow, uint64_t since);
/* Records an access, and gives an earlier one that it races with, if any. Returns false if there is no memory. */
bool akc_shadow_touch(Races *races, Shadow *shadow, Conflict current, int64_t offset, int size, uint64_t bits,
                      Conflict *earlier);
/* NULL is allowed. */
void akc_shadow_free(Shadow *shadow);

/* ---- race_report.c */

typedef struct {
    const char *array; /* may be empty */
    int64_t position;
    int rank;              /* negative if the layout is not known */
    const int64_t *layout; /* offset, shape, strides */
} Element;

/* NULL if there is no memory. */
char *akc_race_report(const Races *races, const AkcProgram *program, Element element, Conflict current,
                      Conflict earlier);

/* ---- races.c */

/* A race ends a run with its report, even if the program caught the error. */
void akc_races_finish(Run *run, AkcOutcome *outcome);

#endif
