/* Room on the stack for generated code, whichever thread runs it. */
#ifndef AKC_RUNTIME_STACK_H
#define AKC_RUNTIME_STACK_H

#include "runtime/common.h"

/* The address below which this thread must not recurse, in a program whose own frames take so many bytes. */
uintptr_t akc_stack_limit(int64_t frame_bytes);

/* Calls `work`, on another stack if the thread is near its limit. Raises MemoryError if it cannot have one. */
int32_t akc_with_stack(AkcThread *thread, int32_t (*work)(AkcThread *, void *), void *data);

#endif
