"""Handing arrays to the runtime's numerical routines."""

from _akc import dtype_code, dtype_kind, dtype_size, float32, float64, offset_of, shape_of, strides_of

from numpy._creation import asarray


def words_of(a):
    """The fields of a `Strided`, which runtime/strided.h defines."""
    return (a, dtype_code(a), a.ndim, offset_of(a), *shape_of(a), *strides_of(a))


def inexact(a):
    """An array of a type that the routines take."""
    a = asarray(a)
    if dtype_kind(a) in "biu":
        return asarray(a, float64)
    return asarray(a, float32) if dtype_size(a) < 4 else a


def real_type(a):
    return a.dtype.type(0).real.dtype
