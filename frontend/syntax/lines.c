/* Logical lines and their indentation.
 *
 * The rules are CPython's, except that the first line sets the margin, so that a uniformly indented snippet parses, and
 * that Markdown's fences and a notebook's commands are passed over. */
#include "frontend/syntax/lexer.h"
#include "frontend/syntax/notebook.h"

enum { TAB_STOP = 8 };

Lexer *lexer_new(Context *cx, const Source *source) {
    Lexer *lexer = NEW(&cx->scratch, Lexer);
    lexer->cx = cx;
    lexer->source = source;
    lexer->cursor = source->text;
    lexer->line = 1;
    return lexer;
}

/* Reads the white space that starts a line. Where a backslash splits it, the first part with any width counts. */
static Indent measure_indent(Lexer *lexer) {
    Indent indent = {0}, before_backslash = {0};
    for (const char *at = lexer->cursor;; at++) {
        if (*at == ' ' || *at == '\t') {
            indent.width += *at == ' ' ? 1 : TAB_STOP - indent.width % TAB_STOP;
            indent.characters++;
        } else if (*at == '\f') {
            indent = (Indent){0};
        } else if (at[0] == '\\' && at[1] == '\n' && at[2]) {
            if (!before_backslash.width) before_backslash = indent;
            lexer->line++;
            at++;
        } else {
            lexer->cursor = at;
            return before_backslash.width ? before_backslash : indent;
        }
    }
}

/* Three backquotes, alone on their line but for the name of a language. */
static bool is_fence(const char *at) {
    if (at[0] != '`' || at[1] != '`' || at[2] != '`') return false;
    at += strspn(at, "`");
    at += strspn(at, " \t");
    at += strspn(at, "abcdefghijklmnopqrstuvwxyzP3");
    at += strspn(at, " \t");
    return *at == '\n' || !*at;
}

/* Moves to the next word or to the end of the file, and returns the indentation there. */
static Indent skip_blank_lines(Lexer *lexer) {
    for (;;) {
        Indent indent = measure_indent(lexer);
        if (*lexer->cursor == '#' || is_fence(lexer->cursor)) lexer->cursor = strchrnul(lexer->cursor, '\n');
        if (*lexer->cursor != '\n') return indent;
        lexer->cursor++;
        lexer->line++;
    }
}

static _Noreturn void refuse_tabs(Context *cx, Span at) {
    diag_error(cx, (Loc){.span = at}, "TabError", "inconsistent use of tabs and spaces in indentation");
    diag_hint(cx, "indent with spaces only");
    diag_raise(cx);
}

static void open_block(Lexer *lexer, Indent indent, Span at) {
    if (lexer->indent_level == MOST_INDENTS)
        REFUSE_AS(lexer->cx, "IndentationError", at, "too many levels of indentation (the limit is %d)", MOST_INDENTS);
    if (indent.characters <= lexer->indents[lexer->indent_level].characters) refuse_tabs(lexer->cx, at);
    indent.holds_cases = lexer->previous_head.kind == TOKEN_MATCH;
    lexer->indents[++lexer->indent_level] = indent;
    lexer_add_token(lexer, TOKEN_INDENT, at);
}

static void close_blocks(Lexer *lexer, Indent indent, Span at) {
    if (indent.width < lexer->indents[0].width)
        REFUSE_AS(lexer->cx, "IndentationError", lexer->first_word, "unexpected indent");
    for (; indent.width < lexer->indents[lexer->indent_level].width; lexer->indent_level--)
        lexer_add_token(lexer, TOKEN_DEDENT, at);
    const Indent *block = &lexer->indents[lexer->indent_level];
    if (indent.width != block->width)
        REFUSE_AS(lexer->cx, "IndentationError", at, "unindent does not match any outer indentation level");
    if (indent.characters != block->characters) refuse_tabs(lexer->cx, at);
}

static void apply_indent(Lexer *lexer, Indent indent) {
    Span at = lexer_span(lexer, lexer->cursor, lexer->cursor);
    if (!lexer->first_word.source) {
        lexer->first_word = at;
        lexer->indents[0] = indent;
    } else if (indent.width > lexer->indents[lexer->indent_level].width) {
        open_block(lexer, indent, at);
    } else {
        close_blocks(lexer, indent, at);
    }
}

/* The closing tokens sit at the end of the last line, so that an error there has a line to show. */
static void end_file(Lexer *lexer) {
    Span at = lexer_span(lexer, lexer->cursor, lexer->cursor);
    if (at.start && lexer->cursor[-1] == '\n') at = (Span){at.source, at.start - 1, at.start - 1, at.line - 1};
    close_blocks(lexer, lexer->indents[0], at);
    lexer_add_token(lexer, TOKEN_END, at);
}

/* Lines from a console are named before they are scanned, since anything may follow their prompt. */
static void refuse_prompt(Lexer *lexer) {
    const char *at = lexer->cursor;
    if (at[0] == '>' && at[1] == '>' && at[2] == '>')
        REFUSE_WITH_HINT(lexer->cx, lexer_span(lexer, at, at + 3), "remove the '>>>' and '...' prompts, and the output",
                         "'>>>' is an interactive prompt, not Python code");
    if (at[0] != 'I' || strncmp(at, "In [", strlen("In [")) != 0) return;
    const char *end = at + strlen("In [") + strspn(at + strlen("In ["), "0123456789 ");
    if (end[0] == ']' && end[1] == ':')
        REFUSE_WITH_HINT(lexer->cx, lexer_span(lexer, at, end + 2),
                         "remove the 'In' and '...:' prompts, and the output",
                         "'%.*s' is IPython's prompt, not Python code", (int)(end + 2 - at), at);
}

/* A command that is passed over counts as `pass`, since it may be all of a block. */
static void scan_notebook_command(Lexer *lexer) {
    const char *at = lexer->cursor;
    if ((at[0] != '%' || at[1] == ' ' || at[1] == '=') && (at[0] != '!' || at[1] == '=')) return;
    const char *end = strchrnul(at, '\n');
    Span line = lexer_span(lexer, at, end);
    lexer->cursor = code_in_command(lexer->cx, line);
    if (lexer->cursor) return;
    lexer_add_token(lexer, TOKEN_PASS, line);
    for (; *end && end[-1] == '\\'; lexer->line++) end = strchrnul(end + 1, '\n');
    lexer->cursor = end;
}

static void scan_line(Lexer *lexer) {
    int start = lexer->tokens.count;
    scan_notebook_command(lexer);
    Token *newline = lexer_scan(lexer);
    while (newline->kind != TOKEN_NEWLINE) newline = lexer_scan(lexer);
    Token *first = &lexer->tokens.items[start];
    resolve_soft_keywords(first, newline, lexer->indents[lexer->indent_level].holds_cases);
    lexer->head = first[first->kind == TOKEN_ASYNC];
}

void lexer_read_line(Lexer *lexer) {
    lexer->tokens.count = 0;
    lexer->previous_head = lexer->head;
    Indent indent = skip_blank_lines(lexer);
    if (!*lexer->cursor) {
        end_file(lexer);
        return;
    }
    refuse_prompt(lexer);
    apply_indent(lexer, indent);
    scan_line(lexer);
}
