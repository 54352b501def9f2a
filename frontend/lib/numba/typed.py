"""numba.typed. Every list in akc is typed, so a typed list is a plain one that gives and prints Python's numbers."""

import _akc
from _akc import kind_of, refuse
from _tables import Table as _Table
from _tables import new_index as _new_index
from numpy._creation import empty

from numba._left_out import advice as _advice

__all__ = ("Dict", "List")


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
    if kind == "DictType":
        return Dict.empty(of.key_type, of.value_type)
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


class Dict:
    def __new__(cls, *sources):
        table = _Table()
        _akc.make_typed(table._keys, False)
        _akc.make_typed(table._values, False)
        for source in sources:
            table.update(source)
        return table

    def empty(key_type, value_type, n_keys=0):
        return _akc.make(_Table, List.empty_list(key_type), List.empty_list(value_type), _new_index())

    def includes(value):
        return kind_of(value) == "Table" and _akc.is_typed_list(value._keys)
