/* Raising located syntax errors. */
#ifndef AKC_FRONTEND_SYNTAX_REFUSE_H
#define AKC_FRONTEND_SYNTAX_REFUSE_H

#include "support/context.h"

#define REFUSE_AS(cx, kind, at, ...) (diag_error(cx, (Loc){.span = (at)}, kind, __VA_ARGS__), diag_raise(cx))
#define REFUSE(cx, at, ...) REFUSE_AS(cx, "SyntaxError", at, __VA_ARGS__)
#define REFUSE_WITH_HINT(cx, at, hint, ...)                                                                            \
    (diag_error(cx, (Loc){.span = (at)}, "SyntaxError", __VA_ARGS__), diag_hint(cx, "%s", hint), diag_raise(cx))

#endif
