/* What the host passes to each launch.
 *
 * Range analysis runs from callers down to callees, so a block size or a shape that is the same at every call becomes a
 * constant in the kernel, and one that is known to be small lets the kernel count in 32 bits. */
#include "backend_ptx/ptx.h"
#include "ir/range.h"

static const Bounds unbounded = {INT64_MIN, INT64_MAX, NULL};

static Callers *find_callers(const Host *host, const Region *body) {
    return map_get(&host->callers, (const void *)&body, sizeof(Region *));
}

const Callers *callers_of(const Host *host, const Region *body) {
    const Callers *callers = find_callers(host, body);
    return callers && callers->calls.count ? callers : NULL;
}

static Bounds bounds_of(const Host *host, Ranges *ranges, Value *value) {
    const Callers *callers = value->region && !value->op ? callers_of(host, value->region) : NULL;
    Bounds bounds = callers ? callers->params[value->position] : unbounded;
    if (value->is_constant && !type_is_reference(value->type)) bounds.constant = value;
    if (value->type != TY_I64) return bounds;
    ranges_limits(ranges, value, &bounds.low, &bounds.high);
    if (bounds.low == bounds.high) bounds.constant = const_int(host->module, TY_I64, bounds.low);
    return bounds;
}

static Bounds join(Bounds a, Bounds b) {
    return (Bounds){a.low < b.low ? a.low : b.low, a.high > b.high ? a.high : b.high,
                    a.constant == b.constant ? a.constant : NULL};
}

static void note_call(Host *host, Ranges *ranges, const Op *call) {
    Callers *callers = find_callers(host, call->callee->body);
    if (!callers) return;
    EACH (i, call->args) {
        Bounds passed = bounds_of(host, ranges, arg(call, i));
        callers->params[i] = callers->calls.count ? join(callers->params[i], passed) : passed;
    }
    PUSH(host->module->arena, callers->calls, call);
}

static void note_launch(Host *host, Ranges *ranges, Op *op) {
    const Launch *launch = op->launch;
    LaunchSite *site = &host->launches[launch->index];
    *site = (LaunchSite){op, bounds_of(host, ranges, arg(op, 0)),
                         NEW_ARRAY(host->module->arena, Bounds, launch->capture_count)};
    for (int i = 0; i < launch->capture_count; i++)
        site->captures[i] = bounds_of(host, ranges, captured_value(host, launch, i));
}

static void survey_region(Host *host, Ranges *ranges, const Region *region) {
    int mark = ranges_enter(ranges, region);
    EACH_OP (op, region) {
        if (op->code == OP_CALL) note_call(host, ranges, op);
        if (op->code == OP_LAUNCH) note_launch(host, ranges, op);
        EACH_REGION (inner, op) survey_region(host, ranges, inner);
        ranges_define(ranges, op);
    }
    ranges_leave(ranges, mark);
}

static void survey_func(Host *host, const Func *fn) {
    Arena *scratch = &host->module->cx->scratch;
    ArenaMark mark = arena_mark(scratch);
    Ranges *ranges = ranges_new(scratch, fn);
    const Callers *callers = callers_of(host, fn->body);
    for (int i = 0; callers && i < fn->body->params.count; i++)
        ranges_limit(ranges, param(fn->body, i), callers->params[i].low, callers->params[i].high);
    survey_region(host, ranges, fn->body);
    arena_release(scratch, mark);
}

Host *survey_host(Module *module) {
    Host *host = NEW(module->arena, Host);
    *host = (Host){module, NEW_ARRAY(module->arena, LaunchSite, module->launches.count), {.arena = module->arena}};
    EACH (i, module->funcs) {
        const Func *fn = module->funcs.items[i];
        if (fn->is_root || fn->is_recursive || !(fn->effects & LAUNCHES)) continue;
        Callers callers = {.params = NEW_ARRAY(module->arena, Bounds, fn->body->params.count)};
        *map_slot(&host->callers, (const void *)&fn->body, sizeof(Region *)) =
            arena_copy(module->arena, &callers, sizeof callers);
    }
    for (int i = module->funcs.count - 1; i >= 0; i--)
        if (module->funcs.items[i]->effects & LAUNCHES) survey_func(host, module->funcs.items[i]);
    return host;
}

Value *captured_value(const Host *host, const Launch *launch, int capture) {
    const Op *op = host->launches[launch->index].op;
    return arg(op, op->args.count - launch->capture_count + capture);
}

Builder before_launch(const Host *host, const Launch *launch) {
    Op *op = host->launches[launch->index].op;
    return (Builder){.module = host->module, .region = op->parent, .before = op, .loc = op->loc};
}

static void *grow_by_one(Arena *arena, const void *items, int count, size_t size) {
    return memcpy(arena_alloc(arena, (size_t)(count + 1) * size), items, (size_t)count * size);
}

void add_capture(Host *host, Launch *launch, Value *value, Bounds bounds) {
    Module *module = host->module;
    LaunchSite *site = &host->launches[launch->index];
    int position = launch->capture_count++;
    PUSH(module->arena, site->op->args, value);
    launch->access = grow_by_one(module->arena, launch->access, position, sizeof *launch->access);
    site->captures = grow_by_one(module->arena, site->captures, position, sizeof bounds);
    site->captures[position] = bounds;
    Region *body = launch->body->body;
    Value *added = region_add_param(module, body, value->type);
    for (int i = body->params.count - 1; i >= position; i--) {
        body->params.items[i] = i > position ? param(body, i - 1) : added;
        param(body, i)->position = i;
    }
}
