/* What combines the places along open axes: reductions, products and parallel regions. */
#include "ir/stablehlo/translate.h"
#include "ir/tensor.h"

static Axes axes_from(const Translator *t, int first) {
    return open_axes(t) & ~(axis_bit(first) - 1);
}

static LiftedList open_combiner(Translator *t, const Element *elements, int count) {
    LiftedList params = {0};
    hlo_open(&t->g, true);
    for (int i = 0; i < 2 * count; i++)
        PUSH(t->g.arena, params, lift_as_it_is(t, hlo_parameter(&t->g, elements[i % count], &(Dims){0}), 0));
    return params;
}

static Block *close_combiner(Translator *t, LiftedList values) {
    Block *block = t->g.block;
    EACH (i, values) {
        if (values.items[i]->axes || (values.items[i]->node && values.items[i]->node->home != block))
            hlo_refuse(&t->g, "a reduction whose operation uses other values", NULL);
        PUSH(t->g.arena, block->yields, spread(t, values.items[i], 0, block->params.items[i]->element));
    }
    hlo_leave(&t->g);
    return block;
}

Block *combiner_block(Translator *t, Opcode code, Element element) {
    LiftedList params = open_combiner(t, &element, 1);
    return close_combiner(
        t, LIFTED(code == OP_STORE ? params.items[1] : compute2(t, code, params.items[0], params.items[1])));
}

static Block *block_for_region(Translator *t, const Region *combine, LiftedList terms) {
    Element *elements = NEW_ARRAY(t->g.arena, Element, terms.count);
    EACH (i, terms) elements[i] = element_of(terms.items[i]);
    return close_combiner(t, run_region(t, combine, open_combiner(t, elements, terms.count)));
}

static LiftedList reduce(Translator *t, Block *combiner, LiftedList terms, LiftedList identities, Axes reduced) {
    Graph *g = &t->g;
    Axes axes = reduced;
    EACH (i, terms) axes |= terms.items[i]->axes;
    Dims all = list_axes(axes), positions = list_axes(reduced), shape = extents_of_axes(t, axes & ~reduced);
    EACH (i, positions) positions.at[i] = dims_find(&all, positions.at[i]);
    NodeList operands = {0};
    EACH (i, terms) PUSH(g->arena, operands, spread(t, terms.items[i], axes, element_of(terms.items[i])));
    EACH (i, terms) {
        if (identities.items[i]->axes) hlo_refuse(g, "a reduction whose identity varies", NULL);
        PUSH(g->arena, operands, spread(t, identities.items[i], 0, element_of(terms.items[i])));
    }
    Node *op = hlo_add(g, &(Node){HLO_REDUCE, .operands = operands, .attributes = &positions, .attribute_count = 1,
                                  .blocks = {combiner}});
    LiftedList totals = {0};
    EACH (i, terms)
        PUSH(g->arena, totals,
             lift_as_it_is(t, hlo_add_result(g, op, element_of(terms.items[i]), &shape), axes & ~reduced));
    return totals;
}

/* Closes the axes from `first` on. */
static LiftedList reduce_by(Translator *t, const Region *combine, LiftedList terms, LiftedList identities, int first) {
    Axes reduced = axes_from(t, first);
    Block *combiner = reduced && !t->failure ? block_for_region(t, combine, terms) : NULL;
    LiftedList totals = t->failure ? identities : reduced ? reduce(t, combiner, terms, identities, reduced) : terms;
    t->extents.count = first;
    return totals;
}

Lifted *any_of(Translator *t, Lifted *condition) {
    if (!condition->axes) return condition;
    Block *combiner = combiner_block(t, OP_OR, element_of(condition));
    return reduce(t, combiner, LIFTED(condition), LIFTED(lift_int(t, TY_BOOL, false)), condition->axes).items[0];
}

/* ---- Products */

typedef struct {
    Node *node;
    Dims order; /* the open axis that each of its own is */
} Factor;

/* dot_general takes its axes in any order, so a transpose adds nothing. */
static Factor factor_of(Translator *t, const Lifted *x, Axes summed, Element element) {
    Factor factor = {spread(t, x, x->axes | summed, element), list_axes(x->axes | summed)};
    if (factor.node->kind != HLO_TRANSPOSE) return factor;
    Dims sorted = factor.order;
    EACH (i, sorted) factor.order.at[factor.node->attributes[0].at[i]] = sorted.at[i];
    factor.node = operand_of(factor.node, 0);
    return factor;
}

static Dims positions_in(const Factor *factor, Axes axes) {
    Dims positions = list_axes(axes);
    EACH (i, positions) positions.at[i] = dims_find(&factor->order, positions.at[i]);
    return positions;
}

static Lifted *contract_axes(Translator *t, Lifted *x, Lifted *y, Axes summed) {
    if (x->type == TY_BOOL) {
        Lifted *left = compute(t, OP_ZEXT, TY_I32, LIFTED(x)), *right = compute(t, OP_ZEXT, TY_I32, LIFTED(y));
        return compute2(t, OP_NE, contract_axes(t, left, right, summed), lift_int(t, TY_I32, 0));
    }
    if (!summed) return compute2(t, type_is_float(x->type) ? OP_FMUL : OP_MUL, x, y);
    Axes batch = x->axes & y->axes & ~summed, shared = batch | summed;
    Element element = element_of(x->node ? x : y);
    Factor factors[2];
    Dims order = list_axes(batch);
    for (int side = 0; side < 2; side++) {
        factors[side] = factor_of(t, side ? y : x, summed, element);
        EACH (i, factors[side].order)
            if (!(shared & axis_bit(factors[side].order.at[i]))) order.at[order.count++] = factors[side].order.at[i];
    }
    Dims attributes[] = {positions_in(&factors[0], batch), positions_in(&factors[1], batch),
                         positions_in(&factors[0], summed), positions_in(&factors[1], summed)};
    Node product = {HLO_DOT,
                    NULL,
                    element,
                    extents_along(t, &order),
                    NODES(factors[0].node, factors[1].node),
                    .attributes = attributes,
                    .attribute_count = 4};
    return lift_in_order(t, hlo_add(&t->g, &product), &order);
}

static LiftedList contract_parts(Translator *t, LiftedList x, LiftedList y, Axes summed) {
    LiftedList parts = {0};
    for (int part = 0; part < x.count; part++) {
        Lifted *sum = contract_axes(t, x.items[0], y.items[part], summed);
        if (x.count == 2)
            sum = compute2(t, part ? OP_FADD : OP_FSUB, sum, contract_axes(t, x.items[1], y.items[!part], summed));
        PUSH(t->g.arena, parts, sum);
    }
    return parts;
}

static LiftedList with_index(Translator *t, LiftedList indices, int axis, Lifted *index) {
    LiftedList changed = {0};
    EACH (i, indices) PUSH(t->g.arena, changed, i == axis ? index : indices.items[i]);
    return changed;
}

LiftedList product_at(Translator *t, const Op *op, LiftedList indices) {
    ValueList operands = tensor_operands(op);
    int first = t->extents.count, rank = indices.count;
    LiftedList inner = {0};
    if (!open_shape(t, values_from(tensor_shape(operands.items[0]), rank - 1), &inner)) return inner;
    LiftedList left = element_at(t, operands.items[0], with_index(t, indices, rank - 1, inner.items[0]));
    LiftedList right = element_at(t, operands.items[1], with_index(t, indices, rank - 2, inner.items[0]));
    LiftedList parts = contract_parts(t, left, right, axes_from(t, first));
    t->extents.count = first;
    return parts;
}

/* ---- The ops */

static LiftedList identities_of(Translator *t, const Op *op) {
    int count = op->regions[0]->params.count / 2;
    return all_lifted(t, values_from(op->args, op->args.count - count));
}

/* A sum of products that nothing else sees is the product of two vectors. */
static bool is_inner_product(const Op *op, LiftedList terms, Axes reduced) {
    const Op *sum = op->regions[0]->first;
    const Lifted *term = terms.items[0];
    return terms.count == 1 && sum->code == OP_FADD && sum->next->code == OP_YIELD && term->from[0] &&
           term->code == OP_FMUL && __builtin_popcount(reduced) == 1 &&
           (term->from[0]->axes & term->from[1]->axes & reduced);
}

void run_reduce(Translator *t, const Op *op) {
    int first = t->extents.count;
    LiftedList indices = {0}, totals = identities_of(t, op);
    if (open_shape(t, tensor_shape(arg(op, 0)), &indices)) {
        LiftedList terms = elements_at(t, tensor_operands(op), indices);
        if (is_inner_product(op, terms, axes_from(t, first)))
            totals.items[0] = contract_axes(t, terms.items[0]->from[0], terms.items[0]->from[1], axes_from(t, first));
        else
            totals = reduce_by(t, op->regions[0], terms, totals, first);
    }
    t->extents.count = first;
    bind_values(t, op->results, totals);
}

LiftedList reduce_along(Translator *t, const Op *op, LiftedList indices) {
    ValueList tensors = tensor_operands(op), shape = tensor_shape(tensors.items[0]), reduced = {0};
    int first = t->extents.count, parts = op->tensor.type.parts;
    EACH (axis, shape)
        if (reduces_axis(op, axis)) PUSH(t->g.arena, reduced, shape.items[axis]);
    LiftedList opened = {0}, whole = {0}, totals = identities_of(t, op);
    if (open_shape(t, reduced, &opened)) {
        for (int axis = 0, taken = 0; axis < shape.count; taken += reduces_axis(op, axis++))
            PUSH(t->g.arena, whole,
                 reduces_axis(op, axis) ? opened.items[taken]
                                        : indices.items[indices.count == shape.count ? axis : axis - taken]);
        totals = reduce_by(t, op->regions[0], elements_at(t, tensors, whole), totals, first);
    }
    return (LiftedList){totals.items + totals.count - parts, parts, 0};
}

/* Each iteration starts from the identities, and the start values come in at the end. */
void run_parallel(Translator *t, const Op *op) {
    int first = t->extents.count, count = op->results.count;
    LiftedList starts = all_lifted(t, values_slice(op->args, op->number, count)), params = {0};
    LiftedList identities = all_lifted(t, values_from(op->args, op->number + count));
    bind_values(t, op->results, starts);
    if (!open_shape(t, values_slice(op->args, 0, op->number), &params)) return;
    EACH (i, identities) PUSH(t->g.arena, params, identities.items[i]);
    LiftedList totals = run_region(t, op->regions[0], params);
    if (count) totals = reduce_by(t, op->regions[1], totals, identities, first);
    t->extents.count = first;
    if (!count || t->failure) return;
    EACH (i, totals) PUSH(t->g.arena, starts, totals.items[i]);
    bind_values(t, op->results, run_region(t, op->regions[1], starts));
}
