"""Annotations are never evaluated, but an alias such as `Pair = Tuple[int, int]` is."""

from collections import namedtuple as _namedtuple

from _akc import member_names as _member_names
from _akc import with_class as _with_class
from _classes import Type as _Type
from _classes import annotated_fields as _annotated_fields
from _classes import by_methods as _by_methods
from _sequences import Tuple as _Tuple

TYPE_CHECKING = False


class _Hint:
    def __getitem__(self, parameters):
        return self

    def __operate__(symbol, left, right):
        return Any if symbol == "|" else None


Any = Annotated = Callable = ClassVar = Dict = Final = Generator = Generic = Hashable = Iterable = Iterator = _Hint()
List = Literal = Mapping = Optional = Protocol = Self = Sequence = Set = Tuple = Type = TypeAlias = Union = _Hint()


def TypeVar(name, *constraints, **options):
    return Any


def cast(kind, value):
    return value


def NewType(name, base):
    return lambda value: value


def _plain_type(cls):
    names = _annotated_fields(cls)
    return _namedtuple(
        cls.__name__, names, defaults=tuple(getattr(cls, name) for name in names if name in _member_names(cls))
    )


class _NamedTupleClass(_Type):
    @property
    def _fields(cls):
        return _annotated_fields(cls)

    def _make(cls, iterable):
        return _with_class(_plain_type(cls)._make(iterable), cls)


class NamedTuple(_Tuple):
    """A class that derives from it and has only fields becomes a collections.namedtuple."""

    _metaclass = _NamedTupleClass

    def _construct(cls, /, *values, **named):
        return _with_class(_plain_type(cls)(*values, **named), cls)

    def __operate__(symbol, left, right):
        answer = _by_methods(symbol, left, right)
        return _Tuple.__operate__(symbol, left, right) if answer is None else answer
