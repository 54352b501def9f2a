/* Runs one warp.
 *
 * Lanes that branch apart become separate paths. The path in the deepest call, and then at the lowest address, runs
 * until it reaches another, and the two merge; layout.c orders the code so that this happens at the first chance.
 * A path that seems to be spinning yields, so that the holder of a lock can run, as on any GPU since Volta. */
#include "machine.h"
#include "settings.h"

enum { MAX_CALL_DEPTH = 1024, POLLS_BEFORE_YIELD = 256 };

static void fill_row(Row *row, uint64_t value) {
    for (int lane = 0; lane < WARP_SIZE; lane++) row->lane[lane] = value;
}

static Frame *new_frame(Function *function) {
    Arena *arena = &function->module->arena;
    Frame *frame = NEW(arena, Frame, 1);
    frame->function = function;
    frame->rows = NEW(arena, Row, function->slot_count);
    frame->local = NEW(arena, uint8_t, function->local_size *WARP_SIZE);
    poison(frame->rows, function->slot_count * sizeof(Row));
    for (uint32_t i = 0; i < function->constant_count; i++)
        fill_row(&frame->rows[function->constants[i].slot], function->constants[i].value);
    return frame;
}

/* Frames are recycled, so their constants are filled in once and their rows stay in the cache. */
static Frame *enter_frame(Warp *warp, Function *function, Frame *caller, Mask lanes) {
    Frame *frame = function->spare_frames ? function->spare_frames : new_frame(function);
    function->spare_frames = frame->caller;
    frame->warp = warp;
    frame->caller = caller;
    frame->depth = caller ? caller->depth + 1 : 0;
    frame->lanes = lanes;
    fill_row(&frame->rows[SLOT_LOCAL_BASE], region_base(frame->depth));
    poison(frame->local, function->local_size * WARP_SIZE);
    return frame;
}

/* Returns the caller's frame. */
static Frame *leave_frame(Frame *frame, Mask lanes) {
    Frame *caller = frame->caller;
    frame->lanes &= ~lanes;
    if (!frame->lanes) {
        frame->caller = frame->function->spare_frames;
        frame->function->spare_frames = frame;
    }
    return caller;
}

static void add_path(Frame *frame, const Instr *next, Mask lanes, PathState state) {
    if (!lanes) return;
    Warp *warp = frame->warp;
    for (Path *path = warp->paths; path < warp->paths + warp->path_count; path++) {
        if (path->next == next && path->frame == frame && path->state == state) {
            path->lanes |= lanes;
            return;
        }
    }
    warp->paths[warp->path_count++] = (Path){frame, next, lanes, state};
}

void resume_lanes(Warp *warp, Mask lanes) {
    for (uint32_t i = warp->path_count; i-- > 0;) {
        Path path = warp->paths[i];
        if (!(path.lanes & lanes) || path.state == PATH_READY) continue;
        warp->paths[i] = warp->paths[--warp->path_count];
        add_path(path.frame, path.next, path.lanes & ~lanes, path.state);
        add_path(path.frame, path.next + (path.state != PATH_YIELDED), path.lanes & lanes, PATH_READY);
    }
}

static void copy_parameter(Frame *to, Span to_span, const Frame *from, Span from_span, Mask lanes) {
    EACH_LANE(lane, lanes) {
        memcpy(to->local + lane * to->function->local_size + to_span.offset,
               from->local + lane * from->function->local_size + from_span.offset, to_span.size);
    }
}

static void call(Frame *caller, const Instr *instr, Mask lanes) {
    if (caller->depth == MAX_CALL_DEPTH)
        fault(caller, instr, __builtin_ctz(lanes), CUDA_ERROR_ILLEGAL_ADDRESS, "the call stack overflowed");
    Function *callee = instr->call->callee;
    Frame *frame = enter_frame(caller->warp, callee, caller, lanes);
    frame->call = instr;
    for (uint32_t i = 0; i < callee->signature.parameter_count; i++)
        copy_parameter(frame, callee->signature.parameters[i], caller, instr->call->arguments.parameters[i], lanes);
    add_path(frame, callee->code, lanes, PATH_READY);
}

static void return_to_caller(Frame *frame, Mask lanes) {
    copy_parameter(frame->caller, frame->call->call->arguments.result, frame, frame->function->signature.result, lanes);
    add_path(frame->caller, frame->call + 1, lanes, PATH_READY);
    leave_frame(frame, lanes);
}

static void exit_lanes(Frame *frame, Mask lanes) {
    frame->warp->alive &= ~lanes;
    while (frame) frame = leave_frame(frame, lanes);
}

static void branch_by_index(Frame *frame, const Instr *instr, Mask lanes) {
    EACH_LANE(lane, lanes) {
        uint32_t index = operand(frame, instr, 0)[lane];
        if (index >= instr->count)
            fault(frame, instr, lane, CUDA_ERROR_INVALID_PC, "brx.idx has no target number %u", index);
        add_path(frame, frame->function->code + instr->targets[index], 1u << lane, PATH_READY);
    }
}

/* Sends `lanes` wherever a control instruction takes them. */
static void transfer(Frame *frame, const Instr *instr, Mask lanes) {
    switch (instr->kind) {
    case KIND_BRANCH: add_path(frame, frame->function->code + instr->targets[0], lanes, PATH_READY); break;
    case KIND_SWITCH: branch_by_index(frame, instr, lanes); break;
    case KIND_CALL: call(frame, instr, lanes); break;
    case KIND_RETURN: return_to_caller(frame, lanes); break;
    case KIND_EXIT: exit_lanes(frame, lanes); break;
    case KIND_BARRIER: add_path(frame, instr, lanes, PATH_AT_BARRIER); break;
    case KIND_COLLECTIVE:
        add_path(frame, instr, lanes, PATH_AT_COLLECTIVE);
        complete_collectives(frame->warp);
        break;
    case KIND_LANES:
    case KIND_STEP: break;
    }
}

static inline void run_lanes(const LaneSet *set, Frame *frame, const Instr *instr, Mask active) {
    Row *result = &frame->rows[instr->operands[0]];
    if (active == frame->lanes) {
        instr->lanes(result->lane, frame->rows, instr->operands);
        return;
    }
    _Alignas(64) Row all_lanes;
    instr->lanes(all_lanes.lane, frame->rows, instr->operands);
    set->blend(result, &all_lanes, active);
}

/* The interpreter's inner loop. Runs a path until it splits, waits, or gets as far as `limit`. */
static void run_path(Path path, const Instr *limit) {
    const LaneSet *set = settings.lanes;
    Frame *frame = path.frame;
    const Instr *next = path.next;
    while (next < limit) {
        const Instr *instr = next++;
        Mask active = path.lanes;
        if (instr->guard) active &= set->true_lanes(&frame->rows[instr->guard]) ^ instr->guard_flip;
        if (!active) continue;
        if (instr->kind == KIND_LANES) {
            run_lanes(set, frame, instr, active);
        } else if (instr->kind == KIND_STEP) {
            instr->step(frame, instr, active);
        } else if (instr->kind == KIND_BRANCH && active == path.lanes) {
            next = frame->function->code + instr->targets[0];
            if (next > instr || frame->warp->polls < POLLS_BEFORE_YIELD) continue;
            frame->warp->polls = 0;
            path.state = PATH_YIELDED;
            break;
        } else {
            add_path(frame, next, path.lanes & ~active, PATH_READY);
            transfer(frame, instr, active);
            return;
        }
    }
    add_path(frame, next, path.lanes, path.state);
}

static bool runs_before(const Path *a, const Path *b) {
    if (a->frame->depth != b->frame->depth) return a->frame->depth > b->frame->depth;
    return a->frame == b->frame && a->next < b->next;
}

static bool run_first_path(Warp *warp) {
    Path *first = NULL;
    for (Path *path = warp->paths; path < warp->paths + warp->path_count; path++)
        if (path->state == PATH_READY && (!first || runs_before(path, first))) first = path;
    if (!first) return false;
    Path chosen = *first;
    *first = warp->paths[--warp->path_count];
    const Instr *limit = chosen.frame->function->code + chosen.frame->function->code_count;
    for (const Path *path = warp->paths; path < warp->paths + warp->path_count; path++)
        if (path->state == PATH_READY && path->frame == chosen.frame && path->next < limit) limit = path->next;
    run_path(chosen, limit);
    return true;
}

bool run_warp(Warp *warp) {
    if (!warp->has_started) {
        Function *kernel = warp->block->launch->kernel;
        add_path(enter_frame(warp, kernel, NULL, warp->alive), kernel->code, warp->alive, PATH_READY);
        warp->has_started = true;
    }
    /* A collective may be waiting only for lanes that have since exited. */
    while (run_first_path(warp) || complete_collectives(warp)) continue;
    Mask yielded = 0;
    for (uint32_t i = 0; i < warp->path_count; i++)
        if (warp->paths[i].state == PATH_YIELDED) yielded |= warp->paths[i].lanes;
    resume_lanes(warp, yielded);
    return yielded != 0;
}
