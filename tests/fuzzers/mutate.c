/* Mutations of Python source that mostly keep it parsable: of words, operators, expressions and statements. Changes of
 * single bytes would seldom get past the parser, so they are left to one mutation in sixteen. */
#include <ctype.h>
#include <stdlib.h>

#include "frontend/library.h"
#include "support/text.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);

/* In a template, $ is the text that it replaces, and ` is a name from the program. */
/* clang-format off */
static const char *const expressions[] = {
    "0", "1", "-1", "2", "3", "33", "64", "100000", "2**31", "2**63", "-2**63", "2**64", "0.0", "-0.0", "0.5", "1e308", "1j",
    "True", "False", "None", "...", "''", "'a'", "b'a'", "()", "[]", "{}", "(1, 2)", "[1, 2.0]", "{'a': 1}", "range(3)",
    "int", "float", "len", "np.nan", "np.float32", "np.uint8", "np.int64(3)", "np.float16(1)", "np.zeros(0)", "np.arange(4)",
    "np.ones((2, 3))", "np.ones(())", "np.ones(3, bool)", "np.ones(2, complex)", "jnp.ones(3)", "`", "`", "`", "`()", "`(`)",
    "`($)", "$(`)", "$()", "-$", "~$", "not $", "*$", "**$", "($,)", "($, $)", "($, `)", "$, `", "$, axis=`", "$, out=`",
    "$, dtype=`", "$, keepdims=True", "[$]", "[$, `]", "{`: $}", "{'a': $}", "$[0]", "$[-1]", "$[`]", "$[`, `]", "$[:]",
    "$[::-1]", "$[`:`]", "$[None]", "$[..., 0]", "$[` > 0]", "$.T", "$.shape", "$.dtype", "$.sum()", "$.copy()", "$.real",
    "$.astype(`)", "$.reshape(`)", "$.`", "$ + `", "$ * `", "$ @ `", "$ ** `", "$ < `", "$ and `", "$ or `", "$ in `",
    "$ is None", "($ if ` else `)", "(` if $ else `)", "(` := $)", "(lambda: $)", "(lambda `: $)", "[$ for ` in `]",
    "($ for ` in range(3))", "[` for ` in $ if `]", "f'{$}'", "f'{`:{$}}'", "len($)", "int($)", "float($)", "str($)", "abs($)",
    "tuple($)", "list($)", "sum($)", "max($, `)", "zip($, `)", "enumerate($)", "np.array($)", "np.sum($)", "np.sin($)",
    "jnp.asarray($)", "jax.grad($)", "jax.vmap($)", "jax.jit($)", "numba.njit($)",
};
static const char *const statements[] = {
    "break", "continue", "return", "return `", "return `, `", "yield `", "raise ValueError(`)", "raise", "assert `", "del `",
    "global `", "nonlocal `", "` = `", "`, ` = `", "`, *` = `", "` += `", "`[`] = `", "`[`] += `", "`[:] = `", "`.` = `",
    "`.append(`)", "`.pop()", "`(`)", "print(`)", "` = []", "` = None", "` = 0", "cuda.syncthreads()", "import numba, jax",
    "import numpy as np, jax.numpy as jnp", "@numba.njit", "@numba.njit(parallel=True)", "@jax.jit", "@jax.grad", "@jax.vmap",
};
/* The statement goes under the first line, and a second line follows it. */
static const char *const headers[][2] = {
    {"if `:"}, {"if not `:"}, {"if ` > 0:", "else: ` = `"}, {"while `:"}, {"while True:"}, {"for ` in `:"},
    {"for ` in range(`):"}, {"for _ in range(3):"}, {"for _ in range(99):", "else: ` = `"}, {"for ` in numba.prange(99):"},
    {"try:", "except Exception as `: pass"}, {"try:", "finally: ` = `"}, {"with `:"}, {"def `():"}, {"def g(`):", "g(`)"},
};
static const char *const operators[] = {
    "+", "-", "*", "/", "//", "%", "**", "@", "&", "|", "^", "<<", ">>", "<", "<=", "==", "!=", "=", "+=", "*=", "//=", "|=",
};
/* clang-format on */

typedef struct {
    const char *start, *end;
} Piece;

typedef struct {
    Piece program, donor; /* both are followed by a NUL */
    unsigned seed;
    Piece replaced;
    Text replacement;
} Mutation;

static size_t length_of(Piece piece) {
    return (size_t)(piece.end - piece.start);
}

static size_t draw(Mutation *m, size_t count) {
    return count ? (size_t)rand_r(&m->seed) % count : 0;
}

#define ANY(m, table) ((table)[draw(m, COUNT_OF(table))])

static void put(Mutation *m, Piece piece) {
    text_append(&m->replacement, piece.start, length_of(piece));
}

/* ---- Finding pieces. Each gives an empty one if it has no luck. */

static bool is_in_word(int c) {
    return isalnum((unsigned char)c) || c == '_';
}

static bool is_in_operator(int c) {
    return c && strchr("+-*/%@&|^<>=!", c);
}

static Piece any_run(Mutation *m, Piece text, bool (*belongs)(int)) {
    const char *start = text.start + draw(m, length_of(text));
    while (start < text.end && !belongs(*start)) start++;
    const char *end = start;
    while (start > text.start && belongs(start[-1])) start--;
    while (end < text.end && belongs(*end)) end++;
    return (Piece){start, end};
}

static Piece any_word(Mutation *m, Piece text, bool is_attribute) {
    static const char keywords[] = " and as def elif else for from if import in is lambda not or return while ";
    for (int tries = 0; tries < 30; tries++) {
        Piece word = any_run(m, text, is_in_word);
        const char *spaced = arena_printf(m->replacement.arena, " %.*s ", (int)length_of(word), word.start);
        bool follows_dot = word.start > text.start && word.start[-1] == '.';
        if (follows_dot == is_attribute && !isdigit((unsigned char)*word.start) && !strstr(keywords, spaced))
            return word;
    }
    return (Piece){text.end, text.end};
}

/* An argument, an item, an index or a right side. */
static Piece any_expression(Mutation *m, Piece text) {
    const char *start = text.start + draw(m, length_of(text));
    start += strcspn(start, "([,=");
    start += *start != 0;
    start += strspn(start, "= ");
    const char *end = start;
    for (int depth = 0; *end && (depth || !strchr(")]},:=\n", *end)); end++)
        depth += (strchr("([{", *end) != NULL) - (strchr(")]}", *end) != NULL);
    return (Piece){start, end};
}

static size_t indent_of(const char *line) {
    return strspn(line, " ");
}

static const char *next_line(const char *line) {
    line += strcspn(line, "\n");
    return line + (*line != 0);
}

/* A line, with those that are indented under it. */
static Piece any_statement(Mutation *m, Piece text) {
    const char *start = text.start + draw(m, length_of(text));
    while (start > text.start && start[-1] != '\n') start--;
    const char *end = next_line(start);
    while (indent_of(end) > indent_of(start)) end = next_line(end);
    return (Piece){start, end};
}

/* ---- Writing */

static void put_template(Mutation *m, const char *template) {
    for (; *template; template++) {
        if (*template == '$')
            put(m, m->replaced);
        else if (*template == '`')
            put(m, any_word(m, m->program, false));
        else
            text_append(&m->replacement, template, 1);
    }
}

static void put_line(Mutation *m, const char *template, size_t indent) {
    text_printf(&m->replacement, "%*s", (int)indent, "");
    put_template(m, template);
    text_puts(&m->replacement, "\n");
}

static void put_statement(Mutation *m, Piece statement, size_t indent) {
    for (const char *line = statement.start; line < statement.end; line = next_line(line)) {
        text_printf(&m->replacement, "%*s", (int)indent, "");
        put(m, (Piece){line + indent_of(statement.start), next_line(line)});
    }
}

/* ---- The mutations */

static void change_name(Mutation *m) {
    m->replaced = any_word(m, m->program, false);
    put_template(m, draw(m, 3) ? "`" : ANY(m, expressions));
}

/* To another function from a file of the library that defines this one. */
static void change_attribute(Mutation *m) {
    m->replaced = any_word(m, m->program, true);
    const char *definition =
        arena_printf(m->replacement.arena, "def %.*s(", (int)length_of(m->replaced), m->replaced.start);
    const LibraryFile *home = NULL;
    size_t homes = 0;
    for (const LibraryFile *file = library_files; file->path; file++)
        if (strstr(file->text, definition) && !draw(m, ++homes)) home = file;
    const char *other = home ? strstr(home->text + draw(m, home->length), "def ") : NULL;
    if (!other) {
        put(m, any_word(m, m->donor, true));
        return;
    }
    other += strlen("def ");
    put(m, (Piece){other, other + strcspn(other, "(")});
}

static void change_operator(Mutation *m) {
    m->replaced = any_run(m, m->program, is_in_operator);
    put_template(m, ANY(m, operators));
}

static void change_expression(Mutation *m) {
    m->replaced = any_expression(m, m->program);
    put_template(m, ANY(m, expressions));
}

static void copy_expression(Mutation *m) {
    m->replaced = any_expression(m, m->program);
    put(m, any_expression(m, m->donor));
}

static void delete_statement(Mutation *m) {
    m->replaced = any_statement(m, m->program);
}

static void insert_statement(Mutation *m) {
    Piece before = any_statement(m, m->program);
    m->replaced = (Piece){before.end, before.end};
    if (draw(m, 2))
        put_line(m, ANY(m, statements), indent_of(before.start));
    else
        put_statement(m, any_statement(m, m->donor), indent_of(before.start));
}

static void nest_statement(Mutation *m) {
    m->replaced = any_statement(m, m->program);
    const char *const *header = ANY(m, headers);
    size_t indent = indent_of(m->replaced.start);
    put_line(m, header[0], indent);
    put_statement(m, m->replaced, indent + 4);
    if (header[1]) put_line(m, header[1], indent);
}

static void (*const mutations[])(Mutation *) = {
    change_name,       change_attribute, change_attribute, change_operator,  change_expression, change_expression,
    change_expression, copy_expression,  delete_statement, insert_statement, insert_statement,  nest_statement,
};

static Piece terminated(Arena *arena, const uint8_t *bytes, size_t size) {
    const char *copy = arena_string(arena, (const char *)bytes, size);
    return (Piece){copy, copy + strlen(copy)};
}

size_t LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t size, const uint8_t *donor, size_t donor_size,
                                 uint8_t *out, size_t most, unsigned seed) {
    Arena arena = {0};
    Mutation m = {terminated(&arena, data, size), terminated(&arena, donor, donor_size), seed,
                  .replacement.arena = &arena};
    ANY(&m, mutations)(&m);
    Text changed = {.arena = &arena};
    text_append(&changed, m.program.start, (size_t)(m.replaced.start - m.program.start));
    text_puts(&changed, text_string(&m.replacement));
    text_puts(&changed, m.replaced.end);
    size_t length = changed.length < most ? changed.length : most;
    memcpy(out, text_string(&changed), length);
    arena_free(&arena);
    return length;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed) {
    if (seed % 16 == 0) return LLVMFuzzerMutate(data, size, most);
    return LLVMFuzzerCustomCrossOver(data, size, data, size, data, most, seed);
}
