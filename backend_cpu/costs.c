/* Rough cycles for an op in vector code and in scalar code. */
#include "backend_cpu/costs.h"

enum { UNKNOWN_TRIPS = 32, PRIMITIVE_COST = 40, SEARCH_STALL = 30 };

double trips_of(const Op *op) {
    int64_t trips = op->code == OP_FOR ? for_trip_count(op) : op_is_loop(op) ? -1 : 1;
    return trips < 0 || trips > UNKNOWN_TRIPS ? UNKNOWN_TRIPS : (double)trips;
}

static double scalar_cost(const Op *op) {
    return op->code == OP_CALL && op->callee->is_primitive ? PRIMITIVE_COST : op_info[op->code].cost;
}

static bool is_vector(const Estimate *e, const Value *value) {
    return shape_of(&e->shapes, value).variation != UNIFORM;
}

static double access_cost(const Estimate *e, const Op *op, bool is_masked) {
    Shape shape = shape_of(&e->shapes, arg(op, op->code != OP_TABLE));
    Type type = type_accessed(op);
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

double whole_vector_cost(const Estimate *e, const Op *op, bool is_masked) {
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

double vector_cost(const Estimate *e, const Region *region, bool is_masked) {
    double total = 0;
    EACH_OP (op, region) total += whole_vector_cost(e, op, is_masked);
    return total;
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
static double own_scalar_cost(const Op *op) {
    bool widens_load = (op->code == OP_SEXT || op->code == OP_ZEXT) && defined_by(arg(op, 0), OP_LOAD);
    bool is_address = op->code == OP_ADD && result(op)->type == TY_I64 && !is_data(arg(op, 0)) && !is_data(arg(op, 1));
    if (op->code == OP_INDEX || widens_load || is_address) return 0.5;
    return op->code == OP_SMIN || op->code == OP_SMAX ? 2 : op->code == OP_FTOS ? 1 : scalar_cost(op);
}

double whole_scalar_cost(const Op *op, double inside) {
    return own_scalar_cost(op) + (op->code == OP_IF ? 1 + 0.6 * inside : trips_of(op) * inside);
}

double stall_in(const Op *op) {
    return is_search(op) ? SEARCH_STALL : 0;
}
