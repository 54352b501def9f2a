/* What a run on both devices is told about each region, and what it finds. */
#ifndef AKC_RUNTIME_COMPARISON_H
#define AKC_RUNTIME_COMPARISON_H

#include <stdbool.h>

#include "runtime/abi.h"

/* A buffer that a region writes, or one of its reductions. */
typedef struct {
    const char *name; /* the user's, or NULL */
    int bytes;        /* of a scalar */
    bool is_float;
    bool is_unordered_sum; /* its rounding depends on the order of atomic additions */
} AkcOutput;

typedef enum { AKC_IDENTICAL, AKC_CLOSE, AKC_MISMATCHED } AkcAgreement;

typedef struct {
    const AkcOutput *output; /* NULL if there is none */
    int64_t run, index;      /* from 1; in scalars from the start of the buffer */
    uint64_t on_cpu, on_gpu; /* the bits */
} AkcDifference;

typedef struct {
    const AkcOutput *outputs; /* for each capture, then for each reduction */
    double rtol, atol;        /* for floats, as in np.isclose; with neither, the bits must be equal */

    int64_t runs, mismatched_runs;
    double absolute, relative; /* the largest differences */
    uint64_t ulps;
    AkcDifference first; /* the first beyond the tolerance, or else the first of all */
    AkcAgreement first_agreement;
    bool has_failed_on_gpu;
    double cpu_seconds, kernel_seconds, transfer_seconds;
} AkcComparison;

/* The share of an unordered sum's largest magnitude by which it may differ: half of its digits must agree. */
double akc_sum_tolerance(const AkcOutput *output);
/* A float's value, or an integer's as a signed one. */
double akc_output_real(const AkcOutput *output, uint64_t bits);
int64_t akc_output_integer(const AkcOutput *output, uint64_t bits);

/* Compares `count` scalars, and adds what it finds to the comparison. */
AkcAgreement akc_compare_scalars(AkcComparison *comparison, const AkcOutput *output, const void *on_cpu,
                                 const void *on_gpu, int64_t count);

#endif
