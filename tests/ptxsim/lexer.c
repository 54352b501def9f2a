/* Splits PTX into tokens, and reads its literals. */
#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "parser.h"

void reject(Parser *parser, int line, const char *format, ...) {
    LoadError *error = parser->error;
    int length = snprintf(error->message, sizeof error->message, "line %d: ", line);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message + length, sizeof error->message - length, format, arguments);
    va_end(arguments);
    longjmp(parser->on_error, 1);
}

void unexpected(Parser *parser, const char *expected) {
    Token token = parser->token;
    if (token.kind == TOKEN_END) reject(parser, token.line, "expected %s, but the text ends", expected);
    reject(parser, token.line, "expected %s, found '%s'", expected, token.text);
}

static void skip_block_comment(Parser *parser) {
    const char *end = strstr(parser->cursor + 2, "*/");
    if (!end) reject(parser, parser->line, "a comment is never closed");
    for (; parser->cursor < end + 2; parser->cursor++) parser->line += *parser->cursor == '\n';
}

static void skip_blanks(Parser *parser) {
    for (;;) {
        const char *c = parser->cursor;
        if (isspace(*c))
            parser->line += *parser->cursor++ == '\n';
        else if (c[0] == '/' && c[1] == '/')
            parser->cursor += strcspn(c, "\n");
        else if (c[0] == '/' && c[1] == '*')
            skip_block_comment(parser);
        else
            return;
    }
}

static bool is_name_character(char c) {
    return isalnum(c) || c == '_' || c == '$';
}

static const char *name_end(const char *c, bool with_dots) {
    for (c++;; c++) {
        if (c[0] == ':' && c[1] == ':')
            c++;
        else if (!is_name_character(*c) && !(with_dots && *c == '.'))
            return c;
    }
}

static const char *number_end(const char *start) {
    const char *end = name_end(start, true);
    bool has_signed_exponent = !strchr("xXfFdD", start[1]) && tolower(end[-1]) == 'e' && (*end == '-' || *end == '+');
    return has_signed_exponent ? name_end(end, false) : end;
}

static const char *string_end(Parser *parser, const char *c) {
    for (c++; *c != '"'; c += c[0] == '\\' && c[1] ? 2 : 1)
        if (!*c || *c == '\n') reject(parser, parser->line, "a string is never closed");
    return c + 1;
}

static TokenKind kind_of(char first) {
    if (!first) return TOKEN_END;
    if (isdigit(first)) return TOKEN_NUMBER;
    if (is_name_character(first) || first == '%') return TOKEN_NAME;
    return first == '.' ? TOKEN_DIRECTIVE : first == '"' ? TOKEN_STRING : TOKEN_PUNCTUATION;
}

Token advance(Parser *parser) {
    Token previous = parser->token;
    skip_blanks(parser);
    const char *start = parser->cursor;
    TokenKind kind = kind_of(*start);
    switch (kind) {
    case TOKEN_END: break;
    case TOKEN_NAME:
    case TOKEN_DIRECTIVE: parser->cursor = name_end(start, kind == TOKEN_NAME); break;
    case TOKEN_NUMBER: parser->cursor = number_end(start); break;
    case TOKEN_STRING: parser->cursor = string_end(parser, start); break;
    case TOKEN_PUNCTUATION: parser->cursor++; break;
    }
    parser->token = (Token){kind, arena_string(&parser->scratch, start, parser->cursor - start), parser->line};
    return previous;
}

void start_lexer(Parser *parser, const char *text) {
    /* NVIDIA's assembler refuses such characters anywhere, even in a comment. */
    int line = 1;
    for (const char *c = text; *c; line += *c++ == '\n')
        if (*c & 0x80) reject(parser, line, "a character is not ASCII");
    parser->cursor = text;
    parser->line = 1;
    advance(parser);
}

bool at(const Parser *parser, const char *text) {
    return same(parser->token.text, text);
}

bool accept(Parser *parser, const char *text) {
    if (!at(parser, text)) return false;
    advance(parser);
    return true;
}

void expect(Parser *parser, const char *text) {
    if (accept(parser, text)) return;
    char quoted[32];
    snprintf(quoted, sizeof quoted, "'%s'", text);
    unexpected(parser, quoted);
}

Token expect_name(Parser *parser) {
    if (parser->token.kind != TOKEN_NAME) unexpected(parser, "a name");
    return advance(parser);
}

static bool read_literal(const char *text, Number *number) {
    char prefix = text[0] == '0' ? tolower(text[1]) : 0, *end;
    if (prefix == 'f' || prefix == 'd') {
        *number = (Number){strtoull(text + 2, &end, 16), prefix == 'f' ? 32 : 64};
        return !*end && strlen(text + 2) * 4 == number->float_bits;
    }
    if (prefix != 'x' && strpbrk(text, ".eE")) {
        *number = (Number){f64_bits(strtod(text, &end)), 64};
        return !*end;
    }
    *number = (Number){prefix == 'b' ? strtoull(text + 2, &end, 2) : strtoull(text, &end, 0), 0};
    return !*end || same(end, "U");
}

Number expect_number(Parser *parser) {
    bool negative = accept(parser, "-");
    Number number;
    if (parser->token.kind != TOKEN_NUMBER || !read_literal(parser->token.text, &number))
        unexpected(parser, "a number");
    advance(parser);
    if (negative) number.bits = number.float_bits ? number.bits ^ UINT64_C(1) << (number.float_bits - 1) : -number.bits;
    return number;
}

uint64_t expect_integer(Parser *parser) {
    int line = parser->token.line;
    return number_as(parser, line, expect_number(parser), find_type("u64"));
}

uint64_t number_as(Parser *parser, int line, Number number, const Type *type) {
    bool takes_float = (type->kind == TYPE_FLOAT || type->kind == TYPE_BITS) && type->bits >= 32 && !type->element;
    if (number.float_bits ? !takes_float : type->kind == TYPE_FLOAT)
        reject(parser, line, "%s literal cannot be a .%s", number.float_bits ? "a float" : "an integer", type->name);
    if (type->kind == TYPE_PREDICATE) return number.bits ? UINT64_MAX : 0;
    if (!number.float_bits || number.float_bits == type->bits) return number.bits;
    return type->bits == 32 ? f32_bits(f64(number.bits)) : f64_bits(f32(number.bits));
}
