/* --emit for Warp's kernels and functions, whose annotations give their types. */
#include "frontend/entry/entry.h"

typedef struct {
    AstVisitor visitor;
    int most;
} IndexCounter;

static void count_indices(AstVisitor *visitor, const Stmt *stmt) {
    IndexCounter *counter = (IndexCounter *)visitor;
    bool calls_tid = stmt->kind == STMT_ASSIGN && stmt->assign.value->kind == EXPR_CALL &&
                     streq(last_name(stmt->assign.value->call.callee), "tid");
    const Expr *target = calls_tid ? stmt->assign.targets.items[0] : NULL;
    if (target && target->kind == EXPR_TUPLE && target->items.count > counter->most)
        counter->most = target->items.count;
    visit_stmt_children(visitor, stmt);
}

static void skip_expression(AstVisitor *visitor, const Expr *expr) {
    (void)visitor;
    (void)expr;
}

Term *warp_launch_shape(Specialiser *s, const FunctionDef *def) {
    IndexCounter counter = {.visitor = {.expr = skip_expression, .stmt = count_indices}, .most = 1};
    EACH (i, def->body) count_indices(&counter.visitor, def->body.items[i]);
    Term *shape = make_tuple(s, (TermList){0});
    for (int axis = 0; axis < counter.most; axis++) PUSH(s->arena, shape->items, make_constant_int(s, 1));
    return shape;
}

static Term *find_samples(Specialiser *s, void *data) {
    Term **args = data;
    return call_library(s, "warp._entry", "samples_for", ARGS(args[0], args[1]));
}

TermList warp_versions(Specialiser *s, Term *function, const char *signature) {
    TermList given = {0};
    if (signature && !parse_signature(s, signature, &given)) diag_raise(s->cx);
    Term *samples;
    if (!try_action(s, find_samples, (Term *[]){function, signature ? make_tuple(s, given) : s->none}, &samples))
        return (TermList){0};
    return make_tuple(s, TERMS(samples))->items;
}

typedef struct {
    Term *kernel, *arguments, *block_size;
    Unit *unit;
} Launcher;

static Term *compile_launcher(Specialiser *s, void *data) {
    Launcher *launcher = data;
    Term *shape = warp_launch_shape(s, launcher->kernel->scope->def);
    launcher->unit = unit_for(s, library_name(s, "warp._launch", "run"),
                              TERMS(launcher->kernel, shape, launcher->arguments, launcher->block_size));
    return s->none;
}

/* A kernel that uses tiles cannot be launched flat. */
Unit *warp_launcher(Specialiser *s, Term *kernel, Term *arguments) {
    Launcher launcher = {kernel, arguments, s->none, NULL};
    Term *unused;
    if (try_action(s, compile_launcher, &launcher, &unused)) return launcher.unit;
    launcher.block_size = make_constant_int(s, 1);
    compile_launcher(s, &launcher);
    return launcher.unit;
}
