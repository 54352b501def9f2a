/* Forward mode: the tangents of scalars, of array expressions and of memory. */
#include "ir/derive/derive.h"

static Value *tangent_by_rule(Deriver *d, const Op *op, int of_result) {
    Value *sum = NULL;
    Type type = op->results.items[of_result]->type;
    EACH (k, op->args)
        if (has_dual(d, arg(op, k)))
            sum = add_changes(&d->rw.b, sum,
                              chain_rule(d, op, of_result, k, dual_or_zero(d, arg(op, k)), type, as_mapped));
    return sum ? sum : const_blank(d->rw.b.module, type);
}

/* Each of the two maps takes every tangent, and dead code removal drops those that it does not use. */
static Value *dual_map(Deriver *d, const Op *op, bool gives_tangent) {
    Builder *b = &d->rw.b;
    ValueList operands = tensor_operands(op), parts = {0};
    Op *map = open_map(b, mapped_shape(&d->rw, result(op)), with_duals(d, operands, operands));
    bind_duals(d, op->regions[0]->params, b->region->params);
    copy_inline(&d->rw, op->regions[0], (ValueList){0});
    for (int part = 0; part < op->tensor.type.parts; part++) {
        Value *old =
            region_ended(b->region) ? const_blank(b->module, op->tensor.type.element) : arg(op->regions[0]->last, part);
        PUSH(b->module->arena, parts, gives_tangent ? dual_or_zero(d, old) : as_mapped(d, old));
    }
    return close_map(b, map, op->tensor.type.element, parts);
}

static Value *tangent_of_product(Deriver *d, const Op *op) {
    Builder *b = &d->rw.b;
    ValueList old = tensor_operands(op);
    Value *sum = NULL;
    EACH (side, old) {
        if (!has_dual(d, old.items[side])) continue;
        ValueList operands = mapped_list(&d->rw, old);
        operands.items[side] = dual_or_zero(d, old.items[side]);
        Value *term = build_tensor(b, OP_DOT, mapped_shape(&d->rw, result(op)), op->tensor.type, operands);
        sum = build_tensor_sum(b, sum, term);
    }
    return sum;
}

/* An op that is linear in its data is its own derivative: it is copied again, on the duals. */
void copy_on_duals(Deriver *d, Op *op, ValueList data) {
    Rewriter *rw = &d->rw;
    ValueList results = mapped_list(rw, op->results), duals = {0};
    EACH (i, data) PUSH(rw->b.module->arena, duals, dual_or_zero(d, data.items[i]));
    Op twin = *op;
    twin.args = mapped_list(rw, op->args);
    EACH (i, op->args)
        EACH (k, data)
            if (arg(op, i) == data.items[k]) twin.args.items[i] = duals.items[k];
    d->is_plain = true;
    copy_op(rw, &twin);
    d->is_plain = false;
    EACH (i, op->results) d->duals[op->results.items[i]->id] = mapped(rw, op->results.items[i]);
    map_values(rw, op->results, results);
}

static ValueList data_of(Deriver *d, const Op *op) {
    ValueList data = {0};
    bool has_scalars = op->code == OP_STORE || op->code == OP_ATOMIC;
    EACH (i, op->args) {
        Type type = arg(op, i)->type;
        if (type_is_reference(type) || type == TY_TENSOR || (has_scalars && type_is_float(type)))
            PUSH(d->rw.b.module->arena, data, arg(op, i));
    }
    return data;
}

void sweep_for_tangents(Deriver *d, Op *op) {
    Rewriter *rw = &d->rw;
    const Value *target = target_of(op);
    if (op->code == OP_PARALLEL) {
        sweep_parallel(d, op);
    } else if (op->code == OP_MAP) {
        if (has_dual(d, result(op))) d->duals[result(op)->id] = dual_map(d, op, true);
        map_value(rw, result(op), dual_map(d, op, false));
    } else if (target) {
        /* The tangent is written first, since it is computed from what is about to be overwritten. */
        if (has_dual(d, target) && type_is_float(type_moved(op))) copy_on_duals(d, op, data_of(d, op));
        copy_op(rw, op);
    } else {
        copy_without_duals(d, op);
        if (region_ended(rw->b.region) || !any_active(&d->activity, op->results)) return;
        if (has_rule(op)) {
            EACH (i, op->results)
                if (has_dual(d, op->results.items[i])) d->duals[op->results.items[i]->id] = tangent_by_rule(d, op, i);
        } else if (op->code == OP_DOT) {
            d->duals[result(op)->id] = tangent_of_product(d, op);
        } else {
            copy_on_duals(d, op, data_of(d, op));
        }
    }
}
