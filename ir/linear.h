/* Linear forms: a constant plus multiples of SSA values. */
#ifndef AKC_IR_LINEAR_H
#define AKC_IR_LINEAR_H

#include "ir/ir.h"

enum { MOST_TERMS = 6 };

typedef struct {
    int count;
    struct {
        Value *atom;
        int64_t scale;
    } terms[MOST_TERMS];
    int64_t constant;
} Linear;

/* The value as a constant, or as an atom. */
Linear linear_of(Value *value);
/* Adds `scale` times a form. Returns false, leaving the sum spoilt, if the result cannot be written. */
bool linear_add(Linear *sum, const Linear *form, int64_t scale);
/* What an atom is multiplied by in a form, which is 0 if it is not there. */
int64_t linear_scale_of(const Linear *form, const Value *atom);
/* If an op is linear in its operands modulo 2**64, gives what each is multiplied by. */
bool linear_scales(const Op *op, int64_t scales[2]);
/* What a value equals modulo 2**64, looking through linear ops to some depth. */
Linear linear_form(Value *value, int depth);

#endif
