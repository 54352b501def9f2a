/* The cache's folder and its entries.
 *
 * An entry is its data and then a digest of its key and data, so one that is damaged, cut short or under another's name
 * is a miss. It is written under a name of its own and renamed, so there are no locks. Its code will be run, so it and
 * its folder must be the user's alone to write; both are checked once they are open, when they cannot be swapped. */
#include "backend_llvm/cache.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <llvm-c/blake3.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

enum { DEFAULT_MEGABYTES = 256, MOST_MEGABYTES = 1 << 20 };

static const char *setting(const char *name) {
    const char *value = secure_getenv(name);
    return value && *value ? value : NULL;
}

static const char *chosen_folder(Arena *arena) {
    const char *own = setting("AKC_CACHE_DIR"), *caches = setting("XDG_CACHE_HOME"), *home = setting("HOME");
    if (own) return arena_string(arena, own, strlen(own));
    if (caches && *caches == '/') return arena_printf(arena, "%s/akc", caches);
    return home && *home == '/' ? arena_printf(arena, "%s/.cache/akc", home) : NULL;
}

static int64_t chosen_megabytes(void) {
    const char *text = setting("AKC_CACHE_MB");
    if (!text || text[strspn(text, "0123456789")]) return DEFAULT_MEGABYTES;
    long long megabytes = strtoll(text, NULL, 10);
    return megabytes < MOST_MEGABYTES ? megabytes : MOST_MEGABYTES;
}

const Cache *cache_of_user(Arena *arena) {
    Cache cache = {chosen_folder(arena), chosen_megabytes() << 20};
    return cache.folder && cache.most_bytes ? arena_copy(arena, &cache, sizeof cache) : NULL;
}

/* Passes a descriptor on, or closes it and gives -1. */
static int if_trusted(int file, mode_t type, struct stat *status) {
    if (file < 0) return -1;
    if (fstat(file, status) == 0 && (status->st_mode & S_IFMT) == type && status->st_uid == geteuid() &&
        !(status->st_mode & (S_IWGRP | S_IWOTH)))
        return file;
    close(file);
    return -1;
}

int open_trusted(int folder, const char *name, int flags, struct stat *status) {
    int file = openat(folder, name, flags | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY, S_IRUSR | S_IWUSR);
    return if_trusted(file, S_IFREG, status);
}

static void make_folders(const char *path) {
    char prefix[PATH_MAX];
    if (snprintf(prefix, sizeof prefix, "%s/", path) >= (int)sizeof prefix) return;
    for (char *slash = strchr(prefix + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(prefix, S_IRWXU);
        *slash = '/';
    }
}

static int open_folder(const Cache *cache, bool creates) {
    int folder = open(cache->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder >= 0 || !creates || errno != ENOENT) return if_trusted(folder, S_IFDIR, &(struct stat){0});
    make_folders(cache->folder);
    return open_folder(cache, false);
}

typedef struct {
    char text[ENTRY_NAME_LENGTH + 32];
} Name;

static Name entry_name(Digest key) {
    Name name = {0};
    for (int i = 0; i < ENTRY_NAME_LENGTH; i++) name.text[i] = "0123456789abcdef"[key.bytes[i / 2] >> i % 2 * 4 & 15];
    return name;
}

static Name draft_name(Digest key) {
    Name name = entry_name(key);
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    snprintf(name.text + ENTRY_NAME_LENGTH, sizeof name.text - ENTRY_NAME_LENGTH, ".%x.%lx", getpid(), now.tv_nsec);
    return name;
}

static Digest seal_of(Digest key, const char *data, size_t size) {
    llvm_blake3_hasher hasher;
    llvm_blake3_hasher_init(&hasher);
    llvm_blake3_hasher_update(&hasher, key.bytes, DIGEST_BYTES);
    llvm_blake3_hasher_update(&hasher, data, size);
    Digest seal;
    llvm_blake3_hasher_finalize(&hasher, seal.bytes, DIGEST_BYTES);
    return seal;
}

static char *read_sealed(int file, Digest key, size_t size) {
    char *data = malloc(size + DIGEST_BYTES);
    if (data && read(file, data, size + DIGEST_BYTES) == (ssize_t)(size + DIGEST_BYTES)) {
        Digest seal = seal_of(key, data, size);
        if (memcmp(data + size, seal.bytes, DIGEST_BYTES) == 0) return data;
    }
    free(data);
    return NULL;
}

char *cache_load(const Cache *cache, Digest key, size_t *size) {
    int folder = open_folder(cache, false);
    if (folder < 0) return NULL;
    Name name = entry_name(key);
    struct stat status;
    int file = open_trusted(folder, name.text, O_RDONLY, &status);
    close(folder);
    if (file < 0) return NULL;
    *size = (size_t)status.st_size - DIGEST_BYTES;
    bool is_plausible = status.st_size > DIGEST_BYTES && status.st_size <= cache->most_bytes;
    char *data = is_plausible ? read_sealed(file, key, *size) : NULL;
    if (data) futimens(file, NULL); /* eviction goes by this time */
    close(file);
    return data;
}

static void write_entry(int folder, Digest key, const char *data, size_t size) {
    Name draft = draft_name(key), name = entry_name(key);
    int file = open_trusted(folder, draft.text, O_WRONLY | O_CREAT | O_EXCL, &(struct stat){0});
    if (file < 0) return;
    Digest seal = seal_of(key, data, size);
    struct iovec pieces[] = {{(void *)data, size}, {seal.bytes, DIGEST_BYTES}};
    bool is_whole = writev(file, pieces, COUNT_OF(pieces)) == (ssize_t)(size + DIGEST_BYTES);
    if (close(file) || !is_whole || renameat(folder, draft.text, folder, name.text)) unlinkat(folder, draft.text, 0);
}

void cache_store(const Cache *cache, Digest key, const char *data, size_t size) {
    int folder = open_folder(cache, true);
    if (folder < 0) return;
    if (cache_make_room(cache, folder, size + DIGEST_BYTES)) write_entry(folder, key, data, size);
    close(folder);
}
