/* The state of a running kernel. Blocks run one after another; the warps of a block take turns. */
#ifndef PTXSIM_MACHINE_H
#define PTXSIM_MACHINE_H

#include <setjmp.h>

#include "program.h"

typedef struct {
    Function *kernel;
    uint32_t grid[3], block[3], dynamic_shared;
    uint8_t *parameters;
} Launch;

/* Runs a kernel to its end. A fault is described on standard error and returned. */
CUresult run_launch(const Launch *launch);

typedef struct Block Block;
typedef struct Warp Warp;

/* One call of a function by some of a warp's lanes. */
struct Frame {
    Row *rows;
    uint8_t *local; /* the function's local_size bytes for each lane */
    Function *function;
    Warp *warp;
    Frame *caller; /* or the next spare frame */
    const Instr *call;
    uint32_t depth;
    Mask lanes; /* those that have neither returned nor exited */
};

typedef enum { PATH_READY, PATH_YIELDED, PATH_AT_COLLECTIVE, PATH_AT_BARRIER } PathState;

/* Lanes that are at the same instruction of the same frame. */
typedef struct {
    Frame *frame;
    const Instr *next;
    Mask lanes;
    PathState state;
} Path;

struct Warp {
    Block *block;
    uint32_t index;
    Mask alive;
    bool has_started;
    uint32_t polls; /* signs of spinning since it last yielded */
    uint32_t path_count;
    Path paths[WARP_SIZE];
};

enum { MAX_TOUCHED = 64 };

/* How the launch has used an allocation so far. */
typedef struct {
    uint64_t base;
    bool is_cached, is_written;
} Touched;

struct Block {
    const Launch *launch;
    uint32_t index[3], warp_count;
    Warp warps[MAX_BLOCK_THREADS / WARP_SIZE];
    Touched touched[MAX_TOUCHED];
    uint32_t touched_count;
    CUresult result;
    jmp_buf on_fault;
};

static inline uint64_t *operand(const Frame *frame, const Instr *instr, int index) {
    return frame->rows[instr->operands[index]].lane;
}

static inline uint32_t thread_index(const Warp *warp, unsigned lane, int axis) {
    const uint32_t *size = warp->block->launch->block;
    uint32_t index = warp->index * WARP_SIZE + lane;
    for (int i = 0; i < axis; i++) index /= size[i];
    return index % size[axis];
}

/* grid.c: ends the launch. */
PRINTF_LIKE(5)
_Noreturn void fault(const Frame *frame, const Instr *instr, unsigned lane, CUresult result, const char *format, ...);

/* warp.c: runs until every lane has exited, waits or yields. Returns whether any yielded. */
bool run_warp(Warp *warp);
/* Moves those of `lanes` that are waiting on to their next instruction. */
void resume_lanes(Warp *warp, Mask lanes);

/* sync.c. The operands of a collective are laid out as shfl's are; a barrier's as bar.red's. */
enum { SYNC_RESULT, SYNC_IN_RANGE, SYNC_VALUE, SYNC_LANE, SYNC_CLAMP, SYNC_MEMBERS };
enum { BARRIER_RESULT, BARRIER_NUMBER, BARRIER_THREADS, BARRIER_VALUE };

typedef enum {
    SHUFFLE_UP,
    SHUFFLE_DOWN,
    SHUFFLE_BUTTERFLY,
    SHUFFLE_INDEX,
    VOTE_ALL,
    VOTE_ANY,
    VOTE_UNIFORM,
    VOTE_BALLOT,
    MATCH_ANY,
    MATCH_ALL,
    WARP_BARRIER,
    REDUCE, /* plus an AtomicOperation */
} Collective;

typedef enum { BARRIER_COUNT, BARRIER_AND, BARRIER_OR } BarrierReduction;

/* Each completes whatever has all its participants, and returns whether there was any. */
bool complete_collectives(Warp *warp);
bool complete_barriers(Block *block);

/* access.c */
typedef enum {
    ATOMIC_ADD,
    ATOMIC_MIN,
    ATOMIC_MAX,
    ATOMIC_AND,
    ATOMIC_OR,
    ATOMIC_XOR,
    ATOMIC_INC,
    ATOMIC_DEC,
    ATOMIC_EXCH,
    ATOMIC_CAS,
} AtomicOperation;
#define ATOMIC_OPERATION_NAMES "add min max and or xor inc dec exch cas"

uint64_t combine_integers(AtomicOperation operation, const Type *type, uint64_t old, uint64_t value);
/* Reads up to 8 bytes at a generic address, with the checks of a load. */
uint64_t read_generic(Frame *frame, const Instr *instr, unsigned lane, uint64_t address, unsigned size);
StepFn step_load, step_load_uniform, step_store, step_atomic;

/* printf.c */
StepFn step_printf;

/* steps.c */
#define SPECIAL_REGISTER_NAMES                                                                                         \
    "%tid.x %tid.y %tid.z %ntid.x %ntid.y %ntid.z %ctaid.x %ctaid.y %ctaid.z %nctaid.x %nctaid.y %nctaid.z "           \
    "%laneid %warpid %nwarpid %smid %nsmid %lanemask_eq %lanemask_lt %lanemask_le %lanemask_gt %lanemask_ge "          \
    "%dynamic_smem_size %total_smem_size %{clock,clock64,globaltimer}"
StepFn step_special_register, step_active_mask, step_carry, step_sleep, step_trap;

#endif
