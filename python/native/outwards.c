/* From results to Python's objects. */
#include "python/native/native.h"

const int numpy_types[AKC_C128 + 1] = {NPY_BOOL,  NPY_INT8,   NPY_INT16,  NPY_INT32,  NPY_INT64,
                                       NPY_UINT8, NPY_UINT16, NPY_UINT32, NPY_UINT64, NPY_HALF,
                                       NPY_FLOAT, NPY_DOUBLE, NPY_CFLOAT, NPY_CDOUBLE};

/* Calls a function with an argument whose reference it takes, and which may be NULL. */
static PyObject *pass_to(PyObject *function, PyObject *argument) {
    PyObject *result = function && argument ? PyObject_CallFunctionObjArgs(function, argument, NULL) : NULL;
    Py_XDECREF(argument);
    return result;
}

static PyObject *plain_number(const akc_value *value) {
    if (value->dtype == AKC_B8) return PyBool_FromLong(value->as.integer);
    if (value->dtype == AKC_U64) return PyLong_FromUnsignedLongLong((uint64_t)value->as.integer);
    if (value->dtype < AKC_U64) return PyLong_FromLongLong(value->as.integer);
    if (value->dtype <= AKC_F64) return PyFloat_FromDouble(value->as.number.real);
    return PyComplex_FromDoubles(value->as.number.real, value->as.number.imag);
}

static PyObject *number_from(const akc_value *value) {
    if (value->flags & AKC_WEAK) return plain_number(value);
    PyObject *type = PyArray_TypeObjectFromType(numpy_types[value->dtype]);
    PyObject *scalar = pass_to(type, plain_number(value));
    Py_XDECREF(type);
    return scalar;
}

/* ---- Arrays */

static const char MEMORY[] = "akc.memory";

static void free_memory(PyObject *capsule) {
    akc_value *value = PyCapsule_GetPointer(capsule, MEMORY);
    akc_release(value);
    PyMem_Free(value);
}

/* Takes the array out of the result. */
static PyObject *memory_of(akc_value *value) {
    akc_value *kept = PyMem_Malloc(sizeof *kept);
    if (!kept) return PyErr_NoMemory();
    PyObject *capsule = PyCapsule_New(kept, MEMORY, free_memory);
    if (!capsule) {
        PyMem_Free(kept);
        return NULL;
    }
    *kept = *value;
    *value = (akc_value){.kind = AKC_NONE};
    return capsule;
}

static bool is_whole(PyArrayObject *array, const akc_value *value) {
    bool is_same = PyArray_DATA(array) == value->as.array.data && PyArray_NDIM(array) == value->rank &&
                   PyArray_TYPE(array) == numpy_types[value->dtype];
    for (int axis = 0; is_same && axis < value->rank; axis++)
        is_same = PyArray_DIM(array, axis) == value->as.array.shape[axis] &&
                  (PyArray_DIM(array, axis) < 2 || PyArray_STRIDE(array, axis) == value->as.array.strides[axis]);
    return is_same;
}

/* A view has the class of its base, which says whether that is in the GPU's memory. */
static PyObject *array_from(akc_value *value) {
    PyObject *owner = value->owner;
    if (owner && is_whole((PyArrayObject *)owner, value)) return Py_NewRef(owner);
    PyObject *array =
        PyArray_NewFromDescr(owner ? Py_TYPE(owner) : &PyArray_Type, PyArray_DescrFromType(numpy_types[value->dtype]),
                             value->rank, value->as.array.shape, value->as.array.strides, value->as.array.data,
                             value->flags & AKC_READ_ONLY ? 0 : NPY_ARRAY_WRITEABLE, NULL);
    PyObject *base = !array ? NULL : owner ? Py_NewRef(owner) : memory_of(value);
    if (base && PyArray_SetBaseObject((PyArrayObject *)array, base) == 0) return array;
    Py_XDECREF(array);
    return NULL;
}

/* ---- Groups */

static PyObject *items_from(PyObject *plan, const akc_value *value, PyObject *(*make)(Py_ssize_t),
                            int (*set)(PyObject *, Py_ssize_t, PyObject *)) {
    PyObject *sequence = make((Py_ssize_t)value->as.group.count);
    for (size_t i = 0; sequence && i < value->as.group.count; i++) {
        PyObject *item = object_from(plan, (akc_value *)&value->as.group.items[i]);
        if (!item || set(sequence, (Py_ssize_t)i, item)) Py_CLEAR(sequence);
    }
    return sequence;
}

static PyObject *tuple_from(PyObject *plan, const akc_value *value) {
    PyObject *tuple = items_from(plan, value, PyTuple_New, PyTuple_SetItem);
    if (!tuple || !value->as.group.names) return tuple;
    return PyObject_CallMethod(plan, "named_tuple", "sN", value->as.group.names, tuple);
}

static PyObject *list_from(PyObject *plan, const akc_value *value) {
    if (value->owner) return Py_NewRef((PyObject *)value->owner);
    PyObject *list = items_from(plan, value, PyList_New, PyList_SetItem);
    return value->flags & AKC_TYPED ? pass_to(hooks.typed_list, list) : list;
}

static PyObject *dict_from(PyObject *plan, const akc_value *value) {
    PyObject *entries = items_from(plan, value, PyList_New, PyList_SetItem), *dict = entries ? PyDict_New() : NULL;
    for (Py_ssize_t i = 0; dict && i < PyList_Size(entries); i += 2)
        if (PyDict_SetItem(dict, PyList_GetItem(entries, i), PyList_GetItem(entries, i + 1))) Py_CLEAR(dict);
    Py_XDECREF(entries);
    return dict;
}

PyObject *object_from(PyObject *plan, akc_value *value) {
    switch (value->kind) {
    case AKC_NUMBER: return number_from(value);
    case AKC_ARRAY:
        if (value->flags & (AKC_DEVICE_ARRAY | AKC_GPU_MEMORY)) return pass_to(hooks.device_array, array_from(value));
        return array_from(value);
    case AKC_STRING: return PyUnicode_DecodeUTF8(value->as.string.text, (Py_ssize_t)value->as.string.length, "replace");
    case AKC_TUPLE: return tuple_from(plan, value);
    case AKC_LIST: return list_from(plan, value);
    case AKC_DICT: return dict_from(plan, value);
    default: return Py_NewRef(Py_None);
    }
}

bool update_lists(PyObject *plan, akc_value *changed) {
    for (size_t i = 0; i < changed->as.group.count; i++) {
        const akc_value *list = &changed->as.group.items[i];
        PyObject *items = items_from(plan, list, PyList_New, PyList_SetItem);
        bool is_set = items && PyList_SetSlice(list->owner, 0, PY_SSIZE_T_MAX, items) == 0;
        Py_XDECREF(items);
        if (!is_set) return false;
    }
    return true;
}
