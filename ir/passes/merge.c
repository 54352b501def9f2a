/* Merges neighbouring array loops of one shape, for the CPU.
 *
 * Fusion joins an expression to its one reader. What is left, above all in a derivative, is a run of short loops that
 * each store an array for the next ones to load. If they meet only at the element that an iteration is at, they can be
 * one loop: it costs one launch, shares its loads and its sines, and drops the arrays that nothing else reads.
 *
 * Needs: checks removed, since a loop that can fail stays as it is. */
#include "ir/passes/passes.h"

enum { MOST_OPS = 200, MOST_ACCESSES = 48 };

typedef struct {
    bool *escapes; /* by value: a buffer that is used other than by loading and storing */
    bool has_changed;
} Merger;

static bool note_escapes(const Op *op, void *escapes) {
    for (int i = is_load_or_store(op); i < op->args.count; i++)
        if (defined_by(arg(op, i), OP_ALLOC)) ((bool *)escapes)[arg(op, i)->id] = true;
    return false;
}

/* Whether no other name can stand for a new buffer: it is never passed on, or the other is older or also new. */
static bool is_apart_from(const Merger *m, const Value *fresh, const Value *other) {
    if (!defined_by(fresh, OP_ALLOC) || fresh == other) return false;
    bool is_older = !other->op && other->region && (other->region == fresh->op->parent || !other->region->owner);
    return !m->escapes[fresh->id] || defined_by(other, OP_ALLOC) || is_older;
}

static bool may_share_buffer(const Merger *m, const Op *a, const Op *b) {
    return !is_apart_from(m, arg(a, 0), arg(b, 0)) && !is_apart_from(m, arg(b, 0), arg(a, 0));
}

/* A flat loop over an array, with straight code that cannot fail. */
static bool is_plain_loop(const Op *op) {
    if (op->code != OP_PARALLEL || op->marks != MARK_ARRAY_OP || op->number != 1 || op->results.count) return false;
    EACH_OP (inner, op->regions[0])
        if (!is_load_or_store(inner) && inner->code != OP_YIELD && !(op_flags(inner) & SPECULATES)) return false;
    return true;
}

static bool is_at_own_element(const Op *access) {
    return access->parent->owner && access->parent->owner->code == OP_PARALLEL &&
           arg(access, 1) == param(access->parent, 0);
}

/* Whether the loop's accesses could tell if another access came before them, in any iteration but the same one. */
static bool conflicts(const Merger *m, const Op *loop, const Op *other, bool is_in_step) {
    EACH_OP (op, loop->regions[0]) {
        if (!is_load_or_store(op) || (op->code == OP_LOAD && other->code == OP_LOAD) || !may_share_buffer(m, op, other))
            continue;
        if (!is_in_step || !is_at_own_element(op) || !is_at_own_element(other) ||
            type_accessed(op) != type_accessed(other))
            return true;
    }
    return false;
}

static bool can_pass(const Merger *m, const Op *loop, const Op *op) {
    if (is_load_or_store(op)) return !conflicts(m, loop, op, false);
    return op->code == OP_ALLOC || op->code == OP_LIST_LOAD || (op_flags(op) & SPECULATES);
}

static bool can_merge(const Merger *m, const Op *first, const Op *second) {
    if (!is_plain_loop(second) || arg(first, 0) != arg(second, 0)) return false;
    int accesses = 0;
    EACH_OP (op, first->regions[0]) accesses += is_load_or_store(op);
    EACH_OP (op, second->regions[0]) {
        accesses += is_load_or_store(op);
        if (is_load_or_store(op) && conflicts(m, first, op, true)) return false;
    }
    return accesses <= MOST_ACCESSES && region_size(first->regions[0]) + region_size(second->regions[0]) <= MOST_OPS;
}

/* The value that an earlier op of the iteration has left in a load's element, or has read there; or NULL. */
static Value *known_element(const Merger *m, const Op *load) {
    for (const Op *op = load->prev; op; op = op->prev) {
        if (!is_load_or_store(op)) continue;
        if (arg(op, 0) == arg(load, 0) && arg(op, 1) == arg(load, 1) && type_accessed(op) == type_accessed(load))
            return op->code == OP_STORE ? arg(op, 2) : result(op);
        if (op->code == OP_STORE && may_share_buffer(m, op, load)) return NULL;
    }
    return NULL;
}

static void forward_elements(const Merger *m, const Region *body) {
    EACH_OP (op, body) {
        Value *known = op->code == OP_LOAD ? known_element(m, op) : NULL;
        if (!known) continue;
        if (defined_by(arg(op, 0), OP_ALLOC)) arg(op, 0)->op->marks |= MARK_PRIVATE;
        replace_uses(body, result(op), known);
        op_remove(op);
    }
}

/* The first loop's body goes to the front of the second's. */
static void merge(Merger *m, Op *first, Op *second) {
    Region *from = first->regions[0], *to = second->regions[0];
    Op *front = to->first;
    replace_uses(from, param(from, 0), param(to, 0));
    EACH_OP (op, from) {
        if (op->code == OP_YIELD) break;
        op_remove(op);
        op_insert(op, to, front);
    }
    op_remove(first);
    forward_elements(m, to);
    m->has_changed = true;
}

static void merge_in(Merger *m, const Region *region, bool repeats) {
    EACH_OP (op, region) {
        if (op->code != OP_PARALLEL)
            EACH_REGION (inner, op) merge_in(m, inner, repeats || op_is_loop(op));
        if (!repeats || !is_plain_loop(op)) continue;
        Op *next = op->next;
        while (can_pass(m, op, next)) next = next->next;
        if (can_merge(m, op, next)) merge(m, op, next);
    }
}

void merge_loops(Module *module) {
    if (module->targets_gpu || module->checks_races) return;
    EACH (i, module->funcs) {
        Func *fn = module->funcs.items[i];
        if (!(fn->effects & LAUNCHES)) continue;
        ArenaMark mark = arena_mark(&module->cx->scratch);
        Merger m = {NEW_ARRAY(&module->cx->scratch, bool, fn->value_count), false};
        region_find(fn->body, note_escapes, m.escapes);
        merge_in(&m, fn->body, fn->kind != FUNC_ENTRY);
        arena_release(&module->cx->scratch, mark);
        if (m.has_changed) simplify_func(module, fn);
    }
}
