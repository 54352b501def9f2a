/* A tape of launches, for a backward pass that is put together at run time.
 *
 * Each step is the number of a site and the values that the launch there captured. The derive pass compiles two
 * adjoints for site k: 2k takes all the buffers to differ, and 2k + 1 does not.
 *
 * Before a launch overwrites what the tape has read, the tape saves those bytes. The backward pass puts them back in a
 * working copy, so the user's arrays keep their last values. An array of floats with no gradient gets a shadow that
 * lasts for the pass. */
#ifndef AKC_RUNTIME_TAPE_H
#define AKC_RUNTIME_TAPE_H

#include "runtime/thread.h"

typedef struct {
    AkcObject *object, *gradient;
    int64_t float_bytes;
    bool is_source;  /* its gradient is wanted, so each step that touches it has an adjoint */
    bool is_read;    /* by a step with an adjoint */
    bool is_varying; /* such a step has written to it */
    bool retains_gradient;
    AkcObject *working, *shadow, *retained; /* during a backward pass, once they are needed */
} Tracked;

typedef struct {
    int64_t tracked, access;
    AkcObject *saved; /* what the step overwrote from `saved_at` on, or NULL */
    int64_t saved_at;
} Operand;

enum { NO_ADJOINT = -1 };

typedef struct {
    int64_t adjoint;
    bool is_refused; /* its adjoint only raises an error */
    Operand *operands;
    int64_t operand_count;
    uint64_t *numbers; /* in the operands' allocation */
} Step;

typedef struct {
    AkcObject object;
    bool is_recording;
    Step *steps;
    int64_t step_count, step_capacity;
    Tracked *tracked;
    int64_t tracked_count, tracked_capacity;
    int64_t *slots;  /* a hash table of positions in `tracked`, plus one, with twice its capacity */
    int64_t current; /* the step that the backward pass has come to */
} Tape;

/* Drops what a backward pass has made. */
void akc_tape_forget_pass(Tape *tape);

#endif
