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

/* Two rounds of multiplying and folding, with the constants of SplitMix64. */
static uint64_t scramble(uint64_t bits) {
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
}

uint64_t hash_mix(uint64_t seed, uint64_t word) {
    return scramble((seed + 1) * 0x9e3779b97f4a7c15 + word);
}

/* Most keys are one pointer. Their hash loses nothing, so it can stand for them. */
static inline uint64_t hash_of(const void *key, size_t size) {
    uint64_t word;
    if (size != sizeof word) return XXH3_64bits(key, size);
    memcpy(&word, key, sizeof word);
    return scramble(word);
}

static inline MapEntry *probe(const Map *map, const void *key, size_t size, uint64_t hash) {
    for (size_t i = hash;; i++) {
        MapEntry *entry = &map->entries[i & (map->capacity - 1)];
        if (!entry->key) return entry;
        if (entry->hash == hash && entry->size == size && (size == sizeof hash || memcmp(entry->key, key, size) == 0))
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
    uint64_t hash = hash_of(key, size);
    MapEntry *entry = probe(map, key, size, hash);
    if (!entry->key) {
        *entry = (MapEntry){arena_string(map->arena, key, size), size, hash, NULL};
        map->count++;
    }
    return entry;
}

void *map_get(const Map *map, const void *key, size_t size) {
    return map->count ? probe(map, key, size, hash_of(key, size))->value : NULL;
}

void **map_slot(Map *map, const void *key, size_t size) {
    return &find_or_add(map, key, size)->value;
}

const char *map_intern(Map *map, const char *text, size_t length) {
    return find_or_add(map, length ? text : "", length)->key;
}
