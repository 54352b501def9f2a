/* Traces a string back through the ops that made it, and matches the patterns that result. */
#include "frontend/path_patterns.h"

#include <glob.h>
#include <limits.h>
#include <stdlib.h>

enum { MOST_PATTERNS = 256, MOST_STEPS = 2000, DEEPEST = 300, MOST_LISTS = 16, MOST_FILES = 256 };

static const char unknown_text[] = {ANY_TEXT, '\0'}, unknown_number[] = {ANY_NUMBER, '\0'};

typedef struct {
    Arena *arena;
    const Func *fn;
    const CallChain *calls;
    int steps, depth;
    ValueList lists; /* those whose items are being traced */
    bool depends_on_caller;
} Tracer;

static Patterns trace(Tracer *tracer, const Value *value);

static const char *adopt(Arena *arena, char *text, const char *otherwise) {
    char kept[PATH_MAX];
    bool fits = text && strlen(text) < sizeof kept;
    if (fits) memcpy(kept, text, strlen(text) + 1);
    free(text); /* before the arena, which may raise */
    return fits ? arena_string(arena, kept, strlen(kept)) : otherwise;
}

const char *apply_path_function(Arena *arena, AkcPathFunction function, const char *path, const char *other) {
    return adopt(arena, akc_path_function(function, path, other), NULL);
}

/* ---- Tracing */

static void add(Tracer *tracer, Patterns *patterns, const char *pattern) {
    if (!pattern || strlen(pattern) >= PATH_MAX) pattern = unknown_text;
    EACH (i, *patterns)
        if (streq(patterns->items[i], pattern)) return;
    if (patterns->count < MOST_PATTERNS) PUSH(tracer->arena, *patterns, pattern);
}

static Patterns just_one(Tracer *tracer, const char *pattern) {
    Patterns patterns = {0};
    add(tracer, &patterns, pattern);
    return patterns;
}

static Patterns either_of(Tracer *tracer, Patterns some, Patterns others) {
    EACH (i, others) add(tracer, &some, others.items[i]);
    return some;
}

static Patterns followed_by(Tracer *tracer, Patterns starts, Patterns ends) {
    Patterns all = {0};
    for (int i = 0; i < starts.count && all.count < MOST_PATTERNS; i++)
        EACH (k, ends) add(tracer, &all, arena_printf(tracer->arena, "%s%s", starts.items[i], ends.items[k]));
    return all;
}

/* A field runs from its opening brace to its closing one. */
static Patterns trace_field(Tracer *tracer, const char *field, const Value *value) {
    if (streq(field, "{s}")) return trace(tracer, value);
    if (!strchr("iudfh", field[1])) return just_one(tracer, unknown_text);
    if (!value->is_constant || strchr(field, '*')) return just_one(tracer, unknown_number);
    uint64_t word = field[1] == 'i' ? (uint64_t)value->integer : const_bits(value);
    return just_one(tracer, adopt(tracer->arena, akc_format_number(field, word), unknown_number));
}

static Patterns trace_template(Tracer *tracer, const char *at, ValueList words) {
    Patterns patterns = just_one(tracer, "");
    for (int used = 0; *at;) {
        bool is_brace = *at == '{' || *at == '}', is_field = *at == '{' && at[1] != '{';
        size_t length = is_field ? strcspn(at, "}") + 1 : is_brace ? 1 : strcspn(at, "{}");
        const char *piece = arena_string(tracer->arena, at, length);
        patterns = followed_by(tracer, patterns,
                               is_field ? trace_field(tracer, piece, words.items[used]) : just_one(tracer, piece));
        if (is_field) used += 1 + (piece[1] == 'z' || piece[1] == 'c') + (strstr(piece, ":*}") != NULL);
        at += length + (is_brace && !is_field);
    }
    return patterns;
}

static Patterns trace_path_function(Tracer *tracer, const Op *op) {
    Patterns paths = trace(tracer, arg(op, 1)), others = trace(tracer, arg(op, 2)), results = {0};
    AkcPathFunction function = (AkcPathFunction)arg(op, 0)->integer;
    for (int i = 0; i < paths.count && results.count < MOST_PATTERNS; i++)
        EACH (k, others) {
            add(tracer, &results, apply_path_function(tracer->arena, function, paths.items[i], others.items[k]));
        }
    return results;
}

static const char *from_glob(Arena *arena, const char *at) {
    Text pattern = {.arena = arena};
    for (; *at; at++) {
        const char *end = at[0] == '[' && at[1] ? strchr(at + 2, ']') : NULL;
        bool is_any = end ? end > at + 2 : *at == '*' || *at == '?';
        text_append(&pattern, is_any ? unknown_text : end ? at + 1 : at, 1);
        if (end) at = end;
    }
    return text_string(&pattern);
}

static bool is_call_to(const Value *value, RuntimeCall call) {
    return defined_by(value, OP_RUNTIME) && value->op->runtime.call == call;
}

/* The library cuts the paths that find_files gives out of one string. */
static Patterns trace_slice(Tracer *tracer, const Value *whole) {
    if (!is_call_to(whole, RT_find_files)) return just_one(tracer, unknown_text);
    Patterns globs = trace(tracer, arg(whole->op, 0)), patterns = {0};
    EACH (i, globs) add(tracer, &patterns, from_glob(tracer->arena, globs.items[i]));
    return patterns;
}

typedef struct {
    Tracer *tracer;
    const Value *list;
    Patterns items;
} ItemSearch;

static bool add_inserted(const Op *op, void *data) {
    enum { FIRST_WORD = 4 };
    ItemSearch *search = data;
    if (op->code != OP_RUNTIME || op->runtime.call != RT_list_insert || arg(op, 0) != search->list) return false;
    for (int i = FIRST_WORD; i < op->args.count; i++)
        if (arg(op, i)->type == TY_OBJECT)
            search->items = either_of(search->tracer, search->items, trace(search->tracer, arg(op, i)));
    return false;
}

/* An item of a list is any string that has been put in it. Those that came out of it add nothing. */
static Patterns trace_item(Tracer *tracer, const Value *list) {
    EACH (i, tracer->lists)
        if (tracer->lists.items[i] == list) return (Patterns){0};
    const Func *fn = tracer->calls ? tracer->calls->call->callee : tracer->fn;
    ItemSearch search = {tracer, list, {0}};
    tracer->depends_on_caller |= !list->op && list->region == tracer->fn->body;
    if (tracer->lists.count < MOST_LISTS) {
        PUSH(tracer->arena, tracer->lists, (Value *)list);
        region_find(fn->body, add_inserted, &search);
        tracer->lists.count--;
    }
    return search.items.count ? search.items : just_one(tracer, unknown_text);
}

static Patterns trace_branches(Tracer *tracer, const Value *value) {
    Patterns patterns = {0};
    EACH_REGION (region, value->op) {
        const Op *yield = region_yield(region);
        if (yield) patterns = either_of(tracer, patterns, trace(tracer, arg(yield, value->position)));
    }
    return patterns.count ? patterns : just_one(tracer, unknown_text);
}

/* Traces a value of another function: a parameter's argument, or a call's result. */
static Patterns trace_within(Tracer *tracer, const CallChain *calls, const Value *value) {
    const CallChain *own = tracer->calls;
    tracer->calls = calls;
    Patterns patterns = trace(tracer, value);
    tracer->calls = own;
    return patterns;
}

static Patterns trace_parameter(Tracer *tracer, const Value *value) {
    const CallChain *calls = tracer->calls;
    if (calls && value->region == calls->call->callee->body && value->position < calls->call->args.count)
        return trace_within(tracer, calls->outer, arg(calls->call, value->position));
    tracer->depends_on_caller |= value->region == tracer->fn->body;
    return just_one(tracer, unknown_text);
}

static Patterns trace_op(Tracer *tracer, const Value *value) {
    const Op *op = value->op, *yield = op->code == OP_CALL ? region_yield(op->callee->body) : NULL;
    if (yield && value->position < yield->args.count)
        return trace_within(tracer, &(CallChain){op, tracer->calls}, arg(yield, value->position));
    if (op->code == OP_SELECT) return either_of(tracer, trace(tracer, arg(op, 2)), trace(tracer, arg(op, 1)));
    if (op->code == OP_IF) return trace_branches(tracer, value);
    if (op->code == OP_LIST_LOAD) return trace_item(tracer, arg(op, 0));
    if (is_call_to(value, RT_format)) return trace_template(tracer, op->runtime.text, op->args);
    if (is_call_to(value, RT_path)) return trace_path_function(tracer, op);
    if (is_call_to(value, RT_string_slice)) return trace_slice(tracer, arg(op, 0));
    return just_one(tracer, unknown_text);
}

static Patterns trace(Tracer *tracer, const Value *value) {
    if (value->is_constant)
        return just_one(tracer,
                        value->string ? arena_string(tracer->arena, value->string->bytes, value->string->length) : "");
    if (++tracer->steps > MOST_STEPS || tracer->depth == DEEPEST) return just_one(tracer, unknown_text);
    tracer->depth++;
    Patterns patterns = value->op ? trace_op(tracer, value) : trace_parameter(tracer, value);
    tracer->depth--;
    return patterns;
}

Patterns patterns_of(Arena *arena, const Func *fn, const CallChain *calls, const Value *string,
                     bool *depends_on_caller) {
    Tracer tracer = {.arena = arena, .fn = fn, .calls = calls};
    Patterns given = trace(&tracer, string), patterns = {0};
    EACH (i, given) add(&tracer, &patterns, apply_path_function(arena, AKC_PATH_REAL, given.items[i], ""));
    *depends_on_caller = tracer.depends_on_caller;
    return patterns;
}

/* ---- Matching */

static bool takes(char wildcard, char c) {
    return wildcard == ANY_TEXT || (wildcard == ANY_NUMBER && (is_wildcard(c) || strchr("0123456789+-.e ", c)));
}

/* After row i, `meet[k]` says whether one text can lead to both a[i] and b[k]. A wildcard takes any number of steps. */
bool patterns_overlap(const char *a, const char *b) {
    size_t m = strlen(a), n = strlen(b);
    if (streq(a, b) || (!has_wildcard(a) && !has_wildcard(b)) || n > PATH_MAX) return streq(a, b);
    bool meet[PATH_MAX + 1] = {true};
    for (size_t i = 0; i <= m; i++) {
        bool diagonal = false;
        for (size_t k = 0; k <= n; k++) {
            bool above = meet[k];
            if (i) meet[k] = above && (is_wildcard(a[i - 1]) || takes(b[k], a[i - 1]));
            if (k) meet[k] |= meet[k - 1] && (is_wildcard(b[k - 1]) || takes(a[i], b[k - 1]));
            if (i && k) meet[k] |= diagonal && a[i - 1] == b[k - 1];
            diagonal = above;
        }
    }
    return meet[n];
}

static int compare_paths(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

Patterns files_matching(Arena *arena, const char *pattern) {
    Patterns files = {0};
    if (!has_wildcard(pattern)) {
        PUSH(arena, files, pattern);
        return files;
    }
    char *escaped = (char *)apply_path_function(arena, AKC_PATH_ESCAPED, pattern, "");
    for (char *at = escaped; at && *at; at++)
        if (is_wildcard(*at)) *at = '*';
    glob_t found = {0};
    if (escaped && glob(escaped, GLOB_NOSORT | GLOB_NOESCAPE, NULL, &found) == 0)
        qsort((void *)found.gl_pathv, found.gl_pathc, sizeof(char *), compare_paths);
    for (size_t i = 0; i < found.gl_pathc && files.count < MOST_FILES; i++)
        if (patterns_overlap(pattern, found.gl_pathv[i]))
            PUSH(arena, files, arena_string(arena, found.gl_pathv[i], strlen(found.gl_pathv[i])));
    globfree(&found);
    return files;
}
