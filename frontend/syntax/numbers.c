/* The values of numeric literals, whose form the scanner has checked. */
#include <stdio.h>
#include <stdlib.h>

#include "frontend/syntax/literals.h"

static char lower(char letter) {
    return letter | 0x20;
}

static unsigned prefix_base(const char *text, const char *end) {
    if (end - text < 2) return 10;
    return lower(text[1]) == 'x' ? 16 : lower(text[1]) == 'o' ? 8 : lower(text[1]) == 'b' ? 2 : 10;
}

static void read_integer(Expr *number, const char *at, const char *end, unsigned base) {
    uint64_t value = 0;
    bool too_large = false;
    for (; at < end; at++) {
        if (*at == '_') continue;
        unsigned digit = *at <= '9' ? *at - '0' : lower(*at) - 'a' + 10;
        too_large |= __builtin_mul_overflow(value, base, &value);
        too_large |= __builtin_add_overflow(value, digit, &value);
    }
    number->kind = EXPR_INT;
    number->integer.value = value;
    number->integer.too_large = too_large;
}

/* Saturates far beyond the length of any source, so that no run of digits can bring the value back into range. */
static long long read_exponent(const char *at, const char *end) {
    long long exponent = 0, sign = *at == '-' ? -1 : 1;
    for (; at < end; at++)
        if (*at >= '0' && *at <= '9' && exponent < (1LL << 40)) exponent = 10 * exponent + (*at - '0');
    return sign * exponent;
}

/* strtod takes its decimal point from the locale, so it is given none: 1.25e3 goes in as 125e1. */
static double read_real(Context *cx, const char *at, const char *end) {
    enum { EXPONENT_BYTES = 24 };
    char *digits = arena_alloc(&cx->arena, (size_t)(end - at) + EXPONENT_BYTES), *out = digits;
    long long exponent = 0;
    for (bool in_fraction = false; at < end && lower(*at) != 'e'; at++) {
        if (*at == '.') in_fraction = true;
        if (*at == '.' || *at == '_') continue;
        *out++ = *at;
        exponent -= in_fraction;
    }
    if (at < end) exponent += read_exponent(at + 1, end);
    snprintf(out, EXPONENT_BYTES, "e%lld", exponent);
    return strtod(digits, NULL);
}

static bool is_whole(const char *at, const char *end) {
    while (at < end && (*at == '_' || (*at >= '0' && *at <= '9'))) at++;
    return at == end;
}

Expr *number_literal(Context *cx, Span token) {
    const char *text = span_text(token), *end = token.source->text + token.end;
    Expr *number = NEW(&cx->arena, Expr);
    number->span = token;
    unsigned base = prefix_base(text, end);
    if (base != 10) {
        read_integer(number, text + 2, end, base);
    } else if (is_whole(text, end)) {
        read_integer(number, text, end, base);
    } else {
        bool is_imaginary = lower(end[-1]) == 'j';
        number->kind = is_imaginary ? EXPR_IMAGINARY : EXPR_FLOAT;
        number->real = read_real(cx, text, end - is_imaginary);
    }
    return number;
}
