/* Building ops. The builder folds as it goes, so asking for an op may return a constant or an older value. */
#ifndef AKC_IR_BUILDER_H
#define AKC_IR_BUILDER_H

#include "ir/ir.h"

typedef struct {
    Module *module;
    Region *region;
    Op *before; /* NULL to append */
    const Loc *loc;
    unsigned marks; /* MARK_FAST_MATH, for the arithmetic that follows */
    Map *known;     /* stable ops that can be reused; only for a builder that appends in program order */
} Builder;

/* Adds an op exactly as given, with no results or regions yet. */
Op *build_op(Builder *b, Opcode code, ValueList args);
/* Gives an op its next region and moves the builder into it. */
Region *build_enter(Builder *b, Op *op);
/* Moves the builder out of the region it is in, to just after that region's op. */
void build_leave(Builder *b);

/* A pure op with one result. */
Value *build_pure(Builder *b, Opcode code, Type type, ValueList args);
/* The same, where the signature gives the result's type. */
Value *build1(Builder *b, Opcode code, Value *x);
Value *build2(Builder *b, Opcode code, Value *x, Value *y);
Value *build_convert(Builder *b, Opcode code, Type type, Value *x);
Value *build_select(Builder *b, Value *condition, Value *then, Value *otherwise);
Value *build_not(Builder *b, Value *x);
Value *build_bits_differ(Builder *b, Value *x, Value *y);
Value *build_i64(Builder *b, int64_t integer);
Value *build_bool(Builder *b, bool truth);
/* The length of range(start, stop, step). */
Value *build_trip_count(Builder *b, Value *start, Value *stop, Value *step);
/* Adds the length to a negative index, with no check. */
Value *build_wrap(Builder *b, Value *index, Value *length);

/* Finds an earlier stable op that an identical new one can stand for, or remembers the new one. Returns whichever
 * remains in the program. */
Op *build_reuse(Builder *b, Op *op);

/* A check that must fail becomes a raise, which ends the region. */
void build_check(Builder *b, Value *condition, const Failure *failure, ValueList words);
Value *build_index(Builder *b, Value *index, Value *length, const Failure *failure);
Value *build_table(Builder *b, const Table *table, Value *index);
Value *build_load(Builder *b, Type type, Value *buffer, Value *index);
Op *build_store(Builder *b, Value *buffer, Value *index, Value *value);
/* An atomic of the same kind as another, which has three operands. */
void build_atomic_like(Builder *b, const Op *model, Value *buffer, Value *index, Value *value);
Op *build_call(Builder *b, Func *callee, ValueList args);
/* Returns the call's result, or NULL if it has none. */
Value *build_runtime(Builder *b, RuntimeCall call, const char *text, ValueList args);
void build_exit(Builder *b, Op *block, ValueList values);

Value *build_scratch(Builder *b, int bytes);
Value *build_lane(Builder *b);

/* Starts a `for` and enters its body, whose parameters are the index and the carried values. */
Op *build_for(Builder *b, Value *start, Value *stop, Value *step, ValueList carried);
/* Starts an `if` and enters its first arm. */
Op *build_if(Builder *b, Value *condition);
/* Yields from the current region, unless it has ended, and leaves it. An `if` takes its result types from this. */
void build_close(Builder *b, ValueList values);
/* Ends the first arm of an `if` that has no results, and gives it an empty second. */
void build_close_alone(Builder *b, Op *choice);

/* fold.c: the value of a pure op, if it is simpler than the op; else NULL. */
Value *fold(Builder *b, Opcode code, Type type, ValueList args);

#endif
