/* Takes the locks out of a flat parallel region on the CPU, where an atomic costs as much as dozens of vector lanes.
 *
 * Updates that every iteration makes to one element, as in `wp.atomic_add(loss, 0, x)`, become a reduction that is
 * applied once. Updates to elements that only their own iteration updates, as in `v[i] += x`, become a load and a
 * store. Where two names turn out to be one buffer, the original region runs instead.
 *
 * Needs: hoisting, and calls inlined. */
#include "ir/derive/derive.h"
#include "ir/passes/passes.h"
#include "ir/reduction.h"

enum { MOST_TOTALS = 32 };

typedef struct {
    Op *atomic;
    Value *identity;
} Total;

typedef struct {
    Op *region;
    OpList atomics, owned;
    VEC(Total) totals;
    OpList blocks; /* those that pass the running totals out */
    Arena *arena;
} Plan;

/* Collects the atomics, and returns true for an op that could tell their order or hide one. */
static bool survey(const Op *op, void *data) {
    Plan *plan = data;
    if (op->code == OP_ATOMIC) PUSH(plan->arena, plan->atomics, (Op *)op);
    EACH (i, op->args)
        if (defined_by(arg(op, i), OP_ATOMIC)) return true;
    if (op->code == OP_ATOMIC) return value_is_inside(arg(op, 0), plan->region);
    EACH (i, op->results)
        if (op->results.items[i]->type == TY_BUFFER && op->code != OP_ALLOC) return true;
    return op->code == OP_PARALLEL || (op->code == OP_CALL && !op->callee->is_primitive);
}

static bool touches_plainly(const Op *op, void *buffer) {
    EACH (i, op->args)
        if (op->code != OP_ATOMIC && arg(op, i) == buffer) return true;
    return false;
}

/* Totals are applied in the order of the text, which is one order in which the iterations could have run. */
static bool can_total(const Plan *plan, OpList group) {
    if (plan->totals.count + group.count > MOST_TOTALS) return false;
    EACH (i, group) {
        const Op *op = group.items[i];
        bool is_mixed = op->number != group.items[0]->number;
        EACH (k, group) is_mixed |= group.items[k]->number != op->number;
        if (atomic_combiner(op) == OP_ATOMIC || result(op)->type == TY_F16 || !is_invariant(arg(op, 1), plan->region) ||
            (is_mixed && op->parent != plan->region->regions[0] && enclosing_loop(op->parent) != plan->region))
            return false;
    }
    return !region_find(plan->region->regions[0], touches_plainly, arg(group.items[0], 0));
}

static bool can_own(const Plan *plan, OpList group) {
    EACH (i, group)
        if (group.items[i]->number != ATOMIC_ADD) return false;
    return are_own_elements(plan->region, group);
}

static void make_plan(Module *module, Plan *plan) {
    EACH (first, plan->atomics) {
        OpList group = {0};
        EACH (i, plan->atomics)
            if (arg(plan->atomics.items[i], 0) == arg(plan->atomics.items[first], 0))
                PUSH(plan->arena, group, plan->atomics.items[i]);
        if (group.items[0] != plan->atomics.items[first]) continue;
        bool totals = can_total(plan, group), owns = !totals && can_own(plan, group);
        EACH (i, group) {
            Op *op = group.items[i];
            if (owns) PUSH(plan->arena, plan->owned, op);
            if (totals)
                PUSH(plan->arena, plan->totals,
                     (Total){op, combiner_identity(module, atomic_combiner(op), result(op)->type)});
        }
    }
}

/* ---- Rewriting the region in place */

static Builder builder_at(Module *module, Op *op, Op *before) {
    return (Builder){.module = module, .region = op->parent, .before = before, .loc = op->loc};
}

static void update_plainly(Module *module, Op *atomic) {
    Builder b = builder_at(module, atomic, atomic);
    Value *old = build_load(&b, result(atomic)->type, arg(atomic, 0), arg(atomic, 1));
    build_store(&b, arg(atomic, 0), arg(atomic, 1), build2(&b, atomic_combiner(atomic), old, arg(atomic, 2)));
    op_remove(atomic);
}

static int find_total(const Plan *plan, const Op *op) {
    EACH (i, plan->totals)
        if (plan->totals.items[i].atomic == op) return i;
    return -1;
}

static bool is_total(const Op *op, void *plan) {
    return find_total(plan, op) >= 0;
}

static bool passes_totals(const Plan *plan, const Op *block) {
    EACH (i, plan->blocks)
        if (plan->blocks.items[i] == block) return true;
    return false;
}

static void append_totals(const Plan *plan, Op *op, Value *const *running) {
    for (int i = 0; op && i < plan->totals.count; i++) PUSH(plan->arena, op->args, running[i]);
}

/* Threads the running totals through a region, as values. */
static void carry_totals(Module *module, Plan *plan, Region *region, Value **running) {
    EACH_OP (op, region) {
        int total = find_total(plan, op);
        if (total >= 0) {
            Builder b = builder_at(module, op, op);
            running[total] = build2(&b, atomic_combiner(op), running[total], arg(op, 2));
            op_remove(op);
        }
        if (op->code == OP_EXIT && passes_totals(plan, op->target)) append_totals(plan, op, running);
        bool changes = false;
        EACH_REGION (inner, op) changes |= region_find(inner, is_total, plan) != NULL;
        if (changes && op->code == OP_BLOCK) PUSH(plan->arena, plan->blocks, op);
        if (changes && op_is_loop(op)) append_totals(plan, op, running);
        EACH_REGION (inner, op) {
            Value *own[MOST_TOTALS];
            EACH (i, plan->totals)
                own[i] = changes && op_is_loop(op) ? region_add_param(module, inner, running[i]->type) : running[i];
            carry_totals(module, plan, inner, own);
            if (changes) append_totals(plan, region_yield(inner), own);
        }
        for (int i = 0; changes && op->code != OP_LOOP && i < plan->totals.count; i++)
            running[i] = op_add_result(module, op, running[i]->type);
    }
}

static void make_reduction(Module *module, Plan *plan) {
    Op *op = plan->region;
    int count = plan->totals.count;
    Value *running[MOST_TOTALS];
    for (int i = 0; i < 2 * count; i++) PUSH(plan->arena, op->args, plan->totals.items[i % count].identity);
    EACH (i, plan->totals) {
        running[i] = region_add_param(module, op->regions[0], plan->totals.items[i].identity->type);
        op_add_result(module, op, running[i]->type);
    }
    carry_totals(module, plan, op->regions[0], running);
    append_totals(plan, region_yield(op->regions[0]), running);
    Builder b = builder_at(module, op, NULL);
    Region *combiner = build_enter(&b, op);
    for (int i = 0; i < 2 * count; i++) region_add_param(module, combiner, running[i % count]->type);
    EACH (i, plan->totals)
        running[i] =
            build2(&b, atomic_combiner(plan->totals.items[i].atomic), param(combiner, i), param(combiner, count + i));
    build_close(&b, (ValueList){running, count, 0});
}

static void compute_again(Rewriter *rw, const Value *value, const Op *region) {
    if (!value_is_inside(value, region)) return;
    EACH (i, value->op->args) compute_again(rw, arg(value->op, i), region);
    copy_op(rw, value->op);
}

/* The position has been checked only if some iteration got as far as changing the total. */
static void apply_total(Rewriter *rw, const Plan *plan, const Total *total, Value *value) {
    Builder *b = &rw->b;
    Op *branch = build_if(b, build_bits_differ(b, value, total->identity));
    const Op *atomic = total->atomic;
    compute_again(rw, arg(atomic, 1), plan->region);
    if (!region_ended(b->region)) build_atomic_like(b, atomic, arg(atomic, 0), mapped(rw, arg(atomic, 1)), value);
    build_close_alone(b, branch);
}

static Value *and_differs(Builder *b, Value *so_far, Value *buffer, Value *other) {
    if (other == buffer || other->type != TY_BUFFER) return so_far;
    return build2(b, OP_AND, so_far, build2(b, OP_NE, buffer, other));
}

static Value *buffers_are_separate(Builder *b, const Plan *plan) {
    Value *separate = build_bool(b, true);
    ValueList captures = {0};
    op_collect_captures(b->module, plan->region, &captures);
    EACH (i, plan->totals)
        EACH (k, captures) separate = and_differs(b, separate, arg(plan->totals.items[i].atomic, 0), captures.items[k]);
    EACH (i, plan->owned)
        EACH (k, plan->atomics)
            separate = and_differs(b, separate, arg(plan->owned.items[i], 0), arg(plan->atomics.items[k], 0));
    return separate;
}

/* Moves the region under a test, with a copy of it for when that fails. */
static void guard(Module *module, Func *fn, const Plan *plan) {
    Op *op = plan->region;
    Rewriter rw = rewriter_new(module, fn, NULL, NULL);
    rw.b = builder_at(module, op, op);
    Value *separate = buffers_are_separate(&rw.b, plan);
    if (is_int(separate, 1)) return;
    Op *branch = build_if(&rw.b, separate);
    build_close(&rw.b, (ValueList){0});
    build_enter(&rw.b, branch);
    op->marks |= MARK_RARE;
    copy_op(&rw, op);
    op->marks &= ~(unsigned)MARK_RARE;
    build_close(&rw.b, (ValueList){0});
    op_remove(op);
    op_insert(op, branch->regions[0], branch->regions[0]->first);
}

static void unlock(Module *module, Func *fn, Op *region) {
    Plan plan = {.region = region, .arena = module->arena};
    if (!region_find(region->regions[0], survey, &plan)) make_plan(module, &plan);
    if (!plan.totals.count && !plan.owned.count) return;
    guard(module, fn, &plan);
    EACH (i, plan.owned) update_plainly(module, plan.owned.items[i]);
    if (!plan.totals.count) return;
    make_reduction(module, &plan);
    Op *next = region->next;
    EACH (i, plan.totals) {
        Rewriter rw = rewriter_new(module, fn, NULL, NULL);
        rw.b = builder_at(module, region, next);
        apply_total(&rw, &plan, &plan.totals.items[i], region->results.items[i]);
    }
}

static void unlock_in(Module *module, Func *fn, Region *region) {
    EACH_OP (op, region) {
        if (op->code != OP_PARALLEL) {
            EACH_REGION (inner, op) unlock_in(module, fn, inner);
        } else if (!(op->marks & (MARK_GRID | MARK_RARE | MARK_SERIAL)) && !op->results.count &&
                   region_yield(op->regions[0]) && region_has(op->regions[0], OP_ATOMIC)) {
            unlock(module, fn, op);
        }
    }
}

void unlock_atomics(Module *module) {
    if (module->targets_gpu || module->checks_races) return;
    EACH (i, module->funcs) unlock_in(module, module->funcs.items[i], module->funcs.items[i]->body);
}
