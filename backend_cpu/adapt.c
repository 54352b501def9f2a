/* Reshapes the body of a vector loop as it is copied, so that what would be gathers and masks are plain vectors. */
#include "backend_cpu/loops.h"

enum { LONGEST_TILE = 32, MOST_TILE_OPS = 400 };

typedef struct {
    Rewriter *rw;
    const Op *loop;
    Value *holds;
} Assumption;

static bool assume_no_broadcast(const Op *op, void *data) {
    Assumption *a = data;
    if (is_broadcast_test(op, a->loop)) a->holds = build2(&a->rw->b, OP_AND, a->holds, mapped(a->rw, arg(op, 0)));
    return false;
}

Value *build_assumptions(Rewriter *rw, const Op *loop) {
    const Splitter *splitter = rw->data;
    Value *are_separate = staged_rows_are_separate(rw, splitter->staged, loop);
    Assumption assumption = {rw, loop, build2(&rw->b, OP_AND, are_separate, accumulators_are_separate(rw, loop))};
    region_find(loop->regions[0], assume_no_broadcast, &assumption);
    return assumption.holds;
}

StagedList staged_in(const SafeRange *range) {
    Arena *scratch = &range->module->cx->scratch;
    if (!region_has_loop(range->loop->regions[0])) return (StagedList){0};
    Shapes shapes = analyse_shapes(scratch, range->fn, range->loop, range);
    return find_staged(scratch, range, &shapes);
}

static void copy_staggered(Rewriter *rw, const Op *op) {
    Builder *b = &rw->b;
    ValueList args = mapped_list(rw, op->args);
    Value *start = args.items[0];
    Op *copy =
        build_for(b, build2(b, OP_SUB, start, build_lane(b)), args.items[1], args.items[2], values_from(args, 3));
    ValueList params = b->region->params;
    Op *has_joined = build_if(b, build2(b, OP_SLE, start, params.items[0]));
    build_close(b, copy_inline(rw, op->regions[0], params));
    build_enter(b, has_joined);
    build_close(b, values_from(params, 1));
    build_close(b, has_joined->results);
    map_values(rw, op->results, copy->results);
}

/* Each lane has its own copy of a local array. They are interleaved, so that one index is one vector. */
static bool interleave_local(Rewriter *rw, Op *op, const Op *loop, int lanes) {
    int bytes = (int)local_bytes(op) * lanes;
    if (op->code == OP_LOCAL || (bytes && (op->marks & MARK_ZEROED))) {
        Op *cleared = build_op(&rw->b, OP_LOCAL, (ValueList){0});
        cleared->storage.bytes = bytes;
        map_value(rw, result(op), op_add_result(rw->b.module, cleared, TY_BUFFER));
    } else if (bytes) {
        map_value(rw, result(op), build_scratch(&rw->b, bytes));
    }
    if (bytes) return true;
    if (!op->args.count || !is_local_to(arg(op, 0), loop)) return false;
    copy_interleaved(rw, op, lanes, build_lane(&rw->b));
    return true;
}

/* A kernel's loop over a tile has so little in it that counting would take much of its time. */
static bool unroll_tile_loop(Rewriter *rw, const Op *op, const Op *loop) {
    int64_t trips = op->code == OP_FOR && (loop->marks & MARK_GRID) ? for_trip_count(op) : -1;
    if (trips < 0 || trips > LONGEST_TILE || trips * region_size(op->regions[0]) > MOST_TILE_OPS) return false;
    EACH_OP (inner, op->regions[0])
        if (inner->regions[0] || (op_flags(inner) & ~(unsigned)READS & EFFECTS) || inner->code == OP_CALL) return false;
    if (!region_yield(op->regions[0])) return false;
    ValueList carried = mapped_list(rw, values_from(op->args, 3));
    Value *index = arg(op, 0);
    for (int64_t trip = 0; trip < trips; trip++, index = build2(&rw->b, OP_ADD, index, arg(op, 2))) {
        map_values(rw, values_from(op->regions[0]->params, 1), carried);
        carried = copy_inline(rw, op->regions[0], VALUES(index));
    }
    map_values(rw, op->results, carried);
    return true;
}

bool adapt_to_vectors(Rewriter *rw, Op *op) {
    Splitter *splitter = rw->data;
    const Op *loop = splitter->fast->loop;
    int lanes = splitter->plans[loop->id].lanes;
    if (interleave_local(rw, op, loop, lanes)) return true;
    stage_rows(rw, splitter->staged, op, lanes);
    if (staging_of(splitter->staged, op)) {
        load_staged(rw, staging_of(splitter->staged, op), lanes);
        return true;
    }
    if (is_broadcast_test(op, loop)) {
        map_value(rw, result(op), mapped(rw, arg(op, 1)));
        return true;
    }
    if (splitter->accumulators && accumulator_of(splitter->accumulators, op) >= 0) {
        access_accumulator(rw, splitter->accumulators, op);
        return true;
    }
    Accumulators own = splitter->accumulators ? (Accumulators){0} : find_accumulators(op, loop);
    if (!own.count && !is_staggered(op, loop))
        return copy_settled(rw, splitter->fast, op) || unroll_tile_loop(rw, op, loop);
    if (own.count) {
        open_accumulators(rw, &own, lanes);
        splitter->accumulators = &own;
    }
    if (is_staggered(op, loop))
        copy_staggered(rw, op);
    else if (!copy_settled(rw, splitter->fast, op))
        copy_op(rw, op);
    if (own.count) splitter->accumulators = NULL;
    close_accumulators(rw, &own);
    return true;
}
