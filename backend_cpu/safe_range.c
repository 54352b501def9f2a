/* The safe range of a loop: the iterations in which its affine indices are certainly in bounds.
 *
 * Solving for a range, where a test of the extremes could only say yes or no, keeps a stencil fast when it wraps round
 * or guards its edges: only the edge iterations run the checked copy. The same forms tell whether a serial loop's
 * iterations can run side by side. */
#include "backend_cpu/cpu.h"

enum { MOST_DEPTH = 12, LARGEST_SCALE = 1024, MOST_ACCESSES = 48 };
static const int64_t FAR = INT64_C(1) << 61;    /* beyond any array, and safe to add to */
static const int64_t MODEST = INT64_C(1) << 48; /* beyond any real loop, and safe to scale */

/* Modulo 2**64, a value equals its form. */
static Linear form_of(const SafeRange *range, Value *value, int depth) {
    const Op *op = value->op;
    int64_t scales[2];
    if (!op || depth > MOST_DEPTH) return linear_of(value);
    if (op->code == OP_INDEX && range->is_covered[op->id] && value_is_inside(arg(op, 0), range->loop))
        return form_of(range, arg(op, 0), depth + 1);
    if (!linear_scales(op, scales)) return linear_of(value);
    Linear sum = {0}, left = form_of(range, arg(op, 0), depth + 2), right = form_of(range, arg(op, 1), depth + 2);
    return linear_add(&sum, &left, scales[0]) && linear_add(&sum, &right, scales[1]) ? sum : linear_of(value);
}

/* The least or the greatest that a value is in iteration i: base + slope * i. */
typedef struct {
    Linear base;
    int64_t slope;
    bool is_exact; /* no inner loop moves it */
} Bound;

static Value *build_form(const SafeRange *range, const Linear *form) {
    Builder *b = &range->rw->b;
    Value *sum = build_i64(b, 0);
    for (int i = 0; i < form->count; i++)
        sum = build2(b, OP_ADD, sum,
                     build2(b, OP_MUL, mapped(range->rw, form->terms[i].atom), build_i64(b, form->terms[i].scale)));
    return build2(b, OP_ADD, sum, build_i64(b, form->constant));
}

static Value *at_iteration(const SafeRange *range, const Bound *bound, Value *index) {
    Builder *b = &range->rw->b;
    return build2(b, OP_ADD, build_form(range, &bound->base), build2(b, OP_MUL, index, build_i64(b, bound->slope)));
}

static bool is_conjunct(const Value *conjunction, const Value *condition) {
    for (; defined_by(conjunction, OP_AND); conjunction = arg(conjunction->op, 0))
        if (arg(conjunction->op, 1) == condition) return true;
    return conjunction == condition;
}

static void require(SafeRange *range, Value *condition) {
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
        require(range, build2(b, OP_ULT, build2(b, OP_ADD, value, build_i64(b, limit)), build_i64(b, 2 * limit)));
    return value;
}

static bool add_bound(SafeRange *range, Bound *bound, Value *value, int64_t scale, bool wants_high);

/* An inner loop's limits must be modest, or an index could wrap round between two extremes that are both in range. */
static bool require_modest(SafeRange *range, Value *limit) {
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

static bool find_bounds(SafeRange *range, Value *value, Bound *low, Bound *high) {
    *low = *high = (Bound){.is_exact = true};
    return add_bound(range, low, value, 1, false) && add_bound(range, high, value, 1, true);
}

/* Narrows the range to where margin + slope * k >= 0. */
static void constrain(SafeRange *range, Value *margin, int64_t slope) {
    Builder *b = &range->rw->b;
    if (!slope) {
        require(range, build2(b, OP_SLE, build_i64(b, 0), margin));
        return;
    }
    margin = build_select(b, range->is_bypassed, build_i64(b, FAR), margin);
    Value *steps = build2(b, OP_SDIV, margin, build_i64(b, slope > 0 ? slope : -slope));
    if (slope > 0)
        range->first = build2(b, OP_SMAX, range->first, build2(b, OP_SUB, build_i64(b, 0), steps));
    else
        range->last = build2(b, OP_SMIN, range->last, build2(b, OP_ADD, steps, build_i64(b, 1)));
}

/* Whether tests that the loop does not change keep it from ever reaching an op. Such a check may well be one that would
 * fail every time, so it must not narrow the range. */
static Value *build_bypass(const SafeRange *range, const Op *op) {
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
            require(range, build2(&rw->b, OP_ULT, build_wrap(&rw->b, mapped(rw, arg(op, 0)), mapped(rw, arg(op, 1))),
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

static bool cover(const Op *op, void *data) {
    SafeRange *range = data;
    if (range->rw && !range->is_covered[op->id]) return false;
    if (range->rw) range->is_bypassed = build_bypass(range, op);
    bool covered = op->code == OP_INDEX && cover_index(range, op);
    if (op->code == OP_CHECK && !value_is_inside(arg(op, 0), range->loop)) {
        covered = true;
        if (range->rw) require(range, mapped(range->rw, arg(op, 0)));
    }
    range->covered_count += covered && !range->rw;
    range->is_covered[op->id] = covered;
    return false;
}

typedef struct {
    const Op *op;
    Bound low, high;
    bool is_bounded;
} Access;

typedef struct {
    SafeRange *range;
    Access items[MOST_ACCESSES];
    int count;
    bool is_committed; /* the lanes have stored, or may never come back, so it is too late to start them again */
} Accesses;

static bool collect_access(const Op *op, void *data) {
    Accesses *all = data;
    SafeRange *range = all->range;
    all->is_committed |= op->code == OP_LOOP || (op->code == OP_FOR && (region_effects(op->regions[0]) & WRITES));
    if ((op_flags(op) & FAILS) && !range->is_covered[op->id] && all->is_committed)
        range->obstacle = "a check that follows a store or a `while` could fail";
    if (op->code == OP_ATOMIC) range->obstacle = "it has an atomic operation";
    if (op->code != OP_LOAD && op->code != OP_STORE) return false;
    if (all->count == MOST_ACCESSES) {
        range->obstacle = "it has too many accesses to compare";
        return true;
    }
    Access *access = &all->items[all->count++];
    access->op = op;
    access->is_bounded = find_bounds(range, arg(op, 1), &access->low, &access->high);
    all->is_committed |= op->code == OP_STORE;
    if (op->code == OP_STORE && !(access->is_bounded && access->low.is_exact && access->low.slope))
        range->obstacle = "two iterations may store to one element";
    return false;
}

static Value *lies_below(const SafeRange *range, const Access *a, const Access *other) {
    Builder *b = &range->rw->b;
    Value *ends[2] = {build2(b, OP_ADD, range->start, range->first),
                      build2(b, OP_ADD, range->start, build2(b, OP_SUB, range->last, build_i64(b, 1)))};
    return build2(b, OP_SLT, at_iteration(range, &a->high, ends[a->high.slope > 0]),
                  at_iteration(range, &other->low, ends[other->low.slope < 0]));
}

static int access_bytes(const Access *access) {
    return type_bytes(access->op->code == OP_STORE ? arg(access->op, 2)->type : result(access->op)->type);
}

/* Running side by side does each op for several iterations before the next op. That keeps the order of two accesses to
 * one element if the earlier op is ahead of the later one, or level with it. */
static void separate(SafeRange *range, const Access *earlier, const Access *later) {
    /* Positions in views with elements of two sizes do not compare. */
    bool both = earlier->is_bounded && later->is_bounded && access_bytes(earlier) == access_bytes(later);
    bool in_step = both && earlier->low.is_exact && later->low.is_exact && earlier->low.slope == later->low.slope &&
                   enclosing_loop(earlier->op->parent) == range->loop &&
                   enclosing_loop(later->op->parent) == range->loop;
    bool same_buffer = arg(earlier->op, 0) == arg(later->op, 0);
    if (same_buffer && arg(earlier->op, 1) == arg(later->op, 1) && access_bytes(earlier) == access_bytes(later)) return;
    int64_t slope = earlier->low.slope;
    Linear lead = {0};
    in_step = in_step && linear_add(&lead, &earlier->low.base, slope > 0 ? 1 : -1) &&
              linear_add(&lead, &later->low.base, slope > 0 ? -1 : 1);
    if (in_step && !lead.count && (lead.constant >= 0 || lead.constant % slope)) return;
    if (same_buffer && (!both || (in_step && !lead.count)))
        range->obstacle = "an iteration may use what another one stores";
    if (!range->rw) return;
    Builder *b = &range->rw->b;
    Value *safe = build2(b, OP_NE, mapped(range->rw, arg(earlier->op, 0)), mapped(range->rw, arg(later->op, 0)));
    if (in_step) safe = build2(b, OP_OR, safe, build2(b, OP_SLE, build_i64(b, 0), build_form(range, &lead)));
    if (both && !is_int(safe, 1))
        safe = build2(b, OP_OR, safe,
                      build2(b, OP_OR, lies_below(range, earlier, later), lies_below(range, later, earlier)));
    require(range, safe);
}

static void separate_accesses(SafeRange *range) {
    Accesses all = {.range = range};
    region_find(range->loop->regions[0], collect_access, &all);
    for (int i = 0; i < all.count && !range->obstacle; i++)
        for (int k = i + 1; k < all.count; k++)
            if (all.items[i].op->code == OP_STORE || all.items[k].op->code == OP_STORE)
                separate(range, &all.items[i], &all.items[k]);
}

SafeRange analyse_safe_range(Arena *arena, const Func *fn, const Op *loop) {
    SafeRange range = {.loop = loop, .is_covered = NEW_ARRAY(arena, bool, fn->size)};
    region_find(loop->regions[0], cover, &range);
    if (!(loop->marks & MARK_INDEPENDENT)) separate_accesses(&range);
    return range;
}

void build_safe_range(SafeRange *range, Rewriter *rw, bool side_by_side) {
    Builder *b = &rw->b;
    range->rw = rw;
    range->start = mapped(rw, arg(range->loop, 0));
    range->count =
        build2(b, OP_UMIN, build_trip_count(b, range->start, mapped(rw, arg(range->loop, 1)), build_i64(b, 1)),
               build_i64(b, MODEST));
    range->first = build_i64(b, 0);
    range->last = range->count;
    range->is_possible = build_bool(b, true);
    region_find(range->loop->regions[0], cover, range);
    range->is_bypassed = build_bool(b, false);
    if (side_by_side && !(range->loop->marks & MARK_INDEPENDENT)) separate_accesses(range);
    if (!is_int(range->first, 0)) {
        require(range, build2(b, OP_SLT, range->first, range->last));
        range->first = build_select(b, range->is_possible, range->first, build_i64(b, 0));
    }
    range->last =
        build_select(b, range->is_possible, build2(b, OP_SMAX, range->last, build_i64(b, 0)), build_i64(b, 0));
}
