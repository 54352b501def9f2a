/* Random numbers in parallel regions.
 *
 * The iterations cannot share a stream, and a stream for each thread would make the answer depend on the schedule. So a
 * draw from a global stream is *counted*: it becomes a hash of which draw in the code it is, the counts of the loops
 * around it, and a key that the region takes from the stream as it starts. That is plain arithmetic, which vectorises
 * and runs on a GPU. The library has both ways to draw, and asks which to take with `random_is_counted`.
 *
 * A region that seeds a global stream wants that stream's own numbers, and keeps its thread's. One that shares a
 * generator, or that is an array operation, runs in order.
 *
 * Needs: inlining, and bufferise, which leaves no region inside another. */
#include "ir/passes/passes.h"

static const int64_t GOLDEN_GAMMA = (int64_t)0x9e3779b97f4a7c15U;

typedef struct {
    Module *module;
    Op *region;
    Value *key;
    int draws;
    Map counters; /* by `loop` op */
} Counting;

static bool is_call(const Op *op, RuntimeCall call) {
    return op->code == OP_RUNTIME && op->runtime.call == call;
}

static bool uses_stream(const Op *op, void *unused) {
    (void)unused;
    return op->code == OP_RUNTIME && runtime_info[op->runtime.call].parameters[0] == 'R';
}

static bool shares_generator(const Op *op, void *region) {
    return uses_stream(op, NULL) && !arg(op, 0)->is_constant && !value_is_inside(arg(op, 0), region);
}

static bool seeds_global_stream(const Op *op, void *unused) {
    (void)unused;
    return (is_call(op, RT_random_seed) || is_call(op, RT_random_seed_array)) && arg(op, 0)->is_constant;
}

static Value *fold_down(Builder *b, Value *x, int shift) {
    return build2(b, OP_XOR, x, build2(b, OP_LSHR, x, build_i64(b, shift)));
}

/* The nth output of SplitMix64 from a seed. */
static Value *split(Builder *b, Value *seed, Value *n) {
    Value *x = build2(b, OP_ADD, seed, build2(b, OP_MUL, n, build_i64(b, GOLDEN_GAMMA)));
    x = build2(b, OP_MUL, fold_down(b, x, 30), build_i64(b, (int64_t)0xbf58476d1ce4e5b9U));
    x = build2(b, OP_MUL, fold_down(b, x, 27), build_i64(b, (int64_t)0x94d049bb133111ebU));
    return fold_down(b, x, 31);
}

/* A `loop` has no index, so it is given one. */
static Value *counter_of(Counting *c, Op *loop) {
    Value **counter = (Value **)map_slot(&c->counters, (const void *)&loop, sizeof(Op *));
    if (*counter) return *counter;
    Region *body = loop->regions[0];
    Builder b = {.module = c->module, .region = body, .before = region_yield(body), .loc = loop->loc};
    PUSH(c->module->arena, loop->args, build_i64(&b, 0));
    *counter = region_add_param(c->module, body, TY_I64);
    if (b.before) PUSH(c->module->arena, b.before->args, build2(&b, OP_ADD, *counter, build_i64(&b, 1)));
    return *counter;
}

/* The outer loops come first, so that all but the last step can be hoisted. */
static Value *split_by_loops(Counting *c, Builder *b, Value *seed, Op *loop) {
    if (loop == c->region) {
        for (int axis = 0; axis < loop->number; axis++) seed = split(b, seed, param(loop->regions[0], axis));
        return seed;
    }
    seed = split_by_loops(c, b, seed, enclosing_loop(loop->parent));
    return split(b, seed, loop->code == OP_LOOP ? counter_of(c, loop) : param(loop->regions[0], 0));
}

/* Leaves an op that simplification will fold into the value. */
static void replace(Module *module, Op *op, Value *value) {
    op->code = OP_OR;
    op->args = (ValueList){0};
    PUSH(module->arena, op->args, value);
    PUSH(module->arena, op->args, const_blank(module, value->type));
}

static void count_draw(Counting *c, Op *op) {
    Builder outside = {.module = c->module, .region = c->region->parent, .before = c->region, .loc = c->region->loc};
    if (!c->key) c->key = build_runtime(&outside, RT_random_bits, NULL, op->args);
    Builder b = {.module = c->module, .region = op->parent, .before = op, .loc = op->loc};
    Value *seed = split(&outside, c->key, build_i64(&b, ++c->draws));
    replace(c->module, op, split_by_loops(c, &b, seed, enclosing_loop(op->parent)));
}

static void count_draws(Counting *c, const Region *region) {
    EACH_OP (op, region) {
        EACH_REGION (inner, op) count_draws(c, inner);
        if (is_call(op, RT_random_is_counted)) replace(c->module, op, const_int(c->module, TY_BOOL, true));
        if (is_call(op, RT_random_bits) && arg(op, 0)->is_constant && arg(op, 1)->is_constant) count_draw(c, op);
    }
}

/* Returns whether it has replaced anything. */
static bool settle_region(Module *module, Op *op) {
    const Region *body = op->regions[0];
    if (!region_find(body, uses_stream, NULL)) return false;
    if ((op->marks & MARK_ARRAY_OP) || region_find(body, shares_generator, op)) {
        op->marks |= MARK_SERIAL;
        report(module, op->loc, "parallel region: runs in order, since its iterations draw from one random stream");
    }
    if ((op->marks & MARK_ARRAY_OP) || region_find(body, seeds_global_stream, NULL)) return false;
    Counting counting = {.module = module, .region = op, .counters.arena = module->arena};
    count_draws(&counting, body);
    return true;
}

static bool settle_regions(Module *module, const Region *region) {
    bool changed = false;
    EACH_OP (op, region) {
        if (op->code == OP_PARALLEL)
            changed |= settle_region(module, op);
        else
            EACH_REGION (inner, op) changed |= settle_regions(module, inner);
    }
    return changed;
}

void settle_draws_func(Module *module, Func *fn) {
    if (settle_regions(module, fn->body)) simplify_func(module, fn);
}

void settle_draws(Module *module) {
    EACH (i, module->funcs) settle_draws_func(module, module->funcs.items[i]);
}
