/* Expressions. */
#include "frontend/entry/trace.h"
#include "frontend/specialiser.h"

static Term *eval_action(Specialiser *s, void *expr) {
    return eval_or_none(s, expr);
}

static Term *condition_action(Specialiser *s, void *expr) {
    return make_bool(s, eval_condition(s, expr));
}

/* Only the truth of `a and b` matters here, so its two sides need no common type. */
Value *eval_condition(Specialiser *s, const Expr *expr) {
    if (expr->kind != EXPR_LOGICAL) return truth(s, eval_or_none(s, expr));
    Value *left = eval_condition(s, expr->binary.left);
    Term *decided = make_constant_bool(s, expr->binary.op == OPR_OR);
    if (expr->binary.op == OPR_OR) return leaf(branch(s, left, just, decided, condition_action, expr->binary.right), 0);
    return leaf(branch(s, left, condition_action, expr->binary.right, just, decided), 0);
}

static Term *eval_logical(Specialiser *s, const Expr *expr) {
    Term *left = eval_or_none(s, expr->binary.left);
    if (expr->binary.op == OPR_OR)
        return branch(s, truth(s, left), just, present_part(left), eval_action, expr->binary.right);
    return branch(s, truth(s, left), eval_action, expr->binary.right, just, left);
}

typedef struct {
    const Expr *expr;
    int link;
    Term *left;
} Chain;

static Term *compare_chain(Specialiser *s, void *data) {
    const Chain *chain = data;
    const Expr *expr = chain->expr, *operand = expr->compare.operands.items[chain->link + 1];
    Operator op = expr->compare.ops.items[chain->link];
    Term *right = op == OPR_IN || op == OPR_NOT_IN ? eval_members(s, operand) : eval_or_none(s, operand);
    locate(s, expr->span);
    Term *holds = operate(s, op, chain->left, right);
    if (chain->link + 1 == expr->compare.ops.count) return holds;
    return branch(s, truth(s, holds), compare_chain, &(Chain){expr, chain->link + 1, right}, just, holds);
}

static Term *eval_formatted(Specialiser *s, const Expr *expr) {
    const Expr *shown = expr->formatted.value;
    Term *value = shown->kind == EXPR_LIST ? eval_frozen(s, shown) : eval_or_none(s, shown);
    Term *spec = expr->formatted.spec ? eval(s, expr->formatted.spec) : NULL;
    locate(s, expr->span);
    return format_term(s, value, spec, expr->formatted.conversion);
}

static Term *eval_fstring(Specialiser *s, const Expr *expr) {
    Term *text = make_string(s, "");
    EACH (i, expr->items) text = string_concat(s, text, eval(s, expr->items.items[i]));
    return text;
}

static Term *eval_call(Specialiser *s, const Expr *expr) {
    Term *callee = as_warp_sees(s, eval(s, expr->call.callee));
    Rules rules = s->at.rules, user_rules = s->at.user_rules;
    if (callee->kind == TERM_CLASS && class_member(s, callee->class, "_takes_pythons_rules"))
        s->at.rules.scalars = s->at.user_rules.scalars = &python_rules;
    Args args = eval_arguments(s, expr, callee);
    s->at.rules = rules;
    s->at.user_rules = user_rules;
    if (s->options->remembers_calls) remember_call(s, expr, callee, args);
    return store_outputs(s, expr, call(s, callee, args));
}

static Term *eval_slice(Specialiser *s, const Expr *expr) {
    const Expr *bounds[] = {expr->slice.start, expr->slice.stop, expr->slice.step};
    Term *slice = term_new(s, TERM_RECORD, library_name(s, "builtins", "slice")->class);
    for (int i = 0; i < COUNT_OF(bounds); i++) PUSH(s->arena, slice->items, bounds[i] ? eval(s, bounds[i]) : s->none);
    return slice;
}

static Term *eval_unary(Specialiser *s, const Expr *expr) {
    if (expr->unary.op == OPR_NOT) return make_bool(s, build_not(&s->b, eval_condition(s, expr->unary.operand)));
    Term *folded = fold_literals(s, expr);
    if (folded) return folded;
    Term *operand = eval(s, expr->unary.operand);
    locate(s, expr->span);
    return operate_unary(s, expr->unary.op, operand);
}

static bool is_python_int(const Term *term) {
    return is_integer(term) && term->dialect == DIALECT_PYTHON;
}

/* An integer such as 2**64 has no type, but will do where it is about to become a float. */
static Term *eval_operand(Specialiser *s, const Expr *expr, bool becomes_float) {
    Term *large = becomes_float ? fold_large_literals(s, expr) : NULL;
    return large ? large : eval(s, expr);
}

static Term *eval_binary(Specialiser *s, const Expr *expr) {
    Term *folded = fold_literals(s, expr);
    if (folded) return folded;
    Operator op = expr->binary.op;
    const Expr *second = expr->binary.right;
    Term *left = eval_operand(s, expr->binary.left, op == OPR_DIV || second->kind == EXPR_FLOAT);
    Term *right = eval_operand(s, second, op == OPR_DIV || (left->kind == TERM_NUMBER && !is_integer(left)));
    locate(s, expr->span);
    /* The type of Python's `10**k` depends on the sign of k. Written `10**-k`, it is meant to be a float. */
    bool is_reciprocal = op == OPR_POW && second->kind == EXPR_UNARY && second->unary.op == OPR_NEG;
    if (is_reciprocal && s->at.rules.scalars->is_strict && is_python_int(left) && is_python_int(right) &&
        !is_constant(right))
        left = cast(s, left, (NumberType){AKC_FLOAT64, DIALECT_PYTHON});
    return operate(s, op, left, right);
}

static Term *eval_attribute(Specialiser *s, const Expr *expr) {
    Term *object = eval(s, expr->attribute.object);
    locate(s, expr->span);
    if (expr->attribute.name[0] == '_' && !in_library(s)) require_public(s, object, expr->attribute.name);
    return get_attribute(s, object, expr->attribute.name);
}

static Term *eval_subscript(Specialiser *s, const Expr *expr) {
    Term *object = eval_frozen(s, expr->subscript.object), *index = eval_index(s, object, expr->subscript.index);
    locate(s, expr->span);
    return get_item(s, index->kind == TERM_NUMBER || in_library(s) ? object : thaw(s, expr, object), index);
}

static Term *eval_string(Specialiser *s, Expr *expr) {
    if (expr->string.template) return term_new(s, TERM_STRING, expr->string.template);
    if (strlen(expr->string.bytes) != expr->string.length) unsupported(s, "a NUL character in a string", "use chr(0)");
    Term *string = make_string(s, expr->string.bytes);
    expr->string.template = string->text;
    return string;
}

static Term *eval_bytes(Specialiser *s, const Expr *expr) {
    TermList codes = {0};
    for (size_t i = 0; i < expr->string.length; i++)
        PUSH(s->arena, codes, make_constant_int(s, (unsigned char)expr->string.bytes[i]));
    return call_library(s, "_bytes", "literal", ARGS(make_tuple(s, codes)));
}

_Noreturn static void refuse_expression(Specialiser *s, const Expr *expr) {
    locate(s, expr->span);
    switch (expr->kind) {
    case EXPR_AWAIT: unsupported(s, "`await`", "call the function directly");
    case EXPR_YIELD:
    case EXPR_YIELD_FROM: unsupported(s, "using the value of `yield`", "write `yield` as a statement");
    default: fail(s, "SyntaxError", NULL, "cannot use a starred expression here");
    }
}

static Term *eval_any(Specialiser *s, const Expr *expr) {
    switch (expr->kind) {
    case EXPR_NAME: locate(s, expr->span); return read_name(s, expr->name);
    case EXPR_NONE: return s->none;
    case EXPR_ELLIPSIS: return term_new(s, TERM_ELLIPSIS, NULL);
    case EXPR_BOOL: return make_constant_bool(s, expr->truth);
    case EXPR_INT:
    case EXPR_FLOAT:
    case EXPR_IMAGINARY: return eval_number(s, expr);
    case EXPR_STRING: return eval_string(s, (Expr *)expr);
    case EXPR_BYTES: return eval_bytes(s, expr);
    case EXPR_FSTRING: return eval_fstring(s, expr);
    case EXPR_FORMATTED: return eval_formatted(s, expr);
    case EXPR_TUPLE:
    case EXPR_LIST:
    case EXPR_SET:
    case EXPR_DICT: return eval_display(s, expr);
    case EXPR_GENERATOR:
    case EXPR_SET_COMP:
    case EXPR_DICT_COMP:
    case EXPR_LIST_COMP: return eval_comprehension(s, expr);
    case EXPR_UNARY: return eval_unary(s, expr);
    case EXPR_BINARY: return eval_binary(s, expr);
    case EXPR_ATTRIBUTE: return eval_attribute(s, expr);
    case EXPR_SUBSCRIPT: return eval_subscript(s, expr);
    case EXPR_LOGICAL: return eval_logical(s, expr);
    case EXPR_COMPARE: return compare_chain(s, &(Chain){expr, 0, eval_or_none(s, expr->compare.operands.items[0])});
    case EXPR_CONDITIONAL:
        return branch(s, eval_condition(s, expr->conditional.test), eval_action, expr->conditional.then, eval_action,
                      expr->conditional.otherwise);
    case EXPR_NAMED: {
        Term *value = eval_or_none(s, expr->named.value);
        assign(s, expr->named.target, value);
        return value;
    }
    case EXPR_LAMBDA: return make_function(s, expr->lambda);
    case EXPR_CALL: return eval_call(s, expr);
    case EXPR_SLICE: return eval_slice(s, expr);
    default: refuse_expression(s, expr);
    }
}

Term *eval_loosely(Specialiser *s, const Expr *expr) {
    uint64_t path = s->at.path;
    descend(s);
    s->at.path = hash_mix(path, (uintptr_t)expr);
    Term *term = eval_any(s, expr);
    s->at.depth--;
    s->at.path = path;
    if (term->items.count) limit_size(s, term);
    return term;
}

Term *eval(Specialiser *s, const Expr *expr) {
    Term *term = eval_or_none(s, expr);
    if (term->kind != TERM_OPTIONAL) return term;
    locate(s, expr->span);
    return require_present(s, term, expr->kind == EXPR_NAME && !in_library(s) ? expr->name : NULL);
}
