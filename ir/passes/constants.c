/* Small constants across calls, for the CPU.
 *
 * An array's shape is not part of its type, so a function cannot see that its points have three coordinates or that its
 * filter has five taps. Where every call says so, it gets the constant: short loops then unroll, strides are known and
 * small arrays go on the stack. Larger numbers would gain little, and would tie the cached code to the problem's size.
 *
 * Code under fast-math is left alone, since how it is contracted and regrouped depends on its shape.
 *
 * Needs: products lowered, so that the outcome cannot depend on the device. */
#include "ir/passes/passes.h"

enum { LARGEST = 16, MOST_UNROLLED_OPS = 250, OPS_IN_A_CALL = 40 };

static bool is_small(const Value *value) {
    return value->is_constant && (value->type == TY_I64 || value->type == TY_BOOL) && value->integer >= 0 &&
           value->integer <= LARGEST;
}

static bool has_known_callers(const Func *fn) {
    return fn->kind == FUNC_PLAIN && !fn->is_root && !fn->is_recursive && !fn->is_primitive;
}

/* What a call's result equals, if that is a small constant or an integer that it was given; else NULL. */
static Value *known_result(const Op *call, int position) {
    const Op *yield = call->callee->is_recursive ? NULL : region_yield(call->callee->body);
    Value *value = yield ? arg(yield, position) : NULL;
    if (!value || is_small(value)) return value;
    bool is_given = value->type == TY_I64 && !value->op && value->region == call->callee->body;
    return is_given ? arg(call, value->position) : NULL;
}

static bool has_known_result(const Op *op, void *unused) {
    (void)unused;
    for (int i = 0; op->code == OP_CALL && i < op->results.count; i++)
        if (known_result(op, i)) return true;
    return false;
}

static bool forward_results(Rewriter *rw, Op *op) {
    if (!has_known_result(op, NULL)) return false;
    copy_op(rw, op);
    EACH (i, op->results) {
        Value *known = known_result(op, i), *own = op->results.items[i];
        if (known && (known->is_constant || known->known_bits == own->known_bits))
            map_value(rw, own, mapped(rw, known));
    }
    return true;
}

/* `agreed` holds, for each callee, the constant that all calls so far give each parameter, or NULL. */
static bool note_arguments(const Op *op, void *agreed) {
    if (op->code != OP_CALL || !has_known_callers(op->callee)) return false;
    Map *map = agreed;
    Value ***common = (Value ***)map_slot(map, (const void *)&op->callee, sizeof(Func *));
    if (!*common)
        *common = arena_copy(map->arena, (const void *)op->args.items, (size_t)op->args.count * sizeof(Value *));
    EACH (i, op->args)
        if (!is_small(arg(op, i)) || (*common)[i] != arg(op, i)) (*common)[i] = NULL;
    return false;
}

typedef struct {
    const Func *fn;
    Value **constants;
    bool has_changed;
} Substitution;

static bool substitute(const Op *op, void *data) {
    Substitution *s = data;
    EACH (i, op->args) {
        const Value *value = arg(op, i);
        if (value->op || value->region != s->fn->body || !s->constants[value->position]) continue;
        op->args.items[i] = s->constants[value->position];
        s->has_changed = true;
    }
    return false;
}

/* Returns the ops that a region would have if its constant loops were unrolled. The program did not write those as
 * short loops, so one that would take long to compile loses the mark that lets it be unrolled. */
static int64_t limit_unrolling(const Region *region) {
    int64_t size = 0;
    EACH_OP (op, region) {
        int64_t inside = 0, trips = op->code == OP_FOR ? for_trip_count(op) : -1;
        EACH_REGION (inner, op) inside += limit_unrolling(inner);
        bool is_short = trips > 0 && trips <= LARGEST;
        if (is_short && inside * trips > MOST_UNROLLED_OPS)
            op->marks &= ~(unsigned)MARK_HOT;
        else if (is_short)
            inside *= trips;
        size += inside + (op->code == OP_CALL ? OPS_IN_A_CALL : 1);
    }
    return size;
}

static void fold_constants(Module *module, Func *fn) {
    rewrite_func(module, fn, NULL, NULL);
    limit_unrolling(fn->body);
    simplify_func(module, fn);
}

static bool is_fast_math(const Op *op, void *unused) {
    (void)unused;
    return op->marks & MARK_FAST_MATH;
}

static bool may_reshape(const Func *fn) {
    return !region_find(fn->body, is_fast_math, NULL);
}

void spread_constants(Module *module) {
    if (module->targets_gpu) return;
    EACH (i, module->funcs)
        if (region_find(module->funcs.items[i]->body, has_known_result, NULL) && may_reshape(module->funcs.items[i]))
            rewrite_func(module, module->funcs.items[i], forward_results, NULL);
    Map agreed = {.arena = module->arena};
    /* Callers come last. */
    for (int i = module->funcs.count - 1; i >= 0; i--) {
        Func *fn = module->funcs.items[i];
        Substitution s = {fn, (Value **)map_get(&agreed, (const void *)&fn, sizeof(Func *)), false};
        if (s.constants && may_reshape(fn)) region_find(fn->body, substitute, &s);
        if (s.has_changed) fold_constants(module, fn);
        region_find(fn->body, note_arguments, &agreed);
    }
}
