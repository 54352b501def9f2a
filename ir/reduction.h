/* Recognising reductions, by following a carried value through the body of a `for`. */
#ifndef AKC_IR_REDUCTION_H
#define AKC_IR_REDUCTION_H

#include "ir/ir.h"

typedef struct {
    Opcode combiner;     /* the one op that updates the value; OP_YIELD if none does */
    const Op *misuse;    /* an op that reads the running result in any other way */
    bool is_overwritten; /* some path replaces it */
    bool is_exact;       /* regrouping changes nothing */
    bool is_fast_math;   /* where it would, fast-math allows it */
} Carried;

Carried follow_carried(Arena *arena, const Op *loop, int position);

static inline bool is_reduction(Carried carried) {
    return carried.combiner != OP_YIELD && !carried.misuse && !carried.is_overwritten;
}

Value *combiner_identity(Module *module, Opcode combiner, Type type);
/* The op that an atomic applies, or OP_ATOMIC if there is none. A min or a max ignores a second operand that is NaN. */
Opcode atomic_combiner(const Op *atomic);

#endif
