#include "ir/drift.h"

static Drift drift_of(const Value *value, const Value *origin, int *steps);

static Drift drift_through(const Op *op, int position, const Value *origin, int *steps) {
    Drift drift = STAYS;
    EACH_REGION (inner, op)
        if (region_yield(inner)) drift |= drift_of(arg(inner->last, position), origin, steps);
    EACH (i, op->exits) drift |= drift_of(arg(op->exits.items[i], position), origin, steps);
    return drift;
}

/* Which ways a value may have moved from its origin, in small steps. */
static Drift drift_of(const Value *value, const Value *origin, int *steps) {
    enum { LONGEST_STEP = 16 };
    if (value == origin) return STAYS;
    if (value->is_constant || --*steps < 0) return JUMPS;
    const Op *op = value->op ? value->op : value->region->owner;
    if (op && (op->code == OP_FOR || op->code == OP_LOOP)) {
        int is_for = op->code == OP_FOR, position = value->position - (is_for && !value->op);
        if (position < 0 || !op_is_inside(op, origin->region->owner)) return JUMPS;
        return drift_of(arg(op, 3 * is_for + position), origin, steps) |
               drift_through(op, position, param(op->regions[0], is_for + position), steps);
    }
    if (!value->op) return JUMPS;
    if (op->code == OP_IF || op->code == OP_BLOCK) return drift_through(op, value->position, origin, steps);
    if (op->code == OP_SELECT) return drift_of(arg(op, 1), origin, steps) | drift_of(arg(op, 2), origin, steps);
    if (op->code != OP_ADD) return JUMPS;
    const Value *step = arg(op, 1);
    bool is_flag = defined_by(step, OP_ZEXT) && arg(step->op, 0)->type == TY_BOOL;
    if (!is_flag && (!step->is_constant || step->integer > LONGEST_STEP || step->integer < -LONGEST_STEP)) return JUMPS;
    return (is_flag || step->integer > 0 ? RISES : FALLS) | drift_of(arg(op, 0), origin, steps);
}

Drift drift_in_a_trip(const Value *next, const Value *carried) {
    enum { MOST_STEPS = 40 };
    return drift_of(next, carried, &(int){MOST_STEPS});
}
