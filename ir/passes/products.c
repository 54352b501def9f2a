/* Lowering of `dot`, the product of two stacks of matrices.
 *
 * A product of floats becomes a call to the runtime, which takes its operands with their strides, and with the factors
 * of `alpha * a @ b` and `alpha * (a @ b)`, so that nothing is copied first. Generated loops serve for the rest:
 * integers, tiny constant shapes, tiny products in a region, a region on a GPU, and whatever cuBLAS does not take.
 *
 * Needs: dead code removed, so that use counts are true.  Leaves: the rest of the array stage. */
#include "ir/arrays/product.h"
#include "ir/passes/passes.h"
#include "runtime/abi.h"

/* Multiply-adds. A call costs as much as a tiny product, and a small one is too small for tiles or cuBLAS. */
enum { TINY_PRODUCT = 64, SHORT_VECTOR_PRODUCT = 400, SMALL_VECTOR_PRODUCT = 128 * 128, SMALL_PRODUCT = 64 * 64 * 64 };

typedef struct {
    int *uses;
    bool *is_deferred; /* a product that is built where it is scaled */
    Value **buffers;   /* where a product is, by its old tensor */
} Lowerer;

static Value *operand(const Op *op, int index) {
    return arg(op, op->tensor.type.rank + index);
}

/* ---- Finding the factors */

static bool count_uses(const Op *op, void *data) {
    Lowerer *lowerer = data;
    EACH (i, op->args)
        if (!arg(op, i)->is_constant) lowerer->uses[arg(op, i)->id]++;
    return false;
}

/* Whether an op is a map that multiplies each element of a real tensor by one number. */
static bool is_scaling(const Op *op) {
    if (op->code != OP_MAP || op->args.count != op->tensor.type.rank + 1 || op->tensor.type.parts != 1) return false;
    const Region *body = op->regions[0];
    const Op *yield = region_yield(body);
    if (!yield || body->params.count != 1 || !defined_by(arg(yield, 0), OP_FMUL)) return false;
    const Op *multiply = arg(yield, 0)->op;
    int uses = 0;
    for (const Op *inner = body->first; inner != yield; inner = inner->next) {
        if (!(op_flags(inner) & SPECULATES)) return false;
        EACH (i, inner->args) uses += arg(inner, i) == param(body, 0);
    }
    return uses == 1 && (arg(multiply, 0) == param(body, 0) || arg(multiply, 1) == param(body, 0));
}

static bool writes_between(const Op *first, const Op *last) {
    for (const Op *op = first->next; op != last; op = op->next)
        if (op_effects(op) & WRITES) return true;
    return false;
}

/* The op whose tensor was put in a buffer only for `user` to read it back unchanged, or NULL. */
static Op *stored_source(const Lowerer *lowerer, const Value *tensor, const Op *user) {
    if (!defined_by(tensor, OP_READ) || lowerer->uses[tensor->id] != 1) return NULL;
    const Op *read = tensor->op;
    TensorType type = read->tensor.type;
    const Value *buffer = read_buffer(read);
    if (!defined_by(buffer, OP_BUFFER) || lowerer->uses[buffer->id] != 1) return NULL;
    Op *source = arg(buffer->op, 0)->op;
    bool is_whole = (read->marks & MARK_CONTIGUOUS) && is_int(arg(read, 2 * type.rank + 1), 0) &&
                    type.rank == source->tensor.type.rank && type.element == source->tensor.type.element &&
                    type.parts == source->tensor.type.parts;
    for (int axis = 0; is_whole && axis < type.rank; axis++) is_whole = arg(read, axis) == arg(source, axis);
    bool can_wait = source->parent == user->parent && lowerer->uses[result(source)->id] == 1;
    return is_whole && can_wait && !writes_between(source, user) ? source : NULL;
}

/* Makes a scaling the direct operand of a product, and a product that of a scaling. */
static void join_factors(Lowerer *lowerer, const Region *region) {
    EACH_OP (op, region) {
        EACH_REGION (inner, op) join_factors(lowerer, inner);
        int count = op->code == OP_DOT ? 2 : is_scaling(op);
        for (int i = 0; i < count; i++) {
            Op *source = stored_source(lowerer, operand(op, i), op);
            if (!source || !(op->code == OP_DOT ? is_scaling(source) : source->code == OP_DOT)) continue;
            op->args.items[op->tensor.type.rank + i] = result(source);
        }
    }
}

static bool note_deferred(const Op *op, void *data) {
    Lowerer *lowerer = data;
    if (is_scaling(op) && defined_by(operand(op, 0), OP_DOT) && lowerer->uses[operand(op, 0)->id] == 1)
        lowerer->is_deferred[operand(op, 0)->id] = true;
    return false;
}

static Value *scale_of(Rewriter *rw, const Op *scaling) {
    const Loc *loc = rw->b.loc;
    Value *one = const_real(rw->b.module, scaling->tensor.type.element, 1);
    Value *scale = copy_inline(rw, scaling->regions[0], VALUES(one)).items[0];
    rw->b.loc = loc;
    return scale;
}

/* ---- Operands in memory. These take tensors of the new function. */

static ValueList copy_list(Builder *b, ValueList values) {
    ValueList copy = {0};
    EACH (i, values) PUSH(b->module->arena, copy, values.items[i]);
    return copy;
}

static Factor whole_buffer(Builder *b, Value *buffer, ValueList shape, TensorType type) {
    View view = contiguous_view(b, buffer, shape, type);
    return (Factor){buffer, view.offset, shape, view.strides, NULL};
}

static Factor stretched(Builder *b, Factor source, ValueList shape) {
    Factor factor = {source.buffer, source.offset, shape, copy_list(b, shape), source.scale};
    EACH (axis, shape) {
        int inner = axis - (shape.count - source.shape.count);
        Value *zero = build_i64(b, 0);
        factor.strides.items[axis] =
            inner < 0 ? zero
                      : build_select(b, build2(b, OP_EQ, source.shape.items[inner], shape.items[axis]),
                                     source.strides.items[inner], zero);
    }
    return factor;
}

static Factor in_memory(Rewriter *rw, Value *tensor) {
    Builder *b = &rw->b;
    const Op *op = tensor->op;
    int rank = op->tensor.type.rank;
    ValueList shape = tensor_shape(tensor);
    if (op->code == OP_READ)
        return (Factor){read_buffer(op), arg(op, 2 * rank + 1), shape, values_slice(op->args, rank, rank), NULL};
    if (op->code == OP_BROADCAST) return stretched(b, in_memory(rw, operand(op, 0)), shape);
    if (is_scaling(op) && defined_by(operand(op, 0), OP_READ)) {
        Factor factor = in_memory(rw, operand(op, 0));
        factor.scale = scale_of(rw, op);
        return factor;
    }
    Value *buffer = op_add_result(b->module, build_op(b, OP_BUFFER, VALUES(tensor)), TY_BUFFER);
    return whole_buffer(b, buffer, shape, op->tensor.type);
}

static Value *read_whole(Builder *b, Value *buffer, const Contraction *c) {
    Factor whole = whole_buffer(b, buffer, c->shape, c->type);
    Op *read = build_op(b, OP_READ, c->shape);
    EACH (axis, whole.strides) PUSH(b->module->arena, read->args, whole.strides.items[axis]);
    PUSH(b->module->arena, read->args, buffer);
    PUSH(b->module->arena, read->args, whole.offset);
    read->marks = MARK_CONTIGUOUS;
    read->tensor.type = c->type;
    return op_add_result(b->module, read, TY_TENSOR);
}

/* ---- Calling the runtime */

static void push_words(Builder *b, ValueList *words, const Factor *factor, TensorType type) {
    AkcDtype dtype = type.element == TY_F32 ? (type.parts == 1 ? AKC_FLOAT32 : AKC_COMPLEX64)
                                            : (type.parts == 1 ? AKC_FLOAT64 : AKC_COMPLEX128);
    ValueList head = VALUES(factor->buffer, build_i64(b, dtype), build_i64(b, type.rank), factor->offset);
    EACH (i, head) PUSH(b->module->arena, *words, head.items[i]);
    EACH (i, factor->shape) PUSH(b->module->arena, *words, factor->shape.items[i]);
    EACH (i, factor->strides) PUSH(b->module->arena, *words, factor->strides.items[i]);
}

static Value *as_double(Builder *b, Value *scale) {
    return scale ? build_convert(b, OP_FCONV, TY_F64, scale) : const_real(b->module, TY_F64, 1);
}

static Value *call_runtime(Builder *b, const Contraction *c) {
    ValueList args =
        copy_list(b, VALUES(as_double(b, c->left.scale), as_double(b, c->right.scale), as_double(b, c->scale)));
    push_words(b, &args, &c->left, c->type);
    push_words(b, &args, &c->right, c->type);
    if (!b->module->targets_gpu) return build_runtime(b, RT_product, NULL, args);
    Op *choice = build_if(b, build_runtime(b, RT_product_is_offered, NULL, args));
    build_close(b, VALUES(build_runtime(b, RT_product, NULL, args)));
    build_enter(b, choice);
    build_close(b, VALUES(build_product_tiles(b, c)));
    return result(choice);
}

/* ---- Choosing */

static bool is_at_most(const Contraction *c, double most) {
    double work = 1;
    for (int axis = 0; axis <= c->shape.count; axis++) {
        const Value *extent = axis < c->shape.count ? c->shape.items[axis] : contraction_depth(c);
        if (!extent->is_constant) return false;
        work *= (double)extent->integer;
    }
    return work <= most;
}

static bool has_vector(const Contraction *c) {
    return is_int(c->shape.items[c->type.rank - 2], 1) || is_int(c->shape.items[c->type.rank - 1], 1);
}

/* An iteration's product is often of a few points, which only the run can tell. */
static Value *multiply_in_region(Builder *b, const Contraction *c) {
    Value *work = build2(b, OP_MUL, build_product(b, c->shape), contraction_depth(c));
    Op *choice =
        build_if(b, build2(b, OP_SLE, work, build_i64(b, has_vector(c) ? SHORT_VECTOR_PRODUCT : TINY_PRODUCT)));
    Value *tensor = build_product_map(b, c);
    build_close(b, VALUES(op_add_result(b->module, build_op(b, OP_BUFFER, VALUES(tensor)), TY_BUFFER)));
    build_enter(b, choice);
    build_close(b, VALUES(call_runtime(b, c)));
    return result(choice);
}

static bool suits_map(const Builder *b, const Contraction *c) {
    if (!b->module->targets_gpu) return is_at_most(c, TINY_PRODUCT);
    return in_parallel_region(b->region) || is_at_most(c, has_vector(c) ? SMALL_VECTOR_PRODUCT : SMALL_PRODUCT);
}

static void lower_product(Rewriter *rw, const Op *dot, const Op *scaling) {
    Builder *b = &rw->b;
    Contraction c = {dot->tensor.type, mapped_list(rw, tensor_shape(result(dot))),
                     in_memory(rw, mapped(rw, operand(dot, 0))), in_memory(rw, mapped(rw, operand(dot, 1))),
                     scaling ? scale_of(rw, scaling) : NULL};
    Value *old = result(scaling ? scaling : dot);
    bool on_gpu = b->module->targets_gpu, has_floats = type_is_float(c.type.element);
    const char *note = c.left.scale || c.right.scale || c.scale ? ", with its scale factor" : "";
    b->marks = 0;
    if (suits_map(b, &c)) {
        report(b->module, b->loc, "matrix product: a loop for each element%s", note);
        map_value(rw, old, build_product_map(b, &c));
        return;
    }
    report(b->module, b->loc, "matrix product: %s%s",
           !has_floats ? "tiled loops"
           : on_gpu    ? "by cuBLAS if it is large, else tiled loops"
                       : "by OpenBLAS if it is large, else the runtime's kernel",
           note);
    Value *buffer = !has_floats                     ? build_product_tiles(b, &c)
                    : in_parallel_region(b->region) ? multiply_in_region(b, &c)
                                                    : call_runtime(b, &c);
    ((Lowerer *)rw->data)->buffers[old->id] = buffer;
    map_value(rw, old, read_whole(b, buffer, &c));
}

static bool intercept(Rewriter *rw, Op *op) {
    const Lowerer *lowerer = rw->data;
    if (op->code == OP_DOT) {
        if (!lowerer->is_deferred[result(op)->id]) lower_product(rw, op, NULL);
        return true;
    }
    if (is_scaling(op) && lowerer->is_deferred[operand(op, 0)->id]) {
        lower_product(rw, operand(op, 0)->op, op);
        return true;
    }
    if (op->code != OP_BUFFER) return false;
    const Value *tensor = arg(op, 0);
    if (!lowerer->buffers[tensor->id] || lowerer->uses[tensor->id] != 1 || tensor->op->parent != op->parent)
        return false;
    map_value(rw, result(op), lowerer->buffers[tensor->id]);
    return true;
}

static Lowerer survey(Module *module, const Func *fn) {
    Lowerer lowerer = {NEW_ARRAY(module->arena, int, fn->value_count), NEW_ARRAY(module->arena, bool, fn->value_count),
                       NEW_ARRAY(module->arena, Value *, fn->value_count)};
    region_find(fn->body, count_uses, &lowerer);
    region_find(fn->body, note_deferred, &lowerer);
    return lowerer;
}

void lower_products(Module *module) {
    EACH (i, module->funcs) {
        Func *fn = module->funcs.items[i];
        if (!(fn->effects & LAUNCHES) || !region_has(fn->body, OP_DOT)) continue;
        Lowerer lowerer = survey(module, fn);
        join_factors(&lowerer, fn->body);
        remove_dead(module, fn);
        lowerer = survey(module, fn);
        rewrite_func(module, fn, intercept, &lowerer);
        remove_dead(module, fn);
    }
}
