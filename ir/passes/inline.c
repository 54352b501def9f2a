/* Inlining, within a budget.
 *
 * A call inside a parallel region is inlined whenever it can be, since the vectoriser and the GPU want one body.
 * Elsewhere only small functions are, formulas on arrays, and those with a single caller. A decorated function with
 * loops stays out of undecorated code, which is compiled for a quick start and not for speed.
 *
 * Needs: callees before callers. */
#include "ir/passes/passes.h"
#include "ir/rewrite.h"

/* Each level copies all that is inlined below it, so a long chain of calls is cut into lengths. */
enum { DEEPEST = 12 };
enum { TINY = 30, SMALL = 200, FORMULA = 400, UPDATER = 4000, REGION_CALLEE = 20000, GROWTH = 60000 };

typedef struct {
    const Func *caller;
    int growth, depth;
} Inliner;

static bool has_constant_args(const Rewriter *rw, const Op *call) {
    EACH (i, call->args)
        if (!mapped(rw, arg(call, i))->is_constant) return false;
    return true;
}

static bool is_more_than_a_map(const Op *op, void *unused) {
    (void)unused;
    return op_is_loop(op) || op->code == OP_REDUCE || op->code == OP_ASSIGN || op->code == OP_ALLOC ||
           (op->code == OP_CALL && (op->callee->effects & LAUNCHES));
}

/* A formula on arrays fuses with its caller's, so that a copy of it adds few loops to compile. */
static bool is_array_formula(const Func *fn) {
    return fn->size <= FORMULA && !(fn->effects & WRITES) && !region_find(fn->body, is_more_than_a_map, NULL);
}

static bool should_inline(const Rewriter *rw, const Op *call) {
    const Inliner *inliner = rw->data;
    const Func *callee = call->callee;
    if (callee->is_recursive || inliner->growth + callee->size > GROWTH) return false;
    if (callee->is_primitive) return has_constant_args(rw, call) && !callee->is_cold; /* it will fold */
    if (callee->is_cold) return false;
    if (in_parallel_region(rw->b.region)) return callee->size <= REGION_CALLEE;
    if (callee->inlined_depth >= DEEPEST) return false;
    bool has_loop = (callee->effects & LAUNCHES) || region_has_loop(callee->body);
    if (has_loop && callee->is_decorated && !inliner->caller->is_decorated) return false;
    if (callee->call_count == 1 && !callee->is_root && !rw->call) return true;
    /* Only its caller can tell that the array that it updates is dead. */
    if (enclosing_loop(rw->b.region) && callee->size <= UPDATER && copies_an_array(callee)) return true;
    if (callee->effects & LAUNCHES) return is_array_formula(callee);
    return callee->size <= (enclosing_loop(rw->b.region) || (inliner->caller->is_decorated && !has_loop) ? SMALL
                            : has_loop                                                                   ? 0
                                                                                                         : TINY);
}

static bool intercept(Rewriter *rw, Op *op) {
    if (op->code != OP_CALL || !should_inline(rw, op)) return false;
    Inliner *inliner = rw->data;
    inliner->growth += op->callee->size;
    if (inliner->depth <= op->callee->inlined_depth) inliner->depth = op->callee->inlined_depth + 1;
    inline_call(rw, op);
    return true;
}

void inline_calls(Module *module) {
    EACH (i, module->funcs) {
        Func *fn = module->funcs.items[i];
        remove_dead(module, fn);
        Inliner inliner = {.caller = fn};
        rewrite_func(module, fn, intercept, &inliner);
        fn->inlined_depth = inliner.depth;
        remove_dead(module, fn);
    }
}
