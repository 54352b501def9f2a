/* The attributes of the ops in kernel_ops.def, and the layout of a block's shared memory. */
#ifndef AKC_IR_KERNEL_H
#define AKC_IR_KERNEL_H

#include "ir/builder.h"

/* What an atomic op stores, given the old value and its operand x. */
typedef enum {
    ATOMIC_ADD, /* integers or floats */
    ATOMIC_SMIN,
    ATOMIC_SMAX,
    ATOMIC_UMIN,
    ATOMIC_UMAX,
    ATOMIC_FMIN, /* x if x < old, so a NaN on either side changes nothing */
    ATOMIC_FMAX,
    ATOMIC_NANMIN, /* the same, but a number also replaces a NaN */
    ATOMIC_NANMAX,
    ATOMIC_AND,
    ATOMIC_OR,
    ATOMIC_XOR,
    ATOMIC_INC,  /* unsigned: 0 if old >= x, else old + 1 */
    ATOMIC_DEC,  /* unsigned: x if old == 0 or old > x, else old - 1 */
    ATOMIC_EXCH, /* x */
    ATOMIC_CAS,  /* integers: x if old is the expected value */
} AtomicKind;

/* The source lane is the operand, or the caller's lane minus it, plus it, or xor it. */
typedef enum { SHUFFLE_INDEX, SHUFFLE_UP, SHUFFLE_DOWN, SHUFFLE_XOR } ShuffleMode;

typedef enum { FENCE_BLOCK, FENCE_DEVICE, FENCE_SYSTEM } FenceScope;

enum {
    WARP_SIZE = 32,
    MOST_BLOCK_THREADS = 1024,
    MOST_SHARED_BYTES = 227 << 10, /* static and dynamic together: the most that any GPU gives a block */
    MOST_LOCAL_BYTES = 512 << 10,
    STORAGE_ALIGNMENT = 16,
    GRID_DYNAMIC_BYTES = 6, /* of a CUDA launch: this operand of its `parallel`, and this capture */
};

/* The name of an atomic's kind, a shuffle's mode or a fence's scope. */
const char *kernel_op_variant(const Op *op);

/* Whether an op gives shared or local memory. */
static inline bool op_is_storage(const Op *op) {
    return op && (op->code == OP_SHARED || op->code == OP_DYNAMIC_SHARED || op->code == OP_LOCAL);
}

/* Moves the shared arrays of a launch's body to its start, merges those of one declaration, and gives each its offset.
 * Builds the check that they fit, together with the dynamic bytes, where `b` is. */
void place_shared_arrays(Builder *b, Launch *launch, Value *dynamic_bytes);

#endif
