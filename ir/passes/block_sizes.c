/* Constant block sizes.
 *
 * A kernel has one launcher for all its launches, which takes the sizes as arguments. Where every launch gives the same
 * constant for a size of the block or of its dynamic memory, the launcher gets that constant. It then decides checks on
 * shared arrays, and the trip counts of loops that depend on cuda.blockDim.
 *
 * Needs: inlining, which brings the constants to the calls. */
#include "ir/kernel.h"
#include "ir/passes/passes.h"

enum { FIRST_BLOCK_EXTENT = 3 };

typedef struct {
    Value *parameter, *common;
    const Func *launcher;
} Search;

static bool passes_another(const Op *op, void *data) {
    Search *search = data;
    if (op->code != OP_CALL || op->callee != search->launcher) return false;
    Value *given = arg(op, search->parameter->position);
    if (!search->common) search->common = given;
    return !given->is_constant || given != search->common;
}

static bool substitute(const Op *op, void *data) {
    const Search *search = data;
    EACH (i, op->args)
        if (arg(op, i) == search->parameter) op->args.items[i] = search->common;
    return false;
}

static void fix_size(const Module *module, const Func *launcher, Value *size) {
    if (size->region != launcher->body) return;
    Search search = {size, NULL, launcher};
    EACH (i, module->funcs)
        if (region_find(module->funcs.items[i]->body, passes_another, &search)) return;
    if (search.common) region_find(launcher->body, substitute, &search);
}

void fix_block_sizes(Module *module) {
    EACH (i, module->funcs) {
        const Func *fn = module->funcs.items[i];
        if (fn->is_root) continue;
        EACH_OP (op, fn->body) {
            if (op->code != OP_PARALLEL || !(op->marks & MARK_GRID)) continue;
            for (int k = FIRST_BLOCK_EXTENT; k <= GRID_DYNAMIC_BYTES; k++) fix_size(module, fn, arg(op, k));
        }
    }
}
