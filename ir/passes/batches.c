/* Lowering of `batch`, which is what vmap makes.
 *
 * What is the same for every example is computed once, ahead of it. The rest becomes array ops on the whole batch if it
 * is straight-line array code (see distribute.c), and otherwise a parallel loop over the examples. Inner batches go
 * first, so an outer one sees ordinary code.
 *
 * Needs: calls inlined and dead code removed. Runs before `derive`, which has the better rules for array ops. */
#include "ir/passes/batches.h"

#include "ir/passes/passes.h"

bool varies(const Batch *batch, const Value *value) {
    return value_is_inside(value, batch->op) && !(value->op && batch->is_shared[value->op->id]);
}

/* ---- What the examples share */

typedef struct {
    Batch *batch;
    bool *is_written; /* by op */
} Writes;

static bool note_write(const Op *op, void *data) {
    const Writes *writes = data;
    if (!(op_flags(op) & WRITES) || op->code == OP_DERIVE) return false;
    const Value *target = target_of(op);
    bool is_own = target && (defined_by(target, OP_ALLOC) || defined_by(target, OP_BUFFER)) &&
                  value_is_inside(target, writes->batch->op);
    if (is_own)
        writes->is_written[target->op->id] = true;
    else
        writes->batch->writes_only_its_own = false;
    return false;
}

static bool can_share(const Batch *batch, const Op *op) {
    unsigned barred = batch->writes_only_its_own ? WRITES : WRITES | READS | HOST;
    if (op->code == OP_ALLOC || (op_flags(op) & TERMINATES) || (op_effects(op) & barred)) return false;
    ValueList inputs = {0};
    EACH (i, op->args) PUSH(batch->rw->b.module->arena, inputs, arg(op, i));
    op_collect_captures(batch->rw->b.module, op, &inputs);
    EACH (i, inputs)
        if (varies(batch, inputs.items[i])) return false;
    return true;
}

static void copy_at_its_place(Rewriter *rw, Op *op) {
    rw->b.loc = op->loc;
    rw->b.marks = op->marks & MARK_FAST_MATH;
    copy_op(rw, op);
}

static void copy_shared(Batch *batch, int op_count) {
    Rewriter *rw = batch->rw;
    Writes writes = {batch, NEW_ARRAY(rw->b.module->arena, bool, op_count)};
    region_find(batch->op->regions[0], note_write, &writes);
    EACH_OP (op, batch->op->regions[0]) {
        if (writes.is_written[op->id] || !can_share(batch, op) || region_ended(rw->b.region)) continue;
        batch->is_shared[op->id] = true;
        copy_at_its_place(rw, op);
    }
    rw->b.loc = batch->op->loc;
}

/* ---- The shapes of the results */

/* Builds a value of the body ahead of the batch, if it is arithmetic on what is shared. Otherwise gives NULL. */
static Value *foresee(const Batch *batch, Value *value, Value **known) {
    Builder *b = &batch->rw->b;
    if (!varies(batch, value)) return mapped(batch->rw, value);
    const Op *op = value->op;
    if (!op || known[value->id]) return known[value->id];
    if (op->code == OP_DERIVE || op->code == OP_IF) {
        Value *common = NULL;
        EACH_REGION (inner, op) {
            if (!region_yield(inner)) continue;
            Value *given = foresee(batch, arg(inner->last, value->position), known);
            if (!given || (common && given != common)) return NULL;
            common = given;
        }
        return known[value->id] = common;
    }
    if (!(op_info[op->code].flags & SPECULATES)) return NULL;
    ValueList args = {0};
    EACH (i, op->args) {
        PUSH(b->module->arena, args, foresee(batch, arg(op, i), known));
        if (!args.items[i]) return NULL;
    }
    return known[value->id] = build_pure(b, op->code, value->type, args);
}

/* A tensor is computed where it is used, so a shared one is copied again. */
static ValueList copy_example(const Batch *batch, Value *index) {
    Rewriter *rw = batch->rw;
    const Region *body = batch->op->regions[0];
    map_value(rw, param(body, 0), index);
    EACH_OP (op, body) {
        if (region_ended(rw->b.region)) break;
        if (op->code == OP_YIELD) return mapped_list(rw, op->args);
        if (batch->is_shared[op->id] && !(op->results.count && result(op)->type == TY_TENSOR)) continue;
        rw->b.loc = op->loc;
        if (!rw->intercept(rw, op)) copy_at_its_place(rw, op);
    }
    return (ValueList){0};
}

static bool prints(const Op *op, void *unused) {
    (void)unused;
    return op->code == OP_RUNTIME && (op->runtime.call == RT_print || op->runtime.call == RT_flush);
}

static bool drop_output(Rewriter *rw, Op *op) {
    (void)rw;
    return prints(op, NULL);
}

static ValueList extents_of(Arena *arena, ValueList tensors) {
    ValueList extents = {0};
    EACH (i, tensors) {
        ValueList shape = tensor_shape(tensors.items[i]);
        EACH (axis, shape) PUSH(arena, extents, shape.items[axis]);
    }
    return extents;
}

/* Runs the first example for its shapes alone. Most of that code is dead. */
static ValueList extents_of_first(const Batch *batch, int count) {
    Rewriter *rw = batch->rw;
    Builder *b = &rw->b;
    Interceptor outer = rw->intercept;
    Op *choice = build_if(b, build2(b, OP_SLT, build_i64(b, 0), batch->count));
    rw->intercept = drop_output;
    build_close(b, extents_of(b->module->arena, copy_example(batch, build_i64(b, 0))));
    rw->intercept = outer;
    ValueList zeros = {0};
    for (int i = 0; i < count; i++) PUSH(b->module->arena, zeros, build_i64(b, 0));
    build_enter(b, choice);
    build_close(b, zeros);
    EACH (i, choice->results) choice->results.items[i]->known_bits = EXTENT_BITS;
    return choice->results;
}

static ValueList result_extents(const Batch *batch, ValueList tensors) {
    Builder *b = &batch->rw->b;
    ValueList extents = extents_of(b->module->arena, tensors);
    Value **known = NEW_ARRAY(b->module->arena, Value *, batch->value_count);
    EACH (i, extents) {
        Value *extent = foresee(batch, extents.items[i], known);
        if (!extent) return extents_of_first(batch, extents.count);
        extents.items[i] = extent;
    }
    return extents;
}

/* ---- A loop over the examples */

static void store_example(Builder *b, const View *all, Value *index, Value *tensor) {
    static const Failure differs = {"ValueError", "the mapped function gives results of different shapes", NULL};
    Op *op = tensor->op;
    View row = {all->buffer,
                build2(b, OP_MUL, index, all->strides.items[0]),
                values_from(all->shape, 1),
                values_from(all->strides, 1),
                all->type,
                true};
    EACH (axis, row.shape) {
        Value *fits = build2(b, OP_EQ, arg(op, axis), row.shape.items[axis]);
        if (!region_ended(b->region)) build_check(b, fits, &differs, (ValueList){0});
    }
    if (region_ended(b->region)) return;
    if (op->code == OP_MAP)
        store_parts(b, &row, &(Place){0}, region_yield(op->regions[0])->args);
    else
        build_assign(b, &row, tensor)->marks |= MARK_PRIVATE;
}

static void loop_over_examples(const Batch *batch) {
    Rewriter *rw = batch->rw;
    Builder *b = &rw->b;
    const Region *body = batch->op->regions[0];
    ValueList tensors = region_yield(body) ? body->last->args : (ValueList){0}, results = {0};
    ValueList extents = result_extents(batch, tensors);
    View *outputs = NEW_ARRAY(b->module->arena, View, tensors.count);
    b->loc = batch->op->loc;
    EACH (i, tensors) {
        TensorType type = tensors.items[i]->op->tensor.type;
        ValueList shape = {0};
        PUSH(b->module->arena, shape, batch->count);
        for (int axis = 0; axis < type.rank; axis++) PUSH(b->module->arena, shape, extents.items[axis]);
        extents = values_from(extents, type.rank++);
        build_shape_check(b, shape);
        if (region_ended(b->region)) return;
        outputs[i] = new_view(b, shape, type, 0);
        EACH (axis, shape) PUSH(b->module->arena, results, axis ? shape.items[axis] : outputs[i].buffer);
    }
    bool keeps_order = region_find(body, prints, NULL) != NULL;
    Nest nest = (keeps_order ? open_serial : open_parallel)(b, VALUES(batch->count), (ValueList){0}, 0);
    if (keeps_order) nest.outermost->marks = MARK_HOT;
    ValueList given = copy_example(batch, nest.place.index[0]);
    EACH (i, given) store_example(b, &outputs[i], nest.place.index[0], given.items[i]);
    b->loc = batch->op->loc;
    close_nest(b, &nest, (ValueList){0});
    EACH (i, batch->op->results) {
        Value *old = batch->op->results.items[i];
        map_value(rw, old, i < results.count ? results.items[i] : const_blank(b->module, old->type));
    }
}

static void give_extents_alone(const Batch *batch) {
    const Op *yield = region_yield(batch->op->regions[0]);
    ValueList extents = yield ? result_extents(batch, yield->args) : (ValueList){0};
    EACH (i, batch->op->results) {
        Value *old = batch->op->results.items[i];
        bool is_extent = old->type == TY_I64 && extents.count;
        map_value(batch->rw, old, is_extent ? extents.items[0] : const_blank(batch->rw->b.module, old->type));
        extents = values_from(extents, is_extent);
    }
}

/* ---- The pass */

static bool lower_innermost(Rewriter *rw, Op *op) {
    if (op->code != OP_BATCH || region_has(op->regions[0], OP_BATCH)) return false;
    const Func *sizes = rw->data;
    Batch batch = {
        rw, op, mapped(rw, arg(op, 0)), NEW_ARRAY(rw->b.module->arena, bool, sizes->size), true, sizes->value_count};
    if (op->number) {
        give_extents_alone(&batch);
        return true;
    }
    copy_shared(&batch, sizes->size);
    if (region_ended(rw->b.region)) return true;
    bool is_distributed = distribute(&batch);
    report(rw->b.module, op->loc, "vmap: %s",
           is_distributed ? "array operations on the whole batch" : "a parallel loop over the examples");
    if (!is_distributed) loop_over_examples(&batch);
    return true;
}

void lower_batches(Module *module) {
    EACH (i, module->funcs) {
        Func *fn = module->funcs.items[i];
        while ((fn->effects & LAUNCHES) && region_has(fn->body, OP_BATCH)) {
            Func sizes = *fn;
            rewrite_func(module, fn, lower_innermost, &sizes);
            simplify_func(module, fn);
        }
    }
}
