/* The Python files that the command line names, in an order that does not depend on the file system. */
#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "cli/pairs/pairs.h"

static int by_bytes(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static bool is_python(const char *path) {
    const char *dot = strrchr(path, '.');
    return dot && streq(dot, ".py");
}

/* Hidden names, such as .git and .venv, are left out. Returns false if the folder cannot be read. */
static bool list_folder(Context *cx, const char *path, WordList *entries) {
    DIR *folder = opendir(path);
    if (!folder) return false;
    const char *slash = path[strlen(path) - 1] == '/' ? "" : "/";
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (entry->d_name[0] != '.')
            PUSH(&cx->arena, *entries, arena_printf(&cx->arena, "%s%s%s", path, slash, entry->d_name));
    closedir(folder);
    if (entries->count) qsort((void *)entries->items, (size_t)entries->count, sizeof(char *), by_bytes);
    return true;
}

/* Links to folders are not followed, since they may loop. What cannot be read is listed, to be reported in its turn. */
static void add_folder(Context *cx, const char *path, WordList *files) {
    WordList entries = {0};
    if (!list_folder(cx, path, &entries)) PUSH(&cx->arena, *files, path);
    EACH (i, entries) {
        struct stat facts;
        if (lstat(entries.items[i], &facts) == 0 && S_ISDIR(facts.st_mode))
            add_folder(cx, entries.items[i], files);
        else if (is_python(entries.items[i]))
            PUSH(&cx->arena, *files, entries.items[i]);
    }
}

WordList find_files(Context *cx, WordList words) {
    WordList files = {0};
    EACH (i, words) {
        const char *word = words.items[i];
        struct stat facts;
        if (stat(word, &facts)) refuse(cx, STATUS_USAGE, NULL, "cannot read '%s': %s", word, strerror(errno));
        if (S_ISDIR(facts.st_mode))
            add_folder(cx, word, &files);
        else if (S_ISREG(facts.st_mode))
            PUSH(&cx->arena, files, word);
        else
            refuse(cx, STATUS_USAGE, "save it first", "'%s' is neither a regular file nor a folder", word);
    }
    if (!files.count) refuse(cx, STATUS_USAGE, NULL, "there is no .py file in '%s'", words.items[0]);
    return files;
}
