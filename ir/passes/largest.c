/* The largest size that each of a region's arrays has in any iteration, from a trial run ahead of the region.
 *
 * The trial is the region with no writes and no checks, of which dead code removal leaves only what the sizes depend
 * on. It fails if they depend on what the region itself writes. */
#include "ir/kernel.h"
#include "ir/passes/passes.h"

typedef struct {
    const Op *region;
    OpList arrays;
    Value *sizes;
    ValueList captures, bytes; /* of each capture that is a buffer */
} Trial;

static bool writes_to(const Op *op, void *buffer) {
    return (op->code == OP_STORE || op->code == OP_ATOMIC) && arg(op, 0) == buffer;
}

/* A load from no buffer stands for a value that the trial cannot know. */
static Value *unknown(Builder *b, Type type) {
    return build_load(b, type, const_blank(b->module, TY_BUFFER), build_i64(b, 0));
}

static bool is_unknown(const Op *op, void *unused) {
    (void)unused;
    return op->code == OP_LOAD && arg(op, 0)->is_constant;
}

static Value *otherwise_blank(Builder *b, Op *choice, Value *value) {
    build_close(b, VALUES(value));
    build_enter(b, choice);
    build_close(b, VALUES(const_blank(b->module, value->type)));
    return result(choice);
}

Value *build_bytes_if_any(Builder *b, Value *buffer) {
    Op *exists = build_if(b, build2(b, OP_NE, buffer, const_blank(b->module, TY_BUFFER)));
    return otherwise_blank(b, exists, op_add_result(b->module, build_op(b, OP_BYTES, VALUES(buffer)), TY_I64));
}

Value *build_load_or_zero(Builder *b, Type type, Value *buffer, Value *bytes, Value *position) {
    Op *is_inside = build_if(b, build2(b, OP_ULT, position, build2(b, OP_UDIV, bytes, build_i64(b, type_bytes(type)))));
    return otherwise_blank(b, is_inside, build_load(b, type, buffer, position));
}

static Value *try_load(Rewriter *rw, const Trial *t, const Op *op) {
    Type type = result(op)->type;
    EACH (i, t->captures)
        if (t->captures.items[i] == arg(op, 0) && !region_find(t->region->regions[0], writes_to, arg(op, 0)))
            return build_load_or_zero(&rw->b, type, mapped(rw, arg(op, 0)), t->bytes.items[i], mapped(rw, arg(op, 1)));
    return unknown(&rw->b, type);
}

static void note_size(Rewriter *rw, const Trial *t, const Op *op) {
    Builder *b = &rw->b;
    EACH (i, t->arrays) {
        if (t->arrays.items[i] != op) continue;
        Op *raise = build_op(b, OP_ATOMIC, VALUES(t->sizes, build_i64(b, i), mapped(rw, arg(op, 0))));
        raise->number = ATOMIC_SMAX;
        op_add_result(b->module, raise, TY_I64);
    }
}

static bool intercept(Rewriter *rw, Op *op) {
    const Trial *t = rw->data;
    switch (op->code) {
    case OP_ALLOC:
        note_size(rw, t, op);
        map_value(rw, result(op), const_blank(rw->b.module, TY_BUFFER));
        return true;
    case OP_LOAD: map_value(rw, result(op), try_load(rw, t, op)); return true;
    case OP_ATOMIC: map_value(rw, result(op), unknown(&rw->b, result(op)->type)); return true;
    case OP_INDEX:
        map_value(rw, result(op), build_wrap(&rw->b, mapped(rw, arg(op, 0)), mapped(rw, arg(op, 1))));
        return true;
    default: return op->code == OP_STORE || op->code == OP_CHECK;
    }
}

static void build_trial(Rewriter *rw, Trial *t) {
    Builder *b = &rw->b;
    const Op *op = t->region;
    EACH (i, t->captures) copy_param(rw, t->captures.items[i]);
    t->sizes = region_add_param(b->module, b->region, TY_BUFFER);
    EACH (i, t->captures) {
        Value *capture = mapped(rw, t->captures.items[i]);
        PUSH(b->module->arena, t->bytes, capture->type == TY_BUFFER ? build_bytes_if_any(b, capture) : NULL);
    }
    Op *copy = build_op(b, OP_PARALLEL, mapped_list(rw, values_slice(op->args, 0, op->number)));
    copy->number = op->number;
    build_enter(b, copy);
    EACH (i, op->regions[0]->params) {
        Value *old = param(op->regions[0], i);
        if (i < op->number)
            copy_param(rw, old);
        else
            map_value(rw, old, unknown(b, old->type));
    }
    copy_inline(rw, op->regions[0], (ValueList){0});
    build_close(b, (ValueList){0});
    build_op(b, OP_YIELD, (ValueList){0});
}

ValueList largest_sizes(Rewriter *outer, const Op *region, OpList arrays) {
    Builder *b = &outer->b;
    Module *module = b->module;
    Trial t = {region, .arrays = arrays};
    for (int axis = 0; axis < region->number; axis++)
        if (!arg(region, axis)->is_constant) PUSH(module->arena, t.captures, arg(region, axis));
    op_collect_captures(module, region, &t.captures);
    ValueList args = mapped_list(outer, t.captures), sizes = {0};
    Func fn = {.body = region_new(module, NULL), .loc = region->loc};
    Rewriter rw = rewriter_new(module, &fn, intercept, &t);
    build_trial(&rw, &t);
    map_values(outer, t.captures, args);
    remove_dead(module, &fn);
    if (region_find(fn.body, is_unknown, NULL)) return sizes;
    Op *buffer = build_op(b, OP_ALLOC, VALUES(build_i64(b, arrays.count * type_bytes(TY_I64))));
    buffer->marks = MARK_ZEROED;
    PUSH(module->arena, args, op_add_result(module, buffer, TY_BUFFER));
    Rewriter plain = *outer;
    plain.intercept = NULL;
    copy_inline(&plain, fn.body, args);
    EACH (i, arrays) PUSH(module->arena, sizes, build_load(b, TY_I64, result(buffer), build_i64(b, i)));
    return sizes;
}
