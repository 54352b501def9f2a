/* What the race checker needs the IR to carry until its pass runs. Without Module.checks_races these do nothing. */
#ifndef AKC_IR_RACES_H
#define AKC_IR_RACES_H

#include "ir/builder.h"

/* Gives the load, store or atomic that was built last the layout of its array, as further operands, so that a report
 * can name the element by its indices. */
void note_layout(Builder *b, Value *offset, ValueList shape, ValueList strides, bool is_array_op);
/* The operands of an access, without those. */
int own_operand_count(const Op *access);
/* The array as the user's line spells it, or "". */
const char *array_name(Module *module, const Op *access);
/* Starts the body of a prange loop with the user's number for the iteration. */
void note_iteration(Module *module, Region *body, Value *index);

#endif
