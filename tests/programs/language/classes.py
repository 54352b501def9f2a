"""Classes, data classes, enums, context managers and match."""

import abc
import contextlib
import enum
from dataclasses import asdict, astuple, dataclass, field, fields, replace
from typing import ClassVar, NamedTuple

import numpy as np


class Shape(abc.ABC):
    made = 0
    unit = "cm"
    label = unit + "2"

    def __init__(self, name):
        self.name = name
        Shape.made += 1

    @abc.abstractmethod
    def area(self): ...

    def __str__(self):
        return f"{type(self).__name__} {self.name}: {self.area():.1f} {self.label}"


class Square(Shape):
    def __init__(self, side):
        super().__init__("sq")
        self._side = side

    def area(self):
        return self._side**2

    @property
    def side(self):
        return self._side

    @side.setter
    def side(self, value):
        self._side = max(value, 0)

    @classmethod
    def unit_square(cls):
        return cls(1)

    @staticmethod
    def corners():
        return 4


class Disc(Shape):
    def area(self):
        return 3.0


def inheritance():
    shapes = [Square(2.0), Disc("d")]
    shapes[0].side = -3.0
    shapes.append(Square.unit_square())
    for shape in shapes:
        print(shape, isinstance(shape, Square), isinstance(shape, Shape), hasattr(shape, "side"))
    print(Shape.made, Square.corners(), issubclass(Disc, Shape), vars(shapes[1]), getattr(shapes[1], "side", None))


class Vec:
    def __init__(self, x, y):
        self.x, self.y = x, y

    def __add__(self, other):
        return Vec(self.x + other.x, self.y + other.y)

    def __mul__(self, k):
        return NotImplemented if isinstance(k, Vec) else Vec(self.x * k, self.y * k)

    __rmul__ = __mul__

    def __iadd__(self, other):
        self.x += other.x
        self.y += other.y
        return self

    def __neg__(self):
        return -1 * self

    def __eq__(self, other):
        return (self.x, self.y) == (other.x, other.y)

    def __abs__(self):
        return (self.x**2 + self.y**2) ** 0.5

    def __iter__(self):
        yield from (self.x, self.y)

    def __repr__(self):
        return f"Vec({self.x}, {self.y})"


def operators():
    a = alias = Vec(3.0, 4.0)
    a += 2 * Vec(1.0, 1.0)
    x, y = -alias
    print(a, alias, a is alias, a is Vec(5.0, 6.0), a == Vec(5.0, 6.0), a != a, abs(Vec(3, 4)), x, y)


class Tally:
    def __init__(self):
        self.n = 0

    def bump(self):
        self.n += 1
        return self.n

    def add(self, k):
        self.n += k
        return self


def count_down(tally, depth):
    if depth:
        tally.bump()
        count_down(tally, depth - 1)


class Cell:
    def __init__(self, v):
        self.v = v


class Mark:
    def __init__(self, v):
        self.v = v


def aliases(n):
    t = Tally()
    print(t.add(t.bump()).n, t.n, (t, t.bump())[0].n)
    a, b = Cell(1), Cell(2)
    for p in (a, b):
        for q in (a, b):
            q.v += p.v
    print(a.v, b.v)
    older = old = None
    for i in range(n):
        older, old = old, Mark(i)
    older.v += 100
    print(older.v, old.v)


@dataclass
class Body:
    x: float
    v: float = 0.0
    trail: list = field(default_factory=list, repr=False)
    kinds: ClassVar[int] = 2


def in_lists(n):
    bodies = [Body(float(i)) for i in range(n)]
    first = bodies[0]
    for _ in range(3):
        for p in bodies:
            p.v += sum(q.x - p.x for q in bodies if q is not p)
        for p in bodies:
            p.x += 0.125 * p.v
            p.trail.append(p.x)
    fastest = max(bodies, key=lambda body: body.v)
    fastest.x = -1.0
    print(bodies, first, first.trail)
    tally = Tally()
    count_down(tally, n)
    print(tally.n)


@dataclass(frozen=True, order=True)
class Version:
    major: int
    minor: int = 0


@dataclass
class Release:
    version: Version
    size: int = field(init=False)

    def __post_init__(self):
        self.size = 10 * self.version.major


def records():
    versions = sorted([Version(2), Version(1, 5), Version(minor=1, major=1)])
    print(versions, versions[0] >= versions[1], replace(versions[0], minor=9), {v: v.minor for v in versions}[Version(1, 5)])
    print(asdict(Release(versions[2])), astuple(versions[1]), [f.name for f in fields(Body)], Version.minor)
    try:
        versions[0].major = 3
    except AttributeError as error:
        print(error)


class Point(NamedTuple):
    x: int
    y: int = 7

    def norm(self):
        return abs(self.x) + abs(self.y)

    def __add__(self, other):
        return Point(self.x + other.x, self.y + other.y)


class Colour(enum.Enum):
    RED = enum.auto()
    GREEN = enum.auto()
    CRIMSON = 1

    def other(self):
        return Colour.GREEN if self is Colour.RED else Colour.RED


class Level(enum.IntEnum):
    LOW = 0
    HIGH = 2


def constants(n):
    p = Point(1) + Point(2, 3)
    print(p, p.norm(), p._replace(x=0).norm(), isinstance(p, Point), Point._fields, p._asdict())
    colour = Colour.RED
    for _ in range(n):
        colour = colour.other()
    print(colour, repr(colour), colour.value, list(Colour), Colour["CRIMSON"], Colour(2) == colour, f"{colour:>14}")
    a = np.arange(3)
    a[Level.LOW] = Level.HIGH
    print(a == Level.HIGH, Level(a[0]).name, Level.HIGH, [Level.LOW, int(Level.HIGH)][1], len(Level), Level.HIGH * 2)


class Invalid(ValueError):
    def __init__(self, what, limit):
        super().__init__(f"{what} exceeds {limit}")


class Guard:
    def __enter__(self):
        self.entered = 1
        return self

    def __exit__(self, kind, error, traceback):
        self.left = self.entered + 1
        print("exit", kind is None, error)
        return kind is not None


@contextlib.contextmanager
def section(name):
    print("<", name)
    try:
        yield len(name)
    except KeyError:
        print("lost a key")
    finally:
        print(name, ">")


def search(n):
    for i in range(n):
        with section("a") as one, section("bc") as two:
            if i == 0:
                continue
            if i == 1:
                raise KeyError(i)
            return i + one + two
    return -1


def managers(n):
    with Guard() as guard:
        if n:
            raise Invalid("n", n)
    with Guard():
        print(guard.left, search(n))
    with contextlib.suppress(ZeroDivisionError):
        print(1 // (n - n))


class Countdown:
    def __init__(self, n):
        self.n = n

    def __iter__(self):
        return self

    def __next__(self):
        if self.n == 0:
            raise StopIteration
        self.n -= 1
        return self.n


def classify(value):
    match value:
        case None:
            return "nothing"
        case 0 | 1 as bit:
            return f"bit {bit}"
        case int(k) if k < 0:
            return "negative"
        case Point(x=0, y=y) | Version(0, y):
            return f"zero and {y}"
        case [first, *rest, last]:
            return f"{first} {rest} {last}"
        case {"k": k}:
            return f"k={k}"
        case Colour.RED | "red":
            return "red"
        case _:
            return "other"


def main(n):
    inheritance()
    operators()
    aliases(n)
    in_lists(n)
    records()
    constants(n)
    managers(n)
    items = iter([5, 6, 7])
    print(list(Countdown(n)), next(items), list(items), next(items, -1))
    for value in (None, n - 2, -n, n, Point(0), Version(0, n), list(range(n)), (1, 2), {"k": n}, Colour.RED, "red", "x"):
        print(classify(value))


main(int("3"))
