/* Cheap integer arithmetic.
 *
 * A GPU has 32-bit registers and no divider. An op whose operands and result provably fit is done in 32 bits, and so is
 * a loop's counting. A 64-bit division by a captured value, such as the one that splits an iteration into indices,
 * multiplies by a reciprocal that the host works out once.
 *
 * Leaves: marks that a rewriter would drop, and loops that range analysis cannot read. */
#include "backend_ptx/ptx.h"
#include "ir/passes/passes.h"
#include "ir/range.h"

typedef enum { KEEP, NARROW, COUNT_WIDE } Finding;

typedef struct {
    Host *host;
    Launch *launch;
    Finding *findings;   /* by op */
    Value **reciprocals; /* by the divisor's position among the parameters */
} Narrowing;

/* ---- Finding */

static bool fits(Ranges *ranges, Value *value) {
    return value->type == TY_I64 && ranges_prove(ranges, value, -INT32_MAX, NULL) &&
           ranges_prove(ranges, NULL, INT32_MIN, value);
}

static bool both_fit(Ranges *ranges, const Op *op) {
    return fits(ranges, arg(op, op->args.count - 2)) && fits(ranges, arg(op, op->args.count - 1));
}

/* A rising loop whose index cannot overflow on passing its end needs only one comparison. */
static Finding examine_loop(Ranges *ranges, const Op *op) {
    int64_t low[3], high[3], past_end;
    for (int i = 0; i < 3; i++) ranges_limits(ranges, arg(op, i), &low[i], &high[i]);
    if (low[2] < 0 || __builtin_add_overflow(high[1], high[2], &past_end)) return KEEP;
    return past_end <= INT32_MAX && fits(ranges, arg(op, 0)) && fits(ranges, arg(op, 1)) && fits(ranges, arg(op, 2))
               ? NARROW
               : COUNT_WIDE;
}

static bool can_narrow(Ranges *ranges, const Op *op) {
    switch (op->code) {
    case OP_ADD:
    case OP_SUB:
    case OP_MUL: return fits(ranges, result(op)) && both_fit(ranges, op);
    case OP_SDIV:
    case OP_SMOD: return both_fit(ranges, op) && ranges_prove(ranges, NULL, 0, arg(op, 1));
    case OP_UDIV:
    case OP_UMOD:
    case OP_LSHR:
        return both_fit(ranges, op) && ranges_prove(ranges, NULL, 0, arg(op, 0)) &&
               ranges_prove(ranges, NULL, 0, arg(op, 1));
    case OP_AND:
    case OP_OR:
    case OP_XOR:
    case OP_ASHR:
    case OP_SMIN:
    case OP_SMAX:
    case OP_EQ:
    case OP_NE:
    case OP_SLT:
    case OP_SLE:
    case OP_ULT:
    case OP_ULE:
    case OP_SELECT: return both_fit(ranges, op);
    case OP_STOF: return fits(ranges, arg(op, 0));
    default: return false;
    }
}

static void examine_region(Ranges *ranges, const Region *region, Finding *findings) {
    int mark = ranges_enter(ranges, region);
    EACH_OP (op, region) {
        if (op->code == OP_FOR) findings[op->id] = examine_loop(ranges, op);
        EACH_REGION (inner, op) examine_region(ranges, inner, findings);
        ranges_define(ranges, op);
        if (can_narrow(ranges, op)) findings[op->id] = NARROW;
    }
    ranges_leave(ranges, mark);
}

/* ---- Rewriting */

static Value *narrowed(Rewriter *rw, Value *old, Type type) {
    return old->type == TY_I64 ? build_convert(&rw->b, OP_NARROW, type, mapped(rw, old)) : mapped(rw, old);
}

/* The op is not shared with an equal one, since what was proved here need not hold there. */
static Value *build_exact(Builder *b, Opcode code, Value *x, Value *y) {
    Op *op = build_op(b, code, VALUES(x, y));
    op->marks = MARK_NO_WRAP;
    return op_add_result(b->module, op, x->type);
}

static Value *narrow_op(Rewriter *rw, const Op *op) {
    Builder *b = &rw->b;
    Value *args[3] = {narrowed(rw, arg(op, 0), TY_I32)};
    for (int i = 1; i < op->args.count; i++) args[i] = narrowed(rw, arg(op, i), TY_I32);
    Type type = result(op)->type;
    if (op->code == OP_ADD || op->code == OP_SUB || op->code == OP_MUL)
        return build_convert(b, OP_SEXT, type, build_exact(b, op->code, args[0], args[1]));
    Value *value = build_pure(b, op->code, type == TY_I64 ? TY_I32 : type, (ValueList){args, op->args.count, 0});
    return build_convert(b, OP_SEXT, type, value);
}

static void exit_unless(Builder *b, Value *condition, Op *block, ValueList values) {
    Op *test = build_if(b, condition);
    build_close(b, (ValueList){0});
    build_enter(b, test);
    build_exit(b, block, values);
    build_leave(b);
}

static ValueList prepend(Builder *b, Value *first, ValueList rest) {
    ValueList all = {0};
    PUSH(b->module->arena, all, first);
    EACH (i, rest) PUSH(b->module->arena, all, rest.items[i]);
    return all;
}

static void count_in(Rewriter *rw, const Op *op, Type type) {
    Builder *b = &rw->b;
    Value *start = narrowed(rw, arg(op, 0), type), *stop = narrowed(rw, arg(op, 1), type);
    Value *step = narrowed(rw, arg(op, 2), type);
    ValueList carried = mapped_list(rw, values_from(op->args, 3));
    Op *done = build_op(b, OP_BLOCK, (ValueList){0});
    build_enter(b, done);
    exit_unless(b, build2(b, OP_SLT, start, stop), done, carried);
    Op *loop = build_op(b, OP_LOOP, prepend(b, start, carried));
    Region *body = build_enter(b, loop);
    EACH (i, loop->args) region_add_param(b->module, body, arg(loop, i)->type);
    Value *index = build_convert(b, OP_SEXT, TY_I64, param(body, 0));
    carried = copy_inline(rw, op->regions[0], prepend(b, index, values_from(body->params, 1)));
    if (!region_ended(body)) {
        Value *next = build_exact(b, OP_ADD, param(body, 0), step);
        if (!step->is_constant) next->op->marks |= MARK_OPAQUE;
        exit_unless(b, build2(b, OP_SLT, next, stop), done, carried);
        carried = prepend(b, next, carried);
    }
    build_close(b, carried);
    build_leave(b);
    EACH (i, op->results)
        map_value(rw, op->results.items[i], op_add_result(b->module, done, op->results.items[i]->type));
}

/* floor((2**64 - 1) / divisor), or NULL if the host does not know the divisor or the kernel has no room. */
static Value *reciprocal_of(Narrowing *n, Value *divisor) {
    Region *body = n->launch->kernel->body;
    if (!is_parameter(divisor) || divisor->position < FIRST_CAPTURE) return NULL;
    Value **known = &n->reciprocals[divisor->position];
    if (*known || n->launch->capture_count == MOST_CAPTURES) return *known;
    Builder host = before_launch(n->host, n->launch);
    Value *captured = captured_value(n->host, n->launch, divisor->position - FIRST_CAPTURE);
    add_capture(n->host, n->launch, build2(&host, OP_UDIV, build_i64(&host, -1), captured),
                (Bounds){INT64_MIN, INT64_MAX, NULL});
    return *known = region_add_param(host.module, body, TY_I64);
}

/* The estimate is the quotient or one less. Dividing by zero gives zero, as the IR says. */
static bool divide_by_reciprocal(Rewriter *rw, const Op *op) {
    Builder *b = &rw->b;
    Value *x = mapped(rw, arg(op, 0)), *divisor = mapped(rw, arg(op, 1)), *zero = build_i64(b, 0);
    Value *reciprocal = reciprocal_of(rw->data, divisor);
    if (!reciprocal) return false;
    Value *estimate = build2(b, OP_MULHI, x, reciprocal);
    Value *rest = build2(b, OP_SUB, x, build2(b, OP_MUL, estimate, divisor));
    Value *is_short = build2(b, OP_ULT, build2(b, OP_SUB, divisor, build_i64(b, 1)), rest);
    Value *remainder = build_select(b, is_short, build2(b, OP_SUB, rest, divisor), rest);
    map_value(rw, result(op),
              op->code == OP_UDIV ? build2(b, OP_ADD, estimate, build_convert(b, OP_ZEXT, TY_I64, is_short))
                                  : build_select(b, build2(b, OP_EQ, divisor, zero), zero, remainder));
    return true;
}

/* (i + 1) * stride is i * stride + stride, so a stencil's rows share one wide product. */
static bool share_product(Rewriter *rw, const Op *op) {
    Builder *b = &rw->b;
    const Op *sum = arg(op, 0)->op;
    Value *stride = mapped(rw, arg(op, 1));
    if (!sum || sum->code != OP_ADD || !arg(sum, 1)->is_constant || !is_parameter(stride)) return false;
    Value *product = build2(b, OP_MUL, mapped(rw, arg(sum, 0)), stride);
    map_value(rw, result(op), build2(b, OP_ADD, product, build2(b, OP_MUL, stride, arg(sum, 1))));
    return true;
}

static bool cheapen_wide_op(Rewriter *rw, const Op *op) {
    if (op->results.count != 1 || result(op)->type != TY_I64) return false;
    if (op->code == OP_MUL) return share_product(rw, op);
    return (op->code == OP_UDIV || op->code == OP_UMOD) && divide_by_reciprocal(rw, op);
}

static bool apply(Rewriter *rw, Op *op) {
    Finding finding = ((const Narrowing *)rw->data)->findings[op->id];
    if (finding == KEEP) return cheapen_wide_op(rw, op);
    if (op->code == OP_FOR)
        count_in(rw, op, finding == NARROW ? TY_I32 : TY_I64);
    else
        map_value(rw, result(op), narrow_op(rw, op));
    return true;
}

void narrow_integers(Host *host, Launch *launch) {
    Module *module = host->module;
    Func *fn = launch->kernel;
    Arena *scratch = &module->cx->scratch;
    ArenaMark mark = arena_mark(scratch);
    Narrowing n = {host, launch, NEW_ARRAY(scratch, Finding, fn->size),
                   NEW_ARRAY(scratch, Value *, fn->body->params.count)};
    examine_region(ranges_new(scratch, fn), fn->body, n.findings);
    rewrite_func(module, fn, apply, &n);
    arena_release(scratch, mark);
    remove_dead(module, fn);
}
