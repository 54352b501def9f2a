/* The statements of a library module or class, parsed one at a time as their names are asked for.
 *
 * A program uses a small part of each module that it touches, and parsing all of them would take longer than everything
 * else in the front end. The library is formatted by ruff, so its statements can be told apart by their indentation. */
#ifndef AKC_FRONTEND_DEFINITIONS_H
#define AKC_FRONTEND_DEFINITIONS_H

#include "frontend/ast.h"

typedef struct Definitions Definitions;

/* NULL if the library has no such module. What is read of it lasts as the context's names do. */
Definitions *definitions_of_module(Context *cx, const char *module);
/* The statement that binds a name, or NULL. A class comes without its body. */
const Stmt *definitions_find(Definitions *definitions, Name name);
Definitions *definitions_of_class(const Definitions *module, const Stmt *class_stmt);
/* A class's annotated names, in order. */
StmtList definitions_fields(Definitions *definitions);
NameList definitions_names(Definitions *definitions);
/* The modules named in `from module import *`. */
NameList definitions_star_imports(Definitions *definitions);
/* The first of those that exports a name, or NULL. */
Name definitions_star_source(Definitions *definitions, Name name);
/* Whether a module's `__all__` lists a name, or it has no `__all__`. */
bool definitions_export(const Definitions *definitions, Name name);

/* The name that an import binds. */
Name import_binding(Context *cx, const ImportName *import);

#endif
