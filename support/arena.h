/* Arenas, and the growable array that lives in one.
 *
 * Everything a compilation makes dies with its arena, so no pass calls free and an error may unwind from anywhere. */
#ifndef AKC_SUPPORT_ARENA_H
#define AKC_SUPPORT_ARENA_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { ARENA_ALIGNMENT = 16 };

typedef struct ArenaChunk ArenaChunk;

/* A zeroed Arena is empty and ready. */
typedef struct Arena {
    ArenaChunk *chunk;
    char *start; /* of that chunk's data */
    size_t used, room;
    size_t held, limit; /* the bytes of all its chunks; a limit of 0 is none */
    bool is_over_limit;
    bool only_grows;                   /* so large chunks are not made and freed over and over */
    void (*on_exhausted)(void *owner); /* must not return */
    void *owner;
} Arena;

typedef struct {
    ArenaChunk *chunk;
    size_t used;
} ArenaMark;

/* Returns zeroed memory, never NULL. */
void *arena_alloc_slowly(Arena *arena, size_t size) __attribute__((returns_nonnull));

/* In line, so that clearing a struct takes a few stores. */
__attribute__((returns_nonnull)) static inline void *arena_alloc(Arena *arena, size_t size) {
#if !defined(__SANITIZE_ADDRESS__) && !defined(__clang_analyzer__)
    if (__builtin_constant_p(size) && size && size + ARENA_ALIGNMENT <= arena->room - arena->used) {
        void *memory = arena->start + arena->used;
        arena->used += (size + ARENA_ALIGNMENT - 1) & ~(size_t)(ARENA_ALIGNMENT - 1);
        return __builtin_memset(memory, 0, size);
    }
#endif
    return arena_alloc_slowly(arena, size);
}

void *arena_copy(Arena *arena, const void *data, size_t size) __attribute__((returns_nonnull));
char *arena_string(Arena *arena, const char *text, size_t length) __attribute__((returns_nonnull));
char *arena_printf(Arena *arena, const char *format, ...) __attribute__((format(printf, 2, 3), returns_nonnull));
ArenaMark arena_mark(const Arena *arena);
void arena_release(Arena *arena, ArenaMark mark);
void arena_free(Arena *arena);

#define NEW(arena, T) ((T *)arena_alloc(arena, sizeof(T)))
#define NEW_ARRAY(arena, T, count) ((T *)arena_alloc(arena, sizeof(T) * (size_t)(count)))
#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

/* A growable array. A zeroed one is empty. */
#define VEC(T)                                                                                                         \
    struct {                                                                                                           \
        T *items;                                                                                                      \
        int count, capacity;                                                                                           \
    }

void *vec_grow(Arena *arena, void *items, int count, int *capacity, size_t item_size) __attribute__((returns_nonnull));

/* The item is evaluated first, so computing it may itself push to the same array. */
#define PUSH(arena, vec, ...)                                                                                          \
    do {                                                                                                               \
        __typeof__(*(vec).items) pushed_ = __VA_ARGS__;                                                                \
        if ((vec).count >= (vec).capacity)                                                                             \
            (vec).items = vec_grow(arena, (vec).items, (vec).count, &(vec).capacity, sizeof pushed_);                  \
        (vec).items[(vec).count++] = pushed_;                                                                          \
    } while (0)

/* Runs the statement that follows with `i` over the indices of an array. */
#define EACH(i, vec) for (int i = 0; i < (vec).count; i++)

#endif
