/* Wraps the body of each region that runs on the CPU in a function that runs a range of its iterations.
 *
 * The range is walked in segments: runs along the innermost axis, which with reductions also stop at each multiple
 * of 32. A segment is then a plain independent loop, in which a reduction's lanes are just a small array. */
#include "backend_cpu/cpu.h"
#include "ir/passes/passes.h"
#include "runtime/abi.h"

typedef struct {
    Rewriter rw;
    const Launch *launch;
    Value *begin, *end;
    ValueList captures, lanes;
} Chunk;

static void append_lanes(Chunk *c, Value *lane, ValueList *values) {
    Builder *b = &c->rw.b;
    EACH (i, c->lanes)
        PUSH(b->module->arena, *values, build_load(b, c->launch->identities.items[i]->type, c->lanes.items[i], lane));
}

static void store_lanes(Chunk *c, Value *lane, ValueList values) {
    EACH (i, values) build_store(&c->rw.b, c->lanes.items[i], lane, values.items[i]);
}

static void run_segment(Chunk *c, Value *const *indices, Value *length, Value *first_lane) {
    Builder *b = &c->rw.b;
    int inner = c->launch->rank - 1;
    Value *to_lane = build2(b, OP_SUB, first_lane, indices[inner]);
    b->loc = c->launch->loc;
    Op *loop = build_for(b, indices[inner], build2(b, OP_ADD, indices[inner], length), build_i64(b, 1), (ValueList){0});
    loop->marks =
        MARK_INDEPENDENT | (c->launch->is_array_op ? MARK_ARRAY_OP : 0) | (c->launch->is_grid ? MARK_GRID : 0);
    Value *index = param(b->region, 0), *lane = build2(b, OP_ADD, index, to_lane);
    ValueList args = {0};
    EACH (i, c->captures) PUSH(b->module->arena, args, c->captures.items[i]);
    for (int axis = 0; axis <= inner; axis++) PUSH(b->module->arena, args, axis < inner ? indices[axis] : index);
    if (c->launch->is_grid && (c->launch->body->effects & FAILS))
        build_op(b, OP_THREAD_ID, VALUES(indices[2], indices[1], indices[0], index, indices[4], indices[3]));
    append_lanes(c, lane, &args);
    store_lanes(c, lane, copy_inline(&c->rw, c->launch->body->body, args));
    build_close(b, (ValueList){0});
}

/* The position after a segment: the indices advance as an odometer does. */
static ValueList advance(Chunk *c, ValueList position, Value *length) {
    Builder *b = &c->rw.b;
    ValueList next = mapped_list(&c->rw, position);
    next.items[0] = build2(b, OP_ADD, position.items[0], length);
    Value *carry = length;
    for (int axis = c->launch->rank - 1; axis >= 0; axis--) {
        Value *index = build2(b, OP_ADD, position.items[1 + axis], carry);
        Value *wraps =
            axis ? build2(b, OP_EQ, index, c->captures.items[launch_extent(c->launch, axis)]) : build_bool(b, false);
        next.items[1 + axis] = build_select(b, wraps, build_i64(b, 0), index);
        carry = build_convert(b, OP_ZEXT, TY_I64, wraps);
    }
    return next;
}

static void run_segments(Chunk *c) {
    Builder *b = &c->rw.b;
    int rank = c->launch->rank;
    Value *start[1 + MAX_RANK] = {c->begin};
    split_iteration(b, c->launch, c->captures, c->begin, start + 1);
    Op *done = build_op(b, OP_BLOCK, (ValueList){0});
    build_enter(b, done);
    Region *body = build_enter(b, build_op(b, OP_LOOP, (ValueList){start, 1 + rank, 0}));
    for (int i = 0; i <= rank; i++) region_add_param(b->module, body, TY_I64);
    Op *test = build_if(b, build2(b, OP_SLE, c->end, param(body, 0)));
    build_exit(b, done, (ValueList){0});
    build_leave(b);
    build_enter(b, test);
    build_close(b, (ValueList){0});
    Value *length = build2(b, OP_SUB, c->end, param(body, 0)), *lanes = build_i64(b, AKC_REDUCTION_LANES);
    Value *lane = build2(b, OP_UMOD, build2(b, OP_SUB, param(body, 0), c->begin), lanes);
    if (rank > 1)
        length = build2(b, OP_SMIN, length,
                        build2(b, OP_SUB, c->captures.items[launch_extent(c->launch, rank - 1)], param(body, rank)));
    if (c->lanes.count) length = build2(b, OP_SMIN, length, build2(b, OP_SUB, lanes, lane));
    run_segment(c, body->params.items + 1, length, lane);
    build_close(b, advance(c, body->params, length));
    build_leave(b);
}

static Value *open_lanes(Chunk *c) {
    Builder *b = &c->rw.b;
    EACH (i, c->launch->identities) {
        int bytes = AKC_REDUCTION_LANES * type_bytes(c->launch->identities.items[i]->type);
        PUSH(b->module->arena, c->lanes, build_scratch(b, bytes));
    }
    Value *used = build2(b, OP_SMIN, build2(b, OP_SUB, c->end, c->begin), build_i64(b, AKC_REDUCTION_LANES));
    build_for(b, build_i64(b, 0), used, build_i64(b, 1), (ValueList){0})->marks = MARK_RARE;
    store_lanes(c, param(b->region, 0), c->launch->identities);
    build_close(b, (ValueList){0});
    return used;
}

static ValueList combine_lanes(Chunk *c, Value *used) {
    Builder *b = &c->rw.b;
    Value *zero = build_i64(b, 0), *one = build_i64(b, 1);
    build_for(b, zero, build_i64(b, __builtin_ctz(AKC_REDUCTION_LANES)), one, (ValueList){0})->marks = MARK_RARE;
    Value *gap = build2(b, OP_SHL, one, param(b->region, 0));
    build_for(b, gap, used, build2(b, OP_ADD, gap, gap), (ValueList){0})->marks = MARK_RARE;
    Value *right = param(b->region, 0), *left = build2(b, OP_SUB, right, gap);
    ValueList pair = {0}, totals = {0};
    append_lanes(c, left, &pair);
    append_lanes(c, right, &pair);
    store_lanes(c, left, copy_inline(&c->rw, c->launch->combine->body, pair));
    build_close(b, (ValueList){0});
    build_close(b, (ValueList){0});
    append_lanes(c, zero, &totals);
    return totals;
}

static void build_chunk(Module *module, Launch *launch) {
    Func *fn = launch->chunk = func_new(module, arena_printf(module->arena, "%s_chunk", launch->name), launch->loc);
    fn->kind = FUNC_CHUNK;
    fn->is_decorated = !launch->is_rare;
    EACH (i, launch->identities) PUSH(module->arena, fn->result_types, launch->identities.items[i]->type);
    Chunk c = {.rw = rewriter_new(module, fn, NULL, NULL), .launch = launch};
    Builder *b = &c.rw.b;
    c.begin = region_add_param(module, fn->body, TY_I64);
    c.end = region_add_param(module, fn->body, TY_I64);
    for (int i = 0; i < launch->capture_count; i++)
        PUSH(module->arena, c.captures, copy_param(&c.rw, param(launch->body->body, i)));
    Value *used = launch->combine ? open_lanes(&c) : NULL;
    if (launch->rank == 1 && !used)
        run_segment(&c, &c.begin, build2(b, OP_SUB, c.end, c.begin), c.begin);
    else
        run_segments(&c);
    build_op(b, OP_YIELD, used ? combine_lanes(&c, used) : (ValueList){0});
    launch->body = NULL;
    hoist_func(module, fn);
}

void build_chunks(Module *module) {
    EACH (i, module->launches)
        if (module->launches.items[i]->body) build_chunk(module, module->launches.items[i]);
}
