"""Printing from kernels, which follows C."""

from _akc import describe, dtype_kind, is_constant, kind_of, refuse, unrolled, write
from _formatting import percent

from warp._scalars import unified
from warp._values import is_fixed

__all__ = ("printf",)


def _spaced(numbers):
    text = ""
    for x in numbers:
        text += in_kernel(x) + " "
    return text


def in_kernel(x):
    """What print() makes of a value."""
    if kind_of(x) == "number":
        return f"{unified(x)[0]:g}" if dtype_kind(x) == "f" else f"{x}"
    if kind_of(x) == "Matrix":
        text = _spaced(x._row(0))
        for i in unrolled(len(x))[1:]:
            text += "\n" + _spaced(x._row(i))
        return text
    if kind_of(x) == "Vector":
        return _spaced(x._items)
    return _spaced(x._items[:-1]) + in_kernel(x._items[-1]) if is_fixed(x) else x


def printf(fmt, *args):
    if kind_of(fmt) != "str" or not is_constant(fmt):
        refuse(TypeError, "the format of wp.printf must be a constant string")
    for x in args:
        if kind_of(x) not in ("number", "str"):
            refuse(TypeError, f"wp.printf takes numbers and strings, not {describe(x)}", "pass its components")
    write(1, percent(fmt, args))
