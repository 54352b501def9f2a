"""What an exported C function does around the user's. C sees only numbers, arrays and tuples of them."""

import numpy as np
from _akc import (
    class_of,
    fields_of,
    is_instance,
    is_warp,
    kind_of,
    make,
    named_tuple,
    tuple_length,
    tuple_names,
    unrolled,
)
from warp import _arrays, _entry, _structs, _values

_WARP_VALUES = ("Vector", "Matrix", "Quaternion", "Transform")


def _parts(value):
    """None if C takes the value whole, or not at all."""
    if kind_of(value) == "tuple":
        return value
    if kind_of(value) == "dict":
        return value._values
    if kind_of(value) in _WARP_VALUES:
        return value._items
    if kind_of(value) in ("number", "array", "tensor", "none", "str", "list"):
        return None
    return fields_of(value) if is_instance(value, _structs.Struct) else None


def flattened(value, is_result):
    if kind_of(value) == "list" and is_result:
        return np.array(value)
    if kind_of(value) == "StructReference":
        return flattened(value._value(), is_result)
    if kind_of(value) == "Array":
        return value._data
    if kind_of(_parts(value)) == "none":
        return value
    return tuple(flattened(part, is_result) for part in _parts(value))


def _restored(sample, flat):
    if kind_of(sample) == "Array":
        _arrays.require_elements(flat, sample.dtype)
        return _arrays.wrap(flat, sample.dtype)
    if kind_of(_parts(sample)) == "none":
        return flat
    parts = tuple(_restored(_parts(sample)[i], flat[i]) for i in unrolled(tuple_length(flat)))
    if kind_of(sample) == "tuple":
        return parts if tuple_names(sample) is None else named_tuple(parts, tuple_names(sample))
    if kind_of(sample) == "dict":
        return make(class_of(sample), sample._keys, parts)
    return _values.like(sample, parts) if kind_of(sample) in _WARP_VALUES else make(class_of(sample), *parts)


def caller_of(function, samples):
    def call(args):
        return flattened(function(*_restored(samples, args)), True)

    return call


def launcher_of(kernel, samples, dimensions):
    """`dimensions` has an item for each index that a Warp kernel takes."""

    def launch(args):
        grid, block, shared_bytes, passed = args[0][:3], args[0][3:6], args[0][6], _restored(samples, args[1:])
        if not is_warp(kernel):
            kernel[grid, block, 0, shared_bytes](*passed)
            return
        rank = tuple_length(dimensions)
        for extent in grid[rank:]:
            if extent != 1:
                raise ValueError(f"the grid {grid} has more dimensions than the {rank} that the kernel takes")
        _entry.launcher(kernel, grid[:rank], (max(block[0], 1), *block[1:]))(*passed)

    return launch
