"""Enumerations. A member of an IntEnum is a number that knows its class, so it goes wherever a number does."""

import _akc
from _akc import has_member, kind_of, own_class, raw_member, refuse, store_attribute
from _classes import Type as _Type
from _classes import by_methods as _by_methods
from _types import Number as _Number

__all__ = ("Enum", "IntEnum", "auto", "unique")


class auto:
    pass


def unique(enumeration):
    return enumeration


def _members(cls):
    """Pairs of a name and a member, aliases included."""
    pairs = tuple((name, raw_member(cls, name, None)) for name in _akc.member_names(cls))
    return tuple(pair for pair in pairs if own_class(pair[1]) is cls)


def _distinct(cls):
    members = ()
    for _, member in _members(cls):
        if member not in members:
            members += (member,)
    return members


def _define_members(cls):
    value = 0
    for name in _akc.member_names(cls):
        given = raw_member(cls, name, None)
        if _akc.characters(name)[0] != "_" and kind_of(given) != "function" and not has_member(given, "__get__"):
            value = value + 1 if kind_of(given) == "auto" else given
            if not _akc.is_constant(value):
                refuse(None, f"the value of {cls.__name__}.{name} must be known at compile time", "use a dict")
            store_attribute(cls, name, raw_member(cls, "_new_member", None)(cls, value))


def _member_with(cls, value):
    if own_class(value) is cls:
        return value
    for member in _distinct(cls):
        if member.value == value:
            return member
    raise ValueError(f"{value!r} is not a valid {cls.__name__}")


def _name_of(self):
    members = _members(own_class(self))
    for name, member in members[:-1]:
        if member == self:
            return name
    return members[-1][0]


def _repr_of(self):
    return f"<{own_class(self).__name__}.{self.name}: {self.value!r}>"


class _EnumType(_Type):
    __iter__ = _distinct

    def __len__(cls):
        return len(_distinct(cls))

    def _item(cls, position):
        return _distinct(cls)[position]

    def __getitem__(cls, name):
        return cls.__members__[name]

    @property
    def __members__(cls):
        return dict(_members(cls))


class Enum:
    _metaclass = _EnumType
    _subclassed = _define_members
    _construct = _member_with
    name = property(_name_of)
    __repr__ = _repr_of

    def _new_member(cls, value):
        for member in _distinct(cls):
            if member.value == value:
                return member
        self = _akc.new_object(cls)
        store_attribute(self, "_position_", len(_distinct(cls)))
        store_attribute(self, "value", value)
        self.__init__(*(value if kind_of(value) == "tuple" else (value,)))
        return self

    def __init__(self, *values):
        pass

    def _identity(self):
        return self._position_

    def __operate__(symbol, left, right):
        if symbol in ("==", "!=") and "str" in (kind_of(left), kind_of(right)):
            member, text = (right, left) if kind_of(left) == "str" else (left, right)
            return _akc.operate(symbol, member.value, text) if _akc.derives_from_str(type(member)) else None
        return _by_methods(symbol, left, right)

    def __hash__(self):
        return self._position_

    def __str__(self):
        return f"{type(self).__name__}.{self.name}"

    def __format__(self, spec):
        return format(str(self), spec)


class IntEnum(_Number):
    _metaclass = _EnumType
    _subclassed = _define_members
    _construct = _member_with
    name = property(_name_of)
    __repr__ = _repr_of

    def _new_member(cls, value):
        return _akc.with_class(_akc.as_index(value), cls)

    @property
    def value(self):
        return self + 0


def _advice(name):
    if name in ("Flag", "IntFlag"):
        return "use integer constants that are powers of two"
    return "derive from str and Enum" if name == "StrEnum" else None
