/* Sends a parallel region to its device. */
#include "runtime/launch.h"

#include "runtime/interrupt.h"
#include "runtime/placement.h"

int32_t akc_bring_captures_home(AkcThread *thread, const Launch *launch) {
    const AkcRegion *region = launch->region;
    for (int i = 0; thread->run->gpu && region->access && i < region->capture_count; i++)
        if (region->access[i] &&
            akc_rt_buffer_to_host(thread, launch->site, word_as_object(launch->captures[i]), region->access[i]))
            return FAILED;
    return OK;
}

int32_t akc_launch_in_place(AkcThread *thread, const Launch *launch) {
    AkcTally *tallies = thread->run->options.tallies;
    if (tallies && !thread->in_region) tallies[launch->index].on_cpu++;
    if (akc_launch_on_cpu(thread, launch) == OK) return OK;
    /* A flat region's own sites already show the calls around it. */
    if (launch->region->is_grid) akc_rt_trace(thread, launch->site);
    return FAILED;
}

int32_t akc_launch_on_host(AkcThread *thread, const Launch *launch) {
    return akc_bring_captures_home(thread, launch) ? FAILED : akc_launch_in_place(thread, launch);
}

static int32_t check_captures(AkcThread *thread, int64_t site, const AkcRegion *region, const uint64_t *captures) {
    for (int i = 0; region->access && i < region->capture_count; i++)
        if (akc_check_writable(thread, site, word_as_object(captures[i]), region->access[i])) return FAILED;
    return OK;
}

int32_t akc_rt_launch(AkcThread *thread, int64_t site, int64_t region, int64_t count, void *chunk, void *combine,
                      void *captures, void *results) {
    if (count <= 0) return OK;
    const Run *run = thread->run;
    if (akc_check_interrupt(thread, site) || check_captures(thread, site, &run->program->regions[region], captures))
        return FAILED;
    Launch launch = {
        site,       &run->program->regions[region], count, (AkcChunkFn)chunk, (AkcCombineFn)combine, captures, results,
        (int)region};
    bool has_choice = launch.region->kernel && !(thread->in_region && chunk);
    switch (has_choice ? run->options.placement : AKC_ON_CPU) {
    case AKC_ON_GPU: return akc_launch_on_gpu(thread, &launch);
    case AKC_AUTOMATIC: return akc_launch_where_faster(thread, &launch);
    case AKC_ON_BOTH: return akc_launch_on_both(thread, &launch);
    default: return akc_launch_on_host(thread, &launch);
    }
}
