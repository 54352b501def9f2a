/* The generator of well-typed functions, for `akc pairs` and for differential testing.
 *
 * A sample is a complete file that its dialect's real library accepts, with arguments on which it raises nothing. */
#ifndef AKC_CLI_GENERATOR_GENERATOR_H
#define AKC_CLI_GENERATOR_GENERATOR_H

#include "api/akc.h"
#include "support/text.h"

typedef enum { SAMPLE_NUMBA, SAMPLE_CUDA, SAMPLE_NUMPY, SAMPLE_WARP, SAMPLE_JAX, SAMPLE_DIALECT_COUNT } SampleDialect;
/* It sets the number of statements, the depth of expressions and the lengths of arrays. */
typedef enum { SAMPLE_ANY_SIZE, SAMPLE_SMALL, SAMPLE_MEDIUM, SAMPLE_LARGE, SAMPLE_SIZE_COUNT } SampleSize;

enum { SAMPLE_MOST_AXES = 6 };

typedef struct {
    const char *name;
    akc_dtype dtype; /* a real one */
    int rank;        /* 0 for a scalar, which is passed as a NumPy scalar */
    int64_t shape[SAMPLE_MOST_AXES];
    /* Warp: "wp.vec3" or the like, if the last axes of the shape are those of each element; else NULL. */
    const char *element;
    const double *values; /* in C order; each is exact in the dtype */
} SampleArgument;

typedef struct {
    SampleDialect dialect;
    SampleSize size; /* never SAMPLE_ANY_SIZE */
    const char *category;
    const char *source, *entry;
    VEC(SampleArgument) arguments;
    /* A kernel's launch; the unused axes are 0. Warp's `dim` is the grid, and it has no block. */
    int64_t grid[3], block[3];
    bool depends_on_order; /* its atomics add floats, so the last bits may differ between runs */
    VEC(const char *) ops; /* what it uses, once each, by plain names: "add", "exp", "for", "matmul", "grad" */
} Sample;

typedef struct {
    SampleDialect dialect;
    const char *category; /* one of the dialect's, or NULL for any */
    SampleSize size;
    uint64_t seed;
} SampleRequest;

/* The result depends on the request and the index alone, on every machine. */
Sample generate_sample(Arena *arena, const SampleRequest *request, uint64_t index);

const char *sample_dialect_name(SampleDialect dialect);
const char *sample_size_name(SampleSize size);
/* NULL after the last. */
const char *sample_category(SampleDialect dialect, int index);
int64_t sample_element_count(const SampleArgument *argument);

#endif
