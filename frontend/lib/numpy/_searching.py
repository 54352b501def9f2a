"""Looking values up in a sorted table. Each is a binary search for every element, on either device."""

from _akc import (
    as_index,
    cast,
    compiled,
    complex128,
    describe,
    dtype_kind,
    float64,
    int64,
    is_constant,
    kind_of,
    larger,
    load,
    make_complex,
    promote_types,
    refuse,
    select,
    smaller,
)

from numpy._broadcasting import apply, operand
from numpy._creation import asarray
from numpy._joining import concatenate
from numpy._shapes import ravel
from numpy._sorting import order_of_rows, rearranged, sorted_rows

__all__ = ("digitize", "interp", "isin", "searchsorted")

_MOST_COMPARED = 8
_NUDGE = 2.0**-20  # so that rounding does not put a point that is on a sample before it


def sorts_before(x, y):
    """The order of np.sort, in which NaN is last."""
    if dtype_kind(x) == "c":
        x_nans, y_nans = 2 * (x.real != x.real) + (x.imag != x.imag), 2 * (y.real != y.real) + (y.imag != y.imag)
        by_parts = (x.real < y.real) | ((x.imag < y.imag) & (not y.real < x.real))
        return select(x_nans == y_nans, by_parts, x_nans < y_nans)
    return (x < y) | ((y != y) & (x == x)) if dtype_kind(x) == "f" else x < y


def count_leading(length, holds_at):
    """How many positions pass a test that they pass up to some point and then fail.

    The number of steps depends on the length alone, so neighbouring searches can share a vector or a warp.
    """
    passed, candidates = 0, length + 1
    while candidates > 1:
        half = candidates >> 1
        passed = select(holds_at(passed + half - 1), passed + half, passed)
        candidates -= half
    return passed


def _insertion_point(entry_at, length, x, is_right):
    if is_right:
        return count_leading(length, lambda i: not sorts_before(x, cast(entry_at(i), x)))
    return count_leading(length, lambda i: sorts_before(cast(entry_at(i), x), x))


def as_vector(a, dtype=None):
    a = asarray(a, dtype)
    if a.ndim != 1:
        refuse(
            ValueError, "object too deep for desired array" if a.ndim else "object of too small depth for desired array"
        )
    return a


def searchsorted(a, v, side="left", sorter=None):
    if kind_of(side) != "str" or not is_constant(side) or side not in ("left", "right"):
        refuse(ValueError, "search side must be 'left' or 'right'")
    a, v, sorter = as_vector(a), operand(v), None if sorter is None else as_vector(sorter)
    if sorter is not None and dtype_kind(sorter) not in "iu":
        refuse(TypeError, "sorter must only contain integers")
    if sorter is not None and len(sorter) != len(a):
        raise ValueError("sorter.size must equal a.size")

    def entry_at(i):
        place = i if sorter is None else as_index(load(sorter, (i,)))
        if sorter is not None and not 0 <= place < len(a):
            raise ValueError("Sorter index out of range.")
        return load(a, (place,))

    dtype = promote_types(a, v)
    return apply(lambda x: int64(_insertion_point(entry_at, len(a), cast(x, dtype), side == "right")), (v,))


@compiled
def steps_of(edges):
    """Whether a table ever rises, ever falls, and ever stays level. Tables are short, so this is a plain loop."""
    rises = falls = stays = False
    for i in range(1, len(edges)):
        x, y = load(edges, (i - 1,)), load(edges, (i,))
        rises, falls, stays = rises | (x < y), falls | (y < x), stays | (x == y)
    return rises, falls, stays


def digitize(x, bins, right=False):
    x, bins = operand(x), as_vector(bins)
    if dtype_kind(x) == "c":
        refuse(TypeError, "x may not be complex")
    count, dtype = len(bins), promote_types(bins, x)
    rises, falls, _ = steps_of(bins)
    if rises and falls:
        raise ValueError("bins must be monotonically increasing or decreasing")
    rising = bins[::-1] if falls else bins

    def bin_of(value):
        below = _insertion_point(lambda i: load(rising, (i,)), count, cast(value, dtype), not right)
        return int64(select(falls, count - below, below))

    return apply(bin_of, (x,))


def _on_line(x, x0, x1, y0, y1):
    """An infinite end makes the first way of working it out NaN, and two of them the second."""
    if dtype_kind(y0) == "c":
        return make_complex(_on_line(x, x0, x1, y0.real, y1.real), _on_line(x, x0, x1, y0.imag, y1.imag))
    slope = (y1 - y0) / (x1 - x0)
    from_left, from_right = slope * (x - x0) + y0, slope * (x - x1) + y1
    return select(from_left == from_left, from_left, select((from_right != from_right) & (y0 == y1), y0, from_right))


def _sample_before(xp, point):
    """The last sample at or below the point, or else the first. Evenly spaced samples need no search."""

    def sample(i):
        return float64(load(xp, (i,)))

    last = len(xp) - 1
    steps = (point - sample(0)) * (last / (sample(last) - sample(0))) + _NUDGE
    guess = as_index(int64(smaller(larger(0.0, steps), float64(last))))
    if ((guess == 0) | (sample(guess) <= point)) & ((guess == last) | (point < sample(smaller(guess + 1, last)))):
        return guess
    return larger(count_leading(last + 1, lambda i: sample(i) <= point) - 1, 0)


def _one_period(xp, fp, period):
    """The samples moved into one period, with one more beyond each end."""
    xp = xp % period
    order = order_of_rows(xp)
    xp, fp = rearranged(xp, order), rearranged(fp, order)
    return concatenate((xp[-1:] - period, xp, xp[:1] + period)), concatenate((fp[-1:], fp, fp[:1]))


def interp(x, xp, fp, left=None, right=None, period=None):
    x, xp, fp = operand(x), as_vector(xp), as_vector(fp)
    if dtype_kind(x) == "c" or dtype_kind(xp) == "c":
        refuse(TypeError, f"cannot interpolate at {describe(x if dtype_kind(x) == 'c' else xp)}", "use their .real")
    if len(xp) != len(fp):
        raise ValueError("fp and xp are not of the same length.")
    if len(xp) == 0 and x.size > 0:
        raise ValueError("array of sample points is empty")
    if period is not None:
        if period == 0:
            raise ValueError("period must be a non-zero value")
        period = abs(float64(period))
        return interp(apply(lambda a: float64(a) % period, (x,)), *_one_period(asarray(xp, float64), fp, period))
    dtype, last = complex128 if dtype_kind(fp) == "c" else float64, len(xp) - 1

    def value_at(point):
        point = float64(point)
        before = _sample_before(xp, point)
        after = smaller(before + 1, last)
        x0, x1 = float64(load(xp, (before,))), float64(load(xp, (after,)))
        y0, y1 = cast(load(fp, (before,)), dtype), cast(load(fp, (after,)), dtype)
        value = select((point <= x0) | (before == last), y0, _on_line(point, x0, x1, y0, y1))
        if left is not None:
            value = select(point < x0, cast(left, dtype), value)
        if right is not None:
            value = select(point > x1, cast(right, dtype), value)
        return select((point != point) & (last > 0), cast(point, dtype), value)

    return apply(value_at, (x,))


def _is_among(x, candidates):
    found = False
    for candidate in candidates:
        found |= x == cast(candidate, candidate.dtype)
    return found


def isin(element, test_elements, assume_unique=False, invert=False, *, kind=None):
    element, invert = operand(element), bool(invert)
    is_few = kind_of(test_elements) == "tuple" and len(test_elements) <= _MOST_COMPARED
    if is_few and all(kind_of(item) == "number" for item in test_elements):
        return apply(lambda x: _is_among(x, test_elements) != invert, (element,))
    table = sorted_rows(ravel(test_elements))
    dtype, count = promote_types(table, element), len(table)

    def is_listed(x):
        place = _insertion_point(lambda i: load(table, (i,)), count, cast(x, dtype), False)
        return bool(place < count and load(table, (place,)) == x) != invert

    return apply(is_listed, (element,))
