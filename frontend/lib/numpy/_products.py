"""Products of vectors and matrices."""

from _akc import cast, describe, load, promote_types, refuse, store

from numpy._broadcasting import operand
from numpy._creation import asarray, zeros
from numpy._reductions import sum
from numpy._shapes import diagonal, ravel, transpose

__all__ = ("cross", "dot", "inner", "matmul", "outer", "trace", "vdot")


def _matrix_product(a, b, dtype):
    product = zeros((a.shape[0], b.shape[1]), dtype)
    for i in range(a.shape[0]):
        for k in range(a.shape[1]):
            factor = cast(load(a, (i, k)), dtype)
            for j in range(b.shape[1]):
                store(product, (i, j), load(product, (i, j)) + factor * cast(load(b, (k, j)), dtype))
    return product


def matmul(x1, x2):
    a, b = asarray(x1), asarray(x2)
    if a.ndim == 0 or b.ndim == 0:
        refuse(ValueError, "a matrix product needs arrays, not numbers", "use *")
    if a.ndim > 2 or b.ndim > 2:
        refuse(None, f"the product of {describe(a)} and {describe(b)} is not supported yet", "loop over 2-D slices")
    if a.shape[-1] != b.shape[0]:
        raise ValueError(f"shapes {a.shape} and {b.shape} not aligned: {a.shape[-1]} != {b.shape[0]}")
    dtype = promote_types(a, b)
    if a.ndim == 1 and b.ndim == 1:
        return sum(asarray(a, dtype) * asarray(b, dtype), None, dtype)
    product = _matrix_product(a if a.ndim == 2 else a[None], b if b.ndim == 2 else b[:, None], dtype)
    return product if a.ndim == b.ndim else ravel(product)


def dot(a, b):
    a, b = operand(a), operand(b)
    return a * b if a.ndim == 0 or b.ndim == 0 else matmul(a, b)


def inner(a, b):
    return dot(a, transpose(b))


def vdot(a, b):
    return matmul(ravel(a).conj(), ravel(b))


def outer(a, b):
    return ravel(a)[:, None] * ravel(b)


def cross(a, b):
    a, b = asarray(a), asarray(b)
    if a.ndim != 1 or b.ndim != 1:
        refuse(None, "the cross product of stacks of vectors is not supported yet", "call it on each row")
    if len(a) != 3 or len(b) != 3:
        raise ValueError(f"Both input arrays must be 3-dimensional vectors, but they are {len(a)} and {len(b)}")
    return asarray((a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]))


def trace(a, offset=0):
    return sum(diagonal(a, offset))
