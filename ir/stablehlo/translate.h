/* The parts of the translation, which runs a function on graph nodes in place of numbers.
 *
 * Whatever runs for each element (a map, a reduction, a parallel region) *opens axes*, and then runs its scalar body
 * once, for all the elements together. So each scalar is *lifted*: it is a tensor over the open axes along which it
 * varies. An array's elements are a load at an affine position, and only access.c knows about views. A buffer holds a
 * tensor, which each store replaces. */
#ifndef AKC_IR_STABLEHLO_TRANSLATE_H
#define AKC_IR_STABLEHLO_TRANSLATE_H

#include "ir/stablehlo/graph.h"
#include "ir/stablehlo/stablehlo.h"

typedef uint32_t Axes; /* a bit for each open axis */
typedef struct Lifted Lifted;
typedef struct Buffer Buffer;
typedef VEC(Lifted *) LiftedList;

enum { MOST_AFFINE_TERMS = MOST_DIMS + 4 };

typedef struct {
    int count;
    int64_t constant;
    struct {
        Lifted *atom;
        int64_t scale;
    } terms[MOST_AFFINE_TERMS];
} Affine;

/* What is known of a buffer or a list apart from its contents. */
typedef struct {
    int64_t bytes;
    Lifted *sample;   /* of a list that lies in a buffer: an item, for its type */
    LiftedList words; /* of a list whose items are all known */
    int width;        /* words in an item */
    const Block *block;
} Room;

/* A scalar is a constant or a node. The contents of a buffer are a node with more axes, after the open ones. A
 * reference has a room. Anything else, such as a string, is opaque, and an error to use. */
struct Lifted {
    Type type;
    Value *constant;
    Node *node;
    Axes axes;
    bool is_axis;         /* it is the index along its one axis */
    int64_t low, high;    /* bounds of an integer, read as signed */
    const Affine *affine; /* of an integer that is no atom */
    Opcode code;          /* that gave it, if `from` is set */
    Lifted *from[3];
    Room *room;
    Buffer *buffer;
    Lifted *offset;   /* in bytes, of an item of a list; else NULL */
    const Op *origin; /* of an opaque value */
    LiftedList words; /* of a formatted string */
};

typedef struct {
    Buffer *buffer;
    Lifted *when; /* whether the two are the same memory, or NULL if that is not tracked */
} Alias;

struct Buffer {
    int serial;
    int64_t bytes;
    Axes axes;          /* that were open when it was made: each of their places has a copy */
    Lifted *predicate;  /* the one that it was made under */
    Lifted *contents;   /* NULL while it is all zeros */
    const Block *block; /* that it was made in */
    VEC(Alias) aliases;
    bool is_argument, has_shared_items;
};

typedef struct {
    Buffer *buffer;
    Lifted *contents;
} Change;
typedef VEC(Change) ChangeList;

enum { MOST_UNROLLED_TRIPS = 1024 };

/* What earlier attempts have learnt about a loop. */
typedef enum { PLAN_KEEP_ORDER = 1, PLAN_UNROLL = 2 } LoopPlan;

typedef struct {
    uint8_t *loops; /* by op */
    bool unrolls_all, has_changed;
} Plan;

/* A loop that is being made a `while`. */
typedef struct Repeated {
    const struct Repeated *outer;
    const Op *op;
    Lifted *counter;    /* of a `for` */
    int64_t most_trips; /* or -1 */
    bool can_unroll;
    int first_buffer; /* the serial of the first that this trip makes */
} Repeated;

/* Serial loops around one store, which are being run along axes. */
typedef struct {
    const Op *loop, *store, *accumulated; /* the last is the load that the store adds to, or NULL */
    Axes axes;
    int loop_depth, first_buffer;
    VEC(Buffer *) loaded;
    Buffer *stored;
} Sweep;

typedef struct {
    Graph g;
    Plan *plan;
    Lifted **values; /* by value */
    const int *uses; /* by value */
    Dims extents;    /* of the open axes, none of which has length 1 */
    Lifted *indices[MOST_DIMS];
    Lifted *predicate;  /* where the code that is running takes effect; NULL for everywhere */
    ChangeList journal; /* what each write replaced */
    int buffer_count, loop_depth;
    const Repeated *repeated;
    Sweep *sweep;
    const Op *failure; /* the op at which this path is sure to raise, or NULL */
    LiftedList failure_words;
    Lifted stale; /* the contents of a buffer that was written under another name */
    long fuel;
} Translator;

#define LIFTED(...) ((LiftedList){(Lifted *[]){__VA_ARGS__}, sizeof((Lifted *[]){__VA_ARGS__}) / sizeof(Lifted *), 0})

static inline Axes axis_bit(int64_t axis) {
    return (Axes)1 << axis;
}
static inline Axes open_axes(const Translator *t) {
    return axis_bit(t->extents.count) - 1;
}
static inline bool is_known(const Lifted *x, int64_t integer) {
    return x->constant && is_int(x->constant, integer);
}

/* ---- prepare.c */

/* Leaves one function with no calls but to elementary functions, no batches, no derivatives, and only regular exits. */
void prepare_for_stablehlo(Module *module, const Traced *traced, PassObserver *observer);
/* The `if` that leaves a loop, where it is the only way out and is not inside anything else; or NULL. */
const Op *loop_guard(const Op *loop);

/* ---- refusals.c */

/* Refuses something that unrolling loops might cure, and plans that for the next attempt. */
_Noreturn void refuse_unless_unrolled(Translator *t, const char *what, const char *hint);
_Noreturn void refuse_op(Translator *t, const Op *op);
/* For an op that may raise, and that is to be left out. */
void refuse_if_it_matters(Translator *t, const Op *op);
/* Forgets the failure of a path that the arguments can avoid. */
void excuse_failure(Translator *t);
_Noreturn void report_failure(Translator *t);

/* ---- lifted.c */

Lifted *lift_constant(Translator *t, Value *constant);
Lifted *lift_int(Translator *t, Type type, int64_t integer);
Lifted *lift_opaque(Translator *t, const Op *origin, Type type);
/* The node's first axes are the given ones. */
Lifted *lift_as_it_is(Translator *t, Node *node, Axes axes);
/* The same for a scalar, without the axes along which it is only repeated. */
Lifted *lift(Translator *t, Node *node, Axes axes);
/* The node has an axis for each in `order`. */
Lifted *lift_in_order(Translator *t, Node *node, const Dims *order);
bool same_lifted(const Lifted *a, const Lifted *b);
Element element_of(const Lifted *x);
Dims list_axes(Axes axes);
Dims extents_along(const Translator *t, const Dims *order);
Dims extents_of_axes(const Translator *t, Axes axes);
/* The axes of its node that follow the open ones. */
Dims inner_shape(const Lifted *x);
/* Its node, repeated so as to have all these axes, and with the same bits in this type. */
Node *spread(Translator *t, const Lifted *x, Axes axes, Element element);
Node *spread_in_order(Translator *t, const Lifted *x, const Dims *order, Element element);
/* Gives the index along a new axis, or 0 if the extent is 1. Setting `extents.count` back closes it. */
Lifted *open_axis(Translator *t, int64_t extent);
int64_t known_extent(Translator *t, const Lifted *x);

/* ---- affine.c */

Affine affine_of(Lifted *x);
/* Returns false, leaving the sum spoilt, if the result cannot be written. */
bool affine_add(Affine *sum, Lifted *x, int64_t scale);
/* Returns false if it may overflow. */
bool affine_bounds(const Affine *form, int64_t *low, int64_t *high);
Axes affine_axes(const Affine *form);
Lifted *affine_value(Translator *t, const Affine *form, Type type);
/* Sets the bounds and the form of the result of an integer op. Returns a simpler value that equals it, or NULL. */
Lifted *analyse_integer(Translator *t, Lifted *result);
void set_full_bounds(Lifted *x);

/* ---- arithmetic.c, elementary.c */

Lifted *compute(Translator *t, Opcode code, Type type, LiftedList operands);
Lifted *compute1(Translator *t, Opcode code, Lifted *x);
Lifted *compute2(Translator *t, Opcode code, Lifted *x, Lifted *y);
Lifted *compute_not(Translator *t, Lifted *x);
Lifted *compute_select(Translator *t, Lifted *condition, Lifted *then, Lifted *otherwise);
/* An integer in another width, read as signed. */
Lifted *resized(Translator *t, Lifted *x, Type type);
/* An op of StableHLO or CHLO, whose operands and result have one type. */
Lifted *apply_named(Translator *t, const char *name, LiftedList operands);
bool is_elementary(const Func *callee);
Lifted *call_elementary(Translator *t, const Func *callee, LiftedList operands);

/* ---- access.c: a buffer's contents, at positions that count elements. */

Lifted *load_from(Translator *t, const Lifted *contents, const Affine *position);
/* `combiner` joins the old element and the value; OP_STORE takes the value. Each place along `axes` stores, where
 * the predicate, which may be NULL, holds. */
typedef struct {
    const Affine *position;
    Lifted *value, *predicate;
    Opcode combiner;
    Axes axes;
} Store;
Lifted *store_into(Translator *t, const Lifted *contents, const Store *store);

/* ---- memory.c */

Lifted *new_buffer(Translator *t, int64_t bytes, Lifted *contents);
Lifted *load_scalar(Translator *t, const Lifted *reference, Type type, const Affine *position);
void store_scalar(Translator *t, const Lifted *reference, const Affine *position, Lifted *value, Opcode combiner);
/* The same, for memory that no other name can have seen. */
void write_scalar(Translator *t, const Lifted *reference, const Affine *position, Lifted *value, Opcode combiner);
/* All that a reference holds. */
Lifted *contents_of(Translator *t, const Lifted *reference);
void set_contents(Translator *t, Buffer *buffer, Lifted *contents);
/* Undoes the writes since the journal had this length. Gives what they left in buffers older than `first_new`. */
ChangeList undo_writes(Translator *t, int journal_length, int first_new);
bool has_change(ChangeList changes, const Buffer *buffer);
Lifted *contents_after(ChangeList changes, const Buffer *buffer);
bool may_alias(const Buffer *a, const Buffer *b);
/* Whether they are the same memory, or NULL if that is not tracked. Either may be NULL. */
Lifted *aliasing_of(Translator *t, const Buffer *a, const Buffer *b);
/* Notes that two buffers may be the same memory. */
void link_buffers(Translator *t, Buffer *a, Buffer *b, Lifted *when);
/* The same for a new buffer, its source and that one's aliases. */
void add_alias(Translator *t, Buffer *buffer, Buffer *source);

/* ---- merge.c: values where paths meet. */

/* The form of a node that several values must take. */
typedef struct {
    int64_t bytes; /* of a buffer's contents; 0 for a scalar */
    bool is_set, has_shape, is_stale;
    Element element;
    Axes axes;
    Dims inner;
} Mould;

/* Returns whether it had to change. The value may be NULL, for zeros. */
bool widen_mould(Translator *t, Mould *mould, const Lifted *x);
Dims mould_shape(const Translator *t, const Mould *mould);
Node *moulded(Translator *t, const Lifted *x, const Mould *mould);
/* The value that a parameter or a result stands for. The node is NULL if the mould needs none. */
Lifted *from_mould(Translator *t, Node *node, const Mould *mould);
static inline bool needs_node(const Mould *mould) {
    return mould->is_set && !mould->is_stale;
}
static inline bool is_placeholder(const Lifted *x) {
    return x->type > TY_F64 && x->constant && !x->constant->string;
}
/* Whether it is a number, a placeholder, or a reference to what is all in a buffer. */
bool can_be_carried(const Lifted *x);
/* A reference to a new buffer, which may stand for either. */
Lifted *reference_like(Translator *t, const Lifted *a, const Lifted *b, Lifted *contents);
int64_t larger_size(const Lifted *a, const Lifted *b);
/* For scalars and references alike. */
LiftedList choose_between(Translator *t, const Op *op, Lifted *condition, LiftedList then, LiftedList otherwise);
/* For the contents of buffers of this size. */
Lifted *choose_contents(Translator *t, Lifted *condition, Lifted *then, Lifted *otherwise, int64_t bytes);

/* Two paths that meet: by a `stablehlo.if`, or else by selecting. */
typedef struct {
    Node *choice;
    Lifted *condition;
    LiftedList sources[2];
} Meeting;
/* A new result of a `stablehlo.if`, for scalars if `bytes` is 0. */
Lifted *add_result(Translator *t, Node *choice, int64_t bytes, Lifted *const values[2]);
/* Makes aliases of the new references among some results, and of their sources. */
void link_results(Translator *t, LiftedList results, const Meeting *meeting);

/* ---- run.c */

Lifted *lifted_of(Translator *t, Value *value);
LiftedList all_lifted(Translator *t, ValueList values);
void bind_values(Translator *t, ValueList values, LiftedList given);
/* Runs ops until one yields or exits, and gives its values; or until `stop`, or a failure, and gives none. */
LiftedList run_ops(Translator *t, const Op *first, const Op *stop);
LiftedList run_region(Translator *t, const Region *region, LiftedList params);
Lifted *narrowed_predicate(Translator *t, Lifted *condition);

/* ---- branches.c, repeat.c, loops.c, sweeps.c */

typedef struct Loop {
    const Op *op;
    Lifted *(*test)(Translator *t, struct Loop *loop, LiftedList carried);
    LiftedList (*body)(Translator *t, struct Loop *loop, LiftedList carried);
    bool is_counted; /* its first value is a counter, and it ends wherever it runs */
    bool surely_runs;
    Repeated repeated;
} Loop;
/* Makes a `while`, and gives what it carries at the end. */
LiftedList repeat(Translator *t, Loop *loop, LiftedList initial);

/* Gives the values of the `if`. If an arm leaves it, the other runs on to the end of the region, and these are theirs.
 */
LiftedList run_if(Translator *t, const Op *op, bool *has_left);
LiftedList run_loop_op(Translator *t, const Op *op);
LiftedList run_repeat(Translator *t, const Op *op);
LiftedList run_for(Translator *t, const Op *op);
/* Returns false if the loop cannot run along an axis. */
bool sweep_loop(Translator *t, const Op *op, int64_t trips, LiftedList *results);
/* Runs an op that means something else in a sweep, or returns false. */
bool run_in_sweep(Translator *t, const Op *op);
_Noreturn void give_up_sweep(Translator *t);

/* ---- tensors.c, reductions.c */

/* Opens an axis for each extent. Returns false, with none open, if there are no elements. */
bool open_shape(Translator *t, ValueList shape, LiftedList *indices);
/* The scalars of a tensor's element. */
LiftedList element_at(Translator *t, const Value *tensor, LiftedList indices);
LiftedList elements_at(Translator *t, ValueList tensors, LiftedList indices);
LiftedList load_parts(Translator *t, const Lifted *reference, TensorType type, Affine position);
/* The position of an element of a view. */
Affine view_position(Translator *t, Lifted *offset, LiftedList strides, LiftedList indices);
/* A new buffer that holds the elements along the axes from `first` on, which it closes. */
Lifted *buffer_of(Translator *t, LiftedList parts, int first);
void run_buffer(Translator *t, const Op *op);
void run_assign(Translator *t, const Op *op);
void run_reduce(Translator *t, const Op *op);
void run_parallel(Translator *t, const Op *op);
LiftedList reduce_along(Translator *t, const Op *op, LiftedList indices);
LiftedList product_at(Translator *t, const Op *op, LiftedList indices);
/* A block that applies a binary op. OP_STORE gives its second operand. */
Block *combiner_block(Translator *t, Opcode code, Element element);
Lifted *any_of(Translator *t, Lifted *condition);

/* ---- runtime.c */

void run_runtime_call(Translator *t, const Op *op);
Lifted *list_word(Translator *t, const Op *op);
Lifted *list_length_of(Translator *t, const Lifted *list);

#endif
