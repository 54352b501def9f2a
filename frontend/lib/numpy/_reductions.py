"""Sums, extremes, means and spreads. Here `sum`, `any`, `all`, `min` and `max` are NumPy's, not the built-ins."""

import _akc
from _akc import (
    INF,
    NAN,
    bool_,
    cast,
    dtype_kind,
    dtype_of,
    float64,
    int64,
    iota,
    kind_of,
    load,
    make_complex,
    map_elements,
    read,
    refuse,
    select,
    strides_of,
)

from numpy._broadcasting import apply, operand
from numpy._creation import asarray
from numpy._dtypes import dtype as as_dtype
from numpy._elementwise import isclose
from numpy._folding import (
    count_along,
    delivered,
    fold,
    fold_tensors,
    for_axes,
    is_unmasked,
    known_flag,
    mask_for,
    narrowed,
    reduce,
    stretched,
    sum_type,
    wide_type,
    without_nans,
)
from numpy._limits import iinfo
from numpy._scalar_functions import larger, larger_number, less, smaller, smaller_number, worst, worst_number
from numpy._shapes import as_vector
from numpy._strides import is_surely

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
    "count_nonzero",
    "max",
    "mean",
    "min",
    "nanargmax",
    "nanargmin",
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
    "var",
)

_FAR = 1 << 62  # beyond every position
_SEARCH_BLOCK = 1024
_FEW = 64  # so few elements are better fused with what makes them


def _add(x, y):
    return x + y


def _total_type(a, axis, dtype, out):
    """Under Numba's rules the total of a whole array of short unsigned integers is signed."""
    is_short = dtype_kind(a) == "u" and _akc.dtype_size(a) < 8
    return int64 if is_short and axis is None and dtype is None and _akc.caller_is_numba() else sum_type(a, dtype, out)


def sum(a, axis=None, dtype=None, out=None, keepdims=False, initial=None, where=True):
    a = asarray(a)
    return reduce(_add, 0, a, axis, _total_type(a, axis, dtype, out), out, keepdims, initial, where)


def prod(a, axis=None, dtype=None, out=None, keepdims=False, initial=None, where=True):
    a = asarray(a)
    return reduce(lambda x, y: x * y, 1, a, axis, _total_type(a, axis, dtype, out), out, keepdims, initial, where)


def any(a, axis=None, out=None, keepdims=False, *, where=True):
    return reduce(lambda x, y: x | y, False, a, axis, bool_, out, keepdims, None, where)


def all(a, axis=None, out=None, keepdims=False, *, where=True):
    return reduce(lambda x, y: x & y, True, a, axis, bool_, out, keepdims, None, where)


def count_nonzero(a, axis=None, *, keepdims=False):
    return sum(asarray(a, bool_), axis, int64, None, keepdims)


def _holds_nans(a):
    return dtype_kind(a) in "fc"


def nansum(a, axis=None, dtype=None, out=None, keepdims=False, initial=None, where=True):
    return sum(without_nans(a, 0), axis, dtype, out, keepdims, initial, where)


def nanprod(a, axis=None, dtype=None, out=None, keepdims=False, initial=None, where=True):
    return prod(without_nans(a, 1), axis, dtype, out, keepdims, initial, where)


# ---- Extremes


def _extreme(name, combine, neutral, a, axis, out, keepdims, initial, where):
    a = asarray(a)
    return reduce(combine, neutral(a.dtype, "max" in name), a, axis, None, out, keepdims, initial, where, name)


def bounds_of(a):
    """The least and the greatest element, in one pass. With no elements, the first is above the second."""
    return _akc.reduce_elements(
        lambda low, high, x, y: (smaller(low, x), larger(high, y)),
        (worst(a.dtype, False), worst(a.dtype, True)),
        read(a),
        read(a),
    )


def max(a, axis=None, out=None, keepdims=False, initial=None, where=True):
    return _extreme("maximum", larger, worst, a, axis, out, keepdims, initial, where)


def min(a, axis=None, out=None, keepdims=False, initial=None, where=True):
    return _extreme("minimum", smaller, worst, a, axis, out, keepdims, initial, where)


amax = max
amin = min


def ptp(a, axis=None, out=None, keepdims=False):
    a = asarray(a)
    return delivered(apply(lambda x, y: x - y, (max(a, axis, None, keepdims), min(a, axis, None, keepdims))), out)


def nanmax(a, axis=None, out=None, keepdims=False, initial=None, where=True):
    return _extreme("fmax", larger_number, worst_number, a, axis, out, keepdims, initial, where)


def nanmin(a, axis=None, out=None, keepdims=False, initial=None, where=True):
    return _extreme("fmin", smaller_number, worst_number, a, axis, out, keepdims, initial, where)


def _position_along(wants_larger, a, axes, keepdims):
    """A NaN stands in as the best of values, with a position that comes before every other."""
    positions = iota(a.shape, -1 if len(axes) == a.ndim else axes[0])
    values, best = read(a), worst(a.dtype, not wants_larger)
    if _holds_nans(a):
        positions = map_elements(lambda x, i: select(x != x, i - _FAR, i), a.shape, values, positions)
        values = map_elements(lambda x: select(x != x, best, x), a.shape, values)

    def combine(x, i, y, j):
        x_loses, y_loses = (less(x, y), less(y, x)) if wants_larger else (less(y, x), less(x, y))
        return select(x_loses, y, x), _akc.smaller(select(x_loses, _FAR, i), select(y_loses, _FAR, j))

    first = fold_tensors(combine, (worst(a.dtype, wants_larger), int64(_FAR)), axes, keepdims, values, positions)
    return apply(lambda i: i & (_FAR - 1), (first,)) if _holds_nans(a) else first


def _scan_for_best(wants_larger, vector, start, stop, first):
    """The position of the first NaN or best element, among `first` and a range that follows it."""
    best = load(vector, (first,))
    for i in range(start, stop):
        x = load(vector, (i,))
        if not (x <= best if wants_larger else x >= best):
            if best != best:
                break
            best, first = x, i
    return int64(first)


def _best_by_blocks(wants_larger, vector):
    """Positions make vectors slow, so this finds the best value of each block, and then searches one block."""
    count, start = len(vector) // _SEARCH_BLOCK, 0
    if count > 1:
        step = strides_of(vector)[0]
        strides = None if _akc.is_contiguous(vector) else (_SEARCH_BLOCK * step, step)
        blocks = _akc.view(vector, _akc.offset_of(vector), (count, _SEARCH_BLOCK), strides, vector.dtype)
        bests = (max if wants_larger else min)(blocks, 1)
        start = int(_scan_for_best(wants_larger, bests, 1, count, 0)) * _SEARCH_BLOCK
    first = _scan_for_best(wants_larger, vector, start + 1, _akc.smaller(start + _SEARCH_BLOCK, len(vector)), start)
    return _scan_for_best(wants_larger, vector, _akc.larger(count, 1) * _SEARCH_BLOCK, len(vector), first)


@_akc.compiled
def _first_largest(vector):
    return _best_by_blocks(True, vector)


@_akc.compiled
def _first_smallest(vector):
    return _best_by_blocks(False, vector)


def _position_of_extreme(wants_larger, a, axis, out, keepdims):
    """The first NaN, or else the first of the best."""
    a = asarray(a)
    if kind_of(axis) == "tuple":
        refuse(TypeError, "'tuple' object cannot be interpreted as an integer", "reshape those axes into one")

    def along(axes):
        if count_along(a.shape, axes) == 0:
            raise ValueError(f"attempt to get {'argmax' if wants_larger else 'argmin'} of an empty sequence")
        is_plain = len(axes) == a.ndim > 0 and not known_flag(keepdims, "keepdims") and dtype_kind(a) != "c"
        if is_plain and not is_surely(a.size <= _FEW) and not _akc.caller_is_parallel() and not _akc.on_gpu():
            return (_first_largest if wants_larger else _first_smallest)(as_vector(a))
        return _position_along(wants_larger, a, axes, keepdims)

    return delivered(for_axes(a.ndim, axis, along), out)


def argmax(a, axis=None, out=None, *, keepdims=False):
    return _position_of_extreme(True, a, axis, out, keepdims)


def argmin(a, axis=None, out=None, *, keepdims=False):
    return _position_of_extreme(False, a, axis, out, keepdims)


def _position_of_extreme_number(wants_larger, a, axis, out, keepdims):
    a = asarray(a)
    if _holds_nans(a) and a.size and any(all(a != a, axis)):
        raise ValueError("All-NaN slice encountered")
    return _position_of_extreme(wants_larger, without_nans(a, -INF if wants_larger else INF), axis, out, keepdims)


def nanargmax(a, axis=None, out=None, *, keepdims=False):
    return _position_of_extreme_number(True, a, axis, out, keepdims)


def nanargmin(a, axis=None, out=None, *, keepdims=False):
    return _position_of_extreme_number(False, a, axis, out, keepdims)


# ---- Means and spreads


def mean_type(a, dtype=None):
    return as_dtype(dtype) if dtype is not None else a.dtype if _holds_nans(a) else float64


def _count(a, axes, keepdims, where):
    """How many elements go into each result."""
    if is_unmasked(where):
        return count_along(a.shape, axes)
    return fold(_add, int64(0), mask_for(a.shape, where), axes, keepdims)


def ratio(total, count):
    if dtype_kind(total) == "c":
        return make_complex(ratio(total.real, count), ratio(total.imag, count))
    return total / cast(count, total) if dtype_kind(total) == "f" else cast(total / count, total)


def _mean_along(a, axes, dtype, keepdims, where):
    total = fold(_add, cast(0, wide_type(dtype)), read(a), axes, keepdims, where)
    return apply(ratio, (total, _count(a, axes, keepdims, where)))


def mean(a, axis=None, dtype=None, out=None, keepdims=False, *, where=True):
    a = asarray(a)
    dtype = mean_type(a, dtype)
    means = for_axes(a.ndim, axis, lambda axes: _mean_along(a, axes, dtype, keepdims, where))
    return delivered(narrowed(means, dtype), out)


def _squared_distance(x, centre):
    common = _akc.promote_types(x, centre)
    gap = cast(x, common) - cast(centre, common)
    return gap.real * gap.real + gap.imag * gap.imag if dtype_kind(gap) == "c" else gap * gap


def _spread(finish, a, axis, dtype, out, ddof, keepdims, where, centre, correction):
    """`finish` takes a sum of squared distances and its degrees of freedom."""
    if correction is not None and ddof != 0:
        raise ValueError("ddof and correction can't be provided simultaneously.")
    ddof = ddof if correction is None else correction
    is_numbas = dtype is None and axis is None and _akc.caller_is_numba()
    dtype = _akc.promote_types(a, float64) if is_numbas else mean_type(a, dtype)
    real = dtype_of(cast(0, dtype).real)

    def along(axes):
        middle = _mean_along(a, axes, dtype, len(axes) < a.ndim, where) if centre is None else operand(centre)
        if kind_of(middle) == "number":
            squares = map_elements(lambda x: _squared_distance(x, middle), a.shape, read(a))
        else:
            squares = map_elements(_squared_distance, a.shape, read(a), stretched(middle, a.shape))
        total = fold(_add, cast(0, wide_type(real)), squares, axes, keepdims, where)
        return apply(lambda x, count: cast(finish(x, count - ddof), real), (total, _count(a, axes, keepdims, where)))

    return delivered(for_axes(a.ndim, axis, along), out)


def _variance(total, freedom):
    return ratio(total, _akc.larger(freedom, 0))


def _variance_of_numbers(total, freedom):
    return select(freedom > 0, ratio(total, freedom), cast(NAN, total))


def _root(x):
    return _akc.sqrt(x if dtype_kind(x) == "f" else float64(x))


def var(a, axis=None, dtype=None, out=None, ddof=0, keepdims=False, *, where=True, mean=None, correction=None):
    return _spread(_variance, asarray(a), axis, dtype, out, ddof, keepdims, where, mean, correction)


def std(a, axis=None, dtype=None, out=None, ddof=0, keepdims=False, *, where=True, mean=None, correction=None):
    def deviation(total, freedom):
        return _root(_variance(total, freedom))

    return _spread(deviation, asarray(a), axis, dtype, out, ddof, keepdims, where, mean, correction)


def _numbers_of(a, where):
    """The mask that also leaves out the NaNs."""
    if not _holds_nans(a):
        return where
    return lambda: map_elements(lambda x, counts: (x == x) & counts, a.shape, read(a), mask_for(a.shape, where))


def nanmean(a, axis=None, dtype=None, out=None, keepdims=False, *, where=True):
    a = asarray(a)
    return mean(a, axis, dtype, out, keepdims, where=_numbers_of(a, where))


def nanvar(a, axis=None, dtype=None, out=None, ddof=0, keepdims=False, *, where=True, mean=None, correction=None):
    a = asarray(a)
    finish = _variance_of_numbers if _holds_nans(a) else _variance
    return _spread(finish, a, axis, dtype, out, ddof, keepdims, _numbers_of(a, where), mean, correction)


def nanstd(a, axis=None, dtype=None, out=None, ddof=0, keepdims=False, *, where=True, mean=None, correction=None):
    def deviation(total, freedom):
        return _root((_variance_of_numbers if _holds_nans(a) else _variance)(total, freedom))

    a = asarray(a)
    return _spread(deviation, a, axis, dtype, out, ddof, keepdims, _numbers_of(a, where), mean, correction)


# ---- Comparisons


def allclose(a, b, rtol=1e-05, atol=1e-08, equal_nan=False):
    return bool(all(isclose(a, b, rtol, atol, equal_nan)))


def array_equal(a1, a2, equal_nan=False):
    a1, a2 = asarray(a1), asarray(a2)
    return a1.shape == a2.shape and bool(all((a1 == a2) | ((a1 != a1) & (a2 != a2)) if equal_nan else a1 == a2))


def array_equiv(a1, a2):
    a1, a2 = asarray(a1), asarray(a2)
    fits = True
    for x, y in zip(a1.shape[::-1], a2.shape[::-1]):
        fits &= (x == y) | (x == 1) | (y == 1)
    return fits and bool(all(a1 == a2))
