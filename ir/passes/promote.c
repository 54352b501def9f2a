/* Turns the elements of a small array into values, if every access has a constant position and every store is in the
 * array's own region. */
#include "ir/passes/passes.h"

enum { MOST_BYTES = 512 };

typedef struct {
    const Op *access; /* the first, which gives the type */
    bool stays;
    Value **elements;
} Candidate;

static bool is_small(const Value *buffer) {
    if (!defined_by(buffer, OP_ALLOC)) return false;
    const Value *bytes = arg(buffer->op, 0);
    return bytes->is_constant && bytes->integer > 0 && bytes->integer <= MOST_BYTES;
}

static bool note_uses(const Op *op, void *candidates) {
    EACH (i, op->args) {
        const Value *buffer = arg(op, i);
        if (!is_small(buffer)) continue;
        Candidate *c = (Candidate *)candidates + buffer->id;
        bool is_plain = op->code == OP_LOAD || (op->code == OP_STORE && op->parent == buffer->op->parent);
        if (is_plain && !c->access) c->access = op;
        c->stays |=
            !is_plain || type_accessed(op) != type_accessed(c->access) || !arg(op, 1)->is_constant ||
            (uint64_t)arg(op, 1)->integer >= (uint64_t)arg(buffer->op, 0)->integer / type_bytes(type_accessed(op));
    }
    return false;
}

static Candidate *promoted(Candidate *candidates, const Value *buffer) {
    return is_small(buffer) && candidates[buffer->id].access && !candidates[buffer->id].stays ? &candidates[buffer->id]
                                                                                              : NULL;
}

static bool is_promoted(const Op *op, void *candidates) {
    return op->code == OP_ALLOC && promoted(candidates, result(op));
}

static bool intercept(Rewriter *rw, Op *op) {
    if (op->code != OP_ALLOC && op->code != OP_LOAD && op->code != OP_STORE) return false;
    Candidate *c = promoted(rw->data, op->code == OP_ALLOC ? result(op) : arg(op, 0));
    if (!c) return false;
    if (op->code == OP_ALLOC) {
        c->elements = NEW_ARRAY(rw->b.module->arena, Value *, arg(op, 0)->integer);
        return true;
    }
    Value **element = &c->elements[arg(op, 1)->integer];
    if (op->code == OP_STORE)
        *element = mapped(rw, arg(op, 2));
    else
        map_value(rw, result(op), *element ? *element : const_blank(rw->b.module, result(op)->type));
    return true;
}

static bool makes_small_array(const Op *op, void *unused) {
    (void)unused;
    return op->code == OP_ALLOC && is_small(result(op));
}

void promote_elements_of(Module *module, Func *fn) {
    if (!region_find(fn->body, makes_small_array, NULL)) return;
    carry_small_state(module, fn);
    func_number(module, fn);
    Candidate *candidates = NEW_ARRAY(module->arena, Candidate, fn->value_count);
    region_find(fn->body, note_uses, candidates);
    if (!region_find(fn->body, is_promoted, candidates)) return;
    rewrite_func(module, fn, intercept, candidates);
    remove_dead(module, fn);
}
