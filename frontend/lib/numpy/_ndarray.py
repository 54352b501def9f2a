"""The attributes, methods and operators of an array."""

import _akc
from _akc import describe, dtype_kind, dtype_size, kind_of, load, offset_of, refuse, shape_of, strides_of
from numpy import _creation, _elementwise, _reductions, _views
from numpy._broadcasting import assign_to
from numpy._dtypes import dtype as as_dtype


class _Flags:
    c_contiguous: bool


class Array:
    def __new__(cls, shape, dtype=None):
        return _creation.empty(shape, dtype)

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
        return tuple(stride * (dtype_size(self) // _views.parts_of(self)) for stride in strides_of(self))

    @property
    def flags(self):
        return _Flags(_views.has_c_order(self))

    @property
    def T(self):
        return _views.transpose(self)

    @property
    def flat(self):
        return _views.Flat(self)

    @property
    def real(self):
        return _views.component(self, 0) if dtype_kind(self) == "c" else self

    @property
    def imag(self):
        return _views.component(self, 1) if dtype_kind(self) == "c" else _creation.zeros_like(self)

    def __setattr__(self, name, value):
        if name not in ("real", "imag") or dtype_kind(self) != "c":
            refuse(
                None,
                f"assigning to .{name} of {describe(self)} is not supported",
                "use a = a.reshape(shape), or a[...] = value",
            )
        assign_to(_views.component(self, int(name == "imag")), value)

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
        return load(part, ()) if part.ndim == 0 and index is not ... else part

    def __setitem__(self, index, value):
        assign_to(_views.subview(self, index), value)

    def __operate__(symbol, left, right):
        if all(kind_of(x) in ("array", "number", "list", "tuple", "range") for x in (left, right)):
            return _elementwise.operate(symbol, left, right)

    def __operate_in_place__(self, symbol, operand):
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

    def item(self):
        if self.size != 1:
            raise ValueError("can only convert an array of size 1 to a Python scalar")
        return load(self, (0,) * self.ndim).item()

    def tolist(self):
        if self.ndim == 0:
            return self.item()
        return [part.item() if self.ndim == 1 else part.tolist() for part in self]

    def copy(self):
        return _creation.converted(self, self.dtype)

    def astype(self, dtype, *, copy=True):
        return _creation.array(self, as_dtype(dtype), copy=copy)

    def fill(self, value):
        assign_to(self, value)

    def reshape(self, *shape):
        return _views.reshape(self, shape[0] if len(shape) == 1 else shape)

    def transpose(self, *axes):
        return _views.transpose(self, axes[0] if len(axes) == 1 and kind_of(axes[0]) == "tuple" else axes or None)

    def flatten(self):
        return _views.ravel(self.copy())

    ravel = _views.ravel
    swapaxes = _views.swapaxes
    clip = _elementwise.clip
    conj = conjugate = _elementwise.conjugate
    round = _elementwise.round
    all = _reductions.all
    any = _reductions.any
    argmax = _reductions.argmax
    argmin = _reductions.argmin
    cumsum = _reductions.cumsum
    max = _reductions.max
    mean = _reductions.mean
    min = _reductions.min
    prod = _reductions.prod
    std = _reductions.std
    sum = _reductions.sum
    var = _reductions.var
