"""Shuffles and choices."""

import _akc
from _akc import describe, dtype_kind, dtype_size, int64, kind_of, load, refuse, shape_of

from numpy._creation import arange, array, asarray, empty
from numpy._selecting import take
from numpy._shapes import axis_in, moveaxis
from numpy._views import along, ndindex, parts_of, shape_from
from numpy.random._drawing import integers, vector


def _shuffled_positions(stream, count):
    positions = arange(count)
    shuffle(stream, positions)
    return positions


def shuffle(stream, x, axis=0):
    if kind_of(x) == "list":
        stream.shuffle_items(x)
    elif kind_of(x) != "array" or x.ndim == 0:
        refuse(TypeError, f"cannot shuffle {describe(x)} in place", "use permutation, which makes a new array")
    elif x.ndim == 1:
        unit = dtype_size(x) // parts_of(x)
        stride = _akc.strides_of(x)[axis_in(1, axis)]
        stream.call("random_shuffle", x, _akc.offset_of(x) * unit, len(x), stride * unit, dtype_size(x))
    elif x.size:
        x[...] = permutation(stream, x, axis)


def permutation(stream, x, axis=0):
    if kind_of(x) == "number":
        return _shuffled_positions(stream, _akc.as_index(x))
    x = asarray(x)
    axis = axis_in(x.ndim, axis)
    return take(x, _shuffled_positions(stream, shape_of(x)[axis]), axis)


def permuted(stream, x, axis):
    """A copy, in which each line along the axis is shuffled on its own."""
    out = array(x, order="C")
    lines = out.ravel() if axis is None else moveaxis(out, axis, -1)
    for index in ndindex(shape_of(lines)[:-1]):
        shuffle(stream, lines[(*index, slice(None))])
    return out


def _tolerance(p):
    """How far from one the probabilities may sum: the square root of their epsilon."""
    is_narrow = kind_of(p) == "array" and dtype_kind(p) == "f" and dtype_size(p) < 8
    return 2.0**-26 if not is_narrow else 2.0**-11.5 if dtype_size(p) == 4 else 2.0**-5


def _positions(stream, population, shape, replace, p, shuffles):
    out = empty(shape, int64)
    if population <= 0 and out.size:
        raise ValueError("a cannot be empty unless no samples are taken")
    if not replace and out.size > population:
        raise ValueError("Cannot take a larger sample than population when replace is False")
    if p is not None:
        weights = vector(p, "p")
        if len(weights) != population:
            raise ValueError("a and p must have same size")
        stream.call("random_choose_weighted", weights, population, _tolerance(p), bool(replace), out, out.size)
    elif replace:
        return integers(stream, population, None, shape, int64, False)
    else:
        stream.call("random_choose_distinct", population, bool(shuffles), out, out.size)
    return out


def _position(stream, population, replace, p, shuffles):
    if p is not None or not replace:
        return _positions(stream, population, (1,), replace, p, shuffles).item()
    if population <= 0:
        raise ValueError("a cannot be empty unless no samples are taken")
    return int(stream.integer(population - 1))


def choice(stream, a, size, replace, p, axis=0, shuffles=True):
    first = _akc.list_sample(a) if kind_of(a) == "list" else a[0] if kind_of(a) == "tuple" and a else None
    if kind_of(first) == "str":
        if size is not None:
            refuse(None, "an array of strings is not supported", "write [items[i] for i in choice(len(items), size)]")
        return a[_position(stream, len(a), replace, p, shuffles)]
    items = None if kind_of(a) == "number" else asarray(a)
    axis = 0 if items is None else axis_in(items.ndim, axis)
    population = _akc.as_index(a) if items is None else shape_of(items)[axis]
    if size is not None:
        positions = _positions(stream, population, shape_from(size), replace, p, shuffles)
        return positions if items is None else take(items, positions, axis)
    position = _position(stream, population, replace, p, shuffles)
    if items is None:
        return position
    return load(items, (position,)) if items.ndim == 1 else along(items, axis, position).copy()
