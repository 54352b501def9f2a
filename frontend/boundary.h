/* A call from outside, as akc.h makes: the types of its arguments, and how values lie in the entry's words. */
#ifndef AKC_FRONTEND_BOUNDARY_H
#define AKC_FRONTEND_BOUNDARY_H

#include <stdbool.h>

#include "api/akc.h" /* for its enumerations alone */

typedef struct Form Form;
typedef struct FileSeen FileSeen;

/* The type of a value. In words, a number is its parts; an array its buffer, offset, shape, and those strides that the
 * form leaves open; a string or a list its object; and anything else its items. A constant takes none. */
struct Form {
    akc_kind kind;
    akc_dtype dtype;
    uint32_t flags;
    int rank;
    uint32_t unit_axes; /* a bit for each axis whose stride is one element */
    bool is_contiguous, is_constant;
    bool is_optional; /* a result that is its one item or None, as a first word says */
    int64_t integer;  /* of a constant number */
    const char *text; /* a constant string, an expression, or a tuple's names */
    size_t length;
    Form *items; /* a list that is not frozen has one, or none while their type is unknown */
    int count;
};

static inline bool is_runtime_list(const Form *form) {
    return form->kind == AKC_LIST && !(form->flags & AKC_FROZEN);
}

typedef enum { PART_INPUTS, PART_LAUNCH, PART_ARGUMENTS, PART_COUNT } CallPart;
enum { LAUNCH_GRID = 0, LAUNCH_BLOCK = 3, LAUNCH_SHARED_BYTES = 6, LAUNCH_NUMBERS = 7 };

typedef struct {
    Form given; /* a tuple of a tuple for each CallPart */
    const char *const *keywords;
    int keyword_count;
    /* The front end fills these in. The items of a list may have become wider than those given. */
    Form taken, result;
    const FileSeen *files; /* those whose dtype and rank the code was compiled for */
} Boundary;

bool files_are_unchanged(const Boundary *boundary);

#endif
