#include "support/arena.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* The sanitiser is told which bytes are in use, so that it sees an overrun or a stale pointer inside a chunk. */
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
enum { GAP = 16 };
#else
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)0)
enum { GAP = 0 };
#endif

enum { CHUNK_BYTES = 120 * 1024, HUGE_PAGE_BYTES = 2 << 20, LARGE_CHUNK_BYTES = 16 << 20 };

struct ArenaChunk {
    ArenaChunk *previous;
    size_t size;
    _Alignas(ARENA_ALIGNMENT) char data[];
};

static void use_chunk(Arena *arena, ArenaChunk *chunk, size_t used) {
    arena->chunk = chunk;
    arena->start = chunk ? chunk->data : NULL;
    arena->room = chunk ? chunk->size : 0;
    arena->used = used;
}

static void ask_for_huge_pages(ArenaChunk *chunk) {
    size_t skipped = -(uintptr_t)chunk->data % HUGE_PAGE_BYTES;
    madvise(chunk->data + skipped, (chunk->size - skipped) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES, MADV_HUGEPAGE);
}

/* A large program's time would otherwise go on page faults and misses of the TLB. */
static void add_chunk(Arena *arena, size_t size) {
    size_t least = arena->only_grows && arena->held >= LARGE_CHUNK_BYTES ? LARGE_CHUNK_BYTES : CHUNK_BYTES;
    if (size < least) size = least;
    arena->is_over_limit = arena->limit && arena->held + size > arena->limit;
    ArenaChunk *chunk = arena->is_over_limit ? NULL : malloc(sizeof *chunk + size);
    if (!chunk) {
        if (arena->on_exhausted) arena->on_exhausted(arena->owner);
        abort();
    }
    *chunk = (ArenaChunk){arena->chunk, size};
    if (size >= LARGE_CHUNK_BYTES) ask_for_huge_pages(chunk);
    use_chunk(arena, chunk, 0);
    arena->held += size;
    ASAN_POISON_MEMORY_REGION(chunk->data, size);
}

void *arena_alloc_slowly(Arena *arena, size_t size) {
    size_t room = (size + GAP + ARENA_ALIGNMENT - 1) & ~(size_t)(ARENA_ALIGNMENT - 1);
    if (!arena->chunk || room > arena->chunk->size - arena->used) add_chunk(arena, room);
    void *memory = arena->chunk->data + arena->used;
    arena->used += room;
    ASAN_UNPOISON_MEMORY_REGION(memory, size);
    return memset(memory, 0, size);
}

void *arena_copy(Arena *arena, const void *data, size_t size) {
    void *copy = arena_alloc(arena, size);
    return size ? memcpy(copy, data, size) : copy;
}

char *arena_string(Arena *arena, const char *text, size_t length) {
    char *copy = arena_alloc(arena, length + 1);
    return length ? memcpy(copy, text, length) : copy;
}

char *arena_printf(Arena *arena, const char *format, ...) {
    va_list args;
    va_start(args, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, args) + 1;
    va_end(args);
    char *text = arena_alloc(arena, size);
    va_start(args, format);
    vsnprintf(text, size, format, args);
    va_end(args);
    return text;
}

ArenaMark arena_mark(const Arena *arena) {
    return (ArenaMark){arena->chunk, arena->used};
}

void arena_release(Arena *arena, ArenaMark mark) {
    while (arena->chunk != mark.chunk) {
        ArenaChunk *previous = arena->chunk->previous;
        arena->held -= arena->chunk->size;
        free(arena->chunk);
        arena->chunk = previous;
    }
    use_chunk(arena, mark.chunk, mark.used);
    if (mark.chunk) ASAN_POISON_MEMORY_REGION(mark.chunk->data + mark.used, mark.chunk->size - mark.used);
}

void arena_free(Arena *arena) {
    arena_release(arena, (ArenaMark){0});
}

void *vec_grow(Arena *arena, void *items, int count, int *capacity, size_t item_size) {
    *capacity = count < 2 ? 4 : 2 * count;
    void *grown = arena_alloc(arena, (size_t)*capacity * item_size);
    return count ? memcpy(grown, items, (size_t)count * item_size) : grown;
}
