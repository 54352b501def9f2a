/* Compiling ahead of time. The compilation's options must say `is_ahead_of_time`, and name an architecture. */
#ifndef AKC_API_AHEAD_H
#define AKC_API_AHEAD_H

#include "api/pipeline.h"

/* An object file that needs only libakcrt.a. Its default device is the GPU for AKC_ON_BOTH. */
Status compilation_object(Compilation *compilation, Bytes *object);
/* With the front end's `exports`, this comes first: it chooses the functions' symbols, which start with the prefix. */
Status compilation_header(Compilation *compilation, const char *prefix, const char **text);

#endif
