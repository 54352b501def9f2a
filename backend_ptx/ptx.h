/* What the GPU back end's passes and its code generator share. */
#ifndef AKC_BACKEND_PTX_PTX_H
#define AKC_BACKEND_PTX_PTX_H

#include "ir/rewrite.h"

/* A grid_register op's number is three times one of these, plus the axis. REGISTER_FLAT has a thread's number in a
 * one-dimensional grid for its x, and the number of threads for its y. */
typedef enum { REGISTER_THREAD, REGISTER_BLOCK, REGISTER_BLOCK_SIZE, REGISTER_GRID_SIZE, REGISTER_FLAT } GridRegister;

/* Until the unused ones go, a kernel's parameters are its output (partial results or print log), the count and the
 * captures. They have 4 KB between them. */
enum { FIRST_CAPTURE = 2, MOST_CAPTURES = 500 };

/* Marks that these passes leave for the code generator. */
enum {
    MARK_OPAQUE = 1 << 27,    /* add: LLVM must not derive further counters from it, as each would take registers */
    MARK_MAY_WAIT = 1 << 28,  /* loop: other threads may decide when it ends */
    MARK_NO_WRAP = 1 << 29,   /* add, sub, mul: the signed result fits */
    MARK_READ_ONLY = 1 << 30, /* load: nothing writes to the buffer while the kernel runs */
};

static inline bool is_parameter(const Value *value) {
    return !value->is_constant && !value->op && !value->region->owner;
}

static inline int element_bytes(const Op *access) {
    return type_bytes((access->code == OP_STORE ? arg(access, 2) : result(access))->type);
}

/* ---- passes.c */

/* The first op that keeps a function off the GPU, or NULL. An explicit kernel may do a little more than others. */
const Op *gpu_obstacle(const Func *fn, bool is_kernel);
/* Finishes the sentence "it ...". */
const char *describe_obstacle(const Op *op);

/* ---- print.c */

/* ---- captures.c */

typedef struct {
    int64_t low, high; /* of an i64 */
    Value *constant;   /* or NULL */
} Bounds;

typedef struct {
    Op *op;
    Bounds count, *captures;
} LaunchSite;

typedef struct {
    VEC(const Op *) calls;
    Bounds *params;
} Callers;

/* What the host's code shows about its launches. */
typedef struct {
    Module *module;
    LaunchSite *launches;
    Map callers; /* by function body */
} Host;

Host *survey_host(Module *module);
/* NULL if the function may be called from outside the module. */
const Callers *callers_of(const Host *host, const Region *body);
/* The host's value for a capture. */
Value *captured_value(const Host *host, const Launch *launch, int capture);
/* Builds host code just ahead of a launch. */
Builder before_launch(const Host *host, const Launch *launch);
/* Passes one more host value to a launch, which its body ignores. */
void add_capture(Host *host, Launch *launch, Value *value, Bounds bounds);

/* ---- kernel.c, and the steps that it takes */

enum { MOST_NESTED = 3 };

/* Inner loops that threads share. Each has a width: the captures from `first_width` on. */
typedef struct {
    const Op *loops[MOST_NESTED];
    int depth, first_width;
} Nest;

void build_kernel(Host *host, Launch *launch);
Nest spread_nest(Host *host, Launch *launch);
/* An interceptor. */
bool unroll_for_gpu(Rewriter *rw, Op *op);
void fold_offsets(Host *host, Launch *launch);
void narrow_integers(Host *host, Launch *launch);
void mark_read_only(const Host *host, const Launch *launch);

#endif
