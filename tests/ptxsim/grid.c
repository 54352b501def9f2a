/* Runs a launch: its blocks in a shuffled order, and each block's warps in a new order between barriers. */
#include <fenv.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "machine.h"
#include "settings.h"

void fault(const Frame *frame, const Instr *instr, unsigned lane, CUresult result, const char *format, ...) {
    char cause[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    const Warp *warp = frame->warp;
    Block *block = warp->block;
    complain("%s, line %d, block (%u, %u, %u), thread (%u, %u, %u): %s", frame->function->name, instr->line,
             block->index[0], block->index[1], block->index[2], thread_index(warp, lane, 0),
             thread_index(warp, lane, 1), thread_index(warp, lane, 2), cause);
    block->result = result;
    longjmp(block->on_fault, 1);
}

/* SplitMix64. */
static uint64_t random_below(uint64_t limit) {
    static uint64_t draws;
    uint64_t z = settings.seed + ++draws * 0x9E3779B97F4A7C15;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9;
    z = (z ^ z >> 27) * 0x94D049BB133111EB;
    return (z ^ z >> 31) % limit;
}

static void start_block(Block *block, uint64_t index) {
    const Launch *launch = block->launch;
    for (int axis = 0; axis < 3; axis++) {
        block->index[axis] = index % launch->grid[axis];
        index /= launch->grid[axis];
    }
    uint32_t threads = launch->block[0] * launch->block[1] * launch->block[2];
    block->warp_count = align_up(threads, WARP_SIZE) / WARP_SIZE;
    for (uint32_t i = 0; i < block->warp_count; i++) {
        Warp *warp = &block->warps[i];
        warp->block = block;
        warp->index = i;
        warp->alive = low_bits(threads - i * WARP_SIZE);
        warp->has_started = false;
        warp->polls = 0;
    }
    const Function *kernel = launch->kernel;
    for (uint32_t i = 0; i < kernel->shared_used_count; i++) {
        const Segment *variable = &kernel->module->shared[kernel->shared_used[i]];
        poison(variable->data, variable->size);
    }
}

/* Gives every warp a turn, and returns whether any yielded. */
static bool run_round(Block *block) {
    Warp *waiting[COUNT(block->warps)];
    for (uint32_t i = 0; i < block->warp_count; i++) waiting[i] = &block->warps[i];
    bool yielded = false;
    for (uint32_t count = block->warp_count; count > 0; count--) {
        Warp **chosen = &waiting[random_below(count)];
        yielded |= run_warp(*chosen);
        *chosen = waiting[count - 1];
    }
    return yielded;
}

static void run_block(Block *block) {
    for (bool progressed = true; progressed;) {
        progressed = run_round(block);
        progressed |= complete_barriers(block);
    }
    for (const Warp *warp = block->warps; warp < block->warps + block->warp_count; warp++) {
        const Path *stuck = warp->paths;
        if (warp->alive)
            fault(stuck->frame, stuck->next, __builtin_ctz(stuck->lanes), CUDA_ERROR_LAUNCH_FAILED,
                  "deadlock: the threads that this one waits for are waiting elsewhere");
    }
}

static uint64_t common_divisor(uint64_t a, uint64_t b) {
    return b ? common_divisor(b, a % b) : a;
}

/* A stride coprime to the count visits every block once, without a table. */
static void run_blocks(Block *block) {
    const uint32_t *grid = block->launch->grid;
    uint64_t count = (uint64_t)grid[0] * grid[1] * grid[2];
    uint64_t index = random_below(count), stride = random_below(count);
    while (common_divisor(count, stride) != 1) stride++;
    for (uint64_t i = 0; i < count; i++, index = (index + stride) % count) {
        start_block(block, index);
        run_block(block);
    }
}

static void run_until_fault(Block *block) {
    if (setjmp(block->on_fault) == 0) run_blocks(block);
}

CUresult run_launch(const Launch *launch) {
    Block *block = must_allocate(sizeof *block);
    block->launch = launch;
    Segment *dynamic = &launch->kernel->module->shared[DYNAMIC_SHARED];
    dynamic->size = launch->dynamic_shared;
    dynamic->data = must_allocate(dynamic->size);

    /* The host's rounding mode must not reach the kernel, nor the kernel's exception flags the host. */
    fenv_t host_environment;
    fegetenv(&host_environment);
    fesetenv(FE_DFL_ENV);
    run_until_fault(block);
    fesetenv(&host_environment);

    CUresult result = block->result;
    free(dynamic->data);
    free(block);
    return result;
}
