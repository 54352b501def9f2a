/* Reductions along axes, in stages.
 *
 * A stage is a plain parallel map that shortens the last of the reduced axes: each of its elements combines a few dozen
 * terms in order. Stages repeat until one element is left of each line. So there is parallel work whatever the shape,
 * neighbouring iterations touch neighbouring elements, and the order depends on the line's length alone.
 *
 * Along a leading axis, an element takes a run of SHORT_LINE rows. Along the last, it takes every ROW_LANES-th term of
 * a block. The first stage also runs through any other reduced axes, in order. */
#include "ir/arrays/arrays.h"

enum { ROW_LANE_BITS = 4, ROW_LANES = 1 << ROW_LANE_BITS, ROW_BLOCK = 1024, MOST_COPIED_OPS = 40 };

typedef VEC(View) ViewList;

typedef struct {
    Rewriter *rw;
    const Op *op;
    int axis;
    ValueList shape, identities;
    ViewList sources; /* the last stage's results; none for the first */
    Value *lanes, *block, *blocks;
} Stage;

static ValueList add_term(const Stage *s, const Place *place, ValueList accumulators) {
    if (!s->sources.count) return accumulate(s->rw, s->op, place, accumulators);
    ValueList operands = {0};
    EACH (i, accumulators) PUSH(s->rw->b.module->arena, operands, accumulators.items[i]);
    EACH (i, s->sources) append_loaded(&s->rw->b, &s->sources.items[i], place, &operands);
    return copy_inline(s->rw, s->op->regions[0], operands);
}

static ValueList add_trips(const Stage *s, Place place, Value *first, Value *from, Value *to, bool is_whole,
                           ValueList accumulators) {
    Builder *b = &s->rw->b;
    Op *loop = build_for(b, from, to, build_i64(b, 1), accumulators);
    accumulators = values_from(b->region->params, 1);
    place.index[s->axis] = build2(b, OP_ADD, first, build2(b, OP_MUL, param(b->region, 0), s->lanes));
    Op *is_there =
        build_if(b, is_whole ? build_bool(b, true) : build2(b, OP_SLT, place.index[s->axis], s->shape.items[s->axis]));
    build_close(b, add_term(s, &place, accumulators));
    build_enter(b, is_there);
    build_close(b, accumulators);
    build_close(b, is_there->results);
    return loop->results;
}

/* Whether a mask would cost the CPU about as much as the terms, so that a copy of the loop without one pays. */
static bool has_cheap_terms(const Stage *s) {
    if (s->sources.count || s->rw->b.module->targets_gpu) return false;
    OpList ops = tensor_ops(s->rw->b.module->arena, tensor_operands(s->op));
    int size = 0;
    EACH (i, ops) {
        const Region *body = ops.items[i]->regions[0];
        if (body) size += region_has(body, OP_CALL) ? MOST_COPIED_OPS : region_size(body);
    }
    return size < MOST_COPIED_OPS;
}

/* Every lane makes the same number of trips, so that the loop is uniform in a vector. */
static ValueList add_block(const Stage *s, Place place, Value *block, Value *lane, ValueList accumulators) {
    Builder *b = &s->rw->b;
    Value *start = build2(b, OP_MUL, block, s->block), *first = build2(b, OP_ADD, start, lane);
    Value *length = build2(b, OP_SMIN, s->block, build2(b, OP_SUB, s->shape.items[s->axis], start));
    Value *zero = build_i64(b, 0), *whole = zero;
    if (is_int(s->lanes, 1)) return add_trips(s, place, first, zero, length, true, accumulators);
    Value *shift = build_select(b, build2(b, OP_EQ, s->lanes, build_i64(b, 1)), zero, build_i64(b, ROW_LANE_BITS));
    if (has_cheap_terms(s)) {
        whole = build2(b, OP_ASHR, length, shift);
        accumulators = add_trips(s, place, first, zero, whole, true, accumulators);
    }
    Value *rounded_up = build2(b, OP_ADD, length, build2(b, OP_SUB, s->lanes, build_i64(b, 1)));
    return add_trips(s, place, first, whole, build2(b, OP_ASHR, rounded_up, shift), false, accumulators);
}

static ValueList add_other_axes(const Stage *s, Place place, Value *block, Value *lane) {
    Builder *b = &s->rw->b;
    ValueList accumulators = s->identities;
    Nest nest = {0};
    for (int axis = 0; axis < s->axis && !s->sources.count; axis++) {
        if (!reduces_axis(s->op, axis)) continue;
        Nest inner = open_serial(b, VALUES(s->shape.items[axis]), accumulators, 0);
        if (!nest.outermost) nest = inner;
        place.index[axis] = inner.place.index[0];
        accumulators = inner.carried;
    }
    return close_nest(b, &nest, add_block(s, place, block, lane, accumulators));
}

static void cut_line(Stage *s) {
    Builder *b = &s->rw->b;
    Value *length = s->shape.items[s->axis], *one = build_i64(b, 1);
    bool is_last = s->axis + 1 == s->shape.count;
    Value *is_short = build2(b, OP_SLE, length, build_i64(b, SHORT_LINE));
    s->lanes = is_last ? build_select(b, is_short, one, build_i64(b, ROW_LANES)) : one;
    s->block = build_i64(b, is_last ? ROW_BLOCK : SHORT_LINE);
    s->blocks = build2(b, OP_SMAX, build_trip_count(b, build_i64(b, 0), length, s->block), one);
}

static ValueList shape_with_length(const Stage *s, Value *length) {
    ValueList shape = {0};
    EACH (axis, s->shape)
        PUSH(s->rw->b.module->arena, shape,
             axis == s->axis             ? length
             : reduces_axis(s->op, axis) ? build_i64(&s->rw->b, 1)
                                         : s->shape.items[axis]);
    return shape;
}

static void fill_targets(const Stage *s, ViewList targets) {
    Builder *b = &s->rw->b;
    ValueList extents = {0};
    EACH (axis, s->shape)
        if (axis == s->axis ? !is_int(s->blocks, 1) : !reduces_axis(s->op, axis))
            PUSH(b->module->arena, extents, axis == s->axis ? s->blocks : s->shape.items[axis]);
    if (!is_int(s->lanes, 1) || !extents.count) PUSH(b->module->arena, extents, s->lanes);
    Nest nest = open_parallel(b, extents, (ValueList){0}, 0);
    Place place = {0};
    int used = 0;
    EACH (axis, s->shape) {
        bool has_loop = axis == s->axis ? !is_int(s->blocks, 1) : !reduces_axis(s->op, axis);
        place.index[axis] = has_loop ? nest.place.index[used++] : build_i64(b, 0);
    }
    Value *block = place.index[s->axis], *lane = used < extents.count ? nest.place.index[used] : build_i64(b, 0);
    ValueList totals = add_other_axes(s, place, block, lane);
    place.index[s->axis] = build2(b, OP_ADD, build2(b, OP_MUL, block, s->lanes), lane);
    EACH (i, targets) {
        store_parts(b, &targets.items[i], &place, values_slice(totals, 0, targets.items[i].type.parts));
        totals = values_from(totals, targets.items[i].type.parts);
    }
    close_nest(b, &nest, (ValueList){0});
}

/* Returns the new length of a line, and then a buffer for each accumulator. */
static ValueList run_stage(Stage *s) {
    Builder *b = &s->rw->b;
    const Loc *loc = b->loc;
    cut_line(s);
    ValueList state = {0}, tensors = tensor_operands(s->op);
    PUSH(b->module->arena, state, build2(b, OP_MUL, s->blocks, s->lanes));
    ViewList targets = {0};
    EACH (i, tensors) {
        View target = new_view(b, shape_with_length(s, state.items[0]), tensors.items[i]->op->tensor.type, 0);
        PUSH(b->module->arena, targets, target);
        PUSH(b->module->arena, state, target.buffer);
    }
    fill_targets(s, targets);
    b->loc = loc;
    return state;
}

static ValueList run_later_stage(Stage s, ValueList state) {
    Builder *b = &s.rw->b;
    ValueList tensors = tensor_operands(s.op);
    s.shape = shape_with_length(&s, state.items[0]);
    EACH (i, tensors)
        PUSH(b->module->arena, s.sources,
             contiguous_view(b, state.items[1 + i], s.shape, tensors.items[i]->op->tensor.type));
    return run_stage(&s);
}

Value *lower_in_stages(Rewriter *rw, const Op *op) {
    Builder *b = &rw->b;
    Stage s = {rw, op, .shape = mapped_shape(rw, tensor_operands(op).items[0]),
               .identities = reduction_identities(rw, op)};
    EACH (axis, s.shape)
        if (reduces_axis(op, axis)) s.axis = axis;
    ValueList state = run_stage(&s);
    if (state.items[0]->is_constant) {
        while (!is_int(state.items[0], 1)) state = run_later_stage(s, state);
        return state.items[state.count - 1];
    }
    Op *done = build_op(b, OP_BLOCK, (ValueList){0});
    build_enter(b, done);
    Region *body = build_enter(b, build_op(b, OP_LOOP, state));
    EACH (i, state) region_add_param(b->module, body, state.items[i]->type);
    Op *test = build_if(b, build2(b, OP_SLE, param(body, 0), build_i64(b, 1)));
    build_exit(b, done, values_from(body->params, state.count - 1));
    build_leave(b);
    build_enter(b, test);
    build_close(b, (ValueList){0});
    build_close(b, run_later_stage(s, body->params));
    build_leave(b);
    return op_add_result(b->module, done, TY_BUFFER);
}
