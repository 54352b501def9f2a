"""Medians, quantiles and percentiles, which read a few places of each partly sorted line."""

import _akc
from _akc import (
    NAN,
    as_index,
    cast,
    ceil,
    dtype_kind,
    float64,
    floor,
    int64,
    is_constant,
    is_weak,
    kind_of,
    larger,
    load,
    promote_types,
    refuse,
    select,
    smaller,
    unrolled,
)

from numpy._broadcasting import operand
from numpy._creation import asarray
from numpy._folding import count_along, delivered, for_axes, known_flag, shape_without, wide_type
from numpy._reductions import mean_type, ratio
from numpy._searching import count_leading
from numpy._shapes import ravel, transpose
from numpy._sorting import sorted_rows
from numpy._views import tabulated

__all__ = ("median", "nanmedian", "nanpercentile", "nanquantile", "percentile", "quantile")

# The methods of Hyndman and Fan that differ only in a constant: (alpha, beta).
_PLOTTING_POSITIONS = (
    ("interpolated_inverted_cdf", 0, 1),
    ("hazen", 0.5, 0.5),
    ("weibull", 0, 0),
    ("median_unbiased", 1 / 3.0, 1 / 3.0),
    ("normal_unbiased", 3 / 8.0, 3 / 8.0),
)
_DISCRETE = ("lower", "higher", "nearest", "inverted_cdf", "closest_observation")


def _lines(a, axes):
    """The array with the axes merged into one, which comes last."""
    if len(axes) == a.ndim:
        return ravel(a)
    order = (*(axis for axis in unrolled(a.ndim) if axis not in axes), *axes)
    moved = a if order == unrolled(a.ndim) else transpose(a, order)
    return moved if len(axes) == 1 else moved.reshape((*shape_without(a.shape, axes), count_along(a.shape, axes)))


def _summarise(summary, dtype, leading, fractions, skips_nans, a, axis, keepdims):
    """Calls summary(element_at, count, *index) for each index of the leading shape and each line.

    It may read the places between the two fractions of the way along the sorted line, and their neighbours.
    """

    missing = cast(_akc.make_complex(NAN, NAN), dtype)

    def along(axes):
        lines = _lines(a, axes)
        length = lines.shape[-1]
        first, last = as_index(int64(fractions[0] * length)) - 2, as_index(int64(fractions[1] * length)) + 2
        ordered = sorted_rows(lines, (larger(first, 0), smaller(last, length - 1)))

        def result_at(*index):
            def element_at(place):
                return load(ordered, (*index[len(leading) :], place))

            count = length
            if dtype_kind(a) in "fc" and length > 0 and element_at(length - 1) != element_at(length - 1):
                count = count_leading(length, lambda i: element_at(i) == element_at(i)) if skips_nans else 0
            return cast(summary(element_at, count, *index[: len(leading)]), dtype) if count > 0 else missing

        shape = (*leading, *lines.shape[:-1])
        results = tabulated(result_at, shape) if shape else result_at()
        if known_flag(keepdims, "keepdims"):
            return asarray(results).reshape((*leading, *shape_without(a.shape, axes, True)))
        return results

    return for_axes(a.ndim, axis, along)


def _median(skips_nans, a, axis, out, keepdims):
    a = asarray(a)
    dtype = promote_types(a, float64) if _akc.caller_is_numba() and axis is None else mean_type(a)

    def middle(element_at, count):
        low, high = cast(element_at((count - 1) >> 1), wide_type(dtype)), cast(element_at(count >> 1), wide_type(dtype))
        return select(count & 1, low, ratio(low + high, 2))

    return delivered(_summarise(middle, dtype, (), (0.5, 0.5), skips_nans, a, axis, keepdims), out)


def median(a, axis=None, out=None, overwrite_input=False, keepdims=False):
    return _median(False, a, axis, out, keepdims)


def nanmedian(a, axis=None, out=None, overwrite_input=False, keepdims=False):
    return _median(True, a, axis, out, keepdims)


def _position(method, count, q):
    """Where the quantile lies among the sorted elements. A fraction of a place means between two."""
    plain, share = (count - 1) * q, count * q
    if method in ("linear", "lower", "higher", "nearest"):
        return (
            plain
            if method == "linear"
            else (floor if method == "lower" else ceil if method == "higher" else _akc.rint)(plain)
        )
    if method == "midpoint":
        return 0.5 * (floor(plain) + ceil(plain))
    if method == "inverted_cdf":
        return ceil(share - 1)
    if method == "averaged_inverted_cdf":
        return select(share - 1 == floor(share - 1), share - 0.5, ceil(share - 1))
    if method == "closest_observation":
        return _akc.rint(share) - 1
    for name, alpha, beta in _PLOTTING_POSITIONS:
        if method == name:
            return share + (alpha + q * (1 - alpha - beta)) - 1
    refuse(ValueError, f"'{method}' is not a valid method", 'use one of NumPy\'s, such as "linear" or "nearest"')


def _between(low, high, weight, dtype):
    """Works from the nearer end, so that each end is met exactly."""
    gap = cast(high - low, dtype) if dtype_kind(low) == "f" else cast(high, dtype) - cast(low, dtype)
    from_low, from_high = (
        cast(low, dtype) + gap * cast(weight, dtype),
        cast(high, dtype) - gap * cast(1 - weight, dtype),
    )
    return select(weight >= 0.5, from_high, from_low)


def _checked_range(q, whole):
    low, high = 1.0, 0.0
    for one in (q,) if kind_of(q) == "number" else q.flat:
        if not 0 <= one <= whole:
            raise ValueError(f"{'Quantiles' if whole == 1 else 'Percentiles'} must be in the range [0, {whole}]")
        low, high = smaller(low, float64(one) / whole), larger(high, float64(one) / whole)
    return low, high


def _quantile_type(a, q, axis):
    if _akc.caller_is_numba() and axis is None:
        return float64
    return mean_type(a) if is_weak(q) else promote_types(a, mean_type(q))


def _quantile(whole, skips_nans, a, q, axis, out, method, keepdims):
    a, q = asarray(a), operand(q)
    if dtype_kind(a) == "c":
        refuse(TypeError, "a must be an array of real numbers")
    if kind_of(method) != "str" or not is_constant(method):
        refuse(TypeError, "the method must be a string that is known at compile time")
    is_discrete = method in _DISCRETE or (method == "linear" and whole == 1 and dtype_kind(q) != "f")
    dtype = a.dtype if is_discrete else _quantile_type(a, q, axis)
    fractions = _checked_range(q, whole)
    if not skips_nans and for_axes(a.ndim, axis, lambda axes: count_along(a.shape, axes)) == 0:
        raise IndexError("index -1 is out of bounds for axis 0 with size 0")

    def at_quantile(element_at, count, *index):
        position = _position(method, count, float64(load(q, index) if index else q) / whole)
        position = smaller(larger(position, 0.0), float64(count - 1))
        place = as_index(int64(position))
        if is_discrete:
            return element_at(place)
        return _between(element_at(place), element_at(smaller(place + 1, count - 1)), position - place, dtype)

    return delivered(_summarise(at_quantile, dtype, q.shape, fractions, skips_nans, a, axis, keepdims), out)


def quantile(a, q, axis=None, out=None, overwrite_input=False, method="linear", keepdims=False):
    return _quantile(1, False, a, q, axis, out, method, keepdims)


def nanquantile(a, q, axis=None, out=None, overwrite_input=False, method="linear", keepdims=False):
    return _quantile(1, True, a, q, axis, out, method, keepdims)


def percentile(a, q, axis=None, out=None, overwrite_input=False, method="linear", keepdims=False):
    return _quantile(100, False, a, q, axis, out, method, keepdims)


def nanpercentile(a, q, axis=None, out=None, overwrite_input=False, method="linear", keepdims=False):
    return _quantile(100, True, a, q, axis, out, method, keepdims)
