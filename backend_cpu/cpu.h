/* The CPU back end's passes and analyses. */
#ifndef AKC_BACKEND_CPU_CPU_H
#define AKC_BACKEND_CPU_CPU_H

#include "ir/linear.h"
#include "ir/rewrite.h"

void check_races(Module *module);
void build_chunks(Module *module);
void choose_effort(Module *module);
void optimise_loops(Module *module);
void track_residency(Module *module);
void report_host_work(Module *module);

/* The bytes in the target's widest useful vector register. */
int host_vector_bytes(const Module *module);

/* ---- blocks.c, block_*.c: CUDA launches. blocks.h has what they share. */

enum { HEADER_BYTES = 48 }; /* the room for a buffer's header ahead of a local array */

/* Fills in the body of a launch's chunk. */
void build_blocks(Module *module, Launch *launch);
/* Whether an op's buffer is only ever accessed directly, and in elements of one size. */
bool can_interleave(const Op *local);
/* Copies a load, a store or an atomic, for one of several arrays whose elements alternate. */
void copy_interleaved(Rewriter *rw, Op *access, int copies, Value *which);

/* Whether a buffer is a local array of which each iteration of a loop has its own. */
static inline bool is_local_to(const Value *buffer, const Op *loop) {
    return defined_by(buffer, OP_LOCAL) && value_is_inside(buffer, loop);
}
/* Whether a buffer is stack memory that no other one overlaps. */
static inline bool is_private(const Value *buffer, const Op *loop) {
    return defined_by(buffer, OP_SCRATCH) || is_local_to(buffer, loop);
}
/* Whether it also has an element for each inactive lane. One of the program's own arrays may end anywhere. */
static inline bool has_whole_vectors(const Value *buffer, const Op *loop) {
    return is_private(buffer, loop) && !(defined_by(buffer, OP_SCRATCH) && (buffer->op->marks & MARK_ARRAY_OP));
}

/* ---- magnitude.c */

enum { MODEST_BITS = 60 };

/* The value lies within 2**bits of zero. */
int magnitude_of(const Value *value);
/* Whether a value is far from overflowing. */
static inline bool is_modest(const Value *value) {
    return magnitude_of(value) <= MODEST_BITS;
}
/* Whether it is also not negative. */
bool is_natural(const Value *value);

/* ---- shapes.c: how each value in a loop differs between neighbouring iterations. */

typedef enum { UNIFORM, AFFINE, VARYING } Variation;

typedef struct {
    Variation variation;
    int64_t stride; /* AFFINE: 0 if it is known only at run time */
} Shape;

typedef struct {
    Shape *of_value;
    bool *is_divergent; /* by op: the lanes may not all go the same way through it */
    bool assumes_checks_pass, changed;
    const Op *loop;
} Shapes;

/* The function must be numbered. */
Shapes analyse_shapes(Arena *arena, const Func *fn, const Op *loop, bool assumes_checks_pass);
Shape shape_of(const Shapes *shapes, const Value *value);
/* Whether an inner loop starts one later in each lane, as `range(i + 1, n)` does. The lanes then share one index, each
 * joining in at its own start, which turns what would be gathers into loads of one element. */
bool is_staggered(const Op *inner, const Op *loop);
/* Whether an op holds an array expression's index at 0 in case that axis is broadcast. It seldom is, so the vector loop
 * assumes that it is not, and leaves the other case to the scalar one. */
bool is_broadcast_test(const Op *op, const Op *loop);

/* ---- safe_range.c: the iterations of a loop that need no checks. */

typedef struct {
    const Op *loop;
    bool *is_covered; /* by op: checks that hold throughout the safe range */
    int covered_count;
    const char *obstacle;              /* why iterations cannot run side by side, or NULL */
    Rewriter *rw;                      /* NULL while only analysing */
    Value *start, *count;              /* of the loop */
    Value *first, *last, *is_possible; /* the range, counted from `start` */
    Value *is_bypassed;                /* the check in hand is never reached */
} SafeRange;

SafeRange analyse_safe_range(Arena *arena, const Func *fn, const Op *loop);
/* Builds the range's bounds ahead of the loop. With `side_by_side` it is also empty if iterations may conflict. */
void build_safe_range(SafeRange *range, Rewriter *rw, bool side_by_side);

/* ---- accumulators.c: elements that an inner loop of a vector loop keeps in registers. */

enum { MOST_ACCUMULATORS = 12 };

typedef struct {
    int count, store_count;
    const Op *accesses[MOST_ACCUMULATORS]; /* one to each, with the stores first */
    Value *values[MOST_ACCUMULATORS], *states[MOST_ACCUMULATORS], *lane;
} Accumulators;

/* The elements of `op`, which is inside `loop`. There are none unless all that it stores to can be kept. */
Accumulators find_accumulators(const Op *op, const Op *loop);
/* Whether two positions certainly differ. */
bool are_apart(Value *a, Value *b);
/* Which element a load or a store touches, or -1. */
int accumulator_of(const Accumulators *all, const Op *access);
/* Builds the test that no other array of the loop shares a buffer with an accumulator. */
Value *accumulators_are_separate(Rewriter *rw, const Op *loop);
void open_accumulators(Builder *b, Accumulators *all, int lanes);
void access_accumulator(Rewriter *rw, const Accumulators *all, Op *access);
void close_accumulators(Rewriter *rw, const Accumulators *all);

/* ---- plan.c: which loops to vectorise. */

typedef struct {
    int lanes;           /* 0 to stay scalar */
    const char *verdict; /* why it is not vectorised */
} Plan;

/* Whether an op is a loop that may wait for another thread, as on a lock. */
bool may_spin(const Op *op, void *unused);
/* Whether an op is a division that vector code can do in doubles. */
bool divides_small_numbers(const Op *op);
/* Gives a plan for each `for`, by op id. */
Plan *plan_vectors(Arena *arena, const Func *fn, int vector_bytes);

#endif
