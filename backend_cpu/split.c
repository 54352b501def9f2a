/* Cuts long optimised functions into pieces.
 *
 * Several of LLVM's passes take quadratic time in the size of a function. A piece is a run of ops from one region, and
 * is long enough that its call costs nothing to speak of. If control can leave it early, a result says for
 * which block, and the caller takes that exit. A loop that could be vectorised is never cut. */
#include "backend_cpu/split.h"

#include "ir/kernel.h"
#include "ir/rewrite.h"

enum { LONGEST_WHOLE = 2500, PIECE = 700, LONGEST_WHOLE_LOOP = 6000 };

/* Ops are numbered in the order of the text, so whatever a piece uses and does not hold has a lower id than its first.
 */
typedef struct {
    Op *first, *end;
    ValueList captures, outputs;
    OpList targets; /* the blocks around it that it exits */
    Op *wrapper;    /* the block that those exits leave in their stead */
    Rewriter rw;
} Piece;

/* Stack memory has no header, so it cannot be passed as a buffer. */
static void keep_off_stack(Module *module, const Value *value) {
    if (!defined_by(value, OP_SCRATCH)) return;
    value->op->code = OP_ALLOC;
    value->op->args = (ValueList){0};
    PUSH(module->arena, value->op->args, const_int(module, TY_I64, value->op->number));
}

static int target_index(const Piece *piece, const Op *exit) {
    EACH (i, piece->targets)
        if (piece->targets.items[i] == exit->target) return i;
    return -1;
}

static bool note_outside(const Op *op, void *data) {
    Piece *piece = data;
    Module *module = piece->rw.b.module;
    EACH (i, op->args) {
        Value *value = arg(op, i);
        if (value->is_constant || mapped(&piece->rw, value) != value) continue;
        const Op *definer = value->op ? value->op : value->region->owner;
        if (definer && definer->id >= piece->first->id) continue;
        keep_off_stack(module, value);
        copy_param(&piece->rw, value);
        PUSH(module->arena, piece->captures, value);
    }
    if (op->code == OP_EXIT && op->target->id < piece->first->id && target_index(piece, op) < 0)
        PUSH(module->arena, piece->targets, op->target);
    return false;
}

/* The results of a piece: its outputs and, if it has exits, which one it took, counted from 1, and the values of each.
 */
static ValueList results_on(Piece *piece, const Op *exit) {
    Rewriter *rw = &piece->rw;
    Module *module = rw->b.module;
    ValueList results = {0};
    EACH (i, piece->outputs) {
        Value *output = piece->outputs.items[i];
        PUSH(module->arena, results, exit ? const_blank(module, output->type) : mapped(rw, output));
    }
    if (piece->targets.count) PUSH(module->arena, results, build_i64(&rw->b, exit ? target_index(piece, exit) + 1 : 0));
    EACH (k, piece->targets) {
        const Op *target = piece->targets.items[k];
        EACH (i, target->results)
            PUSH(module->arena, results,
                 exit && exit->target == target ? mapped(rw, arg(exit, i))
                                                : const_blank(module, target->results.items[i]->type));
    }
    return results;
}

static bool redirect_exit(Rewriter *rw, Op *op) {
    Piece *piece = rw->data;
    if (op->code != OP_EXIT || target_index(piece, op) < 0) return false;
    build_exit(&rw->b, piece->wrapper, results_on(piece, op));
    return true;
}

static void build_body(Piece *piece, Func *fn) {
    Builder *b = &piece->rw.b;
    ValueList shape = results_on(piece, NULL);
    EACH (i, shape) PUSH(b->module->arena, fn->result_types, shape.items[i]->type);
    if (piece->targets.count) {
        build_enter(b, piece->wrapper = build_op(b, OP_BLOCK, (ValueList){0}));
        EACH (i, shape) op_add_result(b->module, piece->wrapper, shape.items[i]->type);
    }
    Op *last = piece->end->prev;
    last->next = NULL;
    copy_inline(&piece->rw, &(Region){.first = piece->first}, (ValueList){0});
    last->next = piece->end;
    if (piece->wrapper) build_close(b, results_on(piece, NULL));
    if (!region_ended(fn->body))
        build_op(b, OP_YIELD, piece->wrapper ? piece->wrapper->results : results_on(piece, NULL));
}

/* The call takes over the outputs, so that their users need no change. */
static void replace_by_call(Module *module, const Piece *piece, Func *fn) {
    Op *before = piece->first->prev;
    Region *region = piece->first->parent;
    for (Op *op = piece->first; op != piece->end; op = op->next) op_remove(op);
    Builder b = {.module = module, .region = region, .before = piece->end};
    Op *call = build_call(&b, fn, piece->captures);
    EACH (i, piece->outputs) {
        Value *output = call->results.items[i] = piece->outputs.items[i];
        output->op = call;
        output->position = i;
    }
    ValueList passed = values_from(call->results, piece->outputs.count + 1);
    EACH (k, piece->targets) {
        Op *target = piece->targets.items[k];
        Op *test = build_if(&b, build2(&b, OP_EQ, call->results.items[piece->outputs.count], build_i64(&b, k + 1)));
        build_exit(&b, target, values_slice(passed, 0, target->results.count));
        build_leave(&b);
        build_enter(&b, test);
        build_close(&b, (ValueList){0});
        passed = values_from(passed, target->results.count);
    }
    for (Op *op = before ? before->next : region->first; op != piece->end; op = op->next) op->id = piece->first->id;
}

static Func *move_out(Module *module, Piece *piece, const char *name) {
    Func *fn = func_new(module, name, piece->first->loc);
    fn->is_optimised = true;
    piece->rw = rewriter_new(module, fn, redirect_exit, piece);
    EACH (i, piece->outputs) keep_off_stack(module, piece->outputs.items[i]);
    for (const Op *op = piece->first; op != piece->end; op = op->next) {
        note_outside(op, piece);
        EACH_REGION (inner, op) region_find(inner, note_outside, piece);
    }
    build_body(piece, fn);
    replace_by_call(module, piece, fn);
    return fn;
}

Func *move_to_function(Module *module, Op *op, const char *name) {
    return move_out(module, &(Piece){op, op->next, .outputs = op->results}, name);
}

/* ---- Where to cut */

typedef struct {
    Module *module;
    const Func *fn;
    int *last_use; /* by value: the id of an op */
} Splitter;

typedef struct {
    int size;
    bool is_pinned; /* it cannot move to another function */
} Load;

static bool note_uses(const Op *op, void *last_use) {
    EACH (i, op->args)
        if (!arg(op, i)->is_constant) ((int *)last_use)[arg(op, i)->id] = op->id;
    return false;
}

/* The runtime is given the stack memory of a chunk as it is. */
static bool is_in_frame(const Splitter *s, const Op *op) {
    return op && (op->code == OP_CELL || op->code == OP_THREAD_ID || op_is_storage(op) ||
                  (op->code == OP_SCRATCH && s->fn->kind == FUNC_CHUNK));
}

static void cut(const Splitter *s, Op *first, Op *end) {
    Piece piece = {.first = first, .end = end};
    for (const Op *op = first; op != end; op = op->next)
        EACH (i, op->results)
            if (s->last_use[op->results.items[i]->id] >= end->id)
                PUSH(s->module->arena, piece.outputs, op->results.items[i]);
    move_out(s->module, &piece, arena_printf(s->module->arena, "%s_piece", s->fn->name));
}

/* Inner regions go first, so that a deep nest is cut too. Returns what is left. */
static Load split_region(const Splitter *s, const Region *region, bool may_cut) {
    Load left = {0};
    Op *first = region->first;
    int run = 0;
    EACH_OP (op, region) {
        Load load = {1, is_in_frame(s, op)};
        EACH (i, op->args) load.is_pinned |= is_in_frame(s, arg(op, i)->op);
        EACH_REGION (inner, op) {
            Load inside =
                split_region(s, inner, may_cut && (!op_is_loop(op) || region_size(inner) > LONGEST_WHOLE_LOOP));
            load = (Load){load.size + inside.size, load.is_pinned || inside.is_pinned};
        }
        left = (Load){left.size + load.size, left.is_pinned || load.is_pinned};
        run = load.is_pinned ? 0 : run + load.size;
        if (may_cut && run >= PIECE && op->next) {
            cut(s, first, op->next);
            left.size -= run;
            run = 0;
        }
        if (!run) first = op_next;
    }
    return left;
}

void split_long_functions(Module *module) {
    for (int i = 0, count = module->funcs.count; i < count; i++) {
        Func *fn = module->funcs.items[i];
        if (!fn->is_optimised || fn->is_primitive || fn->kind == FUNC_KERNEL || fn->size <= LONGEST_WHOLE) continue;
        Splitter s = {module, fn, NEW_ARRAY(module->arena, int, fn->value_count)};
        region_find(fn->body, note_uses, s.last_use);
        split_region(&s, fn->body, true);
    }
}
