#include "support/map.h"

#define XXH_INLINE_ALL
#include <string.h>
#include <xxhash.h>

struct MapEntry {
    const char *key;
    size_t size;
    uint64_t hash;
    void *value;
};

uint64_t hash_mix(uint64_t seed, uint64_t word) {
    return XXH64(&word, sizeof word, seed);
}

static MapEntry *probe(const Map *map, const void *key, size_t size, uint64_t hash) {
    for (size_t i = hash;; i++) {
        MapEntry *entry = &map->entries[i & (map->capacity - 1)];
        if (!entry->key || (entry->hash == hash && entry->size == size && memcmp(entry->key, key, size) == 0))
            return entry;
    }
}

static void grow(Map *map) {
    Map old = *map;
    map->capacity = old.capacity ? 2 * old.capacity : 16;
    map->entries = NEW_ARRAY(map->arena, MapEntry, map->capacity);
    for (size_t i = 0; i < old.capacity; i++) {
        const MapEntry *entry = &old.entries[i];
        if (entry->key) *probe(map, entry->key, entry->size, entry->hash) = *entry;
    }
}

static MapEntry *find_or_add(Map *map, const void *key, size_t size) {
    if (2 * map->count >= map->capacity) grow(map);
    uint64_t hash = XXH3_64bits(key, size);
    MapEntry *entry = probe(map, key, size, hash);
    if (!entry->key) {
        *entry = (MapEntry){arena_string(map->arena, key, size), size, hash, NULL};
        map->count++;
    }
    return entry;
}

void *map_get(const Map *map, const void *key, size_t size) {
    return map->count ? probe(map, key, size, XXH3_64bits(key, size))->value : NULL;
}

void **map_slot(Map *map, const void *key, size_t size) {
    return &find_or_add(map, key, size)->value;
}

const char *map_intern(Map *map, const char *text, size_t length) {
    return find_or_add(map, length ? text : "", length)->key;
}
