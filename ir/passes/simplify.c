/* Folding, common subexpressions and control-flow simplification, which the rewriter does as it copies; and unrolling
 * of short constant loops in decorated code, which turns their indices into constants. */
#include "ir/passes/passes.h"
#include "ir/rewrite.h"

enum { MOST_TRIPS = 8, MOST_UNROLLED_OPS = 400 };

static int64_t unrolled_size(const Region *region) {
    int64_t size = 0;
    EACH_OP (op, region) {
        int64_t trips = op->code == OP_FOR ? for_trip_count(op) : 1;
        /* A loop that stays is what takes the time, and a copy of it for each trip would gain nothing. */
        if (op_is_loop(op) && (op->code != OP_FOR || trips < 0 || trips > MOST_TRIPS)) return MOST_UNROLLED_OPS + 1;
        size++;
        EACH_REGION (inner, op) size += trips * unrolled_size(inner);
        if (size > MOST_UNROLLED_OPS || (op_flags(op) & HOST)) return MOST_UNROLLED_OPS + 1;
    }
    return size;
}

static bool unroll(Rewriter *rw, Op *op) {
    if (op->code != OP_FOR || !(op->marks & MARK_HOT)) return false;
    Op bounds = {.args = mapped_list(rw, op->args)};
    int64_t trips = for_trip_count(&bounds);
    if (trips < 0 || trips > MOST_TRIPS || trips * unrolled_size(op->regions[0]) > MOST_UNROLLED_OPS) return false;
    ValueList carried = values_from(bounds.args, 3);
    Value *index = arg(&bounds, 0);
    for (int64_t trip = 0; trip < trips && !region_ended(rw->b.region); trip++) {
        map_values(rw, values_from(op->regions[0]->params, 1), carried);
        carried = copy_inline(rw, op->regions[0], VALUES(index));
        index = build2(&rw->b, OP_ADD, index, arg(&bounds, 2));
    }
    map_values(rw, op->results, carried);
    return true;
}

static bool intercept(Rewriter *rw, Op *op) {
    if (op->code != OP_ON_GPU) return unroll(rw, op);
    map_value(rw, result(op), build_bool(&rw->b, rw->b.module->targets_gpu && !in_parallel_region(rw->b.region)));
    return true;
}

void simplify_func(Module *module, Func *fn) {
    rewrite_func(module, fn, intercept, NULL);
    remove_dead(module, fn);
}

void simplify(Module *module) {
    EACH (i, module->funcs) simplify_func(module, module->funcs.items[i]);
}
