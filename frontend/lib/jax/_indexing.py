"""Subscripts, and `.at[]`. No index is an error: a read is clamped or filled, and a write is dropped.

An update is a copy that is then changed in place. The `reuse` pass drops the copy where the old array is dead.
"""

import _akc
from _akc import (
    as_host_array,
    as_index,
    as_jax,
    assign,
    broadcast,
    cast,
    describe,
    dtype_kind,
    iota,
    is_jax_weak,
    kind_of,
    larger,
    load,
    map_elements,
    materialise,
    promote_jax,
    read,
    refuse,
    select,
    shape_of,
    smaller,
    store,
    tuple_length,
    unrolled,
    with_derivative,
)
from numpy._broadcasting import elements
from numpy._creation import asarray
from numpy._indexing import _axes_used, _entry_from, _select, _separate
from numpy._limits import iinfo
from numpy._strides import element_at, stretches_to
from numpy._views import entries_of, ndindex, size_of, subview

from jax._values import convert, each, element_as, has_derivatives, operand, plain, tagged
from jax.numpy import _ufuncs


def _known_mode(mode, default):
    mode = default if mode is None else mode
    if mode not in ("promise_in_bounds", "clip", "drop", "fill"):
        refuse(ValueError, "mode must be 'promise_in_bounds', 'clip', 'drop' or 'fill'")
    return mode


def placed(index, extent, wraps=True):
    """The nearest position along an axis, and whether it is the one that was asked for."""
    index = as_index(index)
    index = select(index < 0, index + extent, index) if wraps else index
    return larger(smaller(index, extent - 1), 0), (index >= 0) & (index < extent)


def _is_integer(entry):
    return kind_of(entry) == "number" and dtype_kind(entry) != "b"


def _place_integers(shape, index, wraps):
    """The entries with their integers in range, whether those already were, and whether any entry is an array."""
    if _akc.is_list_display(index) and kind_of(index) == "tuple" or kind_of(index) == "list":
        hint = "write x[jnp.array(indices)], or x[tuple(indices)]"
        refuse(TypeError, "Using a non-tuple sequence for multidimensional indexing is not allowed", hint)
    entries, spare = (), tuple_length(shape)
    for entry in entries_of(index):
        entries += (_entry_from(entry),)
        spare -= _axes_used(entries[-1])
    if spare < 0:
        rank = tuple_length(shape)
        refuse(IndexError, f"Too many indices: array is {rank}-dimensional, but {rank - spare} were indexed")
    settled, inside, axis, has_arrays = (), True, 0, False
    for entry in entries:
        if _is_integer(entry):
            if dtype_kind(entry) not in "iu":
                refuse(TypeError, f"Indexer must have integer or boolean type, got {describe(entry)}")
            position, fits = placed(entry, shape[axis], wraps)
            settled, inside = (*settled, position), inside & fits
        else:
            settled, has_arrays = (*settled, entry), has_arrays or kind_of(entry) == "array"
        axis += spare if entry is ... else _axes_used(entry)
    return settled, inside, has_arrays


def _is_one_element(a, entries):
    for entry in entries:
        if not _is_integer(entry):
            return False
    return tuple_length(entries) == tuple_length(shape_of(a))


def _locate(chosen, picks, others, wraps):
    """The index of a selected element, and whether its picks were in range."""
    positions, inside = (), True
    for number in unrolled(tuple_length(picks)):
        position, fits = placed(picks[number], size_of(chosen.pickers[number].extents), wraps)
        positions, inside = (*positions, position), inside & fits
    return chosen.index_from(positions, others), inside


def missing_value(dtype, fill_value):
    """What a read out of range gives in the mode "fill"."""
    if fill_value is not None:
        return element_as(operand(fill_value), dtype)
    kind = dtype_kind(dtype)
    return cast(_akc.NAN if kind in "fc" else True if kind == "b" else -1 if kind == "u" else iinfo(dtype).min, dtype)


def _require_elements(count):
    if count == 0:
        raise IndexError("index is out of bounds for an axis with size 0")


def _gather(chosen, inside, finish, wraps):
    shape, count = chosen.shape, tuple_length(chosen.pickers)
    if size_of(shape) > 0:
        _require_elements(size_of(chosen.source.shape))
    trailing = (..., *(None,) * (len(shape) - chosen.start - len(chosen.picked_shape)))
    tensors = tuple(broadcast(read(subview(picker.indices, trailing)), shape) for picker in chosen.pickers)
    tensors += tuple(iota(shape, axis) for axis in chosen.other_part(unrolled(len(shape))))

    def element(*indices):
        index, fits = _locate(chosen, indices[:count], indices[count:], wraps)
        return finish(load(chosen.source, index), inside & fits)

    return materialise(map_elements(element, shape, *tensors))


def get(a, index, mode=None, fill_value=None, wraps=True):
    mode, source = _known_mode(mode, "promise_in_bounds"), asarray(a)
    entries, inside, has_arrays = _place_integers(shape_of(source), index, wraps)
    fills = mode in ("fill", "drop")

    def finish(x, fits):
        if fills:
            return select(fits, x, missing_value(x.dtype, fill_value))
        # The transpose of a gather is a scatter, which drops what is out of range.
        return select(fits, x, with_derivative(x, 0)) if mode != "clip" and has_derivatives(x) else x

    if has_arrays:
        part = _gather(_select(*_separate(source, entries)), inside, finish, wraps)
    elif _is_one_element(source, entries):
        _require_elements(size_of(shape_of(source)))
        part = load(source, entries)
    else:
        part = operand(subview(source, entries))
    return as_jax(each(lambda x: finish(x, inside), part) if fills and not has_arrays else part, is_jax_weak(a))


def _require_fit(values, shape):
    if kind_of(values) == "array":
        given = shape_of(values)
        if not stretches_to(given, (1,) * (len(given) - len(shape)) + shape):
            raise ValueError(f"Incompatible shapes for broadcasting: {given} and requested shape {shape}")
        if len(given) > len(shape):
            return operand(subview(values, (0,) * (len(given) - len(shape))))
    return values


def _scatter(chosen, values, combine, clips, wraps):
    """In order, so that repeated indices give the same bits everywhere."""
    values = _require_fit(values, chosen.shape)
    for picked in ndindex(chosen.picked_shape):
        picks = tuple(element_at(picker.indices, picked) for picker in chosen.pickers)
        for others in ndindex(chosen.other_part(chosen.shape)):
            index, fits = _locate(chosen, picks, others, wraps)
            if fits | (clips & (size_of(chosen.source.shape) > 0)):
                place = others[: chosen.start] + picked + others[chosen.start :]
                value = values if kind_of(values) == "number" else element_at(values, place)
                store(chosen.source, index, value if combine is None else combine(load(chosen.source, index), value))


def _update_part(part, values, combine):
    values = _require_fit(values, shape_of(part))
    if combine is None:
        assign(part, elements(lambda x: x, (values,), shape_of(part)))
    else:
        assign(part, elements(combine, (part, values), shape_of(part)))


def update(a, index, values, combine, mode=None, wraps=True):
    """`combine(old, value)` gives an element of the array's type. With None the values replace the old ones."""
    clips, source = _known_mode(mode, "drop") == "clip", asarray(a)
    entries, inside, has_arrays = _place_integers(shape_of(source), index, wraps)
    copy = materialise(read(source))
    if inside | (clips & (size_of(shape_of(copy)) > 0)):
        if has_arrays:
            _scatter(_select(*_separate(copy, entries)), values, combine, clips, wraps)
        elif _is_one_element(copy, entries):
            value = _require_fit(values, ())
            store(copy, entries, value if combine is None else combine(load(copy, entries), value))
        else:
            _update_part(subview(copy, entries), values, combine)
    return as_jax(operand(copy), is_jax_weak(a))


def _updater(find_ufunc):
    def method(self, values, *, indices_are_sorted=False, unique_indices=False, mode=None, wrap_negative_indices=True):
        a, values = self.array, operand(values)
        if find_ufunc is None:
            return update(a, self.index, plain(values, a.dtype), None, mode, wrap_negative_indices)
        ufunc = find_ufunc()
        dtype = ufunc._rule(promote_jax(a, values))
        a = convert(a, dtype) if ufunc.__name__ in ("divide", "power") else a

        def combine(old, value):
            return element_as(ufunc._element(dtype, (old, value)), a)

        return update(a, self.index, plain(values, dtype), combine, mode, wrap_negative_indices)

    return method


class _Reference:
    array: object
    index: object
    _description = "reference to part of a JAX array"

    def get(
        self, *, indices_are_sorted=False, unique_indices=False, mode=None, fill_value=None, wrap_negative_indices=True
    ):
        return get(self.array, self.index, mode, fill_value, wrap_negative_indices)

    def apply(self, func, *, indices_are_sorted=False, unique_indices=False, mode=None, wrap_negative_indices=True):
        def combine(old, _):
            return element_as(as_host_array(func(tagged(old))), old)

        return update(self.array, self.index, 0, combine, mode, wrap_negative_indices)

    set = _updater(None)
    add = _updater(lambda: _ufuncs.add)
    subtract = _updater(lambda: _ufuncs.subtract)
    multiply = mul = _updater(lambda: _ufuncs.multiply)
    divide = _updater(lambda: _ufuncs.divide)
    power = _updater(lambda: _ufuncs.power)
    min = _updater(lambda: _ufuncs.minimum)
    max = _updater(lambda: _ufuncs.maximum)


class At:
    array: object
    _description = "indexer of a JAX array"

    def __getitem__(self, index):
        return _Reference(self.array, index)
