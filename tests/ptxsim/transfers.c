/* The driver's memory functions: allocation, copies and fills. */
#include <inttypes.h>

#include "context.h"
#include "settings.h"

CUresult cuMemAlloc_v2(CUdeviceptr *address, size_t size) {
    ENTER(NEEDS_CONTEXT);
    if (!address || !size) return CUDA_ERROR_INVALID_VALUE;
    *address = heap_allocate(&current_context()->heap, size, SPACE_GLOBAL, OWNER_USER);
    if (!*address) return CUDA_ERROR_OUT_OF_MEMORY;
    log_line("alloc bytes=%zu", size);
    return CUDA_SUCCESS;
}

CUresult cuMemFree_v2(CUdeviceptr address) {
    ENTER(NEEDS_CONTEXT);
    if (!address) return CUDA_SUCCESS;
    CUresult result = synchronize_context(current_context());
    if (result) return result;
    uint64_t size = heap_release(&current_context()->heap, address, OWNER_USER);
    if (!size) return CUDA_ERROR_INVALID_VALUE;
    log_line("free bytes=%" PRIu64, size);
    return CUDA_SUCCESS;
}

CUresult cuMemGetInfo_v2(size_t *available, size_t *total) {
    ENTER(NEEDS_CONTEXT);
    const Heap *heap = &current_context()->heap;
    if (available) *available = heap->capacity - heap->used;
    if (total) *total = heap->capacity;
    return CUDA_SUCCESS;
}

void run_transfer(WorkKind kind, Transfer transfer) {
    size_t size = transfer.size;
    void *to = kind == WORK_TO_HOST ? (void *)(uintptr_t)transfer.to : heap_bytes(transfer.to, size);
    if (kind == WORK_FILL)
        memset(to, transfer.from, size);
    else
        memcpy(to, kind == WORK_TO_DEVICE ? (void *)(uintptr_t)transfer.from : heap_bytes(transfer.from, size), size);
}

static bool is_valid_range(bool on_host, uint64_t address, uint64_t size) {
    if (on_host) return address && address < window_base(SPACE_GENERIC);
    return heap_contains(&current_context()->heap, address, size);
}

static bool is_valid(WorkKind kind, Transfer transfer) {
    uint64_t distance = transfer.to > transfer.from ? transfer.to - transfer.from : transfer.from - transfer.to;
    if (kind == WORK_ON_DEVICE && distance < transfer.size) return false; /* an overlap is undefined on a GPU */
    return is_valid_range(kind == WORK_TO_HOST, transfer.to, transfer.size) &&
           (kind == WORK_FILL || is_valid_range(kind == WORK_TO_DEVICE, transfer.from, transfer.size));
}

static CUresult start_transfer(WorkKind kind, uint64_t to, uint64_t from, size_t size, CUstream handle) {
    static const char *const names[] = {[WORK_TO_DEVICE] = "copy HtoD",
                                        [WORK_TO_HOST] = "copy DtoH",
                                        [WORK_ON_DEVICE] = "copy DtoD",
                                        [WORK_FILL] = "memset"};
    Stream *stream = find_stream(handle);
    if (!stream) return CUDA_ERROR_INVALID_HANDLE;
    if (!size) return CUDA_SUCCESS;
    Transfer transfer = {to, from, size};
    if (!is_valid(kind, transfer)) return CUDA_ERROR_INVALID_VALUE;
    log_line("%s bytes=%zu", names[kind], size);
    submit(stream, (Work){.kind = kind, .transfer = transfer});
    return CUDA_SUCCESS;
}

static CUresult transfer_now(WorkKind kind, uint64_t to, uint64_t from, size_t size) {
    CUresult result = start_transfer(kind, to, from, size, NULL);
    return result || !size ? result : synchronize_stream(find_stream(NULL));
}

CUresult cuMemcpyHtoD_v2(CUdeviceptr to, const void *from, size_t size) {
    ENTER(NEEDS_CONTEXT);
    return transfer_now(WORK_TO_DEVICE, to, (uintptr_t)from, size);
}

CUresult cuMemcpyDtoH_v2(void *to, CUdeviceptr from, size_t size) {
    ENTER(NEEDS_CONTEXT);
    return transfer_now(WORK_TO_HOST, (uintptr_t)to, from, size);
}

/* Work that touches only the device never waits, whatever its name. */
CUresult cuMemcpyDtoD_v2(CUdeviceptr to, CUdeviceptr from, size_t size) {
    ENTER(NEEDS_CONTEXT);
    return start_transfer(WORK_ON_DEVICE, to, from, size, NULL);
}

CUresult cuMemsetD8_v2(CUdeviceptr to, unsigned char value, size_t size) {
    ENTER(NEEDS_CONTEXT);
    return start_transfer(WORK_FILL, to, value, size, NULL);
}

CUresult cuMemcpyHtoDAsync_v2(CUdeviceptr to, const void *from, size_t size, CUstream stream) {
    ENTER(NEEDS_CONTEXT);
    return start_transfer(WORK_TO_DEVICE, to, (uintptr_t)from, size, stream);
}

CUresult cuMemcpyDtoHAsync_v2(void *to, CUdeviceptr from, size_t size, CUstream stream) {
    ENTER(NEEDS_CONTEXT);
    return start_transfer(WORK_TO_HOST, (uintptr_t)to, from, size, stream);
}

CUresult cuMemcpyDtoDAsync_v2(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream) {
    ENTER(NEEDS_CONTEXT);
    return start_transfer(WORK_ON_DEVICE, to, from, size, stream);
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t size, CUstream stream) {
    ENTER(NEEDS_CONTEXT);
    return start_transfer(WORK_FILL, to, value, size, stream);
}
