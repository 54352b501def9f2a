"""New arrays whose elements each come from one other: repeated, rolled or padded."""

from _akc import (
    as_index,
    broadcast,
    cast,
    checked_index,
    describe,
    dtype_kind,
    int64,
    kind_of,
    larger,
    load,
    materialise,
    parallel_for,
    read,
    refuse,
    select,
    smaller,
    store,
    unrolled,
    view,
)

from numpy._broadcasting import operand
from numpy._creation import LARGEST_BYTES, asarray, checked_shape, empty
from numpy._shapes import as_vector, axis_in, with_axis, with_rank
from numpy._strides import broadcast_to, is_surely, shape_text
from numpy._views import position_of, shape_from, subview, tabulated, with_extent

__all__ = ("pad", "repeat", "resize", "roll", "tile")


def _copies(a, counts, is_tiled):
    """Copies of each whole axis (`is_tiled`) or of each position along it, by broadcasting along new axes."""
    index, spread, merged = (), (), ()
    for extent, count in zip(a.shape, counts):
        merged += (extent * count,)
        if is_surely((extent == 1) | (count == 1)):
            index, spread = (*index, slice(None)), (*spread, count if is_surely(extent == 1) else extent)
        else:
            index += (None, slice(None)) if is_tiled else (slice(None), None)
            spread += (count, extent) if is_tiled else (extent, count)
    spread = checked_shape(spread, a.dtype)
    copies = materialise(broadcast(read(subview(a, index)), spread))
    return copies if len(spread) == a.ndim else view(copies, 0, merged, None, a.dtype)


def tile(A, reps):
    reps = shape_from(reps)
    a = with_rank(asarray(A), len(reps))
    return _copies(a, (1,) * (a.ndim - len(reps)) + reps, True)


def _runs(counts, element, dtype):
    """The vector of element(i), counts[i] times for each i."""
    if len(counts) > 0 and counts.min() < 0:
        raise ValueError("repeats may not contain negative values.")
    if len(counts) > 0 and counts.max() > LARGEST_BYTES / len(counts):
        checked_shape(int(smaller(counts.sum(dtype=float), LARGEST_BYTES)), dtype)
    ends = counts.cumsum(dtype=int64)
    runs = empty(counts.sum(dtype=int64), dtype)

    def fill_run(i):
        end = load(ends, (i,))
        for place in range(larger(end - int64(load(counts, (i,))), 0), smaller(end, len(runs))):
            store(runs, (place,), element(i))

    parallel_for(counts.shape, fill_run)
    return runs


def repeat(a, repeats, axis=None):
    (a, axis), repeats = with_axis(a, axis), operand(repeats)
    if kind_of(repeats) == "number":
        return _copies(a, with_extent((1,) * a.ndim, axis, as_index(repeats)), False)
    if repeats.ndim != 1 or dtype_kind(repeats) not in "biu":
        refuse(TypeError, f"repeats must be an integer or a vector of them, not {describe(repeats)}")
    extent = a.shape[axis]
    if len(repeats) not in (1, extent):
        raise ValueError(f"operands could not be broadcast together with shape ({extent},) {shape_text(repeats.shape)}")
    counts = broadcast_to(repeats, (extent,))
    if a.ndim == 1:
        return _runs(counts, lambda i: load(a, (i,)), a.dtype)
    return a[(slice(None),) * axis + (_runs(counts, lambda i: i, int64),)]


def resize(a, new_shape):
    vector = as_vector(asarray(a))
    if any(extent < 0 for extent in shape_from(new_shape)):
        raise ValueError("all elements of `new_shape` must be non-negative")
    shape, count = checked_shape(new_shape, vector.dtype), len(vector)

    def element(*index):
        position = position_of(index, shape)
        if position < count:
            return load(vector, (position,))
        return load(vector, (position % count,)) if count > 0 else cast(0, vector.dtype)

    return tabulated(element, shape)


def _rolled_from(extent, shift):
    """The function from an index to that of the element which a shift brings there.

    It is made of subscripts that wrap round only near an edge, the shorter way, so the rest of a loop over it needs no
    wrapping and loads whole vectors.
    """
    if is_surely(shift == 0):
        return lambda i: i
    period = larger(extent, 1)
    may_advance, may_retreat = not is_surely((shift < 0) & (shift > -64)), not is_surely((shift > 0) & (shift < 64))
    goes_back = (shift % period > period // 2) if may_advance and may_retreat else may_retreat
    advance, retreat = select(goes_back, 0, shift % period), select(goes_back, -shift % period, 0)

    def source_index(i):
        i = checked_index(i - advance, extent, 0) if may_advance else i
        return extent - 1 - checked_index(extent - 1 - i - retreat, extent, 0) if may_retreat else i

    return source_index


def roll(a, shift, axis=None):
    a, shifts = asarray(a), shape_from(shift)
    if axis is None:
        return roll(as_vector(a), sum(shifts), 0).reshape(a.shape) if a.ndim != 1 else roll(a, sum(shifts), 0)
    axes, totals = axis if kind_of(axis) == "tuple" else (axis,), (0,) * a.ndim
    if len(axes) != len(shifts) and 1 not in (len(axes), len(shifts)):
        refuse(ValueError, "'shift' and 'axis' should be scalars or sequences of one length")
    for pair in unrolled(max(len(axes), len(shifts))):
        one = axis_in(a.ndim, axes[pair % len(axes)])
        totals = with_extent(totals, one, totals[one] + shifts[pair % len(shifts)])
    sources = tuple(_rolled_from(extent, total) for extent, total in zip(a.shape, totals))
    return tabulated(lambda *index: load(a, tuple(source(i) for source, i in zip(sources, index))), a.shape)


def _pairs(values, rank):
    """(before, after) for each axis."""
    if kind_of(values) == "number":
        return ((values, values),) * rank
    if kind_of(values) != "tuple":
        table = broadcast_to(values, (rank, 2))
        return tuple((table[axis, 0], table[axis, 1]) for axis in unrolled(rank))
    pairs = (values,) if kind_of(values[0]) == "number" else values
    if len(pairs) not in (1, rank) or any(len(pair) > 2 for pair in pairs):
        refuse(ValueError, "expected a number, one (before, after) pair, or a pair for each axis")
    return tuple((pair[0], pair[-1]) for pair in (pairs * rank)[:rank])


def _folded(i, extent, mode):
    """The index of the element that stands for one outside the array."""
    if mode == "edge":
        return larger(smaller(i, extent - 1), 0)
    if mode == "wrap":
        return i % extent
    period = 2 * extent if mode == "symmetric" else larger(2 * extent - 2, 1)
    return smaller(i % period, period - (mode == "symmetric") - i % period)


def pad(array, pad_width, mode="constant", *, constant_values=0):
    if mode not in ("constant", "edge", "reflect", "symmetric", "wrap", "empty"):
        refuse(None, f"padding with mode '{mode}' is not supported", "pad with zeros, then assign to the margins")
    a = asarray(array)
    margins = tuple((as_index(before), as_index(after)) for before, after in _pairs(pad_width, a.ndim))
    fills = tuple((cast(before, a.dtype), cast(after, a.dtype)) for before, after in _pairs(constant_values, a.ndim))
    for axis, (before, after) in enumerate(margins):
        if before < 0 or after < 0:
            raise ValueError("index can't contain negative values")
        if mode not in ("constant", "empty") and a.shape[axis] == 0 and (before | after) != 0:
            raise ValueError(f"can't extend empty axis {axis} using modes other than 'constant' or 'empty'")
    checked_shape(tuple(max(margin) for margin in margins), a.dtype)
    shape = checked_shape(tuple(before + extent + after for (before, after), extent in zip(margins, a.shape)), a.dtype)

    def element(*padded):
        index = tuple(i - margin[0] for i, margin in zip(padded, margins))
        is_inside, fill = True, fills[0][0] if fills else 0
        for i, extent, (before, after) in zip(index, a.shape, fills):
            is_inside &= (i >= 0) & (i < extent)
            fill = select(i < 0, before, select(i >= extent, after, fill))
        if is_inside:
            return load(a, index)
        if mode in ("constant", "empty"):
            return fill
        return load(a, tuple(_folded(i, extent, mode) for i, extent in zip(index, a.shape)))

    return tabulated(element, shape)
