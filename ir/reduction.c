#include "ir/reduction.h"

#include <math.h>

#include "ir/kernel.h"

typedef struct {
    Map tainted; /* the values that hold the running result */
    Carried found;
    bool grew;
} Flow;

static bool is_tainted(const Flow *flow, const Value *value) {
    return map_get(&flow->tainted, (const void *)&value, sizeof(Value *)) != NULL;
}

static void taint(Flow *flow, const Value *value) {
    flow->grew |= !is_tainted(flow, value);
    *map_slot(&flow->tainted, (const void *)&value, sizeof(Value *)) = flow;
}

static void pass_on(Flow *flow, const Value *from, const Value *to) {
    if (is_tainted(flow, from))
        taint(flow, to);
    else if (is_tainted(flow, to))
        flow->found.is_overwritten = true;
}

static Opcode combiner_of(const Op *op, int operand) {
    switch (op->code) {
    case OP_ADD:
    case OP_MUL:
    case OP_AND:
    case OP_OR:
    case OP_XOR:
    case OP_SMIN:
    case OP_SMAX:
    case OP_UMIN:
    case OP_UMAX:
    case OP_FADD:
    case OP_FMUL:
    case OP_FMIN:
    case OP_FMAX: return op->code;
    case OP_SUB: return operand == 0 ? OP_ADD : OP_YIELD;
    case OP_FSUB: return operand == 0 ? OP_FADD : OP_YIELD;
    case OP_FMA: return operand == 2 ? OP_FADD : OP_YIELD;
    case OP_FDIV: return operand == 0 ? OP_FMUL : OP_YIELD;
    default: return OP_YIELD;
    }
}

static bool is_never_negative_zero(const Value *value, int depth) {
    if (value->is_constant) return value->real != 0 || !signbit(value->real);
    const Op *op = value->op;
    if (!op || !depth) return false;
    switch (op->code) {
    case OP_FABS:
    case OP_STOF:
    case OP_UTOF: return true;
    case OP_FMUL: return arg(op, 0) == arg(op, 1);
    case OP_FCONV: return arg(op, 0)->type < value->type && is_never_negative_zero(arg(op, 0), depth - 1);
    case OP_SQRT: return is_never_negative_zero(arg(op, 0), depth - 1);
    case OP_FADD: return is_never_negative_zero(arg(op, 0), depth - 1) || is_never_negative_zero(arg(op, 1), depth - 1);
    default: return false;
    }
}

/* A running extreme that comes first passes over NaNs. Then only the two zeros could tell the order of the others. */
static bool is_order_free(const Op *op, int operand) {
    enum { DEPTH = 4 };
    if (!type_is_float(result(op)->type)) return true;
    return (op->code == OP_FMIN || op->code == OP_FMAX) && operand == 0 && is_never_negative_zero(arg(op, 1), DEPTH);
}

static void follow_use(Flow *flow, const Op *op, int operand) {
    Opcode combiner = combiner_of(op, operand);
    bool agrees = combiner != OP_YIELD && (flow->found.combiner == OP_YIELD || flow->found.combiner == combiner);
    EACH (i, op->args) agrees &= i == operand || !is_tainted(flow, arg(op, i));
    if (agrees) {
        flow->found.is_exact &= is_order_free(op, operand);
        flow->found.is_fast_math &= is_order_free(op, operand) || (op->marks & MARK_FAST_MATH);
        flow->found.combiner = combiner;
        taint(flow, result(op));
    } else if (!flow->found.misuse) {
        flow->found.misuse = op;
    }
}

static void follow_region(Flow *flow, const Region *region, const Op *outer) {
    EACH_OP (op, region) {
        const Op *receiver = op->code == OP_EXIT ? op->target : op->code == OP_YIELD ? region->owner : op;
        if (receiver == outer) continue;
        bool is_loop = receiver->code == OP_FOR || receiver->code == OP_LOOP;
        bool passes_on = is_loop || (receiver != op && (receiver->code == OP_IF || receiver->code == OP_BLOCK));
        int first = !passes_on ? op->args.count : op->code == OP_FOR ? 3 : 0;
        if (op->code == OP_SELECT && !is_tainted(flow, arg(op, 0))) {
            pass_on(flow, arg(op, 1), result(op));
            pass_on(flow, arg(op, 2), result(op));
            continue;
        }
        EACH (i, op->args) {
            if (i < first && is_tainted(flow, arg(op, i))) follow_use(flow, op, i);
            if (i < first) continue;
            if (is_loop) pass_on(flow, arg(op, i), param(receiver->regions[0], i - first + (receiver->code == OP_FOR)));
            if (receiver->code != OP_LOOP) pass_on(flow, arg(op, i), receiver->results.items[i - first]);
        }
        EACH_REGION (inner, op) follow_region(flow, inner, outer);
    }
}

static bool uses_value(const Op *op, void *value) {
    EACH (i, op->args)
        if (arg(op, i) == value) return true;
    return false;
}

/* In `low += x; high += low` the running result reaches the next iteration through another carried value. */
static const Op *find_leak(const Flow *flow, const Op *yield, int position) {
    const Region *body = yield->parent;
    EACH (i, yield->args)
        if (i != position && is_tainted(flow, arg(yield, i)) && region_find(body, uses_value, param(body, 1 + i)))
            return arg(yield, i)->op ? arg(yield, i)->op : yield;
    return NULL;
}

Carried follow_carried(Arena *arena, const Op *loop, int position) {
    Flow flow = {.tainted = {.arena = arena}, .found = {.combiner = OP_YIELD, .is_exact = true, .is_fast_math = true}};
    const Region *body = loop->regions[0];
    taint(&flow, param(body, 1 + position));
    while (flow.grew) {
        flow.grew = flow.found.is_overwritten = false;
        follow_region(&flow, body, loop);
    }
    const Op *yield = region_yield(body);
    flow.found.is_overwritten |= yield && !is_tainted(&flow, arg(yield, position));
    if (yield && !flow.found.misuse) flow.found.misuse = find_leak(&flow, yield, position);
    return flow.found;
}

Value *combiner_identity(Module *module, Opcode combiner, Type type) {
    uint64_t sign = UINT64_C(1) << (8 * type_bytes(type) - 1);
    switch (combiner) {
    case OP_FADD: return const_real(module, type, -0.0);
    case OP_FMUL: return const_real(module, type, 1);
    case OP_FMIN: return const_real(module, type, INFINITY);
    case OP_FMAX: return const_real(module, type, -INFINITY);
    case OP_MUL: return const_int(module, type, 1);
    case OP_AND:
    case OP_UMIN: return const_int(module, type, -1);
    case OP_SMIN: return const_int(module, type, (int64_t)(sign - 1));
    case OP_SMAX: return const_int(module, type, (int64_t)sign);
    default: return const_int(module, type, 0);
    }
}

Opcode atomic_combiner(const Op *atomic) {
    switch (atomic->number) {
    case ATOMIC_ADD: return type_is_float(result(atomic)->type) ? OP_FADD : OP_ADD;
    case ATOMIC_SMIN: return OP_SMIN;
    case ATOMIC_SMAX: return OP_SMAX;
    case ATOMIC_UMIN: return OP_UMIN;
    case ATOMIC_UMAX: return OP_UMAX;
    case ATOMIC_NANMIN: return OP_FMIN;
    case ATOMIC_NANMAX: return OP_FMAX;
    case ATOMIC_AND: return OP_AND;
    case ATOMIC_OR: return OP_OR;
    case ATOMIC_XOR: return OP_XOR;
    default: return OP_ATOMIC;
    }
}
