/* SSA to LLVM IR, shared by both targets. An op is lowered here unless the targets differ on it. */
#ifndef AKC_BACKEND_LLVM_LOWER_H
#define AKC_BACKEND_LLVM_LOWER_H

#include <llvm-c/Core.h>
#include <llvm-c/LLJIT.h>
#include <llvm-c/Orc.h>
#include <llvm-c/TargetMachine.h>

#include "backend_llvm/backend.h"
#include "backend_llvm/cache.h"

/* A fatal error or a failed allocation inside LLVM. */
typedef struct {
    bool has_happened, is_out_of_memory;
    char message[400];
} Breakdown;

/* One LLVM module with a context of its own, so that several can be compiled at once. */
typedef struct {
    LLVMContextRef context;
    LLVMModuleRef module;
    LLVMBuilderRef builder;
    LLVMTargetMachineRef machine;
    const char *pipeline; /* NULL to leave the IR as it is */
    void (*after_pipeline)(LLVMModuleRef module);
    LLVMMemoryBufferRef output;
    char *error;
    Breakdown breakdown; /* while it was being compiled */
    Map globals;
    const Cache *cache; /* or NULL */
    bool optimises, is_from_cache;
    bool lacks_half; /* the target cannot convert to and from float16 */
} Part;

struct Backend {
    Module *module;
    VEC(Part *) parts;
    VEC(AkcSite) sites;
    LLVMOrcLLJITRef jit;
    const Cache *cache;
    int named_parts;                          /* those that backend_step_name has seen */
    Breakdown breakdown;                      /* at any other time */
    int64_t frame_bytes, largest_chunk_bytes; /* of the host's stack */
};

/* Where paths meet: a block and its phis. */
typedef struct {
    LLVMBasicBlockRef block;
    LLVMValueRef *phis;
} Join;

typedef struct Lowering Lowering;

typedef struct {
    bool has_status; /* a failing function returns a status; otherwise it never returns */
    unsigned buffer_space;
    /* Returns false for an op that the shared code lowers. */
    bool (*lower_op)(Lowering *l, const Op *op);
    /* Ends the current block, given a failure's site and then its words. */
    void (*raise)(Lowering *l, LLVMValueRef *site_and_words);
    /* The type of a function that the runtime or the driver calls. */
    LLVMTypeRef (*outer_type)(Lowering *l, const Func *fn);
    /* Starts any function, and gives such a one its parameters. */
    void (*enter)(Lowering *l);
    /* Returns from a function that has failed; only with `has_status`. */
    void (*unwind)(Lowering *l);
    LLVMValueRef (*buffer_data)(Lowering *l, LLVMValueRef buffer);
} Target;

/* Where failures go: the function's caller, or the handler of a `try`. */
typedef struct {
    Join raise;
    LLVMBasicBlockRef unwind;
} FailurePath;

struct Lowering {
    Backend *backend;
    const Target *target;
    Part *part;
    LLVMBuilderRef b;
    LLVMTypeRef i1, i8, i32, i64, pointer;
    const Func *fn;
    LLVMValueRef function, thread, results; /* the thread's state or the kernel's fault record; where results go */
    LLVMValueRef *values, *data;            /* by value: itself, and a buffer's elements */
    Join *joins;                            /* by op */
    FailurePath failure;
    LLVMValueRef frame, slots;     /* the host's AkcFrame, and the references in it */
    LLVMValueRef words, thread_id; /* the host's stack arrays: a call's words, whom to blame */
    int word_count;
    bool names_values;
};

/* ---- backend.c */
Part *part_new(Backend *backend, const char *name, const char *triple, const char *cpu, const char *features,
               bool optimises);
/* These two touch only the part, so they may run on any thread. A failure is left in part->error. */
void part_optimise(Part *part);
void part_generate(Part *part, LLVMCodeGenFileType type);
void part_check(Backend *backend, const Part *part);
/* The optimised IR, or the generated assembly. */
const char *part_text(Backend *backend, Part *part, bool as_llvm);
int add_site(Backend *backend, const Failure *failure, const Loc *loc);

/* ---- fatal.c */
/* Returns false, having filled in the breakdown, if LLVM broke down in `work`, which must not raise. */
bool guard_llvm(void (*work)(void *), void *data, Breakdown *breakdown);
/* The same, for work that allocates. It breaks down at once if memory is short. */
bool start_llvm(void (*work)(void *), void *data, Breakdown *breakdown);
bool has_room_for_llvm(size_t other_bytes);
_Noreturn void raise_breakdown(Context *cx, const Breakdown *breakdown);

/* ---- cached_part.c */
/* Optimises and generates, unless the cache has the outcome. It too may run on any thread. */
void part_compile(Part *part, LLVMCodeGenFileType type);

/* ---- lower.c */
Lowering lowering_new(Backend *backend, Part *part, const Target *target);
void lower_function(const Lowering *shared, Func *fn);
const char *symbol_of(const Backend *backend, const Func *fn);
void add_attribute(Lowering *l, LLVMValueRef function, const char *name);
bool returns_status(const Lowering *l, const Func *fn);
/* `results` is where a callee that returns a status puts them, or NULL. */
LLVMValueRef build_plain_call(Lowering *l, const Op *op, LLVMValueRef results);
void store_words(Lowering *l, LLVMValueRef words, ValueList values);
void load_words(Lowering *l, LLVMValueRef words, ValueList values);
LLVMValueRef constant_text(Lowering *l, const char *bytes, size_t length);
LLVMValueRef data_of(Lowering *l, const Value *buffer);
LLVMValueRef element_address(Lowering *l, LLVMValueRef base, const Value *index, Type type);
/* Carries on in a block, placing it after the current one. */
void move_to(Lowering *l, LLVMBasicBlockRef block);
void lower_region(Lowering *l, const Region *region);
LLVMValueRef declare_function(Lowering *l, const Func *fn);
void lower_op(Lowering *l, const Op *op);
LLVMValueRef value_of(Lowering *l, const Value *value);
void define(Lowering *l, const Value *value, LLVMValueRef lowered);
LLVMBasicBlockRef new_block(Lowering *l, const char *name);
LLVMValueRef stack_slot(Lowering *l, LLVMTypeRef type);
/* Branches to `rare` if the condition holds, and otherwise carries on in a new block. */
void branch_rarely(Lowering *l, LLVMValueRef condition, LLVMBasicBlockRef rare);
/* A NULL condition always raises, and ends the block. */
void raise_if(Lowering *l, LLVMValueRef condition, const Failure *failure, const Loc *loc, ValueList words);
/* Fills in the block that the failures so far have branched to. */
void finish_raising(Lowering *l);
LLVMBasicBlockRef unwind_block(Lowering *l);
LLVMValueRef table_address(Lowering *l, const Table *table);
/* Whether a `for` has an iteration at `index`, and whether it has one after it. They work on vectors too. */
LLVMValueRef for_starts(Lowering *l, LLVMValueRef index, LLVMValueRef stop, LLVMValueRef step);
LLVMValueRef for_continues(Lowering *l, LLVMValueRef index, LLVMValueRef stop, LLVMValueRef step);

/* ---- atomics.c */
/* Updates the element at an address, and gives its old value. */
LLVMValueRef lower_atomic(Lowering *l, const Op *op, LLVMValueRef address);
/* What an atomic op leaves in an element that held `old`. */
LLVMValueRef atomic_outcome(Lowering *l, const Op *op, LLVMValueRef old);

/* ---- arithmetic.c */
LLVMTypeRef lower_type(const Lowering *l, Type type);
/* A bool is a byte in memory. */
LLVMTypeRef memory_type(const Lowering *l, Type type);
LLVMValueRef to_memory(Lowering *l, LLVMValueRef value);
LLVMValueRef from_memory(Lowering *l, LLVMValueRef value, Type type);
/* A scalar type, or a vector of it with as many lanes as `model` has. */
LLVMTypeRef type_like(LLVMTypeRef scalar, LLVMValueRef model);
LLVMValueRef int_like(LLVMValueRef model, int64_t integer);
LLVMValueRef const_i64(const Lowering *l, int64_t integer);
LLVMValueRef to_word(Lowering *l, LLVMValueRef value);
LLVMValueRef from_word(Lowering *l, LLVMValueRef word, Type type);
LLVMValueRef word_address(Lowering *l, LLVMValueRef words, int index);
LLVMValueRef call_intrinsic(Lowering *l, const char *name, LLVMTypeRef *types, int type_count, LLVMValueRef *args,
                            int count);
/* A pure op, on scalars or on vectors. */
LLVMValueRef lower_arithmetic(Lowering *l, const Op *op, LLVMValueRef *args);
/* The same, where no operand is a float16, and neither is the result's `type`. */
LLVMValueRef lower_opcode(Lowering *l, Opcode code, Type type, LLVMValueRef *args, int count);

/* ---- half.c */
LLVMValueRef widen_half(Lowering *l, LLVMValueRef x); /* to float32 */
LLVMValueRef narrow_to_half(Lowering *l, LLVMValueRef x, Type from);
bool computes_in_half(const Op *op);
LLVMValueRef lower_half_arithmetic(Lowering *l, const Op *op, LLVMValueRef *args);

#endif
