/* Large products on the GPU, by cuBLAS where it is installed. Generated code has a kernel for those that it declines.
 *
 * cuBLAS works in the primary context and the default stream, as akc's kernels do, so the two stay in order. */
#include <dlfcn.h>
#include <limits.h>

#include "runtime/placement.h"
#include "runtime/product.h"
#include "runtime/transfer.h"

struct float2;
struct double2;

#define TYPE(name, definition) typedef definition name;
#include "runtime/cublas.def"

enum {
#define CONSTANT(name, value) name = (value),
#include "runtime/cublas.def"
};

static const char *const LIBRARIES[] = {"libcublas.so.13", "libcublas.so.12", "libcublas.so.11"};

static struct {
    pthread_mutex_t lock; /* runs on different threads share the handle */
    bool was_tried;
    int closings;          /* the driver's, when the handle was made */
    cublasHandle_t handle; /* NULL if there is no cuBLAS, or it does not work with this driver */
#define FUNCTION(symbol, parameters) cublasStatus_t(*symbol) parameters;
#include "runtime/cublas.def"
} cublas = {.lock = PTHREAD_MUTEX_INITIALIZER};

static bool load(const char *name) {
    void *library = dlopen(name, RTLD_LAZY | RTLD_LOCAL);
    if (!library) return false;
#define FUNCTION(symbol, parameters)                                                                                   \
    if (!(cublas.symbol = (cublasStatus_t(*) parameters)dlsym(library, #symbol))) return false;
#include "runtime/cublas.def"
    cublasHandle_t handle;
    if (cublas.cublasCreate_v2(&handle) != CUBLAS_STATUS_SUCCESS) return false;
    cublas.handle = handle;
    return true;
}

/* The context must be current. A version that is too new for the driver fails, and an older one may then serve. */
static bool has_cublas(void) {
    pthread_mutex_lock(&cublas.lock);
    if (cublas.handle && cublas.closings != akc_driver_closings()) {
        cublas.handle = NULL;
        cublas.was_tried = false;
    }
    cublas.closings = akc_driver_closings();
    for (size_t i = 0; !cublas.was_tried && i < COUNT_OF(LIBRARIES) && !load(LIBRARIES[i]); i++) continue;
    cublas.was_tried = true;
    pthread_mutex_unlock(&cublas.lock);
    return cublas.handle != NULL;
}

/* This needs no GPU. */
static bool may_have_cublas(void) {
    pthread_mutex_lock(&cublas.lock);
    bool is_possible = cublas.handle != NULL;
    for (size_t i = 0; !cublas.was_tried && !is_possible && i < COUNT_OF(LIBRARIES); i++)
        is_possible = dlopen(LIBRARIES[i], RTLD_LAZY | RTLD_LOCAL) != NULL;
    cublas.was_tried |= !is_possible;
    pthread_mutex_unlock(&cublas.lock);
    return is_possible;
}

/* The distance in elements from each matrix of a stack to the next, or -1 if they are not evenly spaced. */
static int64_t stack_step(const Strided *array) {
    int64_t step = 0, span = 1, parts = dtype_info(array->dtype)->kind == 'c' ? 2 : 1;
    for (int axis = array->rank - 3; axis >= 0; span *= array->shape[axis--]) {
        if (array->shape[axis] == 1) continue;
        if (span == 1) step = array->strides[axis];
        if (array->strides[axis] != step * span) return -1;
    }
    return step % parts || array->offset % parts ? -1 : step / parts;
}

static bool can_address(const Strided *array) {
    Matrix matrix = stacked_matrix(array, 0);
    return akc_blas_layout(&matrix, array->dtype).is_usable && stack_step(array) >= 0;
}

static bool suits_cublas(const Strided *a, const Strided *b, Scales scales) {
    int last = a->rank - 1;
    int64_t count = stack_size(a, last - 1);
    return needs_library(a->shape[last - 1], b->shape[last], a->shape[last]) && count > 0 && count <= INT_MAX &&
           b->shape[last] <= INT_MAX && is_moderate(scales.a) && is_moderate(scales.b) && is_moderate(scales.c) &&
           can_address(a) && can_address(b);
}

int32_t akc_cublas_accepts(AkcThread *thread, int64_t site, const Strided *a, const Strided *b, Scales scales,
                           bool *accepts) {
    *accepts = false;
    if (!suits_cublas(a, b, scales)) return OK;
    GpuAccess access = {thread->run->gpu, thread, site};
    if (akc_gpu_enter(&access)) return FAILED;
    *accepts = has_cublas();
    return akc_gpu_leave(&access, OK);
}

/* The rates are round ones, for one CPU core and a mid-range GPU, which is slow at doubles. */
static LibraryWork work_of(const Strided *a, const Strided *b, const AkcObject *c) {
    const DtypeInfo *type = dtype_info(a->dtype);
    bool is_double = type->scalar_size == sizeof(double);
    double terms = (double)stack_size(a, a->rank) * (double)b->shape[b->rank - 1] * (type->kind == 'c' ? 4 : 1);
    double bytes = ((double)stack_size(a, a->rank) + (double)stack_size(b, b->rank)) * type->size + (double)c->length;
    return (LibraryWork){fmax(terms / (is_double ? 2e10 : 4e10), bytes / 1e10),
                         fmax(terms / (is_double ? 2e11 : 5e12), bytes / 3e11),
                         {as_buffer(a->buffer), as_buffer(b->buffer)},
                         (double)c->length};
}

int32_t akc_cublas_repays(AkcThread *thread, int64_t site, const Strided *a, const Strided *b, Scales scales,
                          const AkcObject *c, bool *repays) {
    *repays = false;
    if (!suits_cublas(a, b, scales)) return OK;
    LibraryWork work = work_of(a, b, c);
    if (!akc_library_prefers_gpu(thread, &work) || akc_driver_finds_no_gpu() || !may_have_cublas()) return OK;
    if (!thread->run->gpu && akc_try_to_start_gpu(thread, site)) return FAILED;
    return thread->run->gpu ? akc_cublas_accepts(thread, site, a, b, scales, repays) : OK;
}

static void *device_address(const Strided *array) {
    return (void *)(uintptr_t)(as_buffer(array->buffer)->block->address + stack_offset(array, 0, 0));
}

/* cuBLAS counts in columns, so it is asked for the transpose: c.T = b.T @ a.T. */
static cublasStatus_t call_cublas(const Strided *a, const Strided *b, double scale, void *c) {
    Matrix left = stacked_matrix(a, 0), right = stacked_matrix(b, 0);
    BlasLayout x = akc_blas_layout(&right, b->dtype), y = akc_blas_layout(&left, a->dtype);
    int rows = (int)left.rows, columns = (int)right.columns, count = (int)stack_size(a, a->rank - 2);
    _Alignas(16) const double wide[2] = {scale}, zero[2] = {0};
    _Alignas(16) const float narrow[2] = {(float)scale};
#define GEMM(symbol, alpha)                                                                                            \
    cublas.symbol(cublas.handle, x.is_transposed ? CUBLAS_OP_T : CUBLAS_OP_N,                                          \
                  y.is_transposed ? CUBLAS_OP_T : CUBLAS_OP_N, columns, rows, (int)left.columns, (const void *)alpha,  \
                  device_address(b), x.leading, stack_step(b), device_address(a), y.leading, stack_step(a),            \
                  (const void *)zero, c, columns, (long long)rows *columns, count)
    switch (a->dtype) {
    case AKC_FLOAT32: return GEMM(cublasSgemmStridedBatched, narrow);
    case AKC_FLOAT64: return GEMM(cublasDgemmStridedBatched, wide);
    case AKC_COMPLEX64: return GEMM(cublasCgemmStridedBatched, narrow);
    default: return GEMM(cublasZgemmStridedBatched, wide);
    }
#undef GEMM
}

static int32_t multiply(const GpuAccess *access, const Strided *a, const Strided *b, double scale, Buffer *c) {
    if (akc_transfer_to_device(access, as_buffer(a->buffer)) || akc_transfer_to_device(access, as_buffer(b->buffer)) ||
        akc_transfer_to_device(access, c))
        return FAILED;
    pthread_mutex_lock(&cublas.lock);
    cublasStatus_t status = call_cublas(a, b, scale, (void *)(uintptr_t)c->block->address);
    pthread_mutex_unlock(&cublas.lock);
    Gpu *gpu = access->gpu;
    gpu->has_pending_work = true;
    if (status != CUBLAS_STATUS_SUCCESS)
        return akc_gpu_wait(access) ? FAILED
                                    : akc_fail(access->thread, access->site, "RuntimeError",
                                               "cuBLAS failed to multiply these matrices (status %u)", status);
    gpu->traffic->launches++;
    gpu->last_launch_site = access->site;
    akc_transfer_note_device_write(c);
    return OK;
}

int32_t akc_multiply_on_gpu(AkcThread *thread, int64_t site, const Strided *a, const Strided *b, Scales scales,
                            AkcObject *c) {
    GpuAccess access = {thread->run->gpu, thread, site};
    if (akc_gpu_enter(&access)) return FAILED;
    return akc_gpu_leave(&access, multiply(&access, a, b, scales.a * scales.b * scales.c, as_buffer(c)));
}
