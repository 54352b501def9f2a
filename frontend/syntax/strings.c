/* String literals, their implicit concatenation, and the parts of f-strings. */
#include "frontend/syntax/literals.h"
#include "frontend/syntax/refuse.h"

Expr *string_literal(Context *cx, Span token) {
    const char *start = span_text(token), *end = token.source->text + token.end;
    unsigned flags = 0;
    for (; *start != '"' && *start != '\''; start++) {
        if (*start == 'r' || *start == 'R') flags |= TEXT_RAW;
        if (*start == 'b' || *start == 'B') flags |= TEXT_BYTES;
    }
    int quotes = end - start >= 6 && start[1] == start[0] ? 3 : 1;
    return unescape(cx, token, start + quotes, end - quotes, flags);
}

Expr *fstring_text(Context *cx, Span token, bool is_raw) {
    unsigned flags = TEXT_DOUBLED_BRACES | (is_raw ? TEXT_RAW : 0);
    return unescape(cx, token, span_text(token), token.source->text + token.end, flags);
}

static Expr *blank_expr(Context *cx, ExprKind kind, Span span) {
    return arena_copy(&cx->arena, &(Expr){.kind = kind, .span = span}, sizeof(Expr));
}

/* Concatenates a run of one or more STRING nodes, or of BYTES nodes. */
static Expr *merge_texts(Context *cx, Expr **texts, int count) {
    if (count == 1) return texts[0];
    Expr *merged = blank_expr(cx, texts[0]->kind, span_through(texts[0]->span, texts[count - 1]->span));
    for (int i = 0; i < count; i++) merged->string.length += texts[i]->string.length;
    char *out = arena_alloc(&cx->arena, merged->string.length + 1);
    merged->string.bytes = out;
    for (int i = 0; i < count; i++) out = mempcpy(out, texts[i]->string.bytes, texts[i]->string.length);
    return merged;
}

static ExprList flatten(Context *cx, ExprList pieces) {
    ExprList parts = {0};
    EACH (i, pieces) {
        Expr *piece = pieces.items[i];
        if (piece->kind == EXPR_FSTRING)
            EACH (j, piece->items) PUSH(&cx->arena, parts, piece->items.items[j]);
        else if (piece->kind != EXPR_STRING || piece->string.length)
            PUSH(&cx->arena, parts, piece);
    }
    return parts;
}

Expr *join_fstring(Context *cx, Span span, ExprList pieces) {
    Expr *joined = blank_expr(cx, EXPR_FSTRING, span);
    ExprList parts = flatten(cx, pieces);
    for (int i = 0; i < parts.count;) {
        int run = 0;
        while (i + run < parts.count && parts.items[i + run]->kind == EXPR_STRING) run++;
        PUSH(&cx->arena, joined->items, run ? merge_texts(cx, parts.items + i, run) : parts.items[i]);
        i += run ? run : 1;
    }
    return joined;
}

Expr *join_strings(Context *cx, Span span, ExprList pieces) {
    bool is_formatted = false;
    EACH (i, pieces) {
        if ((pieces.items[i]->kind == EXPR_BYTES) != (pieces.items[0]->kind == EXPR_BYTES))
            REFUSE(cx, pieces.items[i]->span, "cannot mix bytes and nonbytes literals");
        is_formatted |= pieces.items[i]->kind == EXPR_FSTRING;
    }
    return is_formatted ? join_fstring(cx, span, pieces) : merge_texts(cx, pieces.items, pieces.count);
}

Expr *echo_field(Context *cx, Expr *field, Span equals) {
    Span written = span_through(field->span, equals);
    written.start++;
    written.end += (uint32_t)strspn(written.source->text + written.end, " \t\f\n");
    if (!field->formatted.conversion && !field->formatted.spec) field->formatted.conversion = 'r';
    Expr *pair = blank_expr(cx, EXPR_FSTRING, field->span);
    PUSH(&cx->arena, pair->items,
         unescape(cx, written, span_text(written), written.source->text + written.end, TEXT_RAW));
    PUSH(&cx->arena, pair->items, field);
    return pair;
}

char field_conversion(Context *cx, Span written, Name name) {
    if (name[1] || !strchr("sra", name[0]))
        REFUSE(cx, written, "f-string: invalid conversion character '%s': expected 's', 'r', or 'a'", name);
    if (written.end - written.start != 2)
        REFUSE(cx, written, "f-string: conversion type must come right after the exclamation mark");
    return name[0];
}
