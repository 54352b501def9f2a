"""numba.typed. Every list in akc is typed, so a typed list is a plain one that gives and prints Python's numbers."""

import _akc
from _akc import kind_of, refuse
from numpy._creation import empty

from numba._left_out import advice as _advice

__all__ = ("List",)


def _sample(of):
    """A value of one of Numba's types."""
    kind = kind_of(of)
    if kind == "dtype":
        return _akc.cast(0, of)
    if kind == "ArrayType":
        return empty((0,) * of.ndim, of.dtype)
    if kind == "TupleType":
        return tuple(_sample(part) for part in of.parts)
    if kind == "ListType":
        return List.empty_list(of.item_type)
    if kind != "Text":
        refuse(TypeError, f"a typed list cannot hold {_akc.describe(of)}", "name a type, such as numba.float64")
    return ""


class List:
    def __new__(cls, items=(), /, *, lsttype=None, allocated=0):
        if kind_of(items) == "number":
            refuse(TypeError, "List() argument must be iterable")
        collected = _akc.make_typed([], False) if lsttype is None else List.empty_list(lsttype.item_type)
        collected.extend(items)
        return collected

    def empty_list(item_type, allocated=0):
        """A list learns its type from what is put in it, so a sample is put in and taken out."""
        items = []
        items.append(_sample(item_type))
        items.clear()
        return _akc.make_typed(items, True)

    def includes(value):
        return kind_of(value) == "list" and _akc.is_typed_list(value)
