/* Turns an unexpected character or token into a message that names the likely mistake, in CPython's words where it
 * has good ones. Each `explain_` function raises if it recognises the mistake, and returns otherwise. */
#include "frontend/syntax/explain.h"

#include "frontend/syntax/lexer.h"
#include "support/unicode.h"

#define MARKDOWN_HINT "if this is Markdown, keep only the code between the fences"

/* Characters that editors and web pages put in place of Python's own. */
static const struct {
    uint32_t first, last;
    const char *hint;
} look_alikes[] = {
    {0x00b4, 0x00b4, "this is an accent; replace it with a plain '"},
    {0x2032, 0x2033, "this is a prime; replace it with a plain ' or \""},
    {0x2018, 0x201f, "this is a smart quote; replace it with a plain ' or \""},
    {0x00a0, 0x00a0, "this is a non-breaking space; replace it with a plain space"},
    {0x202f, 0x202f, "this is a non-breaking space; replace it with a plain space"},
    {0x2000, 0x200a, "this is a typographic space; replace it with a plain space"},
    {0x3000, 0x3000, "this is a full-width space; replace it with a plain space"},
    {0x200b, 0x200d, "this is a zero-width space; delete it"},
    {0x2060, 0x2060, "this is a zero-width space; delete it"},
    {0x2028, 0x2029, "this is a word processor's line break; replace it with a plain one"},
    {0x001a, 0x001a, "this is the end-of-file mark of DOS; delete it"},
    {0xfeff, 0xfeff, "this is a byte-order mark in the middle of the file; delete it"},
    {0x2010, 0x2015, "this is a dash; for a minus, write '-'"},
    {0x2212, 0x2212, "this is a typographic minus; write '-'"},
    {0x00d7, 0x00d7, "to multiply, write '*'"},
    {0x00f7, 0x00f7, "to divide, write '/'"},
    {0x2260, 0x2260, "write '!='"},
    {0x2264, 0x2264, "write '<='"},
    {0x2265, 0x2265, "write '>='"},
    {0x2026, 0x2026, "this is a typographic ellipsis; write '...'"},
    {0x00b2, 0x00b3, "for a power, write '**'"},
    {0xff01, 0xff5e, "this is a full-width character; replace it with the plain one"},
    {'`', '`', MARKDOWN_HINT},
    {'?', '?', "for a choice between two values, write 'a if condition else b'"},
};

void refuse_character(Lexer *lexer, const char *at) {
    Context *cx = lexer->cx;
    Character character = character_at(at);
    int length = character.bytes;
    uint32_t code = character.code;
    Loc loc = {.span = lexer_span(lexer, at, at + length)};
    if (code == '\\')
        REFUSE_WITH_HINT(cx, loc.span, "a backslash must be the last character of its line",
                         "unexpected character after line continuation character");
    if (!character.is_visible)
        diag_error(cx, loc, "SyntaxError", "invalid non-printable character U+%04X", code);
    else
        diag_error(cx, loc, "SyntaxError", "invalid character '%.*s' (U+%04X)", length, at, code);
    if (!character.is_visible) diag_hint(cx, "this is an invisible character; delete it");
    for (int i = 0; i < COUNT_OF(look_alikes); i++)
        if (code >= look_alikes[i].first && code <= look_alikes[i].last) diag_hint(cx, "%s", look_alikes[i].hint);
    diag_raise(cx);
}

typedef struct {
    Context *cx;
    const Lexer *lexer;
    Token token, previous; /* `previous` is a NEWLINE at the start of a line */
    int bracket;           /* the kind of the innermost opener that is open before the token, or 0 */
    unsigned expected;
} Mistake;

static int length_of(Span span) {
    return (int)(span.end - span.start);
}

static bool starts_operand(int kind) {
    return kind == TOKEN_NAME || kind == TOKEN_NUMBER || kind == TOKEN_STRING || kind == TOKEN_FSTRING_START ||
           kind == TOKEN_TRUE || kind == TOKEN_FALSE || kind == TOKEN_NONE || kind == '{';
}

static bool ends_operand(int kind) {
    return kind == TOKEN_NAME || kind == TOKEN_NUMBER || kind == TOKEN_STRING || kind == TOKEN_FSTRING_END ||
           kind == TOKEN_TRUE || kind == TOKEN_FALSE || kind == TOKEN_NONE || kind == ')' || kind == ']' || kind == '}';
}

static int enclosing_bracket(const Token *tokens, int index) {
    for (int closed = 0; index--;) {
        int kind = tokens[index].kind;
        closed += kind == ')' || kind == ']' || kind == '}' || kind == TOKEN_FIELD_CLOSE;
        bool opens = kind == '(' || kind == '[' || kind == '{' || kind == TOKEN_FIELD_OPEN || kind == TOKEN_ITEMS_OPEN;
        if (opens && closed-- == 0) return kind;
    }
    return 0;
}

static _Noreturn void refuse_missing_block(const Mistake *m) {
    Token head = m->lexer->previous_head;
    const char *what = head.kind == TOKEN_DEF     ? "function definition"
                       : head.kind == TOKEN_CLASS ? "class definition"
                                                  : arena_printf(&m->cx->arena, "'%.*s' statement",
                                                                 length_of(head.span), span_text(head.span));
    REFUSE_AS(m->cx, "IndentationError", m->token.span, "expected an indented block after %s on line %u", what,
              head.span.line);
}

static void explain_block(const Mistake *m) {
    int kind = m->token.kind;
    Span span = m->token.span;
    if (m->expected == EXPECTS_INDENT) refuse_missing_block(m);
    if (kind == TOKEN_INDENT) REFUSE_AS(m->cx, "IndentationError", span, "unexpected indent");
    if (m->expected & EXPECTS_HANDLER) REFUSE(m->cx, span, "expected 'except' or 'finally' block");
    if (m->expected & EXPECTS_CASE) REFUSE(m->cx, span, "expected 'case'");
    if (m->previous.kind != TOKEN_NEWLINE) return;
    if (m->lexer->previous_head.kind == '@') REFUSE(m->cx, span, "expected a function or class after the decorator");
    if (kind == TOKEN_ELSE || kind == TOKEN_ELIF || kind == TOKEN_EXCEPT || kind == TOKEN_FINALLY)
        REFUSE_WITH_HINT(m->cx, span, "line it up with the statement that it belongs to",
                         "'%.*s' does not continue any statement here", length_of(span), span_text(span));
}

static void explain_field(const Mistake *m) {
    int kind = m->token.kind;
    Span span = m->token.span;
    if (m->bracket != TOKEN_FIELD_OPEN) return;
    if (m->previous.kind == TOKEN_FIELD_OPEN &&
        (kind == TOKEN_FIELD_CLOSE || kind == TOKEN_SPEC_COLON || kind == '!' || kind == '='))
        REFUSE(m->cx, span, "f-string: valid expression required before '%c'", *span_text(span));
    if (m->previous.kind == '!') REFUSE(m->cx, span, "f-string: expected 's', 'r', or 'a' after '!'");
    if (kind == TOKEN_SPEC_COLON && (m->expected & EXPECTS_COLON))
        REFUSE(m->cx, span, "f-string: lambda expressions are not allowed without parentheses");
    if (m->expected & EXPECTS_FIELD_CLOSE) REFUSE(m->cx, span, "f-string: expecting '}'");
}

/* Returns advice for a spelling that belongs to another language, or NULL. */
static const char *foreign_spelling(const Mistake *m) {
    int before = m->previous.kind, kind = m->token.kind;
    if (before == '&' && kind == '&') return "write 'and' for '&&'";
    if (before == '|' && kind == '|') return "write 'or' for '||'";
    if (before == '<' && kind == '>') return "write '!=' for '<>'";
    if (before == TOKEN_ELSE && kind == TOKEN_IF) return "write 'elif' for 'else if'";
    if (kind == '!') return "write 'not' for '!'";
    if (kind == TOKEN_FLOOR_DIVIDE && before == TOKEN_NEWLINE) return "a comment starts with '#'";
    const char *text = span_text(m->previous.span);
    if ((before == '+' || before == '-') && m->previous.span.start && text[-1] == text[0])
        return "Python has no '++' or '--'; write '+= 1' or '-= 1'";
    return NULL;
}

static void explain_habit(const Mistake *m) {
    const char *advice = foreign_spelling(m);
    if (advice) REFUSE_WITH_HINT(m->cx, m->token.span, advice, "invalid syntax");
    if (!m->bracket && token_is_word(&m->previous, "print") && starts_operand(m->token.kind))
        REFUSE(m->cx, m->previous.span, "Missing parentheses in call to 'print'. Did you mean print(...)?");
    int head = m->lexer->head.kind;
    bool in_condition = head == TOKEN_IF || head == TOKEN_ELIF || head == TOKEN_WHILE || head == TOKEN_ASSERT;
    if (m->token.kind == '=' && ends_operand(m->previous.kind) && (in_condition || m->bracket))
        REFUSE(m->cx, m->token.span, "invalid syntax. Maybe you meant '==' or ':=' instead of '='?");
}

static void explain_omission(const Mistake *m) {
    Span span = m->token.span;
    if (m->expected & EXPECTS_ELSE) REFUSE(m->cx, span, "expected 'else' after 'if' expression");
    if (m->bracket && ends_operand(m->previous.kind) && starts_operand(m->token.kind))
        REFUSE(m->cx, m->previous.span, "invalid syntax. Perhaps you forgot a comma?");
    bool lacks_colon = (m->expected & EXPECTS_COLON) || m->lexer->head.kind == TOKEN_MATCH;
    if (m->expected == EXPECTS_COLON || (lacks_colon && m->token.kind == TOKEN_NEWLINE))
        REFUSE(m->cx, span, "expected ':'");
    if (m->expected == EXPECTS_PARENTHESIS) REFUSE(m->cx, span, "expected '('");
}

static void explain_keyword_as_name(const Mistake *m) {
    bool in_parameters = m->lexer->head.kind == TOKEN_DEF && (m->previous.kind == '(' || m->previous.kind == ',');
    bool wants_name = in_parameters || (m->expected & (EXPECTS_NAME | EXPECTS_OPERAND)) == EXPECTS_NAME;
    const Token *word = m->token.kind == '=' ? &m->previous : wants_name ? &m->token : NULL;
    if (word && token_is_keyword(word))
        REFUSE_WITH_HINT(m->cx, word->span, "choose another name", "invalid syntax: '%.*s' is a keyword",
                         length_of(word->span), span_text(word->span));
}

int last_token_kind(const Parser *p) {
    return p->lexer->tokens.items[p->tokens_read - 1].kind;
}

void explain_unexpected_token(Parser *p, unsigned expected) {
    const Token *tokens = p->lexer->tokens.items;
    int index = p->tokens_read - 1;
    Mistake m = {p->cx, p->lexer, tokens[index], tokens[index], enclosing_bracket(tokens, index), expected};
    if (index) m.previous = tokens[index - 1];
    if (!index || m.previous.kind == TOKEN_INDENT || m.previous.kind == TOKEN_DEDENT) m.previous.kind = TOKEN_NEWLINE;
    explain_block(&m);
    explain_field(&m);
    explain_habit(&m);
    explain_keyword_as_name(&m);
    explain_omission(&m);
    if (m.token.kind == TOKEN_NEWLINE && (expected & EXPECTS_OPERAND))
        REFUSE_WITH_HINT(p->cx, m.token.span,
                         "finish the expression, or put it in parentheses to go on to the next line", "invalid syntax");
    if (strstr(p->source->text, "\n```")) REFUSE_WITH_HINT(p->cx, m.token.span, MARKDOWN_HINT, "invalid syntax");
    REFUSE(p->cx, m.token.span, "invalid syntax");
}
