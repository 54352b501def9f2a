/* The race checker's calls at the edges of a region and at each access. */
#include "runtime/races.h"

#include <stdlib.h>

#include "runtime/buffer.h"

static Races *checked(const AkcThread *thread) {
    Races *races = thread->run->races;
    return races && races->scope != AKC_RACE_NONE ? races : NULL;
}

static bool is_on_heap(const AkcObject *buffer) {
    return buffer->references != AKC_IMMORTAL;
}

int32_t akc_rt_race_begin(AkcThread *thread, int64_t site, int64_t scope, int64_t watches_all, int64_t asks_thread,
                          const uint64_t *sizes) {
    Run *run = thread->run;
    if (thread->in_region) {
        if (checked(thread)) run->races->nesting++;
        return OK;
    }
    if (!run->races) run->races = calloc(1, sizeof *run->races);
    Races *races = run->races;
    if (!races) return akc_fail_no_memory(thread, site);
    races->scope = (AkcRaceScope)scope;
    races->nesting = 0;
    races->start = ++races->now;
    races->workers = asks_thread && scope == AKC_RACE_LOOP ? akc_rt_thread_count(thread) : 0;
    races->watches_all = watches_all;
    races->release_count = 0;
    races->block.number = -1;
    if (scope != AKC_RACE_GRID) return OK;
    memcpy(races->grid, sizes, sizeof races->grid);
    memcpy(races->block_size, sizes + 3, sizeof races->block_size);
    races->shared_bytes = (int64_t)sizes[6];
    return OK;
}

int32_t akc_rt_race_watch(AkcThread *thread, int64_t site, AkcObject *buffer) {
    if (thread->in_region || !is_on_heap(buffer)) return OK;
    bool has_memory = akc_shadow_watch(&as_buffer(buffer)->shadow, buffer->length, thread->run->races->start);
    return has_memory ? OK : akc_fail_no_memory(thread, site);
}

void akc_rt_race_end(AkcThread *thread) {
    Races *races = checked(thread);
    if (!races) return;
    if (thread->in_region) {
        races->nesting--;
        return;
    }
    races->scope = AKC_RACE_NONE;
    thread->index = 0;
}

/* Gives NULL for memory that is private, or that the region never writes. Each block has new shared memory. */
static bool find_shadow(Races *races, AkcObject *buffer, bool is_shared, Shadow **found) {
    if (!is_shared && !is_on_heap(buffer)) return true;
    Shadow **shadow = is_shared ? &races->shared : &as_buffer(buffer)->shadow;
    uint64_t since = is_shared ? races->block.start : races->start;
    if (!akc_shadow_is_watched(*shadow, since)) {
        if (!is_shared && !races->watches_all) return true;
        if (!akc_shadow_watch(shadow, is_shared ? races->shared_bytes : buffer->length, since)) return false;
    }
    *found = *shadow;
    return true;
}

int32_t akc_rt_race_access(AkcThread *thread, int64_t site, const char *array, AkcObject *buffer, int64_t shared_offset,
                           int64_t position, int64_t kind, int64_t size, int64_t bits, const uint64_t *words) {
    Races *races = thread->in_region ? checked(thread) : NULL;
    Shadow *shadow = NULL;
    if (races && !find_shadow(races, buffer, shared_offset >= 0, &shadow)) return akc_fail_no_memory(thread, site);
    if (!shadow) return OK;
    Conflict current = {(AkcRaceAccess)kind, {++races->now, site, races->who}}, earlier = {0};
    int64_t offset = (int64_t)((uint64_t)max64(shared_offset, 0) + (uint64_t)position * (uint64_t)size);
    if (!akc_shadow_touch(races, shadow, current, offset, (int)size, bits, &earlier))
        return akc_fail_no_memory(thread, site);
    if (!earlier.access.time) return OK;
    Element element = {array, position, (int)words[0], (const int64_t *)words + 1};
    if (!races->report) races->report = akc_race_report(races, thread->run->program, element, current, earlier);
    return akc_fail(thread, site, "RuntimeError", "data race");
}

void akc_races_finish(Run *run, AkcOutcome *outcome) {
    Races *races = run->races;
    if (!races) return;
    if (races->report) {
        free(outcome->message);
        outcome->message = races->report;
        outcome->status = 1;
    }
    akc_shadow_free(races->shared);
    free(races->releases);
    free(races);
}
