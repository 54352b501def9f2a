/* The specialiser: a partial evaluator from the syntax tree to typed SSA. This header is private to the front end.
 *
 * Evaluating an expression gives a Term: what is known at compile time (its kind, its type, a function's code) around
 * the SSA values, its leaves, that are known only at run time. A leaf may still be a constant.
 *
 * A Term also serves as a type. Used so, it is called a pattern: its constant leaves are part of the type, and the
 * others are holes. Where paths meet, the terms that arrive are joined into a pattern; each path converts its term to
 * that pattern and passes on the leaves for its holes; and the term is rebuilt from the values that come out. */
#ifndef AKC_FRONTEND_SPECIALISER_H
#define AKC_FRONTEND_SPECIALISER_H

#include "frontend/ast.h"
#include "frontend/definitions.h"
#include "frontend/dialect.h"
#include "frontend/frontend.h"
#include "frontend/slots.h"
#include "ir/builder.h"
#include "support/limits.h"

typedef struct Term Term;
typedef struct Origin Origin;
typedef struct OwnClass OwnClass;
typedef struct Frame Frame;
typedef struct Unit Unit;
typedef struct Namespace Namespace;
typedef struct Specialiser Specialiser;
typedef VEC(Term *) TermList;
typedef VEC(bool *) FlagList;

typedef enum {
    TERM_NONE,
    TERM_ELLIPSIS,
    TERM_NUMBER,    /* leaves: its one or two parts; class: its IntEnum, or NULL */
    TERM_STRING,    /* text: a template, as runtime/abi.h describes; leaves: its words */
    TERM_TUPLE,     /* items; text: the names of a named tuple and its fields, or NULL */
    TERM_LIST,      /* list; leaves: the object */
    TERM_ARRAY,     /* leaves: buffer, offset, shape, strides */
    TERM_TENSOR,    /* leaves: the array-stage value, shape */
    TERM_HANDLE,    /* leaves: a buffer or another object, for the library's use */
    TERM_THREAD,    /* leaves: the registers of a CUDA thread */
    TERM_RECORD,    /* class; items: its fields */
    TERM_FUNCTION,  /* scope, frame; items: see FunctionItem */
    TERM_GENERATOR, /* items: the function, then its bound arguments */
    TERM_METHOD,    /* items: the function and its receiver */
    TERM_INTRINSIC,
    TERM_CLASS,
    TERM_MODULE,
    TERM_DTYPE,
    TERM_OPTIONAL, /* None on some paths. leaves: whether it is not; items: its value */
    TERM_MAYBE,    /* a variable that only some paths assign. leaves: whether this one did; items: its value */
    TERM_PROBLEM,  /* an error, if it is ever used */
} TermKind;

enum {
    TUPLE_IS_LIST = 1,      /* a list display, which cannot change unless it has an origin */
    LIST_IS_BOX = 1,        /* it holds a variable: see variables.c */
    ARRAY_CONTIGUOUS = 1,   /* in C order */
    PROBLEM_IS_UNBOUND = 1, /* it only explains why a variable has no value */
};
typedef enum { FUNCTION_DEFAULTS, FUNCTION_CAPTURED, FUNCTION_SIGNATURES, FUNCTION_ITEMS } FunctionItem;
enum { THREAD_INDEX = 0, BLOCK_INDEX = 3, BLOCK_SIZE = 6, GRID_SIZE = 9, DYNAMIC_BYTES = 12, THREAD_REGISTERS = 13 };

/* The names of a function or of a user's module. */
typedef struct Scope {
    const FunctionDef *def; /* NULL for a module */
    struct Scope *enclosing;
    Map slots; /* name to position, if there are many */
    NameList locals, globals, nonlocals, mentioned, boxed;
    const Expr *first_yield;
    struct Class *owner; /* whose method it is, or NULL */
    Namespace *home;     /* the library module that it is in, or NULL */
    bool must_expand;    /* compiling it on its own has failed */
    VEC(Unit *) versions;
} Scope;

/* The item type of a list is learnt from its uses, and outlives a restart. Lists that meet share one. */
typedef struct ListType {
    struct ListType *merged_into;
    Term *item; /* NULL until known */
    bool was_read_blind;
    Region *made_in;
    int likely_length;   /* so far, if it has only grown in the region that made it; else -1 */
    bool is_numbas;      /* so undecorated code finds Python's numbers in it */
    bool is_typed;       /* a numba.typed.List */
    bool is_fixed;       /* numbers are converted to its item type, and do not widen it */
    TermList constants;  /* those put in it since it was made, in the order of the program's text */
    bool is_threads_own; /* it is only ever made inside a parallel region */
    bool is_read_by_threads, is_changed_by_threads;
    bool wants_static, must_be_dynamic; /* see containers.c */
    const char *role;                   /* for messages, if it is the storage of something else */
} ListType;

typedef struct Class {
    Name name;
    Namespace *members; /* of a library class */
    OwnClass *own;      /* of a program's own class: see classes.h */
    struct Class *base;
    VEC(const Stmt *) fields;
} Class;

/* A module or a class body. A library's names are evaluated when first asked for; a user's module runs in a frame. */
struct Namespace {
    Name name;
    StmtList body;
    Namespace *parent;        /* a class's module */
    Definitions *definitions; /* a library's */
    Map values;
    VEC(Name) star_imports;
    Frame *frame;
    const Source *source;
};

typedef struct {
    const char *kind, *message, *hint;
    const Term *left, *right; /* the two sides of a failed join, in place of a message */
    const Loc *loc;           /* where it arose, if that says more than where it is used */
} Problem;

typedef struct {
    TermList positional, keyword;
    NameList names; /* of the keyword arguments */
} Args;

/* In an intrinsic's variant: its arguments need not be checked for None; its first must be a function. */
enum { TAKES_OPTIONALS = 1 << 30, TAKES_FUNCTION = 1 << 29 };

typedef struct {
    const char *name;
    Term *(*run)(Specialiser *s, Term **args, int count, int variant);
    int variant;
} Intrinsic;

struct Term {
    TermKind kind;
    Dtype dtype;
    Dialect dialect;
    unsigned flags; /* a function's Options, or the flag of its kind */
    int rank;
    int parts; /* itself and its items at every depth, once limit_size has counted them */
    union {
        const void *identity;
        Name text;
        ListType *list;
        Class *class;
        Scope *scope;
        const Intrinsic *intrinsic;
        Namespace *module;
        const Problem *problem;
    };
    Frame *frame;   /* where a function was defined */
    Origin *origin; /* which dict or static list it is */
    ValueList leaves;
    TermList items;
};

/* Somewhere that paths can meet. It becomes a `block` only if it turns out to need one. */
typedef struct {
    Region *region;
    Op *after; /* the last op before the label opened */
    int slot_count, first_edge;
    Moment opened;
} Label;

/* A path that is waiting at the end of `region` for its label to close. */
typedef struct {
    Label *label;
    Region *region;
    const Loc *loc;
    Slots slots; /* the label's variables */
    Term *value;
} Edge;

typedef struct Consumer Consumer;

/* One activation of a function or a module. Its variables are slots of its unit, from `base`. */
struct Frame {
    Scope *scope;
    Term *function;
    Frame *parent, *caller; /* lexical, and dynamic */
    Unit *unit;
    int base;
    bool has_ended;
    const ScalarRules *scalars;
    Namespace *namespace; /* for a module or a library definition */
    const Loc *calls;
    const Stmt *statement; /* the one that began last */
    Label *on_return, *on_break, *on_continue;
    Consumer *consumer; /* what a generator yields to */
    Term *handled;      /* the exception of the enclosing `except` */
    Class *defining;    /* the class whose body is running */
};

/* A variable from outside a unit, which each call passes in. A NULL frame stands for the current CUDA thread. */
typedef struct {
    Frame *frame;
    int slot;
    Term *pattern, *value;
} Capture;

/* An IR function in the making: a Python function for one set of argument types, with all that expands into it. */
struct Unit {
    Func *func;
    Unit *caller;
    int position;      /* among the specialiser's units, unless it has been dropped */
    TermList patterns; /* the function, then its arguments */
    Rules rules;
    uint64_t hash, path; /* of its patterns, and of those with the place of its first call */
    VEC(Capture) captures;
    Region *prologue;
    Slots slots;         /* NULL where unbound */
    VEC(Frame *) owners; /* by slot */
    Map loop_patterns;
    Term *result, *returned; /* what calls assume, and what the body gave; NULL if it never returns */
    bool is_finished;
    bool is_derived, starts_x64, ends_x64;
    int fewest_captures_passed; /* by a recursive call; -1 if there is none */
};

typedef struct Attempt Attempt;
typedef struct FileLore FileLore;

/* The prange loop whose body is being built. */
typedef struct {
    Region *parent;
    Slots entry;    /* as they were before it */
    Slots assigned; /* the join of all that the body assigns */
    bool must_be_serial;
} Prange;

/* Everything that says where evaluation is. It is put back when a path ends or an error is caught. */
typedef struct {
    Unit *unit;
    Frame *frame;
    Rules rules, user_rules; /* the frame's, and those of the nearest frame that the user wrote */
    uint64_t path;           /* a hash of the calls and unrolled iterations that led here */
    int depth, user_calls;
    bool is_derived; /* inside a `derive` region, in this unit or a caller */
    jmp_buf *on_path_end;
    Attempt *attempt;     /* the enclosing `try` of this unit */
    Term *thread;         /* inside a launch in this unit */
    Term *thread_context; /* the library's, inside a Warp launch in this unit */
    Prange *prange;       /* in this unit */
} Position;

struct Consumer {
    void (*run)(Specialiser *s, Consumer *consumer, Term *item);
    const Stmt *stmt;
    Position at;
    bool sends_errors; /* to the generator, at its `yield`, as the body of a `with` does */
};

struct Specialiser {
    Context *cx;
    Arena *arena;
    const FrontendOptions *options;
    Builder b;
    Position at;
    SlotStore store;
    VEC(Edge) edges;
    VEC(Unit *) units;
    VEC(ListType *) all_list_types;
    VEC(Namespace *) user_modules;
    Namespace *builtins;
    Term *kind_names[TERM_PROBLEM + 1]; /* what kind_of has given */
    VEC(Class *) user_exceptions;
    Map modules, scopes, list_types, generators, classes;
    Map failed_loops;   /* see try_or_unroll */
    Map list_makers;    /* by path: units that return lists, which no other path may share */
    Map skipped;        /* top-level statements that the chosen functions do not need */
    Map seen_arguments; /* for each def, the arguments of its first call */
    bool must_restart;
    FlagList offered, remedies; /* by the error to come, and by the last one: see remedies.c */
    bool allows_optionals, has_changed_container;
    enum { MIXED_NONE, MIXED_FROZEN, MIXED_BLAMED, MIXED_WIDENED } mixed_lists; /* see list.c */
    bool error_is_final;      /* the last error stands even where a call's constant arguments would avoid it */
    bool raises_import_error; /* by a `raise` statement, so far */
    NameList retyped_names;   /* those that a loop leaves unbound unless it runs */
    bool uses_jax, is_x64;    /* see jax.c */
    int serial;               /* tells apart the arrays that one expression declares */
    TermList described_lists, blamed_lists; /* static ones: since the last error that was caught, and in that error */
    Diag static_failure;                    /* the first error that they were blamed for */
    FileLore *files;                        /* see file_intrinsics.c; NULL until a file is loaded or saved */
    Term *none;
    Value *holes[TY_CELL + 1];
};

typedef Term *(*Action)(Specialiser *s, void *data);

#define TERMS(...) ((TermList){(Term *[]){__VA_ARGS__}, sizeof((Term *[]){__VA_ARGS__}) / sizeof(Term *), 0})
#define ARGS(...) ((Args){.positional = TERMS(__VA_ARGS__)})

static inline Value *leaf(const Term *term, int index) {
    return term->leaves.items[index];
}
static inline Term *item(const Term *term, int index) {
    return term->items.items[index];
}
static inline NumberType number_type(const Term *term) {
    return (NumberType){term->dtype, term->dialect};
}
static inline bool is_integer(const Term *term) {
    return term->kind == TERM_NUMBER && dtype_is_integral(term->dtype);
}
/* The current unit's variables, with none of the checks and notes of read_slot and write_slot. */
static inline Term *slot_term(const Specialiser *s, int slot) {
    return slots_get(s->at.unit->slots, slot);
}
static inline void set_slot_term(Specialiser *s, int slot, Term *term) {
    slots_set(&s->store, &s->at.unit->slots, slot, term);
}
static inline bool in_library(const Specialiser *s) {
    return s->at.frame->scope->home != NULL;
}
static inline ValueList array_shape(const Term *array) {
    return values_slice(array->leaves, 2, array->rank);
}
static inline ValueList array_strides(const Term *array) {
    return values_from(array->leaves, 2 + array->rank);
}

/* ---- frontend.c */
Specialiser *specialiser_new(Context *cx, const Source *source, StmtList body, const FrontendOptions *options);
/* Returns false, with the context's diagnostic set, on an error. */
bool specialiser_run(Specialiser *s, Program *program);

/* ---- term.c */
Term *term_new(Specialiser *s, TermKind kind, const void *identity);
Term *term_copy(Specialiser *s, const Term *term);
Term *term_with_leaves(Specialiser *s, Term shape, ValueList leaves);
Term *make_number(Specialiser *s, NumberType type, Value *value);
Term *make_int(Specialiser *s, Value *value);
Term *make_constant_int(Specialiser *s, int64_t integer);
Term *make_bool(Specialiser *s, Value *value);
Term *make_constant_bool(Specialiser *s, bool truth);
Term *make_tuple(Specialiser *s, TermList items);
Term *make_int_tuple(Specialiser *s, ValueList values);
Term *make_dtype(Specialiser *s, Dtype dtype, Dialect dialect);
Term *make_problem(Specialiser *s, const char *kind, const char *message, const char *hint);
/* The strides are those of C order if `strides` is NULL. */
Term *make_array(Specialiser *s, NumberType type, Value *buffer, Value *offset, ValueList shape,
                 const ValueList *strides);
bool is_constant(const Term *term);
/* Names a term's type for a message: "a 2-D float64 array". */
const char *describe(Specialiser *s, const Term *term);

/* ---- pattern.c. A NULL term is an unbound variable. */
/* One whose length is known only at run time. */
bool is_long_tuple(const Term *term);
Term *join(Specialiser *s, Term *a, Term *b);
/* The same, by the rules of the function that a variable belongs to. */
Term *join_slot(Specialiser *s, int slot, Term *a, Term *b);
/* Turns a term's numbers into holes. Constant strings stay, unless `strings_too`. */
Term *generalise(Specialiser *s, Term *term, bool strings_too);
bool same_pattern(const Term *a, const Term *b);
bool same_term(const Term *a, const Term *b);
uint64_t pattern_hash(uint64_t seed, const Term *term);
bool has_problem(const Term *term);
/* Converts a term to a pattern that it was joined into, and appends the values of the holes. */
void fill_holes(Specialiser *s, Term *pattern, Term *term, ValueList *values);
/* Appends a placeholder of the right type for each hole. */
void list_holes(Specialiser *s, Term *pattern, ValueList *holes);
/* Makes a term from a pattern, taking values for its holes from the front of a list. */
Term *rebuild(Specialiser *s, Term *pattern, ValueList *values);
/* The same, with new parameters of a region for the holes. */
Term *rebuild_from_params(Specialiser *s, Term *pattern, Region *region);

/* ---- flow.c */
_Noreturn void fail(Specialiser *s, const char *kind, const char *hint, const char *format, ...)
    __attribute__((format(printf, 4, 5)));
_Noreturn void unsupported(Specialiser *s, const char *what, const char *hint);
/* Raises the error that a TERM_PROBLEM stands for. `name` is the variable that held it, or NULL. */
Term *usable(Specialiser *s, Term *term, Name name);
/* The same, but a TERM_OPTIONAL stays one. */
Term *usable_or_none(Specialiser *s, Term *term, Name name);
/* Runs an action that defines something. Its error becomes a problem, which matters only if that is used. */
Term *deferring_errors(Specialiser *s, Action action, void *data);
void locate(Specialiser *s, Span span);
void check(Specialiser *s, Value *condition, const char *kind, const char *message, ValueList words);
const Failure *new_failure(Specialiser *s, const char *kind, const char *message);
_Noreturn void end_path(Specialiser *s);
_Noreturn void end_unreachable(Specialiser *s);
/* Returns the action's result, or NULL if the path ended in it. */
Term *run_path(Specialiser *s, Action action, void *data);
/* Returns false, with all that the action built undone, if it raised an error. */
bool try_action(Specialiser *s, Action action, void *data, Term **outcome);
Label *label_open(Specialiser *s);
void add_edge(Specialiser *s, Label *label, Term *value);
_Noreturn void jump(Specialiser *s, Label *label, Term *value);
/* Runs an action, whose result also goes to the label, and then carries on from the label. */
Term *run_to_label(Specialiser *s, Label *label, Action action, void *data);
Term *label_close(Specialiser *s, Label *label);
Term *branch(Specialiser *s, Value *condition, Action then, void *then_data, Action otherwise, void *otherwise_data);
Term *just(Specialiser *s, void *term);

typedef struct {
    Position at;
    Builder b;
    Op *last;
    Slots slots;
    Moment taken;
    int edge_count;
    bool is_x64;
} Checkpoint;
Checkpoint checkpoint(Specialiser *s);
void roll_back(Specialiser *s, const Checkpoint *point);
void restore_slots(Specialiser *s, Slots slots);

/* ---- limits.c */
/* Counts one more level of expressions, blocks or calls. */
void descend(Specialiser *s);
/* The same for a call of a user's function. */
void descend_into_call(Specialiser *s);
void limit_size(Specialiser *s, Term *term);
void limit_passed_values(Specialiser *s, int count);

/* ---- remedies.c */
void offer_remedy(Specialiser *s, bool *flag);
/* Offers what would have let the failed joins in a term succeed. */
void offer_for_problems(Specialiser *s, const Term *term);
/* Called as an error is raised, and when the program has failed to compile. */
void attach_remedies(Specialiser *s);
void apply_remedies(Specialiser *s);

/* ---- optional.c */
typedef Term *(*Use)(Specialiser *s, Term *term, void *data);
Term *present_part(Term *term);
Term *require_present(Specialiser *s, Term *term, Name name);
/* The same as eval, but the result may be a TERM_OPTIONAL. */
Term *eval_or_none(Specialiser *s, const Expr *expr);
TermList all_present(Specialiser *s, TermList terms);
/* Uses an optional's value on one path, and None on the other. */
Term *in_both_cases(Specialiser *s, Term *optional, Use use, void *data);

/* ---- loop.c */
typedef VEC(int) SlotList;
typedef struct {
    const void *key;
    Value *start, *stop, *step; /* NULL for a loop that only an exit ends */
    void (*body)(Specialiser *s, void *data, Value *index);
    void *data;
    VEC(int) carried; /* out: the slots that the loop carries, in order */
    Slots patterns;   /* out */
    Slots conflicts;  /* the problem at the head, of a variable whose type the first iteration changes */
    SlotList
        *retyped; /* if not NULL, the loop is given up when it changes a script's variable's type, and says which */
} Loop;
Op *run_loop(Specialiser *s, Loop *loop);
void exec_while(Specialiser *s, const Stmt *stmt);
void exec_for(Specialiser *s, const Stmt *stmt);
void iterate(Specialiser *s, Term *iterable, Consumer *consumer);
void exec_yield(Specialiser *s, const Stmt *stmt);

/* ---- parallel.c, reduction.c */
void run_prange(Specialiser *s, Loop *loop);
/* Makes the enclosing prange run in order, if an augmented assignment is a reduction that cannot run in parallel. */
void prange_note_update(Specialiser *s, Name name, Operator op, const Term *old);
void prange_note_write(Specialiser *s, int slot, Term *value);
/* Runs `if x > best: best = x` in a prange as a reduction. Returns false for any other `if`. */
bool exec_as_extreme(Specialiser *s, const Stmt *stmt);
/* Turns the `for` op of a prange into a `parallel`. */
void make_parallel(Specialiser *s, const Loop *loop, Op *op);
void launch_kernel(Specialiser *s, ValueList grid, ValueList block, Value *dynamic_bytes, Action body, void *data);
Term *thread_pattern(Specialiser *s);

/* ---- scope.c, variables.c, closure.c */
Scope *scope_of_function(Specialiser *s, const FunctionDef *def, Namespace *home);
Scope *scope_of_module(Specialiser *s, StmtList body);
void scope_add(Scope *scope, Name name);
int scope_slot(const Scope *scope, Name name);
bool names_contain(NameList names, Name name);
Frame *frame_push(Specialiser *s, Scope *scope, Term *function);
/* Adds variables that have no names to the unit, and gives the first one's slot. */
int push_temporaries(Specialiser *s, int count);
bool is_box(const Term *term);
/* A list of at most one item. `role` may be NULL. */
Term *make_box(Specialiser *s, const void *site, const char *role);
void fill_box(Specialiser *s, Term *box, Term *value);
/* Puts those variables of the current frame that need it in boxes. */
void box_variables(Specialiser *s);
void exec_declaration(Specialiser *s, const Stmt *stmt);
Term *read_slot(Specialiser *s, Unit *unit, Frame *frame, int slot);
Term *read_thread(Specialiser *s);
void bind_capture(Specialiser *s, Unit *unit, Capture *capture);
/* The variable's term as it stands, with no checks; NULL if it is unbound or unknown. */
Term *peek_name(Specialiser *s, Name name);
Term *read_name(Specialiser *s, Name name);
/* Checks that a variable is bound and usable. */
Term *require_bound(Specialiser *s, Term *term, Name name, bool is_global);
void write_name(Specialiser *s, Name name, Term *value);
void write_variable(Specialiser *s, Frame *frame, Name name, Term *value);
void write_slot(Specialiser *s, int slot, Term *value);
/* Makes the functions in a term carry the variables that they use from a frame which is about to end. */
Term *close_over(Specialiser *s, Term *term, Frame *frame);
Term *find_carried(Term *function, Name name);

/* ---- modules.c */
Namespace *user_module_new(Specialiser *s, Name name, const Source *source, StmtList body);
Term *docstring(Specialiser *s, StmtList body);
void run_user_module(Specialiser *s, Namespace *module);
Namespace *library_module(Specialiser *s, const char *name);
Term *namespace_find(Specialiser *s, Namespace *namespace, Name name);
void suggest_names(Specialiser *s, Suggestion *suggestion, const Namespace *namespace);
Term *library_name(Specialiser *s, const char *module, const char *name);
Term *call_library(Specialiser *s, const char *module, const char *name, Args args);
Term *eval_in(Specialiser *s, Namespace *namespace, const Expr *expr);
Term *module_attribute(Specialiser *s, Namespace *module, Name name);
void exec_import(Specialiser *s, const Stmt *stmt);

/* ---- stmt.c, match.c, attempt.c */
void exec_block(Specialiser *s, StmtList body);
Term *exec_action(Specialiser *s, void *body);
void assign(Specialiser *s, const Expr *target, Term *value);
void exec_match(Specialiser *s, const Stmt *stmt);
Class *exception_root(Specialiser *s);
void exec_try(Specialiser *s, const Stmt *stmt);
void exec_with(Specialiser *s, const Stmt *stmt);
_Noreturn void exec_raise(Specialiser *s, const Stmt *stmt);
_Noreturn void raise_error(Specialiser *s, const char *kind, Term *message);
/* Whether an exception that has been caught is of a class. */
Value *caught_matches(Specialiser *s, const Term *caught, const Class *class);
void attempt_note_write(Specialiser *s, int slot, Term *value);
/* Raises ImportError if an enclosing `try` may be waiting for it. */
void attempt_fail_import(Specialiser *s, Name module);

/* ---- expr.c */
Term *eval(Specialiser *s, const Expr *expr);
/* The same, but the result may be a TERM_OPTIONAL or a TERM_PROBLEM. */
Term *eval_loosely(Specialiser *s, const Expr *expr);
Value *eval_condition(Specialiser *s, const Expr *expr);

/* ---- literal.c */
Term *eval_number(Specialiser *s, const Expr *expr);
/* The value of arithmetic on integer literals; NULL for any other expression. */
Term *fold_literals(Specialiser *s, const Expr *expr);
/* The same, as a float, but only if it is too large for an integer. */
Term *fold_large_literals(Specialiser *s, const Expr *expr);

/* ---- operator.c */
Value *truth(Specialiser *s, Term *term);
Term *operate(Specialiser *s, Operator op, Term *left, Term *right);
Term *operate_unary(Specialiser *s, Operator op, Term *operand);

/* ---- display.c */
/* The same as eval, but a list display gives a tuple that is marked as one, for a use that cannot change it. */
Term *eval_frozen(Specialiser *s, const Expr *expr);
/* The same, for a collection whose order and repeats do not matter, so that a set display will do. */
Term *eval_members(Specialiser *s, const Expr *expr);
/* Makes a frozen display a list again. */
Term *thaw(Specialiser *s, const void *site, Term *term);
Term *eval_display(Specialiser *s, const Expr *expr);
Term *eval_comprehension(Specialiser *s, const Expr *expr);
Args eval_arguments(Specialiser *s, const Expr *call, const Term *callee);
/* From a tuple, and a dict or NULL. */
Args arguments_from(Specialiser *s, const Term *positional, Term *keywords);
/* The position of the first `*items` of unknown length, or -1. */
int find_spread(TermList terms);
TermList unpack(Specialiser *s, Term *term, int count);
Term *make_dict(Specialiser *s, TermList keys, TermList values);

/* ---- containers.c */
Origin *origin_new(Specialiser *s, ListType *site);
Origin *join_origins(Specialiser *s, Origin *a, Origin *b);
/* `given` are the function, its arguments and its captures. */
Term *with_callers_origins(Specialiser *s, const Unit *unit, Term *result, TermList given);
bool is_dict(const Term *term);
/* Returns NULL if the two have different keys. */
Term *dict_ordered_as(Specialiser *s, Term *dict, const Term *model);
bool imports_jax(const Specialiser *s);
bool holds_kind(const Term *term, TermKind kind);
/* Returns NULL if the list that is made at this site is to be a real one. */
Term *static_list(Specialiser *s, ListType *site, TermList items, bool by_choice);
Term *collect_list(Specialiser *s, const Expr *site, Term *generator);
/* Returns whether the program is going to be specialised again, with lists of this type static. */
bool retry_as_static(Specialiser *s, ListType *type);
/* Called when the program has failed to compile. */
void retry_blamed_lists(Specialiser *s);
void note_stored(const Term *term, ListType *holder);
/* Offers to make a dict a hash table. The origin may be NULL. */
void offer_dynamic(Specialiser *s, const Origin *origin);
/* Gives the objects that a loop has made origins of their own, since two variables may hold those of two iterations. */
Term *with_own_origins(Specialiser *s, Term *term);
/* A term as it stands now, if one of its objects has been changed since it was evaluated. */
Term *refreshed(Specialiser *s, Term *term);
/* Why an object cannot be changed here, or NULL. */
const char *obstacle_to_change(Specialiser *s, const Origin *origin);
/* Gives a dict, an object or a static list the items of another value. */
void change_container(Specialiser *s, Term *old, const Term *value);

/* ---- call.c, unit.c */
Term *make_function(Specialiser *s, const FunctionDef *def);
Term *call(Specialiser *s, Term *callee, Args args);
/* Matches arguments to parameters. */
TermList bind_arguments(Specialiser *s, Term *function, Args args);
Term *call_bound(Specialiser *s, Term *function, TermList args);
Rules callee_rules(const Specialiser *s, const Term *function);
/* For --emit, which takes types from the first call of a function. */
void remember_arguments(Specialiser *s, const Term *function, TermList args);
bool is_running(const Specialiser *s, const Scope *scope);
/* Runs a function's body in place. */
Term *expand(Specialiser *s, Term *function, TermList args, Consumer *consumer);
/* Calls a function that is compiled on its own, once for each set of types. */
Term *capture_now(Specialiser *s, const Capture *capture);
Term *call_unit(Specialiser *s, Term *function, TermList args);
/* The place of the call being built; NULL for a launcher's call to its kernel, which no one wrote. */
const Loc *call_site(const Specialiser *s);
Unit *unit_for(Specialiser *s, Term *function, TermList args);

/* ---- warp_intrinsics.c */
/* In a Warp kernel, Warp's function for one of Python's that has the same name; else the callee itself. */
Term *as_warp_sees(Specialiser *s, Term *callee);
/* The same as as_index, but the int32 arithmetic that gave it is redone in 64 bits. */
Value *widened_index(Specialiser *s, Term *index);

/* ---- records.c */
/* The target of an assignment, with the objects that lead to it. */
typedef struct Place {
    const Expr *expr;
    struct Place *holder; /* of an attribute or a subscript */
    Term *key, *value;    /* its name or index; what is there, unless it is the target itself */
} Place;
Place *eval_place(Specialiser *s, const Expr *target);
/* Whether assigning to a place is for update_record, whose `symbol` is NULL for a plain `=`. */
bool is_in_record(Specialiser *s, const Place *place);
void update_record(Specialiser *s, const Place *place, const char *symbol, Term *value);
/* What a variable is to hold for a value: a record over memory of its own may need a copy. */
Term *as_assigned(Specialiser *s, Term *value);
/* A user's arguments as a library function sees them: NumPy takes some records for arrays. */
TermList records_as_arrays(Specialiser *s, const Namespace *home, TermList args);
/* Assigns to the arguments that a library function has changed, and gives the value of its call. */
Term *store_outputs(Specialiser *s, const Expr *call, Term *result);
/* Returns NULL unless the class has a decorator that declares records. */
Term *declare_record(Specialiser *s, const Stmt *stmt);

/* ---- attribute.c */
Class *class_new(Specialiser *s, const Stmt *stmt, Namespace *module);
Class *class_of(Specialiser *s, const Term *term);
bool class_derives(const Class *class, const Class *base);
Term *class_member(Specialiser *s, const Class *class, const char *name);
Term *construct(Specialiser *s, Class *class, Args args);
/* A function bound to its receiver, or the value of a library's property. */
Term *make_method(Specialiser *s, Term *function, Term *receiver);
void require_public(Specialiser *s, Term *object, Name name);
Term *get_attribute(Specialiser *s, Term *object, Name name);
void set_attribute(Specialiser *s, const Expr *target, Term *object, Term *value);
/* Returns NULL if the object has no such method. */
Term *try_method(Specialiser *s, Term *object, const char *name, Args args);
bool is_instance_of(Specialiser *s, const Term *term, const char *builtin_class);

/* ---- scalar.c */
Term *require_number(Specialiser *s, Term *term);
Term *cast(Specialiser *s, Term *number, NumberType type);
/* The same, but where the rules are strict, a Python integer that does not fit raises OverflowError. */
Term *cast_checked(Specialiser *s, Term *number, NumberType type);
bool constant_fits(const Term *number, Dtype dtype);
Value *as_index(Specialiser *s, Term *term);
Term *scalar_binary(Specialiser *s, Operator op, Term *left, Term *right);
Term *scalar_unary(Specialiser *s, Operator op, Term *operand);
Term *scalar_extreme(Specialiser *s, bool is_max, Term *left, Term *right);
Term *as_python_scalars(Specialiser *s, Term *term);

/* ---- subscript.c, list.c */
/* Evaluates a subscript. An array only reads a list that is written in it, so that list stays frozen. */
Term *eval_index(Specialiser *s, const Term *object, const Expr *index);
Term *get_item(Specialiser *s, Term *object, Term *index);
void set_item(Specialiser *s, Term *object, Term *index, Term *value);
/* Stores an item that was changed in place, unless it is the object's own memory. */
void write_back(Specialiser *s, Term *object, Term *index, Term *changed);
Value *checked_index(Specialiser *s, Term *index, Value *length, int axis);
Value *element_position(Specialiser *s, Term *array, TermList indices, bool is_checked);
/* Tells the race checker which array the access that was built last is to. */
void note_array(Specialiser *s, Term *array);
Term *load_element(Specialiser *s, Term *array, Value *position);
void store_element(Specialiser *s, Term *array, Value *position, Term *value);
/* One of several terms, by a run-time index that is in range. Returns a problem if they have no common type. */
Term *choose(Specialiser *s, TermList choices, Value *index);
ListType *list_type(const Term *list);
bool merge_list_types(Specialiser *s, ListType *a, ListType *b);
ListType *list_site(Specialiser *s, const void *site);
/* Widens its item type for these, if it can. */
bool list_admits(Specialiser *s, const Term *list, TermList items);
Term *list_like(Specialiser *s, const Term *model, TermList items);
Term *make_list(Specialiser *s, const void *site, TermList items);
/* An empty list that is never static. */
Term *make_storage(Specialiser *s, const void *site, const char *role);
/* Called when the program has failed to compile. */
void retry_mixed_lists(Specialiser *s);
Value *list_length(Specialiser *s, Term *list);
/* An item as the current code sees it. */
Term *list_item_as_seen(Specialiser *s, const Term *list, Term *item);
/* An item is replaced, moved or removed here. */
void note_item_change(Specialiser *s, ListType *type);
Term *list_load(Specialiser *s, Term *list, Value *position);
void list_store(Specialiser *s, Term *list, Value *position, Term *value, bool inserts);

/* ---- masked.c. Each returns false, having built nothing, for a statement that is not of its kind. */
bool assign_under_mask(Specialiser *s, const Expr *target, const Expr *source);
bool update_under_mask(Specialiser *s, const Stmt *stmt, Term *object, Term *index);

/* ---- strings.c */
Term *make_string(Specialiser *s, const char *text);
Term *make_runtime_string(Specialiser *s, Value *object);
/* A constant string's text. */
const char *string_text(Specialiser *s, const Term *string);
Value *string_object(Specialiser *s, const Term *string);
Term *string_concat(Specialiser *s, const Term *left, const Term *right);
/* `spec` may be NULL. `conversion` is 'r' for repr(). */
Term *format_term(Specialiser *s, Term *term, Term *spec, char conversion);

/* ---- intrinsics.c, *_intrinsics.c */
#define INTRINSIC(name)                                                                                                \
    static Term *name(Specialiser *s, __attribute__((unused)) Term **args, __attribute__((unused)) int count,          \
                      __attribute__((unused)) int variant)
Term *find_intrinsic(Specialiser *s, Name name);
extern const Intrinsic function_intrinsics[], container_intrinsics[], transform_intrinsics[];
extern const Intrinsic number_intrinsics[], sequence_intrinsics[], array_intrinsics[], kernel_intrinsics[];
extern const Intrinsic derive_intrinsics[], jax_intrinsics[], record_intrinsics[], warp_intrinsics[];

/* ---- file_intrinsics.c */
extern const Intrinsic file_intrinsics[], lowering_intrinsics[];
/* A module's __file__, for the path of its source. */
const char *absolute_path(Specialiser *s, const char *path);

/* ---- jax.c */
static inline bool is_jax(const Term *term) {
    return dialect_is_jax(term->dialect) && term->kind != TERM_DTYPE;
}
/* The type of an operation on two values, by JAX's lattice. */
NumberType promote_jax(const Specialiser *s, NumberType a, NumberType b);
/* The arguments as a library function sees them: NumPy and `math` take JAX's arrays for NumPy's. */
TermList arguments_for_library(Specialiser *s, const Namespace *home, TermList args);

/* ---- derive.c */
/* Gives a Derivative to each primitive that a `derive` region can call. */
void attach_derivatives(Specialiser *s);
void attach_derivatives_in(Specialiser *s, const Func *fn);

/* ---- entry/ */
/* Marks the top-level statements that the chosen functions do not need as skipped. Returns false if the file has no
 * function to choose. */
bool prepare_entries(Specialiser *s);
/* Builds the roots that the options ask for, after the main module's top level has run. */
void build_entries(Specialiser *s, Program *program);
/* Appends the statements of the given texts that continue the module which the one at `first` begins. */
StmtList with_later_texts(Context *cx, const FrontendOptions *options, int first, StmtList body);
void add_given_modules(Specialiser *s);
/* A call through akc.h. The first gives what was passed, before the top level runs; the second comes after it. */
Term *receive_call(Specialiser *s);
void answer_call(Specialiser *s, Term *passed, Program *program);
/* Comes last, when the types of its lists are known. */
void describe_arguments(Specialiser *s);

#endif
