/* Arrays as the callers of exported functions describe them. api/header.c has their side of it. */
#ifndef AKC_RUNTIME_DESCRIPTORS_H
#define AKC_RUNTIME_DESCRIPTORS_H

#include "runtime/exports.h"

/* Memory that a call borrows. The compiled code tells that arrays may overlap by their having one buffer. */
typedef struct {
    char *first;       /* the element at index 0 */
    char *low, *high;  /* of the bytes that its elements cover */
    int unit;          /* the bytes that its offset counts in; 0 if it has none */
    uint64_t *words;   /* the buffer's, and then the offset's */
    AkcObject *buffer; /* in the first of the loans that share it */
    char *own_data;    /* the buffer's, while it points at the caller's */
} Loan;

/* Checks an argument, and writes its shape and strides. Returns the number of its words, or else 0 with a phrase in
 * `problem`. */
int akc_describe_loan(const AkcSlot *slot, const void *descriptor, uint64_t *words, Loan *loan, const char **problem);
/* Fills in each loan's buffer and offset, and reorders them. Close them even if it fails, for lack of memory. */
bool akc_open_loans(Loan *loans, int count);
void akc_close_loans(Loan *loans, int count);

/* Hands a result over, with its reference. The descriptor may be NULL. */
void akc_return_array(const AkcSlot *slot, const uint64_t *words, const Loan *loans, int count, void *descriptor);

#endif
