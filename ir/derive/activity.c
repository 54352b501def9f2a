/* Which values depend on the inputs, and which buffers may be the same. */
#include "ir/derive/derive.h"

bool is_active(const Activity *a, const Value *value) {
    return !value->is_constant && a->is_active[value->id];
}

bool any_active(const Activity *a, ValueList values) {
    EACH (i, values)
        if (is_active(a, values.items[i])) return true;
    return false;
}

AliasClass *class_of_buffer(const Activity *a, const Value *buffer) {
    int id = buffer->id;
    while (a->classes[id].parent != id) id = a->classes[id].parent = a->classes[a->classes[id].parent].parent;
    return &a->classes[id];
}

static bool is_made_after(const Value *buffer, const Value *other) {
    return (defined_by(buffer, OP_ALLOC) || defined_by(buffer, OP_BUFFER)) && other->id < buffer->id;
}

bool may_be_same(const Activity *a, const Value *buffer, const Value *other) {
    return !buffer->is_constant && !other->is_constant && class_of_buffer(a, buffer) == class_of_buffer(a, other) &&
           !is_made_after(buffer, other) && !is_made_after(other, buffer);
}

bool may_follow(const Op *later, const Op *earlier, const Region *region) {
    for (const Op *op = earlier; op->parent != region; op = op->parent->owner)
        if (op_is_loop(op->parent->owner) || op->parent->owner->code == OP_REPEAT) earlier = op->parent->owner;
    return later->id > earlier->id;
}

Value *source_of(const Op *op) {
    return op->code == OP_LOAD ? arg(op, 0) : op->code == OP_READ ? read_buffer(op) : NULL;
}

Value *target_of(const Op *op) {
    if (op->code == OP_ASSIGN) return arg(op, op->args.count - 3);
    return op->code == OP_STORE || op->code == OP_ATOMIC ? arg(op, 0) : NULL;
}

Type type_moved(const Op *op) {
    const Value *data = source_of(op) ? result(op) : arg(op, op->code == OP_ASSIGN ? op->args.count - 1 : 2);
    return data->type == TY_TENSOR ? data->op->tensor.type.element : data->type;
}

ValueList item_stored_by(const Op *op) {
    if (op->code != OP_RUNTIME) return (ValueList){0};
    RuntimeCall call = op->runtime.call;
    return values_from(op->args, call == RT_list_insert ? 4 : call == RT_list_replace ? 2 : op->args.count);
}

bool only_prints(const Op *op) {
    return op->code == OP_RUNTIME && (op->runtime.call == RT_print || op->runtime.call == RT_flush);
}

static bool can_be_active(const Value *value) {
    if (value->is_constant) return false;
    Type type = value->type == TY_TENSOR ? value->op->tensor.type.element : value->type;
    return type_is_float(type) || type_is_reference(type);
}

static void activate(Activity *a, const Value *value, bool holds) {
    if (!holds || !can_be_active(value) || a->is_active[value->id]) return;
    a->is_active[value->id] = a->changed = true;
}

static void receive(Activity *a, const Value *value, bool holds) {
    if (!holds || value->is_constant || a->receives[value->id]) return;
    a->receives[value->id] = a->is_active[value->id] = a->changed = true;
}

static void unite(Activity *a, const Value *x, const Value *y) {
    AliasClass *kept = class_of_buffer(a, x), *merged = class_of_buffer(a, y);
    if (kept == merged) return;
    merged->parent = kept->parent;
    kept->is_shared = true;
}

/* What is stored through one name of a buffer is seen through the names that it came from. */
static void flow(Activity *a, const Value *from, const Value *to) {
    activate(a, to, is_active(a, from));
    if (from->is_constant || !type_is_reference(from->type) || !type_is_reference(to->type)) return;
    receive(a, from, a->receives[to->id]);
    unite(a, from, to);
}

static void flow_all(Activity *a, ValueList from, ValueList to) {
    for (int i = 0; i < from.count && i < to.count; i++) flow(a, from.items[i], to.items[i]);
}

static ValueList yielded(const Region *region) {
    return region_yield(region) ? region->last->args : (ValueList){0};
}

static void visit_carried(Activity *a, const Op *op, int first_arg, int first_param) {
    ValueList carried = values_from(op->regions[0]->params, first_param);
    flow_all(a, values_from(op->args, first_arg), carried);
    flow_all(a, yielded(op->regions[0]), carried);
    flow_all(a, carried, op->results);
    flow_all(a, op->results, carried);
}

static void visit_map(Activity *a, const Op *op) {
    ValueList operands = tensor_operands(op);
    int next = 0;
    EACH (i, operands)
        for (int part = 0; part < operands.items[i]->op->tensor.type.parts; part++)
            activate(a, param(op->regions[0], next++), is_active(a, operands.items[i]));
    activate(a, result(op), any_active(a, yielded(op->regions[0])));
}

/* What the runtime makes from an active array is active, unless it is plainly integers, as positions are. */
static bool holds_floats(const Op *op, void *buffer) {
    EACH (i, op->args)
        if (arg(op, i) == buffer) return !source_of(op) || can_be_active(result(op));
    return false;
}

static void visit_opaque(Activity *a, const Op *op) {
    ValueList item = item_stored_by(op);
    EACH (i, item) {
        flow(a, item.items[i], arg(op, 0));
        receive(a, arg(op, 0), is_active(a, item.items[i]));
    }
    bool is_flat = op->code == OP_RUNTIME && op->runtime.call == RT_round_decimal;
    if (item.count || is_flat || !any_active(a, op->args)) return;
    EACH (i, op->results) {
        Value *value = op->results.items[i];
        bool is_text = op->code == OP_RUNTIME && value->type == TY_OBJECT;
        if (value->type == TY_BUFFER ? region_find(op->parent, holds_floats, value) != NULL : !is_text)
            activate(a, value, true);
    }
}

static bool visit(const Op *op, void *data) {
    Activity *a = data;
    switch (op->code) {
    case OP_IF:
    case OP_BLOCK:
        EACH_REGION (inner, op) flow_all(a, yielded(inner), op->results);
        break;
    case OP_EXIT: flow_all(a, op->args, op->target->results); break;
    case OP_FOR: visit_carried(a, op, 3, 1); break;
    case OP_LOOP:
    case OP_REPEAT: visit_carried(a, op, 0, 0); break;
    case OP_PARALLEL:
        visit_carried(a, op, op->number, op->number);
        for (int side = 0; side < 2 && op->regions[1]; side++)
            flow_all(a, op->results, values_from(op->regions[1]->params, side * op->results.count));
        break;
    case OP_SELECT: flow_all(a, values_from(op->args, 1), VALUES(result(op), result(op))); break;
    case OP_LIST_LOAD: flow(a, arg(op, 0), result(op)); break;
    case OP_LOAD:
    case OP_READ: activate(a, result(op), is_active(a, source_of(op))); break;
    case OP_STORE:
    case OP_ATOMIC: receive(a, arg(op, 0), is_active(a, arg(op, 2))); break;
    case OP_ASSIGN: receive(a, target_of(op), any_active(a, tensor_operands(op))); break;
    case OP_MAP: visit_map(a, op); break;
    case OP_REDUCE:
        EACH (i, op->results)
            activate(a, op->results.items[i], a->is_used[op->results.items[i]->id] && any_active(a, op->args));
        break;
    case OP_BROADCAST:
    case OP_REDUCE_AXES:
    case OP_DOT:
    case OP_BUFFER: activate(a, result(op), any_active(a, op->args)); break;
    case OP_TIE:
        activate(a, result(op), !arg(op, 1)->is_constant);
        if (op->number) unite(a, arg(op, 0), result(op));
        break;
    case OP_BACKWARD:
        EACH (i, op->args) receive(a, arg(op, i), any_active(a, yielded(op->regions[0])));
        break;
    case OP_SEED: activate(a, result(op), true); break;
    case OP_WITH_DERIVATIVE: activate(a, result(op), is_active(a, arg(op, 1))); break;
    case OP_CALL:
    case OP_RUNTIME: visit_opaque(a, op); break;
    default:
        if (has_rule(op)) activate(a, result(op), any_active(a, op->args));
    }
    return false;
}

static bool note_uses(const Op *op, void *data) {
    Activity *a = data;
    EACH (i, op->args)
        if (!arg(op, i)->is_constant) a->is_used[arg(op, i)->id] = true;
    return false;
}

/* A function that was not inlined may return any buffer that it was given. */
static bool unite_through_calls(const Op *op, void *data) {
    for (int i = 0; op->code == OP_CALL && i < op->results.count; i++)
        EACH (k, op->args)
            if (!arg(op, k)->is_constant && type_is_reference(arg(op, k)->type) &&
                type_is_reference(op->results.items[i]->type))
                unite(data, arg(op, k), op->results.items[i]);
    return false;
}

static bool note_accesses(const Op *op, void *data) {
    const Activity *a = data;
    bool is_opaque = (op->code == OP_CALL || op->code == OP_RUNTIME) && !item_stored_by(op).count;
    EACH (i, op->args) {
        if (arg(op, i)->is_constant || !type_is_reference(arg(op, i)->type)) continue;
        AliasClass *class = class_of_buffer(a, arg(op, i));
        bool fetches = op->code == OP_ATOMIC && a->is_used[result(op)->id];
        class->is_read |= is_opaque || fetches || arg(op, i) == source_of(op);
        class->is_written |= arg(op, i) == target_of(op) || (is_opaque && (op_flags(op) & WRITES));
    }
    return false;
}

Activity analyse_activity(Module *module, Func *fn) {
    func_number(module, fn);
    Arena *arena = module->arena;
    int count = fn->value_count;
    Activity a = {NEW_ARRAY(arena, bool, count), NEW_ARRAY(arena, bool, count), NEW_ARRAY(arena, bool, count),
                  NEW_ARRAY(arena, AliasClass, count), true};
    for (int id = 0; id < count; id++) a.classes[id].parent = id;
    const Value *external = NULL;
    EACH (i, fn->body->params) {
        if (!type_is_reference(param(fn->body, i)->type)) continue;
        if (external) unite(&a, external, param(fn->body, i));
        external = param(fn->body, i);
    }
    region_find(fn->body, note_uses, &a);
    region_find(fn->body, unite_through_calls, &a);
    while (a.changed) {
        a.changed = false;
        region_find(fn->body, visit, &a);
    }
    region_find(fn->body, note_accesses, &a);
    if (external) class_of_buffer(&a, external)->is_external = true;
    return a;
}

static bool is_concerned(const Op *op, void *data) {
    const Activity *a = data;
    return any_active(a, op->results) || any_active(a, op->args) || target_of(op);
}

bool takes_part(const Activity *a, const Op *op) {
    EACH_REGION (inner, op)
        if (region_find(inner, is_concerned, (void *)a)) return true;
    return is_concerned(op, (void *)a);
}

bool only_sums(const Region *combine, ValueList totals, const Activity *a) {
    ValueList sums = yielded(combine);
    EACH (i, sums) {
        if (totals.count && !is_active(a, totals.items[i])) continue;
        const Op *add = sums.items[i]->op;
        if (!add || add->code != OP_FADD || arg(add, 0) == arg(add, 1)) return false;
        for (int side = 0; side < 2; side++)
            if (arg(add, side) != param(combine, i) && arg(add, side) != param(combine, sums.count + i)) return false;
    }
    return true;
}
