/* A sample while it is written: what the writers of every dialect share.
 *
 * C leaves the order of a call's arguments open, so no statement may draw twice in one argument list. */
#ifndef AKC_CLI_GENERATOR_DRAFT_H
#define AKC_CLI_GENERATOR_DRAFT_H

#include "cli/generator/generator.h"

typedef struct {
    Arena *arena;
    uint64_t state;
    Sample sample; /* its dialect, size and category are set before a writer starts */
} Draft;

typedef struct {
    const char *name;
    void (*write)(Draft *draft);
} Category;

/* Each ends with a NULL name. */
extern const Category numba_categories[], cuda_categories[], numpy_categories[], warp_categories[], jax_categories[];

/* From 0 to count - 1. */
int draw_below(Draft *draft, int count);
/* Both ends are included. */
int draw_between(Draft *draft, int low, int high);
bool draw_chance(Draft *draft, int percent);
#define DRAW_FROM(draft, array) ((array)[draw_below(draft, COUNT_OF(array))])

void note_op(Draft *draft, const char *name);
/* Appends the argument, with random values from low to high. Floats are multiples of 1/64. */
void add_argument(Draft *draft, SampleArgument argument, int low, int high);

#endif
