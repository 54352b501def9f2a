"""Warp's arrays.

An array of numbers, vectors or matrices wraps the NumPy array that `.numpy()` gives, and another for its gradient. An
array of structs has one such array for each field, so that its loads vectorise and each buffer holds one type.
"""

from _akc import (
    as_index,
    atomic,
    caller_is_warp,
    cast,
    checked_index,
    describe,
    dtype_kind,
    dtype_of,
    dtype_size,
    fields_of,
    int32,
    is_constant,
    is_contiguous,
    is_instance,
    kind_of,
    load,
    make,
    offset_of,
    parallel_for,
    refuse,
    shape_of,
    store,
    strides_of,
    tuple_length,
    unrolled,
    view,
)
from numpy import _creation as numpy
from numpy._views import entries_of, shape_from, size_of, subview

from warp._devices import Device
from warp._recording import recorded
from warp._scalars import for_caller
from warp._structs import Struct, for_host, map_fields, position_of
from warp._types import converted, name_of
from warp._values import combine, flat_path, is_fixed

MOST_AXES = 4
_ATOMIC_OPERATORS = (("+", "add"), ("-", "sub"), ("&", "and"), ("|", "or"), ("^", "xor"))


def inner_shape(dtype):
    return () if kind_of(dtype) == "dtype" else dtype._shape_


def scalar_type(dtype):
    return dtype if kind_of(dtype) == "dtype" else dtype._scalar_type_


def _counts(numbers):
    return tuple(int32(x) for x in numbers) if caller_is_warp() else numbers


def _nothing(dtype, ndim):
    return numpy.empty((0,) * ndim + inner_shape(dtype), scalar_type(dtype))


def wrap(data, dtype, requires_grad=False):
    """An array over NumPy's, whose last axes are those of the element, in C order."""
    ndim = data.ndim - len(inner_shape(dtype))
    if not 1 <= ndim <= MOST_AXES:
        refuse(ValueError, f"a Warp array has from 1 to {MOST_AXES} dimensions, not {ndim}")
    has_gradient = bool(requires_grad)
    shape = tuple(extent * has_gradient for extent in shape_of(data)[:ndim]) + inner_shape(dtype)
    return Array(data, numpy.zeros(shape, dtype_of(data)), dtype, has_gradient, True)


def allocate(shape, dtype, requires_grad):
    """Filled with zeros."""
    if kind_of(dtype) == "StructType":
        return StructArray(map_fields(lambda field: allocate(shape, field, requires_grad), dtype._fields))
    if kind_of(dtype) == "ArrayType":
        refuse(None, "an array of structs that hold arrays is not supported", "keep an offset into one array instead")
    return wrap(numpy.zeros(shape_from(shape) + inner_shape(dtype), scalar_type(dtype)), dtype, requires_grad)


def map_arrays(function, value):
    """The value, with function(array) for each array of numbers, vectors or matrices in it."""
    if kind_of(value) == "tuple":
        return tuple(map_arrays(function, part) for part in value)
    if is_instance(value, Struct):
        return map_fields(lambda field: map_arrays(function, field), value)
    if kind_of(value) == "StructArray":
        return StructArray(map_arrays(function, value._fields))
    return function(value) if kind_of(value) == "Array" else value


def is_array(x):
    return is_instance(x, AnyArray)


def require_array(x, what):
    if not is_array(x):
        refuse(TypeError, f"{what} needs a Warp array, not {describe(x)}", "make one with wp.array")


class ArrayType:
    dtype: type  # None for any
    _axes: tuple  # a None for each
    _description = "array type"

    @property
    def ndim(self):
        return tuple_length(self._axes)

    def _name(self):
        return f"array{'' if self.ndim == 1 else f'{self.ndim}d'}[{name_of(self.dtype)}]"

    def includes(self, value):
        return is_array(value) and value.ndim == self.ndim and (self.dtype is None or value.dtype is self.dtype)

    def _zero(self):
        """What stands for None."""
        if self.dtype is None:
            refuse(TypeError, "None cannot stand for an array of Any", "pass an empty array")
        empty = allocate((0,) * self.ndim, self.dtype, False)
        return map_arrays(lambda a: Array(a._data, a._gradient, a.dtype, False, False), empty)

    def _adopt(self, value, what):
        if kind_of(value) != "array":
            return self._zero() if kind_of(value) == "none" else value
        dtype = dtype_of(value) if self.dtype is None else self.dtype
        fits = kind_of(dtype) != "StructType" and dtype_of(value) == scalar_type(dtype)
        if not fits or value.ndim != self.ndim + len(inner_shape(dtype)):
            refuse(TypeError, f"{what} must be {self._name()}, not {describe(value)}", "convert it with wp.array")
        require_elements(value, dtype)
        return wrap(value, dtype)


def require_elements(data, dtype):
    """For a NumPy array whose memory is to be used as it stands."""
    inner = inner_shape(dtype)
    if inner and shape_of(data)[-len(inner) :] != inner:
        raise RuntimeError(f"an array of shape {shape_of(data)} does not hold elements of the type {name_of(dtype)}")
    if inner and not is_contiguous(data) and strides_of(data)[-len(inner) :] != (*inner[1:], 1):
        raise RuntimeError(f"the numbers of each {name_of(dtype)} must be next to each other in memory")


class AnyArray:
    _description = "Warp array"
    _only_reads = True
    _is_key_by_identity = True
    device = Device()

    def _type(self):
        return ArrayType(self.dtype, (None,) * self.ndim)

    @property
    def ndim(self):
        return tuple_length(self._shape)

    @property
    def shape(self):
        return _counts(self._shape)

    @property
    def size(self):
        return _counts((size_of(self._shape),))[0]

    def __len__(self):
        return self.shape[0]

    def __bool__(self):
        return self._exists

    def _is(self, other):
        """So `a is None` is a test at run time, and the library asks kind_of instead."""
        return other is None and not self._exists

    def _names_element(self, index):
        return len(index) == self.ndim and all(kind_of(entry) == "number" for entry in index)

    def _checked(self, index):
        checked = ()
        for axis in unrolled(self.ndim):
            checked += (checked_index(index[axis], self._shape[axis], axis),)
        return checked

    def __getitem__(self, index):
        index = entries_of(index)
        if self._names_element(index):
            return for_host(self._load(self._checked(index)))
        if len(index) > self.ndim:
            refuse(IndexError, f"too many indices: the array has {self.ndim} dimensions, but {len(index)} were given")
        for entry in index:
            if kind_of(entry) not in ("number", "slice"):
                refuse(IndexError, f"a Warp array takes integers and slices as indices, not {describe(entry)}")
        return self._viewed(lambda data, _: subview(data, index))

    def _updated(self, path, symbol, value):
        if kind_of(path[0]) == "str":
            return self._with_attribute(path, symbol, value)
        index = entries_of(path[0])
        if self._names_element(index):
            self._change(self._checked(index), path[1:], symbol, value)
        elif path[1:]:
            self[index]._updated(path[1:], symbol, value)
        else:
            refuse(IndexError, f"assigning to an element of this array needs {self.ndim} integer indices")

    def _with_attribute(self, path, symbol, value):
        if path[0] == "grad" and path[1:]:
            return self.grad._updated(path[1:], symbol, value)
        if path[0] == "requires_grad":
            return map_arrays(lambda a: a._requiring(bool(value)), self)
        if path[0] != "grad" or kind_of(self) != "Array":
            refuse(AttributeError, f"assigning to .{path[0]} of a Warp array is not supported", "make a new array")
        gradient = converted(value, self._type(), "the gradient")
        if gradient._exists and gradient._shape != self._shape:
            raise ValueError(f"a gradient of shape {gradient._shape} does not fit an array of shape {self._shape}")
        return Array(self._data, gradient._data, self.dtype, gradient._exists, True)

    def _viewed(self, function):
        """The array over function(data, element's shape), whose gradient is the same view of this one's."""
        return map_arrays(lambda a: a._view(function), self)

    @property
    def grad(self):
        if is_constant(self.requires_grad) and not self.requires_grad:
            return None
        return map_arrays(
            lambda a: Array(a._gradient, _nothing(a.dtype, a.ndim), a.dtype, False, a.requires_grad), self
        )

    def zero_(self):
        map_arrays(lambda a: recorded(lambda: a._data.fill(0)), self)

    def fill_(self, value):
        recorded(lambda: self._fill(value))

    def _fill(self, value):
        if kind_of(value) == "number" and kind_of(self.dtype) != "StructType":
            self._data.fill(cast(value, self._data))
        else:
            element = converted(value, self.dtype, "the value")
            parallel_for(self._shape, lambda *index: self._change(index, (), None, element))

    def assign(self, src):
        from warp._creation import array, copy

        copy(self, src if is_array(src) else array(src, self.dtype))

    def reshape(self, shape):
        return self._viewed(lambda data, inner: data.reshape(shape_from(shape) + inner, copy=False))

    def flatten(self):
        return self.reshape(size_of(self._shape))

    def transpose(self, axes=None):
        order = unrolled(self.ndim)[::-1] if axes is None else shape_from(axes)
        return self._viewed(lambda data, _: data.transpose(order + unrolled(data.ndim)[self.ndim :]))

    def contiguous(self):
        from warp._creation import clone

        return clone(self) if not self.is_contiguous else self

    def to(self, device, requires_grad=None):
        """All arrays are on one device."""
        return self if requires_grad is None else self._with_attribute(("requires_grad",), None, requires_grad)

    def list(self):
        flat = self.contiguous().flatten()
        return [flat[i] for i in range(len(flat))]

    def __str__(self):
        return str(self.numpy()) if self._exists else "None"

    def __repr__(self):
        return f"array(shape={self._shape}, dtype={name_of(self.dtype)})"


class Array(AnyArray):
    _data: object
    _gradient: object  # empty, unless requires_grad
    dtype: type
    requires_grad: bool
    _exists: bool  # false where Warp has None: an argument or a field with no array, or a missing gradient

    @property
    def _shape(self):
        return shape_of(self._data)[: self._data.ndim - len(inner_shape(self.dtype))]

    @property
    def strides(self):
        return tuple(stride * dtype_size(self._data) for stride in strides_of(self._data)[: self.ndim])

    @property
    def is_contiguous(self):
        return self._data.flags.c_contiguous

    def _require_existing(self):
        if not self._exists:
            raise AttributeError("this array is None; if it is a gradient, make its array with requires_grad=True")

    def numpy(self):
        self._require_existing()
        return self._laid_out(inner_shape(self.dtype))

    _plain = _as_numpy = numpy

    def view(self, dtype):
        from warp._types import element_type

        dtype, inner = element_type(dtype), inner_shape(self.dtype)
        if kind_of(dtype) == "StructType" or dtype_size(scalar_type(dtype)) != dtype_size(self._data):
            refuse(TypeError, f"an array of {name_of(self.dtype)} cannot be viewed as {name_of(dtype)}")

        def recast(data):
            wanted = inner_shape(dtype)
            data = data.reshape(shape_of(data)[: self.ndim] + wanted, copy=False) if inner and wanted else data
            return data.view(scalar_type(dtype))

        require_elements(recast(self._data), dtype)
        gradient = recast(self._gradient)
        return Array(recast(self._data), gradient, dtype, self.requires_grad, self._exists)

    def _requiring(self, wanted):
        return self if wanted == self.requires_grad else wrap(self._data, self.dtype, wanted)

    def _view(self, function):
        inner = inner_shape(self.dtype)
        data = function(self._data, inner)
        if caller_is_warp():
            return Array(data, data, self.dtype, False, self._exists)
        if self.requires_grad:
            return Array(data, function(self._gradient, inner), self.dtype, True, self._exists)
        return Array(data, _nothing(self.dtype, data.ndim - len(inner)), self.dtype, False, self._exists)

    def _laid_out(self, inner):
        """The data, with constants for the extents and strides within an element."""
        data = self._data
        if not inner:
            return data
        strides = None if is_contiguous(data) else (*strides_of(data)[: self.ndim], *inner[1:], 1)
        return view(data, offset_of(data), self._shape + inner, strides, data)

    def _load(self, index):
        if kind_of(self.dtype) == "dtype":
            return load(self._data, index)
        data, items = self._laid_out((self.dtype._length_,)), ()
        for i in unrolled(self.dtype._length_):
            items += (load(data, (*index, i)),)
        return make(self.dtype._class, items, self.dtype._axes)

    def _part(self, path):
        """Where a part of an element starts, and its type."""
        from warp._values import Quaternion, Vector, fixed_type

        if not path:
            return 0, self.dtype
        start, dtype, shape = 0, scalar_type(self.dtype), inner_shape(self.dtype)
        if shape == (7,) and kind_of(path[0]) == "str" and path[0] in ("p", "q"):
            start, shape, path = (0, (3,), path[1:]) if path[0] == "p" else (3, (4,), path[1:])
            if not path:
                return start, fixed_type(Quaternion if start else Vector, dtype, *shape)
        steps = flat_path(path)
        if len(steps) > len(shape):
            refuse(IndexError, f"too many indices for an element of the type {name_of(self.dtype)}")
        for axis in unrolled(len(steps)):
            start += checked_index(steps[axis], shape[axis], axis) * size_of(shape[axis + 1 :])
        return start, dtype if len(steps) == len(shape) else fixed_type(Vector, dtype, shape[1])

    def _each_scalar(self, index, path, value, action):
        """Gives action(data, index, number) for the scalars of a value, as a value of the same type."""
        start, dtype = self._part(path)
        value = converted(value, dtype, "the value for this array")
        if kind_of(self.dtype) == "dtype":
            return action(self._data, index, value)
        data = self._laid_out((self.dtype._length_,))
        if not is_fixed(value):
            return action(data, (*index, start), value)
        answers = ()
        for i in unrolled(dtype._length_):
            answers += (action(data, (*index, start + i), value._items[i]),)
        return make(dtype._class, answers, dtype._axes)

    def _atomic(self, name, index, path, value):
        return self._each_scalar(index, path, value, lambda data, place, x: atomic(name, data, place, x))

    def _change(self, index, path, symbol, value):
        for operator, name in _ATOMIC_OPERATORS:
            if symbol == operator and (operator in "+-" or dtype_kind(self._data) in "iu"):
                self._atomic(name, index, path, value)
                return
        if symbol is not None and path:
            value, path = self._load(index)._updated(path, symbol, value), ()
        elif symbol is not None:
            value = combine(symbol, self._load(index), value)
        self._each_scalar(index, path, value, store)


class StructArray(AnyArray):
    _fields: Struct  # each field is an array

    @property
    def _first(self):
        return fields_of(self._fields)[0]

    _shape = property(lambda self: self._first._shape)
    _exists = property(lambda self: self._first._exists)
    requires_grad = property(lambda self: self._first.requires_grad)
    is_contiguous = property(lambda self: self._first.is_contiguous)

    @property
    def dtype(self):
        from warp._structs import StructType

        return StructType(map_fields(lambda field: field.dtype, self._fields))

    def numpy(self):
        return Table(map_fields(lambda field: field.numpy(), self._fields), (None,) * self.ndim)

    def _load(self, index):
        return map_fields(lambda field: field._load(index), self._fields)

    def _change(self, index, path, symbol, value):
        if path:
            fields_of(self._fields)[position_of(self._fields, path[0])]._change(index, path[1:], symbol, value)
            return
        whole = converted(value, self.dtype, "the value for this array")
        map_fields(lambda field, part: field._change(index, (), symbol, part), self._fields, whole)


class Table:
    """Stands for NumPy's structured array, or for one of its elements."""

    _columns: Struct
    _axes: tuple
    _description = "NumPy view of an array of structs"

    @property
    def shape(self):
        return fields_of(self._columns)[0].shape[: len(self._axes)]

    def __len__(self):
        return self.shape[0] if self._axes else len(fields_of(self._columns))

    def __iter__(self):
        return (self[i] for i in range(len(self))) if self._axes else fields_of(self._columns)

    def __getitem__(self, key):
        if kind_of(key) == "str":
            return fields_of(self._columns)[position_of(self._columns, key)]
        if not self._axes:
            return fields_of(self._columns)[key]
        kept = self._axes[sum(kind_of(entry) == "number" for entry in entries_of(key)) :]
        return Table(map_fields(lambda column: column[key], self._columns), kept)

    def __setitem__(self, key, value):
        if kind_of(key) != "str":
            refuse(None, "assigning a whole struct through .numpy() is not supported", 'assign a field: a["x"][i] = 1')
        self[key][...] = value

    def __str__(self):
        if self._axes:
            return "[" + " ".join([str(row) for row in self]) + "]"
        return "(" + ", ".join(tuple(str(field) for field in self)) + ")"
