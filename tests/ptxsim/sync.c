/* Where threads meet: shuffles, votes and the like within a warp, and barriers within a block. */
#include "machine.h"

enum { BARRIER_NUMBERS = 16 };

/* The lanes of a warp that wait at collectives, which need not be the same instruction. */
typedef struct {
    Mask lanes;
    const Path *path[WARP_SIZE];
    Mask members[WARP_SIZE];
    uint64_t value[WARP_SIZE];
} Meeting;

static uint64_t *lane_operand(const Path *path, int index, unsigned lane) {
    return &operand(path->frame, path->next, index)[lane];
}

static uint64_t truth(bool condition) {
    return condition ? UINT64_MAX : 0;
}

static void attend(Meeting *meeting, const Path *path) {
    const Type *type = path->next->type;
    uint64_t value_bits = low_bits(type ? type->bits : 0);
    meeting->lanes |= path->lanes;
    EACH_LANE(lane, path->lanes) {
        meeting->path[lane] = path;
        meeting->members[lane] = *lane_operand(path, SYNC_MEMBERS, lane);
        meeting->value[lane] = *lane_operand(path, SYNC_VALUE, lane) & value_bits;
        if (!(meeting->members[lane] >> lane & 1))
            fault(path->frame, path->next, lane, CUDA_ERROR_ILLEGAL_INSTRUCTION,
                  "the lane is not in its own member mask 0x%08x", meeting->members[lane]);
    }
}

static bool all_have_arrived(const Meeting *meeting, Mask group, unsigned leader) {
    if (group & ~meeting->lanes) return false;
    const Instr *expected = meeting->path[leader]->next;
    EACH_LANE(lane, group) {
        const Instr *instr = meeting->path[lane]->next;
        if (meeting->members[lane] != meeting->members[leader]) return false;
        if (instr->operation != expected->operation || instr->type != expected->type) return false;
    }
    return true;
}

static void shuffle(const Meeting *meeting, Mask group, Collective mode, int lane) {
    const Path *path = meeting->path[lane];
    int distance = *lane_operand(path, SYNC_LANE, lane) & 31;
    uint32_t clamp = *lane_operand(path, SYNC_CLAMP, lane), segment = clamp >> 8 & 31;
    int bound = (lane & segment) | (clamp & 31 & ~segment);
    int source = mode == SHUFFLE_UP          ? lane - distance
                 : mode == SHUFFLE_DOWN      ? lane + distance
                 : mode == SHUFFLE_BUTTERFLY ? lane ^ distance
                                             : (int)((lane & segment) | (distance & ~segment));
    bool in_range = mode == SHUFFLE_UP ? source >= bound : source <= bound;
    if (!in_range) source = lane;
    *lane_operand(path, SYNC_RESULT, lane) = group >> source & 1 ? meeting->value[source] : POISON;
    *lane_operand(path, SYNC_IN_RANGE, lane) = truth(in_range);
}

static Mask lanes_holding(const Meeting *meeting, Mask group, uint64_t value) {
    Mask holders = 0;
    EACH_LANE(lane, group) {
        holders |= (Mask)(meeting->value[lane] == value) << lane;
    }
    return holders;
}

static uint64_t reduce(const Meeting *meeting, Mask group, const Instr *instr) {
    uint64_t result = meeting->value[__builtin_ctz(group)];
    EACH_LANE(lane, group & (group - 1)) {
        result = combine_integers(instr->operation - REDUCE, instr->type, result, meeting->value[lane]);
    }
    return result;
}

/* The result of a collective that gives every lane the same. */
static uint64_t common_result(const Meeting *meeting, Mask group, const Instr *instr) {
    Mask ballot = group & ~lanes_holding(meeting, group, 0);
    switch (instr->operation) {
    case VOTE_ALL: return truth(ballot == group);
    case VOTE_ANY: return truth(ballot != 0);
    case VOTE_UNIFORM: return truth(ballot == group || ballot == 0);
    case VOTE_BALLOT: return ballot;
    case MATCH_ALL: return lanes_holding(meeting, group, meeting->value[__builtin_ctz(group)]) == group ? group : 0;
    case WARP_BARRIER: return 0;
    default: return reduce(meeting, group, instr);
    }
}

static void exchange(const Meeting *meeting, Mask group, const Instr *instr) {
    bool is_shuffle = instr->operation <= SHUFFLE_INDEX, is_match = instr->operation == MATCH_ANY;
    uint64_t result = is_shuffle || is_match ? 0 : common_result(meeting, group, instr);
    EACH_LANE(lane, group) {
        if (is_shuffle) {
            shuffle(meeting, group, instr->operation, lane);
            continue;
        }
        if (is_match) result = lanes_holding(meeting, group, meeting->value[lane]);
        *lane_operand(meeting->path[lane], SYNC_RESULT, lane) = result;
        *lane_operand(meeting->path[lane], SYNC_IN_RANGE, lane) = truth(result != 0);
    }
}

bool complete_collectives(Warp *warp) {
    Meeting meeting = {0};
    for (const Path *path = warp->paths; path < warp->paths + warp->path_count; path++)
        if (path->state == PATH_AT_COLLECTIVE) attend(&meeting, path);
    Mask completed = 0;
    EACH_LANE(leader, meeting.lanes) {
        Mask group = meeting.members[leader] & warp->alive;
        if (completed >> leader & 1 || !all_have_arrived(&meeting, group, leader)) continue;
        exchange(&meeting, group, meeting.path[leader]->next);
        completed |= group;
    }
    resume_lanes(warp, completed);
    return completed != 0;
}

typedef struct {
    uint32_t warps; /* a bit for each whose live lanes have all arrived */
    uint32_t expected_threads, threads, true_threads;
} Barrier;

static uint32_t barrier_number(const Path *path) {
    unsigned lane = __builtin_ctz(path->lanes);
    uint32_t number = *lane_operand(path, BARRIER_NUMBER, lane);
    if (number >= BARRIER_NUMBERS)
        fault(path->frame, path->next, lane, CUDA_ERROR_ILLEGAL_INSTRUCTION, "there is no barrier %u", number);
    return number;
}

static bool whole_warp_waits(const Warp *warp) {
    const Path *first = warp->paths, *end = first + warp->path_count;
    for (const Path *path = first; path < end; path++) {
        if (path->state != PATH_AT_BARRIER || barrier_number(path) != barrier_number(first)) return false;
        if (path->next != first->next && (path->next->flags | first->next->flags) & FLAG_ALIGNED)
            fault(path->frame, path->next, __builtin_ctz(path->lanes), CUDA_ERROR_LAUNCH_FAILED,
                  "divergent aligned barrier: other lanes of this warp wait at line %d", first->next->line);
    }
    return first < end;
}

static void arrive(Barrier *barrier, const Warp *warp) {
    barrier->warps |= 1u << warp->index;
    for (const Path *path = warp->paths; path < warp->paths + warp->path_count; path++) {
        if (path->next->operands[BARRIER_THREADS])
            barrier->expected_threads = *lane_operand(path, BARRIER_THREADS, __builtin_ctz(path->lanes));
        EACH_LANE(lane, path->next->operands[BARRIER_VALUE] ? path->lanes : 0) {
            barrier->threads++;
            barrier->true_threads += *lane_operand(path, BARRIER_VALUE, lane) & 1;
        }
    }
}

static void depart(const Barrier *barrier, Warp *warp) {
    const uint64_t results[] = {
        [BARRIER_COUNT] = barrier->true_threads,
        [BARRIER_AND] = truth(barrier->true_threads == barrier->threads),
        [BARRIER_OR] = truth(barrier->true_threads > 0),
    };
    for (const Path *path = warp->paths; path < warp->paths + warp->path_count; path++) {
        EACH_LANE(lane, path->next->operands[BARRIER_RESULT] ? path->lanes : 0) {
            *lane_operand(path, BARRIER_RESULT, lane) = results[path->next->operation];
        }
    }
    resume_lanes(warp, warp->alive);
}

bool complete_barriers(Block *block) {
    Barrier barriers[BARRIER_NUMBERS] = {0};
    uint32_t live_warps = 0;
    for (const Warp *warp = block->warps; warp < block->warps + block->warp_count; warp++) {
        if (warp->alive) live_warps |= 1u << warp->index;
        if (whole_warp_waits(warp)) arrive(&barriers[barrier_number(warp->paths)], warp);
    }
    bool any = false;
    for (const Barrier *barrier = barriers; barrier < barriers + BARRIER_NUMBERS; barrier++) {
        uint32_t arrived_threads = __builtin_popcount(barrier->warps) * WARP_SIZE;
        if (barrier->expected_threads ? arrived_threads < barrier->expected_threads : barrier->warps != live_warps)
            continue;
        EACH_LANE(index, barrier->warps) {
            depart(barrier, &block->warps[index]);
            any = true;
        }
    }
    return any;
}
