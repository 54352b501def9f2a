/* Reference counting.
 *
 * A function borrows its arguments and owns every other reference that it has, each in a numbered slot. A slot is
 * released after the value's last use, or when control leaves its region. Slots are numbered in program order, so all
 * that a region owns is one range, and a failing function simply releases every slot.
 *
 * Must run last: the ops that it adds cannot be copied. */
#include "ir/kernel.h"
#include "ir/passes/passes.h"

typedef struct {
    Value *value;
    int slot;
} Owned;

typedef struct {
    Module *module;
    Func *fn;
    int *last_use;    /* by value: the last op of its own region that uses it, at any depth */
    int *slot_of;     /* by value */
    int *depth_of;    /* by block: how much was owned on entering it */
    VEC(Owned) owned; /* a released entry has no value */
} Counter;

static bool note_uses(const Op *op, void *data) {
    Counter *c = data;
    EACH (i, op->args) {
        const Value *value = arg(op, i);
        if (value->is_constant || value->type < TY_BUFFER) continue;
        const Region *home = value->op ? value->op->parent : value->region;
        const Op *user = op;
        while (user->parent != home) user = user->parent->owner;
        c->last_use[value->id] = user->id;
    }
    return false;
}

static Op *add(const Counter *c, Region *region, Op *before, Opcode code, ValueList args, int first, int count) {
    Op *op = build_op(&(Builder){.module = c->module, .region = region, .before = before}, code, args);
    op->slots.first = first;
    op->slots.count = count;
    return op;
}

static void own(Counter *c, Value *value, Region *region, Op *before) {
    bool is_cell = value->type == TY_CELL && type_is_reference((Type)value->op->number);
    if (!type_is_reference(value->type) && !is_cell) return;
    int slot = c->slot_of[value->id] = c->fn->slot_count++;
    if (!is_cell) add(c, region, before, OP_HOLD, VALUES(value), slot, 1);
    PUSH(c->module->arena, c->owned, (Owned){value, slot});
}

static void retain_all(const Counter *c, ValueList values, Op *before) {
    EACH (i, values)
        if (type_is_reference(values.items[i]->type) && !values.items[i]->is_constant)
            add(c, before->parent, before, OP_RETAIN, VALUES(values.items[i]), 0, 0);
}

static void drop_from(const Counter *c, int depth, Op *before) {
    int first = -1, last = -1;
    for (int i = depth; i < c->owned.count; i++) {
        if (!c->owned.items[i].value) continue;
        last = c->owned.items[i].slot;
        if (first < 0) first = last;
    }
    if (first >= 0) add(c, before->parent, before, OP_DROP, (ValueList){0}, first, last - first + 1);
}

static void drop_finished(Counter *c, int depth, int op_id, Op *before) {
    for (int i = depth; i < c->owned.count; i++) {
        Owned *owned = &c->owned.items[i];
        if (!owned->value || c->last_use[owned->value->id] > op_id) continue;
        add(c, before->parent, before, OP_DROP, (ValueList){0}, owned->slot, 1);
        owned->value = NULL;
    }
    while (c->owned.count > depth && !c->owned.items[c->owned.count - 1].value) c->owned.count--;
}

/* A cell that holds a reference is a slot. */
static void convert_cell_access(const Counter *c, Op *op) {
    if (!type_is_reference((Type)arg(op, 0)->op->number)) return;
    int slot = c->slot_of[arg(op, 0)->id];
    if (op->code == OP_CELL_STORE) {
        retain_all(c, values_from(op->args, 1), op);
        add(c, op->parent, op, OP_DROP, (ValueList){0}, slot, 1);
    }
    op->code = op->code == OP_CELL_STORE ? OP_HOLD : OP_HELD;
    op->args = values_from(op->args, 1);
    op->slots.first = slot;
    op->slots.count = 1;
}

static void count_region(Counter *c, Region *region) {
    int depth = c->owned.count;
    Op *first = region->first;
    if (region->owner)
        EACH (i, region->params) own(c, param(region, i), region, first);
    for (Op *op = first, *next; op; op = next) {
        next = op->next;
        int first_slot = c->fn->slot_count;
        if (op->code == OP_CELL_LOAD || op->code == OP_CELL_STORE) convert_cell_access(c, op);
        if (op->code == OP_FOR || op->code == OP_LOOP || op->code == OP_YIELD || op->code == OP_EXIT)
            retain_all(c, op->args, op);
        if (op->code == OP_YIELD || op->code == OP_EXIT)
            drop_from(c, op->code == OP_EXIT ? c->depth_of[op->target->id] : depth, op);
        c->depth_of[op->id] = c->owned.count;
        EACH_REGION (inner, op) {
            int tried = c->fn->slot_count - first_slot;
            count_region(c, inner);
            if (op->code == OP_TRY && inner == op->regions[1] && tried)
                add(c, inner, inner->first, OP_DROP, (ValueList){0}, first_slot, tried);
        }
        if (!next) break;
        if (op->code == OP_SELECT || op->code == OP_LOAD || op->code == OP_LIST_LOAD || op->code == OP_HELD)
            retain_all(c, op->results, next);
        if (op->code != OP_SCRATCH && !op_is_storage(op))
            EACH (i, op->results) own(c, op->results.items[i], region, next);
        drop_finished(c, depth, op->id, next);
    }
    c->owned.count = depth;
}

void count_references(Module *module) {
    Arena *scratch = &module->cx->scratch;
    EACH (i, module->funcs) {
        Func *fn = module->funcs.items[i];
        if (fn->kind == FUNC_KERNEL) continue;
        ArenaMark mark = arena_mark(scratch);
        Counter c = {module,
                     fn,
                     NEW_ARRAY(scratch, int, fn->value_count),
                     NEW_ARRAY(scratch, int, fn->value_count),
                     NEW_ARRAY(scratch, int, fn->size),
                     {0}};
        region_find(fn->body, note_uses, &c);
        count_region(&c, fn->body);
        arena_release(scratch, mark);
    }
}
