/* Hints for a name that does not exist. Each is NULL if there is nothing useful to say. */
#ifndef AKC_FRONTEND_SUGGESTIONS_H
#define AKC_FRONTEND_SUGGESTIONS_H

#include "frontend/specialiser.h"

const char *hint_for_variable(Specialiser *s, Name name);
const char *hint_for_module_attribute(Specialiser *s, const Namespace *module, Name name);
const char *hint_for_import(Specialiser *s, Name name);

extern const Intrinsic suggestion_intrinsics[];

#endif
