/* Reference counting. */
#include "runtime/object.h"

#include <stdlib.h>

void akc_rt_retain(AkcObject *object) {
    if (object && __atomic_load_n(&object->references, __ATOMIC_RELAXED) != AKC_IMMORTAL)
        __atomic_fetch_add(&object->references, 1, __ATOMIC_RELAXED);
}

void akc_rt_release(AkcObject *object) {
    if (!object) return;
    int64_t references = __atomic_load_n(&object->references, __ATOMIC_ACQUIRE);
    if (references == AKC_IMMORTAL) return;
    /* A sole owner races with nobody, and can skip the locked instruction. */
    if (references != 1 && __atomic_sub_fetch(&object->references, 1, __ATOMIC_ACQ_REL) != 0) return;
    switch ((AkcObjectKind)object->kind) {
    case AKC_OBJECT_BUFFER: akc_buffer_free(object); break;
    case AKC_OBJECT_ASCII:
    case AKC_OBJECT_STRING: free(object); break;
    case AKC_OBJECT_LIST: akc_list_free(object); break;
    case AKC_OBJECT_ERROR: akc_error_free(object); break;
    case AKC_OBJECT_TAPE: akc_tape_free(object); break;
    }
}

void akc_rt_release_slots(void *slots, int64_t count) {
    AkcObject **objects = slots;
    for (int64_t i = 0; i < count; i++) {
        akc_rt_release(objects[i]);
        objects[i] = NULL;
    }
}
