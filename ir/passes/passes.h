/* The passes that both devices share, and the pipeline that runs them. */
#ifndef AKC_IR_PASSES_PASSES_H
#define AKC_IR_PASSES_PASSES_H

#include "ir/rewrite.h"

/* Told after each pass, to verify, print or time it. */
typedef struct PassObserver {
    void (*after)(struct PassObserver *observer, Module *module, const char *pass);
} PassObserver;

typedef struct {
    const char *name;
    void (*run)(Module *module);
} Pass;

/* Ends with a NULL name. */
extern const Pass shared_passes[];
void run_passes(Module *module, const Pass *passes, PassObserver *observer);

void inline_calls(Module *module);
void fix_block_sizes(Module *module);
void simplify(Module *module);
void lower_products(Module *module);
void lower_batches(Module *module);
void derive(Module *module);
void reuse_buffers(Module *module);
void fuse(Module *module);
void bufferise(Module *module);
void settle_draws(Module *module);
void spread_constants(Module *module);
void remove_checks(Module *module);
void merge_loops(Module *module);
void contract(Module *module);
void hoist(Module *module);
void unlock_atomics(Module *module);
void stack_temporaries(Module *module);
/* For a GPU, before outlining. */
void make_workspaces(Module *module);
/* Builds a bound on the bytes of each of these allocations in a region. Gives none if it cannot. */
ValueList largest_sizes(Rewriter *outer, const Op *region, OpList arrays);
/* For a load that nothing has checked, from what may be a placeholder. */
Value *build_bytes_if_any(Builder *b, Value *buffer);
Value *build_load_or_zero(Builder *b, Type type, Value *buffer, Value *bytes, Value *position);

/* For one function; the back ends use these on what they build. */
void simplify_func(Module *module, Func *fn);
void remove_dead(Module *module, Func *fn);
void remove_checks_func(Module *module, Func *fn);
void split_short_sums(Module *module, Func *fn);
bool copies_an_array(const Func *fn);
void settle_draws_func(Module *module, Func *fn);
void fuse_func(Module *module, Func *fn);
void carry_small_state(Module *module, Func *fn);
void promote_elements_of(Module *module, Func *fn);
void hoist_func(Module *module, Func *fn);

/* Turns each parallel region into a launch of a function of its own. */
void outline_regions(Module *module);
ValueList launch_extents(Module *module, const Launch *launch, ValueList captures);
ValueList inline_launch_body(Rewriter *rw, const Launch *launch, ValueList captures, Value *const *indices,
                             ValueList accumulators);
void report_checks(Module *module, const Loc *loc, const Region *region);
void count_references(Module *module);

#endif
