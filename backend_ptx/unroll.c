/* Unrolling constant loops further than a CPU wants.
 *
 * A loop over a tile then reads shared memory at constant offsets, and a local array whose indices all become constants
 * can live in registers. */
#include "backend_ptx/ptx.h"

enum { MOST_TRIPS = 64, MOST_OPS = 600, MOST_OPS_WITH_LOCALS = 3000, TOO_MANY = 1 << 20, CALL_SIZE = 60 };

static int64_t trips_of(Rewriter *rw, const Op *loop) {
    if (loop->code != OP_FOR) return -1;
    Op bounds = {.args = VALUES(mapped(rw, arg(loop, 0)), mapped(rw, arg(loop, 1)), mapped(rw, arg(loop, 2)))};
    int64_t trips = for_trip_count(&bounds);
    return trips <= MOST_TRIPS ? trips : -1;
}

static int64_t unrolled_size(const Region *region) {
    int64_t size = 0;
    EACH_OP (op, region) {
        int64_t trips = op->code == OP_FOR ? for_trip_count(op) : op_is_loop(op) ? -1 : 1;
        if (trips < 0 || trips > MOST_TRIPS) return TOO_MANY;
        size += op->code == OP_CALL ? CALL_SIZE : 1;
        EACH_REGION (inner, op) size += trips * unrolled_size(inner);
        if (size >= TOO_MANY) return TOO_MANY;
    }
    return size;
}

static bool indexes_local(const Op *op, void *loop) {
    return (op->code == OP_LOAD || op->code == OP_STORE) && defined_by(arg(op, 0), OP_LOCAL) &&
           value_is_inside(arg(op, 1), loop);
}

static bool indexes_shared(const Op *op, void *loop) {
    return op->code == OP_LOAD && (defined_by(arg(op, 0), OP_SHARED) || defined_by(arg(op, 0), OP_DYNAMIC_SHARED)) &&
           value_is_inside(arg(op, 1), loop);
}

bool unroll_for_gpu(Rewriter *rw, Op *op) {
    int64_t trips = trips_of(rw, op);
    if (trips < 0) return false;
    const Region *body = op->regions[0];
    int64_t budget = region_find(body, indexes_local, op)    ? MOST_OPS_WITH_LOCALS
                     : region_find(body, indexes_shared, op) ? MOST_OPS
                                                             : 0;
    if (trips * unrolled_size(body) > budget) return false;
    ValueList carried = mapped_list(rw, values_from(op->args, 3));
    Value *index = mapped(rw, arg(op, 0)), *step = mapped(rw, arg(op, 2));
    for (int64_t trip = 0; trip < trips && !region_ended(rw->b.region); trip++) {
        map_values(rw, values_from(body->params, 1), carried);
        carried = copy_inline(rw, body, VALUES(index));
        index = build2(&rw->b, OP_ADD, index, step);
    }
    map_values(rw, op->results, carried);
    return true;
}
