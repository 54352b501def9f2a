/* What the front end settled on for the one function that it was asked to compile. */
#ifndef AKC_FRONTEND_INTERFACE_H
#define AKC_FRONTEND_INTERFACE_H

#include "api/akc.h"
#include "support/arena.h"

typedef struct {
    const char *name;
    const char *type; /* in words, unless it is a number or an array; then NULL, and the rest say what it is */
    akc_dtype dtype;
    bool is_weak; /* Python's own number */
    int rank;
    const int64_t *shape; /* with -1 for an extent that is known only at run time */
    const char *element;  /* Warp: "wp.vec3f" or the like, whose axes end the shape; else NULL */
} Parameter;

typedef struct Interface {
    Arena *arena;              /* the caller's, for all that follows */
    VEC(Parameter) parameters; /* without those at the end that take their defaults */
    const char *signature;     /* for --sig; NULL if the source declares the types, or --sig cannot say them */
    int launch_axes;           /* 0 unless it is a kernel */
    bool is_warp;
    VEC(akc_source) modules; /* the user's other files that it reads, with paths from the main one's folder */
} Interface;

#endif
