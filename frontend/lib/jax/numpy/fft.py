"""jax.numpy.fft. The runtime's transforms have no derivative, so differentiated code has its own."""

import _akc
import numpy as np
from _akc import is_derived, unrolled

from jax._values import dtype_from, inexact, moving, plain, promoted, tagged
from jax.numpy._shapes import concatenate, moveaxis, pad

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

_LARGEST_RADIX = 32


def _radix_for(rest):
    """Its largest factor that is small, or else its least."""
    radix = min(rest, _LARGEST_RADIX)
    while rest % radix:
        radix -= 1
    while radix == 1 or rest % radix:
        radix += 1
    return radix


def _roots(rows, columns, order, sign, dtype):
    angles = (np.arange(rows)[:, None] * np.arange(columns) % order) * (sign * 2 * np.pi / order)
    return np.exp(1j * angles).astype(dtype)


@_akc.compiled
def _transform_rows(rows, sign):
    """Stockham's method. Each step is a matrix product, from `done` frequencies of each interleaved part to more."""
    (count, n), done = rows.shape, 1
    while done < n:
        radix = _radix_for(n // done)
        parts = rows.reshape(count, done, radix, n // done // radix).swapaxes(1, 2)
        turned = parts * _roots(radix, done, radix * done, sign, rows.dtype)[:, :, None]
        merged = _roots(radix, radix, radix, sign, rows.dtype) @ turned.reshape(count, radix, n // radix)
        rows, done = merged.reshape(count, n), done * radix
    return rows


def _cut_or_padded(a, n):
    if n < 1:
        raise ValueError(f"Invalid number of FFT data points ({n}) specified.")
    return pad(a[..., :n], (*((0, 0),) * (a.ndim - 1), (0, max(n - a.shape[-1], 0))))


def _transformed(a, sign, norm):
    """Along the last axis."""
    n, dtype = a.shape[-1], _akc.promote_types(a, _akc.complex64)
    rows = _transform_rows(np.ascontiguousarray(plain(a, dtype)).reshape(-1, n), sign)
    is_divided = (norm == "forward") == (sign < 0)
    return tagged(rows.reshape(a.shape)) * (n**-0.5 if norm == "ortho" else 1 / n if is_divided else 1)


def _by_loops(a, n, sign, norm, is_real):
    if not is_real or sign < 0:
        a = _cut_or_padded(a, a.shape[-1] if n is None else n)
        return _transformed(a, sign, norm)[..., : a.shape[-1] // 2 + 1 if is_real else None]
    n = 2 * (a.shape[-1] - 1) if n is None else n
    half = _cut_or_padded(a, n // 2 + 1)
    return _transformed(concatenate((half, half[..., 1 : (n + 1) // 2][..., ::-1].conj()), -1), sign, norm).real


def _along_one(routine, sign, is_real):
    def transform(a, n=None, axis=-1, norm=None):
        (a,) = promoted((a,), inexact)[1]
        if not is_derived():
            return tagged(routine(a, n, axis, norm))
        return moveaxis(_by_loops(moveaxis(tagged(a), axis, -1), n, sign, norm, is_real), -1, axis)

    return transform


fft = _along_one(np.fft.fft, -1, False)
ifft = _along_one(np.fft.ifft, 1, False)
rfft = _along_one(np.fft.rfft, -1, True)
irfft = _along_one(np.fft.irfft, 1, True)


def _along_several(routine, of_last, of_others, default_axes):
    def transform(a, s=None, axes=..., norm=None):
        axes = default_axes if axes is ... else axes
        (a,) = promoted((a,), inexact)[1]
        if not is_derived():
            return tagged(routine(a, s, axes, norm))
        axes = unrolled(a.ndim)[0 if s is None else -len(s) :] if axes is None else axes
        order = unrolled(len(axes)) if of_last is irfft else unrolled(len(axes))[::-1]
        for k in order:
            a = (of_last if k == len(axes) - 1 else of_others)(a, None if s is None else s[k], axes[k], norm)
        return a

    return transform


fftn = _along_several(np.fft.fftn, fft, fft, None)
ifftn = _along_several(np.fft.ifftn, ifft, ifft, None)
rfftn = _along_several(np.fft.rfftn, rfft, fft, None)
irfftn = _along_several(np.fft.irfftn, irfft, ifft, None)
fft2 = _along_several(np.fft.fftn, fft, fft, (-2, -1))
ifft2 = _along_several(np.fft.ifftn, ifft, ifft, (-2, -1))
rfft2 = _along_several(np.fft.rfftn, rfft, fft, (-2, -1))
irfft2 = _along_several(np.fft.irfftn, irfft, ifft, (-2, -1))
fftshift = moving(np.fft.fftshift)
ifftshift = moving(np.fft.ifftshift)


def fftfreq(n, d=1.0, *, dtype=None, device=None):
    return tagged(plain(np.fft.fftfreq(n, d), dtype_from(dtype)))


def rfftfreq(n, d=1.0, *, dtype=None, device=None):
    return tagged(plain(np.fft.rfftfreq(n, d), dtype_from(dtype)))


def hfft(a, n=None, axis=-1, norm=None):
    return irfft(tagged(a).conj(), n, axis, _opposite(norm))


def ihfft(a, n=None, axis=-1, norm=None):
    return rfft(a, n, axis, _opposite(norm)).conj()


def _opposite(norm):
    return "ortho" if norm == "ortho" else "backward" if norm == "forward" else "forward"
