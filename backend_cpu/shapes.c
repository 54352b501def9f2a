/* Classifies the values of a loop as uniform, affine or varying across neighbouring iterations, as ISPC does.
 *
 * Only the lanes that are active count. A loop's counter is therefore uniform even if lanes leave the loop at different
 * times; what they take with them goes through the results of a divergent block, which vary. */
#include "backend_cpu/cpu.h"

Shape shape_of(const Shapes *shapes, const Value *value) {
    return value->is_constant ? (Shape){UNIFORM, 0} : shapes->of_value[value->id];
}

static bool is_uniform(const Shapes *shapes, const Value *value) {
    return shape_of(shapes, value).variation == UNIFORM;
}

static void set(Shapes *shapes, const Value *value, Shape shape) {
    Shape *known = &shapes->of_value[value->id];
    if (shape.variation < known->variation) return;
    shapes->changed |= shape.variation != known->variation;
    *known = shape;
}

static void vary(Shapes *shapes, ValueList values) {
    EACH (i, values) set(shapes, values.items[i], (Shape){VARYING, 0});
}

static void diverge(Shapes *shapes, const Op *op) {
    shapes->changed |= !shapes->is_divergent[op->id];
    shapes->is_divergent[op->id] = true;
    vary(shapes, op->results);
}

static void pass_on(Shapes *shapes, ValueList from, ValueList to) {
    EACH (i, to)
        if (!is_uniform(shapes, from.items[i])) vary(shapes, values_slice(to, i, 1));
}

bool is_broadcast_test(const Op *op, const Op *loop) {
    if (op->code != OP_SELECT || !(loop->marks & MARK_ARRAY_OP) || !is_int(arg(op, 2), 0)) return false;
    const Value *index = arg(op, 1);
    return !value_is_inside(arg(op, 0), loop) &&
           (index == param(loop->regions[0], 0) || (index->op && is_broadcast_test(index->op, loop)));
}

static Shape shape_of_arithmetic(const Shapes *shapes, const Op *op) {
    const Shape varying = {VARYING, 0};
    if (shapes->range && is_broadcast_test(op, shapes->loop)) return shape_of(shapes, arg(op, 1));
    if (op->args.count != 2 || result(op)->type != TY_I64) return varying;
    Shape x = shape_of(shapes, arg(op, 0)), y = shape_of(shapes, arg(op, 1));
    if (x.variation == VARYING || y.variation == VARYING) return varying;
    if (op->code == OP_INDEX)
        return y.variation == UNIFORM && (shapes->range || (op->marks & MARK_NOT_NEGATIVE)) ? x : varying;
    int64_t scales[2];
    if (!linear_scales(op, scales))
        return op->code == OP_MUL && x.variation != y.variation ? (Shape){AFFINE, 0} : varying;
    bool is_known = (x.variation == UNIFORM || x.stride) && (y.variation == UNIFORM || y.stride);
    uint64_t stride = (uint64_t)x.stride * (uint64_t)scales[0] + (uint64_t)y.stride * (uint64_t)scales[1];
    return (Shape){is_known && !stride ? UNIFORM : AFFINE, is_known ? (int64_t)stride : 0};
}

static void visit_exit(Shapes *shapes, const Op *exit) {
    pass_on(shapes, exit->args, exit->target->results);
    for (const Op *op = exit->parent->owner; op != exit->target; op = op->parent->owner)
        if (shapes->is_divergent[op->id]) diverge(shapes, exit->target);
}

bool is_staggered(const Op *inner, const Op *loop) {
    if (inner->code != OP_FOR || !is_int(arg(inner, 2), 1) || value_is_inside(arg(inner, 1), loop)) return false;
    /* A parallel loop's index is a count of iterations, so a small offset from it cannot wrap between two lanes. */
    const Value *start = arg(inner, 0);
    if (defined_by(start, OP_ADD) && arg(start->op, 1)->is_constant &&
        arg(start->op, 1)->integer == (int32_t)arg(start->op, 1)->integer)
        start = arg(start->op, 0);
    return (loop->marks & MARK_INDEPENDENT) && start == param(loop->regions[0], 0);
}

static void visit_for(Shapes *shapes, const Op *op) {
    const Region *body = op->regions[0];
    bool is_level = shapes->range && is_window(shapes->range, op);
    if (!is_staggered(op, shapes->loop))
        set(shapes, param(body, 0),
            is_uniform(shapes, arg(op, 2)) ? shape_of(shapes, arg(op, 0)) : (Shape){VARYING, 0});
    for (int i = 0; i < 3 && !is_level; i++)
        if (!is_uniform(shapes, arg(op, i))) diverge(shapes, op);
    if (shapes->is_divergent[op->id]) vary(shapes, values_from(body->params, 1));
    pass_on(shapes, values_from(op->args, 3), values_from(body->params, 1));
    pass_on(shapes, values_from(body->params, 1), op->results);
}

/* A vector loop's accesses to a local array already tell its lanes apart. */
static bool is_lanes_own(const Shapes *shapes, const Value *buffer) {
    return is_local_to(buffer, shapes->loop) && shapes->loop->code == OP_FOR;
}

static void visit_plain(Shapes *shapes, const Op *op) {
    bool all_uniform = op->code != OP_ATOMIC && !(op->code == OP_LOAD && is_lanes_own(shapes, arg(op, 0)));
    EACH (i, op->args) all_uniform &= is_uniform(shapes, arg(op, i));
    if (all_uniform) return;
    if (op->results.count == 1 && (op_info[op->code].flags & STABLE))
        set(shapes, result(op), shape_of_arithmetic(shapes, op));
    else
        vary(shapes, op->results);
}

static bool is_settled(const Shapes *shapes, const Op *op) {
    return shapes->range && op->results.count && settled_as(shapes->range, result(op));
}

static void visit_region(Shapes *shapes, const Region *region) {
    const Op *owner = region->owner;
    EACH_OP (op, region) {
        bool is_check = op->code == OP_INDEX || op->code == OP_CHECK;
        if (shapes->range && shapes->range->is_covered[op->id] && !is_check) continue; /* it is never reached */
        if (is_settled(shapes, op)) {
            EACH_REGION (inner, op) visit_region(shapes, inner);
            EACH (i, op->results)
                set(shapes, op->results.items[i],
                    shape_of(shapes, settled_as(shapes->range, op->results.items[i])->value));
            continue;
        }
        switch (op->code) {
        case OP_IF:
            if (!is_uniform(shapes, arg(op, 0))) diverge(shapes, op);
            break;
        case OP_FOR: visit_for(shapes, op); break;
        case OP_LOOP: pass_on(shapes, op->args, op->regions[0]->params); break;
        case OP_LANE: set(shapes, result(op), (Shape){AFFINE, 1}); break;
        case OP_EXIT: visit_exit(shapes, op); break;
        case OP_YIELD:
            if (owner != shapes->loop && !is_settled(shapes, owner))
                pass_on(shapes, op->args,
                        op_is_loop(owner) ? values_from(region->params, owner->code == OP_FOR) : owner->results);
            break;
        default: visit_plain(shapes, op);
        }
        EACH_REGION (inner, op) visit_region(shapes, inner);
    }
}

Shapes analyse_shapes(Arena *arena, const Func *fn, const Op *loop, const SafeRange *range) {
    Shapes shapes = {NEW_ARRAY(arena, Shape, fn->value_count), NEW_ARRAY(arena, bool, fn->size), range, true, loop};
    shapes.of_value[param(loop->regions[0], 0)->id] = (Shape){AFFINE, 1};
    vary(&shapes, values_from(loop->regions[0]->params, 1));
    while (shapes.changed) {
        shapes.changed = false;
        visit_region(&shapes, loop->regions[0]);
    }
    return shapes;
}
