/* Chooses how many threads a region gets, and the size of the pieces that they take. */
#include "runtime/plan.h"

enum {
    CYCLES_PER_THREAD = 8000, /* less work than this does not repay involving another thread */
    CYCLES_PER_GRAIN = 2000,
    MOST_GRAINS_PER_THREAD = 256,
    BLOCKS_PER_THREAD = 8, /* enough to even out iterations of different lengths */
    LONGEST_BLOCK = 1 << 16,
};

/* A loop of unknown length counts as endless. */
static int64_t cycles_of(const Launch *launch) {
    int64_t cycles;
    bool is_known = launch->region->cost > 0 && !__builtin_mul_overflow(launch->count, launch->region->cost, &cycles);
    return is_known ? cycles : INT64_MAX;
}

/* The lanes of a block are combined in the same tree as the blocks, so a block of one iteration a lane can be halved.
 */
static int64_t reduction_unit(const Launch *launch, int64_t lanes, int threads) {
    int64_t count = launch->count, block = akc_region_block(launch->region, count);
    while (launch->region->is_exact && block < LONGEST_BLOCK && count > block * threads * BLOCKS_PER_THREAD) block *= 2;
    if (block > AKC_REDUCTION_LANES || threads == 1) return block;
    while (block > lanes && count < block * threads * BLOCKS_PER_THREAD) block /= 2;
    while (block > 1 && count < block * threads) block /= 2;
    return block;
}

static int64_t unit_of(const Launch *launch, int threads) {
    int64_t lanes = max64(launch->region->lanes, 1);
    if (launch->region->reduction_count) return reduction_unit(launch, lanes, threads);
    if (launch->region->is_grid) return threads_per_block(launch);
    return launch->count >= lanes * threads ? lanes : divide_up(launch->count, threads);
}

static int64_t power_of_two_from(int64_t least) {
    int64_t power = 1;
    while (power < least) power *= 2;
    return power;
}

Plan akc_plan(AkcThread *thread, const Launch *launch) {
    int64_t cycles = cycles_of(launch), useful = min64(launch->count, cycles / CYCLES_PER_THREAD);
    int threads = thread->in_region || launch->region->is_serial || useful < 2
                      ? 1
                      : (int)min64(useful, akc_rt_thread_count(thread));
    int64_t unit = unit_of(launch, threads);
    if (threads == 1) return (Plan){1, unit, launch->count, 1};
    int64_t units = divide_up(launch->count, unit);
    int64_t units_per_grain = divide_up(units, min64(cycles / CYCLES_PER_GRAIN, threads * MOST_GRAINS_PER_THREAD));
    if (launch->region->reduction_count) units_per_grain = power_of_two_from(units_per_grain);
    int64_t grain_count = divide_up(units, units_per_grain);
    return (Plan){(int)min64(threads, grain_count), unit, units_per_grain * unit, grain_count};
}
