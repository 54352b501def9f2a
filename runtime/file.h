/* Writing files. */
#ifndef AKC_RUNTIME_FILE_H
#define AKC_RUNTIME_FILE_H

#include "runtime/common.h"

typedef struct {
    const void *bytes;
    size_t length;
} Bytes;

typedef struct {
    const char *path;
    Bytes pieces[2];
} FileContents;

/* Returns 0 or an errno. A closed pipe or a file size limit raises no signal. */
int akc_write_all(int descriptor, const void *bytes, size_t length);
/* akc_write_file for several: none is replaced until all are whole. Returns 0, or an errno and whose it is. */
int akc_write_files(const FileContents *files, int count, int *failed);
/* strerror's words, in English whatever the locale. */
const char *akc_describe_errno(int code);
/* Gives "cannot VERB 'PATH': " and what the errno means. Returns false. */
bool akc_refuse_file(AkcReason *why, const char *verb, const char *path, int code);

#endif
