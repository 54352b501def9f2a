/* Refusals of programs that nest too deeply, or whose values are too large to compile. */
#include "frontend/specialiser.h"

/* No other way to compile the code would do better, so nothing tries one. */
_Noreturn static void refuse_for_good(Specialiser *s, const char *kind, const char *hint, const char *format,
                                      int limit) {
    s->cx->is_past_limit = true;
    fail(s, kind, hint, format, limit);
}

/* This error is not final: a library's recursion may end once its caller is expanded with constant arguments. */
void descend(Specialiser *s) {
    if (++s->at.depth > DEEPEST_EVALUATION)
        fail(s, "RecursionError",
             "split it into several statements, or keep a recursive function's argument types fixed",
             "expressions, blocks and calls are nested more than %d deep", DEEPEST_EVALUATION);
}

void descend_into_call(Specialiser *s) {
    if (++s->at.user_calls > DEEPEST_CALLS)
        refuse_for_good(s, "RecursionError", "call the functions one after another, or from a loop",
                        "calls of different functions are nested more than %d deep", DEEPEST_CALLS);
}

/* An item that is there twice counts twice, since it is walked twice. `t = (t, t)` doubles the count at no cost. */
void limit_size(Specialiser *s, Term *term) {
    if (term->parts) return;
    int parts = 1;
    EACH (i, term->items) {
        if (!item(term, i)) continue;
        limit_size(s, item(term, i));
        parts += item(term, i)->parts;
        if (parts > MOST_TERM_PARTS)
            refuse_for_good(s, "MemoryError", "keep the data in an array", "this value has more than %d items in all",
                            MOST_TERM_PARTS);
    }
    term->parts = parts;
}

void limit_passed_values(Specialiser *s, int count) {
    if (count > MOST_PASSED_VALUES)
        fail(s, "MemoryError", "keep the data in an array",
             "more than %d separate values would pass through this call, branch or loop", MOST_PASSED_VALUES);
}
