/* Instrumentation for --check-races.
 *
 * Each access in a kernel or a prange loop, or in a function that one calls, first tells the runtime; so does each op
 * that orders threads. The regions then run on one thread. An array expression's own region is right by construction,
 * and is checked only as a part of an outer one.
 *
 * Needs: outlining. Must come before a block is split at its barriers. */
#include "ir/races.h"

#include "backend_cpu/cpu.h"
#include "ir/kernel.h"
#include "runtime/abi.h"

typedef struct {
    Module *module;
    const Launch *launch; /* whose body this is, or NULL */
    const Func *fn;
    bool *is_used;
    Value *who; /* in a kernel */
} Instrumenter;

/* ---- Inside a region */

static void tell(const Instrumenter *in, Op *before, const Op *op, RuntimeCall call, const char *text, ValueList args) {
    Builder b = {.module = in->module, .region = op->parent, .before = before, .loc = op->loc};
    if (in->who) build_runtime(&b, RT_race_enter, NULL, VALUES(in->who));
    if (call != RT_race_enter) build_runtime(&b, call, text, args);
}

/* Where a buffer starts in the block's shared memory, or -1. */
static Value *shared_offset(const Instrumenter *in, Builder *b, Value *buffer) {
    Value *offset = build_i64(b, -1);
    if (!in->who || (!buffer->op && !buffer->is_constant && !buffer->region->owner)) return offset;
    EACH_OP (array, in->fn->body) {
        if (array->code != OP_SHARED && array->code != OP_DYNAMIC_SHARED) continue;
        Value *start = build_i64(b, array->code == OP_SHARED ? array->storage.offset : in->launch->shared_bytes);
        if (buffer == result(array)) return start;
        if (!op_is_storage(buffer->op))
            offset = build_select(b, build2(b, OP_EQ, buffer, result(array)), start, offset);
    }
    return offset;
}

static Value *bits_of(Builder *b, Value *value) {
    if (type_is_float(value->type)) {
        int bytes = type_bytes(value->type);
        value = build_convert(b, OP_BITCAST, bytes == 8 ? TY_I64 : bytes == 4 ? TY_I32 : TY_I16, value);
    }
    return build_convert(b, OP_ZEXT, TY_I64, value);
}

static void instrument_access(const Instrumenter *in, Op *op) {
    Value *buffer = arg(op, 0);
    if (defined_by(buffer, OP_SCRATCH) || defined_by(buffer, OP_LOCAL)) return;
    if (defined_by(buffer, OP_ALLOC) && in->launch) return;
    Builder b = {.module = in->module, .region = op->parent, .before = op, .loc = op->loc};
    AkcRaceAccess kind = op->code == OP_LOAD           ? AKC_RACE_READ
                         : op->code == OP_STORE        ? AKC_RACE_WRITE
                         : in->is_used[result(op)->id] ? AKC_RACE_FETCH
                                                       : AKC_RACE_ATOMIC;
    Type type = (op->code == OP_STORE ? arg(op, 2) : result(op))->type;
    ValueList layout = values_from(op->args, own_operand_count(op)), args = {0};
    ValueList fixed =
        VALUES(op_is_storage(buffer->op) ? const_blank(in->module, TY_BUFFER) : buffer, shared_offset(in, &b, buffer),
               arg(op, 1), build_i64(&b, kind), build_i64(&b, type_bytes(type)),
               op->code == OP_STORE ? bits_of(&b, arg(op, 2)) : build_i64(&b, 0),
               build_i64(&b, layout.count ? layout.count / 2 : -1));
    EACH (i, fixed) PUSH(in->module->arena, args, fixed.items[i]);
    EACH (i, layout) PUSH(in->module->arena, args, layout.items[i]);
    tell(in, op, op, RT_race_access, array_name(in->module, op), args);
}

static void instrument_op(const Instrumenter *in, Op *op) {
    Module *module = in->module;
    switch (op->code) {
    case OP_LOAD:
    case OP_STORE:
    case OP_ATOMIC: instrument_access(in, op); break;
    case OP_CALL:
    case OP_LAUNCH:
        if (op_flags(op) & (READS | WRITES)) tell(in, op, op, RT_race_enter, NULL, (ValueList){0});
        break;
    case OP_FENCE:
        tell(in, op, op, RT_race_fence, NULL, VALUES(const_int(module, TY_BOOL, op->number != FENCE_BLOCK)));
        break;
    case OP_BARRIER:
    case OP_BARRIER_COUNT: tell(in, op->next, op, RT_race_barrier, NULL, (ValueList){0}); break;
    case OP_SYNC_WARP:
    case OP_SHUFFLE:
    case OP_BALLOT:
    case OP_MATCH:
        tell(in, op, op, RT_race_arrive, NULL, VALUES(arg(op, 0)));
        tell(in, op->next, op, RT_race_leave, NULL, VALUES(const_int(module, TY_BOOL, op->code == OP_SYNC_WARP)));
        break;
    default: break;
    }
}

static void instrument_region(const Instrumenter *in, const Region *region) {
    EACH_OP (op, region) {
        instrument_op(in, op);
        EACH_REGION (inner, op) instrument_region(in, inner);
    }
}

static bool note_uses(const Op *op, void *is_used) {
    EACH (i, op->args)
        if (defined_by(arg(op, i), OP_ATOMIC)) ((bool *)is_used)[arg(op, i)->id] = true;
    return false;
}

static Value *thread_number(Module *module, const Launch *launch) {
    Region *body = launch->body->body;
    Op *first = body->first;
    while (op_is_storage(first)) first = first->next;
    Builder b = {.module = module, .region = body, .before = first, .loc = launch->loc};
    Value *numbers[2] = {build_i64(&b, 0), build_i64(&b, 0)};
    for (int axis = 0; axis < launch->rank; axis++)
        numbers[axis / 3] =
            build2(&b, OP_ADD, build2(&b, OP_MUL, numbers[axis / 3], param(body, launch_extent(launch, axis))),
                   param(body, launch->capture_count + axis));
    return build2(&b, OP_ADD, build2(&b, OP_SHL, numbers[0], build_i64(&b, AKC_RACE_THREAD_BITS)), numbers[1]);
}

/* ---- Whole functions */

typedef struct {
    Module *module;
    Map seen;
    FuncList funcs;
    bool asks_thread, finds_buffers;
} Reach;

static void reach_func(Reach *reach, Func *fn);

static bool reach_from(const Op *op, void *data) {
    Reach *reach = data;
    reach->asks_thread |= op->code == OP_RUNTIME && op->runtime.call == RT_thread_index;
    reach->finds_buffers |= op->code == OP_LIST_LOAD && result(op)->type == TY_BUFFER;
    if (op->code == OP_CALL || op->code == OP_LAUNCH)
        reach_func(reach, op->code == OP_CALL ? op->callee : op->launch->body);
    return false;
}

static void reach_func(Reach *reach, Func *fn) {
    void **seen = map_slot(&reach->seen, (const void *)&fn, sizeof(Func *));
    if (*seen) return;
    *seen = fn;
    PUSH(reach->module->arena, reach->funcs, fn);
    region_find(fn->body, reach_from, reach);
}

static const Launch *launch_with_body(const Module *module, const Func *fn) {
    EACH (i, module->launches)
        if (module->launches.items[i]->body == fn) return module->launches.items[i];
    return NULL;
}

static bool is_iteration(const Op *op) {
    return op->code == OP_RUNTIME && op->runtime.call == RT_race_enter;
}

/* The op that names a prange loop's iteration, or NULL for any other region. */
static const Op *iteration_of(const Launch *launch) {
    if (!launch || launch->is_grid || launch->is_array_op) return NULL;
    EACH_OP (op, launch->body->body)
        if (is_iteration(op)) return op;
    return NULL;
}

static void instrument_func(Module *module, const Func *fn) {
    Instrumenter in = {module, launch_with_body(module, fn), fn, NEW_ARRAY(module->arena, bool, fn->value_count), NULL};
    region_find(fn->body, note_uses, in.is_used);
    if (in.launch && in.launch->is_grid) in.who = thread_number(module, in.launch);
    instrument_region(&in, fn->body);
}

/* Every launch says when it begins, so that none is taken for a part of an earlier one that failed. */
static void announce_launch(Module *module, Op *op, Reach *all) {
    Launch *launch = op->launch;
    AkcRaceScope scope = launch->is_grid ? AKC_RACE_GRID : iteration_of(launch) ? AKC_RACE_LOOP : AKC_RACE_NONE;
    Reach own = {module, .seen.arena = module->arena};
    reach_func(&own, launch->body);
    Builder b = {.module = module, .region = op->parent, .before = op, .loc = op->loc};
    Value **captures = op->args.items + op->args.count - launch->capture_count;
    ValueList args = VALUES(build_i64(&b, scope), build_bool(&b, own.finds_buffers), build_bool(&b, own.asks_thread));
    for (int axis = 0; launch->is_grid && axis <= GRID_DYNAMIC_BYTES; axis++)
        PUSH(module->arena, args,
             build2(&b, OP_ADD, captures[axis], build_i64(&b, axis == GRID_DYNAMIC_BYTES ? launch->shared_bytes : 0)));
    build_runtime(&b, RT_race_begin, NULL, args);
    for (int i = 0; scope != AKC_RACE_NONE && i < launch->capture_count; i++)
        if (launch->access[i] & AKC_ACCESS_WRITE) build_runtime(&b, RT_race_watch, NULL, VALUES(captures[i]));
    b.before = op->next;
    build_runtime(&b, RT_race_end, NULL, (ValueList){0});
    if (scope == AKC_RACE_NONE) return;
    launch->is_serial = true;
    reach_func(all, launch->body);
}

/* A prange loop inside another region has become a plain loop, whose iterations are one thread's. */
static void prepare_region(Module *module, const Region *region, const Op *own_iteration, Reach *all) {
    EACH_OP (op, region) {
        if (is_iteration(op) && op != own_iteration) op_remove(op);
        if (op->code == OP_LAUNCH) announce_launch(module, op, all);
        EACH_REGION (inner, op) prepare_region(module, inner, own_iteration, all);
    }
}

static void drop_layouts(const Region *region) {
    EACH_OP (op, region) {
        if (op->code == OP_LOAD || op->code == OP_STORE || op->code == OP_ATOMIC) {
            op->args.count = own_operand_count(op);
            op->marks &= ~(unsigned)MARK_ARRAY_OP;
        }
        EACH_REGION (inner, op) drop_layouts(inner);
    }
}

void check_races(Module *module) {
    if (!module->checks_races) return;
    Reach all = {module, .seen.arena = module->arena};
    EACH (i, module->funcs) {
        const Func *fn = module->funcs.items[i];
        prepare_region(module, fn->body, iteration_of(launch_with_body(module, fn)), &all);
    }
    EACH (i, all.funcs) instrument_func(module, all.funcs.items[i]);
    EACH (i, module->funcs) drop_layouts(module->funcs.items[i]->body);
}
