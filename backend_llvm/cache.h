/* The disk cache: a folder with a file for each key.
 *
 * Nothing here raises or prints. Whatever goes wrong, a load is a miss and a store does nothing. Any thread or process
 * may call these at any time. */
#ifndef AKC_BACKEND_LLVM_CACHE_H
#define AKC_BACKEND_LLVM_CACHE_H

#include <sys/stat.h>

#include "support/arena.h"

enum { DIGEST_BYTES = 20, ENTRY_NAME_LENGTH = 2 * DIGEST_BYTES };

typedef struct {
    uint8_t bytes[DIGEST_BYTES];
} Digest;

typedef struct {
    const char *folder;
    int64_t most_bytes;
} Cache;

/* ---- cache.c */
/* The cache that the environment names, or NULL. It touches no file. */
const Cache *cache_of_user(Arena *arena);
/* Returns a copy for the caller to free, or NULL. */
char *cache_load(const Cache *cache, Digest key, size_t *size);
void cache_store(const Cache *cache, Digest key, const char *data, size_t size);
/* Opens a plain file of the folder, if it is the user's and nobody else can write it. Returns -1 otherwise. */
int open_trusted(int folder, const char *name, int flags, struct stat *status);

/* ---- cache_size.c */
/* Accounts for an entry that is about to be written, and evicts others if need be. False if it must not be written. */
bool cache_make_room(const Cache *cache, int folder, size_t size);

#endif
