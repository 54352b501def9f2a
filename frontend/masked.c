/* Assignments under a mask, such as `z[live] = z[live] ** 2 + c[live]` and `a[a < 0] *= -1`.
 *
 * As written, each `x[mask]` is a compaction and the assignment is a scatter. Where the right side is made only of
 * numbers and of arrays under the target's own mask, it is computed for the whole arrays instead, and a select keeps
 * what the mask picks: one fused loop, with no count to wait for. Anything else is left to the library. */
#include "frontend/specialiser.h"

typedef struct {
    const Expr *target, *source;
    Term *array, *mask; /* NULL until they are evaluated */
    const char *symbol; /* of an augmented assignment, or NULL */
} Masked;

_Noreturn static void give_up(Specialiser *s) {
    fail(s, NULL, NULL, "this statement is not one loop under its mask");
}

static bool is_mask(const Term *term) {
    return term && term->kind == TERM_ARRAY && term->dtype == AKC_BOOL && term->rank > 0;
}

static bool is_dotted_name(const Expr *expr) {
    return expr->kind == EXPR_NAME || (expr->kind == EXPR_ATTRIBUTE && is_dotted_name(expr->attribute.object));
}

static bool calls_ufunc(Specialiser *s, const Expr *call) {
    if (call->call.keywords.count || !is_dotted_name(call->call.callee)) return false;
    Term *callee = eval(s, call->call.callee);
    if (callee == library_name(s, "builtins", "abs")) return true;
    /* One more argument would be the output. */
    return callee->kind == TERM_RECORD && class_member(s, callee->class, "nin") &&
           is_int(leaf(get_attribute(s, callee, intern(s->cx, "nin")), 0), call->call.args.count);
}

static bool is_pure(Specialiser *s, const Expr *expr);

static bool are_pure(Specialiser *s, ExprList exprs) {
    EACH (i, exprs)
        if (!is_pure(s, exprs.items[i])) return false;
    return true;
}

/* Whether evaluating it changes nothing, so that it may be evaluated early, or once for several times. */
static bool is_pure(Specialiser *s, const Expr *expr) {
    if (!expr) return true;
    switch (expr->kind) {
    case EXPR_NAME:
    case EXPR_NONE:
    case EXPR_ELLIPSIS:
    case EXPR_BOOL:
    case EXPR_INT:
    case EXPR_FLOAT:
    case EXPR_IMAGINARY: return true;
    case EXPR_TUPLE: return are_pure(s, expr->items);
    case EXPR_UNARY: return is_pure(s, expr->unary.operand);
    case EXPR_BINARY: return is_pure(s, expr->binary.left) && is_pure(s, expr->binary.right);
    case EXPR_COMPARE: return are_pure(s, expr->compare.operands);
    case EXPR_ATTRIBUTE: return is_pure(s, expr->attribute.object);
    case EXPR_SUBSCRIPT: return is_pure(s, expr->subscript.object) && is_pure(s, expr->subscript.index);
    case EXPR_SLICE:
        return is_pure(s, expr->slice.start) && is_pure(s, expr->slice.stop) && is_pure(s, expr->slice.step);
    case EXPR_CALL: return are_pure(s, expr->call.args) && calls_ufunc(s, expr);
    default: return false;
    }
}

static bool same_text(Span a, Span b) {
    return a.end - a.start == b.end - b.start &&
           memcmp(a.source->text + a.start, b.source->text + b.start, a.end - a.start) == 0;
}

static bool uses_mask(const Masked *m, const Expr *expr) {
    if (expr->kind == EXPR_SUBSCRIPT) return same_text(expr->subscript.index->span, m->target->subscript.index->span);
    if (expr->kind == EXPR_UNARY) return uses_mask(m, expr->unary.operand);
    if (expr->kind == EXPR_BINARY) return uses_mask(m, expr->binary.left) || uses_mask(m, expr->binary.right);
    ExprList parts = expr->kind == EXPR_CALL      ? expr->call.args
                     : expr->kind == EXPR_COMPARE ? expr->compare.operands
                                                  : (ExprList){0};
    EACH (i, parts)
        if (uses_mask(m, parts.items[i])) return true;
    return false;
}

static Term *whole_array(Specialiser *s, const Masked *m, Term *array, const Expr *subscript) {
    if (array->kind != TERM_ARRAY || is_jax(array) || array->rank != m->mask->rank) give_up(s);
    locate(s, subscript->span);
    return call_library(s, "numpy._masks", subscript == m->target ? "under_mask" : "operand_under_mask",
                        ARGS(array, m->mask));
}

static Term *widen(Specialiser *s, const Masked *m, const Expr *expr);

static Term *widen_operation(Specialiser *s, const Masked *m, const Expr *expr) {
    ExprList parts = expr->kind == EXPR_CALL      ? expr->call.args
                     : expr->kind == EXPR_COMPARE ? expr->compare.operands
                     : expr->kind == EXPR_UNARY   ? (ExprList){(Expr *[]){expr->unary.operand}, 1, 0}
                                                  : (ExprList){(Expr *[]){expr->binary.left, expr->binary.right}, 2, 0};
    Args args = {0};
    EACH (i, parts) PUSH(s->arena, args.positional, widen(s, m, parts.items[i]));
    Term *callee = expr->kind == EXPR_CALL ? eval(s, expr->call.callee) : NULL;
    locate(s, expr->span);
    if (callee) return call(s, callee, args);
    if (expr->kind == EXPR_UNARY && expr->unary.op != OPR_NOT)
        return operate_unary(s, expr->unary.op, args.positional.items[0]);
    Operator op = expr->kind == EXPR_COMPARE ? expr->compare.ops.items[0] : expr->binary.op;
    if (parts.count != 2 || op == OPR_MATMUL || op > OPR_GE) give_up(s);
    return operate(s, op, args.positional.items[0], args.positional.items[1]);
}

/* The value of an expression with each `x[mask]` in it read as `x`. */
static Term *widen(Specialiser *s, const Masked *m, const Expr *expr) {
    if (!uses_mask(m, expr)) {
        Term *number = eval(s, expr);
        if (number->kind != TERM_NUMBER) give_up(s);
        return number;
    }
    uint64_t path = s->at.path;
    s->at.path = hash_mix(path, (uintptr_t)expr);
    Term *term = expr->kind == EXPR_SUBSCRIPT ? whole_array(s, m, eval(s, expr->subscript.object), expr)
                                              : widen_operation(s, m, expr);
    s->at.path = path;
    return term;
}

static bool has_effect(const Op *op, void *unused) {
    (void)unused;
    return op->code == OP_CALL ? !op->callee->is_primitive : (op_info[op->code].flags & (FAILS | WRITES)) != 0;
}

/* Whether an op could show that it also computes the elements which the mask leaves out. */
static bool minds_elements(const Op *op, void *unused) {
    return op->code == OP_REDUCE || (op->code == OP_MAP && region_find(op->regions[0], has_effect, unused));
}

static void require_harmless(Specialiser *s, const Checkpoint *start) {
    if (s->b.region != start->b.region) give_up(s);
    for (const Op *op = s->b.region->last; op != start->last; op = op->prev) {
        bool minds = minds_elements(op, NULL);
        EACH_REGION (inner, op) minds |= region_find(inner, minds_elements, NULL) != NULL;
        if (minds) give_up(s);
    }
}

static Term *run_masked(Specialiser *s, void *data) {
    Masked *m = data;
    if (!is_pure(s, m->source) || (uses_mask(m, m->source) && !is_pure(s, m->target))) give_up(s);
    if (!m->array) {
        m->array = eval(s, m->target->subscript.object);
        m->mask = eval(s, m->target->subscript.index);
    }
    if (!is_mask(m->mask)) give_up(s);
    Term *array = whole_array(s, m, m->array, m->target);
    Checkpoint start = checkpoint(s);
    Term *value = widen(s, m, m->source);
    locate(s, m->target->span);
    if (m->symbol)
        value = call_library(s, "numpy._masks", "updated", ARGS(array, m->mask, make_string(s, m->symbol), value));
    require_harmless(s, &start);
    return call_library(s, "numpy._masks", "assign_where", ARGS(array, m->mask, make_constant_int(s, 0), value));
}

/* A quick test, since every assignment to an element comes here. */
static bool may_be_mask(Specialiser *s, const Expr *index) {
    switch (index->kind) {
    case EXPR_NAME: return is_mask(peek_name(s, index->name));
    case EXPR_UNARY: return index->unary.op == OPR_INVERT && may_be_mask(s, index->unary.operand);
    case EXPR_BINARY: return index->binary.op >= OPR_BITAND && may_be_mask(s, index->binary.left);
    default: return index->kind == EXPR_COMPARE || index->kind == EXPR_CALL;
    }
}

bool assign_under_mask(Specialiser *s, const Expr *target, const Expr *source) {
    Masked m = {.target = target, .source = source};
    Term *unused;
    return target->kind == EXPR_SUBSCRIPT && uses_mask(&m, source) && may_be_mask(s, target->subscript.index) &&
           try_action(s, run_masked, &m, &unused);
}

bool update_under_mask(Specialiser *s, const Stmt *stmt, Term *object, Term *index) {
    Masked m = {stmt->aug_assign.target, stmt->aug_assign.value, object, index, operator_symbol(stmt->aug_assign.op)};
    Term *unused;
    return is_mask(index) && stmt->aug_assign.op != OPR_MATMUL && try_action(s, run_masked, &m, &unused);
}
