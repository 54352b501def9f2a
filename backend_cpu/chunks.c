/* Wraps the body of each region that runs on the CPU in a function that runs a range of its iterations. */
#include "backend_cpu/cpu.h"
#include "ir/passes/passes.h"
#include "ir/walk.h"

typedef struct {
    Rewriter *rw;
    const Launch *launch;
    ValueList captures;
} Chunk;

static ValueList run_body(const Walk *walk, Value *const *indices, ValueList accumulators) {
    const Chunk *c = walk->data;
    return inline_launch_body(c->rw, c->launch, c->captures, indices, accumulators);
}

static ValueList combine(const Walk *walk, ValueList pair) {
    const Chunk *c = walk->data;
    return copy_inline(c->rw, c->launch->combine->body, pair);
}

static void build_range(Module *module, Launch *launch) {
    Func *fn = launch->chunk;
    Rewriter rw = rewriter_new(module, fn, NULL, NULL);
    Chunk c = {&rw, launch, {0}};
    Value *begin = region_add_param(module, fn->body, TY_I64), *end = region_add_param(module, fn->body, TY_I64);
    for (int i = 0; i < launch->capture_count; i++)
        PUSH(module->arena, c.captures, copy_param(&rw, param(launch->body->body, i)));
    unsigned marks = launch->is_array_op ? MARK_ARRAY_OP : 0;
    Walk walk = {
        &rw.b, launch_extents(module, launch, c.captures), launch->identities, marks, launch->loc, run_body, combine,
        &c};
    build_op(&rw.b, OP_YIELD, walk_range(&walk, begin, end));
}

static void build_chunk(Module *module, Launch *launch) {
    Func *fn = launch->chunk = func_new(module, arena_printf(module->arena, "%s_chunk", launch->name), launch->loc);
    fn->kind = FUNC_CHUNK;
    fn->is_decorated = !launch->is_rare;
    EACH (i, launch->identities) PUSH(module->arena, fn->result_types, launch->identities.items[i]->type);
    launch->is_serial |= region_prints(launch->body->body); /* so its lines come in order */
    if (launch->is_grid)
        build_blocks(module, launch);
    else
        build_range(module, launch);
    hoist_func(module, fn);
    if (!launch->is_rare) keep_tallies(module, fn, launch->body->body);
    launch->body = NULL;
}

void build_chunks(Module *module) {
    EACH (i, module->launches)
        if (module->launches.items[i]->body) build_chunk(module, module->launches.items[i]);
}
