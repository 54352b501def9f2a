/* The `tokens` stage: "LINE:COL class text", one token a line. */
#include "frontend/parse.h"
#include "frontend/syntax/lexer.h"

/* Follows the column from token to token; counting from the start of the line each time would be quadratic. */
typedef struct {
    uint32_t offset, column;
} Position;

static uint32_t advance_to(Position *position, Span span) {
    for (; position->offset < span.start; position->offset++) {
        char byte = span.source->text[position->offset];
        position->column = byte == '\n' ? 1 : position->column + ((byte & 0xc0) != 0x80);
    }
    return position->column;
}

static const char *token_class(const Token *token) {
    switch (token->kind) {
    case TOKEN_END: return "end";
    case TOKEN_NEWLINE: return "newline";
    case TOKEN_INDENT: return "indent";
    case TOKEN_DEDENT: return "dedent";
    case TOKEN_NAME: return "name";
    case TOKEN_NUMBER: return "number";
    case TOKEN_STRING: return "string";
    case TOKEN_FSTRING_START: return "fstring-start";
    case TOKEN_FSTRING_MIDDLE: return "fstring-text";
    case TOKEN_FSTRING_END: return "fstring-end";
    default: return token_is_keyword(token) ? "keyword" : "operator";
    }
}

static void print_token(Text *out, const Token *token, uint32_t column) {
    size_t length = token->span.end - token->span.start;
    text_printf(out, "%u:%u %s", token->span.line, column, token_class(token));
    if (length && token->kind != TOKEN_NEWLINE) {
        text_puts(out, " ");
        if (token->kind == TOKEN_STRING || token->kind == TOKEN_FSTRING_MIDDLE)
            text_quote(out, span_text(token->span), length);
        else
            text_append(out, span_text(token->span), length);
    }
    text_puts(out, "\n");
}

void tokens_print(Context *cx, Text *out, const Source *source) {
    Lexer *lexer = lexer_new(cx, source);
    Position position = {0, 1};
    do {
        lexer_read_line(lexer);
        EACH (i, lexer->tokens) {
            const Token *token = &lexer->tokens.items[i];
            print_token(out, token, advance_to(&position, token->span));
        }
    } while (lexer->tokens.items[lexer->tokens.count - 1].kind != TOKEN_END);
}
