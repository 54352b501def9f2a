/* Sends a parallel region to its device. */
#include "runtime/launch.h"

static int32_t bring_captures_to_host(AkcThread *thread, const Launch *launch) {
    const AkcRegion *region = launch->region;
    for (int i = 0; region->access && i < region->capture_count; i++)
        if (region->access[i] &&
            akc_rt_buffer_to_host(thread, launch->site, word_as_object(launch->captures[i]), region->access[i]))
            return FAILED;
    return OK;
}

int32_t akc_rt_launch(AkcThread *thread, int64_t site, int64_t region, int64_t count, void *chunk, void *combine,
                      void *captures, void *results) {
    if (count <= 0) return OK;
    const Run *run = thread->run;
    Launch launch = {site,   &run->program->regions[region], count, (AkcChunkFn)chunk, (AkcCombineFn)combine, captures,
                     results};
    if (run->gpu && launch.region->kernel && !(thread->in_region && chunk)) return akc_launch_on_gpu(thread, &launch);
    if (run->gpu && bring_captures_to_host(thread, &launch)) return FAILED;
    if (akc_launch_on_cpu(thread, &launch) == OK) return OK;
    /* A flat region's own sites already show the calls around it. */
    if (launch.region->is_grid) akc_rt_trace(thread, site);
    return FAILED;
}
