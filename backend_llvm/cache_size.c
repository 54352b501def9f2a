/* Keeps the cache within its size.
 *
 * The file `akc-usage` has a byte for each block that entries take. A writer appends to it, which needs no lock, and
 * its length then says whether the cache is full. Only then is the folder listed: the least recently used entries go
 * until a quarter is free, and the length is set to the truth. */
#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "backend_llvm/cache.h"

enum { BLOCK_BYTES = 4096 };

typedef struct {
    char name[2 * ENTRY_NAME_LENGTH];
    struct timespec used;
    int64_t blocks;
} Entry;

typedef struct {
    Entry *items;
    size_t count, capacity;
    int64_t blocks;
} Listing;

static int64_t blocks_for(int64_t bytes) {
    return bytes / BLOCK_BYTES + 1;
}

/* The folder may hold files that are not ours. A draft counts, since a writer that was killed leaves one. */
static bool is_entry_or_draft(const char *name) {
    if (strspn(name, "0123456789abcdef") != ENTRY_NAME_LENGTH || strlen(name) >= sizeof(Entry){0}.name) return false;
    const char *suffix = name + ENTRY_NAME_LENGTH;
    return !*suffix || (*suffix == '.' && strchr(suffix + 1, '.') && !suffix[strspn(suffix, ".0123456789abcdef")]);
}

static bool add_entry(Listing *listing, const char *name, const struct stat *status) {
    if (listing->count == listing->capacity) {
        Entry *grown = realloc(listing->items, (listing->capacity = 2 * listing->capacity + 64) * sizeof(Entry));
        if (!grown) return false;
        listing->items = grown;
    }
    Entry *entry = &listing->items[listing->count++];
    *entry = (Entry){.used = status->st_mtim, .blocks = blocks_for(status->st_size)};
    memcpy(entry->name, name, strlen(name));
    listing->blocks += entry->blocks;
    return true;
}

static bool list_entries(int folder, Listing *listing) {
    int own = openat(folder, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *stream = own < 0 ? NULL : fdopendir(own);
    if (!stream) {
        if (own >= 0) close(own);
        return false;
    }
    bool is_whole = true;
    struct stat status;
    for (const struct dirent *found = readdir(stream); found && is_whole; found = readdir(stream))
        if (is_entry_or_draft(found->d_name) && fstatat(folder, found->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
            S_ISREG(status.st_mode))
            is_whole = add_entry(listing, found->d_name, &status);
    closedir(stream);
    return is_whole;
}

static int by_last_use(const void *a, const void *b) {
    struct timespec x = ((const Entry *)a)->used, y = ((const Entry *)b)->used;
    return x.tv_sec != y.tv_sec ? (x.tv_sec > y.tv_sec) - (x.tv_sec < y.tv_sec) : (int)(x.tv_nsec - y.tv_nsec);
}

/* Returns the blocks that remain, or -1. */
static int64_t evict_down_to(int folder, int64_t blocks) {
    Listing listing = {0};
    if (!list_entries(folder, &listing)) listing.blocks = -1;
    if (listing.items) qsort(listing.items, listing.count, sizeof(Entry), by_last_use);
    for (size_t i = 0; listing.items && i < listing.count && listing.blocks > blocks; i++) {
        unlinkat(folder, listing.items[i].name, 0);
        listing.blocks -= listing.items[i].blocks;
    }
    free(listing.items);
    return listing.blocks;
}

static bool append_blocks(int usage, int64_t blocks) {
    char *zeros = calloc((size_t)blocks, 1);
    bool is_written = zeros && write(usage, zeros, (size_t)blocks) == blocks;
    free(zeros);
    return is_written;
}

/* Writing past `ulimit -f` would kill the process. */
static bool may_grow_to(int64_t bytes) {
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur >= (rlim_t)bytes;
}

bool cache_make_room(const Cache *cache, int folder, size_t size) {
    int64_t wanted = blocks_for((int64_t)size), most = cache->most_bytes / BLOCK_BYTES;
    if (wanted > most / 4 || !may_grow_to((int64_t)size + 2 * most)) return false;
    struct stat status;
    int usage = open_trusted(folder, "akc-usage", O_WRONLY | O_CREAT | O_APPEND, &status);
    if (usage < 0) return false;
    bool has_room = true;
    /* An empty file may be one that was deleted, and knows nothing. */
    if (status.st_size == 0 || status.st_size + wanted > most) {
        int64_t remaining = evict_down_to(folder, most - most / 4);
        has_room = remaining >= 0 && (remaining == status.st_size || ftruncate(usage, remaining) == 0);
    }
    has_room = has_room && append_blocks(usage, wanted);
    close(usage);
    return has_room;
}
