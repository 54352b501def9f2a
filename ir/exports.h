/* The functions that an object file gives to C. */
#ifndef AKC_IR_EXPORTS_H
#define AKC_IR_EXPORTS_H

#include "ir/ir.h"
#include "runtime/exports.h"

typedef struct {
    const char *name;    /* the user's */
    const char *symbol;  /* C's, which the front end leaves to its caller */
    const char *outline; /* "scale(x: f64[:], k: f64)" */
    Span span;
    const Func *entry;
    VEC(AkcSlot) slots;
    int first_state, state_count;
} Export;

typedef struct {
    VEC(Export) functions;
    const Func *script;
    const char *state_kinds; /* as in AkcLibrary */
} Exports;

#endif
