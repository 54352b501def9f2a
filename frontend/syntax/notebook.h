/* The commands that a notebook leaves in a script. */
#ifndef AKC_FRONTEND_SYNTAX_NOTEBOOK_H
#define AKC_FRONTEND_SYNTAX_NOTEBOOK_H

#include "frontend/ast.h"

/* Takes the span of a line that starts with '%' or '!'. Returns where the code that the command runs starts, or NULL if
 * the line is to be passed over. Refuses a command that would change what the program does. */
const char *code_in_command(Context *cx, Span line);
/* Does the same for the calls of get_ipython() that an export has in place of such lines. */
void expand_notebook_calls(Context *cx, const Source *source, StmtList module);

#endif
