/* Memory for the arrays that a loop makes and drops in each iteration.
 *
 * A small one of constant size goes on the stack. The others stay allocations, which the runtime recycles, except on a
 * GPU, whose threads cannot allocate: there the iterations of a region share a workspace that is made ahead of it.
 *
 * Needs: invariant code hoisted, so that a size which is the same in every iteration is defined outside the region. */
#include "ir/arrays/arrays.h"
#include "ir/passes/passes.h"

enum { MOST_STACK_BYTES = 1024, WORKSPACE_BYTES = 256 << 20 };

/* How each allocation is used, by value. */
typedef struct {
    Type type;
    bool is_used, escapes;
} Usage;

static bool note_usage(const Op *op, void *usages) {
    EACH (i, op->args) {
        const Value *buffer = arg(op, i);
        if (!defined_by(buffer, OP_ALLOC)) continue;
        Usage *usage = (Usage *)usages + buffer->id;
        Type type = !is_element_access(op) ? TY_BUFFER : type_accessed(op);
        usage->escapes |= !is_element_access(op) || op->code == OP_ATOMIC || (usage->is_used && usage->type != type) ||
                          in_parallel_region(op->parent) != in_parallel_region(buffer->op->parent);
        usage->type = type;
        usage->is_used = true;
    }
    return false;
}

static const Usage *find_usages(Module *module, const Func *fn) {
    Usage *usages = NEW_ARRAY(module->arena, Usage, fn->value_count);
    region_find(fn->body, note_usage, usages);
    return usages;
}

static bool is_temporary(const Usage *usages, const Op *op) {
    return op->code == OP_ALLOC && usages[result(op)->id].is_used && !usages[result(op)->id].escapes;
}

static bool allocates_in_loop(const Op *op, void *unused) {
    (void)unused;
    return op->code == OP_ALLOC && enclosing_loop(op->parent);
}

/* Zeroes the elements `first`, `first + step` and so on. */
static void clear(Builder *b, Value *buffer, Type type, Value *bytes, Value *first, Value *step) {
    Value *count = build2(b, OP_UDIV, bytes, build_i64(b, type_bytes(type)));
    Nest nest = open_serial(b, VALUES(count), (ValueList){0}, MARK_ARRAY_OP);
    Value *position = build2(b, OP_ADD, first, build2(b, OP_MUL, nest.place.index[0], step));
    build_store(b, buffer, position, const_blank(b->module, type));
    close_nest(b, &nest, (ValueList){0});
}

/* ---- The stack */

static bool in_kernel(const Op *op) {
    while (op && !(op->code == OP_PARALLEL && (op->marks & MARK_GRID))) op = op->parent->owner;
    return op;
}

static bool fits_stack(const Op *op, void *usages) {
    if (!is_temporary(usages, op) || !enclosing_loop(op->parent)) return false;
    const Value *size = arg(op, 0);
    return size->is_constant && size->integer > 0 && size->integer <= MOST_STACK_BYTES;
}

/* A kernel's threads may meet at a barrier, so each needs an array of its own. */
static Value *build_stack_array(Builder *b, int bytes, bool is_per_thread) {
    if (!is_per_thread) {
        Value *scratch = build_scratch(b, bytes);
        scratch->op->marks |= MARK_ARRAY_OP;
        return scratch;
    }
    Op *op = build_op(b, OP_LOCAL, (ValueList){0});
    op->storage.bytes = (bytes + 15) / 16 * 16;
    return op_add_result(b->module, op, TY_BUFFER);
}

static bool move_to_stack(Rewriter *rw, Op *op) {
    if (!fits_stack(op, rw->data)) return false;
    Builder *b = &rw->b;
    Value *buffer = build_stack_array(b, (int)arg(op, 0)->integer, in_kernel(op));
    Type type = ((const Usage *)rw->data)[result(op)->id].type;
    if (op->marks & MARK_ZEROED) clear(b, buffer, type, arg(op, 0), build_i64(b, 0), build_i64(b, 1));
    map_value(rw, result(op), buffer);
    return true;
}

void stack_temporaries(Module *module) {
    EACH (i, module->funcs) {
        Func *fn = module->funcs.items[i];
        promote_elements_of(module, fn);
        if (fn->is_recursive || !region_find(fn->body, allocates_in_loop, NULL)) continue;
        void *usages = (void *)find_usages(module, fn);
        if (!region_find(fn->body, fits_stack, usages)) continue;
        rewrite_func(module, fn, move_to_stack, usages);
        simplify_func(module, fn);
    }
}

/* ---- Workspaces. Element k of the nth iteration's array is at k * slots + n, so that a warp's accesses coalesce. */

typedef struct {
    const Usage *usages;
    const Op *region; /* that is being copied */
    OpList arrays;
    Arena *arena;
    ValueList largest; /* bytes of each array, if some differ between iterations */
    Value *slot, *slots;
} Workspace;

static bool blocks_workspace(const Op *op, void *data) {
    Workspace *w = data;
    if (!is_temporary(w->usages, op)) return op_flags(op) & HOST;
    PUSH(w->arena, w->arrays, (Op *)op);
    return false;
}

/* A test that holds if `condition` holds in any iteration. */
static Value *may_hold(Rewriter *rw, const Op *region, Value *condition, int depth) {
    enum { DEEPEST = 16 };
    if (!value_is_inside(condition, region)) return mapped(rw, condition);
    if (depth == DEEPEST || !(defined_by(condition, OP_AND) || defined_by(condition, OP_OR)))
        return build_bool(&rw->b, true);
    Value *first = may_hold(rw, region, arg(condition->op, 0), depth + 1);
    return build2(&rw->b, condition->op->code, first, may_hold(rw, region, arg(condition->op, 1), depth + 1));
}

/* The temporary of an assignment that cannot overlap this time takes no room. */
static Value *bytes_wanted(Rewriter *rw, const Workspace *w, int position) {
    if (w->largest.count) return w->largest.items[position];
    const Op *region = w->region, *array = w->arrays.items[position], *guard = array->parent->owner;
    Value *zero = build_i64(&rw->b, 0), *bytes = build2(&rw->b, OP_SMAX, mapped(rw, arg(array, 0)), zero);
    if (guard->code != OP_IF || guard->regions[0] != array->parent) return bytes;
    return build_select(&rw->b, may_hold(rw, region, arg(guard, 0), 0), bytes, zero);
}

/* Copies the region for `rows` of its first axis, from `first` on. */
static ValueList copy_batch(Rewriter *rw, Workspace *w, Value *first, Value *rows) {
    Builder *b = &rw->b;
    const Op *op = w->region;
    Op *copy = build_op(b, OP_PARALLEL, mapped_list(rw, op->args));
    copy->args.items[0] = rows;
    copy->number = op->number;
    copy->marks = op->marks;
    Region *body = build_enter(b, copy);
    EACH (i, op->regions[0]->params) copy_param(rw, param(op->regions[0], i));
    w->slot = param(body, 0);
    for (int axis = 1; axis < op->number; axis++)
        w->slot = build2(b, OP_ADD, build2(b, OP_MUL, w->slot, arg(copy, axis)), param(body, axis));
    build_close(b, copy_inline(rw, op->regions[0], VALUES(build2(b, OP_ADD, first, param(body, 0)))));
    if (op->regions[1]) copy_region(rw, op->regions[1], copy);
    EACH (i, op->results) op_add_result(b->module, copy, op->results.items[i]->type);
    return copy->results;
}

/* A region runs in batches that fit the workspace, unless it reduces: its tree depends on its length. */
static void run_with_workspace(Rewriter *rw, Workspace *w) {
    Builder *b = &rw->b;
    const Op *op = w->region;
    Value *one = build_i64(b, 1), *length = mapped(rw, arg(op, 0)), *row = one, *row_bytes = one;
    for (int axis = 1; axis < op->number; axis++)
        row = build2(b, OP_MUL, row, build2(b, OP_SMAX, mapped(rw, arg(op, axis)), one));
    EACH (i, w->arrays) row_bytes = build2(b, OP_ADD, row_bytes, build2(b, OP_MUL, row, bytes_wanted(rw, w, i)));
    Value *rows = op->results.count
                      ? length
                      : build2(b, OP_SMIN, length, build2(b, OP_UDIV, build_i64(b, WORKSPACE_BYTES), row_bytes));
    rows = build2(b, OP_SMAX, rows, one);
    w->slots = build2(b, OP_MUL, rows, row);
    EACH (i, w->arrays) {
        Value *bytes = build_size(b, w->slots, bytes_wanted(rw, w, i));
        Value *buffer = op_add_result(b->module, build_op(b, OP_ALLOC, VALUES(bytes)), TY_BUFFER);
        map_value(rw, result(w->arrays.items[i]), buffer);
    }
    if (op->results.count) {
        map_values(rw, op->results, copy_batch(rw, w, build_i64(b, 0), length));
        return;
    }
    build_for(b, build_i64(b, 0), length, rows, (ValueList){0})->marks = MARK_RARE;
    Value *first = param(b->region, 0);
    copy_batch(rw, w, first, build2(b, OP_SMIN, rows, build2(b, OP_SUB, length, first)));
    build_close(b, (ValueList){0});
}

static bool is_in_workspace(const Workspace *w, const Op *op) {
    EACH (i, w->arrays)
        if (w->arrays.items[i] == op) return true;
    return false;
}

static bool find_sizes(Rewriter *rw, Workspace *w) {
    bool differ = false;
    EACH (i, w->arrays) differ |= value_is_inside(arg(w->arrays.items[i], 0), w->region);
    w->largest = differ ? largest_sizes(rw, w->region, w->arrays) : (ValueList){0};
    return !differ || w->largest.count;
}

/* The trial takes arrays with different names to be different. */
static void check_room(Rewriter *rw, const Workspace *w, const Op *array) {
    static const Failure outgrown = {"MemoryError", "an array in this loop has a size that the loop itself has changed",
                                     "run it with --device=cpu"};
    EACH (i, w->largest)
        if (w->arrays.items[i] == array)
            build_check(&rw->b, build2(&rw->b, OP_SLE, mapped(rw, arg(array, 0)), w->largest.items[i]), &outgrown,
                        (ValueList){0});
}

static bool use_workspace(Rewriter *rw, Op *op) {
    Workspace *w = rw->data;
    Builder *b = &rw->b;
    if (op->code == OP_PARALLEL && !(op->marks & MARK_GRID)) {
        w->region = op;
        bool can_run = !region_find(op->regions[0], blocks_workspace, w) && w->arrays.count && find_sizes(rw, w);
        if (can_run) run_with_workspace(rw, w);
        w->arrays.count = 0;
        return can_run;
    }
    if (is_in_workspace(w, op)) {
        Type type = w->usages[result(op)->id].type;
        check_room(rw, w, op);
        if (op->marks & MARK_ZEROED) clear(b, mapped(rw, result(op)), type, mapped(rw, arg(op, 0)), w->slot, w->slots);
        return true;
    }
    if (!is_element_access(op) || !is_in_workspace(w, arg(op, 0)->op)) return false;
    Value *buffer = mapped(rw, arg(op, 0));
    Value *position = build2(b, OP_ADD, build2(b, OP_MUL, mapped(rw, arg(op, 1)), w->slots), w->slot);
    if (op->code == OP_STORE)
        build_store(b, buffer, position, mapped(rw, arg(op, 2)));
    else
        map_value(rw, result(op), build_load(b, result(op)->type, buffer, position));
    return true;
}

static bool allocates_in_region(const Op *op, void *unused) {
    (void)unused;
    return op->code == OP_ALLOC && in_parallel_region(op->parent);
}

void make_workspaces(Module *module) {
    EACH (i, module->funcs) {
        Func *fn = module->funcs.items[i];
        if (!region_find(fn->body, allocates_in_region, NULL)) continue;
        rewrite_func(module, fn, use_workspace, &(Workspace){find_usages(module, fn), .arena = module->arena});
        hoist_func(module, fn);
    }
}
