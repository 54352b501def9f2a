/* Object files, for code that is compiled ahead of time. Nothing here names LLVM. */
#ifndef AKC_BACKEND_CPU_OBJECT_H
#define AKC_BACKEND_CPU_OBJECT_H

#include "backend_llvm/backend.h"
#include "ir/exports.h"

typedef struct {
    const Func *script;
    const char *ptx; /* or NULL */
    AkcPlacement placement;
    const Exports *exports; /* or NULL, for an object that defines `main` */
} ObjectPlan;

Bytes cpu_object(Backend *backend, const ObjectPlan *plan);

#endif
