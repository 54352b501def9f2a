/* The SPMD vectoriser's state. It lowers the body of a vector_for with one iteration in each lane.
 *
 * A uniform value stays scalar. An affine one is the scalar for lane 0 with a stride. A varying one is a vector. The
 * mask says which lanes are active, and code with an effect runs only while some lane is. */
#ifndef AKC_BACKEND_CPU_VECTOR_H
#define AKC_BACKEND_CPU_VECTOR_H

#include "backend_cpu/cpu.h"
#include "backend_cpu/host.h"

typedef struct Junction Junction;

typedef struct {
    Lowering *l;
    LLVMBuilderRef b;
    const Op *loop;
    int lanes;
    Shapes shapes;
    LLVMValueRef *strides;     /* by value */
    LLVMValueRef *masks;       /* by value: a bool as a mask, if it was made as one */
    LLVMTypeRef mask_type;     /* integers as wide as the data, which x86 blends by without repacking */
    LLVMValueRef mask;         /* NULL when every lane is active */
    LLVMBasicBlockRef skip;    /* where to go when no lane is left */
    LLVMBasicBlockRef resume;  /* where a failing check hands over to scalar code, or NULL */
    LLVMValueRef first_thread; /* of the last thread_id op, the operand that moves from lane to lane */
    int thread_axis;           /* and its position */
    Junction *junctions;       /* by op */
} Vectoriser;

static inline Variation variation_of(const Vectoriser *v, const Value *value) {
    return shape_of(&v->shapes, value).variation;
}

LLVMTypeRef vector_type(const Vectoriser *v, LLVMTypeRef scalar);
/* A vector of the lanes first, first + step and so on. */
LLVMValueRef pick_lanes(Vectoriser *v, LLVMValueRef vector, int first, int step);
LLVMValueRef lane_address(Vectoriser *v, LLVMValueRef slot, Type type, LLVMValueRef lane);
LLVMValueRef splat(Vectoriser *v, LLVMValueRef scalar);
LLVMValueRef vector_of(Vectoriser *v, const Value *value);
/* Between a vector of bools and a mask. */
LLVMValueRef widen_mask(Vectoriser *v, LLVMValueRef bools);
LLVMValueRef mask_bools(Vectoriser *v, LLVMValueRef mask);
LLVMValueRef mask_of(Vectoriser *v, const Value *condition);
void define_mask(Vectoriser *v, const Value *condition, LLVMValueRef mask);
LLVMValueRef both_masks(Vectoriser *v, LLVMValueRef mask, LLVMValueRef other);
LLVMValueRef any_lane(Vectoriser *v, LLVMValueRef mask);
/* Runs an op for each lane of a mask, which must not be empty, in order. */
void run_lanes(Vectoriser *v, const Op *op, LLVMValueRef mask);

/* Two ways to one value. Build the usual one after fork_rarely, and the other after take_rare_side. */
typedef struct {
    LLVMBasicBlockRef rare, end, from[2];
    LLVMValueRef values[2];
} Fork;

Fork fork_rarely(Lowering *l, LLVMValueRef is_rare);
void take_rare_side(Lowering *l, Fork *fork, LLVMValueRef usual);
LLVMValueRef join_fork(Lowering *l, Fork *fork, LLVMValueRef rare);

void vectorise_access(Vectoriser *v, const Op *op);
void vectorise_division(Vectoriser *v, const Op *op);
void vectorise_truncation(Vectoriser *v, const Op *op);
/* Lowers an op that has no regions and is not an exit or a yield. */
void vectorise_op(Vectoriser *v, const Op *op);

#endif
