/* Buffers: the memory behind arrays. buffer.c keeps the host copy, and transfer.c the device copy. */
#ifndef AKC_RUNTIME_BUFFER_H
#define AKC_RUNTIME_BUFFER_H

#include "runtime/pages.h"
#include "runtime/thread.h"

enum { ACCESS_ALL = AKC_ACCESS_READ | AKC_ACCESS_WRITE };

/* A buffer that nobody has written needs no upload. */
typedef enum { CONTENTS_WRITTEN, CONTENTS_UNDEFINED, CONTENTS_ZERO } Contents;

typedef struct Buffer Buffer;
typedef struct DeviceBlock DeviceBlock;
typedef struct Shadow Shadow;

struct Buffer {
    AkcBufferHeader header;
    Pages pages; /* none for a small buffer, whose data follows it */

    /* The GPU that tracks the buffer. Without one the host has every access, and the other fields mean nothing. */
    Gpu *gpu;
    Buffer *previous, *next;
    DeviceBlock *block; /* NULL until a kernel needs it */
    Contents contents;
    int peeks; /* since a kernel last wrote it */
    bool host_current, device_current;

    Shadow *shadow;    /* only with --check-races */
    bool is_read_only; /* the host then lacks write access, so that a write asks first */
    bool is_retained;  /* it is a gradient that tapes do not clear */
};

static inline Buffer *as_buffer(AkcObject *object) {
    return (Buffer *)object;
}

/* Raises NumPy's ValueError if the access includes a write, and the buffer is read-only. */
static inline int32_t akc_check_writable(AkcThread *thread, int64_t site, AkcObject *object, int64_t access) {
    const Buffer *buffer = as_buffer(object);
    bool is_refused =
        access & AKC_ACCESS_WRITE && buffer && !(buffer->header.host_access & AKC_ACCESS_WRITE) && buffer->is_read_only;
    return is_refused ? akc_fail(thread, site, "ValueError", "assignment destination is read-only") : OK;
}

/* NumPy's MemoryError. `where` follows its words, and may be empty. */
int32_t akc_fail_to_allocate(AkcThread *thread, int64_t site, int64_t bytes, const char *where);

#endif
