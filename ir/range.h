/* Range analysis: what is known about 64-bit integers at a point of a walk through a function.
 *
 * A value is a linear form over atoms where its arithmetic provably does not wrap, and an atom of its own otherwise.
 * Each atom has a numeric interval, and facts of the form F >= 0 come from loop bounds, branches and checks that have
 * passed. A question is answered by subtracting facts from it until the intervals decide it. */
#ifndef AKC_IR_RANGE_H
#define AKC_IR_RANGE_H

#include "ir/linear.h"

typedef struct Ranges Ranges;
typedef enum { UNKNOWN, HOLDS, FAILS_ALWAYS } Verdict;

/* The function must be numbered. */
Ranges *ranges_new(Arena *scratch, const Func *fn);
/* Call for each op in program order, after its regions. */
void ranges_define(Ranges *ranges, const Op *op);
/* Call on entering a region. Returns a mark to leave it by. */
int ranges_enter(Ranges *ranges, const Region *region);
void ranges_leave(Ranges *ranges, int mark);

void ranges_assume(Ranges *ranges, Value *condition, bool truth);
Verdict ranges_decide(Ranges *ranges, Value *condition);
/* Limits on a value, and a way to tell them for a parameter before the walk starts. */
void ranges_limits(Ranges *ranges, Value *value, int64_t *low, int64_t *high);
void ranges_limit(Ranges *ranges, const Value *parameter, int64_t low, int64_t high);
/* Whether low + gap <= high. A NULL value is zero. */
bool ranges_prove(Ranges *ranges, Value *low, int64_t gap, Value *high);

#endif
