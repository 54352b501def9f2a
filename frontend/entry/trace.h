/* Tracing: calling a function on arguments of static shapes, for StableHLO. */
#ifndef AKC_FRONTEND_ENTRY_TRACE_H
#define AKC_FRONTEND_ENTRY_TRACE_H

#include "frontend/entry/entry.h"

/* ---- trace.c */
/* Calls a function in the current unit and returns what it gives from that unit. Arrays must have constant shapes.
 * They, and the numbers that are not constants, are replaced by new parameters. */
void trace_call(Specialiser *s, Term *callee, Args args, Traced *traced);
bool is_tree(const Term *term);
/* A tuple's items or a dict's values, in the order of JAX's leaves. */
TermList children_of(Specialiser *s, const Term *tree);
Port port_for(const Term *term);
void require_static_shape(Specialiser *s, const Term *array);
void add_outputs(Specialiser *s, Term *term, PortList *outputs, ValueList *words);

/* ---- trace_arguments.c */
/* Notes what a user's call passes, if it names its callee. */
void remember_call(Specialiser *s, const Expr *call, Term *callee, Args args);
/* Finds arguments for a function of the file, and traces it. */
void trace_chosen(Inference *inference, Chosen chosen, Name name);

#endif
