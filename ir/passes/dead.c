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
    OpList private_writes; /* each is live only if its target is */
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
    if (op->code == OP_MAP) return op->tensor.type.rank;
    return op->code == OP_FOR ? 3 : op->code == OP_IF ? 1 : is_control(op) || op->code == OP_EXIT ? 0 : op->args.count;
}

/* Its body runs only for an op that consumes its tensor. */
static bool is_lazy(const Op *op) {
    return op->code == OP_MAP || op->code == OP_REDUCE_AXES;
}

static void find_effects(Liveness *l, const Region *region);

/* Each scalar of a map's operands has a parameter. One that is live keeps its operand, and so its other scalars. */
static void need_operand(Liveness *l, const Op *map, int position) {
    ValueList operands = tensor_operands(map), params = map->regions[0]->params;
    EACH (i, operands) {
        int parts = operands.items[i]->op->tensor.type.parts;
        if (position >= 0 && position < parts) {
            need(l, operands.items[i]);
            need_all(l, values_slice(params, 0, parts));
        }
        position -= parts;
        params = values_from(params, parts);
    }
}

static void need_failing_operands(Liveness *l, const Op *map) {
    ValueList operands = tensor_operands(map);
    for (int i = 0, position = 0; i < operands.count; position += operands.items[i++]->op->tensor.type.parts)
        if (!defined_by(operands.items[i], OP_READ) &&
            (tensor_effects(l->scratch, values_slice(operands, i, 1)) & (WRITES | FAILS)))
            need_operand(l, map, position);
}

static void keep(Liveness *l, Op *op) {
    for (; op && !l->live_ops[op->id]; op = op->parent->owner) {
        l->live_ops[op->id] = true;
        need_all(l, values_slice(op->args, 0, fixed_args(op)));
        if (is_control(op)) continue;
        if (op->code == OP_MAP) need_failing_operands(l, op);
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
    if (op->code == OP_MAP && !value->op) need_operand(l, op, position);
}

/* The object that an op writes to, if that matters only to the object's readers; else NULL. */
static Value *private_target(const Op *op) {
    if (op->code == OP_CELL_STORE) return arg(op, 0);
    bool appends = op->code == OP_RUNTIME && op->runtime.call == RT_list_insert;
    if (op->code != OP_STORE && op->code != OP_ASSIGN && op->code != OP_ATOMIC && !appends) return NULL;
    Value *target = arg(op, op->code == OP_ASSIGN ? op->args.count - 3 : 0);
    bool is_new = defined_by(target, OP_ALLOC) || defined_by(target, OP_RUNTIME);
    return is_new && (target->op->marks & MARK_PRIVATE) ? target : NULL;
}

static bool has_effect(const Liveness *l, const Op *op) {
    if (op->code == OP_BUFFER || op->code == OP_REDUCE || is_staged(op))
        return tensor_effects(l->scratch, tensor_operands(op)) & (WRITES | FAILS);
    if (op->code == OP_YIELD || op->code == OP_UNREACHABLE || private_target(op)) return false;
    if (op->code == OP_RUNTIME && (op->runtime.call == RT_list_new || op->runtime.call == RT_buffer_clone))
        return false;
    return op_flags(op) & (WRITES | FAILS | CONVERGENT | TERMINATES);
}

static void find_effects(Liveness *l, const Region *region) {
    EACH_OP (op, region) {
        if (has_effect(l, op)) keep(l, op);
        if (private_target(op)) PUSH(l->scratch, l->private_writes, op);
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

static void prune_operands(const Liveness *l, Op *map) {
    ValueList *params = &map->regions[0]->params;
    int kept = map->tensor.type.rank;
    for (int i = kept, position = 0; i < map->args.count; i++) {
        Value *operand = arg(map, i);
        if (l->live_values[params->items[position]->id]) map->args.items[kept++] = operand;
        position += operand->op->tensor.type.parts;
    }
    map->args.count = kept;
    prune(l, params, 0, *params, true);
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
        if (op->code == OP_MAP) prune_operands(l, op);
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
        for (int i = 0; i < l.private_writes.count; i++)
            if (l.live_values[private_target(l.private_writes.items[i])->id]) keep(&l, l.private_writes.items[i]);
    }
    sweep(&l, fn->body);
    arena_release(scratch, mark);
    func_number(module, fn);
}
