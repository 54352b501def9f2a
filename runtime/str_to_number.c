/* Python's int(text) and float(text), for ASCII digits. */
#include <locale.h>
#include <math.h>
#include <stdlib.h>

#include "runtime/format.h"
#include "runtime/thread.h"

typedef struct {
    const char *at, *end;
} Cursor;

static Cursor without_spaces(const AkcObject *string) {
    static const char spaces[] = " \t\n\v\f\r";
    Cursor text = {string->data, string->data + string->length};
    while (text.at < text.end && is_one_of(*text.at, spaces)) text.at++;
    while (text.at < text.end && is_one_of(text.end[-1], spaces)) text.end--;
    return text;
}

static bool accept(Cursor *text, const char *set) {
    bool found = text->at < text->end && is_one_of(*text->at, set);
    text->at += found;
    return found;
}

static bool accept_minus(Cursor *text) {
    return accept(text, "+-") && text->at[-1] == '-';
}

/* Returns the next digit or -1. An underscore may stand between two digits. */
static int accept_digit(Cursor *text, bool follows_digit) {
    if (follows_digit && text->end - text->at > 1 && text->at[0] == '_' && is_digit(text->at[1])) text->at++;
    return text->at < text->end && is_digit(*text->at) ? *text->at++ - '0' : -1;
}

/* Saturates. Returns false if there are no digits. */
static bool read_magnitude(Cursor *text, uint64_t *value) {
    bool any = false;
    *value = 0;
    for (int digit; (digit = accept_digit(text, any)) >= 0; any = true)
        *value = *value > (UINT64_MAX - 9) / 10 ? UINT64_MAX : *value * 10 + digit;
    return any;
}

static int64_t copy_digits(Cursor *text, Writer *out) {
    int64_t count = 0;
    for (int digit; (digit = accept_digit(text, count > 0)) >= 0; count++) akc_write_char(out, (char)('0' + digit));
    return count;
}

static int32_t refuse(AkcThread *thread, int64_t site, const char *kind, const char *problem, const AkcObject *string) {
    Writer quoted = {0};
    akc_write_quoted(&quoted, string);
    akc_fail(thread, site, kind, "%s: %s", problem, quoted.failed ? "..." : quoted.data);
    free(quoted.data);
    return FAILED;
}

int32_t akc_rt_string_to_int(AkcThread *thread, int64_t site, AkcObject *string, int64_t *result) {
    Cursor text = without_spaces(string);
    bool negative = accept_minus(&text);
    uint64_t magnitude;
    if (!read_magnitude(&text, &magnitude) || text.at != text.end)
        return refuse(thread, site, "ValueError", "invalid literal for int() with base 10", string);
    if (magnitude > (uint64_t)INT64_MAX + negative)
        return refuse(thread, site, "OverflowError", "the integer does not fit in 64 bits", string);
    *result = (int64_t)(negative ? -magnitude : magnitude);
    return OK;
}

double akc_read_real(const char *text, char **end) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    double value = plain ? strtod_l(text, end, plain) : strtod(text, end);
    if (plain) freelocale(plain);
    return value;
}

/* In either case. To strncasecmp in a Turkish locale, "INF" is not "inf". */
static bool is_word(Cursor text, const char *word) {
    while (text.at < text.end && (*text.at | 0x20) == *word) text.at++, word++;
    return text.at == text.end && !*word;
}

/* Rewrites a number without its decimal point, which strtod would read by the locale. */
static bool rewrite_decimal(Cursor text, Writer *out) {
    int64_t whole_digits = copy_digits(&text, out);
    int64_t decimals = accept(&text, ".") ? copy_digits(&text, out) : 0;
    int64_t exponent = 0;
    if (accept(&text, "eE")) {
        bool negative = accept_minus(&text);
        uint64_t magnitude;
        if (!read_magnitude(&text, &magnitude)) return false;
        exponent = magnitude > INT64_MAX / 2 ? INT64_MAX / 2 : (int64_t)magnitude;
        if (negative) exponent = -exponent;
    }
    akc_write_printf(out, "e%lld", (long long)(exponent - decimals));
    return whole_digits + decimals > 0 && text.at == text.end;
}

static int32_t read_decimal(AkcThread *thread, int64_t site, const AkcObject *string, Cursor text, double *result) {
    Writer plain = {0};
    bool valid = rewrite_decimal(text, &plain);
    if (valid && !plain.failed) *result = strtod(plain.data, NULL);
    free(plain.data);
    if (!valid) return refuse(thread, site, "ValueError", "could not convert string to float", string);
    return plain.failed ? akc_fail_no_memory(thread, site) : OK;
}

int32_t akc_rt_string_to_float(AkcThread *thread, int64_t site, AkcObject *string, double *result) {
    Cursor text = without_spaces(string);
    bool negative = accept_minus(&text);
    double magnitude = is_word(text, "nan") ? NAN : INFINITY;
    bool is_named = is_word(text, "nan") || is_word(text, "inf") || is_word(text, "infinity");
    if (!is_named && read_decimal(thread, site, string, text, &magnitude)) return FAILED;
    *result = negative ? -magnitude : magnitude;
    return OK;
}
