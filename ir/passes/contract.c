/* Fast-math contraction: a multiplication that feeds an addition becomes one fused op. Doing it here, and never in
 * LLVM, is what makes both devices contract the same pairs. */
#include "ir/passes/passes.h"
#include "ir/rewrite.h"

static bool is_fast_sum(const Op *op, void *unused) {
    (void)unused;
    return (op->code == OP_FADD || op->code == OP_FSUB) && (op->marks & MARK_FAST_MATH);
}

static bool intercept(Rewriter *rw, Op *op) {
    for (int side = 0; side < 2 && is_fast_sum(op, NULL); side++) {
        const Value *product = arg(op, side);
        if (!defined_by(product, OP_FMUL) || !(product->op->marks & MARK_FAST_MATH)) continue;
        Value *factor = mapped(rw, arg(product->op, 0)), *addend = mapped(rw, arg(op, !side));
        Value **negated = side ? &factor : &addend;
        if (op->code == OP_FSUB) *negated = build1(&rw->b, OP_FNEG, *negated);
        map_value(rw, result(op),
                  build_pure(&rw->b, OP_FMA, product->type, VALUES(factor, mapped(rw, arg(product->op, 1)), addend)));
        return true;
    }
    return false;
}

void contract(Module *module) {
    EACH (i, module->funcs) {
        Func *fn = module->funcs.items[i];
        if (!region_find(fn->body, is_fast_sum, NULL)) continue;
        rewrite_func(module, fn, intercept, NULL);
        remove_dead(module, fn);
    }
}
