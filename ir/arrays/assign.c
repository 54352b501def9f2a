/* Putting a tensor in memory.
 *
 * An assignment is made in place unless its target overlaps something that it reads. That is tested at run time, and
 * the elements then go through a temporary. */
#include "ir/arrays/arrays.h"

enum { MOST_UNROLLED_COLUMNS = 4 };

typedef struct {
    Rewriter *rw;
    const View *target;
    Value *tensor;
    const View *source; /* if not NULL, it holds the tensor's elements */
    Space space;
    unsigned marks;
} Fill;

static ValueList fill_nest(const Fill *f, Nest nest) {
    Builder *b = &f->rw->b;
    ValueList parts = {0};
    nest.place.is_flat = f->space.is_flat;
    if (f->source)
        append_loaded(b, f->source, &nest.place, &parts);
    else
        append_elements(f->rw, VALUES(f->tensor), &nest.place, &parts);
    store_parts(b, f->target, &nest.place, parts);
    return close_nest(b, &nest, (ValueList){0});
}

static ValueList fill_in_line(void *data) {
    const Fill *f = data;
    return fill_nest(f, open_serial(&f->rw->b, f->space.extents, (ValueList){0}, f->marks | MARK_ARRAY_OP));
}

/* A row of a few columns, such as a point, is one iteration's work. */
static ValueList fill_in_parallel(void *data) {
    const Fill *f = data;
    Builder *b = &f->rw->b;
    int last = f->space.extents.count - 1;
    Value *columns = f->space.extents.items[last];
    bool is_narrow = last > 0 && columns->is_constant && columns->integer <= MOST_UNROLLED_COLUMNS;
    Nest nest = open_parallel(b, values_slice(f->space.extents, 0, last + !is_narrow), (ValueList){0}, f->marks);
    if (is_narrow) nest.place.index[last] = open_serial(b, VALUES(columns), (ValueList){0}, f->marks).place.index[0];
    return fill_nest(f, nest);
}

static void fill(Fill f) {
    Builder *b = &f.rw->b;
    const Loc *loc = b->loc;
    f.space = space_of(f.rw, VALUES(f.tensor), f.target);
    build_either(b, build_stays_in_line(b, &f.space), fill_in_line, fill_in_parallel, &f);
    b->loc = loc;
}

Value *lower_buffer(Rewriter *rw, Value *tensor) {
    View view = new_view(&rw->b, mapped_shape(rw, tensor), tensor->op->tensor.type, 0);
    fill((Fill){rw, &view, .tensor = tensor});
    return view.buffer;
}

/* ---- Overlap */

/* The lowest or the highest position that a view touches, if it is not empty. */
static Value *edge_of(Builder *b, const View *view, Opcode extreme) {
    Value *edge = build2(b, OP_ADD, view->offset, build_i64(b, extreme == OP_SMAX ? view->type.parts - 1 : 0));
    EACH (axis, view->shape) {
        Value *reach =
            build2(b, OP_MUL, build2(b, OP_SUB, view->shape.items[axis], build_i64(b, 1)), view->strides.items[axis]);
        edge = build2(b, OP_ADD, edge, build2(b, extreme, reach, build_i64(b, 0)));
    }
    return edge;
}

static Value *are_identical(Builder *b, const View *x, const View *y) {
    Value *same = build_bool(b, x->shape.count == y->shape.count && x->type.parts >= y->type.parts);
    same = build2(b, OP_AND, same, build2(b, OP_EQ, x->offset, y->offset));
    for (int axis = 0; axis < x->shape.count && !is_int(same, 0); axis++) {
        same = build2(b, OP_AND, same, build2(b, OP_EQ, x->shape.items[axis], y->shape.items[axis]));
        same = build2(b, OP_AND, same, build2(b, OP_EQ, x->strides.items[axis], y->strides.items[axis]));
    }
    return same;
}

static void push_view(Builder *b, const View *view, ValueList *words) {
    Arena *arena = b->module->arena;
    PUSH(arena, *words, view->offset);
    PUSH(arena, *words, build_i64(b, view->type.parts));
    EACH (axis, view->shape) PUSH(arena, *words, view->shape.items[axis]);
    EACH (axis, view->strides) PUSH(arena, *words, view->strides.items[axis]);
}

static bool is_on_gpu_thread(const Builder *b) {
    return b->module->targets_gpu && in_parallel_region(b->region);
}

/* Views whose ranges meet may still interleave, as two columns do. A GPU's thread cannot ask the runtime. */
static Value *refine(Builder *b, Value *ranges_meet, const View *target, const View *source) {
    if (is_int(ranges_meet, 0) || is_on_gpu_thread(b) || (target->is_contiguous && source->is_contiguous))
        return ranges_meet;
    Op *choice = build_if(b, ranges_meet);
    ValueList words = {0};
    PUSH(b->module->arena, words, build_i64(b, target->shape.count));
    PUSH(b->module->arena, words, build_i64(b, source->shape.count));
    push_view(b, target, &words);
    push_view(b, source, &words);
    build_close(b, VALUES(build_runtime(b, RT_views_overlap, NULL, words)));
    build_enter(b, choice);
    build_close(b, VALUES(build_bool(b, false)));
    return result(choice);
}

/* With `in_step`, each element of the source is read only for the target's element at the same place. */
static Value *views_clash(Builder *b, const View *target, const View *source, bool in_step) {
    Value *clash = build2(b, OP_EQ, target->buffer, source->buffer);
    if (is_int(clash, 0) || type_bytes(target->type.element) != type_bytes(source->type.element)) return clash;
    if (in_step) clash = build2(b, OP_AND, clash, build_not(b, are_identical(b, target, source)));
    clash = build2(b, OP_AND, clash, build2(b, OP_SLE, edge_of(b, target, OP_SMIN), edge_of(b, source, OP_SMAX)));
    clash = build2(b, OP_AND, clash, build2(b, OP_SLE, edge_of(b, source, OP_SMIN), edge_of(b, target, OP_SMAX)));
    return refine(b, clash, target, source);
}

/* A scalar body may load any element of an array that it can see, as a gather does. */
static Value *body_clashes(Rewriter *rw, const View *target, const Op *op) {
    Builder *b = &rw->b;
    ValueList captures = {0};
    if (op->regions[0] && (region_effects(op->regions[0]) & READS)) op_collect_captures(b->module, op, &captures);
    Value *clash = build_bool(b, false);
    EACH (i, captures) {
        Value *capture = mapped(rw, captures.items[i]);
        if (capture->type == TY_OBJECT) return build_bool(b, true);
        if (capture->type == TY_BUFFER) clash = build2(b, OP_OR, clash, build2(b, OP_EQ, capture, target->buffer));
    }
    return clash;
}

static bool has_reduction(OpList ops) {
    EACH (i, ops)
        if (ops.items[i]->code == OP_REDUCE_AXES && !is_staged(ops.items[i])) return true;
    return false;
}

/* Gives the test, and whether the target's own buffer is plainly among the sources. */
static Value *may_overlap(Rewriter *rw, const View *target, OpList ops, bool *is_likely) {
    Builder *b = &rw->b;
    Value *overlaps = build_bool(b, false);
    bool in_step = !has_reduction(ops);
    EACH (i, ops) {
        View source = {0};
        Value *clash = find_view(rw, ops.items[i], &source) ? views_clash(b, target, &source, in_step)
                                                            : body_clashes(rw, target, ops.items[i]);
        *is_likely |= is_int(clash, 1) || (source.buffer == target->buffer && !is_int(clash, 0));
        overlaps = build2(b, OP_OR, overlaps, clash);
    }
    return overlaps;
}

/* A row or a column of the target that is stretched over it is far cheaper to copy than the whole result. */
static void copy_stretched_sources(Rewriter *rw, const View *target, OpList ops) {
    EACH (i, ops) {
        if (ops.items[i]->code != OP_BROADCAST || !broadcast_stretches(ops.items[i])) continue;
        Value *source = tensor_operands(ops.items[i]).items[0];
        View view;
        if (!in_parallel_region(rw->b.region) && find_view(rw, source->op, &view) && view.buffer == target->buffer)
            map_value(rw, source, lower_buffer(rw, source));
    }
}

/* On a GPU the temporary is part of a workspace, and so has a loop of its own. */
static void assign_on_gpu_thread(Rewriter *rw, const View *target, Value *tensor, Value *overlaps, unsigned marks) {
    Builder *b = &rw->b;
    Space space = space_of(rw, VALUES(tensor), target);
    Op *choice = build_if(b, overlaps);
    View temporary = new_view(b, target->shape, target->type, MARK_RARE);
    fill_in_line(&(Fill){rw, &temporary, tensor, NULL, space, marks});
    fill_in_line(&(Fill){rw, target, tensor, &temporary, space, marks});
    build_close(b, (ValueList){0});
    build_enter(b, choice);
    fill_in_line(&(Fill){rw, target, .tensor = tensor, .space = space});
    build_close(b, (ValueList){0});
}

/* One loop serves both cases: it writes to a view that is either the target or the temporary. */
static void assign_with_care(Rewriter *rw, const View *target, Value *tensor, Value *overlaps, unsigned marks) {
    Builder *b = &rw->b;
    Op *choice = build_if(b, overlaps);
    build_close(b, VALUES(new_view(b, target->shape, target->type, marks).buffer));
    build_enter(b, choice);
    build_close(b, VALUES(target->buffer));
    View temporary = contiguous_view(b, result(choice), target->shape, target->type);
    View either = contiguous_view(b, result(choice), target->shape, target->type);
    either.is_contiguous = target->is_contiguous;
    either.offset = build_select(b, overlaps, temporary.offset, target->offset);
    EACH (axis, either.strides)
        either.strides.items[axis] =
            build_select(b, overlaps, temporary.strides.items[axis], target->strides.items[axis]);
    Fill forward = {rw, &either, .tensor = tensor, .space = space_of(rw, VALUES(tensor), target)};
    Value *in_line = build_stays_in_line(b, &forward.space);
    build_either(b, in_line, fill_in_line, fill_in_parallel, &forward);
    b->loc = choice->loc;
    Op *copy_back = build_if(b, overlaps);
    Fill back = {rw, target, tensor, &temporary, forward.space, marks};
    build_either(b, b->module->targets_gpu || in_line->is_constant ? in_line : build_bool(b, false), fill_in_line,
                 fill_in_parallel, &back);
    build_close(b, (ValueList){0});
    build_enter(b, copy_back);
    build_close(b, (ValueList){0});
}

void lower_assign(Rewriter *rw, const Op *op) {
    int rank = op->args.count - 3;
    Value *tensor = arg(op, rank + 2);
    View target = {mapped(rw, arg(op, rank)), mapped(rw, arg(op, rank + 1)),
                   mapped_shape(rw, tensor),  mapped_list(rw, values_slice(op->args, 0, rank)),
                   tensor->op->tensor.type,   op->marks & MARK_CONTIGUOUS};
    OpList ops = op->marks & MARK_PRIVATE ? (OpList){0} : tensor_ops(rw->b.module->arena, VALUES(tensor));
    copy_stretched_sources(rw, &target, ops);
    bool is_likely = false;
    Value *overlaps = may_overlap(rw, &target, ops, &is_likely);
    if (is_int(overlaps, 0))
        fill((Fill){rw, &target, .tensor = tensor});
    else if (is_on_gpu_thread(&rw->b))
        assign_on_gpu_thread(rw, &target, tensor, overlaps, is_likely ? 0 : MARK_RARE);
    else
        assign_with_care(rw, &target, tensor, overlaps, is_likely ? 0 : MARK_RARE);
}
