"""The decompositions that need LAPACK, and what is built on them."""

from _akc import (
    bool_,
    caller_is_numba,
    cast,
    complex64,
    dtype_kind,
    int32,
    is_constant,
    load,
    named_tuple,
    promote_types,
    refuse,
    select,
    smaller,
)

from numpy._broadcasting import apply, operand
from numpy._creation import asarray, empty
from numpy._dtypes import finfo
from numpy._native import real_type
from numpy._products import matmul
from numpy._reductions import any, count_nonzero
from numpy.linalg._routines import LinAlgError, matrices, numbers, run, square_matrices

__all__ = ("eig", "eigh", "eigvals", "eigvalsh", "lstsq", "matrix_rank", "pinv", "qr", "svd", "svdvals")


def _new(a, *extents):
    """A matrix or a vector for each matrix of a stack."""
    return empty((*a.shape[:-2], *extents), a.dtype)


def qr(a, mode="reduced"):
    if not is_constant(mode) or mode not in ("reduced", "complete", "r"):
        refuse(ValueError, "this mode of qr is not supported", 'write "reduced", "complete" or "r" in the call')
    a = matrices(a)
    rows, columns = a.shape[-2:]
    order = rows if mode == "complete" else smaller(rows, columns)
    q, r = _new(a, rows, 0 if mode == "r" else order), _new(a, order, columns)
    run("qr", 0, a, q, r)
    return r if mode == "r" else named_tuple((q, r), "QRResult Q R")


def svd(a, full_matrices=True, compute_uv=True, hermitian=False):
    a = matrices(a)
    rows, columns = a.shape[-2:]
    order = smaller(rows, columns)
    s = empty((*a.shape[:-2], order), real_type(a))
    if not compute_uv:
        run("svd", 0, a, s)
        return s
    u, vh = _new(a, rows, rows if full_matrices else order), _new(a, columns if full_matrices else order, columns)
    run("svd", 1, a, s, u, vh)
    return named_tuple((u, s, vh), "SVDResult U S Vh")


def svdvals(x, /):
    return svd(x, compute_uv=False)


def _triangle_option(name):
    if name not in ("L", "U", "l", "u"):
        raise ValueError("UPLO argument must be 'L' or 'U'")
    return 2 if name in ("U", "u") else 0


def eigvalsh(a, UPLO="L"):
    a = square_matrices(a)
    values = empty(a.shape[:-1], real_type(a))
    run("eigh", _triangle_option(UPLO), a, values)
    return values


def eigh(a, UPLO="L"):
    a = square_matrices(a)
    values, vectors = empty(a.shape[:-1], real_type(a)), empty(a.shape, a.dtype)
    run("eigh", _triangle_option(UPLO) + 1, a, values, vectors)
    return named_tuple((values, vectors), "EighResult eigenvalues eigenvectors")


def _in_domain(name, a, values, *others):
    """Numba gives a real matrix real results."""
    if not caller_is_numba() or dtype_kind(a) == "c":
        return (values, *others)
    if any(values.imag != 0):
        raise ValueError(f"{name}() argument must not cause a domain change.")
    return tuple(result.real.copy() for result in (values, *others))


def eigvals(a):
    a = square_matrices(a)
    values = empty(a.shape[:-1], promote_types(a, complex64))
    run("eig", 0, a, values)
    return _in_domain("eigvals", a, values)[0]


def eig(a):
    a = square_matrices(a)
    values, vectors = empty(a.shape[:-1], promote_types(a, complex64)), empty(a.shape, promote_types(a, complex64))
    run("eig", 1, a, values, vectors)
    return named_tuple(_in_domain("eig", a, values, vectors), "EigResult eigenvalues eigenvectors")


def lstsq(a, b, rcond=None):
    a, b = numbers(a), numbers(b)
    sides = b[:, None] if b.ndim == 1 else b
    for matrix in (a, sides):
        if matrix.ndim != 2:
            refuse(LinAlgError, f"{matrix.ndim}-dimensional array given. Array must be two-dimensional")
    rows, columns = a.shape
    if len(b) != rows:
        raise LinAlgError("Incompatible dimensions")
    x = empty((columns, *b.shape[1:]), promote_types(a, b))
    residuals, s, rank = empty(sides.shape[1], real_type(x)), empty(smaller(rows, columns), real_type(x)), empty(())
    run("lstsq", finfo(float).eps * max(rows, columns) if rcond is None else rcond, a, sides, x, residuals, rank, s)
    rank = int32(load(rank, ()))
    return x, residuals[: len(residuals) if rank == columns and rows > columns else 0], rank, s


def _for_each_line(tolerance):
    tolerance = operand(tolerance)
    return tolerance[..., None] if tolerance.ndim else tolerance


def _hermitian_values(a):
    return abs(eigvalsh(a))


def matrix_rank(A, tol=None, hermitian=False, *, rtol=None):
    if tol is not None and rtol is not None:
        refuse(ValueError, "`tol` and `rtol` can't be both set.")
    a = asarray(A)
    if a.ndim < 2:
        return int(any(a != 0))
    s = _hermitian_values(a) if hermitian else svdvals(a)
    if tol is None:
        share = cast(max(a.shape[-2:]), s.dtype) * finfo(s.dtype).eps if rtol is None else _for_each_line(rtol)
        return count_nonzero(s > s.max(axis=-1, keepdims=True, initial=0) * share, -1)
    return count_nonzero(s > _for_each_line(tol), -1)


def pinv(a, rcond=None, hermitian=False, *, rtol=...):
    a = matrices(a)
    if rcond is not None and rtol is not ...:
        refuse(ValueError, "`rtol` and `rcond` can't be both set.")
    if rcond is None:
        rcond = 1e-15 if rtol is ... else max(a.shape[-2:]) * finfo(a.dtype).eps if rtol is None else rtol
    u, s, vh = svd(a, full_matrices=False)
    cutoff = _for_each_line(rcond) * s[..., :1]
    reciprocals = apply(lambda x, least: select(bool_(x > least), cast(1, x) / x, cast(0, x)), (s, cutoff))
    return matmul(vh.mT.conj(), reciprocals[..., None] * u.mT.conj())
