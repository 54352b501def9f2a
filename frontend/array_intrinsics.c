/* The intrinsics for arrays: their parts, their elements, and the ops of the array stage. */
#include "frontend/specialiser.h"

static ValueList integers(Specialiser *s, const Term *tuple) {
    ValueList values = {0};
    EACH (i, tuple->items) PUSH(s->arena, values, as_index(s, item(tuple, i)));
    return values;
}

static ValueList shape_of(const Term *term) {
    return term->kind == TERM_TENSOR ? values_from(term->leaves, 1) : array_shape(term);
}

static void push_all(Specialiser *s, ValueList *list, ValueList more) {
    EACH (i, more) PUSH(s->arena, *list, more.items[i]);
}

/* view(base, offset, shape, strides or None, dtype[, memory]): the base is an array or a bare buffer. The view is in
 * its library, and over its buffer unless another array's is given. */
INTRINSIC(view) {
    NumberType type = {args[4]->dtype, args[0]->kind == TERM_ARRAY ? args[0]->dialect : DIALECT_NUMPY};
    ValueList strides = integers(s, args[3]);
    return make_array(s, type, leaf(args[count > 5 ? 5 : 0], 0), leaf(args[1], 0), integers(s, args[2]),
                      args[3]->kind == TERM_NONE ? NULL : &strides);
}

INTRINSIC(with_dialect) {
    Term *array = term_copy(s, args[0]);
    array->dialect = (Dialect)variant;
    return array;
}

INTRINSIC(get_offset) {
    return make_int(s, leaf(args[0], 1));
}

INTRINSIC(get_shape) {
    return make_int_tuple(s, shape_of(args[0]));
}

INTRINSIC(get_strides) {
    return make_int_tuple(s, array_strides(args[0]));
}

INTRINSIC(allocate) {
    Op *op = build_op(&s->b, OP_ALLOC, args[0]->leaves);
    op->marks = is_int(leaf(args[1], 0), 1) ? MARK_ZEROED : 0;
    return term_with_leaves(s, (Term){.kind = TERM_HANDLE}, VALUES(op_add_result(s->b.module, op, TY_BUFFER)));
}

INTRINSIC(check_index) {
    return make_int(s, checked_index(s, args[0], leaf(args[1], 0), (int)leaf(args[2], 0)->integer));
}

INTRINSIC(load) {
    return load_element(s, args[0], element_position(s, args[0], args[1]->items, false));
}

INTRINSIC(store) {
    store_element(s, args[0], element_position(s, args[0], args[1]->items, false), args[2]);
    return s->none;
}

static Term *finish_tensor(Specialiser *s, Op *op, Dtype dtype, int rank) {
    op->tensor.type = (TensorType){dtype_info[dtype].type, rank, dtype_info[dtype].parts};
    Term *tensor =
        term_with_leaves(s, (Term){.kind = TERM_TENSOR, .dtype = dtype, .dialect = DIALECT_NUMPY, .rank = rank},
                         VALUES(op_add_result(s->b.module, op, TY_TENSOR)));
    push_all(s, &tensor->leaves, values_slice(op->args, 0, rank));
    return tensor;
}

INTRINSIC(read_array) {
    const Term *array = args[0];
    Op *op = build_op(&s->b, OP_READ, values_from(array->leaves, 2));
    push_all(s, &op->args, values_slice(array->leaves, 0, 2));
    op->marks = array->flags & ARRAY_CONTIGUOUS ? MARK_CONTIGUOUS : 0;
    return finish_tensor(s, op, array->dtype, array->rank);
}

INTRINSIC(iota) {
    Op *op = build_op(&s->b, OP_IOTA, integers(s, args[0]));
    op->tensor.axis = (int)leaf(args[1], 0)->integer;
    return finish_tensor(s, op, AKC_INT64, args[0]->items.count);
}

INTRINSIC(broadcast) {
    if (same_term(make_int_tuple(s, shape_of(args[0])), args[1])) return args[0];
    Op *op = build_op(&s->b, OP_BROADCAST, integers(s, args[1]));
    PUSH(s->arena, op->args, leaf(args[0], 0));
    return finish_tensor(s, op, args[0]->dtype, args[1]->items.count);
}

static void add_element_params(Specialiser *s, Term **tensors, int count, TermList *elements) {
    for (int i = 0; i < count; i++) {
        Term *element = term_with_leaves(
            s, (Term){.kind = TERM_NUMBER, .dtype = tensors[i]->dtype, .dialect = DIALECT_NUMPY}, (ValueList){0});
        for (int part = 0; part < dtype_info[element->dtype].parts; part++)
            PUSH(s->arena, element->leaves,
                 region_add_param(s->b.module, s->b.region, dtype_info[element->dtype].type));
        PUSH(s->arena, *elements, element);
    }
}

typedef struct {
    Term *function;
    TermList args;
} Application;

static Term *apply(Specialiser *s, void *data) {
    const Application *application = data;
    s->at.user_rules.options |= OPTION_IN_REGION;
    return call(s, application->function, (Args){.positional = application->args});
}

/* Builds the scalar body of an array op in the current region, and leaves the region open. */
static Term *apply_to_elements(Specialiser *s, Term *function, TermList elements) {
    Term *answer = run_path(s, apply, &(Application){function, elements});
    if (!answer) fail(s, "ValueError", NULL, "this array operation fails for every element");
    return usable(s, answer, NULL);
}

/* map(function, shape, *tensors) */
INTRINSIC(map) {
    Op *op = build_op(&s->b, OP_MAP, integers(s, args[1]));
    for (int i = 2; i < count; i++) PUSH(s->arena, op->args, leaf(args[i], 0));
    build_enter(&s->b, op);
    TermList elements = {0};
    add_element_params(s, args + 2, count - 2, &elements);
    Term *element = apply_to_elements(s, args[0], elements);
    if (element->kind != TERM_NUMBER)
        fail(s, "TypeError", NULL, "an array's element must be a number, not %s", describe(s, element));
    build_close(&s->b, element->leaves);
    s->b.before = NULL;
    return finish_tensor(s, op, element->dtype, args[1]->items.count);
}

/* Gives a reduction its tensors, its combiner and its identities. Returns the tuple of one element of each tensor. */
static Term *finish_reduction(Specialiser *s, Op *op, Term *combine, Term *identities, Term **tensors, int count) {
    TermList elements = {0};
    for (int i = 0; i < count; i++) PUSH(s->arena, op->args, leaf(tensors[i], 0));
    build_enter(&s->b, op);
    add_element_params(s, tensors, count, &elements);
    Term *pattern = make_tuple(s, elements);
    add_element_params(s, tensors, count, &elements);
    ValueList combined = {0};
    fill_holes(s, pattern, apply_to_elements(s, combine, elements), &combined);
    build_close(&s->b, combined);
    s->b.before = NULL;
    fill_holes(s, pattern, identities, &op->args);
    return pattern;
}

/* reduce(combine, identities, *tensors): `combine` takes one element of each tensor, then another, and gives a tuple.
 */
INTRINSIC(reduce) {
    Op *op = build_op(&s->b, OP_REDUCE, (ValueList){0});
    Term *pattern = finish_reduction(s, op, args[0], args[1], args + 2, count - 2);
    for (int i = count - 2; i < op->args.count; i++) op_add_result(s->b.module, op, arg(op, i)->type);
    ValueList results = op->results;
    return rebuild(s, pattern, &results);
}

/* reduce_axes(combine, identities, axes, keepdims, *tensors) */
INTRINSIC(reduce_axes) {
    ValueList axes = integers(s, args[2]), shape = shape_of(args[4]), kept = {0};
    if (!axes.count) return args[count - 1];
    uint32_t mask = 0;
    EACH (i, axes) mask |= UINT32_C(1) << axes.items[i]->integer;
    bool keeps_axes = is_int(truth(s, args[3]), 1);
    EACH (axis, shape)
        if (keeps_axes || !(mask >> axis & 1))
            PUSH(s->arena, kept, mask >> axis & 1 ? build_i64(&s->b, 1) : shape.items[axis]);
    Op *op = build_op(&s->b, OP_REDUCE_AXES, kept);
    op->tensor.axes = mask;
    finish_reduction(s, op, args[0], args[1], args + 4, count - 4);
    return finish_tensor(s, op, args[count - 1]->dtype, kept.count);
}

/* dot(left, right): two stacks of matrices, of one type and with the same leading axes. */
INTRINSIC(dot) {
    int rank = args[0]->rank;
    Op *op = build_op(&s->b, OP_DOT, values_slice(shape_of(args[0]), 0, rank - 1));
    push_all(s, &op->args, VALUES(shape_of(args[1]).items[rank - 1], leaf(args[0], 0), leaf(args[1], 0)));
    return finish_tensor(s, op, args[0]->dtype, rank);
}

/* parallel_for(shape, body) */
INTRINSIC(parallel_for) {
    ValueList shape = integers(s, args[0]);
    Op *op = build_op(&s->b, OP_PARALLEL, shape.count ? shape : VALUES(build_i64(&s->b, 1)));
    op->number = op->args.count;
    op->marks = MARK_ARRAY_OP;
    Region *body = build_enter(&s->b, op);
    TermList indices = {0};
    EACH (axis, op->args) region_add_param(s->b.module, body, TY_I64);
    EACH (axis, shape) PUSH(s->arena, indices, make_int(s, param(body, axis)));
    run_path(s, apply, &(Application){args[1], indices});
    s->b.region = body;
    build_close(&s->b, (ValueList){0});
    s->b.before = NULL;
    return s->none;
}

INTRINSIC(on_gpu) {
    return make_bool(s, op_add_result(s->b.module, build_op(&s->b, OP_ON_GPU, (ValueList){0}), TY_BOOL));
}

INTRINSIC(materialise) {
    Value *buffer = op_add_result(s->b.module, build_op(&s->b, OP_BUFFER, VALUES(leaf(args[0], 0))), TY_BUFFER);
    return make_array(s, number_type(args[0]), buffer, build_i64(&s->b, 0), shape_of(args[0]), NULL);
}

INTRINSIC(assign_array) {
    Op *op = build_op(&s->b, OP_ASSIGN, array_strides(args[0]));
    push_all(s, &op->args, VALUES(leaf(args[0], 0), leaf(args[0], 1), leaf(args[1], 0)));
    op->marks = args[0]->flags & ARRAY_CONTIGUOUS ? MARK_CONTIGUOUS : 0;
    return s->none;
}

const Intrinsic array_intrinsics[] = {
    {"view", view, 0},
    {"as_host_array", with_dialect, DIALECT_NUMPY},
    {"as_device_array", with_dialect, DIALECT_CUDA},
    {"offset_of", get_offset, 0},
    {"shape_of", get_shape, 0},
    {"strides_of", get_strides, 0},
    {"allocate", allocate, 0},
    {"checked_index", check_index, 0},
    {"load", load, 0},
    {"store", store, 0},
    {"read", read_array, 0},
    {"iota", iota, 0},
    {"broadcast", broadcast, 0},
    {"map_elements", map, 0},
    {"reduce_elements", reduce, 0},
    {"reduce_axes", reduce_axes, 0},
    {"dot", dot, 0},
    {"parallel_for", parallel_for, 0},
    {"on_gpu", on_gpu, 0},
    {"materialise", materialise, 0},
    {"assign", assign_array, 0},
    {NULL, NULL, 0},
};
