"""Functions that gpu-check runs through `akc --entry` on both devices. This file is a program for akc."""

import math

import numpy as np
from numba import njit, prange


@njit(parallel=True)
def of_one(function, x):
    out = np.empty_like(x)
    for i in prange(len(x)):
        out[i] = function(x[i])
    return out


@njit(parallel=True)
def of_two(function, x, y):
    out = np.empty_like(x)
    for i in prange(len(x)):
        out[i] = function(x[i], y[i])
    return out


def frexp(x):
    fraction, exponent = math.frexp(x)
    return fraction + exponent


def ldexp(x, y):
    return math.ldexp(x, int(y) if abs(y) < 3000 else 0)


def divide(x, y):
    return x / y


def multiply_add(x, y):
    """The driver's assembler would fuse these two operations if the PTX allowed it."""
    return x * y + x


@njit(parallel=True)
def loop_reductions(x):
    total, squares, largest = x[0], x[0], x[0]
    for i in prange(len(x)):
        total += x[i]
        squares += x[i] * x[i]
        largest = max(largest, x[i])
    return np.array([total, squares, largest])


def array_reductions(x):
    return np.array([x.sum(), x.mean(), x.var(), x.min(), (1 + x / 1024).prod()])
