/* Outlining: each parallel op becomes a launch of functions that know nothing of their surroundings. A back end then
 * wraps the body in its own loop over the iterations. */
#include "ir/kernel.h"
#include "ir/passes/passes.h"
#include "ir/rewrite.h"
#include "runtime/abi.h"

enum { LITTLE_WORK = 100000 };

static Func *func_from_region(Module *module, const char *name, const Op *op, const Region *region, int unused_params,
                              ValueList captures) {
    Func *fn = func_new(module, name, op->loc);
    Rewriter rw = rewriter_new(module, fn, NULL, NULL);
    for (int i = 0; i < unused_params; i++) region_add_param(module, fn->body, TY_I64);
    EACH (i, captures) copy_param(&rw, captures.items[i]);
    EACH (i, region->params) copy_param(&rw, param(region, i));
    EACH (i, op->results) PUSH(module->arena, fn->result_types, op->results.items[i]->type);
    ValueList results = copy_inline(&rw, region, (ValueList){0});
    if (!region_ended(fn->body)) build_op(&rw.b, OP_YIELD, results);
    return fn;
}

typedef struct {
    const Value *buffer;
    uint8_t access;
} Use;

static bool note_access(const Op *op, void *data) {
    Use *use = data;
    EACH (i, op->args)
        if (arg(op, i) == use->buffer && op->code != OP_EQ && op->code != OP_NE)
            use->access |= op->code == OP_LOAD ? AKC_ACCESS_READ : AKC_ACCESS_READ | AKC_ACCESS_WRITE;
    return false;
}

/* Rough cycles for one pass through a region, or 0 if that depends on the data. */
static int64_t estimate_cost(const Region *region) {
    enum { MOST = 1 << 24 };
    int64_t total = 1;
    EACH_OP (op, region) {
        int64_t trips = op->code == OP_FOR ? for_trip_count(op) : op_is_loop(op) ? -1 : 1;
        if (trips < 0 || trips > MOST || total > MOST || (op->code == OP_CALL && !op->callee->is_primitive)) return 0;
        total += op->code == OP_CALL ? 40 : op_info[op->code].cost;
        EACH_REGION (inner, op) {
            int64_t cost = estimate_cost(inner);
            if (!cost) return 0;
            total += trips * cost;
        }
    }
    return total > MOST ? 0 : total;
}

static bool is_exact_reduction(const Op *op) {
    bool is_exact = (op->marks & MARK_ARRAY_OP) && op->results.count;
    EACH (i, op->results) is_exact &= !type_is_float(op->results.items[i]->type);
    return is_exact;
}

static Launch *describe_launch(Module *module, const Func *fn, const Op *op, ValueList captures) {
    int fixed = op->number + ((op->marks & MARK_GRID) != 0);
    Launch *launch = NEW(module->arena, Launch);
    *launch = (Launch){.index = module->launches.count,
                       .rank = op->number,
                       .capture_count = fixed + captures.count,
                       .lanes = 1,
                       .cost = (int)estimate_cost(op->regions[0]),
                       .is_grid = op->marks & MARK_GRID,
                       .is_array_op = op->marks & MARK_ARRAY_OP,
                       .is_exact = is_exact_reduction(op),
                       .is_rare = op->marks & MARK_RARE,
                       .is_serial = op->marks & MARK_SERIAL,
                       .loc = op->loc,
                       .identities = values_from(op->args, fixed + op->results.count)};
    const char *owner = fn->source_name ? fn->source_name : fn->name;
    launch->name =
        launch->is_grid ? owner : arena_printf(module->arena, "%s_line%u", owner, op->loc ? op->loc->span.line : 0);
    launch->access = NEW_ARRAY(module->arena, uint8_t, launch->capture_count);
    EACH (i, captures) {
        Use use = {captures.items[i], AKC_ACCESS_READ};
        if (use.buffer->type != TY_BUFFER) continue;
        region_find(op->regions[0], note_access, &use);
        launch->access[fixed + i] = use.access;
    }
    launch->body = func_from_region(module, arena_printf(module->arena, "%s_body", launch->name), op, op->regions[0],
                                    fixed, captures);
    if (op->regions[1])
        launch->combine = func_from_region(module, arena_printf(module->arena, "%s_combine", launch->name), op,
                                           op->regions[1], 0, (ValueList){0});
    if (launch->combine) launch->combine->kind = FUNC_COMBINE;
    PUSH(module->arena, module->launches, launch);
    return launch;
}

static void outline(Module *module, const Func *fn, Op *op) {
    ValueList captures = {0}, args = {0};
    op_collect_captures(module, op, &captures);
    Launch *launch = describe_launch(module, fn, op, captures);
    Builder b = {.module = module, .region = op->parent, .before = op, .loc = op->loc};
    Value *extents[MAX_RANK], *count = build_i64(&b, 1);
    for (int axis = 0; axis < launch->rank; axis++) {
        extents[launch_extent(launch, axis)] = build2(&b, OP_SMAX, arg(op, axis), build_i64(&b, 0));
        count = build2(&b, OP_MUL, count, extents[launch_extent(launch, axis)]);
    }
    bool runs_once = fn->kind == FUNC_ENTRY && !enclosing_loop(op->parent);
    launch->is_rare |= runs_once && launch->cost && count->is_constant && count->integer < LITTLE_WORK / launch->cost;
    PUSH(module->arena, args, count);
    EACH (i, op->results) PUSH(module->arena, args, arg(op, launch->rank + i));
    for (int axis = 0; axis < launch->rank; axis++) PUSH(module->arena, args, extents[axis]);
    if (launch->is_grid) {
        PUSH(module->arena, args, arg(op, GRID_DYNAMIC_BYTES));
        place_shared_arrays(&b, launch, arg(op, GRID_DYNAMIC_BYTES));
    }
    EACH (i, captures) PUSH(module->arena, args, captures.items[i]);
    op->code = OP_LAUNCH;
    op->args = args;
    op->launch = launch;
    op->regions[0] = op->regions[1] = NULL;
}

static void outline_in(Module *module, const Func *fn, const Region *region) {
    EACH_OP (op, region) {
        if (op->code == OP_PARALLEL) outline(module, fn, op);
        EACH_REGION (inner, op) outline_in(module, fn, inner);
    }
}

void outline_regions(Module *module) {
    EACH (i, module->funcs) {
        Func *fn = module->funcs.items[i];
        split_short_sums(module, fn);
        outline_in(module, fn, fn->body);
    }
}

ValueList launch_extents(Module *module, const Launch *launch, ValueList captures) {
    ValueList extents = {0};
    for (int axis = 0; axis < launch->rank; axis++)
        PUSH(module->arena, extents, captures.items[launch_extent(launch, axis)]);
    return extents;
}

ValueList inline_launch_body(Rewriter *rw, const Launch *launch, ValueList captures, Value *const *indices,
                             ValueList accumulators) {
    ValueList args = {0};
    Arena *arena = rw->b.module->arena;
    EACH (i, captures) PUSH(arena, args, captures.items[i]);
    for (int axis = 0; axis < launch->rank; axis++) PUSH(arena, args, indices[axis]);
    EACH (i, accumulators) PUSH(arena, args, accumulators.items[i]);
    return copy_inline(rw, launch->body->body, args);
}
