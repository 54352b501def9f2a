/* The stack of open brackets, f-strings and replacement fields. */
#include "frontend/syntax/lexer.h"

void nest_open(Lexer *lexer, NestKind kind, Span opener, Quoting quoting) {
    if (lexer->nest_count == MOST_BRACKETS)
        REFUSE_WITH_HINT(lexer->cx, opener, "give the inner parts names of their own",
                         "too many nested parentheses (the limit is %d)", MOST_BRACKETS);
    lexer->nests[lexer->nest_count++] = (Nest){kind, opener, quoting};
}

static char closer_of(char opener) {
    return opener == '(' ? ')' : opener == '[' ? ']' : '}';
}

static _Noreturn void refuse_mismatch(Context *cx, Span opener, Span closer) {
    const char *where = opener.line == closer.line ? "" : arena_printf(&cx->arena, " on line %u", opener.line);
    REFUSE(cx, closer, "closing parenthesis '%c' does not match opening parenthesis '%c'%s", *span_text(closer),
           *span_text(opener), where);
}

int nest_close(Lexer *lexer, Span closer) {
    const Nest *nest = innermost_nest(lexer);
    char mark = *span_text(closer);
    if (!nest) REFUSE(lexer->cx, closer, "unmatched '%c'", mark);
    if (mark != closer_of(*span_text(nest->opener))) refuse_mismatch(lexer->cx, nest->opener, closer);
    lexer->nest_count--;
    return nest->kind == NEST_BRACKET ? mark : TOKEN_FIELD_CLOSE;
}

void refuse_unclosed(Lexer *lexer) {
    Span opener = innermost_nest(lexer)->opener;
    char mark = *span_text(opener);
    const char *hint = arena_printf(&lexer->cx->arena, "add the missing '%c'", closer_of(mark));
    REFUSE_WITH_HINT(lexer->cx, opener, hint, "'%c' was never closed", mark);
}
