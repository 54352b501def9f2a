/* The parts of the derive pass. docs/architecture.md has the method.
 *
 * A `derive` region is made a function of its own and put in a simple form. It is then swept forwards into a new
 * function. Each value that depends on an input is *active*. In forward mode an active value has a *dual*: a tangent
 * for a float or a tensor, and for a buffer or a list a *shadow* of the same layout that holds its tangents. In reverse
 * mode shadows hold adjoints, floats have no duals, and a second sweep runs backwards. */
#ifndef AKC_IR_DERIVE_DERIVE_H
#define AKC_IR_DERIVE_DERIVE_H

#include "ir/arrays/arrays.h"
#include "ir/kernel.h"

/* ---- activity.c */

/* Of the buffers and lists that may be the same object. */
typedef struct {
    int parent;
    bool is_shared, is_read, is_written, is_external;
} AliasClass;

typedef struct {
    bool *is_active, *is_used; /* by value */
    bool *receives;            /* by value: something active may be stored in it */
    AliasClass *classes;       /* by value */
    bool changed;
} Activity;

Activity analyse_activity(Module *module, Func *fn);
bool is_active(const Activity *a, const Value *value);
bool any_active(const Activity *a, ValueList values);
AliasClass *class_of_buffer(const Activity *a, const Value *buffer);
bool may_be_same(const Activity *a, const Value *buffer, const Value *other);
/* For a search among the ops that may touch a buffer. */
typedef struct {
    const Activity *activity;
    const Value *buffer;
} Aliasing;
/* Whether one op can run after another, within one run of a region around both. */
bool may_follow(const Op *later, const Op *earlier, const Region *region);
/* The buffer that an op loads from or reads, or that it stores, assigns or adds to; else NULL. */
Value *source_of(const Op *op);
Value *target_of(const Op *op);
/* The type of the scalars that such an op moves. */
Type type_moved(const Op *op);
/* The words of the item that an op puts in a list; none for any other op. */
ValueList item_stored_by(const Op *op);
/* Whether an op, or one inside it, has anything active or writes to an array. */
bool takes_part(const Activity *a, const Op *op);
/* Whether each active accumulator of a reduction is a sum. */
bool only_sums(const Region *combine, ValueList totals, const Activity *a);
bool only_prints(const Op *op);

/* ---- refusals.c */

void refuse_what_has_no_rule(Module *module, const Func *fn, const Activity *a, DeriveMode mode);
_Noreturn void refuse_to_derive(Module *module, const Op *op, const char *what, const char *hint);

/* ---- regions.c, sites.c, footprint.c */

/* A function that is not in the module. */
Func *detached_func(Module *module, const Loc *loc);
/* Gives a detached function that also computes the derivatives. It spoils the old one. */
Func *sweep(Module *module, Func *fn, DeriveMode mode);
/* Tidies a function that swept code has been put in. */
void finish_derived(Module *module, Func *fn);
void derive_func(Module *module, Func *fn);
void lower_sites(Module *module);
/* Appends the first byte that `fn(args)` may write in the buffers of a class, and the one after the last. */
void append_bytes_written(Builder *b, const Func *fn, ValueList args, const Activity *a, const AliasClass *class,
                          ValueList *words);

/* ---- prepare.c, exits.c, loads.c */

void inline_all(Module *module, Func *fn);
/* Leaves no calls that can be inlined, no exits, and no array op without a rule. Refuses what has no derivative. */
Activity prepare_to_derive(Module *module, Func *fn, DeriveMode mode);
/* `is_kept`, which may be NULL, picks the blocks and loops that stay as they are. */
void remove_exits(Module *module, Func *fn, bool (*is_kept)(const Op *op));
void reduce_loads(Module *module, Func *fn);

/* ---- The state of the sweeps */

/* What the forward sweep leaves of an op for the backward one. Its values are those of the forward code. */
typedef struct {
    Op *copy;        /* of a control op. NULL if the backward sweep is to run the op again */
    Region *body;    /* of a loop's copy */
    Op *end;         /* the op before which a loop's body adds to its tapes */
    Value *trips;    /* of a loop */
    Value *trip;     /* how many trips came before this one */
    ValueList saved; /* what a write overwrote; or the cells of a list's floats */
} Record;

/* An addition to a shadow that a parallel region leaves for a serial loop after it. */
typedef struct {
    Value *shadow, *positions, *changes;
    Type type;
} Deferred;

typedef struct Scope Scope;

typedef struct {
    Rewriter rw;
    Activity activity;
    DeriveMode mode;
    Value **duals, **adjoints; /* by value */
    Record *records;           /* by op */
    int loop_depth;            /* of the forward sweep */
    const Op *logged;          /* the region that the forward sweep is copying with no duals, or NULL */
    bool is_plain;             /* the forward sweep only copies */
    const Op *replayed;        /* the op whose body is being run a second time, or NULL */
    const Op *concurrent;      /* the region whose iterations the backward sweep runs side by side, or NULL */
    Op *reversed;              /* its reverse */
    VEC(Deferred) deferred;
    OpList undoings; /* the writes that put memory back */
    Scope *scope;
} Deriver;

/* ---- rules.c */

typedef Value *(*Primal)(Deriver *d, Value *old);
/* Whether a scalar op's results change smoothly with its float operands. */
bool has_rule(const Op *op);
/* `change` times the derivative of a result by an operand, of the given type; NULL if it is zero. */
Value *chain_rule(Deriver *d, const Op *op, int of_result, int by_operand, Value *change, Type type, Primal primal);
/* Either may be NULL for zero. */
Value *add_changes(Builder *b, Value *x, Value *y);

/* ---- tensors.c: making array ops */

Value *build_tensor(Builder *b, Opcode code, ValueList shape, TensorType type, ValueList operands);
Value *build_read(Builder *b, const View *view);
Value *build_buffer(Builder *b, Value *tensor);
/* The tensor, through a buffer that fusion may remove. */
Value *build_shared(Builder *b, Value *tensor);
Value *build_stretched(Builder *b, Value *tensor, ValueList shape);
ValueList zeros_of(Builder *b, TensorType type);
Value *build_filled(Builder *b, ValueList shape, TensorType type, ValueList parts);
Op *build_assign(Builder *b, const View *view, Value *tensor);
/* Starts a map and enters its body. */
Op *open_map(Builder *b, ValueList shape, ValueList operands);
Value *close_map(Builder *b, Op *map, Type element, ValueList parts);
Value *build_tensor_sum(Builder *b, Value *x, Value *y);
/* Gives a reduction with `count` accumulators a combiner that adds them. */
void add_sum_combiner(Builder *b, Op *op, ValueList zeros);
/* Closes the first arm of an `if` that has no results, and gives it an empty second one. */
Value *build_private(Builder *b, Value *bytes, unsigned marks);
Value *bytes_in(Builder *b, Value *buffer);

/* ---- forward.c */

bool sweep_forward(Rewriter *rw, Op *op);
bool has_dual(const Deriver *d, const Value *old);
/* In reverse mode, a buffer that goes by one name gets its shadow only in the backward sweep. */
bool is_private(const Deriver *d, const Value *old);
View target_view(Deriver *d, const Op *assign, Primal primal);
Value *as_mapped(Deriver *d, Value *old);
void shadow_externals(Deriver *d, const Func *fn);
Value *dual_or_zero(Deriver *d, Value *old);
/* The copies of some values, and then a dual for each whose place has one. */
ValueList with_duals(Deriver *d, ValueList places, ValueList old);
/* Takes such a list apart, and returns what is left over. */
ValueList bind_duals(Deriver *d, ValueList old, ValueList values);
void sweep_parallel(Deriver *d, const Op *op);
void copy_without_duals(Deriver *d, Op *op);

/* ---- tangents.c */

void sweep_for_tangents(Deriver *d, Op *op);
void copy_on_duals(Deriver *d, Op *op, ValueList data);

/* ---- undo.c: putting memory back as the backward sweep passes each write. */

/* Copies a store, an atomic or an assignment, and saves what it overwrites if the backward sweep will need that. */
void write_with_undo(Deriver *d, Op *op);
void undo_write(Deriver *d, const Op *op);
/* Whether the region that holds a write may read what it writes. */
bool is_read_back(const Deriver *d, const Op *write, const Op *region);
void run_region_with_undo(Deriver *d, Op *op);
/* For a store in the region that is being logged. */
void log_store(Deriver *d, const Op *store);
void undo_region(Deriver *d, const Op *op);
/* Removes the undoing of writes that nothing looks behind, and with it what they saved. */
void drop_needless_undoings(Deriver *d, Func *derived);
/* Whether a buffer is new, and has only been written to so far. */
bool is_unread(const Value *buffer, const Op *write);
Value *iteration_count(Builder *b, ValueList extents);

/* ---- tape.c: the values of the forward sweep, as the backward one sees them. */

/* One region of the old function, as the backward sweep is in it. */
struct Scope {
    Scope *parent;
    const Region *old;
    const Record *record; /* of its op. NULL if the forward code stands just before the backward code */
    Region *forward, *backward;
    Value *trip; /* of a loop */
    Map primals, shadows, exported;
};

/* The backward code is the builder's current region. */
void enter_scope(Deriver *d, const Region *old, const Record *record, Region *forward, Value *trip);
void leave_scope(Deriver *d);
Value *primal_of(Deriver *d, Value *old);
ValueList primals_of(Deriver *d, ValueList old);
Value *shadow_of(Deriver *d, Value *old);
/* Where the shadow of an expression's buffer is kept, if another may take its place here. It is NULL at first. */
Value **replaceable_shadow(Deriver *d, Value *old);
Value *saved_value(Deriver *d, Value *forward);
/* The forward copy of a call, if the backward sweep could only get its operands from a loop's tape; else NULL. */
Op *call_with_taped_operands(Deriver *d, const Op *call);

/* ---- backward.c, backward_arrays.c, backward_parallel.c, ownership.c */

Value *adjoint_or_zero(Deriver *d, const Value *old);
void add_adjoint(Deriver *d, const Value *old, Value *change);
/* The active floats that an op's regions take from outside. */
ValueList active_captures(Deriver *d, const Op *op);
/* Runs a region backwards, from the adjoints of what it yields. */
void sweep_backward(Deriver *d, const Region *old, ValueList seeds);
/* Runs an op's body forwards again, with these parameters, in a scope of its own that the caller leaves. */
void replay_body(Deriver *d, const Op *op, ValueList params);
void reverse_array_op(Deriver *d, const Op *op);
void reverse_region(Deriver *d, const Op *op);
void add_to_element(Builder *b, Value *shadow, Value *position, Value *change, bool is_atomic);
/* Adds to the adjoint of what a load in the concurrent region loads. */
void add_concurrently(Deriver *d, const Op *load, Value *change);
bool is_invariant(const Value *value, const Op *region);
/* Whether only this iteration of the concurrent region adds to the adjoint of what a load loads. */
bool is_own_element(const Deriver *d, const Op *load);
/* Whether different iterations of a region reach different elements with these accesses to one buffer. */
bool are_own_elements(const Op *region, OpList accesses);

#endif
