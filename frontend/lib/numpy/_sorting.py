"""Sorting and partitioning. The runtime sorts contiguous rows on the host, and always stably."""

import _akc
from _akc import (
    as_index,
    describe,
    dtype_code,
    dtype_kind,
    dtype_size,
    float32,
    int32,
    int64,
    iota,
    is_constant,
    is_derived,
    kind_of,
    larger,
    load,
    map_elements,
    materialise,
    offset_of,
    read,
    refuse,
    runtime,
    smaller,
    unrolled,
    view,
)

from numpy._broadcasting import assign_to
from numpy._creation import asarray
from numpy._folding import for_axis, known_flag
from numpy._shapes import ascontiguousarray, moveaxis, ravel
from numpy._views import size_of

__all__ = ("argpartition", "argsort", "lexsort", "partition", "sort", "sort_complex")


def _sorted_by_runtime(call, a, places):
    """`places` is None, or the first and the last of the places in each row that must get the right element."""
    rows = ascontiguousarray(a, a.dtype if dtype_size(a) >= 4 else float32 if dtype_kind(a) == "f" else int32)
    length = a.shape[-1]
    first, last = (0, length - 1) if places is None else places
    buffer = runtime(call, rows, dtype_code(rows), offset_of(rows), size_of(a.shape[:-1]), length, first, last)
    return view(buffer, 0, a.shape, None, rows.dtype if call == "sort" else int64)


def rearranged(a, order):
    """Each row's elements at the positions in the same row of `order`, which are in range."""
    rows = tuple(iota(order.shape, axis) for axis in unrolled(a.ndim - 1))
    return materialise(map_elements(lambda at, *row: load(a, (*row, at)), order.shape, read(order), *rows))


def _reordered_by(key, order):
    return rearranged(order, order_of_rows(rearranged(key, order)))


def order_of_rows(a, places=None):
    if dtype_kind(a) != "c":
        return _sorted_by_runtime("argsort", a, places)
    nans = materialise(map_elements(lambda z: int32(2 * (z.real != z.real) + (z.imag != z.imag)), a.shape, read(a)))
    return _reordered_by(nans, _reordered_by(a.real, order_of_rows(a.imag)))


def sorted_rows(a, places=None):
    """A row with a NaN is sorted whole, whatever the places."""
    if dtype_kind(a) == "c" or is_derived():
        return rearranged(a, order_of_rows(a))
    return asarray(_sorted_by_runtime("sort", a, places), a.dtype)


def _along(a, axis, function):
    """Applies a function of rows along any axis, or to the flattened array."""

    def along(one):
        if one == a.ndim - 1:
            return function(a)
        return ascontiguousarray(moveaxis(function(moveaxis(a, one, -1)), -1, one))

    a = asarray(a)
    return function(ravel(a)) if axis is None else for_axis(a.ndim, axis, along)


def _require_plain(kind, kinds, order):
    if order is not None:
        refuse(ValueError, "Cannot specify order when the array has no fields.")
    if kind is not None and (kind_of(kind) != "str" or not is_constant(kind) or f" {kind} " not in f" {kinds} "):
        refuse(ValueError, f"kind must be one of: {kinds}")


def _require_sort_kind(kind, order, stable):
    if kind is not None and stable is not None:
        refuse(ValueError, "`kind` and keyword parameters can't be provided at the same time. Use only one of them.")
    _require_plain(kind, "quicksort mergesort heapsort stable", order)


def _falling_order(a):
    """NaN is still last, and ties still keep their order."""
    return order_of_rows(-a if dtype_kind(a) in "fc" else ~a)


def _row_sorter(descending):
    return (lambda a: rearranged(a, _falling_order(a))) if known_flag(descending, "descending") else sorted_rows


def sort(a, axis=-1, kind=None, order=None, *, stable=None, descending=False):
    _require_sort_kind(kind, order, stable)
    return _along(a, axis, _row_sorter(descending))


def argsort(a, axis=-1, kind=None, order=None, *, stable=None, descending=False):
    _require_sort_kind(kind, order, stable)
    a = asarray(a)
    return _along(
        a if a.ndim else ravel(a), axis, _falling_order if known_flag(descending, "descending") else order_of_rows
    )


def sort_complex(a):
    a = asarray(a)
    is_short = dtype_kind(a) in "iu" and dtype_size(a) < 4
    return asarray(sort(a), a.dtype if dtype_kind(a) == "c" else _akc.complex64 if is_short else _akc.complex128)


def _in_place(a, axis, function):
    def along(one):
        rows = a if one == a.ndim - 1 else moveaxis(a, one, -1)
        assign_to(rows, function(rows))

    for_axis(a.ndim, axis, along)


def sort_in_place(a, axis=-1, kind=None, order=None, *, stable=None, descending=False):
    _require_sort_kind(kind, order, stable)
    _in_place(a, axis, _row_sorter(descending))


def _place(kth, rows):
    if dtype_kind(kth) not in "iu":
        refuse(TypeError, "Partition index must be integer")
    length = rows.shape[-1]
    place = as_index(kth) + length if kth < 0 else as_index(kth)
    if rows.size and not 0 <= place < length:
        raise ValueError(f"kth(={place}) out of bounds ({length})")
    return place


def _places(kth, rows):
    if kind_of(kth) == "number":
        return (_place(kth, rows),) * 2
    first, last = rows.shape[-1], 0
    for one in asarray(kth).flat:
        place = _place(one, rows)
        first, last = smaller(first, place), larger(last, place)
    return first, last


def partition(a, kth, axis=-1, kind="introselect", order=None):
    _require_plain(kind, "introselect", order)
    return _along(a, axis, lambda rows: sorted_rows(rows, _places(kth, rows)))


def argpartition(a, kth, axis=-1, kind="introselect", order=None):
    _require_plain(kind, "introselect", order)
    return _along(a, axis, lambda rows: order_of_rows(rows, _places(kth, rows)))


def partition_in_place(a, kth, axis=-1, kind="introselect", order=None):
    _require_plain(kind, "introselect", order)
    _in_place(a, axis, lambda rows: sorted_rows(rows, _places(kth, rows)))


def lexsort(keys, axis=-1):
    if kind_of(keys) not in ("tuple", "list", "array") or (kind_of(keys) == "array" and keys.ndim < 2):
        refuse(TypeError, f"lexsort needs a sequence of arrays, not {describe(keys)}", "write np.lexsort((key,))")
    if len(keys) == 0:
        raise TypeError("need sequence of keys with len > 0 in lexsort")
    first = asarray(keys[0])

    def along(one):
        order = order_of_rows(moveaxis(first, one, -1) if one < first.ndim - 1 else first)
        for key in keys[1:]:
            if asarray(key).shape != first.shape:
                raise ValueError("all keys need to be the same shape")
            order = _reordered_by(moveaxis(key, one, -1), order)
        return ascontiguousarray(moveaxis(order, -1, one)) if one < first.ndim - 1 else order

    return for_axis(first.ndim, axis, along)
