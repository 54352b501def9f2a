"""Reductions, running totals and statistics. Here `sum`, `any`, `all`, `min` and `max` are JAX's, not the built-ins.

Only sums are differentiated at the array stage, so other reductions take their derivatives from a sum.
"""

import _akc
import numpy as np
from _akc import cast, dtype_kind, dtype_size, select
from numpy._broadcasting import apply

from jax._values import (
    canonical,
    carrying,
    dtype_from,
    frozen,
    has_derivatives,
    inexact,
    operand,
    plain,
    promoted,
    promoting,
    refuse_out,
    tagged,
)

__all__ = (
    "all",
    "allclose",
    "amax",
    "amin",
    "any",
    "argmax",
    "argmin",
    "array_equal",
    "array_equiv",
    "average",
    "corrcoef",
    "count_nonzero",
    "cov",
    "cumprod",
    "cumsum",
    "cumulative_prod",
    "cumulative_sum",
    "diff",
    "ediff1d",
    "gradient",
    "max",
    "mean",
    "min",
    "nanargmax",
    "nanargmin",
    "nancumprod",
    "nancumsum",
    "nanmax",
    "nanmean",
    "nanmin",
    "nanprod",
    "nanstd",
    "nansum",
    "nanvar",
    "prod",
    "ptp",
    "std",
    "sum",
    "trace",
    "trapezoid",
    "var",
)


def _own(a, rule=None):
    return promoted((a,), rule)[1][0]


def _mask(where):
    return True if where is None else plain(operand(where), _akc.bool_)


def _axes(axis):
    return tuple(axis) if _akc.kind_of(axis) == "tuple" else axis


def _total_type(a, dtype, promote_integers=True):
    """Short integers are summed in the default integer type."""
    if dtype is not None or dtype_kind(a) in "fc" or not (promote_integers or dtype_kind(a) == "b"):
        return dtype_from(dtype, a)
    return canonical(_akc.uint64 if dtype_kind(a) == "u" else _akc.int64)


def _totalling(function):
    def call(a, axis=None, dtype=None, out=None, keepdims=False, initial=None, where=None, promote_integers=True):
        refuse_out(out)
        a = _own(a)
        dtype = _total_type(a, dtype, promote_integers)
        return tagged(function(a, _axes(axis), dtype, None, keepdims, initial, _mask(where)))

    return call


sum = _totalling(np.sum)
prod = _totalling(np.prod)
nansum = _totalling(np.nansum)
nanprod = _totalling(np.nanprod)


def _testing(function):
    def call(a, axis=None, out=None, keepdims=False, *, where=None):
        refuse_out(out)
        return tagged(function(_own(a), _axes(axis), None, keepdims, where=_mask(where)))

    return call


any = _testing(np.any)
all = _testing(np.all)


def _shared_among_ties(a, best, axis, keepdims, where):
    """Has the derivatives of the mean of the elements that equal the best."""
    level = best if keepdims or axis is None else np.expand_dims(best, axis)
    ties = apply(lambda x, y: x == y, (a, level))
    ties = ties if where is True else ties & where
    total = np.sum(apply(lambda x, tie: select(tie, x, cast(0, x)), (a, ties)), axis, keepdims=keepdims)
    return total / np.maximum(np.sum(ties, axis, a.dtype, keepdims=keepdims), 1)


def _extreme(function):
    def call(a, axis=None, out=None, keepdims=False, initial=None, where=None):
        refuse_out(out)
        own, (a,) = promoted((a,))
        axis, where = _axes(axis), _mask(where)
        best = function(frozen(a), axis, None, keepdims, None if initial is None else plain(initial, own), where)
        if dtype_kind(a) == "f" and has_derivatives(a):
            best = carrying(operand(best), _shared_among_ties(a, best, axis, keepdims, where))
        return tagged(best)

    return call


max = amax = _extreme(np.max)
min = amin = _extreme(np.min)
nanmax = _extreme(np.nanmax)
nanmin = _extreme(np.nanmin)


def ptp(a, axis=None, out=None, keepdims=False):
    return max(a, axis, out, keepdims) - min(a, axis, out, keepdims)


def _locating(function):
    def call(a, axis=None, out=None, keepdims=None):
        refuse_out(out)
        return tagged(function(frozen(_own(a)), axis, keepdims=bool(keepdims)))

    return call


argmax = _locating(np.argmax)
argmin = _locating(np.argmin)
nanargmax = _locating(np.nanargmax)
nanargmin = _locating(np.nanargmin)


def _averaging(function):
    def call(a, axis=None, dtype=None, out=None, keepdims=False, *, where=None):
        refuse_out(out)
        a = _own(a, inexact if dtype is None else lambda _: dtype_from(dtype))
        return tagged(function(a, _axes(axis), a.dtype, None, keepdims, where=_mask(where)))

    return call


mean = _averaging(np.mean)
nanmean = _averaging(np.nanmean)


def _spreading(function):
    def call(a, axis=None, dtype=None, out=None, ddof=0, keepdims=False, *, where=None, mean=None, correction=None):
        refuse_out(out)
        a = _own(a, inexact if dtype is None else lambda _: dtype_from(dtype))
        is_half = dtype_size(a) == 2
        wide, ddof = plain(a, _akc.float32) if is_half else a, ddof if correction is None else correction
        spread = function(wide, _axes(axis), None, None, ddof, keepdims, where=_mask(where), mean=mean)
        return tagged(plain(spread, a.dtype) if is_half else spread)

    return call


var = _spreading(np.var)
std = _spreading(np.std)
nanvar = _spreading(np.nanvar)
nanstd = _spreading(np.nanstd)


def _running(function):
    def call(a, axis=None, dtype=None, out=None):
        refuse_out(out)
        a = _own(a)
        return tagged(function(a, axis, _total_type(a, dtype, False)))

    return call


cumsum = _running(np.cumsum)
cumprod = _running(np.cumprod)
nancumsum = _running(np.nancumsum)
nancumprod = _running(np.nancumprod)


def cumulative_sum(x, /, *, axis=None, dtype=None, include_initial=False):
    x = _own(x)
    return tagged(np.cumulative_sum(x, axis=axis, dtype=_total_type(x, dtype), include_initial=include_initial))


def cumulative_prod(x, /, *, axis=None, dtype=None, include_initial=False):
    x = _own(x)
    return tagged(np.cumulative_prod(x, axis=axis, dtype=_total_type(x, dtype), include_initial=include_initial))


def trace(a, offset=0, axis1=0, axis2=1, dtype=None, out=None):
    return sum(np.diagonal(operand(a), offset, axis1, axis2), -1, dtype, out)


def _reduce_with(name, a, axis, dtype, keepdims, initial, where):
    """A ufunc's `reduce`."""
    if name in ("add", "multiply"):
        return (sum if name == "add" else prod)(a, axis, dtype, None, keepdims, initial, where)
    if name in ("maximum", "minimum"):
        return (max if name == "maximum" else min)(a, axis, None, keepdims, initial, where)
    ufunc = _akc.evaluate(name, "numpy")
    return tagged(ufunc.reduce(_own(a), axis, dtype, keepdims=keepdims, initial=initial, where=_mask(where)))


def diff(a, n=1, axis=-1, prepend=None, append=None):
    ends = tuple(x for x in (prepend, append) if x is not None)
    dtype, (a, *_) = promoted((a, *ends))
    before, after = tuple(None if x is None else plain(operand(x), dtype) for x in (prepend, append))
    return tagged(np.diff(a, n, axis, before, after))


def average(a, axis=None, weights=None, returned=False, keepdims=False):
    a, weights = (_own(a, inexact), None) if weights is None else promoted((a, weights), inexact)[1]
    return tagged(np.average(a, axis, weights, returned, keepdims=keepdims))


def trapezoid(y, x=None, dx=1.0, axis=-1):
    y, x = (_own(y, inexact), None) if x is None else promoted((y, x), inexact)[1]
    return tagged(np.trapezoid(y, x, plain(operand(dx), y.dtype), axis))


def cov(m, y=None, rowvar=True, bias=False, ddof=None, fweights=None, aweights=None):
    m, y = (_own(m, inexact), None) if y is None else promoted((m, y), inexact)[1]
    return tagged(np.cov(m, y, rowvar, bias, ddof, fweights, aweights, dtype=m.dtype))


def corrcoef(x, y=None, rowvar=True):
    x, y = (_own(x, inexact), None) if y is None else promoted((x, y), inexact)[1]
    return tagged(np.corrcoef(x, y, rowvar, dtype=x.dtype))


count_nonzero = promoting(np.count_nonzero)
allclose = promoting(np.allclose, 2)
array_equal = promoting(np.array_equal, 2)
array_equiv = promoting(np.array_equiv, 2)
ediff1d = promoting(np.ediff1d)
gradient = promoting(np.gradient, 1, inexact)
