/* A decoded PTX module.
 *
 * Every operand is a slot in its function's frame, and a slot is a row of 64 bits for each lane of a warp. Constants
 * have slots too. The bits above a value's width are unspecified, so readers truncate and writers need not.
 * A predicate is all zeros or all ones, which makes comparing and selecting ordinary vector work. */
#ifndef PTXSIM_PROGRAM_H
#define PTXSIM_PROGRAM_H

#include "driver.h"
#include "heap.h"

enum {
    WARP_SIZE = 32,
    MAX_BLOCK_THREADS = 1024,
    MAX_STATIC_SHARED = 48 << 10,
    MAX_CONSTANT_SIZE = 64 << 10,
    MAX_LOCAL_SIZE = 512 << 10,
    /* Each shared variable, and each frame's local memory, has a range of addresses to itself: see region_base. */
    REGION_SHIFT = 20,
};

static inline uint64_t region_base(uint64_t index) {
    return (index + 1) << REGION_SHIFT;
}

typedef uint32_t Mask;
#define EACH_LANE(lane, mask)                                                                                          \
    for (Mask rest_ = (mask), lane; rest_ && (lane = __builtin_ctz(rest_), true); rest_ &= rest_ - 1)

typedef struct {
    uint64_t lane[WARP_SIZE];
} Row;

typedef uint32_t Slot;
enum { SLOT_NONE, SLOT_LOCAL_BASE, SLOT_CARRY, RESERVED_SLOTS }; /* SLOT_NONE absorbs unwanted results */

typedef enum { TYPE_PREDICATE, TYPE_BITS, TYPE_UNSIGNED, TYPE_SIGNED, TYPE_FLOAT } TypeKind;

typedef struct Type {
    const char *name;
    TypeKind kind;
    unsigned bits;
    unsigned fraction_bits;     /* of a float */
    const struct Type *element; /* of a packed pair */
} Type;

typedef enum { ROUND_NEAREST, ROUND_ZERO, ROUND_DOWN, ROUND_UP } Rounding;

typedef enum {
    FLAG_FLUSH = 1,           /* .ftz */
    FLAG_SATURATE = 2,        /* .sat */
    FLAG_INTEGRAL = 4,        /* .rni and its kin */
    FLAG_PROPAGATE_NAN = 8,   /* .NaN */
    FLAG_POLLS = 16,          /* a load that a thread may be spinning on */
    FLAG_ALIGNED = 32,        /* a barrier that a whole warp must reach at one instruction */
    FLAG_CARRY_IN = 64,       /* addc, subc, madc */
    FLAG_CARRY_OUT = 128,     /* .cc */
    FLAG_SUBTRACT = 256,      /* sub.cc, subc */
    FLAG_SHORT_ADDRESS = 512, /* the address is in a 32-bit register */
    FLAG_NON_COHERENT = 1024, /* ld.global.nc */
} Flag;

typedef enum {
    KIND_LANES, /* a pure function of rows, run on all lanes at once */
    KIND_STEP,  /* anything else that leaves control alone */
    KIND_BRANCH,
    KIND_SWITCH,
    KIND_CALL,
    KIND_RETURN,
    KIND_EXIT,
    KIND_COLLECTIVE,
    KIND_BARRIER,
} Kind;

typedef struct Instr Instr;
typedef struct Frame Frame;
typedef struct Function Function;
typedef struct Module Module;

typedef void LaneFn(uint64_t *result, const Row *rows, const Slot *operands);
typedef void StepFn(Frame *frame, const Instr *instr, Mask active);

/* A parameter's place in a kernel's parameter block, or in a frame's local memory. */
typedef struct {
    uint32_t offset, size;
} Span;

typedef struct {
    Span *parameters;
    uint32_t parameter_count;
    Span result;
} Signature;

typedef struct {
    Function *callee;
    Signature arguments;
} Call;

enum { MAX_OPERANDS = 6 };

struct Instr {
    Kind kind;
    Slot guard;
    Mask guard_flip;
    Slot operands[MAX_OPERANDS]; /* the result first; for a memory access, the address */
    uint32_t count;              /* of a vector's elements, or of a branch's targets */
    union {
        LaneFn *lanes;
        StepFn *step;
    };
    union {
        uint32_t *targets;
        const Call *call;
        uint64_t offset;
    };
    const Type *type, *source_type;
    uint8_t operation, space, rounding;
    uint16_t flags;
    int line;
};

typedef struct {
    Slot slot;
    uint64_t value;
} Constant;

struct Function {
    const char *name;
    Module *module;
    bool is_kernel;
    Signature signature;
    Instr *code; /* NULL until defined */
    uint32_t code_count, slot_count, constant_count, local_size, parameter_size;
    Constant *constants;
    uint32_t *shared_used, shared_used_count; /* for a kernel, those of its callees too */
    uint32_t shared_size, max_dynamic_shared, max_threads, required_block[3];
    Frame *spare_frames;
};

typedef struct {
    const char *name;
    uint64_t address, size;
} Global;

enum { DYNAMIC_SHARED }; /* the first shared variable, which every .extern one aliases */

struct Module {
    Module *next;
    Arena arena;
    Heap *heap;
    int registers;       /* of each thread */
    int version, target; /* ten times the major number, plus the minor */
    Function **functions;
    Global *globals;
    Segment *shared; /* one block runs at a time, so one copy is enough */
    uint32_t function_count, global_count, shared_count;
};

typedef struct {
    CUresult result;
    char message[512];
} LoadError;

/* Returns NULL, and fills in `error`, if the text is not PTX that the simulated driver and device accept. */
Module *module_load(const char *text, Heap *heap, LoadError *error);
void module_free(Module *module);

/* Reorders a function's code so that lanes reconverge when the lowest address always runs first. */
void lay_out(Function *function, Arena *scratch);

#endif
