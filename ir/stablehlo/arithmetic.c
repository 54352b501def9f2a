/* The scalar ops, on lifted values. An integer node keeps its signedness until an op needs the other. */
#include <math.h>

#include "ir/stablehlo/translate.h"

typedef enum { EITHER, SIGNED, UNSIGNED } Signedness;

static const struct {
    const char *name; /* of an op, or the direction of a comparison */
    Signedness signedness;
} plain_ops[OPCODE_COUNT] = {
    [OP_ADD] = {"stablehlo.add", EITHER},
    [OP_SUB] = {"stablehlo.subtract", EITHER},
    [OP_MUL] = {"stablehlo.multiply", EITHER},
    [OP_AND] = {"stablehlo.and", EITHER},
    [OP_OR] = {"stablehlo.or", EITHER},
    [OP_XOR] = {"stablehlo.xor", EITHER},
    [OP_SHL] = {"stablehlo.shift_left", EITHER},
    [OP_ASHR] = {"stablehlo.shift_right_arithmetic", SIGNED},
    [OP_LSHR] = {"stablehlo.shift_right_logical", EITHER},
    [OP_SMIN] = {"stablehlo.minimum", SIGNED},
    [OP_SMAX] = {"stablehlo.maximum", SIGNED},
    [OP_UMIN] = {"stablehlo.minimum", UNSIGNED},
    [OP_UMAX] = {"stablehlo.maximum", UNSIGNED},
    [OP_CLZ] = {"stablehlo.count_leading_zeros", EITHER},
    [OP_POPCOUNT] = {"stablehlo.popcnt", EITHER},
    [OP_FADD] = {"stablehlo.add", EITHER},
    [OP_FSUB] = {"stablehlo.subtract", EITHER},
    [OP_FMUL] = {"stablehlo.multiply", EITHER},
    [OP_FDIV] = {"stablehlo.divide", EITHER},
    [OP_FNEG] = {"stablehlo.negate", EITHER},
    [OP_FABS] = {"stablehlo.abs", EITHER},
    [OP_SQRT] = {"stablehlo.sqrt", EITHER},
    [OP_FLOOR] = {"stablehlo.floor", EITHER},
    [OP_CEIL] = {"stablehlo.ceil", EITHER},
    [OP_RINT] = {"stablehlo.round_nearest_even", EITHER},
    [OP_EQ] = {"EQ", EITHER},
    [OP_NE] = {"NE", EITHER},
    [OP_SLT] = {"LT", SIGNED},
    [OP_SLE] = {"LE", SIGNED},
    [OP_ULT] = {"LT", UNSIGNED},
    [OP_ULE] = {"LE", UNSIGNED},
    [OP_FEQ] = {"EQ", EITHER},
    [OP_FNE] = {"NE", EITHER},
    [OP_FLT] = {"LT", EITHER},
    [OP_FLE] = {"LE", EITHER},
};

static bool is_comparison(Opcode code) {
    return op_info[code].signature[0] == 'b';
}

static Element common_element(LiftedList operands, Signedness signedness) {
    Element element = element_of(operands.items[operands.items[0]->node ? 0 : operands.count - 1]);
    bool may_be_negative = false;
    EACH (i, operands) may_be_negative |= operands.items[i]->low < 0;
    if (signedness != EITHER && may_be_negative) element.is_unsigned = signedness == UNSIGNED;
    return element;
}

static Axes spread_all(Translator *t, LiftedList operands, Signedness signedness, Node **nodes) {
    Element element = common_element(operands, signedness);
    Axes axes = 0;
    EACH (i, operands) axes |= operands.items[i]->axes;
    EACH (i, operands) nodes[i] = spread(t, operands.items[i], axes, element);
    return axes;
}

static Lifted *apply_as(Translator *t, const char *name, Signedness signedness, LiftedList operands) {
    Node *nodes[2] = {0};
    Axes axes = spread_all(t, operands, signedness, nodes);
    return lift_as_it_is(t, hlo_elementwise(&t->g, name, nodes[0]->element, (NodeList){nodes, operands.count, 0}),
                         axes);
}

Lifted *apply_named(Translator *t, const char *name, LiftedList operands) {
    return apply_as(t, name, EITHER, operands);
}

/* A constant goes on the right, as people write it. */
static Lifted *compare(Translator *t, Opcode code, Lifted *x, Lifted *y) {
    const char *direction = plain_ops[code].name;
    bool turns = x->constant && direction[0] == 'L';
    Node *nodes[2] = {0};
    Axes axes = spread_all(t, turns ? LIFTED(y, x) : LIFTED(x, y), plain_ops[code].signedness, nodes);
    if (turns) direction = direction[1] == 'T' ? "GT" : "GE";
    return lift_as_it_is(t, hlo_compare(&t->g, direction, nodes[0], nodes[1]), axes);
}

static Lifted *converted(Translator *t, Lifted *x, Signedness signedness, Type type) {
    Node *node = spread(t, x, x->axes, common_element(LIFTED(x), signedness));
    return lift_as_it_is(
        t, hlo_convert(&t->g, node, (Element){type, type_is_int(type) && node->element.is_unsigned, false}), x->axes);
}

/* ---- Ops that StableHLO defines otherwise, or lacks */

static Lifted *like(Translator *t, const Lifted *model, int64_t integer) {
    if (type_is_float(model->type)) return lift_constant(t, const_real(t->g.module, model->type, (double)integer));
    return lift_int(t, model->type, integer);
}

static Lifted *divide(Translator *t, Opcode code, Lifted *x, Lifted *y) {
    Signedness signedness = code == OP_SDIV || code == OP_SMOD ? SIGNED : UNSIGNED;
    bool wants_rest = code == OP_SMOD || code == OP_UMOD;
    Lifted *zero = like(t, x, 0), *rest = apply_as(t, "stablehlo.remainder", signedness, LIFTED(x, y));
    Lifted *answer = wants_rest ? rest : apply_as(t, "stablehlo.divide", signedness, LIFTED(x, y));
    if (signedness == SIGNED && (x->low < 0 || y->low < 0)) {
        Lifted *crosses = compute2(t, OP_SLT, rest, zero);
        if (y->low < 0)
            crosses = compute2(t, OP_AND, compute2(t, OP_NE, rest, zero),
                               compute2(t, OP_XOR, crosses, compute2(t, OP_SLT, y, zero)));
        Lifted *floored = wants_rest ? compute2(t, OP_ADD, rest, y) : compute2(t, OP_SUB, answer, like(t, x, 1));
        answer = compute_select(t, crosses, floored, answer);
    }
    return compute_select(t, compute2(t, OP_EQ, y, zero), zero, answer);
}

/* From the products of the halves. */
static Lifted *multiply_high(Translator *t, Lifted *x, Lifted *y) {
    Lifted *half = like(t, x, 32), *mask = like(t, x, UINT32_MAX);
    Lifted *x_low = compute2(t, OP_AND, x, mask), *x_high = compute2(t, OP_LSHR, x, half);
    Lifted *y_low = compute2(t, OP_AND, y, mask), *y_high = compute2(t, OP_LSHR, y, half);
    Lifted *carry = compute2(t, OP_LSHR, compute2(t, OP_MUL, x_low, y_low), half);
    Lifted *middle = compute2(t, OP_ADD, compute2(t, OP_MUL, x_high, y_low), carry);
    Lifted *other = compute2(t, OP_MUL, x_low, y_high);
    other = compute2(t, OP_ADD, other, compute2(t, OP_AND, middle, mask));
    Lifted *high = compute2(t, OP_MUL, x_high, y_high);
    high = compute2(t, OP_ADD, high, compute2(t, OP_LSHR, middle, half));
    return compute2(t, OP_ADD, high, compute2(t, OP_LSHR, other, half));
}

static Lifted *copy_sign(Translator *t, Lifted *x, Lifted *y) {
    Lifted *size = compute1(t, OP_FABS, x);
    Lifted *bits = compute(t, OP_BITCAST, y->type - TY_F16 + TY_I16, LIFTED(y));
    Lifted *is_negative = compute2(t, OP_SLT, bits, like(t, bits, 0));
    return compute_select(t, is_negative, compute1(t, OP_FNEG, size), size);
}

static Lifted *truncated(Translator *t, Lifted *x) {
    Lifted *is_negative = compute2(t, OP_FLT, x, like(t, x, 0)), *up = compute1(t, OP_CEIL, x);
    return compute_select(t, is_negative, up, compute1(t, OP_FLOOR, x));
}

static Lifted *selected(Translator *t, Lifted *condition, Lifted *then, Lifted *otherwise) {
    Axes axes = condition->axes | then->axes | otherwise->axes;
    Element element = common_element(LIFTED(then, otherwise), EITHER);
    Node *test = spread(t, condition, condition->axes ? axes : 0, element_of(condition));
    Node *first = spread(t, then, axes, element), *second = spread(t, otherwise, axes, element);
    return lift_as_it_is(t, hlo_select(&t->g, test, first, second), axes);
}

static Lifted *emit(Translator *t, Opcode code, Type type, LiftedList operands) {
    Lifted *x = operands.items[0], *y = operands.items[operands.count > 1], *z = operands.items[operands.count - 1];
    if (code == OP_XOR && is_known(y, type == TY_BOOL ? 1 : -1)) return apply_named(t, "stablehlo.not", LIFTED(x));
    if (code == OP_SUB && is_known(x, 0)) return apply_named(t, "stablehlo.negate", LIFTED(y));
    if (is_comparison(code)) return compare(t, code, x, y);
    if (plain_ops[code].name) return apply_as(t, plain_ops[code].name, plain_ops[code].signedness, operands);
    switch (code) {
    case OP_SDIV:
    case OP_SMOD:
    case OP_UDIV:
    case OP_UMOD: return divide(t, code, x, y);
    case OP_MULHI: return multiply_high(t, x, y);
    case OP_FMA: return compute2(t, OP_FADD, compute2(t, OP_FMUL, x, y), z);
    case OP_TRUNC: return truncated(t, x);
    case OP_COPYSIGN: return copy_sign(t, x, y);
    case OP_FMIN: return compute_select(t, compute2(t, OP_FLT, y, x), y, x);
    case OP_FMAX: return compute_select(t, compute2(t, OP_FLT, x, y), y, x);
    case OP_SELECT: return selected(t, x, y, z);
    case OP_SEXT:
    case OP_STOF: return converted(t, x, SIGNED, type);
    case OP_ZEXT:
    case OP_UTOF: return converted(t, x, UNSIGNED, type);
    case OP_NARROW: return converted(t, type == TY_BOOL ? compute2(t, OP_AND, x, like(t, x, 1)) : x, EITHER, type);
    case OP_FCONV:
    case OP_FTOS: return converted(t, x, EITHER, type);
    case OP_BITCAST: return lift_as_it_is(t, spread(t, x, x->axes, (Element){.type = type}), x->axes);
    default: hlo_refuse(&t->g, arena_printf(t->g.arena, "the operation '%s'", op_info[code].name), NULL);
    }
}

/* ---- Simpler forms. Like XLA, they take -0.0 for 0.0, and choose either of two zeros. */

static bool is_from(const Lifted *x, Opcode code) {
    return x->from[0] && x->code == code;
}

static bool is_pair(const Lifted *x, Opcode code, const Lifted *left, const Lifted *right) {
    return is_from(x, code) && same_lifted(x->from[0], left) && same_lifted(x->from[1], right);
}

static bool is_real(const Lifted *x, double real) {
    return x->constant && x->constant->real == real;
}

/* The select that takes a NaN from either side, and otherwise the larger or the smaller. */
static Lifted *as_extreme(Translator *t, const Lifted *test, Lifted *a, Lifted *b) {
    if (is_from(test, OP_OR) && is_pair(test->from[1], OP_FNE, a, a))
        test = test->from[0];
    else if (!a->constant || !type_is_float(a->type) || isnan(a->constant->real))
        return NULL;
    const char *name = is_pair(test, OP_FLT, b, a)   ? "stablehlo.maximum"
                       : is_pair(test, OP_FLT, a, b) ? "stablehlo.minimum"
                                                     : NULL;
    return name ? apply_named(t, name, a->constant ? LIFTED(b, a) : LIFTED(a, b)) : NULL;
}

/* An inner choice by the same test has been made already. */
static Lifted *given(const Lifted *test, int side, Lifted *x) {
    return is_from(x, OP_SELECT) && same_lifted(x->from[0], test) ? x->from[side] : x;
}

static Lifted *simpler_select(Translator *t, Lifted *test, Lifted *then, Lifted *otherwise) {
    if (test->constant || same_lifted(then, otherwise)) return is_known(test, 0) ? otherwise : then;
    if (is_from(test, OP_XOR) && is_known(test->from[1], 1)) return compute_select(t, test->from[0], otherwise, then);
    if (given(test, 1, then) != then || given(test, 2, otherwise) != otherwise)
        return compute_select(t, test, given(test, 1, then), given(test, 2, otherwise));
    if (then->type == TY_BOOL && is_known(then, 1)) return compute2(t, OP_OR, test, otherwise);
    if (then->type == TY_BOOL && is_known(otherwise, 0)) return compute2(t, OP_AND, test, then);
    bool negates = is_from(then, OP_SUB) && is_known(then->from[0], 0) && same_lifted(then->from[1], otherwise);
    if (negates && is_pair(test, OP_SLT, otherwise, then->from[0]))
        return apply_as(t, "stablehlo.abs", SIGNED, LIFTED(otherwise));
    return as_extreme(t, test, then, otherwise);
}

static Lifted *simpler(Translator *t, Opcode code, Type type, LiftedList operands) {
    Lifted *x = operands.items[0], *y = operands.items[operands.count > 1];
    int64_t ones = type == TY_BOOL ? 1 : -1;
    switch (code) {
    case OP_SELECT: return simpler_select(t, x, y, operands.items[2]);
    case OP_XOR:
        if (is_known(y, ones) && is_from(x, OP_XOR) && is_known(x->from[1], ones)) return x->from[0];
        return is_known(y, 0) ? x : NULL;
    case OP_ADD:
    case OP_SUB:
    case OP_SHL:
    case OP_ASHR:
    case OP_LSHR: return is_known(y, 0) ? x : NULL;
    case OP_MUL:
    case OP_SDIV:
    case OP_UDIV: return is_known(y, 1) ? x : NULL;
    case OP_AND: return is_known(y, 0) ? y : is_known(y, ones) || same_lifted(x, y) ? x : NULL;
    case OP_OR: return is_known(y, ones) ? y : is_known(y, 0) || same_lifted(x, y) ? x : NULL;
    case OP_FADD: return is_real(y, 0) ? x : is_from(y, OP_FNEG) ? compute2(t, OP_FSUB, x, y->from[0]) : NULL;
    case OP_FSUB: return is_real(y, 0) ? x : NULL;
    case OP_FMUL: return is_real(y, 1) ? x : is_real(y, -1) ? compute1(t, OP_FNEG, x) : NULL;
    case OP_FDIV: return is_real(y, 1) ? x : NULL;
    case OP_FNEG: return is_from(x, OP_FNEG) ? x->from[0] : NULL;
    case OP_FCONV: return is_from(x, OP_FCONV) && x->from[0]->type == type && type < x->type ? x->from[0] : NULL;
    default: return NULL;
    }
}

static Lifted *folded(Translator *t, Opcode code, Type type, LiftedList operands) {
    Value *constants[3];
    EACH (i, operands)
        if (!(constants[i] = operands.items[i]->constant)) return NULL;
    Value *value = fold(&(Builder){.module = t->g.module}, code, type, (ValueList){constants, operands.count, 0});
    return value ? lift_constant(t, value) : NULL;
}

Lifted *compute(Translator *t, Opcode code, Type type, LiftedList operands) {
    Lifted *answer = folded(t, code, type, operands);
    if (answer) return answer;
    if ((op_info[code].flags & COMMUTES) && operands.items[0]->constant && !operands.items[1]->constant)
        return compute(t, code, type, LIFTED(operands.items[1], operands.items[0]));
    if ((answer = simpler(t, code, type, operands))) return answer;
    Lifted result = {.type = type, .code = code};
    set_full_bounds(&result);
    EACH (i, operands) result.from[i] = operands.items[i];
    if (type <= TY_I64 && (answer = analyse_integer(t, &result))) return answer;
    answer = emit(t, code, type, operands);
    if (answer->constant) return answer;
    result.node = answer->node;
    result.axes = answer->axes;
    return arena_copy(t->g.arena, &result, sizeof result);
}

Lifted *compute1(Translator *t, Opcode code, Lifted *x) {
    return compute(t, code, x->type, LIFTED(x));
}

Lifted *compute2(Translator *t, Opcode code, Lifted *x, Lifted *y) {
    return compute(t, code, is_comparison(code) ? TY_BOOL : x->type, LIFTED(x, y));
}

Lifted *compute_not(Translator *t, Lifted *x) {
    return compute2(t, OP_XOR, x, lift_int(t, TY_BOOL, true));
}

Lifted *compute_select(Translator *t, Lifted *condition, Lifted *then, Lifted *otherwise) {
    return compute(t, OP_SELECT, then->type, LIFTED(condition, then, otherwise));
}

Lifted *resized(Translator *t, Lifted *x, Type type) {
    return x->type == type ? x : compute(t, type > x->type ? OP_SEXT : OP_NARROW, type, LIFTED(x));
}
