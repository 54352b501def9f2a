"""Data classes. The decorator mixes classes of this file into the program's."""

import _akc
from _akc import attribute_of, kind_of, make, mix_in, raw_member, refuse, store_attribute
from _classes import annotated_fields as _names

__all__ = (
    "Field",
    "FrozenInstanceError",
    "asdict",
    "astuple",
    "dataclass",
    "field",
    "fields",
    "is_dataclass",
    "replace",
)


FrozenInstanceError = AttributeError


class Field:
    name: object
    default: object
    default_factory: object
    init: bool
    repr: bool
    compare: bool
    metadata: object

    def __get__(self, instance, cls):
        return self.default


def field(
    *, default=..., default_factory=None, init=True, repr=True, hash=None, compare=True, metadata=None, kw_only=False
):
    return Field(None, default, default_factory, init, repr, compare, {} if metadata is None else metadata)


def _field_of(cls, name):
    member = raw_member(cls, name, ...)
    if _akc.raw_kind_of(member) == "Field":
        return make(Field, name, *_akc.fields_of(member)[1:])
    return make(Field, name, member, None, True, True, True, None)


def _class_of(value):
    return value if kind_of(value) == "class" else _akc.own_class(value)


def is_dataclass(obj):
    return _class_of(obj) is not None and _akc.class_has_member(_class_of(obj), "_is_dataclass")


def fields(class_or_instance):
    if not is_dataclass(class_or_instance):
        refuse(TypeError, f"expected a dataclass or an instance of one, not {_akc.describe(class_or_instance)}")
    cls = _class_of(class_or_instance)
    return tuple(_field_of(cls, name) for name in _names(cls))


def _by_name(cls, names, args, keywords):
    if len(args) > len(names):
        refuse(TypeError, f"{cls.__name__}() takes {len(names)} positional arguments but {len(args)} were given")
    for name in keywords:
        if name not in names:
            hint = f"its fields are {', '.join(names)}"
            refuse(TypeError, f"{cls.__name__}() got an unexpected keyword argument '{name}'", hint)
        if name in names[: len(args)]:
            refuse(TypeError, f"{cls.__name__}() got multiple values for argument '{name}'")
    return _akc.new_dict(names[: len(args)] + tuple(keywords.keys()), args + tuple(keywords.values()))


def _compared(instance):
    return tuple(attribute_of(instance, one.name) for one in fields(instance) if one.compare)


class _Dataclass:
    _is_dataclass = True

    @property
    def __match_args__(self):
        return _names(type(self))


class _WithInit:
    def __init__(self, /, *args, **keywords):
        given = _by_name(type(self), tuple(one.name for one in fields(self) if one.init), args, keywords)
        for one in fields(self):
            if one.name in given:
                store_attribute(self, one.name, given[one.name])
            elif one.default_factory is not None:
                store_attribute(self, one.name, one.default_factory())
            elif one.default is not ...:
                store_attribute(self, one.name, one.default)
            elif one.init:
                refuse(TypeError, f"{type(self).__name__}() missing required argument '{one.name}'")
        if _akc.has_member(self, "__post_init__"):
            self.__post_init__()


class _WithRepr:
    def __repr__(self):
        shown = tuple(f"{one.name}={attribute_of(self, one.name)!r}" for one in fields(self) if one.repr)
        return f"{type(self).__name__}({', '.join(shown)})"


class _WithEquality:
    def __eq__(self, other):
        return _compared(self) == _compared(other) if _akc.own_class(other) is type(self) else NotImplemented

    def __hash__(self):
        return hash(_compared(self))


class _WithOrder:
    def __lt__(self, other):
        return _compared(self) < _compared(other)

    def __le__(self, other):
        return _compared(self) <= _compared(other)


class _Frozen:
    def __setattr__(self, name, value):
        raise FrozenInstanceError(f"cannot assign to field '{name}'")


def dataclass(
    cls=None,
    /,
    *,
    init=True,
    repr=True,
    eq=True,
    order=False,
    unsafe_hash=False,
    frozen=False,
    match_args=True,
    kw_only=False,
    slots=False,
):
    def decorate(cls):
        if not _akc.is_own_class(cls):
            refuse(TypeError, f"@dataclass needs a class, not {_akc.describe(cls)}")
        for is_wanted, mixin in (
            (init, _WithInit),
            (repr, _WithRepr),
            (eq, _WithEquality),
            (order, _WithOrder),
            (frozen, _Frozen),
        ):
            if is_wanted:
                mix_in(cls, mixin)
        return mix_in(cls, _Dataclass)

    return decorate if cls is None else decorate(cls)


def replace(obj, /, **changes):
    return type(obj)(**({one.name: attribute_of(obj, one.name) for one in fields(obj) if one.init} | changes))


def _converted(value, convert):
    if _akc.raw_kind_of(value) == "object" and is_dataclass(value):
        return convert(value)
    if _akc.raw_kind_of(value) == "list":
        return [_converted(item, convert) for item in value]
    return value.copy() if _akc.raw_kind_of(value) in ("array", "dict") else value


def asdict(obj):
    return {one.name: _converted(attribute_of(obj, one.name), asdict) for one in fields(obj)}


def astuple(obj):
    return tuple(_converted(attribute_of(obj, one.name), astuple) for one in fields(obj))
