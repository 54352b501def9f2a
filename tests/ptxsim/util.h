/* Small tools that the whole simulator uses: an arena, name patterns and bit casts. */
#ifndef PTXSIM_UTIL_H
#define PTXSIM_UTIL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, format_index + 1)))

typedef struct {
    struct ArenaBlock *blocks;
    char *next, *end;
} Arena;

/* Returns zeroed memory that lives until arena_free. Large requests are aligned to a cache line. */
void *arena_allocate(Arena *arena, size_t size);
char *arena_string(Arena *arena, const char *text, size_t length);
void arena_free(Arena *arena);
#define NEW(arena, type, count) ((type *)arena_allocate(arena, sizeof(type) * (count)))

/* Makes room for one more item in an array that has only ever grown this way. */
void *arena_grow(Arena *arena, void *items, size_t count, size_t item_size);
#define PUSH(arena, items, count) ((items) = arena_grow(arena, items, count, sizeof *(items)), &(items)[(count)++])

/* Zeroed memory for the simulator's own records. Aborts if there is none. */
void *must_allocate(size_t size);

/* Matches as a shell expands braces: "add{,.rn}.f64 neg.f64" matches add.f64, add.rn.f64 and neg.f64. */
bool matches(const char *patterns, const char *name);

/* The position of `word` in a list such as "up down bfly", or -1. */
int word_index(const char *words, const char *word);

/* Reads a decimal number of up to 9 digits and moves `text` past it. Returns -1 if there is none. */
int scan_number(const char **text);
/* Reads the whole of "8.7" as 87. Returns -1 for any other form. */
int parse_dotted(const char *text);

/* Writes one line to standard error, marked as the simulator's. */
PRINTF_LIKE(1) void complain(const char *format, ...);

static inline bool same(const char *a, const char *b) {
    return strcmp(a, b) == 0;
}

static inline uint64_t align_up(uint64_t value, uint64_t alignment) {
    return (value + alignment - 1) / alignment * alignment;
}

static inline uint64_t low_bits(unsigned count) {
    return count >= 64 ? UINT64_MAX : (UINT64_C(1) << count) - 1;
}

static inline int64_t sign_extend(uint64_t value, unsigned bits) {
    return (int64_t)(value << (64 - bits)) >> (64 - bits);
}

static inline double f64(uint64_t bits) {
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline float f32(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline uint64_t f64_bits(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline uint32_t f32_bits(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

#endif
