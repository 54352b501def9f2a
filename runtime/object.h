/* How each kind of object is freed, once its last reference is gone. Strings are a single allocation. */
#ifndef AKC_RUNTIME_OBJECT_H
#define AKC_RUNTIME_OBJECT_H

#include "runtime/common.h"

void akc_buffer_free(AkcObject *object);
/* An empty list, or NULL. */
AkcObject *akc_list_create(void);
void akc_list_free(AkcObject *object);
void akc_error_free(AkcObject *object);
void akc_tape_free(AkcObject *object);

#endif
