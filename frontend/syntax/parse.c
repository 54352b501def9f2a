/* Joins the lexer to the parser, and gives tokens their values on the way. */
#include "frontend/parse.h"

#include "frontend/syntax/lexer.h"
#include "frontend/syntax/literals.h"
#include "frontend/syntax/notebook.h"
#include "support/unicode.h"

/* The operator of `+=` and its like. */
static Operator augmented_operator(Span token) {
    size_t length = token.end - token.start - 1;
    Operator op = OPR_ADD;
    while (strlen(operator_symbol(op)) != length || memcmp(operator_symbol(op), span_text(token), length) != 0) op++;
    return op;
}

int syntax_lex(SYNTAX_STYPE *value, Span *span, Parser *p) {
    if (p->tokens_read == p->lexer->tokens.count) {
        lexer_read_line(p->lexer);
        p->tokens_read = 0;
    }
    const Token *token = &p->lexer->tokens.items[p->tokens_read++];
    *span = token->span;
    switch (token->kind) {
    case TOKEN_NAME: value->TOKEN_NAME = intern_identifier(p->cx, span_text(*span), span->end - span->start); break;
    case TOKEN_NUMBER: value->TOKEN_NUMBER = number_literal(p->cx, *span); break;
    case TOKEN_STRING: value->TOKEN_STRING = string_literal(p->cx, *span); break;
    case TOKEN_FSTRING_MIDDLE: value->TOKEN_FSTRING_MIDDLE = fstring_text(p->cx, *span, token->is_raw); break;
    case TOKEN_AUGMENTED: value->TOKEN_AUGMENTED = augmented_operator(*span); break;
    default: break;
    }
    return token->kind;
}

StmtList parse_module(Context *cx, const Source *source) {
    Arena *arena = &cx->arena;
    ArenaMark mark = arena_mark(&cx->scratch);
    Parser parser = {.cx = cx, .arena = arena, .source = source, .lexer = lexer_new(cx, source), .groups.arena = arena};
    syntax_parse(&parser);
    arena_release(&cx->scratch, mark);
    validate_module(cx, parser.module);
    expand_notebook_calls(cx, source, parser.module);
    return parser.module;
}
