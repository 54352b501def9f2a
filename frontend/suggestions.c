/* What a misspelt or forgotten name may have been meant for. */
#include "frontend/suggestions.h"

#include <dirent.h>

#include "frontend/library.h"

static const char *asking(Specialiser *s, Suggestion nearest) {
    return nearest.best ? arena_printf(s->arena, "did you mean '%s'?", nearest.best) : NULL;
}

/* ---- Variables */

static const char *customary_hint(Name name) {
    static const char *const hints[][2] = {
        {"np", "add `import numpy as np`"},
        {"nb", "add `import numba as nb`"},
        {"jnp", "add `import jax.numpy as jnp`"},
        {"wp", "add `import warp as wp`"},
        {"cuda", "add `from numba import cuda`"},
        {"lax", "add `from jax import lax`"},
        {"null", "write None"},
        {"nil", "write None"},
        {"xrange", "write range"},
        {"display", "only a notebook has it; use print"},
        {"get_ipython", "akc cannot run this notebook command; remove the line, or write it in Python"},
    };
    for (int i = 0; i < COUNT_OF(hints); i++)
        if (streq(name, hints[i][0])) return hints[i][1];
    return NULL;
}

static bool offers(Specialiser *s, const Namespace *module, Name name) {
    Definitions *definitions = module ? module->definitions : NULL;
    if (!definitions || name[0] == '_' || !definitions_export(definitions, name)) return false;
    if (definitions_find(definitions, name)) return true;
    NameList inner = definitions_star_imports(definitions);
    EACH (i, inner)
        if (offers(s, library_module(s, inner.items[i]), name)) return true;
    return false;
}

/* Names of one or two letters, such as `e`, are more likely the program's own. */
static const char *import_hint(Specialiser *s, Name name) {
    static const char *const homes[] = {"math", "numba", "numpy", "pathlib", "functools", "collections"};
    if (name[0] != '_' && library_module(s, name)) return arena_printf(s->arena, "add `import %s`", name);
    for (int i = 0; i < COUNT_OF(homes) && (strlen(name) > 2 || streq(name, "pi")); i++)
        if (offers(s, library_module(s, homes[i]), name))
            return arena_printf(s->arena, "add `from %s import %s`", homes[i], name);
    return NULL;
}

static void suggest_variables(Specialiser *s, Suggestion *nearest) {
    for (const Frame *frame = s->at.frame; frame; frame = frame->parent)
        EACH (i, frame->scope->locals) suggest(nearest, frame->scope->locals.items[i]);
}

static void suggest_imported(Specialiser *s, Suggestion *nearest) {
    for (const Frame *frame = s->at.frame; frame; frame = frame->parent) {
        const Namespace *module = frame->namespace;
        if (module && !module->frame) suggest_names(s, nearest, module); /* the types in a signature's text */
        for (int i = 0; module && i < module->star_imports.count; i++)
            suggest_names(s, nearest, library_module(s, module->star_imports.items[i]));
    }
    suggest_names(s, nearest, library_module(s, "builtins"));
    static const char *const constants[] = {"True", "False", "None"};
    for (int i = 0; i < COUNT_OF(constants); i++) suggest(nearest, constants[i]);
}

const char *hint_for_variable(Specialiser *s, Name name) {
    const char *hint = customary_hint(name);
    if (hint) return hint;
    Suggestion nearest = {.word = name};
    suggest_variables(s, &nearest);
    if (!nearest.best && (hint = import_hint(s, name))) return hint;
    suggest_imported(s, &nearest);
    return asking(s, nearest);
}

/* ---- Modules */

/* A file's or a folder's name, up to the ".py" or the "/". */
static void suggest_module(Specialiser *s, Suggestion *nearest, const char *path) {
    size_t length = strcspn(path, "./");
    bool is_module = path[length] != '.' || streq(path + length, ".py");
    if (is_module && length && path[0] != '_') suggest(nearest, arena_string(s->arena, path, length));
}

/* The package is "" for the top level. */
static void suggest_from_library(Specialiser *s, Suggestion *nearest, const char *package) {
    char *folder = arena_printf(s->arena, "%s%s", package, *package ? "/" : "");
    for (char *dot; (dot = strchr(folder, '.'));) *dot = '/';
    for (const LibraryFile *file = library_files; file->path; file++)
        if (strncmp(file->path, folder, strlen(folder)) == 0) suggest_module(s, nearest, file->path + strlen(folder));
}

static void suggest_siblings(Specialiser *s, Suggestion *nearest) {
    enum { MOST_ENTRIES = 10000 };
    const char *script = s->user_modules.items[0]->source->path, *slash = strrchr(script, '/');
    DIR *folder = opendir(slash ? arena_string(s->arena, script, (size_t)(slash + 1 - script)) : ".");
    if (!folder) return;
    const struct dirent *entry;
    for (int i = 0; i < MOST_ENTRIES && (entry = readdir(folder)); i++) {
        bool is_script = streq(entry->d_name, slash ? slash + 1 : script);
        if (!is_script && (entry->d_type == DT_DIR || strstr(entry->d_name, ".py")))
            suggest_module(s, nearest, entry->d_name);
    }
    closedir(folder);
}

const char *hint_for_module_attribute(Specialiser *s, const Namespace *module, Name name) {
    Suggestion nearest = {.word = name};
    suggest_names(s, &nearest, module);
    if (!module->frame) suggest_from_library(s, &nearest, module->name);
    return asking(s, nearest);
}

const char *hint_for_import(Specialiser *s, Name name) {
    Suggestion nearest = {.word = intern_bytes(s->cx, name, strcspn(name, "."))};
    suggest_from_library(s, &nearest, "");
    suggest_siblings(s, &nearest);
    return nearest.best && !library_module(s, nearest.word) ? asking(s, nearest) : NULL;
}

/* did_you_mean(word, candidates, otherwise) */
INTRINSIC(did_you_mean) {
    if (args[0]->kind != TERM_STRING || !is_constant(args[0])) return args[2];
    Suggestion nearest = {.word = string_text(s, args[0])};
    EACH (i, args[1]->items) suggest(&nearest, string_text(s, item(args[1], i)));
    return nearest.best ? make_string(s, asking(s, nearest)) : args[2];
}

const Intrinsic suggestion_intrinsics[] = {
    {"did_you_mean", did_you_mean, 0},
    {NULL, NULL, 0},
};
