/* The places where Python needs more than one token of look-ahead.
 *
 * CPython backtracks to tell `match (x):` from `match(x)`, and `with (a, b):` from `with (a, b) as c:`. Here the
 * logical line decides, and the token gets a kind of its own, which leaves the grammar LALR(1). */
#include "frontend/syntax/lexer.h"

/* No other statement ends in a colon or starts with two names. The latter catches a missing colon. */
static bool starts_match(const Token *first, const Token *newline) {
    return token_is_word(first, "match") && (newline[-1].kind == ':' || first[1].kind == TOKEN_NAME);
}

static bool starts_type_alias(const Token *token) {
    return token_is_word(token, "type") && token[1].kind == TOKEN_NAME &&
           (token[2].kind == '=' || token[2].kind == '[');
}

static int depth_change(int kind) {
    switch (kind) {
    case '(':
    case '[':
    case '{':
    case TOKEN_FSTRING_START: return 1;
    case ')':
    case ']':
    case '}':
    case TOKEN_FSTRING_END: return -1;
    default: return 0;
    }
}

/* Whether a token directly inside parentheses makes them an expression's own. */
static bool needs_own_parentheses(const Token *token) {
    if (token->kind == '*') return token[-1].kind == '(' || token[-1].kind == ',';
    return token->kind == TOKEN_YIELD || token->kind == TOKEN_WALRUS || token->kind == TOKEN_FOR;
}

/* Whether the parenthesis after `with` wraps the whole list of items. The lexer has already matched it. */
static bool wraps_with_items(const Token *open) {
    const Token *token = open + 1;
    if (token->kind == ')') return false;
    for (int depth = 1, open_lambdas = 0; depth > 0; depth += depth_change(token++->kind)) {
        if (depth > 1) continue;
        open_lambdas += (token->kind == TOKEN_LAMBDA) - (token->kind == ':');
        if (!open_lambdas && needs_own_parentheses(token)) return false;
    }
    return token->kind == ':' || token->kind == TOKEN_NEWLINE;
}

void resolve_soft_keywords(Token *first, Token *newline, bool holds_cases) {
    if (holds_cases && token_is_word(first, "case")) first->kind = TOKEN_CASE;
    if (starts_match(first, newline)) first->kind = TOKEN_MATCH;
    Token *head = first + (first->kind == TOKEN_ASYNC);
    if (head->kind == TOKEN_WITH && head[1].kind == '(' && wraps_with_items(head + 1)) head[1].kind = TOKEN_ITEMS_OPEN;
    for (Token *token = first; token < newline; token++)
        if (starts_type_alias(token)) token->kind = TOKEN_TYPE;
}
