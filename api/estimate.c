/* Estimates the work in one iteration of a region, from the values that a launch captures.
 *
 * The body is run in the abstract for the iteration in the middle of the range. Integers that follow from the captures
 * are known, and give the lengths of loops and the ways of branches; anything else is NaN. It only steers placement, so
 * overflow is ignored. */
#include <math.h>
#include <stdlib.h>

#include "api/compilation.h"

enum { GUESSED_TRIPS = 16, CALL_COST = 40 };

typedef struct {
    double *of; /* by value */
    int count;
} Values;

static double value_of(const Values *values, const Value *value) {
    if (!type_is_int(value->type) && value->type != TY_BOOL) return NAN;
    return value->is_constant ? (double)value->integer : value->id < values->count ? values->of[value->id] : NAN;
}

static void set_value(const Values *values, const Value *value, double number) {
    if (value->id < values->count) values->of[value->id] = number;
}

static double decide(Opcode code, double x, double y) {
    switch (code) {
    case OP_EQ: return x == y;
    case OP_NE:
    case OP_XOR: return x != y;
    case OP_SLT:
    case OP_ULT: return x < y;
    case OP_SLE:
    case OP_ULE: return x <= y;
    case OP_AND: return x * y;
    case OP_OR: return fmax(x, y);
    default: return NAN;
    }
}

static double evaluate(const Values *values, const Op *op) {
    double y = value_of(values, arg(op, op->args.count - 1));
    double x = op->args.count > 1 ? value_of(values, arg(op, op->args.count - 2)) : NAN;
    if (result(op)->type == TY_BOOL) return isnan(x + y) ? NAN : decide(op->code, x, y);
    switch (op->code) {
    case OP_SEXT:
    case OP_ZEXT:
    case OP_NARROW: return y;
    case OP_ADD: return x + y;
    case OP_SUB: return x - y;
    case OP_MUL: return x * y;
    case OP_SDIV:
    case OP_UDIV: return floor(x / y);
    case OP_SHL: return x * exp2(y);
    case OP_ASHR:
    case OP_LSHR: return floor(x / exp2(y));
    case OP_SMIN:
    case OP_UMIN: return fmin(x, y);
    case OP_SMAX:
    case OP_UMAX:
    case OP_SELECT: return isnan(x + y) ? NAN : fmax(x, y);
    case OP_INDEX: return x;
    default: return NAN;
    }
}

/* A loop that can be left early is taken to stop between the guess and its full length. */
static double enter_loop(const Values *values, const Op *op) {
    if (op->code != OP_FOR) return GUESSED_TRIPS;
    double start = value_of(values, arg(op, 0)), stop = value_of(values, arg(op, 1));
    double trips = ceil((stop - start) / value_of(values, arg(op, 2)));
    set_value(values, param(op->regions[0], 0), floor((start + stop) / 2));
    if (!isfinite(trips)) return GUESSED_TRIPS;
    return trips > GUESSED_TRIPS && op_has_escape(op) ? sqrt(trips * GUESSED_TRIPS) : fmax(trips, 0);
}

static double times_entered(const Values *values, const Op *op, const Region *inner) {
    if (op_is_loop(op)) return enter_loop(values, op);
    if (op->code != OP_IF) return 1;
    double test = value_of(values, arg(op, 0));
    return isnan(test) ? 0.5 : (test != 0) == (inner == op->regions[0]);
}

static double cost_of(const Values *values, const Region *region) {
    double cost = 1;
    EACH_OP (op, region) {
        EACH_REGION (inner, op) {
            double times = times_entered(values, op, inner);
            if (times > 0) cost += times * cost_of(values, inner);
        }
        cost += op->code == OP_CALL ? CALL_COST : op_info[op->code].cost;
        if (op->results.count == 1 && op->args.count) set_value(values, result(op), evaluate(values, op));
    }
    return cost;
}

static double captured_number(const Value *param, uint64_t word) {
    int unused = type_is_int(param->type) ? 64 - 8 * type_bytes(param->type) : 0;
    return (double)((int64_t)(word << unused) >> unused);
}

double estimate_iteration(const Launch *launch, const Func *body, const uint64_t *captures) {
    Values values = {malloc((size_t)body->value_count * sizeof(double)), body->value_count};
    if (!values.of) return body->size;
    for (int i = 0; i < values.count; i++) values.of[i] = NAN;
    for (int i = 0; i < launch->capture_count; i++)
        set_value(&values, param(body->body, i), captured_number(param(body->body, i), captures[i]));
    for (int axis = 0; axis < launch->rank; axis++)
        set_value(&values, param(body->body, launch->capture_count + axis),
                  floor((double)(captures[launch_extent(launch, axis)] - 1) / 2));
    double cost = cost_of(&values, body->body);
    free(values.of);
    return cost;
}
