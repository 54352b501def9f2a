"""Arrays whose elements follow from their indices: grids, triangles and diagonals."""

from _akc import cast, dtype_kind, iota, kind_of, map_elements, materialise, read, refuse, select, unrolled

from numpy._broadcasting import apply
from numpy._creation import arange, asarray, checked_shape, linspace, zeros
from numpy._dtypes import dtype as as_dtype
from numpy._dtypes import result_type
from numpy._joining import stack
from numpy._shapes import diagonal, ravel

__all__ = (
    "diag",
    "eye",
    "fill_diagonal",
    "fromfunction",
    "identity",
    "indices",
    "logspace",
    "meshgrid",
    "mgrid",
    "ogrid",
    "tril",
    "triu",
)


def eye(N, M=None, k=0, dtype=None):
    dtype = as_dtype(dtype)
    shape = checked_shape((N, N if M is None else M), dtype)
    return materialise(map_elements(lambda i, j: cast(i + k == j, dtype), shape, iota(shape, 0), iota(shape, 1)))


def identity(n, dtype=None):
    return eye(n, dtype=dtype)


def logspace(start, stop, num=50, endpoint=True, base=10.0):
    return base ** linspace(start, stop, num, endpoint)


def _coordinate(shape, axis, dtype):
    return materialise(map_elements(lambda i: cast(i, dtype), shape, iota(shape, axis)))


def _coordinates(shape, dtype):
    dtype = as_dtype(dtype)
    shape = checked_shape(shape, dtype)
    return tuple(_coordinate(shape, axis, dtype) for axis in unrolled(len(shape)))


def indices(dimensions, dtype=int):
    return stack(_coordinates(dimensions, dtype))


def fromfunction(function, shape, *, dtype=float):
    return function(*_coordinates(shape, dtype))


def _open_mesh(vectors, axes):
    """Each vector laid along its axis, ready to broadcast against the others."""
    return tuple(
        vector[tuple(slice(None) if axis == own else None for axis in unrolled(len(axes)))]
        for vector, own in zip(vectors, axes)
    )


def _dense_mesh(mesh):
    return tuple(apply(lambda own, *_: own, (vector, *mesh)) for vector in mesh)


def meshgrid(*xi, indexing="xy", sparse=False):
    if indexing not in ("xy", "ij"):
        refuse(ValueError, "Valid values for `indexing` are 'xy' and 'ij'.")
    axes = unrolled(len(xi))
    axes = (1, 0, *axes[2:]) if indexing == "xy" and len(xi) > 1 else axes
    mesh = _open_mesh(tuple(ravel(x).copy() for x in xi), axes)
    return mesh if sparse else _dense_mesh(mesh)


def _points(part):
    """An imaginary step is a number of points, the last of which is the stop."""
    start, step = 0 if part.start is None else part.start, 1 if part.step is None else part.step
    return linspace(start, part.stop, int(abs(step))) if dtype_kind(step) == "c" else arange(start, part.stop, step)


class _Grid:
    is_dense: bool

    def __getitem__(self, parts):
        if kind_of(parts) == "slice":
            return _points(parts)
        vectors = tuple(_points(part) for part in parts)
        mesh = _open_mesh(tuple(asarray(vector, result_type(*vectors)) for vector in vectors), unrolled(len(parts)))
        return stack(_dense_mesh(mesh)) if self.is_dense else mesh


mgrid = _Grid(True)
ogrid = _Grid(False)


def _triangle(m, keeps):
    m = asarray(m)
    if m.ndim < 2:
        refuse(None, "the triangle of a vector is not supported", "give it a 2-D array")
    rows, columns = iota(m.shape, m.ndim - 2), iota(m.shape, m.ndim - 1)
    return materialise(
        map_elements(lambda x, i, j: select(keeps(j - i), x, cast(0, x)), m.shape, read(m), rows, columns)
    )


def triu(m, k=0):
    return _triangle(m, lambda offset: offset >= k)


def tril(m, k=0):
    return _triangle(m, lambda offset: offset <= k)


def diag(v, k=0):
    v = asarray(v)
    if v.ndim != 1:
        return diagonal(v, k)
    matrix = zeros((len(v) + abs(k), len(v) + abs(k)), v.dtype)
    diagonal(matrix, k)[:] = v
    return matrix


def fill_diagonal(a, val):
    diagonal(a)[:] = val
