/* Turns a slice of the top level back into text. It goes by logical lines, so comments and layout survive. */
#include "frontend/excerpt.h"

#include "frontend/entry/entry.h"
#include "frontend/parse.h"
#include "frontend/syntax/lexer.h"

/* ---- The file's functions */

typedef VEC(Excerpt) ExcerptList;

static void list_function(Specialiser *s, ExcerptList *all, Name name, unsigned line) {
    EACH (i, *all) {
        if (all->items[i].name != name) continue;
        all->items[i].line = line; /* the last definition is the one that counts */
        return;
    }
    PUSH(s->arena, *all, (Excerpt){name, .line = line});
}

static ExcerptList list_functions(Specialiser *s) {
    ExcerptList all = {0};
    NameList chosen = chosen_functions(s);
    StmtList statements = top_level_statements(s);
    EACH (i, statements) {
        const Stmt *stmt = statements.items[i];
        const Expr *target = stmt->kind == STMT_ASSIGN ? stmt->assign.targets.items[0] : NULL;
        if (stmt->kind == STMT_DEF) list_function(s, &all, stmt->def->name, stmt->def->span.line);
        if (target && target->kind == EXPR_NAME && names_contain(chosen, target->name))
            list_function(s, &all, target->name, stmt->span.line);
        for (int k = 0; stmt->kind == STMT_CLASS && k < stmt->class_def.body.count; k++) {
            const Stmt *member = stmt->class_def.body.items[k];
            if (member->kind != STMT_DEF) continue;
            list_function(s, &all, arena_printf(s->arena, "%s.%s", stmt->class_def.name, member->def->name),
                          member->def->span.line);
        }
    }
    return all;
}

/* ---- Logical lines */

typedef struct {
    uint32_t gap, start, end; /* of the comments and blank lines above it, of its first word, and after its line end */
    int level, first_kind;
    bool opens_block, is_kept;
    NameList names;
    StmtList statements; /* those of the top level that start in it */
} Line;
typedef VEC(Line) LineList;

static Line line_of(Specialiser *s, const Lexer *lexer, uint32_t gap) {
    const Token *first = lexer->tokens.items, *last = first + lexer->tokens.count - 1;
    while (first->kind == TOKEN_INDENT || first->kind == TOKEN_DEDENT) first++;
    const char *text = lexer->source->text, *line_end = strchrnul(text + last->span.start, '\n');
    Line line = {gap,
                 first->span.start,
                 (uint32_t)(line_end - text) + (*line_end != 0),
                 lexer->indent_level,
                 first->kind,
                 .opens_block = last > first && last[-1].kind == ':'};
    for (const Token *token = first; token < last; token++)
        if (token->kind == TOKEN_NAME)
            PUSH(s->arena, line.names,
                 intern_bytes(s->cx, span_text(token->span), token->span.end - token->span.start));
    return line;
}

static LineList read_lines(Specialiser *s) {
    LineList lines = {0};
    StmtList statements = top_level_statements(s);
    Lexer *lexer = lexer_new(s->cx, main_module(s)->source);
    for (int next = 0;;) {
        lexer_read_line(lexer);
        Line line = line_of(s, lexer, lines.count ? lines.items[lines.count - 1].end : 0);
        if (line.first_kind == TOKEN_END) return lines;
        while (next < statements.count && statements.items[next]->span.start < line.end)
            PUSH(s->arena, line.statements, statements.items[next++]);
        PUSH(s->arena, lines, line);
    }
}

static bool continues_statement(const Line *line) {
    int kind = line->first_kind;
    return kind == TOKEN_ELSE || kind == TOKEN_ELIF || kind == TOKEN_EXCEPT || kind == TOKEN_FINALLY;
}

static bool starts_only_skipped(const Specialiser *s, const Line *line) {
    if (line->first_kind == TOKEN_CASE || (continues_statement(line) && line->first_kind != TOKEN_ELIF)) return false;
    EACH (i, line->statements)
        if (!map_get(&s->skipped, (const void *)&line->statements.items[i], sizeof(Stmt *))) return false;
    return line->statements.count > 0;
}

static void keep_sliced_lines(const Specialiser *s, LineList lines) {
    int dropped_level = -1; /* of the statement that is being left out, if any is */
    EACH (i, lines) {
        Line *line = &lines.items[i];
        if (line->level < dropped_level + !continues_statement(line)) dropped_level = -1;
        if (dropped_level < 0 && starts_only_skipped(s, line)) dropped_level = line->level;
        line->is_kept = dropped_level < 0;
    }
    for (int i = lines.count - 2; i >= 0; i--)
        if (lines.items[i].first_kind == '@') lines.items[i].is_kept = lines.items[i + 1].is_kept;
}

static bool is_import_line(const Line *line) {
    return line->first_kind == TOKEN_IMPORT || line->first_kind == TOKEN_FROM;
}

static bool imports_any(Specialiser *s, const Stmt *stmt, const Map *used) {
    if (stmt->import.module && streq(stmt->import.module, "__future__")) return true;
    EACH (i, stmt->import.names) {
        Name name = import_binding(s->cx, &stmt->import.names.items[i]);
        if (streq(name, "*") || map_get(used, name, strlen(name))) return true;
    }
    return false;
}

/* A slice keeps every import, but whoever runs the excerpt may lack the packages that it does not use. */
static void drop_unused_imports(Specialiser *s, LineList lines) {
    Map used = {.arena = s->arena};
    EACH (i, lines) {
        NameList names =
            lines.items[i].is_kept && !is_import_line(&lines.items[i]) ? lines.items[i].names : (NameList){0};
        EACH (k, names) *map_slot(&used, names.items[k], strlen(names.items[k])) = s;
    }
    EACH (i, lines) {
        Line *line = &lines.items[i];
        if (is_import_line(line) && line->statements.count == 1)
            line->is_kept &= imports_any(s, line->statements.items[0], &used);
    }
}

/* ---- The text */

static uint32_t margin_start(const char *text, const Line *line) {
    uint32_t at = line->start;
    while (at > line->gap && text[at - 1] != '\n') at--;
    return at;
}

/* What is above the first line is left out, since a coding line would no longer be true. */
static void write_lines(Specialiser *s, LineList lines, Excerpt *excerpt) {
    const char *text = main_module(s)->source->text;
    Text out = {.arena = s->arena};
    EACH (i, lines) {
        const Line *line = &lines.items[i];
        if (!line->is_kept) continue;
        uint32_t start = out.length ? line->gap : line->start;
        text_append(&out, text + start, line->end - start);
        if (text[line->end - 1] != '\n') text_puts(&out, "\n");
        EACH (k, line->names)
            if (is_import_line(line) || streq(line->names.items[k], "cuda"))
                add_name(s, &excerpt->packages, line->names.items[k]);
        int next = i + 1;
        while (next < lines.count && !lines.items[next].is_kept) next++;
        if (!line->opens_block || (next < lines.count && lines.items[next].level > line->level)) continue;
        start = margin_start(text, line + 1);
        text_printf(&out, "%.*spass\n", (int)(line[1].start - start), text + start);
    }
    excerpt->text = text_string(&out);
}

int excerpt_function(Context *cx, const Source *source, int index, Excerpt *excerpt) {
    static const FrontendOptions options = {.goal = GOAL_FUNCTIONS};
    Specialiser *s = specialiser_new(cx, source, parse_module(cx, source), &options);
    ExcerptList all = list_functions(s);
    if (index >= all.count) return all.count;
    *excerpt = all.items[index];
    if (strchr(excerpt->name, '.')) return all.count;
    Survey survey = survey_new(s);
    slice_module(&survey, (NameList){&excerpt->name, 1, 0});
    LineList lines = read_lines(s);
    keep_sliced_lines(s, lines);
    drop_unused_imports(s, lines);
    write_lines(s, lines, excerpt);
    return all.count;
}
