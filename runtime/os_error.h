/* Python's errors for files. */
#ifndef AKC_RUNTIME_OS_ERROR_H
#define AKC_RUNTIME_OS_ERROR_H

#include <stdio.h>

#include "runtime/common.h"

/* Raises the kind of OSError that an errno stands for: "[Errno 2] No such file or directory: 'x.npy'". */
int32_t akc_fail_on_file(AkcThread *thread, int64_t site, int code, const char *path);
/* Raises ValueError if the system would see less of the path than the program gave. */
int32_t akc_check_path(AkcThread *thread, int64_t site, const AkcObject *path);
/* Returns NULL once it has raised an error. */
FILE *akc_open_to_read(AkcThread *thread, int64_t site, const AkcObject *path);
/* Returns NULL for anything but a regular file. */
FILE *akc_open_if_regular(const char *path);

#endif
