/* A hash map from byte strings to pointers, in an arena. */
#ifndef AKC_SUPPORT_MAP_H
#define AKC_SUPPORT_MAP_H

#include "support/arena.h"

typedef struct MapEntry MapEntry;

/* Start one as `Map map = {.arena = arena}`. */
typedef struct {
    Arena *arena;
    MapEntry *entries;
    size_t count, capacity;
} Map;

/* Returns the value stored under a key, or NULL. */
void *map_get(const Map *map, const void *key, size_t size);
/* Returns where a key's value is stored, adding a NULL one if need be. The address holds until the next addition. */
void **map_slot(Map *map, const void *key, size_t size);
/* Returns the one NUL-terminated copy of a string, so that equal strings are equal pointers. */
const char *map_intern(Map *map, const char *text, size_t length);

uint64_t hash_mix(uint64_t seed, uint64_t word);

#endif
