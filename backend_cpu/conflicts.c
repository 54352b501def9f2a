/* Whether the accesses of a serial loop can change places, as they do when its iterations run side by side. What the
 * bounds of their positions do not decide becomes a condition on the safe range. */
#include "backend_cpu/safe_range.h"

enum { MOST_PAIRS = 1200, MOST_PAIRS_IN_DETAIL = 100 };

typedef struct {
    const Op *op;
    Bound low, high;
    bool is_bounded;
} Access;

typedef struct {
    SafeRange *range;
    VEC(Access) list;
    int store_count;
    const Op *endless; /* the last `while` so far */
    bool is_committed; /* the lanes have stored, or may never come back, so it is too late to start them again */
} Accesses;

static Access access_of(SafeRange *range, const Op *op) {
    Access access = {.op = op};
    access.is_bounded = find_bounds(range, arg(op, 1), &access.low, &access.high);
    return access;
}

static bool collect_access(const Op *op, void *data) {
    Accesses *all = data;
    SafeRange *range = all->range;
    if (range->is_covered[op->id]) return false;
    /* Lanes go through a plain `while` in step, so one that fails in it is not kept waiting by one that never ends. */
    all->is_committed |= all->endless && !op_is_inside(op, all->endless);
    if (op_is_loop(op))
        all->is_committed |= (region_effects(op->regions[0]) & WRITES) || region_has(op->regions[0], OP_LOOP);
    if (op->code == OP_LOOP) all->endless = op;
    if ((op_flags(op) & FAILS) && all->is_committed)
        range->obstacle = "a check that follows a store or a `while` could fail";
    if (op->code == OP_ATOMIC) range->obstacle = "it has an atomic operation";
    if (local_bytes(op)) range->obstacle = "it makes arrays";
    if (!is_load_or_store(op)) return false;
    all->store_count += op->code == OP_STORE;
    if (all->list.count * all->store_count > MOST_PAIRS) {
        range->obstacle = "it has too many accesses to compare";
        return true;
    }
    Access access = access_of(range, op);
    PUSH(&range->module->cx->scratch, all->list, access);
    all->is_committed |= op->code == OP_STORE;
    if (op->code == OP_STORE && !(access.is_bounded && access.low.is_exact && access.low.slope))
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
    return type_bytes(type_accessed(access->op));
}

/* Positions in views with elements of two sizes do not compare. */
static bool can_compare(const Access *a, const Access *other) {
    return a->is_bounded && other->is_bounded && access_bytes(a) == access_bytes(other);
}

/* If two accesses move in step, gives how far the first is ahead of the second. */
static bool find_lead(const SafeRange *range, const Access *first, const Access *second, Linear *lead) {
    int64_t slope = first->low.slope;
    *lead = (Linear){0};
    return can_compare(first, second) && first->low.is_exact && second->low.is_exact && slope == second->low.slope &&
           enclosing_loop(first->op->parent) == range->loop && enclosing_loop(second->op->parent) == range->loop &&
           linear_add(lead, &first->low.base, slope > 0 ? 1 : -1) &&
           linear_add(lead, &second->low.base, slope > 0 ? -1 : 1);
}

static Value *never_meet(const SafeRange *range, const Access *a, const Access *other) {
    Builder *b = &range->rw->b;
    Value *differ = build2(b, OP_NE, mapped(range->rw, arg(a->op, 0)), mapped(range->rw, arg(other->op, 0)));
    if (is_int(differ, 1) || !can_compare(a, other)) return differ;
    return build2(b, OP_OR, differ, build2(b, OP_OR, lies_below(range, a, other), lies_below(range, other, a)));
}

/* A store that walks along a row meets a load of one fixed element at most once, as in `d[i, j] = d[i, k] + d[k, j]`.
 * The range keeps the longer side of that iteration. Returns false for any other pair. */
static bool avoid_meeting(SafeRange *range, const Access *fixed, const Access *store) {
    int64_t slope = store->low.slope;
    if (fixed->op->code != OP_LOAD || arg(fixed->op, 0) != arg(store->op, 0) || !can_compare(fixed, store) ||
        !fixed->low.is_exact || fixed->low.slope || (slope != 1 && slope != -1))
        return false;
    if (!range->rw) return true;
    Builder *b = &range->rw->b;
    Value *one = build_i64(b, 1), *element = at_iteration(range, &fixed->low, range->start);
    Value *gap = build2(b, OP_SUB, element, at_iteration(range, &store->low, range->start));
    Value *meeting = build2(b, OP_MUL, gap, build_i64(b, slope));
    Value *is_late = build2(b, OP_SLE, build2(b, OP_ASHR, build2(b, OP_ADD, range->first, range->last), one), meeting);
    Value *after = build2(b, OP_SMAX, range->first, build2(b, OP_ADD, meeting, one));
    range->first = build_select(b, is_late, range->first, after);
    range->last = build_select(b, is_late, build2(b, OP_SMIN, range->last, meeting), range->last);
    return true;
}

/* Running side by side does each op for several iterations before the next op. That keeps the order of two accesses to
 * one element if the earlier op is ahead of the later one, level with it, or more than a vector behind. */
static void separate(SafeRange *range, const Access *earlier, const Access *later) {
    bool same_buffer = arg(earlier->op, 0) == arg(later->op, 0);
    if (same_buffer && arg(earlier->op, 1) == arg(later->op, 1) && access_bytes(earlier) == access_bytes(later)) return;
    if (avoid_meeting(range, earlier, later) || avoid_meeting(range, later, earlier)) return;
    Linear lead;
    bool in_step = find_lead(range, earlier, later, &lead);
    int64_t slope = earlier->low.slope, reach = MOST_VECTOR_LANES * (slope > 0 ? slope : -slope);
    if (in_step && !lead.count && (lead.constant >= 0 || lead.constant <= -reach || lead.constant % slope)) return;
    if (same_buffer && (!can_compare(earlier, later) || (in_step && !lead.count)))
        range->obstacle = "an iteration may use what another one stores";
    if (!range->rw) return;
    Builder *b = &range->rw->b;
    Value *safe = never_meet(range, earlier, later);
    if (in_step) {
        Value *past_reach = build2(b, OP_ADD, build_form(range->rw, &lead), build_i64(b, reach - 1));
        safe = build2(b, OP_OR, safe, build2(b, OP_ULE, build_i64(b, reach - 1), past_reach));
    }
    require_that(range, safe);
}

bool can_keep_apart(SafeRange *range, const Op *load, const Op *store) {
    Access read = access_of(range, load), written = access_of(range, store);
    Linear lead;
    if (range->rw) require_that(range, never_meet(range, &read, &written));
    if (arg(load, 0) != arg(store, 0)) return true;
    return find_lead(range, &read, &written, &lead) && lead.count;
}

static void require_two_buffers(SafeRange *range, const Access *a, const Access *other) {
    Rewriter *rw = range->rw;
    require_that(range, build2(&rw->b, OP_NE, mapped(rw, arg(a->op, 0)), mapped(rw, arg(other->op, 0))));
}

/* Visits the pairs that hold a store, and whose buffers go by one name or by two. */
static void each_pair(const Accesses *all, bool by_one_name,
                      void (*visit)(SafeRange *range, const Access *earlier, const Access *later)) {
    for (int i = 0; i < all->list.count; i++)
        for (int k = i + 1; k < all->list.count; k++) {
            const Op *earlier = all->list.items[i].op, *later = all->list.items[k].op;
            bool has_store = earlier->code == OP_STORE || later->code == OP_STORE;
            if (has_store && (arg(earlier, 0) == arg(later, 0)) == by_one_name)
                visit(all->range, &all->list.items[i], &all->list.items[k]);
        }
}

/* Two names are nearly always two buffers. Only if they are not does the loop pay for comparing positions. */
static Value *build_separation(const Accesses *all) {
    SafeRange *range = all->range;
    Builder *b = &range->rw->b;
    range->is_possible = build_bool(b, true);
    each_pair(all, false, require_two_buffers);
    if (is_int(range->is_possible, 1) || all->list.count * all->store_count > MOST_PAIRS_IN_DETAIL)
        return range->is_possible;
    Op *choice = build_if(b, range->is_possible);
    build_close(b, VALUES(range->is_possible = build_bool(b, true)));
    build_enter(b, choice);
    each_pair(all, false, separate);
    build_close(b, VALUES(range->is_possible));
    return result(choice);
}

void separate_accesses(SafeRange *range) {
    Accesses *all = &(Accesses){.range = range};
    region_find(range->loop->regions[0], collect_access, all);
    if (range->obstacle || !all->store_count) return;
    each_pair(all, true, separate);
    if (!range->rw) return;
    Value *so_far = range->is_possible, *separation = build_separation(all);
    range->is_possible = build2(&range->rw->b, OP_AND, so_far, separation);
}

typedef struct {
    const Op *loop;
    Arena *arena;
    ValueList loaded, stored;
} Buffers;

static bool note_buffer(const Op *op, void *data) {
    Buffers *all = data;
    if (!is_load_or_store(op)) return op_flags(op) & WRITES;
    Value *buffer = arg(op, 0);
    if (value_is_inside(buffer, all->loop)) return !is_local_to(buffer, all->loop);
    ValueList *list = op->code == OP_LOAD ? &all->loaded : &all->stored;
    EACH (i, *list)
        if (list->items[i] == buffer) return false;
    PUSH(all->arena, *list, buffer);
    return false;
}

Value *build_can_repeat(Rewriter *rw, const Op *loop) {
    enum { MOST_TESTS = 24 };
    Builder *b = &rw->b;
    Buffers all = {.loop = loop, .arena = b->module->arena};
    bool can_repeat = !loop->results.count && !region_find(loop->regions[0], note_buffer, &all) &&
                      all.loaded.count * all.stored.count <= MOST_TESTS;
    Value *test = build_bool(b, can_repeat);
    for (int i = 0; can_repeat && i < all.stored.count; i++)
        EACH (k, all.loaded)
            test = build2(b, OP_AND, test,
                          build2(b, OP_NE, mapped(rw, all.stored.items[i]), mapped(rw, all.loaded.items[k])));
    return test;
}
