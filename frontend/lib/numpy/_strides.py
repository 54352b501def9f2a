"""Views made of strides alone, and the questions of whether shapes fit and memory is shared."""

from _akc import (
    as_index,
    caller_is_parallel,
    describe,
    int8,
    is_constant,
    kind_of,
    larger,
    load,
    offset_of,
    refuse,
    select,
    smaller,
    strides_of,
    tuple_length,
    unrolled,
    view,
)

from numpy._creation import asarray, checked_shape, zeros
from numpy._shapes import axis_in
from numpy._views import parts_of, scalar_size, shape_from

__all__ = ("broadcast_arrays", "broadcast_shapes", "broadcast_to", "may_share_memory", "shares_memory")


def shape_text(shape):
    """A shape as NumPy's messages spell it."""
    return "(" + ",".join(tuple(str(extent) for extent in shape)) + (",)" if len(shape) == 1 else ")")


def is_surely(condition):
    return is_constant(condition) and condition


def common_shape(shapes):
    """The shape that they broadcast to, and whether they do."""
    common, fits = shapes[0] if shapes else (), True
    for shape in shapes[1:]:
        long, short = (common, shape) if tuple_length(common) >= tuple_length(shape) else (shape, common)
        common, extra = (), tuple_length(long) - tuple_length(short)
        for axis in unrolled(tuple_length(long)):
            x, y = long[axis], short[axis - extra] if axis >= extra else 1
            fits &= (x == y) | (x == 1) | (y == 1)
            common += (x if is_surely((x == y) | (y == 1)) else y if is_constant(y) else select(x == 1, y, x),)
    return common, fits


def stretches_to(shape, target):
    extra = tuple_length(target) - tuple_length(shape)
    fits = extra >= 0
    for axis in unrolled(tuple_length(shape) if fits else 0):
        fits &= (shape[axis] == target[extra + axis]) | (shape[axis] == 1)
    return fits


def element_at(a, place):
    """An element of the array, by its index in a shape that the array broadcasts to."""
    index, extra = (), tuple_length(place) - a.ndim
    for axis in unrolled(a.ndim):
        index += (select(a.shape[axis] != 1, place[extra + axis], 0),)
    return load(a, index)


def broadcast_shapes(*args):
    shape, fits = common_shape(tuple(checked_shape(one, int8) for one in args))
    if not fits:
        raise ValueError("shape mismatch: objects cannot be broadcast to a single shape.")
    return shape


def broadcast_to(array, shape):
    a = asarray(array)
    shape = checked_shape(shape, a.dtype)
    if not stretches_to(a.shape, shape):
        raise ValueError(f"cannot broadcast an array of shape {shape_text(a.shape)} to shape {shape_text(shape)}")
    strides = tuple(select(extent == 1, 0, stride) for extent, stride in zip(a.shape, strides_of(a)))
    return view(a, offset_of(a), shape, (0,) * (len(shape) - a.ndim) + strides, a.dtype)


def broadcast_arrays(*args):
    arrays = tuple(asarray(a) for a in args)
    shape = broadcast_shapes(*tuple(a.shape for a in arrays))
    return tuple(broadcast_to(a, shape) for a in arrays)


def sliding_window_view(x, window_shape, axis=None):
    a, windows = asarray(x), shape_from(window_shape)
    axes = unrolled(a.ndim) if axis is None else axis if kind_of(axis) == "tuple" else (axis,)
    if len(windows) != len(axes):
        refuse(ValueError, "window_shape needs one length for each axis", "name the axes with axis=")
    axes, shape = tuple(axis_in(a.ndim, one) for one in axes), a.shape
    for one, window in zip(axes, windows):
        if window < 0:
            raise ValueError("`window_shape` cannot contain negative values")
        if window > shape[one]:
            raise ValueError("window shape cannot be larger than input array shape")
        shape = (*shape[:one], shape[one] - window + 1, *shape[one + 1 :])
    strides = strides_of(a) + tuple(strides_of(a)[one] for one in axes)
    return view(a, offset_of(a), checked_shape(shape + windows, a.dtype), strides, a.dtype)


def _byte_bounds(a):
    """Where the memory of an array that is not empty starts and ends, in its buffer."""
    low, high = offset_of(a), offset_of(a) + parts_of(a)
    for extent, stride in zip(a.shape, strides_of(a)):
        low, high = low + smaller((extent - 1) * stride, 0), high + larger((extent - 1) * stride, 0)
    return low * scalar_size(a), high * scalar_size(a)


def as_strided(x, shape=None, strides=None, *, writeable=True):
    a = asarray(x)
    shape = a.shape if shape is None else checked_shape(shape, a.dtype)
    if strides is not None and (kind_of(strides) != "tuple" or len(strides) != len(shape)):
        refuse(ValueError, f"strides must be a tuple as long as the shape, not {describe(strides)}")
    steps = (a.strides if len(shape) == a.ndim else None) if strides is None else strides
    if steps is None:
        refuse(None, "a shape of another length needs strides")
    reach = 0.0
    for extent, step in zip(shape, steps):
        if as_index(step) % scalar_size(a) != 0:
            raise ValueError(f"a stride of {step} bytes does not lead to an element of {a.dtype}")
        reach += abs(float(step)) * larger(extent - 1, 0)
    strided = view(a, offset_of(a), shape, tuple(as_index(step) // scalar_size(a) for step in steps), a.dtype)
    (low, high), (own_low, own_high) = _byte_bounds(strided), _byte_bounds(a)
    if strided.size > 0 and (a.size == 0 or reach > own_high - own_low or low < own_low or high > own_high):
        raise ValueError("this shape and these strides reach outside the array")
    return strided


def has_same_buffer(a, b):
    return view(a, 0, (), None, int8) is view(b, 0, (), None, int8)


def apart_from(x, target):
    """The array, or a copy of it if writing to the target could change it.

    A parallel loop copies whenever it is in doubt, since on a GPU it cannot choose between arrays at run time.
    """
    may_change = has_same_buffer(x, target)
    return x.copy() if (caller_is_parallel() and not is_constant(may_change)) or may_change else x


def may_share_memory(a, b):
    a, b = asarray(a), asarray(b)
    (a_low, a_high), (b_low, b_high) = _byte_bounds(a), _byte_bounds(b)
    return has_same_buffer(a, b) and a.size > 0 and b.size > 0 and a_low < b_high and b_low < a_high


def _bytes_in(marks, a, start):
    """The marks of the array's bytes, where there is a mark for each byte of its buffer from `start`."""
    return view(marks, offset_of(a) * scalar_size(a) - start, (*a.shape, a.itemsize), (*a.strides, 1), marks.dtype)


def shares_memory(a, b):
    a, b = asarray(a), asarray(b)
    if not may_share_memory(a, b):
        return False
    (a_low, a_high), (b_low, b_high) = _byte_bounds(a), _byte_bounds(b)
    marks = zeros(larger(a_high, b_high) - smaller(a_low, b_low), bool)
    _bytes_in(marks, a, smaller(a_low, b_low))[...] = True
    return bool(_bytes_in(marks, b, smaller(a_low, b_low)).any())
