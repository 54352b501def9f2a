/* The loops that visit the elements of an array expression. */
#include "ir/arrays/arrays.h"

enum { TINY = 16, MOST_IN_LINE = 2048, DEEPEST_DEPENDENCE = 10 };

/* Whether an integer is computed from what changes as a loop runs. */
static bool changes_in_loop(const Value *value, int depth) {
    if (value->is_constant || depth > DEEPEST_DEPENDENCE) return false;
    if (!value->op) return value->region->owner && op_is_loop(value->region->owner);
    if (!enclosing_loop(value->op->parent)) return false;
    if (!(op_flags(value->op) & STABLE)) return value->op->code == OP_LOAD;
    EACH (i, value->op->args)
        if (changes_in_loop(arg(value->op, i), depth + 1)) return true;
    return false;
}

static bool is_moving(const Builder *b, const View *view) {
    const Op *loop = enclosing_loop(b->region);
    if (!loop || value_is_inside(view->buffer, loop)) return false;
    return changes_in_loop(view->offset, 0) || (view->shape.count && changes_in_loop(view->shape.items[0], 0));
}

/* Whether a view lies in C order over the whole of a shape. */
static Value *covers(Builder *b, const View *view, ValueList shape) {
    Value *holds = build_bool(b, view->is_contiguous && view->shape.count == shape.count);
    for (int axis = 0; axis < shape.count && !is_int(holds, 0); axis++)
        holds = build2(b, OP_AND, holds, build2(b, OP_EQ, view->shape.items[axis], shape.items[axis]));
    return holds;
}

/* Arrays that turn out at run time to have one shape and C order are walked as one long row, by the same loop. */
static void collapse(Builder *b, Space *space, Value *is_uniform) {
    EACH (axis, space->extents) {
        Value *collapsed = axis + 1 < space->extents.count ? build_i64(b, 1) : space->count;
        space->extents.items[axis] = build_select(b, is_uniform, collapsed, space->extents.items[axis]);
    }
}

Space space_of(Rewriter *rw, ValueList tensors, const View *target) {
    Builder *b = &rw->b;
    ValueList shape = mapped_shape(rw, tensors.items[0]);
    Space space = {shape, build_product(b, shape), !target || target->is_contiguous, target && is_moving(b, target)};
    Value *is_uniform = build_bool(b, space.is_flat && shape.count > 1);
    OpList ops = tensor_ops(b->module->arena, tensors);
    EACH (i, ops) {
        const Op *op = ops.items[i];
        View view;
        bool keeps_order = op->code == OP_MAP || (op->code == OP_IOTA && op->tensor.axis < 0);
        if (find_view(rw, op, &view)) {
            keeps_order = view.is_contiguous;
            space.is_moving |= is_moving(b, &view);
            if (!is_int(is_uniform, 0)) is_uniform = build2(b, OP_AND, is_uniform, covers(b, &view, shape));
        } else if (!keeps_order && op->code != OP_BROADCAST) {
            is_uniform = build_bool(b, false);
        } else if (op->code == OP_IOTA || (op->code == OP_BROADCAST && broadcast_stretches(op))) {
            view = (View){.shape = mapped_shape(rw, result(op)), .is_contiguous = op->code == OP_IOTA};
            is_uniform = build2(b, OP_AND, is_uniform, covers(b, &view, shape));
        }
        space.is_flat &= keeps_order;
    }
    space.is_flat |= shape.count == 0;
    if (space.is_flat)
        space.extents = mapped_list(rw, VALUES(space.count));
    else
        collapse(b, &space, is_uniform);
    return space;
}

/* A launch costs the CPU about as much as a short row. On a GPU it costs as much as thousands of elements, and a loop
 * that works on slices mostly touches single elements too, which brings its arrays to the host anyway. */
Value *build_stays_in_line(Builder *b, const Space *space) {
    bool is_tiny = space->count->is_constant && space->count->integer <= TINY;
    if (is_tiny || in_parallel_region(b->region)) return build_bool(b, true);
    bool may_stay = space->is_moving && (space->extents.count == 1 || b->module->targets_gpu);
    return may_stay ? build2(b, OP_SLE, space->count, build_i64(b, MOST_IN_LINE)) : build_bool(b, false);
}

Nest open_serial(Builder *b, ValueList extents, ValueList carried, unsigned marks) {
    Nest nest = {.carried = carried};
    EACH (axis, extents) {
        Op *loop = build_for(b, build_i64(b, 0), extents.items[axis], build_i64(b, 1), nest.carried);
        loop->marks = MARK_HOT | marks | (carried.count || axis + 1 < extents.count ? 0 : MARK_INDEPENDENT);
        if (!axis) nest.outermost = loop;
        nest.place.index[axis] = param(b->region, 0);
        nest.carried = values_from(b->region->params, 1);
    }
    return nest;
}

Nest open_parallel(Builder *b, ValueList extents, ValueList identities, unsigned marks) {
    Op *op = build_op(b, OP_PARALLEL, extents);
    Nest nest = {.outermost = op};
    op->number = extents.count;
    op->marks = marks | MARK_ARRAY_OP;
    build_enter(b, op);
    EACH (axis, extents) nest.place.index[axis] = region_add_param(b->module, b->region, TY_I64);
    for (int i = 0; i < 2 * identities.count; i++)
        PUSH(b->module->arena, op->args, identities.items[i % identities.count]);
    EACH (i, identities) {
        region_add_param(b->module, b->region, identities.items[i]->type);
        op_add_result(b->module, op, identities.items[i]->type);
    }
    nest.carried = values_from(b->region->params, extents.count);
    return nest;
}

ValueList close_nest(Builder *b, const Nest *nest, ValueList values) {
    for (const Op *loop = NULL; loop != nest->outermost; values = loop->results) {
        loop = b->region->owner;
        build_close(b, values);
    }
    return values;
}

ValueList serialise(Rewriter *rw, const Op *op, unsigned marks) {
    ValueList args = mapped_list(rw, op->args), inputs = {0};
    Nest nest = open_serial(&rw->b, values_slice(args, 0, op->number),
                            values_slice(args, op->number, op->results.count), marks);
    for (int axis = 0; axis < op->number; axis++) PUSH(rw->b.module->arena, inputs, nest.place.index[axis]);
    EACH (i, nest.carried) PUSH(rw->b.module->arena, inputs, nest.carried.items[i]);
    return close_nest(&rw->b, &nest, copy_inline(rw, op->regions[0], inputs));
}

ValueList build_either(Builder *b, Value *condition, ValueList (*then)(void *), ValueList (*otherwise)(void *),
                       void *data) {
    if (condition->is_constant) return (condition->integer ? then : otherwise)(data);
    const Loc *loc = b->loc;
    Op *choice = build_if(b, condition);
    build_close(b, then(data));
    build_enter(b, choice);
    b->loc = loc;
    build_close(b, otherwise(data));
    b->loc = loc;
    return choice->results;
}
