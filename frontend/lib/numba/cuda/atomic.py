"""Atomic operations on global or shared arrays. Each gives the element's old value."""

from _akc import atomic, describe, dtype_kind, dtype_size, kind_of, refuse

__all__ = (
    "add",
    "and_",
    "cas",
    "compare_and_swap",
    "dec",
    "exch",
    "inc",
    "max",
    "min",
    "nanmax",
    "nanmin",
    "or_",
    "sub",
    "xor",
)


def _update(name, kinds, ary, idx, *values):
    if kind_of(ary) != "array" or dtype_kind(ary) not in kinds or dtype_size(ary) < 4:
        allowed = "unsigned integers" if kinds == "u" else "integers" if kinds == "iu" else "integers or floats"
        hint = f"use an array of 32-bit or 64-bit {allowed}"
        refuse(TypeError, f"cuda.atomic.{name} cannot update {describe(ary)}", hint)
    index = idx if kind_of(idx) == "tuple" else (idx,)
    if len(index) != ary.ndim:
        refuse(IndexError, f"cuda.atomic.{name} needs an index for each axis of {describe(ary)}")
    for val in values:
        if kind_of(val) != "number" or dtype_kind(val) == "c":
            refuse(TypeError, f"cuda.atomic.{name} needs a real number, not {describe(val)}")
    return atomic("and" if name == "and_" else "or" if name == "or_" else name, ary, index, *values)


def add(ary, idx, val):
    return _update("add", "iuf", ary, idx, val)


def sub(ary, idx, val):
    return _update("sub", "iuf", ary, idx, val)


def min(ary, idx, val):
    return _update("min", "iuf", ary, idx, val)


def max(ary, idx, val):
    return _update("max", "iuf", ary, idx, val)


def nanmin(ary, idx, val):
    return _update("nanmin", "iuf", ary, idx, val)


def nanmax(ary, idx, val):
    return _update("nanmax", "iuf", ary, idx, val)


def and_(ary, idx, val):
    return _update("and_", "iu", ary, idx, val)


def or_(ary, idx, val):
    return _update("or_", "iu", ary, idx, val)


def xor(ary, idx, val):
    return _update("xor", "iu", ary, idx, val)


def inc(ary, idx, val):
    return _update("inc", "u", ary, idx, val)


def dec(ary, idx, val):
    return _update("dec", "u", ary, idx, val)


def exch(ary, idx, val):
    return _update("exch", "iuf", ary, idx, val)


def cas(ary, idx, old, val):
    return _update("cas", "iu", ary, idx, val, old)


def compare_and_swap(ary, old, val):
    return cas(ary, 0, old, val)
