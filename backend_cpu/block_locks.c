/* Locks that are held across a warp operation.
 *
 * A warp op ends a phase for the whole block, so one warp would wait there, holding the lock, for another that spins on
 * it. The code from taking such a lock to letting it go is therefore run by one warp at a time. */
#include "backend_cpu/blocks.h"
#include "ir/passes/passes.h"

typedef struct {
    const Launch *launch;
    ValueList params;
    const Op *last; /* of the section that has just been copied, while its ops are being passed over */
} Locks;

static bool is_barrier(const Op *op, void *unused) {
    (void)unused;
    return op->code == OP_BARRIER || op->code == OP_BARRIER_COUNT;
}

static bool takes_lock(const Op *op, void *outer) {
    if (op->code != OP_ATOMIC || (op->number != ATOMIC_CAS && op->number != ATOMIC_EXCH)) return false;
    const Op *loop = enclosing_loop(op->parent);
    return loop && loop->code == OP_LOOP && (loop == outer || op_is_inside(loop, outer));
}

static bool lets_go(const Op *op, void *data) {
    const Op *taking = data;
    return (op->code == OP_STORE || op->code == OP_ATOMIC) && op != taking && arg(op, 0) == arg(taking, 0);
}

/* The later op that lets go of a lock which this one takes and keeps, if there is a warp op on the way; else NULL. */
static Op *end_of_section(Op *first) {
    Op *taking = find_inside(first, takes_lock, first);
    if (!taking || find_inside(first, lets_go, taking)) return NULL;
    bool has_warp_op = false;
    for (Op *op = first; op && !find_inside(op, is_barrier, NULL); op = op->next) {
        has_warp_op |= find_inside(op, is_collective, NULL) != NULL;
        if (find_inside(op, lets_go, taking)) return has_warp_op ? op : NULL;
    }
    return NULL;
}

static ValueList used_afterwards(Arena *arena, const Op *first, const Op *last) {
    ValueList values = {0};
    for (const Op *op = first; op != last->next; op = op->next)
        EACH (i, op->results) {
            const Op *user = last->next;
            while (user && !op_uses(user, op->results.items[i])) user = user->next;
            if (user) PUSH(arena, values, op->results.items[i]);
        }
    return values;
}

/* Enters a loop over the block's warps, and in it a branch that the threads of the current one take. */
static Op *enter_turns(Rewriter *rw, ValueList carried) {
    const Locks *locks = rw->data;
    Builder *b = &rw->b;
    ValueList params = mapped_list(rw, locks->params), sizes = launch_extents(b->module, locks->launch, params);
    Value *threads = build_i64(b, 1), *thread = build_i64(b, 0), *warp_size = build_i64(b, WARP_SIZE);
    for (int place = THREAD_Z; place <= THREAD_X; place++) {
        Value *index = params.items[params.count - INDEX_COUNT + place];
        threads = build2(b, OP_MUL, threads, sizes.items[place]);
        thread = build2(b, OP_ADD, build2(b, OP_MUL, thread, sizes.items[place]), index);
    }
    build_for(b, build_i64(b, 0), threads, warp_size, carried);
    return build_if(b, build2(b, OP_ULT, build2(b, OP_SUB, thread, param(b->region, 0)), warp_size));
}

static void copy_in_turns(Rewriter *rw, Op *first, const Op *last, ValueList made) {
    Builder *b = &rw->b;
    ValueList blanks = {0};
    EACH (i, made) PUSH(b->module->arena, blanks, const_blank(b->module, made.items[i]->type));
    Op *turn = enter_turns(rw, blanks), *loop = turn->parent->owner;
    for (Op *op = first; op != last->next && !region_ended(b->region); op = op->next) {
        b->loc = op->loc;
        b->marks = op->marks & MARK_FAST_MATH;
        copy_op(rw, op);
    }
    build_close(b, mapped_list(rw, made));
    build_enter(b, turn);
    build_close(b, values_from(turn->parent->params, 1));
    build_close(b, turn->results);
    map_values(rw, made, loop->results);
}

static bool intercept(Rewriter *rw, Op *op) {
    Locks *locks = rw->data;
    if (locks->last) {
        if (op == locks->last) locks->last = NULL;
        return true;
    }
    const Op *last = end_of_section(op);
    if (!last || !last->next) return false;
    copy_in_turns(rw, op, last, used_afterwards(rw->b.module->arena, op, last));
    locks->last = last;
    return true;
}

void take_locks_in_turn(Module *module, const Launch *launch) {
    Func *body = launch->body;
    if (!region_find(body->body, may_spin, NULL) || !region_find(body->body, is_collective, NULL)) return;
    rewrite_func(module, body, intercept, &(Locks){launch, body->body->params, NULL});
}
