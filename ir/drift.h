/* Which way a value that a loop carries can move. */
#ifndef AKC_IR_DRIFT_H
#define AKC_IR_DRIFT_H

#include "ir/ir.h"

typedef enum { STAYS = 0, RISES = 1, FALLS = 2, JUMPS = RISES | FALLS } Drift;

/* Compares what a trip yields with the parameter that it began with. A rise or a fall is in steps of at most 16. The
 * function must be numbered. */
Drift drift_in_a_trip(const Value *next, const Value *carried);

#endif
