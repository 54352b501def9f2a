/* Object files, for code that is compiled ahead of time. Nothing here names LLVM. */
#ifndef AKC_BACKEND_CPU_OBJECT_H
#define AKC_BACKEND_CPU_OBJECT_H

#include "backend_llvm/backend.h"
#include "runtime/image.h"

typedef struct {
    const Func *script;
    const char *ptx; /* or NULL */
    AkcPlacement placement;
} ObjectPlan;

/* The object defines `main`. */
Bytes cpu_object(Backend *backend, const ObjectPlan *plan);

#endif
