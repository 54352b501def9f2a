"""The functions that pick, place and drop elements by their indices."""

from _akc import (
    as_index,
    bool_,
    cast,
    describe,
    dtype_kind,
    int64,
    is_constant,
    kind_of,
    larger,
    load,
    refuse,
    smaller,
    unrolled,
)
from _akc import select as either_of

from numpy._broadcasting import apply, operand
from numpy._creation import arange, asarray, empty, ones
from numpy._dtypes import result_type
from numpy._flat import put_in_turn
from numpy._grids import indices as indices_of
from numpy._indexing import index_array, storable
from numpy._joining import concatenate
from numpy._masks import assign_where, flatnonzero
from numpy._repeating import resize
from numpy._shapes import atleast_1d, moveaxis, with_axis, with_rank
from numpy._views import along, tabulated, with_extent

__all__ = (
    "choose",
    "compress",
    "delete",
    "extract",
    "insert",
    "place",
    "put",
    "put_along_axis",
    "putmask",
    "select",
    "take",
    "take_along_axis",
    "trim_zeros",
)


def _integers(indices):
    """A number or an array. Here a boolean is 0 or 1."""
    indices = operand(indices if kind_of(indices) == "number" else index_array(indices))
    if dtype_kind(indices) not in "biu":
        refuse(TypeError, f"indices must be integers, not {describe(indices)}", "convert them with .astype(int)")
    return apply(int64, (indices,)) if dtype_kind(indices) == "b" else indices


def within(index, extent, mode):
    """The index that stands for one which may be out of range."""
    if mode not in ("raise", "wrap", "clip"):
        refuse(ValueError, "mode must be 'raise', 'wrap' or 'clip'")
    if mode == "raise":
        return index
    return int64(index) % extent if mode == "wrap" else larger(smaller(int64(index), extent - 1), 0)


def _all_within(indices, extent, mode):
    indices = _integers(indices)
    return indices if mode == "raise" else apply(lambda index: within(index, extent, mode), (indices,))


def _at(axis, entry):
    return (slice(None),) * axis + (entry,)


def take(a, indices, axis=None, out=None, mode="raise"):
    a, axis = with_axis(a, axis)
    indices = _all_within(indices, a.shape[axis], mode)
    if a.shape[axis] == 0 and indices.size > 0 and 0 not in with_extent(a.shape, axis, 1):
        raise IndexError("cannot do a non-empty take from an empty axes.")
    taken = a[_at(axis, indices)]
    taken = taken.copy() if kind_of(indices) == "number" and a.ndim > 1 else taken
    if out is None:
        return taken
    if out.shape != taken.shape:
        raise ValueError("output array does not match result of ndarray.take")
    out[...] = taken
    return out


def _require_array(a, name):
    if kind_of(a) != "array":
        refuse(TypeError, f"{name}() changes an array in place, and cannot change {describe(a)}")


def put(a, ind, v, mode="raise"):
    _require_array(a, "put")
    positions = atleast_1d(_all_within(ind, a.size, mode))
    if a.size == 0 and positions.size > 0:
        raise IndexError("cannot replace elements of an empty array")
    put_in_turn(a, positions, v)


def _index_along(a, indices, axis):
    if kind_of(indices) != "array" or dtype_kind(indices) not in "iu":
        refuse(IndexError, "`indices` must be an integer array")
    if indices.ndim != a.ndim:
        refuse(ValueError, "`indices` and `arr` must have the same number of dimensions")
    return with_extent(indices_of(a.shape, sparse=True), axis, indices)


def take_along_axis(arr, indices, axis=-1):
    a, axis = with_axis(arr, axis)
    return a[_index_along(a, indices, axis)]


def put_along_axis(arr, indices, values, axis):
    _require_array(arr, "put_along_axis")
    a, axis = with_axis(arr, axis)
    a[_index_along(a, indices, axis)] = values


def compress(condition, a, axis=None, out=None):
    if asarray(condition).ndim != 1:
        refuse(ValueError, "condition must be a 1-d array")
    return take(a, flatnonzero(condition), axis, out)


def extract(condition, arr):
    return take(arr, flatnonzero(condition))


def _mask_for(a, mask, name):
    _require_array(a, name)
    mask = asarray(mask, bool_)
    if mask.size != a.size:
        raise ValueError(f"{name}: mask and data must be the same size")
    return mask


def place(arr, mask, vals):
    positions = flatnonzero(_mask_for(arr, mask, "place"))
    if len(positions) > 0 and asarray(vals).size == 0:
        raise ValueError("Cannot insert from an empty array!")
    put_in_turn(arr, positions, vals, True)


def putmask(a, mask, values):
    mask, values = _mask_for(a, mask, "putmask").reshape(a.shape), storable(values, a)
    if kind_of(values) == "number":
        assign_where(a, mask, 0, values)
    elif values.size > 0:
        assign_where(a, mask, 0, resize(values, a.shape))


def _common_type(choices, *others):
    """That of a tuple's items, a list's or an array's, with some others."""
    items = choices if kind_of(choices) == "tuple" else (choices[0],)
    return result_type(*tuple(operand(item) for item in (*items, *others)))


def choose(a, choices, out=None, mode="raise"):
    if len(choices) == 0:
        raise ValueError("0-length sequence.")

    def checked(index):
        index = within(int64(index), len(choices), mode)
        if mode == "raise" and not 0 <= index < len(choices):
            raise ValueError("invalid entry in choice array")
        return index

    if kind_of(choices) != "tuple":
        table = asarray(choices)
        places = indices_of(table.shape[1:], sparse=True)
        return apply(lambda index, *place: load(table, (checked(index), *place)), (_integers(a), *places), out)
    dtype = _common_type(choices)

    def chosen(index, *options):
        return tuple(cast(option, dtype) for option in options)[checked(index)]

    return apply(chosen, (_integers(a), *tuple(operand(choice) for choice in choices)), out)


def select(condlist, choicelist, default=0):
    if len(condlist) != len(choicelist):
        raise ValueError("list of cases must be same length as list of conditions")
    if len(condlist) == 0:
        raise ValueError("select with an empty condition list is not possible")
    dtype = _common_type(choicelist, default)

    def with_case(case, otherwise):
        condition, choice = operand(condlist[case]), operand(choicelist[case])
        if dtype_kind(condition) != "b":
            refuse(TypeError, "invalid entry in condlist: should be boolean ndarray")
        return apply(lambda test, x, y: either_of(test, cast(x, dtype), cast(y, dtype)), (condition, choice, otherwise))

    count = len(choicelist) if is_constant(len(choicelist)) else len(condlist)
    result = with_case(count - 1, operand(default))
    for earlier in unrolled(count - 1) if is_constant(count) else range(count - 1):
        result = with_case(count - 2 - earlier, result)
    return result


def delete(arr, obj, axis=None):
    a, axis = with_axis(arr, axis)
    extent = a.shape[axis]
    if kind_of(obj) == "number":
        if not -extent <= as_index(obj) < extent:
            raise IndexError(f"index {obj} is out of bounds for axis {axis} with size {extent}")
        gap = as_index(obj) % extent

        def element(*index):
            return load(a, with_extent(index, axis, index[axis] + (index[axis] >= gap)))

        return tabulated(element, with_extent(a.shape, axis, extent - 1))
    dropped = obj if kind_of(obj) == "slice" else index_array(obj)
    if kind_of(dropped) == "array" and dtype_kind(dropped) == "b" and dropped.shape != (extent,):
        raise ValueError(
            f"boolean array argument obj to delete must be one dimensional and match the axis length of {extent}"
        )
    is_kept = ones(extent, bool_)
    is_kept[dropped] = False
    return a[_at(axis, is_kept)]


def _insert_at_one(a, position, values, axis, is_scalar):
    extent = a.shape[axis]
    if not -extent <= position <= extent:
        raise IndexError(f"index {position} is out of bounds for axis {axis} with size {extent}")
    values = with_rank(asarray(values, a.dtype), a.ndim)
    values = moveaxis(values, 0, axis) if is_scalar else values
    middle = empty(with_extent(a.shape, axis, values.shape[axis]), a.dtype)
    middle[...] = values
    return concatenate((along(a, axis, slice(position)), middle, along(a, axis, slice(position, None))), axis)


def insert(arr, obj, values, axis=None):
    a, axis = with_axis(arr, axis)
    extent = a.shape[axis]
    if kind_of(obj) == "number":
        return _insert_at_one(a, as_index(obj), values, axis, True)
    positions = arange(*obj.indices(extent)) if kind_of(obj) == "slice" else index_array(obj)
    if positions.ndim != 1:
        refuse(ValueError, "index array argument obj to insert must be one dimensional or scalar")
    positions = flatnonzero(positions) if dtype_kind(positions) == "b" else _integers(positions)
    if len(positions) == 1:
        return _insert_at_one(a, as_index(positions[0]), values, axis, False)
    positions = apply(lambda i: int64(i) + extent * (i < 0), (positions,))
    positions[positions.argsort(kind="stable")] += arange(len(positions))
    result = empty(with_extent(a.shape, axis, extent + len(positions)), a.dtype)
    is_old = ones(result.shape[axis], bool_)
    is_old[positions] = False
    result[_at(axis, positions)] = values
    result[_at(axis, is_old)] = a
    return result


def trim_zeros(filt, trim="fb"):
    a = asarray(filt)
    if a.ndim != 1:
        refuse(None, f"trim_zeros of {describe(a)} is not supported", "slice it by the extremes of np.nonzero(a)")
    used = flatnonzero(a)
    if len(used) == 0:
        return a[:0]
    return a[used[0] if "f" in trim or "F" in trim else 0 : used[-1] + 1 if "b" in trim or "B" in trim else len(a)]
