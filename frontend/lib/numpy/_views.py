"""Views: subscripts, transposes and reshapes."""

import _akc
from _akc import (
    as_index,
    checked_index,
    describe,
    dtype_kind,
    is_constant,
    is_contiguous,
    kind_of,
    load,
    offset_of,
    refuse,
    shape_of,
    strides_of,
    unrolled,
    view,
)


def parts_of(a):
    """Offsets and strides count scalars, of which a complex element has two."""
    return 2 if dtype_kind(a) == "c" else 1


def shape_from(shape):
    if kind_of(shape) == "list":
        refuse(TypeError, "the length of a shape must be known at compile time", "use a tuple")
    return tuple(as_index(extent) for extent in shape) if kind_of(shape) == "tuple" else (as_index(shape),)


def size_of(shape):
    size = 1
    for extent in shape:
        size *= extent
    return size


def _is_whole(part):
    return kind_of(part) == "slice" and part.start is None and part.stop is None and part.step is None


def _expanded(a, index):
    """The index with one entry for each axis, and any Nones."""
    index = index if kind_of(index) == "tuple" else (index,)
    used = 0
    for part in index:
        if kind_of(part) in ("array", "list", "tuple"):
            refuse(None, f"indexing with {describe(part)} is not supported", "use a loop, a slice or np.where")
        used += part is not None and part is not ...
    if used > a.ndim:
        refuse(IndexError, f"too many indices for array: array is {a.ndim}-dimensional, but {used} were indexed")
    rest, expanded = (slice(None),) * (a.ndim - used), ()
    for part in index:
        expanded, rest = (expanded + rest, ()) if part is ... else ((*expanded, part), rest)
    return expanded + rest


def subview(a, index):
    offset, shape, strides, axis = offset_of(a), (), (), 0
    stays_contiguous, has_sliced = is_contiguous(a), False
    for part in _expanded(a, index):
        if part is None:
            shape, strides = (*shape, 1), (*strides, 0)
            continue
        extent, stride = shape_of(a)[axis], strides_of(a)[axis]
        if kind_of(part) == "slice":
            first, count, step = part.span(extent)
            offset, shape, strides = offset + first * stride, (*shape, count), (*strides, stride * step)
            stays_contiguous &= _is_whole(part) or (not has_sliced and part.step is None)
            has_sliced = True
        else:
            offset += checked_index(part, extent, axis) * stride
            stays_contiguous &= not has_sliced
        axis += 1
    return view(a, offset, shape, None if stays_contiguous else strides, a.dtype)


def row(a, position):
    """a[position], for a position that is in range."""
    if a.ndim == 1:
        return load(a, (position,))
    strides = None if is_contiguous(a) else strides_of(a)[1:]
    return view(a, offset_of(a) + position * strides_of(a)[0], a.shape[1:], strides, a.dtype)


def component(a, part):
    """The real (0) or imaginary (1) parts of a complex array."""
    return view(a, offset_of(a) + part, a.shape, strides_of(a), _akc.dtype_of(_akc.real_part(a.dtype(0))))


def _axis(a, axis):
    if not is_constant(axis):
        refuse(TypeError, "an axis must be known at compile time")
    if not -a.ndim <= axis < a.ndim:
        refuse(ValueError, f"axis {axis} is out of bounds for array of dimension {a.ndim}")
    return axis % a.ndim


def transpose(a, axes=None):
    axes = unrolled(a.ndim)[::-1] if axes is None else tuple(_axis(a, axis) for axis in axes)
    if len(axes) != a.ndim or any(axis not in axes for axis in unrolled(a.ndim)):
        refuse(ValueError, "axes don't match array")
    return view(
        a, offset_of(a), tuple(a.shape[axis] for axis in axes), tuple(strides_of(a)[axis] for axis in axes), a.dtype
    )


def swapaxes(a, axis1, axis2):
    first, second = _axis(a, axis1), _axis(a, axis2)
    return transpose(
        a, tuple(second if axis == first else first if axis == second else axis for axis in unrolled(a.ndim))
    )


def has_c_order(a):
    if is_contiguous(a):
        return True
    follows, expected = True, parts_of(a)
    for extent, stride in zip(a.shape[::-1], strides_of(a)[::-1]):
        follows &= (extent == 1) | (stride == expected)
        expected *= extent
    return follows


def _fitted_shape(size, shape):
    known, unknowns, exact = 1, 0, 1.0
    for extent in shape:
        known, unknowns, exact = known * abs(extent), unknowns + (extent < 0), exact * max(extent, 1)
    if unknowns > 1:
        raise ValueError("can only specify one unknown dimension")
    for extent in shape:
        known //= max(-extent, 1)
    if exact >= 2.0**56 or (known == 0 or size % known != 0 if unknowns else known != size):
        raise ValueError(f"cannot reshape array of size {size} into shape {shape}")
    return tuple(size // known if extent < 0 else extent for extent in shape)


def reshape(a, shape):
    shape = _fitted_shape(a.size, shape_from(shape))
    if a.ndim == 1 and not is_contiguous(a):
        packed = view(a, 0, shape, None, a.dtype)
        return view(
            a,
            offset_of(a),
            shape,
            tuple(stride // parts_of(a) * strides_of(a)[0] for stride in strides_of(packed)),
            a.dtype,
        )
    return packed_view(a, shape)


def packed_view(a, shape):
    """The elements in C order, with a new shape: a view if they already lie so, and else a copy."""
    source = a if has_c_order(a) else a.copy()
    return view(source, offset_of(source), shape, None, a.dtype)


def ravel(a):
    return packed_view(a, (a.size,))


def shape(a):
    return a.shape


def ndim(a):
    return a.ndim


def size(a):
    return a.size


def _indices(shape, index):
    if not shape:
        yield index
    else:
        for position in range(shape[0]):
            for longer in _indices(shape[1:], (*index, position)):
                yield longer


def ndindex(*shape):
    return _indices(shape_from(shape[0] if len(shape) == 1 else shape), ())


def ndenumerate(arr):
    for index in _indices(arr.shape, ()):
        yield index, load(arr, index)


class Flat:
    array: object

    def __len__(self):
        return self.array.size

    def _index(self, position):
        index = ()
        for extent in self.array.shape[:0:-1]:
            index, position = (position % extent, *index), position // extent
        return (position, *index)[: self.array.ndim]

    def _item(self, position):
        if is_contiguous(self.array):
            return load(ravel(self.array), (position,))
        return load(self.array, self._index(position))

    def __iter__(self):
        for _, element in ndenumerate(self.array):
            yield element

    def __getitem__(self, index):
        return self._item(checked_index(index, len(self), 0))

    def __setitem__(self, index, value):
        self.array[self._index(checked_index(index, len(self), 0))] = value
