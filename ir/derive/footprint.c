/* Which bytes of a buffer a function may write, as arithmetic on its parameters that runs ahead of it. */
#include "ir/derive/derive.h"

/* Both are i64, or NULL if nothing is known. */
typedef struct {
    Value *low, *high;
} Interval;

typedef struct {
    Builder *b;
    const Func *fn;
    ValueList args;
    const Activity *activity;
    const AliasClass *class;
    Map exact, intervals;
    Interval bytes;
} Footprint;

static Value *exact(Footprint *f, Value *value);

static Value *compute_exact(Footprint *f, const Op *op) {
    if (op->code == OP_INDEX) {
        Value *index = exact(f, arg(op, 0)), *length = exact(f, arg(op, 1));
        return index && length ? build_wrap(f->b, index, length) : NULL;
    }
    if (!(op_info[op->code].flags & SPECULATES)) return NULL;
    ValueList args = {0};
    EACH (i, op->args) {
        Value *operand = exact(f, arg(op, i));
        if (!operand) return NULL;
        PUSH(f->b->module->arena, args, operand);
    }
    return build_pure(f->b, op->code, result(op)->type, args);
}

/* The value, if the parameters alone decide it; else NULL. */
static Value *exact(Footprint *f, Value *value) {
    if (value->is_constant) return value;
    if (!value->op) return value->region == f->fn->body ? f->args.items[value->position] : NULL;
    Value *known = map_get(&f->exact, (const void *)&value, sizeof(Value *));
    if (!known) {
        known = compute_exact(f, value->op);
        *map_slot(&f->exact, (const void *)&value, sizeof(Value *)) = known ? known : value;
    }
    return known == value ? NULL : known;
}

static Interval hull(Builder *b, Interval x, Interval y) {
    return (Interval){build2(b, OP_SMIN, x.low, y.low), build2(b, OP_SMAX, x.high, y.high)};
}

static Interval scaled(Builder *b, Interval x, Value *factor) {
    Value *first = build2(b, OP_MUL, x.low, factor), *last = build2(b, OP_MUL, x.high, factor);
    return hull(b, (Interval){first, first}, (Interval){last, last});
}

/* The first interval if it lies within the second, and else the second. */
static Interval within(Builder *b, Interval x, Interval all) {
    if (!x.low) return all;
    Value *fits = build2(b, OP_AND, build2(b, OP_SLE, all.low, x.low), build2(b, OP_SLE, x.high, all.high));
    return (Interval){build_select(b, fits, x.low, all.low), build_select(b, fits, x.high, all.high)};
}

static Interval below(Builder *b, Value *low, Value *limit) {
    return (Interval){low, low && limit ? build2(b, OP_SUB, limit, build_i64(b, 1)) : NULL};
}

static Interval interval_of(Footprint *f, Value *value);

static Interval interval_of_index(Footprint *f, const Value *index) {
    const Op *loop = index->region->owner;
    if (loop->code == OP_PARALLEL && index->position < loop->number)
        return below(f->b, build_i64(f->b, 0), interval_of(f, arg(loop, index->position)).high);
    bool counts_up = loop->code == OP_FOR && !index->position && arg(loop, 2)->is_constant && arg(loop, 2)->integer > 0;
    return counts_up ? below(f->b, interval_of(f, arg(loop, 0)).low, interval_of(f, arg(loop, 1)).high) : (Interval){0};
}

static Interval interval_of_result(Footprint *f, const Op *op) {
    Builder *b = f->b;
    if (op->code == OP_SEXT || op->code == OP_NARROW) return interval_of(f, arg(op, 0));
    if (op->code != OP_INDEX && op->code != OP_ADD && op->code != OP_SUB && op->code != OP_MUL) return (Interval){0};
    Interval x = interval_of(f, arg(op, 0)), y = interval_of(f, arg(op, 1));
    if (op->code == OP_INDEX && y.low) {
        if (x.low) x.high = build2(b, OP_SMIN, x.high, build2(b, OP_SUB, y.high, build_i64(b, 1)));
        return within(b, x, below(b, build_i64(b, 0), y.high));
    }
    if (!x.low || !y.low) return (Interval){0};
    if (op->code == OP_ADD) return (Interval){build2(b, OP_ADD, x.low, y.low), build2(b, OP_ADD, x.high, y.high)};
    if (op->code == OP_SUB) return (Interval){build2(b, OP_SUB, x.low, y.high), build2(b, OP_SUB, x.high, y.low)};
    return hull(b, scaled(b, x, y.low), scaled(b, x, y.high));
}

static Interval interval_of(Footprint *f, Value *value) {
    Builder *b = f->b;
    Value *point = exact(f, value);
    if (point && point->type != TY_I64) point = build_convert(b, OP_SEXT, TY_I64, point);
    if (point) return (Interval){point, point};
    const Interval *known = map_get(&f->intervals, (const void *)&value, sizeof(Value *));
    if (known) return *known;
    Interval x = value->op ? interval_of_result(f, value->op) : interval_of_index(f, value);
    if (!x.low || !x.high) x = (Interval){0};
    if (value->type != TY_I64) { /* it may wrap */
        int64_t half = INT64_C(1) << (8 * type_bytes(value->type) - 1);
        x = within(b, x, (Interval){build_i64(b, -half), build_i64(b, half - 1)});
    }
    *map_slot(&f->intervals, (const void *)&value, sizeof(Value *)) = arena_copy(b->module->arena, &x, sizeof x);
    return x;
}

static Interval positions_assigned(Footprint *f, const Op *op) {
    Builder *b = f->b;
    int rank = op->args.count - 3;
    const Op *tensor = arg(op, rank + 2)->op;
    Interval x = interval_of(f, arg(op, rank + 1));
    for (int axis = 0; axis < rank && x.low; axis++) {
        Value *extent = exact(f, arg(tensor, axis)), *stride = exact(f, arg(op, axis));
        if (!extent || !stride) return (Interval){0};
        Interval reach = scaled(b, below(b, build_i64(b, 0), extent), stride);
        x = (Interval){build2(b, OP_ADD, x.low, reach.low), build2(b, OP_ADD, x.high, reach.high)};
    }
    if (x.low) x.high = build2(b, OP_ADD, x.high, build_i64(b, tensor->tensor.type.parts - 1));
    return x;
}

/* Returns true for a write that cannot be bounded. */
static bool add_write(const Op *op, void *data) {
    Footprint *f = data;
    Builder *b = f->b;
    bool is_concerned = false;
    EACH (i, op->args)
        is_concerned |= arg(op, i)->type == TY_BUFFER && !arg(op, i)->is_constant &&
                        class_of_buffer(f->activity, arg(op, i)) == f->class;
    if (!is_concerned || !(op_flags(op) & WRITES)) return false;
    if (!target_of(op)) return true;
    Interval x = op->code == OP_ASSIGN ? positions_assigned(f, op) : interval_of(f, arg(op, 1));
    if (!x.low) return true;
    x.high = build2(b, OP_ADD, x.high, build_i64(b, 1));
    x = scaled(b, x, build_i64(b, type_bytes(type_moved(op))));
    f->bytes = f->bytes.low ? hull(b, f->bytes, x) : x;
    return false;
}

void append_bytes_written(Builder *b, const Func *fn, ValueList args, const Activity *a, const AliasClass *class,
                          ValueList *words) {
    Arena *arena = b->module->arena;
    Footprint f = {b, fn, args, a, class, .exact = {.arena = arena}, .intervals = {.arena = arena}};
    bool is_bounded = class && class->is_written && !region_find(fn->body, add_write, &f) && f.bytes.low;
    PUSH(arena, *words, is_bounded ? f.bytes.low : build_i64(b, 0));
    PUSH(arena, *words, is_bounded ? f.bytes.high : build_i64(b, INT64_MAX));
}
