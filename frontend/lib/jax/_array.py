"""The attributes, methods and operators of a JAX array, which may be a number term."""

import _akc
import numpy as np
from _akc import as_host_array, as_jax, dtype_name, is_jax_weak, kind_of, refuse, shape_of
from _types import Dtype
from numpy._views import row, size_of

from jax import _indexing
from jax.numpy import _creation, _products, _reductions, _shapes, _sorting, _ufuncs

_OPERANDS = ("array", "number")


class ScalarType(Dtype):
    """jnp.float32 and its kin."""

    def _convert(self, x):
        return _creation.asarray(x, self)

    @property
    def dtype(self):
        return _akc.dtype_of(self)

    def __repr__(self):
        return f"<class 'jax.numpy.{dtype_name(self)}'>"

    __str__ = __repr__


@_akc.compiled
def _repr_of(a, ending):
    text = np.array2string(a, separator=", ", prefix="Array(", suffix=",") if a.size else f"[], shape={a.shape}"
    is_long = len(text) - text.rfind("\n") + len(ending) + 2 > np.get_printoptions()["linewidth"]
    return "Array(" + text + (",      " if is_long else ", ") + ending


class Array:
    _repr = "<class 'jax.Array'>"

    def __new__(cls, *args, **named):
        refuse(TypeError, "jax.Array cannot be instantiated", "use jnp.array() or jnp.zeros()")

    @property
    def shape(self):
        return shape_of(self) if kind_of(self) == "array" else ()

    @property
    def ndim(self):
        return _akc.tuple_length(self.shape)

    @property
    def size(self):
        return size_of(self.shape)

    @property
    def dtype(self):
        return _akc.dtype_of(self)

    @property
    def weak_type(self):
        return is_jax_weak(self)

    @property
    def itemsize(self):
        return _akc.dtype_size(self)

    @property
    def nbytes(self):
        return self.size * self.itemsize

    @property
    def at(self):
        return _indexing.At(self)

    @property
    def device(self):
        import jax

        return jax.devices()[0]

    def devices(self):
        return (self.device,)

    def __len__(self):
        if kind_of(self) == "number":
            refuse(TypeError, "len() of unsized object")
        return shape_of(self)[0]

    def __bool__(self):
        return bool(as_host_array(self))

    def _item(self, position):
        return as_jax(row(self, position), is_jax_weak(self))

    def __iter__(self):
        for position in range(len(self)):
            yield self._item(position)

    def __contains__(self, value):
        return bool((self == value).any())

    def __getitem__(self, index):
        return _indexing.get(self, index)

    def __operate__(symbol, left, right):
        if kind_of(left) in _OPERANDS and kind_of(right) in _OPERANDS:
            return _products.matmul(left, right) if symbol == "@" else _ufuncs.for_symbol(symbol)._apply((left, right))

    def __neg__(self):
        return _ufuncs.negative(self)

    def __pos__(self):
        return self

    def __invert__(self):
        return _ufuncs.invert(self)

    def __abs__(self):
        return _ufuncs.absolute(self)

    def __str__(self):
        return str(as_host_array(self))

    def __repr__(self):
        weakness = ", weak_type=True" if is_jax_weak(self) else ""
        return _repr_of(np.asarray(self), f"dtype={dtype_name(self)}{weakness})")

    def item(self, *index):
        return np.asarray(self).item(*index) if index else as_host_array(self).item()

    def tolist(self):
        return as_host_array(self).tolist()

    def block_until_ready(self):
        return self

    def copy(self, order=None):
        return self

    def is_ready(self):
        return True

    def view(self, dtype):
        return as_jax(as_host_array(self).view(dtype), False)

    def reshape(self, *shape, order="C"):
        return _shapes.reshape(self, shape[0] if len(shape) == 1 else shape, order)

    def transpose(self, *axes):
        return _shapes.transpose(self, axes[0] if len(axes) == 1 else axes or None)

    def conjugate(self):
        return _ufuncs.conjugate(self)

    def compress(self, condition, axis=None):
        return _shapes.compress(condition, self, axis)

    conj = conjugate
    T = property(_shapes.transpose)
    mT = property(_shapes.matrix_transpose)
    real = property(_ufuncs.real)
    imag = property(_ufuncs.imag)
    astype = _creation.astype
    clip = _ufuncs.clip
    round = _ufuncs.round
    choose = _shapes.choose
    diagonal = _shapes.diagonal
    flatten = ravel = _shapes.ravel
    repeat = _shapes.repeat
    squeeze = _shapes.squeeze
    swapaxes = _shapes.swapaxes
    take = _shapes.take
    dot = _products.dot
    all = _reductions.all
    any = _reductions.any
    argmax = _reductions.argmax
    argmin = _reductions.argmin
    cumprod = _reductions.cumprod
    cumsum = _reductions.cumsum
    max = _reductions.max
    mean = _reductions.mean
    min = _reductions.min
    prod = _reductions.prod
    ptp = _reductions.ptp
    std = _reductions.std
    sum = _reductions.sum
    trace = _reductions.trace
    var = _reductions.var
    argpartition = _sorting.argpartition
    argsort = _sorting.argsort
    nonzero = _sorting.nonzero
    searchsorted = _sorting.searchsorted
    sort = _sorting.sort
