/* Number literals.
 *
 * CPython works out arithmetic on literals before Numba sees it, so `2**64 - 1` is a literal too, and a uint64. */
#include <math.h>

#include "frontend/specialiser.h"

typedef __int128 Wide;

/* `exact` holds only if the value is not vast. */
typedef struct {
    Wide exact;
    double rough;
} Literal;

static bool is_vast(Literal literal) {
    return !(fabs(literal.rough) < 0x1p126);
}

static Wide power_of(Wide base, Wide exponent) {
    if (!exponent) return 1;
    Wide half = power_of(base, exponent / 2);
    return half * half * (exponent % 2 ? base : 1);
}

/* Returns false for an operator that is left to run-time rules. */
static bool combine(Operator op, Wide x, Wide y, Literal *out) {
    bool is_power = op == OPR_POW || op == OPR_LSHIFT;
    if (is_power && y < 0) return false;
    if (op == OPR_LSHIFT) *out = (Literal){0, ldexp((double)x, y > INT16_MAX ? INT16_MAX : (int)y)};
    if (op == OPR_POW) *out = (Literal){0, pow((double)x, (double)y)};
    if (op == OPR_MUL) *out = (Literal){0, (double)x * (double)y};
    if ((is_power || op == OPR_MUL) && is_vast(*out)) return true;
    switch (op) {
    case OPR_ADD: out->exact = x + y; break;
    case OPR_SUB: out->exact = x - y; break;
    case OPR_MUL: out->exact = x * y; break;
    case OPR_POW: out->exact = power_of(x, y); break;
    case OPR_LSHIFT: out->exact = x ? x * power_of(2, y) : 0; break;
    case OPR_FLOORDIV:
    case OPR_MOD:
        if (x < 0 || y <= 0) return false;
        out->exact = op == OPR_MOD ? x % y : x / y;
        break;
    default: return false;
    }
    out->rough = (double)out->exact;
    return true;
}

static bool read_literal(const Expr *expr, Literal *out) {
    if (expr->kind == EXPR_INT) {
        *out = (Literal){expr->integer.value, (double)expr->integer.value};
        return !expr->integer.too_large;
    }
    Literal left, right;
    if (expr->kind == EXPR_UNARY && expr->unary.op == OPR_NEG && read_literal(expr->unary.operand, &right)) {
        *out = (Literal){-right.exact, -right.rough};
        return true;
    }
    return expr->kind == EXPR_BINARY && read_literal(expr->binary.right, &right) && !is_vast(right) &&
           read_literal(expr->binary.left, &left) && !is_vast(left) &&
           combine(expr->binary.op, left.exact, right.exact, out);
}

static bool has_type(Literal literal) {
    return !is_vast(literal) && literal.exact >= INT64_MIN && literal.exact <= UINT64_MAX;
}

static Term *make_float(Specialiser *s, double real) {
    return make_number(s, (NumberType){AKC_FLOAT64, DIALECT_PYTHON}, const_real(s->b.module, TY_F64, real));
}

static Term *make_integer(Specialiser *s, Wide value) {
    Term *number = make_constant_int(s, (int64_t)value);
    if (value > INT64_MAX) number->dtype = AKC_UINT64;
    return number;
}

_Noreturn static void refuse_large(Specialiser *s, const Expr *expr) {
    locate(s, expr->span);
    fail(s, "OverflowError", "integers have at most 64 bits; write it as a float", "this integer is too large");
}

Term *eval_number(Specialiser *s, const Expr *expr) {
    if (expr->kind == EXPR_FLOAT) return make_float(s, expr->real);
    if (expr->kind == EXPR_IMAGINARY)
        return term_with_leaves(s, (Term){.kind = TERM_NUMBER, .dtype = AKC_COMPLEX128},
                                VALUES(const_blank(s->b.module, TY_F64), const_real(s->b.module, TY_F64, expr->real)));
    if (expr->integer.too_large) refuse_large(s, expr);
    return make_integer(s, expr->integer.value);
}

/* The library wants its constants to wrap. */
Term *fold_literals(Specialiser *s, const Expr *expr) {
    Literal literal;
    if (in_library(s) || !read_literal(expr, &literal)) return NULL;
    if (!has_type(literal)) refuse_large(s, expr);
    return make_integer(s, literal.exact);
}

Term *fold_large_literals(Specialiser *s, const Expr *expr) {
    Literal literal;
    return !in_library(s) && read_literal(expr, &literal) && !has_type(literal) ? make_float(s, literal.rough) : NULL;
}
