/* Modules and imports.
 *
 * A library module has each of its names parsed and evaluated when it is first used. A
 * user's module runs where it is first imported, with its variables in the program's own unit. */
#include <unistd.h>

#include "frontend/parse.h"
#include "frontend/specialiser.h"
#include "frontend/suggestions.h"

static Namespace *namespace_new(Specialiser *s, Name name, const Source *source, StmtList body) {
    Namespace *module = NEW(s->arena, Namespace);
    *module = (Namespace){.name = name, .source = source, .body = body};
    *map_slot(&s->modules, name, strlen(name)) = module;
    return module;
}

static char *path_of(Specialiser *s, const char *name) {
    char *path = arena_string(s->arena, name, strlen(name));
    for (char *dot = strchr(path, '.'); dot; dot = strchr(dot, '.')) *dot = '/';
    return path;
}

Namespace *library_module(Specialiser *s, const char *name) {
    Namespace *known = map_get(&s->modules, name, strlen(name));
    if (known) return known->frame ? NULL : known;
    if (streq(name, "_akc")) return namespace_new(s, intern(s->cx, name), NULL, (StmtList){0});
    Definitions *definitions = definitions_of_module(s->cx, name);
    if (!definitions) return NULL;
    Namespace *module = namespace_new(s, intern(s->cx, name), NULL, (StmtList){0});
    module->definitions = definitions;
    return module;
}

Namespace *user_module_new(Specialiser *s, Name name, const Source *source, StmtList body) {
    Namespace *module = namespace_new(s, name, source, body);
    EACH (i, body) add_to_budget(s->cx, body.items[i]->span.end - body.items[i]->span.start);
    module->frame = NEW(s->arena, Frame);
    module->frame->scope = scope_of_module(s, body);
    PUSH(s->arena, s->user_modules, module);
    return module;
}

static Position enter_namespace(Specialiser *s, Namespace *namespace) {
    Position outer = s->at;
    Scope *scope = NEW(s->arena, Scope);
    scope->home = namespace->parent ? namespace->parent : namespace;
    s->at.frame = frame_push(s, scope, NULL);
    s->at.frame->namespace = namespace;
    s->at.rules = (Rules){&library_rules, 0};
    return outer;
}

Term *eval_in(Specialiser *s, Namespace *namespace, const Expr *expr) {
    Position outer = enter_namespace(s, namespace);
    Term *term = eval_frozen(s, expr);
    s->at = outer;
    return term;
}

static Term *evaluate_import(Specialiser *s, const Stmt *stmt, Name name) {
    const ImportName *import = stmt->import.names.items;
    while (import_binding(s->cx, import) != name) import++;
    if (stmt->kind == STMT_IMPORT_FROM)
        return module_attribute(s, library_module(s, stmt->import.module), import->name);
    return term_new(s, TERM_MODULE, library_module(s, import->alias ? import->name : name));
}

static Term *evaluate_definition(Specialiser *s, Namespace *namespace, const Stmt *stmt, Name name) {
    switch (stmt->kind) {
    case STMT_ASSIGN: return eval_loosely(s, stmt->assign.value);
    case STMT_ANN_ASSIGN: return eval(s, stmt->ann_assign.value);
    case STMT_CLASS: return term_new(s, TERM_CLASS, class_new(s, stmt, namespace));
    case STMT_DEF: return make_function(s, stmt->def);
    default: return evaluate_import(s, stmt, name);
    }
}

static Term *find_in_star_imports(Specialiser *s, Definitions *definitions, Name name) {
    Name module = definitions_star_source(definitions, name);
    return module ? namespace_find(s, library_module(s, module), name) : NULL;
}

Term *namespace_find(Specialiser *s, Namespace *namespace, Name name) {
    if (namespace->frame) {
        int slot = scope_slot(namespace->frame->scope, name);
        return slot < 0 ? NULL : read_slot(s, s->at.unit, namespace->frame, slot);
    }
    namespace->values.arena = s->arena;
    Term *term = map_get(&namespace->values, (const void *)&name, sizeof name);
    if (term) return term == (void *)namespace ? NULL : term; /* the namespace itself marks a known miss */
    const Stmt *stmt = namespace->definitions ? definitions_find(namespace->definitions, name) : NULL;
    if (stmt) {
        Position outer = enter_namespace(s, namespace);
        term = evaluate_definition(s, namespace, stmt, name);
        if (!is_constant(term)) ICE(s->cx, "the library's %s.%s is not a constant", namespace->name, name);
        s->at = outer;
    } else if (streq(namespace->name, "_akc")) {
        term = find_intrinsic(s, name);
    } else if (namespace->definitions) {
        term = find_in_star_imports(s, namespace->definitions, name);
    }
    *map_slot(&namespace->values, (const void *)&name, sizeof name) = term ? (void *)term : namespace;
    return term;
}

void suggest_names(Specialiser *s, Suggestion *suggestion, const Namespace *namespace) {
    Definitions *definitions = namespace->definitions;
    if (!namespace->frame && !definitions) return;
    NameList names = namespace->frame ? namespace->frame->scope->locals : definitions_names(definitions);
    EACH (i, names)
        if (names.items[i][0] != '_' && (namespace->frame || definitions_export(definitions, names.items[i])))
            suggest(suggestion, names.items[i]);
    NameList modules = namespace->frame ? (NameList){0} : definitions_star_imports(definitions);
    EACH (i, modules) suggest_names(s, suggestion, library_module(s, modules.items[i]));
}

Term *library_name(Specialiser *s, const char *module, const char *name) {
    Term *term = namespace_find(s, library_module(s, module), intern(s->cx, name));
    if (!term) ICE(s->cx, "the library has no %s.%s", module, name);
    return term;
}

Term *call_library(Specialiser *s, const char *module, const char *name, Args args) {
    return call(s, library_name(s, module, name), args);
}

/* A module's variables need room among the program's own, which are laid out first. */
_Noreturn static void lay_out_again(Specialiser *s, Name module) {
    s->must_restart = true;
    fail(s, NULL, NULL, "module '%s' is not laid out yet", module);
}

/* Looks beside the main file, as Python does. */
static Namespace *load_sibling(Specialiser *s, Name name) {
    const char *main_path = s->user_modules.items[0]->source->path, *slash = strrchr(main_path, '/');
    const char *stem =
        arena_printf(s->arena, "%.*s%s", slash ? (int)(slash - main_path + 1) : 0, main_path, path_of(s, name));
    const Source *source = source_read(s->cx, arena_printf(s->arena, "%s.py", stem));
    if (!source) source = source_read(s->cx, arena_printf(s->arena, "%s/__init__.py", stem));
    if (!source && access(arena_printf(s->arena, "%s/", stem), F_OK) == 0) source = source_decode(s->cx, stem, "", 0);
    if (!source) return NULL;
    user_module_new(s, name, source, parse_module(s->cx, source));
    lay_out_again(s, name);
}

Term *docstring(Specialiser *s, StmtList body) {
    const Stmt *first = body.count ? body.items[0] : NULL;
    bool has_one = first && first->kind == STMT_EXPR && first->value->kind == EXPR_STRING;
    return has_one ? make_string(s, first->value->string.bytes) : s->none;
}

void run_user_module(Specialiser *s, Namespace *module) {
    Frame *frame = module->frame;
    Term *name = read_slot(s, s->at.unit, frame, 0);
    if (name && name->kind != TERM_MAYBE) return;
    if (frame->unit != s->at.unit)
        unsupported(s, "importing a file inside a recursive function", "import it at the top");
    Position outer = s->at;
    const Loc *loc = s->b.loc;
    frame->calls = loc;
    s->at.frame = frame;
    s->at.rules = s->at.user_rules = (Rules){&python_rules, (s->options->fast_math ? OPTION_FAST_MATH : 0) |
                                                                (s->options->unchecked ? OPTION_UNCHECKED : 0)};
    box_variables(s);
    write_slot(s, frame->base, make_string(s, module->name));
    write_slot(s, frame->base + 1, make_string(s, absolute_path(s, module->source->path)));
    write_slot(s, frame->base + 2, docstring(s, module->body));
    write_variable(s, frame, intern(s->cx, "__state__"), s->none);
    Term *unused;
    if (!try_action(s, exec_action, &module->body, &unused)) {
        retry_mixed_lists(s);
        diag_raise(s->cx);
    }
    s->at = outer;
    s->b.loc = loc;
}

static Namespace *find_module(Specialiser *s, Name name) {
    /* The Python package has Numba's modules under its own name. */
    if (strncmp(name, "akc.", strlen("akc.")) == 0)
        name = intern(s->cx, arena_printf(s->arena, "numba%s", name + strlen("akc")));
    Namespace *module = map_get(&s->modules, name, strlen(name));
    if (!module) module = library_module(s, name);
    if (module && !module->frame && (name[0] == '_' || strstr(name, "._")) && !streq(name, "__future__"))
        return NULL; /* private */
    if (!module) module = load_sibling(s, name);
    if (module && module->frame) run_user_module(s, module);
    return module;
}

/* A library module may have an `_advice(name)`, which says what to write in place of a name that it leaves out. */
static Term *missing_attribute(Specialiser *s, Namespace *module, Name name) {
    Term *advise = module->frame ? NULL : namespace_find(s, module, intern(s->cx, "_advice"));
    Term *advice = advise ? call(s, advise, ARGS(make_string(s, name))) : s->none;
    if (advice->kind == TERM_STRING)
        return make_problem(s, NULL, arena_printf(s->arena, "%s.%s is not supported", module->name, name),
                            string_text(s, advice));
    const char *hint = hint_for_module_attribute(s, module, name);
    if (module->frame)
        return make_problem(s, "AttributeError",
                            arena_printf(s->arena, "module '%s' has no attribute '%s'", module->name, name), hint);
    return make_problem(
        s, "AttributeError", arena_printf(s->arena, "%s.%s is not supported, or does not exist", module->name, name),
        hint ? hint
             : "write it with loops or other functions; docs/names.md and docs/language.md list what akc provides");
}

/* What a library module has or imports for its own use is not for users to call. */
static bool is_hidden(const Specialiser *s, const Namespace *module, Name name, const Term *term) {
    if (module->frame || in_library(s)) return false;
    if (name[0] == '_') return name[1] != '_';
    return term && (term->kind == TERM_INTRINSIC || !definitions_export(module->definitions, name));
}

Term *module_attribute(Specialiser *s, Namespace *module, Name name) {
    Term *term = namespace_find(s, module, name);
    if (!term && streq(module->name, "akc")) return module_attribute(s, library_module(s, "numba"), name);
    if (is_hidden(s, module, name, term)) return missing_attribute(s, module, name);
    if (term) return module->frame && term->kind != TERM_PROBLEM ? require_bound(s, term, name, true) : term;
    Name inner_name = intern(s->cx, arena_printf(s->arena, "%s.%s", module->name, name));
    Namespace *inner = module->frame ? find_module(s, inner_name) : library_module(s, inner_name);
    return inner ? term_new(s, TERM_MODULE, inner) : missing_attribute(s, module, name);
}

/* A module that akc lacks is an error only where it is used. */
static Term *import_module(Specialiser *s, Name name) {
    Namespace *module = find_module(s, name);
    if (module) return term_new(s, TERM_MODULE, module);
    attempt_fail_import(s, name);
    const char *dot = strrchr(name, '.');
    Namespace *package = dot ? library_module(s, intern_bytes(s->cx, name, (size_t)(dot - name))) : NULL;
    if (package) return missing_attribute(s, package, intern(s->cx, dot + 1));
    const char *hint = hint_for_import(s, name);
    return make_problem(
        s, "ModuleNotFoundError",
        arena_printf(s->arena, "module '%s' is neither part of akc nor a file beside this one", name),
        hint ? hint
        : s->options->goal == GOAL_SCRIPT
            ? "akc runs no Python packages; use --entry or --emit to compile only the functions that do not need it"
            : "akc runs no Python packages; keep this use out of the functions that it compiles");
}

static Name absolute_module(Specialiser *s, const Stmt *stmt) {
    if (!stmt->import.level) return stmt->import.module;
    const Frame *frame = s->at.frame;
    while (frame->parent) frame = frame->parent;
    const char *package = frame->namespace->name;
    int length = (int)strlen(package);
    for (int up = stmt->import.level - (strstr(frame->namespace->source->path, "/__init__.py") != NULL);
         up > 0 && length > 0; up--)
        do length--;
        while (length > 0 && package[length] != '.');
    if (!length)
        fail(s, "ImportError", "import it by its plain name", "attempted relative import with no known parent package");
    const char *module = stmt->import.module;
    return intern(s->cx, arena_printf(s->arena, "%.*s%s%s", length, package, module ? "." : "", module ? module : ""));
}

/* A library's names are looked up when they are used. A file's may change, so their values are copied now. */
static void import_all(Specialiser *s, Namespace *from) {
    Frame *frame = s->at.frame;
    Namespace *into = frame->namespace;
    if (!from->frame) {
        PUSH(s->arena, into->star_imports, from->name);
        return;
    }
    NameList names = from->frame->scope->locals;
    int laid_out = frame->scope->locals.count;
    EACH (i, names)
        if (names.items[i][0] != '_') scope_add(frame->scope, names.items[i]);
    if (frame->scope->locals.count > laid_out) lay_out_again(s, from->name);
    EACH (i, names) {
        Name name = names.items[i];
        Term *value = name[0] == '_' ? NULL : namespace_find(s, from, name);
        if (value) write_name(s, name, value->kind == TERM_LIST ? require_bound(s, value, name, true) : value);
    }
    for (int i = 0; from != into && i < from->star_imports.count; i++)
        PUSH(s->arena, into->star_imports, from->star_imports.items[i]);
}

void exec_import(Specialiser *s, const Stmt *stmt) {
    if (in_library(s)) {
        EACH (i, stmt->import.names) {
            Name binding = import_binding(s->cx, &stmt->import.names.items[i]);
            write_name(s, binding, evaluate_import(s, stmt, binding));
        }
        return;
    }
    Term *from = stmt->kind == STMT_IMPORT_FROM ? import_module(s, absolute_module(s, stmt)) : NULL;
    EACH (i, stmt->import.names) {
        const ImportName *import = &stmt->import.names.items[i];
        Name binding = import_binding(s->cx, import);
        Term *value = from;
        if (!from) {
            value = import_module(s, import->name);
            if (!import->alias) value = import_module(s, binding);
        } else if (from->kind == TERM_MODULE && streq(import->name, "*")) {
            import_all(s, from->module);
        } else if (from->kind == TERM_MODULE) {
            value = module_attribute(s, from->module, import->name);
        }
        write_name(s, binding, value);
    }
}
