/* Guesses the types of a function's parameters from what it does with them.
 *
 * Demands flow backwards: `a[i, j + 1]` asks for a rank of 2 from `a` and for integers from `i` and `j`, and what is
 * asked of a variable is asked of whatever is assigned to it, in this function or by a call to it. Demands only grow,
 * so the functions are walked until none does. */
#include "frontend/entry/entry.h"

enum { HIGHEST_RANK = 8 };

static const char array_attributes[] =
    "shape size ndim dtype T flat sum mean min max argmin argmax prod std var any all "
    "copy astype reshape ravel flatten fill dot cumsum sort transpose";
static const char array_functions[] = "len sum mean amin amax argmin argmax prod std var any all cumsum sort argsort "
                                      "norm zeros_like ones_like empty_like full_like shape reshape ravel transpose";
static const char array_constructors[] = "zeros ones empty full eye identity";

typedef struct {
    Usage usage;
    bool is_counter; /* known to be an integer, whatever is asked of it */
    int width;       /* of the tuple that it holds, if that is known */
} Variable;

typedef struct {
    const FunctionDef *def;
    Map variables; /* by name; those of its comprehensions too */
    Variable result;
} Function;

typedef struct {
    AstVisitor visitor;
    Specialiser *s;
    StmtList statements;
    VEC(Function *) functions;
    Function *current;
    bool grew;
    bool is_last_resort; /* ask both sides of `a + b` to be arrays if neither is known as one */
} Guesser;

static const Usage integer = {.is_integer = true}, vector = {.rank = 1};

static Variable *find_variable(const Function *function, Name name) {
    return map_get(&function->variables, (const void *)&name, sizeof name);
}

static void declare(Guesser *g, Function *function, Name name) {
    if (find_variable(function, name)) return;
    *map_slot(&function->variables, (const void *)&name, sizeof name) = NEW(g->s->arena, Variable);
    g->grew = true;
}

static Function *function_of(Guesser *g, const FunctionDef *def) {
    EACH (i, g->functions)
        if (g->functions.items[i]->def == def) return g->functions.items[i];
    Function *function = NEW(g->s->arena, Function);
    *function = (Function){.def = def, .variables = {.arena = g->s->arena}};
    NameList locals = scope_of_function(g->s, def, NULL)->locals;
    EACH (i, locals) declare(g, function, locals.items[i]);
    PUSH(g->s->arena, g->functions, function);
    g->grew = true;
    return function;
}

static Usage parameter_usage(const Function *function, int index) {
    return find_variable(function, function->def->params.items[index].name)->usage;
}

static Variable *variable_of(const Guesser *g, const Expr *expr) {
    return expr->kind == EXPR_NAME ? find_variable(g->current, expr->name) : NULL;
}

static Function *callee_of(Guesser *g, const Expr *call) {
    const Expr *callee = call->call.callee;
    if (callee->kind == EXPR_SUBSCRIPT) callee = callee->subscript.object;
    if (callee->kind != EXPR_NAME || variable_of(g, callee)) return NULL;
    const FunctionDef *def = find_def(g->statements, callee->name);
    return def ? function_of(g, def) : NULL;
}

static bool calls(const Expr *expr, const char *names) {
    return expr->kind == EXPR_CALL && is_one_of(last_name(expr->call.callee), names);
}

static void set_flag(Guesser *g, bool *flag, bool value) {
    g->grew |= value && !*flag;
    *flag |= value;
}

static void raise_to(Guesser *g, int *number, int least) {
    if (least <= *number || least > HIGHEST_RANK) return;
    *number = least;
    g->grew = true;
}

static void ask_variable(Guesser *g, Variable *variable, Usage wanted) {
    if (!variable) return;
    raise_to(g, &variable->usage.rank, wanted.rank);
    set_flag(g, &variable->usage.is_integer, wanted.is_integer);
    set_flag(g, &variable->usage.is_called, wanted.is_called);
}

/* ---- Asking something of an expression */

static void ask(Guesser *g, const Expr *expr, Usage wanted);

static void ask_all(Guesser *g, ExprList exprs, Usage wanted) {
    EACH (i, exprs) ask(g, exprs.items[i], wanted);
}

static ExprList parts_of(Expr *const *expr) {
    return (*expr)->kind == EXPR_TUPLE ? (*expr)->items : (ExprList){(Expr **)expr, 1, 0};
}

/* The rank of an array that gives a result of this rank under an index. */
static int rank_before(const Guesser *g, ExprList indices, int result_rank) {
    int consumed = 0, kept = 0;
    EACH (i, indices) {
        const Expr *index = indices.items[i];
        const Variable *variable = variable_of(g, index);
        if (index->kind != EXPR_NONE && index->kind != EXPR_ELLIPSIS)
            consumed += variable && variable->width ? variable->width : 1;
        kept += index->kind == EXPR_SLICE || index->kind == EXPR_NONE || (variable && variable->usage.rank);
    }
    return consumed + (result_rank > kept ? result_rank - kept : 0);
}

static bool is_shape(const Expr *expr) {
    return expr->kind == EXPR_ATTRIBUTE && is_one_of(expr->attribute.name, "shape strides");
}

static void ask_subscript(Guesser *g, const Expr *expr, Usage wanted) {
    const Expr *object = expr->subscript.object, *index = expr->subscript.index;
    if (!is_shape(object))
        ask(g, object,
            (Usage){rank_before(g, parts_of(&expr->subscript.index), wanted.rank), wanted.is_integer, false});
    else if (index->kind == EXPR_INT && index->integer.value < HIGHEST_RANK)
        ask(g, object->attribute.object, (Usage){.rank = (int)index->integer.value + 1});
}

static bool mentions_array(const Guesser *g, const Expr *expr) {
    if (expr->kind == EXPR_BINARY) return mentions_array(g, expr->binary.left) || mentions_array(g, expr->binary.right);
    if (expr->kind == EXPR_UNARY) return mentions_array(g, expr->unary.operand);
    const Variable *variable = variable_of(g, expr);
    return variable ? variable->usage.rank > 0 : expr->kind == EXPR_CALL || expr->kind == EXPR_SUBSCRIPT;
}

static void ask_operands(Guesser *g, const Expr *expr, Usage wanted) {
    Usage each = {.is_integer = wanted.is_integer && expr->binary.op != OPR_DIV};
    if (g->is_last_resort && !mentions_array(g, expr)) each.rank = wanted.rank;
    ask(g, expr->binary.left, each);
    ask(g, expr->binary.right, each);
}

static void ask_call(Guesser *g, const Expr *expr, Usage wanted) {
    Function *callee = callee_of(g, expr);
    if (callee)
        ask_variable(g, &callee->result, wanted);
    else if (calls(expr, "min max") && expr->call.args.count > 1)
        ask_all(g, expr->call.args, (Usage){.is_integer = wanted.is_integer});
    else if (calls(expr, "copy") && expr->call.callee->kind == EXPR_ATTRIBUTE && !expr->call.args.count)
        ask(g, expr->call.callee->attribute.object, wanted);
    else if (calls(expr, "ravel flatten reshape") && expr->call.callee->kind == EXPR_ATTRIBUTE)
        ask(g, expr->call.callee->attribute.object, (Usage){.is_integer = wanted.is_integer});
    else if (calls(expr, "abs copy asarray ascontiguousarray"))
        ask_all(g, expr->call.args, wanted);
    else if (calls(expr, "zeros_like ones_like empty_like sqrt exp log sin cos tanh") && expr->call.args.count)
        ask(g, expr->call.args.items[0], (Usage){.rank = wanted.rank});
}

static void ask(Guesser *g, const Expr *expr, Usage wanted) {
    if (!expr) return;
    switch (expr->kind) {
    case EXPR_NAME: ask_variable(g, variable_of(g, expr), wanted); break;
    case EXPR_SUBSCRIPT: ask_subscript(g, expr, wanted); break;
    case EXPR_BINARY: ask_operands(g, expr, wanted); break;
    case EXPR_CALL: ask_call(g, expr, wanted); break;
    case EXPR_TUPLE: ask_all(g, expr->items, (Usage){.is_integer = wanted.is_integer}); break;
    case EXPR_UNARY:
        if (expr->unary.op != OPR_NOT) ask(g, expr->unary.operand, wanted);
        break;
    case EXPR_ATTRIBUTE:
        if (streq(expr->attribute.name, "T")) ask(g, expr->attribute.object, wanted);
        if (streq(expr->attribute.name, "flat"))
            ask(g, expr->attribute.object, (Usage){.is_integer = wanted.is_integer});
        break;
    case EXPR_CONDITIONAL:
        ask(g, expr->conditional.then, wanted);
        ask(g, expr->conditional.otherwise, wanted);
        break;
    case EXPR_SLICE:
        ask(g, expr->slice.start, wanted);
        ask(g, expr->slice.stop, wanted);
        ask(g, expr->slice.step, wanted);
        break;
    default: break;
    }
}

/* ---- What each construct asks */

static void pass_argument(Guesser *g, const Function *callee, int position, Name keyword, const Expr *value) {
    int index = parameter_for(callee->def, position, keyword);
    if (index >= 0 && callee->def->params.items[index].kind != PARAM_VARARGS)
        ask(g, value, parameter_usage(callee, index));
}

static void use_library_call(Guesser *g, const Expr *expr) {
    const Expr *callee = expr->call.callee;
    ExprList args = expr->call.args;
    bool is_method = callee->kind == EXPR_ATTRIBUTE && variable_of(g, callee->attribute.object);
    const Expr *subject = is_method ? callee->attribute.object : args.count ? args.items[0] : NULL;
    if (calls(expr, "range prange") || (is_method && calls(expr, "reshape"))) ask_all(g, args, integer);
    if (calls(expr, array_functions) || (calls(expr, "min max") && args.count == 1)) ask(g, subject, vector);
    if (calls(expr, array_constructors)) ask(g, subject, integer);
    if (calls(expr, "dot vdot outer")) ask_all(g, args, vector);
    if (calls(expr, "linspace") && args.count > 2) ask(g, args.items[2], integer);
    if (callee->kind == EXPR_ATTRIBUTE && streq(last_name(callee->attribute.object), "atomic") && args.count > 2) {
        ask(g, args.items[0], (Usage){.rank = rank_before(g, parts_of(&args.items[1]), 0)});
        ask(g, args.items[1], integer);
    }
    EACH (i, expr->call.keywords) {
        const Keyword *keyword = &expr->call.keywords.items[i];
        if (!keyword->name || !streq(keyword->name, "axis")) continue;
        ask(g, keyword->value, integer);
        if (keyword->value->kind == EXPR_INT && keyword->value->integer.value < HIGHEST_RANK)
            ask(g, subject, (Usage){.rank = (int)keyword->value->integer.value + 1});
    }
}

static void use_call(Guesser *g, const Expr *expr) {
    ask_variable(g, variable_of(g, expr->call.callee), (Usage){.is_called = true});
    const Function *callee = callee_of(g, expr);
    if (!callee) {
        use_library_call(g, expr);
        return;
    }
    EACH (i, expr->call.args) pass_argument(g, callee, i, NULL, expr->call.args.items[i]);
    EACH (i, expr->call.keywords)
        pass_argument(g, callee, -1, expr->call.keywords.items[i].name, expr->call.keywords.items[i].value);
}

static void use_operator(Guesser *g, Operator op, const Expr *left, const Expr *right) {
    bool is_bitwise = op >= OPR_LSHIFT && op <= OPR_BITXOR;
    if (!is_bitwise && op != OPR_MATMUL) return;
    ask(g, left, is_bitwise ? integer : (Usage){.rank = 2});
    ask(g, right, is_bitwise ? integer : vector);
}

/* In `i < n`, what bounds an integer is one. */
static void use_bound(Guesser *g, const Expr *counter, const Expr *bound) {
    const Variable *variable = variable_of(g, counter);
    if (variable && !variable->usage.rank && (variable->is_counter || variable->usage.is_integer))
        ask(g, bound, integer);
}

static void use_comparison(Guesser *g, const Expr *expr) {
    EACH (i, expr->compare.ops) {
        const Expr *left = expr->compare.operands.items[i], *right = expr->compare.operands.items[i + 1];
        Operator op = expr->compare.ops.items[i];
        if (op == OPR_IN || op == OPR_NOT_IN) ask(g, right, vector);
        if (op > OPR_GE) continue;
        use_bound(g, left, right);
        use_bound(g, right, left);
    }
}

static void mark_counters(Guesser *g, const Expr *target) {
    Variable *variable = variable_of(g, target);
    if (variable) set_flag(g, &variable->is_counter, true);
    if (target->kind == EXPR_TUPLE)
        EACH (i, target->items) mark_counters(g, target->items.items[i]);
}

/* What is asked of the value that a target takes. Unpacking asks for one more axis. */
static Usage usage_of(const Guesser *g, const Expr *target) {
    const Variable *variable = variable_of(g, target);
    if (variable) return variable->usage;
    if (target->kind != EXPR_TUPLE || !target->items.count) return (Usage){0};
    Usage first = usage_of(g, target->items.items[0]);
    return (Usage){first.rank + 1, first.is_integer, false};
}

static void use_assignment(Guesser *g, const Expr *target, const Expr *value) {
    Variable *variable = variable_of(g, target);
    if (calls(value, "grid gridsize len")) mark_counters(g, target);
    if (variable && calls(value, "grid") && value->call.args.count && value->call.args.items[0]->kind == EXPR_INT)
        raise_to(g, &variable->width, (int)value->call.args.items[0]->integer.value);
    if (variable && value->kind == EXPR_TUPLE) raise_to(g, &variable->width, value->items.count);
    if (target->kind == EXPR_TUPLE && value->kind == EXPR_TUPLE && target->items.count == value->items.count)
        EACH (i, target->items) use_assignment(g, target->items.items[i], value->items.items[i]);
    else if (target->kind == EXPR_TUPLE && is_shape(value))
        ask(g, value->attribute.object, (Usage){.rank = target->items.count});
    else if (!variable || root_name(value) != target->name) /* `a = a[0]` would ask for ever more axes */
        ask(g, value, usage_of(g, target));
}

static void use_iteration(Guesser *g, const Expr *target, const Expr *iterable) {
    ExprList parts = target->kind == EXPR_TUPLE ? target->items : (ExprList){0};
    if (target->kind == EXPR_NAME) declare(g, g->current, target->name);
    if (calls(iterable, "range prange")) {
        mark_counters(g, target);
    } else if (calls(iterable, "enumerate") && iterable->call.args.count && parts.count == 2) {
        mark_counters(g, parts.items[0]);
        use_iteration(g, parts.items[1], iterable->call.args.items[0]);
    } else if (calls(iterable, "zip") && iterable->call.args.count == parts.count) {
        EACH (i, parts) use_iteration(g, parts.items[i], iterable->call.args.items[i]);
    } else if (calls(iterable, "reversed sorted") && iterable->call.args.count) {
        use_iteration(g, target, iterable->call.args.items[0]);
    } else {
        Usage each = usage_of(g, target);
        ask(g, iterable, (Usage){each.rank + 1, each.is_integer, false});
    }
}

static void use_expr(AstVisitor *visitor, const Expr *expr) {
    Guesser *g = (Guesser *)visitor;
    switch (expr->kind) {
    case EXPR_SUBSCRIPT:
        ask(g, expr, (Usage){0});
        ask(g, expr->subscript.index, integer);
        break;
    case EXPR_ATTRIBUTE:
        if (is_one_of(expr->attribute.name, array_attributes)) ask(g, expr->attribute.object, vector);
        break;
    case EXPR_UNARY:
        if (expr->unary.op == OPR_INVERT) ask(g, expr->unary.operand, integer);
        break;
    case EXPR_BINARY: use_operator(g, expr->binary.op, expr->binary.left, expr->binary.right); break;
    case EXPR_COMPARE: use_comparison(g, expr); break;
    case EXPR_CALL: use_call(g, expr); break;
    case EXPR_NAMED: use_assignment(g, expr->named.target, expr->named.value); break;
    case EXPR_LIST_COMP:
    case EXPR_GENERATOR:
        EACH (i, expr->comp.generators)
            use_iteration(g, expr->comp.generators.items[i].target, expr->comp.generators.items[i].iterable);
        break;
    default: break;
    }
    visit_expr_children(visitor, expr);
}

static void use_update(Guesser *g, Operator op, const Expr *target, const Expr *value) {
    use_operator(g, op, target, value);
    ask(g, value, (Usage){.is_integer = usage_of(g, target).is_integer});
    if (op == OPR_ADD && value->kind == EXPR_INT) mark_counters(g, target);
}

static void use_stmt(AstVisitor *visitor, const Stmt *stmt) {
    Guesser *g = (Guesser *)visitor;
    switch (stmt->kind) {
    case STMT_ASSIGN:
        EACH (i, stmt->assign.targets) use_assignment(g, stmt->assign.targets.items[i], stmt->assign.value);
        break;
    case STMT_ANN_ASSIGN:
        if (stmt->ann_assign.value) use_assignment(g, stmt->ann_assign.target, stmt->ann_assign.value);
        break;
    case STMT_AUG_ASSIGN: use_update(g, stmt->aug_assign.op, stmt->aug_assign.target, stmt->aug_assign.value); break;
    case STMT_FOR: use_iteration(g, stmt->loop.target, stmt->loop.iterable); break;
    case STMT_RETURN: ask(g, stmt->value, g->current->result.usage); break;
    default: break;
    }
    visit_stmt_children(visitor, stmt);
}

static void settle(Guesser *g) {
    do {
        g->grew = false;
        EACH (i, g->functions) {
            g->current = g->functions.items[i];
            StmtList body = g->current->def->body;
            EACH (k, body) use_stmt(&g->visitor, body.items[k]);
        }
    } while (g->grew);
}

const Usage *guess_parameters(Specialiser *s, const FunctionDef *def) {
    Guesser g = {.visitor = {use_expr, use_stmt}, .s = s, .statements = top_level_statements(s)};
    const Function *function = function_of(&g, def);
    settle(&g);
    g.is_last_resort = true;
    settle(&g);
    Usage *usages = NEW_ARRAY(s->arena, Usage, def->params.count);
    EACH (i, def->params) usages[i] = parameter_usage(function, i);
    return usages;
}
