/* Drops a load of an element that has been loaded on the way there, with no write in between.
 *
 * LLVM would do the same, but too late: in `if a[i] > most: most = a[i]` the second load is all that keeps a branch
 * from being a select, and in vector code it would be a masked load under a test of the mask. */
#include "backend_cpu/cpu.h"
#include "ir/passes/passes.h"

enum { MOST_REMEMBERED = 16 };

typedef struct {
    const Op *loads[MOST_REMEMBERED];
    int count; /* of all that have been seen; the oldest are overwritten */
} Memory;

static Value *earlier_load(const Memory *memory, const Op *load) {
    for (int i = 0; i < memory->count && i < MOST_REMEMBERED; i++) {
        const Op *other = memory->loads[i];
        if (arg(other, 0) == arg(load, 0) && arg(other, 1) == arg(load, 1) && result(other)->type == result(load)->type)
            return result(other);
    }
    return NULL;
}

/* Returns whether some arm of a branch has a reload. */
static bool find_reloads(const Region *region, Memory memory, Value **earlier) {
    bool is_worthwhile = false;
    EACH_OP (op, region) {
        bool writes = op_effects(op) & (WRITES | CONVERGENT);
        if (op->code == OP_LOAD) {
            Value *known = earlier[result(op)->id] = earlier_load(&memory, op);
            if (!known) memory.loads[memory.count++ % MOST_REMEMBERED] = op;
            is_worthwhile |= known && region->owner && region->owner->code == OP_IF;
        }
        bool starts_afresh = op->code != OP_IF && op->code != OP_BLOCK;
        EACH_REGION (inner, op) is_worthwhile |= find_reloads(inner, starts_afresh ? (Memory){0} : memory, earlier);
        if (writes) memory.count = 0;
    }
    return is_worthwhile;
}

static bool reuse(Rewriter *rw, Op *op) {
    Value *known = op->code == OP_LOAD ? ((Value **)rw->data)[result(op)->id] : NULL;
    if (known) map_value(rw, result(op), mapped(rw, known));
    return known;
}

void drop_reloads(Module *module, Func *fn) {
    Value **earlier = NEW_ARRAY(&module->cx->scratch, Value *, fn->value_count);
    if (module->checks_races || !find_reloads(fn->body, (Memory){0}, earlier)) return;
    rewrite_func(module, fn, reuse, (void *)earlier);
    remove_dead(module, fn);
}
