"""Decompositions of 3×3 matrices by plane rotations. Each returns its factors, or assigns them to further arguments."""

from _akc import dtype_size, fabs, select, sqrt

from warp._algebra import get_diag, identity, matrix_from_cols, require, transpose
from warp._updates import WithOutputs
from warp._values import Matrix, inner, vector_of

__all__ = (
    "eig3",
    "qr3",
    "svd3",
)

_PLANES = ((0, 1), (0, 2), (1, 2))


def _with_columns(m, p, q, first, second):
    return matrix_from_cols(*(first if j == p else second if j == q else vector_of(m._column(j)) for j in (0, 1, 2)))


def _turned(m, p, q, cosine, sine):
    """m times a rotation in the plane of two axes."""
    a, b = vector_of(m._column(p)), vector_of(m._column(q))
    return _with_columns(m, p, q, a * cosine + b * sine, b * cosine - a * sine)


def _jacobi_rotation(first, second, between):
    """The smaller rotation that makes a symmetric 2×2 matrix diagonal."""
    gap = (first - second) * 0.5
    scale = fabs(gap) + fabs(between)
    is_needed = between != 0
    gap, between = select(is_needed, gap / select(is_needed, scale, 1), 1), between / select(is_needed, scale, 1)
    radius = sqrt(gap * gap + between * between)
    tangent = between / (gap + select(gap < 0, -radius, radius))
    cosine = 1 / sqrt(1 + tangent * tangent)
    return cosine, tangent * cosine


def _sweeps(m):
    return 8 if dtype_size(m.dtype) == 8 else 6


def _entry(m, i, j):
    return m._row(i)[j]


def _triangulate(a):
    """A rotation q and an upper triangular r, whose product is a."""
    q, columns = identity(3, a.dtype), transpose(a)
    for i, j in _PLANES:
        x, y = _entry(columns, i, i), _entry(columns, i, j)
        square = x * x + y * y
        size = sqrt(select(square > 0, square, 1))
        cosine, sine = select(square > 0, x / size, 1), y / size
        q, columns = _turned(q, i, j, cosine, sine), _turned(columns, i, j, cosine, sine)
    r0, r1, r2 = transpose(columns)._plain()
    return q, a._type()(*r0, 0, *r1[1:], 0, 0, r2[2])


def _column_product(m, p, q):
    return inner(m._column(p), m._column(q))


def _delivered(factors, outputs):
    return WithOutputs(None, (None, *factors)) if outputs else factors


def qr3(A, *outputs):
    require("wp.qr3", A, Matrix, 3, 3)
    return _delivered(_triangulate(A), outputs)


def svd3(A, *outputs):
    """One-sided Jacobi. U and V are rotations, so the last singular value has the sign of the determinant."""
    require("wp.svd3", A, Matrix, 3, 3)
    b, v = A, identity(3, A.dtype)
    for _ in range(_sweeps(A)):
        for p, q in _PLANES:
            turn = _jacobi_rotation(_column_product(b, p, p), _column_product(b, q, q), _column_product(b, p, q))
            b, v = _turned(b, p, q, *turn), _turned(v, p, q, *turn)
    for p, q in _PLANES:
        swaps = _column_product(b, p, p) < _column_product(b, q, q)
        b, v = select(swaps, (_turned(b, p, q, 0, 1), _turned(v, p, q, 0, 1)), (b, v))
    u, r = _triangulate(b)
    return _delivered((u, get_diag(r), v), outputs)


def eig3(A, *outputs):
    """For a symmetric matrix: the eigenvectors as columns, and the eigenvalues from the largest down."""
    require("wp.eig3", A, Matrix, 3, 3)
    d, v = A, identity(3, A.dtype)
    for _ in range(_sweeps(A)):
        for p, q in _PLANES:
            turn = _jacobi_rotation(_entry(d, p, p), _entry(d, q, q), _entry(d, p, q))
            d, v = _turned(transpose(_turned(d, p, q, *turn)), p, q, *turn), _turned(v, p, q, *turn)
    for p, q in _PLANES:
        swapped = _turned(transpose(_turned(d, p, q, 0, 1)), p, q, 0, 1), _turned(v, p, q, 0, 1)
        d, v = select(_entry(d, p, p) < _entry(d, q, q), swapped, (d, v))
    return _delivered((v, get_diag(d)), outputs)
