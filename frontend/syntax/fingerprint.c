/* Hashes a source's tokens with names and constants normalised. The digests are stored in pair files, so they rest on
 * spellings and not on the parser's numbers for tokens. */
#include "frontend/fingerprint.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "frontend/syntax/lexer.h"

typedef struct {
    Text meaning, outline;
    Map imported, numbers;
    int token_count, depth;
} Normaliser;

static size_t length_of(const Token *token) {
    return token->span.end - token->span.start;
}

static bool is_constant(const Token *token) {
    int kind = token->kind;
    return kind == TOKEN_NUMBER || kind == TOKEN_STRING || kind == TOKEN_FSTRING_MIDDLE || kind == TOKEN_TRUE ||
           kind == TOKEN_FALSE || kind == TOKEN_NONE;
}

static bool ends_operand(const Token *token) {
    return token->kind == TOKEN_NAME || is_constant(token) || token->kind == ')' || token->kind == ']' ||
           token->kind == '}';
}

static bool is_built_in(const Token *token) {
    static const char *const names[] = {"abs",       "all",      "any",   "bool",  "complex", "divmod",
                                        "enumerate", "float",    "int",   "len",   "max",     "min",
                                        "pow",       "reversed", "range", "round", "sorted",  "sum"};
    for (int i = 0; i < COUNT_OF(names); i++)
        if (names[i][0] == *span_text(token->span) && token_is_word(token, names[i])) return true;
    return false;
}

static void add_word(Text *form, const char *word, size_t length) {
    text_append(form, word, length);
    text_append(form, " ", 1);
}

static void add_to_both(Normaliser *n, const char *word, size_t length) {
    add_word(&n->meaning, word, length);
    add_word(&n->outline, word, length);
}

static void add_name(Normaliser *n, const Token *token, bool keeps_spelling) {
    const char *text = span_text(token->span);
    size_t length = length_of(token);
    add_word(&n->outline, "$", 1);
    if (keeps_spelling || is_built_in(token) || map_get(&n->imported, text, length)) {
        add_word(&n->meaning, text, length);
        return;
    }
    const char **number = (const char **)map_slot(&n->numbers, text, length);
    if (!*number) *number = arena_printf(n->numbers.arena, "$%zu", n->numbers.count);
    add_word(&n->meaning, *number, strlen(*number));
}

/* A line ends with a token that is no name and no sign, so there is always one after either. */
static void add_token(Normaliser *n, const Token *token, const Token *first) {
    const Token *previous = token > first ? token - 1 : NULL;
    n->depth += (token->kind == '(') - (token->kind == ')');
    if (token->kind == '-' && token[1].kind == TOKEN_NUMBER && !(previous && ends_operand(previous))) return;
    n->token_count++;
    if (is_constant(token)) {
        add_to_both(n, "0", 1);
    } else if (token->kind == TOKEN_NAME) {
        bool is_keyword = n->depth > 0 && token[1].kind == '=' && first->kind != TOKEN_DEF;
        add_name(n, token, is_keyword || (previous && previous->kind == '.'));
    } else if (token->kind == TOKEN_NEWLINE) {
        add_to_both(n, ";", 1);
    } else {
        add_to_both(n, span_text(token->span), length_of(token));
    }
}

static void add_line(Normaliser *n, const Token *first, const Token *end) {
    for (; first->kind == TOKEN_INDENT || first->kind == TOKEN_DEDENT; first++)
        add_to_both(n, first->kind == TOKEN_INDENT ? "{:" : ":}", 2);
    bool is_docstring = first->kind == TOKEN_STRING && first[1].kind == TOKEN_NEWLINE;
    bool is_import = first->kind == TOKEN_IMPORT || first->kind == TOKEN_FROM;
    for (const Token *token = first; token < end && !is_docstring; token++) {
        if (!is_import)
            add_token(n, token, first);
        else if (token->kind == TOKEN_NAME)
            *map_slot(&n->imported, span_text(token->span), length_of(token)) = n;
    }
}

Fingerprint fingerprint_of(Context *cx, const Source *source, uint64_t salt) {
    ArenaMark mark = arena_mark(&cx->scratch);
    Text empty = {.arena = &cx->scratch};
    Normaliser n = {empty, empty, .imported.arena = &cx->scratch, .numbers.arena = &cx->scratch};
    Lexer *lexer = lexer_new(cx, source);
    do {
        lexer_read_line(lexer);
        add_line(&n, lexer->tokens.items, lexer->tokens.items + lexer->tokens.count);
    } while (lexer->tokens.items[lexer->tokens.count - 1].kind != TOKEN_END);
    XXH128_hash_t meaning = XXH3_128bits_withSeed(text_string(&n.meaning), n.meaning.length, salt);
    uint64_t outline = XXH3_64bits_withSeed(text_string(&n.outline), n.outline.length, salt);
    arena_release(&cx->scratch, mark);
    return (Fingerprint){{meaning.high64, meaning.low64}, outline, n.token_count};
}
