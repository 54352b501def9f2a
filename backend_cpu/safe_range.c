/* The safe range of a loop: the iterations in which its affine indices are certainly in bounds.
 *
 * Solving for a range, where a test of the extremes could only say yes or no, keeps a stencil fast when it wraps round
 * or guards its edges: only the edge iterations run the checked copy. */
#include "backend_cpu/safe_range.h"

enum { MOST_DEPTH = 12, LARGEST_SCALE = 1024 };
static const int64_t FAR = INT64_C(1) << 61;    /* beyond any array, and safe to add to */
static const int64_t MODEST = INT64_C(1) << 48; /* beyond any real loop, and safe to scale */

/* Modulo 2**64, a value equals its form. */
static Linear form_of(const SafeRange *range, Value *value, int depth) {
    const Op *op = value->op;
    int64_t scales[2];
    if (!op || depth > MOST_DEPTH) return linear_of(value);
    const Settled *settled = settled_as(range, value);
    if (settled) {
        Linear form = form_of(range, settled->value, depth + 1);
        Linear shift = settled->shift ? linear_of(settled->shift) : (Linear){0};
        return linear_add(&form, &shift, -1) ? form : linear_of(value);
    }
    if (op->code == OP_INDEX && range->is_covered[op->id] && value_is_inside(arg(op, 0), range->loop))
        return form_of(range, arg(op, 0), depth + 1);
    if (!linear_scales(op, scales)) return linear_of(value);
    Linear sum = {0}, left = form_of(range, arg(op, 0), depth + 2), right = form_of(range, arg(op, 1), depth + 2);
    return linear_add(&sum, &left, scales[0]) && linear_add(&sum, &right, scales[1]) ? sum : linear_of(value);
}

Linear form_in_range(const SafeRange *range, Value *value) {
    return form_of(range, value, 0);
}

Value *build_form(Rewriter *rw, const Linear *form) {
    Builder *b = &rw->b;
    Value *sum = build_i64(b, 0);
    for (int i = 0; i < form->count; i++)
        sum = build2(b, OP_ADD, sum,
                     build2(b, OP_MUL, mapped(rw, form->terms[i].atom), build_i64(b, form->terms[i].scale)));
    return build2(b, OP_ADD, sum, build_i64(b, form->constant));
}

Value *at_iteration(const SafeRange *range, const Bound *bound, Value *index) {
    Builder *b = &range->rw->b;
    return build2(b, OP_ADD, build_form(range->rw, &bound->base), build2(b, OP_MUL, index, build_i64(b, bound->slope)));
}

static bool is_conjunct(const Value *conjunction, const Value *condition) {
    for (; defined_by(conjunction, OP_AND); conjunction = arg(conjunction->op, 0))
        if (arg(conjunction->op, 1) == condition) return true;
    return conjunction == condition;
}

void require_that(SafeRange *range, Value *condition) {
    Builder *b = &range->rw->b;
    condition = build2(b, OP_OR, condition, range->is_bypassed);
    if (!is_conjunct(range->is_possible, condition))
        range->is_possible = build2(b, OP_AND, range->is_possible, condition);
}

/* A bound in the loop's first iteration, which is required to lie within a limit on either side of zero. */
static Value *at_start(SafeRange *range, const Bound *bound, int64_t limit) {
    Builder *b = &range->rw->b;
    Value *value = at_iteration(range, bound, range->start);
    if (!value->known_bits || INT64_C(1) << value->known_bits > limit)
        require_that(range, build2(b, OP_ULT, build2(b, OP_ADD, value, build_i64(b, limit)), build_i64(b, 2 * limit)));
    return value;
}

static bool add_bound(SafeRange *range, Bound *bound, Value *value, int64_t scale, bool wants_high);

bool require_modest(SafeRange *range, Value *limit) {
    Bound bound = {.is_exact = true};
    if (!add_bound(range, &bound, limit, 1, false) || !bound.is_exact || bound.slope < -1 || bound.slope > 1)
        return false;
    if (range->rw) at_start(range, &bound, MODEST);
    return true;
}

static bool add_atom(SafeRange *range, Bound *bound, Value *atom, int64_t scale, bool wants_high) {
    Linear form = linear_of(atom);
    if (!value_is_inside(atom, range->loop)) return linear_add(&bound->base, &form, scale);
    const Op *inner = atom->region ? atom->region->owner : NULL;
    if (!inner || inner->code != OP_FOR || atom->position != 0 || scale > LARGEST_SCALE || scale < -LARGEST_SCALE)
        return false;
    if (inner == range->loop) {
        bound->slope += scale;
        return true;
    }
    if (!arg(inner, 2)->is_constant || !require_modest(range, arg(inner, 0)) || !require_modest(range, arg(inner, 1)))
        return false;
    bound->is_exact = false;
    bool rises = arg(inner, 2)->integer > 0, at_stop = ((scale > 0) == wants_high) == rises;
    if (at_stop && !linear_add(&bound->base, &(Linear){.constant = rises ? -1 : 1}, scale)) return false;
    return add_bound(range, bound, arg(inner, at_stop), scale, wants_high);
}

static bool add_bound(SafeRange *range, Bound *bound, Value *value, int64_t scale, bool wants_high) {
    Linear form = {0}, plain = form_of(range, value, 0);
    if (!linear_add(&form, &plain, scale) || !linear_add(&bound->base, &(Linear){.constant = form.constant}, 1))
        return false;
    for (int i = 0; i < form.count; i++)
        if (!add_atom(range, bound, form.terms[i].atom, form.terms[i].scale, wants_high)) return false;
    return true;
}

bool find_bounds(SafeRange *range, Value *value, Bound *low, Bound *high) {
    *low = *high = (Bound){.is_exact = true};
    return add_bound(range, low, value, 1, false) && add_bound(range, high, value, 1, true);
}

/* Narrows the range to where margin + slope * k >= 0. */
static void constrain(SafeRange *range, Value *margin, int64_t slope) {
    Builder *b = &range->rw->b;
    if (!slope) {
        require_that(range, build2(b, OP_SLE, build_i64(b, 0), margin));
        return;
    }
    margin = build_select(b, range->is_bypassed, build_i64(b, FAR), margin);
    Value *steps = build2(b, OP_SDIV, margin, build_i64(b, slope > 0 ? slope : -slope));
    if (slope > 0)
        range->first = build2(b, OP_SMAX, range->first, build2(b, OP_SUB, build_i64(b, 0), steps));
    else
        range->last = build2(b, OP_SMIN, range->last, build2(b, OP_ADD, steps, build_i64(b, 1)));
}

void require_order(SafeRange *range, Value *low, int64_t gap, Value *high) {
    Builder *b = &range->rw->b;
    Bound most, least, unused;
    find_bounds(range, low, &unused, &most);
    find_bounds(range, high, &least, &unused);
    Value *below = at_start(range, &most, FAR);
    Value *room = build2(b, OP_SUB, at_start(range, &least, FAR), below);
    constrain(range, build2(b, OP_SUB, room, build_i64(b, gap)), least.slope - most.slope);
}

Value *build_bypass(const SafeRange *range, const Op *op) {
    Builder *b = &range->rw->b;
    Value *is_bypassed = build_bool(b, false);
    for (const Region *arm = op->parent; arm->owner != range->loop; arm = arm->owner->parent) {
        if (arm->owner->code != OP_IF || value_is_inside(arg(arm->owner, 0), range->loop)) continue;
        Value *test = mapped(range->rw, arg(arm->owner, 0));
        is_bypassed = build2(b, OP_OR, is_bypassed, arm == arm->owner->regions[0] ? build_not(b, test) : test);
    }
    return is_bypassed;
}

static bool cover_index(SafeRange *range, const Op *op) {
    Rewriter *rw = range->rw;
    if (value_is_inside(arg(op, 1), range->loop)) return false;
    if (!value_is_inside(arg(op, 0), range->loop)) {
        if (rw)
            require_that(range,
                         build2(&rw->b, OP_ULT, build_wrap(&rw->b, mapped(rw, arg(op, 0)), mapped(rw, arg(op, 1))),
                                mapped(rw, arg(op, 1))));
        return true;
    }
    Bound low, high;
    bool may_wrap = !(op->marks & MARK_NOT_NEGATIVE);
    if (!find_bounds(range, arg(op, 0), &low, &high)) return false;
    if (may_wrap && low.slope <= 0 && !low.base.count && low.base.constant < 0) return false; /* it is meant to wrap */
    if (!low.is_exact && op->parent->owner->code == OP_IF && op->parent->owner->parent->owner != range->loop)
        return false; /* it is guarded */
    if (!rw) return true;
    if (may_wrap) constrain(range, at_start(range, &low, FAR), low.slope);
    constrain(range,
              build2(&rw->b, OP_SUB, build2(&rw->b, OP_SUB, mapped(rw, arg(op, 1)), build_i64(&rw->b, 1)),
                     at_start(range, &high, FAR)),
              -high.slope);
    return true;
}

static void cover(SafeRange *range, const Op *op) {
    if (range->rw && !range->is_covered[op->id]) return;
    if (range->rw) range->is_bypassed = build_bypass(range, op);
    bool covered = op->code == OP_INDEX && cover_index(range, op);
    if (op->code == OP_CHECK && !value_is_inside(arg(op, 0), range->loop)) {
        covered = true;
        if (range->rw) require_that(range, mapped(range->rw, arg(op, 0)));
    }
    range->covered_count += covered && !range->rw;
    range->is_covered[op->id] = covered;
}

static bool pass_over(const Op *op, void *is_covered) {
    ((bool *)is_covered)[op->id] = true;
    return false;
}

static void cover_region(SafeRange *range, const Region *region) {
    EACH_OP (op, region) {
        cover(range, op);
        bool joins = op->code == OP_IF || op->code == OP_BLOCK;
        if (range->settled && !joins) settle(range, op);
        const Value *test = op->code == OP_IF ? settled_truth(range, arg(op, 0)) : NULL;
        EACH_REGION (inner, op)
            if (test && inner != op->regions[!test->integer])
                region_find(inner, pass_over, range->is_covered);
            else
                cover_region(range, inner);
        if (range->settled && joins) settle(range, op);
    }
}

SafeRange analyse_safe_range(Module *module, const Func *fn, const Op *loop, bool trims_edges) {
    Arena *arena = &module->cx->scratch;
    SafeRange range = {.module = module, .fn = fn, .loop = loop, .is_covered = NEW_ARRAY(arena, bool, fn->size)};
    if (trims_edges) {
        range.settled = NEW_ARRAY(arena, Settled, fn->value_count);
        range.is_address = NEW_ARRAY(arena, bool, fn->value_count);
        mark_addresses(&range);
    }
    cover_region(&range, loop->regions[0]);
    if (!(loop->marks & MARK_INDEPENDENT)) separate_accesses(&range);
    return range;
}

void build_safe_range(SafeRange *range, Rewriter *rw, const Plan *plan) {
    Builder *b = &rw->b;
    range->rw = rw;
    range->start = mapped(rw, arg(range->loop, 0));
    range->count =
        build2(b, OP_UMIN, build_trip_count(b, range->start, mapped(rw, arg(range->loop, 1)), build_i64(b, 1)),
               build_i64(b, MODEST));
    range->first = build_i64(b, 0);
    range->last = range->count;
    range->is_possible = build_bool(b, true);
    cover_region(range, range->loop->regions[0]);
    range->is_bypassed = build_bool(b, false);
    if (plan->strips)
        separate_strips(range, plan->strips);
    else if (plan->lanes && !(range->loop->marks & MARK_INDEPENDENT))
        separate_accesses(range);
    if (!is_int(range->first, 0)) {
        require_that(range, build2(b, OP_SLT, range->first, range->last));
        range->first = build_select(b, range->is_possible, range->first, build_i64(b, 0));
    }
    range->last =
        build_select(b, range->is_possible, build2(b, OP_SMAX, range->last, build_i64(b, 0)), build_i64(b, 0));
}
