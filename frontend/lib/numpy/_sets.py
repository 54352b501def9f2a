"""Distinct elements, and operations on sets of them."""

from _akc import (
    bool_,
    dtype_kind,
    int64,
    larger,
    load,
    named_tuple,
    parallel_for,
    store,
)

from numpy._creation import asarray, empty
from numpy._folding import known_flag
from numpy._joining import concatenate
from numpy._masks import flatnonzero
from numpy._scans import cumsum
from numpy._searching import isin
from numpy._shapes import axis_in, moveaxis, ravel
from numpy._sorting import lexsort, order_of_rows, rearranged, sorted_rows
from numpy._views import size_of, tabulated

__all__ = (
    "intersect1d",
    "setdiff1d",
    "setxor1d",
    "union1d",
    "unique",
    "unique_all",
    "unique_counts",
    "unique_inverse",
    "unique_values",
)


def _starts_run(ordered, equal_nan):
    """Whether each element or row differs from the one before."""

    def element_differs(i):
        x, y = load(ordered, (i,)), load(ordered, (larger(i - 1, 0),))
        return (x != y) & ((x == x) | (y == y) | (not equal_nan)) if dtype_kind(x) in "fc" else x != y

    def row_differs(i):
        differs = False
        for column in range(ordered.shape[1]):
            differs |= load(ordered, (i, column)) != load(ordered, (larger(i - 1, 0), column))
        return differs

    return tabulated(
        lambda i: bool_(i == 0) | (element_differs if ordered.ndim == 1 else row_differs)(i), (len(ordered),)
    )


def _run_lengths(starts, total):
    count = len(starts)
    return tabulated(lambda i: (load(starts, (i + 1,)) if i + 1 < count else total) - load(starts, (i,)), (count,))


def _run_of_each(is_start, order):
    runs, inverse = cumsum(is_start), empty(len(order), int64)
    parallel_for(order.shape, lambda i: store(inverse, (load(order, (i,)),), load(runs, (i,)) - 1))
    return inverse


def _order_of_slices(slices):
    rows = slices.reshape(len(slices), size_of(slices.shape[1:]))
    order = lexsort(rows.T[::-1]) if rows.shape[1] else tabulated(lambda i: i, (len(rows),))
    return order, rows[order]


def unique(
    ar, return_index=False, return_inverse=False, return_counts=False, axis=None, *, equal_nan=True, sorted=True
):
    ar = asarray(ar)
    return_index, return_inverse = (
        known_flag(return_index, "return_index"),
        known_flag(return_inverse, "return_inverse"),
    )
    axis = None if axis is None else axis_in(ar.ndim, axis)
    by_slices = axis is not None and ar.ndim > 1
    items = moveaxis(ar, axis, 0) if by_slices else ravel(ar)
    if by_slices:
        order, ordered = _order_of_slices(items)
    elif return_index or return_inverse:
        order = order_of_rows(items)
        ordered = rearranged(items, order)
    else:
        ordered = sorted_rows(items)
    is_start = _starts_run(ordered, equal_nan)
    starts = flatnonzero(is_start)
    results = (moveaxis(items[rearranged(order, starts)], 0, axis) if by_slices else rearranged(ordered, starts),)
    if return_index:
        results += (rearranged(order, starts),)
    if return_inverse:
        inverse = _run_of_each(is_start, order)
        results += (inverse if by_slices or ar.ndim == 1 else inverse.reshape(ar.shape),)
    if known_flag(return_counts, "return_counts"):
        results += (_run_lengths(starts, len(items)),)
    return results if len(results) > 1 else results[0]


def unique_values(x):
    return unique(x, equal_nan=False)


def unique_counts(x):
    return named_tuple(unique(x, return_counts=True, equal_nan=False), "UniqueCountsResult values counts")


def unique_inverse(x):
    return named_tuple(unique(x, return_inverse=True, equal_nan=False), "UniqueInverseResult values inverse_indices")


def unique_all(x):
    results = unique(x, True, True, True, equal_nan=False)
    return named_tuple(results, "UniqueAllResult values indices inverse_indices counts")


def union1d(ar1, ar2):
    return unique(concatenate((ravel(ar1), ravel(ar2))))


def _as_set(ar, assume_unique):
    return ravel(ar) if assume_unique else unique(ar)


def intersect1d(ar1, ar2, assume_unique=False, return_indices=False):
    if not known_flag(return_indices, "return_indices"):
        both = sorted_rows(concatenate((_as_set(ar1, assume_unique), _as_set(ar2, assume_unique))))
        return rearranged(both, flatnonzero(both[1:] == both[:-1]))
    (first, first_places), (second, second_places) = unique(ar1, True), unique(ar2, True)
    both, places = concatenate((first, second)), concatenate((first_places, second_places))
    order = order_of_rows(both)
    both, places = rearranged(both, order), rearranged(places, order)
    pairs = flatnonzero(both[1:] == both[:-1])
    return rearranged(both, pairs), rearranged(places, pairs), rearranged(places[1:], pairs)


def setdiff1d(ar1, ar2, assume_unique=False):
    candidates = _as_set(ar1, assume_unique)
    return rearranged(candidates, flatnonzero(isin(candidates, ar2, invert=True)))


def setxor1d(ar1, ar2, assume_unique=False):
    both = sorted_rows(concatenate((_as_set(ar1, assume_unique), _as_set(ar2, assume_unique))))
    starts = flatnonzero(_starts_run(both, False))
    return rearranged(both, rearranged(starts, flatnonzero(_run_lengths(starts, len(both)) == 1)))
