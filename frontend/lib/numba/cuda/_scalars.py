"""The scalar instructions of a GPU."""

import math

import _akc
from _akc import cast, describe, dtype_kind, dtype_size, kind_of, popcount, refuse, select, uint32, uint64

__all__ = ("brev", "cbrt", "clz", "ffs", "fma", "popc", "selp")


def _integer(name, x):
    if kind_of(x) != "number" or dtype_kind(x) not in "iu":
        refuse(TypeError, f"cuda.{name} needs an integer, not {describe(x)}")
    return x


def popc(x):
    return popcount(_integer("popc", x))


def clz(x):
    return _akc.clz(_integer("clz", x))


def ffs(x):
    """The position of the lowest bit that is set, counted from 1; or 0."""
    lowest = _integer("ffs", x) & -x
    return uint32(8 * dtype_size(x) - _akc.clz(lowest))


def brev(x):
    return _akc.bit_reverse(cast(_integer("brev", x), uint64 if dtype_size(x) == 8 else uint32))


def selp(a, b, c):
    return select(a, b, c)


def fma(a, b, c):
    return _akc.fma(a, b, c) if dtype_kind(a * b + c) == "f" else a * b + c


def cbrt(a):
    return math.cbrt(a)
