"""numpy.fft. The runtime transforms the lines of one axis at a time."""

from _akc import (
    as_index,
    complex64,
    describe,
    dtype_kind,
    kind_of,
    promote_types,
    refuse,
    runtime,
    select,
    sqrt,
    unrolled,
)

from numpy._broadcasting import apply
from numpy._creation import arange, asarray, empty
from numpy._native import inexact, real_type, words_of
from numpy._products import deliver
from numpy._repeating import roll
from numpy._shapes import axis_in, moveaxis

__all__ = (
    "fft",
    "fft2",
    "fftfreq",
    "fftn",
    "fftshift",
    "hfft",
    "ifft",
    "ifft2",
    "ifftn",
    "ifftshift",
    "ihfft",
    "irfft",
    "irfft2",
    "irfftn",
    "rfft",
    "rfft2",
    "rfftfreq",
    "rfftn",
)


def _factor(n, norm, is_inverse):
    if norm is None or norm == "backward":
        return 1 / n if is_inverse else 1.0
    if norm == "forward":
        return 1.0 if is_inverse else 1 / n
    if norm != "ortho":
        raise ValueError(f'Invalid norm value {norm}; should be "backward", "ortho" or "forward".')
    return 1 / sqrt(float(n))


def _transform(a, n, axis, norm, is_real, is_inverse, is_hermitian=False):
    """The Hermitian transforms are the real ones, with the factor of the other direction."""
    a = inexact(a)
    axis, complex_type = axis_in(a.ndim, axis), promote_types(a, complex64)
    gives_reals = is_real and is_inverse
    if is_real and not is_inverse and dtype_kind(a) == "c":
        refuse(TypeError, f"rfft needs real numbers, not {describe(a)}", "use np.fft.fft, or pass its .real")
    n = as_index(n) if n is not None else 2 * (a.shape[axis] - 1) if gives_reals else a.shape[axis]
    if n < 1:
        raise ValueError(f"Invalid number of FFT data points ({n}) specified.")
    factor = _factor(n, norm, is_inverse != is_hermitian)
    shape = (*a.shape[:axis], n // 2 + 1 if is_real and not is_inverse else n, *a.shape[axis + 1 :])
    result = empty(shape, real_type(a) if gives_reals else complex_type)
    lines = moveaxis(asarray(a, complex_type) if gives_reals else a, axis, -1)
    runtime("fft", n, is_inverse, float(factor), *words_of(lines), *words_of(moveaxis(result, axis, -1)))
    return result


def fft(a, n=None, axis=-1, norm=None, out=None):
    return deliver(_transform(a, n, axis, norm, False, False), out)


def ifft(a, n=None, axis=-1, norm=None, out=None):
    return deliver(_transform(a, n, axis, norm, False, True), out)


def rfft(a, n=None, axis=-1, norm=None, out=None):
    return deliver(_transform(a, n, axis, norm, True, False), out)


def irfft(a, n=None, axis=-1, norm=None, out=None):
    return deliver(_transform(a, n, axis, norm, True, True), out)


def hfft(a, n=None, axis=-1, norm=None, out=None):
    return deliver(_transform(asarray(a).conj(), n, axis, norm, True, True, True), out)


def ihfft(a, n=None, axis=-1, norm=None, out=None):
    return deliver(_transform(a, n, axis, norm, True, False, True).conj(), out)


def _steps(a, s, axes):
    """An axis and its length, or None, for each transform."""
    for given in (s, axes):
        if given is not None and kind_of(given) != "tuple":
            refuse(TypeError, f"`s` and `axes` must be tuples, not {describe(given)}", "write them as (m, n)")
    if axes is None:
        count = a.ndim if s is None else len(s)
        axes = tuple(place - count for place in unrolled(count))
    if s is None:
        return tuple((axis, None) for axis in axes)
    if len(s) != len(axes):
        refuse(ValueError, "Shape and axes have different lengths.")
    return tuple((axis, n if n is None else select(n == -1, a.shape[axis], as_index(n))) for axis, n in zip(axes, s))


def _transform_each(a, steps, norm, is_inverse):
    for axis, n in steps:
        a = _transform(a, n, axis, norm, False, is_inverse)
    return a


def fftn(a, s=None, axes=None, norm=None, out=None):
    a = asarray(a)
    return deliver(_transform_each(a, _steps(a, s, axes)[::-1], norm, False), out)


def ifftn(a, s=None, axes=None, norm=None, out=None):
    a = asarray(a)
    return deliver(_transform_each(a, _steps(a, s, axes)[::-1], norm, True), out)


def rfftn(a, s=None, axes=None, norm=None, out=None):
    a = asarray(a)
    steps = _steps(a, s, axes)[::-1]
    return deliver(_transform_each(rfft(a, steps[0][1], steps[0][0], norm), steps[1:], norm, False), out)


def irfftn(a, s=None, axes=None, norm=None, out=None):
    a = asarray(a)
    steps = _steps(a, s, axes)
    return irfft(_transform_each(a, steps[:-1], norm, True), steps[-1][1], steps[-1][0], norm, out)


def fft2(a, s=None, axes=(-2, -1), norm=None, out=None):
    return fftn(a, s, axes, norm, out)


def ifft2(a, s=None, axes=(-2, -1), norm=None, out=None):
    return ifftn(a, s, axes, norm, out)


def rfft2(a, s=None, axes=(-2, -1), norm=None, out=None):
    return rfftn(a, s, axes, norm, out)


def irfft2(a, s=None, axes=(-2, -1), norm=None, out=None):
    return irfftn(a, s, axes, norm, out)


def _spacing(n, d):
    if kind_of(n) != "number" or dtype_kind(n) not in "iu":
        refuse(ValueError, "n should be an integer")
    if n < 0:
        raise ValueError("negative dimensions are not allowed")
    if n * d == 0:
        raise ZeroDivisionError("float division by zero")
    return 1.0 / (n * d)


def fftfreq(n, d=1.0):
    spacing, n = _spacing(n, d), as_index(n)
    return apply(lambda k: select(2 * k < n, k, k - n) * spacing, (arange(n),))


def rfftfreq(n, d=1.0):
    spacing = _spacing(n, d)
    return arange(as_index(n) // 2 + 1) * spacing


def _shift(x, axes, direction):
    x = asarray(x)
    axes = unrolled(x.ndim) if axes is None else axes if kind_of(axes) == "tuple" else (axes,)
    return roll(x, tuple(direction * (x.shape[axis_in(x.ndim, axis)] // 2) for axis in axes), axes)


def fftshift(x, axes=None):
    return _shift(x, axes, 1)


def ifftshift(x, axes=None):
    return _shift(x, axes, -1)
