/* Questions about the IR's structure and effects. */
#include "ir/tensor.h"

typedef struct {
    Module *module;
    FuncList order, path;
    bool has_recursion;
} Ordering;

static unsigned order_callees(Ordering *ordering, const Op *op);

/* With an ordering, it visits the callees too and gives the region's effects, so that a module is walked only once. */
static unsigned number_region(Module *module, Func *fn, Region *region, Ordering *ordering) {
    unsigned effects = 0;
    EACH (i, region->params) param(region, i)->id = fn->value_count++;
    EACH_OP (op, region) {
        op->id = fn->size++;
        op->exits.count = 0;
        if (op->code == OP_EXIT) PUSH(module->arena, op->target->exits, op);
        if (ordering) effects |= order_callees(ordering, op);
        EACH_REGION (inner, op) effects |= number_region(module, fn, inner, ordering);
        EACH (i, op->results) op->results.items[i]->id = fn->value_count++;
    }
    return effects;
}

void func_number(Module *module, Func *fn) {
    fn->size = fn->value_count = 0;
    number_region(module, fn, fn->body, NULL);
}

unsigned op_flags(const Op *op) {
    switch (op->code) {
    case OP_CALL:
        if (op->callee->is_primitive) return op->callee->is_cold ? STABLE : PURE;
        return op->callee->effects ? op->callee->effects : STABLE;
    case OP_RUNTIME: return HOST | runtime_info[op->runtime.call].flags;
    default: return op_info[op->code].flags;
    }
}

static unsigned own_effects(const Op *op) {
    unsigned effects = op_flags(op) & EFFECTS;
    if (op->code == OP_ALLOC || op->code == OP_BUFFER || is_staged(op)) effects |= FAILS;
    if (op->code == OP_PARALLEL || op->code == OP_REDUCE || op->code == OP_REDUCE_AXES || op->code == OP_ASSIGN ||
        op->code == OP_BUFFER)
        effects |= LAUNCHES;
    return effects;
}

unsigned op_effects(const Op *op) {
    unsigned effects = own_effects(op);
    EACH_REGION (inner, op) effects |= region_effects(inner);
    return effects;
}

unsigned region_effects(const Region *region) {
    unsigned effects = 0;
    EACH_OP (op, region) effects |= op_effects(op);
    return effects;
}

enum { UNSEEN, IN_PROGRESS, FINISHED };

static void order_func(Ordering *ordering, Func *fn);

/* Gives the op's own effects, which those of its callees decide. */
static unsigned order_callees(Ordering *ordering, const Op *op) {
    if (op->code == OP_CALL) {
        order_func(ordering, op->callee);
        op->callee->call_count++;
    } else if (op->code == OP_LAUNCH) {
        order_func(ordering, op->launch->body);
        order_func(ordering, op->launch->combine);
        order_func(ordering, op->launch->chunk);
        order_func(ordering, op->launch->kernel);
    }
    return own_effects(op);
}

static void order_func(Ordering *ordering, Func *fn) {
    if (!fn || fn->visit == FINISHED) return;
    if (fn->visit == IN_PROGRESS) {
        for (int i = ordering->path.count - 1; ordering->path.items[i] != fn; i--)
            ordering->path.items[i]->is_recursive = true;
        fn->is_recursive = true;
        return;
    }
    fn->visit = IN_PROGRESS;
    PUSH(ordering->module->arena, ordering->path, fn);
    fn->size = fn->value_count = 0;
    fn->effects = number_region(ordering->module, fn, fn->body, ordering);
    ordering->has_recursion |= fn->is_recursive;
    ordering->path.count--;
    fn->visit = FINISHED;
    PUSH(ordering->module->arena, ordering->order, fn);
}

static void settle_effects(Module *module) {
    EACH (i, module->funcs) {
        Func *fn = module->funcs.items[i];
        fn->effects = fn->is_recursive ? FAILS : 0; /* it may run out of stack */
    }
    for (bool changed = true; changed;) {
        changed = false;
        EACH (i, module->funcs) {
            Func *fn = module->funcs.items[i];
            unsigned effects = fn->effects | region_effects(fn->body);
            changed |= effects != fn->effects;
            fn->effects = effects;
        }
    }
}

void module_order(Module *module) {
    Ordering ordering = {.module = module};
    EACH (i, module->funcs) {
        Func *fn = module->funcs.items[i];
        fn->visit = UNSEEN;
        fn->call_count = 0;
    }
    EACH (i, module->funcs)
        if (module->funcs.items[i]->is_root) order_func(&ordering, module->funcs.items[i]);
    module->funcs = ordering.order;
    if (ordering.has_recursion) settle_effects(module);
}

int region_size(const Region *region) {
    int size = 0;
    EACH_OP (op, region) {
        size++;
        EACH_REGION (inner, op) size += region_size(inner);
    }
    return size;
}

bool region_ended(const Region *region) {
    return region->last && (op_info[region->last->code].flags & TERMINATES);
}

Op *region_yield(const Region *region) {
    return region->last && region->last->code == OP_YIELD ? region->last : NULL;
}

bool op_is_inside(const Op *op, const Op *outer) {
    for (op = op->parent->owner; op; op = op->parent->owner)
        if (op == outer) return true;
    return false;
}

bool value_is_inside(const Value *value, const Op *outer) {
    if (value->is_constant) return false;
    if (value->op) return op_is_inside(value->op, outer);
    const Op *owner = value->region->owner;
    return owner && (owner == outer || op_is_inside(owner, outer));
}

bool op_is_loop(const Op *op) {
    return op->code == OP_FOR || op->code == OP_LOOP || op->code == OP_REPEAT || op->code == OP_PARALLEL ||
           op->code == OP_VECTOR_FOR;
}

Op *enclosing_loop(const Region *region) {
    Op *op = region->owner;
    while (op && !op_is_loop(op)) op = op->parent->owner;
    return op;
}

bool in_parallel_region(const Region *region) {
    for (const Op *op = region->owner; op; op = op->parent->owner)
        if (op->code == OP_PARALLEL || op->code == OP_MAP || op->code == OP_REDUCE || op->code == OP_REDUCE_AXES ||
            op->code == OP_BATCH)
            return true;
    return false;
}

Op *region_find(const Region *region, bool (*test)(const Op *op, void *data), void *data) {
    EACH_OP (op, region) {
        if (test(op, data)) return op;
        EACH_REGION (inner, op) {
            Op *found = region_find(inner, test, data);
            if (found) return found;
        }
    }
    return NULL;
}

static bool test_loop(const Op *op, void *unused) {
    (void)unused;
    return op_is_loop(op);
}

static bool has_code(const Op *op, void *code) {
    return op->code == *(Opcode *)code;
}

bool region_has(const Region *region, Opcode code) {
    return region_find(region, has_code, &code);
}

static bool prints(const Op *op, void *unused) {
    (void)unused;
    return is_print(op);
}

bool region_prints(const Region *region) {
    return region_find(region, prints, NULL) != NULL;
}

bool region_has_loop(const Region *region) {
    return region_find(region, test_loop, NULL) != NULL;
}

static bool test_escape(const Op *op, void *outer) {
    return op->code == OP_EXIT && op->target != outer && !op_is_inside(op->target, outer);
}

bool op_has_escape(const Op *op) {
    EACH_REGION (inner, op)
        if (region_find(inner, test_escape, (void *)op)) return true;
    return false;
}

typedef struct {
    Module *module;
    const Op *outer;
    ValueList *captures;
} Capturing;

static bool collect_captures(const Op *op, void *data) {
    Capturing *capturing = data;
    EACH (i, op->args) {
        Value *value = arg(op, i);
        bool is_new = !value->is_constant && !value_is_inside(value, capturing->outer);
        EACH (k, *capturing->captures) is_new &= capturing->captures->items[k] != value;
        if (is_new) PUSH(capturing->module->arena, *capturing->captures, value);
    }
    return false;
}

void op_collect_captures(Module *module, const Op *op, ValueList *captures) {
    Capturing capturing = {module, op, captures};
    EACH_REGION (inner, op) region_find(inner, collect_captures, &capturing);
}

int64_t for_trip_count(const Op *op) {
    if (!arg(op, 0)->is_constant || !arg(op, 1)->is_constant || !arg(op, 2)->is_constant) return -1;
    __int128 distance = (__int128)arg(op, 1)->integer - arg(op, 0)->integer, step = arg(op, 2)->integer;
    if (step == 0) return -1;
    __int128 count = (distance + step - (step > 0 ? 1 : -1)) / step;
    return count < 0 ? 0 : count > INT64_MAX ? -1 : (int64_t)count;
}
