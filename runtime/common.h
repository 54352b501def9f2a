/* Small things that the whole runtime uses. */
#ifndef AKC_RUNTIME_COMMON_H
#define AKC_RUNTIME_COMMON_H

#include <string.h>

#include "runtime/calls.h"

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

enum { CACHE_LINE = 64, KIB = 1024, MIB = 1024 * KIB };

/* The status of a function that can fail. */
enum { OK, FAILED };

static inline int64_t min64(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static inline int64_t max64(int64_t a, int64_t b) {
    return a > b ? a : b;
}

/* For a >= 0 and b > 0. */
static inline int64_t divide_up(int64_t a, int64_t b) {
    return a / b + (a % b != 0);
}

static inline int64_t round_up(int64_t a, int64_t multiple) {
    return divide_up(a, multiple) * multiple;
}

static inline bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static inline bool is_one_of(char c, const char *set) {
    return c && strchr(set, c);
}

static inline AkcObject *word_as_object(uint64_t word) {
    return (AkcObject *)(uintptr_t)word;
}

/* Fills in the reason, and returns false. */
bool akc_refuse(AkcReason *why, const char *format, ...) PRINTF_LIKE(2);

#endif
