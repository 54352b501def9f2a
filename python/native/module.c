/* The module itself. Loading it needs no NumPy, so that the command starts without. */
#define DEFINES_NUMPY_API
#include "python/native/native.h"

Hooks hooks;

/* The command is linked in too, so that a wheel holds LLVM once. */
int main(int argc, char **argv);

static PyObject *connect_hooks(PyObject *module, PyObject *args) {
    (void)module;
    unsigned long main_thread;
    if (_import_array() < 0 || !PyArg_ParseTuple(args, "OOOOOk", &hooks.adapt, &hooks.device_array, &hooks.typed_list,
                                                 &hooks.write, &hooks.stops_at_once, &main_thread))
        return NULL;
    Py_INCREF(args); /* for good */
    signals_start(main_thread);
    return Py_NewRef(Py_None);
}

static PyObject *swap_thread_count(PyObject *module, PyObject *args) {
    (void)module;
    int old = thread_count;
    return PyArg_ParseTuple(args, "|i", &thread_count) ? PyLong_FromLong(old) : NULL;
}

static PyObject *run_command(PyObject *module, PyObject *words) {
    (void)module;
    Py_ssize_t count = PyTuple_Size(words), done = 0;
    char **argv = PyMem_Calloc((size_t)count + 1, sizeof *argv);
    if (!argv) return PyErr_NoMemory();
    while (done < count && (argv[done] = PyBytes_AsString(PyTuple_GetItem(words, done)))) done++;
    PyObject *status = done == count ? PyLong_FromLong(main((int)count, argv)) : NULL;
    PyMem_Free((void *)argv);
    return status;
}

static PyMethodDef functions[] = {
    {"connect", connect_hooks, METH_VARARGS, NULL},
    {"thread_count", swap_thread_count, METH_VARARGS, NULL},
    {"with_vectorcall", with_vectorcall, METH_O, NULL},
    {"command", run_command, METH_VARARGS, NULL},
    {NULL, NULL, 0, NULL},
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "akc._native", .m_size = -1, .m_methods = functions};

PyMODINIT_FUNC PyInit__native(void) {
    PyObject *module = PyModule_Create(&definition), *caller_type = module ? PyType_FromSpec(&caller_spec) : NULL;
    plan_type = caller_type ? (PyTypeObject *)PyType_FromSpec(&plan_spec) : NULL;
    if (!plan_type || PyModule_AddObjectRef(module, "Caller", caller_type) || PyModule_AddType(module, plan_type) ||
        PyModule_AddStringConstant(module, "version", akc_version()))
        Py_CLEAR(module);
    Py_XDECREF(caller_type);
    return module;
}
