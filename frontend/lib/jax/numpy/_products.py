"""Products of arrays, and polynomials."""

import numpy as np
from _akc import is_jax_weak, kind_of, refuse

from jax._values import dtype_from, inexact, promoted, promoting, tagged

__all__ = (
    "convolve",
    "correlate",
    "cross",
    "dot",
    "einsum",
    "inner",
    "kron",
    "matmul",
    "matvec",
    "outer",
    "polyadd",
    "polyder",
    "polyfit",
    "polyint",
    "polymul",
    "polysub",
    "polyval",
    "tensordot",
    "vdot",
    "vecdot",
    "vecmat",
)


def _in_common(operands, preferred):
    return promoted(operands, None if preferred is None else lambda _: dtype_from(preferred))


def _product(function):
    def call(a, b, *args, precision=None, preferred_element_type=None, **named):
        dtype, operands = _in_common((a, b), preferred_element_type)
        return tagged(function(*operands, *args, **named), is_jax_weak(dtype))

    return call


matmul = _product(np.matmul)
dot = _product(np.dot)
vdot = _product(np.vdot)
inner = _product(np.inner)
outer = _product(np.outer)
tensordot = _product(np.tensordot)
vecdot = _product(np.vecdot)
matvec = _product(np.matvec)
vecmat = _product(np.vecmat)
kron = _product(np.kron)
cross = _product(np.cross)
convolve = promoting(np.convolve, 2, inexact)
correlate = promoting(np.correlate, 2, inexact)
polyadd = promoting(np.polyadd, 2)
polysub = promoting(np.polysub, 2)
polymul = promoting(np.polymul, 2, inexact)
polyder = promoting(np.polyder, 1, inexact)
polyint = promoting(np.polyint, 1, inexact)
polyfit = promoting(np.polyfit, 2, inexact)


def einsum(subscripts, /, *operands, out=None, optimize="auto", precision=None, preferred_element_type=None):
    if kind_of(subscripts) != "str":
        refuse(None, "einsum with lists of axes is not supported", "write the subscripts as a string")
    dtype, operands = _in_common(operands, preferred_element_type)
    return tagged(np.einsum(subscripts, *operands), is_jax_weak(dtype))


def polyval(p, x, *, unroll=16):
    return tagged(np.polyval(*promoted((p, x), inexact)[1]))
