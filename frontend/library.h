/* The files of frontend/lib/, which the build embeds. */
#ifndef AKC_FRONTEND_LIBRARY_H
#define AKC_FRONTEND_LIBRARY_H

#include <stddef.h>

typedef struct {
    const char *path; /* below frontend/lib/ */
    const char *text;
    size_t length;
} LibraryFile;

/* Ends with a NULL path. */
extern const LibraryFile library_files[];

#endif
