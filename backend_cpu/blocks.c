/* Builds the chunk of a CUDA launch: a loop over blocks, around the control flow that a block's threads share. */
#include "backend_cpu/blocks.h"

#include "ir/passes/passes.h"
#include "ir/walk.h"

static void split_region(Block *k, const Region *region);

/* Gives the copy of an op or a region a value for each one that is uniform, and the others an array. */
static void add_values(Block *k, ValueList values, Op *op, Region *region) {
    Module *module = k->rw.b.module;
    EACH (i, values) {
        Value *value = values.items[i];
        if (varies(&k->roles, value)) continue;
        map_value(&k->rw, value,
                  op ? op_add_result(module, op, value->type) : region_add_param(module, region, value->type));
        value->copy->known_bits = value->known_bits;
    }
}

static void give_arrays(Block *k, ValueList values) {
    EACH (i, values)
        if (varies(&k->roles, values.items[i])) give_array(k, values.items[i]);
}

static ValueList carried_by(const Op *loop) {
    return values_from(loop->regions[0]->params, loop->code == OP_FOR);
}

static void split_loop(Block *k, const Op *op) {
    Builder *b = &k->rw.b;
    int bounds = op->code == OP_FOR ? 3 : 0;
    give_arrays(k, carried_by(op));
    EACH (i, op->results) k->kept[op->results.items[i]->id].array = k->kept[carried_by(op).items[i]->id].array;
    ValueList initial = pass_values(k, values_from(op->args, bounds), carried_by(op));
    b->loc = op->loc;
    k->all_active &= !loses_threads(&k->roles, op);
    Op *copy = build_op(b, op->code, mapped_list(&k->rw, values_slice(op->args, 0, bounds)));
    copy->marks = MARK_RARE;
    EACH (i, initial) PUSH(b->module->arena, copy->args, initial.items[i]);
    add_values(k, op->regions[0]->params, NULL, build_enter(b, copy));
    split_region(k, op->regions[0]);
    build_leave(b);
    add_values(k, op->results, copy, NULL);
}

/* Every result of a divergent block varies, so its copy has none, and can be left as soon as no thread is active. */
static void split_divergent(Block *k, Op *op, Op *copy) {
    Op *outer = k->scope, *outer_end = k->scope_end;
    k->scope = op;
    k->scope_end = copy;
    split_region(k, op->regions[0]);
    k->scope = outer;
    k->scope_end = outer_end;
}

static void split_branch(Block *k, Op *op) {
    Builder *b = &k->rw.b;
    end_phase(k);
    b->loc = op->loc;
    bool is_divergent = k->roles.of_op[op->id].is_divergent, all_were_active = k->all_active;
    give_arrays(k, op->results);
    Op *copy = op->copy = build_op(b, op->code, mapped_list(&k->rw, op->args));
    EACH_REGION (inner, op) {
        k->all_active = all_were_active;
        build_enter(b, copy);
        is_divergent ? split_divergent(k, op, copy) : split_region(k, inner);
        build_leave(b);
    }
    add_values(k, op->results, copy, NULL);
    k->all_active = all_were_active && !loses_threads(&k->roles, op);
    if (is_divergent) take_census(k, op);
}

static void split_structure(Block *k, Op *op) {
    Builder *b = &k->rw.b;
    const Op *owner = op->parent->owner;
    if (op->code == OP_EXIT) {
        ValueList values = pass_values(k, op->args, op->target->results);
        build_exit(b, op->target->copy, values);
    } else if (op->code == OP_YIELD) {
        ValueList targets = !owner ? (ValueList){0} : op_is_loop(owner) ? carried_by(owner) : owner->results;
        build_op(b, OP_YIELD, pass_values(k, op->args, targets));
    } else {
        op_is_loop(op) ? split_loop(k, op) : split_branch(k, op);
    }
}

static void copy_for_block(Block *k, Op *op) {
    k->rw.b.loc = op->loc;
    k->rw.b.marks = op->marks & MARK_FAST_MATH;
    copy_op(&k->rw, op);
}

static void run_once(Block *k, Op *op) {
    end_phase(k);
    if (op_effects(op) & FAILS) blame(k, k->all_active ? build_i64(&k->rw.b, 0) : read_census(k, FIRST_ACTIVE));
    copy_for_block(k, op);
    if (op->code == OP_DYNAMIC_SHARED)
        PUSH(k->rw.b.module->arena, k->rw.b.region->last->args, mapped(&k->rw, param(op->parent, GRID_DYNAMIC_BYTES)));
}

/* Uniform arithmetic goes ahead of the phase that it is written in. Returns the op that ends that phase, or NULL. */
static Op *compute_ahead(Block *k, Op *op) {
    for (; op; op = op->next) {
        Role role = k->roles.of_op[op->id].role;
        if (role == UNIFORM_PURE) copy_for_block(k, op);
        if (role != UNIFORM_PURE && role != FOR_EACH_THREAD) break;
    }
    return op;
}

static void split_region(Block *k, const Region *region) {
    Builder *b = &k->rw.b;
    const Region *copy = b->region;
    for (Op *op = region->first; op && !region_ended(copy); op = op->next) {
        for (const Op *cut = compute_ahead(k, op); op != cut; op = op->next)
            if (k->roles.of_op[op->id].role == FOR_EACH_THREAD) run_in_phase(k, op);
        if (!op) break;
        Role role = k->roles.of_op[op->id].role;
        role == ONCE ? run_once(k, op) : role == COLLECTIVE ? run_collective(k, op) : split_structure(k, op);
    }
    end_phase(k);
    if (!region_ended(copy)) build_exit(b, k->scope_end, (ValueList){0}); /* every thread has left or failed */
}

static void order_axes(Block *k, Value *const *extents, int fastest) {
    for (int place = THREAD_Z, depth = 0; place <= THREAD_X; place++) k->axes[place == fastest ? 2 : depth++] = place;
    for (int depth = 0; depth < 3; depth++) k->sizes[depth] = extents[k->axes[depth]];
}

/* Enters a loop over the blocks of a range of threads. Their indices advance as an odometer does. */
static void enter_blocks(Block *k, Value *const *extents, Value *begin, Value *end, Value **next) {
    Builder *b = &k->rw.b;
    Value *first = build2(b, OP_UDIV, begin, k->threads), *carry = build_i64(b, 1);
    split_iteration(b, (ValueList){(Value **)extents, 3, 0}, first, next);
    build_for(b, first, build2(b, OP_UDIV, end, k->threads), carry, (ValueList){next, 3, 0})->marks = MARK_RARE;
    for (int place = 2; place >= 0; place--) {
        Value *index = k->indices[place] = param(b->region, 1 + place), *moved = build2(b, OP_ADD, index, carry);
        index->known_bits = 31;
        map_value(&k->rw, k->roles.indices[place], index);
        Value *wraps = build2(b, OP_EQ, moved, extents[place]);
        next[place] = build_select(b, wraps, build_i64(b, 0), moved);
        carry = build_convert(b, OP_ZEXT, TY_I64, wraps);
    }
}

static bool is_this_launch(const Op *op, void *launch) {
    return op->code == OP_LAUNCH && op->launch == launch;
}

/* What the launcher passes for each capture; none if the launch has been removed. */
static ValueList find_arguments(const Module *module, const Launch *launch) {
    EACH (i, module->funcs) {
        const Op *op = region_find(module->funcs.items[i]->body, is_this_launch, (void *)launch);
        if (op) return values_from(op->args, 1);
    }
    return (ValueList){0};
}

static void bound_captures(const Func *body, ValueList arguments) {
    EACH (i, arguments)
        if (is_natural(arguments.items[i]))
            param(body->body, i)->known_bits = (uint8_t)magnitude_of(arguments.items[i]);
}

/* The extents are constants where the launch has them so. */
static ValueList copy_captures(Block *k, ValueList arguments) {
    ValueList captures = {0};
    for (int i = 0; i < k->launch->capture_count; i++) {
        Value *capture = copy_param(&k->rw, param(k->roles.body->body, i));
        PUSH(k->rw.b.module->arena, captures,
             i < arguments.count && arguments.items[i]->is_constant ? arguments.items[i] : capture);
    }
    return launch_extents(k->rw.b.module, k->launch, captures);
}

void build_blocks(Module *module, Launch *launch) {
    Func *fn = launch->chunk, *body = launch->body;
    ValueList arguments = find_arguments(module, launch);
    bound_captures(body, arguments);
    take_locks_in_turn(module, launch);
    int fastest = fastest_axis(launch, arguments);
    if (fastest == THREAD_X) interchange_stride_loops(module, body);
    Block block = {.launch = launch, .roles = straighten_branches(module, body), .all_active = true}, *k = &block;
    k->has_collectives = region_find(body->body, is_collective, NULL) != NULL;
    k->kept = NEW_ARRAY(module->arena, Kept, body->value_count);
    k->is_spread = NEW_ARRAY(module->arena, bool, body->size);
    k->rw = rewriter_new(module, fn, intercept_in_phase, k);
    Builder *b = &k->rw.b;
    Value *begin = region_add_param(module, fn->body, TY_I64), *end = region_add_param(module, fn->body, TY_I64);
    ValueList extents = copy_captures(k, arguments);
    order_axes(k, extents.items, fastest);
    k->threads = build2(b, OP_MUL, build2(b, OP_MUL, k->sizes[0], k->sizes[1]), k->sizes[2]);
    bool is_known = k->threads->is_constant && (uint64_t)k->threads->integer - 1 < MOST_BLOCK_THREADS;
    k->capacity = is_known ? ((int)k->threads->integer + WARP_SIZE - 1) & -WARP_SIZE : MOST_BLOCK_THREADS;
    Value *next[3];
    enter_blocks(k, extents.items, begin, end, next);
    Op *whole = k->scope_end = build_op(b, OP_BLOCK, (ValueList){0});
    build_enter(b, whole);
    split_region(k, body->body);
    build_leave(b);
    start_block(k, &(Builder){.module = module, .region = whole->parent, .before = whole});
    build_close(b, (ValueList){next, 3, 0});
    build_op(b, OP_YIELD, (ValueList){0});
    let_threads_step_aside(k);
    hoist_func(module, fn);
    narrow_thread_loops(module, fn);
    gather_totals(module, fn, k->capacity);
}
