/* The x86 target. */
#ifndef AKC_BACKEND_CPU_HOST_H
#define AKC_BACKEND_CPU_HOST_H

#include "backend_llvm/lower.h"

extern const Target host_target;

/* The operand of a thread_id op that moves from lane to lane. */
enum { THREAD_ID_X = 3 };

void measure_workload(Module *module);
void lower_vector_loop(Lowering *l, const Op *op);

#endif
