"""Numbers that are evenly spaced between two ends, on a linear or a logarithmic scale."""

import _akc
from _akc import as_index, cast, dtype_kind, dtype_of, float64, kind_of, larger, promote_elements, select

from numpy._broadcasting import apply, operand
from numpy._creation import arange, asarray
from numpy._dtypes import dtype as as_dtype
from numpy._shapes import moveaxis
from numpy._ufuncs import log10

__all__ = ("geomspace", "linspace", "logspace")


def _inexact_type(start, stop):
    common = promote_elements(start, stop)
    if dtype_kind(common) != "c" and (dtype_kind(common) != "f" or _akc.caller_is_numba()):
        return float64
    return dtype_of(common)


def _steps(num, start, stop):
    """0 to num - 1, along an axis in front of those of the ends."""
    num, rank = as_index(num), max(start.ndim, stop.ndim)
    if num < 0:
        raise ValueError(f"Number of samples, {num}, must be non-negative.")
    return arange(num)[(slice(None), *(None,) * rank)] if rank else arange(num)


def _moved(samples, axis):
    return samples if axis == 0 else moveaxis(samples, 0, axis)


def linspace(start, stop, num=50, endpoint=True, retstep=False, dtype=None, axis=0):
    start, stop = operand(start), operand(stop)
    inexact = _inexact_type(start, stop)
    dtype, gaps = inexact if dtype is None else as_dtype(dtype), as_index(num) - 1 if endpoint else as_index(num)
    step = apply(lambda first, last: (cast(last, inexact) - cast(first, inexact)) / larger(gaps, 1), (start, stop))

    def sample(i, first, last, step):
        x = select((i == gaps) & (i > 0), cast(last, inexact), cast(i, inexact) * step + cast(first, inexact))
        return cast(_akc.floor(x) if dtype_kind(dtype) in "iu" else x, dtype)

    samples = _moved(apply(sample, (_steps(num, start, stop), start, stop, step)), axis)
    if not retstep:
        return samples
    return samples, select(gaps > 0, step, _akc.NAN) if kind_of(step) == "number" else step


def logspace(start, stop, num=50, endpoint=True, base=10.0, dtype=None, axis=0):
    return _moved(asarray(base ** linspace(start, stop, num, endpoint), dtype), axis)


def geomspace(start, stop, num=50, endpoint=True, dtype=None, axis=0):
    start, stop = operand(start), operand(stop)
    if asarray(start == 0).any() or asarray(stop == 0).any():
        raise ValueError("Geometric sequence cannot include zero")
    inexact = _akc.promote_types(_inexact_type(start, stop), float64)
    dtype = inexact if dtype is None else as_dtype(dtype)
    start, stop = apply(inexact, (start,)), apply(inexact, (stop,))
    sign = start / abs(start)
    inner = sign * logspace(log10(start / sign), log10(stop / sign), num, endpoint)

    def with_exact_ends(i, x, first, last):
        return cast(select(i == 0, first, select((i == num - 1) & bool(endpoint), last, x)), dtype)

    return _moved(apply(with_exact_ends, (_steps(num, start, stop), inner, start, stop)), axis)
