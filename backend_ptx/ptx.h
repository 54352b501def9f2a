/* What the GPU back end's pass and its code generator share. */
#ifndef AKC_BACKEND_PTX_PTX_H
#define AKC_BACKEND_PTX_PTX_H

#include "ir/ir.h"

/* A grid_register op's number is three times one of these, plus the axis. */
typedef enum { REGISTER_THREAD, REGISTER_BLOCK, REGISTER_BLOCK_SIZE, REGISTER_GRID_SIZE } GridRegister;

/* The first op that keeps a function off the GPU, or NULL. */
const Op *gpu_obstacle(const Func *fn, bool allows_rare_allocation);
/* Finishes the sentence "it ...". */
const char *describe_obstacle(const Op *op);

#endif
