"""Weighted averages, covariance and correlation."""

from _akc import (
    cast,
    dtype_kind,
    float64,
    kind_of,
    larger,
    make_complex,
    promote_types,
    refuse,
    select,
    sqrt,
    unrolled,
)

from numpy._broadcasting import apply
from numpy._creation import asarray, full
from numpy._dtypes import dtype as as_dtype
from numpy._folding import count_along, for_axes, known_flag
from numpy._joining import concatenate
from numpy._reductions import any, mean, ratio, sum
from numpy._shapes import axis_in, diagonal, transpose

__all__ = ("average", "corrcoef", "cov")


def _aligned_weights(weights, a, axis, axes):
    """The weights, with as many axes as the array."""
    if axis is None:
        if weights.ndim != a.ndim:
            refuse(TypeError, "Axis must be specified when shapes of a and weights differ.")
        if weights.shape != a.shape:
            raise TypeError("Axis must be specified when shapes of a and weights differ.")
        return weights
    mismatch = "Shape of weights must be consistent with shape of a along specified axis."
    if weights.ndim == a.ndim:
        if weights.shape != a.shape:
            raise ValueError(mismatch)
        return weights
    given = tuple(axis_in(a.ndim, one) for one in axis) if kind_of(axis) == "tuple" else axes
    if weights.ndim != len(given):
        refuse(ValueError, mismatch)
    if weights.shape != tuple(a.shape[one] for one in given):
        raise ValueError(mismatch)
    ordered = transpose(weights, tuple(given.index(one) for one in axes)) if given != axes else weights
    return ordered[tuple(slice(None) if one in axes else None for one in unrolled(a.ndim))]


def _weighted_average(a, axes, weights, keepdims):
    dtype = promote_types(a, weights) if dtype_kind(a) in "fc" else promote_types(weights, float64)
    totals = sum(weights, axes, dtype, None, keepdims)
    if any(totals == 0):
        raise ZeroDivisionError("Weights sum to zero, can't be normalized")
    products = apply(lambda x, weight: cast(x, dtype) * cast(weight, dtype), (a, weights))
    return sum(products, axes, None, None, keepdims) / totals, totals


def average(a, axis=None, weights=None, returned=False, *, keepdims=False):
    a = asarray(a)

    def along(axes):
        if weights is None:
            means, totals = mean(a, axes, None, None, keepdims), count_along(a.shape, axes)
        else:
            means, totals = _weighted_average(a, axes, _aligned_weights(asarray(weights), a, axis, axes), keepdims)
        if not known_flag(returned, "returned"):
            return means
        return means, full(means.shape, totals, means.dtype) if means.ndim else cast(totals, means)

    return for_axes(a.ndim, axis, along)


def _variables(m, rowvar, name, dtype):
    """A row for each variable."""
    if m.ndim > 2:
        refuse(ValueError, f"{name} has more than 2 dimensions")
    m = asarray(m, dtype)
    if m.ndim < 2:
        return m.reshape(1, m.size)
    return m if rowvar or (name == "y" and len(m) == 1) else m.T


def _sample_weights(weights, name, count):
    weights = asarray(weights, float64)
    if weights.ndim != 1:
        refuse(RuntimeError, f"cannot handle multidimensional {name}")
    if name == "fweights" and any(weights != weights.round()):
        raise TypeError("fweights must be integer")
    if len(weights) != count:
        raise RuntimeError(f"incompatible numbers of samples and {name}")
    if any(weights < 0):
        raise ValueError(f"{name} cannot be negative")
    return weights


def _weighted_scatter(samples, ddof, fweights, aweights):
    """The sums of products of the centred variables, and their degrees of freedom."""
    count = samples.shape[1]
    repeats = 1.0 if fweights is None else _sample_weights(fweights, "fweights", count)
    importance = 1.0 if aweights is None else _sample_weights(aweights, "aweights", count)
    weights = repeats * importance
    centred, total = asarray(samples - average(samples, 1, weights)[:, None], samples.dtype), sum(weights)
    freedom = total - (ddof if aweights is None else ddof * sum(weights * importance) / total)
    return centred @ (centred * weights).T.conj(), freedom


def cov(m, y=None, rowvar=True, bias=False, ddof=None, fweights=None, aweights=None, *, dtype=None):
    m, y = asarray(m), None if y is None else asarray(y)
    if ddof is not None and ddof != int(ddof):
        raise ValueError("ddof must be integer")
    dtype = promote_types(promote_types(m, m if y is None else y), float64) if dtype is None else as_dtype(dtype)
    samples, ddof = _variables(m, rowvar, "m", dtype), int(not bias) if ddof is None else ddof
    if y is not None:
        samples = concatenate((samples, _variables(y, rowvar, "y", dtype)))
    if fweights is None and aweights is None:
        centred = samples - mean(samples, 1, keepdims=True)
        scatter, freedom = centred @ centred.T.conj(), samples.shape[1] - ddof
    else:
        scatter, freedom = _weighted_scatter(samples, ddof, fweights, aweights)
    scale = 1 / larger(float64(freedom), 0.0)
    covariance = apply(lambda x: cast(x * scale, x), (scatter,))
    return covariance[0, 0] if m.ndim < 2 and y is None else covariance


def _clipped(x):
    if dtype_kind(x) == "c":
        return make_complex(_clipped(x.real), _clipped(x.imag))
    return select(x > 1, cast(1, x), select(x < -1, cast(-1, x), x))


def corrcoef(x, y=None, rowvar=True, *, dtype=None):
    covariance = cov(x, y, rowvar, dtype=dtype)
    if covariance.ndim == 0:
        return covariance / covariance
    deviations = apply(lambda variance: sqrt(variance.real), (diagonal(covariance),))
    return apply(
        lambda c, first, second: _clipped(ratio(ratio(c, first), second)), (covariance, deviations[:, None], deviations)
    )
