/* Differentiation: replaces each `derive` region with code that also computes its derivatives. ir/derive/ has the
 * parts.
 *
 * Needs: callees before callers. */
#include "ir/derive/derive.h"
#include "ir/passes/passes.h"

static bool is_marker(const Op *op, void *unused) {
    (void)unused;
    return op->code == OP_WITH_DERIVATIVE;
}

static bool drop_marker(Rewriter *rw, Op *op) {
    if (is_marker(op, NULL)) map_value(rw, result(op), mapped(rw, arg(op, 0)));
    return is_marker(op, NULL);
}

void derive(Module *module) {
    if (!module->derives) return;
    lower_sites(module);
    EACH (i, module->funcs) derive_func(module, module->funcs.items[i]);
    EACH (i, module->funcs) {
        Func *fn = module->funcs.items[i];
        fn->is_root &= !fn->is_rule;
        if (!region_find(fn->body, is_marker, NULL)) continue;
        rewrite_func(module, fn, drop_marker, NULL);
        remove_dead(module, fn);
    }
}
