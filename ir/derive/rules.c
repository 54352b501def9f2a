/* The derivatives of the scalar ops. One rule serves both modes, since each only scales a change. */
#include "ir/derive/derive.h"

bool has_rule(const Op *op) {
    switch (op->code) {
    case OP_FADD:
    case OP_FSUB:
    case OP_FMUL:
    case OP_FDIV:
    case OP_FMA:
    case OP_FNEG:
    case OP_FABS:
    case OP_SQRT:
    case OP_COPYSIGN:
    case OP_FMIN:
    case OP_FMAX:
    case OP_FCONV: return true;
    case OP_SELECT:
    case OP_WITH_DERIVATIVE: return type_is_float(result(op)->type);
    case OP_CALL: return op->callee->derivative != NULL;
    default: return false;
    }
}

Value *add_changes(Builder *b, Value *x, Value *y) {
    return x && y ? build2(b, OP_FADD, x, y) : x ? x : y;
}

static int floats_before(ValueList values, int position) {
    int count = 0;
    for (int i = 0; i < position; i++) count += type_is_float(values.items[i]->type);
    return count;
}

/* A partial derivative takes no more room on a tape than the operands would. And the forward loop, which scatters
 * nothing, is the likelier one to be vectorised. */
static const Op *rule_beside(Module *module, const Op *call) {
    Func *rule = call->callee->derivative->rule;
    if (call->next->code == OP_CALL && call->next->callee == rule) return call->next;
    Builder b = {.module = module, .region = call->parent, .before = call->next, .loc = call->loc};
    ValueList inputs = {0};
    EACH (i, call->args) PUSH(module->arena, inputs, arg(call, i));
    EACH (i, call->results) PUSH(module->arena, inputs, call->results.items[i]);
    return build_call(&b, rule, inputs);
}

/* The library's rule takes the operands and the results, and gives a row of partial derivatives for each result. */
static Value *partial_of_call(Deriver *d, const Op *op, int of_result, int by_operand, Primal primal) {
    const Derivative *derivative = op->callee->derivative;
    Builder *b = &d->rw.b;
    int width = floats_before(op->args, op->args.count);
    Value *entry =
        derivative->entries.items[floats_before(op->results, of_result) * width + floats_before(op->args, by_operand)];
    if (entry->is_constant) return entry;
    bool is_costly = d->scope && region_has(derivative->rule->body, OP_CALL);
    const Op *forward = is_costly ? call_with_taped_operands(d, op) : NULL;
    if (forward) return saved_value(d, rule_beside(b->module, forward)->results.items[entry->position]);
    ValueList inputs = {0};
    EACH (i, op->args) PUSH(b->module->arena, inputs, primal(d, arg(op, i)));
    EACH (i, op->results) PUSH(b->module->arena, inputs, primal(d, op->results.items[i]));
    return build_call(b, derivative->rule, inputs)->results.items[entry->position];
}

static Value *masked(Builder *b, Value *condition, bool keeps_if, Value *change) {
    Value *zero = const_blank(b->module, change->type);
    return build_select(b, condition, keeps_if ? change : zero, keeps_if ? zero : change);
}

static Value *sign_of(Builder *b, Value *x) {
    return build2(b, OP_COPYSIGN, const_real(b->module, x->type, 1), x);
}

Value *chain_rule(Deriver *d, const Op *op, int of_result, int by_operand, Value *change, Type type, Primal primal) {
    Builder *b = &d->rw.b;
    int k = by_operand;
#define OPERAND(i) primal(d, arg(op, i))
    switch (op->code) {
    case OP_FADD: return change;
    case OP_FSUB: return k ? build1(b, OP_FNEG, change) : change;
    case OP_FNEG: return build1(b, OP_FNEG, change);
    case OP_FMUL:
    case OP_FMA: return k == 2 ? change : build2(b, OP_FMUL, change, OPERAND(!k));
    case OP_FDIV:
        change = build2(b, OP_FDIV, change, OPERAND(1));
        return k ? build1(b, OP_FNEG, build2(b, OP_FMUL, change, primal(d, result(op)))) : change;
    case OP_SQRT: return build2(b, OP_FDIV, change, build2(b, OP_FADD, primal(d, result(op)), primal(d, result(op))));
    case OP_FABS:
        return build_select(b, build2(b, OP_FLT, OPERAND(0), const_blank(b->module, type)), build1(b, OP_FNEG, change),
                            change);
    case OP_COPYSIGN:
        if (k) return NULL;
        change = build2(b, OP_FMUL, change, sign_of(b, OPERAND(0)));
        return build2(b, OP_FMUL, change, sign_of(b, OPERAND(1)));
    case OP_FMIN:
    case OP_FMAX: {
        Value *first = OPERAND(0), *second = OPERAND(1);
        bool is_min = op->code == OP_FMIN;
        return masked(b, build2(b, OP_FLT, is_min ? second : first, is_min ? first : second), k == 1, change);
    }
    case OP_SELECT: return masked(b, OPERAND(0), k == 1, change);
    case OP_FCONV: return build_convert(b, OP_FCONV, type, change);
    case OP_WITH_DERIVATIVE: return k ? change : NULL;
    default: {
        Value *partial = partial_of_call(d, op, of_result, k, primal);
        if (partial->is_constant && partial->real == 0) return NULL;
        return build2(b, OP_FMUL, build_convert(b, OP_FCONV, type, change), build_convert(b, OP_FCONV, type, partial));
    }
    }
#undef OPERAND
}
