/* The order that barriers, warp operations, and fences with atomics put on the threads of a checked region. */
#include <stddef.h>
#include <stdlib.h>

#include "runtime/races.h"

enum { SAME_THREAD, SAME_WARP, SAME_BLOCK, APART };

static uint64_t later(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

static int64_t block_of(int64_t who) {
    return who >> AKC_RACE_THREAD_BITS;
}

static int thread_of(int64_t who) {
    return (int)(who & (BLOCK_THREADS - 1));
}

/* NULL unless a kernel is being checked. */
static Races *kernel_races(const AkcThread *thread) {
    Races *races = thread->run->races;
    return races && races->scope == AKC_RACE_GRID && thread->in_region ? races : NULL;
}

static Member *current(Races *races) {
    return &races->block.members[thread_of(races->who)];
}

int akc_race_distance(const Races *races, int64_t a, int64_t b) {
    if (a == b || (races->workers && (uint64_t)a % races->workers == (uint64_t)b % races->workers)) return SAME_THREAD;
    if (races->scope != AKC_RACE_GRID || block_of(a) != block_of(b)) return APART;
    return a / LANES == b / LANES ? SAME_WARP : SAME_BLOCK;
}

static int64_t first_release_after(const Races *races, uint64_t time) {
    int64_t low = 0, high = races->release_count;
    while (low < high) {
        int64_t middle = low + (high - low) / 2;
        if (races->releases[middle].time > time)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

/* Whether the access's block has released it by a time. A block's releases are next to each other. */
static bool is_released(const Races *races, Access access, uint64_t by, bool to_other_block) {
    for (int64_t i = first_release_after(races, access.time); i < races->release_count; i++) {
        const Release *release = &races->releases[i];
        int distance = akc_race_distance(races, release->who, access.who);
        if (release->time > by || distance == APART) break;
        const Fence *fence = &release->fence;
        uint64_t until = later(fence->block, distance == SAME_THREAD ? fence->own
                                             : distance == SAME_WARP ? fence->warp
                                                                     : 0);
        if (access.time < until && (fence->reaches_other_blocks || !to_other_block)) return true;
    }
    return false;
}

bool akc_race_is_before(const Races *races, Access access, bool is_read) {
    int distance = akc_race_distance(races, access.who, races->who);
    if (distance == SAME_THREAD) return true;
    if (races->scope != AKC_RACE_GRID) return false;
    const Block *block = &races->block;
    const Member *member = &block->members[thread_of(races->who)];
    if (distance != APART && access.time < block->last_barrier) return true;
    if (distance == SAME_WARP && access.time < (is_read ? member->reads_seen : member->writes_seen)[access.who % LANES])
        return true;
    uint64_t acquired = later(member->acquired, block->acquired);
    return access.time < acquired && is_released(races, access, acquired, distance == APART);
}

static bool add_release(Races *races, Fence fence) {
    if (races->release_count == races->release_capacity) {
        int64_t capacity = 2 * races->release_capacity + BLOCK_THREADS;
        Release *grown = realloc(races->releases, capacity * sizeof *grown);
        if (!grown) return false;
        races->releases = grown;
        races->release_capacity = capacity;
    }
    races->releases[races->release_count++] = (Release){races->now, races->who, fence};
    return true;
}

bool akc_race_synchronise(Races *races, uint64_t *released, bool acquires) {
    if (races->scope != AKC_RACE_GRID) return true;
    Block *block = &races->block;
    Member *member = current(races);
    if (acquires) {
        member->acquired = later(member->acquired, *released);
        block->acquired_since = later(block->acquired_since, *released);
    }
    if (!member->fence.own && !block->fence.block) return true;
    *released = races->now;
    if (!member->is_fence_new) return true;
    member->is_fence_new = false;
    return (!member->fence.own || add_release(races, member->fence)) &&
           (!block->fence.block || add_release(races, block->fence));
}

static void start_block(Races *races, int64_t number) {
    Block *block = &races->block;
    int64_t threads = round_up(races->block_size[0] * races->block_size[1] * races->block_size[2], LANES);
    memset(block, 0, offsetof(Block, members) + threads * sizeof(Member));
    block->number = number;
    block->start = ++races->now;
}

void akc_rt_race_enter(AkcThread *thread, int64_t who) {
    Races *races = thread->run->races;
    if (!races || races->scope == AKC_RACE_NONE || races->nesting) return;
    races->who = who;
    if (races->workers) thread->index = (int)((uint64_t)who % races->workers);
    if (races->scope == AKC_RACE_GRID && block_of(who) != races->block.number) start_block(races, block_of(who));
}

void akc_rt_race_fence(AkcThread *thread, int64_t reaches_other_blocks) {
    Races *races = kernel_races(thread);
    if (!races) return;
    Member *member = current(races);
    member->fence = (Fence){++races->now, 0, races->block.last_barrier, reaches_other_blocks};
    for (int lane = 0; lane < LANES; lane++) member->fence.warp = later(member->fence.warp, member->writes_seen[lane]);
    member->is_fence_new = true;
    races->block.fence_since.own = races->now;
    races->block.fence_since.reaches_other_blocks |= reaches_other_blocks;
}

/* The first thread to come out of a barrier shows that all have reached it. Any thread may then release what was fenced
 * before it. */
void akc_rt_race_barrier(AkcThread *thread) {
    Races *races = kernel_races(thread);
    if (!races) return;
    Block *block = &races->block;
    Member *member = current(races);
    if (++member->barriers > block->barriers) {
        block->barriers++;
        block->last_barrier = ++races->now;
        block->acquired = block->acquired_since;
        if (block->fence_since.own) block->fence = (Fence){0, 0, races->now, block->fence_since.reaches_other_blocks};
        block->fence_since = (Fence){0};
    }
    member->is_fence_new |= block->fence.block == block->last_barrier;
}

void akc_rt_race_arrive(AkcThread *thread, int64_t mask) {
    Races *races = kernel_races(thread);
    if (races) current(races)->awaited = (uint32_t)mask;
}

/* The first lane to leave shares out what all that waited with it have seen. */
void akc_rt_race_leave(AkcThread *thread, int64_t orders_writes) {
    Races *races = kernel_races(thread);
    if (!races || !current(races)->awaited) return;
    Member *warp = &races->block.members[thread_of(races->who) / LANES * LANES], all = {0};
    uint32_t mask = current(races)->awaited;
    uint64_t now = ++races->now;
    for (int lane = 0; lane < LANES; lane++) {
        if (!(mask >> lane & 1)) continue;
        all.reads_seen[lane] = all.writes_seen[lane] = now;
        all.acquired = later(all.acquired, warp[lane].acquired);
        for (int other = 0; other < LANES && mask != UINT32_MAX; other++) {
            all.reads_seen[other] = later(all.reads_seen[other], warp[lane].reads_seen[other]);
            all.writes_seen[other] = later(all.writes_seen[other], warp[lane].writes_seen[other]);
        }
    }
    for (int lane = 0; lane < LANES; lane++) {
        if (!(mask >> lane & 1) || warp[lane].awaited != mask) continue;
        warp[lane].awaited = 0;
        warp[lane].acquired = all.acquired;
        memcpy(warp[lane].reads_seen, all.reads_seen, sizeof all.reads_seen);
        if (orders_writes) memcpy(warp[lane].writes_seen, all.writes_seen, sizeof all.writes_seen);
    }
}
