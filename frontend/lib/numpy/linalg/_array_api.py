"""The array API's spellings of functions that NumPy also has at its top level."""

from _akc import refuse

from numpy import _products, _shapes
from numpy._creation import asarray

__all__ = ("cross", "diagonal", "matmul", "matrix_transpose", "outer", "tensordot", "trace", "vecdot")

matmul = _products.matmul
matrix_transpose = _shapes.matrix_transpose
tensordot = _products.tensordot
vecdot = _products.vecdot


def cross(x1, x2, /, *, axis=-1):
    return _products.cross(x1, x2, axis=axis)


def diagonal(x, /, *, offset=0):
    return _shapes.diagonal(x, offset, -2, -1)


def outer(x1, x2, /):
    a, b = asarray(x1), asarray(x2)
    if a.ndim != 1 or b.ndim != 1:
        refuse(ValueError, "Input arrays must be one-dimensional", "np.outer flattens its arguments")
    return _products.outer(a, b)


def trace(x, /, *, offset=0, dtype=None):
    return _products.trace(x, offset, -2, -1, dtype)
