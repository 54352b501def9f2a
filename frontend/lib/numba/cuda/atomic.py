"""Atomic operations on arrays."""

from _akc import atomic_add, describe, dtype_kind, dtype_size, kind_of, refuse


def add(array, index, value):
    if kind_of(array) != "array" or dtype_kind(array) not in "iuf" or dtype_size(array) < 4:
        refuse(
            TypeError,
            f"cuda.atomic.add cannot update {describe(array)}",
            "use an array of 32-bit or 64-bit integers or floats",
        )
    index = index if kind_of(index) == "tuple" else (index,)
    if len(index) != array.ndim:
        refuse(IndexError, f"cuda.atomic.add needs an index for each axis of {describe(array)}")
    if kind_of(value) != "number":
        refuse(TypeError, f"cuda.atomic.add cannot add {describe(value)}")
    return atomic_add(array, index, value)
