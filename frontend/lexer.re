/* The scanner: characters to tokens, within one logical line. Indentation is in syntax/lines.c.
 *
 * An f-string comes out in pieces, as PEP 701 describes, and the innermost open nest says whether text or code is
 * being read. No rule matches past a NUL, so the one that ends a source is all the padding needed. */
#include "frontend/syntax/lexer.h"

/*!include:re2c "unicode_categories.re" */

/*!re2c
    re2c:api:style = free-form;
    re2c:define:YYCTYPE = "unsigned char";
    re2c:define:YYCURSOR = cursor;
    re2c:define:YYMARKER = marker;
    re2c:yyfill:enable = 0;

    digits = [0-9] ("_"? [0-9])*;
    decimal = [1-9] ("_"? [0-9])* | "0" ("_"? "0")*;
    exponent = 'e' [+-]? digits;
    float = (digits? "." digits | digits ".") exponent? | digits exponent;
    quote = ["] | ['] | ["]{3} | [']{3};
*/

/* Returns the end of the name that starts at `start`, which is `start` itself if none does. */
static const char *unicode_name_end(const char *start) {
    const char *cursor = start, *marker;
    /*!local:re2c
        re2c:encoding:utf8 = 1;
        first = L | Nl | [_\u1885\u1886\u2118\u212e];
        later = first | Mn | Mc | Nd | Pc | [\u00b7\u0387\u1369-\u1371\u19da];

        first later* { return cursor; }
        *            { return start; }
    */
}

/* Adds a token for the text from `start` to `end`, and moves past it. */
static Token *take(Lexer *lexer, int kind, const char *start, const char *end) {
    lexer->cursor = end;
    return lexer_add_token(lexer, kind, lexer_span(lexer, start, end));
}

static Token *take_unicode_name(Lexer *lexer, const char *start) {
    const char *end = unicode_name_end(start);
    if (end == start) refuse_character(lexer, start);
    return take(lexer, TOKEN_NAME, start, end);
}

/* A keyword may touch a number, as in `1if x else 2`. No other letter or digit may. */
static bool runs_into_number(const char *cursor) {
    const char *marker;
    /*!re2c
        "and" | "else" | "for" | "if" | "in" | "is" | "not" | "or" { return false; }
        [A-Za-z0-9_] { return true; }
        *            { return false; }
    */
}

static Token *take_number(Lexer *lexer, const char *start, const char *end, const char *notation) {
    if (runs_into_number(end)) REFUSE(lexer->cx, lexer_span(lexer, start, end + 1), "invalid %s literal", notation);
    return take(lexer, TOKEN_NUMBER, start, end);
}

/* Reads the prefix and the opening quotes that run from `start` to `end`. */
static Quoting read_quoting(const char *start, const char *end) {
    Quoting quoting = {.mark = end[-1], .is_triple = end - start >= 3 && end[-2] == end[-1]};
    for (const char *at = start; at < end; at++) quoting.is_raw |= *at == 'r' || *at == 'R';
    return quoting;
}

/* Returns the length of the closing quotes at `at`, or 0 if they are not there. */
static int closing_quotes(const char *at, Quoting quoting) {
    if (at[0] != quoting.mark) return 0;
    if (!quoting.is_triple) return 1;
    return at[1] == quoting.mark && at[2] == quoting.mark ? 3 : 0;
}

static _Noreturn void refuse_unterminated(Lexer *lexer, Span opener, Quoting quoting, const char *what) {
    if (quoting.is_triple) REFUSE(lexer->cx, opener, "unterminated triple-quoted %s literal", what);
    REFUSE_WITH_HINT(lexer->cx, opener, "close it on the same line, or use triple quotes to span lines",
                     "unterminated %s literal", what);
}

static _Noreturn void refuse_unterminated_string(Lexer *lexer, Span opener, Quoting quoting) {
    const Nest *nest = innermost_nest(lexer);
    if (nest && nest->quoting.mark == quoting.mark) REFUSE(lexer->cx, opener, "f-string: expecting '}'");
    refuse_unterminated(lexer, opener, quoting, "string");
}

static Token *scan_string(Lexer *lexer, const char *start, const char *at) {
    Quoting quoting = read_quoting(start, at);
    Token *token = take(lexer, TOKEN_STRING, start, at);
    for (;; at++) {
        at += strcspn(at, "\"'\\\n");
        int quotes = closing_quotes(at, quoting);
        if (quotes) {
            lexer->cursor = at + quotes;
            token->span.end = lexer_span(lexer, start, lexer->cursor).end;
            return token;
        }
        if (!*at || (*at == '\n' && !quoting.is_triple)) refuse_unterminated_string(lexer, token->span, quoting);
        if (*at == '\\' && at[1]) at++;
        if (*at == '\n') lexer->line++;
    }
}

static Token *open_fstring(Lexer *lexer, const char *start, const char *end) {
    Token *token = take(lexer, TOKEN_FSTRING_START, start, end);
    nest_open(lexer, NEST_FSTRING, token->span, read_quoting(start, end));
    return token;
}

/* Returns the last character of the escape at `at`. A backslash does not escape a brace. */
static const char *fstring_escape_end(const char *at, Quoting quoting) {
    if (!quoting.is_raw && at[1] == 'N' && at[2] == '{') {
        const char *end = at + 3 + strcspn(at + 3, "}\"'\n");
        return *end == '}' ? end : end - 1;
    }
    return at[1] && at[1] != '{' && at[1] != '}' ? at + 1 : at;
}

/* Returns the end of a run of literal text in an f-string or a format spec. */
static const char *fstring_text_end(Lexer *lexer, const Nest *nest) {
    for (const char *at = lexer->cursor;; at++) {
        if (!*at || closing_quotes(at, nest->quoting) || (*at == '\n' && !nest->quoting.is_triple)) return at;
        if (*at == '{' || *at == '}') {
            if (nest->kind == NEST_SPEC || at[1] != at[0]) return at;
            at++;
        } else if (*at == '\\') {
            at = fstring_escape_end(at, nest->quoting);
        }
        if (*at == '\n') lexer->line++;
    }
}

static Token *take_opener(Lexer *lexer, NestKind nest_kind, int kind, const char *at) {
    const Nest *outer = innermost_nest(lexer);
    Token *token = take(lexer, kind, at, at + 1);
    nest_open(lexer, nest_kind, token->span, outer ? outer->quoting : (Quoting){0});
    return token;
}

static Token *take_closer(Lexer *lexer, const char *at) {
    return take(lexer, nest_close(lexer, lexer_span(lexer, at, at + 1)), at, at + 1);
}

/* Scans what stopped a run of text in a format spec, other than an opening brace. */
static Token *scan_spec_end(Lexer *lexer, Nest *nest, const char *at) {
    if (*at == '}') return take_closer(lexer, at);
    if (*at != '\n') REFUSE(lexer->cx, nest->opener, "f-string: expecting '}'");
    nest->kind = NEST_FIELD; /* between single quotes, the end of the line ends the spec */
    return lexer_scan(lexer);
}

static Token *scan_fstring(Lexer *lexer, Nest *nest) {
    const char *start = lexer->cursor;
    uint32_t line = lexer->line;
    const char *end = fstring_text_end(lexer, nest);
    if (end > start) {
        Token *text = take(lexer, TOKEN_FSTRING_MIDDLE, start, end);
        text->span.line = line;
        text->is_raw = nest->quoting.is_raw;
        return text;
    }
    if (*start == '{') return take_opener(lexer, NEST_FIELD, TOKEN_FIELD_OPEN, start);
    if (nest->kind == NEST_SPEC) return scan_spec_end(lexer, nest, start);
    if (*start == '}')
        REFUSE_WITH_HINT(lexer->cx, lexer_span(lexer, start, start + 1), "write '}}' for a literal brace",
                         "f-string: single '}' is not allowed");
    int quotes = closing_quotes(start, nest->quoting);
    if (!quotes) refuse_unterminated(lexer, nest->opener, nest->quoting, "f-string");
    lexer->nest_count--;
    return take(lexer, TOKEN_FSTRING_END, start, start + quotes);
}

/* Directly inside a replacement field a colon always starts the format spec, even that of `:=`. */
static Token *take_colon(Lexer *lexer, int kind, const char *start, const char *end) {
    Nest *nest = innermost_nest(lexer);
    if (!nest || nest->kind != NEST_FIELD) return take(lexer, kind, start, end);
    nest->kind = NEST_SPEC;
    return take(lexer, TOKEN_SPEC_COLON, start, start + 1);
}

static Token *take_newline(Lexer *lexer, const char *at) {
    Token *token = take(lexer, TOKEN_NEWLINE, at, at + 1);
    lexer->line++;
    return token;
}

static Token *take_end_of_file(Lexer *lexer, const char *at) {
    if (lexer->nest_count) refuse_unclosed(lexer);
    return take(lexer, TOKEN_NEWLINE, at, at);
}

static void continue_line(Lexer *lexer, const char *backslash) {
    if (!backslash[2] && !lexer->nest_count)
        REFUSE(lexer->cx, lexer_span(lexer, backslash, backslash + 1), "unexpected end of file after '\\'");
    lexer->line++;
}

#define TAKE(kind) return take(lexer, kind, start, cursor)
#define HERE lexer_span(lexer, start, cursor)

static Token *scan_code(Lexer *lexer) {
    const char *cursor = lexer->cursor, *marker;
    for (;;) {
        const char *start = cursor;
        /*!re2c
        [ \t\f]+ | "#" [^\n\x00]* { continue; }
        "\\\n" { continue_line(lexer, start); continue; }
        "\x00" { return take_end_of_file(lexer, start); }
        "\n" {
            if (!lexer->nest_count) return take_newline(lexer, start);
            lexer->line++;
            continue;
        }

        "False"    { TAKE(TOKEN_FALSE); }
        "None"     { TAKE(TOKEN_NONE); }
        "True"     { TAKE(TOKEN_TRUE); }
        "and"      { TAKE(TOKEN_AND); }
        "as"       { TAKE(TOKEN_AS); }
        "assert"   { TAKE(TOKEN_ASSERT); }
        "async"    { TAKE(TOKEN_ASYNC); }
        "await"    { TAKE(TOKEN_AWAIT); }
        "break"    { TAKE(TOKEN_BREAK); }
        "class"    { TAKE(TOKEN_CLASS); }
        "continue" { TAKE(TOKEN_CONTINUE); }
        "def"      { TAKE(TOKEN_DEF); }
        "del"      { TAKE(TOKEN_DEL); }
        "elif"     { TAKE(TOKEN_ELIF); }
        "else"     { TAKE(TOKEN_ELSE); }
        "except"   { TAKE(TOKEN_EXCEPT); }
        "finally"  { TAKE(TOKEN_FINALLY); }
        "for"      { TAKE(TOKEN_FOR); }
        "from"     { TAKE(TOKEN_FROM); }
        "global"   { TAKE(TOKEN_GLOBAL); }
        "if"       { TAKE(TOKEN_IF); }
        "import"   { TAKE(TOKEN_IMPORT); }
        "in"       { TAKE(TOKEN_IN); }
        "is"       { TAKE(TOKEN_IS); }
        "lambda"   { TAKE(TOKEN_LAMBDA); }
        "nonlocal" { TAKE(TOKEN_NONLOCAL); }
        "not"      { TAKE(TOKEN_NOT); }
        "or"       { TAKE(TOKEN_OR); }
        "pass"     { TAKE(TOKEN_PASS); }
        "raise"    { TAKE(TOKEN_RAISE); }
        "return"   { TAKE(TOKEN_RETURN); }
        "try"      { TAKE(TOKEN_TRY); }
        "while"    { TAKE(TOKEN_WHILE); }
        "with"     { TAKE(TOKEN_WITH); }
        "yield"    { TAKE(TOKEN_YIELD); }

        [A-Za-z_] [A-Za-z0-9_]*                { TAKE(TOKEN_NAME); }
        ([A-Za-z_] [A-Za-z0-9_]*)? [\x80-\xff] { return take_unicode_name(lexer, start); }

        decimal | float          { return take_number(lexer, start, cursor, "decimal"); }
        (digits | float) 'j'     { return take_number(lexer, start, cursor, "imaginary"); }
        '0x' ("_"? [0-9a-fA-F])+ { return take_number(lexer, start, cursor, "hexadecimal"); }
        '0o' ("_"? [0-7])+       { return take_number(lexer, start, cursor, "octal"); }
        '0b' ("_"? [01])+        { return take_number(lexer, start, cursor, "binary"); }
        '0x' { REFUSE(lexer->cx, HERE, "invalid hexadecimal literal"); }
        '0o' { REFUSE(lexer->cx, HERE, "invalid octal literal"); }
        '0b' { REFUSE(lexer->cx, HERE, "invalid binary literal"); }
        digits {
            REFUSE_WITH_HINT(lexer->cx, HERE, "use an 0o prefix for octal integers",
                             "leading zeros in decimal integer literals are not permitted");
        }

        ('r' | 'u' | 'b' | 'br' | 'rb')? quote { return scan_string(lexer, start, cursor); }
        ('f' | 'fr' | 'rf') quote              { return open_fstring(lexer, start, cursor); }

        [([{] { return take_opener(lexer, NEST_BRACKET, *start, start); }
        [)\]}] { return take_closer(lexer, start); }
        ":"   { return take_colon(lexer, ':', start, cursor); }
        ":="  { return take_colon(lexer, TOKEN_WALRUS, start, cursor); }
        "->"  { TAKE(TOKEN_ARROW); }
        "..." { TAKE(TOKEN_ELLIPSIS); }
        "**"  { TAKE(TOKEN_POWER); }
        "//"  { TAKE(TOKEN_FLOOR_DIVIDE); }
        "<<"  { TAKE(TOKEN_SHIFT_LEFT); }
        ">>"  { TAKE(TOKEN_SHIFT_RIGHT); }
        "=="  { TAKE(TOKEN_EQUAL); }
        "!="  { TAKE(TOKEN_NOT_EQUAL); }
        "<="  { TAKE(TOKEN_LESS_EQUAL); }
        ">="  { TAKE(TOKEN_GREATER_EQUAL); }
        ([-+*/%@&|^] | "**" | "//" | "<<" | ">>") "=" { TAKE(TOKEN_AUGMENTED); }
        [-+*/%@&|^~<>=.,;!] { TAKE(*start); }

        * { refuse_character(lexer, start); }
        */
    }
}

Token *lexer_scan(Lexer *lexer) {
    Nest *nest = innermost_nest(lexer);
    if (nest && (nest->kind == NEST_FSTRING || nest->kind == NEST_SPEC)) return scan_fstring(lexer, nest);
    return scan_code(lexer);
}
