/* Automatic placement.
 *
 * A launch's time on each device is forecast from its work. It goes to the faster one if that repays moving its arrays
 * there. If not, the time that it loses is remembered, and once a region's losses add up to the price of the move, the
 * move is made: so a long run of small launches ends up where it belongs. Each such move doubles the region's patience,
 * which keeps an array that the host also needs from bouncing in a loop. Starting the GPU is paid for in the same way,
 * by the losses of all regions together.
 *
 * The figures are round ones for a current CPU and a mid-range GPU. Only their ratios matter, and only to speed. */
#include "runtime/placement.h"

#include <math.h>
#include <stdlib.h>

#include "runtime/str.h"
#include "runtime/transfer.h"

static const double CPU_OPS_PER_SECOND = 4e9, CPU_BYTES_PER_SECOND = 1e10; /* of one thread */
static const double GPU_OPS_PER_SECOND = 1e12, GPU_BYTES_PER_SECOND = 3e11, GPU_THREAD_OPS_PER_SECOND = 2.5e8;
static const double BUS_BYTES_PER_SECOND = 1e10;
static const double LAUNCH_SECONDS = 5e-6, COPY_SECONDS = 1e-5;

enum { VECTOR_SPEEDUP = 4, THREADS_THAT_FILL_MEMORY = 4, OPS_WORTH_A_FORECAST = 10000, GUESSED_OPS = 1000 };

typedef struct {
    double ops;          /* in an iteration, if the region is timed */
    double size;         /* of the launch that `ops` is for */
    double losses;       /* seconds, since it last ran on the faster device */
    int paid_moves;      /* that its losses have paid for */
    bool results_stay;   /* nothing that it last wrote on the GPU has been fetched */
    bool is_kept_on_cpu; /* the GPU has refused it */
} History;

struct Placer {
    double losses; /* seconds that the GPU would have saved, until it is started */
    uint64_t launches;
    bool has_given_up, has_warned;
    History library, regions[];
};

/* ---- Forecasts */

typedef struct {
    double cpu, gpu;       /* seconds for the work */
    double to_cpu, to_gpu; /* seconds for the transfers that running there causes, now or later */
} Forecast;

static double bytes_of(const Buffer *buffer) {
    return buffer ? (double)buffer->header.object.length : 0;
}

/* The bytes of the launch's buffers, counting no more than `most` of each. */
static double captured_bytes(const Launch *launch, double most) {
    double bytes = 0;
    for (int i = 0; i < launch->region->capture_count; i++)
        bytes += fmin(bytes_of(captured_buffer(launch, i, ACCESS_ALL)), most);
    return bytes;
}

/* Counting ops says little of a loop whose length depends on the data, or of a kernel's barriers and atomics. */
static bool is_timed(const AkcRegion *region) {
    return !region->cost || region->is_grid;
}

static double counted_ops(const Run *run, const Launch *launch) {
    const AkcRegion *region = launch->region;
    const AkcCompiler *compiler = &run->options.compiler;
    if (region->cost) return (double)region->cost * (region->lanes > 1 ? VECTOR_SPEEDUP : 1);
    return compiler->estimate ? compiler->estimate(compiler->self, launch->index, launch->captures) : GUESSED_OPS;
}

/* A region that is timed has its ops counted only for a launch of a new size. */
static double ops_per_iteration(const Run *run, const Launch *launch, History *history) {
    if (!is_timed(launch->region)) return counted_ops(run, launch);
    double size = (double)launch->count + captured_bytes(launch, INFINITY);
    if (size > 2 * history->size || size < history->size / 2) {
        history->size = size;
        history->ops = counted_ops(run, launch);
    }
    return history->ops;
}

static double cpu_ops_per_second(AkcThread *thread, const Launch *launch) {
    int64_t threads = min64(akc_rt_thread_count(thread), launch->count);
    return CPU_OPS_PER_SECOND * (double)threads * (launch->region->lanes > 1 ? VECTOR_SPEEDUP : 1);
}

static void forecast_transfers(Forecast *forecast, const Launch *launch, const History *history) {
    for (int i = 0; i < launch->region->capture_count; i++) {
        const Buffer *buffer = captured_buffer(launch, i, ACCESS_ALL);
        if (!buffer) continue;
        double copy = COPY_SECONDS + bytes_of(buffer) / BUS_BYTES_PER_SECOND;
        bool is_written = launch->region->access[i] & AKC_ACCESS_WRITE;
        bool has_data = !buffer->gpu || buffer->contents == CONTENTS_WRITTEN;
        if (has_data && !is_on_device(buffer)) forecast->to_gpu += copy;
        if (is_written && !is_only_on_device(buffer) && !history->results_stay) forecast->to_gpu += copy;
        if (is_only_on_device(buffer)) forecast->to_cpu += copy;
        if (is_written && is_on_device(buffer)) forecast->to_cpu += copy;
    }
}

static Forecast forecast_of(AkcThread *thread, const Launch *launch, const History *history, double ops) {
    double work = ops * (double)launch->count, bytes = captured_bytes(launch, 2 * work);
    double memory_threads = (double)min64(akc_rt_thread_count(thread), THREADS_THAT_FILL_MEMORY);
    Forecast forecast = {
        .cpu = fmax(work / cpu_ops_per_second(thread, launch), bytes / (CPU_BYTES_PER_SECOND * memory_threads)),
        .gpu = LAUNCH_SECONDS + (launch->region->reduction_count ? 2 * COPY_SECONDS : 0) +
               fmax(fmax(work / GPU_OPS_PER_SECOND, bytes / GPU_BYTES_PER_SECOND), ops / GPU_THREAD_OPS_PER_SECOND)};
    forecast_transfers(&forecast, launch, history);
    return forecast;
}

/* ---- The choice */

/* Whether to take the faster device, which gains so many seconds, at this price in transfers. */
static bool is_worth_moving(History *history, double gain, double price) {
    if (gain < price) {
        history->losses += gain;
        if (history->losses < ldexp(price, history->paid_moves)) return false;
        history->paid_moves++;
    }
    history->losses = 0;
    return true;
}

static bool chooses_gpu(const Run *run, History *history, Forecast forecast) {
    /* The Thue-Morse sequence has no period for a loop to fall in step with. */
    if (run->options.mixes) return __builtin_parityll(run->placer->launches++);
    double gain = forecast.cpu - forecast.gpu, price = forecast.to_gpu - forecast.to_cpu;
    if (gain <= 0) return run->gpu && !is_worth_moving(history, -gain, -price);
    if (!run->gpu && (run->placer->losses += gain) < run->options.least_saving) {
        history->losses += gain;
        return false;
    }
    return is_worth_moving(history, gain, price);
}

/* ---- Falling back */

/* Only the first of a run is shown. It takes the thread's error away. */
static int32_t warn_of_error(AkcThread *thread, int64_t site, const char *outcome) {
    Run *run = thread->run;
    Writer text = {0};
    const AkcObject *cause = thread->error.message;
    akc_write_printf(&text, "%s: warning: %s: %s\n", site == NO_SITE ? "akc" : run->program->sites[site].position,
                     outcome, cause ? cause->data : thread->error.kind);
    akc_error_clear(&thread->error);
    AkcObject *line = NULL;
    if (akc_string_from_writer(thread, site, &text, &line)) return FAILED;
    int32_t status = run->placer->has_warned ? OK : akc_rt_print(thread, site, 2, "{s}", (uint64_t[]){(uintptr_t)line});
    run->placer->has_warned = true;
    akc_rt_release(line);
    return status;
}

int32_t akc_fall_back_if_full(AkcThread *thread, int64_t site) {
    Run *run = thread->run;
    if (!run->placer || thread->in_region || run->gpu->refusal != REFUSED_MEMORY) return FAILED;
    run->placer->has_given_up = true;
    return warn_of_error(thread, site, "going on without the GPU") ? FAILED : akc_gpu_finish(thread, site, true);
}

int32_t akc_try_to_start_gpu(AkcThread *thread, int64_t site) {
    Run *run = thread->run;
    run->placer->has_given_up = akc_driver_finds_no_gpu();
    if (run->placer->has_given_up || akc_gpu_start(thread, site) == OK) return OK;
    run->placer->has_given_up = true;
    if (run->gpu) akc_gpu_finish(thread, site, true);
    return warn_of_error(thread, site, "going on without the GPU");
}

/* ---- Launching */

/* NULL if the GPU is out of the question. */
static Placer *placer_of(Run *run) {
    if (!run->placer) run->placer = calloc(1, sizeof(Placer) + run->program->region_count * sizeof(History));
    return run->placer && !run->placer->has_given_up ? run->placer : NULL;
}

/* A program without kernels was compiled for the host alone. */
static bool has_kernels(const AkcProgram *program) {
    for (int i = 0; i < program->region_count; i++)
        if (program->regions[i].kernel) return true;
    return false;
}

/* The result is expected to come home, unless an input is on the GPU alone. */
bool akc_library_prefers_gpu(AkcThread *thread, const LibraryWork *work) {
    Run *run = thread->run;
    if (!has_kernels(run->program) || !placer_of(run)) return false;
    Forecast forecast = {.cpu = work->cpu_seconds / (double)akc_rt_thread_count(thread),
                         .gpu = LAUNCH_SECONDS + work->gpu_seconds};
    for (size_t i = 0; i < COUNT_OF(work->inputs); i++) {
        double copy = COPY_SECONDS + bytes_of(work->inputs[i]) / BUS_BYTES_PER_SECOND;
        if (!is_on_device(work->inputs[i])) forecast.to_gpu += copy;
        if (is_only_on_device(work->inputs[i])) forecast.to_cpu += copy;
    }
    if (forecast.to_cpu == 0) forecast.to_gpu += COPY_SECONDS + work->result_bytes / BUS_BYTES_PER_SECOND;
    return chooses_gpu(run, &run->placer->library, forecast);
}

static int32_t run_on_cpu(AkcThread *thread, const Launch *launch, History *history) {
    if (!is_timed(launch->region)) return akc_launch_on_host(thread, launch);
    if (akc_bring_captures_home(thread, launch)) return FAILED;
    double start = akc_seconds();
    int32_t status = akc_launch_on_host(thread, launch);
    history->ops = (akc_seconds() - start) * cpu_ops_per_second(thread, launch) / (double)launch->count;
    return status;
}

static int32_t run_on_gpu(AkcThread *thread, const Launch *launch, History *history) {
    Gpu *gpu = thread->run->gpu;
    if (akc_launch_on_gpu(thread, launch) == OK) {
        history->results_stay = true;
        for (int i = 0; i < launch->region->capture_count; i++) {
            const Buffer *written = captured_buffer(launch, i, AKC_ACCESS_WRITE);
            if (written) written->block->has_stayed = &history->results_stay;
        }
        return OK;
    }
    history->is_kept_on_cpu = gpu->refusal == REFUSED_LAUNCH;
    int32_t status = history->is_kept_on_cpu ? warn_of_error(thread, launch->site, "this launch runs on the CPU")
                                             : akc_fall_back_if_full(thread, launch->site);
    return status ? FAILED : akc_launch_on_host(thread, launch);
}

int32_t akc_launch_where_faster(AkcThread *thread, const Launch *launch) {
    Run *run = thread->run;
    int64_t cost = launch->region->cost;
    bool is_tiny = !run->gpu && !run->options.mixes && cost && launch->count < OPS_WORTH_A_FORECAST / cost;
    if (is_tiny || !placer_of(run)) return akc_launch_on_host(thread, launch);
    History *history = &run->placer->regions[launch->index];
    if (history->is_kept_on_cpu) return akc_launch_on_host(thread, launch);
    double ops = ops_per_iteration(run, launch, history);
    if (!chooses_gpu(run, history, forecast_of(thread, launch, history, ops)))
        return run_on_cpu(thread, launch, history);
    if (!run->gpu && akc_try_to_start_gpu(thread, launch->site)) return FAILED;
    return run->gpu ? run_on_gpu(thread, launch, history) : akc_launch_on_host(thread, launch);
}
