/* Replaces each `derive` region of a function with code that also computes its derivatives. Inner regions go first, so
 * an outer one differentiates ordinary code. */
#include "ir/derive/derive.h"
#include "ir/passes/passes.h"

Func *detached_func(Module *module, const Loc *loc) {
    Func *fn = NEW(module->arena, Func);
    *fn = (Func){.name = "derived", .body = region_new(module, NULL), .loc = loc};
    return fn;
}

/* The old function is about to be dropped, and is not the one that the caller is rewriting. */
static Func *outline(Module *module, const Op *op, ValueList captures) {
    Func *fn = detached_func(module, op->loc);
    Rewriter rw = rewriter_new(module, fn, NULL, NULL);
    EACH (i, captures) copy_param(&rw, captures.items[i]);
    ValueList results = copy_inline(&rw, op->regions[0], (ValueList){0});
    if (!region_ended(fn->body)) build_op(&rw.b, OP_YIELD, results);
    return fn;
}

Func *sweep(Module *module, Func *fn, DeriveMode mode) {
    Deriver d = {.activity = prepare_to_derive(module, fn, mode), .mode = mode};
    d.duals = NEW_ARRAY(module->arena, Value *, fn->value_count);
    d.adjoints = NEW_ARRAY(module->arena, Value *, fn->value_count);
    d.records = NEW_ARRAY(module->arena, Record, fn->size);
    Func *derived = detached_func(module, fn->loc);
    d.rw = rewriter_new(module, derived, sweep_forward, &d);
    EACH (i, fn->body->params) copy_param(&d.rw, param(fn->body, i));
    shadow_externals(&d, fn);
    ValueList results = copy_inline(&d.rw, fn->body, (ValueList){0});
    if (region_ended(derived->body)) return derived;
    if (mode != DERIVE_FORWARD) {
        enter_scope(&d, fn->body, NULL, NULL, NULL);
        sweep_backward(&d, fn->body,
                       mode == DERIVE_REVERSE ? VALUES(const_real(module, results.items[0]->type, 1)) : (ValueList){0});
    }
    build_op(&d.rw.b, OP_YIELD, results);
    drop_needless_undoings(&d, derived);
    return derived;
}

static bool is_derive(const Op *op, void *unused) {
    (void)unused;
    return op->code == OP_DERIVE;
}

/* The region becomes the body of a call, to be inlined once nothing is walking the function. */
static void derive_region(Module *module, Op *op) {
    ValueList captures = {0};
    op_collect_captures(module, op, &captures);
    Func *fn = outline(module, op, captures);
    derive_func(module, fn);
    Func *derived = sweep(module, fn, (DeriveMode)op->number);
    EACH (i, op->results) PUSH(module->arena, derived->result_types, op->results.items[i]->type);
    op->code = OP_CALL;
    op->args = captures;
    op->regions[0] = NULL;
    op->callee = derived;
    op->marks = MARK_PRIVATE;
}

static bool inline_derived(Rewriter *rw, Op *op) {
    if (op->code != OP_CALL) return false;
    if (op->marks & MARK_PRIVATE) {
        map_values(rw, op->results, copy_inline(rw, op->callee->body, mapped_list(rw, op->args)));
        return true;
    }
    if (!op->callee->is_rule) return false;
    inline_call(rw, op);
    return true;
}

void finish_derived(Module *module, Func *fn) {
    rewrite_func(module, fn, inline_derived, NULL);
    simplify_func(module, fn);
    promote_elements_of(module, fn);
    fn->effects = region_effects(fn->body);
}

void derive_func(Module *module, Func *fn) {
    Op *op = region_find(fn->body, is_derive, NULL);
    if (!op) return;
    for (; op; op = region_find(fn->body, is_derive, NULL)) derive_region(module, op);
    finish_derived(module, fn);
}
