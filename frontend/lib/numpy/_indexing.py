"""Subscripts that hold index arrays or masks: NumPy's advanced indexing."""

import _akc
from _akc import (
    bool_,
    broadcast,
    cast,
    checked_index,
    compiled,
    describe,
    dtype_kind,
    int64,
    iota,
    kind_of,
    load,
    map_elements,
    materialise,
    on_gpu,
    parallel_for,
    read,
    refuse,
    select,
    smaller,
    store,
    tuple_length,
    uint64,
    unrolled,
)

from numpy._broadcasting import assign_to, operand
from numpy._creation import asarray, checked_shape, element_type, require_storable, zeros
from numpy._masks import assign_where, flatnonzero, require_mask_shape, selected_by
from numpy._shapes import ravel
from numpy._strides import apart_from, common_shape, element_at, shape_text, stretches_to
from numpy._views import entries_of, index_at, ndindex, position_of, size_of, subview

_NOWHERE = int64(1 << 62)


def index_array(indices):
    """A sequence with nothing in it has no type of its own."""
    return asarray(indices, int64 if element_type(indices) is None else None)


def _entry_from(entry):
    """An advanced entry as an array of integers or of booleans, or as an integer."""
    is_flag = kind_of(entry) == "number" and dtype_kind(entry) == "b" and not _akc.caller_is_numba()
    if not is_flag and kind_of(entry) not in ("array", "list", "tuple", "range"):
        return entry
    indices = index_array(entry)
    if dtype_kind(indices) not in "biu":
        refuse(
            IndexError,
            f"arrays used as indices must be of integer (or boolean) type, and this is {describe(indices)}",
            "convert it with .astype(int)",
        )
    return load(indices, ()) if indices.ndim == 0 and dtype_kind(indices) != "b" else indices


def _axes_used(entry):
    if kind_of(entry) == "array" and dtype_kind(entry) == "b":
        return entry.ndim
    return 0 if entry is None or entry is ... else 1


class _Picker:
    """An index array or a mask, and the axes that it picks from."""

    indices: object
    axis: int  # the first of them, once the other entries have been applied
    named_axis: int  # the same, in the array that the user wrote
    extents: tuple


def _separate(a, index):
    """Applies the integers and slices. Gives that view, the pickers, and the axis of the result where theirs start."""
    entries = tuple(_entry_from(entry) for entry in entries_of(index))
    spare = a.ndim - sum(_axes_used(entry) for entry in entries)
    basic, found, run, axis, named_axis, start = (), (), (), 0, 0, None
    for position, entry in enumerate(entries):
        used = spare if entry is ... else _axes_used(entry)
        if kind_of(entry) in ("array", "number"):
            run, start = (*run, position), axis if start is None else start
        if kind_of(entry) == "array":
            # A boolean on its own is a mask over a new axis.
            found += ((entry if used else entry[None], axis, named_axis, max(used, 1)),)
            basic += (slice(None),) * used if used else (None,)
        else:
            basic += (entry,)
        named_axis += used
        axis += 0 if kind_of(entry) == "number" else used if entry is ... else max(used, 1)
    source, pickers = subview(a, basic), ()
    for indices, first, named, count in found:
        pickers += (_Picker(indices, first, named, source.shape[first : first + count]),)
        if dtype_kind(indices) == "b":
            require_mask_shape(indices, source.shape[first : first + count], named)
    # NumPy's rule: advanced entries that stand together keep their place, and others come first.
    return source, pickers, start if pickers and run[-1] - run[0] < len(run) else 0


class Selection:
    """The elements that a subscript selects. For an index `place` into `shape`, that element is
    `load(selection.source, selection.index_at(place))`."""

    source: object
    pickers: tuple  # whose indices are integers
    start: int
    picked_shape: tuple  # that of the pickers' indices together, which lies in `shape` from `start`
    shape: tuple
    is_unique: bool  # no element is selected twice

    def picked_part(self, place):
        return place[self.start : self.start + tuple_length(self.picked_shape)]

    def other_part(self, place):
        return place[: self.start] + place[self.start + tuple_length(self.picked_shape) :]

    def checked(self, picks):
        """An index from each picker, wrapped round and in range."""
        return tuple(
            checked_index(pick, size_of(picker.extents), picker.named_axis) for picker, pick in zip(self.pickers, picks)
        )

    def picks_at(self, picked_place):
        return self.checked(tuple(element_at(picker.indices, picked_place) for picker in self.pickers))

    def index_from(self, picks, others):
        index = others
        for picker, pick in zip(self.pickers, picks):
            index = index[: picker.axis] + index_at(pick, picker.extents) + index[picker.axis :]
        return index

    def index_at(self, place):
        """It raises IndexError where an index array is out of range."""
        return self.index_from(self.picks_at(self.picked_part(place)), self.other_part(place))


def _select(source, pickers, start):
    others, with_integers, mask_count = source.shape, (), 0
    for picker in pickers[::-1]:
        others = others[: picker.axis] + others[picker.axis + tuple_length(picker.extents) :]
    for picker in pickers:
        is_mask = dtype_kind(picker.indices) == "b"
        indices = flatnonzero(picker.indices) if is_mask else picker.indices
        with_integers += (_Picker(indices, picker.axis, picker.named_axis, picker.extents),)
        mask_count += is_mask
    shapes = tuple(picker.indices.shape for picker in with_integers)
    picked_shape, fits = common_shape(shapes)
    if not fits:
        listed = "".join(tuple(shape_text(shape) + " " for shape in shapes))
        raise IndexError(f"shape mismatch: indexing arrays could not be broadcast together with shapes {listed}")
    shape = others[:start] + picked_shape + others[start:]
    if len(shape) > 1:
        checked_shape(shape, source.dtype)
    return Selection(source, with_integers, start, picked_shape, shape, mask_count == len(pickers))


def flat_selection(a, positions, is_unique):
    """The elements at some positions in C order."""
    source = ravel(a) if _akc.is_contiguous(a) else a
    return Selection(source, (_Picker(positions, 0, 0, source.shape),), 0, positions.shape, positions.shape, is_unique)


@compiled
def _require_in_range(indices, extent, axis):
    def position_if_outside(index, position):
        return select(uint64(int64(index) + extent) < uint64(2 * extent), _NOWHERE, position)

    positions = map_elements(position_if_outside, indices.shape, read(indices), iota(indices.shape, -1))
    first = _akc.reduce_elements(lambda x, y: (smaller(x, y),), (_NOWHERE,), positions)[0]
    if first != _NOWHERE:
        index = int64(load(indices, index_at(first, indices.shape)))
        raise IndexError(f"index {index} is out of bounds for axis {axis} with size {extent}")


def require_in_range(chosen):
    """NumPy tests every index before it writes anything. A parallel loop that fails makes no such promise."""
    if not chosen.is_unique and not _akc.caller_is_parallel() and size_of(chosen.picked_shape) > 0:
        for picker in chosen.pickers:
            _require_in_range(picker.indices, size_of(picker.extents), picker.named_axis)


def gather(chosen):
    shape, count = chosen.shape, len(chosen.pickers)
    other_axes = chosen.other_part(unrolled(len(shape)))
    if other_axes and not chosen.is_unique and size_of(chosen.other_part(shape)) == 0:
        for place in ndindex(chosen.picked_shape):
            chosen.picks_at(place)
    trailing = (..., *(None,) * (len(shape) - chosen.start - len(chosen.picked_shape)))
    tensors = tuple(broadcast(read(subview(picker.indices, trailing)), shape) for picker in chosen.pickers)
    tensors += tuple(iota(shape, axis) for axis in other_axes)

    def element(*indices):
        return load(chosen.source, chosen.index_from(chosen.checked(indices[:count]), indices[count:]))

    return materialise(map_elements(element, shape, *tensors))


def _write_last_only(chosen, write):
    """On a GPU, a first pass finds which of the places that pick an element is the last."""
    extents = tuple(size_of(picker.extents) for picker in chosen.pickers)
    owners = zeros(extents, int64)

    def claim(*place):
        _akc.atomic("max", owners, chosen.picks_at(place), position_of(place, chosen.picked_shape))

    def write_if_last(*place):
        picked_place = chosen.picked_part(place)
        if load(owners, chosen.picks_at(picked_place)) == position_of(picked_place, chosen.picked_shape):
            write(*place)

    parallel_for(chosen.picked_shape, claim)
    parallel_for(chosen.shape, write_if_last)


def scatter(chosen, value_at, is_uniform):
    """Stores value_at(place) at each place. Where an element is selected twice, the last value stays."""

    def write(*place):
        store(chosen.source, chosen.index_at(place), value_at(place))

    def write_in_order(*outer):
        for inner in ndindex(chosen.shape[chosen.start :]):
            write(*outer, *inner)

    if chosen.is_unique or is_uniform:
        parallel_for(chosen.shape, write)
    elif not _akc.caller_is_parallel() and on_gpu():
        _write_last_only(chosen, write)
    elif chosen.start:
        parallel_for(chosen.shape[: chosen.start], write_in_order)
    else:
        write_in_order()


def storable(value, a):
    """A number of the array's type, or an array that can be cast to it."""
    value = operand(value)
    require_storable(value, a)
    return cast(value, a.dtype) if kind_of(value) == "number" else value


def _select_to_write(source, pickers, start):
    safe = ()
    for picker in pickers:
        indices = apart_from(picker.indices, source) if picker.indices.dtype == source.dtype else picker.indices
        safe += (_Picker(indices, picker.axis, picker.named_axis, picker.extents),)
    return _select(source, safe, start)


def selection_to_write(a, index):
    """What a[index] selects, for an index of any kind. Its indices do not change as the elements are written."""
    return _select_to_write(*_separate(a, index))


def _is_one_mask(pickers):
    return len(pickers) == 1 and dtype_kind(pickers[0].indices) == "b"


def _is_whole_mask(a, index):
    entries = entries_of(index)
    return len(entries) == 1 and _axes_used(entries[0]) == a.ndim and element_type(entries[0]) == bool_


def _require_values_fit(values, shape, is_whole_mask):
    if is_whole_mask and values.ndim > 1:
        raise TypeError(
            "NumPy boolean array indexing assignment requires a 0 or 1-dimensional input, "
            f"input has {values.ndim} dimensions"
        )
    if stretches_to(values.shape, (1,) * (values.ndim - len(shape)) + shape):
        return
    if is_whole_mask:
        raise ValueError(
            f"NumPy boolean array indexing assignment cannot assign {len(values)} input values "
            f"to the {shape[0]} output values where the mask is true"
        )
    raise ValueError(
        f"shape mismatch: value array of shape {shape_text(values.shape)} could not be broadcast "
        f"to indexing result of shape {shape_text(shape)}"
    )


def get_items(a, index):
    """The compiler sends here each subscript that has an advanced entry."""
    source, pickers, start = _separate(a, index)
    if not pickers:
        return source.copy() if source.shape or any(entry is ... for entry in entries_of(index)) else load(source, ())
    if _is_one_mask(pickers) and pickers[0].indices.ndim == source.ndim:
        return selected_by(source, pickers[0].indices)
    return gather(_select(source, pickers, start))


def set_items(a, index, value):
    source, pickers, start = _separate(a, index)
    if not pickers:
        assign_to(source, value)
        return
    value = storable(value, a)
    if kind_of(value) == "number" and _is_one_mask(pickers):
        assign_where(source, pickers[0].indices, pickers[0].axis, value)
        return
    chosen = _select_to_write(source, pickers, start)
    if kind_of(value) == "array":
        _require_values_fit(value, chosen.shape, _is_one_mask(pickers) and _is_whole_mask(a, index))
    require_in_range(chosen)
    if kind_of(value) == "number":
        scatter(chosen, lambda place: value, True)
        return
    values = apart_from(value, a)
    scatter(chosen, lambda place: element_at(values, (0,) * (values.ndim - len(place)) + place), False)


def put_back(a, index, changed):
    """Ends `a[index] op= x`. The elements were gathered, so their indices are in range and their array is a new one."""
    scatter(selection_to_write(a, index), lambda place: load(changed, place), False)
