/* The twin back ends, as the pipeline sees them. Nothing here names LLVM.
 *
 * After the shared passes, run gpu_passes if regions are to go to a GPU, and then cpu_passes unless only the GPU's code
 * is wanted. Each function raises its errors through the module's context. */
#ifndef AKC_BACKEND_LLVM_BACKEND_H
#define AKC_BACKEND_LLVM_BACKEND_H

#include "ir/passes/passes.h"
#include "runtime/abi.h"

extern const Pass gpu_passes[], cpu_passes[];

/* A bound on the ops that all parallel regions run, which may be infinite. They must be outlined, and no more. */
double most_parallel_ops(Module *module);

/* Owns LLVM's objects and the code that it has compiled. Free it even after an error. */
typedef struct Backend Backend;
Backend *backend_new(Module *module);
void backend_free(Backend *backend);
/* Like context_try, but a fatal error or a failed allocation in LLVM is an error too. `backend` is where `work` keeps
 * the one that it uses, which is then fit only to be freed. */
bool backend_try(Context *cx, Backend *const *backend, void (*work)(void *), void *data);
/* From now on, code comes from the user's disk cache if it is there, and goes there if not. */
void backend_use_cache(Backend *backend);
/* "x86", or "x86 (cached)" if the code generated since the last call came from the cache. */
const char *backend_step_name(Backend *backend, const char *step);
/* "22.1.8" */
const char *backend_llvm_version(void);

/* The newest architecture that this build can target and a GPU of this compute capability can run: 90 for sm_90.
 * Returns 0 if there is none. */
int gpu_best_arch(int capability);
/* Every kernel, and each root function that a GPU can run, as PTX or as optimised LLVM IR. */
const char *gpu_emit(Backend *backend, int arch, bool as_llvm);

/* The host's code as assembly or as optimised LLVM IR. */
const char *cpu_emit(Backend *backend, bool as_llvm);
AkcEntryFn cpu_compile(Backend *backend, const Func *entry);

/* The tables for akc_run. Call it last; `ptx` may be NULL. */
AkcProgram backend_program(Backend *backend, const char *ptx);

#endif
