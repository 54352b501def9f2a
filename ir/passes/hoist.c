/* Loop-invariant motion.
 *
 * A pure op moves out of each loop that defines none of its operands. A costly one moves only if every iteration would
 * have run it. Loads and checks stay: the loop may be empty, and LLVM knows better which stores can alias. */
#include "ir/passes/passes.h"

enum { CHEAP = 3, LONGEST_LOOP = 6000 };

static bool is_invariant(const Op *op, const Op *loop) {
    EACH (i, op->args)
        if (value_is_inside(arg(op, i), loop)) return false;
    return true;
}

/* Nothing leaves `too_long`, which may be NULL: no registers would hold its thousands of invariants. */
static void hoist_region(Region *region, const Op *too_long) {
    EACH_OP (op, region) {
        EACH_REGION (inner, op)
            hoist_region(inner, op_is_loop(op) && region_size(inner) > LONGEST_LOOP ? op : too_long);
        if (!(op_flags(op) & SPECULATES) || (op->results.count && type_is_reference(result(op)->type))) continue;
        for (Op *loop = enclosing_loop(region); loop != too_long && is_invariant(op, loop);
             loop = enclosing_loop(op->parent)) {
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
        hoist_region(fn->body, NULL);
        simplify_func(module, fn);
    }
}

void hoist(Module *module) {
    EACH (i, module->funcs) hoist_func(module, module->funcs.items[i]);
}
