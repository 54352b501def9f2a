/* What one compilation owns: its memory, its names and its way out on an error. */
#ifndef AKC_SUPPORT_CONTEXT_H
#define AKC_SUPPORT_CONTEXT_H

#include <setjmp.h>

#include "support/map.h"
#include "support/source.h"

/* An interned identifier: equal names are equal pointers. */
typedef const char *Name;

/* The values are the exit statuses of the command. */
typedef enum { STATUS_OK = 0, STATUS_ERROR = 1, STATUS_USAGE = 2, STATUS_NO_DEVICE = 3, STATUS_BUG = 70 } Status;

typedef struct {
    Status status;
    Loc loc;          /* its source is NULL when the fault has no place */
    const char *kind; /* Python's name for the exception, or NULL */
    const char *message, *hint;
} Diag;

typedef struct Context {
    Arena arena;   /* lives as long as the compilation */
    Arena scratch; /* released by whoever marked it */
    Map names;
    Map library; /* what has been read of it, by module */
    Map scopes;  /* the variables of each function, by its def */
    struct Context
        *lasting; /* holds the library's part of those maps: this context, unless it has borrowed another's */
    jmp_buf *on_error;
    Diag diag;          /* the error that was raised */
    Text notes;         /* remarks for standard error */
    const Loc *place;   /* what was worked on last: for an error that may arise anywhere */
    bool is_past_limit; /* the error ends the compilation, so no one may catch it to try another way */
} Context;

void context_init(Context *cx);
void context_free(Context *cx);
/* Spares a new context reading the library again, by sharing names with one that outlives it. The lender serves one
 * borrower at a time, grows with each, and is not to be lent again once one has run out of memory. */
void context_borrow(Context *cx, Context *lender);
/* Limits the memory that the compilation may take from now on. Each byte of the user's source adds to the budget. */
void renew_budget(Context *cx);
void add_to_budget(Context *cx, size_t source_bytes);
Name intern(Context *cx, const char *text);
Name intern_bytes(Context *cx, const char *text, size_t length);

/* Runs `work`. Returns false, with cx->diag set, if it raised an error. */
bool context_try(Context *cx, void (*work)(void *), void *data);

/* Starts an error in the user's program. Add a hint if one helps, then raise it. */
void diag_error(Context *cx, Loc loc, const char *kind, const char *format, ...) __attribute__((format(printf, 4, 5)));
void diag_hint(Context *cx, const char *format, ...) __attribute__((format(printf, 2, 3)));
_Noreturn void diag_raise(Context *cx);
/* Raises an error that has no place in a source file. */
_Noreturn void diag_fail(Context *cx, Status status, const char *format, ...) __attribute__((format(printf, 3, 4)));
void diag_print(Text *out, const Diag *diag);

/* For faults in akc itself. */
#define ICE(cx, ...) diag_fail(cx, STATUS_BUG, __VA_ARGS__)

#endif
