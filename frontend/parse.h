/* From the bytes of a file to its syntax tree. Each function raises a located SyntaxError on bad input. */
#ifndef AKC_FRONTEND_PARSE_H
#define AKC_FRONTEND_PARSE_H

#include "frontend/ast.h"

/* Copies a file's bytes into a Source, honouring a byte-order mark or coding line and normalising line ends. */
Source *source_decode(Context *cx, const char *path, const char *bytes, size_t length);

StmtList parse_module(Context *cx, const Source *source);

/* Appends one line for each token. */
void tokens_print(Context *cx, Text *out, const Source *source);

#endif
