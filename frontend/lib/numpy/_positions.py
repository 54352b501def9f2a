"""Making index arrays, and converting between indices and positions."""

from _akc import as_index, bool_, describe, dtype_kind, int64, kind_of, refuse, unrolled

from numpy._broadcasting import apply, operand
from numpy._creation import arange, checked_shape, is_fortran, ones
from numpy._grids import open_mesh, tri
from numpy._indexing import index_array
from numpy._masks import flatnonzero, nonzero
from numpy._selecting import within
from numpy._views import index_at, position_of, size_of

__all__ = (
    "diag_indices",
    "diag_indices_from",
    "ix_",
    "mask_indices",
    "ravel_multi_index",
    "tril_indices",
    "tril_indices_from",
    "triu_indices",
    "triu_indices_from",
    "unravel_index",
)


def _cross_index(sequence):
    indices = index_array(sequence)
    if indices.ndim != 1:
        refuse(ValueError, "Cross index must be 1 dimensional")
    return flatnonzero(indices) if dtype_kind(indices) == "b" else indices


def ix_(*args):
    return open_mesh(tuple(_cross_index(sequence) for sequence in args), unrolled(len(args)))


def _integer_operand(indices):
    indices = operand(indices)
    if dtype_kind(indices) not in "biu":
        refuse(TypeError, f"only int indices permitted, not {describe(indices)}")
    return indices


def unravel_index(indices, shape, order="C"):
    indices, shape = _integer_operand(indices), checked_shape(shape, bool_)
    if is_fortran(order):
        return unravel_index(indices, shape[::-1])[::-1]

    def index_of(position):
        if not 0 <= int64(position) < size_of(shape):
            raise ValueError(f"index {position} is out of bounds for array with size {size_of(shape)}")
        return index_at(int64(position), shape)

    def along(axis):
        return apply(lambda position: index_of(position)[axis], (indices,))

    return index_of(indices) if kind_of(indices) == "number" else tuple(along(axis) for axis in unrolled(len(shape)))


def ravel_multi_index(multi_index, dims, mode="raise", order="C"):
    shape, step = checked_shape(dims, bool_), -1 if is_fortran(order) else 1
    if len(multi_index) != len(shape):
        raise ValueError(f"parameter multi_index must be a sequence of length {len(shape)}")
    modes = mode if kind_of(mode) == "tuple" else (mode,) * len(shape)

    def position(*coordinates):
        index = tuple(within(int64(i), extent, own) for i, extent, own in zip(coordinates, shape, modes))
        if not all(0 <= i < extent for i, extent in zip(index, shape)):
            raise ValueError("invalid entry in coordinates array")
        return position_of(index[::step], shape[::step])

    return apply(position, tuple(_integer_operand(multi_index[axis]) for axis in unrolled(len(shape))))


def tril_indices(n, k=0, m=None):
    return nonzero(tri(n, m, k, bool_))


def triu_indices(n, k=0, m=None):
    return nonzero(~tri(n, m, as_index(k) - 1, bool_))


def mask_indices(n, mask_func, k=0):
    return nonzero(mask_func(ones((n, n), int64), k))


def _matrix_shape(arr):
    if arr.ndim != 2:
        refuse(ValueError, "input array must be 2-d")
    return arr.shape


def tril_indices_from(arr, k=0):
    rows, columns = _matrix_shape(arr)
    return tril_indices(rows, k, columns)


def triu_indices_from(arr, k=0):
    rows, columns = _matrix_shape(arr)
    return triu_indices(rows, k, columns)


def diag_indices(n, ndim=2):
    return (arange(n),) * ndim


def diag_indices_from(arr):
    if arr.ndim < 2:
        refuse(ValueError, "input array must be at least 2-d")
    if min(arr.shape) != max(arr.shape):
        raise ValueError("All dimensions of input must be of equal length")
    return diag_indices(len(arr), arr.ndim)
