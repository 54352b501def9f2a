/* Running a CUDA block on one CPU thread.
 *
 * A kernel's body is cut at its barriers and warp ops into phases, and each phase is a loop over the block's threads.
 * Control flow that holds a cut runs once, for the block, around those loops. Where threads disagree about it, it has
 * been rewritten so that they differ only in leaving a `block` early: each then waits, tagged, until the others are
 * done with that block. docs/kernels.md has the whole picture. */
#ifndef AKC_BACKEND_CPU_BLOCKS_H
#define AKC_BACKEND_CPU_BLOCKS_H

#include "backend_cpu/cpu.h"
#include "ir/kernel.h"

/* ---- block_roles.c: what runs for the block, and what for each thread. */

typedef enum {
    FOR_EACH_THREAD,
    UNIFORM_PURE, /* the same in every thread, and free to move */
    ONCE,         /* the same in every thread, and run for the block in its turn */
    COLLECTIVE,   /* a barrier or a warp op */
    STRUCTURE,    /* control flow or an exit that the active threads take together */
} Role;

typedef struct {
    Role role;
    bool has_collective, stays_in_threads;
    bool is_final;     /* a block after which the kernel does nothing, so a thread that leaves it has returned */
    bool is_divergent; /* any other block that some threads leave before others */
} OpRole;

/* The places of a thread's indices, which follow those of its block: z, y, x. */
enum { THREAD_Z = 3, THREAD_Y, THREAD_X, INDEX_COUNT };

typedef struct {
    const Func *body;
    Value *const *indices; /* the body's parameters for them */
    OpRole *of_op;
    bool *varies; /* by value. Only the active threads count */
    bool may_spin, changed;
} Roles;

Roles assign_roles(Module *module, Func *body);
static inline bool varies(const Roles *roles, const Value *value) {
    return !value->is_constant && roles->varies[value->id];
}
/* Whether some threads may leave an op, by an exit of their own, for a block outside it. */
bool loses_threads(const Roles *roles, const Op *op);
/* Like region_find, for an op and those inside it. */
Op *find_inside(const Op *op, bool (*test)(const Op *op, void *data), void *data);
/* Whether an op, or one inside it, has a value as an operand. */
bool op_uses(const Op *op, const Value *value);
bool is_collective(const Op *op, void *unused);
/* Whether nothing with an effect comes between an op and the end of `outer`'s body, or of the function for NULL. */
bool nothing_follows(const Op *op, const Op *outer);

/* ---- block_axes.c */

/* Gives a place. The arguments are those of the launch, if it still has any. */
int fastest_axis(const Launch *launch, ValueList arguments);

/* ---- block_locks.c, block_strides.c, block_branches.c: rewriting the body first. */

void take_locks_in_turn(Module *module, const Launch *launch);
void interchange_stride_loops(Module *module, Func *body);
/* Rewrites the branches and `for` loops that threads disagree about, and gives the roles in what results. */
Roles straighten_branches(Module *module, Func *body);

/* ---- block_phases.c: the loops over threads, and the values that pass between them. */

/* Where a value of one thread was made, and the array that keeps it for later phases. */
typedef struct {
    Value *copy, *thread, *array;
    Region *region;
    Op *after;
} Kept;

typedef struct {
    Region *home;   /* NULL once it has ended */
    Op *nest, *end; /* its outermost loop, and the block that is one thread's part */
    Value *thread;  /* its number in the block */
    bool names_thread, loses_threads;
} Phase;

typedef struct {
    Rewriter rw;
    const Launch *launch;
    Roles roles;
    Kept *kept;      /* by value */
    bool *is_spread; /* by op: a local array whose copies are interleaved */
    int axes[3];     /* the places of the thread's indices, from the slowest to change */
    Value *sizes[3], *threads, *indices[INDEX_COUNT]; /* the sizes are in the order of `axes` */
    int capacity;                                     /* the most threads that a block can have, in whole warps */
    Value *tags, *census;                             /* as runtime/calls.def describes them; NULL until needed */
    bool has_collectives;
    bool all_active;       /* no thread can have returned or be waiting */
    Op *scope, *scope_end; /* the innermost divergent block or NULL, and the copy of it or of the body */
    Phase phase;
    VEC(Phase) spinning; /* the finished phases in which a thread may spin */
} Block;

/* Memory that lasts for the whole chunk. */
Value *block_scratch(Block *k, int bytes);
Value *block_tags(Block *k);
/* Builds what makes every thread active, if any phase has come to need that. */
void start_block(Block *k, Builder *b);
/* A field of the census. */
typedef enum { FIRST_ACTIVE, END_OF_ACTIVE, FIRST_WAITING } CensusField;
Value *read_census(Block *k, CensusField field);
/* Wakes the threads that wait for a block, if it is not NULL, and leaves the scope if none is active then. */
void take_census(Block *k, const Op *block);
/* Names a thread, by its number in the block, as the one to blame for a failure. */
void blame(Block *k, Value *thread);
void run_in_phase(Block *k, Op *op);
void end_phase(Block *k);
/* The array in which each thread's value is, once the phase has ended. */
Value *array_of(Block *k, Value *value);
/* Gives a value that is made outside any phase an array of its own. */
Value *give_array(Block *k, const Value *value);
/* Stores those values whose targets vary, ends the phase, and returns the others. */
ValueList pass_values(Block *k, ValueList values, ValueList targets);
bool intercept_in_phase(Rewriter *rw, Op *op);

/* ---- block_locals.c */

/* Gives each thread its own part of a local array that outlives its phase. Returns false for any other op. */
bool spread_local(Block *k, Op *op);
/* Copies an access to such an array. Returns false for any other op. */
bool access_spread_local(Block *k, Op *op);

/* ---- block_collectives.c */
void run_collective(Block *k, const Op *op);

/* ---- block_spins.c, block_guards.c, block_totals.c: rewriting the finished chunk. */
void note_spinning(Block *k, Phase phase);
void let_threads_step_aside(Block *k);
void narrow_thread_loops(Module *module, Func *chunk);
void gather_totals(Module *module, Func *chunk, int most_threads);

#endif
