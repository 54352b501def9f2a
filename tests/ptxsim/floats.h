/* Floating point in full generality: every format, rounding mode and conversion, one lane at a time. */
#ifndef PTXSIM_FLOATS_H
#define PTXSIM_FLOATS_H

#include "program.h"

/* In the order of FLOAT_OPERATION_NAMES, and so by the number of operands. */
typedef enum {
    FLOAT_FMA,
    FLOAT_ADD,
    FLOAT_SUB,
    FLOAT_MUL,
    FLOAT_DIV,
    FLOAT_MIN,
    FLOAT_MAX,
    FLOAT_ABS,
    FLOAT_NEG,
    FLOAT_RCP,
    FLOAT_SQRT,
    FLOAT_RSQRT,
    FLOAT_SIN,
    FLOAT_COS,
    FLOAT_LG2,
    FLOAT_EX2,
    FLOAT_TANH,
} FloatOperation;
#define FLOAT_OPERATION_NAMES "{fma,mad} add sub mul div min max abs neg rcp sqrt rsqrt sin cos lg2 ex2 tanh"

/* The sum that atom.add and red.add store. */
uint64_t float_add(const Type *type, uint64_t a, uint64_t b, bool flush);

StepFn step_float, step_convert;

#endif
