/* What is known at compile time of a path that may be made at run time.
 *
 * A pattern is a path's text, with a wildcard for each part that is not known. It is only a forecast, which picks the
 * type that a load is compiled for: the load checks that type when it runs. */
#ifndef AKC_FRONTEND_PATH_PATTERNS_H
#define AKC_FRONTEND_PATH_PATTERNS_H

#include "ir/ir.h"
#include "runtime/paths.h"

enum { ANY_NUMBER = '\1', ANY_TEXT = '\2' };

typedef VEC(const char *) Patterns;

/* The calls that lead to a function's body, innermost first. */
typedef struct CallChain {
    const Op *call;
    const struct CallChain *outer;
} CallChain;

/* A string, which is in the body of the innermost call or else in `fn`, fits one of these absolute patterns.
 * Sets `depends_on_caller` if some of its text is a parameter of `fn`. */
Patterns patterns_of(Arena *arena, const Func *fn, const CallChain *calls, const Value *string,
                     bool *depends_on_caller);
/* Whether some path may fit both. */
bool patterns_overlap(const char *a, const char *b);
/* The files that fit, in order; or if there is no wildcard, the path itself. */
Patterns files_matching(Arena *arena, const char *pattern);
const char *apply_path_function(Arena *arena, AkcPathFunction function, const char *path, const char *other);

static inline bool is_wildcard(char c) {
    return c == ANY_TEXT || c == ANY_NUMBER;
}

static inline bool has_wildcard(const char *pattern) {
    return strchr(pattern, ANY_NUMBER) || strchr(pattern, ANY_TEXT);
}

#endif
