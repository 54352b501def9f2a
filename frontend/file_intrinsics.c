/* Choosing the type of an array that is loaded from a file.
 *
 * Dtype and rank must be known at compile time, so they are foreseen from the path's patterns. The first of these that
 * fits decides: a save earlier in the program; the files that are there now; a save later in the program, which a loop
 * or another run may have made. With none, the load is compiled to fail. A wrong forecast is an error when it runs. */
#include "frontend/path_patterns.h"
#include "frontend/specialiser.h"
#include "runtime/stored.h"

/* A file, or the files of one pattern. */
typedef struct {
    const char *path;
    AkcStored stored;
    bool is_table, is_one_row; /* the rank of a saved table is with all of its columns */
} File;

typedef VEC(File) FileList;

/* What outlives a restart. */
struct FileLore {
    FileList unexplained; /* loads that nothing has given a type */
    FileList later_saves;
};

/* A file as it was when a call through akc.h was compiled. */
struct FileSeen {
    const char *path; /* as the program gave it if that was a constant, since the working folder may change */
    const AkcTableFormat *table;
    AkcStored stored;
    const FileSeen *next;
};

typedef struct {
    Specialiser *s;
    const AkcTableFormat *table; /* NULL for a .npy file */
    const Value *path;
    Patterns patterns;
} Load;

static FileLore *lore(Specialiser *s) {
    if (!s->files) s->files = NEW(s->arena, FileLore);
    return s->files;
}

static bool same_type(AkcStored a, AkcStored b) {
    return a.status == b.status && a.dtype == b.dtype && a.rank == b.rank;
}

/* ---- Saves, which are found in the IR, since that holds nothing that has been rolled back */

static bool is_save(const Op *op) {
    return op->code == OP_RUNTIME && (op->runtime.call == RT_npy_save || op->runtime.call == RT_table_save);
}

static File saved_by(const Op *op) {
    enum { DTYPE = 2, RANK, OFFSET, SHAPE, ROWS = 2, COLUMNS };
    if (op->runtime.call == RT_table_save) {
        bool is_one_row = is_int(arg(op, ROWS), 1);
        return (File){
            NULL, {.status = AKC_STORED_KNOWN, .rank = !is_one_row + !is_int(arg(op, COLUMNS), 1)}, true, is_one_row};
    }
    int rank = (int)arg(op, RANK)->integer;
    Value *const *strides = op->args.items + SHAPE + rank;
    int unit = dtype_info[arg(op, DTYPE)->integer].parts;
    bool is_fortran = rank > 1 && is_int(strides[0], unit) && !is_int(strides[rank - 1], unit);
    return (File){.stored = {AKC_STORED_KNOWN, (AkcDtype)arg(op, DTYPE)->integer, rank, is_fortran}};
}

typedef struct {
    Specialiser *s;
    const CallChain *calls;
    Map without_saves;
    int calls_left;
    FileList saves;
} SaveSearch;

static void add_save(SaveSearch *search, const Op *op) {
    Specialiser *s = search->s;
    bool unused;
    Patterns patterns = patterns_of(s->arena, s->at.unit->func, search->calls, arg(op, 0), &unused);
    File file = saved_by(op);
    EACH (i, patterns) {
        file.path = patterns.items[i];
        PUSH(s->arena, search->saves, file);
    }
}

static bool is_being_searched(const SaveSearch *search, const Func *fn) {
    for (const CallChain *calls = search->calls; calls; calls = calls->outer)
        if (calls->call->callee == fn) return true;
    return fn == search->s->at.unit->func;
}

static bool add_saves(const Op *op, void *data) {
    SaveSearch *search = data;
    if (is_save(op)) add_save(search, op);
    if (op->code != OP_CALL || op->callee->is_primitive || is_being_searched(search, op->callee)) return false;
    const void *key = (const void *)&op->callee;
    if (map_get(&search->without_saves, key, sizeof(Func *)) || search->calls_left-- <= 0) return false;
    int before = search->saves.count;
    CallChain chain = {op, search->calls};
    search->calls = &chain;
    region_find(op->callee->body, add_saves, search);
    search->calls = chain.outer;
    if (search->saves.count == before) *map_slot(&search->without_saves, key, sizeof(Func *)) = op->callee;
    return false;
}

static SaveSearch search_new(Specialiser *s) {
    enum { MOST_CALLS = 10000 };
    return (SaveSearch){.s = s, .without_saves.arena = s->arena, .calls_left = MOST_CALLS};
}

static FileList earlier_saves(Specialiser *s) {
    SaveSearch search = search_new(s);
    if (s->files) region_find(s->at.unit->func->body, add_saves, &search);
    return search.saves;
}

/* One whose name is partly unknown could be any file, so it counts only where a load has the very same pattern. */
static bool may_write(const File *save, const char *pattern, bool is_table) {
    if (save->is_table != is_table) return false;
    return strchr(save->path, ANY_TEXT) ? streq(save->path, pattern) : patterns_overlap(save->path, pattern);
}

/* Comes straight after a save. If a load has been waiting for it, the program is specialised again. */
INTRINSIC(note_save) {
    FileLore *known = lore(s);
    const Op *op = s->b.region->last;
    if (!known->unexplained.count || !op || !is_save(op)) return s->none;
    SaveSearch search = search_new(s);
    add_save(&search, op);
    EACH (i, search.saves)
        EACH (k, known->unexplained) {
            File *load = &known->unexplained.items[k];
            if (load->stored.status || !may_write(&search.saves.items[i], load->path, load->is_table)) continue;
            load->stored.status = AKC_STORED_KNOWN;
            PUSH(s->arena, known->later_saves, search.saves.items[i]);
            s->must_restart = true;
        }
    return s->none;
}

/* ---- Loads */

static AkcStored peek(const char *path, const AkcTableFormat *table, AkcReason *why) {
    return table ? akc_table_peek(path, table) : akc_npy_peek(path, why);
}

bool files_are_unchanged(const Boundary *boundary) {
    AkcReason unused;
    for (const FileSeen *file = boundary->files; file; file = file->next)
        if (!same_type(file->stored, peek(file->path, file->table, &unused))) return false;
    return true;
}

static void remember(const Load *load, const char *path, AkcStored stored) {
    Specialiser *s = load->s;
    Boundary *boundary = s->options->boundary;
    if (!boundary) return;
    if (load->path->is_constant && load->path->string)
        path = arena_string(s->arena, load->path->string->bytes, load->path->string->length);
    boundary->files = arena_copy(s->arena, &(FileSeen){path, load->table, stored, boundary->files}, sizeof(FileSeen));
}

static bool add_saved(const Load *load, FileList saves, const char *pattern, FileList *found) {
    int before = found->count;
    for (int i = saves.count - 1; i >= 0; i--) {
        File save = saves.items[i];
        if (!may_write(&save, pattern, load->table != NULL)) continue;
        if (load->table && load->table->column_count >= 0)
            save.stored.rank = !save.is_one_row + (load->table->column_count != 1);
        bool is_replaced = false;
        for (int k = before; k < found->count; k++) is_replaced |= patterns_overlap(found->items[k].path, save.path);
        if (!is_replaced) PUSH(load->s->arena, *found, save);
        if (!has_wildcard(pattern) || streq(save.path, pattern)) break;
    }
    return found->count > before;
}

static bool add_present(const Load *load, const char *pattern, FileList *found) {
    Specialiser *s = load->s;
    Patterns paths = files_matching(s->arena, pattern);
    int before = found->count;
    EACH (i, paths) {
        AkcReason why;
        AkcStored stored = peek(paths.items[i], load->table, &why);
        if (i == 0) remember(load, paths.items[i], stored);
        if (stored.status == AKC_STORED_UNSUPPORTED && load->patterns.count == 1 && !has_wildcard(pattern))
            fail(s, "ValueError", "save each array of numbers on its own, with np.save", "cannot read '%s': %s",
                 apply_path_function(s->arena, AKC_PATH_NAME, pattern, ""), why.text);
        if (stored.status == AKC_STORED_KNOWN) PUSH(s->arena, *found, (File){paths.items[i], stored, false, false});
    }
    return found->count > before;
}

static const char *describe_file(const Load *load, const File *file) {
    Arena *arena = load->s->arena;
    char *name = (char *)apply_path_function(arena, AKC_PATH_NAME, file->path, "");
    for (char *at = name; at && *at; at++)
        if (is_wildcard(*at)) *at = '*';
    if (load->table) return arena_printf(arena, "'%s' is a %d-D table", name, file->stored.rank);
    return arena_printf(arena, "'%s' holds a %d-D %s array", name, file->stored.rank,
                        dtype_info[file->stored.dtype].name);
}

static AkcStored common_type(const Load *load, FileList files) {
    EACH (i, files)
        if (!same_type(files.items[0].stored, files.items[i].stored))
            fail(load->s, "TypeError",
                 load->table ? "pass ndmin=2"
                             : "make the path a constant here, or loop over a tuple of the files' names",
                 "this path may name files of different types, and its type must be known at compile time: %s, and %s",
                 describe_file(load, &files.items[0]), describe_file(load, &files.items[i]));
    return files.items[0].stored;
}

static void note_unexplained(const Load *load) {
    Specialiser *s = load->s;
    if (s->options->goal == GOAL_FUNCTIONS && !s->at.attempt && !s->b.region->owner)
        fail(s, "FileNotFoundError", "the file must be there at compile time, to give the array's dtype and rank",
             "cannot read an array from the file that this path names");
    EACH (i, load->patterns) {
        const char *pattern = load->patterns.items[i];
        PUSH(s->arena, lore(s)->unexplained, (File){.path = pattern, .is_table = load->table != NULL});
        if (has_wildcard(pattern) && s->options->boundary) /* no file is this, so the next call compiles again */
            remember(load, "", (AkcStored){.status = AKC_STORED_KNOWN});
    }
}

static AkcStored foresee(const Load *load) {
    Specialiser *s = load->s;
    FileList saves = earlier_saves(s), found = {0};
    EACH (i, load->patterns) {
        const char *pattern = load->patterns.items[i];
        if (!add_saved(load, saves, pattern, &found) && !add_present(load, pattern, &found))
            add_saved(load, lore(s)->later_saves, pattern, &found);
    }
    if (found.count) return common_type(load, found);
    note_unexplained(load);
    return (AkcStored){0};
}

/* The error has the function expanded in place, where its caller's saves and paths can be seen. */
static void ask_for_context(Specialiser *s, bool depends_on_caller) {
    const Unit *unit = s->at.unit;
    const Scope *scope = unit->caller ? unit->patterns.items[0]->scope : NULL;
    bool can_expand = scope && !scope->home && !scope->must_expand && s->options->goal != GOAL_FUNCTIONS;
    if (can_expand || (depends_on_caller && (!scope || s->options->goal == GOAL_FUNCTIONS)))
        fail(s, "TypeError", "write the path as a constant", "which file this is must be known at compile time");
}

static int64_t constant_or(const Term *number, int64_t otherwise) {
    return is_constant(number) ? leaf(number, 0)->integer : otherwise;
}

/* stored_type(path[, delimiter, comments, skipped lines, most rows, columns]) gives (dtype, rank, is_fortran) or None.
 */
INTRINSIC(stored_type) {
    Load load = {.s = s, .path = string_object(s, args[0])};
    if (count > 1) {
        AkcTableFormat table = {.delimiter = string_text(s, args[1]),
                                .comments = string_text(s, args[2]),
                                .skipped_lines = constant_or(args[3], 0),
                                .most_rows = constant_or(args[4], -1),
                                .column_count = constant_or(args[5], -1)};
        load.table = arena_copy(s->arena, &table, sizeof table);
    }
    bool depends_on_caller;
    load.patterns = patterns_of(s->arena, s->at.unit->func, NULL, load.path, &depends_on_caller);
    ask_for_context(s, depends_on_caller);
    AkcStored stored = foresee(&load);
    if (stored.status != AKC_STORED_KNOWN) return s->none;
    return make_tuple(s, TERMS(make_dtype(s, stored.dtype, DIALECT_NUMPY), make_constant_int(s, stored.rank),
                               make_constant_bool(s, stored.is_fortran)));
}

/* path_function(number, path, other) */
INTRINSIC(path_function) {
    AkcPathFunction function = (AkcPathFunction)leaf(args[0], 0)->integer;
    if (is_constant(args[1]) && is_constant(args[2]) && akc_path_is_settled(function, string_text(s, args[1]))) {
        const char *text = apply_path_function(s->arena, function, string_text(s, args[1]), string_text(s, args[2]));
        if (text) return make_string(s, text);
    }
    ValueList operands = VALUES(leaf(args[0], 0), string_object(s, args[1]), string_object(s, args[2]));
    return make_runtime_string(s, build_runtime(&s->b, RT_path, NULL, operands));
}

const char *absolute_path(Specialiser *s, const char *path) {
    const char *absolute = path[0] == '<' ? NULL : apply_path_function(s->arena, AKC_PATH_ABSOLUTE, path, "");
    return absolute ? absolute : path;
}

const Intrinsic file_intrinsics[] = {
    {"stored_type", stored_type, 0},
    {"note_save", note_save, 0},
    {"path_function", path_function, 0},
    {NULL, NULL, 0},
};
