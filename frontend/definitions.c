#include "frontend/definitions.h"

#include <ctype.h>

#include "frontend/parse.h"

typedef struct {
    const char *start, *end;
    const char *name; /* in the header of a def or a class, else NULL */
    bool is_class;
    const Stmt *stmt; /* once parsed */
} Piece;

struct Definitions {
    Context *cx;
    const char *path;
    VEC(Piece) pieces;
    NameList star_imports;
    const char *text;
};

static bool starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static bool is_in_word(char c) {
    return isalnum((unsigned char)c) || c == '_';
}

static const char *next_line(const char *at, const char *end) {
    const char *newline = memchr(at, '\n', (size_t)(end - at));
    return newline ? newline + 1 : end;
}

static void note_star_import(Definitions *definitions, const char *line) {
    if (!starts_with(line, "from ")) return;
    const char *module = line + strlen("from ");
    size_t length = strcspn(module, " ");
    if (starts_with(module + length, " import *"))
        PUSH(&definitions->cx->arena, definitions->star_imports, intern_bytes(definitions->cx, module, length));
}

static Definitions *split(Context *cx, const char *path, const char *text, const char *end, size_t indent) {
    Definitions *definitions = NEW(&cx->arena, Definitions);
    *definitions = (Definitions){.cx = cx, .path = path, .text = text};
    bool follows_decorator = false;
    for (const char *line = text; line < end; line = next_line(line, end)) {
        const char *first = line + strspn(line, " ");
        if (first != line + indent || strchr("\n#)]", *first)) continue;
        if (!follows_decorator && definitions->pieces.count) {
            Piece *previous = &definitions->pieces.items[definitions->pieces.count - 1];
            if (previous->end == end) previous->end = line;
        }
        if (starts_with(first, "\"\"\"")) {
            line = strstr(first + 3, "\"\"\"");
            continue;
        }
        if (!follows_decorator) PUSH(&cx->arena, definitions->pieces, (Piece){.start = line, .end = end});
        Piece *piece = &definitions->pieces.items[definitions->pieces.count - 1];
        piece->is_class = starts_with(first, "class ");
        if (piece->is_class || starts_with(first, "def ")) piece->name = strchr(first, ' ') + 1;
        follows_decorator = *first == '@';
        note_star_import(definitions, first);
    }
    return definitions;
}

Definitions *definitions_new(Context *cx, const char *path, const char *text, size_t length) {
    return split(cx, path, text, text + length, 0);
}

static const Stmt *parse_piece(const Definitions *definitions, Piece *piece) {
    if (piece->stmt) return piece->stmt;
    Arena *arena = &definitions->cx->arena;
    const char *end = piece->is_class ? next_line(piece->name, piece->end) : piece->end;
    const char *text = arena_string(arena, piece->start, (size_t)(end - piece->start));
    if (piece->is_class) text = arena_printf(arena, "%s pass", text);
    Source *source = arena_copy(arena, &(Source){definitions->path, text, strlen(text), true}, sizeof(Source));
    return piece->stmt = parse_module(definitions->cx, source).items[0];
}

Name import_binding(Context *cx, const ImportName *import) {
    return import->alias ? import->alias : intern_bytes(cx, import->name, strcspn(import->name, "."));
}

static void add_bindings(Context *cx, const Stmt *stmt, NameList *names) {
    if (stmt->kind == STMT_DEF) PUSH(&cx->arena, *names, stmt->def->name);
    if (stmt->kind == STMT_CLASS) PUSH(&cx->arena, *names, stmt->class_def.name);
    if (stmt->kind == STMT_ANN_ASSIGN && stmt->ann_assign.value)
        PUSH(&cx->arena, *names, stmt->ann_assign.target->name);
    if (stmt->kind == STMT_ASSIGN)
        EACH (i, stmt->assign.targets) PUSH(&cx->arena, *names, stmt->assign.targets.items[i]->name);
    if (stmt->kind == STMT_IMPORT || stmt->kind == STMT_IMPORT_FROM)
        EACH (i, stmt->import.names) PUSH(&cx->arena, *names, import_binding(cx, &stmt->import.names.items[i]));
}

/* The end of the names that an assignment binds, which come before the last " = " of its first line. */
static const char *end_of_targets(const Piece *piece) {
    const char *line_end = next_line(piece->start, piece->end), *end = piece->start;
    for (const char *at = end; (at = memmem(at, (size_t)(line_end - at), " = ", 3)); at++) end = at;
    return end;
}

static bool may_bind(const Piece *piece, Name name, size_t length) {
    if (piece->name)
        return piece->name[0] == name[0] && strncmp(piece->name, name, length) == 0 && !is_in_word(piece->name[length]);
    bool is_import = starts_with(piece->start, "from ") || starts_with(piece->start, "import ");
    const char *end = is_import ? piece->end : end_of_targets(piece);
    for (const char *at = piece->start; (at = memmem(at, (size_t)(end - at), name, length)); at += length)
        if ((at == piece->start || !is_in_word(at[-1])) && !is_in_word(at[length])) return true;
    return false;
}

bool text_exports(const char *text, Name name) {
    const char *list = strstr(text, "\n__all__ = (");
    if (!list) return true;
    const char *end = strchr(list, ')');
    size_t length = strlen(name);
    for (const char *at = list; (at = memmem(at, (size_t)(end - at), name, length)); at += length)
        if (at[-1] == '"' && at[length] == '"') return true;
    return false;
}

bool definitions_export(const Definitions *definitions, Name name) {
    return text_exports(definitions->text, name);
}

NameList definitions_star_imports(const Definitions *definitions) {
    return definitions->star_imports;
}

const Stmt *definitions_find(Definitions *definitions, Name name) {
    size_t length = strlen(name);
    for (int i = definitions->pieces.count - 1; i >= 0; i--) {
        Piece *piece = &definitions->pieces.items[i];
        if (!may_bind(piece, name, length)) continue;
        NameList names = {0};
        add_bindings(definitions->cx, parse_piece(definitions, piece), &names);
        EACH (k, names)
            if (names.items[k] == name) return piece->stmt;
    }
    return NULL;
}

Definitions *definitions_of_class(const Definitions *module, const Stmt *class_stmt) {
    enum { MEMBER_INDENT = 4 };
    const Piece *piece = module->pieces.items;
    while (piece->stmt != class_stmt) piece++;
    return split(module->cx, module->path, next_line(piece->name, piece->end), piece->end, MEMBER_INDENT);
}

StmtList definitions_fields(Definitions *definitions) {
    StmtList fields = {0};
    EACH (i, definitions->pieces) {
        Piece *piece = &definitions->pieces.items[i];
        const char *after_name = piece->start + strspn(piece->start, " ");
        while (is_in_word(*after_name)) after_name++;
        if (*after_name == ':') PUSH(&definitions->cx->arena, fields, (Stmt *)parse_piece(definitions, piece));
    }
    return fields;
}

NameList definitions_names(Definitions *definitions) {
    NameList names = {0};
    EACH (i, definitions->pieces)
        add_bindings(definitions->cx, parse_piece(definitions, &definitions->pieces.items[i]), &names);
    return names;
}
