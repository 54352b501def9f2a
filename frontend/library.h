/* The files of frontend/lib/, which the build embeds. */
#ifndef AKC_FRONTEND_LIBRARY_H
#define AKC_FRONTEND_LIBRARY_H

#include <stddef.h>

typedef struct {
    const char *path; /* below frontend/lib/ */
    const char *text;
    size_t length;
} LibraryFile;

/* Sorted by path, and followed by a NULL one. */
extern const LibraryFile library_files[];
extern const int library_file_count;

#endif
