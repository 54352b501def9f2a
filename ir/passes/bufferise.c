/* From the array stage to the loop stage.
 *
 * Each op that needs a tensor's elements (buffer, assign, reduce) becomes a parallel loop that computes one element
 * from the leaves of the tensor's expression. Inside a region that is parallel already, such a loop, like a nested
 * prange, is serial. So is the loop over a short slice. ir/arrays/ has the parts. */
#include "ir/arrays/arrays.h"
#include "ir/passes/passes.h"

/* The first buffer of a staged reduction is the one that its last stage filled. */
static Value *buffer_of(Rewriter *rw, const Op *op) {
    Value *tensor = arg(op, 0);
    bool is_first = is_staged(tensor->op) && tensor->op->parent == op->parent;
    for (const Op *earlier = op->prev; is_first && earlier != tensor->op; earlier = earlier->prev)
        is_first = earlier->code != OP_BUFFER || arg(earlier, 0) != tensor;
    return is_first ? mapped(rw, tensor) : lower_buffer(rw, tensor);
}

static bool intercept(Rewriter *rw, Op *op) {
    switch (op->code) {
    case OP_READ:
    case OP_IOTA:
    case OP_BROADCAST:
    case OP_MAP: result(op)->stamp = 0; return true; /* a body that is copied twice must forget its first copy */
    case OP_REDUCE_AXES:
        if (is_staged(op)) map_value(rw, result(op), lower_in_stages(rw, op));
        return true;
    case OP_ASSIGN: lower_assign(rw, op); return true;
    case OP_REDUCE: lower_reduce(rw, op); return true;
    case OP_BUFFER: map_value(rw, result(op), buffer_of(rw, op)); return true;
    case OP_PARALLEL:
        if (!in_parallel_region(rw->b.region)) return false;
        map_values(rw, op->results, serialise(rw, op, 0));
        return true;
    default: return false;
    }
}

void bufferise(Module *module) {
    EACH (i, module->funcs) {
        Func *fn = module->funcs.items[i];
        if (!(fn->effects & LAUNCHES)) continue;
        rewrite_func(module, fn, intercept, NULL);
        remove_dead(module, fn);
    }
}
