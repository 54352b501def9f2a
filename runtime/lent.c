#include "runtime/lent.h"

#include <stdlib.h>

#include "runtime/transfer.h"

void akc_lent_start(LentBuffer *lent, char *start, int64_t bytes, bool is_read_only, bool is_on_gpu) {
    Buffer *buffer = &lent->buffer;
    buffer->header = (AkcBufferHeader){{AKC_IMMORTAL, AKC_OBJECT_BUFFER, is_on_gpu ? NULL : start, bytes},
                                       is_read_only ? AKC_ACCESS_READ : ACCESS_ALL};
    buffer->pages = (Pages){0};
    buffer->gpu = NULL;
    buffer->shadow = NULL;
    buffer->is_read_only = is_read_only;
    lent->start = start;
    lent->is_on_gpu = is_on_gpu;
}

/* The pages of the host's copy cost nothing unless host code touches the array. */
int32_t akc_lent_attach(AkcThread *thread, LentBuffer *lent) {
    AkcObject *object = &lent->buffer.header.object;
    object->data = malloc((size_t)object->length + 1);
    if (!object->data) return akc_fail_no_memory(thread, NO_SITE);
    akc_transfer_track_new(thread->run->gpu, &lent->buffer, CONTENTS_WRITTEN);
    lent->block = (DeviceBlock){.address = (uintptr_t)lent->start, .size = object->length, .is_lent = true};
    lent->buffer.block = &lent->block;
    akc_transfer_note_device_write(&lent->buffer);
    return OK;
}

static int32_t send_back(const GpuAccess *access, Buffer *buffer) {
    return akc_transfer_to_device(access, buffer) ? FAILED : akc_gpu_wait(access);
}

int32_t akc_lent_detach(AkcThread *thread, LentBuffer *lent) {
    Buffer *buffer = &lent->buffer;
    GpuAccess access = {buffer->gpu, thread, NO_SITE};
    int32_t status = OK;
    if (buffer->gpu && !buffer->device_current)
        status = akc_gpu_enter(&access) ? FAILED : akc_gpu_leave(&access, send_back(&access, buffer));
    if (buffer->gpu) akc_transfer_forget(buffer);
    free(buffer->header.object.data);
    return status;
}

void akc_gpu_unload(void *module) {
    CUcontext context;
    AkcReason why;
    const Driver *driver = akc_driver_closings() ? NULL : akc_driver_open(0, &context, &why);
    if (!driver || driver->cuCtxPushCurrent(context)) return;
    driver->cuModuleUnload(module);
    driver->cuCtxPopCurrent(&context);
}
