/* Chooses the functions that --entry or --emit asks for, and hands them to invoke.c or roots.c. */
#include "frontend/entry/entry.h"

void fail_usage(Specialiser *s, const char *hint, const char *format, ...) {
    Text message = {.arena = s->arena};
    va_list args;
    va_start(args, format);
    text_vprintf(&message, format, args);
    va_end(args);
    s->cx->diag = (Diag){.status = STATUS_USAGE, .message = text_string(&message), .hint = hint};
    diag_raise(s->cx);
}

/* ---- Choosing, before anything has run */

/* Whether the name is imported from a Python package other than Numba, Warp and JAX. */
static bool is_from_package(Specialiser *s, StmtList statements, Name name) {
    bool is_imported = false;
    EACH (i, statements) {
        const Stmt *stmt = statements.items[i];
        if (stmt->kind != STMT_IMPORT && stmt->kind != STMT_IMPORT_FROM) continue;
        EACH (k, stmt->import.names) {
            const ImportName *import = &stmt->import.names.items[k];
            if (import_binding(s->cx, import) != name) continue;
            if (imports_sibling(s, stmt, import)) return false;
            const char *module = stmt->kind == STMT_IMPORT ? import->name : stmt->import.module;
            if (module && (is_one_of(module, "akc jax numba warp") || strncmp(module, "numba.", strlen("numba.")) == 0))
                return false;
            is_imported = true;
        }
    }
    return is_imported;
}

typedef enum { DECORATED, PLAIN, FOREIGN, DEF_KINDS } DefKind;

/* A decorator such as @functools.cache or @pytest.fixture marks host code, not a function to compile. */
static DefKind classify(Specialiser *s, StmtList statements, const FunctionDef *def) {
    int foreign = 0;
    EACH (i, def->decorators) {
        const Expr *decorator = def->decorators.items[i];
        if (decorator->kind == EXPR_CALL && decorator->call.args.count &&
            streq(last_name(decorator->call.callee), "partial"))
            decorator = decorator->call.args.items[0];
        foreign += is_from_package(s, statements, root_name(decorator));
    }
    return !def->decorators.count ? PLAIN : foreign == def->decorators.count ? FOREIGN : DECORATED;
}

/* The name in `name = njit(f)` or `name = njit(parallel=True)(f)`, or NULL. */
static Name decorated_by_call(StmtList statements, const Stmt *stmt) {
    static const char decorators[] =
        "jit njit vectorize guvectorize stencil vmap grad value_and_grad jacfwd jacrev jacobian hessian";
    if (stmt->kind != STMT_ASSIGN || stmt->assign.value->kind != EXPR_CALL) return NULL;
    const Expr *target = stmt->assign.targets.items[0], *decorator = stmt->assign.value->call.callee;
    if (decorator->kind == EXPR_CALL) decorator = decorator->call.callee;
    if (target->kind != EXPR_NAME || !is_one_of(last_name(decorator), decorators)) return NULL;
    return find_def(statements, target->name) ? target->name : NULL;
}

NameList chosen_functions(Specialiser *s) {
    NameList names[DEF_KINDS] = {0};
    if (s->options->entry) {
        add_name(s, &names[DECORATED], intern(s->cx, s->options->entry));
        return names[DECORATED];
    }
    StmtList statements = top_level_statements(s);
    EACH (i, statements) {
        const Stmt *stmt = statements.items[i];
        if (stmt->kind == STMT_DEF) add_name(s, &names[classify(s, statements, stmt->def)], stmt->def->name);
        add_name(s, &names[DECORATED], decorated_by_call(statements, stmt));
    }
    return names[names[DECORATED].count ? DECORATED : names[PLAIN].count ? PLAIN : FOREIGN];
}

_Noreturn static void refuse_entry(Specialiser *s, const char *problem) {
    enum { MOST_LISTED = 12 };
    StmtList statements = top_level_statements(s);
    Suggestion nearest = {.word = s->options->entry};
    NameList names = {0};
    EACH (i, statements)
        if (statements.items[i]->kind == STMT_DEF) add_name(s, &names, statements.items[i]->def->name);
    Text hint = {.arena = s->arena};
    EACH (i, names) {
        suggest(&nearest, names.items[i]);
        if (i <= MOST_LISTED)
            text_printf(&hint, "%s%s", i ? ", " : "its functions are ", i < MOST_LISTED ? names.items[i] : "...");
    }
    fail_usage(s, nearest.best ? arena_printf(s->arena, "did you mean '%s'?", nearest.best) : hint.data, "%s", problem);
}

bool prepare_entries(Specialiser *s) {
    NameList wanted = chosen_functions(s);
    if (!wanted.count && s->options->signature)
        fail_usage(s, NULL, "%s has no function for --sig to describe", main_module(s)->source->path);
    if (!wanted.count) return false;
    Survey survey = survey_new(s);
    add_argument_names(&survey, &wanted);
    slice_module(&survey, wanted);
    return true;
}

/* ---- Building, after the top level has run */

static Chosen unwrap(Specialiser *s, Term *term) {
    bool is_wrapper = term->kind == TERM_RECORD && class_member(s, term->class, "_wrapped");
    Term *function = is_wrapper ? get_attribute(s, term, intern(s->cx, "_wrapped")) : term;
    if (function->kind != TERM_FUNCTION || function->scope->home) return (Chosen){0};
    return (Chosen){function, is_wrapper ? term : NULL};
}

Chosen chosen_function(Specialiser *s, Name name) {
    const char *path = main_module(s)->source->path;
    Term *term = peek_name(s, name);
    if (term && term->kind == TERM_MAYBE) term = item(term, 0);
    const FunctionDef *def = find_def(top_level_statements(s), name);
    if (def) locate(s, def->span);
    Chosen chosen = term ? unwrap(s, usable(s, term, name)) : (Chosen){0};
    if (chosen.function || !s->options->entry) return chosen;
    if (!term || scope_slot(main_module(s)->frame->scope, name) < 0)
        refuse_entry(s, arena_printf(s->arena, "%s has no top-level function '%s'", path, name));
    refuse_entry(s, arena_printf(s->arena, "'%s' is %s, not a function of %s", name, describe(s, term), path));
}

void build_entries(Specialiser *s, Program *program) {
    s->at.rules.options = s->at.user_rules.options =
        (s->options->fast_math ? OPTION_FAST_MATH : 0) | (s->options->unchecked ? OPTION_UNCHECKED : 0);
    if (s->options->goal == GOAL_CALL)
        build_invocation(s, program);
    else
        build_roots(s);
}
