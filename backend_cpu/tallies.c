/* Gives each chunk of a region its own copy of a small array that the region only updates atomically.
 *
 * A histogram's bins would otherwise cost a lock at each update, and their cache lines would go back and forth between
 * the cores. The chunk counts in a *tally* on its stack, and at its end applies the elements that it changed. An array
 * that is too large, or is also known by another name, is updated directly. */
#include <math.h>

#include "backend_cpu/cpu.h"
#include "ir/kernel.h"
#include "ir/passes/passes.h"
#include "ir/reduction.h"

enum { MOST_TALLIES = 4, TALLY_BYTES = 64 << 10, ELEMENTS_PER_ITERATION = 8 };

typedef struct {
    Value *buffer;
    const Op *model; /* one of its atomics, which are all alike */
    Value *copy, *length, *is_used, *identity;
} Tally;

typedef struct {
    Tally items[MOST_TALLIES];
    int count;
} Tallies;

static bool rules_out(const Op *op, void *data) {
    Tally *tally = data;
    if (op->code == OP_FENCE) return true;
    EACH (i, op->args) {
        const Value *value = arg(op, i);
        if (defined_by(value, OP_ATOMIC) && arg(value->op, 0) == tally->buffer) return true;
        if (value == tally->buffer && op->code != OP_ATOMIC && op->code != OP_EQ && op->code != OP_NE) return true;
    }
    /* Memory that comes out of a list or a call could be anything. */
    EACH (i, op->results)
        if (op->results.items[i]->type == TY_BUFFER && (op_flags(op) & HOST) && op->code != OP_ALLOC) return true;
    if (op->code == OP_CALL && !op->callee->is_primitive) return true;
    if (op->code != OP_ATOMIC || arg(op, 0) != tally->buffer) return false;
    if (!tally->model) tally->model = op;
    return op->number != tally->model->number || result(op)->type != result(tally->model)->type ||
           atomic_combiner(op) == OP_ATOMIC || result(op)->type == TY_F16;
}

static void for_each_element(Builder *b, const Tally *tally) {
    build_for(b, build_i64(b, 0), tally->length, build_i64(b, 1), (ValueList){0})->marks = MARK_RARE;
}

static void open_tally(Rewriter *rw, const Func *chunk, Tally *tally) {
    Builder *b = &rw->b;
    Type type = result(tally->model)->type;
    ValueList params = chunk->body->params;
    Value *buffer = mapped(rw, tally->buffer), *bytes = build_bytes_if_any(b, buffer);
    Value *length = build2(b, OP_UDIV, bytes, build_i64(b, type_bytes(type)));
    Value *iterations = build2(b, OP_SUB, params.items[1], params.items[0]);
    Value *pays = build2(b, OP_ULE, build2(b, OP_UDIV, length, build_i64(b, ELEMENTS_PER_ITERATION)), iterations);
    tally->is_used = build2(b, OP_AND, pays, build2(b, OP_ULE, bytes, build_i64(b, TALLY_BYTES)));
    EACH (i, params)
        if (params.items[i]->type == TY_BUFFER && params.items[i] != buffer)
            tally->is_used = build2(b, OP_AND, tally->is_used, build2(b, OP_NE, params.items[i], buffer));
    tally->length = build_select(b, tally->is_used, length, build_i64(b, 0));
    tally->copy = build_scratch(b, TALLY_BYTES);
    bool skips_nan = tally->model->number == ATOMIC_NANMIN || tally->model->number == ATOMIC_NANMAX;
    tally->identity = skips_nan ? const_real(b->module, type, NAN)
                                : combiner_identity(b->module, atomic_combiner(tally->model), type);
    for_each_element(b, tally);
    build_store(b, tally->copy, param(b->region, 0), tally->identity);
    build_close(b, (ValueList){0});
}

static void close_tally(Rewriter *rw, const Tally *tally) {
    Builder *b = &rw->b;
    for_each_element(b, tally);
    Value *position = param(b->region, 0), *value = build_load(b, tally->identity->type, tally->copy, position);
    Op *has_changed = build_if(b, build_bits_differ(b, value, tally->identity));
    build_atomic_like(b, tally->model, mapped(rw, tally->buffer), position, value);
    build_close_alone(b, has_changed);
    build_close(b, (ValueList){0});
}

static bool redirect(Rewriter *rw, Op *op) {
    Tallies *all = rw->data;
    Builder *b = &rw->b;
    for (int i = 0; op->code == OP_ATOMIC && i < all->count; i++) {
        if (arg(op, 0) != all->items[i].buffer) continue;
        Op *choice = build_if(b, all->items[i].is_used);
        build_atomic_like(b, op, all->items[i].copy, mapped(rw, arg(op, 1)), mapped(rw, arg(op, 2)));
        build_close(b, (ValueList){0});
        build_enter(b, choice);
        copy_op(rw, op);
        build_close(b, (ValueList){0});
        return true;
    }
    return false;
}

typedef struct {
    const Value *buffer;
    int count;
} Additions;

static bool adds_again(const Op *op, void *data) {
    Additions *all = data;
    if (op->code != OP_ATOMIC || arg(op, 0) != all->buffer || atomic_combiner(op) != OP_FADD) return false;
    return all->count++ || enclosing_loop(op->parent);
}

/* Floats that one thread adds to an element have an order, which a tally would not keep. */
static bool can_keep(Tally *tally, const Region *chunk, const Region *iteration) {
    enum { FIRST_CAPTURE = 2 };
    if (tally->buffer->type != TY_BUFFER || region_find(chunk, rules_out, tally) || !tally->model) return false;
    return !region_find(iteration, adds_again,
                        &(Additions){param(iteration, tally->buffer->position - FIRST_CAPTURE), 0});
}

void keep_tallies(Module *module, Func *chunk, const Region *iteration) {
    const Region *old = chunk->body;
    if (module->checks_races || !region_yield(old) || !region_has(old, OP_ATOMIC)) return;
    Tallies all = {0};
    EACH (i, old->params) {
        Tally tally = {.buffer = param(old, i)};
        if (all.count < MOST_TALLIES && can_keep(&tally, old, iteration)) all.items[all.count++] = tally;
    }
    if (!all.count) return;
    chunk->body = region_new(module, NULL);
    Rewriter rw = rewriter_new(module, chunk, redirect, &all);
    EACH (i, old->params) copy_param(&rw, param(old, i));
    for (int i = 0; i < all.count; i++) open_tally(&rw, chunk, &all.items[i]);
    ValueList results = copy_inline(&rw, old, (ValueList){0});
    if (!region_ended(chunk->body)) {
        for (int i = 0; i < all.count; i++) close_tally(&rw, &all.items[i]);
        build_op(&rw.b, OP_YIELD, results);
    }
    func_number(module, chunk);
}
