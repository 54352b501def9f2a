/* Moving buffers between the host and the GPU, only when the other side needs them. */
#ifndef AKC_RUNTIME_TRANSFER_H
#define AKC_RUNTIME_TRANSFER_H

#include "runtime/gpu.h"

static inline bool is_on_device(const Buffer *buffer) {
    return buffer->gpu && buffer->device_current;
}

static inline bool is_only_on_device(const Buffer *buffer) {
    return buffer->gpu && !buffer->host_current;
}

/* Takes the host's access to a new buffer away, so that its first write is noticed. */
void akc_transfer_track_new(Gpu *gpu, Buffer *buffer, Contents contents);
void akc_transfer_forget(Buffer *buffer);
/* Fills a new buffer from one that is current on the device. */
int32_t akc_transfer_copy_on_device(AkcThread *thread, int64_t site, Buffer *copy, Buffer *source, int64_t offset);

/* Makes the device copy current. */
int32_t akc_transfer_to_device(const GpuAccess *access, Buffer *buffer);
/* Call it once a kernel that writes the buffer has been launched. */
void akc_transfer_note_device_write(Buffer *buffer);
/* The host copy is the true one, and the device copy may or may not be the same. */
void akc_transfer_note_host_write(Buffer *buffer, bool device_agrees);

/* Waits, and copies bytes of the device copy to any host memory. */
int32_t akc_transfer_download(const GpuAccess *access, char *to, const Buffer *buffer, int64_t offset, int64_t size);
int32_t akc_transfer_download_all(const GpuAccess *access);
/* Brings home the buffers that the current operation has not asked for, and recycles their blocks. */
int32_t akc_transfer_evict_unused(const GpuAccess *access);
/* Leaves every buffer to the host, as it stands. */
void akc_transfer_forget_all(Gpu *gpu);

#endif
