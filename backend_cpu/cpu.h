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

/* Lets a chunk update its own copies of the small arrays that it would update atomically. */
void keep_tallies(Module *module, Func *chunk, const Region *iteration);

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

/* The size of the array that an op makes, if it could be on the stack; else 0. */
static inline int64_t local_bytes(const Op *op) {
    if (op->code == OP_ALLOC) return arg(op, 0)->is_constant && arg(op, 0)->integer > 0 ? arg(op, 0)->integer : 0;
    return op->code == OP_SCRATCH ? op->number : op->code == OP_LOCAL ? op->storage.bytes : 0;
}
/* Whether a buffer is a local array of which each iteration of a loop has its own. */
static inline bool is_local_to(const Value *buffer, const Op *loop) {
    return buffer->op && local_bytes(buffer->op) && value_is_inside(buffer, loop);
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

/* ---- safe_range.c, edges.c, conflicts.c: the iterations of a loop that need no checks. */

typedef struct Plan Plan;

/* What a value equals throughout the range: another, less a shift that may be NULL. */
typedef struct {
    Value *value, *shift;
    int64_t window_slope; /* for the index of an inner loop whose start and stop move together: how */
} Settled;

typedef struct {
    Module *module;
    const Func *fn;
    const Op *loop;
    bool *is_covered; /* by op: checks that hold throughout the safe range, and ops that it never reaches */
    Settled *settled; /* by value; NULL unless the range leaves out the edges */
    bool *is_address; /* by value: a position in memory is computed from it */
    int covered_count, edge_count;
    const char *obstacle;              /* why iterations cannot run side by side, or NULL */
    Rewriter *rw;                      /* NULL while only analysing */
    Value *start, *count;              /* of the loop */
    Value *first, *last, *is_possible; /* the range, counted from `start` */
    Value *is_bypassed;                /* the check in hand is never reached */
} SafeRange;

/* Its tables are in the scratch arena. */
SafeRange analyse_safe_range(Module *module, const Func *fn, const Op *loop, bool trims_edges);
/* Builds the range's bounds ahead of the loop. It is also empty if the plan would reorder accesses that conflict. */
void build_safe_range(SafeRange *range, Rewriter *rw, const Plan *plan);
/* Modulo 2**64, a value equals its form. */
Linear form_in_range(const SafeRange *range, Value *value);
Value *build_form(Rewriter *rw, const Linear *form);
/* Each gives NULL for a value that is not settled. */
const Settled *settled_as(const SafeRange *range, const Value *value);
const Value *settled_truth(const SafeRange *range, const Value *condition);
bool is_window(const SafeRange *range, const Op *op);
/* Returns false for an op that is the same away from the edges. */
bool copy_settled(Rewriter *rw, const SafeRange *range, const Op *op);
/* Whether a load may well never meet a store. While the range is being built, it requires that. */
bool can_keep_apart(SafeRange *range, const Op *load, const Op *store);

/* Builds the test that running some iterations a second time would change nothing. */
Value *build_can_repeat(Rewriter *rw, const Op *loop);

/* ---- shapes.c: how each value in a loop differs between neighbouring iterations. */

typedef enum { UNIFORM, AFFINE, VARYING } Variation;

typedef struct {
    Variation variation;
    int64_t stride; /* AFFINE: 0 if it is known only at run time */
} Shape;

typedef struct {
    Shape *of_value;
    bool *is_divergent; /* by op: the lanes may not all go the same way through it */
    const SafeRange *range;
    bool changed;
    const Op *loop;
} Shapes;

/* The function must be numbered. With a range, these are the shapes that the loop's fast copy would have. */
Shapes analyse_shapes(Arena *arena, const Func *fn, const Op *loop, const SafeRange *range);
Shape shape_of(const Shapes *shapes, const Value *value);
/* Whether an inner loop starts one later in each lane, as `range(i + 1, n)` does. The lanes then share one index, each
 * joining in at its own start, which turns what would be gathers into loads of one element. */
bool is_staggered(const Op *inner, const Op *loop);
/* Whether an op holds an array expression's index at 0 in case that axis is broadcast. It seldom is, so the vector loop
 * assumes that it is not, and leaves the other case to the scalar one. */
bool is_broadcast_test(const Op *op, const Op *loop);

/* ---- accumulators.c: elements that an inner loop of a vector loop keeps in registers. */

enum { MOST_ACCUMULATORS = 12 };

typedef struct {
    int count, store_count;
    const Op *accesses[MOST_ACCUMULATORS]; /* one to each, with the stores first */
    Value *values[MOST_ACCUMULATORS], *flags[MOST_ACCUMULATORS], *lane;
} Accumulators;

/* The elements of `op`, which is inside `loop`. There are none unless all that it stores to can be kept. */
Accumulators find_accumulators(const Op *op, const Op *loop);
/* Whether two positions certainly differ. */
bool are_apart(Value *a, Value *b);
/* Which element a load or a store touches, or -1. */
int accumulator_of(const Accumulators *all, const Op *access);
/* Builds the test that no other array of the loop shares a buffer with an accumulator. */
Value *accumulators_are_separate(Rewriter *rw, const Op *loop);
void open_accumulators(Rewriter *rw, Accumulators *all, int lanes);
void access_accumulator(Rewriter *rw, const Accumulators *all, Op *access);
void close_accumulators(Rewriter *rw, const Accumulators *all);

/* ---- staging.c: rows that a vector loop copies to the stack, transposed. */

typedef struct {
    const Op *load, *along, *around; /* the load walks its row in one loop, and does so again in another */
    Linear position;
    Value *rows; /* the copy that is being built */
} Staged;
typedef VEC(Staged) StagedList;

StagedList find_staged(Arena *arena, const SafeRange *range, const Shapes *shapes);
/* NULL for a load that is not staged. */
Staged *staging_of(StagedList all, const Op *load);
/* Builds the test that nothing overwrites the rows while they are staged. */
Value *staged_rows_are_separate(Rewriter *rw, StagedList all, const Op *loop);
/* Builds the copies that go ahead of an op. */
void stage_rows(Rewriter *rw, StagedList all, const Op *op, int lanes);
void load_staged(Rewriter *rw, const Staged *staged, int lanes);

/* ---- strips.c: loops that are vectorised in part. */

enum { STRIP_LENGTH = 32 };

typedef struct {
    bool *is_ahead, *is_behind; /* by op of the body itself: the vector code has it, and the scalar code */
    ValueList handed;           /* from the one to the other */
    OpList stores;
    bool stores_ahead;
} Strips;

/* NULL if nothing can go ahead. */
Strips *plan_strips(Arena *arena, const Func *fn, SafeRange *range, const Shapes *shapes);
void separate_strips(SafeRange *range, const Strips *strips);

/* ---- reloads.c, prepare.c, recurrences.c: before and after vectorising. */

void drop_reloads(Module *module, Func *fn);
/* Gives loops a step of 1, and small integers a narrow type, where that lets them be vectorised or use more lanes. */
void prepare_loops(Module *module, Func *fn);
void carry_recurrences(Module *module, Func *fn);

/* ---- plan.c: which loops to vectorise. */

/* A load whose lanes are no further apart than this takes whole vectors, and picks from them. */
enum { MOST_VECTOR_LANES = 32, WIDEST_INTERLEAVING = 4 };

struct Plan {
    int lanes;           /* 0 to stay scalar */
    const char *verdict; /* why it is not vectorised, or only in part */
    bool trims_edges;
    const Strips *strips; /* or NULL */
};

/* Whether an op is a loop that may wait for another thread, as on a lock. */
bool may_spin(const Op *op, void *unused);
/* Whether an op is a division that vector code can do in doubles. */
bool divides_small_numbers(const Op *op);
bool truncates_to_word(const Op *op);
/* Gives a plan for each `for`, by op id, in the scratch arena. */
Plan *plan_vectors(Module *module, const Func *fn);

#endif
