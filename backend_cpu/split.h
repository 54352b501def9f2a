/* Moving ops out of a function, into one of their own. */
#ifndef AKC_BACKEND_CPU_SPLIT_H
#define AKC_BACKEND_CPU_SPLIT_H

#include "ir/ir.h"

/* Puts a call in place of an op that uses no cell. The op's function must be numbered. */
Func *move_to_function(Module *module, Op *op, const char *name);
void split_long_functions(Module *module);

#endif
