"""Histograms and bin counts. A map finds each element's bin, or -1, and the bins are then tallied."""

from math import pi

import _akc
import _elementary
from _akc import (
    as_index,
    cast,
    describe,
    dtype_kind,
    fabs,
    float64,
    int64,
    is_constant,
    is_weak,
    kind_of,
    larger,
    load,
    offset_of,
    on_gpu,
    parallel_for,
    promote_types,
    refuse,
    runtime,
    select,
    smaller,
    view,
)

from numpy._broadcasting import apply, operand
from numpy._creation import asarray, checked_shape, zeros
from numpy._dtypes import result_type
from numpy._folding import known_flag
from numpy._quantiles import percentile
from numpy._reductions import bounds_of, mean_type, std, sum
from numpy._searching import as_vector, count_leading, steps_of
from numpy._shapes import ascontiguousarray, ravel
from numpy._spacing import linspace

__all__ = ("bincount", "histogram", "histogram2d", "histogram_bin_edges")

_WEIGHTS_AT_A_TIME = 65536  # NumPy's, which decides how the sums round


def _counts(bins, bin_count):
    checked_shape(bin_count, int64)
    if not on_gpu():
        return view(runtime("count_by_bin", bins, offset_of(bins), len(bins), bin_count), 0, (bin_count,), None, int64)
    counts = zeros(bin_count, int64)

    def count(i):
        place = load(bins, (i,))
        if (place >= 0) & (place < bin_count):
            _akc.atomic_add(counts, (place,), 1)

    parallel_for(bins.shape, count)
    return counts


def _sums(bins, bin_count, weights):
    checked_shape(bin_count, float64)
    _require_real(weights, "weights")
    if len(weights) != len(bins):
        raise ValueError("The weights and list don't have the same length.")
    weights = ascontiguousarray(weights, float64)
    sums = runtime("sum_by_bin", bins, offset_of(bins), len(bins), bin_count, weights, offset_of(weights))
    return view(sums, 0, (bin_count,), None, float64)


def _require_real(a, what):
    if dtype_kind(a) == "c":
        refuse(TypeError, f"{what} cannot be complex", "take their .real or their abs()")


def bincount(x, weights=None, minlength=0):
    is_nothing = kind_of(x) == "tuple" and len(x) == 0
    x = as_vector(x, int64 if is_nothing else None)
    if dtype_kind(x) not in "biu":
        refuse(
            TypeError,
            f"Cannot cast array data from {x.dtype!r} to dtype('int64') according to the rule 'safe'",
            "convert with .astype(int)",
        )
    if minlength < 0:
        raise ValueError("'minlength' must not be negative")
    bins = ascontiguousarray(x, int64)
    low, high = bounds_of(bins)
    if low < 0:
        raise ValueError("'list' argument must have no negative elements")
    bin_count = larger(as_index(smaller(high, 1 << 62)) + 1, as_index(minlength))
    if weights is None:
        return _counts(bins, bin_count)
    return _sums(bins, bin_count, as_vector(weights))


# ---- Edges


def _inexact(x):
    return x if dtype_kind(x) == "f" else float(x) if is_weak(x) else float64(x)


def _is_finite(x):
    return fabs(x) < _akc.INF


def _outer_edges(a, limits):
    if limits is None:
        low, high = bounds_of(a)
        first, last = select(
            a.size == 0, (_inexact(cast(0, low)), _inexact(cast(1, low))), (_inexact(low), _inexact(high))
        )
    else:
        first, last = limits
        first, last = _inexact(first), _inexact(last)
        if first > last:
            raise ValueError("max must be larger than min in range parameter.")
    if not (_is_finite(first) and _is_finite(last)):
        raise ValueError(f"{'autodetected' if limits is None else 'supplied'} range of [{first}, {last}] is not finite")
    return select(first == last, (first - 0.5, last + 0.5), (first, last))


def _estimated_width(rule, a):
    low, high = bounds_of(a)
    spread, count = float64(high) - float64(low), float64(a.size)
    if rule == "sqrt":
        return spread / _akc.sqrt(count)
    if rule == "sturges":
        return spread / (_elementary.log2(count) + 1.0)
    if rule == "rice":
        return spread / (2.0 * count ** (1.0 / 3))
    if rule == "scott":
        return (24.0 * pi**0.5 / count) ** (1.0 / 3.0) * float64(std(a))
    if rule == "fd":
        upper, lower = percentile(a, (75, 25))
        return 2.0 * (upper - lower) * count ** (-1.0 / 3.0)
    return smaller(larger(_estimated_width("fd", a), _estimated_width("sqrt", a) / 2), _estimated_width("sturges", a))


def _estimated_count(rule, a, limits, first, last):
    if not is_constant(rule) or rule not in ("auto", "fd", "rice", "scott", "sqrt", "sturges"):
        refuse(ValueError, "this is not a supported estimator for `bins`", "use auto, fd, rice, scott, sqrt or sturges")
    inside = a if limits is None else a[(a >= first) & (a <= last)]
    width = _estimated_width(rule, inside) if inside.size else 0.0
    if width == 0:
        return 1
    width = width if dtype_kind(a) == "f" else larger(width, 1.0)
    return as_index(int64(smaller(_akc.ceil((float64(last) - float64(first)) / width), 2.0**62)))


def _has_even_bins(bins):
    return kind_of(bins) == "str" or operand(bins).ndim == 0


def _given_edges(bins):
    edges = asarray(bins)
    if edges.ndim != 1:
        refuse(ValueError, "`bins` must be 1d, when an array")
    if len(edges) == 0:
        raise ValueError("`bins` must have an edge")
    _, falls, _ = steps_of(edges)
    if falls:
        raise ValueError("`bins` must increase monotonically, when an array")
    return edges


def _bin_count(bins):
    if dtype_kind(operand(bins)) not in "iu":
        refuse(TypeError, f"`bins` must be an integer, a string, or an array, not {describe(bins)}")
    count = as_index(operand(bins))
    if count < 1:
        raise ValueError("`bins` must be positive, when an integer")
    return smaller(count, 1 << 62)


def histogram_bin_edges(a, bins=10, range=None, weights=None):
    a = asarray(a)
    _require_real(a, "the values of a histogram")
    if not _has_even_bins(bins):
        return _given_edges(bins)
    if kind_of(bins) == "str" and weights is not None:
        refuse(TypeError, "Automated estimation of the number of bins is not supported for weighted data")
    first, last = _outer_edges(a, range)
    count = _estimated_count(bins, a, range, first, last) if kind_of(bins) == "str" else _bin_count(bins)
    edges = linspace(first, last, count + 1, dtype=float64 if _akc.caller_is_numba() else result_type(a, first, last))
    _, falls, stays = steps_of(edges)
    if (falls or stays) and not _akc.caller_is_numba():
        raise ValueError(f"Too many bins for data range. Cannot create {count} finite-sized bins.")
    return edges


# ---- Histograms


def _is_within(edges, x):
    return (x >= cast(load(edges, (0,)), x)) & (x <= cast(load(edges, (len(edges) - 1,)), x))


def _searched_bin(edges, x):
    """The last bin holds its right edge too."""
    x = cast(x, promote_types(edges, x))
    below = count_leading(len(edges) - 1, lambda i: cast(load(edges, (i,)), x) <= x)
    return int64(select(_is_within(edges, x), below - 1, -1))


def _even_bin(edges, x):
    """Arithmetic comes within one of the bin, and the edges settle it."""
    x, last = cast(x, edges.dtype), len(edges) - 2
    low, high = float64(load(edges, (0,))), float64(load(edges, (last + 1,)))
    guess = larger(smaller(int64((float64(x) - low) / (high - low) * (last + 1)), last), 0)
    guess += int64((x >= load(edges, (guess + 1,))) & (guess < last)) - int64(x < load(edges, (guess,)))
    return int64(select(_is_within(edges, x), guess, -1))


def _weighted_counts(bins, bin_count, weights):
    if dtype_kind(weights) == "c":
        parts = (_weighted_counts(bins, bin_count, weights.real), _weighted_counts(bins, bin_count, weights.imag))
        return apply(_akc.make_complex, parts)
    totals, weights = zeros(bin_count, weights.dtype), ascontiguousarray(weights, float64)
    for first in range(0, len(bins), _WEIGHTS_AT_A_TIME):
        part = slice(first, first + _WEIGHTS_AT_A_TIME)
        apply(lambda x, y: x + cast(y, x), (totals, _sums(bins[part], bin_count, weights[part])), totals)
    return totals


def _widths(edges):
    return apply(lambda high, low: float64(high - low), (edges[1:], edges[:-1]))


def histogram(a, bins=10, range=None, density=None, weights=None):
    a, weights = asarray(a), None if weights is None else asarray(weights)
    if weights is not None and weights.shape != a.shape:
        raise ValueError("weights should have the same shape as a.")
    edges = histogram_bin_edges(a, bins, range, weights)
    places = ravel(apply(lambda x: (_even_bin if _has_even_bins(bins) else _searched_bin)(edges, x), (operand(a),)))
    bin_count = len(edges) - 1
    counts = _counts(places, bin_count) if weights is None else _weighted_counts(places, bin_count, ravel(weights))
    if density is not None and known_flag(density, "density"):
        return counts / _widths(edges) / sum(counts), edges
    return counts, edges


def _edges_from(x, bins, limits):
    if not _has_even_bins(bins):
        return _given_edges(bins)
    return linspace(*_outer_edges(x, limits), _bin_count(bins) + 1)


def _edges_of_axis(x, axis, bins, ranges):
    """Two items in `bins` are one for each axis. Anything else is for both."""
    limits, kind = None if ranges is None else ranges[axis], kind_of(bins)
    if kind == "tuple":
        return _edges_from(x, bins[axis] if len(bins) == 2 else bins, limits)
    if kind not in ("list", "array") or (kind == "array" and bins.ndim == 0):
        return _edges_from(x, bins, limits)
    item = _akc.list_sample(bins) if kind == "list" else None
    if kind == "list" and kind_of(item) == "number" and dtype_kind(item) in "iu":
        dtype = mean_type(x) if limits is None else float64
        if len(bins) == 2:
            return asarray(_edges_from(x, bins[axis], limits), dtype)
        return _given_edges(asarray(bins, dtype))
    is_nested = kind_of(item) != "number" if kind == "list" else bins.ndim > 1
    if is_nested != (len(bins) == 2):
        raise ValueError("`bins` must be a tuple or a list with an item for each axis, or more than two edges")
    return _edges_from(x, bins[axis] if is_nested else bins, limits)


def histogram2d(x, y, bins=10, range=None, density=None, weights=None):
    x, y = as_vector(x), as_vector(y)
    dtype = promote_types(x, y)
    _require_real(dtype, "the values of a histogram")
    if len(x) != len(y):
        raise ValueError("x and y must have the same length.")
    x_edges = _edges_of_axis(asarray(x, dtype), 0, bins, range)
    y_edges = _edges_of_axis(asarray(y, dtype), 1, bins, range)
    rows, columns = checked_shape((len(x_edges) - 1, len(y_edges) - 1), float64)

    def cell_of(a, b):
        row, column = _searched_bin(x_edges, a), _searched_bin(y_edges, b)
        return select((row | column) < 0, int64(-1), row * columns + column)

    cells = apply(cell_of, (x, y))
    weights = None if weights is None else as_vector(weights)
    counts = (
        asarray(_counts(cells, rows * columns), float64) if weights is None else _sums(cells, rows * columns, weights)
    )
    counts = counts.reshape(rows, columns)
    if density is not None and known_flag(density, "density"):
        counts = counts / _widths(x_edges)[:, None] / _widths(y_edges) / sum(counts)
    return counts, x_edges, y_edges
