/* What the files behind akc.h share if they use the compiler. */
#ifndef AKC_API_COMPILING_H
#define AKC_API_COMPILING_H

#include "api/library.h"
#include "api/pipeline.h"

akc_status record_diag(const Diag *diag);
CompileOptions compile_options(const akc_function *function, Goal goal, AkcPlacement placement);
void pass_on_notes(const akc_module *module, Compilation *compilation);

#endif
