/* The arena, name patterns and messages. */
#include "util.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { ARENA_BLOCK_SIZE = 1 << 16, CACHE_LINE = 64 };

struct ArenaBlock {
    struct ArenaBlock *next;
};

void *must_allocate(size_t size) {
    void *memory = calloc(1, size ? size : 1);
    if (memory) return memory;
    complain("the host is out of memory");
    abort();
}

void *arena_allocate(Arena *arena, size_t size) {
    size_t alignment = size >= CACHE_LINE ? CACHE_LINE : sizeof(uint64_t);
    if (!arena->blocks || size + alignment > (size_t)(arena->end - arena->next)) {
        size_t capacity = size + ARENA_BLOCK_SIZE;
        struct ArenaBlock *block = must_allocate(capacity);
        block->next = arena->blocks;
        *arena = (Arena){block, (char *)(block + 1), (char *)block + capacity};
    }
    char *start = arena->next + (-(uintptr_t)arena->next & (alignment - 1));
    arena->next = start + size;
    return start;
}

char *arena_string(Arena *arena, const char *text, size_t length) {
    return memcpy(arena_allocate(arena, length + 1), text, length);
}

void *arena_grow(Arena *arena, void *items, size_t count, size_t item_size) {
    if (count == 0) return arena_allocate(arena, item_size);
    bool is_full = (count & (count - 1)) == 0;
    return is_full ? memcpy(arena_allocate(arena, 2 * count * item_size), items, count * item_size) : items;
}

void arena_free(Arena *arena) {
    for (struct ArenaBlock *block = arena->blocks, *next; block; block = next) {
        next = block->next;
        free(block);
    }
}

static bool matches_first(const char *pattern, const char *name) {
    for (; *pattern != '{'; pattern++, name++) {
        if (*pattern == ' ' || !*pattern) return !*name;
        if (*pattern != *name) return false;
    }
    const char *rest = strchr(pattern, '}') + 1;
    for (const char *choice = pattern + 1; choice < rest;) {
        size_t length = strcspn(choice, ",}");
        if (strncmp(choice, name, length) == 0 && matches_first(rest, name + length)) return true;
        choice += length + 1;
    }
    return false;
}

static const char *next_word(const char *words) {
    const char *space = strchr(words, ' ');
    return space ? space + 1 : NULL;
}

int word_index(const char *words, const char *word) {
    for (int index = 0; words; words = next_word(words), index++)
        if (matches_first(words, word)) return index;
    return -1;
}

bool matches(const char *patterns, const char *name) {
    return word_index(patterns, name) >= 0;
}

int scan_number(const char **text) {
    size_t digits = strspn(*text, "0123456789");
    if (digits == 0 || digits > 9) return -1;
    int number = strtol(*text, NULL, 10);
    *text += digits;
    return number;
}

int parse_dotted(const char *text) {
    int major = scan_number(&text);
    return major > 0 && major < 100 && matches(".{0,1,2,3,4,5,6,7,8,9}", text) ? major * 10 + text[1] - '0' : -1;
}

void complain(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("ptxsim: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
}
