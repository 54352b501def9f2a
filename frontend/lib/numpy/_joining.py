"""New arrays made of pieces of others."""

from _akc import as_index, describe, dtype_kind, is_constant, kind_of, refuse, unrolled

from numpy._broadcasting import apply
from numpy._creation import asarray, element_type, empty, full
from numpy._shapes import atleast_1d, atleast_2d, axis_in, expand_dims, ravel
from numpy._views import along, shape_from

__all__ = (
    "append",
    "array_split",
    "column_stack",
    "concatenate",
    "diff",
    "hstack",
    "pad",
    "repeat",
    "roll",
    "split",
    "stack",
    "tile",
    "vstack",
)


def _each(function, arrays):
    """A tuple stays one, since its arrays may differ in type."""
    if kind_of(arrays) not in ("tuple", "list", "array"):
        refuse(TypeError, f"expected a list or a tuple of arrays, not {describe(arrays)}")
    if len(arrays) == 0:
        raise ValueError("need at least one array to concatenate")
    return tuple(function(a) for a in arrays) if kind_of(arrays) == "tuple" else [function(a) for a in arrays]


def _with_extent(shape, axis, extent):
    return (*shape[:axis], extent, *shape[axis + 1 :])


def _joined_shape(parts, axis):
    first, total = parts[0].shape, 0
    for part in parts:
        if part.ndim != len(first):
            refuse(ValueError, "all the input arrays must have same number of dimensions")
        if _with_extent(part.shape, axis, first[axis]) != first:
            raise ValueError(f"cannot concatenate arrays of shapes {first} and {part.shape} along axis {axis}")
        total += part.shape[axis]
    return _with_extent(first, axis, total)


def concatenate(arrays, axis=0):
    parts = _each(ravel if axis is None else asarray, arrays)
    axis = axis_in(parts[0].ndim, 0 if axis is None else axis)
    joined, start = empty(_joined_shape(parts, axis), element_type(parts)), 0
    for part in parts:
        along(joined, axis, slice(start, start + part.shape[axis]))[...] = part
        start += part.shape[axis]
    return joined


def stack(arrays, axis=0):
    return concatenate(_each(lambda a: expand_dims(a, axis), arrays), axis)


def hstack(tup):
    parts = _each(atleast_1d, tup)
    return concatenate(parts, 0 if parts[0].ndim == 1 else 1)


def vstack(tup):
    return concatenate(_each(atleast_2d, tup))


def column_stack(tup):
    return concatenate(_each(lambda a: a[:, None] if a.ndim == 1 else a, _each(atleast_1d, tup)), 1)


def append(arr, values, axis=None):
    return concatenate((arr, values), axis)


def array_split(ary, indices_or_sections, axis=0):
    a = asarray(ary)
    axis = axis_in(a.ndim, axis)
    if kind_of(indices_or_sections) == "number":
        if indices_or_sections <= 0:
            raise ValueError("number sections must be larger than 0.")
        length, longer = divmod(a.shape[axis], indices_or_sections)
        cuts = [i * length + min(i, longer) for i in range(1, indices_or_sections)]
    else:
        cuts = [as_index(cut) for cut in indices_or_sections]
    return [along(a, axis, slice(start, stop)) for start, stop in zip([0] + cuts, cuts + [a.shape[axis]])]


def split(ary, indices_or_sections, axis=0):
    pieces = array_split(ary, indices_or_sections, axis)
    if kind_of(indices_or_sections) == "number" and pieces[0].shape != pieces[-1].shape:
        raise ValueError("array split does not result in an equal division")
    return pieces


def _repeated(a, axis, count, is_tiled):
    """Copies of the whole axis (`is_tiled`) or of each position along it, by broadcasting along a new axis."""
    spread = along(a, axis if is_tiled else axis + 1, None)
    copies = empty(_with_extent(spread.shape, axis if is_tiled else axis + 1, count), a.dtype)
    copies[...] = spread
    return copies.reshape(_with_extent(a.shape, axis, a.shape[axis] * count))


def repeat(a, repeats, axis=None):
    if kind_of(repeats) != "number":
        refuse(None, "a different number of repeats for each element is not supported yet", "fill the result in a loop")
    a = ravel(a) if axis is None else asarray(a)
    return _repeated(a, axis_in(a.ndim, 0 if axis is None else axis), as_index(repeats), False)


def tile(A, reps):
    a, reps = asarray(A), shape_from(reps)
    a = a[(None,) * (len(reps) - a.ndim) + (...,)]
    for axis, count in enumerate(reps):
        a = _repeated(a, a.ndim - len(reps) + axis, count, True)
    return a


def roll(a, shift, axis=None):
    a = asarray(a)
    if axis is None:
        return roll(ravel(a), shift, 0).reshape(a.shape)
    if kind_of(axis) == "tuple":
        for one, amount in zip(axis, shift if kind_of(shift) == "tuple" else (shift,) * len(axis), strict=True):
            a = roll(a, amount, one)
        return a
    axis = axis_in(a.ndim, axis)
    cut = -as_index(shift) % max(a.shape[axis], 1)
    return concatenate((along(a, axis, slice(cut, None)), along(a, axis, slice(cut))), axis)


def _margins(pad_width, rank):
    """(before, after) for each axis."""
    pairs = pad_width if kind_of(pad_width) == "tuple" else (pad_width,)
    pairs = pairs if kind_of(pairs[0]) == "tuple" else (pairs,)
    if len(pairs) not in (1, rank) or any(len(pair) > 2 for pair in pairs):
        refuse(ValueError, "pad_width must be a number, one (before, after) pair, or a pair for each axis")
    return tuple((as_index(pair[0]), as_index(pair[-1])) for pair in (pairs * rank)[:rank])


def pad(array, pad_width, mode="constant", *, constant_values=0):
    if mode != "constant" or kind_of(constant_values) != "number":
        refuse(None, "only padding with one constant is supported yet", "pad with zeros, then assign to the margins")
    a = asarray(array)
    margins = _margins(pad_width, a.ndim)
    if any(min(margin) < 0 for margin in margins):
        raise ValueError("index can't contain negative values")
    padded = full(tuple(sum(margin) + n for margin, n in zip(margins, a.shape)), constant_values, a.dtype)
    padded[tuple(slice(margin[0], margin[0] + n) for margin, n in zip(margins, a.shape))] = a
    return padded


def _difference(a, axis):
    later, earlier = along(a, axis, slice(1, None)), along(a, axis, slice(-1))
    return apply(lambda x, y: x != y if dtype_kind(x) == "b" else x - y, (later, earlier))


def diff(a, n=1, axis=-1):
    a = asarray(a)
    if n < 0:
        raise ValueError(f"order must be non-negative but got {n}")
    axis = axis_in(a.ndim, axis)
    for _ in unrolled(n) if is_constant(n) else range(n):
        a = _difference(a, axis)
    return a
