/* Making, copying and freeing buffers. */
#include "runtime/buffer.h"

#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "runtime/format.h"
#include "runtime/interrupt.h"
#include "runtime/object.h"
#include "runtime/races.h"
#include "runtime/spares.h"
#include "runtime/transfer.h"

enum { ALIGNMENT = 64, LARGE = 128 * KIB, COLOURS = 8, COLOUR_STEP = 4 * KIB + 512 };

static const int64_t LARGEST = INT64_C(1) << 56;

static Buffer *start_buffer(Buffer *buffer, char *data, int64_t size, Pages pages) {
    buffer->header = (AkcBufferHeader){{1, AKC_OBJECT_BUFFER, data, size}, ACCESS_ALL};
    buffer->pages = pages;
    buffer->shadow = NULL;
    buffer->is_retained = false;
    buffer->gpu = NULL;
    buffer->is_read_only = false;
    return buffer;
}

static int64_t small_block_size(int64_t size) {
    return (int64_t)sizeof(Buffer) + ALIGNMENT + size;
}

static Buffer *new_small(int64_t size, bool zeroed) {
    Buffer *buffer = akc_spare_take(small_block_size(size));
    if (!buffer) return NULL;
    char *data = (char *)(buffer + 1);
    data += -(uintptr_t)data % ALIGNMENT;
    if (zeroed) memset(data, 0, size);
    return start_buffer(buffer, data, size, (Pages){0});
}

/* Arrays that all began on a page boundary would compete for the same cache sets as a loop walks them together. */
static int64_t next_colour(void) {
    static atomic_uint count;
    return atomic_fetch_add_explicit(&count, 1, memory_order_relaxed) % COLOURS * COLOUR_STEP;
}

static Buffer *new_large(int64_t size, bool zeroed, bool may_reuse) {
    Buffer *buffer = size < LARGEST ? malloc(sizeof *buffer) : NULL;
    if (!buffer) return NULL;
    int64_t room = size + (COLOURS - 1) * COLOUR_STEP, colour = next_colour();
    Pages pages = may_reuse ? akc_pages_reuse(room) : (Pages){0};
    if (pages.start && zeroed) memset(pages.start + colour, 0, size);
    if (!pages.start) pages = akc_pages_map(room);
    if (pages.start) return start_buffer(buffer, pages.start + colour, size, pages);
    free(buffer);
    return NULL;
}

static Buffer *new_buffer(int64_t size, bool zeroed, bool may_reuse) {
    return size < LARGE ? new_small(size, zeroed) : new_large(size, zeroed, may_reuse);
}

AkcObject *akc_buffer_create(int64_t bytes) {
    return bytes < 0 ? NULL : (AkcObject *)new_buffer(bytes, true, true);
}

void akc_buffer_free(AkcObject *object) {
    Buffer *buffer = as_buffer(object);
    if (buffer->shadow) akc_shadow_free(buffer->shadow);
    if (buffer->gpu) akc_transfer_forget(buffer);
    if (!buffer->pages.start) {
        akc_spare_give(buffer, small_block_size(object->length));
        return;
    }
    akc_pages_free(buffer->pages);
    free(buffer);
}

static void write_byte_size(Writer *out, int64_t bytes) {
    static const char *const units[] = {"bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    double amount = (double)bytes;
    size_t unit = 0;
    for (; rint(amount) >= KIB; unit++) amount /= KIB;
    FormatSpec spec = akc_plain_spec();
    bool whole = unit == 0 || rint(amount) >= 1000;
    spec.type = whole ? 'f' : 'g';
    spec.precision = whole ? 0 : 3;
    spec.alternate = unit > 0;
    akc_write_float(out, amount, &spec);
    akc_write_printf(out, " %s", units[unit]);
}

int32_t akc_fail_to_allocate(AkcThread *thread, int64_t site, int64_t bytes, const char *where) {
    Writer size = {0};
    write_byte_size(&size, bytes);
    akc_fail(thread, site, "MemoryError", "Unable to allocate %s for an array%s", size.failed ? "memory" : size.data,
             where);
    free(size.data);
    return FAILED;
}

/* Code in a parallel region touches its own buffers without asking, so they start on the host. */
static Gpu *gpu_for_new_buffers(const AkcThread *thread) {
    return thread->in_region ? NULL : thread->run->gpu;
}

int32_t akc_rt_buffer_new(AkcThread *thread, int64_t site, int64_t size, int64_t zeroed, AkcObject **result) {
    if (size < 0) return akc_fail(thread, site, "ValueError", "negative dimensions are not allowed");
    if (akc_check_interrupt(thread, site)) return FAILED;
    Gpu *gpu = gpu_for_new_buffers(thread);
    /* Clearing old pages would be wasted on a host copy that may never be touched. */
    Buffer *buffer = new_buffer(size, zeroed, !(gpu && zeroed));
    if (!buffer) return akc_fail_to_allocate(thread, site, size, "");
    if (gpu) akc_transfer_track_new(gpu, buffer, zeroed ? CONTENTS_ZERO : CONTENTS_UNDEFINED);
    *result = &buffer->header.object;
    return OK;
}

static int32_t copy_on_host(AkcThread *thread, int64_t site, AkcObject *copy, AkcObject *source, int64_t offset) {
    if (akc_rt_buffer_peek(thread, site, source, offset, copy->length)) return FAILED;
    if (akc_rt_buffer_to_host(thread, site, copy, AKC_ACCESS_WRITE)) return FAILED;
    memcpy(copy->data, source->data + offset, copy->length);
    return OK;
}

int32_t akc_rt_buffer_clone(AkcThread *thread, int64_t site, AkcObject *source, int64_t offset, int64_t size,
                            AkcObject **result) {
    Buffer *original = as_buffer(source);
    bool tracked = original->gpu && original->gpu == gpu_for_new_buffers(thread);
    Contents contents = tracked ? original->contents : CONTENTS_WRITTEN;
    AkcObject *copy = NULL;
    if (akc_rt_buffer_new(thread, site, size, contents == CONTENTS_ZERO, &copy)) return FAILED;
    int32_t status = OK;
    if (size > 0 && contents == CONTENTS_WRITTEN)
        status = tracked && !original->host_current
                     ? akc_transfer_copy_on_device(thread, site, as_buffer(copy), original, offset)
                     : copy_on_host(thread, site, copy, source, offset);
    if (status) akc_rt_release(copy);
    *result = status ? NULL : copy;
    return status;
}
