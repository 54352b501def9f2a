/* The lexer. It delivers one logical line at a time, so that soft keywords and error messages can look along it. */
#ifndef AKC_FRONTEND_SYNTAX_LEXER_H
#define AKC_FRONTEND_SYNTAX_LEXER_H

#include "frontend/syntax/refuse.h"
#include "parser.h"
#include "support/limits.h"

typedef struct {
    Span span;
    int kind;    /* a TOKEN_ constant, or the character itself */
    bool is_raw; /* FSTRING_MIDDLE: backslashes stand for themselves */
} Token;

typedef struct {
    char mark;
    bool is_triple, is_raw;
} Quoting;

typedef enum { NEST_BRACKET, NEST_FSTRING, NEST_FIELD, NEST_SPEC } NestKind;

/* Something open: a bracket, an f-string, or a replacement field, which turns into a SPEC at its colon. */
typedef struct {
    NestKind kind;
    Span opener;
    Quoting quoting; /* of the innermost f-string; its mark is 0 outside any */
} Nest;

typedef struct {
    size_t width;      /* with tab stops every 8 columns */
    size_t characters; /* with a tab as one column: the two must order lines alike */
    bool holds_cases;  /* the block is the body of a match statement */
} Indent;

typedef struct Lexer {
    Context *cx;
    const Source *source;
    const char *cursor;
    uint32_t line;
    VEC(Token) tokens;         /* the current logical line: any INDENT or DEDENTs, its tokens, NEWLINE */
    Token head, previous_head; /* the first word of this line and of the one before, after any `async` */
    Span first_word;           /* of the file; its source is NULL until then */
    Nest nests[MOST_BRACKETS];
    int nest_count;
    Indent indents[MOST_INDENTS + 1]; /* the first is the file's own margin */
    int indent_level;
} Lexer;

/* lines.c */
/* It is large, so it is in the scratch arena. */
Lexer *lexer_new(Context *cx, const Source *source);
/* Replaces lexer->tokens with the next logical line. The last one ends with END, not NEWLINE. */
void lexer_read_line(Lexer *lexer);

/* lexer.re */
/* Adds the next token to the current logical line, and returns it. */
Token *lexer_scan(Lexer *lexer);

/* nesting.c */
void nest_open(Lexer *lexer, NestKind kind, Span opener, Quoting quoting);
/* Matches a closing bracket with its opener, and returns its kind of token. */
int nest_close(Lexer *lexer, Span closer);
_Noreturn void refuse_unclosed(Lexer *lexer);

/* soft_keywords.c */
/* Settles what `match`, `case`, `type` and `with (` mean in a line that runs from `first` to its NEWLINE. */
void resolve_soft_keywords(Token *first, Token *newline, bool holds_cases);

/* explain.c */
_Noreturn void refuse_character(Lexer *lexer, const char *at);

static inline Span lexer_span(const Lexer *lexer, const char *start, const char *end) {
    const char *text = lexer->source->text;
    return (Span){lexer->source, (uint32_t)(start - text), (uint32_t)(end - text), lexer->line};
}

/* Writes the token in place: building it first and copying it in, as PUSH does, stalls the scanner's inner loop. */
static inline Token *lexer_add_token(Lexer *lexer, int kind, Span span) {
    if (lexer->tokens.count == lexer->tokens.capacity)
        lexer->tokens.items = vec_grow(&lexer->cx->arena, lexer->tokens.items, lexer->tokens.count,
                                       &lexer->tokens.capacity, sizeof(Token));
    Token *token = &lexer->tokens.items[lexer->tokens.count++];
    *token = (Token){.span = span, .kind = kind};
    return token;
}

static inline Nest *innermost_nest(Lexer *lexer) {
    return lexer->nest_count ? &lexer->nests[lexer->nest_count - 1] : NULL;
}

static inline bool token_is_word(const Token *token, const char *word) {
    size_t length = strlen(word);
    return token->kind == TOKEN_NAME && token->span.end - token->span.start == length &&
           memcmp(span_text(token->span), word, length) == 0;
}

static inline bool token_is_keyword(const Token *token) {
    return token->kind >= TOKEN_FALSE && token->kind <= TOKEN_TYPE;
}

#endif
