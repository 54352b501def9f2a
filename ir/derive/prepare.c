/* Puts a function in the form that the sweeps take.
 *
 * Array expressions are fused first, so that what they never store needs no shadow. Then each is a tree of maps and
 * broadcasts under one op: a buffer, an assignment, a sum, or the buffer of a sum along axes or of a product. Any other
 * active array op, such as a gather or a maximum, is lowered to loops, whose rules are general. */
#include "ir/derive/derive.h"
#include "ir/passes/passes.h"

enum { MOST_OPS = 400000 };

static bool inline_everything(Rewriter *rw, Op *op) {
    const Func *callee = op->code == OP_CALL ? op->callee : NULL;
    if (!callee || callee->is_primitive || callee->is_recursive) return false;
    if (callee->is_cold && !(callee->effects & LAUNCHES)) return false;
    int *size = rw->data;
    *size += callee->size;
    if (*size > MOST_OPS)
        refuse_to_derive(rw->b.module, op, "a function with this many calls", "call it from a loop, in one place");
    inline_call(rw, op);
    return true;
}

/* ---- Products and reductions along axes stand alone */

static bool is_stored(const Value *tensor) {
    if (defined_by(tensor, OP_BROADCAST)) tensor = tensor_operands(tensor->op).items[0];
    return defined_by(tensor, OP_READ);
}

static bool stands_alone(const Op *op) {
    return op->code == OP_DOT || op->code == OP_REDUCE_AXES;
}

/* The operands are a buffer, and an offset and a size in bytes. */
static Value *copy_as_array(Builder *b, ValueList clone, Type element) {
    Value *size = build_i64(b, type_bytes(element));
    View view = contiguous_view(b, clone.items[0], VALUES(build2(b, OP_UDIV, clone.items[2], size)),
                                (TensorType){element, 1, 1});
    view.offset = build2(b, OP_UDIV, clone.items[1], size);
    return build_buffer(b, build_read(b, &view));
}

static bool separate(Rewriter *rw, Op *op) {
    Builder *b = &rw->b;
    if (op->code == OP_BUFFER && op->prev == arg(op, 0)->op && stands_alone(op->prev)) {
        map_value(rw, result(op), read_buffer(mapped(rw, arg(op, 0))->op));
    } else if (op->code == OP_DOT) {
        ValueList operands = mapped_list(rw, tensor_operands(op));
        EACH (i, operands)
            if (!is_stored(operands.items[i])) operands.items[i] = build_shared(b, operands.items[i]);
        Value *product = build_tensor(b, OP_DOT, mapped_shape(rw, result(op)), op->tensor.type, operands);
        map_value(rw, result(op), build_shared(b, product));
    } else if (op->code == OP_REDUCE_AXES) {
        copy_op(rw, op);
        map_value(rw, result(op), build_shared(b, mapped(rw, result(op))));
    } else if (op->code == OP_RUNTIME && op->runtime.call == RT_buffer_clone) {
        map_value(rw, result(op), copy_as_array(b, mapped_list(rw, op->args), op->runtime.element));
    } else if (op->code == OP_ASSIGN) {
        op->marks &= ~(unsigned)MARK_PRIVATE; /* a shadow of an inner derivative is now data like any other */
        return false;
    } else {
        return false;
    }
    return true;
}

/* ---- Lowering what has no rule at the array stage */

static bool needs_loops(const Op *op, void *activity) {
    const Value *source = source_of(op);
    return target_of(op) || (source && is_active(activity, source)) || (op_flags(op) & HOST);
}

static bool has_no_rule(Rewriter *rw, const Op *sink) {
    const Activity *a = rw->data;
    ValueList tensors = tensor_operands(sink);
    const Op *reduction = sink->code == OP_REDUCE ? sink : tensors.items[0]->op;
    if (reduction->code == OP_DOT) return false;
    if (reduction->code == OP_REDUCE || reduction->code == OP_REDUCE_AXES) {
        tensors = tensor_operands(reduction);
        bool is_sum = tensors.count == 1 && only_sums(reduction->regions[0], (ValueList){0}, a);
        if (!is_sum && any_active(a, reduction->results)) return true;
    }
    OpList ops = tensor_ops(rw->b.module->arena, tensors);
    bool is_concerned = takes_part(a, sink);
    EACH (i, ops) {
        const Region *body = ops.items[i]->regions[0];
        if (body && (is_concerned || (region_effects(body) & WRITES)) && region_find(body, needs_loops, rw->data))
            return true;
    }
    return false;
}

static bool is_large(const Op *op, void *unused) {
    (void)unused;
    enum { MOST_ELEMENTS = 8 };
    if (op->code == OP_DOT || op->code == OP_REDUCE_AXES || op->code == OP_PARALLEL) return true;
    if (!op->results.count || result(op)->type != TY_TENSOR) return false;
    ValueList shape = tensor_shape(result(op));
    int64_t count = 1;
    for (int axis = 0; axis < shape.count && count <= MOST_ELEMENTS; axis++)
        count *= shape.items[axis]->is_constant && shape.items[axis]->integer <= MOST_ELEMENTS
                     ? shape.items[axis]->integer
                     : MOST_ELEMENTS + 1;
    return count > MOST_ELEMENTS;
}

/* A loop whose arrays all have a few elements is differentiated as scalar code, which needs no buffers on its tape. */
static bool is_in_small_loop(const Op *op) {
    const Op *loop = enclosing_loop(op->parent);
    return loop && loop->code == OP_FOR && !region_find(loop->regions[0], is_large, NULL);
}

static bool lower_without_rule(Rewriter *rw, Op *op) {
    bool is_sink = op->code == OP_BUFFER || op->code == OP_ASSIGN || op->code == OP_REDUCE;
    if (!is_sink || !(has_no_rule(rw, op) || is_in_small_loop(op))) return false;
    /* The lowering takes a tensor that has been copied for one that is in memory. */
    OpList ops = tensor_ops(rw->b.module->arena, tensor_operands(op));
    if (op->code == OP_BUFFER && is_staged(arg(op, 0)->op))
        ops = tensor_ops(rw->b.module->arena, tensor_operands(arg(op, 0)->op));
    ValueList copies = {0};
    EACH (i, ops) {
        PUSH(rw->b.module->arena, copies, mapped(rw, result(ops.items[i])));
        result(ops.items[i])->stamp = 0;
    }
    if (op->code == OP_ASSIGN)
        lower_assign(rw, op);
    else if (op->code == OP_REDUCE)
        lower_reduce(rw, op);
    else
        map_value(rw, result(op),
                  is_staged(arg(op, 0)->op) ? lower_in_stages(rw, arg(op, 0)->op) : lower_buffer(rw, arg(op, 0)));
    EACH (i, ops) map_value(rw, result(ops.items[i]), copies.items[i]);
    return true;
}

/* ---- Parallel regions that cannot be run again */

typedef struct {
    Module *module;
    const Activity *activity;
    const Op *region;
    const Value *list;
} Rerun;

static const Region *body_around(const Op *op) {
    while (op->parent->owner) op = op->parent->owner;
    return op->parent;
}

static bool changes_list_later(const Op *op, void *data) {
    const Rerun *r = data;
    bool changes = item_stored_by(op).count || (op->code == OP_RUNTIME && op->runtime.call == RT_list_remove);
    return changes && may_be_same(r->activity, arg(op, 0), r->list) && may_follow(op, r->region, body_around(op));
}

static bool may_be_outer(Rerun *r, const Value *buffer) {
    ValueList captures = {0};
    op_collect_captures(r->module, r->region, &captures);
    EACH (i, captures)
        if (type_is_reference(captures.items[i]->type) && may_be_same(r->activity, captures.items[i], buffer))
            return true;
    return false;
}

/* No log puts back a list, a random stream, the world, or an array that each iteration chooses. */
static bool spoils_rerun(const Op *op, void *data) {
    Rerun *r = data;
    if (target_of(op)) return value_is_inside(target_of(op), r->region) && may_be_outer(r, target_of(op));
    if (op->code == OP_LIST_LOAD || op->code == OP_LIST_LENGTH) {
        r->list = arg(op, 0);
        return region_find(body_around(op), changes_list_later, r) != NULL;
    }
    return (op->code == OP_RUNTIME || op->code == OP_CALL) && (op_flags(op) & WRITES) && !only_prints(op);
}

/* And only a sum can be run backwards without knowing the order of its terms. */
static bool serialise_without_rule(Rewriter *rw, Op *op) {
    const Activity *a = rw->data;
    if (op->code != OP_PARALLEL || (op->marks & MARK_GRID)) return false;
    bool is_sum = !op->regions[1] || only_sums(op->regions[1], op->results, a);
    bool can_rerun =
        !(op->marks & MARK_SERIAL) && !region_find(op->regions[0], spoils_rerun, &(Rerun){rw->b.module, a, op, NULL});
    if (is_sum && can_rerun && !in_parallel_region(rw->b.region)) return false;
    map_values(rw, op->results, serialise(rw, op, 0));
    for (Op *loop = rw->b.region->last; loop && loop->code == OP_FOR && !can_rerun; loop = loop->regions[0]->first)
        loop->marks &= ~(unsigned)MARK_INDEPENDENT;
    return true;
}

static void rewrite_by_activity(Module *module, Func *fn, Interceptor intercept) {
    Activity activity = analyse_activity(module, fn);
    rewrite_func(module, fn, intercept, &activity);
    remove_dead(module, fn);
}

void inline_all(Module *module, Func *fn) {
    rewrite_func(module, fn, inline_everything, &(int){0});
    simplify_func(module, fn);
}

Activity prepare_to_derive(Module *module, Func *fn, DeriveMode mode) {
    inline_all(module, fn);
    promote_elements_of(module, fn);
    fuse_func(module, fn);
    rewrite_func(module, fn, separate, NULL);
    remove_dead(module, fn);
    rewrite_by_activity(module, fn, lower_without_rule);
    if (mode != DERIVE_FORWARD) settle_draws_func(module, fn);
    if (mode != DERIVE_FORWARD) rewrite_by_activity(module, fn, serialise_without_rule);
    simplify_func(module, fn);
    remove_checks_func(module, fn);
    promote_elements_of(module, fn);
    if (mode != DERIVE_FORWARD) reduce_loads(module, fn);
    remove_exits(module, fn, NULL);
    Activity activity = analyse_activity(module, fn);
    refuse_what_has_no_rule(module, fn, &activity, mode);
    return activity;
}
