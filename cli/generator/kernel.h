/* The writer of scalar code, which the numba, cuda and warp dialects share.
 *
 * Code is written once, top down, and never taken back. Three rules make it valid and worth comparing:
 * - Each expression carries bounds. An operator mends an operand that is too large or outside its domain.
 * - Integers fit the narrowest type that NumPy, Numba or Warp would give them, and only floats that no rounding has
 *   touched are floored or compared with each other. So plain Python takes the same branches as the real library.
 * - Parameters are made when an expression wants one, and a block's last statement absorbs its unused variables. */
#ifndef AKC_CLI_GENERATOR_KERNEL_H
#define AKC_CLI_GENERATOR_KERNEL_H

#include "cli/generator/draft.h"

typedef enum {
    SORT_REAL,
    SORT_EXACT, /* only asked for: a real that no rounding has touched */
    SORT_INTEGER,
    SORT_TRUTH,
    SORT_VECTOR,
    SORT_MATRIX,
    SORT_ROTATION, /* a unit quaternion */
} Sort;

/* Python's precedence, loosest first. */
typedef enum {
    BINDS_SELECT,
    BINDS_OR,
    BINDS_AND,
    BINDS_NOT,
    BINDS_COMPARISON,
    BINDS_BITS,
    BINDS_SUM,
    BINDS_PRODUCT,
    BINDS_UNARY,
    BINDS_POWER,
    BINDS_ATOM,
} Binding;

enum { ROUNDED = 99, INPUT_PLACES = 6, INTEGER_LIMIT = 1 << 24, NO_AXIS = -1 };

/* An expression. */
typedef struct {
    const char *text;
    Sort sort;
    Binding binding;
    double low, high;  /* of the value, or of each component */
    int places;        /* a real's binary places, or ROUNDED */
    akc_dtype special; /* an integer's type if it is not safe to mix with others; else 0 */
    bool literal;
    const char *unconverted; /* the integer that this real was made from, where the dialect converts by itself */
    const char *names;       /* words that would suit a variable that holds it */
} Phrase;

typedef struct {
    Phrase value; /* its text is the name */
    bool used, hidden, adjustable;
    int axis;   /* the one that it indexes, which makes it a cursor; or NO_AXIS */
    int margin; /* how far a cursor stays from both ends */
} Variable;

typedef struct {
    int length;
    const char *extent; /* its length in the code: a constant, or a mark that is replaced at the end */
} Axis;

/* Parameters come in this order. An expression reads only inputs of its own accord. */
typedef enum { ROLE_INPUT, ROLE_TABLE, ROLE_OUTPUT, ROLE_SETTING, ROLE_LOCAL } Role;

/* An array, or with no axes a scalar parameter. */
typedef struct {
    const char *name;
    Role role;
    akc_dtype dtype;
    int rank, axes[3];
    Phrase item; /* the sort and the bounds of what it holds */
    bool sorted;
} Buffer;

typedef struct Routine Routine;
typedef struct {
    Phrase formal, actual;
    Sort sort;
} HelperParameter;

/* The entry or a helper. */
struct Routine {
    const char *name;
    Routine *caller; /* while a helper is written */
    Text text;
    int indent, nesting;
    double trips; /* the most times that the current line runs */
    VEC(Variable *) variables;
    VEC(HelperParameter) parameters;
    const char *last_argument;
    Phrase result;
};

/* Where a block began. */
typedef struct {
    int indent, variable_count;
    double trips;
} Scope;

typedef struct Script Script;
typedef void Writer(Script *script);

enum { WITH_MATH = 1, WITH_CHOICE = 2, WITH_BITS = 4, WITH_LOOPS = 8, WITH_SHIFTED_READS = 16, WITH_GEOMETRY = 32 };

/* What makes a category. */
typedef struct {
    const char *category;
    Writer *plan;      /* writes the entry's body */
    Writer *signature; /* the statement that the plan must hold, if any */
    unsigned features;
    int integer_percent;
    const char *verbs;
} Recipe;

struct Script {
    Draft *draft;
    Arena *arena;
    const Recipe *recipe;
    SampleDialect dialect;
    SampleSize size;
    akc_dtype real;
    int width; /* of Warp's vectors */
    bool parallel, wraps_edges;
    bool may_return; /* from anywhere in the entry: it is a kernel, and no thread waits for another */
    Routine *routine;
    VEC(Routine *) helpers;
    VEC(Buffer *) buffers;
    VEC(Axis) axes;
    VEC(const char *) names, results;
    Text constants, definitions, allocations;
    const char *last_leaf;
};

#define FORMAT(script, ...) arena_printf((script)->arena, __VA_ARGS__)
#define CHANCE(script, percent) draw_chance((script)->draft, percent)
#define BETWEEN(script, low, high) draw_between((script)->draft, low, high)
#define ONE_OF(script, array) DRAW_FROM((script)->draft, array)

static inline bool is_warp(const Script *script) {
    return script->dialect == SAMPLE_WARP;
}

/* kernel_script.c: names, lines, scopes and the finished file. `words` are separated by spaces. */
const char *draw_word(Script *script, const char *words);
const char *claim_name(Script *script, const char *words);
/* The first of the words that is free. */
const char *claim_index_name(Script *script, const char *words);
const char *claim_counter(Script *script);
const char *define_constant(Script *script, const char *words, const char *value);
const char *spell_dtype(Script *script, akc_dtype dtype);
const char *spell_sort(Script *script, Sort sort);
void put_line(Script *script, const char *format, ...) __attribute__((format(printf, 2, 3)));
Scope current_scope(const Script *script);
/* Writes a header, to which it adds the colon, and indents. */
Scope open_scope(Script *script, const char *format, ...) __attribute__((format(printf, 2, 3)));
void close_scope(Script *script, Scope scope);
Variable *track_variable(Script *script, const char *name, Phrase value);
Variable *assign_variable(Script *script, const char *words, Phrase value);
/* For a variable that a loop will change. */
Variable *assign_mutable(Script *script, const char *words, Phrase value);
Phrase use_variable(Variable *variable);
Routine *begin_routine(Script *script, const char *name);
void finish_helper(Script *script);
void finish_script(Script *script);

/* kernel_phrases.c: operators. All but the first four may draw. */
double phrase_magnitude(Phrase phrase);
Phrase phrase_atom(const char *text, Sort sort, double low, double high);
/* The bounds of either. */
Phrase phrase_union(Phrase a, Phrase b);
/* The bounds of a sum of up to `count` such terms. */
Phrase phrase_repeated(Phrase term, double count);
const char *phrase_operand(Script *script, Phrase phrase, Binding loosest);
Phrase phrase_literal(Script *script, Sort sort, double value);
Phrase phrase_widen(Script *script, Phrase phrase);
/* Real bounds must take in 0 to 1, or 1 to 2. */
Phrase phrase_confine(Script *script, Phrase phrase, double low, double high);
bool phrase_joins(const char *symbol);
Phrase phrase_join(Script *script, Phrase a, const char *symbol, Phrase b);
Phrase phrase_join_number(Script *script, Phrase a, const char *symbol, double number);
Phrase phrase_apply(Script *script, const char *function, Phrase a);
Phrase phrase_select(Script *script, Phrase test, Phrase a, Phrase b);

/* kernel_buffers.c: axes, arrays and subscripts. */
int draw_length(Script *script);
int add_axis(Script *script, int length, const char *constant);
Phrase axis_extent(Script *script, int axis);
Variable *add_cursor(Script *script, const char *name, int axis);
/* The innermost three at most, outermost first. */
int find_cursors(const Script *script, Variable *cursors[3]);
bool has_unused_cursor(const Script *script);
Buffer *add_buffer(Script *script, const char *words, Role role, Sort sort, int rank, const int *axes);
void dtype_bounds(akc_dtype dtype, double *low, double *high);
Phrase buffer_item(Script *script, const Buffer *buffer, const char *subscript);
/* At the cursors of its axes. */
Phrase read_buffer(Script *script, const Buffer *buffer);
const char *shifted_index(Script *script, Variable *cursor, int offset);
/* Any valid index, computed from the data. */
const char *draw_scattered_index(Script *script, int axis);
Phrase read_input(Script *script, Sort sort);
Phrase read_setting(Script *script, Sort sort);

/* kernel_expressions.c and kernel_geometry.c */
Sort draw_sort(Script *script);
Phrase draw_leaf(Script *script, Sort sort);
Phrase draw_phrase(Script *script, Sort sort, int depth);
/* As deep as the sample's size asks. */
Phrase draw_full_phrase(Script *script, Sort sort);
Phrase draw_coefficient(Script *script);
Phrase draw_test_of(Script *script, Phrase value);
Phrase draw_argument(Script *script, Sort sort);
/* A full phrase that uses each variable of the scope that is still unused. */
Phrase draw_closing_phrase(Script *script, Sort sort, Scope scope);
Phrase absorb_unused(Script *script, Phrase value, Scope scope);
Phrase draw_geometry(Script *script, Sort sort, int depth);
/* Brings `extra` into `value`, where either is a vector, a matrix or a rotation. */
Phrase absorb_geometry(Script *script, Phrase value, Phrase extra);

/* kernel_statements.c */
void write_steps(Script *script);
/* The steps, with the recipe's signature among them. */
void write_main_steps(Script *script);
Writer write_branch, write_helper_call, write_neighbours, write_gather, write_bit_mixer;
Writer write_vector_step, write_matrix_step, write_rotation_step;

/* kernel_loops.c */
typedef struct Fold Fold;
typedef struct {
    Fold *items[3];
    int count;
} Folds;
/* Starts the variables that a loop will carry. */
Folds begin_folds(Script *script, bool in_any_order);
/* Updates them, absorbing the scope's unused variables. They may be read from then on. */
void update_folds(Script *script, Folds folds, Scope scope);
void end_folds(Folds folds);
/* A `break`, `continue` or `return` under a test. */
void write_jump(Script *script, const char *keyword, Phrase test);
/* Opens a loop over all or part of an axis, in some order. */
Scope enter_axis_loop(Script *script, int axis);
Writer write_for, write_while, write_inner_product;

/* kernel_plans.c and kernel_blocks.c */
/* Stores to a new array at the cursors, absorbing the scope's unused variables. */
void write_store(Script *script, Scope scope);
/* An output of a type that atomics take. */
Buffer *add_totals(Script *script, const char *words, Sort sort, int rank, const int *axes);
/* Combines a value with an element that other iterations update too. */
void write_accumulation(Script *script, const Buffer *buffer, const char *index, Phrase value, const char *how);
Writer plan_map, plan_product, plan_reduction, plan_histogram, plan_atomics, plan_grid_stride;
Writer plan_scalar, plan_scan, plan_search, plan_in_place, plan_parallel, plan_shared, plan_shuffle;

#endif
