/* What a loop does only near its edges: clamping an index, wrapping it round, or testing it against a limit.
 *
 * Each would make a gather or a mask of what is a plain vector everywhere else. The safe range is narrowed to where it
 * does nothing, and there its result is *settled*: known to equal an operand or a constant. Which side is the interior
 * is a guess from the form of the code. A wrong guess costs speed alone, as the scalar loop runs whatever is left. */
#include "backend_cpu/safe_range.h"
#include "ir/passes/passes.h"

enum { WIDEST_MARGIN = 16, SHORTEST_AXIS = 64 };

const Settled *settled_as(const SafeRange *range, const Value *value) {
    return range->settled && value->op && range->settled[value->id].value ? &range->settled[value->id] : NULL;
}

const Value *settled_truth(const SafeRange *range, const Value *condition) {
    for (const Settled *settled; (settled = settled_as(range, condition));) condition = settled->value;
    return condition->is_constant ? condition : NULL;
}

static void mark_address(SafeRange *range, const Value *value) {
    if (!value_is_inside(value, range->loop) || range->is_address[value->id]) return;
    range->is_address[value->id] = true;
    const Op *op = value->op ? value->op : value->region->owner;
    bool is_counter = !value->op && op->code == OP_FOR && !value->position;
    if (value->op && (op->code == OP_IF || op->code == OP_BLOCK)) {
        EACH_REGION (inner, op)
            if (region_yield(inner)) mark_address(range, arg(inner->last, value->position));
        EACH (i, op->exits) mark_address(range, arg(op->exits.items[i], value->position));
    }
    if (!is_counter && !(op_info[op->code].flags & STABLE)) return;
    EACH (i, op->args)
        if (!is_counter || i < 2) mark_address(range, arg(op, i));
}

static bool mark_access(const Op *op, void *range) {
    if (is_load_or_store(op)) mark_address(range, arg(op, 1));
    return false;
}

void mark_addresses(SafeRange *range) {
    region_find(range->loop->regions[0], mark_access, range);
}

static bool is_loop_variable(const Value *value) {
    return value->region && value->region->owner;
}

/* Whether a value stays as it is throughout the nest, as an extent does. An outer index would cut the loop in two. */
static bool is_limit(const SafeRange *range, Value *value) {
    Linear form = form_in_range(range, value);
    for (int i = 0; i < form.count; i++) {
        const Value *atom = form.terms[i].atom;
        if (value_is_inside(atom, range->loop) || (is_loop_variable(atom) && atom->known_bits != EXTENT_BITS))
            return false;
        if (is_loop_variable(atom) && atom->region->owner->code == OP_FOR && !atom->position) return false;
    }
    return true;
}

static bool moves_by_one(SafeRange *range, Value *value, Bound *low) {
    Bound high;
    return find_bounds(range, value, low, &high) && low->slope == high.slope && (low->slope == 1 || low->slope == -1);
}

static bool has_bounds(SafeRange *range, Value *value) {
    Bound low, high;
    return find_bounds(range, value, &low, &high);
}

/* Whether inner loops move a value over a length that depends on a limit. It then has no interior below that limit. */
static bool sweeps(SafeRange *range, Value *value, Value *limit) {
    Bound low, high;
    Linear length = form_in_range(range, limit);
    if (!find_bounds(range, value, &low, &high) || !linear_add(&high.base, &low.base, -1)) return true;
    for (int i = 0; i < length.count; i++)
        if (linear_scale_of(&high.base, length.terms[i].atom)) return true;
    return limit->is_constant && limit->integer >= SHORTEST_AXIS && high.base.constant > limit->integer / 2;
}

static bool is_margin(int64_t constant) {
    return constant >= -WIDEST_MARGIN && constant <= WIDEST_MARGIN;
}

static bool is_short_axis(const Value *extent) {
    return extent->is_constant && extent->integer < SHORTEST_AXIS;
}

static void set(SafeRange *range, const Value *value, Value *equal) {
    range->edge_count += !range->rw;
    range->settled[value->id].value = equal;
}

/* Stands for a value that is built later, ahead of the loop. */
static Value *new_stand_in(const SafeRange *range) {
    Value *value = NEW(range->module->arena, Value);
    *value = (Value){.type = TY_I64, .region = NEW(range->module->arena, Region)};
    return value;
}

/* `max(i - 1, 0)` and `min(i + 1, n - 1)` */
static void settle_clamp(SafeRange *range, const Op *op) {
    int side = is_limit(range, arg(op, 0));
    Value *moving = arg(op, side), *limit = arg(op, !side);
    bool is_floor = op->code == OP_SMAX;
    Bound low;
    if (!is_limit(range, limit) || !moves_by_one(range, moving, &low) || !has_bounds(range, limit)) return;
    if (sweeps(range, moving, limit)) return;
    if (is_floor ? !limit->is_constant || !is_margin(limit->integer) : is_short_axis(limit)) return;
    set(range, result(op), moving);
    if (range->rw) require_order(range, is_floor ? limit : moving, 0, is_floor ? moving : limit);
}

/* The multiple of the period that lies below the loop's middle iteration. */
static Value *build_shift(SafeRange *range, const Bound *moving, Value *period) {
    Builder *b = &range->rw->b;
    Value *middle = build2(b, OP_ADD, range->start, build2(b, OP_LSHR, range->count, build_i64(b, 1)));
    Value *position = at_iteration(range, moving, middle);
    return build2(b, OP_SUB, position, build2(b, OP_SMOD, position, period));
}

/* `(i + 1) % n`. A plain `i % n` is more likely to go round many times. */
static void settle_remainder(SafeRange *range, const Op *op, Value *period) {
    Value *value = result(op), *moving = arg(op, 0);
    Bound low;
    if (!is_limit(range, period) || is_short_axis(period) || !has_bounds(range, period)) return;
    if (!moves_by_one(range, moving, &low) || (!low.base.count && !low.base.constant && low.is_exact)) return;
    if (sweeps(range, moving, period)) return;
    Settled *settled = &range->settled[value->id];
    if (!range->rw) {
        settled->shift = new_stand_in(range);
        set(range, value, moving);
        if (!has_bounds(range, value)) *settled = (Settled){0};
        return;
    }
    Builder *b = &range->rw->b;
    Value *length = build_form(range->rw, (Linear[]){form_in_range(range, period)});
    map_value(range->rw, settled->shift, build_shift(range, &low, length));
    require_that(range, build2(b, OP_SLT, build_i64(b, 0), length));
    /* The dividend must not wrap round within the range, and an unsigned one must not pass for negative. */
    require_order(range, build_i64(b, op->code == OP_UMOD ? 0 : -(INT64_C(1) << MODEST_BITS)), 0, moving);
    require_order(range, build_i64(b, 0), 0, value);
    require_order(range, value, 1, period);
}

static bool is_extent(const SafeRange *range, const Value *atom) {
    Linear stop = form_in_range(range, arg(range->loop, 1));
    return linear_scale_of(&stop, atom) || atom->known_bits == EXTENT_BITS;
}

/* How an atom moves with the loop's index: as that index does, as the index of a window does, or not at all. */
static int64_t slope_of(const SafeRange *range, const Value *atom) {
    if (atom == param(range->loop->regions[0], 0)) return 1;
    return value_is_inside(atom, range->loop) ? range->settled[atom->id].window_slope : 0;
}

/* The sign that a difference has in the interior, or 0 if it does not look like the distance to an edge. */
static int interior_sign(const SafeRange *range, const Linear *difference, bool is_place) {
    const Value *index = param(range->loop->regions[0], 0);
    int64_t slope = 0;
    for (int i = 0; i < difference->count; i++)
        if (!is_margin(difference->terms[i].scale))
            return 0;
        else
            slope += difference->terms[i].scale * slope_of(range, difference->terms[i].atom);
    if (slope != 1 && slope != -1) return 0;
    bool has_window = false, has_other = false, has_extent = false;
    for (int i = 0; i < difference->count; i++) {
        Value *atom = difference->terms[i].atom;
        if (atom == index) continue;
        if (value_is_inside(atom, range->loop))
            has_window = true;
        else if (!is_limit(range, atom))
            return 0;
        else if (difference->terms[i].scale == -slope && is_extent(range, atom))
            has_extent = true;
        else
            has_other = true;
    }
    if (has_window && !is_place) return 0;
    const Value *stop = arg(range->loop, 1);
    int64_t offset = -slope * difference->constant;
    if (has_extent) return is_margin(offset) ? (int)-slope : 0;
    bool is_near_stop = stop->is_constant ? is_margin(stop->integer - offset) : is_place;
    if (offset >= SHORTEST_AXIS - WIDEST_MARGIN && is_near_stop && !has_other) return (int)-slope;
    return is_margin(offset) && (has_window || !has_other) ? (int)slope : 0;
}

/* `i > 0`, `i + k < n` and `i == n - 1`. A kernel's blocks have their own way with these. */
static void settle_comparison(SafeRange *range, const Op *op) {
    Value *left = arg(op, 0), *right = arg(op, 1);
    if (left->type != TY_I64 || (range->loop->marks & MARK_GRID)) return;
    Linear difference = form_in_range(range, right), lower = form_in_range(range, left);
    /* `i + k` is a place in a window if it is also a subscript. `k < i` cuts a triangle out of the nest. */
    const Value *moving = is_limit(range, right) ? left : is_limit(range, left) ? right : NULL;
    bool is_place = moving && value_is_inside(moving, range->loop) && range->is_address[moving->id] &&
                    (moving->op || slope_of(range, moving));
    int sign = linear_add(&difference, &lower, -1) ? interior_sign(range, &difference, is_place) : 0;
    if (!sign || sweeps(range, left, right) || sweeps(range, right, left)) return;
    bool truth = op->code == OP_NE || (op->code != OP_EQ && sign > 0);
    bool may_be_equal = op->code == (sign > 0 ? OP_SLE : OP_SLT);
    set(range, result(op), const_int(range->module, TY_BOOL, truth));
    if (range->rw) require_order(range, sign > 0 ? left : right, !may_be_equal, sign > 0 ? right : left);
}

bool is_window(const SafeRange *range, const Op *op) {
    if (!range->settled || op->code != OP_FOR || !arg(op, 2)->is_constant) return false;
    return range->settled[param(op->regions[0], 0)->id].window_slope != 0;
}

/* `range(i - r, i + r + 1)` has the same length in every lane. */
static void settle_window(SafeRange *range, const Op *op) {
    Bound start, stop;
    if (!arg(op, 2)->is_constant || !moves_by_one(range, arg(op, 0), &start) ||
        !moves_by_one(range, arg(op, 1), &stop) || start.slope != stop.slope || !require_modest(range, arg(op, 0)) ||
        !require_modest(range, arg(op, 1)))
        return;
    range->edge_count += !range->rw;
    range->settled[param(op->regions[0], 0)->id].window_slope = start.slope;
}

typedef struct {
    SafeRange *range;
    const Op *load;
} Reading;

static bool may_change(const Op *op, void *data) {
    const Reading *reading = data;
    SafeRange *range = reading->range;
    if (!(op_flags(op) & WRITES)) return false;
    if (op->code != OP_STORE || arg(op, 0) == arg(reading->load, 0) || value_is_inside(arg(op, 0), range->loop))
        return true;
    Rewriter *rw = range->rw;
    if (rw) require_that(range, build2(&rw->b, OP_NE, mapped(rw, arg(op, 0)), mapped(rw, arg(reading->load, 0))));
    return false;
}

/* `a[i + offsets[k]]`, where the loop does not change k. With the offset loaded first, the index is affine. */
static void settle_offset(SafeRange *range, const Op *load) {
    Rewriter *rw = range->rw;
    if (value_is_inside(arg(load, 0), range->loop) || value_is_inside(arg(load, 1), range->loop) ||
        defined_by(arg(load, 0), OP_SCRATCH) ||
        region_find(range->loop->regions[0], may_change, &(Reading){range, load}))
        return;
    if (!rw) {
        set(range, result(load), new_stand_in(range));
        return;
    }
    Value *buffer = mapped(rw, arg(load, 0)), *bytes = build_bytes_if_any(&rw->b, buffer);
    map_value(rw, settled_as(range, result(load))->value,
              build_load_or_zero(&rw->b, TY_I64, buffer, bytes, mapped(rw, arg(load, 1))));
}

/* The results of an `if` or a block that has only one way out left. */
static void settle_results(SafeRange *range, const Op *op) {
    const Value *test = op->code == OP_IF ? settled_truth(range, arg(op, 0)) : NULL;
    const Op *way_out = op->code == OP_IF && !test ? NULL : region_yield(op->regions[test && !test->integer]);
    EACH (i, op->exits)
        if (!range->is_covered[op->exits.items[i]->id]) return;
    if (!way_out) return;
    EACH (i, op->results) range->settled[op->results.items[i]->id].value = arg(way_out, i);
}

/* What follows from tests that are settled. The rewriter folds these for itself. */
static void settle_consequence(SafeRange *range, const Op *op) {
    const Value *first = settled_truth(range, arg(op, 0));
    Value **equal = &range->settled[result(op)->id].value;
    if (op->code == OP_SELECT) {
        if (first) *equal = arg(op, 2 - (int)first->integer);
        return;
    }
    const Value *second = settled_truth(range, arg(op, 1));
    if (op->code == OP_XOR && first && second)
        *equal = const_int(range->module, TY_BOOL, first->integer != second->integer);
    else if (op->code != OP_XOR && (first || second))
        *equal = arg(op, ((first ? first : second)->integer == (op->code == OP_AND)) == (first != NULL));
}

static bool is_low_bits(const Value *mask) {
    return mask->is_constant && mask->integer > 0 && mask->integer < INT32_MAX &&
           !(mask->integer & (mask->integer + 1));
}

void settle(SafeRange *range, const Op *op) {
    bool has_result = op->results.count == 1 && !op->regions[0];
    bool is_logic = (op->code == OP_AND || op->code == OP_OR || op->code == OP_XOR) && result(op)->type == TY_BOOL;
    if (op->code == OP_IF || op->code == OP_BLOCK) {
        settle_results(range, op);
        return;
    }
    if (is_logic || op->code == OP_SELECT) {
        settle_consequence(range, op);
        return;
    }
    if (range->rw && !is_window(range, op) && !(has_result && settled_as(range, result(op)))) return;
    if (range->rw) range->is_bypassed = build_bypass(range, op);
    bool is_address = has_result && result(op)->type == TY_I64 && range->is_address[result(op)->id];
    if (op->code == OP_FOR)
        settle_window(range, op);
    else if (op->code == OP_SLT || op->code == OP_SLE || op->code == OP_EQ || op->code == OP_NE)
        settle_comparison(range, op);
    else if (is_address && op->code == OP_LOAD)
        settle_offset(range, op);
    else if (is_address && (op->code == OP_SMIN || op->code == OP_SMAX))
        settle_clamp(range, op);
    else if (is_address && (op->code == OP_SMOD || op->code == OP_UMOD))
        settle_remainder(range, op, arg(op, 1));
    else if (is_address && op->code == OP_AND && is_low_bits(arg(op, 1)))
        settle_remainder(range, op, const_int(range->module, TY_I64, arg(op, 1)->integer + 1));
}

static void copy_window(Rewriter *rw, const Op *op) {
    Builder *b = &rw->b;
    ValueList args = mapped_list(rw, op->args);
    Value *length = build2(b, OP_SUB, args.items[1], args.items[0]);
    Op *copy = build_for(b, build_i64(b, 0), length, args.items[2], values_from(args, 3));
    map_values(rw, values_from(op->regions[0]->params, 1), values_from(b->region->params, 1));
    build_close(b, copy_inline(rw, op->regions[0], VALUES(build2(b, OP_ADD, args.items[0], param(b->region, 0)))));
    map_values(rw, op->results, copy->results);
}

bool copy_settled(Rewriter *rw, const SafeRange *range, const Op *op) {
    if (is_window(range, op)) {
        copy_window(rw, op);
        return true;
    }
    const Settled *settled = op->results.count == 1 && !op->regions[0] ? settled_as(range, result(op)) : NULL;
    if (!settled) return false;
    Value *value = mapped(rw, settled->value);
    map_value(rw, result(op), settled->shift ? build2(&rw->b, OP_SUB, value, mapped(rw, settled->shift)) : value);
    return true;
}
