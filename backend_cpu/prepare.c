/* Readies loops for the vectoriser.
 *
 * A loop with a small constant step counts its trips instead, so that its indices are affine like any others.
 *
 * Python's integers are 64 bits wide even when they are sums of a few pixels. Arithmetic that provably fits in 32 is
 * done in 32, where a register holds twice as many and x86 has products, extremes and conversions for them. */
#include "backend_cpu/cpu.h"
#include "ir/passes/passes.h"

enum { LONGEST_STEP = 64 };

/* What is known of a value that comes from narrow data. */
typedef struct {
    bool is_narrow;
    int64_t low, high;
} Reach;

typedef struct {
    Reach *reaches; /* by value */
    bool has_work;
} Preparation;

static bool has_odd_step(const Op *op) {
    if (op->code != OP_FOR || (op->marks & MARK_RARE) || !arg(op, 2)->is_constant) return false;
    int64_t step = arg(op, 2)->integer;
    return step && step != 1 && step >= -LONGEST_STEP && step <= LONGEST_STEP && !op_has_escape(op) &&
           !(region_effects(op->regions[0]) & HOST);
}

static void count_trips(Rewriter *rw, const Op *op) {
    Builder *b = &rw->b;
    ValueList args = mapped_list(rw, op->args);
    Value *trips = build_trip_count(b, args.items[0], args.items[1], args.items[2]);
    Op *copy = build_for(b, build_i64(b, 0), build2(b, OP_UMIN, trips, build_i64(b, INT64_MAX)), build_i64(b, 1),
                         values_from(args, 3));
    copy->marks = op->marks;
    Value *index = build2(b, OP_ADD, args.items[0], build2(b, OP_MUL, param(b->region, 0), args.items[2]));
    map_values(rw, values_from(op->regions[0]->params, 1), values_from(b->region->params, 1));
    build_close(b, copy_inline(rw, op->regions[0], VALUES(index)));
    map_values(rw, op->results, copy->results);
}

static Reach reach_between(int64_t low, int64_t high) {
    return (Reach){low >= INT32_MIN && high <= INT32_MAX, low, high};
}

static Reach reach_of(const Preparation *p, const Value *value) {
    if (value->type != TY_I64 && value->type != TY_I32) return (Reach){0};
    if (value->is_constant) return reach_between(value->integer, value->integer);
    Reach reach = p->reaches[value->id];
    return reach.is_narrow || value->type == TY_I64 ? reach : reach_between(INT32_MIN, INT32_MAX);
}

static int64_t least(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static int64_t most(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static Reach reach_of_extension(const Preparation *p, const Op *op) {
    const Value *source = arg(op, 0);
    Reach known = reach_of(p, source);
    if (known.is_narrow && (op->code == OP_SEXT || known.low >= 0)) return known;
    int64_t size = source->type == TY_BOOL ? 2 : INT64_C(1) << 8 * type_bytes(source->type);
    return op->code == OP_SEXT ? reach_between(-size / 2, size / 2 - 1) : reach_between(0, size - 1);
}

static Reach reach_of_result(const Preparation *p, const Op *op) {
    if (op->code == OP_SEXT || op->code == OP_ZEXT) return reach_of_extension(p, op);
    if (op->args.count < 2) return (Reach){0};
    Reach x = reach_of(p, arg(op, op->args.count - 2)), y = reach_of(p, arg(op, op->args.count - 1));
    if (!x.is_narrow || !y.is_narrow) return (Reach){0};
    bool is_count = y.low == y.high && y.low >= 0 && y.low < 32;
    int64_t a = x.low * y.low, b = x.low * y.high, c = x.high * y.low, d = x.high * y.high;
    switch (op->code) {
    case OP_ADD: return reach_between(x.low + y.low, x.high + y.high);
    case OP_SUB: return reach_between(x.low - y.high, x.high - y.low);
    case OP_MUL: return reach_between(least(least(a, b), least(c, d)), most(most(a, b), most(c, d)));
    case OP_SMIN: return reach_between(least(x.low, y.low), least(x.high, y.high));
    case OP_SMAX: return reach_between(most(x.low, y.low), most(x.high, y.high));
    case OP_SELECT: return reach_between(least(x.low, y.low), most(x.high, y.high));
    case OP_ASHR: return is_count ? reach_between(x.low >> y.low, x.high >> y.low) : (Reach){0};
    case OP_LSHR: return is_count && x.low >= 0 ? reach_between(0, x.high >> y.low) : (Reach){0};
    case OP_SHL: return is_count && x.low >= 0 ? reach_between(0, x.high << y.low) : (Reach){0};
    case OP_AND: return x.low >= 0 && y.low >= 0 ? reach_between(0, least(x.high, y.high)) : (Reach){0};
    case OP_SDIV:
    case OP_UDIV: return x.low >= 0 && y.low > 0 ? reach_between(0, x.high / y.low) : (Reach){0};
    default: return (Reach){0};
    }
}

static bool only_reads_words(const Op *op) {
    return op->code == OP_STOF || op->code == OP_EQ || op->code == OP_NE || op->code == OP_SLT || op->code == OP_SLE;
}

/* A value that the loop does not change is left wide, since it may be part of an index. */
static bool can_narrow(const Preparation *p, const Op *op) {
    const Op *loop =
        op->results.count == 1 && (op_info[op->code].flags & SPECULATES) ? enclosing_loop(op->parent) : NULL;
    if (!loop || op->code == OP_SEXT || op->code == OP_ZEXT) return false;
    bool varies = false;
    for (int i = op->code == OP_SELECT; i < op->args.count; i++) {
        if (arg(op, i)->type != TY_I64 || !reach_of(p, arg(op, i)).is_narrow) return false;
        varies |= value_is_inside(arg(op, i), loop);
    }
    return varies && (only_reads_words(op) || (result(op)->type == TY_I64 && reach_of(p, result(op)).is_narrow));
}

static bool survey(const Op *op, void *data) {
    Preparation *p = data;
    bool is_integer = op->results.count == 1 && (result(op)->type == TY_I64 || result(op)->type == TY_I32);
    if (is_integer && (op_info[op->code].flags & SPECULATES)) p->reaches[result(op)->id] = reach_of_result(p, op);
    p->has_work |= has_odd_step(op) || can_narrow(p, op);
    return false;
}

static Value *narrowed(Builder *b, Value *value) {
    bool is_extended = defined_by(value, OP_SEXT) || defined_by(value, OP_ZEXT);
    if (is_extended && arg(value->op, 0)->type < TY_I32)
        return build_convert(b, value->op->code, TY_I32, arg(value->op, 0));
    return value->type == TY_I64 ? build_convert(b, OP_NARROW, TY_I32, value) : value;
}

static bool intercept(Rewriter *rw, Op *op) {
    Builder *b = &rw->b;
    if (has_odd_step(op)) {
        count_trips(rw, op);
        return true;
    }
    if (!can_narrow(rw->data, op)) return false;
    ValueList operands = mapped_list(rw, op->args);
    EACH (i, operands) operands.items[i] = narrowed(b, operands.items[i]);
    Value *value = build_pure(b, op->code, only_reads_words(op) ? result(op)->type : TY_I32, operands);
    map_value(rw, result(op), only_reads_words(op) ? value : build_convert(b, OP_SEXT, TY_I64, value));
    return true;
}

void prepare_loops(Module *module, Func *fn) {
    Preparation preparation = {NEW_ARRAY(&module->cx->scratch, Reach, fn->value_count), false};
    region_find(fn->body, survey, &preparation);
    if (!preparation.has_work) return;
    rewrite_func(module, fn, intercept, &preparation);
    remove_dead(module, fn);
}
