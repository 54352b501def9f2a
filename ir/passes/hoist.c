/* Loop-invariant motion.
 *
 * A pure op moves out of each loop that defines none of its operands. A costly one moves only if every iteration would
 * have run it. Loads and checks stay: the loop may be empty, and LLVM knows better which stores can alias. */
#include "ir/passes/passes.h"

enum { CHEAP = 3 };

static bool is_invariant(const Op *op, const Op *loop) {
    EACH (i, op->args)
        if (value_is_inside(arg(op, i), loop)) return false;
    return true;
}

static void hoist_region(Region *region) {
    EACH_OP (op, region) {
        EACH_REGION (inner, op) hoist_region(inner);
        if (!(op_flags(op) & SPECULATES) || (op->results.count && type_is_reference(result(op)->type))) continue;
        for (Op *loop = enclosing_loop(region); loop && is_invariant(op, loop); loop = enclosing_loop(op->parent)) {
            if (op_info[op->code].cost > CHEAP && op->parent->owner != loop) break;
            op_remove(op);
            op_insert(op, loop->parent, loop);
        }
    }
}

void hoist_func(Module *module, Func *fn) {
    if (!region_has_loop(fn->body)) return;
    /* Simplifying frees the users of an index that the first round has shown to be invariant. */
    for (int round = 0; round < 2; round++) {
        hoist_region(fn->body);
        simplify_func(module, fn);
    }
}

void hoist(Module *module) {
    EACH (i, module->funcs) hoist_func(module, module->funcs.items[i]);
}
