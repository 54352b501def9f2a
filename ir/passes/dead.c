/* Dead code removal.
 *
 * Everything is dead until an effect needs it, so a value that only feeds itself round a loop goes too, with the
 * results and parameters that carried it. */
#include "ir/passes/passes.h"
#include "ir/tensor.h"

typedef struct {
    Arena *scratch;
    bool *live_values, *live_ops;
    ValueList pending;
    VEC(Op *) cell_stores;
} Liveness;

static void need(Liveness *l, Value *value) {
    if (value->is_constant || l->live_values[value->id]) return;
    l->live_values[value->id] = true;
    PUSH(l->scratch, l->pending, value);
}

static void need_all(Liveness *l, ValueList values) {
    EACH (i, values) need(l, values.items[i]);
}

/* These pass values through, and each value lives or dies on its own. */
static bool is_control(const Op *op) {
    return op->code == OP_IF || op->code == OP_BLOCK || op->code == OP_FOR || op->code == OP_LOOP;
}

static int fixed_args(const Op *op) {
    return op->code == OP_FOR ? 3 : op->code == OP_IF ? 1 : is_control(op) || op->code == OP_EXIT ? 0 : op->args.count;
}

/* Its body runs only for an op that consumes its tensor. */
static bool is_lazy(const Op *op) {
    return op->code == OP_MAP || op->code == OP_REDUCE_AXES;
}

static void find_effects(Liveness *l, const Region *region);

static void keep(Liveness *l, Op *op) {
    for (; op && !l->live_ops[op->id]; op = op->parent->owner) {
        l->live_ops[op->id] = true;
        need_all(l, values_slice(op->args, 0, fixed_args(op)));
        if (is_control(op)) continue;
        EACH_REGION (inner, op) {
            if (region_yield(inner)) need_all(l, inner->last->args);
            if (is_lazy(op)) find_effects(l, inner);
        }
    }
}

static void need_position(Liveness *l, const Op *op, int position) {
    EACH_REGION (inner, op)
        if (region_yield(inner)) need(l, arg(inner->last, position));
    EACH (i, op->exits) need(l, arg(op->exits.items[i], position));
    if (op->code == OP_FOR || op->code == OP_LOOP) {
        need(l, arg(op, fixed_args(op) + position));
        need(l, param(op->regions[0], (op->code == OP_FOR) + position));
    }
}

static void follow(Liveness *l, const Value *value) {
    Op *op = value->op ? value->op : value->region->owner;
    if (!op) return;
    keep(l, op);
    int position = value->position - (!value->op && op->code == OP_FOR);
    if (is_control(op) && position >= 0) need_position(l, op, position);
}

static bool has_effect(const Liveness *l, const Op *op) {
    if (op->code == OP_BUFFER || op->code == OP_REDUCE || is_staged(op))
        return tensor_effects(l->scratch, tensor_operands(op)) & (WRITES | FAILS);
    if (op->code == OP_YIELD || op->code == OP_UNREACHABLE || op->code == OP_CELL_STORE) return false;
    if (op->code == OP_RUNTIME && (op->runtime.call == RT_list_new || op->runtime.call == RT_buffer_clone))
        return false;
    return op_flags(op) & (WRITES | FAILS | CONVERGENT | TERMINATES);
}

static void find_effects(Liveness *l, const Region *region) {
    EACH_OP (op, region) {
        if (has_effect(l, op)) keep(l, op);
        if (op->code == OP_CELL_STORE) PUSH(l->scratch, l->cell_stores, op);
        if (!is_lazy(op))
            EACH_REGION (inner, op) find_effects(l, inner);
    }
}

/* What decides whether the values at a position of a control op stay: a loop's parameters, or else its results. */
static ValueList carriers(const Op *op) {
    return op->code == OP_FOR || op->code == OP_LOOP ? values_from(op->regions[0]->params, op->code == OP_FOR)
                                                     : op->results;
}

static void prune(const Liveness *l, ValueList *values, int first, ValueList deciders, bool renumbers) {
    int kept = first;
    EACH (i, deciders) {
        if (!l->live_values[deciders.items[i]->id]) continue;
        values->items[kept] = values->items[first + i];
        if (renumbers) values->items[kept]->position = kept;
        kept++;
    }
    values->count = kept;
}

static void sweep(const Liveness *l, Region *region) {
    EACH_OP (op, region) {
        const Op *target = op->code == OP_EXIT ? op->target : op->code == OP_YIELD ? region->owner : NULL;
        if (target && is_control(target)) prune(l, &op->args, 0, carriers(target), false);
        if (op == region->last) {
            if (op->code != OP_LOOP && op->code != OP_TRY) break;
        } else if (!l->live_ops[op->id]) {
            op_remove(op);
            continue;
        }
        EACH_REGION (inner, op) sweep(l, inner);
        if (!is_control(op)) continue;
        if (op_is_loop(op)) prune(l, &op->args, fixed_args(op), carriers(op), false);
        if (op->code != OP_LOOP) prune(l, &op->results, 0, carriers(op), true);
        if (op_is_loop(op)) prune(l, &op->regions[0]->params, op->code == OP_FOR, carriers(op), true);
    }
}

void remove_dead(Module *module, Func *fn) {
    func_number(module, fn);
    Arena *scratch = &module->cx->scratch;
    ArenaMark mark = arena_mark(scratch);
    Liveness l = {.scratch = scratch,
                  .live_values = NEW_ARRAY(scratch, bool, fn->value_count),
                  .live_ops = NEW_ARRAY(scratch, bool, fn->size)};
    find_effects(&l, fn->body);
    if (region_yield(fn->body)) need_all(&l, fn->body->last->args);
    while (l.pending.count) {
        while (l.pending.count) follow(&l, l.pending.items[--l.pending.count]);
        EACH (i, l.cell_stores)
            if (l.live_values[arg(l.cell_stores.items[i], 0)->id]) keep(&l, l.cell_stores.items[i]);
    }
    sweep(&l, fn->body);
    arena_release(scratch, mark);
    func_number(module, fn);
}
