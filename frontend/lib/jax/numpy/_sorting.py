"""Sorting, searching, counting and sets. A result whose length depends on the values may be given a `size`."""

import _akc
import numpy as np
from _akc import dtype_kind, is_jax_weak, kind_of, unrolled
from numpy._views import size_of

from jax._values import carrying, frozen, has_derivatives, inexact, operand, plain, promoted, promoting, tagged, to_jax
from jax.numpy._creation import zeros
from jax.numpy._shapes import take_along_axis
from jax.numpy._ufuncs import where

__all__ = (
    "argpartition",
    "argsort",
    "argwhere",
    "bincount",
    "digitize",
    "flatnonzero",
    "histogram",
    "histogram2d",
    "histogram_bin_edges",
    "interp",
    "intersect1d",
    "isin",
    "lexsort",
    "median",
    "nanmedian",
    "nanpercentile",
    "nanquantile",
    "nonzero",
    "partition",
    "percentile",
    "quantile",
    "searchsorted",
    "setdiff1d",
    "setxor1d",
    "sort",
    "sort_complex",
    "union1d",
    "unique",
    "unique_all",
    "unique_counts",
    "unique_inverse",
    "unique_values",
)


def argsort(a, axis=-1, *, kind=None, order=None, stable=True, descending=False):
    return tagged(np.argsort(frozen(to_jax(a)), axis, stable=True, descending=descending))


def sort(a, axis=-1, *, kind=None, order=None, stable=True, descending=False):
    a = to_jax(a)
    if has_derivatives(a):
        return take_along_axis(a, argsort(a, axis, descending=descending), axis, "clip")
    return tagged(np.sort(a, axis, descending=descending), is_jax_weak(a))


def argpartition(a, kth, axis=-1):
    return argsort(a, axis)


def partition(a, kth, axis=-1):
    return sort(a, axis)


def lexsort(keys, axis=-1):
    return tagged(np.lexsort(keys, axis))


def searchsorted(a, v, side="left", sorter=None, *, method="scan"):
    a, v = promoted((a, v))[1]
    return tagged(plain(operand(np.searchsorted(frozen(a), frozen(v), side, sorter)), _akc.int32))


def _sized(values, size, fill_value):
    """Cut or padded along its first axis."""
    if size is None:
        return values
    result = np.full((size, *values.shape[1:]), fill_value, values.dtype)
    count = min(len(values), len(result))
    result[:count] = values[:count]
    return result


def nonzero(a, *, size=None, fill_value=None):
    found = np.nonzero(frozen(operand(a)))
    fills = fill_value if kind_of(fill_value) == "tuple" else (0 if fill_value is None else fill_value,) * len(found)
    return tagged(tuple(_sized(found[axis], size, fills[axis]) for axis in unrolled(len(found))))


def flatnonzero(a, *, size=None, fill_value=None):
    return nonzero(np.ravel(operand(a)), size=size, fill_value=fill_value)[0]


def argwhere(a, *, size=None, fill_value=None):
    return tagged(np.stack(nonzero(a, size=size, fill_value=fill_value), 1))


def unique(
    ar,
    return_index=False,
    return_inverse=False,
    return_counts=False,
    axis=None,
    *,
    equal_nan=True,
    size=None,
    fill_value=None,
):
    found = np.unique(to_jax(ar), return_index, return_inverse, return_counts, axis, equal_nan=equal_nan)
    if size is None:
        return tagged(found)
    values, *rest = found if kind_of(found) == "tuple" else (found,)
    sized = (_sized(values, size, values[0] if fill_value is None else fill_value),)
    sized += (_sized(rest[0], size, rest[0][0]),) if return_index else ()
    sized += (rest[int(return_index)],) if return_inverse else ()
    sized += (_sized(rest[-1], size, 0),) if return_counts else ()
    return tagged(sized if len(sized) > 1 else sized[0])


def bincount(x, weights=None, minlength=0, *, length=None):
    """A negative value counts as 0, and one beyond the length is dropped."""
    x = to_jax(x)
    if dtype_kind(x) not in "biu" or x.ndim != 1:
        _akc.refuse(TypeError, f"bincount needs a vector of integers, not {_akc.describe(x)}")
    bins = np.maximum(plain(x, _akc.int64), 0)
    length = max(minlength, int(np.max(bins, initial=-1)) + 1) if length is None else length
    weights = to_jax(1 if weights is None else weights)
    return zeros(length, weights.dtype).at[bins].add(weights)


def histogram(a, bins=10, range=None, weights=None, density=None):
    a, weights = (*promoted((a,), inexact)[1], None) if weights is None else promoted((a, weights), inexact)[1]
    counts, edges = np.histogram(a, bins, range, density, weights)
    return tagged((plain(counts, a.dtype), plain(edges, a.dtype)))


def interp(x, xp, fp, left=None, right=None, period=None):
    x, xp = tuple(to_jax(part) for part in promoted((x, xp), inexact)[1])
    fp = tagged(promoted((fp,), inexact)[1][0])
    if period is not None:
        return tagged(plain(operand(np.interp(x, xp, fp, period=period)), _akc.promote_jax(x, fp)))
    if xp.shape != fp.shape or xp.ndim != 1:
        raise ValueError("xp and fp must be one-dimensional arrays of equal size")
    after = searchsorted(xp, x, "right").clip(1, len(xp) - 1)
    width = xp[after] - xp[after - 1]
    slope = (fp[after] - fp[after - 1]) / where(width == 0, 1, width)
    values = fp[after - 1] + (x - xp[after - 1]) * where(width == 0, 0, slope)
    if kind_of(left) != "str":
        values = where(x < xp[0], fp[0] if left is None else left, values)
    return values if kind_of(right) == "str" else where(x > xp[-1], fp[-1] if right is None else right, values)


def _as_rows(a, axes):
    """With the elements along some axes down the first."""
    moved = np.moveaxis(a, axes, unrolled(len(axes)))
    return tagged(moved.reshape(size_of(moved.shape[: len(axes)]), *moved.shape[len(axes) :]))


def _interpolated(rows, q, method):
    """The quantiles as arithmetic on a gather, which has derivatives."""
    place = to_jax(q).astype(rows.dtype) * (len(rows) - 1)
    below = place.astype(int)
    share = place - below
    if method != "linear":
        steps = (method == "higher") + 0.5 * (method == "midpoint")
        share = (share > 0.5) * 1.0 if method == "nearest" else (share > 0) * steps
    share = share[(..., *(None,) * (rows.ndim - 1))]
    return rows[below] * (1 - share) + rows.at[below + 1].get(mode="clip") * share


def quantile(a, q, axis=None, out=None, overwrite_input=False, method="linear", keepdims=False):
    a, q = tagged(promoted((a,), inexact)[1][0]), operand(q)
    values = plain(operand(np.quantile(frozen(a), frozen(q), axis, method=method, keepdims=keepdims)), a.dtype)
    if not has_derivatives(a):
        return tagged(values)
    axes = unrolled(a.ndim) if axis is None else axis if kind_of(axis) == "tuple" else (axis,)
    return tagged(carrying(values, _interpolated(sort(_as_rows(a, axes), 0), q, method).reshape(values.shape)))


def percentile(a, q, axis=None, out=None, overwrite_input=False, method="linear", keepdims=False):
    return quantile(a, operand(q) / 100, axis, method=method, keepdims=keepdims)


def median(a, axis=None, out=None, overwrite_input=False, keepdims=False):
    return quantile(a, 0.5, axis, keepdims=keepdims)


nanmedian = promoting(np.nanmedian, 1, inexact)
nanquantile = promoting(np.nanquantile, 1, inexact)
nanpercentile = promoting(np.nanpercentile, 1, inexact)
histogram_bin_edges = promoting(np.histogram_bin_edges, 1, inexact)
histogram2d = promoting(np.histogram2d, 2, inexact)
digitize = promoting(np.digitize, 2)
isin = promoting(np.isin, 2)
union1d = promoting(np.union1d, 2)
intersect1d = promoting(np.intersect1d, 2)
setdiff1d = promoting(np.setdiff1d, 2)
setxor1d = promoting(np.setxor1d, 2)
unique_all = promoting(np.unique_all)
unique_counts = promoting(np.unique_counts)
unique_inverse = promoting(np.unique_inverse)
unique_values = promoting(np.unique_values)
sort_complex = promoting(np.sort_complex)
