/* Building a region's kernel.
 *
 * A CUDA launch keeps its own grid. Any other region strides over its iterations, so that neighbouring threads touch
 * neighbouring elements. With reductions, a warp takes a block of iterations and combines its lanes by shuffles, in the
 * order that runtime/abi.h fixes. */
#include "backend_ptx/ptx.h"
#include "ir/passes/passes.h"
#include "runtime/abi.h"

enum { THREAD_BITS = 10, BLOCK_BITS = 31, SHORT_AXIS_BITS = 16 };

typedef struct {
    Rewriter rw;
    const Launch *launch;
    const Bounds *bounds; /* of each capture */
    Value *partials, *count;
    ValueList captures;
    Nest nest;
    Value *lanes[MOST_NESTED]; /* the thread's place in the width of each loop of the nest */
} Kernel;

static uint8_t bits_for(int64_t most) {
    return (uint8_t)(most > 1 ? 64 - __builtin_clzll((uint64_t)most) : 1);
}

static Value *read_register(Builder *b, GridRegister which, int axis, int64_t most) {
    if (most == 0) return build_i64(b, 0);
    Op *op = build_op(b, OP_GRID_REGISTER, (ValueList){0});
    op->number = 3 * (int)which + axis;
    op_add_result(b->module, op, TY_I64)->known_bits = bits_for(most);
    return result(op);
}

static bool spread_loop(Kernel *k, const Op *op) {
    Builder *b = &k->rw.b;
    for (int level = 0; level < k->nest.depth; level++) {
        if (op != k->nest.loops[level]) continue;
        Value *stop = mapped(&k->rw, arg(op, 1)), *start = build2(b, OP_SMIN, mapped(&k->rw, arg(op, 0)), stop);
        build_for(b, build2(b, OP_ADD, start, k->lanes[level]), stop, k->captures.items[k->nest.first_width + level],
                  (ValueList){0});
        build_close(b, copy_inline(&k->rw, op->regions[0], b->region->params));
        return true;
    }
    return false;
}

/* An explicit kernel has no heap, so the temporary for an overlapping assignment becomes an error. */
static bool adapt(Rewriter *rw, Op *op) {
    static const Failure failure = {"ValueError",
                                    "the two sides of this assignment overlap, which a kernel cannot handle",
                                    "copy the elements with a loop"};
    if (op->code != OP_ALLOC) return spread_loop(rw->data, op) || unroll_for_gpu(rw, op);
    build_op(&rw->b, OP_RAISE, (ValueList){0})->failure = &failure;
    return true;
}

static ValueList run_iterations(Kernel *k, Value *start, Value *stop, Value *step) {
    Builder *b = &k->rw.b;
    Op *loop = build_for(b, start, stop, step, k->launch->identities);
    ValueList extents = launch_extents(b->module, k->launch, k->captures);
    for (int level = 0; level < k->nest.depth; level++)
        PUSH(b->module->arena, extents, k->captures.items[k->nest.first_width + level]);
    Value *indices[MAX_RANK + MOST_NESTED], *rest = param(b->region, 0);
    for (int axis = extents.count - 1; axis > 0; axis--) {
        indices[axis] = build2(b, OP_UMOD, rest, extents.items[axis]);
        rest = build2(b, OP_UDIV, rest, extents.items[axis]);
    }
    indices[0] = rest;
    for (int level = 0; level < k->nest.depth; level++) k->lanes[level] = indices[k->launch->rank + level];
    build_close(b, inline_launch_body(&k->rw, k->launch, k->captures, indices, values_from(b->region->params, 1)));
    return loop->results;
}

static Value *reduction_block(Builder *b, Value *count) {
    Value *block = build_i64(b, akc_reduction_block(0));
    for (int64_t from = 1; akc_reduction_block(from - 1) < akc_reduction_block(INT64_MAX); from *= 2)
        block = build_select(b, build2(b, OP_SLT, count, build_i64(b, from)), block,
                             build_i64(b, akc_reduction_block(from)));
    return block;
}

/* `remaining` counts the block's iterations from this lane's first. A lane with none is left out, as on the CPU, since
 * even an identity can change bits: a complex product with one turns an infinity into a NaN. */
static ValueList combine_lanes(Kernel *k, ValueList own, Value *remaining) {
    Builder *b = &k->rw.b;
    ValueList values = mapped_list(&k->rw, own);
    for (int distance = 1; distance < AKC_REDUCTION_LANES; distance *= 2) {
        ValueList pair = {0};
        EACH (i, values) PUSH(b->module->arena, pair, values.items[i]);
        EACH (i, values) {
            Op *shuffle = build_op(b, OP_SHUFFLE_DOWN, VALUES(values.items[i], build_i64(b, distance)));
            PUSH(b->module->arena, pair, op_add_result(b->module, shuffle, values.items[i]->type));
        }
        ValueList combined = copy_inline(&k->rw, k->launch->combine->body, pair);
        Value *has_partner = build2(b, OP_SLT, build_i64(b, distance), remaining);
        EACH (i, values) values.items[i] = build_select(b, has_partner, combined.items[i], values.items[i]);
    }
    return values;
}

static Value *as_word(Builder *b, Value *value) {
    if (type_is_float(value->type))
        value = build_convert(b, OP_BITCAST,
                              value->type == TY_F16   ? TY_I16
                              : value->type == TY_F32 ? TY_I32
                                                      : TY_I64,
                              value);
    return build_convert(b, OP_ZEXT, TY_I64, value);
}

static void reduce_blocks(Kernel *k, Value *thread, Value *threads) {
    Builder *b = &k->rw.b;
    Value *lanes = build_i64(b, AKC_REDUCTION_LANES),
          *size = k->launch->is_array_op ? build_i64(b, AKC_ARRAY_BLOCK) : reduction_block(b, k->count),
          *lane = build2(b, OP_UMOD, thread, lanes);
    Value *blocks = build_trip_count(b, build_i64(b, 0), k->count, size);
    build_for(b, build2(b, OP_UDIV, thread, lanes), blocks, build2(b, OP_UDIV, threads, lanes), (ValueList){0});
    Value *block = param(b->region, 0), *first = build2(b, OP_MUL, block, size);
    Value *stop = build2(b, OP_SMIN, build2(b, OP_ADD, first, size), k->count);
    Value *start = build2(b, OP_ADD, first, lane);
    ValueList totals = combine_lanes(k, run_iterations(k, start, stop, lanes), build2(b, OP_SUB, stop, start));
    Op *leader = build_if(b, build2(b, OP_EQ, lane, build_i64(b, 0)));
    Value *row = build2(b, OP_MUL, block, build_i64(b, totals.count));
    EACH (i, totals) build_store(b, k->partials, build2(b, OP_ADD, row, build_i64(b, i)), as_word(b, totals.items[i]));
    build_close(b, (ValueList){0});
    build_enter(b, leader);
    build_close(b, (ValueList){0});
    build_close(b, (ValueList){0});
}

static void run_flat(Kernel *k) {
    Builder *b = &k->rw.b;
    Value *threads = read_register(b, REGISTER_FLAT, 1, AKC_MOST_FLAT_THREADS);
    Value *thread = read_register(b, REGISTER_FLAT, 0, AKC_MOST_FLAT_THREADS);
    if (k->launch->combine)
        reduce_blocks(k, thread, threads);
    else if (k->nest.depth)
        run_iterations(k, thread, build2(b, OP_MUL, k->count, k->captures.items[k->launch->spread_capture]), threads);
    else
        run_iterations(k, thread, k->count, threads);
}

static void run_grid(Kernel *k) {
    Value *indices[6];
    for (int axis = 0; axis < 6; axis++) {
        int bits = axis >= 3 ? THREAD_BITS : axis == 2 ? BLOCK_BITS : SHORT_AXIS_BITS;
        int64_t extent = k->bounds[launch_extent(k->launch, axis)].high, limit = INT64_C(1) << bits;
        indices[axis] = read_register(&k->rw.b, axis < 3 ? REGISTER_BLOCK : REGISTER_THREAD, 2 - axis % 3,
                                      (0 < extent && extent < limit ? extent : limit) - 1);
    }
    inline_launch_body(&k->rw, k->launch, k->captures, indices, (ValueList){0});
}

static void mark_waiting_loops(const Region *region) {
    EACH_OP (op, region) {
        if (op->code == OP_LOOP && (op_effects(op) & READS)) op->marks |= MARK_MAY_WAIT;
        EACH_REGION (inner, op) mark_waiting_loops(inner);
    }
}

/* Returns the parameter, or the constant that it always is. */
static Value *add_bounded_param(Builder *b, const Value *model, Bounds bounds) {
    Value *value = region_add_param(b->module, b->region, model->type);
    value->name = model->name;
    value->known_bits = model->known_bits;
    if (bounds.constant) return bounds.constant;
    if (value->type == TY_I64 && bounds.low >= 0 && (!value->known_bits || bits_for(bounds.high) < value->known_bits))
        value->known_bits = bits_for(bounds.high);
    return value;
}

static bool note_uses(const Op *op, void *is_used) {
    EACH (i, op->args)
        if (!arg(op, i)->is_constant) ((bool *)is_used)[arg(op, i)->id] = true;
    return false;
}

/* The parameters are the first values to be numbered. */
static void drop_unused_params(Module *module, Launch *launch) {
    Region *body = launch->kernel->body;
    launch->takes = NEW_ARRAY(module->arena, bool, launch->kernel->value_count);
    launch->takes[0] = launch->prints;
    region_find(body, note_uses, launch->takes);
    int kept = 0;
    EACH (i, body->params) {
        if (!launch->takes[i]) continue;
        body->params.items[kept] = param(body, i);
        param(body, kept)->position = kept;
        kept++;
    }
    body->params.count = kept;
}

void build_kernel(Host *host, Launch *launch) {
    Module *module = host->module;
    Func *fn = launch->kernel = func_new(module, arena_printf(module->arena, "%s_kernel", launch->name), launch->loc);
    fn->kind = FUNC_KERNEL;
    const LaunchSite *site = &host->launches[launch->index];
    Kernel k = {.launch = launch, .nest = spread_nest(host, launch)};
    k.rw = rewriter_new(module, fn, adapt, &k);
    k.bounds = site->captures;
    Builder *b = &k.rw.b;
    k.partials = region_add_param(module, fn->body, TY_BUFFER);
    k.count = add_bounded_param(b, &(Value){.type = TY_I64, .known_bits = 63}, site->count);
    for (int i = 0; i < launch->capture_count; i++)
        PUSH(module->arena, k.captures, add_bounded_param(b, param(launch->body->body, i), site->captures[i]));
    launch->is_grid ? run_grid(&k) : run_flat(&k);
    if (!region_ended(fn->body)) build_op(b, OP_YIELD, (ValueList){0});
    fold_offsets(host, launch);
    remove_dead(module, fn);
    remove_checks_func(module, fn);
    hoist_func(module, fn);
    mark_waiting_loops(fn->body);
    narrow_integers(host, launch);
    mark_read_only(host, launch);
    launch->prints = region_prints(fn->body);
    drop_unused_params(module, launch);
}
