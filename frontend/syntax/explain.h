/* Wording for a token that the grammar cannot take. */
#ifndef AKC_FRONTEND_SYNTAX_EXPLAIN_H
#define AKC_FRONTEND_SYNTAX_EXPLAIN_H

#include "frontend/syntax/build.h"

/* What the parser would have taken instead, after finishing every rule that it could. */
enum {
    EXPECTS_INDENT = 1 << 0,
    EXPECTS_NAME = 1 << 1,
    EXPECTS_OPERAND = 1 << 2,
    EXPECTS_ELSE = 1 << 3,
    EXPECTS_HANDLER = 1 << 4,
    EXPECTS_CASE = 1 << 5,
    EXPECTS_FIELD_CLOSE = 1 << 6,
    EXPECTS_COLON = 1 << 7,
    EXPECTS_PARENTHESIS = 1 << 8,
};

/* The kind of the token that the parser read last. */
int last_token_kind(const Parser *p);
_Noreturn void explain_unexpected_token(Parser *p, unsigned expected);

#endif
