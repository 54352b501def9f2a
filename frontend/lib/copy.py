"""Copies. A deep one does not notice that two of its parts are the same object."""

import _akc
from _akc import attribute_of, has_member, kind_of

__all__ = ("copy", "deepcopy")


def _object_with(x, convert):
    twin = _akc.new_object(type(x))
    for name in _akc.attribute_names(x):
        _akc.store_attribute(twin, name, convert(attribute_of(x, name)))
    return twin


def copy(x):
    if kind_of(x) == "object":
        return x.__copy__() if has_member(x, "__copy__") else _object_with(x, lambda part: part)
    if kind_of(x) in ("none", "number", "str", "function", "class", "dtype", "bytes", "LongTuple"):
        return x
    return (list(x) if isinstance(x, list) else x) if kind_of(x) == "tuple" else x.copy()


def deepcopy(x):
    if kind_of(x) == "object":
        return x.__deepcopy__({}) if has_member(x, "__deepcopy__") else _object_with(x, deepcopy)
    if isinstance(x, list):
        return [deepcopy(part) for part in x]
    if kind_of(x) == "tuple":
        parts = tuple(deepcopy(part) for part in x)
        return parts if _akc.tuple_names(x) is None else _akc.named_tuple(parts, _akc.tuple_names(x))
    if not isinstance(x, dict):
        return copy(x)
    twin = x.copy()
    for key, value in x.items():
        twin[key] = deepcopy(value)
    return twin
