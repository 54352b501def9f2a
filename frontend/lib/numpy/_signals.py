"""Windows and phases, for work on signals."""

from math import pi

import _akc
import _elementary
from _akc import dtype_kind, float64, refuse, select

from numpy._broadcasting import apply, operand
from numpy._creation import arange, asarray

__all__ = ("bartlett", "blackman", "hamming", "hanning", "i0", "kaiser", "unwrap")

_NEGLIGIBLE = 1e-17
_ASYMPTOTIC_FROM = 22.0  # from here the terms of the divergent series become negligible before they grow


@_akc.primitive
def _bessel_i0(x):
    """By its power series, or for a large x by its asymptotic one. The terms of both are positive."""
    size = _akc.fabs(x)
    is_large = size >= _ASYMPTOTIC_FROM
    total, term, k = float64(1), float64(1), float64(1)
    while term > _NEGLIGIBLE * total:
        term *= select(is_large, (2 * k - 1) ** 2, size * size) / select(is_large, 8 * k * size, 4 * k * k)
        total, k = total + term, k + 1
    half = _elementary.exp(0.5 * size)
    return select(is_large, total * half / _akc.sqrt(2 * pi * size) * half, total)


def i0(x):
    x = operand(x)
    if dtype_kind(x) == "c":
        refuse(TypeError, "i0 not supported for complex values")
    dtype = _akc.dtype_of(x) if dtype_kind(x) == "f" else float64
    return asarray(apply(lambda a: _akc.cast(_bessel_i0(float64(a)), dtype), (x,)))


def _window(shape, count):
    """`shape` takes a position from -1 to 1."""
    return apply(lambda n: select(count == 1, 1.0, shape(n / (count - 1))), (arange(1 - count, count, 2),))


def bartlett(M):
    return _window(lambda t: 1 - abs(t), M)


def blackman(M):
    return _window(lambda t: 0.42 + 0.5 * _elementary.cos(pi * t) + 0.08 * _elementary.cos(2 * pi * t), M)


def hamming(M):
    return _window(lambda t: 0.54 + 0.46 * _elementary.cos(pi * t), M)


def hanning(M):
    return _window(lambda t: 0.5 + 0.5 * _elementary.cos(pi * t), M)


def kaiser(M, beta):
    peak = _bessel_i0(float64(beta))
    return _window(lambda t: _bessel_i0(beta * _akc.sqrt(1 - t * t)) / peak, M)


def unwrap(p, discont=None, axis=-1, *, period=2 * pi):
    phases = asarray(p).swapaxes(axis, -1)
    steps = phases[..., 1:] - phases[..., :-1]
    dtype = _akc.promote_elements(steps, period)
    is_whole = dtype_kind(dtype) in "iu"
    half, is_ambiguous = (period // 2, period % 2 == 0) if is_whole else (period / 2, True)
    least = period / 2 if discont is None else discont

    def correction(step):
        wrapped = (step + half) % period - half
        wrapped = select(is_ambiguous & (wrapped == -half) & (step > 0), half, wrapped)
        return select(abs(step) < least, 0, wrapped - step)

    results = asarray(p).astype(dtype)
    results.swapaxes(axis, -1)[..., 1:] = phases[..., 1:] + apply(correction, (steps,)).cumsum(-1)
    return results
