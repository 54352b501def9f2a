"""Joining arrays, and taking them apart."""

from _akc import as_index, describe, dtype_kind, is_constant, is_list_display, kind_of, refuse, unrolled

from numpy._broadcasting import apply, operand
from numpy._creation import asarray, element_type, empty, require_castable
from numpy._dtypes import dtype as as_dtype
from numpy._dtypes import result_type
from numpy._grids import slice_points
from numpy._shapes import atleast_1d, atleast_2d, atleast_3d, axis_in, expand_dims, moveaxis, ravel, with_rank
from numpy._strides import broadcast_to
from numpy._views import along, entries_of, index_at, size_of, with_extent

__all__ = (
    "append",
    "apply_along_axis",
    "array_split",
    "block",
    "c_",
    "column_stack",
    "concatenate",
    "diff",
    "dsplit",
    "dstack",
    "hsplit",
    "hstack",
    "r_",
    "split",
    "stack",
    "unstack",
    "vsplit",
    "vstack",
)


def _each(function, arrays, purpose="concatenate"):
    """A tuple stays one, since its arrays may differ in type."""
    if kind_of(arrays) not in ("tuple", "list", "array", "LongTuple"):
        refuse(TypeError, f"expected a list or a tuple of arrays, not {describe(arrays)}")
    if len(arrays) == 0:
        raise ValueError(f"need at least one array to {purpose}")
    return tuple(function(a) for a in arrays) if kind_of(arrays) == "tuple" else [function(a) for a in arrays]


def _joined_shape(parts, axis):
    first, total = parts[0].shape, 0
    for position, part in enumerate(parts):
        if part.ndim != len(first):
            refuse(ValueError, "all the input arrays must have same number of dimensions")
        for other in unrolled(part.ndim):
            if other != axis and part.shape[other] != first[other]:
                raise ValueError(
                    "all the input array dimensions except for the concatenation axis must match exactly, but along "
                    f"dimension {other}, the array at index 0 has size {first[other]} and the array at index "
                    f"{position} has size {part.shape[other]}"
                )
        total += part.shape[axis]
    return with_extent(first, axis, total)


def _result_for(parts, shape, out, dtype, casting):
    if out is not None and dtype is not None:
        refuse(TypeError, "only one of `out` and `dtype` may be given")
    if dtype is None:
        return empty(shape, element_type(parts))
    for part in parts:
        require_castable(part.dtype, as_dtype(dtype), casting)
    return empty(shape, dtype)


def _delivered(joined, out, casting):
    """The parts may overlap `out`, so they are joined elsewhere first."""
    if out is None:
        return joined
    if out.shape != joined.shape:
        raise ValueError("Output array is the wrong shape")
    require_castable(joined.dtype, out.dtype, casting)
    out[...] = joined
    return out


def concatenate(arrays, axis=0, out=None, *, dtype=None, casting="same_kind"):
    parts = _each(ravel if axis is None else asarray, arrays)
    if parts[0].ndim == 0:
        refuse(ValueError, "zero-dimensional arrays cannot be concatenated", "use np.hstack, or put numbers in lists")
    axis = axis_in(parts[0].ndim, 0 if axis is None else axis)
    joined, start = _result_for(parts, _joined_shape(parts, axis), out, dtype, casting), 0
    for part in parts:
        along(joined, axis, slice(start, start + part.shape[axis]))[...] = part
        start += part.shape[axis]
    return _delivered(joined, out, casting)


def stack(arrays, axis=0, out=None, *, dtype=None, casting="same_kind"):
    parts = _each(asarray, arrays, "stack")
    first = parts[0].shape
    for part in parts:
        if part.shape != first:
            raise ValueError("all input arrays must have the same shape")
    axis = axis_in(len(first) + 1, axis)
    joined = _result_for(parts, (*first[:axis], len(parts), *first[axis:]), out, dtype, casting)
    for position, part in enumerate(parts):
        along(joined, axis, position)[...] = part
    return _delivered(joined, out, casting)


def hstack(tup, *, dtype=None, casting="same_kind"):
    parts = _each(atleast_1d, tup)
    return concatenate(parts, 0 if parts[0].ndim == 1 else 1, dtype=dtype, casting=casting)


def vstack(tup, *, dtype=None, casting="same_kind"):
    return concatenate(_each(atleast_2d, tup), dtype=dtype, casting=casting)


def dstack(tup):
    return concatenate(_each(atleast_3d, tup), 2)


def _as_columns(a):
    a = atleast_1d(a)
    return expand_dims(a, 1) if a.ndim == 1 else a


def column_stack(tup):
    return concatenate(_each(_as_columns, tup), 1)


def append(arr, values, axis=None):
    return concatenate((arr, values), axis)


def _is_nesting(blocks):
    return kind_of(blocks) == "list" or (kind_of(blocks) == "tuple" and is_list_display(blocks))


def _depth_and_rank(blocks):
    if not _is_nesting(blocks):
        if kind_of(blocks) == "tuple":
            refuse(TypeError, "np.block takes nested lists, not tuples")
        return 0, blocks.ndim
    if len(blocks) == 0:
        raise ValueError("List at arrays cannot be empty")
    inner = tuple(_depth_and_rank(item) for item in (blocks if kind_of(blocks) == "tuple" else (blocks[0],)))
    if any(depth != inner[0][0] for depth, _ in inner):
        refuse(ValueError, "List depths are mismatched")
    return inner[0][0] + 1, max(tuple(rank for _, rank in inner))


def _assembled(blocks, depth, rank):
    if depth == 0:
        return with_rank(asarray(blocks), rank)
    return concatenate(_each(lambda item: _assembled(item, depth - 1, rank), blocks), -depth)


def block(arrays):
    depth, rank = _depth_and_rank(arrays)
    return _assembled(arrays, depth, max(depth, rank)) if depth else asarray(arrays).copy()


def _piece(item):
    if kind_of(item) == "str":
        refuse(None, "a string in np.r_ or np.c_ is not supported", "use np.concatenate, with its axis")
    return slice_points(item) if kind_of(item) == "slice" else operand(item)


class _Concatenator:
    makes_columns: bool

    def __getitem__(self, items):
        pieces = tuple(_piece(item) for item in entries_of(items))
        dtype = result_type(*pieces)
        parts = tuple(asarray(piece, dtype) if kind_of(piece) == "number" else piece for piece in pieces)
        if self.makes_columns:
            return concatenate(_each(_as_columns, parts), -1)
        return concatenate(_each(atleast_1d, parts))


r_ = _Concatenator(False)
c_ = _Concatenator(True)


def array_split(ary, indices_or_sections, axis=0):
    a = asarray(ary)
    axis = axis_in(a.ndim, axis)
    if kind_of(indices_or_sections) == "number":
        sections = int(indices_or_sections)
        if sections <= 0:
            raise ValueError("number sections must be larger than 0.")
        length, longer = divmod(a.shape[axis], sections)
        cuts = [i * length + min(i, longer) for i in range(1, sections)]
    else:
        cuts = [as_index(cut) for cut in indices_or_sections]
    return [along(a, axis, slice(start, stop)) for start, stop in zip([0] + cuts, cuts + [a.shape[axis]])]


def split(ary, indices_or_sections, axis=0):
    pieces = array_split(ary, indices_or_sections, axis)
    if kind_of(indices_or_sections) == "number" and pieces[0].shape != pieces[-1].shape:
        raise ValueError("array split does not result in an equal division")
    return pieces


def _split_of_rank(name, least, ary, indices_or_sections, axis):
    if asarray(ary).ndim < least:
        refuse(ValueError, f"{name} only works on arrays of {least} or more dimensions")
    return split(ary, indices_or_sections, axis)


def hsplit(ary, indices_or_sections):
    return _split_of_rank("hsplit", 1, ary, indices_or_sections, 1 if asarray(ary).ndim > 1 else 0)


def vsplit(ary, indices_or_sections):
    return _split_of_rank("vsplit", 2, ary, indices_or_sections, 0)


def dsplit(ary, indices_or_sections):
    return _split_of_rank("dsplit", 3, ary, indices_or_sections, 2)


def unstack(x, /, *, axis=0):
    return tuple(moveaxis(x, axis, 0))


def apply_along_axis(func1d, axis, arr, *args, **kwargs):
    a = asarray(arr)
    axis = axis_in(a.ndim, axis)
    lines, others = moveaxis(a, axis, -1), (*a.shape[:axis], *a.shape[axis + 1 :])
    if size_of(others) == 0:
        raise ValueError("Cannot apply_along_axis when any iteration dimensions are 0")
    first = asarray(func1d(lines[(0,) * len(others)], *args, **kwargs))
    results = empty(others + first.shape, first.dtype)
    results[(0,) * len(others)] = first
    for position in range(1, size_of(others)):
        index = index_at(position, others)
        results[index] = func1d(lines[index], *args, **kwargs)
    own_axes = unrolled(first.ndim)
    return moveaxis(results, tuple(len(others) + one for one in own_axes), tuple(axis + one for one in own_axes))


def _difference(a, axis):
    later, earlier = along(a, axis, slice(1, None)), along(a, axis, slice(-1))
    return apply(lambda x, y: x != y if dtype_kind(x) == "b" else x - y, (later, earlier))


def _end_piece(end, a, axis):
    end = asarray(end)
    return broadcast_to(end, with_extent(a.shape, axis, 1)) if end.ndim == 0 else end


def diff(a, n=1, axis=-1, prepend=None, append=None):
    a = asarray(a)
    if n < 0:
        raise ValueError(f"order must be non-negative but got {n}")
    if a.ndim == 0:
        refuse(ValueError, "diff requires input that is at least one dimensional")
    if is_constant(n) and n == 0:
        return a
    axis = axis_in(a.ndim, axis)
    if prepend is not None or append is not None:
        parts = tuple(_end_piece(part, a, axis) for part in (prepend, a, append) if part is not None)
        a = concatenate(parts, axis) if n > 0 else asarray(a, element_type(parts))
    for _ in unrolled(n) if is_constant(n) else range(n):
        a = _difference(a, axis)
    return a
