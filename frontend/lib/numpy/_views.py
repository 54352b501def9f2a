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

__all__ = ("ndenumerate", "ndindex", "unravel_index")


def parts_of(a):
    """Offsets and strides count scalars, of which a complex element has two."""
    return 2 if dtype_kind(a) == "c" else 1


def rank_of(a):
    return tuple_length(shape_of(a))


def shape_from(shape):
    if kind_of(shape) == "number":
        return (as_index(shape),)
    if kind_of(shape) in ("list", "array"):
        refuse(TypeError, "the length of a shape must be known at compile time", "use a tuple")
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


def _count_axes(index):
    """How many axes the entries of an index use up."""
    count, ellipses = 0, 0
    for part in index:
        if part is ...:
            ellipses += 1
        elif kind_of(part) in ("array", "list", "tuple", "range"):
            refuse(None, f"indexing with {describe(part)} is not supported yet", "use a loop, a slice or np.where")
        elif part is not None:
            count += 1
    if ellipses > 1:
        refuse(IndexError, "an index can only have a single ellipsis ('...')")
    return count


def subview(a, index):
    index = index if kind_of(index) == "tuple" and not _akc.is_list_display(index) else (index,)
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
    for index in _indices(arr.shape, ()):
        yield index, load(arr, index)


def index_at(position, shape):
    """The index of the element at a position in C order, which is in range."""
    index = ()
    for extent in shape[:0:-1]:
        index, position = (position % extent, *index), position // extent
    return (position, *index) if shape else ()


def unravel_index(indices, shape):
    shape = shape_from(shape)
    if kind_of(indices) != "number":
        refuse(None, f"unravel_index of {describe(indices)} is not supported yet", "call it on each position")
    if not 0 <= indices < size_of(shape):
        raise ValueError(f"index {indices} is out of bounds for array with size {size_of(shape)}")
    return index_at(_akc.int64(as_index(indices)), shape)


class Flat:
    array: object

    def __len__(self):
        return self.array.size

    def _item(self, position):
        a = self.array
        if is_contiguous(a):
            return load(view(a, offset_of(a), (a.size,), None, a.dtype), (position,))
        return load(a, index_at(position, a.shape))

    def __iter__(self):
        for _, element in ndenumerate(self.array):
            yield element

    def __getitem__(self, index):
        if kind_of(index) == "slice":
            return self.array.ravel()[index].copy()
        return self._item(checked_index(index, len(self), 0))

    def __setitem__(self, index, value):
        if kind_of(index) != "slice":
            self.array[index_at(checked_index(index, len(self), 0), self.array.shape)] = value
            return
        if kind_of(value) != "number":
            refuse(None, f"assigning {describe(value)} to .flat is not supported", "assign to a.reshape(-1)[...]")
        for position in range(len(self))[index]:
            self.array[index_at(position, self.array.shape)] = value
