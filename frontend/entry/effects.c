/* Which variables a statement reads, binds and changes, judged from its syntax.
 *
 * The file's own functions are looked into. Code from elsewhere is taken to leave its arguments alone, so that plotting
 * an array does not count as changing it; the exceptions are NumPy's few in-place functions and the user's other files.
 */
#include "frontend/entry/entry.h"

static const char changing_methods[] = "pop popitem setdefault";
static const char changing_functions[] =
    "shuffle fill_diagonal copyto put place putmask put_along_axis at copy_to_host "
    "heappush heappop heapify insort";
static const char viewing_attributes[] = "T real imag flat reshape ravel view transpose swapaxes squeeze diagonal";
static const char viewing_functions[] = "asarray ascontiguousarray reshape ravel transpose swapaxes squeeze diagonal "
                                        "enumerate zip reversed";

typedef struct {
    Effects effects; /* its locals included */
    bool is_finished;
} Summary;

typedef struct {
    AstVisitor visitor;
    Survey *survey;
    Effects *effects;
    const Scope *scope; /* NULL at the top level */
    NameList hidden;    /* the variables of the enclosing comprehensions */
} Walker;

static void walk_expr(AstVisitor *visitor, const Expr *expr);
static void walk_stmt(AstVisitor *visitor, const Stmt *stmt);

static Walker walker_new(Survey *survey, Effects *effects, const Scope *scope) {
    return (Walker){.visitor = {walk_expr, walk_stmt}, .survey = survey, .effects = effects, .scope = scope};
}

static void record(Walker *w, NameList *names, Name name) {
    if (!names_contain(w->hidden, name)) add_name(w->survey->s, names, name);
}

/* ---- Sharing contents */

/* Adds the names whose contents the value of an expression may share. */
static void add_owners(Specialiser *s, const Expr *expr, NameList *owners) {
    switch (expr->kind) {
    case EXPR_NAME: add_name(s, owners, expr->name); break;
    case EXPR_STARRED: add_owners(s, expr->operand, owners); break;
    case EXPR_SUBSCRIPT: add_owners(s, expr->subscript.object, owners); break;
    case EXPR_TUPLE:
    case EXPR_LIST:
        EACH (i, expr->items) add_owners(s, expr->items.items[i], owners);
        break;
    case EXPR_CONDITIONAL:
        add_owners(s, expr->conditional.then, owners);
        add_owners(s, expr->conditional.otherwise, owners);
        break;
    case EXPR_ATTRIBUTE:
        if (is_one_of(expr->attribute.name, viewing_attributes)) add_owners(s, expr->attribute.object, owners);
        break;
    case EXPR_CALL:
        if (expr->call.callee->kind == EXPR_ATTRIBUTE) add_owners(s, expr->call.callee, owners);
        if (is_one_of(last_name(expr->call.callee), viewing_functions))
            EACH (i, expr->call.args) add_owners(s, expr->call.args.items[i], owners);
        break;
    default: break;
    }
}

static NameList owners_of(const Walker *w, const Expr *expr) {
    NameList owners = {0};
    if (expr) add_owners(w->survey->s, expr, &owners);
    return owners;
}

static void change(Walker *w, const Expr *expr) {
    NameList owners = owners_of(w, expr);
    EACH (i, owners) record(w, &w->effects->changes, owners.items[i]);
}

static void spread_changes(Specialiser *s, Effects *effects) {
    for (int before = -1; before != effects->changes.count;) {
        before = effects->changes.count;
        EACH (i, effects->aliases) {
            Alias alias = effects->aliases.items[i];
            if (names_contain(effects->changes, alias.one)) add_name(s, &effects->changes, alias.other);
        }
    }
}

/* The value is NULL if it is not known. */
static void assign_to(Walker *w, const Expr *target, const Expr *value) {
    if (target->kind == EXPR_NAME) {
        record(w, &w->effects->binds, target->name);
        NameList owners = owners_of(w, value);
        EACH (i, owners) PUSH(w->survey->s->arena, w->effects->aliases, (Alias){target->name, owners.items[i]});
    } else if (target->kind == EXPR_TUPLE || target->kind == EXPR_LIST) {
        bool is_paired = value && value->kind == EXPR_TUPLE && value->items.count == target->items.count;
        EACH (i, target->items) assign_to(w, target->items.items[i], is_paired ? value->items.items[i] : value);
    } else if (target->kind == EXPR_STARRED) {
        assign_to(w, target->operand, value);
    } else {
        walk_expr(&w->visitor, target);
        record(w, &w->effects->changes, root_name(target));
    }
}

/* ---- Functions */

static const Scope *scope_of(const Survey *survey, const FunctionDef *def) {
    return scope_of_function(survey->s, def, NULL);
}

static const Summary *summarise(Survey *survey, const FunctionDef *def) {
    Summary **known = (Summary **)map_slot(&survey->summaries, (const void *)&def, sizeof(FunctionDef *));
    if (*known) return *known;
    Summary *summary = *known = NEW(survey->s->arena, Summary);
    Walker inner = walker_new(survey, &summary->effects, scope_of(survey, def));
    EACH (i, def->body) walk_stmt(&inner.visitor, def->body.items[i]);
    spread_changes(survey->s, &summary->effects);
    summary->is_finished = true;
    return summary;
}

static void record_free(Walker *w, NameList *into, const FunctionDef *def, NameList names) {
    const Scope *scope = scope_of(w->survey, def);
    EACH (i, names)
        if (scope_slot(scope, names.items[i]) < 0) record(w, into, names.items[i]);
}

static void run_function(Walker *w, const FunctionDef *def) {
    const Effects *effects = &summarise(w->survey, def)->effects;
    record_free(w, &w->effects->binds, def, effects->binds);
    record_free(w, &w->effects->changes, def, effects->changes);
}

static bool has_warp_decorator(ExprList decorators) {
    EACH (i, decorators) {
        const Expr *decorator = decorators.items[i];
        if (decorator->kind == EXPR_CALL) decorator = decorator->call.callee;
        if (is_one_of(last_name(decorator), "kernel func struct")) return true;
    }
    return false;
}

/* Annotations are left out, except Warp's: nothing depends on the others. */
static void define_function(Walker *w, const FunctionDef *def) {
    if (has_warp_decorator(def->decorators)) {
        record(w, &w->effects->reads, def->name); /* it may add an overload */
        EACH (i, def->params)
            if (def->params.items[i].annotation) walk_expr(&w->visitor, def->params.items[i].annotation);
        if (def->returns) walk_expr(&w->visitor, def->returns);
    }
    EACH (i, def->decorators) walk_expr(&w->visitor, def->decorators.items[i]);
    EACH (i, def->params)
        if (def->params.items[i].default_value) walk_expr(&w->visitor, def->params.items[i].default_value);
    const Effects *effects = &summarise(w->survey, def)->effects;
    record_free(w, &w->effects->deferred, def, effects->reads);
    record_free(w, &w->effects->deferred, def, effects->deferred);
    /* The calls of a nested function are not traced, so its work is charged to whoever defines it. */
    if (w->scope) run_function(w, def);
}

static bool is_local(const Walker *w, Name name) {
    return names_contain(w->hidden, name) || (w->scope && scope_slot(w->scope, name) >= 0);
}

static const FunctionDef *file_function(const Walker *w, Name name) {
    return name && !is_local(w, name) ? find_def(w->survey->statements, name) : NULL;
}

static bool changes_argument(Walker *w, const Expr *callee, int position, Name keyword) {
    Name root = root_name(callee);
    const FunctionDef *def = file_function(w, root);
    if (def) {
        const Summary *summary = summarise(w->survey, def);
        int index = parameter_for(def, position, keyword);
        return !summary->is_finished || index < 0 ||
               names_contain(summary->effects.changes, def->params.items[index].name);
    }
    if (keyword ? streq(keyword, "out") : position == 0 && is_one_of(last_name(callee), changing_functions))
        return true;
    if (names_contain(w->survey->from_siblings, root)) return true;
    /* A function held in a variable could be any. */
    return root && callee->kind != EXPR_ATTRIBUTE && (is_local(w, root) || find_assigned(w->survey->statements, root));
}

/* A global that is loaded from a file needs the saves before it. */
static void note_use_of_files(Walker *w, const Expr *callee) {
    Name root = root_name(callee), name = last_name(callee), files = intern(w->survey->s->cx, FILES_NAME);
    bool is_numpys = root && is_one_of(root, "np numpy jnp");
    if (is_one_of(name, "mkdir makedirs") || (is_numpys && is_one_of(name, "save savetxt")))
        record(w, &w->effects->changes, files);
    if (is_numpys && !w->scope && is_one_of(name, "load loadtxt genfromtxt")) record(w, &w->effects->reads, files);
}

static void walk_call(Walker *w, const Expr *expr) {
    const Expr *callee = expr->call.callee;
    note_use_of_files(w, callee);
    EACH (i, expr->call.args)
        if (changes_argument(w, callee, i, NULL)) change(w, expr->call.args.items[i]);
    EACH (i, expr->call.keywords) {
        const Keyword *keyword = &expr->call.keywords.items[i];
        if (keyword->name && changes_argument(w, callee, -1, keyword->name)) change(w, keyword->value);
    }
    if (callee->kind == EXPR_ATTRIBUTE && is_one_of(callee->attribute.name, changing_methods))
        change(w, callee->attribute.object);
}

/* ---- The walk */

static void walk_comprehension(Walker *w, const Expr *expr) {
    int outer = w->hidden.count;
    walk_expr(&w->visitor, expr->comp.generators.items[0].iterable);
    EACH (i, expr->comp.generators) {
        NameList targets = owners_of(w, expr->comp.generators.items[i].target);
        EACH (k, targets) PUSH(w->survey->s->arena, w->hidden, targets.items[k]);
    }
    visit_expr_children(&w->visitor, expr);
    w->hidden.count = outer;
}

static void walk_expr(AstVisitor *visitor, const Expr *expr) {
    Walker *w = (Walker *)visitor;
    if (streq(last_name(expr), "random")) record(w, &w->effects->changes, w->survey->random_state);
    switch (expr->kind) {
    case EXPR_NAME: {
        record(w, &w->effects->reads, expr->name);
        const FunctionDef *def = file_function(w, expr->name);
        if (def) run_function(w, def);
        break;
    }
    case EXPR_LAMBDA: define_function(w, expr->lambda); break;
    case EXPR_NAMED:
        walk_expr(visitor, expr->named.value);
        assign_to(w, expr->named.target, expr->named.value);
        break;
    case EXPR_LIST_COMP:
    case EXPR_SET_COMP:
    case EXPR_DICT_COMP:
    case EXPR_GENERATOR: walk_comprehension(w, expr); break;
    case EXPR_CALL:
        walk_call(w, expr);
        visit_expr_children(visitor, expr);
        break;
    default: visit_expr_children(visitor, expr);
    }
}

static void walk_assignment(Walker *w, const Expr *target, const Expr *value) {
    if (!value) return;
    walk_expr(&w->visitor, value);
    if (target) assign_to(w, target, value);
}

static void ignore_stmt(AstVisitor *visitor, const Stmt *stmt) {
    (void)visitor;
    (void)stmt;
}

/* Everything but the blocks. */
static void walk_head(Walker *w, const Stmt *stmt) {
    Specialiser *s = w->survey->s;
    Effects *effects = w->effects;
    switch (stmt->kind) {
    case STMT_ASSIGN:
        EACH (i, stmt->assign.targets) walk_assignment(w, stmt->assign.targets.items[i], stmt->assign.value);
        return;
    case STMT_ANN_ASSIGN: walk_assignment(w, stmt->ann_assign.target, stmt->ann_assign.value); return;
    case STMT_FOR: walk_assignment(w, stmt->loop.target, stmt->loop.iterable); return;
    case STMT_WITH:
        EACH (i, stmt->with.items)
            walk_assignment(w, stmt->with.items.items[i].target, stmt->with.items.items[i].manager);
        return;
    case STMT_DEF:
        record(w, &effects->binds, stmt->def->name);
        define_function(w, stmt->def);
        return;
    case STMT_CLASS:
        record(w, &effects->binds, stmt->class_def.name);
        EACH (i, stmt->class_def.body) {
            const Stmt *field = stmt->class_def.body.items[i];
            if (field->kind == STMT_ANN_ASSIGN && has_warp_decorator(stmt->class_def.decorators))
                walk_expr(&w->visitor, field->ann_assign.annotation);
        }
        break;
    case STMT_IMPORT:
    case STMT_IMPORT_FROM:
        EACH (i, stmt->import.names) record(w, &effects->binds, import_binding(s->cx, &stmt->import.names.items[i]));
        break;
    case STMT_DELETE:
        EACH (i, stmt->targets) assign_to(w, stmt->targets.items[i], NULL);
        break;
    case STMT_AUG_ASSIGN:
        assign_to(w, stmt->aug_assign.target, NULL);
        change(w, stmt->aug_assign.target);
        break;
    case STMT_EXPR:
        /* A method whose result is dropped is called for what it does. */
        if (stmt->value->kind == EXPR_CALL && stmt->value->call.callee->kind == EXPR_ATTRIBUTE &&
            !is_one_of(last_name(stmt->value->call.callee), "tofile dump"))
            change(w, stmt->value->call.callee->attribute.object);
        break;
    default: break;
    }
    Walker shallow = *w;
    shallow.visitor.stmt = ignore_stmt;
    visit_stmt_children(&shallow.visitor, stmt);
}

static void walk_stmt(AstVisitor *visitor, const Stmt *stmt) {
    Walker *w = (Walker *)visitor;
    walk_head(w, stmt);
    BlockList blocks = blocks_of(w->survey->s, stmt);
    EACH (i, blocks)
        EACH (k, blocks.items[i]) walk_stmt(visitor, blocks.items[i].items[k]);
}

Effects effects_of_statement(Survey *survey, const Stmt *stmt) {
    Effects effects = {0};
    Walker walker = walker_new(survey, &effects, NULL);
    walk_head(&walker, stmt);
    return effects;
}

Effects effects_of_expression(Survey *survey, const Expr *expr) {
    Effects effects = {0};
    Walker walker = walker_new(survey, &effects, NULL);
    walk_expr(&walker.visitor, expr);
    return effects;
}

Survey survey_new(Specialiser *s) {
    Survey survey = {.s = s,
                     .statements = top_level_statements(s),
                     .random_state = intern(s->cx, "<random>"),
                     .summaries = {.arena = s->arena}};
    EACH (i, survey.statements) {
        const Stmt *stmt = survey.statements.items[i];
        if (stmt->kind != STMT_IMPORT && stmt->kind != STMT_IMPORT_FROM) continue;
        EACH (k, stmt->import.names) {
            const ImportName *import = &stmt->import.names.items[k];
            if (imports_sibling(s, stmt, import)) add_name(s, &survey.from_siblings, import_binding(s->cx, import));
        }
    }
    return survey;
}
