"""Annotations are never evaluated, but an alias such as `Pair = Tuple[int, int]` is."""

TYPE_CHECKING = False


class _Hint:
    def __getitem__(self, parameters):
        return self

    def __operate__(symbol, left, right):
        return Any if symbol == "|" else None


Any = Annotated = Callable = Dict = Final = Generator = Iterable = Iterator = List = Literal = _Hint()
Optional = Sequence = Tuple = Type = TypeAlias = Union = _Hint()


def TypeVar(name, *constraints, **options):
    return Any


def cast(kind, value):
    return value


class NamedTuple:
    """A class that derives from it and has only fields becomes a collections.namedtuple."""
