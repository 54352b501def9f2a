"""jax.scipy.signal: direct convolutions."""

from _akc import refuse

import jax.numpy as jnp
from jax._values import common_type, inexact, to_jax
from jax.lax import conv_general_dilated

__all__ = ("convolve", "convolve2d", "correlate", "correlate2d")


def _convolved(first, second, mode, start_of):
    """The part of the full convolution that the mode keeps. `start_of` gives where "same" starts, from a width."""
    dtype = inexact(common_type(to_jax(first), to_jax(second)))
    first, second = jnp.asarray(first, dtype), jnp.asarray(second, dtype)
    if first.ndim != second.ndim or mode not in ("full", "same", "valid"):
        refuse(ValueError, "a convolution needs two arrays of one rank, and the mode 'full', 'same' or 'valid'")
    if any(m > n for n, m in zip(first.shape, second.shape)) and mode != "full":
        raise NotImplementedError("the second array must be no larger than the first along any axis")
    padding = ()
    for m in second.shape:
        padding += (
            (m - 1, m - 1) if mode == "full" else (m - 1 - start_of(m), start_of(m)) if mode == "same" else (0, 0),
        )
    return conv_general_dilated(first[None, None], jnp.flip(second)[None, None], (1,) * first.ndim, padding)[0, 0]


def convolve(in1, in2, mode="full", method="auto", precision=None):
    return _convolved(in1, in2, mode, lambda width: (width - 1) // 2)


def correlate(in1, in2, mode="full", method="auto", precision=None):
    return convolve(in1, jnp.flip(jnp.conj(in2)), mode)


def _require_zero_fill(boundary, fillvalue):
    if boundary != "fill" or fillvalue != 0:
        raise NotImplementedError("only boundary='fill' and fillvalue=0 are supported")


def convolve2d(in1, in2, mode="full", boundary="fill", fillvalue=0, precision=None):
    _require_zero_fill(boundary, fillvalue)
    return convolve(in1, in2, mode)


def correlate2d(in1, in2, mode="full", boundary="fill", fillvalue=0, precision=None):
    _require_zero_fill(boundary, fillvalue)
    return _convolved(in1, jnp.flip(jnp.conj(in2)), mode, lambda width: width // 2)
