/* Making strings. A string is one allocation: the header, the bytes and a NUL. */
#ifndef AKC_RUNTIME_STR_H
#define AKC_RUNTIME_STR_H

#include "runtime/writer.h"

/* NULL if there is no memory. */
AkcObject *akc_string_new(const char *bytes, int64_t length);
/* Makes a string of what was written, or raises MemoryError. Frees the writer either way. */
int32_t akc_string_from_writer(AkcThread *thread, int64_t site, Writer *text, AkcObject **result);

#endif
