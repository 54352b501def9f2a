/* The intrinsics behind jit, vmap and their kin. */
#include "frontend/classes.h"
#include "ir/passes/passes.h"

typedef struct {
    Term *function;
    TermList args;
} Call;

static Term *call_apart(Specialiser *s, void *data) {
    const Call *call = data;
    Term *value = call_unit(s, call->function, call->args);
    if (has_problem(value)) fail(s, "TypeError", NULL, "the type of the result depends on the values of the arguments");
    return value;
}

/* call_optimised(function, *args): as if it and all that it calls were decorated. The variant compiles the library's
 * function once for each set of types, if it can. */
INTRINSIC(call_optimised) {
    unsigned outer = s->at.user_rules.options;
    s->at.user_rules.options |= OPTION_OPTIMISED;
    Call job = {args[0], bind_arguments(s, args[0], (Args){.positional = {args + 1, count - 1, 0}})};
    Term *value;
    if (!variant || !try_action(s, call_apart, &job, &value)) value = call_bound(s, job.function, job.args);
    s->at.user_rules.options = outer;
    return value;
}

/* call_in_place(function, args, keywords): a user's plain function is expanded here, so that it sees the constants. */
INTRINSIC(call_in_place) {
    Args given = arguments_from(s, args[1], count > 2 ? args[2] : NULL);
    Term *function = args[0];
    bool is_plain = function->kind == TERM_FUNCTION && !function->scope->home && !function->flags &&
                    !function->scope->first_yield && !function->scope->def->is_async;
    if (!is_plain || is_running(s, function->scope)) return call(s, function, given);
    TermList bound = bind_arguments(s, function, given);
    remember_arguments(s, function, bound);
    return expand(s, function, bound, NULL);
}

static bool list_callee(const Op *op, void *data) {
    Module *listing = data;
    bool is_new = op->code == OP_CALL && !op->callee->is_primitive && region_ended(op->callee->body);
    EACH (i, listing->funcs) is_new = is_new && listing->funcs.items[i] != op->callee;
    if (is_new) PUSH(listing->arena, listing->funcs, op->callee);
    return false;
}

/* ssa_text(function, *args): the code of a library function that nothing calls, and of its callees. */
INTRINSIC(ssa_text) {
    unsigned outer = s->at.user_rules.options;
    s->at.user_rules.options |= OPTION_OPTIMISED;
    Func *fn = unit_for(s, args[0], (TermList){args + 1, count - 1, 0})->func;
    s->at.user_rules.options = outer;
    simplify_func(s->b.module, fn);
    Module listing = *s->b.module;
    listing.funcs = (FuncList){0};
    PUSH(s->arena, listing.funcs, fn);
    EACH (i, listing.funcs) region_find(listing.funcs.items[i]->body, list_callee, &listing);
    Text text = {.arena = s->arena};
    module_print(&listing, &text);
    return make_string(s, arena_string(s->arena, text.data, text.length - 1));
}

static int derivative_depth(const Specialiser *s) {
    return (int)((s->at.user_rules.options & OPTION_DEPTH_MASK) / OPTION_DEPTH_ONE);
}

/* derivative_depth() gives the number of derivatives that are being taken here. With (depth, function), it calls the
 * function under another. */
INTRINSIC(with_depth) {
    if (!count) return make_constant_int(s, derivative_depth(s));
    unsigned outer = s->at.user_rules.options, depth = (unsigned)leaf(args[0], 0)->integer * OPTION_DEPTH_ONE;
    s->at.user_rules.options =
        (outer & ~(unsigned)OPTION_DEPTH_MASK) | (depth < OPTION_DEPTH_MASK ? depth : OPTION_DEPTH_MASK);
    Term *value = call(s, args[1], (Args){0});
    s->at.user_rules.options = outer;
    return value;
}

static Term *run_backward(Specialiser *s, void *data) {
    Term **args = data, *adjoints = term_copy(s, args[1]);
    s->at.attempt = NULL;
    EACH (i, adjoints->items) {
        adjoints->items.items[i] = term_copy(s, item(adjoints, i));
        item(adjoints, i)->leaves.items[0] = region_add_param(s->b.module, s->b.region, TY_BUFFER);
    }
    Term *objective = call(s, args[0], ARGS(adjoints));
    build_op(&s->b, OP_YIELD, objective->leaves);
    return objective;
}

/* on_backward(function, arrays): the function takes the adjoints of those new arrays, and gives a Python float. */
INTRINSIC(on_backward) {
    Op *op = build_op(&s->b, OP_BACKWARD, (ValueList){0});
    EACH (i, args[1]->items) PUSH(s->arena, op->args, leaf(item(args[1], i), 0));
    Checkpoint before = checkpoint(s);
    build_enter(&s->b, op);
    bool returns = run_path(s, run_backward, args) != NULL;
    s->b.region = op->parent;
    restore_slots(s, before.slots);
    if (!returns)
        fail(s, "ValueError", "give each argument a cotangent of its own shape", "this backward rule always fails");
    return s->none;
}

/* ---- batch */

typedef struct {
    Term *body;
    Op *op;
    bool gives_extents; /* that are not known outside it */
} Batch;

static Value *read_whole(Specialiser *s, Term *array) {
    return leaf(call(s, find_intrinsic(s, intern(s->cx, "read")), ARGS(array)), 0);
}

/* A number is yielded as a tensor with no axes. */
static Value *filled_with(Specialiser *s, const Term *number) {
    Op *op = build_op(&s->b, OP_MAP, (ValueList){0});
    op->tensor.type = (TensorType){dtype_info[number->dtype].type, 0, number->leaves.count};
    build_enter(&s->b, op);
    build_close(&s->b, number->leaves);
    s->b.before = NULL;
    return op_add_result(s->b.module, op, TY_TENSOR);
}

/* It says how to make a node of the program's own class again: see _trees.py. */
static bool is_node_mark(const Term *term) {
    return term->kind == TERM_RECORD && streq(term->class->name, "_NodeMark");
}

static bool holds_object_or_mark(const Term *term) {
    if (!term || term->kind == TERM_FUNCTION) return false;
    EACH (i, term->items)
        if (holds_object_or_mark(item(term, i))) return true;
    return is_object(term) || is_node_mark(term);
}

INTRINSIC(holds_object) {
    return make_constant_bool(s, holds_object_or_mark(args[0]));
}

static void collect_outputs(Specialiser *s, Term *example, ValueList *tensors) {
    if (example->kind == TERM_TUPLE || is_dict(example)) {
        for (int i = is_dict(example); i < example->items.count; i++) collect_outputs(s, item(example, i), tensors);
    } else if (example->kind == TERM_NUMBER || example->kind == TERM_ARRAY) {
        PUSH(s->arena, *tensors, example->kind == TERM_ARRAY ? read_whole(s, example) : filled_with(s, example));
    } else if (usable(s, example, NULL)->kind != TERM_NONE && !is_node_mark(example)) {
        if (example->kind == TERM_LIST) retry_as_static(s, list_type(example));
        fail(s, "TypeError", "return arrays and numbers, alone or in tuples and dicts", "cannot stack %s",
             describe(s, example));
    }
}

static Term *stacked(Specialiser *s, Batch *batch, Term *example) {
    if (example->kind == TERM_NONE || is_node_mark(example)) return example;
    if (example->kind != TERM_NUMBER && example->kind != TERM_ARRAY) {
        Term *copy = term_copy(s, example);
        for (int i = is_dict(example); i < example->items.count; i++)
            copy->items.items[i] = stacked(s, batch, item(example, i));
        return copy;
    }
    Op *op = batch->op;
    Value *buffer = op_add_result(s->b.module, op, TY_BUFFER);
    ValueList shape = {0};
    PUSH(s->arena, shape, arg(op, 0));
    for (int axis = 0; axis < example->rank; axis++) {
        Value *extent = op_add_result(s->b.module, op, TY_I64), *own = array_shape(example).items[axis];
        extent->known_bits = EXTENT_BITS;
        batch->gives_extents |= value_is_inside(own, op);
        PUSH(s->arena, shape, value_is_inside(own, op) ? extent : own);
    }
    NumberType type = {example->dtype, is_jax(example) ? example->dialect : DIALECT_NUMPY};
    return make_array(s, type, op->number ? const_blank(s->b.module, TY_BUFFER) : buffer, build_i64(&s->b, 0), shape,
                      NULL);
}

static Term *run_example(Specialiser *s, void *data) {
    const Batch *batch = data;
    s->at.attempt = NULL;
    s->at.user_rules.options |= OPTION_OPTIMISED | (batch->op->number ? 0 : OPTION_IN_REGION);
    Value *index = region_add_param(s->b.module, s->b.region, TY_I64);
    Term *example = call(s, batch->body, ARGS(make_int(s, index)));
    ValueList tensors = {0};
    collect_outputs(s, example, &tensors);
    build_op(&s->b, OP_YIELD, tensors);
    return example;
}

/* batch(count, body): the tree that body(i) gives, with each leaf stacked along a new first axis. The variant gives
 * only their types and shapes. */
INTRINSIC(batch) {
    Batch batch = {args[1], build_op(&s->b, OP_BATCH, VALUES(as_index(s, args[0]))), false};
    batch.op->number = variant;
    Checkpoint before = checkpoint(s);
    build_enter(&s->b, batch.op);
    Term *example = run_path(s, run_example, &batch);
    s->b.region = batch.op->parent;
    EACH_SLOT_SINCE (slot, s->at.unit->slots, before.taken) {
        Term *now = slot_term(s, slot);
        if (variant || same_term(now, slots_get(before.slots, slot))) continue;
        if (now && !is_constant(now))
            now = make_problem(s, NULL, "this variable was changed by a mapped function", "return the value from it");
        slots_set(&s->store, &before.slots, slot, now);
    }
    restore_slots(s, before.slots);
    if (!example) {
        batch.op->number = false; /* so that it raises its error */
        batch.op->args.items[0] = build_i64(&s->b, 1);
        end_unreachable(s);
    }
    Term *outputs = stacked(s, &batch, example);
    if (variant && !batch.gives_extents) op_remove(batch.op);
    return outputs;
}

const Intrinsic transform_intrinsics[] = {
    {"call_optimised", call_optimised, false},
    {"call_compiled", call_optimised, true},
    {"derivative_depth", with_depth, 0},
    {"call_in_place", call_in_place, 0},
    {"ssa_text", ssa_text, 0},
    {"on_backward", on_backward, 0},
    {"holds_object", holds_object, 0},
    {"batch", batch, false},
    {"preview", batch, true},
    {NULL, NULL, 0},
};
