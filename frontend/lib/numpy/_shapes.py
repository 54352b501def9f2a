"""Views with another shape: transposes, reshapes, flips and diagonals."""

from _akc import (
    as_index,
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
from numpy._views import along, as_tuple, parts_of, scalar_size, shape_from, subview

__all__ = (
    "ascontiguousarray",
    "asfortranarray",
    "atleast_1d",
    "atleast_2d",
    "atleast_3d",
    "diagonal",
    "expand_dims",
    "flip",
    "fliplr",
    "flipud",
    "isfortran",
    "matrix_transpose",
    "moveaxis",
    "ndim",
    "permute_dims",
    "ravel",
    "reshape",
    "rollaxis",
    "rot90",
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
    axes = (axes,) if kind_of(axes) == "number" else as_tuple(axes, "a list of axes")
    if len(axes) != a.ndim:
        refuse(ValueError, "axes don't match array")
    if is_constant(axes):
        return _with_axes(a, _axes_in(a.ndim, axes))
    axes = tuple(as_index(axis) + a.ndim * (axis < 0) for axis in axes)
    if not all(axis in axes for axis in unrolled(a.ndim)):
        raise ValueError(f"the axes {axes} are not a permutation of those of the array")
    return _with_axes(a, axes)


def swapaxes(a, axis1, axis2):
    a = asarray(a)
    first, second = axis_in(a.ndim, axis1), axis_in(a.ndim, axis2)
    return _with_axes(
        a, tuple(second if axis == first else first if axis == second else axis for axis in unrolled(a.ndim))
    )


def moveaxis(a, source, destination):
    a = asarray(a)
    sources, destinations = _axes_in(a.ndim, source), _axes_in(a.ndim, destination)
    if len(sources) != len(destinations):
        refuse(ValueError, "`source` and `destination` arguments must have the same number of elements")
    axes = tuple(axis for axis in unrolled(a.ndim) if axis not in sources)
    for place in unrolled(a.ndim):
        if place in destinations:
            axes = (*axes[:place], sources[destinations.index(place)], *axes[place:])
    return _with_axes(a, axes)


def rollaxis(a, axis, start=0):
    a = asarray(a)
    axis, start = axis_in(a.ndim, axis), start if start == a.ndim else axis_in(a.ndim, start)
    return moveaxis(a, axis, start - 1 if axis < start else start)


def matrix_transpose(x, /):
    if asarray(x).ndim < 2:
        refuse(ValueError, "matrix transpose with ndim < 2 is undefined")
    return swapaxes(x, -1, -2)


permute_dims = transpose


def has_c_order(a):
    if is_contiguous(a):
        return True
    follows, expected = True, parts_of(a)
    for extent, stride in zip(a.shape[::-1], strides_of(a)[::-1]):
        follows &= (extent == 1) | (stride == expected)
        expected *= extent
    return follows | (expected == 0)


def isfortran(a):
    return has_c_order(a.T) & (not has_c_order(a))


def _packed(a, shape):
    """The elements in C order, with a new shape: a view if they already lie so, and else a copy."""
    source = a if has_c_order(a) else a.copy()
    return view(source, offset_of(source), shape, None, a.dtype)


def _in_memory_order(a):
    """With its axes sorted by their strides, the longest first."""
    axes = unrolled(a.ndim)
    for done in unrolled(a.ndim - 1):
        for i in unrolled(a.ndim - 1 - done):
            pair = axes[i : i + 2]
            is_rising = abs(strides_of(a)[pair[0]]) < abs(strides_of(a)[pair[1]])
            axes = axes[:i] + select(is_rising, pair[::-1], pair) + axes[i + 2 :]
    return _with_axes(a, axes)


def in_order(a, order):
    """A view whose C order is this order of the array."""
    if order == "K":
        return a if is_contiguous(a) else _in_memory_order(a)
    return a.T if (isfortran(a) if order == "A" else is_fortran(order)) else a


def ravel(a, order="C"):
    a = asarray(a)
    return _packed(in_order(a, order), (a.size,))


def as_vector(a):
    """Unlike ravel, it never copies a vector."""
    return a if a.ndim == 1 else ravel(a)


def with_axis(a, axis):
    """No axis stands for that of the flattened array."""
    a = asarray(a)
    return (as_vector(a), 0) if axis is None else (a, axis_in(a.ndim, axis))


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


def reshape(a, shape, order="C", *, copy=None):
    a, shape = asarray(a), shape_from(shape)
    if is_fortran(order):
        return reshape(a.T, shape[::-1], copy=copy).T
    shape = _fitted_shape(a.size, shape)
    if copy is not None and not copy and not (has_c_order(a) or _can_view_as(a, shape)):
        raise ValueError("Unable to avoid creating a copy while reshaping.")
    a = a.copy() if copy else a
    if not is_contiguous(a) and _can_view_as(a, shape):
        return view(a, offset_of(a), shape, tuple(_distance(a, span) for span in _spans(shape)), a.dtype)
    return _packed(a, shape)


def reshaped_in_place(a, shape):
    """What `a.shape = shape` makes of an array."""
    shape = _fitted_shape(a.size, shape_from(shape))
    if not (has_c_order(a) or _can_view_as(a, shape)):
        raise AttributeError(
            "Incompatible shape for in-place modification. Use `.reshape()` to make a copy with the desired shape."
        )
    return reshape(a, shape)


def _resized_last_axis(a, dtype):
    """The shape, and the strides in bytes, of a view with another size of element."""
    if a.ndim == 0:
        refuse(ValueError, "Changing the dtype of a 0d array is only supported if the itemsize is unchanged")
    length, size = a.shape[-1] * dtype_size(a), dtype_size(dtype)
    if a.shape[-1] != 1 and a.size != 0 and a.strides[-1] != dtype_size(a):
        raise ValueError("To change to a dtype of a different size, the last axis must be contiguous")
    if length % size != 0:
        raise ValueError(
            "When changing to a larger dtype, its size must be a divisor of the total size in bytes "
            "of the last axis of the array."
        )
    return (*a.shape[:-1], length // size), (*a.strides[:-1], size)


def reinterpreted(a, dtype):
    dtype = as_dtype(dtype)
    shape, strides = (a.shape, a.strides) if dtype_size(dtype) == dtype_size(a) else _resized_last_axis(a, dtype)
    unit, start = scalar_size(dtype), offset_of(a) * scalar_size(a)
    if unit > scalar_size(a) and (start % unit != 0 or any(stride % unit != 0 for stride in strides)):
        raise ValueError(f"the elements of this view would not be aligned to {unit} bytes; view a copy instead")
    strides = None if is_contiguous(a) else tuple(stride // unit for stride in strides)
    return view(a, start // unit if unit != scalar_size(a) else offset_of(a), shape, strides, dtype)


def expand_dims(a, axis):
    a = asarray(a)
    rank = a.ndim + (len(axis) if kind_of(axis) == "tuple" else 1)
    axes = _axes_in(rank, axis)
    return subview(a, tuple(None if one in axes else slice(None) for one in unrolled(rank)))


def _unit_axes(a):
    """The axes of length 1, which must be known at compile time since they settle a rank."""
    axes = tuple(axis for axis in unrolled(a.ndim) if is_constant(a.shape[axis]) and a.shape[axis] == 1)
    if not axes and not is_constant(a.shape):
        refuse(None, "squeeze cannot tell which axes of this array have length 1", "name them with axis=")
    if any(a.shape[axis] == 1 for axis in unrolled(a.ndim) if axis not in axes):
        raise NotImplementedError(f"squeeze could not foresee the shape {a.shape}; name the axes to drop with axis=")
    return axes


def squeeze(a, axis=None):
    a = asarray(a)
    axes = _unit_axes(a) if axis is None else _axes_in(a.ndim, axis)
    if any(a.shape[axis] != 1 for axis in axes):
        raise ValueError("cannot select an axis to squeeze out which has size not equal to one")
    kept = tuple(axis for axis in unrolled(a.ndim) if axis not in axes)
    return _packed(a, tuple(a.shape[axis] for axis in kept)) if is_contiguous(a) else _with_axes(a, kept)


def with_rank(a, rank):
    """With new leading axes, if it has fewer."""
    return subview(a, (None,) * (rank - a.ndim)) if a.ndim < rank else a


def _one_or_each(function, arrays):
    return function(asarray(arrays[0])) if len(arrays) == 1 else tuple(function(asarray(a)) for a in arrays)


def atleast_1d(*arys):
    return _one_or_each(lambda a: with_rank(a, 1), arys)


def atleast_2d(*arys):
    return _one_or_each(lambda a: with_rank(a, 2), arys)


def atleast_3d(*arys):
    return _one_or_each(lambda a: with_rank(a, 2)[:, :, None] if a.ndim < 3 else a, arys)


def flip(m, axis=None):
    m = asarray(m)
    for one in unrolled(m.ndim) if axis is None else _axes_in(m.ndim, axis):
        m = along(m, one, slice(None, None, -1))
    return m


def flipud(m):
    return flip(m, 0)


def fliplr(m):
    return flip(m, 1)


def rot90(m, k=1, axes=(0, 1)):
    m = asarray(m)
    if len(axes) != 2:
        refuse(ValueError, "len(axes) must be 2.")
    first, second = _axes_in(m.ndim, axes)
    turns = as_index(k) % 4
    if turns % 2 == 0:
        return m if turns == 0 else flip(m, (first, second))
    return swapaxes(flip(m, second) if turns == 1 else flip(m, first), first, second)


def diagonal(a, offset=0, axis1=0, axis2=1):
    a = asarray(a)
    if a.ndim < 2:
        refuse(ValueError, "diag requires an array of at least two dimensions")
    a = moveaxis(a, (axis1, axis2), (-2, -1))
    corner, strides = a[..., max(-offset, 0) :, max(offset, 0) :], strides_of(a)
    shape = (*a.shape[:-2], min(corner.shape[-2:]))
    return view(a, offset_of(corner), shape, (*strides[:-2], strides[-2] + strides[-1]), a.dtype)


def shape(a):
    return asarray(a).shape


def ndim(a):
    return asarray(a).ndim


def size(a, axis=None):
    a = asarray(a)
    return a.size if axis is None else a.shape[axis_in(a.ndim, axis)]
