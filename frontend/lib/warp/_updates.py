"""Atomics and searching, and the record through which a function changes its arguments."""

from _akc import as_index, atomic, describe, dtype_kind, int32, kind_of, load, refuse

from warp._arrays import require_array
from warp._scalars import for_caller
from warp._types import converted

__all__ = (
    "atomic_add",
    "atomic_and",
    "atomic_cas",
    "atomic_exch",
    "atomic_max",
    "atomic_min",
    "atomic_or",
    "atomic_sub",
    "atomic_xor",
    "lower_bound",
)


class WithOutputs:
    """The compiler assigns each output that is not None to the argument in its place, and the call gives the value."""

    value: object
    outputs: tuple


def _index_for(name, arr, index):
    require_array(arr, f"wp.atomic_{name}")
    if kind_of(arr) != "Array":
        refuse(TypeError, f"wp.atomic_{name} cannot change a whole struct", "write a[i].field += x")
    if not arr._names_element(index):
        refuse(TypeError, f"wp.atomic_{name} on this array takes {arr.ndim} integer indices before the value")
    if name in ("and", "or", "xor") and dtype_kind(arr._data) not in "iu":
        refuse(TypeError, f"wp.atomic_{name} needs an array of integers")
    return arr._checked(index)


def _atomic(name, on_floats):
    def update(arr, *rest):
        index = _index_for(name, arr, rest[:-1])
        return for_caller(arr._atomic(on_floats if dtype_kind(arr._data) == "f" else name, index, (), rest[-1]))

    return update


atomic_add = _atomic("add", "add")
atomic_sub = _atomic("sub", "sub")
atomic_min = _atomic("min", "nanmin")
atomic_max = _atomic("max", "nanmax")
atomic_and = _atomic("and", None)
atomic_or = _atomic("or", None)
atomic_xor = _atomic("xor", None)
atomic_exch = _atomic("exch", "exch")


def atomic_cas(arr, *rest):
    index = _index_for("cas", arr, rest[:-2])
    if kind_of(arr.dtype) != "dtype":
        refuse(TypeError, "wp.atomic_cas needs an array of scalars")
    expected, value = (converted(x, arr.dtype, "the value for this array") for x in rest[-2:])
    return for_caller(atomic("cas", arr._data, index, value, expected))


def lower_bound(arr, *rest):
    """The first position whose element is not below the value, or the last position if there is none."""
    require_array(arr, "wp.lower_bound")
    low, high = (as_index(rest[0]), as_index(rest[1]) - 1) if len(rest) == 3 else (0, arr._shape[0] - 1)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if arr[middle] < rest[-1] else (low, middle)
    return for_caller(int32(low))
