"""Running totals along an axis.

A long line is cut into blocks. Each result combines the total of the earlier blocks with a running total that starts
afresh in its own block. The GPU takes the blocks at once and the CPU in turn, with the same bits, and sums of positive
numbers never step back at a boundary.
"""

from _akc import cast, dtype_kind, larger, load, on_gpu, parallel_for, refuse, smaller, store

from numpy._creation import asarray, empty
from numpy._dtypes import dtype as as_dtype
from numpy._folding import delivered, for_axis, shape_without, sum_type, with_entry, without_nans
from numpy._shapes import ravel

__all__ = ("cumprod", "cumsum", "cumulative_prod", "cumulative_sum", "nancumprod", "nancumsum")

_SHORTEST_BLOCK = 1024
_MOST_BLOCKS = 8192


def _block_for(length):
    return larger(_SHORTEST_BLOCK, (length + _MOST_BLOCKS - 1) // _MOST_BLOCKS)


def _scan_in_order(combine, a, axis, results):
    def scan_line(*line):
        if a.shape[axis] > 0:
            running = cast(load(a, with_entry(line, axis, 0)), results.dtype)
            store(results, with_entry(line, axis, 0), running)
            for position in range(1, a.shape[axis]):
                running = combine(running, load(a, with_entry(line, axis, position)))
                store(results, with_entry(line, axis, position), running)

    parallel_for(shape_without(a.shape, (axis,)), scan_line)


def _scan_blocks_in_turn(combine, identity, a, axis, results):
    length = a.shape[axis]
    block = _block_for(length)

    def scan_line(*line):
        total = identity
        for first in range(0, length, block):
            earlier, running = total, identity
            for position in range(first, smaller(first + block, length)):
                running = combine(running, load(a, with_entry(line, axis, position)))
                total = combine(earlier, running)
                store(results, with_entry(line, axis, position), total)

    parallel_for(shape_without(a.shape, (axis,)), scan_line)


def _scan_blocks_at_once(combine, identity, a, axis, results):
    length, lines = a.shape[axis], shape_without(a.shape, (axis,))
    block = _block_for(length)

    def scan_block(*index):
        line, first, running = (*index[:axis], *index[axis + 1 :]), index[axis] * block, identity
        for position in range(first, smaller(first + block, length)):
            running = combine(running, load(a, with_entry(line, axis, position)))
            store(results, with_entry(line, axis, position), running)

    def finish_block_ends(*line):
        total = identity
        for end in range(block - 1, length, block):
            total = combine(total, load(results, with_entry(line, axis, end)))
            store(results, with_entry(line, axis, end), total)

    def finish_others(*index):
        line, position = (*index[:axis], *index[axis + 1 :]), index[axis] + block
        if position % block != block - 1:
            place = with_entry(line, axis, position)
            earlier = load(results, with_entry(line, axis, position - position % block - 1))
            store(results, place, combine(earlier, load(results, place)))

    parallel_for(with_entry(lines, axis, (length + block - 1) // block), scan_block)
    if length > block:
        parallel_for(lines, finish_block_ends)
        parallel_for(with_entry(lines, axis, length - block), finish_others)


def _scan_into(results, combine, identity, a, axis):
    def step(running, x):
        return cast(combine(running, cast(x, results.dtype)), results.dtype)

    if identity is None:
        _scan_in_order(step, a, axis, results)
    elif on_gpu():
        _scan_blocks_at_once(step, cast(identity, results.dtype), a, axis, results)
    else:
        _scan_blocks_in_turn(step, cast(identity, results.dtype), a, axis, results)


def scan(combine, identity, a, axis=None, dtype=None, out=None):
    """NumPy's `ufunc.accumulate`, in `dtype` or else the array's own type. With no axis it takes the flattened array.

    An identity says that `combine` may be regrouped, and must leave every value exactly as it is: that of a float sum
    is -0.0. With None each line is taken in order.
    """
    a = asarray(a)
    a = ravel(a) if axis is None or a.ndim == 0 else a
    results = empty(a.shape, a.dtype if dtype is None else as_dtype(dtype))
    for_axis(a.ndim, 0 if axis is None else axis, lambda one: _scan_into(results, combine, identity, a, one))
    return delivered(results, out)


def cumsum(a, axis=None, dtype=None, out=None):
    a = asarray(a)
    dtype = sum_type(a, dtype, out)
    zero = -cast(0, dtype) if dtype_kind(dtype) in "fc" else 0
    return scan(lambda x, y: x + y, zero, a, axis, dtype, out)


def cumprod(a, axis=None, dtype=None, out=None):
    """Floats are multiplied in order, since a block's product can overflow where the running product does not."""
    a = asarray(a)
    dtype = sum_type(a, dtype, out)
    return scan(lambda x, y: x * y, None if dtype_kind(dtype) in "fc" else 1, a, axis, dtype, out)


def nancumsum(a, axis=None, dtype=None, out=None):
    return cumsum(without_nans(a, 0), axis, dtype, out)


def nancumprod(a, axis=None, dtype=None, out=None):
    return cumprod(without_nans(a, 1), axis, dtype, out)


def _preceded_by(first, totals, axis):
    results = empty(with_entry(shape_without(totals.shape, (axis,)), axis, totals.shape[axis] + 1), totals.dtype)
    before = (slice(None),) * axis
    results[(*before, 0)] = first
    results[(*before, slice(1, None))] = totals
    return results


def _cumulative(function, first, x, axis, dtype, out, include_initial):
    x = asarray(x)
    if axis is None and x.ndim > 1:
        refuse(ValueError, "For arrays which have more than one dimension ``axis`` argument is required.")
    totals = function(x, axis, dtype)
    if include_initial:
        totals = for_axis(totals.ndim, 0 if axis is None else axis, lambda one: _preceded_by(first, totals, one))
    return delivered(totals, out)


def cumulative_sum(x, *, axis=None, dtype=None, out=None, include_initial=False):
    return _cumulative(cumsum, 0, x, axis, dtype, out, include_initial)


def cumulative_prod(x, *, axis=None, dtype=None, out=None, include_initial=False):
    return _cumulative(cumprod, 1, x, axis, dtype, out, include_initial)
