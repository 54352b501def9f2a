/* Interval arithmetic. A bound is exact or infinite, and whatever might wrap around is unknown. */
#include "backend_cpu/interval.h"

static Interval if_exact(Interval x) {
    return x.low > -0x1p53 && x.high < 0x1p53 ? x : ANYTHING;
}

Interval interval_of(const Interval *known, const Value *value) {
    if (value->type != TY_I64 && value->type != TY_BOOL) return ANYTHING;
    Interval x =
        value->is_constant ? if_exact((Interval){(double)value->integer, (double)value->integer}) : known[value->id];
    return value->type == TY_BOOL ? (Interval){fmax(x.low, 0), fmin(x.high, 1)} : x;
}

/* fmin and fmax pass over the NaN of zero times infinity. */
static Interval product(Interval x, Interval y) {
    double a = x.low * y.low, b = x.low * y.high, c = x.high * y.low, d = x.high * y.high;
    return if_exact((Interval){fmin(fmin(a, b), fmin(c, d)), fmax(fmax(a, b), fmax(c, d))});
}

static Interval quotient(Interval x, Interval y) {
    if (y.low < 1) return ANYTHING;
    return (Interval){floor(fmin(x.low / y.low, x.low / y.high)), floor(fmax(x.high / y.low, x.high / y.high))};
}

static Interval power_of_two(Interval y) {
    return y.low >= 0 && y.high < 64 ? (Interval){exp2(y.low), exp2(y.high)} : ANYTHING;
}

static Interval truth(bool always, bool never) {
    return (Interval){always, !never};
}

static Interval evaluate_binary(Opcode code, Interval x, Interval y) {
    bool are_equal = x.low == y.high && x.high == y.low, differ = x.high < y.low || y.high < x.low;
    switch (code) {
    case OP_ADD: return if_exact((Interval){x.low + y.low, x.high + y.high});
    case OP_SUB: return if_exact((Interval){x.low - y.high, x.high - y.low});
    case OP_MUL: return product(x, y);
    case OP_SHL: return product(x, power_of_two(y));
    case OP_SMIN: return (Interval){fmin(x.low, y.low), fmin(x.high, y.high)};
    case OP_SMAX: return (Interval){fmax(x.low, y.low), fmax(x.high, y.high)};
    case OP_SDIV: return quotient(x, y);
    case OP_ASHR: return quotient(x, power_of_two(y));
    /* An interval from -1 is that of `count - 1`, which is divided only when the count is not 0. */
    case OP_UDIV: return x.low >= -1 && x.high >= 0 ? quotient(x, y) : ANYTHING;
    case OP_LSHR: return x.low >= -1 && x.high >= 0 ? quotient(x, power_of_two(y)) : ANYTHING;
    case OP_INDEX:
    case OP_SMOD:
    case OP_UMOD: return y.low >= 0 ? (Interval){0, fmax(y.high - 1, 0)} : ANYTHING;
    case OP_AND: return y.low >= 0 ? (Interval){0, y.high} : x.low >= 0 ? (Interval){0, x.high} : ANYTHING;
    case OP_EQ: return truth(are_equal, differ);
    case OP_NE: return truth(differ, are_equal);
    case OP_SLT: return truth(x.high < y.low, x.low >= y.high);
    case OP_SLE: return truth(x.high <= y.low, x.low > y.high);
    default: return ANYTHING;
    }
}

static Interval evaluate_logical(Opcode code, Interval x, Interval y) {
    switch (code) {
    case OP_AND: return (Interval){x.low * y.low, x.high * y.high};
    case OP_OR: return (Interval){fmax(x.low, y.low), fmax(x.high, y.high)};
    case OP_XOR: return evaluate_binary(OP_NE, x, y);
    default: return ANYTHING;
    }
}

static Interval table_interval(const Interval *known, const Table *table) {
    Interval all = NOTHING;
    for (int i = 0; i < table->count; i++) all = hull(all, interval_of(known, table->entries[i]));
    return all;
}

static Interval evaluate(const Interval *known, const Op *op) {
    if (op->code == OP_TABLE) return table_interval(known, op->table);
    if (!op->args.count) return ANYTHING;
    Interval x = interval_of(known, arg(op, 0));
    if (op->code == OP_ZEXT) return x;
    if (op->args.count < 2) return ANYTHING;
    Interval y = interval_of(known, arg(op, 1));
    if (op->code != OP_SELECT)
        return (arg(op, 0)->type == TY_BOOL ? evaluate_logical : evaluate_binary)(op->code, x, y);
    Interval z = interval_of(known, arg(op, 2));
    return x.low ? y : x.high ? hull(y, z) : z;
}

Interval interval_of_op(const Interval *known, const Op *op) {
    if (result(op)->type != TY_I64 && result(op)->type != TY_BOOL) return ANYTHING;
    Interval x = evaluate(known, op);
    return x.low <= x.high ? x : ANYTHING;
}
