/* Gathers the atomic updates that a kernel's threads all make to one element, as in cuda.atomic.add(total, 0, x).
 *
 * Each thread of a block keeps a total of its own, and the chunk ends by combining them and updating the element once.
 * That takes the locks out of the loop, which can then be vectorised, and keeps the cores from fighting over one cache
 * line. It is done only in a kernel that could not tell: one with no fence, that uses no atomic's result and touches
 * that array in no other way. If it is also passed under another name, the original loop runs instead.
 *
 * Needs: hoisting, so that a fixed position is defined outside every loop. */
#include "backend_cpu/blocks.h"
#include "ir/reduction.h"

typedef struct {
    const Op *atomic;
    Value *totals, *is_used;
} Total;

typedef struct {
    const Func *chunk;
    int width;         /* of the longest loop over threads */
    bool *is_gathered; /* by op */
    VEC(Total) totals;
    Value *are_separate;
    bool is_original; /* the loop that is being copied keeps its atomics */
} Gathering;

/* The op that combines two operands, or OP_ATOMIC if there is none. */
static Opcode combiner_of(const Op *atomic) {
    static const Opcode combiners[] = {[ATOMIC_ADD] = OP_ADD,   [ATOMIC_SMIN] = OP_SMIN,     [ATOMIC_SMAX] = OP_SMAX,
                                       [ATOMIC_UMIN] = OP_UMIN, [ATOMIC_UMAX] = OP_UMAX,     [ATOMIC_FMIN] = OP_FMIN,
                                       [ATOMIC_FMAX] = OP_FMAX, [ATOMIC_NANMIN] = OP_ATOMIC, [ATOMIC_AND] = OP_AND,
                                       [ATOMIC_OR] = OP_OR,     [ATOMIC_NANMAX] = OP_ATOMIC, [ATOMIC_XOR] = OP_XOR};
    if (atomic->number >= COUNT_OF(combiners)) return OP_ATOMIC;
    return atomic->number == ATOMIC_ADD && type_is_float(result(atomic)->type) ? OP_FADD : combiners[atomic->number];
}

static Value *identity_of(Builder *b, const Op *atomic) {
    return combiner_identity(b->module, combiner_of(atomic), result(atomic)->type);
}

static bool observes_order(const Op *op, void *unused) {
    (void)unused;
    EACH (i, op->args)
        if (defined_by(arg(op, i), OP_ATOMIC)) return true;
    return op->code == OP_FENCE || op->code == OP_LIST_LOAD || (op->code == OP_CALL && !op->callee->is_primitive);
}

static bool touches_otherwise(const Op *op, void *data) {
    const Op *atomic = data;
    if (op->code == OP_ATOMIC && op->number == atomic->number) return false;
    /* Updates of other kinds are in no order with this one unless they are to the same element. */
    if (op->code == OP_ATOMIC && arg(op, 0) == arg(atomic, 0)) return !are_apart(arg(op, 1), arg(atomic, 1));
    EACH (i, op->args)
        if (arg(op, i) == arg(atomic, 0)) return true;
    return false;
}

static const Op *thread_loop_of(const Op *op) {
    while (op && !(op->marks & MARK_GRID)) op = enclosing_loop(op->parent);
    return op;
}

static bool is_fixed(const Value *value) {
    return value->is_constant || !(value->op ? value->op->parent : value->region)->owner;
}

static bool can_gather(const Op *op, void *data) {
    const Gathering *g = data;
    if (op->code != OP_ATOMIC || combiner_of(op) == OP_ATOMIC || !is_fixed(arg(op, 0)) || !is_fixed(arg(op, 1)))
        return false;
    const Op *loop = thread_loop_of(op);
    return loop && !arg(op, 0)->op && for_trip_count(loop) != 1 &&
           !region_find(g->chunk->body, touches_otherwise, (void *)op);
}

static Op *over_totals(Builder *b, const Gathering *g, ValueList carried) {
    Op *loop = build_for(b, build_i64(b, 0), build_i64(b, g->width), build_i64(b, 1), carried);
    loop->marks = MARK_RARE;
    return loop;
}

static Total open_total(Rewriter *rw, const Gathering *g, const Op *atomic) {
    Region *body = g->chunk->body;
    Builder b = {rw->b.module, body, body->first, .loc = rw->b.loc};
    Total total = {atomic, build_scratch(&b, g->width * type_bytes(result(atomic)->type)), build_scratch(&b, 1)};
    build_store(&b, total.is_used, build_i64(&b, 0), build_bool(&b, false));
    over_totals(&b, g, (ValueList){0});
    build_store(&b, total.totals, param(b.region, 0), identity_of(&b, atomic));
    build_close(&b, (ValueList){0});
    return total;
}

/* The position is valid only if some thread got as far as using it. */
static void close_total(Rewriter *rw, const Gathering *g, const Total *total) {
    Builder *b = &rw->b;
    const Op *atomic = total->atomic;
    Type type = result(atomic)->type;
    Op *branch = build_if(b, build_load(b, TY_BOOL, total->is_used, build_i64(b, 0)));
    Op *loop = over_totals(b, g, VALUES(identity_of(b, atomic)));
    Value *next = build_load(b, type, total->totals, param(b->region, 0));
    build_close(b, VALUES(build2(b, combiner_of(atomic), param(b->region, 1), next)));
    Op *update = build_op(b, OP_ATOMIC, VALUES(mapped(rw, arg(atomic, 0)), mapped(rw, arg(atomic, 1)), result(loop)));
    update->number = atomic->number;
    op_add_result(b->module, update, type);
    build_close(b, (ValueList){0});
    build_enter(b, branch);
    build_close(b, (ValueList){0});
}

static bool is_gathered(const Op *op, void *gathering) {
    return ((const Gathering *)gathering)->is_gathered[op->id];
}

static bool require_separate(const Op *op, void *rewriter) {
    Rewriter *rw = rewriter;
    Gathering *g = rw->data;
    ValueList params = g->chunk->body->params;
    for (int i = 0; i < params.count && is_gathered(op, g); i++) {
        Value *buffer = mapped(rw, arg(op, 0));
        if (params.items[i]->type == TY_BUFFER && params.items[i] != buffer)
            g->are_separate = build2(&rw->b, OP_AND, g->are_separate, build2(&rw->b, OP_NE, params.items[i], buffer));
    }
    return false;
}

static void copy_both_ways(Rewriter *rw, Op *loop) {
    Gathering *g = rw->data;
    Builder *b = &rw->b;
    g->are_separate = build_bool(b, true);
    region_find(loop->regions[0], require_separate, rw);
    Op *branch = build_if(b, g->are_separate);
    copy_op(rw, loop);
    build_close(b, (ValueList){0});
    build_enter(b, branch);
    g->is_original = true;
    loop->marks = MARK_RARE;
    copy_op(rw, loop);
    g->is_original = false;
    build_close(b, (ValueList){0});
}

static bool gather(Rewriter *rw, Op *op) {
    Gathering *g = rw->data;
    Builder *b = &rw->b;
    if (!op->parent->owner && op->next && op->next->code == OP_YIELD) {
        copy_op(rw, op);
        for (int i = 0; i < g->totals.count && !region_ended(b->region); i++) close_total(rw, g, &g->totals.items[i]);
        return true;
    }
    if ((op->marks & MARK_GRID) && region_find(op->regions[0], is_gathered, g)) {
        copy_both_ways(rw, op);
        return true;
    }
    if (g->is_original || !is_gathered(op, g)) return false;
    Total total = open_total(rw, g, op);
    PUSH(b->module->arena, g->totals, total);
    Value *thread = mapped(rw, param(thread_loop_of(op)->regions[0], 0));
    Value *so_far = build_load(b, result(op)->type, total.totals, thread);
    build_store(b, total.totals, thread, build2(b, combiner_of(op), so_far, mapped(rw, arg(op, 2))));
    build_store(b, total.is_used, build_i64(b, 0), build_bool(b, true));
    return true;
}

static bool choose(const Op *op, void *data) {
    Gathering *g = data;
    g->is_gathered[op->id] = can_gather(op, g);
    return false;
}

void gather_totals(Module *module, Func *chunk, int most_threads) {
    Gathering g = {.chunk = chunk, .width = most_threads, .is_gathered = NEW_ARRAY(module->arena, bool, chunk->size)};
    if (region_find(chunk->body, observes_order, NULL) || !region_find(chunk->body, can_gather, &g)) return;
    region_find(chunk->body, choose, &g);
    rewrite_func(module, chunk, gather, &g);
}
