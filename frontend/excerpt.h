/* A file's functions, each cut out with the statements that it needs. */
#ifndef AKC_FRONTEND_EXCERPT_H
#define AKC_FRONTEND_EXCERPT_H

#include "frontend/ast.h"

typedef struct {
    Name name; /* "Class.name" for a method */
    unsigned line;
    const char *text;  /* NULL for a method, which cannot stand alone */
    NameList packages; /* the words of the imports that the text has, and "cuda" if it names that anywhere */
} Excerpt;

/* Returns how many functions the file has at its top level and in its classes, and gives the one with that index if
 * there is one. It raises the parser's errors. */
int excerpt_function(Context *cx, const Source *source, int index, Excerpt *excerpt);

/* What a source's functions use, once each: "add", "for", and the last names of what they call. */
NameList operations_in(Context *cx, const Source *source);

#endif
