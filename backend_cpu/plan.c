/* Chooses the loops to vectorise, by estimating the cycles of each choice.
 *
 * In a nest, that picks the outer loop for N-body, whose inner sum is ordered; the inner one for a stencil, where the
 * outer would gather; and none for ragged sparse rows. */
#include <math.h>
#include <stdlib.h>

#include "backend_cpu/cpu.h"
#include "ir/reduction.h"
#include "runtime/abi.h"

enum { UNKNOWN_TRIPS = 32, PRIMITIVE_COST = 40, MOST_OPS = 6000, MOST_LOCAL_BYTES = 32 << 10, MOST_ROUND_OPS = 20 };
enum { SEARCH_STALL = 30 };

typedef struct {
    Module *module;
    Arena *arena;
    const Func *fn;
    Plan *plans;
    double *cycles; /* by op, with all that is in it */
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
    const SafeRange *range;
    int lanes;
    StagedList staged;
    Accumulators accumulators;
} Estimate;

static bool is_vector(const Estimate *e, const Value *value) {
    return shape_of(&e->shapes, value).variation != UNIFORM;
}

static double access_cost(const Estimate *e, const Op *op, bool is_masked) {
    Shape shape = shape_of(&e->shapes, arg(op, op->code != OP_TABLE));
    Type type = op->code == OP_STORE ? arg(op, 2)->type : result(op)->type;
    bool is_own = op->code != OP_TABLE && is_local_to(arg(op, 0), e->shapes.loop);
    if (shape.variation == UNIFORM) return is_own ? 2 + 2 * is_masked : 1;
    if (is_own) shape.variation = VARYING;
    if (accumulator_of(&e->accumulators, op) >= 0) return op->code == OP_STORE ? 4 : 1;
    if (staging_of(e->staged, op)) return 3;
    bool is_unit = shape.stride == 1 || shape.stride == -1;
    bool is_slow = is_masked && op->code == OP_STORE && type_bytes(type) < 4 && !is_private(arg(op, 0), e->shapes.loop);
    if (shape.variation == AFFINE && is_unit) return is_slow ? e->lanes : 2 + is_masked;
    bool is_interleaved = shape.variation == AFFINE && shape.stride > 1 && shape.stride <= WIDEST_INTERLEAVING;
    if (is_interleaved && op->code == OP_LOAD && !is_masked) return 3.0 * (double)shape.stride;
    return e->lanes * (2 + 1.5 * is_masked + (shape.variation == VARYING));
}

static double vector_op_cost(const Estimate *e, const Op *op, bool is_masked) {
    if (e->range->is_covered[op->id] || (op->results.count && settled_as(e->range, result(op)))) return 0;
    if (local_bytes(op)) return 1;
    if (op->code == OP_LOAD || op->code == OP_STORE || op->code == OP_TABLE) return access_cost(e, op, is_masked);
    bool varies = op->code == OP_ATOMIC;
    EACH (i, op->args) varies |= is_vector(e, arg(op, i));
    if (!varies || (op->results.count && shape_of(&e->shapes, result(op)).variation == AFFINE)) return scalar_cost(op);
    if (divides_small_numbers(op)) return 4.0 * e->lanes;
    if (truncates_to_word(op)) return 12;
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
    case OP_SMAX: return is_wide ? 6 : 2;
    case OP_INDEX: return 10;
    default: return 2 * scalar_cost(op);
    }
}

static double vector_cost(const Estimate *e, const Region *region, bool is_masked);

/* Of an op with all that is in it. */
static double whole_vector_cost(const Estimate *e, const Op *op, bool is_masked) {
    bool diverges = e->shapes.is_divergent[op->id];
    double total = vector_op_cost(e, op, is_masked) + 4 * diverges;
    /* Lanes that finish a loop early wait for the rest. */
    double share = op->code == OP_IF ? (diverges || settled_truth(e->range, arg(op, 0)) ? 1 : 0.5)
                   : op_is_loop(op) && (diverges || op_has_escape(op)) ? 1.5
                                                                       : 1;
    if (is_staggered(op, e->shapes.loop)) share = 1;
    Estimate inside = *e;
    if (!inside.accumulators.count) inside.accumulators = find_accumulators(op, e->shapes.loop);
    EACH_REGION (inner, op) total += share * trips_of(op) * vector_cost(&inside, inner, is_masked || diverges);
    return total;
}

static double vector_cost(const Estimate *e, const Region *region, bool is_masked) {
    double total = 0;
    EACH_OP (op, region) total += whole_vector_cost(e, op, is_masked);
    return total;
}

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

static bool outgrows_stack(const Op *op, void *total) {
    return local_bytes(op) > MOST_LOCAL_BYTES || (*(int64_t *)total += local_bytes(op)) > MOST_LOCAL_BYTES;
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
        region_find(loop->regions[0], outgrows_stack, &(int64_t){0}))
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
        if (!plan->trims_edges) cycles = untrimmed, range = whole;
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

static bool follows(const Value *value, const Value *carried, int depth) {
    if (value == carried) return true;
    for (int i = 0; depth && value->op && !value->op->regions[0] && i < value->op->args.count; i++)
        if (follows(arg(value->op, i), carried, depth - 1)) return true;
    return false;
}

static bool loads_at(const Op *op, void *carried) {
    enum { DEPTH = 5 };
    return op->code == OP_LOAD && follows(arg(op, 1), carried, DEPTH);
}

/* Whether each trip chooses where to load next by what it has just loaded, as a binary search does. Scalar code then
 * waits for the load or mispredicts, while vector code has several under way. */
static bool is_search(const Op *op) {
    const Region *body = op->regions[0];
    const Op *yield = op_is_loop(op) ? region_yield(body) : NULL;
    for (int i = 0; yield && i < yield->args.count; i++) {
        Value *carried = param(body, body->params.count - yield->args.count + i);
        if (carried->type == TY_I64 && defined_by(arg(yield, i), OP_SELECT) && region_find(body, loads_at, carried))
            return !(region_effects(body) & WRITES);
    }
    return false;
}

static bool is_data(const Value *value) {
    return value->op && value->op->code != OP_ADD && value->op->code != OP_SUB && value->op->code != OP_MUL;
}

/* In scalar code a check is a branch that is never taken, a load widens its element and adds up its address by itself,
 * and an extreme is a comparison and a move. */
static double cost_in_scalar_loop(const Op *op) {
    bool widens_load = (op->code == OP_SEXT || op->code == OP_ZEXT) && defined_by(arg(op, 0), OP_LOAD);
    bool is_address = op->code == OP_ADD && result(op)->type == TY_I64 && !is_data(arg(op, 0)) && !is_data(arg(op, 1));
    if (op->code == OP_INDEX || widens_load || is_address) return 0.5;
    return op->code == OP_SMIN || op->code == OP_SMAX ? 2 : scalar_cost(op);
}

static double plan_region(const Planner *p, const Region *region) {
    double total = 0;
    EACH_OP (op, region) {
        double inside = is_search(op) ? SEARCH_STALL : 0;
        EACH_REGION (inner, op) inside += plan_region(p, inner);
        if (op->code == OP_FOR) inside = plan_loop(p, op, inside + 1);
        total += p->cycles[op->id] =
            cost_in_scalar_loop(op) + (op->code == OP_IF ? 1 + 0.6 * inside : trips_of(op) * inside);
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
