/* Entering a file by its functions, as --entry and --emit do, without running it as a script.
 *
 * Argument types are passed around as samples: terms of the right type whose values mean nothing. */
#ifndef AKC_FRONTEND_ENTRY_ENTRY_H
#define AKC_FRONTEND_ENTRY_ENTRY_H

#include "frontend/specialiser.h"

static inline Namespace *main_module(const Specialiser *s) {
    return s->user_modules.items[0];
}

/* ---- outline.c: what can be seen of the main file without running it */
typedef VEC(StmtList) BlockList;
BlockList blocks_of(Specialiser *s, const Stmt *stmt);
/* The statements that run in the module's own scope, at any depth, in order. */
StmtList top_level_statements(Specialiser *s);
/* The last top-level def of that name, or the one that it wraps as in `name = njit(f)`; else NULL. */
const FunctionDef *find_def(StmtList statements, Name name);
/* The value of the last top-level `name = value`, or NULL. */
const Expr *find_assigned(StmtList statements, Name name);
/* Whether an import reads another of the user's files. */
bool imports_sibling(Specialiser *s, const Stmt *stmt, const ImportName *import);
/* The name at the left end of `a.b[c](d)`, or NULL. */
Name root_name(const Expr *expr);
/* The name at the right end of `a.b.c`, or "". */
const char *last_name(const Expr *expr);
/* `words` are separated by single spaces. */
bool is_one_of(const char *word, const char *words);
/* The parameter that takes a call's argument, given by position or else by keyword; -1 if there is none. */
int parameter_for(const FunctionDef *def, int position, Name keyword);
/* "f(a, b=...)" */
const char *def_outline(Specialiser *s, const FunctionDef *def);
void add_name(Specialiser *s, NameList *names, Name name);

/* ---- effects.c */
typedef struct {
    Name one, other;
} Alias;

/* What running some code may do to the variables around it, the work of the functions that it calls included. */
typedef struct {
    NameList reads;
    NameList deferred; /* read by the functions that it defines, whenever those are called */
    NameList binds;
    NameList changes;   /* whose contents it may change */
    VEC(Alias) aliases; /* names that it may leave sharing their contents */
} Effects;

typedef struct {
    Specialiser *s;
    StmtList statements; /* top_level_statements */
    NameList from_siblings;
    Name random_state; /* stands for the state that every random draw reads and changes */
    Map summaries;
} Survey;

/* A variable that stands for the contents of all files. */
#define FILES_NAME "<files>"

Survey survey_new(Specialiser *s);
/* The blocks of a compound statement are left out, unless it is a def. */
Effects effects_of_statement(Survey *survey, const Stmt *stmt);
Effects effects_of_expression(Survey *survey, const Expr *expr);

/* ---- slice.c */
/* Marks as skipped the top-level statements that have no bearing on the final values of these names. */
void slice_module(Survey *survey, NameList wanted);

/* ---- samples.c */
typedef enum { LAYOUT_ANY, LAYOUT_C, LAYOUT_FORTRAN } Layout;
Term *sample_number(Specialiser *s, NumberType type);
Term *sample_array(Specialiser *s, Dtype dtype, int rank, Layout layout);
/* In C order. Only a trace heeds the shape; an extent that is not a constant becomes 0, as all are in other samples. */
Term *sample_with_shape(Specialiser *s, NumberType type, ValueList shape);
bool is_python_constant(const Term *term);
/* A copy of a constant number, string, dtype or tuple, which may be another specialiser's; else NULL. */
Term *own_constant(Specialiser *s, const Term *constant);
/* From a type of the library, such as float or float64[:]; NULL if the term is none. */
Term *sample_of_type(Specialiser *s, const Term *type);
/* From a value, perhaps one of another specialiser; NULL if it has no meaning outside the call that passed it. */
Term *sample_of_value(Specialiser *s, const Term *value);
/* Its arrays become JAX's, if JAX has their dtypes. */
Term *as_jax_sample(Specialiser *s, Term *sample);

/* ---- signature.c */
/* Reads types as --sig gives them. Returns false with the reason in the context's diagnostic. */
bool parse_signature(Specialiser *s, const char *text, TermList *samples);
/* The reverse, for one type. */
const char *signature_text(Specialiser *s, const Term *sample);

/* ---- guess.c */
typedef struct {
    int rank;
    bool is_integer; /* or its elements are */
    bool is_called;
} Usage;
/* How the def uses each of its parameters. */
const Usage *guess_parameters(Specialiser *s, const FunctionDef *def);

/* ---- infer.c */
typedef struct {
    Specialiser *s;
    Specialiser *script; /* the whole file, specialised as far as it would go; NULL until it is needed */
    Text notes;
    int jax_rank; /* of a parameter of a JAX function whose use says nothing */
    bool ignores_calls;
    bool has_used_jax_rank;
} Inference;

/* The values of `jax_rank` to try, in order. */
enum { JAX_RANK_COUNT = 3 };
extern const int jax_ranks[JAX_RANK_COUNT];

/* NULL if the file never mentions the function. */
Specialiser *script_of(Inference *inference, Name name);
/* The arguments of the def's first call, or NULL. */
const Term *passed_arguments(Inference *inference, const FunctionDef *def);

/* A tuple of samples for each version of the function that is to be compiled. Returns none if the function cannot
 * stand alone, with the reason in the context's diagnostic. */
TermList infer_arguments(Inference *inference, Term *function, const char *signature);

/* ---- warp.c */
/* As infer_arguments. */
TermList warp_versions(Specialiser *s, Term *function, const char *signature);
/* A sample, with as many dimensions as the kernel takes from wp.tid(). */
Term *warp_launch_shape(Specialiser *s, const FunctionDef *def);
Unit *warp_launcher(Specialiser *s, Term *kernel, Term *arguments);

/* ---- interface.c. The interface may be NULL. */
void describe_interface(Specialiser *s, struct Interface *interface, Term *function, Args samples);

/* ---- entry.c, roots.c, invoke.c */
NameList chosen_functions(Specialiser *s);
/* What a name stands for once the top level has run. Decorators such as @vectorize wrap the function in a record. */
typedef struct {
    Term *function; /* NULL if the name is unbound, or no function */
    Term *wrapper;  /* or NULL */
} Chosen;
Chosen chosen_function(Specialiser *s, Name name);
/* transformed.c: for what jit, vmap or grad returns. The first gives what infer_arguments does. */
bool is_transformed(Specialiser *s, const Term *wrapper);
TermList transformed_versions(Inference *inference, Chosen chosen, const char *signature);
Func *transformed_root(Specialiser *s, Chosen chosen, Term *arguments, Name name);
void build_roots(Specialiser *s);
/* One version, for a tuple of arguments. `wrapper` is what takes them in the function's place, or NULL. */
void build_root(Specialiser *s, Term *function, Term *wrapper, Term *arguments);
/* One version of a chosen function, which has compiled. */
typedef struct {
    Name name;
    Chosen chosen;
    Term *arguments;
} Offer;
typedef VEC(Offer) OfferList;
/* exports.c: makes entries for C the module's roots, in place of the functions. It ends the top level. */
void build_exports(Specialiser *s, OfferList offers, Text *notes);
/* Adds the names that the call's arguments mention. */
void add_argument_names(Survey *survey, NameList *names);
/* A Python expression from outside the file. `what` and `hint` are for an error. */
Term *option_value(Specialiser *s, const char *text, const char *what, const char *hint);
void build_invocation(Specialiser *s, Program *program);
/* The hint may be NULL. */
_Noreturn void fail_usage(Specialiser *s, const char *hint, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#endif
