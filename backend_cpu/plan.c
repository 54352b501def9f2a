/* Chooses the loops to vectorise, by estimating the cycles of each choice.
 *
 * In a nest, that picks the outer loop for N-body, whose inner sum is ordered; the inner one for a stencil, where the
 * outer would gather; and none for ragged sparse rows. */
#include <math.h>
#include <stdlib.h>

#include "backend_cpu/costs.h"
#include "ir/reduction.h"
#include "runtime/abi.h"

enum { MOST_OPS = 6000, MOST_LOCAL_BYTES = 32 << 10, MOST_ROUND_OPS = 20 };

typedef struct {
    Module *module;
    Arena *arena;
    const Func *fn;
    Plan *plans;
    double *cycles; /* by op, with all that is in it */
    double required_gain;
    int vector_bytes;
} Planner;

static bool is_scalar_only(const Op *op, void *unused) {
    (void)unused;
    if (op->code == OP_LOCAL && op->args.count) return true;
    if (local_bytes(op)) return !can_interleave(op);
    EACH (i, op->results)
        if (op->results.items[i]->type > TY_F64) return true;
    if (op->code == OP_LOOP)
        EACH (i, op->args)
            if (arg(op, i)->type > TY_F64) return true;
    return (op_flags(op) & HOST) || (op->code == OP_CALL && !op->callee->is_primitive);
}

static bool outgrows_stack(const Op *op, void *room) {
    return (*(int64_t *)room -= local_bytes(op)) < 0;
}

static bool synchronises(const Op *op, void *unused) {
    (void)unused;
    return op->code == OP_FENCE || op->code == OP_ATOMIC;
}

bool may_spin(const Op *op, void *unused) {
    return op->code == OP_LOOP && region_find(op->regions[0], synchronises, unused);
}

static bool has_wide_data(const Op *op, void *unused) {
    (void)unused;
    if (op->code == OP_STORE) return type_bytes(arg(op, 2)->type) == 8;
    bool makes_word = op->code == OP_LOAD || op->code == OP_SEXT || op->code == OP_ZEXT;
    return op->results.count && (result(op)->type == TY_F64 || (makes_word && result(op)->type == TY_I64));
}

static bool is_dear(const Op *op, void *unused) {
    (void)unused;
    return op->regions[0] || op->code == OP_CALL || op->code == OP_INDEX;
}

/* Two registers for each value hide the latency of a chain of dependent ops. A CUDA block's rows are often short. A
 * cheap round of a reduction's lanes is one trip, so that the lanes can stay in registers. */
static int choose_lanes(const Planner *p, const Op *loop) {
    int lanes = 2 * p->vector_bytes / (region_find(loop->regions[0], has_wide_data, NULL) ? 8 : 4);
    bool is_round = (loop->marks & MARK_ARRAY_OP) && for_trip_count(loop) == AKC_REDUCTION_LANES;
    if (is_round && region_size(loop->regions[0]) <= MOST_ROUND_OPS && !region_find(loop->regions[0], is_dear, NULL))
        return AKC_REDUCTION_LANES;
    if (!(loop->marks & MARK_GRID)) return lanes;
    int64_t row = for_trip_count(loop) < 0 ? 8 : for_trip_count(loop);
    while (lanes > 4 && row % lanes && row < 8 * (int64_t)lanes) lanes /= 2;
    return lanes;
}

/* Inside a region a float sum keeps its order even under fast-math, so that the GPU gets the same bits. */
static bool only_reduces(const Planner *p, const Op *loop) {
    EACH (i, loop->results) {
        Carried carried = follow_carried(p->arena, loop, i);
        bool may_regroup = carried.is_exact || (carried.is_fast_math && p->fn->kind != FUNC_CHUNK);
        if (!is_reduction(carried) || !may_regroup) return false;
    }
    return true;
}

/* What keeps even a part of a loop from being vectorised, or NULL. */
static const char *find_obstacle(const Planner *p, const Op *loop) {
    if (loop->marks & MARK_RARE) return "it seldom runs";
    if (!is_int(arg(loop, 2), 1)) return "its step is not a small constant";
    if (op_has_escape(loop)) return "it can end early";
    if (region_find(loop->regions[0], is_scalar_only, NULL) ||
        region_find(loop->regions[0], outgrows_stack, &(int64_t){p->fn->is_recursive ? 0 : MOST_LOCAL_BYTES}))
        return "it makes arrays, uses lists or strings, or calls what cannot be inlined";
    /* A lane that spins on a lock would keep the lane that holds it from ever letting go. */
    if (region_find(loop->regions[0], may_spin, NULL)) return "one iteration may wait for another";
    if (region_size(loop->regions[0]) > MOST_OPS) return "it is too large";
    return for_trip_count(loop) >= 0 && for_trip_count(loop) < choose_lanes(p, loop) ? "it is shorter than a vector"
                                                                                     : NULL;
}

static bool overrule(const Op *op, void *plans) {
    if (op->code == OP_FOR) ((Plan *)plans)[op->id] = (Plan){.verdict = "an outer loop is vectorised"};
    return false;
}

static bool is_planned(const Op *op, void *plans) {
    return ((Plan *)plans)[op->id].lanes != 0;
}

static Estimate new_estimate(const Planner *p, const SafeRange *range) {
    const Op *loop = range->loop;
    Estimate e = {analyse_shapes(p->arena, p->fn, loop, range), range, choose_lanes(p, loop), {0}, {0}};
    e.staged = find_staged(p->arena, range, &e.shapes);
    return e;
}

/* The cycles for an iteration if the whole loop is vectorised. */
static double cycles_as_vector(const Planner *p, const SafeRange *range) {
    if (range->obstacle) return INFINITY;
    const Op *loop = range->loop;
    Estimate e = new_estimate(p, range);
    double combining = loop->results.count * e.lanes / trips_of(loop);
    return vector_cost(&e, loop->regions[0], false) / e.lanes + combining;
}

/* Returns those cycles, with the edges left to scalar code if that gains enough. */
static double plan_whole(const Planner *p, const Op *loop, Plan *plan) {
    const double required_for_trimming = 0.85;
    ArenaMark mark = arena_mark(p->arena);
    SafeRange range = analyse_safe_range(p->module, p->fn, loop, true);
    double cycles = cycles_as_vector(p, &range);
    if (range.edge_count) {
        SafeRange whole = analyse_safe_range(p->module, p->fn, loop, false);
        double untrimmed = cycles_as_vector(p, &whole);
        plan->trims_edges = cycles < required_for_trimming * untrimmed;
        if (!plan->trims_edges) {
            cycles = untrimmed;
            range = whole;
        }
    }
    plan->verdict = range.obstacle;
    arena_release(p->arena, mark);
    return cycles;
}

/* The cycles that each iteration saves if the loop runs in these strips. */
static double saved_by_strips(const Planner *p, const Estimate *e, const Strips *strips) {
    double saved = -strips->handed.count * (2 + 2.0 / e->lanes);
    EACH_OP (op, e->range->loop->regions[0]) {
        if (!strips->is_ahead[op->id] || e->range->is_covered[op->id]) continue;
        saved += (strips->is_behind[op->id] ? 0 : p->cycles[op->id]) - whole_vector_cost(e, op, false) / e->lanes;
    }
    return saved;
}

static void plan_part(const Planner *p, const Op *loop, Plan *plan, double as_scalar) {
    const double least_cycles = 3, least_share = 0.15;
    if ((loop->marks & MARK_GRID) || (for_trip_count(loop) >= 0 && for_trip_count(loop) < STRIP_LENGTH)) return;
    ArenaMark mark = arena_mark(p->arena);
    SafeRange range = analyse_safe_range(p->module, p->fn, loop, false);
    Estimate e = new_estimate(p, &range);
    plan->strips = plan_strips(p->arena, p->fn, &range, &e.shapes);
    double saved = plan->strips ? saved_by_strips(p, &e, plan->strips) : -INFINITY;
    bool is_forced = plan->strips && p->required_gain > 1;
    if (is_forced || (p->required_gain > 0 && saved > least_cycles && saved > least_share * as_scalar)) {
        plan->lanes = e.lanes;
        plan->trims_edges = false;
        return;
    }
    plan->strips = NULL;
    arena_release(p->arena, mark);
}

/* Returns the cycles for an iteration, given those that it takes if the loop stays scalar. What strips save is not
 * counted: an outer loop that can be vectorised as a whole does better. */
static double plan_loop(const Planner *p, const Op *loop, double as_scalar) {
    Plan *plan = &p->plans[loop->id];
    if ((plan->verdict = find_obstacle(p, loop))) return as_scalar;
    double as_vector = INFINITY;
    if (only_reduces(p, loop))
        as_vector = plan_whole(p, loop, plan);
    else
        plan->verdict = "it carries a value from one iteration to the next";
    if (!plan->verdict && as_vector <= p->required_gain * as_scalar) {
        plan->lanes = choose_lanes(p, loop);
        region_find(loop->regions[0], overrule, p->plans);
        return as_vector;
    }
    plan->trims_edges = false;
    if (region_find(loop->regions[0], is_planned, p->plans)) {
        plan->verdict = "an inner loop is vectorised";
        return as_scalar;
    }
    if (!plan->verdict) plan->verdict = "vectors would be no faster";
    plan_part(p, loop, plan, as_scalar);
    return as_scalar;
}

static double plan_region(const Planner *p, const Region *region) {
    double total = 0;
    EACH_OP (op, region) {
        double inside = stall_in(op);
        EACH_REGION (inner, op) inside += plan_region(p, inner);
        if (op->code == OP_FOR) inside = plan_loop(p, op, inside + 1);
        p->cycles[op->id] = whole_scalar_cost(op, inside);
        total += p->cycles[op->id];
    }
    return total;
}

/* Tests set AKC_VECTORISE to reach code that the estimates would not choose. */
static double required_gain(void) {
    const char *setting = getenv("AKC_VECTORISE");
    return !setting ? 0.85 : streq(setting, "always") ? INFINITY : streq(setting, "never") ? -1 : 0.85;
}

Plan *plan_vectors(Module *module, const Func *fn) {
    Arena *arena = &module->cx->scratch;
    Planner planner = {module,
                       arena,
                       fn,
                       NEW_ARRAY(arena, Plan, fn->size),
                       NEW_ARRAY(arena, double, fn->size),
                       required_gain(),
                       host_vector_bytes(module)};
    plan_region(&planner, fn->body);
    return planner.plans;
}
