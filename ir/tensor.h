/* Questions about the expressions of the array stage.
 *
 * A tensor is not in memory. Its elements are computed by each op that consumes it (buffer, assign, reduce), from the
 * leaves of its expression: reads, iotas and staged reductions. */
#ifndef AKC_IR_TENSOR_H
#define AKC_IR_TENSOR_H

#include "ir/ir.h"

/* A line of at most this many elements is reduced in order, by one thread. */
enum { SHORT_LINE = 32 };
/* So is a whole array of at most this many. */
enum { SHORT_ARRAY = 64 };

static inline ValueList tensor_shape(const Value *tensor) {
    return values_slice(tensor->op->args, 0, tensor->op->tensor.type.rank);
}
static inline Value *read_buffer(const Op *read) {
    return arg(read, 2 * read->tensor.type.rank);
}
static inline bool reduces_axis(const Op *op, int axis) {
    return axis >= 0 && (op->tensor.axes >> axis & 1);
}

/* The tensors among an op's operands. */
ValueList tensor_operands(const Op *op);
/* The ops of the expressions, each once, down to and including their leaves. */
OpList tensor_ops(Arena *arena, ValueList tensors);
/* The effects of computing the tensors' elements. */
unsigned tensor_effects(Arena *arena, ValueList tensors);
/* Whether a broadcast is sure to repeat elements, or to add an axis. */
bool broadcast_stretches(const Op *broadcast);
/* Whether an op is a reduction along axes that needs loops and memory of its own. */
bool is_staged(const Op *op);

#endif
