/* Shadow memory: the reads, writes and atomics that each element has had in the current launch.
 *
 * Two of each kind are kept: the newest, and the one that is furthest from it among those not before it. Whatever a
 * barrier or a block's edge would order after both of them, it orders after the others too. */
#include <stdlib.h>

#include "runtime/races.h"

typedef struct {
    Access newest, other;
} Pair;

typedef struct {
    Pair pair;
    uint64_t bits, same_since; /* the value, and when it was first stored */
} Writes;

typedef struct {
    Pair pair;
    uint64_t released;
} Atomics;

/* Three arrays, so that the pages of a kind that never occurs are never touched. */
typedef struct {
    Pair *reads;
    Writes *writes;
    Atomics *atomics;
} Cells;

struct Shadow {
    int64_t bytes;
    int grain;      /* the bytes of the smallest access so far, or 0 */
    uint64_t since; /* what is older is forgotten */
    Cells cells;
};

static void free_cells(Cells cells) {
    free(cells.reads);
    free(cells.writes);
    free(cells.atomics);
}

void akc_shadow_free(Shadow *shadow) {
    if (shadow) free_cells(shadow->cells);
    free(shadow);
}

bool akc_shadow_watch(Shadow **shadow, int64_t bytes, uint64_t since) {
    if (*shadow && (*shadow)->bytes != bytes) {
        akc_shadow_free(*shadow);
        *shadow = NULL;
    }
    if (!*shadow) *shadow = calloc(1, sizeof **shadow);
    if (!*shadow) return false;
    (*shadow)->bytes = bytes;
    (*shadow)->since = since;
    return true;
}

bool akc_shadow_is_watched(const Shadow *shadow, uint64_t since) {
    return shadow && shadow->since == since;
}

static uint64_t part_of(uint64_t bits, int64_t part, int bytes) {
    return bits >> 8 * bytes * part & UINT64_MAX >> (64 - 8 * bytes);
}

static bool refine(Shadow *shadow, int grain) {
    int64_t count = divide_up(shadow->bytes, 8) * 8 / grain, parts = shadow->grain / grain;
    Cells old = shadow->cells;
    Cells cells = {calloc(count, sizeof(Pair)), calloc(count, sizeof(Writes)), calloc(count, sizeof(Atomics))};
    if (!cells.reads || !cells.writes || !cells.atomics) {
        free_cells(cells);
        return false;
    }
    for (int64_t i = 0; parts && i < count; i++) {
        cells.reads[i] = old.reads[i / parts];
        cells.atomics[i] = old.atomics[i / parts];
        cells.writes[i] = old.writes[i / parts];
        cells.writes[i].bits = part_of(cells.writes[i].bits, i % parts, grain);
    }
    free_cells(old);
    shadow->cells = cells;
    shadow->grain = grain;
    return true;
}

typedef struct {
    Races *races;
    uint64_t since;
    Conflict *earlier;
} Visit;

static bool is_concurrent(const Visit *v, Access access, bool is_read) {
    return access.time >= v->since && !akc_race_is_before(v->races, access, is_read);
}

/* Looks among the accesses before a time. */
static void find_conflict(const Visit *v, const Pair *pair, AkcRaceAccess kind, uint64_t until) {
    const Access both[] = {pair->other, pair->newest};
    for (size_t i = 0; i < COUNT_OF(both) && !v->earlier->access.time; i++)
        if (both[i].time < until && is_concurrent(v, both[i], kind == AKC_RACE_READ))
            *v->earlier = (Conflict){kind, both[i]};
}

static void remember(const Visit *v, Pair *pair, Access access, bool is_read) {
    if (!is_concurrent(v, pair->other, is_read)) pair->other = (Access){0};
    if (is_concurrent(v, pair->newest, is_read) &&
        (!pair->other.time || akc_race_distance(v->races, pair->newest.who, access.who) >
                                  akc_race_distance(v->races, pair->other.who, access.who)))
        pair->other = pair->newest;
    pair->newest = access;
}

/* All the stores that are kept stored one value, so a reader needs only one of them to be before it. */
static void find_unseen_write(const Visit *v, const Writes *writes) {
    const Pair *pair = &writes->pair;
    if (is_concurrent(v, pair->newest, false) && (pair->other.time < v->since || is_concurrent(v, pair->other, false)))
        find_conflict(v, pair, AKC_RACE_WRITE, UINT64_MAX);
}

/* Storing the value that the last store left changes nothing for it, nor for those who have read it since. */
static void visit_write(const Visit *v, Cells cell, Access access, uint64_t bits) {
    Writes *writes = cell.writes;
    if (writes->same_since < v->since || writes->bits != bits) {
        find_conflict(v, &writes->pair, AKC_RACE_WRITE, UINT64_MAX);
        *writes = (Writes){.bits = bits, .same_since = access.time};
    }
    find_conflict(v, cell.reads, AKC_RACE_READ, writes->same_since);
    find_conflict(v, &cell.atomics->pair, AKC_RACE_ATOMIC, UINT64_MAX);
    remember(v, &writes->pair, access, false);
}

/* An atomic takes effect before it is compared with plain accesses, since it may be what acquires them. */
static bool visit_atomic(const Visit *v, Cells cell, Conflict current) {
    if (!akc_race_synchronise(v->races, &cell.atomics->released, current.kind == AKC_RACE_FETCH)) return false;
    find_conflict(v, &cell.writes->pair, AKC_RACE_WRITE, UINT64_MAX);
    find_conflict(v, cell.reads, AKC_RACE_READ, UINT64_MAX);
    remember(v, &cell.atomics->pair, current.access, false);
    if (cell.writes->same_since) cell.writes->same_since = 0;
    return true;
}

bool akc_shadow_touch(Races *races, Shadow *shadow, Conflict current, int64_t offset, int size, uint64_t bits,
                      Conflict *earlier) {
    if (offset < 0 || offset > shadow->bytes - size) return true; /* an unchecked index */
    if ((!shadow->grain || size < shadow->grain) && !refine(shadow, size)) return false;
    Visit v = {races, shadow->since, earlier};
    for (int part = 0; part < size / shadow->grain; part++) {
        int64_t i = offset / shadow->grain + part;
        Cells cell = {shadow->cells.reads + i, shadow->cells.writes + i, shadow->cells.atomics + i};
        if (current.kind == AKC_RACE_READ) {
            find_unseen_write(&v, cell.writes);
            find_conflict(&v, &cell.atomics->pair, AKC_RACE_ATOMIC, UINT64_MAX);
            remember(&v, cell.reads, current.access, true);
        } else if (current.kind == AKC_RACE_WRITE) {
            visit_write(&v, cell, current.access, part_of(bits, part, shadow->grain));
        } else if (!visit_atomic(&v, cell, current)) {
            return false;
        }
    }
    return true;
}
