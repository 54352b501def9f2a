"""Subscripts, and walking over the elements of an array."""

import _akc
from _akc import (
    as_index,
    checked_index,
    describe,
    dtype_kind,
    dtype_of,
    is_contiguous,
    kind_of,
    load,
    offset_of,
    refuse,
    shape_of,
    strides_of,
    tuple_length,
    view,
)

from numpy._creation import asarray

__all__ = ("index_exp", "ndenumerate", "ndindex", "s_")


def parts_of(a):
    """Offsets and strides count scalars, of which a complex element has two."""
    return 2 if dtype_kind(a) == "c" else 1


def scalar_size(a):
    return _akc.dtype_size(a) // parts_of(a)


def rank_of(a):
    return tuple_length(shape_of(a))


def as_tuple(items, what):
    """A list or a vector as a tuple, if its length can be told at compile time. Anything else stays as it is."""
    items = items.items if kind_of(items) == "LongTuple" else items
    if kind_of(items) not in ("list", "array", "range"):
        return items
    length = _akc.likely_length(items) if kind_of(items) == "list" else len(items)
    if length is None or not _akc.is_constant(length):
        refuse(TypeError, f"the length of {what} must be known at compile time", "use a tuple")
    if len(items) != length:
        raise NotImplementedError(f"the length of {what} must be known at compile time; use a tuple")
    return tuple(items[i] for i in _akc.unrolled(length))


def shape_from(shape):
    if kind_of(shape) == "number":
        return (as_index(shape),)
    shape = shape if kind_of(shape) == "tuple" else as_tuple(shape, "a shape")
    if kind_of(shape) != "tuple":
        refuse(TypeError, f"a shape is an integer or a tuple of them, not {describe(shape)}")
    extents = ()
    for extent in shape:
        extents += (as_index(extent),)
    return extents


def size_of(shape):
    size = 1
    for extent in shape:
        size *= extent
    return size


def with_extent(shape, axis, extent):
    return (*shape[:axis], extent, *shape[axis + 1 :])


def _count_axes(index):
    """How many axes the entries of an index use up."""
    count, ellipses = 0, 0
    for part in index:
        if part is ...:
            ellipses += 1
        elif part is not None:
            count += 1
    if ellipses > 1:
        refuse(IndexError, "an index can only have a single ellipsis ('...')")
    return count


def entries_of(index):
    return index if kind_of(index) == "tuple" and not _akc.is_list_display(index) else (index,)


def subview(a, index):
    index = entries_of(index)
    rank, used = rank_of(a), _count_axes(index)
    if used > rank:
        refuse(IndexError, f"too many indices for array: array is {rank}-dimensional, but {used} were indexed")
    offset, shape, strides, axis = offset_of(a), (), (), 0
    stays_contiguous, has_kept_axis = is_contiguous(a), False
    for part in index:
        if part is None:
            shape, strides = (*shape, 1), (*strides, 0)
        elif part is ...:
            for _ in _akc.unrolled(rank - used):
                shape, strides = (*shape, shape_of(a)[axis]), (*strides, strides_of(a)[axis])
                axis, has_kept_axis = axis + 1, True
        elif kind_of(part) == "slice":
            first, count, step = part.span(shape_of(a)[axis])
            stride = strides_of(a)[axis]
            offset, shape, strides = offset + first * stride, (*shape, count), (*strides, stride * step)
            stays_contiguous &= part.step is None and (not has_kept_axis or (part.start is None and part.stop is None))
            axis, has_kept_axis = axis + 1, True
        else:
            offset += checked_index(part, shape_of(a)[axis], axis) * strides_of(a)[axis]
            stays_contiguous &= not has_kept_axis
            axis += 1
    for rest in _akc.unrolled(rank - axis):
        shape, strides = (*shape, shape_of(a)[axis + rest]), (*strides, strides_of(a)[axis + rest])
    return view(a, offset, shape, None if stays_contiguous else strides, dtype_of(a))


def along(a, axis, part):
    """The array with one axis subscripted."""
    return subview(a, (slice(None),) * axis + (part,))


def row(a, position):
    """a[position], for a position that is in range."""
    if rank_of(a) == 1:
        return load(a, (position,))
    strides = None if is_contiguous(a) else strides_of(a)[1:]
    return view(a, offset_of(a) + position * strides_of(a)[0], shape_of(a)[1:], strides, dtype_of(a))


def component(a, part):
    """The real (0) or imaginary (1) parts of a complex array."""
    return view(a, offset_of(a) + part, shape_of(a), strides_of(a), dtype_of(_akc.real_part(a.dtype(0))))


def _indices(shape, index):
    if not shape:
        yield index
    else:
        for position in range(shape[0]):
            for longer in _indices(shape[1:], (*index, position)):  # noqa: UP028
                yield longer


def ndindex(*shape):
    return _indices(shape_from(shape[0] if len(shape) == 1 else shape), ())


def ndenumerate(arr):
    a = asarray(arr)
    for index in _indices(a.shape, ()):
        yield index, load(a, index)


def index_at(position, shape):
    """The index of the element at a position in C order, which is in range."""
    index = ()
    for extent in shape[:0:-1]:
        index, position = (position % extent, *index), position // extent
    return (position, *index) if shape else ()


def position_of(index, shape):
    """The position of an element in C order."""
    position = 0
    for axis in _akc.unrolled(tuple_length(shape)):
        position = position * shape[axis] + index[axis]
    return position


def tabulated(function, shape):
    """A new array of function(*index) for each index. It fuses with what reads it."""
    indices = ()
    for axis in _akc.unrolled(tuple_length(shape)):
        indices += (_akc.iota(shape, axis),)
    return _akc.materialise(_akc.map_elements(function, shape, *indices))


class _IndexExpression:
    makes_tuple: bool

    def __getitem__(self, index):
        return entries_of(index) if self.makes_tuple else index


s_ = _IndexExpression(False)
index_exp = _IndexExpression(True)
