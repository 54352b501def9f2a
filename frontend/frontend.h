/* The front end: from a source file to a module of typed SSA. */
#ifndef AKC_FRONTEND_FRONTEND_H
#define AKC_FRONTEND_FRONTEND_H

#include "frontend/boundary.h"
#include "ir/exports.h"
#include "ir/ir.h"
#include "ir/stablehlo/stablehlo.h"
#include "runtime/abi.h"

typedef enum {
    GOAL_SCRIPT,    /* run the file's top level */
    GOAL_CALL,      /* call one function with given arguments */
    GOAL_FUNCTIONS, /* compile functions without calling them */
    GOAL_TRACE,     /* call one function on the entry's parameters, with static shapes */
} Goal;

/* What GOAL_TRACE takes and gives. */
typedef struct {
    int index, count;    /* which of the chosen functions that no other calls; and how many of those there are */
    bool has_integers;   /* the call in the file passes some that are constants */
    bool fixes_integers; /* they stay constants */
    Traced traced;
} Trace;

/* An argument of GOAL_CALL: a Python expression, or else an array in C order that the entry takes as words (its
 * buffer, then its shape). */
typedef struct {
    const char *expression;
    AkcDtype dtype;
    int rank;
} EntryArgument;

typedef struct {
    Goal goal;
    const char *entry;     /* a function's name, or NULL */
    const char *signature; /* or NULL */
    const EntryArgument *arguments;
    int argument_count;
    const char *grid, *block;    /* for a kernel: Python expressions */
    int kept_results;            /* how many results the call returns as arrays; with 0, they are printed */
    Exports *exports;            /* with GOAL_FUNCTIONS, receives entries for C to call them by; or NULL */
    Trace *trace;                /* with GOAL_TRACE */
    bool remembers_calls;        /* for the arguments of a function that is to be traced */
    struct Interface *interface; /* receives what is known of the entry's arguments; or NULL */
    bool fast_math, unchecked, checks_races;
    const akc_source *sources; /* texts that take the place of files; the first is the main one */
    int source_count;
    Boundary *boundary; /* the arguments of a call through akc.h, or NULL */
    Text *report;       /* becomes the module's */
} FrontendOptions;

/* A result of GOAL_CALL, which the entry gives as words: buffer, offset, shape, strides. */
typedef struct {
    AkcDtype dtype;
    int rank;
} EntryResult;

typedef struct {
    Module *module;
    Func *entry; /* NULL for GOAL_FUNCTIONS */
    VEC(EntryResult) results;
} Program;

Program specialise(Context *cx, const Source *source, const FrontendOptions *options);

/* Reads and decodes a file. Returns NULL, with errno set, if it cannot be read. A NULL path is standard input. */
Source *source_read(Context *cx, const char *path);
/* The same, but it appends the bytes as they are. */
bool file_read(const char *path, Text *bytes);
Source *source_given(Context *cx, const akc_source *given);

#endif
