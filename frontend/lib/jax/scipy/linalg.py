"""jax.scipy.linalg."""

import numpy as np
from _akc import refuse

from jax import numpy as jnp
from jax._values import frozen
from jax.numpy import linalg

__all__ = (
    "block_diag",
    "cho_factor",
    "cho_solve",
    "cholesky",
    "det",
    "eigh",
    "expm",
    "inv",
    "qr",
    "solve",
    "solve_triangular",
    "svd",
    "toeplitz",
)


def _advice(name):
    if name in ("lu", "lu_factor", "lu_solve", "sqrtm", "schur", "polar", "funm", "eigh_tridiagonal", "hessenberg"):
        return "use jnp.linalg.solve, eigh or svd"


def solve_triangular(a, b, trans=0, lower=False, unit_diagonal=False, overwrite_b=False, debug=None, check_finite=True):
    if trans not in (0, 1, 2, "N", "T", "C"):
        raise ValueError(f"Invalid 'trans' value {trans}")
    if trans in (0, "N"):
        return linalg._solve_triangular(a, b, lower, unit_diagonal)
    flipped = jnp.matrix_transpose(a)
    return linalg._solve_triangular(flipped if trans in (1, "T") else flipped.conj(), b, not lower, unit_diagonal)


def cholesky(a, lower=False, overwrite_a=False, check_finite=True):
    return linalg.cholesky(a, upper=not lower, symmetrize_input=False)


def cho_factor(a, lower=False, overwrite_a=False, check_finite=True):
    return cholesky(a, lower), lower


def cho_solve(c_and_lower, b, overwrite_b=False, check_finite=True):
    factor, lower = c_and_lower
    factor = jnp.asarray(factor) if lower else jnp.matrix_transpose(factor).conj()
    return solve_triangular(factor, solve_triangular(factor, b, lower=True), "C", True)


def solve(a, b, lower=False, overwrite_a=False, overwrite_b=False, debug=False, check_finite=True, assume_a="gen"):
    return cho_solve(cho_factor(a, lower), b) if assume_a == "pos" else linalg.solve(a, b)


def inv(a, overwrite_a=False, check_finite=True):
    return linalg.inv(a)


def det(a, overwrite_a=False, check_finite=True):
    return linalg.det(a)


def eigh(a, b=None, lower=True, eigvals_only=False):
    if b is not None:
        refuse(NotImplementedError, "Only the b=None case of eigh is implemented")
    return linalg.eigvalsh(a) if eigvals_only else tuple(linalg.eigh(a))


def svd(a, full_matrices=True, compute_uv=True, overwrite_a=False, check_finite=True):
    return linalg.svd(a, full_matrices, compute_uv)


def qr(a, overwrite_a=False, lwork=None, mode="full"):
    if mode == "r":
        return (linalg.qr(a, "complete")[1],)
    return tuple(linalg.qr(a, "complete" if mode == "full" else "reduced"))


def expm(A, *, upper_triangular=False, max_squarings=16):
    """Scales the norm below 1, sums Taylor's series for the exponential less the identity, and squares that."""
    a = linalg._square(jnp.asarray(A) * 1.0)
    size = np.max(np.sum(np.abs(frozen(a)), -2), initial=0)
    squarings = max(int(np.frexp(size)[1]), 0)
    a = a * 0.5**squarings
    rest = jnp.zeros_like(a)
    for order in range(18 if a.real.itemsize == 8 else 10, 0, -1):
        rest = (a + a @ rest) / order
    for _ in range(squarings):
        rest = 2 * rest + rest @ rest
    return rest + jnp.eye(a.shape[-1], dtype=a.dtype)


def block_diag(*arrs):
    blocks = tuple(jnp.atleast_2d(a) for a in arrs)
    whole = jnp.zeros((sum(a.shape[0] for a in blocks), sum(a.shape[1] for a in blocks)), jnp.result_type(*blocks))
    row, column = 0, 0
    for a in blocks:
        whole = whole.at[row : row + a.shape[0], column : column + a.shape[1]].set(a)
        row, column = row + a.shape[0], column + a.shape[1]
    return whole


def toeplitz(c, r=None):
    column = jnp.ravel(c)
    row = column.conj() if r is None else jnp.ravel(r)
    return jnp.concatenate((row[:0:-1], column))[jnp.arange(len(column))[:, None] + jnp.arange(len(row))[::-1]]
