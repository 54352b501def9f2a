/* The sizes of a block and of its shared memory.
 *
 * A kernel has one launcher for all its launches, which takes the sizes as arguments. Where every launch gives the same
 * constant for a size of the block or of its dynamic memory, the launcher gets that constant. It then decides checks on
 * shared arrays, and the trip counts of loops that depend on cuda.blockDim.
 *
 * A shared array whose shape is no constant, but is the same throughout the launch, goes after the dynamic memory.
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

static void fix_size(const Module *module, const Func *launcher, Value *size) {
    if (launcher->is_root || size->region != launcher->body) return;
    Search search = {size, NULL, launcher};
    EACH (i, module->funcs)
        if (region_find(module->funcs.items[i]->body, passes_another, &search)) return;
    if (search.common) replace_uses(launcher->body, size, search.common);
}

/* The value as it can be computed ahead of a launch, or NULL. */
static Value *compute_ahead(Builder *b, Value *value, const Op *launch) {
    if (!value_is_inside(value, launch)) return value;
    if (!value->op || !(op_info[value->op->code].flags & SPECULATES)) return NULL;
    Value *operands[3];
    EACH (i, value->op->args)
        if (!(operands[i] = compute_ahead(b, arg(value->op, i), launch))) return NULL;
    return build_pure(b, value->op->code, value->type, (ValueList){operands, value->op->args.count, 0});
}

static void set_offset(Module *module, Op *op, Value *offset) {
    op->code = OP_ADD;
    op->args.items[0] = offset;
    PUSH(module->arena, op->args, const_int(module, TY_I64, 0));
}

/* A device function that is compiled on its own is only ever printed, and has no launch to make room in. */
static bool place_at_start(const Op *op, void *module) {
    if (op->code == OP_SHARED_OFFSET) set_offset(module, (Op *)op, const_int(module, TY_I64, 0));
    return false;
}

static bool append_shared_array(const Op *op, void *builder) {
    Builder *b = builder;
    Op *launch = b->before;
    if (op->code != OP_SHARED_OFFSET) return false;
    Value *bytes = compute_ahead(b, arg(op, 0), launch);
    if (!bytes) {
        diag_error(b->module->cx, *op->loc, "TypeError", "the shape of a shared array must be known before the launch");
        diag_hint(b->module->cx, "use a global variable or an argument of the kernel");
        diag_raise(b->module->cx);
    }
    Value *padded = build2(b, OP_ADD, arg(launch, GRID_DYNAMIC_BYTES), build_i64(b, STORAGE_ALIGNMENT - 1));
    Value *offset = build2(b, OP_AND, padded, build_i64(b, -STORAGE_ALIGNMENT));
    launch->args.items[GRID_DYNAMIC_BYTES] = build2(b, OP_ADD, offset, bytes);
    set_offset(b->module, (Op *)op, offset);
    return false;
}

void fix_block_sizes(Module *module) {
    EACH (i, module->funcs) {
        const Func *fn = module->funcs.items[i];
        EACH_OP (op, fn->body) {
            if (op->code != OP_PARALLEL || !(op->marks & MARK_GRID)) continue;
            for (int k = FIRST_BLOCK_EXTENT; k <= GRID_DYNAMIC_BYTES; k++) fix_size(module, fn, arg(op, k));
            region_find(op->regions[0], append_shared_array, &(Builder){module, fn->body, op, .loc = op->loc});
        }
        region_find(fn->body, place_at_start, module);
    }
}
