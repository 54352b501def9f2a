"""The small parts of the standard library that numeric scripts lean on."""
# ---- typing
import typing
from typing import TYPE_CHECKING, Callable, Final, List, Optional, Tuple, TypeVar, Union

import numpy as np

if TYPE_CHECKING:
    from numpy.typing import NDArray
if typing.TYPE_CHECKING:
    import a_package_that_is_not_there
T = TypeVar("T")
Pair = Tuple[int, float]
Step = Callable[[float], float]
Row = list[float]
Number = Union[int, float]
Optionally = int | None
LIMIT: Final[int] = 3


def first(items: List[T], fallback: Optional[T] = None) -> "NDArray":
    return typing.cast(int, items[0])


print(first([LIMIT]))

# ---- functools
import functools
from functools import partial, reduce


def affine(x, slope, offset=0):
    return slope * x + offset


def traced(function):
    @functools.wraps(function)
    def wrapper(*args):
        return function(*args) + 1

    return wrapper


print(partial(affine, 2)(3), partial(affine, slope=2, offset=1)(5, offset=7), traced(affine)(1, 2))
print(reduce(lambda a, b: a * b, range(1, 6)), reduce(max, [1, 5, 2], 0), list(map(partial(affine, 2), (1, 2))))

# ---- itertools
from itertools import accumulate, chain, combinations, count, islice, pairwise, product

print(list(product(range(2), "ab")), list(product((0, 1), repeat=2)), list(combinations(range(4), 2)))
print(list(accumulate([1, 2, 3])), list(chain([1], range(2))), list(islice(count(5, 2), 3)), list(pairwise([1, 4, 9])))

# ---- heapq
import heapq

heap = [(5.0, 1), (2.0, 2), (9.0, 3), (1.0, 4)]
heapq.heapify(heap)
heapq.heappush(heap, (3.0, 5))
print(heap, [heapq.heappop(heap) for _ in range(5)])

# ---- Named tuples
from collections import namedtuple

from numba import njit

Point = namedtuple("Point", ["x", "y"])
Span = namedtuple("Span", "low, high")


@njit
def shifted(point, by):
    return Point(point.x + by, y=point[1] * 2)


x, y = moved = shifted(Point(1, 2.5), 3)
print(moved, x, y, len(moved), moved._replace(x=0), Span(high=2, low=1), moved == (4, 5.0), [Span(i, 2) for i in range(2)])

# ---- time and sys
import sys
import time

start = time.perf_counter()
time.sleep(0.002)
print(time.perf_counter() - start >= 0.002, time.time() > 1e9, sys.maxsize, sys.float_info.epsilon, len(sys.argv) > 0)
sys.stdout.write("written\n")

# ---- warnings
import warnings

warnings.filterwarnings("ignore", category=RuntimeWarning)
with warnings.catch_warnings():
    warnings.simplefilter("ignore")
    print("quiet")
