/* What a run on both devices is told about each region, and what it finds. */
#ifndef AKC_RUNTIME_COMPARISON_H
#define AKC_RUNTIME_COMPARISON_H

#include <stdbool.h>

#include "runtime/abi.h"

/* A buffer that a region captures, or one of its reductions. */
typedef struct {
    const char *name; /* the user's, or NULL */
    int bytes;        /* of a scalar */
    bool is_float;
    bool is_unordered_sum; /* its rounding depends on the order of additions, in atomics or in BLAS */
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

    double largest_input; /* of this run: a sum may cancel, and its rounding is then that of its terms */

    int64_t runs, mismatched_runs;
    int64_t skipped_runs;      /* of a product: those that cuBLAS did not take */
    double absolute, relative; /* the largest differences */
    uint64_t ulps;
    AkcDifference first; /* the first beyond the tolerance, or else the first of all */
    AkcAgreement first_agreement;
    bool has_failed_on_gpu;
    double cpu_seconds, kernel_seconds, transfer_seconds;
} AkcComparison;

/* An unordered sum may differ by this share of the largest magnitude among its inputs and results: half the digits. */
double akc_sum_tolerance(const AkcOutput *output);
/* Of the finite ones. */
double akc_largest_magnitude(const AkcOutput *output, const void *scalars, int64_t count);
/* A float's value, or an integer's as a signed one. */
double akc_output_real(const AkcOutput *output, uint64_t bits);
int64_t akc_output_integer(const AkcOutput *output, uint64_t bits);

/* Compares `count` scalars, and adds what it finds to the comparison. */
AkcAgreement akc_compare_scalars(AkcComparison *comparison, const AkcOutput *output, const void *on_cpu,
                                 const void *on_gpu, int64_t count);

#endif
