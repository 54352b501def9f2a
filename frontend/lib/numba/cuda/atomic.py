"""Atomic operations on arrays."""

from _akc import atomic_add, cast, describe, dtype_kind, dtype_size, kind_of, refuse

from numba._left_out import atomic_advice as _advice


def _checked_index(name, ary, idx, val):
    if kind_of(ary) != "array" or dtype_kind(ary) not in "iuf" or dtype_size(ary) < 4:
        hint = "use an array of 32-bit or 64-bit integers or floats"
        refuse(TypeError, f"cuda.atomic.{name} cannot update {describe(ary)}", hint)
    index = idx if kind_of(idx) == "tuple" else (idx,)
    if len(index) != ary.ndim:
        refuse(IndexError, f"cuda.atomic.{name} needs an index for each axis of {describe(ary)}")
    if kind_of(val) != "number" or dtype_kind(val) == "c":
        refuse(TypeError, f"cuda.atomic.{name} needs a real number, not {describe(val)}")
    return index


def add(ary, idx, val):
    return atomic_add(ary, _checked_index("add", ary, idx, val), val)


def sub(ary, idx, val):
    return atomic_add(ary, _checked_index("sub", ary, idx, val), -cast(val, ary.dtype))
