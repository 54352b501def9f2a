/* Narrows a loop over a block's threads to those that pass its guards.
 *
 * In `if tid < s: ...`, or after `if i >= n: return`, the other threads do nothing. The loop then skips them, and needs
 * neither the test nor a mask.
 *
 * Needs: hoisting, so that what is the same in all threads is defined outside the loop. */
#include "backend_cpu/blocks.h"

enum { MOST_GUARDS = 16, MOST_DEPTH = 10 };

typedef struct {
    Rewriter *rw;
    const Op *loop;
    Value *start, *stop;
    int count;
    struct {
        Value *test, *outer_copy;
        bool outcome;
    } decided[MOST_GUARDS];
} Guards;

/* If a value is the loop's index plus something that the loop does not change, gives that. */
static Value *offset_of(const Guards *g, Value *value, int depth) {
    Builder *b = &g->rw->b;
    const Op *op = value->op;
    if (value == param(g->loop->regions[0], 0)) return build_i64(b, 0);
    if (!op || !depth || !value_is_inside(value, g->loop)) return NULL;
    if (op->code == OP_NARROW && value->type == TY_I32 && magnitude_of(arg(op, 0)) < 31)
        return offset_of(g, arg(op, 0), depth - 1);
    if ((op->code != OP_ADD && op->code != OP_SUB) || value->type != TY_I64) return NULL;
    int fixed = op->code == OP_SUB || !value_is_inside(arg(op, 1), g->loop);
    Value *rest = value_is_inside(arg(op, fixed), g->loop) ? NULL : offset_of(g, arg(op, !fixed), depth - 1);
    return rest ? build2(b, op->code, rest, mapped(g->rw, arg(op, fixed))) : NULL;
}

/* The index at which one side of a comparison equals the other, or NULL if that cannot be told without overflow. */
static Value *crossing(const Guards *g, Value *moving, Value *fixed) {
    Builder *b = &g->rw->b;
    if (value_is_inside(fixed, g->loop) || !is_modest(moving)) return NULL;
    Value *offset = offset_of(g, moving, MOST_DEPTH);
    if (!offset) return NULL;
    Value *limit = build_convert(b, OP_SEXT, TY_I64, mapped(g->rw, fixed));
    int64_t far = INT64_C(1) << (MODEST_BITS + 1);
    if (!is_modest(fixed)) limit = build2(b, OP_SMAX, build2(b, OP_SMIN, limit, build_i64(b, far)), build_i64(b, -far));
    return build2(b, OP_SUB, limit, offset);
}

static bool narrow_by_comparison(Guards *g, const Op *op, bool outcome) {
    Builder *b = &g->rw->b;
    bool is_equality = op->code == (outcome ? OP_EQ : OP_NE);
    if ((!is_equality && op->code != OP_SLT && op->code != OP_SLE) || !type_is_int(arg(op, 0)->type)) return false;
    int moving = !value_is_inside(arg(op, 0), g->loop);
    Value *at = crossing(g, arg(op, moving), arg(op, !moving));
    if (!at) return false;
    Value *after = build2(b, OP_ADD, at, build_i64(b, 1));
    bool stays_below = outcome != moving, includes_it = is_equality || outcome == (op->code == OP_SLE);
    if (is_equality || stays_below) g->stop = build2(b, OP_SMIN, g->stop, includes_it ? after : at);
    if (is_equality || !stays_below) g->start = build2(b, OP_SMAX, g->start, includes_it ? at : after);
    return true;
}

/* Narrows the loop as far as it can to the threads in which a test has an outcome. */
static void narrow_to(Guards *g, Value *test, bool outcome) {
    Builder *b = &g->rw->b;
    const Op *op = test->op;
    if (g->count == MOST_GUARDS || test->is_constant) return;
    if (!value_is_inside(test, g->loop)) {
        Value *copy = mapped(g->rw, test);
        g->stop = build_select(b, outcome ? copy : build_not(b, copy), g->stop, build_i64(b, 0));
    } else if (op && op->code == (outcome ? OP_AND : OP_OR)) {
        EACH (i, op->args) narrow_to(g, arg(op, i), outcome);
        return;
    } else if (op && op->code == OP_XOR && is_int(arg(op, 1), 1)) {
        narrow_to(g, arg(op, 0), !outcome);
        return;
    } else if (!op || !narrow_by_comparison(g, op, outcome)) {
        return;
    }
    g->decided[g->count].test = test;
    g->decided[g->count].outer_copy = mapped(g->rw, test);
    g->decided[g->count++].outcome = outcome;
}

static bool is_idle(const Op *op) {
    bool is_harmless = !(op_effects(op) & ~(unsigned)READS) && !(op_info[op->code].flags & TERMINATES);
    return op->code == OP_THREAD_ID || (is_harmless && !op_has_escape(op));
}

static bool ends_iteration(const Guards *g, const Region *arm) {
    const Op *op = arm->first;
    while (is_idle(op)) op = op->next;
    return (op->code == OP_EXIT || op->code == OP_YIELD) &&
           nothing_follows(op->code == OP_EXIT ? op->target : arm->owner, g->loop);
}

static void find_guards(Guards *g, const Op *op) {
    while (is_idle(op)) op = op->next;
    if (op->code == OP_BLOCK) find_guards(g, op->regions[0]->first);
    for (int idle = 0; idle < 2 && op->code == OP_IF; idle++) {
        if (!ends_iteration(g, op->regions[idle])) continue;
        narrow_to(g, arg(op, 0), idle);
        const Op *first = op->regions[!idle]->first;
        find_guards(g, first->code == OP_YIELD ? op->next : first);
        return;
    }
}

static bool narrow_loop(Rewriter *rw, Op *op) {
    Builder *b = &rw->b;
    const Guards *current = rw->data;
    for (int i = 0; current && i < current->count; i++) {
        if (current->decided[i].test->op != op) continue;
        map_value(rw, result(op), build_bool(b, current->decided[i].outcome));
        return true;
    }
    if (op->code != OP_FOR || !(op->marks & MARK_GRID)) return false;
    Guards g = {.rw = rw, .loop = op, .start = mapped(rw, arg(op, 0)), .stop = mapped(rw, arg(op, 1))};
    find_guards(&g, op->regions[0]->first);
    if (!g.count) return false;
    for (int i = 0; i < g.count; i++) map_value(rw, g.decided[i].test, build_bool(b, g.decided[i].outcome));
    Op *copy = build_op(b, OP_FOR, VALUES(g.start, build2(b, OP_SMAX, g.stop, g.start), mapped(rw, arg(op, 2))));
    copy->marks = op->marks;
    rw->data = &g;
    copy_region(rw, op->regions[0], copy);
    rw->data = NULL;
    for (int i = 0; i < g.count; i++) map_value(rw, g.decided[i].test, g.decided[i].outer_copy);
    return true;
}

void narrow_thread_loops(Module *module, Func *chunk) {
    rewrite_func(module, chunk, narrow_loop, NULL);
}
