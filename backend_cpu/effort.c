/* Decides which code is worth optimising.
 *
 * Unoptimised code compiles about ten times faster, and still runs far faster than CPython. So only loops are
 * optimised: those in decorated functions, loop nests and long loops elsewhere, and whatever those call. A hot loop in
 * code that runs once is moved to a function of its own. */
#include "backend_cpu/cpu.h"
#include "backend_cpu/split.h"
#include "ir/passes/passes.h"

enum { LONG_LOOP_OPS = 300000, UNKNOWN_TRIPS = 1000 };

/* About how many ops a region runs. Time spent in the runtime would not shrink, so it is not counted. */
static double work_in(const Region *region) {
    double work = 0;
    EACH_OP (op, region) {
        int64_t trips = op->code == OP_FOR ? for_trip_count(op) : op_is_loop(op) ? -1 : 1;
        work += 1;
        EACH_REGION (inner, op) work += (trips < 0 ? UNKNOWN_TRIPS : (double)trips) * work_in(inner);
    }
    return work;
}

static bool is_hot_loop(const Op *op) {
    if (!op_is_loop(op) || (op->marks & MARK_RARE) || region_prints(op->regions[0])) return false;
    int64_t trips = op->code == OP_FOR ? for_trip_count(op) : -1;
    if (trips < 0 && (op->marks & MARK_HOT)) return true;
    return (trips < 0 ? UNKNOWN_TRIPS : (double)trips) * work_in(op->regions[0]) > LONG_LOOP_OPS;
}

static bool is_frequent_loop(const Op *op, void *unused) {
    (void)unused;
    return op_is_loop(op) && !(op->marks & MARK_RARE);
}

static bool uses_cell(const Op *op, void *unused) {
    (void)unused;
    return op->code == OP_CELL_STORE || op->code == OP_CELL_LOAD;
}

/* The smallest op around a loop that control leaves only at its end, or NULL. */
static Op *self_contained(Op *op) {
    while (op && (op_has_escape(op) || (op_info[op->code].flags & TERMINATES))) op = op->parent->owner;
    if (op)
        EACH_REGION (inner, op)
            if (region_find(inner, uses_cell, NULL)) return NULL;
    return op;
}

/* Returns false if some hot loop cannot be moved out. */
static bool find_hot_loops(Module *module, const Region *region, OpList *found) {
    EACH_OP (op, region) {
        if (!is_hot_loop(op)) {
            EACH_REGION (inner, op)
                if (!find_hot_loops(module, inner, found)) return false;
            continue;
        }
        Op *whole = self_contained(op);
        if (!whole) return false;
        while (found->count &&
               (found->items[found->count - 1] == whole || op_is_inside(found->items[found->count - 1], whole)))
            found->count--;
        if (!found->count || !op_is_inside(whole, found->items[found->count - 1])) PUSH(module->arena, *found, whole);
    }
    return true;
}

static bool optimise_callees(const Op *op, void *is_hot) {
    bool repeats = *(bool *)is_hot && op->code == OP_CALL;
    if (op->code == OP_CALL && enclosing_loop(op->parent) &&
        (op->callee->is_primitive || region_has_loop(op->callee->body)))
        repeats = true;
    if (repeats && !op->callee->is_cold && !op->callee->is_rare && !region_prints(op->callee->body))
        op->callee->is_optimised = true;
    return false;
}

void choose_effort(Module *module) {
    /* Callers come last, and decide first. */
    for (int i = module->funcs.count - 1; i >= 0; i--) {
        Func *fn = module->funcs.items[i];
        bool is_wanted = fn->is_root && fn->kind == FUNC_PLAIN;
        fn->is_optimised |=
            is_wanted || fn->is_recursive ||
            (fn->is_decorated && !fn->is_cold && !fn->is_rare && region_find(fn->body, is_frequent_loop, NULL));
        region_find(fn->body, optimise_callees, &fn->is_optimised);
        if (fn->is_optimised || fn->is_cold || (fn->kind != FUNC_PLAIN && fn->kind != FUNC_ENTRY)) continue;
        OpList loops = {0};
        fn->is_optimised = !find_hot_loops(module, fn->body, &loops);
        for (int k = 0; k < loops.count && !fn->is_optimised; k++) {
            EACH_REGION (inner, loops.items[k]) region_find(inner, optimise_callees, &(bool){true});
            const Loc *loc = loops.items[k]->loc;
            move_to_function(module, loops.items[k],
                             arena_printf(module->arena, "%s_loop%u", fn->name, loc ? loc->span.line : 0));
        }
    }
}
