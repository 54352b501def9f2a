/* StableHLO: a function with static shapes, as text that XLA compiles. docs/stablehlo.md has the method. */
#ifndef AKC_IR_STABLEHLO_STABLEHLO_H
#define AKC_IR_STABLEHLO_STABLEHLO_H

#include "ir/passes/passes.h"

/* A number or an array that goes in or comes out. Its words are a number's parts; or an array's buffer, offset, shape
 * and strides. Those of an input are parameters of the function, or constants. Those of the outputs are its results. */
typedef struct {
    TensorType type;
    bool is_array, is_unsigned;
    ValueList words; /* of an input */
} Port;
typedef VEC(Port) PortList;

typedef struct {
    const char *name;
    const Loc *loc;
    Func *fn;
    PortList inputs, outputs;
} Traced;

/* Spoils the function, but not its callees. The observer may be NULL. */
void stablehlo_print(Module *module, const Traced *traced, PassObserver *observer, Text *out);

#endif
