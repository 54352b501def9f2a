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
    if (!callee || callee->is_primitive || callee->is_cold || callee->is_recursive) return false;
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

static bool lower_without_rule(Rewriter *rw, Op *op) {
    bool is_sink = op->code == OP_BUFFER || op->code == OP_ASSIGN || op->code == OP_REDUCE;
    if (!is_sink || !has_no_rule(rw, op)) return false;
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

/* Only a sum can be run backwards without knowing the order of its terms. */
static bool serialise_without_rule(Rewriter *rw, Op *op) {
    const Activity *a = rw->data;
    if (op->code != OP_PARALLEL || (op->marks & MARK_GRID)) return false;
    bool is_sum = !op->regions[1] || only_sums(op->regions[1], op->results, a);
    if (is_sum && !in_parallel_region(rw->b.region)) return false;
    map_values(rw, op->results, serialise(rw, op, 0));
    return true;
}

/* ---- What has no derivative */

typedef struct {
    Module *module;
    const Activity *activity;
    DeriveMode mode;
} Inspector;

static bool has_active_bits(const Activity *a, const Value *integer, int depth) {
    enum { DEEPEST = 8 };
    const Op *op = integer->op;
    if (!op || !type_is_int(integer->type) || depth == DEEPEST || !(op_flags(op) & SPECULATES)) return false;
    if (op->code == OP_BITCAST) return is_active(a, arg(op, 0));
    EACH (i, op->args)
        if (has_active_bits(a, arg(op, i), depth + 1)) return true;
    return false;
}

static void inspect_call(const Inspector *in, const Op *op) {
    const Activity *a = in->activity;
    bool is_primitive = op->code == OP_CALL && op->callee->is_primitive;
    if (item_stored_by(op).count || (is_primitive && op->callee->derivative)) return;
    bool changes_arrays = false;
    EACH (i, op->args) {
        const Value *value = arg(op, i);
        if (value->is_constant || value->type != TY_BUFFER || !(op_flags(op) & WRITES)) continue;
        changes_arrays |= is_active(a, value) || (in->mode != DERIVE_FORWARD && !defined_by(value, OP_ALLOC) &&
                                                  op->code == OP_CALL && class_of_buffer(a, value)->is_read);
    }
    bool is_new_list = op->code == OP_RUNTIME && !any_active(a, op->args);
    if (!changes_arrays && (is_new_list || !any_active(a, op->results))) return;
    const char *name = op->code == OP_CALL ? op->callee->source_name : runtime_info[op->runtime.call].name;
    if (op->code == OP_CALL && op->callee->is_recursive)
        refuse_to_derive(in->module, op, arena_printf(in->module->arena, "the recursive function %s()", name),
                         "write it as a loop");
    refuse_to_derive(in->module, op, arena_printf(in->module->arena, "this call, since `%s` has no derivative", name),
                     "compute it with loops and arithmetic, or outside the function that is differentiated");
}

static bool inspect(const Op *op, void *data) {
    const Inspector *in = data;
    const Activity *a = in->activity;
    Module *module = in->module;
    if (op->code == OP_CALL || op->code == OP_RUNTIME) inspect_call(in, op);
    if ((op->code == OP_TRY || op->code == OP_CELL_STORE) && takes_part(a, op))
        refuse_to_derive(module, op, "a `try` statement", "test the condition with `if`");
    if (op->code == OP_BITCAST && type_is_float(result(op)->type) && has_active_bits(a, arg(op, 0), 0))
        refuse_to_derive(module, op, "an operation on the bits of a float", NULL);
    if (op->code == OP_ATOMIC && is_active(a, arg(op, 0)) && (op->number != ATOMIC_ADD || a->is_used[result(op)->id]))
        refuse_to_derive(module, op, "an atomic operation other than an addition whose result is unused", NULL);
    bool is_cooperative = op_is_storage(op) || (op_flags(op) & CONVERGENT);
    if (is_cooperative || (op->code == OP_PARALLEL && (op->marks & MARK_GRID)))
        refuse_to_derive(module, op, "a kernel whose threads work together", "write it as a parallel loop");
    return false;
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
    if (mode != DERIVE_FORWARD) rewrite_by_activity(module, fn, serialise_without_rule);
    remove_checks_func(module, fn);
    if (mode != DERIVE_FORWARD) reduce_loads(module, fn);
    remove_exits(module, fn);
    Activity activity = analyse_activity(module, fn);
    region_find(fn->body, inspect, &(Inspector){module, &activity, mode});
    return activity;
}
