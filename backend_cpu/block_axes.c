/* Chooses the axis of a block that the vector lanes follow. In `a[x, y]` it is y that runs along memory. */
#include "backend_cpu/blocks.h"

static bool fixes_thread_order(const Op *op, void *unused) {
    (void)unused;
    bool is_warp_op = is_collective(op, NULL) && op->code != OP_BARRIER && op->code != OP_BARRIER_COUNT;
    return is_warp_op || (op_flags(op) & HOST && op->code != OP_ALLOC);
}

static bool moves_by_one(const Value *value, const Value *index, int depth) {
    const Op *op = value->op, *loop = value->region ? value->region->owner : NULL;
    if (loop && loop->code == OP_FOR && !value->position) return moves_by_one(arg(loop, 0), index, depth);
    if (!op || !depth) return value == index;
    if (op->code == OP_ADD && moves_by_one(arg(op, 1), index, depth - 1)) return true;
    bool follows_first = op->code == OP_ADD || op->code == OP_SUB || op->code == OP_INDEX;
    return follows_first && moves_by_one(arg(op, 0), index, depth - 1);
}

/* How much of a region's accessing is contiguous along an index. */
static double contiguity(const Region *region, const Value *index) {
    enum { DEPTH = 8, LOOP_WEIGHT = 8 };
    double total = 0;
    EACH_OP (op, region) {
        if (op->code == OP_LOAD || op->code == OP_STORE) total += moves_by_one(arg(op, 1), index, DEPTH);
        EACH_REGION (inner, op) total += (op_is_loop(op) ? LOOP_WEIGHT : 1) * contiguity(inner, index);
    }
    return total;
}

int fastest_axis(const Launch *launch, ValueList arguments) {
    enum { FEWEST_LANES = 4 };
    const Region *body = launch->body->body;
    Value *const *indices = body->params.items + launch->capture_count;
    int fastest = THREAD_X;
    if (!arguments.count || region_find(body, fixes_thread_order, NULL)) return fastest;
    for (int place = THREAD_Y; place >= THREAD_Z; place--) {
        const Value *size = arguments.items[launch_extent(launch, place)];
        bool is_short = size->is_constant && size->integer < FEWEST_LANES;
        if (!is_short && contiguity(body, indices[place]) > contiguity(body, indices[fastest])) fastest = place;
    }
    return fastest;
}
