/* Operators on any terms. Numbers go on to scalar.c, and most other kinds to their class in the library. */
#include "frontend/classes.h"

static Term *truth_of(Specialiser *s, Term *term, void *unused) {
    (void)unused;
    return make_bool(s, truth(s, term));
}

Value *truth(Specialiser *s, Term *term) {
    switch (term->kind) {
    case TERM_NONE: return build_bool(&s->b, false);
    case TERM_OPTIONAL: return leaf(in_both_cases(s, term, truth_of, NULL), 0);
    case TERM_NUMBER: return leaf(cast(s, term, (NumberType){AKC_BOOL, DIALECT_PYTHON}), 0);
    case TERM_TUPLE: return build_bool(&s->b, term->items.count > 0);
    default: break;
    }
    Term *answer = try_method(s, usable(s, term, NULL), "__bool__", (Args){0});
    if (!answer) answer = try_method(s, term, "__len__", (Args){0});
    return answer ? truth(s, answer) : build_bool(&s->b, true);
}

static Value *is_identical(Specialiser *s, Term *a, Term *b) {
    if (a->kind != b->kind) return build_bool(&s->b, false);
    if (a->kind == TERM_RECORD && a->class == b->class && class_member(s, a->class, "_identity"))
        return is_identical(s, try_method(s, a, "_identity", (Args){0}), try_method(s, b, "_identity", (Args){0}));
    if (is_object(a)) return is_same_object(s, a, b);
    if (a->kind == TERM_DTYPE) return build_bool(&s->b, a->dtype == b->dtype && a->dialect == b->dialect);
    if (a->kind == TERM_NUMBER && (a->dtype != b->dtype || !dtype_is_integral(a->dtype)))
        return build_bool(&s->b, same_term(a, b));
    if (a->kind != TERM_NUMBER && a->kind != TERM_LIST && a->kind != TERM_ARRAY)
        return build_bool(&s->b, same_term(a, b));
    Value *same = build_bool(&s->b, a->dtype == b->dtype && a->rank == b->rank);
    for (int i = 0; i < a->leaves.count && !is_int(same, 0); i++)
        same = build2(&s->b, OP_AND, same, build2(&s->b, OP_EQ, leaf(a, i), leaf(b, i)));
    return same;
}

/* The library is full of tests on types and constant strings, so they must be quick and give constants. */
static Term *compare_static(Specialiser *s, Operator op, const Term *left, const Term *right) {
    if (op != OPR_EQ && op != OPR_NE) return NULL;
    if (left->kind == TERM_DTYPE && right->kind == TERM_DTYPE)
        return make_constant_bool(s, (left->dtype == right->dtype) == (op == OPR_EQ));
    if (left->kind != TERM_STRING || right->kind != TERM_STRING || !is_constant(left) || !is_constant(right))
        return NULL;
    return make_constant_bool(s, (left->text == right->text) == (op == OPR_EQ));
}

static Term *contains(Specialiser *s, Term *container, Term *member) {
    if (container->kind == TERM_TUPLE) {
        Value *found = build_bool(&s->b, false);
        EACH (i, container->items)
            found = build2(&s->b, OP_OR, found, truth(s, operate(s, OPR_EQ, member, item(container, i))));
        return make_bool(s, found);
    }
    if (container->kind == TERM_STRING && member->kind == TERM_STRING && is_constant(container) && is_constant(member))
        return make_constant_bool(s, strstr(string_text(s, container), string_text(s, member)) != NULL);
    Term *found = try_method(s, container, "__contains__", ARGS(member));
    return found ? found : call_library(s, "builtins", "_contains", ARGS(container, member));
}

static Term *operate_by_class(Specialiser *s, Operator op, Term *left, Term *right) {
    Term *sides[2] = {left, right};
    bool right_is_first =
        !is_object(left) && (is_object(right) || (!is_jax(left) && (right->kind == TERM_ARRAY || is_jax(right))));
    if (left->kind == TERM_RECORD && class_member(s, left->class, "_operates_first")) right_is_first = false;
    for (int i = 0; i < 2; i++) {
        Term *owner = sides[i ^ right_is_first];
        Term *method = class_member(s, class_of(s, owner), "__operate__");
        Term *answer = method ? call(s, method, ARGS(make_string(s, operator_symbol(op)), left, right)) : s->none;
        if (answer->kind != TERM_NONE) return answer;
    }
    if (op == OPR_EQ || op == OPR_NE) return operate(s, op == OPR_EQ ? OPR_IS : OPR_IS_NOT, left, right);
    fail(s, "TypeError", NULL, "unsupported operand types for %s: %s and %s", operator_symbol(op), describe(s, left),
         describe(s, right));
}

typedef struct {
    Operator op;
    Term *left, *right;
} Operation;

static Term *operate_on_case(Specialiser *s, Term *term, void *data) {
    const Operation *o = data;
    bool is_left = o->left->kind == TERM_OPTIONAL;
    return operate(s, o->op, is_left ? term : o->left, is_left ? o->right : term);
}

static Term *operate_on_optional(Specialiser *s, Operator op, Term *left, Term *right) {
    Term *optional = left->kind == TERM_OPTIONAL ? left : right;
    if (op == OPR_EQ || op == OPR_NE || op == OPR_IS || op == OPR_IS_NOT)
        return in_both_cases(s, optional, operate_on_case, &(Operation){op, left, right});
    if ((op == OPR_IN || op == OPR_NOT_IN) && right->kind == TERM_TUPLE)
        return in_both_cases(s, left, operate_on_case, &(Operation){op, left, right});
    return operate(s, op, usable(s, left, NULL), usable(s, right, NULL));
}

Term *operate(Specialiser *s, Operator op, Term *left, Term *right) {
    if (left->kind == TERM_OPTIONAL || right->kind == TERM_OPTIONAL) return operate_on_optional(s, op, left, right);
    Term *same = op == OPR_IS && (right->kind == TERM_CLASS || (left->kind == TERM_RECORD && right->kind == TERM_NONE))
                     ? try_method(s, left, "_is", ARGS(right))
                     : NULL;
    if (op == OPR_IS) return same ? same : make_bool(s, is_identical(s, left, right));
    if (op == OPR_IN) return contains(s, right, left);
    if (op == OPR_IS_NOT || op == OPR_NOT_IN)
        return operate_unary(s, OPR_NOT, operate(s, op == OPR_IS_NOT ? OPR_IS : OPR_IN, left, right));
    if (left->kind == TERM_NUMBER && right->kind == TERM_NUMBER && op != OPR_MATMUL && !is_jax(left) && !is_jax(right))
        return scalar_binary(s, op, left, right);
    if (left->kind == TERM_STRING && right->kind == TERM_STRING && op == OPR_ADD) return string_concat(s, left, right);
    if (left->kind == TERM_TUPLE && right->kind == TERM_TUPLE && op == OPR_ADD && !own_class_of(s, left)) {
        Term *both = make_tuple(s, left->items);
        both->flags = left->flags;
        EACH (i, right->items) PUSH(s->arena, both->items, item(right, i));
        return both;
    }
    Term *answer = compare_static(s, op, left, right);
    return answer ? answer : operate_by_class(s, op, usable(s, left, NULL), usable(s, right, NULL));
}

Term *operate_unary(Specialiser *s, Operator op, Term *operand) {
    if (op == OPR_NOT) return make_bool(s, build_not(&s->b, truth(s, operand)));
    if (operand->kind == TERM_NUMBER && !is_jax(operand)) return scalar_unary(s, op, operand);
    static const char *const methods[] = {[OPR_NEG] = "__neg__", [OPR_POS] = "__pos__", [OPR_INVERT] = "__invert__"};
    Term *answer = try_method(s, operand, methods[op], (Args){0});
    if (!answer)
        fail(s, "TypeError", NULL, "bad operand type for unary %s: %s", operator_symbol(op), describe(s, operand));
    return answer;
}
