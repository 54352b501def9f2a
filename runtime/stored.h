/* What the compiler asks about a file that a program will load, since an array's dtype and rank are part of its type.
 */
#ifndef AKC_RUNTIME_STORED_H
#define AKC_RUNTIME_STORED_H

#include "runtime/runtime.h"

typedef enum {
    AKC_STORED_UNKNOWN, /* the file is missing or damaged, which is for the run to report */
    AKC_STORED_KNOWN,
    AKC_STORED_UNSUPPORTED,
} AkcStoredStatus;

typedef struct {
    AkcStoredStatus status;
    AkcDtype dtype;
    int rank; /* of a table, without its axes of length 1 */
    bool is_fortran;
} AkcStored;

/* How np.loadtxt reads a text file. */
typedef struct {
    const char *delimiter; /* empty for runs of white space */
    const char *comments;  /* each of the marks that start one is followed by a newline */
    int64_t skipped_lines;
    int64_t most_rows;      /* negative for all */
    int64_t column_count;   /* of those that are picked; negative for all */
    const int64_t *columns; /* only for a load */
} AkcTableFormat;

/* Neither opens anything but a regular file, so a pipe keeps its contents for the run. */
AkcStored akc_npy_peek(const char *path, AkcReason *why);
AkcStored akc_table_peek(const char *path, const AkcTableFormat *format);

#endif
