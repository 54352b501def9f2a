/* From the text of a literal to its value. */
#ifndef AKC_FRONTEND_SYNTAX_LITERALS_H
#define AKC_FRONTEND_SYNTAX_LITERALS_H

#include "frontend/syntax/build.h"

/* numbers.c */
Expr *number_literal(Context *cx, Span token);

/* escapes.c */
/* How the text between the quotes is read. */
enum { TEXT_RAW = 1, TEXT_BYTES = 2, TEXT_DOUBLED_BRACES = 4 };
/* Returns a STRING or BYTES node with the span `token`, whose value is written from `start` to `end`. */
Expr *unescape(Context *cx, Span token, const char *start, const char *end, unsigned flags);

/* strings.c */
Expr *string_literal(Context *cx, Span token);
Expr *fstring_text(Context *cx, Span token, bool is_raw);
/* Concatenates literals that stand side by side. */
Expr *join_strings(Context *cx, Span span, ExprList pieces);
/* Returns one flat FSTRING, with neighbouring texts merged and empty ones dropped. */
Expr *join_fstring(Context *cx, Span span, ExprList pieces);
/* Expands `{x = }` into an FSTRING of the text "x = " and the field. */
Expr *echo_field(Context *cx, Expr *field, Span equals);
/* Returns the letter of `!r`, `!s` or `!a`. */
char field_conversion(Context *cx, Span written, Name name);

#endif
