/* From Python's objects to values. The exact built-in types and NumPy's are read here, and the rest are adapted. */
#include "python/native/native.h"

enum { DEEPEST_VALUE = 32, LONGEST_FROZEN_LIST = 64, NO_DTYPE = -1 };

/* ---- Luggage */

void luggage_start(Luggage *luggage) {
    luggage->next = luggage->bytes;
    luggage->end = luggage->bytes + sizeof luggage->bytes;
    luggage->held_count = luggage->list_count = 0;
    luggage->more = luggage->statics = luggage->finishes = NULL;
}

void luggage_end(Luggage *luggage) {
    for (int i = 0; i < luggage->held_count; i++) Py_DECREF(luggage->held[i]);
    Py_XDECREF(luggage->more);
    Py_XDECREF(luggage->statics);
    Py_XDECREF(luggage->finishes);
}

static bool append(PyObject **list, PyObject *object) {
    if (!*list) *list = PyList_New(0);
    return *list && PyList_Append(*list, object) == 0;
}

static bool hold(Luggage *luggage, PyObject *object) {
    if (luggage->held_count == HELD_IN_PLACE) return append(&luggage->more, object);
    Py_INCREF(object);
    luggage->held[luggage->held_count++] = object;
    return true;
}

/* Takes a new reference, or NULL, and gives it back as a borrowed one. */
static PyObject *keep(Luggage *luggage, PyObject *object) {
    bool is_held = object && hold(luggage, object);
    Py_XDECREF(object);
    return is_held ? object : NULL;
}

void *luggage_take(Luggage *luggage, size_t bytes) {
    enum { SMALLEST_BLOCK = 16 << 10 };
    bytes = (bytes + 15) & ~(size_t)15;
    if (bytes > (size_t)(luggage->end - luggage->next)) {
        size_t size = bytes < SMALLEST_BLOCK ? SMALLEST_BLOCK : bytes;
        PyObject *block = keep(luggage, PyByteArray_FromStringAndSize(NULL, (Py_ssize_t)size));
        if (!block) return NULL;
        luggage->next = PyByteArray_AsString(block);
        luggage->end = luggage->next + size;
    }
    luggage->next += bytes;
    return luggage->next - bytes;
}

/* ---- Numbers and arrays */

static int dtype_of(const PyArray_Descr *descr) {
    switch (descr->type_num) {
    case NPY_DOUBLE: return AKC_F64;
    case NPY_LONGLONG: return AKC_I64;
    case NPY_ULONGLONG: return AKC_U64;
    default: break;
    }
    for (int dtype = 0; dtype <= AKC_C128; dtype++)
        if (numpy_types[dtype] == descr->type_num) return dtype;
    return NO_DTYPE;
}

static bool from_integer(PyObject *object, akc_value *value) {
    int overflow;
    *value = (akc_value){AKC_NUMBER, AKC_I64, AKC_WEAK, .as.integer = PyLong_AsLongLongAndOverflow(object, &overflow)};
    if (!overflow) return true;
    value->dtype = AKC_U64;
    value->as.integer = (int64_t)PyLong_AsUnsignedLongLong(object);
    if (!PyErr_Occurred()) return true;
    PyErr_SetString(PyExc_OverflowError, "compiled code takes integers of at most 64 bits");
    return false;
}

static bool from_complex(PyObject *object, akc_value *value) {
    *value = (akc_value){AKC_NUMBER, AKC_C128, AKC_WEAK,
                         .as.number = {PyComplex_RealAsDouble(object), PyComplex_ImagAsDouble(object)}};
    return true;
}

static int scalar_dtype(PyObject *object) {
    PyArray_Descr *descr = PyArray_IsScalar(object, Generic) ? PyArray_DescrFromScalar(object) : NULL;
    int dtype = descr ? dtype_of(descr) : NO_DTYPE;
    Py_XDECREF((PyObject *)descr);
    return dtype;
}

static bool from_scalar(Luggage *luggage, PyObject *object, akc_dtype dtype, akc_value *value) {
    PyTypeObject *plain = dtype <= AKC_U64 ? &PyLong_Type : dtype <= AKC_F64 ? &PyFloat_Type : &PyComplex_Type;
    PyObject *number = PyObject_CallFunctionObjArgs((PyObject *)plain, object, NULL);
    bool is_read = number && value_from(luggage, number, value, 0);
    Py_XDECREF(number);
    value->dtype = dtype;
    value->flags = 0;
    return is_read;
}

static bool is_usable(PyArrayObject *array) {
    return PyArray_ISALIGNED(array) && PyArray_ISNOTSWAPPED(array) && dtype_of(PyArray_DESCR(array)) != NO_DTYPE;
}

static bool from_array(Luggage *luggage, PyArrayObject *array, akc_value *value) {
    int rank = PyArray_NDIM(array);
    int64_t *shape = luggage_take(luggage, 2 * (size_t)rank * sizeof *shape);
    if (!shape) return false;
    for (int axis = 0; axis < rank; axis++) {
        shape[axis] = PyArray_DIM(array, axis);
        shape[rank + axis] = PyArray_STRIDE(array, axis);
    }
    *value = (akc_value){AKC_ARRAY,
                         (akc_dtype)dtype_of(PyArray_DESCR(array)),
                         PyArray_ISWRITEABLE(array) ? 0 : AKC_READ_ONLY,
                         rank,
                         array,
                         .as.array = {PyArray_DATA(array), shape, shape + rank, NULL}};
    return hold(luggage, (PyObject *)array);
}

/* ---- Strings and groups */

static bool from_text(Luggage *luggage, PyObject *object, akc_kind kind, akc_value *value) {
    Py_ssize_t length = 0;
    const char *text = PyUnicode_AsUTF8AndSize(object, &length);
    *value = (akc_value){kind, .as.string = {text, (size_t)length}};
    return text && hold(luggage, object);
}

static akc_value *start_group(Luggage *luggage, akc_kind kind, Py_ssize_t count, akc_value *value) {
    akc_value *items = luggage_take(luggage, (size_t)count * sizeof *items);
    *value = (akc_value){kind, .as.group = {items, (size_t)count, NULL, NULL}};
    return items;
}

static bool from_sequence(Luggage *luggage, PyObject *object, akc_value *value, int depth) {
    bool is_list = PyList_Check(object);
    Py_ssize_t count = is_list ? PyList_Size(object) : PyTuple_Size(object);
    akc_value *items = start_group(luggage, is_list ? AKC_LIST : AKC_TUPLE, count, value);
    if (!items || !hold(luggage, object)) return false;
    value->owner = is_list ? object : NULL;
    luggage->list_count += is_list;
    for (Py_ssize_t i = 0; i < count; i++) {
        PyObject *item = is_list ? PyList_GetItem(object, i) : PyTuple_GetItem(object, i);
        if (!item || !value_from(luggage, item, &items[i], depth + 1)) return false;
    }
    return true;
}

static bool from_dict(Luggage *luggage, PyObject *object, akc_value *value, int depth) {
    PyObject *pairs = keep(luggage, PyDict_Items(object));
    Py_ssize_t count = pairs ? 2 * PyList_Size(pairs) : 0;
    akc_value *items = pairs ? start_group(luggage, AKC_DICT, count, value) : NULL;
    for (Py_ssize_t i = 0; items && i < count; i++)
        if (!value_from(luggage, PyTuple_GetItem(PyList_GetItem(pairs, i / 2), i % 2), &items[i], depth + 1))
            return false;
    return items != NULL;
}

/* ---- Everything else */

/* The plan's main module has a variable for it. */
static bool from_static(Luggage *luggage, PyObject *object, akc_value *value) {
    if (!append(&luggage->statics, object)) return false;
    PyObject *name = keep(luggage, PyUnicode_FromFormat("static%zd", PyList_Size(luggage->statics) - 1));
    return name && from_text(luggage, name, AKC_EXPRESSION, value);
}

/* A list's extra is a sample of its items, a tuple's is its names, and an array's is a function to call afterwards. */
static bool from_substitute(Luggage *luggage, PyObject *object, PyObject *extra, akc_value *value, int depth) {
    bool is_read = PyList_Check(object) || PyTuple_Check(object) ? from_sequence(luggage, object, value, depth)
                   : PyArray_Check(object) && is_usable((PyArrayObject *)object)
                       ? from_array(luggage, (PyArrayObject *)object, value)
                       : value_from(luggage, object, value, depth + 1);
    if (!is_read || extra == Py_None) return is_read;
    if (value->kind == AKC_TUPLE) return (value->as.group.names = PyUnicode_AsUTF8AndSize(extra, NULL)) != NULL;
    if (value->kind != AKC_LIST) return append(&luggage->finishes, extra);
    akc_value *sample = luggage_take(luggage, sizeof *sample);
    value->as.group.sample = sample;
    return sample && value_from(luggage, extra, sample, depth + 1);
}

static bool from_other(Luggage *luggage, PyObject *object, akc_value *value, int depth) {
    int dtype = scalar_dtype(object);
    if (dtype != NO_DTYPE) return from_scalar(luggage, object, (akc_dtype)dtype, value);
    PyObject *answer = hold(luggage, object) ? PyObject_CallFunctionObjArgs(hooks.adapt, object, NULL) : NULL;
    if (!keep(luggage, answer)) return false;
    if (answer == Py_None) return from_static(luggage, object, value);
    PyObject *substitute, *extra;
    unsigned flags;
    if (!PyArg_ParseTuple(answer, "OIO", &substitute, &flags, &extra) ||
        !from_substitute(luggage, substitute, extra, value, depth))
        return false;
    value->flags |= flags;
    return true;
}

bool value_from(Luggage *luggage, PyObject *object, akc_value *value, int depth) {
    PyTypeObject *type = Py_TYPE(object);
    if (type == &PyFloat_Type) {
        *value = (akc_value){AKC_NUMBER, AKC_F64, AKC_WEAK, .as.number.real = PyFloat_AsDouble(object)};
        return true;
    }
    if (type == &PyLong_Type) return from_integer(object, value);
    if (type == &PyArray_Type && is_usable((PyArrayObject *)object))
        return from_array(luggage, (PyArrayObject *)object, value);
    if (object == Py_None || type == &PyBool_Type) {
        *value = object == Py_None ? (akc_value){.kind = AKC_NONE}
                                   : (akc_value){AKC_NUMBER, AKC_B8, AKC_WEAK, .as.integer = object == Py_True};
        return true;
    }
    if (type == &PyComplex_Type) return from_complex(object, value);
    if (type == &PyUnicode_Type) return from_text(luggage, object, AKC_STRING, value);
    if (depth > DEEPEST_VALUE) {
        PyErr_SetString(PyExc_ValueError, "an argument is nested too deeply, or holds itself");
        return false;
    }
    if (type == &PyTuple_Type || type == &PyList_Type) return from_sequence(luggage, object, value, depth);
    return type == &PyDict_Type ? from_dict(luggage, object, value, depth) : from_other(luggage, object, value, depth);
}

void freeze_lists(akc_value *values, size_t count) {
    for (akc_value *value = values; value < values + count; value++) {
        if (value->kind != AKC_TUPLE && value->kind != AKC_LIST && value->kind != AKC_DICT) continue;
        if (value->kind == AKC_LIST && (value->flags || value->as.group.count > LONGEST_FROZEN_LIST)) continue;
        if (value->kind == AKC_LIST) value->flags = AKC_FROZEN;
        freeze_lists((akc_value *)value->as.group.items, value->as.group.count);
    }
}
