"""Reductions and scans of whole arrays. Here `sum`, `any`, `all`, `min` and `max` are NumPy's, not the built-ins."""

import _akc
from _akc import (
    INF,
    NAN,
    bool_,
    cast,
    dtype_kind,
    float64,
    int64,
    iota,
    map_elements,
    read,
    reduce_elements,
    refuse,
    select,
    uint64,
)

from numpy._creation import asarray, empty
from numpy._dtypes import dtype as as_dtype
from numpy._dtypes import iinfo
from numpy._elementwise import isclose, isnan, larger, smaller
from numpy._shapes import axis_in

__all__ = (
    "all",
    "allclose",
    "amax",
    "amin",
    "any",
    "argmax",
    "argmin",
    "array_equal",
    "average",
    "count_nonzero",
    "cumprod",
    "cumsum",
    "max",
    "mean",
    "min",
    "nanmax",
    "nanmean",
    "nanmin",
    "nansum",
    "prod",
    "ptp",
    "std",
    "sum",
    "trapezoid",
    "var",
)


def _whole(a, axis):
    a = asarray(a)
    if axis is not None and (a.ndim > 1 or axis_in(a.ndim, axis) != 0):
        refuse(None, "reducing along an axis is not supported yet", "loop over the other axes, and reduce each slice")
    return a


def _fold(combine, identity, a, prepare=None):
    elements = map_elements(lambda x: cast(x if prepare is None else prepare(x), identity), a.shape, read(a))
    return reduce_elements(lambda x, y: (combine(x, y),), (identity,), elements)[0]


def _accumulator(a, dtype):
    if dtype is not None:
        return as_dtype(dtype)
    if dtype_kind(a) in "fc":
        return a.dtype
    is_unsigned = a.dtype is uint64 if _akc.caller_is_numba() else dtype_kind(a) == "u"
    return uint64 if is_unsigned else int64


def sum(a, axis=None, dtype=None):
    a = _whole(a, axis)
    return _fold(lambda x, y: x + y, cast(0, _accumulator(a, dtype)), a)


def prod(a, axis=None, dtype=None):
    a = _whole(a, axis)
    return _fold(lambda x, y: x * y, cast(1, _accumulator(a, dtype)), a)


def any(a, axis=None):
    return _fold(lambda x, y: x | y, bool_(False), _whole(a, axis))


def all(a, axis=None):
    return _fold(lambda x, y: x & y, bool_(True), _whole(a, axis))


def count_nonzero(a, axis=None):
    return _fold(lambda x, y: x + y, int64(0), _whole(a, axis), lambda x: x != 0)


def _worst(a, wants_larger):
    """The value that every element is at least as good as."""
    if dtype_kind(a) == "c":
        refuse(TypeError, "complex numbers have no order", "compare their np.abs")
    if dtype_kind(a) in "iu":
        return cast(iinfo(a.dtype).min if wants_larger else iinfo(a.dtype).max, a.dtype)
    return bool_(not wants_larger) if dtype_kind(a) == "b" else cast(-INF if wants_larger else INF, a.dtype)


def _extreme(a, wants_larger):
    if a.size == 0:
        raise ValueError(
            f"zero-size array to reduction operation {'maximum' if wants_larger else 'minimum'} which has no identity"
        )
    return _fold(larger if wants_larger else smaller, _worst(a, wants_larger), a)


def max(a, axis=None):
    return _extreme(_whole(a, axis), True)


def min(a, axis=None):
    return _extreme(_whole(a, axis), False)


def ptp(a, axis=None):
    return max(a, axis) - min(a, axis)


def _extreme_number(a, wants_larger):
    if dtype_kind(a) != "f" or a.size == 0:
        return _extreme(a, wants_larger)

    def better(x, y):
        return select((y > x if wants_larger else y < x) | (x != x), y, x)

    return _fold(better, cast(NAN, a.dtype), a)


def nanmax(a, axis=None):
    return _extreme_number(_whole(a, axis), True)


def nanmin(a, axis=None):
    return _extreme_number(_whole(a, axis), False)


def nansum(a, axis=None, dtype=None):
    a = _whole(a, axis)
    return _fold(lambda x, y: x + y, cast(0, _accumulator(a, dtype)), a, lambda x: select(x != x, cast(0, x), x))


amax = max
amin = min


def _position_of_extreme(a, wants_larger):
    """The first NaN, or else the first of the best."""
    if a.size == 0:
        raise ValueError(f"attempt to get {'argmax' if wants_larger else 'argmin'} of an empty sequence")

    def combine(x, i, y, j):
        beats = (y > x if wants_larger else y < x) | ((y != y) & (x == x))
        ties = (y == x) | ((y != y) & (x != x))
        return select(beats | (ties & (j < i)), (y, j), (x, i))

    return reduce_elements(combine, (_worst(a, wants_larger), int64(iinfo(int64).max)), read(a), iota(a.shape, -1))[1]


def argmax(a, axis=None):
    return _position_of_extreme(_whole(a, axis), True)


def argmin(a, axis=None):
    return _position_of_extreme(_whole(a, axis), False)


def _average_type(a, dtype):
    return float64 if dtype is None and dtype_kind(a) in "biu" else dtype


def mean(a, axis=None, dtype=None):
    a = _whole(a, axis)
    return sum(a, None, _average_type(a, dtype)) / a.size


def nanmean(a, axis=None, dtype=None):
    a = _whole(a, axis)
    return nansum(a, None, _average_type(a, dtype)) / (a.size - int(count_nonzero(isnan(a))))


def average(a, axis=None, weights=None):
    a = _whole(a, axis)
    if weights is None:
        return mean(a)
    weights = asarray(weights)
    if weights.shape != a.shape:
        raise TypeError("Axis must be specified when shapes of a and weights differ.")
    dtype = _akc.promote_types(a, weights) if dtype_kind(a) in "fc" else _akc.promote_types(weights, float64)
    total = sum(weights, None, dtype)
    if total == 0:
        raise ZeroDivisionError("Weights sum to zero, can't be normalized")
    return sum(asarray(a, dtype) * weights, None, dtype) / total


def var(a, axis=None, dtype=None, *, ddof=0):
    a = _whole(a, axis)
    centre = mean(a, None, _akc.promote_types(a, float64) if dtype is None and _akc.caller_is_numba() else dtype)

    def squared_distance(x):
        gap = cast(x, centre) - centre
        return gap.real * gap.real + gap.imag * gap.imag if dtype_kind(gap) == "c" else gap * gap

    return _fold(lambda x, y: x + y, cast(0, centre.real), a, squared_distance) / _akc.larger(a.size - ddof, 0)


def std(a, axis=None, dtype=None, *, ddof=0):
    return _akc.sqrt(var(a, axis, dtype, ddof=ddof))


def _scan(combine, identity, a, dtype):
    results = empty(a.size, _accumulator(a, dtype))
    running = cast(identity, results.dtype)
    for position, x in enumerate(a.flat):
        running = combine(running, cast(x, running))
        _akc.store(results, (position,), running)
    return results


def cumsum(a, axis=None, dtype=None):
    return _scan(lambda x, y: x + y, -0.0, _whole(a, axis), dtype)


def cumprod(a, axis=None, dtype=None):
    return _scan(lambda x, y: x * y, 1, _whole(a, axis), dtype)


def trapezoid(y, x=None, dx=1.0):
    y = asarray(y)
    if y.ndim != 1:
        refuse(None, "integrating along an axis is not supported yet", "call it on each row")
    widths = dx if x is None else asarray(x)[1:] - asarray(x)[:-1]
    return sum(widths * (y[1:] + y[:-1]) / 2.0)


def allclose(a, b, rtol=1e-05, atol=1e-08, equal_nan=False):
    return bool(all(isclose(a, b, rtol, atol, equal_nan)))


def array_equal(a1, a2, equal_nan=False):
    a1, a2 = asarray(a1), asarray(a2)
    return a1.shape == a2.shape and bool(all((a1 == a2) | (isnan(a1) & isnan(a2)) if equal_nan else a1 == a2))
