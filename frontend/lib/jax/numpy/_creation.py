"""Making arrays."""

import _akc
import numpy as np
from _akc import as_host_array, as_jax, cast, dtype_kind, is_jax_weak, kind_of, promote_jax, refuse, select
from numpy._creation import checked_shape
from numpy._views import tabulated

from jax._values import (
    canonical,
    common_type,
    convert,
    dtype_from,
    inexact,
    keeping_keys,
    moving,
    narrowing,
    operand,
    plain,
    promoted,
    promoting,
    tagged,
    to_jax,
)

__all__ = (
    "arange",
    "array",
    "asarray",
    "astype",
    "bartlett",
    "blackman",
    "c_",
    "copy",
    "diag",
    "diag_indices",
    "diag_indices_from",
    "diagflat",
    "empty",
    "empty_like",
    "eye",
    "fromfunction",
    "full",
    "full_like",
    "geomspace",
    "hamming",
    "hanning",
    "identity",
    "index_exp",
    "indices",
    "iterable",
    "ix_",
    "kaiser",
    "linspace",
    "load",
    "logspace",
    "meshgrid",
    "mgrid",
    "ogrid",
    "ones",
    "ones_like",
    "r_",
    "ravel_multi_index",
    "s_",
    "save",
    "tri",
    "tril",
    "tril_indices",
    "tril_indices_from",
    "triu",
    "triu_indices",
    "triu_indices_from",
    "unravel_index",
    "vander",
    "zeros",
    "zeros_like",
)


def _leaf_type(value):
    """The common type of the numbers in nested sequences, or None if there are none."""
    kind = kind_of(value)
    if kind == "tuple":
        common = None
        for item in value:
            own = _leaf_type(item)
            common = own if common is None else common if own is None else promote_jax(common, own)
        return common
    if kind == "list":
        return None if _akc.list_sample(value) is None else _leaf_type(_akc.list_sample(value))
    return promote_jax(0, 0) if kind == "range" else promote_jax(operand(value), value)


def asarray(a, dtype=None, order=None, *, copy=None, device=None):
    a = a.items if kind_of(a) == "LongTuple" else a
    if kind_of(a) in ("number", "array"):
        return to_jax(a) if dtype is None else convert(a, dtype_from(dtype))
    first = a[0] if kind_of(a) == "tuple" and a and dtype is None else None
    return keeping_keys(
        first, lambda: tagged(np.array(a, dtype_from(dtype, float if _leaf_type(a) is None else _leaf_type(a))))
    )


def array(object, dtype=None, copy=True, order="K", ndmin=0, *, device=None):
    a = asarray(object, dtype)
    return a[(None,) * (ndmin - a.ndim)] if ndmin > a.ndim else a


def astype(x, dtype, /, *, copy=False, device=None):
    return convert(x, dtype_from(dtype))


def copy(a, order=None):
    return to_jax(a)


def zeros(shape, dtype=None, *, device=None):
    return tagged(np.zeros(shape, dtype_from(dtype)))


empty = zeros


def ones(shape, dtype=None, *, device=None):
    return tagged(np.ones(shape, dtype_from(dtype)))


def full(shape, fill_value, dtype=None, *, device=None):
    value = asarray(fill_value, dtype)
    return tagged(np.full(shape, value), is_jax_weak(value))


def full_like(a, fill_value, dtype=None, shape=None, *, device=None):
    a = operand(a)
    value = convert(fill_value, promote_jax(a, a) if dtype is None else dtype_from(dtype))
    return full(a.shape if shape is None else shape, value)


def zeros_like(a, dtype=None, shape=None, *, device=None):
    return full_like(a, 0, dtype, shape)


empty_like = zeros_like


def ones_like(a, dtype=None, shape=None, *, device=None):
    return full_like(a, 1, dtype, shape)


def arange(start, stop=None, step=None, dtype=None, *, device=None):
    bounds = tuple(operand(x) for x in (start, stop, step) if x is not None)
    return tagged(np.arange(start, stop, step, dtype_from(dtype, common_type(*bounds))))


def linspace(start, stop, num=50, endpoint=True, retstep=False, dtype=None, axis=0, *, device=None):
    """It weighs the two ends, as JAX does, so the roundings are the same."""
    own, (first, last) = promoted((start, stop), inexact)
    working = own if dtype is None else inexact(dtype_from(dtype))
    first, last, count = plain(first, working), plain(last, working), _akc.as_index(num)
    if count < 0:
        raise ValueError(f"Number of samples, {count}, must be non-negative.")
    real = cast(0, _akc.dtype_of(working)).real
    steps = cast(count - 1 if endpoint else count, real)
    shares = tabulated(lambda i: select(i == 0, real, cast(i, real) / steps), checked_shape(count, working))
    shares = shares[(..., *(None,) * max(first.ndim, last.ndim))]
    points = first * (1 - shares) + last * shares
    points = np.floor(points) if dtype is not None and dtype_kind(dtype_from(dtype)) in "iu" else points
    points = tagged(plain(np.moveaxis(points, 0, axis), dtype_from(dtype, working)))
    return (points, tagged((last - first) / steps)) if retstep else points


def logspace(start, stop, num=50, endpoint=True, base=10.0, dtype=None, axis=0):
    return asarray(base ** linspace(start, stop, num, endpoint, axis=axis), dtype)


def geomspace(start, stop, num=50, endpoint=True, dtype=None, axis=0):
    own, ends = promoted((start, stop), inexact)
    return tagged(np.geomspace(*ends, num, endpoint, dtype_from(dtype, own), axis))


def eye(N, M=None, k=0, dtype=None, *, device=None):
    return tagged(np.eye(N, M, k, dtype_from(dtype)))


def identity(n, dtype=None):
    return eye(n, dtype=dtype)


def tri(N, M=None, k=0, dtype=None):
    return tagged(np.tri(N, M, k, dtype_from(dtype, _akc.float32)))


def meshgrid(*xi, copy=True, sparse=False, indexing="xy"):
    return tagged(np.meshgrid(*(to_jax(x) for x in xi), indexing=indexing, sparse=sparse))


def indices(dimensions, dtype=None, sparse=False):
    return tagged(np.indices(dimensions, dtype_from(dtype, int), sparse))


def fromfunction(function, shape, *, dtype=float, **kwargs):
    return function(
        *(tagged(np.indices(shape, dtype_from(dtype))[axis]) for axis in _akc.unrolled(len(shape))), **kwargs
    )


class _Subscripted:
    _find: object

    def __getitem__(self, key):
        return tagged(self._find()[key])


mgrid = _Subscripted(lambda: np.mgrid)
ogrid = _Subscripted(lambda: np.ogrid)
r_ = _Subscripted(lambda: np.r_)
c_ = _Subscripted(lambda: np.c_)
s_ = np.s_
index_exp = np.index_exp

diag = moving(np.diag)
diagflat = moving(np.diagflat)
tril = moving(np.tril)
triu = moving(np.triu)
vander = promoting(np.vander)
ix_ = narrowing(np.ix_)
diag_indices = narrowing(np.diag_indices)
diag_indices_from = narrowing(np.diag_indices_from)
tril_indices = narrowing(np.tril_indices)
tril_indices_from = narrowing(np.tril_indices_from)
triu_indices = narrowing(np.triu_indices)
triu_indices_from = narrowing(np.triu_indices_from)
unravel_index = narrowing(np.unravel_index)
ravel_multi_index = narrowing(np.ravel_multi_index)
bartlett = narrowing(np.bartlett)
blackman = narrowing(np.blackman)
hamming = narrowing(np.hamming)
hanning = narrowing(np.hanning)
kaiser = narrowing(np.kaiser)
iterable = np.iterable


def load(file, mmap_mode=None, allow_pickle=False):
    return asarray(np.load(file, mmap_mode, allow_pickle))


save = np.save
