/* The passes before the translation. Most functions need only the first, which inlines every call. */
#include "ir/derive/derive.h"
#include "ir/stablehlo/translate.h"

enum { MOST_INLINED_OPS = 400000 };

_Noreturn static void refuse_early(Module *module, const Loc *loc, const char *what, const char *hint) {
    hlo_refuse(&(Graph){.module = module, .loc = loc}, what, hint);
}

typedef struct {
    const Loc *loc;
    int size;
    bool is_last; /* no derivative is still to be taken */
} Inliner;

/* An elementary function of constants is inlined so that it folds. Other primitives stay calls for their derivatives.
 */
static bool should_inline(const Rewriter *rw, const Op *call) {
    const Inliner *inliner = rw->data;
    if (!call->callee->is_primitive) return !call->callee->is_recursive && region_ended(call->callee->body);
    EACH (i, call->args)
        if (!mapped(rw, arg(call, i))->is_constant) return inliner->is_last && !is_elementary(call->callee);
    return true;
}

static bool needs_order(const Rewriter *rw, const Op *parallel) {
    for (int axis = 0; axis < parallel->number; axis++)
        if (!mapped(rw, arg(parallel, axis))->is_constant) return true;
    return parallel->marks & MARK_SERIAL;
}

/* A loop that is not marked hot is not unrolled, and so stays a loop in the text. */
static bool inline_and_settle(Rewriter *rw, Op *op) {
    Inliner *inliner = rw->data;
    const Loc *loc = rw->b.loc ? rw->b.loc : inliner->loc;
    if (op->code == OP_FOR) op->marks &= ~(unsigned)MARK_HOT;
    if ((op->code == OP_PARALLEL && (op->marks & MARK_GRID)) || (op->code == OP_DERIVE && op->number == DERIVE_ADJOINT))
        refuse_early(rw->b.module, loc, "the launch of a kernel", "write it with array operations");
    if (op->code == OP_TRY) refuse_early(rw->b.module, loc, "an exception handler", "test the condition with `if`");
    if (op->code == OP_ON_GPU) {
        map_value(rw, result(op), build_bool(&rw->b, false));
    } else if (op->code == OP_PARALLEL && inliner->is_last && needs_order(rw, op)) {
        map_values(rw, op->results, serialise(rw, op, 0));
    } else if (op->code == OP_CALL && should_inline(rw, op)) {
        inliner->size += op->callee->size;
        if (inliner->size > MOST_INLINED_OPS)
            refuse_early(rw->b.module, loc, "a function this large", "make it smaller");
        inline_call(rw, op);
    } else {
        return false;
    }
    return true;
}

static void flatten(Module *module, const Traced *traced, bool is_last) {
    rewrite_func(module, traced->fn, inline_and_settle, &(Inliner){traced->loc, 0, is_last});
    remove_dead(module, traced->fn);
}

/* ---- Regular exits: those that the translation can take for yields. What follows a guard, which is an `if` with an
 * arm that leaves, is taken to be in its other arm. */

static bool is_guard(const Op *op) {
    if (op->code != OP_IF || !region_yield(op->regions[0]) == !region_yield(op->regions[1])) return false;
    return !region_has(op->regions[!region_yield(op->regions[0])], OP_EXIT);
}

const Op *loop_guard(const Op *loop) {
    const Op *guard = NULL;
    EACH_OP (op, loop->regions[0]) {
        if (op->code != OP_EXIT && !op_has_escape(op)) continue;
        if (guard || !is_guard(op)) return NULL;
        guard = op;
    }
    return guard;
}

static int count_regular_exits(const Region *region, const Op *block) {
    int count = 0;
    EACH_OP (op, region) {
        const Op *choice = op->code == OP_LOOP ? loop_guard(op) : op;
        count += op->code == OP_EXIT && op->target == block;
        if (!choice || choice->code != OP_IF) continue;
        EACH_REGION (arm, choice)
            if (!region_yield(arm)) count += count_regular_exits(arm, block);
    }
    return count;
}

static bool is_regular(const Op *op) {
    if (op->code == OP_LOOP) return true; /* its block has answered for it */
    return !op_has_escape(op) && count_regular_exits(op->regions[0], op) == op->exits.count;
}

static bool is_irregular_block(const Op *op, void *unused) {
    (void)unused;
    return op->code == OP_BLOCK && !is_regular(op);
}

static bool has_code(const Op *op, void *code) {
    return op->code == *(const Opcode *)code;
}

static bool holds(const Func *fn, Opcode code) {
    return region_find(fn->body, has_code, &code) != NULL;
}

static void tell(PassObserver *observer, Module *module, const char *pass) {
    if (observer) observer->after(observer, module, pass);
}

/* The derivative of a gather is then atomic additions, as for a GPU, which make one scatter. */
static void take_derivatives(Module *module, const Traced *traced) {
    module->targets_gpu = true;
    derive_func(module, traced->fn);
    module->targets_gpu = false;
}

void prepare_for_stablehlo(Module *module, const Traced *traced, PassObserver *observer) {
    Func *fn = traced->fn;
    flatten(module, traced, !module->derives);
    tell(observer, module, "inline");
    if (holds(fn, OP_BATCH)) {
        FuncList all = module->funcs;
        module->funcs = (FuncList){&fn, 1, 0};
        lower_batches(module);
        module->funcs = all;
        tell(observer, module, "batches");
    }
    if (module->derives && holds(fn, OP_DERIVE)) {
        take_derivatives(module, traced);
        tell(observer, module, "derive");
    }
    if (module->derives) flatten(module, traced, true);
    if (region_find(fn->body, is_irregular_block, NULL)) {
        remove_exits(module, fn, is_regular);
        remove_dead(module, fn);
    }
}
