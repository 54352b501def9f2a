/* Runs a region on both devices from the same inputs, and compares all that it writes.
 *
 * The program goes on with the CPU's results, so one difference does not spread to later regions. The CPU runs first,
 * since it reports mistakes that would hang a GPU. */
#include <math.h>
#include <stdlib.h>

#include "runtime/launch.h"
#include "runtime/transfer.h"

/* Memory that nobody has written must be the same on both sides too, since the region may not write all of it. */
static int32_t upload_inputs(const GpuAccess *access, const Launch *launch) {
    for (int i = 0; i < launch->region->capture_count; i++) {
        Buffer *buffer = captured_buffer(launch, i, ACCESS_ALL);
        if (buffer && buffer->gpu && buffer->contents == CONTENTS_UNDEFINED)
            akc_transfer_note_host_write(buffer, false);
        if (buffer && akc_transfer_to_device(access, buffer)) return FAILED;
    }
    return akc_gpu_wait(access);
}

static int32_t prepare(const GpuAccess *access, const Launch *launch, AkcComparison *comparison) {
    if (akc_gpu_prepare_kernel(access, launch)) return FAILED;
    double clock = akc_seconds();
    int32_t status = upload_inputs(access, launch);
    comparison->transfer_seconds += akc_lap(&clock);
    return status;
}

static bool is_first_mention(const Launch *launch, int capture) {
    for (int i = 0; i < capture; i++)
        if (captured_buffer(launch, i, AKC_ACCESS_WRITE) && launch->captures[i] == launch->captures[capture])
            return false;
    return true;
}

static int32_t compare_buffer(const GpuAccess *access, Buffer *buffer, AkcComparison *comparison, int capture,
                              bool *is_mismatched) {
    const AkcObject *host = &buffer->header.object;
    const AkcOutput *output = &comparison->outputs[capture];
    char *from_gpu = calloc(host->length + 1, 1);
    if (!from_gpu) return akc_fail_no_memory(access->thread, access->site);
    double clock = akc_seconds();
    int32_t status = akc_transfer_download(access, from_gpu, buffer, 0, host->length);
    comparison->transfer_seconds += akc_lap(&clock);
    bool is_same = status == OK && memcmp(host->data, from_gpu, host->length) == 0;
    if (status == OK && !is_same)
        *is_mismatched |= akc_compare_scalars(comparison, output, host->data, from_gpu, host->length / output->bytes) ==
                          AKC_MISMATCHED;
    akc_transfer_note_host_write(buffer, is_same);
    free(from_gpu);
    return status;
}

static double largest_input(const Launch *launch, const AkcComparison *comparison) {
    bool has_sum = false;
    for (int i = 0; i < launch->region->capture_count; i++) has_sum |= comparison->outputs[i].is_unordered_sum;
    double largest = 0;
    for (int i = 0; has_sum && i < launch->region->capture_count; i++) {
        const AkcOutput *type = &comparison->outputs[i];
        const AkcObject *input = (const AkcObject *)captured_buffer(launch, i, ACCESS_ALL);
        if (input && type->is_float && !captured_buffer(launch, i, AKC_ACCESS_WRITE))
            largest = fmax(largest, akc_largest_magnitude(type, input->data, input->length / type->bytes));
    }
    return largest;
}

static int32_t compare_outputs(const GpuAccess *access, const Launch *on_cpu, const Launch *on_gpu,
                               AkcComparison *comparison) {
    const AkcRegion *region = on_cpu->region;
    bool is_mismatched = false;
    comparison->largest_input = largest_input(on_cpu, comparison);
    for (int i = 0; i < region->capture_count; i++) {
        Buffer *buffer = captured_buffer(on_cpu, i, AKC_ACCESS_WRITE);
        if (buffer && is_first_mention(on_cpu, i) && compare_buffer(access, buffer, comparison, i, &is_mismatched))
            return FAILED;
    }
    for (int i = 0; i < region->reduction_count; i++)
        is_mismatched |= akc_compare_scalars(comparison, &comparison->outputs[region->capture_count + i],
                                             &on_cpu->results[i], &on_gpu->results[i], 1) == AKC_MISMATCHED;
    comparison->mismatched_runs += is_mismatched;
    return OK;
}

/* Leaves the written buffers to the host, as the CPU left them. */
static int32_t abandon(const Launch *launch) {
    for (int i = 0; i < launch->region->capture_count; i++) {
        Buffer *buffer = captured_buffer(launch, i, AKC_ACCESS_WRITE);
        if (buffer) akc_transfer_note_host_write(buffer, false);
    }
    return FAILED;
}

/* The CPU's code writes the host copies behind the tracking's back, so the kernel still finds its inputs current. */
int32_t akc_launch_on_both(AkcThread *thread, const Launch *launch) {
    AkcComparison *comparison = &thread->run->options.comparisons[launch->index];
    GpuAccess access = {thread->run->gpu, thread, launch->site};
    int width = launch->region->reduction_count;
    uint64_t results[width + 1];
    if (width) memcpy(results, launch->results, width * sizeof *results);
    Launch on_gpu = *launch;
    on_gpu.results = results;

    for (int i = 0; i < launch->region->capture_count; i++)
        if (akc_rt_buffer_to_host(thread, launch->site, (AkcObject *)captured_buffer(launch, i, ACCESS_ALL),
                                  AKC_ACCESS_READ))
            return FAILED;
    if (akc_gpu_enter(&access) || akc_gpu_leave(&access, prepare(&access, launch, comparison))) return FAILED;
    double clock = akc_seconds();
    if (akc_launch_in_place(thread, launch)) return abandon(launch);
    comparison->cpu_seconds += akc_lap(&clock);
    comparison->runs++;
    if (akc_launch_on_gpu(thread, &on_gpu) || akc_rt_synchronize(thread, launch->site)) {
        comparison->has_failed_on_gpu = true;
        return abandon(launch);
    }
    comparison->kernel_seconds += akc_lap(&clock);
    if (akc_gpu_enter(&access) || akc_gpu_leave(&access, compare_outputs(&access, launch, &on_gpu, comparison)))
        return abandon(launch);
    return OK;
}
