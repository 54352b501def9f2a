#include "ir/range.h"

#include "ir/drift.h"

enum { PROOF_DEPTH = 4, PROOF_STEPS = 120, CONDITION_DEPTH = 8 };

typedef __int128 Wide;

typedef struct {
    Wide low, high;
} Interval;

typedef struct Fact {
    const Linear *form;
    int64_t scale; /* of the atom whose list this is in */
    struct Fact *older;
} Fact;

typedef struct {
    const Linear *form; /* NULL for an atom */
    bool has_bounds;
    int64_t low, high;
    Fact *facts;
} Knowledge;

struct Ranges {
    Arena *arena;
    Knowledge *of;
    VEC(Knowledge *) added; /* whose newest fact to forget on leaving a region */
    int steps;
};

Ranges *ranges_new(Arena *scratch, const Func *fn) {
    Ranges *ranges = NEW(scratch, Ranges);
    *ranges = (Ranges){.arena = scratch, .of = NEW_ARRAY(scratch, Knowledge, fn->value_count)};
    return ranges;
}

static Wide least(Wide a, Wide b) {
    return a < b ? a : b;
}
static Wide most(Wide a, Wide b) {
    return a > b ? a : b;
}

static Linear form_of(const Ranges *r, Value *value) {
    if (!value) return (Linear){0};
    return !value->is_constant && r->of[value->id].form ? *r->of[value->id].form : linear_of(value);
}

static Interval atom_bounds(const Ranges *r, const Value *atom) {
    const Knowledge *known = &r->of[atom->id];
    Interval all = known->has_bounds ? (Interval){known->low, known->high} : (Interval){INT64_MIN, INT64_MAX};
    if (!atom->known_bits) return all;
    return (Interval){most(all.low, 0), least(all.high, ((Wide)1 << atom->known_bits) - 1)};
}

static Interval form_bounds(const Ranges *r, const Linear *form) {
    const Wide huge = (Wide)1 << 100;
    Interval sum = {form->constant, form->constant};
    for (int i = 0; i < form->count; i++) {
        Interval atom = atom_bounds(r, form->terms[i].atom);
        Wide scale = form->terms[i].scale;
        sum.low += scale * (scale > 0 ? atom.low : atom.high);
        sum.high += scale * (scale > 0 ? atom.high : atom.low);
        if (sum.low < -huge || sum.high > huge || sum.low > huge || sum.high < -huge) return (Interval){-huge, huge};
    }
    return sum;
}

static Wide clamp(Wide number) {
    return number < INT64_MIN ? INT64_MIN : number > INT64_MAX ? INT64_MAX : number;
}

static Interval bounds(const Ranges *r, Value *value) {
    Linear form = form_of(r, value);
    Interval all = form_bounds(r, &form);
    return (Interval){clamp(all.low), clamp(all.high)};
}

static void set_bounds(Ranges *r, const Value *atom, Wide low, Wide high) {
    Knowledge *known = &r->of[atom->id];
    known->has_bounds = low >= INT64_MIN && high <= INT64_MAX && low <= high;
    known->low = (int64_t)low;
    known->high = (int64_t)high;
}

static bool prove_form(Ranges *r, const Linear *goal, int depth);

/* An atom that equals one of two values satisfies whatever both of them do. */
static bool prove_by_cases(Ranges *r, const Linear *goal, int term, int depth) {
    Value *atom = goal->terms[term].atom;
    bool chooses = defined_by(atom, OP_SELECT) || defined_by(atom, goal->terms[term].scale > 0 ? OP_SMIN : OP_SMAX);
    for (int side = 1; side <= 2 && chooses; side++) {
        Linear next = *goal, removed = linear_of(atom), choice = form_of(r, arg(atom->op, atom->op->args.count - side));
        int64_t scale = goal->terms[term].scale;
        chooses =
            linear_add(&next, &removed, -scale) && linear_add(&next, &choice, scale) && prove_form(r, &next, depth - 1);
    }
    return chooses;
}

static bool prove_form(Ranges *r, const Linear *goal, int depth) {
    if (form_bounds(r, goal).low >= 0) return true;
    for (int i = 0; i < goal->count && depth > 0; i++) {
        int64_t scale = goal->terms[i].scale, sign = scale > 0 ? 1 : -1;
        for (const Fact *fact = r->of[goal->terms[i].atom->id].facts; fact && r->steps > 0; fact = fact->older) {
            r->steps--;
            if ((fact->scale > 0) != (scale > 0)) continue;
            Linear rest = {0};
            if (linear_add(&rest, goal, sign * fact->scale) && linear_add(&rest, fact->form, -sign * scale) &&
                prove_form(r, &rest, depth - 1))
                return true;
        }
        if (r->steps-- > 0 && prove_by_cases(r, goal, i, depth)) return true;
    }
    return false;
}

/* Short proofs are tried first, so that a long dead end cannot use up the steps. */
static bool prove(Ranges *r, const Linear *goal) {
    for (int depth = 1; depth <= PROOF_DEPTH; depth *= 2) {
        r->steps = PROOF_STEPS;
        if (prove_form(r, goal, depth)) return true;
    }
    return false;
}

static bool difference(const Ranges *r, Value *low, int64_t gap, Value *high, Linear *form) {
    Linear lower = form_of(r, low);
    *form = form_of(r, high);
    return linear_add(form, &lower, -1) && linear_add(form, &(Linear){.constant = gap}, -1);
}

bool ranges_prove(Ranges *ranges, Value *low, int64_t gap, Value *high) {
    Linear goal;
    return difference(ranges, low, gap, high, &goal) && prove(ranges, &goal);
}

void ranges_limits(Ranges *ranges, Value *value, int64_t *low, int64_t *high) {
    Interval all = bounds(ranges, value);
    *low = all.low < 0 && ranges_prove(ranges, NULL, 0, value) ? 0 : (int64_t)all.low;
    *high = (int64_t)all.high;
}

void ranges_limit(Ranges *ranges, const Value *parameter, int64_t low, int64_t high) {
    set_bounds(ranges, parameter, low, high);
}

static void learn(Ranges *r, Value *low, int64_t gap, Value *high) {
    Linear *form = NEW(r->arena, Linear);
    if (!difference(r, low, gap, high, form) || form_bounds(r, form).low >= 0) return;
    for (int i = 0; i < form->count; i++) {
        Knowledge *known = &r->of[form->terms[i].atom->id];
        known->facts = arena_copy(r->arena, &(Fact){form, form->terms[i].scale, known->facts}, sizeof(Fact));
        PUSH(r->arena, r->added, known);
    }
}

static bool compares_words(const Op *op) {
    return (op->code == OP_SLT || op->code == OP_SLE || op->code == OP_EQ || op->code == OP_NE) &&
           arg(op, 0)->type == TY_I64;
}

static void assume(Ranges *r, Value *condition, bool truth, int depth) {
    const Op *op = condition->op;
    if (!op || depth > CONDITION_DEPTH) return;
    if (op->code == OP_XOR && is_int(arg(op, 1), 1)) assume(r, arg(op, 0), !truth, depth + 1);
    if (op->code == (truth ? OP_AND : OP_OR))
        EACH (i, op->args) assume(r, arg(op, i), truth, depth + 1);
    /* An `and` or an `or` whose second half may fail is a branch. This outcome rules out one of its arms. */
    for (int arm = 0; op->code == OP_IF && arm < 2; arm++) {
        const Op *taken = region_yield(op->regions[arm]), *other = region_yield(op->regions[!arm]);
        if (!taken || !other || !is_int(arg(other, condition->position), !truth)) continue;
        assume(r, arg(op, 0), !arm, depth + 1);
        assume(r, arg(taken, condition->position), truth, depth + 1);
    }
    if (!compares_words(op)) return;
    Value *x = arg(op, 0), *y = arg(op, 1);
    if (op->code == OP_SLT || op->code == OP_SLE) {
        learn(r, truth ? x : y, truth == (op->code == OP_SLT), truth ? y : x);
    } else if (truth == (op->code == OP_EQ)) {
        learn(r, x, 0, y);
        learn(r, y, 0, x);
    } else if (ranges_prove(r, y, 0, x)) {
        learn(r, y, 1, x);
    }
}

void ranges_assume(Ranges *ranges, Value *condition, bool truth) {
    assume(ranges, condition, truth, 0);
}

Verdict ranges_decide(Ranges *r, Value *condition) {
    const Op *op = condition->op;
    if (!op || !compares_words(op)) return UNKNOWN;
    Value *x = arg(op, 0), *y = arg(op, 1);
    if (op->code == OP_SLT || op->code == OP_SLE)
        return ranges_prove(r, x, op->code == OP_SLT, y)   ? HOLDS
               : ranges_prove(r, y, op->code == OP_SLE, x) ? FAILS_ALWAYS
                                                           : UNKNOWN;
    if (ranges_prove(r, x, 1, y) || ranges_prove(r, y, 1, x)) return op->code == OP_NE ? HOLDS : FAILS_ALWAYS;
    if (ranges_prove(r, x, 0, y) && ranges_prove(r, y, 0, x)) return op->code == OP_EQ ? HOLDS : FAILS_ALWAYS;
    return UNKNOWN;
}

static void set_form(Ranges *r, const Value *value, Linear form) {
    r->of[value->id].form = arena_copy(r->arena, &form, sizeof form);
}

static void define_linear(Ranges *r, const Op *op, const int64_t scales[2]) {
    Linear form = {0}, left = form_of(r, arg(op, 0)), right = form_of(r, arg(op, 1));
    if (!linear_add(&form, &left, scales[0]) || !linear_add(&form, &right, scales[1])) return;
    Interval all = form_bounds(r, &form);
    /* Any proof that the form lies between -2**62 and 2**62 will do, and these constants cannot overflow a form. */
    Linear above_floor = form, below_ceiling = {.constant = INT64_C(1) << 62};
    if (all.low < INT64_MIN && !(linear_add(&above_floor, &below_ceiling, 1) && prove(r, &above_floor))) return;
    if (all.high > INT64_MAX && !(linear_add(&below_ceiling, &form, -1) && prove(r, &below_ceiling))) return;
    set_form(r, result(op), form);
}

static void define_below(Ranges *r, Value *atom, Value *limit) {
    set_bounds(r, atom, 0, bounds(r, limit).high - 1);
    learn(r, atom, 1, limit);
}

static void define_extreme(Ranges *r, const Op *op) {
    bool is_min = op->code == OP_SMIN;
    Interval x = bounds(r, arg(op, 0)), y = bounds(r, arg(op, 1));
    Wide (*pick)(Wide, Wide) = is_min ? least : most;
    set_bounds(r, result(op), pick(x.low, y.low), pick(x.high, y.high));
    EACH (i, op->args) learn(r, is_min ? result(op) : arg(op, i), 0, is_min ? arg(op, i) : result(op));
}

static void define_binary(Ranges *r, const Op *op) {
    Value *value = result(op), *left = arg(op, 0), *right = arg(op, 1);
    Interval x = bounds(r, left), y = bounds(r, right);
    switch (op->code) {
    case OP_MUL: {
        if (x.low == 0 && y.low >= 0 && ranges_prove(r, NULL, 1, left)) x.low = 1;
        if (y.low == 0 && x.low > 0 && ranges_prove(r, NULL, 1, right)) y.low = 1;
        Wide a = x.low * y.low, b = x.low * y.high, c = x.high * y.low, d = x.high * y.high;
        set_bounds(r, value, least(least(a, b), least(c, d)), most(most(a, b), most(c, d)));
        break;
    }
    case OP_SMOD:
    case OP_UMOD:
        if (ranges_prove(r, NULL, 1, right))
            define_below(r, value, right);
        else if (y.low >= 0)
            set_bounds(r, value, 0, y.high);
        break;
    case OP_AND:
        if (x.low >= 0 || y.low >= 0) set_bounds(r, value, 0, y.low >= 0 ? y.high : x.high);
        break;
    case OP_SDIV:
    case OP_UDIV:
    case OP_ASHR:
    case OP_LSHR:
        if (!ranges_prove(r, NULL, 0, left) || !ranges_prove(r, NULL, 0, right)) break;
        set_bounds(r, value, 0,
                   op->code == OP_ASHR || op->code == OP_LSHR ? x.high >> least(most(y.low, 0), 63)
                                                              : x.high / most(y.low, 1));
        learn(r, value, 0, left);
        break;
    case OP_SMIN:
    case OP_SMAX: define_extreme(r, op); break;
    case OP_INDEX:
        if (!ranges_prove(r, NULL, 0, left)) {
            define_below(r, value, right);
            break;
        }
        set_form(r, value, form_of(r, left));
        learn(r, left, 1, right);
        break;
    default: break;
    }
}

void ranges_define(Ranges *r, const Op *op) {
    int64_t scales[2];
    if (op->code == OP_CHECK) ranges_assume(r, arg(op, 0), true);
    if (op->code == OP_IF && !region_yield(op->regions[0]) != !region_yield(op->regions[1]))
        ranges_assume(r, arg(op, 0), region_yield(op->regions[0]) != NULL);
    if (op->results.count != 1 || result(op)->type != TY_I64 || !(op_info[op->code].flags & STABLE)) return;
    if (linear_scales(op, scales)) {
        define_linear(r, op, scales);
    } else if (op->code == OP_SEXT || op->code == OP_ZEXT) {
        Wide size = arg(op, 0)->type == TY_BOOL ? 2 : (Wide)1 << 8 * type_bytes(arg(op, 0)->type),
             low = op->code == OP_SEXT ? -size / 2 : 0;
        set_bounds(r, result(op), low, low + size - 1);
    } else if (op->code == OP_SELECT) {
        Interval x = bounds(r, arg(op, 1)), y = bounds(r, arg(op, 2));
        set_bounds(r, result(op), least(x.low, y.low), most(x.high, y.high));
    } else if (op->args.count == 2) {
        define_binary(r, op);
    }
}

static void define_index(Ranges *r, Value *index, Value *start, Value *stop, bool rises) {
    Interval from = bounds(r, start), to = bounds(r, stop);
    set_bounds(r, index, rises ? from.low : to.low + 1, rises ? to.high - 1 : from.high);
    learn(r, rises ? start : index, 0, rises ? index : start);
    learn(r, rises ? index : stop, 1, rises ? stop : index);
}

/* A value that each trip only halves, or divides by another constant, stays between zero and its start. */
static void define_shrinking(Ranges *r, const Region *body, ValueList starts) {
    const Op *yield = region_yield(body);
    int first = body->params.count - starts.count;
    for (int i = 0; yield && i < starts.count; i++) {
        Value *carried = param(body, first + i);
        const Op *next = arg(yield, i)->op;
        bool divides =
            next && (next->code == OP_SDIV || next->code == OP_UDIV || next->code == OP_ASHR || next->code == OP_LSHR);
        if (!divides || carried->type != TY_I64 || arg(next, 0) != carried || !arg(next, 1)->is_constant ||
            arg(next, 1)->integer < 0 || !ranges_prove(r, NULL, 0, starts.items[i]))
            continue;
        set_bounds(r, carried, 0, bounds(r, starts.items[i]).high);
        learn(r, carried, 0, starts.items[i]);
    }
}

/* A counter that only takes small steps one way stays on that side of its start. It would need years to wrap round. */
static void define_counters(Ranges *r, const Region *body, ValueList starts) {
    const Wide reach = (Wide)1 << 60, far = (Wide)1 << 62;
    int first = body->params.count - starts.count;
    for (int i = 0; region_yield(body) && i < starts.count; i++) {
        Value *carried = param(body, first + i), *start = starts.items[i];
        if (carried->type != TY_I64) continue;
        Drift drift = drift_in_a_trip(arg(body->last, i), carried);
        Interval from = bounds(r, start);
        if (drift == RISES && from.high <= far) {
            set_bounds(r, carried, from.low, from.high + reach);
            learn(r, start, 0, carried);
        } else if (drift == FALLS && from.low >= -far) {
            set_bounds(r, carried, from.low - reach, from.high);
            learn(r, carried, 0, start);
        }
    }
}

int ranges_enter(Ranges *r, const Region *region) {
    int mark = r->added.count;
    const Op *op = region->owner;
    if (!op) return mark;
    if (op->code == OP_IF) ranges_assume(r, arg(op, 0), region == op->regions[0]);
    if (op->code == OP_FOR) {
        bool rises = ranges_prove(r, NULL, 0, arg(op, 2));
        if (rises || ranges_prove(r, arg(op, 2), 0, NULL))
            define_index(r, param(region, 0), arg(op, 0), arg(op, 1), rises);
    }
    if (op->code == OP_FOR || op->code == OP_LOOP) {
        ValueList starts = values_from(op->args, op->code == OP_FOR ? 3 : 0);
        define_shrinking(r, region, starts);
        define_counters(r, region, starts);
    }
    if (op->code == OP_PARALLEL && region == op->regions[0])
        for (int axis = 0; axis < op->number; axis++) define_below(r, param(region, axis), arg(op, axis));
    return mark;
}

void ranges_leave(Ranges *ranges, int mark) {
    while (ranges->added.count > mark) {
        Knowledge *known = ranges->added.items[--ranges->added.count];
        known->facts = known->facts->older;
    }
}
