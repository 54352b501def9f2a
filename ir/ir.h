/* The IR: typed SSA with structured regions. docs/architecture.md explains it, and ops.def lists its ops. */
#ifndef AKC_IR_IR_H
#define AKC_IR_IR_H

#include "support/context.h"

typedef enum {
    TY_BOOL,
    TY_I8,
    TY_I16,
    TY_I32,
    TY_I64,
    TY_F16,
    TY_F32,
    TY_F64,
    TY_BUFFER,
    TY_OBJECT, /* counted references */
    TY_TENSOR,
    TY_CELL,
} Type;

static inline bool type_is_int(Type type) {
    return type >= TY_I8 && type <= TY_I64;
}
static inline bool type_is_float(Type type) {
    return type >= TY_F16 && type <= TY_F64;
}
static inline bool type_is_reference(Type type) {
    return type == TY_BUFFER || type == TY_OBJECT;
}
int type_bytes(Type type);
const char *type_name(Type type);

typedef enum {
#define OP(id, name, signature, flags, cost) OP_##id,
#include "ir/ops.def"
#undef OP
} Opcode;

enum {
    OPCODE_COUNT = 0
#define OP(id, name, signature, flags, cost) +1
#include "ir/ops.def"
#undef OP
};

typedef enum {
    READS = 1 << 0,
    WRITES = 1 << 1,
    FAILS = 1 << 2,
    HOST = 1 << 3,     /* needs the runtime, so cannot run on a GPU */
    LAUNCHES = 1 << 4, /* starts a parallel region */
    CONVERGENT = 1 << 5,
    EFFECTS = (1 << 6) - 1,
    STABLE = 1 << 6,     /* the same operands give the same outcome */
    SPECULATES = 1 << 7, /* harmless on a path that did not ask for it */
    PURE = STABLE | SPECULATES,
    COMMUTES = 1 << 8,
    TERMINATES = 1 << 9,
    THREAD = 1 << 10, /* a runtime call that takes the thread's state */
} OpFlags;

typedef struct {
    const char *name, *signature;
    unsigned flags;
    int cost;
} OpInfo;
extern const OpInfo op_info[];

typedef enum {
#define CALL(name, result, parameters, effects) RT_##name,
#include "runtime/calls.def"
#undef CALL
    RT_COUNT
} RuntimeCall;

typedef struct {
    const char *name, *result, *parameters;
    unsigned flags;
} RuntimeInfo;
extern const RuntimeInfo runtime_info[];

typedef struct Op Op;
typedef struct Region Region;
typedef struct Func Func;

typedef struct {
    const char *bytes;
    size_t length;
} Bytes;

/* No array axis is longer than 2**EXTENT_BITS, which keeps index arithmetic from overflowing. */
enum { EXTENT_BITS = 56, MAX_RANK = 32 };

/* A constant, a region's parameter or an op's result. Constants belong to no region, and equal ones are one Value. */
typedef struct Value {
    Type type;
    bool is_constant;
    uint8_t known_bits; /* if not 0, the value lies in [0, 2**known_bits) */
    int id;             /* dense within its function after func_number */
    int position;       /* among its op's results or its region's parameters */
    Op *op;
    Region *region;
    union {
        int64_t integer; /* sign-extended; 0 or 1 for a bool */
        double real;
        const Bytes *string; /* an object: a string, or NULL for a placeholder that is never used */
    };
    const char *name;   /* the user's, or NULL */
    struct Value *copy; /* what the rewriter numbered `stamp` made of it */
    unsigned stamp;
} Value;
typedef VEC(Value *) ValueList;

struct Region {
    Op *owner; /* NULL for a function's body */
    Op *first, *last;
    ValueList params;
    bool is_open; /* a builder is appending to it or to a region inside it */
};

/* What a failing op reports. The message is a template, as runtime/abi.h describes. */
typedef struct {
    const char *kind, *message, *hint;
} Failure;

typedef struct {
    Type element;
    int rank;
    int parts; /* scalars in an element: 2 for a complex number */
} TensorType;

typedef struct {
    int count;
    Value **entries;
} Table;

/* A parallel region after outlining. */
typedef struct Launch {
    int index;
    Func *body;           /* captures, indices and accumulators to accumulators */
    Func *combine;        /* NULL without reductions */
    Func *chunk, *kernel; /* the CPU's and the GPU's driver of the body; one may be NULL */
    ValueList identities;
    int rank, capture_count; /* the first captures are the extents (see launch_extent), then a grid's dynamic bytes */
    uint8_t *access;
    int lanes, cost;
    int shared_bytes; /* of a block's static shared arrays */
    bool *takes;      /* these four describe the kernel, as in AkcRegion */
    int32_t *offsets;
    int spread_capture;
    bool prints;
    bool is_grid, is_array_op;
    bool is_exact;  /* an array's reduction that has the same result in any order */
    bool is_rare;   /* too small or too seldom run to be worth optimising */
    bool is_serial; /* must stay on the calling thread */
    const Loc *loc;
    const char *name;
} Launch;

/* Which capture holds the extent of an axis. A grid's are in the order that the runtime takes them. */
static inline int launch_extent(const Launch *launch, int axis) {
    return launch->is_grid ? axis / 3 * 3 + 2 - axis % 3 : axis;
}

typedef enum {
    MARK_FAST_MATH = 1 << 0,    /* may be contracted */
    MARK_NOT_NEGATIVE = 1 << 1, /* index: needs no wrapping */
    MARK_ZEROED = 1 << 2,       /* alloc */
    MARK_RARE = 1 << 3,         /* alloc, parallel, for: on a path that seldom runs */
    MARK_CONTIGUOUS = 1 << 4,   /* read, assign: the strides are those of C order */
    MARK_GRID = 1 << 5,         /* parallel: a CUDA launch over block z, y, x and thread z, y, x */
    MARK_ARRAY_OP = 1 << 6,     /* parallel, for: made from the array stage */
    MARK_INDEPENDENT = 1 << 7,  /* for: its iterations may run in any order */
    MARK_HOT = 1 << 8,          /* for, loop: written in decorated code */
    MARK_RESUMES = 1 << 9,      /* vector_for: stops before a failing check, for scalar code to repeat it */
    /* alloc, list_new: writing to it matters only if it is read. assign: nothing around it reads the target */
    MARK_PRIVATE = 1 << 10,
    MARK_SERIAL = 1 << 11, /* parallel: it must run in order */
} OpMarks;

/* In reverse mode the region's first result is the objective. Adjoint mode has none: the region is one launch or copy,
 * which a tape may record and later reverse. */
typedef enum { DERIVE_FORWARD, DERIVE_REVERSE, DERIVE_ADJOINT } DeriveMode;

/* The partial derivatives of a primitive's float results by its float operands, row by row. Each is a constant, or has
 * the position of a result of the rule, which takes the primitive's operands and results. */
typedef struct {
    Func *rule;
    ValueList entries;
} Derivative;

struct Op {
    Opcode code;
    unsigned marks;
    Region *parent;
    Op *prev, *next;
    ValueList args, results;
    Region *regions[2];
    const Loc *loc; /* NULL inside a library function that is compiled on its own */
    union {
        const Failure *failure; /* INDEX, CHECK, RAISE */
        Func *callee;
        Op *target; /* EXIT */
        const Table *table;
        Launch *launch;
        struct {
            RuntimeCall call;
            Type element; /* of its first operand, if that is an array */
            const char *text;
        } runtime;
        struct {
            TensorType type;
            int axis;      /* IOTA: -1 for the position in C order */
            uint32_t axes; /* REDUCE_AXES: a bit for each. They stay, with length 1, if the rank does */
        } tensor;
        struct {
            int first, count;
        } slots; /* HOLD, HELD, DROP, TRY */
        struct {
            int bytes, offset;
            int serial; /* tells apart arrays that one expression declares */
        } storage;      /* SHARED, LOCAL */
        int number;     /* PARALLEL: rank; VECTOR_FOR: lanes; SCRATCH: bytes; GRID_REGISTER: which; CELL: its Type */
    };
    VEC(Op *) exits; /* BLOCK: after func_number */
    Op *copy;        /* BLOCK: what the rewriter made of it */
    int id;
};

typedef VEC(Op *) OpList;

typedef enum { FUNC_PLAIN, FUNC_ENTRY, FUNC_CHUNK, FUNC_COMBINE, FUNC_KERNEL } FuncKind;

struct Func {
    const char *name;        /* unique in the module, and a valid symbol */
    const char *source_name; /* of the function or kernel that the user wrote, or NULL */
    FuncKind kind;
    Region *body;
    VEC(Type) result_types;
    const Loc *loc;
    unsigned effects; /* after module_order */
    int size;         /* ops, after func_number */
    int value_count, call_count, slot_count;
    int inlined_depth; /* the longest chain of calls that has been inlined into it */
    bool is_root;      /* kept even if nothing calls it */
    bool is_decorated; /* the user asked for it to be fast */
    bool is_primitive; /* an elementary function: pure, cheap enough to speculate, and inlined only into vector code */
    bool is_cold;      /* never inlined */
    bool is_rare;      /* it provably does little work */
    bool is_rule;      /* of a Derivative */
    bool is_derived;   /* a `derive` region calls it */
    bool is_recursive, is_optimised;
    Derivative *derivative;
    int visit;
};
typedef VEC(Func *) FuncList;

enum { SMALL_CONSTANT_COUNT = 32 };

typedef struct {
    Context *cx;
    Arena *arena;
    FuncList funcs;
    VEC(Launch *) launches;
    Map constants, symbols;
    Value *small_constants[2][SMALL_CONSTANT_COUNT]; /* booleans and i64s from 0: most of those that are asked for */
    unsigned stamps;
    bool targets_gpu, checks_races;
    bool guards_writes;  /* host code asks for each buffer even without a GPU, since one may be read-only */
    bool derives;        /* it has ops for the derive pass */
    bool keeps_cpu_code; /* a region that gets a kernel keeps its body too, and the runtime chooses */
    int cpu_level;       /* 3 to compile for x86-64-v3; 0 for this machine */
    Text *report;        /* where passes explain themselves, or NULL */
} Module;

#define EACH_OP(op, region)                                                                                            \
    for (Op *op = (region)->first, *op##_next; op && (op##_next = op->next, true); op = op##_next)
#define EACH_REGION(inner, op)                                                                                         \
    for (Region *const *inner##_at = (op)->regions, *inner; inner##_at < (op)->regions + 2 && (inner = *inner##_at);   \
         inner##_at++)

static inline Value *arg(const Op *op, int index) {
    return op->args.items[index];
}
static inline Value *result(const Op *op) {
    return op->results.items[0];
}
static inline Value *param(const Region *region, int index) {
    return region->params.items[index];
}
static inline bool defined_by(const Value *value, Opcode code) {
    return value->op && value->op->code == code;
}
static inline bool is_int(const Value *value, int64_t integer) {
    return value->is_constant && value->type <= TY_I64 && value->integer == integer;
}
static inline bool is_print(const Op *op) {
    return op->code == OP_RUNTIME && op->runtime.call == RT_print;
}
static inline bool is_load_or_store(const Op *op) {
    return op->code == OP_LOAD || op->code == OP_STORE;
}
static inline bool is_element_access(const Op *op) {
    return is_load_or_store(op) || op->code == OP_ATOMIC;
}
static inline Type type_accessed(const Op *access) {
    return access->code == OP_STORE ? arg(access, 2)->type : result(access)->type;
}
static inline ValueList values_from(ValueList list, int first) {
    return first < list.count ? (ValueList){list.items + first, list.count - first, 0} : (ValueList){0};
}
static inline ValueList values_slice(ValueList list, int first, int count) {
    return count ? (ValueList){list.items + first, count, 0} : (ValueList){0};
}
#define VALUES(...) ((ValueList){(Value *[]){__VA_ARGS__}, sizeof((Value *[]){__VA_ARGS__}) / sizeof(Value *), 0})

/* ---- ir.c: making and moving */

Module *module_new(Context *cx);
Func *func_new(Module *module, const char *name, const Loc *loc);
Region *region_new(Module *module, Op *owner);
Value *region_add_param(Module *module, Region *region, Type type);
Value *op_add_result(Module *module, Op *op, Type type);
/* Links an op in ahead of `before`, or at the end if that is NULL. */
void op_insert(Op *op, Region *region, Op *before);
void op_remove(Op *op);
/* Changes the operands of the ops in a region, at any depth. */
void replace_uses(const Region *region, const Value *old, Value *replacement);

Value *const_int(Module *module, Type type, int64_t integer);
Value *const_real(Module *module, Type type, double real);
Value *const_string(Module *module, const char *bytes, size_t length);
/* Zero, or a placeholder reference: for a value that is never looked at. */
Value *const_blank(Module *module, Type type);
/* The constant's bits, zero-extended. */
uint64_t const_bits(const Value *value);

/* ---- query.c: looking */

/* Gives dense ids to a function's values and ops, and lists each block's exits. */
void func_number(Module *module, Func *fn);
/* Drops unreachable functions, puts callees before their callers and works out effects, sizes and call counts. */
void module_order(Module *module);
/* The effects of the op alone, and of the op with everything in it. */
unsigned op_flags(const Op *op);
unsigned op_effects(const Op *op);
unsigned region_effects(const Region *region);
int region_size(const Region *region);
bool region_ended(const Region *region);
/* The region's closing yield, or NULL if control never gets there. */
Op *region_yield(const Region *region);
bool op_is_inside(const Op *op, const Op *outer);
bool value_is_inside(const Value *value, const Op *outer);
bool op_is_loop(const Op *op);
/* The innermost loop around a region, or NULL. */
Op *enclosing_loop(const Region *region);
bool in_parallel_region(const Region *region);
/* The first op in a region, at any depth, that satisfies a test. */
Op *region_find(const Region *region, bool (*test)(const Op *op, void *data), void *data);
bool region_has(const Region *region, Opcode code);
bool region_prints(const Region *region);
bool region_has_loop(const Region *region);
/* Whether an exit inside the op leaves it. */
bool op_has_escape(const Op *op);
/* The values that an op's regions use and do not define, constants aside, appended once each. */
void op_collect_captures(Module *module, const Op *op, ValueList *captures);
/* The iterations of a `for` with constant bounds, or -1. */
int64_t for_trip_count(const Op *op);

/* ---- print.c, verify.c */

void module_print(Module *module, Text *out);
/* Adds a line about a place in the user's code to the module's report, if it keeps one. */
void report(Module *module, const Loc *loc, const char *format, ...) __attribute__((format(printf, 3, 4)));
/* Raises an internal error if the module breaks a rule of the IR. */
void module_verify(Module *module, const char *after);

#endif
