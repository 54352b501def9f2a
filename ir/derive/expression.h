/* An array expression, as the backward sweep passes its adjoint down to the leaves. */
#ifndef AKC_IR_DERIVE_EXPRESSION_H
#define AKC_IR_DERIVE_EXPRESSION_H

#include "ir/derive/derive.h"

/* Where a leaf's adjoint is added. Its shadow serves unless elements of the expression share an element of the leaf. */
typedef struct {
    View shadow, target;
    Value *is_direct;
} Outlet;

typedef struct {
    Deriver *d;
    ValueList shape;
    Map primals, adjoints;
    const Op *root; /* a map whose elements are in `root_view`, or NULL */
    View root_view;
    const Op *updated; /* the read of `a` in `a += t`, whose adjoint is in place already; or NULL */
    VEC(Outlet) outlets;
} Expression;

/* It has no buffer yet. */
View view_of_read(Deriver *d, const Op *read);
void reverse_read(Expression *e, const Op *op, Value *adjoint);
/* Adds what went to a temporary to the shadow. */
void empty_temporary(Builder *b, const Outlet *outlet);

#endif
