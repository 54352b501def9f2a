/* The instructions that fit nowhere else: special registers, the carry flag, sleeping and trapping. */
#include "machine.h"
#include "settings.h"

/* In the order of SPECIAL_REGISTER_NAMES. The first four have three axes each. */
typedef enum {
    SPECIAL_TID = 0,
    SPECIAL_NTID = 3,
    SPECIAL_CTAID = 6,
    SPECIAL_NCTAID = 9,
    SPECIAL_LANEID = 12,
    SPECIAL_WARPID,
    SPECIAL_NWARPID,
    SPECIAL_SMID,
    SPECIAL_NSMID,
    SPECIAL_LANEMASK_EQ,
    SPECIAL_LANEMASK_LT,
    SPECIAL_LANEMASK_LE,
    SPECIAL_LANEMASK_GT,
    SPECIAL_LANEMASK_GE,
    SPECIAL_DYNAMIC_SHARED,
    SPECIAL_TOTAL_SHARED,
    SPECIAL_CLOCK,
} Special;

static uint64_t special_value(const Warp *warp, Special special, unsigned lane) {
    const Launch *launch = warp->block->launch;
    if (special < SPECIAL_NTID) return thread_index(warp, lane, special);
    if (special < SPECIAL_CTAID) return launch->block[special - SPECIAL_NTID];
    if (special < SPECIAL_NCTAID) return warp->block->index[special - SPECIAL_CTAID];
    if (special < SPECIAL_LANEID) return launch->grid[special - SPECIAL_NCTAID];
    switch (special) {
    case SPECIAL_LANEID: return lane;
    case SPECIAL_WARPID: return warp->index;
    case SPECIAL_NWARPID: return PROCESSOR_THREADS / WARP_SIZE;
    case SPECIAL_SMID: return warp->block->index[0] % PROCESSOR_COUNT;
    case SPECIAL_NSMID: return PROCESSOR_COUNT;
    case SPECIAL_LANEMASK_EQ: return 1u << lane;
    case SPECIAL_LANEMASK_LT: return low_bits(lane);
    case SPECIAL_LANEMASK_LE: return low_bits(lane + 1);
    case SPECIAL_LANEMASK_GT: return (Mask)~low_bits(lane + 1);
    case SPECIAL_LANEMASK_GE: return (Mask)~low_bits(lane);
    case SPECIAL_DYNAMIC_SHARED: return launch->dynamic_shared;
    case SPECIAL_TOTAL_SHARED: return launch->dynamic_shared + launch->kernel->shared_size;
    default: return nanoseconds_now();
    }
}

void step_special_register(Frame *frame, const Instr *instr, Mask active) {
    Special special = instr->operation;
    uint64_t *result = operand(frame, instr, 0), first = special_value(frame->warp, special, 0);
    bool is_uniform = (special >= SPECIAL_NTID && special < SPECIAL_LANEID) || special == SPECIAL_CLOCK;
    EACH_LANE(lane, active) {
        result[lane] = is_uniform ? first : special_value(frame->warp, special, lane);
    }
}

void step_active_mask(Frame *frame, const Instr *instr, Mask active) {
    EACH_LANE(lane, active) {
        operand(frame, instr, 0)[lane] = active;
    }
}

void step_carry(Frame *frame, const Instr *instr, Mask active) {
    uint64_t *carry = frame->rows[SLOT_CARRY].lane, value_bits = low_bits(instr->type->bits);
    EACH_LANE(lane, active) {
        __uint128_t a = operand(frame, instr, 1)[lane] & value_bits, b = operand(frame, instr, 2)[lane] & value_bits;
        if (instr->flags & FLAG_CARRY_IN) b += carry[lane] & 1;
        __uint128_t result = instr->flags & FLAG_SUBTRACT ? a - b : a + b;
        if (instr->flags & FLAG_CARRY_OUT) carry[lane] = result >> instr->type->bits & 1;
        operand(frame, instr, 0)[lane] = result;
    }
}

void step_sleep(Frame *frame, const Instr *instr, Mask active) {
    (void)instr, (void)active;
    frame->warp->polls++;
}

void step_trap(Frame *frame, const Instr *instr, Mask active) {
    fault(frame, instr, __builtin_ctz(active), CUDA_ERROR_LAUNCH_FAILED, "trap");
}
