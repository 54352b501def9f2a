/* Gives each parallel reduction of floats in an array a plain loop for when the array is short.
 *
 * That loop is the order that a short array is summed in, and it costs what a written loop costs. It is split off only
 * now, so that the shared passes work on one loop. */
#include "ir/arrays/arrays.h"
#include "ir/passes/passes.h"

static bool may_be_short(const Op *op, void *unused) {
    (void)unused;
    return op->code == OP_PARALLEL && (op->marks & MARK_ARRAY_OP) && has_floats(op->results);
}

typedef struct {
    Rewriter *rw;
    Op *op;
} Split;

static ValueList in_order(void *data) {
    const Split *split = data;
    return serialise(split->rw, split->op, MARK_ARRAY_OP | (enclosing_loop(split->op->parent) ? 0 : MARK_RARE));
}

static ValueList in_parallel(void *data) {
    const Split *split = data;
    copy_op(split->rw, split->op);
    return mapped_list(split->rw, split->op->results);
}

static bool intercept(Rewriter *rw, Op *op) {
    if (!may_be_short(op, NULL)) return false;
    Builder *b = &rw->b;
    Value *count = build_product(b, mapped_list(rw, values_slice(op->args, 0, op->number)));
    Value *is_short = build2(b, OP_SLE, count, build_i64(b, SHORT_ARRAY));
    map_values(rw, op->results, build_either(b, is_short, in_order, in_parallel, &(Split){rw, op}));
    return true;
}

void split_short_sums(Module *module, Func *fn) {
    if (region_find(fn->body, may_be_short, NULL)) rewrite_func(module, fn, intercept, NULL);
}
