"""Arrays whose elements follow from their indices: grids, triangles and diagonals."""

from _akc import (
    as_index,
    cast,
    dtype_kind,
    int64,
    iota,
    kind_of,
    load,
    map_elements,
    materialise,
    offset_of,
    parallel_for,
    promote_types,
    read,
    refuse,
    select,
    store,
    strides_of,
    unrolled,
    view,
)

from numpy._broadcasting import apply
from numpy._creation import arange, asarray, checked_shape, empty, is_fortran, zeros
from numpy._dtypes import dtype as as_dtype
from numpy._dtypes import result_type
from numpy._joining import stack
from numpy._shapes import diagonal, ravel
from numpy._spacing import linspace
from numpy._strides import broadcast_to
from numpy._views import tabulated

__all__ = (
    "diag",
    "diagflat",
    "eye",
    "fill_diagonal",
    "fromfunction",
    "identity",
    "indices",
    "meshgrid",
    "mgrid",
    "ogrid",
    "tri",
    "tril",
    "triu",
    "vander",
)


def _matrix_where(holds, rows, columns, dtype):
    dtype = as_dtype(dtype)
    shape = checked_shape((rows, rows if columns is None else columns), dtype)
    return tabulated(lambda i, j: cast(holds(i, j), dtype), shape)


def eye(N, M=None, k=0, dtype=None, order="C"):
    if is_fortran(order):
        return eye(N if M is None else M, N, -k, dtype).T
    return _matrix_where(lambda i, j: i + k == j, N, M, dtype)


def identity(n, dtype=None):
    return eye(n, dtype=dtype)


def tri(N, M=None, k=0, dtype=None):
    return _matrix_where(lambda i, j: i + k >= j, N, M, dtype)


def _coordinate(shape, axis, dtype):
    return materialise(map_elements(lambda i: cast(i, dtype), shape, iota(shape, axis)))


def _coordinates(shape, dtype):
    dtype = as_dtype(dtype)
    shape = checked_shape(shape, dtype)
    return tuple(_coordinate(shape, axis, dtype) for axis in unrolled(len(shape)))


def open_mesh(vectors, axes):
    """Each vector laid along its axis, ready to broadcast against the others."""
    return tuple(
        vector[tuple(slice(None) if axis == own else None for axis in unrolled(len(axes)))]
        for vector, own in zip(vectors, axes)
    )


def indices(dimensions, dtype=int, sparse=False):
    if not sparse:
        return stack(_coordinates(dimensions, dtype))
    shape = checked_shape(dimensions, as_dtype(dtype))
    return open_mesh(tuple(arange(extent, dtype=dtype) for extent in shape), unrolled(len(shape)))


def fromfunction(function, shape, *, dtype=float, **kwargs):
    return function(*_coordinates(shape, dtype), **kwargs)


def _dense_mesh(mesh):
    return tuple(apply(lambda own, *_: own, (vector, *mesh)) for vector in mesh)


def meshgrid(*xi, copy=True, indexing="xy", sparse=False):
    if indexing not in ("xy", "ij"):
        refuse(ValueError, "Valid values for `indexing` are 'xy' and 'ij'.")
    axes = unrolled(len(xi))
    axes = (1, 0, *axes[2:]) if indexing == "xy" and len(xi) > 1 else axes
    mesh = open_mesh(tuple(ravel(x).copy() if sparse and copy else ravel(x) for x in xi), axes)
    return mesh if sparse else _dense_mesh(mesh)


def slice_points(part):
    """An imaginary step is a number of points, the last of which is the stop."""
    start, step = 0 if part.start is None else part.start, 1 if part.step is None else part.step
    return linspace(start, part.stop, int(abs(step))) if dtype_kind(step) == "c" else arange(start, part.stop, step)


class _Grid:
    is_dense: bool

    def __getitem__(self, parts):
        if kind_of(parts) == "slice":
            return slice_points(parts)
        vectors = tuple(slice_points(part) for part in parts)
        mesh = open_mesh(tuple(asarray(vector, result_type(*vectors)) for vector in vectors), unrolled(len(parts)))
        return stack(_dense_mesh(mesh)) if self.is_dense else mesh


mgrid = _Grid(True)
ogrid = _Grid(False)


def _triangle(m, keeps):
    m = asarray(m)
    if m.ndim == 0:
        refuse(ValueError, "the triangle of a number is not defined")
    m = broadcast_to(m, m.shape * 2) if m.ndim == 1 else m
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
    if v.ndim not in (1, 2):
        refuse(ValueError, "Input must be 1- or 2-d.")
    if v.ndim == 2:
        return diagonal(v, k)
    matrix = zeros((len(v) + abs(k), len(v) + abs(k)), v.dtype)
    diagonal(matrix, k)[:] = v
    return matrix


def diagflat(v, k=0):
    return diag(ravel(v), k)


def fill_diagonal(a, val, wrap=False):
    if a.ndim < 2:
        refuse(ValueError, "array must be at least 2-d")
    if a.ndim > 2 and min(a.shape) != max(a.shape):
        raise ValueError("All dimensions of input must be of equal length")
    if a.ndim == 2 and wrap:
        a.flat[:: a.shape[1] + 1] = val
    else:
        line = view(a, offset_of(a), (min(a.shape),), (sum(strides_of(a)),), a.dtype)
        (line if kind_of(val) == "number" else line.flat)[:] = val


def vander(x, N=None, increasing=False):
    x = asarray(x)
    if x.ndim != 1:
        refuse(ValueError, "x must be a one-dimensional array or sequence.")
    powers = empty((len(x), len(x) if N is None else as_index(N)), promote_types(x, int64))

    def fill_row(i):
        power, count = cast(1, powers.dtype), powers.shape[1]
        for j in range(count):
            store(powers, (i, j if increasing else count - 1 - j), power)
            power *= cast(load(x, (i,)), power)

    parallel_for(x.shape, fill_row)
    return powers
