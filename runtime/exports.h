/* Functions that an object file exports to C. Each packs the addresses of its parameters, and calls akc_export_call. */
#ifndef AKC_RUNTIME_EXPORTS_H
#define AKC_RUNTIME_EXPORTS_H

#include "runtime/image.h"

typedef enum {
    AKC_SLOT_NUMBER,        /* one word; a complex number is two slots */
    AKC_SLOT_ARRAY,         /* its buffer, offset, shape and strides */
    AKC_SLOT_C_ARRAY,       /* an argument in C order, without its strides */
    AKC_SLOT_FORTRAN_ARRAY, /* an argument without its first stride, which is one element */
    AKC_SLOT_LAUNCH,        /* a kernel's grid, block and bytes of shared memory */
} AkcSlotKind;

enum { AKC_LAUNCH_WORDS = 7 };

/* A parameter of the C function. A number that is an argument comes by value, and anything else by address. */
typedef struct {
    const char *name;
    int32_t kind, dtype, rank, is_result;
} AkcSlot;

/* The entry takes the words of the arguments and then those of its state, and gives those of the results. */
typedef struct {
    const char *name;
    AkcEntryFn entry;
    const AkcSlot *slots; /* the arguments come first */
    int32_t slot_count;
    int32_t first_state, state_count; /* among the library's */
    int32_t word_count;               /* enough for what it takes, and for what it gives */
} AkcExport;

/* The image's script runs once, at the first call. It gives the state: a word for each value that the exports use. */
typedef struct {
    const AkcImage *image;
    const char *state_kinds; /* a letter for each word: 'b' for a buffer, 'o' for another object, else '-' */
    void *started;           /* the runtime's own, and at first NULL */
} AkcLibrary;

/* Returns a status, as the generated header lists them. `error` is NULL, or receives NULL or a message to free. */
int akc_export_call(AkcLibrary *library, const AkcExport *function, void *const *parameters, char **error);

#endif
