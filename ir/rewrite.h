/* Rewriting by copying.
 *
 * A rewriter copies ops through the builder, so the copy comes out folded, with common subexpressions shared and
 * control flow simplified. A pass intercepts the ops it cares about and builds something else in their place. */
#ifndef AKC_IR_REWRITE_H
#define AKC_IR_REWRITE_H

#include "ir/builder.h"

typedef struct Rewriter Rewriter;

/* Returns true if it has dealt with the op and mapped its results. */
typedef bool (*Interceptor)(Rewriter *rw, Op *op);

struct Rewriter {
    Builder b;
    unsigned stamp;
    Interceptor intercept; /* or NULL */
    void *data;
    const Loc *call; /* the call that is being inlined, or NULL */
};

/* A rewriter that appends to a function's body. */
Rewriter rewriter_new(Module *module, Func *fn, Interceptor intercept, void *data);
/* Replaces a function's body with its copy. */
void rewrite_func(Module *module, Func *fn, Interceptor intercept, void *data);

/* A value that has not been mapped stands for itself. */
Value *mapped(const Rewriter *rw, Value *value);
ValueList mapped_list(Rewriter *rw, ValueList values);
void map_value(Rewriter *rw, Value *old, Value *copy);
void map_values(Rewriter *rw, ValueList old, ValueList copies);
/* Adds a parameter like `old` to the current region, and maps `old` to it. */
Value *copy_param(Rewriter *rw, Value *old);

/* Copies a region's ops to where the builder is, with `args` for its parameters, and returns what it yields.
 * If control does not come out of them, the builder's region has ended. */
ValueList copy_inline(Rewriter *rw, const Region *region, ValueList args);
/* Copies a region to be the next region of a new op. */
void copy_region(Rewriter *rw, const Region *region, Op *owner);
/* Copies one op without asking the interceptor about it. */
void copy_op(Rewriter *rw, Op *op);
void inline_call(Rewriter *rw, Op *call);

#endif
