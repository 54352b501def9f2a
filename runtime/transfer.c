/* Lazy transfers. At least one side of a buffer is always current, and both are until one of them writes.
 *
 * Host memory is pageable, so an upload has left it by the time the call returns, and the host may write at once. */
#include "runtime/transfer.h"

#include <stdlib.h>

#include "runtime/placement.h"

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
    *buffer = (Buffer){buffer->header,
                       buffer->pages,
                       gpu,
                       .next = gpu->buffers,
                       .contents = contents,
                       .host_current = true,
                       .is_read_only = buffer->is_read_only};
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

static int32_t upload(const GpuAccess *access, const Buffer *buffer, int64_t offset, const char *from, int64_t size) {
    Gpu *gpu = access->gpu;
    gpu->has_pending_work = true;
    gpu->traffic->uploads++;
    gpu->traffic->uploaded_bytes += size;
    return GPU_CALL(access, cuMemcpyHtoD, buffer->block->address + offset, from, size);
}

static int32_t clear_on_device(const GpuAccess *access, const Buffer *buffer, int64_t offset, int64_t size) {
    access->gpu->has_pending_work = true;
    return GPU_CALL(access, cuMemsetD8, buffer->block->address + offset, 0, size);
}

static int32_t fill_device_copy(const GpuAccess *access, Buffer *buffer) {
    int64_t size = size_of(buffer);
    if (size == 0 || buffer->contents == CONTENTS_UNDEFINED) return OK;
    if (buffer->contents == CONTENTS_ZERO) return clear_on_device(access, buffer, 0, size);
    return upload(access, buffer, 0, buffer->header.object.data, size);
}

static int32_t make_room_on_device(const GpuAccess *access, Buffer *buffer) {
    if (!buffer->gpu) track(access->gpu, buffer, CONTENTS_WRITTEN);
    if (buffer->gpu != access->gpu)
        return akc_fail(access->thread, access->site, "RuntimeError", "another call is using this array on the GPU");
    if (!buffer->block && akc_gpu_allocate(access, size_of(buffer), &buffer->block)) return FAILED;
    buffer->block->last_use = access->gpu->operations;
    buffer->peeks = 0;
    return OK;
}

int32_t akc_transfer_to_device(const GpuAccess *access, Buffer *buffer) {
    if (make_room_on_device(access, buffer)) return FAILED;
    if (buffer->device_current) return OK;
    if (fill_device_copy(access, buffer)) return FAILED;
    buffer->device_current = true;
    set_host_access(buffer, AKC_ACCESS_READ);
    return OK;
}

void akc_transfer_note_device_write(Buffer *buffer) {
    buffer->contents = CONTENTS_WRITTEN;
    buffer->host_current = false;
    buffer->device_current = true;
    set_host_access(buffer, 0);
}

void akc_transfer_note_host_write(Buffer *buffer, bool device_agrees) {
    buffer->contents = CONTENTS_WRITTEN;
    buffer->host_current = true;
    buffer->device_current = device_agrees;
    set_host_access(buffer, device_agrees ? AKC_ACCESS_READ : ACCESS_ALL);
}

static int32_t copy_on_device(const GpuAccess *access, Buffer *copy, Buffer *source, int64_t offset) {
    if (akc_transfer_to_device(access, source) || akc_transfer_to_device(access, copy)) return FAILED;
    access->gpu->has_pending_work = true;
    akc_transfer_note_device_write(copy);
    return GPU_CALL(access, cuMemcpyDtoD, copy->block->address, source->block->address + offset, size_of(copy));
}

int32_t akc_transfer_copy_on_device(AkcThread *thread, int64_t site, Buffer *copy, Buffer *source, int64_t offset) {
    GpuAccess access = {source->gpu, thread, site};
    if (akc_gpu_enter(&access)) return FAILED;
    if (akc_gpu_leave(&access, copy_on_device(&access, copy, source, offset)) == OK) return OK;
    if (akc_fall_back_if_full(thread, site)) return FAILED;
    memcpy(copy->header.object.data, source->header.object.data + offset, size_of(copy));
    return OK;
}

/* ---- To the host */

int32_t akc_transfer_download(const GpuAccess *access, char *to, const Buffer *buffer, int64_t offset, int64_t size) {
    if (akc_gpu_wait(access)) return FAILED;
    if (size == 0) return OK;
    if (size == size_of(buffer) && buffer->block->has_stayed) *buffer->block->has_stayed = false;
    access->gpu->traffic->downloads++;
    access->gpu->traffic->downloaded_bytes += size;
    return GPU_CALL(access, cuMemcpyDtoH, to, buffer->block->address + offset, size);
}

static int32_t download(const GpuAccess *access, Buffer *buffer, int64_t offset, int64_t size) {
    return akc_transfer_download(access, buffer->header.object.data + offset, buffer, offset, size);
}

static int32_t to_host(const GpuAccess *access, Buffer *buffer, int64_t bits) {
    if (!buffer->host_current && download(access, buffer, 0, size_of(buffer))) return FAILED;
    buffer->host_current = true;
    if (bits & AKC_ACCESS_WRITE) akc_transfer_note_host_write(buffer, false);
    set_host_access(buffer, host_access(buffer) | bits | AKC_ACCESS_READ);
    return OK;
}

int32_t akc_rt_buffer_to_host(AkcThread *thread, int64_t site, AkcObject *object, int64_t bits) {
    Buffer *buffer = as_buffer(object);
    if (!buffer || (host_access(buffer) & bits) == bits) return OK;
    if (akc_check_writable(thread, site, object, bits)) return FAILED;
    GpuAccess access = {buffer->gpu, thread, site};
    return akc_gpu_enter(&access) ? FAILED : akc_gpu_leave(&access, to_host(&access, buffer, bits));
}

static bool has_had_enough_peeks(Buffer *buffer) {
    return ++buffer->peeks > FREE_PEEKS + size_of(buffer) / BYTES_PER_EXTRA_PEEK;
}

/* In a region, other threads may be reading the bytes that a second peek would overwrite. */
static int32_t peek(const GpuAccess *access, Buffer *buffer, int64_t offset, int64_t size) {
    bool wants_all = buffer->host_current || access->thread->in_region || size_of(buffer) - size < BYTES_WORTH_A_PEEK ||
                     has_had_enough_peeks(buffer);
    return wants_all ? to_host(access, buffer, AKC_ACCESS_READ) : download(access, buffer, offset, size);
}

int32_t akc_rt_buffer_peek(AkcThread *thread, int64_t site, AkcObject *object, int64_t offset, int64_t size) {
    Buffer *buffer = as_buffer(object);
    if (!buffer || host_access(buffer) & AKC_ACCESS_READ) return OK;
    GpuAccess access = {buffer->gpu, thread, site};
    return akc_gpu_enter(&access) ? FAILED : akc_gpu_leave(&access, peek(&access, buffer, offset, size));
}

/* An element is written through to the device, so that changing it does not move the array both ways. */
static int32_t poke(const GpuAccess *access, Buffer *buffer, int64_t offset, int64_t size, int64_t word) {
    bool wants_all = !buffer->device_current || access->thread->in_region || has_had_enough_peeks(buffer) ||
                     (buffer->host_current && size_of(buffer) < BYTES_WORTH_A_PEEK);
    if (wants_all) return to_host(access, buffer, ACCESS_ALL);
    buffer->contents = CONTENTS_WRITTEN;
    return upload(access, buffer, offset, (const char *)&word, size);
}

int32_t akc_rt_buffer_poke(AkcThread *thread, int64_t site, AkcObject *object, int64_t offset, int64_t size,
                           int64_t word) {
    Buffer *buffer = as_buffer(object);
    if (!buffer || host_access(buffer) & AKC_ACCESS_WRITE) return OK;
    if (akc_check_writable(thread, site, object, AKC_ACCESS_WRITE)) return FAILED;
    GpuAccess access = {buffer->gpu, thread, site};
    return akc_gpu_enter(&access) ? FAILED : akc_gpu_leave(&access, poke(&access, buffer, offset, size, word));
}

int32_t akc_transfer_download_all(const GpuAccess *access) {
    for (Buffer *buffer = access->gpu->buffers; buffer; buffer = buffer->next)
        if (to_host(access, buffer, AKC_ACCESS_READ)) return FAILED;
    return OK;
}

int32_t akc_transfer_evict_unused(const GpuAccess *access) {
    for (Buffer *buffer = access->gpu->buffers; buffer; buffer = buffer->next) {
        if (!buffer->block || buffer->block->is_lent || buffer->block->last_use == access->gpu->operations) continue;
        if (to_host(access, buffer, AKC_ACCESS_READ)) return FAILED;
        akc_gpu_recycle(access->gpu, buffer->block);
        buffer->block = NULL;
        buffer->device_current = false;
    }
    return OK;
}

/* ---- Copies that the program asks for. Each goes straight from the source's current side to the target's. */

typedef struct {
    Buffer *target, *source;
    int64_t target_offset, source_offset, size;
} Copy;

static char *host_bytes(const Buffer *buffer, int64_t offset) {
    return buffer->header.object.data + offset;
}

static int32_t copy_to_device(const GpuAccess *access, const Copy *copy) {
    Buffer *target = copy->target, *source = copy->source;
    bool is_whole = copy->size == size_of(target);
    if (is_whole ? make_room_on_device(access, target) : akc_transfer_to_device(access, target)) return FAILED;
    akc_transfer_note_device_write(target);
    if (source->gpu && source->contents == CONTENTS_ZERO)
        return clear_on_device(access, target, copy->target_offset, copy->size);
    if (!is_on_device(source))
        return upload(access, target, copy->target_offset, host_bytes(source, copy->source_offset), copy->size);
    access->gpu->has_pending_work = true;
    return GPU_CALL(access, cuMemcpyDtoD, target->block->address + copy->target_offset,
                    source->block->address + copy->source_offset, copy->size);
}

/* The target's old bytes need not come home if all are replaced. */
static int32_t copy_to_host(const GpuAccess *access, const Copy *copy) {
    Buffer *target = copy->target, *source = copy->source;
    if (target->gpu && target != source && copy->size == size_of(target)) target->host_current = true;
    if (target->gpu && to_host(access, target, ACCESS_ALL)) return FAILED;
    char *to = host_bytes(target, copy->target_offset);
    if (is_only_on_device(source)) return akc_transfer_download(access, to, source, copy->source_offset, copy->size);
    memmove(to, host_bytes(source, copy->source_offset), copy->size);
    return OK;
}

/* Under automatic placement nothing says that a kernel will want the target, unless it has been on the GPU before. */
static bool belongs_on_device(const Run *run, const Copy *copy) {
    bool overlaps = copy->target == copy->source && llabs(copy->target_offset - copy->source_offset) < copy->size;
    if (overlaps || run->options.placement == AKC_ON_BOTH) return false;
    return run->options.placement == AKC_ON_GPU || is_on_device(copy->target);
}

int32_t akc_rt_buffer_copy(AkcThread *thread, int64_t site, AkcObject *target, int64_t target_offset, AkcObject *source,
                           int64_t source_offset, int64_t size, int64_t is_for_device) {
    if (size == 0) return OK;
    if (akc_check_writable(thread, site, target, AKC_ACCESS_WRITE)) return FAILED;
    Copy copy = {as_buffer(target), as_buffer(source), target_offset, source_offset, size};
    GpuAccess access = {thread->run->gpu, thread, site};
    if (!access.gpu) {
        memmove(target->data + target_offset, source->data + source_offset, size);
        return OK;
    }
    if (akc_gpu_enter(&access)) return FAILED;
    bool to_device = is_for_device && !thread->in_region && belongs_on_device(thread->run, &copy);
    return akc_gpu_leave(&access, to_device ? copy_to_device(&access, &copy) : copy_to_host(&access, &copy));
}
