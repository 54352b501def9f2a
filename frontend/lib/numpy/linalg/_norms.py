"""Norms and condition numbers."""

import _akc
from _akc import INF, cast, dtype_kind, float64, kind_of, refuse, select, unrolled

from numpy._broadcasting import apply
from numpy._creation import asarray
from numpy._products import reshaped
from numpy._reductions import any, max, min, sum
from numpy._shapes import axis_in, moveaxis
from numpy.linalg._decompositions import svdvals
from numpy.linalg._routines import LinAlgError, matrices, require_square
from numpy.linalg._solving import inverse

__all__ = ("cond", "matrix_norm", "norm", "vector_norm")


def _each(function, *operands):
    return apply(function, operands)


def _norm_type(x):
    return float64 if dtype_kind(x) in "biu" else _akc.dtype_of(_akc.real_part(x.dtype.type(0)))


def _sizes(x):
    return _each(lambda value: abs(float64(value) if dtype_kind(x) in "biu" else value), x)


def _square(value):
    if dtype_kind(value) == "c":
        return value.real * value.real + value.imag * value.imag
    return value * value if dtype_kind(value) == "f" else float64(value) * float64(value)


def _length(x, axes, keepdims):
    return _each(_akc.sqrt, sum(_each(_square, x), axes, keepdims=keepdims))


def _of_vectors(x, ord, axes, keepdims):
    if kind_of(ord) == "str":
        refuse(ValueError, f"Invalid norm order '{ord}' for vectors")
    if ord is None or ord == 2:
        return _length(x, axes, keepdims)
    if ord == INF:
        return max(_sizes(x), axes, keepdims=keepdims, initial=0)
    if ord == -INF:
        return min(_sizes(x), axes, keepdims=keepdims)
    if ord == 0:
        return sum(x != 0, axes, _norm_type(x), keepdims=keepdims)
    if ord == 1:
        return sum(_sizes(x), axes, keepdims=keepdims)
    power = cast(ord, _norm_type(x))
    total = sum(_each(lambda size: size**power, _sizes(x)), axes, keepdims=keepdims)
    return _each(lambda value: value ** (cast(1, power) / power), total)


def _of_matrices(x, ord):
    """Of those in the last two axes."""
    if ord is None or (kind_of(ord) == "str" and ord in ("fro", "f")):
        return _length(x, (-2, -1), False)
    if kind_of(ord) == "str":
        if ord != "nuc":
            raise ValueError("Invalid norm order for matrices.")
        return sum(svdvals(x), -1)
    if ord not in (1, -1, 2, -2, INF, -INF):
        raise ValueError("Invalid norm order for matrices.")
    values = svdvals(x) if ord in (2, -2) else sum(_sizes(x), -2) if ord in (1, -1) else sum(_sizes(x), -1)
    return max(values, -1, initial=0) if ord > 0 else min(values, -1)


def norm(x, ord=None, axis=None, keepdims=False):
    x = asarray(x)
    if axis is None and ord is None:
        return _length(x, None, keepdims)
    axes = unrolled(x.ndim) if axis is None else axis if kind_of(axis) == "tuple" else (axis,)
    axes = tuple(axis_in(x.ndim, one) for one in axes)
    if len(axes) == 1:
        return _of_vectors(x, ord, axes, keepdims)
    if len(axes) != 2:
        refuse(ValueError, "Improper number of dimensions to norm.", "np.linalg.vector_norm takes any axes")
    if axes[0] == axes[1]:
        refuse(ValueError, "Duplicate axes given.")
    norms = _of_matrices(x if axes == (x.ndim - 2, x.ndim - 1) else moveaxis(x, axes, (-2, -1)), ord)
    if not keepdims:
        return norms
    return reshaped(asarray(norms), tuple(1 if one in axes else x.shape[one] for one in unrolled(x.ndim)))


def vector_norm(x, /, *, axis=None, keepdims=False, ord=2):
    return _of_vectors(asarray(x), ord, axis, keepdims)


def matrix_norm(x, /, *, keepdims=False, ord="fro"):
    return norm(x, ord, (-2, -1), keepdims)


def _ratio(x, p):
    if p is None or (kind_of(p) == "number" and p in (2, -2)):
        s = svdvals(x)
        return max(s, -1) / min(s, -1) if p is None or p == 2 else min(s, -1) / max(s, -1)
    return _of_matrices(require_square(x), p) * _of_matrices(inverse(x, True), p)


def cond(x, p=None):
    x = matrices(x)
    if x.shape[-1] == 0 or x.shape[-2] == 0:
        raise LinAlgError("cond is not defined on empty arrays")

    def settled(ratio, has_nan):
        return select((ratio != ratio) & ~has_nan, cast(INF, ratio), ratio)

    return _each(settled, _ratio(x, p), any(x != x, (-2, -1)))
