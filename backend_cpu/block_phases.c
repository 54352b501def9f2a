/* The phases of a block: loops over its active threads.
 *
 * A value that a later phase uses is computed again there if that is cheap, which also keeps an index affine for the
 * vectoriser. Otherwise a store is added where it was made, to an array with an element for each thread. */
#include "backend_cpu/blocks.h"

enum { RECOMPUTED_CYCLES = 24, CHEAP = 3, CENSUS_BITS = 16 };
enum { TAG_RETURNED, TAG_ACTIVE };

Value *block_scratch(Block *k, int bytes) {
    Region *body = k->launch->chunk->body;
    return build_scratch(&(Builder){.module = k->rw.b.module, .region = body, .before = body->first}, bytes);
}

Value *block_tags(Block *k) {
    if (!k->tags) k->tags = block_scratch(k, k->capacity);
    return k->tags;
}

/* Blocks that are open at once differ in depth. */
static int tag_of(const Block *k, const Op *block) {
    if (!k->roles.of_op[block->id].is_divergent) return TAG_RETURNED;
    int tag = TAG_ACTIVE;
    for (const Op *op = block; op; op = op->parent->owner) tag += k->roles.of_op[op->id].is_divergent;
    if (tag > UINT8_MAX) {
        diag_error(k->rw.b.module->cx, *k->launch->loc, NULL, "this kernel's barriers are nested too deeply");
        diag_raise(k->rw.b.module->cx);
    }
    return tag;
}

static Value *census_of(Block *k) {
    if (!k->census) k->census = block_scratch(k, sizeof(int64_t));
    return k->census;
}

void start_block(Block *k, Builder *b) {
    if (k->tags) build_runtime(b, RT_block_start, NULL, VALUES(k->tags, k->threads));
    if (k->census) build_store(b, k->census, build_i64(b, 0), build2(b, OP_SHL, k->threads, build_i64(b, CENSUS_BITS)));
}

Value *read_census(Block *k, CensusField field) {
    Builder *b = &k->rw.b;
    Value *census = build_load(b, TY_I64, census_of(k), build_i64(b, 0));
    return build2(b, OP_AND, build2(b, OP_LSHR, census, build_i64(b, (int64_t)CENSUS_BITS * field)),
                  build_i64(b, (1 << CENSUS_BITS) - 1));
}

void take_census(Block *k, const Op *block) {
    Builder *b = &k->rw.b;
    Value *woken = build_i64(b, block ? tag_of(k, block) : TAG_ACTIVE);
    Value *census = build_runtime(b, RT_block_census, NULL, VALUES(block_tags(k), k->threads, woken));
    build_store(b, census_of(k), build_i64(b, 0), census);
    Op *is_empty = build_if(b, build2(b, OP_EQ, read_census(k, END_OF_ACTIVE), build_i64(b, 0)));
    build_exit(b, k->scope_end, (ValueList){0});
    build_leave(b);
    build_enter(b, is_empty);
    build_close(b, (ValueList){0});
}

static void name_thread(Block *k) {
    Value **at = k->indices;
    build_op(&k->rw.b, OP_THREAD_ID, VALUES(at[2], at[1], at[0], at[5], at[4], at[3]));
}

void blame(Block *k, Value *thread) {
    for (int depth = 2; depth >= 0; depth--) {
        k->indices[k->axes[depth]] = build2(&k->rw.b, OP_UMOD, thread, k->sizes[depth]);
        thread = build2(&k->rw.b, OP_UDIV, thread, k->sizes[depth]);
    }
    name_thread(k);
}

static Value *enter_axis(Block *k, int depth, Value *start, Value *stop) {
    Builder *b = &k->rw.b;
    Value *index = build_i64(b, 0);
    if (depth == 2 || !is_int(k->sizes[depth], 1)) {
        Op *loop = build_for(b, start, stop, build_i64(b, 1), (ValueList){0});
        loop->marks = depth == 2 ? MARK_INDEPENDENT | MARK_GRID : MARK_RARE;
        index = param(b->region, 0);
        index->known_bits = 10;
    }
    map_value(&k->rw, k->roles.indices[k->axes[depth]], k->indices[k->axes[depth]] = index);
    return index;
}

static void begin_phase(Block *k) {
    if (k->phase.home) return;
    Builder *b = &k->rw.b;
    if (!k->has_collectives || !b->loc) b->loc = k->launch->loc;
    k->phase.home = b->region;
    k->phase.names_thread = k->phase.loses_threads = false;
    Value *zero = build_i64(b, 0), *start = zero, *stop = k->sizes[2];
    Value *first = k->all_active ? NULL : read_census(k, FIRST_ACTIVE);
    Value *end = k->all_active ? NULL : read_census(k, END_OF_ACTIVE);
    Value *plane = build2(b, OP_MUL, enter_axis(k, 0, zero, k->sizes[0]), k->sizes[1]);
    Value *row = build2(b, OP_MUL, build2(b, OP_ADD, plane, enter_axis(k, 1, zero, k->sizes[1])), k->sizes[2]);
    if (!k->all_active) {
        start = build2(b, OP_SMAX, build2(b, OP_SUB, first, row), zero);
        stop = build2(b, OP_SMAX, build2(b, OP_SMIN, build2(b, OP_SUB, end, row), stop), start);
    }
    k->phase.thread = build2(b, OP_ADD, enter_axis(k, 2, start, stop), row);
    if (!k->all_active)
        build_if(b, build2(b, OP_EQ, build_load(b, TY_I8, block_tags(k), k->phase.thread),
                           const_int(b->module, TY_I8, TAG_ACTIVE)));
    build_enter(b, k->phase.end = build_op(b, OP_BLOCK, (ValueList){0}));
}

void end_phase(Block *k) {
    if (!k->phase.home) return;
    Builder *b = &k->rw.b;
    while (b->region != k->phase.home) {
        Op *owner = k->phase.nest = b->region->owner;
        build_close(b, (ValueList){0});
        if (owner->code == OP_IF && !owner->regions[1]) build_enter(b, owner);
    }
    k->phase.home = NULL;
    if (k->roles.may_spin) note_spinning(k, k->phase);
    if (!k->phase.loses_threads) return;
    k->all_active = false;
    take_census(k, NULL);
}

static bool is_visible(const Block *k, const Value *value) {
    if (value->is_constant) return true;
    if (value->stamp != k->rw.stamp) return false;
    const Value *copy = value->copy;
    return copy->is_constant || (copy->op ? copy->op->parent : copy->region)->is_open;
}

/* A check that has passed can be repeated. */
static bool can_recompute(const Block *k, const Value *value, int *cycles) {
    if (!varies(&k->roles, value) || value->region == k->roles.body->body) return true;
    const Op *op = value->op;
    if (!op || value->type > TY_I64 || !((op_info[op->code].flags & SPECULATES) || op->code == OP_INDEX)) return false;
    if (op_info[op->code].cost > CHEAP || (*cycles -= op_info[op->code].cost) < 0) return false;
    EACH (i, op->args)
        if (!can_recompute(k, arg(op, i), cycles)) return false;
    return true;
}

static bool is_cheap(const Block *k, const Value *value) {
    return can_recompute(k, value, &(int){RECOMPUTED_CYCLES});
}

static bool makes_reference(const Op *op, void *unused) {
    (void)unused;
    bool allocates =
        op->code == OP_RUNTIME || op->code == OP_CALL || (op->code == OP_ALLOC && !(op->marks & MARK_RARE));
    EACH (i, op->results)
        if (allocates && type_is_reference(op->results.items[i]->type)) return true;
    return false;
}

/* An array of buffers owns none of them, so it can hold only those that outlive the block. */
static void require_keepable(const Block *k, const Value *value) {
    bool is_borrowed = value->type == TY_BUFFER && !defined_by(value, OP_SCRATCH) &&
                       !region_find(k->roles.body->body, makes_reference, NULL);
    if (value->type < TY_BUFFER || is_borrowed) return;
    Context *cx = k->rw.b.module->cx;
    const Op *op = value->op ? value->op : value->region->owner;
    diag_error(cx, *(op->loc ? op->loc : k->launch->loc), NULL,
               "a new array, a list or a string cannot be kept across a barrier or a warp operation");
    diag_hint(cx, "use cuda.local.array");
    diag_raise(cx);
}

Value *give_array(Block *k, const Value *value) {
    require_keepable(k, value);
    return k->kept[value->id].array = block_scratch(k, k->capacity * type_bytes(value->type));
}

static Value *keep_in(Block *k, const Value *value, Value *array) {
    Kept *kept = &k->kept[value->id];
    kept->array = array;
    if (!kept->region) return array; /* no thread gets as far as making it */
    Builder at = {k->rw.b.module, kept->region, kept->after ? kept->after->next : kept->region->first,
                  .loc = value->op->loc};
    build_store(&at, array, kept->thread, kept->copy);
    return array;
}

static Value *keep(Block *k, const Value *value) {
    return k->kept[value->id].array ? k->kept[value->id].array : keep_in(k, value, give_array(k, value));
}

/* Makes a value available in the open phase. */
static Value *fetch(Block *k, Value *value) {
    if (is_visible(k, value)) return mapped(&k->rw, value);
    if (is_cheap(k, value)) {
        EACH (i, value->op->args) fetch(k, arg(value->op, i));
        k->rw.b.loc = value->op->loc;
        copy_op(&k->rw, value->op);
    } else {
        map_value(&k->rw, value, build_load(&k->rw.b, value->type, keep(k, value), k->phase.thread));
    }
    return mapped(&k->rw, value);
}

/* Returns false if no thread can get this far in the phase. */
static bool fetch_all(Block *k, ValueList values) {
    begin_phase(k);
    if (region_ended(k->rw.b.region)) return false;
    EACH (i, values) fetch(k, values.items[i]);
    return true;
}

static void note_made(Block *k, Value *value) {
    Region *region = k->rw.b.region;
    k->kept[value->id] = (Kept){mapped(&k->rw, value), k->phase.thread, NULL, region, region->last};
}

Value *array_of(Block *k, Value *value) {
    if (varies(&k->roles, value) && !is_cheap(k, value)) return keep(k, value);
    Value *array = block_scratch(k, k->capacity * type_bytes(value->type));
    if (fetch_all(k, VALUES(value))) build_store(&k->rw.b, array, k->phase.thread, mapped(&k->rw, value));
    return array;
}

/* Whether a loop's next value can go straight to the array of its parameter, which saves a phase that only copies. */
static bool can_replace(const Block *k, const Value *next, const Value *parameter) {
    if (!next->op || next->op->parent != parameter->region || !k->kept[next->id].region || k->kept[next->id].array)
        return false;
    for (const Op *later = next->op->next; later; later = later->next)
        if (op_uses(later, parameter)) return false;
    return true;
}

static bool needs_store(const Block *k, const Value *value, const Value *target) {
    return varies(&k->roles, target) && (value->is_constant || k->kept[value->id].array != k->kept[target->id].array);
}

ValueList pass_values(Block *k, ValueList values, ValueList targets) {
    Arena *arena = k->rw.b.module->arena;
    ValueList stored = {0}, arrays = {0}, uniform = {0};
    EACH (i, targets) {
        if (!varies(&k->roles, targets.items[i])) PUSH(arena, uniform, mapped(&k->rw, values.items[i]));
        if (can_replace(k, values.items[i], targets.items[i]))
            keep_in(k, values.items[i], k->kept[targets.items[i]->id].array);
        if (!needs_store(k, values.items[i], targets.items[i])) continue;
        PUSH(arena, stored, values.items[i]);
        PUSH(arena, arrays, k->kept[targets.items[i]->id].array);
    }
    if (stored.count && fetch_all(k, stored))
        EACH (i, stored) build_store(&k->rw.b, arrays.items[i], k->phase.thread, mapped(&k->rw, stored.items[i]));
    end_phase(k);
    return uniform;
}

static void leave_early(Block *k, const Op *exit) {
    Builder *b = &k->rw.b;
    EACH (i, exit->args)
        build_store(b, k->kept[exit->target->results.items[i]->id].array, k->phase.thread,
                    mapped(&k->rw, arg(exit, i)));
    build_store(b, block_tags(k), k->phase.thread, const_int(b->module, TY_I8, tag_of(k, exit->target)));
    build_exit(b, k->phase.end, (ValueList){0});
    k->phase.loses_threads = true;
}

bool intercept_in_phase(Rewriter *rw, Op *op) {
    Block *k = rw->data;
    if (!k->phase.home) return false;
    if (op->code != OP_EXIT || k->roles.of_op[op->target->id].role != STRUCTURE)
        return spread_local(k, op) || access_spread_local(k, op);
    leave_early(k, op);
    return true;
}

void run_in_phase(Block *k, Op *op) {
    Builder *b = &k->rw.b;
    if ((op_info[op->code].flags & SPECULATES) && is_cheap(k, result(op))) return;
    ValueList inputs = {0};
    EACH (i, op->args) PUSH(b->module->arena, inputs, arg(op, i));
    op_collect_captures(b->module, op, &inputs);
    b->loc = op->loc;
    if (!fetch_all(k, inputs)) return;
    b->loc = op->loc;
    b->marks = op->marks & MARK_FAST_MATH;
    if ((op_effects(op) & FAILS) && !k->phase.names_thread) {
        name_thread(k);
        k->phase.names_thread = true;
    }
    if (!intercept_in_phase(&k->rw, op)) copy_op(&k->rw, op);
    if (!region_ended(b->region))
        EACH (i, op->results) note_made(k, op->results.items[i]);
}
