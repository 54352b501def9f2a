"""Functions for caller.c, which asks for one of each kind."""

import math
import sys

import numpy as np
from numba import cuda, njit, prange, vectorize

SQUARES = np.zeros(8)
for k in range(8):
    SQUARES[k] = k * k


@njit("f8(f8[:])", parallel=True)
def total(x):
    s = 0.0
    for i in prange(len(x)):
        s += x[i] * SQUARES[2]
    return s


@njit("f8(i4)")
def square(i):
    return SQUARES[i]  # the line of the IndexError


@njit(["f4(f4, f4)", "c16(c16, c16)"])
def times(a, b):
    return a * b


@njit("(i1, u2, b1, i4, i8, u1, i2, f4, i1)")
def many(a, b, c, d, e, f, g, h, i):
    return np.int8(a), a + b + c + d + e + f + g + i, h > 0


@njit("(f8[:,::1],)")
def summary(m):
    return m.sum(axis=0), m[1:, ::-1], SQUARES[2:]


@njit("void(f8[:], f8[:])")
def assign(target, source):
    target[:] = source + 100


@cuda.jit("void(f4, f4[:], f4[:])")
def saxpy(a, x, y):
    i = cuda.grid(1)
    if i < len(x):
        y[i] += a * x[i]


@vectorize(["f8(f8, f8)"])
def diagonal(a, b):
    return math.sqrt(a * a + b * b)


@njit("(f8, f8)")
def exp(double, error):
    return [double, error]


@njit("(i8,)")
def label(n):
    return "some" if n else "none"


@njit("i8(i8)")
def leave(status):
    if status >= 0:
        sys.exit(status)
    return status
