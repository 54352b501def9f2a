#include "frontend/definitions.h"

#include <ctype.h>

#include "frontend/library.h"
#include "frontend/parse.h"

typedef struct {
    const char *start, *end;
    const char *name;                    /* in the header of a def or a class, else NULL */
    const char *names_start, *names_end; /* around all the names that it may bind */
    uint64_t name_bits;                  /* the union of their word_bit */
    bool is_class;
    const Stmt *stmt;     /* once parsed */
    Definitions *members; /* of a class, once split */
} Piece;

struct Definitions {
    Context *cx; /* the lasting one */
    const char *path, *text, *end;
    const char *exports, *exports_end; /* the list in `__all__`, or NULL */
    size_t indent;
    bool is_split, has_fields;
    VEC(Piece) pieces;
    NameList star_imports;
    StmtList fields;
    Map answers; /* by name */
};

/* What is known of one name. */
typedef struct {
    const Stmt *stmt;
    Name star_source;
    bool has_stmt, has_star_source;
} Answer;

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

static uint64_t word_bit(const char *word, size_t length) {
    return UINT64_C(1) << (((size_t)word[0] + 7 * (size_t)word[length - 1] + 13 * length) & 63);
}

static size_t word_length(const char *at) {
    size_t length = 0;
    while (is_in_word(at[length])) length++;
    return length;
}

/* The names that an assignment binds come before the last " = " of its first line. */
static void find_names(Piece *piece) {
    piece->names_start = piece->names_end = piece->name ? piece->name : piece->start;
    if (piece->name) {
        piece->names_end += word_length(piece->name);
    } else if (starts_with(piece->start, "from ") || starts_with(piece->start, "import ")) {
        piece->names_end = piece->end;
    } else {
        for (const char *at = piece->start; at < piece->end && *at != '\n'; at++)
            if (at[0] == ' ' && at[1] == '=' && at[2] == ' ') piece->names_end = at;
    }
    for (const char *at = piece->names_start; at < piece->names_end; at++) {
        size_t length = word_length(at);
        if (length) piece->name_bits |= word_bit(at, length);
        at += length;
    }
}

static void split(Definitions *definitions) {
    if (definitions->is_split) return;
    definitions->is_split = true;
    const char *end = definitions->end;
    bool follows_decorator = false;
    for (const char *line = definitions->text; line < end; line = next_line(line, end)) {
        const char *first = line + definitions->indent;
        if (strspn(line, " ") != definitions->indent || strchr("\n#)]", *first)) continue;
        if (!follows_decorator && definitions->pieces.count) {
            Piece *previous = &definitions->pieces.items[definitions->pieces.count - 1];
            if (previous->end == end) previous->end = line;
        }
        if (starts_with(first, "\"\"\"")) {
            line = strstr(first + 3, "\"\"\"");
            continue;
        }
        if (!follows_decorator) PUSH(&definitions->cx->arena, definitions->pieces, (Piece){.start = line, .end = end});
        Piece *piece = &definitions->pieces.items[definitions->pieces.count - 1];
        piece->is_class = starts_with(first, "class ");
        if (piece->is_class || starts_with(first, "def ")) piece->name = strchr(first, ' ') + 1;
        follows_decorator = *first == '@';
        note_star_import(definitions, first);
    }
    EACH (i, definitions->pieces) find_names(&definitions->pieces.items[i]);
}

static Definitions *definitions_new(Context *cx, const char *path, const char *text, const char *end, size_t indent) {
    Definitions *definitions = NEW(&cx->arena, Definitions);
    *definitions = (Definitions){cx, path, text, end, .indent = indent, .answers.arena = &cx->arena};
    return definitions;
}

/* The table is sorted by path. */
static const LibraryFile *library_file(const char *path) {
    for (int low = 0, high = library_file_count; low < high;) {
        int middle = (low + high) / 2, order = strcmp(path, library_files[middle].path);
        if (!order) return &library_files[middle];
        order < 0 ? (high = middle) : (low = middle + 1);
    }
    return NULL;
}

static const LibraryFile *file_of_module(const char *module) {
    static const char package_suffix[] = "/__init__.py";
    char path[128];
    size_t length = strlen(module);
    if (length + sizeof package_suffix > sizeof path) return NULL;
    for (size_t i = 0; i < length; i++) path[i] = module[i] == '.' ? '/' : module[i];
    memcpy(path + length, ".py", sizeof ".py");
    const LibraryFile *file = library_file(path);
    memcpy(path + length, package_suffix, sizeof package_suffix);
    return file ? file : library_file(path);
}

/* It is not split yet, since many modules are only asked what they export. */
Definitions *definitions_of_module(Context *cx, const char *module) {
    Definitions *definitions = map_get(&cx->lasting->library, module, strlen(module));
    const LibraryFile *file = definitions ? NULL : file_of_module(module);
    if (!file) return definitions;
    definitions = definitions_new(cx->lasting, file->path, file->text, file->text + file->length, 0);
    definitions->exports = strstr(file->text, "\n__all__ = (");
    if (definitions->exports) definitions->exports_end = strchr(definitions->exports, ')');
    return *map_slot(&cx->lasting->library, module, strlen(module)) = definitions;
}

typedef struct {
    const Definitions *definitions;
    Piece *piece;
} Parsing;

static void parse(void *data) {
    const Definitions *definitions = ((Parsing *)data)->definitions;
    Piece *piece = ((Parsing *)data)->piece;
    Arena *arena = &definitions->cx->arena;
    const char *end = piece->is_class ? next_line(piece->name, piece->end) : piece->end;
    const char *text = arena_string(arena, piece->start, (size_t)(end - piece->start));
    if (piece->is_class) text = arena_printf(arena, "%s pass", text);
    Source *source = arena_copy(arena, &(Source){definitions->path, text, strlen(text), true}, sizeof(Source));
    piece->stmt = parse_module(definitions->cx, source).items[0];
}

/* An error is raised in the context that is compiling, which the arena names as its owner. */
static const Stmt *parse_piece(const Definitions *definitions, Piece *piece) {
    if (piece->stmt || context_try(definitions->cx, parse, &(Parsing){definitions, piece})) return piece->stmt;
    Context *borrower = definitions->cx->arena.owner;
    borrower->diag = definitions->cx->diag;
    diag_raise(borrower);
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

static bool has_word(const char *start, const char *end, Name name, size_t length) {
    for (const char *at = start; (at = memchr(at, name[0], (size_t)(end - at))); at++)
        if ((at == start || !is_in_word(at[-1])) && strncmp(at, name, length) == 0 && !is_in_word(at[length]))
            return true;
    return false;
}

bool definitions_export(const Definitions *definitions, Name name) {
    const char *list = definitions->exports;
    return !list || (!streq(name, "__all__") && has_word(list, definitions->exports_end, name, strlen(name)));
}

NameList definitions_star_imports(Definitions *definitions) {
    split(definitions);
    return definitions->star_imports;
}

static Answer *answer_for(Definitions *definitions, Name name) {
    Answer **answer = (Answer **)map_slot(&definitions->answers, (const void *)&name, sizeof name);
    if (!*answer) *answer = NEW(&definitions->cx->arena, Answer);
    return *answer;
}

Name definitions_star_source(Definitions *definitions, Name name) {
    NameList modules = definitions_star_imports(definitions);
    if (!modules.count) return NULL;
    Answer *answer = answer_for(definitions, name);
    for (int i = 0; i < modules.count && !answer->has_star_source && !answer->star_source; i++) {
        const Definitions *module = definitions_of_module(definitions->cx, modules.items[i]);
        if (!module) ICE(definitions->cx->arena.owner, "the library has no module %s", modules.items[i]);
        if (definitions_export(module, name)) answer->star_source = modules.items[i];
    }
    answer->has_star_source = true;
    return answer->star_source;
}

static const Stmt *search(Definitions *definitions, Name name) {
    size_t length = strlen(name);
    uint64_t bit = length ? word_bit(name, length) : 0;
    split(definitions);
    for (int i = definitions->pieces.count - 1; i >= 0; i--) {
        Piece *piece = &definitions->pieces.items[i];
        if (!(piece->name_bits & bit) || !has_word(piece->names_start, piece->names_end, name, length)) continue;
        NameList names = {0};
        add_bindings(definitions->cx, parse_piece(definitions, piece), &names);
        EACH (k, names)
            if (names.items[k] == name) return piece->stmt;
    }
    return NULL;
}

const Stmt *definitions_find(Definitions *definitions, Name name) {
    Answer *answer = answer_for(definitions, name);
    if (!answer->has_stmt) answer->stmt = search(definitions, name);
    answer->has_stmt = true;
    return answer->stmt;
}

Definitions *definitions_of_class(const Definitions *module, const Stmt *class_stmt) {
    enum { MEMBER_INDENT = 4 };
    Piece *piece = module->pieces.items;
    while (piece->stmt != class_stmt) piece++;
    if (!piece->members)
        piece->members =
            definitions_new(module->cx, module->path, next_line(piece->name, piece->end), piece->end, MEMBER_INDENT);
    return piece->members;
}

StmtList definitions_fields(Definitions *definitions) {
    split(definitions);
    for (int i = 0; i < definitions->pieces.count && !definitions->has_fields; i++) {
        Piece *piece = &definitions->pieces.items[i];
        const char *first = piece->start + definitions->indent;
        if (first[word_length(first)] == ':')
            PUSH(&definitions->cx->arena, definitions->fields, (Stmt *)parse_piece(definitions, piece));
    }
    definitions->has_fields = true;
    return definitions->fields;
}

NameList definitions_names(Definitions *definitions) {
    NameList names = {0};
    split(definitions);
    EACH (i, definitions->pieces)
        add_bindings(definitions->cx, parse_piece(definitions, &definitions->pieces.items[i]), &names);
    return names;
}
