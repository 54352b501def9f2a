/* Distribution of a batch's loop over the ops of its body.
 *
 * A tensor that varies gets a first axis for the examples, and an array that the body makes gets room for all of them.
 * A number that varies becomes a column: a tensor with that axis alone. Arithmetic waits until a column is needed, so
 * that one map holds all of it. A product with a shared matrix becomes a single product. */
#include "ir/passes/batches.h"

/* An integer that is base + example * step. */
typedef struct {
    Value *base, *step;
} Affine;

typedef struct {
    const Batch *batch;
    Rewriter *rw;
    Builder *b;
    Arena *arena;
    bool *is_affine, *is_used; /* these and the next three are by value */
    Affine *affine;
    Value **columns;
    Value **sizes;  /* the bytes that each example has of an allocation */
    Value *example; /* in the body of the map that is being built */
} Distribution;

static bool is_tensor_op(const Op *op) {
    return op->results.count == 1 && result(op)->type == TY_TENSOR;
}

static bool can_wait(const Op *op) {
    return (op_flags(op) & SPECULATES) || op->code == OP_WITH_DERIVATIVE;
}

static ValueList inputs_of(const Distribution *d, const Op *op) {
    ValueList inputs = {0};
    EACH (i, op->args) PUSH(d->arena, inputs, arg(op, i));
    op_collect_captures(d->b->module, op, &inputs);
    return inputs;
}

/* ---- Whether it can be done */

static bool any_varies(const Distribution *d, ValueList values) {
    EACH (i, values)
        if (values.items[i]->type != TY_TENSOR && varies(d->batch, values.items[i])) return true;
    return false;
}

static bool is_affine(const Distribution *d, const Value *value) {
    return !varies(d->batch, value) || d->is_affine[value->id];
}

static bool gives_affine(const Distribution *d, const Op *op) {
    if ((op->code != OP_ADD && op->code != OP_SUB && op->code != OP_MUL) || result(op)->type != TY_I64) return false;
    return is_affine(d, arg(op, 0)) && is_affine(d, arg(op, 1)) &&
           (op->code != OP_MUL || !varies(d->batch, arg(op, 0)) || !varies(d->batch, arg(op, 1)));
}

/* Scalar code may do nothing with an example's own array but load from it. */
static bool is_beyond_scalar_code(const Op *op, void *data) {
    const Distribution *d = data;
    if (op_effects(op) & (WRITES | HOST | LAUNCHES)) return true;
    EACH (i, op->args)
        if (arg(op, i)->type > TY_F64 && varies(d->batch, arg(op, i)) && op->code != OP_LOAD) return true;
    EACH (i, op->results)
        if (op->results.items[i]->type > TY_F64) return true;
    return false;
}

static bool has_scalar_regions(const Distribution *d, const Op *op) {
    EACH_REGION (inner, op)
        if (region_find(inner, is_beyond_scalar_code, (void *)d)) return false;
    return true;
}

static bool can_reduce(const Distribution *d, const Op *op) {
    ValueList tensors = tensor_operands(op);
    const Op *last = tensors.items[tensors.count - 1]->op;
    for (int i = 0; op->code == OP_REDUCE && i < op->results.count - last->tensor.type.parts; i++)
        if (d->is_used[op->results.items[i]->id]) return false;
    return last->tensor.type.rank > 0 && !any_varies(d, inputs_of(d, op)) && has_scalar_regions(d, op);
}

static bool can_distribute(const Distribution *d, const Op *op) {
    int last = op->args.count - 1;
    if (is_tensor_op(op) && op->tensor.type.rank + 1 >= MAX_RANK) return false;
    switch (op->code) {
    case OP_READ: return !any_varies(d, values_slice(op->args, 0, last - 1)) && is_affine(d, arg(op, last));
    case OP_ASSIGN: return !any_varies(d, values_slice(op->args, 0, last - 2)) && is_affine(d, arg(op, last - 1));
    case OP_STORE: return is_affine(d, arg(op, 1));
    case OP_REDUCE:
    case OP_REDUCE_AXES: return can_reduce(d, op);
    case OP_MAP: return !any_varies(d, op->args) && has_scalar_regions(d, op);
    case OP_IOTA:
    case OP_BROADCAST:
    case OP_DOT:
    case OP_BUFFER:
    case OP_ALLOC: return !any_varies(d, op->args);
    case OP_YIELD: return true;
    default: break;
    }
    bool is_dear_to_repeat =
        op->results.count > 1 && (op_is_loop(op) || (op->regions[0] && region_has_loop(op->regions[0])));
    return !(op_flags(op) & TERMINATES) && !is_dear_to_repeat && !is_beyond_scalar_code(op, (void *)d) &&
           has_scalar_regions(d, op);
}

static bool note_uses(const Op *op, void *data) {
    EACH (i, op->args)
        if (!arg(op, i)->is_constant) ((Distribution *)data)->is_used[arg(op, i)->id] = true;
    return false;
}

/* Code that mostly works on single numbers is better off in one loop, with them in registers. */
static bool should_distribute(Distribution *d) {
    enum { STORES_PER_ARRAY_OP = 4 };
    const Region *body = d->batch->op->regions[0];
    if (!d->batch->writes_only_its_own || !region_yield(body)) return false;
    region_find(body, note_uses, d);
    d->is_affine[param(body, 0)->id] = true;
    int array_ops = 0, stores = 0, controls = 0;
    EACH_OP (op, body) {
        if (d->batch->is_shared[op->id]) continue;
        if (!can_distribute(d, op)) return false;
        if (gives_affine(d, op)) d->is_affine[result(op)->id] = true;
        array_ops += op->code == OP_BUFFER || op->code == OP_REDUCE || op->code == OP_ASSIGN;
        stores += op->code == OP_STORE;
        controls += !can_wait(op) && !is_tensor_op(op) && op->code != OP_LOAD && op->code != OP_YIELD;
    }
    return array_ops ? stores <= STORES_PER_ARRAY_OP * array_ops : !controls && body->last->args.count == 1;
}

/* ---- Shapes and views */

static ValueList after(const Distribution *d, Value *first, ValueList old) {
    ValueList all = {0};
    PUSH(d->arena, all, first);
    EACH (i, old) PUSH(d->arena, all, mapped(d->rw, old.items[i]));
    return all;
}

static ValueList batch_shape(const Distribution *d, const Value *old) {
    return after(d, d->batch->count, tensor_shape(old));
}

static Affine affine_of(const Distribution *d, Value *old) {
    return varies(d->batch, old) ? d->affine[old->id] : (Affine){mapped(d->rw, old), build_i64(d->b, 0)};
}

static void note_affine(const Distribution *d, const Op *op) {
    Affine x = affine_of(d, arg(op, 0)), y = affine_of(d, arg(op, 1));
    Value *step = op->code != OP_MUL             ? build2(d->b, op->code, x.step, y.step)
                  : varies(d->batch, arg(op, 0)) ? build2(d->b, OP_MUL, x.step, y.base)
                                                 : build2(d->b, OP_MUL, x.base, y.step);
    d->affine[result(op)->id] = (Affine){build2(d->b, op->code, x.base, y.base), step};
}

/* How far apart the examples' parts of a buffer are, in scalars of a type. */
static Value *spacing(const Distribution *d, Value *old, Type element) {
    Builder *b = d->b;
    if (!varies(d->batch, old)) return build_i64(b, 0);
    if (old->op->code == OP_ALLOC) return build2(b, OP_UDIV, d->sizes[old->id], build_i64(b, type_bytes(element)));
    const Value *tensor = arg(old->op, 0);
    TensorType type = tensor->op->tensor.type;
    Value *scalars = contiguous_view(b, NULL, batch_shape(d, tensor), type).strides.items[0];
    if (type_bytes(type.element) == type_bytes(element)) return scalars;
    return build2(b, OP_UDIV, build2(b, OP_MUL, scalars, build_i64(b, type_bytes(type.element))),
                  build_i64(b, type_bytes(element)));
}

/* From the view that one example has, in old values. */
static View batch_view(const Distribution *d, View one) {
    Affine offset = affine_of(d, one.offset);
    Value *step = build2(d->b, OP_ADD, offset.step, spacing(d, one.buffer, one.type.element));
    ValueList shape = after(d, d->batch->count, one.shape);
    View dense = contiguous_view(d->b, mapped(d->rw, one.buffer), shape, one.type);
    dense.offset = offset.base;
    if (one.is_contiguous && dense.strides.items[0] == step) return dense;
    return (View){dense.buffer, offset.base, shape, after(d, step, one.strides), one.type, false};
}

static View view_read_by(const Op *read) {
    int rank = read->tensor.type.rank;
    return (View){read_buffer(read),          arg(read, 2 * rank + 1),
                  tensor_shape(result(read)), values_slice(read->args, rank, rank),
                  read->tensor.type,          read->marks & MARK_CONTIGUOUS};
}

static Value *read_view(Builder *b, View view) {
    return build_read(b, &view);
}

static Value *stored(Builder *b, Value *tensor) {
    return read_view(b, contiguous_view(b, build_buffer(b, tensor), tensor_shape(tensor), tensor->op->tensor.type));
}

/* Stretches a batched tensor to a shape, whose new axes come after that of the examples. */
static Value *stretched(const Distribution *d, Value *tensor, ValueList shape) {
    int added = shape.count - tensor->op->tensor.type.rank;
    if (!added) return build_stretched(d->b, tensor, shape);
    View view = view_read_by(build_shared(d->b, tensor)->op), wider = view;
    wider.shape = wider.strides = (ValueList){0};
    EACH (axis, shape) {
        int own = axis > added ? axis - added : 0;
        PUSH(d->arena, wider.shape, own || !axis ? view.shape.items[own] : build_i64(d->b, 1));
        PUSH(d->arena, wider.strides, view.strides.items[own]);
    }
    return build_stretched(d->b, read_view(d->b, wider), shape);
}

static Value *batched(const Distribution *d, Value *old) {
    Value *tensor = mapped(d->rw, old);
    return varies(d->batch, old) ? tensor : build_stretched(d->b, tensor, batch_shape(d, old));
}

static ValueList batched_operands(const Distribution *d, const Op *op) {
    ValueList old = tensor_operands(op), operands = {0};
    EACH (i, old) PUSH(d->arena, operands, batched(d, old.items[i]));
    return operands;
}

/* ---- Scalar code */

/* What a map needs of the numbers that vary: columns, and the arithmetic on them that has waited, in order. */
typedef struct {
    ValueList seen, loaded;
    OpList waiting;
    bool needs_example, repeats_arithmetic;
} Needs;

static Value *column_of(Distribution *d, Value *old);

static void add_needs(Distribution *d, Needs *needs, ValueList values) {
    EACH (i, values) {
        Value *old = values.items[i];
        bool is_new = varies(d->batch, old) && old->type != TY_TENSOR;
        EACH (k, needs->seen) is_new &= needs->seen.items[k] != old;
        if (!is_new) continue;
        PUSH(d->arena, needs->seen, old);
        if (old->type == TY_BUFFER || d->is_affine[old->id]) {
            needs->needs_example = true;
        } else if (d->columns[old->id] || needs->repeats_arithmetic) {
            column_of(d, old);
            PUSH(d->arena, needs->loaded, old);
        } else {
            add_needs(d, needs, old->op->args);
            PUSH(d->arena, needs->waiting, old->op);
        }
    }
}

static bool load_own(Rewriter *rw, Op *op) {
    const Distribution *d = rw->data;
    if (op->code != OP_LOAD || !varies(d->batch, arg(op, 0))) return false;
    Value *start = build2(d->b, OP_MUL, d->example, spacing(d, arg(op, 0), result(op)->type));
    map_value(rw, result(op),
              build_load(d->b, result(op)->type, mapped(rw, arg(op, 0)),
                         build2(d->b, OP_ADD, start, mapped(rw, arg(op, 1)))));
    return true;
}

/* Starts a map in whose body the given old values can be used. Its first parameters are those of the operands. */
static Op *open_batch_map(Distribution *d, ValueList shape, ValueList operands, ValueList used) {
    Builder *b = d->b;
    Needs needs = {.repeats_arithmetic = shape.count > 1};
    add_needs(d, &needs, used);
    EACH (i, needs.loaded) PUSH(d->arena, operands, stretched(d, d->columns[needs.loaded.items[i]->id], shape));
    if (needs.needs_example)
        PUSH(d->arena, operands, build_tensor(b, OP_IOTA, shape, (TensorType){TY_I64, 0, 1}, (ValueList){0}));
    Op *map = open_map(b, shape, operands);
    ValueList params = b->region->params;
    map_values(d->rw, needs.loaded,
               values_slice(params, params.count - needs.needs_example - needs.loaded.count, needs.loaded.count));
    d->example = needs.needs_example ? params.items[params.count - 1] : NULL;
    EACH (i, needs.seen) {
        Value *old = needs.seen.items[i];
        Affine x = d->affine[old->id];
        if (x.step) map_value(d->rw, old, build2(b, OP_ADD, x.base, build2(b, OP_MUL, d->example, x.step)));
    }
    EACH (i, needs.waiting) copy_op(d->rw, needs.waiting.items[i]);
    return map;
}

static Value *close_batch_map(Distribution *d, Op *map, TensorType type, ValueList parts) {
    close_map(d->b, map, type.element, parts);
    map->tensor.type.parts = type.parts; /* a body that always fails yields nothing */
    return result(map);
}

static Value *column_of(Distribution *d, Value *old) {
    if (varies(d->batch, old) && d->columns[old->id]) return d->columns[old->id];
    Op *map = open_batch_map(d, VALUES(d->batch->count), (ValueList){0}, VALUES(old));
    Value *column = stored(d->b, close_batch_map(d, map, (TensorType){old->type, 1, 1}, VALUES(mapped(d->rw, old))));
    return varies(d->batch, old) ? d->columns[old->id] = column : column;
}

/* An op that cannot wait, since it may fail or reads memory. It runs once for each result, or for none. */
static void run_now(Distribution *d, Op *op) {
    for (int i = 0; i < op->results.count || !i; i++) {
        Op *map = open_batch_map(d, VALUES(d->batch->count), (ValueList){0}, inputs_of(d, op));
        if (!load_own(d->rw, op)) copy_op(d->rw, op);
        Value *old = op->results.count ? op->results.items[i] : build_bool(d->b, true);
        Value *column =
            stored(d->b, close_batch_map(d, map, (TensorType){old->type, 1, 1}, VALUES(mapped(d->rw, old))));
        if (op->results.count) d->columns[old->id] = column;
    }
}

static View element_view(const Distribution *d, const Op *access, Type type) {
    return batch_view(
        d, (View){.buffer = arg(access, 0), .offset = arg(access, 1), .type = {type, 0, 1}, .is_contiguous = true});
}

/* ---- Array ops */

static Value *batch_map(Distribution *d, const Op *op) {
    const Region *body = op->regions[0];
    Op *map = open_batch_map(d, batch_shape(d, result(op)), batched_operands(d, op), inputs_of(d, op));
    ValueList parts = copy_inline(d->rw, body, values_slice(d->b->region->params, 0, body->params.count));
    return close_batch_map(d, map, op->tensor.type, parts);
}

static Value *batch_reduction(Distribution *d, const Op *op) {
    ValueList old = tensor_operands(op), operands = batched_operands(d, op);
    TensorType type = old.items[old.count - 1]->op->tensor.type;
    bool is_whole = op->code == OP_REDUCE;
    ValueList identities = values_from(op->args, old.count + (is_whole ? 0 : op->tensor.type.rank));
    EACH (i, identities) PUSH(d->arena, operands, mapped(d->rw, identities.items[i]));
    Value *tensor = build_tensor(d->b, OP_REDUCE_AXES, is_whole ? VALUES(d->batch->count) : batch_shape(d, result(op)),
                                 type, operands);
    tensor->op->tensor.axes = (is_whole ? (UINT32_C(1) << type.rank) - 1 : op->tensor.axes) << 1;
    copy_region(d->rw, op->regions[0], tensor->op);
    return tensor;
}

static void note_totals(Distribution *d, const Op *op, Value *totals) {
    View view = view_read_by(stored(d->b, totals)->op);
    int parts = view.type.parts;
    view.is_contiguous = parts == 1;
    view.type.parts = 1;
    for (int part = 0; part < parts; part++) {
        view.offset = build_i64(d->b, part);
        d->columns[op->results.items[op->results.count - parts + part]->id] = read_view(d->b, view);
    }
}

static View with_axes(const Distribution *d, View view, int rows, int columns) {
    ValueList shape = {0}, strides = {0};
    for (int i = 0; i < 2; i++) {
        PUSH(d->arena, shape, view.shape.items[i ? columns : rows]);
        PUSH(d->arena, strides, view.strides.items[i ? columns : rows]);
    }
    return (View){view.buffer, view.offset, shape, strides, view.type, view.is_contiguous && rows < columns};
}

/* The rows of a stack of matrices, as one matrix. */
static View all_rows(const Distribution *d, Value *stack) {
    View view = view_read_by(build_shared(d->b, stack)->op);
    if (is_int(view.shape.items[1], 1)) return with_axes(d, view, 0, 2);
    if (!view.is_contiguous) view = view_read_by(stored(d->b, stack)->op);
    View rows = with_axes(d, view, 1, 2);
    rows.shape.items[0] = build2(d->b, OP_MUL, view.shape.items[0], view.shape.items[1]);
    return rows;
}

static Value *batch_product(Distribution *d, const Op *op) {
    Builder *b = d->b;
    ValueList old = tensor_operands(op), shape = batch_shape(d, result(op));
    Value *left = mapped(d->rw, old.items[0]), *right = mapped(d->rw, old.items[1]);
    bool is_plain = op->tensor.type.rank == 2;
    if (is_plain && !varies(d->batch, old.items[1])) {
        left = read_view(b, all_rows(d, left));
    } else if (is_plain && !varies(d->batch, old.items[0]) && is_int(shape.items[2], 1)) {
        Value *transposed = read_view(b, with_axes(d, view_read_by(build_shared(b, left)->op), 1, 0));
        left = read_view(b, with_axes(d, view_read_by(build_shared(b, right)->op), 0, 1));
        right = transposed;
    } else {
        return stored(b, build_tensor(b, OP_DOT, shape, op->tensor.type, batched_operands(d, op)));
    }
    Value *product =
        build_tensor(b, OP_DOT, VALUES(arg(left->op, 0), arg(right->op, 1)), op->tensor.type, VALUES(left, right));
    return read_view(b, contiguous_view(b, build_buffer(b, product), shape, op->tensor.type));
}

static Value *batch_tensor(Distribution *d, const Op *op) {
    switch (op->code) {
    case OP_READ: return read_view(d->b, batch_view(d, view_read_by(op)));
    case OP_BROADCAST: return stretched(d, batched_operands(d, op).items[0], batch_shape(d, result(op)));
    case OP_MAP: return batch_map(d, op);
    case OP_DOT: return batch_product(d, op);
    default: return batch_reduction(d, op);
    }
}

static Value *batch_buffer(const Distribution *d, Value *old) {
    Value *tensor = batched(d, old);
    return defined_by(old, OP_DOT) && varies(d->batch, old) ? read_buffer(tensor->op) : build_buffer(d->b, tensor);
}

static void batch_assign(const Distribution *d, const Op *op) {
    int rank = op->args.count - 3;
    Value *old = arg(op, rank + 2);
    View target =
        batch_view(d, (View){arg(op, rank), arg(op, rank + 1), tensor_shape(old), values_slice(op->args, 0, rank),
                             old->op->tensor.type, op->marks & MARK_CONTIGUOUS});
    build_assign(d->b, &target, batched(d, old));
}

static void batch_allocation(const Distribution *d, const Op *op) {
    Value *bytes = d->sizes[result(op)->id] = mapped(d->rw, arg(op, 0));
    Op *all = build_op(d->b, OP_ALLOC, VALUES(build_size(d->b, d->batch->count, bytes)));
    all->marks = op->marks;
    map_value(d->rw, result(op), op_add_result(d->b->module, all, TY_BUFFER));
}

static void batch_results(const Distribution *d, const Op *yield) {
    ValueList results = {0};
    EACH (i, yield->args) {
        ValueList shape = batch_shape(d, arg(yield, i));
        EACH (axis, shape) PUSH(d->arena, results, axis ? shape.items[axis] : batch_buffer(d, arg(yield, i)));
    }
    map_values(d->rw, d->batch->op->results, results);
}

static void batch_op(Distribution *d, Op *op) {
    if (is_tensor_op(op)) {
        map_value(d->rw, result(op), batch_tensor(d, op));
    } else if (op->code == OP_BUFFER) {
        map_value(d->rw, result(op), batch_buffer(d, arg(op, 0)));
    } else if (op->code == OP_REDUCE) {
        note_totals(d, op, batch_reduction(d, op));
    } else if (op->code == OP_ASSIGN) {
        batch_assign(d, op);
    } else if (op->code == OP_ALLOC) {
        batch_allocation(d, op);
    } else if (op->code == OP_STORE) {
        View target = element_view(d, op, arg(op, 2)->type);
        build_assign(d->b, &target, column_of(d, arg(op, 2)));
    } else if (op->code == OP_LOAD && is_affine(d, arg(op, 1))) {
        d->columns[result(op)->id] = stored(d->b, read_view(d->b, element_view(d, op, result(op)->type)));
    } else if (op->code == OP_YIELD) {
        batch_results(d, op);
    } else if (gives_affine(d, op)) {
        note_affine(d, op);
    } else if (!can_wait(op)) {
        run_now(d, op);
    }
}

/* Each example's arrays have passed the test, but not all of them together. Returns false if it always fails. */
static bool check_shapes(const Distribution *d) {
    EACH_OP (op, d->batch->op->regions[0]) {
        ValueList made = op->code == OP_YIELD ? op->args : d->batch->is_shared[op->id] ? (ValueList){0} : op->results;
        EACH (i, made) {
            if (made.items[i]->type == TY_TENSOR) build_shape_check(d->b, batch_shape(d, made.items[i]));
            if (region_ended(d->b->region)) return false;
        }
    }
    return true;
}

bool distribute(const Batch *batch) {
    Rewriter *rw = batch->rw;
    Arena *arena = rw->b.module->arena;
    int count = batch->value_count;
    Distribution d = {.batch = batch,
                      .rw = rw,
                      .b = &rw->b,
                      .arena = arena,
                      .is_affine = NEW_ARRAY(arena, bool, count),
                      .is_used = NEW_ARRAY(arena, bool, count),
                      .affine = NEW_ARRAY(arena, Affine, count),
                      .columns = NEW_ARRAY(arena, Value *, count),
                      .sizes = NEW_ARRAY(arena, Value *, count)};
    if (!should_distribute(&d)) return false;
    if (!check_shapes(&d)) return true;
    const Region *body = batch->op->regions[0];
    d.affine[param(body, 0)->id] = (Affine){build_i64(d.b, 0), build_i64(d.b, 1)};
    const Rewriter outer = *rw;
    rw->intercept = load_own;
    rw->data = &d;
    EACH_OP (op, body) {
        rw->b.loc = op->loc;
        if (!batch->is_shared[op->id]) batch_op(&d, op);
    }
    rw->intercept = outer.intercept;
    rw->data = outer.data;
    return true;
}
