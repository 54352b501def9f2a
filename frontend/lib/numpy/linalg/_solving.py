"""Linear systems, inverses, determinants and chains of products."""

from _akc import as_index, is_constant, kind_of, named_tuple, promote_types, refuse, unrolled

from numpy._creation import asarray, empty
from numpy._grids import eye
from numpy._native import real_type
from numpy._products import common_stack, deliver, dot, matmul, reshaped
from numpy._shapes import moveaxis, ravel, reshape
from numpy._strides import broadcast_to
from numpy._views import size_of
from numpy.linalg._routines import LinAlgError, numbers, require_square, run, square_matrices, unwrapped

__all__ = ("cholesky", "det", "inv", "matrix_power", "multi_dot", "slogdet", "solve", "tensorinv", "tensorsolve")


def _in_stack(a, stack):
    return broadcast_to(a, (*stack, *a.shape[-2:])) if stack else a


def solve(a, b):
    a, b = square_matrices(a), numbers(b)
    if b.ndim == 0:
        refuse(ValueError, "solve: Input operand 1 does not have enough dimensions", "pass a vector or a matrix")
    name, signature = ("solve1", "(m,m),(m)->(m)") if b.ndim == 1 else ("solve", "(m,m),(m,n)->(m,n)")
    sides = b[:, None] if b.ndim == 1 else b
    if sides.shape[-2] != a.shape[-1]:
        raise ValueError(
            f"{name}: Input operand 1 has a mismatch in its core dimension 0, with gufunc signature {signature} "
            f"(size {sides.shape[-2]} is different from {a.shape[-1]})"
        )
    stack = common_stack(a.shape[:-2], b.shape[:-2])
    x = empty((*stack, *b.shape[-2:]), promote_types(a, b))
    run("solve", 0, _in_stack(a, stack), _in_stack(sides, stack), x)
    return x


def inverse(a, gives_nans):
    result = empty(a.shape, a.dtype)
    run("inv", gives_nans, a, result)
    return result


def inv(a):
    return inverse(square_matrices(a), False)


def det(a):
    a = square_matrices(a)
    result = empty(a.shape[:-2], a.dtype)
    run("det", 0, a, result)
    return unwrapped(result)


def slogdet(a):
    a = square_matrices(a)
    sign, logarithm = empty(a.shape[:-2], a.dtype), empty(a.shape[:-2], real_type(a))
    run("det", 1, a, sign, logarithm)
    return named_tuple((unwrapped(sign), unwrapped(logarithm)), "SlogdetResult sign logabsdet")


def cholesky(a, /, *, upper=False):
    a = square_matrices(a)
    factor = empty(a.shape, a.dtype)
    run("cholesky", 0, a.mT if upper else a, factor.mT if upper else factor)
    return factor


def tensorinv(a, ind=2):
    a = asarray(a)
    if not is_constant(ind) or ind <= 0:
        refuse(ValueError, "Invalid ind argument.", "pass a positive number that is known at compile time")
    flat = reshape(a, (size_of(a.shape[:ind]), size_of(a.shape[ind:])))
    return reshaped(inv(flat), a.shape[ind:] + a.shape[:ind])


def tensorsolve(a, b, axes=None):
    a, b = asarray(a), asarray(b)
    if axes is not None:
        a = moveaxis(a, axes, tuple(place - len(axes) for place in unrolled(len(axes))))
    size = size_of(a.shape[b.ndim :])
    if a.size != size * size:
        raise LinAlgError("Input arrays must satisfy the requirement prod(a.shape[b.ndim:]) == prod(a.shape[:b.ndim])")
    return reshaped(solve(reshape(a, (size, size)), ravel(b)), a.shape[b.ndim :])


def _as_base(a, n):
    if n >= 0:
        return a.copy()
    if not is_constant(n) and a.dtype != numbers(a).dtype:
        raise TypeError("a negative power of a matrix of integers needs a constant exponent; convert it to floats")
    return inv(a)


def matrix_power(a, n):
    a, n = require_square(asarray(a)), as_index(n)
    square = _as_base(a, n)
    result, is_started, bits = empty(a.shape, square.dtype), False, abs(n)
    if n == 0:
        result[...] = eye(a.shape[-1], dtype=square.dtype)
    while bits:
        if bits & 1:
            result, is_started = matmul(result, square) if is_started else square, True
        bits = bits >> 1 & 0x7FFFFFFFFFFFFFFF
        if bits:
            square = matmul(square, square)
    return result


def _from_left(arrays):
    return arrays[0] if len(arrays) == 1 else dot(_from_left(arrays[:-1]), arrays[-1])


def _from_right(arrays):
    return arrays[0] if len(arrays) == 1 else dot(arrays[0], _from_right(arrays[1:]))


def _chain(arrays):
    """It works from whichever end is cheaper, which for three matrices is the best order."""
    if len(arrays) == 2 or arrays[0].ndim == 1:
        return _from_left(arrays)
    if arrays[-1].ndim == 1:
        return _from_right(arrays)
    from_left = float(arrays[0].shape[0]) * sum(a.size for a in arrays[1:])
    from_right = float(arrays[-1].shape[1]) * sum(a.size for a in arrays[:-1])
    return _from_left(arrays) if from_left < from_right else _from_right(arrays)


def multi_dot(arrays, *, out=None):
    if len(arrays) < 2:
        raise ValueError("Expecting at least two arrays.")
    if kind_of(arrays) != "tuple":
        product = dot(arrays[0], arrays[1])
        for position in range(2, len(arrays)):
            product = dot(product, arrays[position])
        return deliver(product, out)
    arrays = tuple(asarray(a) for a in arrays)
    for position in unrolled(len(arrays) if len(arrays) > 2 else 0):
        rank = arrays[position].ndim
        if rank != 2 and not (rank == 1 and position in (0, len(arrays) - 1)):
            refuse(LinAlgError, f"{rank}-dimensional array given. Array must be two-dimensional")
    return deliver(_chain(arrays), out)
