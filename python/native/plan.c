/* Plan: a module of akc.h, with the variables that its sources stand for. */
#include "python/native/native.h"

PyTypeObject *plan_type;

/* The stable ABI reads a cell only as an attribute. The cell keeps its contents alive. */
PyObject *binding_value(const Binding *binding) {
    if (!binding->is_cell) return PyDict_GetItemWithError(binding->holder, binding->key);
    PyObject *value = PyObject_GetAttr(binding->holder, binding->key);
    if (!value) PyErr_Clear();
    Py_XDECREF(value);
    return value;
}

bool plan_holds(const Plan *plan) {
    for (const Binding *guard = plan->bindings; guard < plan->bindings + plan->guard_count; guard++)
        if (binding_value(guard) != guard->expected) return false;
    return true;
}

/* Each is (holder, key) or (holder, key, expected). */
static bool read_bindings(PyObject *tuple, Binding *bindings) {
    for (Py_ssize_t i = 0; i < PyTuple_Size(tuple); i++) {
        Binding *binding = &bindings[i];
        if (!PyArg_ParseTuple(PyTuple_GetItem(tuple, i), "OU|O", &binding->holder, &binding->key, &binding->expected))
            return false;
        binding->is_cell = !PyDict_Check(binding->holder);
    }
    return true;
}

/* Each is (text, path, module). */
static bool compile_sources(Plan *plan, PyObject *tuple, const akc_options *options) {
    size_t count = (size_t)PyTuple_Size(tuple), done = 0;
    akc_source *sources = PyMem_Calloc(count, sizeof *sources);
    if (!sources) return PyErr_NoMemory();
    while (done < count && PyArg_ParseTuple(PyTuple_GetItem(tuple, (Py_ssize_t)done), "ssz", &sources[done].text,
                                            &sources[done].path, &sources[done].module))
        done++;
    if (done == count &&
        (akc_compile(sources, count, options, &plan->module) || akc_lookup(plan->module, "it", &plan->function)))
        PyErr_SetString(PyExc_ValueError, akc_last_error()->message);
    PyMem_Free(sources);
    return plan->function != NULL;
}

static int plan_init(PyObject *self, PyObject *args, PyObject *keywords) {
    (void)keywords;
    Plan *plan = (Plan *)self;
    PyObject *sources, *guards, *inputs;
    akc_options options = {.size = sizeof options};
    if (plan->references) return PyErr_SetString(PyExc_TypeError, "a plan cannot change"), -1;
    if (!PyArg_ParseTuple(args, "O!O!O!iIp", &PyTuple_Type, &sources, &PyTuple_Type, &guards, &PyTuple_Type, &inputs,
                          &options.device, &options.flags, &plan->freezes_lists))
        return -1;
    plan->references = PyTuple_Pack(2, guards, inputs);
    plan->bindings = PyMem_Calloc((size_t)(PyTuple_Size(guards) + PyTuple_Size(inputs)), sizeof(Binding));
    if (!plan->references || !plan->bindings) return PyErr_NoMemory(), -1;
    if (!read_bindings(guards, plan->bindings) || !read_bindings(inputs, plan->bindings + PyTuple_Size(guards)))
        return -1;
    plan->guard_count = PyTuple_Size(guards);
    plan->input_count = PyTuple_Size(inputs);
    return compile_sources(plan, sources, &options) ? 0 : -1;
}

static int plan_traverse(PyObject *self, visitproc visit, void *arg) {
    Py_VISIT(((Plan *)self)->references);
    Py_VISIT(Py_TYPE(self));
    return 0;
}

static void plan_free(PyObject *self) {
    Plan *plan = (Plan *)self;
    PyTypeObject *type = Py_TYPE(self);
    PyObject_GC_UnTrack(self);
    akc_module_free(plan->module);
    PyMem_Free(plan->bindings);
    Py_XDECREF(plan->references);
    PyObject_GC_Del(self);
    Py_DECREF(type);
}

PyType_Spec plan_spec = {
    "akc._native.Plan",
    sizeof(Plan),
    0,
    Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE | Py_TPFLAGS_HAVE_GC,
    (PyType_Slot[]){{Py_tp_init, plan_init}, {Py_tp_traverse, plan_traverse}, {Py_tp_dealloc, plan_free}, {0, NULL}},
};
