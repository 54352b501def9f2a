"""In a kernel, Python's built-in functions and those of `math` stand for Warp's of the same names."""

import builtins

from _akc import kind_of

from warp import _maths
from warp._maths import *
from warp._printing import in_kernel


def _extreme(choose, values):
    if len(values) == 1 and kind_of(values[0]) != "tuple":
        return choose(values[0])
    values = values[0] if len(values) == 1 else values
    best = values[0]
    for x in values[1:]:
        best = choose(best, x)
    return best


def min(first, *others):
    return _extreme(_maths.min, (first, *others))


def max(first, *others):
    return _extreme(_maths.max, (first, *others))


def print(*values, sep=" ", end="\n"):
    builtins.print(*(in_kernel(value) for value in values), sep=sep, end=end)
