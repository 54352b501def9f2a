/* Check removal.
 *
 * In `for i in range(len(a)): a[i]` the loop already proves 0 <= i < len(a). Range analysis finds such checks, and also
 * the comparisons that always go one way and the divisions that need no care over signs. An unproved check stays put:
 * moving it would change which stores happen before the error.
 *
 * Needs: CSE, so that equal lengths are one value. */
#include "ir/passes/passes.h"
#include "ir/range.h"
#include "ir/rewrite.h"

typedef enum { KEEP, IS_TRUE, IS_FALSE, IS_LEFT, IS_RIGHT, NOT_NEGATIVE } Finding;

static Finding examine(Ranges *ranges, const Op *op) {
    static const Finding findings[] = {[UNKNOWN] = KEEP, [HOLDS] = IS_TRUE, [FAILS_ALWAYS] = IS_FALSE};
    bool on_words = op->args.count == 2 && arg(op, 0)->type == TY_I64;
    switch (op->code) {
    case OP_IF:
    case OP_CHECK: return findings[ranges_decide(ranges, arg(op, 0))];
    case OP_EQ:
    case OP_NE:
    case OP_SLT:
    case OP_SLE: return findings[ranges_decide(ranges, result(op))];
    case OP_INDEX:
        if (!ranges_prove(ranges, NULL, 0, arg(op, 0))) return KEEP;
        return ranges_prove(ranges, arg(op, 0), 1, arg(op, 1)) ? IS_LEFT : NOT_NEGATIVE;
    case OP_SDIV:
    case OP_SMOD:
        if (!on_words || !ranges_prove(ranges, NULL, 0, arg(op, 0))) return KEEP;
        if (op->code == OP_SMOD && ranges_prove(ranges, arg(op, 0), 1, arg(op, 1))) return IS_LEFT;
        return ranges_prove(ranges, NULL, 0, arg(op, 1)) ? NOT_NEGATIVE : KEEP;
    case OP_SMIN:
    case OP_SMAX:
        for (int low = 0; low < 2 && on_words; low++)
            if (ranges_prove(ranges, arg(op, low), 0, arg(op, !low)))
                return low == (op->code == OP_SMAX) ? IS_LEFT : IS_RIGHT;
        return KEEP;
    default: return KEEP;
    }
}

static void examine_region(Ranges *ranges, const Region *region, Finding *findings) {
    int mark = ranges_enter(ranges, region);
    EACH_OP (op, region) {
        findings[op->id] = examine(ranges, op);
        EACH_REGION (inner, op) examine_region(ranges, inner, findings);
        ranges_define(ranges, op);
    }
    ranges_leave(ranges, mark);
}

static bool apply(Rewriter *rw, Op *op) {
    Finding finding = ((const Finding *)rw->data)[op->id];
    if (finding == KEEP) return false;
    if (op->code == OP_CHECK) return finding == IS_TRUE;
    if (op->code == OP_INDEX && finding == NOT_NEGATIVE) {
        op->marks |= MARK_NOT_NEGATIVE;
        return false;
    }
    if (op->code == OP_IF)
        map_values(rw, op->results, copy_inline(rw, op->regions[finding == IS_FALSE], (ValueList){0}));
    else if (finding == NOT_NEGATIVE)
        map_value(
            rw, result(op),
            build2(&rw->b, op->code == OP_SDIV ? OP_UDIV : OP_UMOD, mapped(rw, arg(op, 0)), mapped(rw, arg(op, 1))));
    else if (finding == IS_LEFT || finding == IS_RIGHT)
        map_value(rw, result(op), mapped(rw, arg(op, finding == IS_RIGHT)));
    else
        map_value(rw, result(op), build_bool(&rw->b, finding == IS_TRUE));
    return true;
}

void remove_checks_func(Module *module, Func *fn) {
    Arena *scratch = &module->cx->scratch;
    ArenaMark mark = arena_mark(scratch);
    Finding *findings = NEW_ARRAY(scratch, Finding, fn->size);
    examine_region(ranges_new(scratch, fn), fn->body, findings);
    rewrite_func(module, fn, apply, findings);
    arena_release(scratch, mark);
    remove_dead(module, fn);
}

void remove_checks(Module *module) {
    EACH (i, module->funcs)
        if (!module->funcs.items[i]->is_primitive) remove_checks_func(module, module->funcs.items[i]);
}

static bool count_check(const Op *op, void *count) {
    *(int *)count += op->code == OP_INDEX || op->code == OP_CHECK;
    return false;
}

void report_checks(Module *module, const Loc *loc, const Region *region) {
    int count = 0;
    if (module->report) region_find(region, count_check, &count);
    report(module, loc, "checks left: %d", count);
}
