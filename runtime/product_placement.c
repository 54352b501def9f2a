/* Which device takes a product of matrices, or both. */
#include "runtime/placement.h"
#include "runtime/product.h"
#include "runtime/transfer.h"

static AkcPlacement placement_of(const AkcThread *thread) {
    AkcPlacement placement = thread->run->options.placement;
    return !thread->in_region && (thread->run->gpu || placement == AKC_AUTOMATIC) ? placement : AKC_ON_CPU;
}

static AkcComparison *comparison_at(const Run *run, int64_t site) {
    return &run->options.comparisons[run->program->region_count + site];
}

/* A kernel that takes BLAS's place is compared with its own CPU code, which is not what --device=cpu would run. */
int32_t akc_rt_product_is_offered(AkcThread *thread, int64_t site, double scale_a, double scale_b, double scale_c,
                                  const uint64_t *words, int64_t *result) {
    Factors factors;
    akc_take_factors(&factors, words);
    Strided a = factors.a, b = factors.b;
    AkcPlacement placement = placement_of(thread);
    bool is_offered = placement == AKC_ON_CPU || placement == AKC_AUTOMATIC;
    if (!is_offered && akc_cublas_accepts(thread, site, &a, &b, (Scales){scale_a, scale_b, scale_c}, &is_offered))
        return FAILED;
    int last = a.rank - 1;
    if (placement == AKC_ON_BOTH && !is_offered && needs_library(a.shape[last - 1], b.shape[last], a.shape[last]))
        comparison_at(thread->run, site)->skipped_runs++;
    *result = is_offered;
    return OK;
}

static int32_t multiply_where_faster(AkcThread *thread, int64_t site, const Strided *a, const Strided *b, Scales scales,
                                     AkcObject *c) {
    bool on_gpu;
    if (akc_cublas_repays(thread, site, a, b, scales, c, &on_gpu)) return FAILED;
    if (on_gpu && akc_multiply_on_gpu(thread, site, a, b, scales, c) == OK) return OK;
    if (on_gpu && akc_fall_back_if_full(thread, site)) return FAILED;
    return akc_multiply_on_cpu(thread, site, a, b, scales, c);
}

static int32_t compare_products(AkcThread *thread, int64_t site, const Strided *a, const Strided *b, Scales scales,
                                AkcObject *on_cpu, AkcObject *on_gpu) {
    static const AkcOutput outputs[] = {{NULL, sizeof(float), true, true}, {NULL, sizeof(double), true, true}};
    const AkcOutput *output = &outputs[dtype_info(a->dtype)->scalar_size == sizeof(double)];
    AkcComparison *comparison = comparison_at(thread->run, site);
    double clock = akc_seconds();
    if (akc_multiply_on_cpu(thread, site, a, b, scales, on_cpu)) return FAILED;
    comparison->cpu_seconds += akc_lap(&clock);
    GpuAccess access = {thread->run->gpu, thread, site};
    if (akc_gpu_enter(&access) ||
        akc_gpu_leave(&access, akc_transfer_to_device(&access, as_buffer(a->buffer)) ||
                                   akc_transfer_to_device(&access, as_buffer(b->buffer)) || akc_gpu_wait(&access)))
        return FAILED;
    comparison->transfer_seconds += akc_lap(&clock);
    if (akc_multiply_on_gpu(thread, site, a, b, scales, on_gpu) || akc_rt_synchronize(thread, site)) return FAILED;
    comparison->kernel_seconds += akc_lap(&clock);
    if (akc_rt_buffer_to_host(thread, site, on_gpu, AKC_ACCESS_READ)) return FAILED;
    comparison->transfer_seconds += akc_lap(&clock);
    comparison->runs++;
    comparison->outputs = output;
    comparison->mismatched_runs += akc_compare_scalars(comparison, output, on_cpu->data, on_gpu->data,
                                                       on_cpu->length / output->bytes) == AKC_MISMATCHED;
    return OK;
}

static int32_t multiply_on_both(AkcThread *thread, int64_t site, const Strided *a, const Strided *b, Scales scales,
                                AkcObject *c) {
    AkcObject *on_gpu;
    if (akc_rt_buffer_new(thread, site, c->length, false, &on_gpu)) return FAILED;
    int32_t status = compare_products(thread, site, a, b, scales, c, on_gpu);
    akc_rt_release(on_gpu);
    return status;
}

/* Code that was shaped for the CPU has no kernel to take cuBLAS's place, and may still be told to use the GPU. */
static int32_t multiply_by_cublas_or_cpu(AkcThread *thread, int64_t site, const Strided *a, const Strided *b,
                                         Scales scales, AkcObject *c) {
    bool accepts;
    if (akc_cublas_accepts(thread, site, a, b, scales, &accepts)) return FAILED;
    return (accepts ? akc_multiply_on_gpu : akc_multiply_on_cpu)(thread, site, a, b, scales, c);
}

int32_t akc_multiply(AkcThread *thread, int64_t site, const Strided *a, const Strided *b, Scales scales, AkcObject *c) {
    switch (placement_of(thread)) {
    case AKC_ON_GPU: return multiply_by_cublas_or_cpu(thread, site, a, b, scales, c);
    case AKC_AUTOMATIC: return multiply_where_faster(thread, site, a, b, scales, c);
    case AKC_ON_BOTH: return multiply_on_both(thread, site, a, b, scales, c);
    default: return akc_multiply_on_cpu(thread, site, a, b, scales, c);
    }
}
