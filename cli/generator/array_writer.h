/* The writer of NumPy and JAX samples.
 *
 * A function is a chain of *steps*. Each takes the value so far, draws what else it needs, and returns the next value,
 * so nothing is dead. A parameter is made when a step first wants it. Every value knows its shape, its type and an
 * interval that holds its elements. A step that leaves a function's domain, lets values grow, or decides something on
 * a rounded number *gives up*; all that it wrote is then undone, and another is drawn. So what follows a failed
 * `require` may write nonsense, but must stay in bounds.
 *
 * In any text, `$` stands for `np` or `jnp`. */
#ifndef AKC_CLI_GENERATOR_ARRAY_WRITER_H
#define AKC_CLI_GENERATOR_ARRAY_WRITER_H

#include "cli/generator/draft.h"

enum { HIGHEST_RANK = 4, MOST_PARAMETERS = 8, MOST_LOCALS = 40, LONG_AXIS = 33, ROUNDED = 1000 };

typedef struct {
    int rank, lengths[HIGHEST_RANK];
} Dims;

typedef struct {
    double low, high;
    int grain; /* every element is an exact multiple of 2 ** -grain, in any order of evaluation; or ROUNDED */
} Spread;

typedef enum {
    BINDS_AS_CHOICE,
    BINDS_AS_COMPARISON,
    BINDS_AS_OR,
    BINDS_AS_XOR,
    BINDS_AS_AND,
    BINDS_AS_SHIFT,
    BINDS_AS_SUM,
    BINDS_AS_PRODUCT,
    BINDS_AS_SIGN,
    BINDS_AS_POWER,
    BINDS_AS_CALL,
    BINDS_AS_NAME,
} Binds;

/* An expression, and what is known of its value. */
typedef struct {
    const char *text;
    const char *nouns; /* the names that would suit it, between spaces */
    Binds binds;
    akc_dtype dtype;
    bool weak, literal;
    bool dense;  /* certainly in C order */
    int storage; /* the memory that it may be a view of, or 0 for a temporary */
    Dims dims;
    Spread spread;
} Tensor;

/* The top-level function being written. Those nested in it share its names. */
typedef struct {
    VEC(const char *) lines, names, extra_results;
    int indent, parameter_count, local_count;
    Tensor parameters[MOST_PARAMETERS], locals[MOST_LOCALS];
    Spread inputs[MOST_PARAMETERS]; /* of the parameters, before any write */
} Definition;

typedef struct ArrayWriter ArrayWriter;
typedef Tensor Step(ArrayWriter *writer, Tensor x);

/* Copying one takes a snapshot, as its lists only grow. */
struct ArrayWriter {
    Draft *draft;
    bool jax, failed;
    bool differentiated; /* a kink is then a jump */
    bool reverses;       /* in reverse mode, for which JAX must know the trips of each loop */
    akc_dtype real;      /* the sample's usual float */
    int depth;           /* of chains within steps */
    int usual_lengths[3];
    int storage_count;
    uint64_t frozen; /* a bit for each storage that must not be written */
    VEC(const char *) helpers, helper_names;
    Definition definition;
};

#define SPELL(writer, ...) arena_printf((writer)->draft->arena, __VA_ARGS__)
#define CHANCE(writer, percent) draw_chance((writer)->draft, percent)
#define BETWEEN(writer, low, high) draw_between((writer)->draft, low, high)
#define ONE_OF(writer, ...) DRAW_FROM((writer)->draft, ((const double[]){__VA_ARGS__}))

/* array_writer.c: names, statements and chains. */

/* Gives up unless the condition holds, and returns it. */
bool require(ArrayWriter *writer, bool condition);
Tensor give_up(ArrayWriter *writer, Tensor x);
const char *any_word(ArrayWriter *writer, const char *words);
const char *unused_name(ArrayWriter *writer, const char *nouns);
void write_statement(ArrayWriter *writer, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* A new name for a value like this one, which the caller's own text binds. Other steps do not see it. */
Tensor placeholder(ArrayWriter *writer, Tensor like, const char *nouns);
/* Lets later steps use a variable. */
Tensor offer(ArrayWriter *writer, Tensor variable);
/* Assigns the value to a new variable, unless it is one. */
Tensor named(ArrayWriter *writer, Tensor x);
/* Likewise, if its text is long. */
Tensor brief(ArrayWriter *writer, Tensor x);
Tensor new_parameter(ArrayWriter *writer, Tensor like, const char *nouns);
/* Indents what follows the header, and returns what close_suite needs to forget the suite's variables. */
int open_suite(ArrayWriter *writer, const char *header);
void close_suite(ArrayWriter *writer, int mark);
void move_last_statement(ArrayWriter *writer, int line);
const char *definition_text(ArrayWriter *writer, const Definition *definition, const char *name);
/* Forbids writes to the memory of x. */
Tensor frozen(ArrayWriter *writer, Tensor x);
/* Keeps a second variable alive: the entry returns it, or it is mixed into x. */
Tensor absorbed(ArrayWriter *writer, Tensor x, Tensor extra);
/* Tries steps from a list that ends with NULL, until one does not give up. If all do, it changes nothing. */
bool try_steps(ArrayWriter *writer, Tensor *x, Step *const *steps);
/* Takes pure steps within another step. `vary` keeps the shape, and gives floats. */
Tensor wander(ArrayWriter *writer, Tensor x, int step_count);
Tensor vary(ArrayWriter *writer, Tensor x, int step_count);
/* How many steps a body should take. */
int body_length(ArrayWriter *writer);

/* array_dims.c: shapes, and how they are spelt. */

int dims_size(Dims dims);
bool same_dims(Dims a, Dims b);
Dims without_axis(Dims dims, int axis);
Dims with_axis(ArrayWriter *writer, Dims dims, int axis, int length);
Dims broadcast_dims(ArrayWriter *writer, Dims a, Dims b);
/* A shape that broadcasts to the given one. */
Dims narrower_dims(ArrayWriter *writer, Dims dims);
Dims any_dims(ArrayWriter *writer, int rank);
int any_length(ArrayWriter *writer);
/* It gives up on a scalar. */
int any_axis(ArrayWriter *writer, Tensor x);
const char *axis_text(ArrayWriter *writer, Tensor x, int axis);
const char *list_text(ArrayWriter *writer, const int *numbers, int count);
const char *dims_text(ArrayWriter *writer, Dims dims);
const char *length_text(ArrayWriter *writer, Tensor x, int axis);
/* A slice that takes `count` elements of an axis: in a row, strided or reversed. */
const char *window_text(ArrayWriter *writer, int length, int count);
/* What goes between brackets, given an index for each axis or for one. */
const char *subscript_text(ArrayWriter *writer, const char *const *indices, int count);
const char *subscript_along(ArrayWriter *writer, int rank, int axis, const char *index);

/* array_tensors.c: types, intervals and operators. */

typedef enum { PLUS, MINUS, TIMES, OVER, FLOOR_OVER, MODULO, BIT_AND, BIT_OR, BIT_XOR, SHIFT_UP, SHIFT_DOWN } Infix;

bool holds_floats(Tensor x);
bool holds_integers(Tensor x);
bool holds_exact(Tensor x);
double spread_reach(Spread spread);
Spread spread_hull(Spread a, Spread b);
Spread spread_sum(Spread a, Spread b);
Spread spread_product(Spread a, Spread b);
/* Of the sum of `count` such values. */
Spread spread_total(Spread spread, int count);
bool spread_within(Spread inner, Spread outer);
akc_dtype usual_integer(const ArrayWriter *writer);
akc_dtype usual_float(const ArrayWriter *writer);
const char *dtype_text(akc_dtype dtype);
/* Gives up if the value is too big for its type or for comfort, and notes when it is no longer exact. */
Tensor checked(ArrayWriter *writer, Tensor x);
/* Gives up if a derivative could land on either side of a kink at this value. */
void allow_kink(ArrayWriter *writer, Tensor x);
Tensor float_literal(ArrayWriter *writer, double number);
Tensor integer_literal(ArrayWriter *writer, int number);
/* A literal of the same kind as x. */
Tensor literal_for(ArrayWriter *writer, Tensor x);
/* The text, in parentheses if it binds less tightly than asked. */
const char *bound_text(ArrayWriter *writer, Tensor x, Binds binds);
/* A temporary like x, with this text. It notes the op. */
Tensor result_like(ArrayWriter *writer, Tensor x, const char *op, const char *text);
/* `$.name(x, rest)`, where `rest` may be empty. call_method may spell it `x.name(rest)`. */
Tensor call_function(ArrayWriter *writer, const char *name, Tensor x, const char *rest);
Tensor call_method(ArrayWriter *writer, const char *name, Tensor x, const char *rest);
/* A view: x[subscript]. */
Tensor subscripted(ArrayWriter *writer, Tensor x, const char *subscript, Dims dims);
/* A value that may be either operand, promoted and broadcast. */
Tensor either(ArrayWriter *writer, Tensor a, Tensor b);
const char *infix_symbol(Infix infix);
Tensor infix(ArrayWriter *writer, Tensor a, Infix infix, Tensor b);
Tensor squared(ArrayWriter *writer, Tensor x);
Tensor absolute(ArrayWriter *writer, Tensor x);
Tensor converted(ArrayWriter *writer, Tensor x, akc_dtype dtype);
Tensor as_floats(ArrayWriter *writer, Tensor x);
/* Floats within [-limit, limit], for a limit of 1 or more. */
Tensor confined(ArrayWriter *writer, Tensor x, double limit);
/* A value safe to divide by. */
Tensor made_positive(ArrayWriter *writer, Tensor x);

/* array_operands.c: what a step uses beside the value so far. */

typedef enum { ROLE_REAL, ROLE_EXACT, ROLE_POSITIVE, ROLE_WEIGHT, ROLE_INTEGER, ROLE_MASK } Role;

Tensor new_input(ArrayWriter *writer, Role role, Dims dims);
/* A number of trips, from 0 to `most`. */
Tensor new_count(ArrayWriter *writer, int most);
/* A variable or a new parameter that a helper's parameter can take. */
Tensor argument_for(ArrayWriter *writer, Tensor parameter);
/* An array of x's shape and type from `zeros`, `empty_like` or such, to which the interval of zeros applies. */
Tensor zeros(ArrayWriter *writer, Tensor x, const char *function);
Tensor zeros_like(ArrayWriter *writer, Tensor x, const char *function);
/* Cuts a view of the wanted shape out of x, with integers, slices and new axes, if it can. */
bool cut_view(ArrayWriter *writer, Tensor *x, Dims dims);
/* A variable, a view of one or a new parameter, of just this shape. It is not `other`, which may be NULL. */
Tensor find_operand(ArrayWriter *writer, Role role, Dims dims, const char *other);
/* A value that broadcasts to the shape of x. */
Tensor companion(ArrayWriter *writer, Role role, Tensor x);
/* Likewise, of x's kind, and perhaps a literal or an expression. */
Tensor partner(ArrayWriter *writer, Tensor x);
/* Integers that index an axis of this length. */
Tensor find_indices(ArrayWriter *writer, Dims dims, int length, bool may_be_negative);
/* Booleans that rounding cannot flip, of just this shape. They test x where they can. */
Tensor find_condition(ArrayWriter *writer, Tensor x, Dims dims);

/* The steps. Each list ends with NULL, and holds a step more than once to make it likelier. */

extern Step *const arithmetic_steps[], *const maths_steps[], *const choice_steps[], *const integer_steps[];
extern Step *const reduction_steps[], *const normalising_steps[], *const running_steps[];

extern Step *const product_steps[], *const layout_steps[], *const broadcasting_steps[], *const indexing_steps[];
/* NumPy's alone. */
extern Step *const in_place_steps[], *const mask_steps[], *const loop_steps[], *const branch_steps[];
/* JAX's alone. */
extern Step *const at_steps[], *const cond_steps[], *const lax_loop_steps[], *const scan_steps[];
extern Step *const gradient_steps[], *const vmap_steps[], *const chain_steps[];

/* What steps lend to those of other files. */

typedef struct {
    const char *subscript;
    Dims dims;
    int index_count; /* of the array of indices in the subscript, which may repeat; or 0 */
} Part;

/* The sum or the mean of all the elements, or the like. */
Tensor scalar_summary(ArrayWriter *writer, Tensor x);
Tensor reduced_along(ArrayWriter *writer, Tensor x, int axis);
Tensor transposed(ArrayWriter *writer, Tensor x);
/* x[before:-after] along an axis. */
Tensor shifted_window(ArrayWriter *writer, Tensor x, int axis, int before, int after);
Tensor row_at(ArrayWriter *writer, Tensor x, int axis, const char *index);
Part any_window(ArrayWriter *writer, Tensor x);
Part any_gathered_part(ArrayWriter *writer, Tensor x);
/* A variable that may be written, which is a copy if need be. */
Tensor writable(ArrayWriter *writer, Tensor x);
/* Widens all that may share the target's memory, and returns the target. */
Tensor note_write(ArrayWriter *writer, Tensor target, Tensor value);
/* x.at[part].method(value) */
Tensor updated_at(ArrayWriter *writer, Tensor x, Part part, const char *method, Tensor value);
/* What a loop over such items starts with. */
Tensor first_state(ArrayWriter *writer, Tensor item);
/* Writes a loop's body, and widens the state to hold for every trip. The item may be NULL. */
Tensor next_state(ArrayWriter *writer, Tensor *state, const Tensor *item, int trips);

#endif
