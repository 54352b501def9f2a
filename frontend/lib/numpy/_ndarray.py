"""The attributes, methods and operators of an array."""

import _akc
from _akc import describe, dtype_kind, dtype_size, kind_of, load, offset_of, refuse, shape_of, strides_of

from numpy import (
    _creation,
    _elementwise,
    _flat,
    _left_out,
    _masks,
    _products,
    _reductions,
    _repeating,
    _scans,
    _searching,
    _selecting,
    _shapes,
    _sorting,
    _views,
)
from numpy._broadcasting import assign_to
from numpy._dtypes import dtype as as_dtype

_OPERANDS = ("array", "number", "list", "tuple", "range")


class _Flags:
    c_contiguous: bool
    f_contiguous: bool
    _description = "set of array flags"

    @property
    def contiguous(self):
        return self.c_contiguous

    def __setattr__(self, name, value):
        if name != "writeable":
            refuse(None, f"setting flags.{name} is not supported", "leave it out")

    def __getitem__(self, name):
        if name not in ("C", "C_CONTIGUOUS", "F", "F_CONTIGUOUS"):
            refuse(KeyError, "this flag is not supported", 'use "C_CONTIGUOUS" or "F_CONTIGUOUS"')
        return self.c_contiguous if name in ("C", "C_CONTIGUOUS") else self.f_contiguous


class Array:
    _repr = "<class 'numpy.ndarray'>"

    def __new__(cls, shape, dtype=None, *, order="C"):
        return _creation.empty(shape, dtype, order)

    @property
    def shape(self):
        return shape_of(self)

    @property
    def ndim(self):
        return _akc.tuple_length(shape_of(self))

    @property
    def size(self):
        return _views.size_of(shape_of(self))

    @property
    def dtype(self):
        return _akc.dtype_of(self)

    @property
    def itemsize(self):
        return dtype_size(self)

    @property
    def nbytes(self):
        return self.size * dtype_size(self)

    @property
    def strides(self):
        return tuple(stride * _views.scalar_size(self) for stride in strides_of(self))

    @property
    def flags(self):
        return _Flags(_shapes.has_c_order(self), _shapes.has_c_order(self.T))

    @property
    def T(self):
        return _shapes.transpose(self)

    @property
    def flat(self):
        return _flat.Flat(self)

    @property
    def real(self):
        return _views.component(self, 0) if dtype_kind(self) == "c" else self

    @property
    def imag(self):
        return _views.component(self, 1) if dtype_kind(self) == "c" else _creation.zeros_like(self)

    def __setattr__(self, name, value):
        if name == "real" or (name == "imag" and dtype_kind(self) == "c"):
            assign_to(self.real if name == "real" else self.imag, value)
        elif name == "flat":
            self.flat[:] = value
        else:
            hint = "write a = a.view(dtype)" if name == "dtype" else "assign to its elements: a[...] = value"
            refuse(None, f"assigning to .{name} of {describe(self)} is not supported", hint)

    _with_shape = _shapes.reshaped_in_place

    def __len__(self):
        if not shape_of(self):
            refuse(TypeError, "a 0-D array has no len()")
        return shape_of(self)[0]

    def __bool__(self):
        if self.size != 1:
            raise ValueError(
                "The truth value of an array with more or less than one element is ambiguous. Use a.any() or a.all()"
            )
        return self.item() != 0

    _item = _views.row

    def __iter__(self):
        for position in range(len(self)):
            yield _views.row(self, position)

    def __contains__(self, value):
        return bool((self == value).any())

    def __getitem__(self, index):
        part = _views.subview(self, index)
        if shape_of(part) or any(entry is ... for entry in _views.entries_of(index)):
            return part
        return load(part, ())

    def __setitem__(self, index, value):
        assign_to(_views.subview(self, index), value)

    def __operate__(symbol, left, right):
        if symbol in ("==", "!=") and (left is None or right is None):
            refuse(None, "comparing the elements of an array with None is not supported", "write `is None`")
        if kind_of(left) in _OPERANDS and kind_of(right) in _OPERANDS:
            return _products.matmul(left, right) if symbol == "@" else _elementwise.operate(symbol, left, right)

    def __operate_in_place__(self, symbol, operand):
        if symbol == "@":
            _elementwise.positive(_products.matmul(self, operand), self)
        else:
            _elementwise.operate(symbol, self, operand, self)

    def __neg__(self):
        return _elementwise.negative(self)

    def __pos__(self):
        return _elementwise.positive(self)

    def __invert__(self):
        return _elementwise.invert(self)

    def __abs__(self):
        return _elementwise.absolute(self)

    def _format(self, as_repr):
        layout = (self.ndim, offset_of(self), *shape_of(self), *strides_of(self))
        return _akc.runtime("format_array", self, _akc.dtype_code(self), as_repr, *layout)

    def __str__(self):
        return self._format(False)

    def __repr__(self):
        return self._format(True)

    def item(self, *index):
        if index:
            index = index[0] if len(index) == 1 else index
            return (self[index] if kind_of(index) == "tuple" else self.flat[index]).item()
        if self.size != 1:
            raise ValueError("can only convert an array of size 1 to a Python scalar")
        return load(self, (0,) * self.ndim).item()

    def tolist(self):
        if self.ndim == 0:
            return self.item()
        return [part.item() if self.ndim == 1 else part.tolist() for part in self]

    def copy(self, order="C"):
        return _creation.array(self, order=order)

    def astype(self, dtype, order=None, casting="unsafe", subok=True, copy=True):
        _creation.require_castable(self.dtype, as_dtype(dtype), casting)
        return _creation.array(self, as_dtype(dtype), copy=copy, order=order)

    def view(self, dtype=None):
        return self if dtype is None else _shapes.reinterpreted(self, dtype)

    def setflags(self, write=None):
        """No array is protected from writes, so a program that keeps its word sees no difference."""

    def fill(self, value):
        assign_to(self, value)

    def reshape(self, *shape, order="C", copy=None):
        return _shapes.reshape(self, shape[0] if len(shape) == 1 else shape, order, copy=copy)

    def transpose(self, *axes):
        return _shapes.transpose(self, axes[0] if len(axes) == 1 else axes or None)

    def flatten(self, order="C"):
        return _shapes.ravel(_shapes.in_order(self, order).copy())

    def put(self, indices, values, mode="raise"):
        _selecting.put(self, indices, values, mode)

    def compress(self, condition, axis=None, out=None):
        return _selecting.compress(condition, self, axis, out)

    def tobytes(self):
        return bytes(self)

    def conjugate(self):
        return _elementwise.conjugate(self) if dtype_kind(self) == "c" else self

    conj = conjugate
    diagonal = _shapes.diagonal
    ravel = _shapes.ravel
    squeeze = _shapes.squeeze
    swapaxes = _shapes.swapaxes
    repeat = _repeating.repeat
    nonzero = _masks.nonzero
    take = _selecting.take
    choose = _selecting.choose
    mT = property(_shapes.matrix_transpose)
    dot = _products.dot
    trace = _products.trace
    clip = _elementwise.clip
    round = _elementwise.round
    all = _reductions.all
    any = _reductions.any
    argmax = _reductions.argmax
    argmin = _reductions.argmin
    cumprod = _scans.cumprod
    cumsum = _scans.cumsum
    max = _reductions.max
    mean = _reductions.mean
    min = _reductions.min
    prod = _reductions.prod
    std = _reductions.std
    sum = _reductions.sum
    var = _reductions.var
    sort = _sorting.sort_in_place
    argsort = _sorting.argsort
    partition = _sorting.partition_in_place
    argpartition = _sorting.argpartition
    searchsorted = _searching.searchsorted
    base = _left_out.method("base", "ask np.shares_memory(a, b)")
    ctypes = data = _left_out.method("ctypes or .data", "pass the array itself")
    resize = _left_out.method("resize", "write a = np.resize(a, shape), or copy it into np.zeros(shape)")
    tofile = dump = _left_out.method("tofile or .dump", _left_out.advice("save"))
