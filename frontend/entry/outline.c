/* Questions about the main file that its syntax alone can answer. */
#include <unistd.h>

#include "frontend/entry/entry.h"

BlockList blocks_of(Specialiser *s, const Stmt *stmt) {
    BlockList blocks = {0};
    switch (stmt->kind) {
    case STMT_IF:
    case STMT_WHILE:
        PUSH(s->arena, blocks, stmt->branch.body);
        PUSH(s->arena, blocks, stmt->branch.orelse);
        break;
    case STMT_FOR:
        PUSH(s->arena, blocks, stmt->loop.body);
        PUSH(s->arena, blocks, stmt->loop.orelse);
        break;
    case STMT_TRY:
        PUSH(s->arena, blocks, stmt->attempt.body);
        EACH (i, stmt->attempt.handlers) PUSH(s->arena, blocks, stmt->attempt.handlers.items[i].body);
        PUSH(s->arena, blocks, stmt->attempt.orelse);
        PUSH(s->arena, blocks, stmt->attempt.finally);
        break;
    case STMT_WITH: PUSH(s->arena, blocks, stmt->with.body); break;
    case STMT_MATCH:
        EACH (i, stmt->match.cases) PUSH(s->arena, blocks, stmt->match.cases.items[i].body);
        break;
    default: break;
    }
    return blocks;
}

static void flatten(Specialiser *s, StmtList body, StmtList *all) {
    EACH (i, body) {
        PUSH(s->arena, *all, body.items[i]);
        BlockList blocks = blocks_of(s, body.items[i]);
        EACH (k, blocks) flatten(s, blocks.items[k], all);
    }
}

StmtList top_level_statements(Specialiser *s) {
    StmtList all = {0};
    flatten(s, main_module(s)->body, &all);
    return all;
}

static const Expr *value_given_to(const Stmt *stmt, Name name) {
    if (stmt->kind != STMT_ASSIGN) return NULL;
    const Expr *target = stmt->assign.targets.items[0];
    return target->kind == EXPR_NAME && target->name == name ? stmt->assign.value : NULL;
}

const Expr *find_assigned(StmtList statements, Name name) {
    const Expr *value = NULL;
    for (int i = statements.count - 1; i >= 0 && !value; i--) value = value_given_to(statements.items[i], name);
    return value;
}

const FunctionDef *find_def(StmtList statements, Name name) {
    for (int i = statements.count - 1; i >= 0; i--) {
        const Stmt *stmt = statements.items[i];
        if (stmt->kind == STMT_DEF && stmt->def->name == name) return stmt->def;
        const Expr *value = value_given_to(stmt, name);
        if (!value) continue;
        while (value->kind == EXPR_CALL && value->call.args.count) value = value->call.args.items[0];
        if (value->kind == EXPR_LAMBDA) return value->lambda;
        if (value->kind != EXPR_NAME) return NULL;
        name = value->name;
    }
    return NULL;
}

bool imports_sibling(Specialiser *s, const Stmt *stmt, const ImportName *import) {
    if (stmt->import.level) return true;
    const char *module = stmt->kind == STMT_IMPORT ? import->name : stmt->import.module;
    const char *package = arena_string(s->arena, module, strcspn(module, "."));
    if (library_module(s, package)) return false;
    const char *path = main_module(s)->source->path, *slash = strrchr(path, '/');
    const char *stem = arena_printf(s->arena, "%.*s%s", slash ? (int)(slash + 1 - path) : 0, path, package);
    return access(arena_printf(s->arena, "%s.py", stem), F_OK) == 0 ||
           access(arena_printf(s->arena, "%s/", stem), F_OK) == 0;
}

Name root_name(const Expr *expr) {
    switch (expr->kind) {
    case EXPR_NAME: return expr->name;
    case EXPR_ATTRIBUTE: return root_name(expr->attribute.object);
    case EXPR_SUBSCRIPT: return root_name(expr->subscript.object);
    case EXPR_CALL: return root_name(expr->call.callee);
    default: return NULL;
    }
}

const char *last_name(const Expr *expr) {
    return expr->kind == EXPR_NAME ? expr->name : expr->kind == EXPR_ATTRIBUTE ? expr->attribute.name : "";
}

bool is_one_of(const char *word, const char *words) {
    size_t length = strlen(word);
    for (const char *at = words; length && (at = strstr(at, word)); at++)
        if ((at == words || at[-1] == ' ') && (at[length] == ' ' || !at[length])) return true;
    return false;
}

int parameter_for(const FunctionDef *def, int position, Name keyword) {
    EACH (i, def->params) {
        const Param *parameter = &def->params.items[i];
        bool takes_position = parameter->kind == PARAM_VARARGS || (i == position && parameter->kind <= PARAM_PLAIN);
        if (keyword ? parameter->name == keyword : takes_position) return i;
    }
    return -1;
}

const char *def_outline(Specialiser *s, const FunctionDef *def) {
    Text text = {.arena = s->arena};
    text_printf(&text, "%s(", def->name);
    EACH (i, def->params) {
        const Param *parameter = &def->params.items[i];
        const char *stars = parameter->kind == PARAM_VARARGS ? "*" : parameter->kind == PARAM_KWARGS ? "**" : "";
        text_printf(&text, "%s%s%s%s", i ? ", " : "", stars, parameter->name, parameter->default_value ? "=..." : "");
    }
    text_puts(&text, ")");
    return text_string(&text);
}

void add_name(Specialiser *s, NameList *names, Name name) {
    if (name && !names_contain(*names, name)) PUSH(s->arena, *names, name);
}
