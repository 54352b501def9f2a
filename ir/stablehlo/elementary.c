/* The library's elementary functions, as StableHLO's and CHLO's. The rest of its primitives are inlined. */
#include <math.h>

#include "ir/stablehlo/translate.h"

static Lifted *real(Translator *t, const Lifted *model, double value) {
    return lift_constant(t, const_real(t->g.module, model->type, value));
}

static Lifted *power_of_two(Translator *t, LiftedList x) {
    return apply_named(t, "stablehlo.power", LIFTED(real(t, x.items[0], 2), x.items[0]));
}

static Lifted *logarithm(Translator *t, LiftedList x, double base) {
    return compute2(t, OP_FDIV, apply_named(t, "stablehlo.log", x), real(t, x.items[0], log(base)));
}

static Lifted *binary_logarithm(Translator *t, LiftedList x) {
    return logarithm(t, x, 2);
}

static Lifted *decimal_logarithm(Translator *t, LiftedList x) {
    return logarithm(t, x, 10);
}

static Lifted *hypotenuse(Translator *t, LiftedList sides) {
    Lifted *x = sides.items[0], *y = sides.items[1];
    Axes axes = x->axes | y->axes;
    Node *first = spread(t, x, axes, element_of(x)), *second = spread(t, y, axes, element_of(x));
    Node *point = hlo_elementwise(&t->g, "stablehlo.complex", (Element){x->type, false, true}, NODES(first, second));
    return lift(t, hlo_elementwise(&t->g, "stablehlo.abs", element_of(x), NODES(point)), axes);
}

/* Below zero it has the sign of sin(pi x), and a pole at each integer. */
static Lifted *gamma_function(Translator *t, LiftedList operands) {
    Lifted *x = operands.items[0], *zero = real(t, x, 0), *whole = compute1(t, OP_FLOOR, x);
    Lifted *size = apply_named(t, "stablehlo.exponential", LIFTED(apply_named(t, "chlo.lgamma", operands)));
    Lifted *is_odd = compute2(t, OP_FLT, apply_named(t, "stablehlo.remainder", LIFTED(whole, real(t, x, 2))), zero);
    Lifted *value = compute_select(t, is_odd, compute1(t, OP_FNEG, size), size);
    Lifted *is_negative = compute2(t, OP_FLT, x, zero);
    return compute_select(t, compute2(t, OP_AND, is_negative, compute2(t, OP_FEQ, x, whole)), real(t, x, NAN), value);
}

typedef struct {
    const char *name;
    const char *op;
    Lifted *(*build)(Translator *t, LiftedList operands);
} Elementary;

static const Elementary functions[] = {
    {"exp", .op = "stablehlo.exponential"},
    {"expm1", .op = "stablehlo.exponential_minus_one"},
    {"exp2", .build = power_of_two},
    {"log", .op = "stablehlo.log"},
    {"log1p", .op = "stablehlo.log_plus_one"},
    {"log2", .build = binary_logarithm},
    {"log10", .build = decimal_logarithm},
    {"sin", .op = "stablehlo.sine"},
    {"cos", .op = "stablehlo.cosine"},
    {"tan", .op = "stablehlo.tan"},
    {"tanh", .op = "stablehlo.tanh"},
    {"cbrt", .op = "stablehlo.cbrt"},
    {"pow", .op = "stablehlo.power"},
    {"atan2", .op = "stablehlo.atan2"},
    {"fmod", .op = "stablehlo.remainder"},
    {"hypot", .build = hypotenuse},
    {"asin", .op = "chlo.asin"},
    {"acos", .op = "chlo.acos"},
    {"atan", .op = "chlo.atan"},
    {"sinh", .op = "chlo.sinh"},
    {"cosh", .op = "chlo.cosh"},
    {"asinh", .op = "chlo.asinh"},
    {"acosh", .op = "chlo.acosh"},
    {"atanh", .op = "chlo.atanh"},
    {"erf", .op = "chlo.erf"},
    {"erfc", .op = "chlo.erfc"},
    {"lgamma", .op = "chlo.lgamma"},
    {"gamma", .build = gamma_function},
};

/* The functions of complex numbers have the same names, and two results. */
static const Elementary *find_elementary(const Func *callee) {
    for (int i = 0; callee->is_primitive && callee->result_types.count == 1 && i < COUNT_OF(functions); i++)
        if (streq(callee->source_name, functions[i].name)) return &functions[i];
    return NULL;
}

bool is_elementary(const Func *callee) {
    return find_elementary(callee) != NULL;
}

Lifted *call_elementary(Translator *t, const Func *callee, LiftedList operands) {
    const Elementary *function = find_elementary(callee);
    return function->build ? function->build(t, operands) : apply_named(t, function->op, operands);
}
