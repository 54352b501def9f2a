#include "ir/linear.h"

Linear linear_of(Value *value) {
    return value->is_constant ? (Linear){.constant = value->integer} : (Linear){.count = 1, .terms = {{value, 1}}};
}

static bool add_product(int64_t *sum, int64_t a, int64_t b) {
    int64_t product;
    return !__builtin_mul_overflow(a, b, &product) && !__builtin_add_overflow(*sum, product, sum) && *sum != INT64_MIN;
}

bool linear_add(Linear *sum, const Linear *form, int64_t scale) {
    for (int i = 0; i < form->count && scale; i++) {
        int at = 0;
        while (at < sum->count && sum->terms[at].atom != form->terms[i].atom) at++;
        if (at == MOST_TERMS) return false;
        if (at == sum->count) {
            sum->terms[sum->count].atom = form->terms[i].atom;
            sum->terms[sum->count++].scale = 0;
        }
        if (!add_product(&sum->terms[at].scale, form->terms[i].scale, scale)) return false;
        if (!sum->terms[at].scale) sum->terms[at] = sum->terms[--sum->count];
    }
    return add_product(&sum->constant, form->constant, scale);
}

int64_t linear_scale_of(const Linear *form, const Value *atom) {
    for (int i = 0; i < form->count; i++)
        if (form->terms[i].atom == atom) return form->terms[i].scale;
    return 0;
}

bool linear_scales(const Op *op, int64_t scales[2]) {
    if (op->args.count != 2 || op->results.count != 1 || result(op)->type != TY_I64) return false;
    const Value *right = arg(op, 1);
    bool adds = op->code == OP_ADD || op->code == OP_SUB;
    bool shifts = op->code == OP_SHL && right->is_constant && (uint64_t)right->integer < 62;
    if (!adds && !shifts && !(op->code == OP_MUL && right->is_constant)) return false;
    scales[0] = adds ? 1 : shifts ? (int64_t)1 << right->integer : right->integer;
    scales[1] = op->code == OP_ADD ? 1 : op->code == OP_SUB ? -1 : 0;
    return true;
}

Linear linear_form(Value *value, int depth) {
    int64_t scales[2];
    if (!depth || !value->op || !linear_scales(value->op, scales)) return linear_of(value);
    Linear sum = {0}, left = linear_form(arg(value->op, 0), depth - 1),
           right = linear_form(arg(value->op, 1), depth - 1);
    return linear_add(&sum, &left, scales[0]) && linear_add(&sum, &right, scales[1]) ? sum : linear_of(value);
}
