/* Writing files. */
#ifndef AKC_RUNTIME_FILE_H
#define AKC_RUNTIME_FILE_H

#include "runtime/common.h"

typedef struct {
    const void *bytes;
    size_t length;
} Bytes;

/* Returns 0 or an errno. A closed pipe or a file size limit raises no signal. */
int akc_write_all(int descriptor, const void *bytes, size_t length);
/* akc_write_file, for contents that come in pieces. */
bool akc_write_pieces(const char *path, const Bytes *pieces, int count, AkcReason *why);
/* Gives "cannot VERB 'PATH': " and what the errno means. Returns false. */
bool akc_refuse_file(AkcReason *why, const char *verb, const char *path, int code);

#endif
