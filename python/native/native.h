/* akc._native: the part of a call that has to be fast. It knows the compiler through akc.h alone. */
#ifndef AKC_PYTHON_NATIVE_H
#define AKC_PYTHON_NATIVE_H

#define Py_LIMITED_API 0x030B0000
#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <stdbool.h>

#define NPY_NO_DEPRECATED_API NPY_2_0_API_VERSION
#define PY_ARRAY_UNIQUE_SYMBOL akc_numpy_api
#ifndef DEFINES_NUMPY_API
#define NO_IMPORT_ARRAY
#endif
#include <numpy/arrayobject.h>

#include "api/akc.h"

/* The functions of akc/_exchange.py that the rare cases go to. */
typedef struct {
    PyObject *adapt, *device_array, *typed_list, *write, *stops_at_once;
} Hooks;
extern Hooks hooks;

/* ---- plan.c */

/* A global or a closure's variable: a key of a dict, or a cell. */
typedef struct {
    PyObject *holder, *key;
    PyObject *expected; /* for a guard; NULL if it was unbound */
    bool is_cell;
} Binding;

/* A function's sources, which stay right while each guard has its value. */
typedef struct {
    PyObject ob_base;
    akc_module *module;
    akc_function *function;
    PyObject *references; /* keeps alive what the bindings point to */
    Binding *bindings;    /* the guards, then the inputs */
    Py_ssize_t guard_count, input_count;
    int freezes_lists;
} Plan;

extern PyType_Spec plan_spec;
extern PyTypeObject *plan_type;
/* A borrowed reference, or NULL if the variable is unbound. */
PyObject *binding_value(const Binding *binding);
bool plan_holds(const Plan *plan);

/* ---- inwards.c */

enum { HELD_IN_PLACE = 32 };

/* The memory and the references behind a call's values, which another thread must not take away. */
typedef struct {
    char *next, *end;
    PyObject *held[HELD_IN_PLACE];
    int held_count;
    PyObject *more;     /* a list of further references, or NULL */
    PyObject *statics;  /* a list of the functions and types among the values, or NULL */
    PyObject *finishes; /* a list of functions to call afterwards, or NULL */
    int list_count;
    _Alignas(16) char bytes[2048];
} Luggage;

void luggage_start(Luggage *luggage);
void luggage_end(Luggage *luggage);
/* These return NULL or false with an exception set. */
void *luggage_take(Luggage *luggage, size_t bytes);
bool value_from(Luggage *luggage, PyObject *object, akc_value *value, int depth);
void freeze_lists(akc_value *values, size_t count);

/* ---- outwards.c */

extern const int numpy_types[AKC_C128 + 1];
/* It may take parts out of the value, which must still be released. */
PyObject *object_from(PyObject *plan, akc_value *value);
bool update_lists(PyObject *plan, akc_value *changed);

/* ---- caller.c */

extern PyType_Spec caller_spec;
extern _Thread_local int thread_count;
/* A subclass of a Caller that does not define __call__. */
PyObject *with_vectorcall(PyObject *module, PyObject *base);

/* ---- signals.c */

void signals_start(unsigned long main_thread);
/* Around work that is done without the GIL; both are called with it. The first returns false with an exception set. */
bool watch_for_interrupt(bool *is_watching);
void stop_watching(void);
bool was_interrupted(void);

#endif
