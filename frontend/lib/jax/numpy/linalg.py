"""jax.numpy.linalg. Values come from NumPy's routines where they can, and derivatives from library code."""

import _akc
import numpy as np
from _akc import derivative_depth, dtype_kind, is_derived, kind_of, named_tuple, refuse, unrolled

from jax import _factoring
from jax import numpy as jnp
from jax._values import carrying, frozen, inexact, promoted, promoting, tagged

__all__ = (
    "cholesky",
    "cond",
    "cross",
    "det",
    "diagonal",
    "eig",
    "eigh",
    "eigvals",
    "eigvalsh",
    "inv",
    "lstsq",
    "matmul",
    "matrix_norm",
    "matrix_power",
    "matrix_rank",
    "matrix_transpose",
    "multi_dot",
    "norm",
    "outer",
    "pinv",
    "qr",
    "slogdet",
    "solve",
    "svd",
    "svdvals",
    "tensordot",
    "tensorinv",
    "tensorsolve",
    "trace",
    "vecdot",
    "vector_norm",
)


def _floats(*arrays):
    return promoted(arrays, inexact)[1]


def _square(a):
    if a.ndim < 2:
        refuse(ValueError, f"this function needs an array of shape [..., n, n], not {_akc.describe(a)}")
    if a.shape[-1] != a.shape[-2]:
        raise ValueError(f"Argument must have shape [..., n, n], got {a.shape}.")
    return a


def _adjoint(a):
    return np.matrix_transpose(a).conj()


def _by_either(routine, loops):
    """The runtime's routine is faster, but it has no derivative, needs the host, and raises where JAX does not."""
    if is_derived() or _akc.caller_is_parallel():
        return loops()
    try:
        return routine()
    except np.linalg.LinAlgError:
        return loops()


def _for_columns(function, a, b):
    """Calls a solver that takes matrices, with a right-hand side that may be a vector."""
    sides = b[:, None] if b.ndim == 1 else b
    if sides.shape[-2] != a.shape[-1]:
        raise ValueError(f"inconsistent size for core dimension: a matrix of shape {a.shape} and sides of {b.shape}")
    found = _factoring.over_stack(function, sides.shape[-2:], a, sides)
    return found[..., 0] if b.ndim == 1 else found


def solve(a, b):
    a, b = _floats(a, b)
    return tagged(
        _by_either(lambda: np.linalg.solve(_square(a), b), lambda: _for_columns(_factoring.solve, _square(a), b))
    )


def inv(a):
    a = _square(*_floats(a))
    return tagged(
        _by_either(
            lambda: np.linalg.inv(a), lambda: _for_columns(_factoring.solve, a, np.eye(a.shape[-1], dtype=a.dtype))
        )
    )


def _pivots(a):
    return _factoring.over_stack(_factoring.pivots, a.shape[-1:], a)


def _small_determinant(a):
    """JAX's formulas for orders 2 and 3, which are exact on small integers."""

    def minor(row, left, right):
        return a[..., row, left] * a[..., row + 1, right] - a[..., row, right] * a[..., row + 1, left]

    if a.shape[-1] == 2:
        return minor(0, 0, 1)
    return a[..., 0, 0] * minor(1, 1, 2) - a[..., 0, 1] * minor(1, 0, 2) + a[..., 0, 2] * minor(1, 0, 1)


def det(a):
    a = _square(*_floats(a))
    if 2 <= a.shape[-1] <= 3:
        return _small_determinant(tagged(a))
    return tagged(np.prod(_pivots(a), -1) if is_derived() or _akc.caller_is_parallel() else np.linalg.det(a))


def slogdet(a, *, method=None):
    a = _square(*_floats(a))
    if not is_derived() and not _akc.caller_is_parallel():
        return tagged(np.linalg.slogdet(a))
    pivots = tagged(_pivots(a))
    return named_tuple((jnp.sign(pivots).prod(-1), jnp.log(abs(pivots)).sum(-1)), "SlogdetResult sign logabsdet")


def _hermitian(a, symmetrize_input, upper=False):
    return (a + _adjoint(a)) * 0.5 if symmetrize_input else _adjoint(a) if upper else a


def cholesky(a, *, upper=False, symmetrize_input=True):
    a = _hermitian(_square(*_floats(a)), symmetrize_input, upper)
    factor = _by_either(
        lambda: np.linalg.cholesky(a), lambda: _factoring.over_stack(_factoring.cholesky, a.shape[-2:], a)
    )
    return tagged(_adjoint(factor) if upper else factor)


def _solve_triangular(a, b, is_lower, has_unit_diagonal=False):
    a, b = _floats(a, b)
    return tagged(
        _for_columns(lambda m, sides: _factoring.substitute(m, sides, is_lower, has_unit_diagonal), _square(a), b)
    )


def matrix_power(a, n):
    a = tagged(_square(jnp.asarray(a)))
    if not _akc.is_constant(n) and dtype_kind(a) in "fc" or dtype_kind(a) in "fc" and n < 0:
        a, n = inv(a) if n < 0 else a, abs(n)
    return tagged(np.linalg.matrix_power(a, n) if not is_derived() else _by_squaring(a, n))


def _by_squaring(square, n):
    product = jnp.broadcast_to(jnp.eye(square.shape[-1], dtype=square.dtype), square.shape)
    while n > 0:
        product = product @ square if n & 1 else product
        square, n = square @ square if n > 1 else square, n >> 1
    return product


# ---- Decompositions


def _refined(a, vectors):
    """One Newton step of Ogita and Aishima's towards the eigenvalues and eigenvectors of a Hermitian matrix."""
    identity = jnp.eye(a.shape[-1], dtype=a.dtype)
    slack, projected = identity - vectors.mT.conj() @ vectors, vectors.mT.conj() @ a @ vectors
    values = (projected.diagonal(0, -2, -1) / (1 - slack.diagonal(0, -2, -1))).real
    gaps = values[..., None, :] - values[..., :, None]
    turns = (projected + values[..., None, :] * slack) / jnp.where(gaps == 0, 1, gaps)
    return values, vectors + vectors @ jnp.where(gaps == 0, slack / 2, turns)


def _eigen_carriers(a, vectors):
    """Each step from the answer doubles the orders of derivative that are right, so two give the first three."""
    if derivative_depth() > 3:
        refuse(TypeError, "cannot differentiate an eigenvalue or singular value decomposition more than three times")
    return _refined(a, _refined(a, tagged(vectors))[1])


def eigh(a, UPLO=None, symmetrize_input=True):
    a = _hermitian(_square(*_floats(a)), symmetrize_input)
    values, vectors = np.linalg.eigh(frozen(a), UPLO or "L")
    if is_derived():
        carriers = _eigen_carriers(tagged(a), vectors)
        values, vectors = carrying(values, carriers[0]), carrying(vectors, carriers[1])
    return named_tuple(tagged((values, vectors)), "EighResult eigenvalues eigenvectors")


def eigvalsh(a, UPLO="L", *, symmetrize_input=True):
    if is_derived():
        return eigh(a, UPLO, symmetrize_input)[0]
    return tagged(np.linalg.eigvalsh(_hermitian(_square(*_floats(a)), symmetrize_input), UPLO))


def _tall_carriers(a, right):
    squares, right = _eigen_carriers(a.mT.conj() @ a, right)
    sizes = jnp.sqrt(squares)
    return a @ right / sizes[..., None, :], sizes, right


def svd(a, full_matrices=True, compute_uv=True, hermitian=False, subset_by_index=None):
    (a,) = _floats(a)
    if not is_derived():
        return tagged(np.linalg.svd(a, full_matrices, compute_uv))
    if compute_uv and full_matrices and a.shape[-1] != a.shape[-2]:
        raise NotImplementedError("Singular value decomposition JVP not implemented for full matrices")
    left, sizes, right = np.linalg.svd(frozen(a), False)
    if a.shape[-2] >= a.shape[-1]:
        u, s, v = _tall_carriers(tagged(a), _adjoint(right))
    else:
        v, s, u = _tall_carriers(tagged(_adjoint(a)), left)
    if not compute_uv:
        return tagged(carrying(sizes, s))
    return named_tuple(
        tagged((carrying(left, u), carrying(sizes, s), carrying(right, v.mT.conj()))), "SVDResult U S Vh"
    )


def svdvals(x, /):
    return svd(x, compute_uv=False)


def qr(a, mode="reduced"):
    """The derivatives are those of the Gram matrix's Cholesky factor, with the signs of the factor that is found."""
    (a,) = _floats(a)
    if not is_derived():
        return tagged(np.linalg.qr(a, mode))
    if a.shape[-2] < a.shape[-1] or (mode == "complete" and a.shape[-2] != a.shape[-1]):
        raise NotImplementedError("Unimplemented case of QR decomposition derivative")
    q, r = np.linalg.qr(frozen(a))
    factor = cholesky(_adjoint(a) @ a, upper=True) * np.sign(np.diagonal(r, 0, -2, -1))[..., None]
    r = tagged(carrying(r, factor))
    if mode == "r":
        return r
    basis = _solve_triangular(r.mT, np.matrix_transpose(a), True).mT
    return named_tuple((tagged(carrying(q, basis)), r), "QRResult Q R")


def pinv(a, rtol=None, hermitian=False, *, rcond=None):
    """Its derivatives are for a matrix of full rank."""
    (a,) = _floats(a)
    rtol = rcond if rtol is None else rtol
    inverse = np.linalg.pinv(frozen(a), 10 * max(a.shape[-2:]) * float(np.finfo(a.dtype).eps) if rtol is None else rtol)
    if not is_derived():
        return tagged(inverse)
    if np.any(np.linalg.matrix_rank(frozen(a)) < min(a.shape[-2:])):
        raise NotImplementedError("akc cannot differentiate the pseudo-inverse of a matrix that lacks full rank")
    is_tall = a.shape[-2] >= a.shape[-1]
    carrier = solve(_adjoint(a) @ a, _adjoint(a)) if is_tall else solve(a @ _adjoint(a), a).mT.conj()
    return tagged(carrying(inverse, carrier))


def lstsq(a, b, rcond=None, *, numpy_resid=False):
    a, b = _floats(a, b)
    x, _, rank, sizes = np.linalg.lstsq(frozen(a), frozen(b), rcond)
    x = tagged(carrying(x, pinv(a) @ b) if is_derived() else x)
    residuals = jnp.atleast_1d((abs(b - a @ x) ** 2).sum(0))
    return x, residuals, tagged(rank), svdvals(a) if is_derived() else tagged(sizes)


# ---- Norms


def _of_vectors(x, ord, axis, keepdims):
    if ord is None or ord == 2:
        return jnp.sqrt((x * x.conj()).real.sum(axis, keepdims=keepdims))
    if ord == jnp.inf or ord == -jnp.inf:
        return abs(x).max(axis, keepdims=keepdims, initial=0) if ord > 0 else abs(x).min(axis, keepdims=keepdims)
    if ord == 0:
        return (x != 0).sum(axis, x.real.dtype, keepdims=keepdims)
    return (
        abs(x).sum(axis, keepdims=keepdims) if ord == 1 else (abs(x) ** ord).sum(axis, keepdims=keepdims) ** (1 / ord)
    )


def _of_matrices(x, ord):
    if kind_of(ord) == "str":
        if ord != "nuc":
            raise ValueError(f"Invalid order '{ord}' for matrix norm.")
        return svdvals(x).sum(-1)
    if ord not in (1, -1, 2, -2, jnp.inf, -jnp.inf):
        raise ValueError(f"Invalid order '{ord}' for matrix norm.")
    values = svdvals(x) if ord in (2, -2) else abs(x).sum(-2) if ord in (1, -1) else abs(x).sum(-1)
    return values.max(-1, initial=0) if ord > 0 else values.min(-1)


def norm(x, ord=None, axis=None, keepdims=False):
    x = tagged(*_floats(x))
    if ord is None:
        return _of_vectors(x, None, axis, keepdims)
    axes = unrolled(x.ndim) if axis is None else tuple(axis) if kind_of(axis) == "tuple" else (axis,)
    if len(axes) == 1:
        if kind_of(ord) == "str":
            refuse(ValueError, f"Invalid order '{ord}' for vector norm.")
        return _of_vectors(x, ord, axes[0], keepdims)
    if len(axes) != 2:
        refuse(ValueError, f"Improper number of axes for norm: {len(axes)}.", "jnp.linalg.vector_norm takes any axes")
    if kind_of(ord) == "str" and ord in ("fro", "f"):
        return _of_vectors(x, None, axes, keepdims)
    norms = _of_matrices(jnp.moveaxis(x, axes, (-2, -1)), ord)
    return jnp.expand_dims(norms, axes) if keepdims else norms


def vector_norm(x, /, *, axis=None, keepdims=False, ord=2):
    return _of_vectors(tagged(*_floats(x)), ord, axis, keepdims)


def matrix_norm(x, /, *, keepdims=False, ord="fro"):
    return norm(x, ord, (-2, -1), keepdims)


def cond(x, p=None):
    if p is None or (kind_of(p) == "number" and p == 2):
        sizes = svdvals(x)
        return sizes[..., 0] / sizes[..., -1]
    return promoting(np.linalg.cond, 1, inexact)(x, p)


def multi_dot(arrays, *, precision=None):
    return tagged(np.linalg.multi_dot(promoted(arrays)[1] if kind_of(arrays) == "tuple" else arrays))


eig = promoting(np.linalg.eig, 1, inexact)
eigvals = promoting(np.linalg.eigvals, 1, inexact)
matrix_rank = promoting(np.linalg.matrix_rank, 1, inexact)
tensorinv = promoting(np.linalg.tensorinv, 1, inexact)
tensorsolve = promoting(np.linalg.tensorsolve, 2, inexact)
diagonal = promoting(np.linalg.diagonal)
trace = promoting(np.linalg.trace)
cross = jnp.cross
matmul = jnp.matmul
matrix_transpose = jnp.matrix_transpose
outer = jnp.outer
tensordot = jnp.tensordot
vecdot = jnp.vecdot
