/* Lazy transfers. At least one side of a buffer is always current, and both are until one of them writes.
 *
 * Host memory is pageable, so an upload has left it by the time the call returns, and the host may write at once. */
#include "runtime/transfer.h"

/* A peek costs about as much as copying this many bytes, so peeking stops once it has cost a good part of a download.
 */
enum { BYTES_WORTH_A_PEEK = 64 * KIB, FREE_PEEKS = 8, BYTES_PER_EXTRA_PEEK = MIB };

static int64_t host_access(const Buffer *buffer) {
    return __atomic_load_n(&buffer->header.host_access, __ATOMIC_ACQUIRE);
}

static void set_host_access(Buffer *buffer, int64_t bits) {
    __atomic_store_n(&buffer->header.host_access, bits, __ATOMIC_RELEASE);
}

static int64_t size_of(const Buffer *buffer) {
    return buffer->header.object.length;
}

/* ---- The list of tracked buffers */

static void track(Gpu *gpu, Buffer *buffer, Contents contents) {
    *buffer =
        (Buffer){buffer->header, buffer->pages, gpu, .next = gpu->buffers, .contents = contents, .host_current = true};
    if (gpu->buffers) gpu->buffers->previous = buffer;
    gpu->buffers = buffer;
}

static void untrack(Gpu *gpu, Buffer *buffer) {
    if (buffer->next) buffer->next->previous = buffer->previous;
    *(buffer->previous ? &buffer->previous->next : &gpu->buffers) = buffer->next;
    akc_gpu_recycle(gpu, buffer->block);
    buffer->gpu = NULL;
    set_host_access(buffer, ACCESS_ALL);
}

void akc_transfer_track_new(Gpu *gpu, Buffer *buffer, Contents contents) {
    pthread_mutex_lock(&gpu->lock);
    track(gpu, buffer, contents);
    set_host_access(buffer, AKC_ACCESS_READ);
    pthread_mutex_unlock(&gpu->lock);
}

void akc_transfer_forget(Buffer *buffer) {
    Gpu *gpu = buffer->gpu;
    pthread_mutex_lock(&gpu->lock);
    untrack(gpu, buffer);
    pthread_mutex_unlock(&gpu->lock);
}

void akc_transfer_forget_all(Gpu *gpu) {
    while (gpu->buffers) untrack(gpu, gpu->buffers);
}

/* ---- To the device */

static int32_t fill_device_copy(const GpuAccess *access, Buffer *buffer) {
    int64_t size = size_of(buffer);
    if (size == 0 || buffer->contents == CONTENTS_UNDEFINED) return OK;
    Gpu *gpu = access->gpu;
    gpu->has_pending_work = true;
    if (buffer->contents == CONTENTS_ZERO) return GPU_CALL(access, cuMemsetD8, buffer->block->address, 0, size);
    gpu->traffic.uploads++;
    gpu->traffic.uploaded_bytes += size;
    return GPU_CALL(access, cuMemcpyHtoD, buffer->block->address, buffer->header.object.data, size);
}

int32_t akc_transfer_to_device(const GpuAccess *access, Buffer *buffer) {
    if (!buffer->gpu) track(access->gpu, buffer, CONTENTS_WRITTEN);
    if (buffer->gpu != access->gpu)
        return akc_fail(access->thread, access->site, "RuntimeError", "another call is using this array on the GPU");
    if (buffer->device_current) return OK;
    if (!buffer->block && akc_gpu_allocate(access, size_of(buffer), &buffer->block)) return FAILED;
    if (fill_device_copy(access, buffer)) return FAILED;
    buffer->device_current = true;
    set_host_access(buffer, AKC_ACCESS_READ);
    return OK;
}

void akc_transfer_note_device_write(Buffer *buffer) {
    buffer->contents = CONTENTS_WRITTEN;
    buffer->host_current = false;
    buffer->peeks = 0;
    set_host_access(buffer, 0);
}

static int32_t copy_on_device(const GpuAccess *access, Buffer *copy, const Buffer *source, int64_t offset) {
    if (akc_transfer_to_device(access, copy)) return FAILED;
    access->gpu->has_pending_work = true;
    akc_transfer_note_device_write(copy);
    return GPU_CALL(access, cuMemcpyDtoD, copy->block->address, source->block->address + offset, size_of(copy));
}

int32_t akc_transfer_copy_on_device(AkcThread *thread, int64_t site, Buffer *copy, Buffer *source, int64_t offset) {
    GpuAccess access = {source->gpu, thread, site};
    return akc_gpu_enter(&access) ? FAILED : akc_gpu_leave(&access, copy_on_device(&access, copy, source, offset));
}

/* ---- To the host */

static int32_t download(const GpuAccess *access, Buffer *buffer, int64_t offset, int64_t size) {
    if (akc_gpu_wait(access)) return FAILED;
    if (size == 0) return OK;
    access->gpu->traffic.downloads++;
    access->gpu->traffic.downloaded_bytes += size;
    return GPU_CALL(access, cuMemcpyDtoH, buffer->header.object.data + offset, buffer->block->address + offset, size);
}

static int32_t to_host(const GpuAccess *access, Buffer *buffer, int64_t bits) {
    if (!buffer->host_current && download(access, buffer, 0, size_of(buffer))) return FAILED;
    buffer->host_current = true;
    if (bits & AKC_ACCESS_WRITE) {
        buffer->contents = CONTENTS_WRITTEN;
        buffer->device_current = false;
    }
    set_host_access(buffer, host_access(buffer) | bits | AKC_ACCESS_READ);
    return OK;
}

int32_t akc_rt_buffer_to_host(AkcThread *thread, int64_t site, AkcObject *object, int64_t bits) {
    Buffer *buffer = as_buffer(object);
    if (!buffer || (host_access(buffer) & bits) == bits) return OK;
    GpuAccess access = {buffer->gpu, thread, site};
    return akc_gpu_enter(&access) ? FAILED : akc_gpu_leave(&access, to_host(&access, buffer, bits));
}

/* In a region, other threads may be reading the bytes that a second peek would overwrite. */
static int32_t peek(const GpuAccess *access, Buffer *buffer, int64_t offset, int64_t size) {
    bool wants_all = buffer->host_current || access->thread->in_region || size_of(buffer) - size < BYTES_WORTH_A_PEEK ||
                     ++buffer->peeks > FREE_PEEKS + size_of(buffer) / BYTES_PER_EXTRA_PEEK;
    return wants_all ? to_host(access, buffer, AKC_ACCESS_READ) : download(access, buffer, offset, size);
}

int32_t akc_rt_buffer_peek(AkcThread *thread, int64_t site, AkcObject *object, int64_t offset, int64_t size) {
    Buffer *buffer = as_buffer(object);
    if (!buffer || host_access(buffer) & AKC_ACCESS_READ) return OK;
    GpuAccess access = {buffer->gpu, thread, site};
    return akc_gpu_enter(&access) ? FAILED : akc_gpu_leave(&access, peek(&access, buffer, offset, size));
}

int32_t akc_transfer_download_all(const GpuAccess *access) {
    for (Buffer *buffer = access->gpu->buffers; buffer; buffer = buffer->next)
        if (to_host(access, buffer, AKC_ACCESS_READ)) return FAILED;
    return OK;
}
