/* Chooses the loops to vectorise, by estimating the cycles of each choice.
 *
 * In a nest, that picks the outer loop for N-body, whose inner sum is ordered; the inner one for a stencil, where the
 * outer would gather; and none for ragged sparse rows. */
#include <math.h>
#include <stdlib.h>

#include "backend_cpu/cpu.h"
#include "ir/reduction.h"
#include "runtime/abi.h"

enum { UNKNOWN_TRIPS = 32, PRIMITIVE_COST = 40, MOST_OPS = 6000, LARGEST_LOCAL = 2048, MOST_ROUND_OPS = 20 };

typedef struct {
    Arena *arena;
    const Func *fn;
    Plan *plans;
    double required_gain;
    int vector_bytes;
} Planner;

static double trips_of(const Op *op) {
    int64_t trips = op->code == OP_FOR ? for_trip_count(op) : op_is_loop(op) ? -1 : 1;
    return trips < 0 || trips > UNKNOWN_TRIPS ? UNKNOWN_TRIPS : (double)trips;
}

static double scalar_cost(const Op *op) {
    return op->code == OP_CALL && op->callee->is_primitive ? PRIMITIVE_COST : op_info[op->code].cost;
}

typedef struct {
    Shapes shapes;
    const bool *is_covered;
    int lanes;
    Accumulators accumulators;
} Estimate;

static bool is_vector(const Estimate *e, const Value *value) {
    return shape_of(&e->shapes, value).variation != UNIFORM;
}

static double access_cost(const Estimate *e, const Op *op, bool is_masked) {
    Shape shape = shape_of(&e->shapes, arg(op, op->code != OP_TABLE));
    Type type = op->code == OP_STORE ? arg(op, 2)->type : result(op)->type;
    if (shape.variation == UNIFORM) return 1;
    if (accumulator_of(&e->accumulators, op) >= 0) return 4;
    bool is_unit = shape.stride == 1 || shape.stride == -1;
    bool is_slow = is_masked && type_bytes(type) < 4 && !is_private(arg(op, 0), e->shapes.loop);
    if (shape.variation == AFFINE && is_unit) return is_slow ? e->lanes : 2 + is_masked;
    return e->lanes * (is_masked ? 3.5 : 2);
}

static double vector_op_cost(const Estimate *e, const Op *op, bool is_masked) {
    if (e->is_covered[op->id]) return 0;
    if (op->code == OP_LOAD || op->code == OP_STORE || op->code == OP_TABLE) return access_cost(e, op, is_masked);
    bool varies = op->code == OP_ATOMIC;
    EACH (i, op->args) varies |= is_vector(e, arg(op, i));
    if (!varies || (op->results.count && shape_of(&e->shapes, result(op)).variation == AFFINE)) return scalar_cost(op);
    if (divides_small_numbers(op)) return 4.0 * e->lanes;
    bool is_wide = arg(op, 0)->type == TY_I64 || (op->results.count && result(op)->type == TY_I64);
    switch (op->code) {
    case OP_SDIV:
    case OP_SMOD:
    case OP_UDIV:
    case OP_UMOD:
    case OP_MULHI:
    case OP_CLZ:
    case OP_ATOMIC: return e->lanes * (scalar_cost(op) + 2);
    case OP_STOF:
    case OP_UTOF:
    case OP_FTOS: return !is_wide ? 2 : result(op)->type == TY_F32 ? 1.5 * e->lanes : 7;
    case OP_MUL:
    case OP_ASHR:
    case OP_SMIN:
    case OP_SMAX:
    case OP_INDEX: return is_wide ? 6 : 2;
    default: return 2 * scalar_cost(op);
    }
}

static double vector_cost(const Estimate *e, const Region *region, bool is_masked) {
    double total = 0;
    EACH_OP (op, region) {
        bool diverges = e->shapes.is_divergent[op->id];
        total += vector_op_cost(e, op, is_masked) + 4 * diverges;
        /* Lanes that finish a loop early wait for the rest. */
        double share = op->code == OP_IF                                   ? (diverges ? 1 : 0.5)
                       : op_is_loop(op) && (diverges || op_has_escape(op)) ? 1.5
                                                                           : 1;
        if (is_staggered(op, e->shapes.loop)) share = 1;
        Estimate inside = *e;
        if (!inside.accumulators.count) inside.accumulators = find_accumulators(op, e->shapes.loop);
        EACH_REGION (inner, op) total += share * trips_of(op) * vector_cost(&inside, inner, is_masked || diverges);
    }
    return total;
}

static bool is_scalar_only(const Op *op, void *unused) {
    (void)unused;
    if (op->code == OP_LOCAL) return op->args.count || op->storage.bytes > LARGEST_LOCAL || !can_interleave(op);
    EACH (i, op->results)
        if (op->results.items[i]->type > TY_F64) return true;
    if (op->code == OP_LOOP)
        EACH (i, op->args)
            if (arg(op, i)->type > TY_F64) return true;
    return (op_flags(op) & HOST) || (op->code == OP_CALL && !op->callee->is_primitive);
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
    return op->results.count && (result(op)->type == TY_F64 || (op->code == OP_LOAD && result(op)->type == TY_I64) ||
                                 op->code == OP_SEXT || op->code == OP_ZEXT);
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
        bool has_twin = p->fn->kind == FUNC_CHUNK && type_is_float(loop->results.items[i]->type);
        if (!is_reduction(carried) || !carried.is_exact || has_twin) return false;
    }
    return true;
}

static const char *find_obstacle(const Planner *p, const Op *loop) {
    if (loop->marks & MARK_RARE) return "it seldom runs";
    if (!is_int(arg(loop, 2), 1)) return "its step is not 1";
    if (!only_reduces(p, loop)) return "it carries a value from one iteration to the next";
    if (op_has_escape(loop)) return "it can end early";
    if (region_find(loop->regions[0], is_scalar_only, NULL))
        return "it makes arrays, uses lists or strings, or calls what cannot be inlined";
    /* A lane that spins on a lock would keep the lane that holds it from ever letting go. */
    if (region_find(loop->regions[0], may_spin, NULL)) return "one iteration may wait for another";
    if (region_size(loop->regions[0]) > MOST_OPS) return "it is too large";
    return for_trip_count(loop) >= 0 && for_trip_count(loop) < choose_lanes(p, loop) ? "it is shorter than a vector"
                                                                                     : NULL;
}

static bool overrule(const Op *op, void *plans) {
    if (op->code == OP_FOR) ((Plan *)plans)[op->id] = (Plan){0, "an outer loop is vectorised"};
    return false;
}

static bool is_planned(const Op *op, void *plans) {
    return ((Plan *)plans)[op->id].lanes != 0;
}

/* Returns the cycles for an iteration, given those that it takes if the loop stays scalar. */
static double plan_loop(const Planner *p, const Op *loop, double as_scalar) {
    Plan *plan = &p->plans[loop->id];
    if ((plan->verdict = find_obstacle(p, loop))) return as_scalar;
    ArenaMark mark = arena_mark(p->arena);
    SafeRange range = analyse_safe_range(p->arena, p->fn, loop);
    Estimate estimate = {analyse_shapes(p->arena, p->fn, loop, true), range.is_covered, choose_lanes(p, loop), {0}};
    double as_vector = vector_cost(&estimate, loop->regions[0], false) / estimate.lanes;
    as_vector += loop->results.count * estimate.lanes / trips_of(loop); /* the lanes are combined at the end */
    arena_release(p->arena, mark);
    if (range.obstacle || as_vector > p->required_gain * as_scalar) {
        plan->verdict = region_find(loop->regions[0], is_planned, p->plans) ? "an inner loop is vectorised"
                        : range.obstacle                                    ? range.obstacle
                                                                            : "vectors would be no faster";
        return as_scalar;
    }
    plan->lanes = estimate.lanes;
    region_find(loop->regions[0], overrule, p->plans);
    return as_vector;
}

static double plan_region(const Planner *p, const Region *region) {
    double total = 0;
    EACH_OP (op, region) {
        double inside = 0;
        EACH_REGION (inner, op) inside += plan_region(p, inner);
        if (op->code == OP_FOR) inside = plan_loop(p, op, inside + 1);
        total += (op->code == OP_INDEX ? 0.5 : scalar_cost(op)) +
                 (op->code == OP_IF ? 1 + 0.6 * inside : trips_of(op) * inside);
    }
    return total;
}

/* Tests set AKC_VECTORISE to reach code that the estimates would not choose. */
static double required_gain(void) {
    const char *setting = getenv("AKC_VECTORISE");
    return !setting ? 0.85 : streq(setting, "always") ? INFINITY : streq(setting, "never") ? -1 : 0.85;
}

Plan *plan_vectors(Arena *arena, const Func *fn, int vector_bytes) {
    Planner planner = {arena, fn, NEW_ARRAY(arena, Plan, fn->size), required_gain(), vector_bytes};
    plan_region(&planner, fn->body);
    return planner.plans;
}
