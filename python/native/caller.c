/* Caller: the base of every compiled callable. It finds the plan, converts the arguments and calls akc.h. */
#include "python/native/native.h"

#include <errno.h>
#include <structmember.h>

_Thread_local int thread_count;

typedef struct {
    PyObject ob_base;
    PyObject *(*vectorcall)(PyObject *, PyObject *const *, size_t, PyObject *);
    Plan *plan; /* the last that was used with no function or type among the arguments */
} Caller;

typedef struct {
    Caller *caller;
    PyObject *const *args, *keywords;
    size_t positional;
    const char *stage; /* if its text is wanted in place of the call */
    Plan *plan;
    akc_value *values, changed_lists;
    size_t count;
    akc_call_options options;

    PyThreadState *released; /* while it runs without the GIL */
    bool is_watching, has_compiled;
    PyObject *error[3]; /* what Python code raised during the call */
    Luggage luggage;
} Request;

/* ---- What the library calls */

static int notify(void *context, akc_event event) {
    Request *request = context;
    request->has_compiled |= event == AKC_WILL_COMPILE;
    if (request->released) return request->is_watching && was_interrupted();
    if (watch_for_interrupt(&request->is_watching)) {
        request->released = PyEval_SaveThread();
        return false;
    }
    PyErr_Fetch(&request->error[0], &request->error[1], &request->error[2]);
    return true;
}

static int write_text(void *context, int stream, const char *text, size_t length) {
    Request *request = context;
    PyGILState_STATE state = PyGILState_Ensure();
    PyObject *done = PyObject_CallFunction(hooks.write, "iy#", stream, text, (Py_ssize_t)length);
    if (!done && !request->error[0]) PyErr_Fetch(&request->error[0], &request->error[1], &request->error[2]);
    PyErr_Clear();
    Py_XDECREF(done);
    PyGILState_Release(state);
    return done ? 0 : EIO;
}

/* ---- Preparing */

static bool read_arguments(Request *request) {
    Luggage *luggage = &request->luggage;
    size_t positional = request->positional;
    size_t named = request->keywords ? (size_t)PyDict_Size(request->keywords) : 0;
    request->count = positional + named;
    akc_value *next = request->values = luggage_take(luggage, request->count * sizeof *next);
    if (!next) return false;
    for (size_t i = 0; i < positional; i++)
        if (!value_from(luggage, request->args[i], next++, 0)) return false;
    if (!named) return true;
    const char **names = luggage_take(luggage, named * sizeof *names);
    request->options.keywords = names;
    request->options.keyword_count = named;
    PyObject *name, *object;
    for (Py_ssize_t at = 0; names && PyDict_Next(request->keywords, &at, &name, &object);)
        if (!(*names++ = PyUnicode_AsUTF8AndSize(name, NULL)) || !value_from(luggage, object, next++, 0)) return false;
    return names != NULL;
}

/* 1 if the plan still holds, 0 if it does not, and -1 with an exception. */
static int read_inputs(Request *request) {
    const Plan *plan = request->plan;
    Luggage *luggage = &request->luggage;
    if (!plan_holds(plan)) return 0;
    if (!plan->input_count) return 1;
    akc_value *inputs = luggage_take(luggage, (size_t)plan->input_count * sizeof *inputs);
    PyObject *statics = luggage->statics;
    luggage->statics = NULL;
    int state = inputs ? 1 : -1;
    for (Py_ssize_t i = 0; i < plan->input_count && state > 0; i++) {
        PyObject *object = binding_value(&plan->bindings[plan->guard_count + i]);
        state = !object ? 0 : !value_from(luggage, object, &inputs[i], 0) ? -1 : !luggage->statics;
    }
    Py_XDECREF(luggage->statics);
    luggage->statics = statics;
    request->options.inputs = inputs;
    request->options.input_count = (size_t)plan->input_count;
    return state;
}

static bool ask_for_plan(Request *request) {
    Plan *stale = request->plan;
    PyObject *statics = request->luggage.statics;
    PyObject *plan = PyObject_CallMethod((PyObject *)request->caller, "_plan_for", "OO", statics ? statics : Py_None,
                                         stale ? (PyObject *)stale : Py_None);
    if (plan && !(PyObject_TypeCheck(plan, plan_type) && ((Plan *)plan)->function)) {
        PyErr_SetString(PyExc_TypeError, "_plan_for() must return a plan");
        Py_CLEAR(plan);
    }
    request->plan = (Plan *)plan;
    request->options.input_count = 0;
    Py_XDECREF((PyObject *)stale);
    if (!plan || statics) return plan != NULL;
    Plan *older = request->caller->plan;
    request->caller->plan = (Plan *)Py_NewRef(plan);
    Py_XDECREF((PyObject *)older);
    return true;
}

/* Another thread may rebind a global between the making of a plan and its use. */
static bool find_plan(Request *request) {
    enum { MOST_TRIES = 100 };
    request->plan = request->luggage.statics ? NULL : request->caller->plan;
    Py_XINCREF((PyObject *)request->plan);
    for (int tries = 0; tries < MOST_TRIES; tries++) {
        int state = request->plan ? read_inputs(request) : 0;
        if (state) return state > 0;
        if (!ask_for_plan(request)) return false;
    }
    PyErr_SetString(PyExc_RuntimeError, "a function that compiled code uses keeps being replaced");
    return false;
}

/* ---- Finishing */

static PyObject *raise_error(Request *request) {
    if (request->error[0]) {
        PyErr_Restore(request->error[0], request->error[1], request->error[2]);
        request->error[0] = NULL;
        return NULL;
    }
    const akc_error *error = akc_last_error();
    PyObject *facts =
        Py_BuildValue("iiyyy", error->status, error->exit_status, error->kind, error->message, error->report);
    if (!facts) return NULL;
    PyObject *exception =
        PyErr_CheckSignals() ? NULL : PyObject_CallMethod((PyObject *)request->plan, "exception", "(O)", facts);
    if (exception) PyErr_SetObject((PyObject *)Py_TYPE(exception), exception);
    Py_XDECREF(exception);
    Py_DECREF(facts);
    return NULL;
}

static bool is_done(PyObject *result) {
    Py_XDECREF(result);
    return result != NULL;
}

static PyObject *tuple_of(PyObject *const *items, size_t count) {
    PyObject *tuple = PyTuple_New((Py_ssize_t)count);
    for (size_t i = 0; tuple && i < count; i++) PyTuple_SetItem(tuple, (Py_ssize_t)i, Py_NewRef(items[i]));
    return tuple;
}

/* What follows a call whether or not it has raised. */
static bool settle(Request *request, akc_status status) {
    if (status != AKC_OK && status != AKC_RAISED) return true;
    if (request->options.changed_lists && !update_lists((PyObject *)request->plan, &request->changed_lists))
        return false;
    PyObject *finishes = request->luggage.finishes;
    for (Py_ssize_t i = 0; finishes && i < PyList_Size(finishes); i++)
        if (!is_done(PyObject_CallNoArgs(PyList_GetItem(finishes, i)))) return false;
    return !request->has_compiled || is_done(PyObject_CallMethod((PyObject *)request->caller, "_note_version", "NO",
                                                                 tuple_of(request->args, request->positional),
                                                                 request->keywords ? request->keywords : Py_None));
}

static PyObject *perform(Request *request) {
    akc_function *function = request->plan->function;
    akc_call_options *options = &request->options;
    request->changed_lists.kind = AKC_NONE;
    if (request->luggage.list_count) options->changed_lists = &request->changed_lists;
    if (request->plan->freezes_lists) {
        freeze_lists(request->values, request->count);
        freeze_lists((akc_value *)options->inputs, options->input_count);
    }
    akc_value result;
    if (request->stage) request->released = PyEval_SaveThread();
    akc_status status = request->stage
                            ? akc_emit_call(function, request->stage, request->values, request->count, options, &result)
                            : akc_call(function, request->values, request->count, options, &result);
    if (request->released) PyEval_RestoreThread(request->released);
    if (request->is_watching) stop_watching();
    PyObject *object = !settle(request, status) ? NULL
                       : status                 ? raise_error(request)
                                                : object_from((PyObject *)request->plan, &result);
    if (result.kind > AKC_NUMBER) akc_release(&result);
    if (options->changed_lists) akc_release(options->changed_lists);
    for (int i = 0; request->error[0] && i < 3; i++) Py_XDECREF(request->error[i]);
    return object;
}

/* Field by field, since clearing the whole would be a good part of a small call. */
static void start_request(Request *request, PyObject *self, PyObject *keywords) {
    static const akc_call_options defaults = {.size = sizeof defaults, .write = write_text, .notify = notify};
    request->caller = (Caller *)self;
    request->keywords = keywords;
    request->stage = NULL;
    request->plan = NULL;
    request->released = NULL;
    request->is_watching = request->has_compiled = false;
    request->error[0] = NULL;
    request->options = defaults;
    request->options.threads = thread_count;
    request->options.context = request;
    luggage_start(&request->luggage);
}

/* The arguments are NULL if there was no memory for them. */
static PyObject *serve(Request *request, PyObject *const *args, size_t count) {
    request->args = args;
    request->positional = count;
    PyObject *result = (args || !count) && read_arguments(request) && find_plan(request) ? perform(request) : NULL;
    Py_XDECREF((PyObject *)request->plan);
    luggage_end(&request->luggage);
    return result;
}

static PyObject *serve_tuple(Request *request, PyObject *tuple, Py_ssize_t first) {
    size_t count = (size_t)(PyTuple_Size(tuple) - first);
    PyObject **args = (PyObject **)luggage_take(&request->luggage, count * sizeof(PyObject *));
    for (size_t i = 0; args && i < count; i++) args[i] = PyTuple_GetItem(tuple, first + (Py_ssize_t)i);
    return serve(request, args, count);
}

/* ---- The type */

static PyObject *keywords_of(PyObject *names, PyObject *const *values) {
    PyObject *keywords = PyDict_New();
    for (Py_ssize_t i = 0; keywords && i < PyTuple_Size(names); i++)
        if (PyDict_SetItem(keywords, PyTuple_GetItem(names, i), values[i])) Py_CLEAR(keywords);
    return keywords;
}

/* The top bit of the count is a flag. */
static PyObject *caller_vectorcall(PyObject *self, PyObject *const *args, size_t flagged_count, PyObject *names) {
    size_t count = flagged_count & SIZE_MAX >> 1;
    PyObject *keywords = names ? keywords_of(names, args + count) : NULL;
    if (names && !keywords) return NULL;
    Request request;
    start_request(&request, self, keywords);
    PyObject *result = serve(&request, args, count);
    Py_XDECREF(keywords);
    return result;
}

static PyObject *caller_new(PyTypeObject *type, PyObject *args, PyObject *keywords) {
    PyObject *self = PyType_GenericNew(type, args, keywords);
    if (self) ((Caller *)self)->vectorcall = caller_vectorcall;
    return self;
}

/* Vectorcall spares a tuple for each call. It joined the stable ABI in 3.12 as 3.11 already had it, but there a class
 * that is written in Python does not inherit it. */
PyObject *with_vectorcall(PyObject *module, PyObject *base) {
    enum { HAS_VECTORCALL = 1 << 11 };
    (void)module;
    static PyType_Slot no_slots[] = {{0, NULL}};
    static PyType_Spec spec = {"akc._jit.JitFunction", 0, 0, Py_TPFLAGS_DEFAULT | HAS_VECTORCALL, no_slots};
    return PyType_FromSpecWithBases(&spec, base);
}

static PyObject *caller_call(PyObject *self, PyObject *args, PyObject *keywords) {
    Request request;
    start_request(&request, self, keywords);
    return serve_tuple(&request, args, 0);
}

/* _request(how, *args, **keywords), where `how` is a stage, or a launch's grid, block and shared bytes. */
static PyObject *caller_request(PyObject *self, PyObject *args, PyObject *keywords) {
    Request request;
    start_request(&request, self, keywords);
    akc_call_options *options = &request.options;
    int64_t *grid = options->grid, *block = options->block;
    PyObject *how = PyTuple_GetItem(args, 0);
    if (!how) return NULL;
    options->launches = PyTuple_Check(how);
    bool is_read = options->launches ? PyArg_ParseTuple(how, "lllllll", grid, grid + 1, grid + 2, block, block + 1,
                                                        block + 2, &options->shared_bytes)
                                     : (request.stage = PyUnicode_AsUTF8AndSize(how, NULL)) != NULL;
    return is_read ? serve_tuple(&request, args, 1) : NULL;
}

static int caller_traverse(PyObject *self, visitproc visit, void *arg) {
    Py_VISIT(((Caller *)self)->plan);
    Py_VISIT(Py_TYPE(self));
    return 0;
}

static int caller_clear(PyObject *self) {
    Py_CLEAR(((Caller *)self)->plan);
    return 0;
}

static PyObject *caller_forget(PyObject *self, PyObject *unused) {
    (void)unused;
    caller_clear(self);
    return Py_NewRef(Py_None);
}

static void caller_free(PyObject *self) {
    PyTypeObject *type = Py_TYPE(self);
    PyObject_GC_UnTrack(self);
    caller_clear(self);
    PyObject_GC_Del(self);
    Py_DECREF(type);
}

static PyMethodDef caller_methods[] = {
    {"_request", (PyCFunction)(void (*)(void))caller_request, METH_VARARGS | METH_KEYWORDS, NULL},
    {"_forget", caller_forget, METH_NOARGS, NULL},
    {NULL, NULL, 0, NULL},
};

static PyMemberDef caller_members[] = {
    {"__vectorcalloffset__", T_PYSSIZET, offsetof(Caller, vectorcall), READONLY, NULL},
    {NULL, 0, 0, 0, NULL},
};

PyType_Spec caller_spec = {
    "akc._native.Caller",
    sizeof(Caller),
    0,
    Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE | Py_TPFLAGS_HAVE_GC,
    (PyType_Slot[]){{Py_tp_call, caller_call},
                    {Py_tp_new, caller_new},
                    {Py_tp_members, caller_members},
                    {Py_tp_methods, caller_methods},
                    {Py_tp_traverse, caller_traverse},
                    {Py_tp_clear, caller_clear},
                    {Py_tp_dealloc, caller_free},
                    {0, NULL}},
};
