"""Boolean masks: finding, gathering and setting the elements that they select."""

import _akc
from _akc import (
    assign,
    bool_,
    broadcast,
    cast,
    compiled,
    dtype_kind,
    int64,
    is_contiguous,
    load,
    map_elements,
    materialise,
    offset_of,
    on_gpu,
    operate,
    parallel_for,
    read,
    refuse,
    select,
    smaller,
    store,
    strides_of,
    uint64,
    unrolled,
    view,
)

from numpy._creation import asarray, empty, require_storable
from numpy._joining import stack
from numpy._shapes import as_vector
from numpy._strides import apart_from
from numpy._views import index_at, tabulated

__all__ = ("argwhere", "flatnonzero", "nonzero")

_SPARSE = 32  # with fewer than one flag in so many set, it pays to skip the others


def _block(flags, block, length):
    """The positions in a block. It counts from 0, so that the compiler can see how few they are."""
    for i in range(smaller(smaller(length, len(flags)), len(flags) - block * length)):
        yield block * length + i


@compiled
def _count_blocks(flags, length):
    """How many flags are set up to the end of each block of this length, and in all."""
    counts = empty((len(flags) + length - 1) // length, int64)

    def count(block):
        found = _akc.int32(0)
        for i in _block(flags, block, length):
            found += _akc.int32(load(flags, (i,)))
        store(counts, (block,), found)

    parallel_for(counts.shape, count)
    if on_gpu():
        return counts.cumsum(), int(counts.sum())
    total = 0
    for block in range(len(counts)):
        total += int(load(counts, (block,)))
        store(counts, (block,), total)
    return counts, total


def _compact_in_one_pass(flags, element, dtype):
    """It takes room for every element. That is known before a parallel loop starts, so the loop can run on a GPU."""
    kept, count = empty(len(flags), dtype), 0
    for i in range(len(flags)):
        store(kept, (count,), element(i))
        count += int(load(flags, (i,)))
    return kept[:count]


def _set_in_words(flags, start, stop):
    """The positions of the flags that are set, read eight at a time. They must be adjacent and aligned."""
    words = view(flags, offset_of(flags) >> 3, (len(flags) >> 3,), None, uint64)
    for at in range(start >> 3, stop >> 3):
        word = load(words, (at,))
        while word:
            byte = (63 - int(_akc.clz(word & (~word + uint64(1))))) >> 3
            word &= ~(uint64(255) << uint64(8 * byte))
            yield 8 * at + byte


def _compact(flags, element, dtype):
    """The vector of element(i) for each flag i that is set."""
    if _akc.caller_is_parallel():
        return _compact_in_one_pass(flags, element, dtype)
    length = select(on_gpu(), 32, 2048)  # a block is one thread's work
    ends, total = _count_blocks(flags, length)
    kept = empty(smaller(total, len(flags)), dtype)  # a bound that tells the compiler a small result is small
    has_words = not on_gpu() and strides_of(flags)[0] == 1 and offset_of(flags) & 7 == 0

    def move(block):
        place, end = load(ends, (block - 1,)) if block > 0 else int64(0), load(ends, (block,))
        start = block * length
        if has_words and 0 < _SPARSE * (end - place) < length <= len(flags) - start:
            for i in _set_in_words(flags, start, start + length):
                if place < end:
                    store(kept, (place,), element(i))
                    place += 1
            return
        # Every element is stored, and overwritten unless it is kept, so there is no branch to mispredict.
        for i in _block(flags, block, length):
            if place >= end:
                break
            store(kept, (place,), element(i))
            place += int64(load(flags, (i,)))

    parallel_for(ends.shape, move)
    return kept


@compiled
def _set_positions(flags):
    return _compact(flags, lambda i: i, int64)


@compiled
def _kept_elements(vector, flags):
    return _compact(flags, lambda i: load(vector, (i,)), vector.dtype)


def flatnonzero(a):
    return _set_positions(as_vector(asarray(a, bool_)))


def coordinates_of(positions, shape):
    """An array of indices for each axis, from positions in C order that are in range."""
    return tuple(
        materialise(map_elements(lambda position: index_at(position, shape)[axis], positions.shape, read(positions)))  # noqa: B023
        for axis in unrolled(len(shape))
    )


def nonzero(a):
    a = asarray(a)
    if a.ndim == 0:
        refuse(ValueError, "Calling nonzero on 0d arrays is not allowed.", "use np.atleast_1d(a).nonzero()")
    return (flatnonzero(a),) if a.ndim == 1 else coordinates_of(flatnonzero(a), a.shape)


def argwhere(a):
    a = asarray(a)
    return empty((int(a != 0), 0), int64) if a.ndim == 0 else stack(nonzero(a), 1)


def require_mask_shape(mask, extents, first_axis):
    for axis in unrolled(mask.ndim):
        if mask.shape[axis] != extents[axis]:
            raise IndexError(
                f"boolean index did not match indexed array along axis {first_axis + axis}; size of axis is "
                f"{extents[axis]} but size of corresponding boolean axis is {mask.shape[axis]}"
            )


def selected_by(a, mask):
    """a[mask], for a mask of the array's own shape."""
    return _kept_elements(as_vector(a), as_vector(mask))


def under_mask(a, mask):
    """The array, which must have the mask's shape. The compiler then knows that it does."""
    require_mask_shape(mask, a.shape, 0)
    return view(a, offset_of(a), mask.shape, None if is_contiguous(a) else strides_of(a), a.dtype)


def operand_under_mask(a, mask):
    """The other elements may hold anything. A parallel loop does not read them: another iteration may write them."""
    a = under_mask(a, mask)
    if not _akc.caller_is_parallel():
        return a
    return tabulated(lambda *index: load(a, index) if load(mask, index) else cast(0, a.dtype), a.shape)


def updated(a, mask, symbol, operand):
    """What `a[mask] op= operand` would store."""
    result = operate(symbol, operand_under_mask(a, mask), operand)
    if dtype_kind(result) != dtype_kind(a):
        refuse(TypeError, f"cannot store {result.dtype} results in an array of {a.dtype}")
    return result


def assign_where(a, mask, first_axis, value):
    """Sets the elements that a mask selects along some of the axes, to a number or to their own in an array.

    The mask's extents are those of its axes, and an array of values has the shape of `a`.
    """
    is_number = _akc.kind_of(value) == "number"
    require_storable(value, a)
    # Writing the other elements back would undo the writes of a neighbouring iteration of a parallel loop.
    if mask.ndim == a.ndim and not _akc.caller_is_parallel():

        def choose(is_set, old, new=None):
            return select(is_set, cast(value if is_number else new, old), old)

        values = () if is_number else (read(value),)
        assign(a, map_elements(choose, a.shape, broadcast(read(mask), a.shape), read(a), *values))
        return
    mask = apart_from(mask, a) if a.dtype == bool_ else mask
    value = value if is_number else apart_from(value, a)

    def set_if_selected(*index):
        if load(mask, index[first_axis : first_axis + mask.ndim]):
            store(a, index, value if is_number else load(value, index))

    parallel_for(a.shape, set_if_selected)
