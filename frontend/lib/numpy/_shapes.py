"""Views with another shape: transposes, reshapes, flips and diagonals."""

from _akc import (
    describe,
    dtype_kind,
    dtype_size,
    is_constant,
    is_contiguous,
    kind_of,
    offset_of,
    refuse,
    select,
    shape_of,
    strides_of,
    unrolled,
    view,
)

from numpy._creation import LARGEST_BYTES, asarray, is_fortran
from numpy._dtypes import dtype as as_dtype
from numpy._views import along, parts_of, rank_of, shape_from

__all__ = (
    "ascontiguousarray",
    "asfortranarray",
    "atleast_1d",
    "atleast_2d",
    "diagonal",
    "expand_dims",
    "flip",
    "fliplr",
    "flipud",
    "moveaxis",
    "ndim",
    "ravel",
    "reshape",
    "shape",
    "size",
    "squeeze",
    "swapaxes",
    "transpose",
)


def axis_in(rank, axis):
    if kind_of(axis) != "number" or dtype_kind(axis) not in "iu" or not is_constant(axis):
        refuse(
            TypeError, "an axis must be an integer that is known at compile time", "loop over a tuple, such as (0, 1)"
        )
    if not -rank <= axis < rank:
        refuse(ValueError, f"axis {axis} is out of bounds for array of dimension {rank}")
    return axis % rank


def _axes_in(rank, axes):
    axes = tuple(axis_in(rank, axis) for axis in (axes if kind_of(axes) == "tuple" else (axes,)))
    if any(axes.count(axis) > 1 for axis in axes):
        refuse(ValueError, "repeated axis")
    return axes


def _with_axes(a, axes):
    shape, strides = tuple(shape_of(a)[axis] for axis in axes), tuple(strides_of(a)[axis] for axis in axes)
    return view(a, offset_of(a), shape, strides, a.dtype)


def transpose(a, axes=None):
    a = asarray(a)
    if axes is None:
        return view(a, offset_of(a), shape_of(a)[::-1], strides_of(a)[::-1], a.dtype)
    axes = _axes_in(a.ndim, axes)
    if len(axes) != a.ndim:
        refuse(ValueError, "axes don't match array")
    return _with_axes(a, axes)


def swapaxes(a, axis1, axis2):
    a = asarray(a)
    first, second = axis_in(a.ndim, axis1), axis_in(a.ndim, axis2)
    return _with_axes(
        a, tuple(second if axis == first else first if axis == second else axis for axis in unrolled(a.ndim))
    )


def moveaxis(a, source, destination):
    a = asarray(a)
    source, destination = axis_in(a.ndim, source), axis_in(a.ndim, destination)
    others = tuple(axis for axis in unrolled(a.ndim) if axis != source)
    return _with_axes(a, (*others[:destination], source, *others[destination:]))


def has_c_order(a):
    if is_contiguous(a):
        return True
    follows, expected = True, parts_of(a)
    for extent, stride in zip(a.shape[::-1], strides_of(a)[::-1]):
        follows &= (extent == 1) | (stride == expected)
        expected *= extent
    return follows | (expected == 0)


def _packed(a, shape):
    """The elements in C order, with a new shape: a view if they already lie so, and else a copy."""
    source = a if has_c_order(a) else a.copy()
    return view(source, offset_of(source), shape, None, a.dtype)


def ravel(a, order="C"):
    a = asarray(a)
    return _packed(a.T if is_fortran(order) else a, (a.size,))


def ascontiguousarray(a, dtype=None):
    a = asarray(a, dtype)
    return _packed(a, a.shape or (1,))


def asfortranarray(a, dtype=None):
    return ascontiguousarray(transpose(a), dtype).T


def _fitted_shape(size, shape):
    """The shape with any -1 worked out."""
    known, unknowns, bound = 1, 0, 1.0
    for extent in shape:
        known, unknowns = known * select(extent < 0, 1, extent), unknowns + (extent < 0)
        bound *= max(extent, 1)
    if unknowns > 1:
        raise ValueError("can only specify one unknown dimension")
    if bound >= LARGEST_BYTES or (known == 0 or size % known != 0 if unknowns else known != size):
        raise ValueError(f"cannot reshape array of size {size} into shape {shape}")
    return tuple(size // known if extent < 0 else extent for extent in shape)


def _spans(shape):
    """For each axis, how many positions in C order one step along it covers."""
    spans, span = (), 1
    for extent in shape[::-1]:
        spans, span = (span, *spans), span * extent
    return spans


def _distance(a, position):
    """How far the element at a position in C order lies from the first."""
    distance = 0
    for span, stride in zip(_spans(a.shape), strides_of(a)):
        distance, position = distance + position // span * stride, position % span
    return distance


def _can_view_as(a, shape):
    """Wherever the array's elements stop being evenly spaced, the new shape must start an axis too."""
    possible, even_stride = True, 0
    for extent, stride, span in zip(a.shape[::-1], strides_of(a)[::-1], _spans(a.shape)[::-1]):
        is_harmless = (extent == 1) | (span == 1) | (stride == even_stride)
        possible &= is_harmless | (span in _spans(shape))
        even_stride = select(extent == 1, even_stride, stride * extent)
    return possible & (a.size > 0)


def reshape(a, shape, order="C"):
    a, shape = asarray(a), shape_from(shape)
    if is_fortran(order):
        return reshape(a.T, shape[::-1]).T
    shape = _fitted_shape(a.size, shape)
    if not is_contiguous(a) and _can_view_as(a, shape):
        return view(a, offset_of(a), shape, tuple(_distance(a, span) for span in _spans(shape)), a.dtype)
    return _packed(a, shape)


def reinterpreted(a, dtype):
    dtype = as_dtype(dtype)
    is_alike = dtype_size(dtype) == dtype_size(a) and parts_of(dtype) == parts_of(a)
    if dtype != a.dtype and (not is_alike or dtype_kind(dtype) == "b" or dtype_kind(a) == "b"):
        refuse(
            None,
            f"viewing {describe(a)} as {dtype} is not supported",
            "view it as an integer or float type of the same size, or convert it with .astype()",
        )
    return view(a, offset_of(a), a.shape, None if is_contiguous(a) else strides_of(a), dtype)


def expand_dims(a, axis):
    a = asarray(a)
    return along(a, axis_in(a.ndim + 1, axis), None)


def squeeze(a, axis=None):
    a = asarray(a)
    if axis is None:
        refuse(None, "squeeze without an axis is not supported", "name the axes to drop, so that the rank is known")
    axes = _axes_in(a.ndim, axis)
    if any(a.shape[axis] != 1 for axis in axes):
        raise ValueError("cannot select an axis to squeeze out which has size not equal to one")
    return _with_axes(a, tuple(axis for axis in unrolled(a.ndim) if axis not in axes))


def atleast_1d(a):
    a = asarray(a)
    return a[None] if a.ndim == 0 else a


def atleast_2d(a):
    a = atleast_1d(a)
    return a[None] if a.ndim == 1 else a


def flip(m, axis=None):
    m = asarray(m)
    for one in unrolled(m.ndim) if axis is None else _axes_in(m.ndim, axis):
        m = along(m, one, slice(None, None, -1))
    return m


def flipud(m):
    return flip(m, 0)


def fliplr(m):
    return flip(m, 1)


def diagonal(a, offset=0):
    a = asarray(a)
    if rank_of(a) != 2:
        refuse(None, f"the diagonal of {describe(a)} is not supported", "take it from a 2-D slice")
    corner = a[max(-offset, 0) :, max(offset, 0) :]
    return view(a, offset_of(corner), (min(corner.shape),), (strides_of(a)[0] + strides_of(a)[1],), a.dtype)


def shape(a):
    return asarray(a).shape


def ndim(a):
    return asarray(a).ndim


def size(a, axis=None):
    a = asarray(a)
    return a.size if axis is None else a.shape[axis_in(a.ndim, axis)]
