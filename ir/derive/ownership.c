/* Proves that no two iterations of a region load one element, so that its adjoint needs no atomics.
 *
 * A position is a number in mixed radix: a sum of digits times strides, where what lies below each stride stays below
 * it. Such a number has one set of digits. So if all the loads from a buffer have, for each axis of the region, the
 * same digit that tells its index apart, then different iterations load different elements. Stores do not matter, since
 * a store to what another iteration loads would be a race. */
#include "ir/derive/derive.h"

enum { MOST_FACTORS = 4, MOST_DIGITS = 10, MOST_LOADS = 64, LARGEST_SCALE = 1 << 24 };

/* A constant times some lengths. */
typedef struct {
    int64_t scale;
    int count;
    const Value *factors[MOST_FACTORS];
} Stride;

typedef struct {
    Value *value;
    Stride stride;
} Digit;

typedef struct {
    const Op *region, *load;
    int64_t constant;
    int count;
    Digit digits[MOST_DIGITS];
} Position;

bool is_invariant(const Value *value, const Op *region) {
    if (!value_is_inside(value, region)) return true;
    const Op *op = value->op;
    if (!op || (op->code != OP_INDEX && !(op_info[op->code].flags & SPECULATES))) return false;
    for (int i = op->args.count - 1; i >= 0; i--)
        if (!is_invariant(arg(op, i), region)) return false;
    return true;
}

/* ---- Strides */

static bool multiply(Stride *stride, const Value *factor) {
    if (factor->is_constant) {
        if (factor->integer > LARGEST_SCALE || factor->integer < -LARGEST_SCALE) return false;
        stride->scale *= factor->integer;
        return stride->scale <= LARGEST_SCALE && stride->scale >= -LARGEST_SCALE;
    }
    if (defined_by(factor, OP_MUL)) return multiply(stride, arg(factor->op, 0)) && multiply(stride, arg(factor->op, 1));
    if (stride->count == MOST_FACTORS) return false;
    stride->factors[stride->count++] = factor;
    return true;
}

static bool is_at_most(Stride x, Stride y) {
    for (int i = 0; i < x.count; i++) {
        int k = 0;
        while (k < y.count && y.factors[k] != x.factors[i]) k++;
        if (k == y.count) return false;
        y.factors[k] = y.factors[--y.count];
    }
    return x.scale <= y.scale;
}

static bool is_same_stride(Stride x, Stride y) {
    return is_at_most(x, y) && is_at_most(y, x);
}

/* ---- Digits */

static Value *widened_from(Value *value) {
    bool is_round_trip = defined_by(value, OP_SEXT) && defined_by(arg(value->op, 0), OP_NARROW);
    return is_round_trip && arg(value->op, 0)->type == TY_I32 ? arg(arg(value->op, 0)->op, 0) : value;
}

/* The axis whose index a value is, but for its sign and something invariant; else -1. */
static int shifted_axis(const Op *region, Value *value) {
    const Op *op = value->op;
    if (!op) return value->region == region->regions[0] && value->position < region->number ? value->position : -1;
    if (op->code == OP_SEXT || (op->code == OP_NARROW && value->type == TY_I32))
        return shifted_axis(region, arg(op, 0));
    for (int side = 0; side < 2 && (op->code == OP_ADD || op->code == OP_SUB); side++)
        if (is_invariant(arg(op, !side), region)) return shifted_axis(region, arg(op, side));
    return -1;
}

static bool is_rising(const Op *region, Value *value) {
    const Op *op = value->op;
    if (value->is_constant) return value->integer >= 0;
    if (!op || value->known_bits) return value->known_bits || shifted_axis(region, value) >= 0;
    if (op->code == OP_SEXT || op->code == OP_NARROW) return is_rising(region, arg(op, 0));
    return (op->code == OP_ADD || op->code == OP_MUL) && is_rising(region, arg(op, 0)) && is_rising(region, arg(op, 1));
}

/* The axis whose indices all give a digit different values, or -1. A run of indices that is no longer than the array
 * may wrap round. */
static int axis_told_by(const Op *region, Value *digit) {
    if (!defined_by(digit, OP_INDEX)) return shifted_axis(region, digit);
    int axis = shifted_axis(region, arg(digit->op, 0));
    bool is_distinct = axis >= 0 && (is_rising(region, arg(digit->op, 0)) || arg(region, axis) == arg(digit->op, 1));
    return is_distinct ? axis : -1;
}

/* Takes a constant that is added to a value off it. */
static int64_t take_constant(const Value **value) {
    const Op *op = (*value)->op;
    if (!op || op->code != OP_ADD || !arg(op, 1)->is_constant || arg(op, 1)->integer > LARGEST_SCALE ||
        arg(op, 1)->integer < -LARGEST_SCALE)
        return 0;
    *value = arg(op, 0);
    return arg(op, 1)->integer;
}

/* The length that a value is an index for, if it is a loop's index plus a constant and that is plain from the bounds.
 */
static const Value *length_walked_by(const Value *value) {
    int64_t shift = take_constant(&value);
    const Op *loop = value->region ? value->region->owner : NULL;
    if (!loop || loop->code != OP_FOR || value->position || !is_int(arg(loop, 2), 1)) return NULL;
    const Value *start = arg(loop, 0), *stop = arg(loop, 1);
    bool starts_inside = start->is_constant ? start->integer >= -shift : start->known_bits && shift >= 0;
    return starts_inside && shift + take_constant(&stop) <= 0 ? stop : NULL;
}

/* The ops that are sure to have started before an op, from the nearest back. */
static const Op *before(const Op *op) {
    return op->prev ? op->prev : op->parent->owner;
}

/* A length that the load has an index for. Any other stride might be zero, as a broadcast view's is. */
static bool is_positive(const Position *p, const Value *length) {
    for (const Op *op = p->load; op; op = before(op)) {
        if (op->code == OP_INDEX && arg(op, 1) == length) return true;
        if (op->code == OP_FOR && op_is_inside(p->load, op) && length_walked_by(param(op->regions[0], 0)) == length)
            return true;
        for (int axis = 0; op == p->region && axis < op->number; axis++)
            if (arg(op, axis) == length) return true;
    }
    return false;
}

static bool is_sound(const Position *p, Stride stride) {
    for (int i = 0; i < stride.count; i++)
        if (!is_positive(p, stride.factors[i])) return false;
    return true;
}

static bool decompose(Position *p, Value *value, Stride stride) {
    const Op *op = value->op;
    if (value->is_constant && !stride.count) {
        bool is_modest = multiply(&stride, value);
        p->constant += stride.scale;
        return is_modest;
    }
    if (op && op->code == OP_INDEX && shifted_axis(p->region, arg(op, 0)) < 0 && is_rising(p->region, arg(op, 0)) &&
        !is_invariant(value, p->region) && !stride.count && stride.scale == 1 && arg(p->load, 1) == value)
        return decompose(p, arg(op, 0), stride);
    if (op && (op->code == OP_ADD || op->code == OP_SUB) && !stride.count && !length_walked_by(value)) {
        Stride second = stride;
        if (op->code == OP_SUB) second.scale = -second.scale;
        return decompose(p, arg(op, 0), stride) && decompose(p, arg(op, 1), second);
    }
    for (int side = 1; op && op->code == OP_MUL && side >= 0; side--) {
        Stride longer = stride;
        if (is_invariant(arg(op, side), p->region) && multiply(&longer, arg(op, side)) && is_sound(p, longer))
            return decompose(p, arg(op, !side), longer);
    }
    if (p->count == MOST_DIGITS || !stride.scale) return false;
    p->digits[p->count++] = (Digit){value, stride};
    return true;
}

static bool spans_at_most(Stride stride, const Value *limit, Stride bound) {
    return multiply(&stride, limit) && is_at_most(stride, bound);
}

/* Whether a digit is not negative, and times its stride stays below a bound by at least that stride. */
static bool stays_below(const Position *p, const Digit *digit, Stride bound) {
    const Value *value = widened_from(digit->value);
    if (digit->stride.scale < 0) return false;
    if (defined_by(value, OP_INDEX)) return spans_at_most(digit->stride, arg(value->op, 1), bound);
    const Op *loop = value->region ? value->region->owner : NULL;
    if (loop && loop == p->region && value->position < loop->number &&
        spans_at_most(digit->stride, arg(loop, value->position), bound))
        return true;
    if (length_walked_by(value) && spans_at_most(digit->stride, length_walked_by(value), bound)) return true;
    for (const Op *op = p->load; op; op = before(op))
        if (op->code == OP_INDEX && arg(op, 0) == digit->value && (op->marks & MARK_NOT_NEGATIVE) &&
            spans_at_most(digit->stride, arg(op, 1), bound))
            return true;
    return false;
}

/* Whether the constant has been checked as an index along an axis that the bound spans. */
static bool is_checked_constant(const Position *p, Stride bound) {
    for (const Op *op = p->load; op; op = before(op))
        if (op->code == OP_INDEX && arg(op, 0)->is_constant && arg(op, 0)->integer >= p->constant &&
            spans_at_most((Stride){.scale = 1}, arg(op, 1), bound))
            return true;
    return false;
}

/* Whether the part of a position with smaller strides than a bound is less than it. */
static bool fits_under(const Position *p, Stride bound) {
    const Digit *top = NULL;
    for (const Digit *digit = p->digits; digit < p->digits + p->count; digit++) {
        Stride size = digit->stride;
        if (size.scale < 0) size.scale = -size.scale;
        if (is_at_most(bound, size)) continue;
        if (!is_at_most(size, bound) || digit->stride.scale < 0) return false;
        if (!top || is_at_most(top->stride, size)) top = digit;
    }
    if (!top) return p->constant < bound.scale || is_checked_constant(p, bound);
    return stays_below(p, top, bound) && fits_under(p, top->stride);
}

/* ---- All the loads from a buffer */

typedef struct {
    const Activity *activity;
    const Op *region;
    const Value *buffer;
    int count;
    Position positions[MOST_LOADS];
} Loads;

/* Returns true for a load that cannot be compared with the rest. */
static bool add_load(const Op *op, void *data) {
    Loads *all = data;
    const Value *buffer = source_of(op);
    if (!buffer || !is_active(all->activity, result(op)) || !may_be_same(all->activity, buffer, all->buffer))
        return false;
    if (buffer != all->buffer || op->code != OP_LOAD || all->count == MOST_LOADS) return true;
    Position *p = &all->positions[all->count++];
    *p = (Position){.region = all->region, .load = op};
    return !decompose(p, arg(op, 1), (Stride){.scale = 1});
}

static int find_digit(const Position *p, const Digit *digit) {
    for (int i = 0; i < p->count; i++)
        if (p->digits[i].value == digit->value && is_same_stride(p->digits[i].stride, digit->stride)) return i;
    return -1;
}

static bool is_in_all(const Loads *all, const Digit *digit) {
    for (int i = 0; i < all->count; i++)
        if (find_digit(&all->positions[i], digit) < 0) return false;
    return true;
}

/* What is the same in every load and every iteration only moves them all. */
static void drop_common_offset(Loads *all) {
    Position first = all->positions[0];
    int64_t least = first.constant;
    for (int i = 0; i < all->count; i++)
        if (all->positions[i].constant < least) least = all->positions[i].constant;
    for (int i = 0; i < all->count; i++) all->positions[i].constant -= least;
    for (const Digit *digit = first.digits; digit < first.digits + first.count; digit++) {
        if (!is_invariant(digit->value, all->region) || !is_in_all(all, digit)) continue;
        for (Position *p = all->positions; p < all->positions + all->count; p++) {
            int at = find_digit(p, digit);
            p->digits[at] = p->digits[--p->count];
        }
    }
}

static bool has_one_reading(const Loads *all, const Position *p) {
    for (const Digit *digit = p->digits; digit < p->digits + p->count; digit++) {
        Stride size = digit->stride;
        if (size.scale < 0 && p->count > 1) return false;
        if (size.scale < 0) size.scale = -size.scale;
        for (const Digit *other = p->digits; other < digit; other++)
            if (is_same_stride(other->stride, size)) return false;
        for (int i = 0; i < all->count; i++)
            if (!fits_under(&all->positions[i], size)) return false;
    }
    return true;
}

static bool are_apart(Loads *all) {
    const Op *region = all->region;
    drop_common_offset(all);
    uint64_t axes = 0;
    for (const Digit *digit = all->positions->digits; digit < all->positions->digits + all->positions->count; digit++)
        if (axis_told_by(region, digit->value) >= 0 && is_in_all(all, digit))
            axes |= UINT64_C(1) << axis_told_by(region, digit->value);
    for (int axis = 0; axis < region->number; axis++)
        if (!(axes >> axis & 1) && !is_int(arg(region, axis), 1)) return false;
    for (int i = 0; i < all->count; i++)
        if (!has_one_reading(all, &all->positions[i])) return false;
    return true;
}

bool is_own_element(const Deriver *d, const Op *load) {
    const Op *region = d->concurrent;
    const Value *buffer = arg(load, 0);
    if (value_is_inside(buffer, region)) return defined_by(buffer, OP_ALLOC) || defined_by(buffer, OP_BUFFER);
    Loads all = {&d->activity, region, .buffer = buffer};
    if (region_find(region->regions[0], add_load, &all)) return false;
    return are_apart(&all);
}

bool are_own_elements(const Op *region, OpList accesses) {
    Loads all = {.region = region, .count = accesses.count};
    if (accesses.count > MOST_LOADS) return false;
    EACH (i, accesses) {
        all.positions[i] = (Position){.region = region, .load = accesses.items[i]};
        if (!decompose(&all.positions[i], arg(accesses.items[i], 1), (Stride){.scale = 1})) return false;
    }
    return are_apart(&all);
}
